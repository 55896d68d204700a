//! Clusters on 127.0.0.1: of real processes, and of threads where a test needs a space of its own.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::Child;
use std::sync::atomic::{AtomicU16, AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use state_space_search::{Bfs, CancelToken, Cluster, ClusterBfs, ErrorKind, Limits};

use crate::failing_keys::FailingNet;
use crate::net::Net;
use crate::process::{assert_refused, example, finish, output};
use crate::{assert_replays, kind};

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
        Self(Some(command.spawn().unwrap()))
    }

    /// Starts it from a shell, after the commands in `setup`.
    #[cfg(target_os = "linux")]
    fn start_after(setup: &str, index: usize, addresses: &[SocketAddr], line: &str) -> Self {
        use std::process::{Command, Stdio};
        let list = addresses.iter().map(SocketAddr::to_string).collect::<Vec<_>>().join(",");
        let script = format!("{setup}; exec \"$0\" --cluster {list} --index {index} {line}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script]).arg(example("census").get_program());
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
fn processes_that_do_not_belong_together() {
    start_all(["hanoi 5", "hanoi 5", "hanoi 6"])
        .into_iter()
        .for_each(|member| member.assert_fails("another problem"));
    start_all(["hanoi 5", "hanoi 5 --threads 2"])
        .into_iter()
        .for_each(|member| member.assert_fails("threads"));
    let addresses = addresses(3);
    let members =
        [Member::start(0, &addresses, "hanoi 5"), Member::start(1, &addresses[..2], "hanoi 5")];
    members.into_iter().for_each(|member| member.assert_fails("number of addresses"));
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
    // With stacks of a gibibyte, the watcher, the second worker or a network thread is one too many.
    for stacks in 0..4 {
        let (addresses, line) = (addresses(2), "hanoi 3 --threads 2");
        let setup = format!(
            "export RUST_MIN_STACK={}; ulimit -v {}",
            1 << 30,
            (stacks << 20) + (700 << 10)
        );
        let other = Member::start(1, &addresses, line);
        Member::start_after(&setup, 0, &addresses, line).assert_fails("cannot start a thread");
        other.assert_fails(if stacks == 0 { "is gone" } else { "cannot start a thread" });
    }
}

#[test]
fn the_channels_of_many_threads_count_towards_the_memory_limit() {
    let (net, limits) = (Net::cube(4), Limits::new().memory_bytes(16 << 20));
    let census = |threads| {
        let cluster = Cluster::new(0, addresses(1)).threads(threads);
        ClusterBfs::new(&net, cluster).limits(limits.clone()).census()
    };
    assert_eq!(census(32).unwrap().total(), 16);
    let error = census(256).unwrap_err();
    assert!(error.kind() == ErrorKind::MemoryLimit && error.to_string().contains("fewer threads"));
}

#[test]
fn stray_connections_are_dropped() {
    let addresses = addresses(2);
    let first = Member::start(0, &addresses, "hanoi 5");
    let connect = || {
        std::iter::repeat_with(|| TcpStream::connect(addresses[0])).find_map(Result::ok).unwrap()
    };
    let (_silent, mut chatty, mut half) = (connect(), connect(), connect());
    drop(connect());
    half.write_all(b"SSS-NET\n").unwrap();
    chatty.write_all(b"GET / HTTP/1.1\r\n\r\n").unwrap();
    assert_eq!(chatty.read(&mut [0; 64]).unwrap_or(0), 0);
    for member in [Member::start(1, &addresses, "hanoi 5"), first] {
        assert_eq!(member.finish().0, Some(0));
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
        assert_refused(&format!("census {options}"), "", cause);
    }
}

/// Runs `member` on a thread for each of `count` processes.
fn together<R: Send>(count: usize, member: impl Fn(usize, Cluster) -> R + Sync) -> Vec<R> {
    let (addresses, member) = (&addresses(count), &member);
    std::thread::scope(|scope| {
        let spawn = |index| scope.spawn(move || member(index, Cluster::new(index, addresses)));
        (0..count)
            .map(spawn)
            .collect::<Vec<_>>()
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    })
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
        let mut engine = ClusterBfs::new(&net, cluster);
        if index == 0 { kind(engine.census()) } else { kind(engine.find(|_| false)) }
    });
    assert_eq!([spaces, goals, questions].concat(), [Some(ErrorKind::Cluster); 6]);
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
