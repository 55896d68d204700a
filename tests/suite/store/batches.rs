//! When searches work in batches, and that batches stay within bounds.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use state_space_search::visited::{BitSet, Bloom, ByKey, Fingerprints, Hashed, Packed};
use state_space_search::{
    AStar, Bfs, CancelToken, Dijkstra, ErrorKind, Limits, Result, Scratch, StateSpace, VisitedSet,
    from_fn,
};

use crate::support::graph_space::Net;
use crate::support::kind;

/// Notes how it is used.
#[derive(Default)]
struct Spy {
    set: Hashed<u32>,
    wanted: usize,
    batches: Vec<usize>,
    /// The states given since the last reset.
    given: usize,
    /// Cancelled by a reset that follows more than a thousand states.
    token: CancelToken,
}

impl VisitedSet<Net> for Spy {
    fn reset(&mut self, net: &Net) -> Result<()> {
        if std::mem::take(&mut self.given) > 1000 {
            self.token.cancel();
        }
        self.set.reset(net)
    }
    fn insert(&mut self, net: &Net, state: &u32) -> Result<bool> {
        self.given += 1;
        self.set.insert(net, state)
    }
    fn is_exact(&self) -> bool {
        true
    }
    fn memory_bytes(&self) -> usize {
        0
    }
    fn batch_size(&self) -> usize {
        self.wanted
    }
    fn insert_batch(&mut self, net: &Net, states: &[u32], is_new: &mut [bool]) -> Result<()> {
        self.batches.push(states.len());
        self.given += states.len();
        self.set.insert_batch(net, states, is_new)
    }
}

/// The batches of a census whose second layer has `width` states, each with `moves` loops.
fn batches(wanted: usize, width: u32, moves: usize) -> Vec<usize> {
    let net =
        Net::new(1 << 10, move |n| if n == 0 { (1..=width).collect() } else { vec![n; moves] });
    let mut spy = Spy { wanted, ..Spy::default() };
    assert_eq!(Bfs::new(&net).visited(&mut spy).census().unwrap().layers(), [1, width.into()]);
    spy.batches
}

#[test]
fn a_wide_layer_comes_in_batches_of_the_size_asked_for() {
    assert_eq!(batches(20, 16, 3), [20, 20, 8]);
    assert_eq!(batches(20, 15, 3), [0; 0]);
    assert_eq!(batches(1, 16, 3), [0; 0]);
}

#[test]
fn a_batch_stays_within_a_mebibyte() {
    // A state, its parent's number and a flag.
    let most = (1 << 20) / (4 + 8 + 1);
    assert_eq!(batches(usize::MAX, 100, 1000), [most, 100_000 - most]);
}

#[test]
fn a_set_asks_for_batches_once_it_outgrows_the_cache() {
    let (net, mut set) = (Net::new(1 << 20, |_| None), Packed::new());
    for (states, wants_batches) in [(100, false), (200_000, true)] {
        (0..states).for_each(|state| _ = set.insert(&net, &state).unwrap());
        assert_eq!(VisitedSet::<Net>::batch_size(&set) > 1, wants_batches);
    }
}

#[test]
fn a_search_can_be_cancelled_while_it_refills_its_set() {
    let (net, mut spy) = (Net::cube(12), Spy::default());
    let limits = Limits::new().cancel_on(spy.token.clone());
    let census = Bfs::new(&net).visited(&mut spy).forget_old_layers().limits(limits).census();
    assert_eq!((kind(census), spy.given), (Some(ErrorKind::Cancelled), 0));
}

#[test]
fn a_million_moves_to_a_few_states_take_little_memory() {
    let net = Net::new(10, |_| (0..1_000_000).map(|n| n % 10));
    let limits = Limits::new().memory_bytes(20_000);
    let mut dijkstra = Dijkstra::new(&net).limits(limits.clone());
    assert_eq!((dijkstra.find(|_| false), dijkstra.stats().states), (Ok(None), 10));
    assert_eq!(Dijkstra::new(&net).dense().limits(limits).find(|_| false), Ok(None));
}

#[test]
fn a_long_dive_wastes_no_expansions_on_batches() {
    let (net, last) = (Net::grid(60_000), 60_000 * 60_000 - 1);
    let mut astar = AStar::new(&net, |&at| 119_998 - at % 60_000 - at / 60_000);
    assert_eq!(astar.find(|&at| at == last).unwrap().unwrap().len(), 119_998);
    assert_eq!(astar.stats().expansions, 119_998);
}

