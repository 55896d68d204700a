//! What only threads can get wrong. The common cases run on threads too.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use state_space_search::puzzles::Pancakes;
use state_space_search::visited::{BitSet, Bloom, Fingerprints, Hashed, Packed, ParallelSet};
use state_space_search::{Bfs, ErrorKind, Limits, TwoBitBfs, from_fn};

use crate::support::engines::pooled;
use crate::support::graph_space::Net;

fn message(panic: Box<dyn std::any::Any + Send>) -> &'static str {
    *panic.downcast().unwrap()
}

#[test]
fn a_panic_in_user_code_comes_back() {
    #[derive(Clone, PartialEq)]
    struct Touchy(u32);
    impl Eq for Touchy {}
    impl Hash for Touchy {
        fn hash<H: Hasher>(&self, hasher: &mut H) {
            assert!(self.0 != 40_000, "hash");
            self.0.hash(hasher);
        }
    }
    pooled(|| {
        let net =
            Net::new(
                1 << 20,
                |n| if n == 30_000 { panic!("moves") } else { [2 * n + 1, 2 * n + 2] },
            );
        let mut bfs = Bfs::new(&net).max_depth(17).parallel();
        assert_eq!(message(catch_unwind(AssertUnwindSafe(|| bfs.census())).unwrap_err()), "moves");
        let goal = |&n: &u32| n == 20_000 && panic!("goal");
        assert_eq!(message(catch_unwind(AssertUnwindSafe(|| bfs.find(goal))).unwrap_err()), "goal");
        assert_eq!(bfs.find(|&n| n == 20_000).unwrap().unwrap().len(), 14);
        let two_bit = || TwoBitBfs::new(&net).parallel().census();
        assert_eq!(message(catch_unwind(AssertUnwindSafe(two_bit)).unwrap_err()), "moves");

        let tree = from_fn(Touchy(0), |n| [1, 2].map(|k| Touchy(2 * n.0 + k)));
        assert_eq!(
            message(catch_unwind(|| Bfs::new(&tree).parallel().census()).unwrap_err()),
            "hash"
        );
    });
}

#[test]
fn wide_layers_use_the_current_pool_and_narrow_ones_the_asking_thread() {
    let threads_used = |width: u32| {
        let threads = Mutex::new(HashSet::new());
        let space = from_fn(0, |&n| {
            threads.lock().unwrap().insert(std::thread::current().id());
            std::thread::sleep(std::time::Duration::from_micros(50));
            if n == 0 { 1..width + 1 } else { 0..0 }
        });
        pooled(|| Bfs::new(&space).parallel().census()).unwrap();
        threads.into_inner().unwrap().len()
    };
    assert_eq!(threads_used(1023), 1);
    // The pool is shared with other tests, which may have all its threads for a while.
    assert!((0..200).any(|_| (2..=9).contains(&threads_used(3000))));
}

#[test]
fn any_number_of_threads_gives_the_same_answers() {
    let words = from_fn(vec![0_u8; 5], |word| {
        let turn = |wheel: usize, by: u8| {
            [&word[..wheel], &[(word[wheel] + by) % 8], &word[wheel + 1..]].concat()
        };
        (0..5).flat_map(|wheel| [turn(wheel, 1), turn(wheel, 7)]).collect::<Vec<_>>()
    });
    let (census, words) = (Bfs::new(&words).census(), words.undirected());
    for threads in [1, 2, 64] {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            assert_eq!(Bfs::new(&words).parallel().census(), census);
            let path = Bfs::new(&words)
                .forget_old_layers()
                .parallel()
                .find(|word| *word == [4; 5])
                .unwrap()
                .unwrap();
            assert_eq!(path.len(), 20);
            crate::support::assert_replays(&words, &path);
        });
    }
}

#[test]
fn a_borrowed_set_is_still_a_set_afterwards() {
    fn check(mut set: impl ParallelSet<Net> + Send) {
        let net = Net::cube(14);
        for _ in 0..2 {
            let census = pooled(|| Bfs::new(&net).visited(&mut set).parallel().census());
            assert_eq!(census.unwrap().total(), 1 << 14);
            assert_eq!(set.insert(&net, &5).and_then(|_| set.insert(&net, &5)), Ok(false));
        }
    }
    check(Hashed::new());
    check(Packed::new());
    check(BitSet::new());
    check(Fingerprints::new());
}

#[test]
fn a_kept_engine_takes_new_starts_and_limits_on_threads_too() {
    let chain = Net::new(16, |n| (n < 9).then_some(n + 1));
    let mut bfs = Bfs::new(&chain).parallel();
    bfs.set_starts([7]);
    assert_eq!(bfs.reachable().unwrap(), [7, 8, 9]);
    bfs.set_limits(Limits::new().states(2));
    assert_eq!(crate::support::kind(bfs.reachable()), Some(ErrorKind::StateLimit));
}

#[test]
fn lossy_sets_estimate_their_loss_on_threads_too() {
    fn check(set: impl ParallelSet<Pancakes> + Send) {
        let pancakes = Pancakes::new(9).unwrap();
        let mut bfs = Bfs::new(&pancakes).visited(set).parallel();
        let lost = 362_880.0 - pooled(|| bfs.census()).unwrap().total() as f64;
        assert!((0.85..1.15).contains(&(bfs.stats().missed_estimate / lost)), "{lost}");
    }
    check(Bloom::new(300_000));
    check(Fingerprints::with_bits(24));
}

/// Such states take another loop than the common cases do.
#[test]
fn states_that_own_memory_get_the_answers_of_one_thread() {
    use state_space_search::try_from_moves;

    // A failure and a limit are tried apart, since within one layer either may come first.
    for (fails_at, limits) in [
        (u32::MAX, Limits::new()),
        (30_000, Limits::new()),
        (u32::MAX, Limits::new().states(40_000)),
        (u32::MAX, Limits::new().expansions(20_000)),
    ] {
        // Its layers are wide, and its actions are not `Send`.
        let space = try_from_moves(Box::new(0_u32), move |at, emit| {
            (0..5).for_each(|k| emit(std::rc::Rc::new(k), Box::new((**at * 3 + k * k) % 60_001)));
            if **at == fails_at { Err("no") } else { Ok(()) }
        });
        for depth in [8, usize::MAX] {
            let engine = || Bfs::new(&space).limits(limits.clone()).max_depth(depth);
            pooled(|| {
                let (mut alone, mut shared) = (engine(), engine().parallel());
                assert_eq!(shared.census(), alone.census());
                let sorted =
                    |all: Vec<_>| all.into_iter().collect::<std::collections::BTreeSet<_>>();
                assert_eq!(shared.reachable().map(sorted), alone.reachable().map(sorted));
                if let Ok(all) = alone.reachable() {
                    let goal = |at: &_| Some(at) == all.last();
                    let path = shared.find(goal).unwrap().unwrap();
                    crate::support::assert_replays(&space, &path);
                    assert_eq!(path.len(), alone.find(goal).unwrap().unwrap().len());
                    assert_eq!(shared.stats().depth, path.len());
                    assert_eq!(shared.find(|_| false), Ok(None));
                }
            });
        }
    }
}
