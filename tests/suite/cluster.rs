//! Clusters on 127.0.0.1: of real processes, and of threads where a test needs a space of its own.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::process::Child;
use std::sync::atomic::{AtomicU16, AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use state_space_search::{Bfs, CancelToken, Cluster, ClusterBfs, ErrorKind, Limits, Result};

use crate::failing_keys::FailingNet;
use crate::net::Net;
use crate::process::{example, finish, output};
use crate::{assert_replays, kind};

const SECRET: &str = "sixteen bytes ok";

/// Free ports below those that the system gives to outgoing connections, never the same twice.
fn addresses(count: usize) -> Vec<SocketAddr> {
    static NEXT: AtomicU16 = AtomicU16::new(0);
    let first = 12_000 + (std::process::id() % 60) as u16 * 300;
    let candidates = std::iter::repeat_with(|| {
        SocketAddr::from(([127, 0, 0, 1], first + NEXT.fetch_add(1, Relaxed)))
    });
    candidates.filter(|address| TcpListener::bind(address).is_ok()).take(count).collect()
}

/// Ends its process if a test fails before that has been waited for.
struct Member(Option<Child>);

impl Member {
    fn start(index: usize, addresses: &[SocketAddr], line: &str) -> Self {
        let list = addresses.iter().map(SocketAddr::to_string).collect::<Vec<_>>().join(",");
        let mut command = example("census");
        command.args(["--cluster", &list, "--index", &index.to_string()]).args(line.split(' '));
        Self(Some(command.env("CLUSTER_SECRET", SECRET).spawn().unwrap()))
    }

    /// Starts it from a shell, after the commands in `setup`.
    #[cfg(target_os = "linux")]
    fn start_after(setup: &str, index: usize, addresses: &[SocketAddr], line: &str) -> Self {
        use std::process::{Command, Stdio};
        let list = addresses.iter().map(SocketAddr::to_string).collect::<Vec<_>>().join(",");
        let script = format!("{setup}; exec \"$0\" --cluster {list} --index {index} {line}");
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &script])
            .arg(example("census").get_program())
            .env("CLUSTER_SECRET", SECRET);
        Self(Some(shell.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()))
    }

    fn finish(mut self) -> crate::process::Ending {
        finish(self.0.take().unwrap())
    }

    #[track_caller]
    fn assert_fails(self, cause: &str) {
        let (code, out, errors) = self.finish();
        assert_eq!((code, &out[..], errors.lines().count()), (Some(1), "", 1), "{errors}");
        assert!(errors.contains(cause), "{errors}");
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = (child.kill(), child.wait());
        }
    }
}

fn start_all<const N: usize>(lines: [&str; N]) -> [Member; N] {
    let addresses = addresses(N);
    std::array::from_fn(|index| Member::start(index, &addresses, lines[index]))
}

#[test]
fn processes_agree_on_the_census() {
    for (puzzle, threads) in
        [("hanoi 9", 1), ("pancakes 8", 2), ("two-jugs 37 100", 1), ("stones 100 171 300", 3)]
    {
        let (expected, line) =
            (output(&format!("census {puzzle}"), ""), format!("{puzzle} --threads {threads}"));
        for member in start_all([&line[..]; 3]) {
            assert_eq!(member.finish(), (Some(0), expected.clone(), String::new()));
        }
    }
}

#[test]
fn a_peer_that_never_starts_or_a_taken_port() {
    for index in 0..2 {
        Member::start(index, &addresses(2), "hanoi 3 --timeout 1").assert_fails("did not connect");
    }
    let addresses = addresses(2);
    let _squatter = TcpListener::bind(addresses[0]).unwrap();
    let [first, second] =
        [0, 1].map(|index| Member::start(index, &addresses, "hanoi 3 --timeout 1"));
    first.assert_fails("cannot listen");
    second.assert_fails("did not connect");
}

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
    let [first, second, third] = under_way("hanoi 15 --timeout 20");
    drop(second);
    [first, third].into_iter().for_each(|member| member.assert_fails("is gone"));
}

