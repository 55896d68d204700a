//! Properties and their report. The oracle tests compare verdicts with brute force.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use state_space_search::visited::{Bloom, Hashed};
use state_space_search::{
    Bfs, CancelToken, ErrorKind, Limits, Properties, Result, Verdict, Verification, from_moves,
    try_from_fn, try_from_moves,
};

use crate::support::graph_space::Net;
use crate::support::sets::{AnySet, SETS};
use crate::support::{assert_replays, kind};

#[test]
fn five_philosophers_deadlock_after_five_moves() {
    // Each holds no fork, the left one or both.
    let table = from_moves([0_u8; 5], |held, emit| {
        for me in 0..5 {
            let is_blocked = [held[(me + 4) % 5] == 2, held[(me + 1) % 5] > 0, false];
            if !is_blocked[usize::from(held[me])] {
                let mut next = *held;
                next[me] = (held[me] + 1) % 3;
                emit(me, next);
            }
        }
    });
    let properties = Properties::new()
        .always("at most two eat", |held: &[u8; 5]| held.iter().filter(|&&it| it == 2).count() <= 2)
        .sometimes("one eats", |held| held.contains(&2))
        .sometimes("neighbours eat", |held| held[..2] == [2, 2])
        .no_deadlock(|_| false);
    let report = Bfs::new(&table).verify(properties).unwrap();
    let expected = "\
holds    at most two eat
holds    one eats: reached at depth 2
FAILS    neighbours eat: never reached
FAILS    no deadlock: at depth 5
           0. [0, 0, 0, 0, 0]
           1. 0 -> [1, 0, 0, 0, 0]
           2. 1 -> [1, 1, 0, 0, 0]
           3. 2 -> [1, 1, 1, 0, 0]
           4. 3 -> [1, 1, 1, 1, 0]
           5. 4 -> [1, 1, 1, 1, 1]
states searched: 82";
    assert_eq!(report.to_string(), expected);
    assert_eq!((report.holds(), report.verdict("misspelt")), (false, None));
}

fn anything() -> Properties<'static, u32> {
    Properties::new().always("anything", |_| true)
}

fn bfs(net: &Net) -> Bfs<'_, Net, AnySet> {
    Bfs::new(net).visited(Box::new(Hashed::new()) as AnySet)
}

#[test]
fn a_report_says_what_it_may_have_missed() {
    let net = Net::grid(9);
    let shallow = bfs(&net).max_depth(3).verify(anything()).unwrap();
    let lossy = bfs(&net).visited(Box::new(Bloom::new(4096)) as AnySet).verify(anything()).unwrap();
    for (report, note) in [(shallow, "beyond depth 3"), (lossy, "odds of a loss are about")] {
        assert_eq!((report.holds(), report.verdict("anything")), (false, Some(Verdict::Unknown)));
        assert!(report.to_string().contains(note), "{report}");
    }
    assert!(bfs(&net).max_depth(16).verify(anything()).unwrap().holds());
}

#[test]
fn bad_properties_and_limits_are_errors() {
    let net = Net::grid(9);
    for properties in [Properties::new(), anything().sometimes("anything", |_| true)] {
        assert_eq!(kind(bfs(&net).verify(properties)), Some(ErrorKind::InvalidInput));
    }
    let limited = bfs(&net).limits(Limits::new().states(80)).verify(anything());
    assert_eq!(kind(limited), Some(ErrorKind::StateLimit));
}

