//! What a cluster must do with either kind of key.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use state_space_search::{
    Bfs, CancelToken, ClusterBfs, ErrorKind, Limits, Properties, Result, Verdict,
};

use super::{Keyed, LONG_JOB, MEMORY_FACTOR, State, keyed};
use crate::engine::large::both_keys::claims::verify_cases;
use crate::support::cluster::{
    Member, addresses, assert_error, call, member, start_all, together, total,
};
use crate::support::failing_keys::FailingNet;
use crate::support::graph_space::Net;
use crate::support::random::for_all;
use crate::support::{assert_replays, kind};

/// Starts a long search, and returns once the first process has stopped listening, which it does
/// when all have connected to it.
fn under_way(line: &str) -> [Member; 3] {
    let addresses = addresses(3);
    let wait_until = |listening| {
        while TcpStream::connect(addresses[0]).is_ok() != listening {
            std::thread::sleep(Duration::from_millis(5));
        }
    };
    let first = Member::start(0, &addresses, line);
    wait_until(true);
    let [second, third] = [1, 2].map(|index| Member::start(index, &addresses, line));
    wait_until(false);
    std::thread::sleep(Duration::from_millis(500));
    [first, second, third]
}

#[test]
fn a_peer_that_dies() {
    let [first, second, third] = under_way(&format!("{LONG_JOB} --timeout 20"));
    drop(second);
    [first, third].into_iter().for_each(|member| member.assert_fails("is gone"));
}

#[test]
#[cfg(unix)]
fn a_peer_that_freezes() {
    let [first, second, third] = under_way(&format!("{LONG_JOB} --timeout 3"));
    let stop = format!("kill -STOP {}", third.0.as_ref().unwrap().id());
    assert!(std::process::Command::new("sh").args(["-c", &stop]).status().unwrap().success());
    [first, second].into_iter().for_each(|member| member.assert_fails("silent"));
}

#[test]
fn a_limit_in_one_process_stops_all() {
    start_all([LONG_JOB, &format!("{LONG_JOB} --memory 2")])
        .into_iter()
        .for_each(|member| member.assert_fails("memory limit"));
}

#[test]
fn the_moves_of_one_state_count_towards_the_memory_limit() {
    for (moves, expected) in [(20_000, None), (1_000_000, Some(ErrorKind::MemoryLimit))] {
        let net =
            Net::new(10, move |n| (0..if n == 0 { moves } else { 0 }).map(|next| 1 + next % 9));
        let net = keyed(net);
        let search = ClusterBfs::new(&net, member(0, &addresses(1)).threads(2));
        assert_eq!(
            kind(search.limits(Limits::new().memory_bytes(MEMORY_FACTOR * (3 << 20))).census()),
            expected
        );
    }
}

const MARK: u32 = 0x5ec2_0000;

/// A cube whose states all have the upper bytes of [`MARK`].
fn marked_cube() -> Keyed<Net> {
    keyed(Net::new(MARK + (1 << 16), |at| (0..16).map(move |bit| at ^ 1 << bit)).from([MARK]))
}

