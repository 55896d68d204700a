//! The visited sets by themselves.

use std::collections::HashSet;

use proptest::collection::vec;
use proptest::prelude::{Strategy, any};
use state_space_search::puzzles::{Hanoi, Pancakes};
use state_space_search::visited::{Bloom, Fingerprints, Hashed, NoSet, Packed};
use state_space_search::{Bfs, Dfs, ErrorKind, Key, Limits, Pack, StateSpace, VisitedSet, from_fn};

use crate::support::graph_space::Net;
use crate::support::random::for_all;
use crate::support::sets::{AnySet, SETS, SetFacts, sip_hashed, wrapped};
use crate::support::{assert_replays, kind};

#[test]
fn each_set_agrees_with_the_standard_one() {
    let net = Net::new(5000, |_| None);
    let inputs = (vec(vec(0..5000_u32, 0..1500), 0..6), any::<bool>());
    for_all(20, inputs.boxed(), &|(batches, reset_first)| {
        for (SetFacts { name, .. }, set) in SETS {
            let mut set = set(&net);
            for round in 0..2 {
                let mut oracle = HashSet::new();
                if reset_first || round > 0 {
                    set.reset(&net).unwrap();
                }
                for batch in &batches {
                    let mut is_new = vec![true; batch.len()];
                    match batch.len() % 2 {
                        0 => set.insert_batch(&net, batch, &mut is_new).unwrap(),
                        _ => {
                            is_new =
                                batch.iter().map(|state| set.insert(&net, state).unwrap()).collect()
                        }
                    }
                    assert!(batch.iter().map(|&state| oracle.insert(state)).eq(is_new), "{name}");
                }
                assert!(8 * set.memory_bytes() >= oracle.len(), "{name}");
            }
        }
    });
}

struct Keys<K>(Vec<K>, u32);

impl<K: Key> StateSpace for Keys<K> {
    type State = K;
    type Action = ();
    fn starts(&self) -> impl IntoIterator<Item = K> {
        self.0.iter().chain(&self.0).copied()
    }
    fn successors(&self, _: &K, _: impl FnMut((), K)) {}
}

impl<K: Key> Pack for Keys<K> {
    type Key = K;
    fn pack(&self, &key: &K) -> K {
        key
    }
    fn unpack(&self, key: K) -> K {
        key
    }
    fn key_bits(&self) -> u32 {
        self.1
    }
}

#[test]
fn every_value_is_a_key() {
    fn check<K: Key>(keys: Vec<K>, bits: u32) {
        let keys = Keys(keys, bits);
        assert_eq!(Bfs::new(&keys).visited(Packed::new()).reachable().unwrap(), keys.0);
    }
    check(vec![0_u32], 0);
    check((0..1 << 16).collect::<Vec<u32>>(), 16);
    check(vec![0, 1, u32::MAX], 32);
    check((0..64).map(|bit| 1 << bit).chain([0, u64::MAX]).collect(), 64);
    check((0..128).map(|bit| 1 << bit).chain([0, u128::MAX]).collect(), 128);
    check((0..50_000_u128).map(|n| n << 70).collect(), 90);
}

#[test]
fn a_set_keeps_to_its_budget_and_is_freed_of_it_afterwards() {
    let net = Net::new(1 << 20, |_| None);
    for (SetFacts { name, .. }, set) in SETS.iter().filter(|it| it.0.keeps_to_budget) {
        let mut set = set(&net);
        set.set_memory_budget(50_000);
        let filled = set
            .reset(&net)
            .and_then(|()| (0..1 << 20).try_for_each(|n| set.insert(&net, &n).map(drop)));
        assert!(
            kind(filled) == Some(ErrorKind::MemoryLimit) && set.memory_bytes() <= 50_000,
            "{name}"
        );
    }
    let mut set = Packed::new();
    Bfs::new(&net).visited(&mut set).limits(Limits::new().memory_bytes(2000)).census().unwrap();
    assert_eq!((0..5000).filter(|state| set.insert(&net, state).unwrap()).count(), 4999);
}

