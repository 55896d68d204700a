//! Clusters on 127.0.0.1: of real processes, and of threads where a test needs a space of its own.
//! What depends on the kind of key is in `both_keys`.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::time::Duration;

use state_space_search::{Cluster, ClusterBfs, ErrorKind, Limits};

use crate::support::cluster::{
    Member, SECRET, addresses, assert_error, call, member, start_all, together, total,
};
use crate::support::graph_space::Net;
use crate::support::process::{example, finish, output};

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

#[test]
fn a_process_that_does_not_belong_is_named_by_both() {
    for (line, cause) in [("hanoi 6", "another problem"), ("hanoi 5 --threads 2", "threads")] {
        start_all(["hanoi 5 --timeout 3", line])
            .into_iter()
            .for_each(|member| member.assert_fails(cause));
    }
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
fn a_cluster_that_makes_no_sense_is_refused() {
    for (options, cause) in [
        ("--cluster 127.0.0.1:1 --index 1", "no process 1"),
        ("--cluster 127.0.0.1:1,127.0.0.1:1 --index 0", "repeated"),
        ("--cluster 127.0.0.1:1 --index 0 --threads 0", "threads"),
        ("--cluster 127.0.0.1:1 --index 0 --timeout 0", "too short"),
        ("--cluster 127.0.0.1 --index 0", "IP:PORT"),
        ("--cluster 127.0.0.1:1", "needs --index"),
        ("--cluster 127.0.0.1:1 --index 0 --listen 127.0.0.1", "IP:PORT"),
        ("--cluster 127.0.0.1:1,127.0.0.1:2 --index 0 --listen 127.0.0.1:0", "no port"),
        ("--listen 127.0.0.1:1", "need --cluster"),
    ] {
        assert_refused(options, SECRET, cause);
    }
    for secret in ["", &SECRET[1..]] {
        assert_refused("--cluster 127.0.0.1:0 --index 0", secret, "CLUSTER_SECRET");
    }
    assert_refused("--cluster 127.0.0.1:0 --index 0", "0123456789abcdef", "hex digits");
}

#[track_caller]
fn assert_refused(options: &str, secret: &str, cause: &str) {
    let child = example("census").args(options.split(' ')).env("CLUSTER_SECRET", secret).spawn();
    let (code, out, errors) = finish(child.unwrap());
    assert_eq!((code, &out[..], errors.lines().count()), (Some(2), "", 1), "{errors}");
    assert!(errors.contains(cause), "{errors}");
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
fn a_hex_digit_of_a_secret_counts_as_half_a_byte() {
    let net = Net::cube(3);
    let total = |secret: &str| total(&net, Cluster::new(0, addresses(1)).secret(secret));
    let hex = "9f86d081884c7d659a2feaa0c55ad015";
    for secret in [
        &hex[..16],
        &hex[..31],
        "9F86D081884C7D65\n",
        "0x9f86d081884c7d65",
        "9f:86:d0:81:88:4c:7d:65",
        "11495104353665842533",
    ] {
        assert_error(total(secret), ErrorKind::InvalidInput, "32 hex digits");
    }
    for secret in [hex, "9f86d081-884c-4d65-9a2f-eaa0c55ad015", "n4bQgYhMfWWaL+qgxVrQFQ==", SECRET]
    {
        assert_eq!(total(secret), Ok(8), "{secret}");
    }
}

/// Passes on one call, in both directions, until it ends.
fn forward(caller: &TcpStream, callee: &TcpStream) {
    let pass = |mut from: &TcpStream, mut to: &TcpStream| {
        let _ = (std::io::copy(&mut from, &mut to), to.shutdown(Shutdown::Write));
    };
    std::thread::scope(|scope| {
        scope.spawn(|| pass(caller, callee));
        pass(callee, caller);
    });
}

#[test]
fn a_process_behind_a_forwarded_port_listens_on_its_own() {
    let ([published, own, other], net) = (addresses(3).try_into().unwrap(), &Net::cube(8));
    let (list, forwarder) = (&[published, other], TcpListener::bind(published).unwrap());
    assert_error(total(net, member(0, list)), ErrorKind::Cluster, "cannot listen");
    std::thread::scope(|scope| {
        let second = scope.spawn(|| total(net, member(1, list)));
        // A published port takes calls, and hangs up, even before the process behind it has started.
        drop(forwarder.accept().unwrap());
        let first = scope.spawn(|| total(net, member(0, list).listen_on(own)));
        forward(&forwarder.accept().unwrap().0, &call(own));
        assert_eq!([first, second].map(|it| it.join().unwrap()), [Ok(256), Ok(256)]);
    });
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
        forged.write_all(&[&b"SSS-NET3"[..], &[0xff; 500]].concat()).unwrap();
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

#[test]
fn the_space_beyond_max_depth_is_left_alone() {
    // Keys fit only down to depth 5.
    let tree = Net::new(64, |n| [2 * n, 2 * n + 1]).from([1]);
    let census = ClusterBfs::new(&tree, member(0, &addresses(1))).max_depth(3).census().unwrap();
    assert_eq!((census.layers(), census.is_truncated()), (&[1, 2, 4, 8][..], true));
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