/// A census by three processes, with a relay between the first two. That passes on the first 10,000
/// bytes from the second, and then whatever `meddle` makes of the next 100, or hangs up at `None`.
/// Returns the totals, and what the second sent.
fn relayed(
    list: &[SocketAddr],
    meddle: fn(Vec<u8>) -> Option<Vec<u8>>,
) -> ([Result<u64>; 3], Vec<u8>) {
    let net = &marked_cube();
    std::thread::scope(|scope| {
        let start = |index| scope.spawn(move || total(net, member(index, list)));
        // The relay takes the call at the first's address, before the first is there.
        let listener = TcpListener::bind(list[0]).unwrap();
        let second = start(1);
        let mut from = listener.accept().unwrap().0;
        drop(listener);
        let members = [start(0), second, start(2)];
        let mut to = call(list[0]);
        let (mut back_from, mut back_to) = (to.try_clone().unwrap(), from.try_clone().unwrap());
        scope.spawn(move || {
            let _ = std::io::copy(&mut back_from, &mut back_to);
            back_to.shutdown(Shutdown::Write)
        });

        let (mut sent, mut buffer) = (Vec::new(), [0; 10_000]);
        let mut pass = |from: &mut dyn Read, to: &mut TcpStream| {
            while let Ok(len @ 1..) = from.read(&mut buffer) {
                sent.extend(&buffer[..len]);
                let _ = to.write_all(&buffer[..len]);
            }
        };
        pass(&mut (&from).take(10_000), &mut to);
        let mut piece = vec![0; 100];
        from.read_exact(&mut piece).unwrap();
        if let Some(piece) = meddle(piece) {
            to.write_all(&piece).unwrap();
            pass(&mut from, &mut to);
        }
        let _ = to.shutdown(Shutdown::Write);
        (members.map(|member| member.join().unwrap()), sent)
    })
}

#[test]
fn a_recording_shows_no_state_and_admits_nobody() {
    let list = &addresses(3);
    let (totals, recording) = relayed(list, Some);
    assert_eq!(totals, [Ok(1 << 16), Ok(1 << 16), Ok(1 << 16)]);
    // In the clear it would be one pair of bytes in four, and by chance it is one in 65,536.
    let marks = recording.windows(2).filter(|&pair| pair == &MARK.to_le_bytes()[2..]).count();
    assert!(recording.len() > 100_000 && marks < recording.len() / 1000, "{marks}");

    let net = &marked_cube();
    std::thread::scope(|scope| {
        let start = |index| scope.spawn(move || total(net, member(index, list)));
        let first = start(0);
        let mut player = call(list[0]);
        player.write_all(&recording[..1000]).unwrap();
        let _ = player.read_to_end(&mut Vec::new());
        assert_eq!([first, start(1), start(2)].map(|it| it.join().unwrap()), totals);
    });
}

#[test]
fn traffic_that_is_altered_or_cut_is_an_error_in_every_process() {
    let flip = |mut piece: Vec<u8>| {
        piece[50] ^= 1;
        Some(piece)
    };
    let (repeat, lose) = (|piece: Vec<u8>| Some(piece.repeat(2)), |_| Some(Vec::new()));
    let meddlings: [(fn(_) -> _, _); 4] =
        [(flip, "altered"), (repeat, "altered"), (lose, "altered"), (|_| None, "is gone")];
    for (meddle, cause) in meddlings {
        for outcome in relayed(&addresses(3), meddle).0 {
            assert_error(outcome, ErrorKind::Cluster, cause);
        }
    }
}

#[test]
fn max_depth_means_what_it_does_on_one_machine() {
    let net = keyed(Net::cube(10));
    for depth in [0, 1, 5, 9, 10, 11] {
        let census = Bfs::new(&net).max_depth(depth).census().unwrap();
        // States beyond the bound do not count, and a layer takes many rounds.
        let limits = Limits::new().states(census.total()).memory_bytes(MEMORY_FACTOR * 200_000);
        let answers = together(2, |_, cluster| {
            let mut engine =
                ClusterBfs::new(&net, cluster.threads(2)).max_depth(depth).limits(limits.clone());
            let lengths = [0, 0b11111, 1023]
                .map(|goal| engine.find(|&n| n == goal).unwrap().map(|path| path.len()));
            (engine.census().unwrap(), lengths)
        });
        let lengths = [0, 5, 10].map(|len| (len <= depth).then_some(len));
        assert_eq!(answers, [(census.clone(), lengths), (census, lengths)]);
    }
}