/// Every state is a start, so every one is offered and the true loss is known.
#[test]
fn the_estimate_of_a_loss_is_near_the_truth() {
    let space = from_fn(0_u64, |_| None);
    let sets: [Box<dyn VisitedSet<_>>; 6] = [
        Box::new(Fingerprints::with_bits(24)),
        Box::new(Fingerprints::with_bits(20).seed(5)),
        Box::new(Fingerprints::with_bits(17)),
        Box::new(Bloom::new(100_000)),
        Box::new(Bloom::new(200_000).seed(5)),
        Box::new(Bloom::new(50_000)),
    ];
    for set in sets {
        let mut bfs = Bfs::new(&space).visited(set).starts(0..200_000);
        let (lost, estimate) =
            (200_000.0 - bfs.census().unwrap().total() as f64, bfs.stats().missed_estimate);
        assert!(lost > 500.0 && (0.9..1.1).contains(&(estimate / lost)), "{estimate} for {lost}");
    }
}

#[test]
fn a_bloom_filter_loses_what_its_docs_say() {
    let space = from_fn(0_u64, |_| None);
    for (bytes, share) in [(1, 0.006), (4, 0.000_07)] {
        let census =
            Bfs::new(&space).visited(Bloom::new(bytes << 20)).starts(0..1 << 20).census().unwrap();
        let lost = 1.0 - census.total() as f64 / f64::from(1 << 20);
        assert!((0.7..1.3).contains(&(lost / share)), "{lost}");
    }
}

#[test]
fn another_seed_loses_other_states() {
    let pancakes = Pancakes::new(7).unwrap();
    let found = |set: Box<dyn VisitedSet<Pancakes>>| {
        Bfs::new(&pancakes)
            .visited(set)
            .into_iter()
            .flatten()
            .map(|visit| visit.state)
            .collect::<HashSet<_>>()
    };
    let bloom = |seed| found(Box::new(Bloom::new(3000).seed(seed)));
    let prints = |seed| found(Box::new(Fingerprints::with_bits(16).seed(seed)));
    for (first, second) in [(bloom(0), bloom(1)), (prints(0), prints(1))] {
        assert!(3 * (5040 - first.union(&second).count()) < 5040 - first.len());
    }
}

#[test]
fn forgetting_saves_memory() {
    let hanoi = Hanoi::new(10).unwrap();
    let mut plain = Bfs::new(&hanoi).visited(Packed::new());
    let mut lean = Bfs::new(&hanoi).visited(Packed::new()).forget_old_layers();
    assert_eq!(plain.census(), lean.census());
    assert!(2 * lean.stats().memory_bytes < plain.stats().memory_bytes);
}

#[test]
fn a_lossy_set_loses_only_what_its_odds_allow() {
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    enum Mixed {
        Board(u128),
        Pair(u64, u64),
    }
    let space = from_fn(Mixed::Board(0), |_| None);
    let starts = (0..300).flat_map(|n| [Mixed::Board(n.into()), Mixed::Pair(n / 20, n % 20)]);
    for seed in 0..4 {
        let sets: [Box<dyn VisitedSet<_>>; 2] =
            [Box::new(Fingerprints::new().seed(seed)), Box::new(Bloom::new(1 << 20).seed(seed))];
        for set in sets {
            let mut bfs = Bfs::new(&space).visited(set).starts(starts.clone());
            assert_eq!(bfs.census().unwrap().total(), 600);
            let odds = format!("about {:.1e}", bfs.stats().missed_estimate);
            assert!(bfs.find(|_| false).unwrap_err().to_string().contains(&odds));
        }
    }
}

#[test]
fn an_iterator_that_is_dropped_early_leaves_its_figures_and_frees_its_set() {
    let (net, limits) = (Net::cube(16), Limits::new().memory_bytes(60_000));
    let mut bfs = Bfs::new(&net).visited(Box::new(Bloom::new(1024)) as AnySet);
    assert_eq!((&mut bfs).into_iter().take(2000).flatten().count(), 2000);
    let mut dfs = Dfs::new(&net).visited(Box::new(Bloom::new(1024)) as AnySet);
    assert_eq!((&mut dfs).into_iter().take(2000).flatten().count(), 2000);
    assert!(bfs.stats().missed_estimate > 10.0 && dfs.stats().missed_estimate > 10.0);

    let mut set = Packed::new();
    let grows_freely = |set: &mut Packed<u32>| (0..1 << 16).all(|n| set.insert(&net, &n).is_ok());
    Bfs::new(&net).visited(&mut set).limits(limits.clone()).into_iter().nth(20).unwrap().unwrap();
    assert!(grows_freely(&mut set));
    Dfs::new(&net).visited(&mut set).limits(limits).into_iter().nth(20).unwrap().unwrap();
    assert!(grows_freely(&mut set));
}

