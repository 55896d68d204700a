//! The engines with costs on threads, on work that is slow enough to be shared out, and any engine in a busy pool.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Barrier};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use proptest::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use state_space_search::puzzles::Pancakes;
use state_space_search::visited::{BitSet, ByKey, Canonical, Dominance, Hashed, Packed};
use state_space_search::{
    AStar, Bfs, CancelToken, Dijkstra, ErrorKind, IdaStar, Iddfs, Limits, Result, StateSpace,
    TwoBitBfs, Weighted, from_weighted_fn, try_from_fn,
};

use crate::support::graph_space::Net;
use crate::support::random::for_all;
use crate::support::{assert_replays, kind};

fn pool() -> ThreadPool {
    ThreadPoolBuilder::new().num_threads(3).build().unwrap()
}

fn dawdle() {
    let began = Instant::now();
    while began.elapsed() < Duration::from_micros(4) {}
}

/// Slows each call down, and counts those that are made off the thread that made the first.
#[derive(Default)]
struct Watch {
    leader: std::sync::OnceLock<ThreadId>,
    helped: AtomicU64,
}

impl Watch {
    fn call(&self) {
        let is_helper =
            *self.leader.get_or_init(|| thread::current().id()) != thread::current().id();
        self.helped.fetch_add(is_helper.into(), Relaxed);
        dawdle();
    }
}

#[test]
fn best_first_threads_find_the_cost_that_one_does() {
    const SIZE: u32 = 4000;
    let (pool, helped) = (pool(), AtomicU64::new(0));
    let options = (any::<u64>(), prop_oneof![Just(2_u32), Just(10), Just(100_000)], any::<bool>());
    for_all(12, options.boxed(), &|(seed, dearest, is_bounded)| {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut edge = |from| (from % SIZE, random.u32(..SIZE), random.u32(..dearest));
        let net = Net::of_edges(SIZE, &Vec::from_iter((0..4 * SIZE).map(&mut edge)));
        let last = Dijkstra::new(&net).into_iter().last().unwrap().unwrap();
        let (target, best) = (last.state, last.cost);
        let remaining =
            Dijkstra::new(net.reversed.as_deref().unwrap()).starts([target]).distances().unwrap();
        // It is admissible but far from consistent.
        let estimate = |at: &u32| remaining.get(at).unwrap_or(0) * (at % 3) / 8;
        let bound = if is_bounded { best.saturating_sub((seed % 2) as u32) } else { u32::MAX };
        macro_rules! check {
            ($engine:expr) => {
                let watch = Watch::default();
                let goal = |&at: &u32| {
                    watch.call();
                    at == target
                };
                let path = pool.install(|| $engine.parallel().max_cost(bound).find(goal)).unwrap();
                assert_eq!(path.as_ref().map(|it| it.cost()), (best <= bound).then_some(best));
                if let Some(path) = path {
                    assert_replays(&net, &path);
                    assert_eq!(path.actions().iter().map(|edge| edge.cost).sum::<u32>(), best);
                }
                helped.fetch_add(watch.helped.into_inner(), Relaxed);
            };
        }
        check!(Dijkstra::new(&net));
        check!(Dijkstra::new(&net).visited(Packed::new()));
        check!(Dijkstra::new(&net).visited(ByKey::new(|at: &u32| at.to_string())));
        check!(AStar::new(&net, |at| estimate(at) / 2));
        check!(AStar::new(&net, estimate).visited(BitSet::new()));
        check!(AStar::new(&net, estimate).visited(Canonical::new(Hashed::new())));
        check!(
            AStar::new(&net, estimate)
                .visited(Dominance::new(|&at: &u32| at, |_: &u32, _: &u32| true))
        );
        #[cfg(feature = "serde")]
        check!(Dijkstra::new(&net).visited(state_space_search::visited::Compressed::new()));

        let weighted = || AStar::new(&net, estimate).weight(3.0);
        let goal = |&at: &u32| at == target;
        assert_eq!(weighted().parallel().find(goal), weighted().find(goal));
    });
    assert!(helped.into_inner() > 0);
}

/// An endless tree with five moves from each state, whose costs vary. `visit` is called with each that is expanded.
fn tree(
    visit: impl Fn(u64) -> Result<(), &'static str> + Sync,
) -> impl Weighted<State = u64, Action = (), Cost = u64> + Sync {
    let space = try_from_fn(0_u64, move |&n| {
        dawdle();
        visit(n).map(|()| [1, 2, 3, 4, 5].map(|k| 5 * n + k))
    });
    space.weighted(|_, _, &to| 10 + to * 7 % 4)
}

/// Asks each engine with costs, on threads, for `goal`.
fn ask_each(
    space: &(impl Weighted<State = u64, Action = (), Cost = u64> + Sync),
    limits: impl Fn() -> Limits + Sync,
    goal: u64,
    check: impl Fn(thread::Result<Result<()>>, state_space_search::Stats) + Sync,
) {
    let pool = pool();
    macro_rules! ask {
        ($engine:expr) => {
            pool.install(|| {
                let (asker, mut reports) = (thread::current().id(), Vec::new());
                let mut engine = $engine.parallel().limits(limits()).on_progress(|stats| {
                    assert_eq!(thread::current().id(), asker);
                    reports.push(*stats);
                });
                let found = catch_unwind(AssertUnwindSafe(|| engine.find(|&n| n == goal)));
                let stats = engine.stats();
                drop(engine);
                assert!(found.is_err() || reports.last() == Some(&stats));
                check(found.map(|it| it.map(|path| assert_eq!(*path.unwrap().end(), goal))), stats);
            })
        };
    }
    ask!(Dijkstra::new(space));
    ask!(AStar::new(space, |_| 0));
    ask!(IdaStar::new(space, |_| 0));
    ask!(Iddfs::new(space).transpositions(1 << 20));
}

