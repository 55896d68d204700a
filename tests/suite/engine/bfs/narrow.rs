//! Deep spaces whose layers are mostly a few states wide, which are expanded many layers at a time.

use std::cell::Cell;

use proptest::collection::vec;
use proptest::prelude::*;
use state_space_search::visited::BitSet;
use state_space_search::{Bfs, ErrorKind, Limits, Properties, VisitedSet, from_fn};

use crate::support::graph_space::Net;
use crate::support::random::for_all;
use crate::support::sets::SETS;
use crate::support::{assert_replays, kind};

/// The moves out of each state.
type Moves = Vec<Vec<u32>>;

/// A chain with short hops both ways, and now and then a state that fans out wider than a window.
fn deep_graphs() -> BoxedStrategy<Moves> {
    let hops =
        (vec(-4..=3_i32, 0..3), prop_oneof![150 => Just(1), 3 => 2..40_i32, 1 => 100..300_i32]);
    let moves = |states: Vec<(Vec<i32>, i32)>| {
        let last = states.len() as i32 - 1;
        let moves_of = |(from, (hops, fan)): (i32, (Vec<i32>, i32))| {
            hops.into_iter().chain(1..=fan).map(|hop| (from + hop).clamp(0, last) as u32).collect()
        };
        (0..).zip(states).map(moves_of).collect()
    };
    vec(hops, 1..900).prop_map(moves).boxed()
}

/// A state as the textbook's loop finds it.
#[derive(Clone, Copy)]
struct Found {
    state: u32,
    depth: usize,
    /// The expansions by then, its parent's included.
    expansions: u64,
}

fn textbook(moves: &Moves) -> Vec<Found> {
    let (mut queue, mut seen) =
        (vec![Found { state: 0, depth: 0, expansions: 0 }], vec![false; moves.len()]);
    seen[0] = true;
    for place in 0.. {
        let Some(&Found { state, depth, .. }) = queue.get(place) else { break };
        for &next in &moves[state as usize] {
            if !std::mem::replace(&mut seen[next as usize], true) {
                queue.push(Found { state: next, depth: depth + 1, expansions: place as u64 + 1 });
            }
        }
    }
    queue
}

/// Runs `test` on each graph with a state of it, and with a set that is built in, boxed or a user's.
fn for_deep_graphs(test: impl Fn(&Net, &[Found], usize, &mut dyn VisitedSet<Net>)) {
    let names = ["BitSet", "Packed", "a user's set"];
    let sets = Vec::from_iter(SETS.iter().filter(|(facts, _)| names.contains(&facts.name)));
    assert_eq!(sets.len(), names.len());
    let inputs = (deep_graphs(), any::<prop::sample::Index>(), 0..sets.len()).boxed();
    for_all(60, inputs, &|(moves, chosen, set)| {
        let found = textbook(&moves);
        let net = Net::new(moves.len() as u32, move |at| moves[at as usize].clone());
        test(&net, &found, chosen.index(found.len()), &mut *sets[set].1(&net));
    });
}

#[test]
fn layers_and_order_are_the_textbooks_at_any_greatest_depth() {
    for_deep_graphs(|net, found, chosen, set| {
        for max_depth in [found[chosen].depth, usize::MAX] {
            let within = &found[..found.partition_point(|it| it.depth <= max_depth)];
            let layers = within.chunk_by(|a, b| a.depth == b.depth).map(|it| it.len() as u64);
            let mut bfs = Bfs::new(net).visited(&mut *set).max_depth(max_depth);

            let census = bfs.census().unwrap();
            assert_eq!(census.layers(), Vec::from_iter(layers));
            assert_eq!(census.is_truncated(), within.len() < found.len());
            assert_eq!(bfs.stats().depth, within[within.len() - 1].depth);
            assert_eq!(bfs.reachable().unwrap(), Vec::from_iter(within.iter().map(|it| it.state)));
            let visits = bfs.into_iter().map(|it| it.map(|it| (it.state, it.depth)).unwrap());
            assert!(visits.eq(within.iter().map(|it| (it.state, it.depth))));
        }
    });
}

#[test]
fn a_goal_is_found_with_just_the_work_that_it_needs() {
    for_deep_graphs(|net, found, chosen, set| {
        let (Found { state, depth, expansions }, states) = (found[chosen], chosen as u64 + 1);
        let enough = Limits::new().states(states).expansions(expansions);
        let mut bfs = Bfs::new(net).visited(set).limits(enough.clone());
        let path = bfs.find(|&it| it == state).unwrap().unwrap();
        assert_eq!((*path.end(), path.len()), (state, depth));
        assert_eq!((bfs.stats().states, bfs.stats().expansions), (states, expansions));
        assert_replays(net, &path);

        let mut visits = (&mut bfs).into_iter();
        assert_eq!(visits.nth(chosen).unwrap().unwrap().state, state);
        assert_eq!(visits.stats().expansions, expansions);
        drop(visits);

        bfs.set_limits(enough.states(states - 1));
        assert_eq!(kind(bfs.find(|&it| it == state)), Some(ErrorKind::StateLimit));
        assert_eq!(bfs.stats().states, states - 1);
        let outcomes = Vec::from_iter(bfs.into_iter().map(kind));
        assert!(outcomes[..chosen].iter().all(Option::is_none));
        assert_eq!(outcomes[chosen..], [Some(ErrorKind::StateLimit)]);
    });
}

#[test]
fn a_failure_just_before_the_memory_runs_out_keeps_its_trace() {
    let chain = Net::new(1000, |n| (n < 999).then_some(n + 1));
    let mut traces = 0;
    for bytes in (500..5000).step_by(100) {
        for bad in (100..600).step_by(23) {
            let properties =
                Properties::new().always("good", |&n| n != bad).always("any", |_: &u32| true);
            let limits = Limits::new().memory_bytes(bytes);
            match Bfs::new(&chain).visited(BitSet::new()).limits(limits).verify(properties) {
                Ok(report) => {
                    assert_eq!(report.trace("good").unwrap().len(), bad as usize);
                    traces += usize::from(report.stopped_by().is_some());
                }
                Err(error) => assert_eq!(error.kind(), ErrorKind::MemoryLimit),
            }
        }
    }
    assert!(traces > 0);
}

#[test]
fn a_large_iteration_expands_only_states_that_it_has_yielded() {
    const STATES: u32 = 70_000;
    let yielded = Cell::new(0);
    let ladder = from_fn(0, |&n: &u32| {
        assert!(n < yielded.get());
        (n + 1..=n + 3).filter(|&next| next < STATES)
    });
    let ladder = ladder.ranked(STATES.into(), |&n| n.into());
    for visit in Bfs::new(&ladder).visited(BitSet::new()) {
        let visit = visit.unwrap();
        assert_eq!((visit.state, visit.depth), (yielded.get(), yielded.get().div_ceil(3) as usize));
        yielded.set(yielded.get() + 1);
    }
    assert_eq!(yielded.get(), STATES);
}