#[test]
fn what_a_scratch_saw_last_does_not_mislead_the_next_search() {
    let (net, mut scratch) = (Net::grid(300), Scratch::new());
    for (start, end) in [(0_u32, 89_999_u32), (89_999, 0), (45_150, 299), (299, 300), (0, 89_999)] {
        let mut dijkstra = Dijkstra::new(&net).scratch(&mut scratch).starts([start]);
        let expected = (start % 300).abs_diff(end % 300) + (start / 300).abs_diff(end / 300);
        assert_eq!(dijkstra.find(|&at| at == end).unwrap().unwrap().cost(), expected);
    }
}

/// Other tests rely on this size to reach the batched loops.
#[test]
fn searches_that_number_their_states_begin_batches_beyond_65_536() {
    let newest = Arc::new(AtomicU32::new(0));
    let tree = Net::new(u32::MAX, {
        let newest = newest.clone();
        move |n| {
            let newest = newest.clone();
            [2 * n + 1, 2 * n + 2].into_iter().inspect(move |&next| newest.store(next, Relaxed))
        }
    });
    // In a batch, a state is looked at only after later ones have been generated.
    let is_late = |&n: &u32| n > 0 && n != newest.load(Relaxed);
    let limits = Limits::new().states(70_000);
    let mut bfs = Bfs::new(&tree).limits(limits.clone());
    assert!(bfs.find(is_late).unwrap().is_some() && bfs.stats().states > 65_536);

    let token = CancelToken::new();
    let estimate = |n: &u32| is_late(n).then(|| token.cancel()).map_or(0, |()| 0);
    let mut astar = AStar::new(&tree, estimate).limits(limits.cancel_on(token.clone()));
    assert_eq!(kind(astar.find(|_| false)), Some(ErrorKind::Cancelled));
    assert!(astar.stats().states > 65_536);
}

#[test]
fn a_million_moves_in_a_batch_take_little_memory() {
    let peak = |moves: u32| {
        let star = Net::new(70_000, move |n| {
            let len = [70_000, moves].get(n as usize).map_or(0, |&len| len);
            (0..len).map(|next| next % 70_000)
        });
        let limits = Limits::new().memory_bytes(1 << 30);
        let (mut bfs, mut dijkstra) =
            (Bfs::new(&star).limits(limits.clone()), Dijkstra::new(&star).limits(limits));
        assert!(bfs.find(|_| false) == Ok(None) && dijkstra.find(|_| false) == Ok(None));
        bfs.stats().memory_bytes + dijkstra.stats().memory_bytes
    };
    assert!(peak(1_000_000) < peak(0) + 200_000);
}

#[test]
fn a_goal_in_an_unfinished_batch_is_found_within_the_expansion_limit() {
    let net = Net::new(200_000, |n| if n == 0 { 1..70_000 } else { n + 100_000..n + 100_001 });
    let mut bfs = Bfs::new(&net).limits(Limits::new().expansions(21));
    assert_eq!(bfs.find(|&n| n == 100_020).unwrap().unwrap().states(), [0, 20, 100_020]);
    assert_eq!(kind(bfs.find(|&n| n == 100_021)), Some(ErrorKind::ExpansionLimit));
}

#[test]
fn every_large_set_wants_short_batches_of_states_that_own_memory() {
    fn wanted<S: StateSpace>(space: &S, mut set: impl VisitedSet<S>) -> usize {
        Bfs::new(space).visited(&mut set).census().unwrap();
        set.batch_size()
    }
    let boxes = from_fn(Box::new(0_u32), |n| (**n < 70_000).then(|| Box::new(**n + 1)));
    let boxes = boxes.ranked(1 << 26, |n| u64::from(**n));
    let sizes = [
        wanted(&boxes, Hashed::new()),
        wanted(&boxes, BitSet::new()),
        wanted(&boxes, ByKey::new(Box::<u32>::clone)),
        wanted(&boxes, Fingerprints::new()),
        wanted(&boxes, Bloom::new(1 << 20)),
    ];
    assert_eq!(sizes, [16; 5]);
}