#[test]
fn a_search_for_a_path_forgets_whether_its_set_is_chosen_before_or_after() {
    let (grid, goal) = (Net::grid(200), |&at: &u32| at == 39_999);
    // With a limit, memory that the thread has kept is not counted.
    let bfs = || Bfs::new(&grid).limits(Limits::new().memory_bytes(400_000));
    assert_eq!(kind(bfs().find(goal)), Some(ErrorKind::MemoryLimit));
    assert_eq!(kind(bfs().visited(sip_hashed()).find(goal)), Some(ErrorKind::MemoryLimit));
    for path in [
        bfs().forget_old_layers().find(goal),
        bfs().forget_old_layers().visited(Hashed::new()).find(goal),
        bfs().visited(Hashed::new()).forget_old_layers().find(goal),
        bfs().forget_old_layers().visited(sip_hashed()).find(goal),
        bfs().visited(sip_hashed()).forget_old_layers().find(goal),
        bfs().visited(Packed::new()).forget_old_layers().visited(Hashed::new()).find(goal),
    ] {
        let path = path.unwrap().unwrap();
        assert_replays(&grid, &path);
        assert_eq!((path.len(), *path.end()), (398, 39_999));
    }
}

#[test]
fn without_a_set_a_state_counts_once_for_each_path_to_it() {
    let (diamond, end) = (Net::parse("s>a s>b a>c b>c c>g"), |&at: &u32| at == 'g'.into());
    let (mut bfs, mut dfs) = (Bfs::new(&diamond).visited(NoSet), Dfs::new(&diamond).visited(NoSet));
    assert_eq!(bfs.census().unwrap().layers(), [1, 2, 2, 2]);
    assert!(dfs.reachable().unwrap().into_iter().eq("sacgbcg".chars().map(u32::from)));
    for path in [bfs.find(end), dfs.find(end)] {
        assert!(path.unwrap().unwrap().states().iter().copied().eq("sacg".chars().map(u32::from)));
    }
    assert_eq!(
        (bfs.starts(['x'.into()]).find(end), dfs.starts(['x'.into()]).find(end)),
        (Ok(None), Ok(None))
    );

    let (ring, limits) = (Net::parse("a>b b>a"), Limits::new().states(1000));
    let outcomes = [
        Bfs::new(&ring).visited(NoSet).limits(limits.clone()).find(end),
        Dfs::new(&ring).visited(NoSet).limits(limits).find(end),
    ];
    assert_eq!(outcomes.map(kind), [Some(ErrorKind::StateLimit); 2]);
}

#[test]
fn a_set_inside_a_users_is_counted_once_and_freed_of_the_limit_afterwards() {
    // Its layers are small beside any set.
    let grid = Net::grid(300);
    let peak = |set: &mut AnySet| {
        // Under a greater limit, a debug build would count its sample of keys too.
        let mut bfs = Bfs::new(&grid).visited(set).limits(Limits::new().memory_bytes(8 << 20));
        assert_eq!(bfs.census().unwrap().total(), 90_000);
        bfs.stats().memory_bytes
    };
    for (SetFacts { name, .. }, set) in SETS.iter().filter(|it| it.0.is_lean) {
        let bare = peak(&mut set(&grid));
        for forwards_budget in [false, true] {
            let wrapper = || wrapped(set(&grid), forwards_budget);
            let mut wrapped = wrapper();
            let (counted, held) = (peak(&mut wrapped), wrapped.memory_bytes());
            assert!((held..bare + 60_000).contains(&counted), "{name}: {counted}, but {bare} bare");

            let (mut wrapped, limits) = (wrapper(), Limits::new().memory_bytes(held / 2));
            let census = Bfs::new(&grid).visited(&mut wrapped).limits(limits.clone()).census();
            assert_eq!(kind(census), Some(ErrorKind::MemoryLimit), "{name}");
            let states = Dfs::new(&grid).visited(&mut wrapped).limits(limits).reachable();
            assert_eq!(kind(states), Some(ErrorKind::MemoryLimit), "{name}");
            wrapped.reset(&grid).unwrap();
            assert!((0..90_000).all(|state| wrapped.insert(&grid, &state) == Ok(true)), "{name}");
        }
    }
}