#[test]
fn an_endless_search_stops_once_all_is_settled_and_needs_little_stack() {
    let search = || {
        let chain = Net::new(u32::MAX, |n| [n + 1]);
        let properties =
            Properties::new().always("small", |&n| n < 500_000).sometimes("odd", |n| n % 2 == 1);
        let report = bfs(&chain).verify(properties).unwrap();
        assert_eq!(["small", "odd"].map(|name| report.trace(name).unwrap().len()), [500_000, 1]);
        assert_replays(&chain, report.trace("small").unwrap());
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(search).unwrap().join().unwrap();
}

#[test]
#[cfg(feature = "parallel")]
fn traces_are_shortest_on_threads_too() {
    let is_stuck = |at: u32| at.count_ones() == 9 && at & 7 == 7;
    let net = Net::new(1 << 16, move |at| {
        (0..16).map(move |bit| at ^ 1 << bit).filter(move |_| !is_stuck(at))
    });
    let properties = anything()
        .always("few", |at| at.count_ones() < 11)
        .sometimes("byte", |&at| at == 0xff00)
        .no_deadlock(|_| false);
    let mut bfs = Bfs::new(&net).parallel().limits(Limits::new().states(1 << 16));
    let report = crate::support::engines::pooled(|| bfs.verify(properties)).unwrap();
    for (name, moves) in [("few", 11), ("byte", 8), ("no deadlock", 9)] {
        assert_eq!(report.trace(name).unwrap().len(), moves);
        assert_replays(&net, report.trace(name).unwrap());
    }
    assert_eq!(report.verdict("anything"), Some(Verdict::Holds));
}

fn below(bound: u32) -> Properties<'static, u32> {
    Properties::new().always("below", move |&n| n < bound).no_deadlock(|_| false)
}

/// Asserts that `"below"` fails and nothing else is settled, and gives the trace.
#[track_caller]
fn cut_short<A: std::fmt::Debug>(
    report: Result<Verification<u32, A>>,
    cause: Option<ErrorKind>,
) -> Vec<u32> {
    let report = report.unwrap();
    let verdicts = ["below", "no deadlock"].map(|name| report.verdict(name));
    assert_eq!(verdicts, [Some(Verdict::Fails), Some(Verdict::Unknown)]);
    assert_eq!(report.stopped_by().map(|error| error.kind()), cause);
    assert_eq!(report.to_string().contains("stopped because"), cause.is_some());
    report.trace("below").unwrap().states().to_vec()
}

/// Each limit that a search of a large space meets after about `count` states.
fn limits(count: u64, bytes: usize, token: &CancelToken) -> [(Limits, ErrorKind); 4] {
    [
        (Limits::new().states(count), ErrorKind::StateLimit),
        (Limits::new().expansions(count), ErrorKind::ExpansionLimit),
        (Limits::new().memory_bytes(bytes), ErrorKind::MemoryLimit),
        (Limits::new().cancel_on(token.clone()), ErrorKind::Cancelled),
    ]
}

/// A ring that calls `at_50` when it expands that state.
fn ring(at_50: impl Fn() + Send + Sync + 'static) -> Net {
    Net::new(1 << 20, move |n| {
        (n == 50).then(&at_50);
        [(n + 1) % (1 << 20)]
    })
}

#[test]
fn a_failure_outlasts_a_limit() {
    for (facts, set) in SETS {
        let token = CancelToken::new();
        let inside = token.clone();
        let net = ring(move || inside.cancel());
        for (limits, cause) in limits(4, 300_000, &token).into_iter().rev() {
            if facts.is_lean || cause != ErrorKind::MemoryLimit {
                let mut bfs = bfs(&net).visited(set(&net)).limits(limits);
                assert_eq!(cut_short(bfs.verify(below(3)), Some(cause)), [0, 1, 2, 3]);
                assert_eq!(kind(bfs.verify(below(u32::MAX))), Some(cause), "{}", facts.name);
                // An example is no failure.
                assert_eq!(kind(bfs.verify(anything().sometimes("two", |&n| n == 2))), Some(cause));
            }
        }
    }
}

#[test]
#[cfg(feature = "std")]
fn a_failure_outlasts_a_time_limit() {
    let time = std::time::Duration::from_secs(1);
    let net = ring(move || std::thread::sleep(time));
    let report = bfs(&net).limits(Limits::new().time(time)).verify(below(3));
    assert_eq!(cut_short(report, Some(ErrorKind::TimeLimit)), [0, 1, 2, 3]);
}

#[test]
fn a_failure_outlasts_a_failing_space() {
    let chain = try_from_fn(0, |&n| if n == 3 { Err("no such room") } else { Ok([n + 1]) });
    let report = Bfs::new(&chain).verify(below(3));
    assert!(report.as_ref().unwrap().to_string().contains("no such room"));
    assert_eq!(cut_short(report, Some(ErrorKind::Space)), [0, 1, 2, 3]);
    assert_eq!(kind(Bfs::new(&chain).verify(below(4))), Some(ErrorKind::Space));
}