#[test]
fn limits_hold_for_the_whole_team() {
    let space = tree(|_| Ok(()));
    ask_each(
        &space,
        || Limits::new().expansions(20_000),
        u64::MAX,
        |found, stats| {
            assert_eq!(kind(found.unwrap()), Some(ErrorKind::ExpansionLimit));
            assert!((15_000..=20_000).contains(&stats.expansions), "{stats:?}");
        },
    );
    ask_each(
        &space,
        || Limits::new().states(100_000),
        u64::MAX,
        |found, stats| {
            assert_eq!(
                (kind(found.unwrap()), stats.states),
                (Some(ErrorKind::StateLimit), 100_000)
            );
        },
    );
    ask_each(
        &space,
        || Limits::new().time(Duration::from_millis(50)),
        u64::MAX,
        |found, _| {
            assert_eq!(kind(found.unwrap()), Some(ErrorKind::TimeLimit));
        },
    );
}

#[test]
fn a_cancel_a_failure_or_a_panic_on_any_thread_ends_the_search() {
    let token = std::sync::Mutex::new(CancelToken::new());
    let new_token = || {
        *token.lock().unwrap() = CancelToken::new();
        Limits::new().cancel_on(token.lock().unwrap().clone())
    };
    let cancelling = tree(|n| {
        (n == 30_000).then(|| token.lock().unwrap().cancel());
        Ok(())
    });
    ask_each(&cancelling, new_token, u64::MAX, |found, _| {
        assert_eq!(kind(found.unwrap()), Some(ErrorKind::Cancelled));
    });

    // It fails only once, so the failure must be kept and not just met again.
    let has_failed = AtomicBool::new(false);
    let failing =
        tree(|n| if n == 30_000 && !has_failed.swap(true, Relaxed) { Err("no") } else { Ok(()) });
    ask_each(
        &failing,
        || Limits::new().expansions(500_000),
        u64::MAX,
        |found, _| {
            assert_eq!(kind(found.unwrap()), Some(ErrorKind::Space));
            has_failed.store(false, Relaxed);
        },
    );

    let panicking = tree(|n| if n == 30_000 { panic!("moves") } else { Ok(()) });
    ask_each(&panicking, Limits::new, u64::MAX, |found, _| {
        assert_eq!(*found.unwrap_err().downcast::<&str>().unwrap(), "moves");
    });
}

#[test]
fn what_lies_beyond_the_goal_is_no_failure_and_little_work() {
    // A cheap chain leads to the goal. Each of its states also has dear moves, to where costs are bad or overflow.
    let space = from_weighted_fn((0, 0), |&(at, side): &(u32, u32)| {
        dawdle();
        match side {
            0 => vec![((at + 1, 0), 1), ((at, 1), 1 << 20), ((at, 2), 1 << 20)],
            _ if at % 97 == 0 => vec![((at, 0), -1)],
            _ if at % 89 == 0 => vec![((at, side + 2), i32::MAX)],
            _ => vec![((at, side + 2), 1)],
        }
    });
    let mut engine = Dijkstra::new(&space).parallel();
    let path = pool().install(|| engine.find(|&at| at == (20_000, 0))).unwrap();
    assert_eq!(path.unwrap().cost(), 20_000);
    assert!(engine.stats().expansions < 24_000);
}

/// Only a thread outside the pool had to wait, so this takes the global one, in a process of its own.
#[test]
fn a_search_does_not_wait_for_a_busy_pool() {
    const NAME: &str = "engine::best_first::parallel::a_search_does_not_wait_for_a_busy_pool";
    if std::env::var_os("BUSY_POOL").is_none() {
        let mut child = std::process::Command::new(std::env::current_exe().unwrap());
        let output = child.args(["--exact", NAME]).env("BUSY_POOL", "1").output().unwrap();
        return assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
    }
    ThreadPoolBuilder::new().num_threads(2).build_global().unwrap();
    // The pool's jobs end only after the searches, or else with the process.
    let started = Arc::new(Barrier::new(3));
    for started in [started.clone(), started.clone()] {
        rayon::spawn(move || {
            started.wait();
            thread::sleep(Duration::from_secs(300));
            std::process::exit(1);
        });
    }
    started.wait();
    let pancakes = Pancakes::new(8).unwrap();
    assert_eq!(Bfs::new(&pancakes).parallel().census().unwrap().total(), 40_320);
    assert_eq!(TwoBitBfs::new(&pancakes).parallel().census().unwrap().total(), 40_320);
    let space = tree(|_| Ok(()));
    assert!(Dijkstra::new(&space).parallel().find(|&n| n == 5000).unwrap().is_some());
    let mut iddfs =
        Iddfs::new(&space).parallel().limits(Limits::new().time(Duration::from_millis(50)));
    assert_eq!(kind(iddfs.find(|_| false)), Some(ErrorKind::TimeLimit));
}

#[test]
fn a_closure_may_use_the_pool_itself() {
    use rayon::prelude::*;
    let space = tree(|_| (0..8).into_par_iter().try_for_each(|_| Ok(())));
    ask_each(&space, Limits::new, 3000, |found, _| found.unwrap().unwrap());
}