#[test]
fn every_process_gets_the_same_shortest_path_question_after_question() {
    let net = keyed(Net::new(50_021, |n| [(n + 1) % 50_021, n * 7 % 50_021]));
    let goals = [0, 1, 31_337, 50_020, 50_021];
    let answers = together(3, |_, cluster| {
        // So little memory that a layer takes many rounds.
        let mut engine = ClusterBfs::new(&net, cluster.threads(2))
            .limits(Limits::new().memory_bytes(MEMORY_FACTOR * 500_000));
        goals.map(|goal| engine.find(|&n| n == goal).unwrap())
    });
    for (n, goal) in goals.into_iter().enumerate() {
        assert!(answers.iter().all(|paths| paths[n] == answers[0][n]));
        let path = answers[0][n].as_ref().inspect(|path| assert_replays(&net, path));
        let shortest = Bfs::new(&net).find(|&n| n == goal).unwrap();
        assert_eq!(path.map(|it| (it.len(), *it.end())), shortest.map(|it| (it.len(), *it.end())));
    }
}

#[test]
fn a_panic_or_a_cancel_in_one_worker_stops_all() {
    for expected in [ErrorKind::Cluster, ErrorKind::Cancelled] {
        let outcomes = together(3, |index, cluster| {
            let token = CancelToken::new();
            let limits = Limits::new().cancel_on(token.clone());
            let net = Net::new(1 << 24, move |n| {
                if index == 1 && (100_000..100_100).contains(&n) {
                    assert!(expected == ErrorKind::Cancelled, "on purpose");
                    token.cancel();
                }
                [2 * n + 1, 2 * n + 2].into_iter().filter(|&next| next < 1 << 24)
            });
            kind(ClusterBfs::new(&keyed(net), cluster.threads(2)).limits(limits).census())
        });
        assert_eq!(outcomes, [Some(expected); 3]);
    }
}

#[test]
fn a_space_that_fails_in_one_process_stops_all_in_any_phase() {
    let net = Net::new(300, |n| (n < 299).then_some(n + 1));
    let ask = |failing_call| {
        together(3, |index, cluster| {
            let calls = AtomicU32::new(0);
            let fails = |_| calls.fetch_add(1, Relaxed) == failing_call && index == 1;
            let path = ClusterBfs::new(&keyed(FailingNet(&net, &fails)), cluster.threads(2))
                .find(|&n| n == 299);
            (kind(path), calls.into_inner())
        })
    };
    // The first call comes before the processes have met, and the last while the path is built.
    let (outcome, all) = ask(u32::MAX)[1];
    assert_eq!(outcome, None);
    for call in (0..all).step_by(all as usize / 12).chain([all - 1]) {
        assert!(ask(call).iter().all(|it| it.0 == Some(ErrorKind::Space)), "call {call}");
    }
}

#[test]
fn a_state_limit_counts_the_whole_cluster() {
    for (limit, expected) in [(4096, None), (4095, Some(ErrorKind::StateLimit))] {
        let outcomes = together(2, |index, cluster| {
            let limits = if index == 0 { Limits::new() } else { Limits::new().states(limit) };
            kind(ClusterBfs::new(&keyed(Net::cube(12)), cluster).limits(limits).census())
        });
        assert_eq!(outcomes, [expected; 2]);
    }
}

#[test]
fn a_difference_deep_in_the_space_or_in_the_question_is_noticed() {
    let chain = |len| keyed(Net::new(1024, move |n| (n < len).then_some(n + 1)));
    let spaces = together(2, |index, cluster| {
        kind(ClusterBfs::new(&chain(500 + 100 * index as u32), cluster).census())
    });
    let goals = together(2, |index, cluster| {
        kind(ClusterBfs::new(&chain(500), cluster).find(|&n| n == 300 + index as u32))
    });
    let questions = together(2, |index, cluster| {
        let net = chain(9);
        let mut engine = ClusterBfs::new(&net, cluster.connect_timeout(Duration::from_secs(2)));
        if index == 0 { kind(engine.census()) } else { kind(engine.find(|_| false)) }
    });
    let depths = together(2, |index, cluster| {
        let cluster = cluster.connect_timeout(Duration::from_secs(2));
        kind(ClusterBfs::new(&chain(9), cluster).max_depth(20 + index).census())
    });
    assert_eq!([spaces, goals, questions, depths].concat(), [Some(ErrorKind::Cluster); 8]);
}