#[test]
fn a_search_can_stop_at_the_first_failure() {
    let net = ring(|| ());
    let mut search = bfs(&net);
    let properties = below(3).sometimes("one", |&n| n == 1).stop_at_first_failure();
    assert_eq!(cut_short(search.verify(properties), None), [0, 1, 2, 3]);
    assert_eq!(search.stats().states, 4);

    let stuck = bfs(&Net::parse("a>b a>c c>d d>e"))
        .verify(below('e'.into()).stop_at_first_failure())
        .unwrap();
    assert_eq!(stuck.trace("no deadlock").unwrap().len(), 1);
    assert_eq!(stuck.verdict("below"), Some(Verdict::Unknown));
    assert!(bfs(&Net::grid(9)).verify(below(81).stop_at_first_failure()).unwrap().holds());
}

/// State 20,000 of a binary tree lies in a layer that is wide enough for threads.
#[test]
#[cfg(feature = "parallel")]
fn a_failure_outlasts_any_early_end_on_threads_too() {
    use state_space_search::visited::{BitSet, Packed};

    use crate::support::engines::pooled;

    fn check(trace: Vec<u32>) {
        assert!(trace.len() == 15 && trace[0] == 0 && trace[14] >= 20_000, "{trace:?}");
        assert!(trace.windows(2).all(|pair| (pair[1] - 1) / 2 == pair[0]), "{trace:?}");
    }
    macro_rules! check_with {
        ($set:expr) => {
            let token = CancelToken::new();
            let inside = token.clone();
            let tree = Net::new(1 << 24, move |n| {
                (n == 100_000).then(|| inside.cancel());
                [2 * n + 1, 2 * n + 2]
            });
            for (limits, cause) in limits(100_000, 8 << 20, &token).into_iter().rev() {
                let mut bfs = Bfs::new(&tree).visited($set).parallel().limits(limits);
                check(cut_short(pooled(|| bfs.verify(below(20_000))), Some(cause)));
                assert_eq!(kind(pooled(|| bfs.verify(below(u32::MAX)))), Some(cause));
            }
            let mut bfs = Bfs::new(&tree).visited($set).parallel();
            check(cut_short(pooled(|| bfs.verify(below(20_000).stop_at_first_failure())), None));
            assert!(bfs.stats().states < 1 << 15);
        };
    }
    check_with!(Hashed::new());
    check_with!(Packed::new());
    check_with!(BitSet::new());

    let tree =
        try_from_fn(0, |&n| if n == 100_000 { Err("no") } else { Ok([2 * n + 1, 2 * n + 2]) });
    let report = pooled(|| Bfs::new(&tree).parallel().verify(below(20_000)));
    check(cut_short(report, Some(ErrorKind::Space)));
}

#[test]
fn a_counter_example_survives_a_failure_of_the_expansion_that_found_it() {
    let space = try_from_moves(0_u32, |&n, emit| {
        emit((), n + 1);
        if n == 2 { Err("no more") } else { Ok(()) }
    });
    let report = Bfs::new(&space).verify(Properties::new().always("small", |&n| n < 3)).unwrap();
    assert_eq!(report.trace("small").unwrap().states(), [0, 1, 2, 3]);
}

/// Limits are lifted while a trace is built.
#[test]
fn a_panic_while_a_trace_is_built_leaves_the_engine_its_limits() {
    let visits_to_start = Cell::new(0);
    let chain = from_moves(0_u32, |&n, emit| {
        if n == 0 {
            visits_to_start.set(visits_to_start.get() + 1);
            assert!(visits_to_start.get() != 2, "the trace is being replayed");
        }
        if n < 10_000 {
            emit((), n + 1);
        }
    });
    let mut bfs = Bfs::new(&chain).limits(Limits::new().expansions(100));
    let small = Properties::new().always("small", |&n| n < 3);
    assert!(catch_unwind(AssertUnwindSafe(|| bfs.verify(small))).is_err());
    assert_eq!(visits_to_start.get(), 2);
    assert_eq!(kind(bfs.census()), Some(ErrorKind::ExpansionLimit));
}