#[test]
#[cfg(unix)]
fn a_peer_that_freezes() {
    let [first, second, third] = under_way("hanoi 15 --timeout 3");
    let stop = format!("kill -STOP {}", third.0.as_ref().unwrap().id());
    assert!(std::process::Command::new("sh").args(["-c", &stop]).status().unwrap().success());
    [first, second].into_iter().for_each(|member| member.assert_fails("silent"));
}

#[test]
fn a_process_that_does_not_belong_is_named_by_both() {
    for (line, cause) in [("hanoi 6", "another problem"), ("hanoi 5 --threads 2", "threads")] {
        start_all(["hanoi 5 --timeout 3", line])
            .into_iter()
            .for_each(|member| member.assert_fails(cause));
    }
}

#[test]
fn a_limit_in_one_process_stops_all() {
    start_all(["hanoi 15", "hanoi 15 --memory 2"])
        .into_iter()
        .for_each(|member| member.assert_fails("memory limit"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_lack_of_file_descriptors_is_named() {
    for (starved, cause) in [(0, "cannot accept"), (1, "cannot connect")] {
        let addresses = addresses(2);
        let _other = Member::start(1 - starved, &addresses, "hanoi 3");
        // Enough for the standard streams and the listener.
        Member::start_after("ulimit -n 4", starved, &addresses, "hanoi 3").assert_fails(cause);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_thread_that_cannot_start_is_an_error_in_every_process() {
    // With stacks of a gibibyte, the thread for heartbeats, the second worker or a network thread is one too many.
    for stacks in 0..4 {
        let (addresses, line) = (addresses(2), "hanoi 3 --threads 2");
        let setup = format!(
            "export RUST_MIN_STACK={}; ulimit -v {}",
            1 << 30,
            (stacks << 20) + (700 << 10)
        );
        let other = Member::start(1, &addresses, line);
        Member::start_after(&setup, 0, &addresses, line).assert_fails("cannot start a thread");
        other.assert_fails("cannot start a thread");
    }
}

#[test]
fn the_channels_of_many_threads_count_towards_the_memory_limit() {
    let (net, limits) = (Net::cube(4), Limits::new().memory_bytes(16 << 20));
    let census = |threads| {
        let cluster = member(0, &addresses(1)).threads(threads);
        ClusterBfs::new(&net, cluster).limits(limits.clone()).census()
    };
    assert_eq!(census(32).unwrap().total(), 16);
    let error = census(256).unwrap_err();
    assert!(error.kind() == ErrorKind::MemoryLimit && error.to_string().contains("fewer threads"));
}

#[test]
fn the_moves_of_one_state_count_towards_the_memory_limit() {
    for (moves, expected) in [(20_000, None), (20_000_000, Some(ErrorKind::MemoryLimit))] {
        let net = Net::new(10, move |n| (0..if n == 0 { moves } else { 0 }).map(|next| next % 10));
        let search = ClusterBfs::new(&net, member(0, &addresses(1)).threads(2));
        assert_eq!(kind(search.limits(Limits::new().memory_bytes(3 << 20)).census()), expected);
    }
}

#[test]
fn a_cluster_that_makes_no_sense_is_refused() {
    for (options, cause) in [
        ("--cluster 127.0.0.1:1 --index 1", "no process 1"),
        ("--cluster 127.0.0.1:1,127.0.0.1:1 --index 0", "repeated"),
        ("--cluster 127.0.0.1:1 --index 0 --threads 0", "threads"),
        ("--cluster 127.0.0.1:1 --index 0 --timeout 0", "too short"),
        ("--cluster 127.0.0.1 --index 0", "IP:PORT"),
        ("--cluster 127.0.0.1:1", "needs --index"),
    ] {
        assert_refused(options, SECRET, cause);
    }
    for secret in ["", &SECRET[1..]] {
        assert_refused("--cluster 127.0.0.1:0 --index 0", secret, "CLUSTER_SECRET");
    }
}

#[track_caller]
fn assert_refused(options: &str, secret: &str, cause: &str) {
    let child = example("census").args(options.split(' ')).env("CLUSTER_SECRET", secret).spawn();
    let (code, out, errors) = finish(child.unwrap());
    assert_eq!((code, &out[..], errors.lines().count()), (Some(2), "", 1), "{errors}");
    assert!(errors.contains(cause), "{errors}");
}

fn member(index: usize, addresses: &[SocketAddr]) -> Cluster {
    Cluster::new(index, addresses).secret(SECRET)
}

/// Runs `work` on a thread for each of `count` processes.
fn together<R: Send>(count: usize, work: impl Fn(usize, Cluster) -> R + Sync) -> Vec<R> {
    let (addresses, work) = (&addresses(count), &work);
    std::thread::scope(|scope| {
        let spawn = |index| scope.spawn(move || work(index, member(index, addresses)));
        let threads: Vec<_> = (0..count).map(spawn).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

fn total(net: &Net, cluster: Cluster) -> Result<u64> {
    ClusterBfs::new(net, cluster).census().map(|census| census.total())
}

/// Connects as soon as somebody listens.
fn call(address: SocketAddr) -> TcpStream {
    loop {
        match TcpStream::connect(address) {
            Ok(socket) => return socket,
            Err(_) => std::thread::sleep(Duration::from_millis(5)),
        }
    }
}

#[track_caller]
fn assert_error(outcome: Result<u64>, kind: ErrorKind, cause: &str) {
    let error = outcome.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(cause), "{error:?}");
}

#[test]
fn a_secret_is_required_and_never_shown() {
    let (net, bare) = (Net::cube(3), Cluster::new(0, addresses(1)));
    for cluster in [bare.clone(), bare.clone().secret([7; 15])] {
        assert_error(total(&net, cluster), ErrorKind::InvalidInput, "`Cluster::secret`");
    }
    assert_eq!(total(&net, bare.clone().secret([7; 16])), Ok(8));
    assert_eq!(format!("{:?}", bare.clone().secret(SECRET)), format!("{bare:?}"));
}

#[test]
fn strangers_are_turned_away_and_the_job_goes_on() {
    let chain = |len| Net::new(1024, move |n| (n < len).then_some(n + 1));
    let ([p0, p1, p2, p3], net) = (addresses(4).try_into().unwrap(), &chain(500));
    let list = &[p0, p1, p2];
    // Secrets differ only after the 32 bytes that a key has.
    let secret = |last: &str| SECRET.repeat(3) + last;
    let real = |index| member(index, list).secret(secret("a"));
    std::thread::scope(|scope| {
        let [first, third] = [0, 2].map(|index| scope.spawn(move || total(net, real(index))));
        for (net, cluster, cause) in [
            (net, real(1).secret(secret("b")), "another secret"),
            (&chain(501), member(1, &[p0, p3, p2]).secret(secret("a")), "list of addresses"),
            (net, member(1, &[p0, p1]).secret(secret("a")), "list of addresses"),
            (&chain(5), real(1), "another problem"),
            (net, real(1).threads(2), "threads"),
        ] {
            assert_error(total(net, cluster), ErrorKind::Cluster, cause);
        }
        let totals = [total(net, real(1)), first.join().unwrap(), third.join().unwrap()];
        assert_eq!(totals, [Ok(501), Ok(501), Ok(501)]);
    });
}

#[test]
fn silent_callers_and_rubbish_hold_up_nobody() {
    let (list, net) = (&addresses(2), &Net::cube(8));
    std::thread::scope(|scope| {
        let first = scope.spawn(|| total(net, member(0, list)));
        // More than are kept waiting.
        let _silent: Vec<_> = (0..300).map(|_| call(list[0])).collect();
        let [mut half, mut chatty, mut forged] = [(); 3].map(|()| call(list[0]));
        drop(call(list[0]));
        half.write_all(b"SSS-NET").unwrap();
        chatty.write_all(b"GET / HTTP/1.1\r\n\r\n").unwrap();
        assert_eq!(chatty.read(&mut [0; 64]).unwrap_or(0), 0);
        forged.write_all(&[&b"SSS-NET2"[..], &[0xff; 500]].concat()).unwrap();
        assert_eq!([total(net, member(1, list)), first.join().unwrap()], [Ok(256), Ok(256)]);
    });
}

#[test]
#[cfg(target_os = "linux")]
fn silent_callers_cannot_use_up_the_file_descriptors() {
    let list = addresses(2);
    let first = Member::start_after("ulimit -n 16", 0, &list, "hanoi 3");
    let _silent: Vec<_> = (0..40).map(|_| call(list[0])).collect();
    for member in [Member::start(1, &list, "hanoi 3"), first] {
        assert_eq!(member.finish().0, Some(0));
    }
}

const MARK: u32 = 0x5ec2_0000;

/// A cube whose states all have the upper bytes of [`MARK`].
fn marked_cube() -> Net {
    Net::new(MARK + (1 << 16), |at| (0..16).map(move |bit| at ^ 1 << bit)).from([MARK])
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
    let net = Net::cube(10);
    for depth in [0, 1, 5, 9, 10, 11] {
        let census = Bfs::new(&net).max_depth(depth).census().unwrap();
        // States beyond the bound do not count, and a layer takes many rounds.
        let limits = Limits::new().states(census.total()).memory_bytes(200_000);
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
fn the_space_beyond_max_depth_is_left_alone() {
    // Keys fit only down to depth 5.
    let tree = Net::new(64, |n| [2 * n, 2 * n + 1]).from([1]);
    let census = ClusterBfs::new(&tree, member(0, &addresses(1))).max_depth(3).census().unwrap();
    assert_eq!((census.layers(), census.is_truncated()), (&[1, 2, 4, 8][..], true));
}

#[test]
fn every_process_gets_the_same_shortest_path_question_after_question() {
    let net = Net::new(50_021, |n| [(n + 1) % 50_021, n * 7 % 50_021]);
    let goals = [0, 1, 31_337, 50_020, 50_021];
    let answers = together(3, |_, cluster| {
        // So little memory that a layer takes many rounds.
        let mut engine =
            ClusterBfs::new(&net, cluster.threads(2)).limits(Limits::new().memory_bytes(500_000));
        goals.map(|goal| engine.find(|&n| n == goal).unwrap())
    });
    for (n, goal) in goals.into_iter().enumerate() {
        assert!(answers.iter().all(|paths| paths[n] == answers[0][n]));
        let path = answers[0][n].as_ref().inspect(|path| assert_replays(&net, path));
        let shortest = Bfs::new(&net).find(|&n| n == goal).unwrap();
        assert_eq!(path.map(|it| (it.len(), *it.end())), shortest.map(|it| (it.len(), goal)));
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
            kind(ClusterBfs::new(&net, cluster.threads(2)).limits(limits).census())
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
            let path =
                ClusterBfs::new(&FailingNet(&net, &fails), cluster.threads(2)).find(|&n| n == 299);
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
            kind(ClusterBfs::new(&Net::cube(12), cluster).limits(limits).census())
        });
        assert_eq!(outcomes, [expected; 2]);
    }
}

#[test]
fn a_difference_deep_in_the_space_or_in_the_question_is_noticed() {
    let chain = |len| Net::new(1024, move |n| (n < len).then_some(n + 1));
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
fn a_slow_peer_is_not_a_dead_one() {
    let outcomes = together(2, |_, cluster| {
        let slept = std::sync::Once::new();
        let net = Net::new(128, move |n| {
            (n == 100).then(|| slept.call_once(|| std::thread::sleep(Duration::from_secs(3))));
            (n < 127).then_some(n + 1)
        });
        let cluster =
            cluster.timeout(Duration::from_secs(2)).connect_timeout(Duration::from_secs(30));
        ClusterBfs::new(&net, cluster).census().map(|census| census.total())
    });
    assert_eq!(outcomes, [Ok(128), Ok(128)]);
}