#[test]
fn verdicts_and_traces_are_those_of_bfs() {
    for_all(25, verify_cases(), &|case| {
        let net = keyed(case.net());
        let reports = together(2, |_, cluster| {
            // So little memory that a wide layer takes many rounds.
            let memory = if case.reach < 500 { 100 << 20 } else { MEMORY_FACTOR * 300_000 };
            let limits = Limits::new().memory_bytes(memory);
            let engine = ClusterBfs::new(&net, cluster.threads(2)).limits(limits);
            engine.max_depth(case.max_depth).verify(case.properties()).unwrap()
        });
        case.assert_agrees(&net, &reports[0]);
        assert_eq!(reports[0].to_string(), reports[1].to_string());
    });
}

#[test]
fn a_failure_survives_a_limit_in_one_process() {
    use ErrorKind::{Cancelled, ExpansionLimit, MemoryLimit, Space, StateLimit};
    let net = Net::new(1 << 24, |n| [2 * n + 1, 2 * n + 2].map(|next| next % (1 << 24)));
    for cause in [Cancelled, StateLimit, ExpansionLimit, MemoryLimit, Space] {
        let token = CancelToken::new();
        let answers = together(2, |index, cluster| {
            let calls = AtomicU32::new(0);
            let fails =
                |_| (index, cause) == (1, Space) && calls.fetch_add(1, Relaxed) % 5000 == 4999;
            let limits = match cause {
                _ if index == 0 => Limits::new(),
                Cancelled => Limits::new().cancel_on(token.clone()),
                StateLimit => Limits::new().states(2100),
                ExpansionLimit => Limits::new().expansions(1100),
                _ => Limits::new().memory_bytes(MEMORY_FACTOR << 20),
            };
            let space = keyed(FailingNet(&net, &fails));
            let mut engine = ClusterBfs::new(&space, cluster.threads(2)).limits(limits);
            let anything = || Properties::new().always("anything", |_: &State| true);
            let is_good = |&n: &State| n != 2000 || (token.cancel(), false).1;
            let report = engine.verify(anything().always("good", is_good)).unwrap();
            // The limits are in force again, and with no failure they are errors.
            (report, (cause != Cancelled).then(|| kind(engine.verify(anything()))))
        });
        for (report, without_failure) in answers {
            assert_eq!(report.stopped_by().map(|error| error.kind()), Some(cause));
            assert_eq!(report.verdict("anything"), Some(Verdict::Unknown));
            assert_replays(&keyed(&net), report.trace("good").unwrap());
            assert!(*report.trace("good").unwrap().end() == 2000);
            assert!(without_failure.is_none_or(|kind| kind == Some(cause)));
        }
    }
}

#[test]
fn liveness_and_differing_properties_are_refused() {
    let net = keyed(Net::new(1024, |n| (n < 500).then_some(n + 1)));
    let lively = Properties::new().eventually("one", |&n: &State| n == 1);
    let refused = ClusterBfs::new(&net, member(0, &addresses(1))).verify(lively);
    assert_error(refused.map(|_| 0), ErrorKind::InvalidInput, "liveness");
    for (names, bad) in [(["a", "b"], [300, 300]), (["a", "a"], [300, 301])] {
        let outcomes = together(2, |index, cluster| {
            let properties = Properties::new().always(names[index], |&n: &State| n != bad[index]);
            let cluster = cluster.connect_timeout(Duration::from_secs(2));
            kind(ClusterBfs::new(&net, cluster).verify(properties))
        });
        assert_eq!(outcomes, [Some(ErrorKind::Cluster); 2]);
    }
}
