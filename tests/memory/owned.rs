//! A memory limit holds within a factor of three, whatever the states and the actions own.

use std::collections::BTreeSet;

use state_space_search::visited::{ByKey, Canonical, Dominance, Fingerprints, Hashed};
use state_space_search::{
    AStar, AnytimeBeam, Beam, Bfs, BidirectionalBfs, BidirectionalDijkstra, BranchAndBound, Dfs,
    Dijkstra, ErrorKind, IdaStar, Limits, Rank, Result, StateSpace, Symmetric, Undirected,
    Weighted,
};

use crate::{heap, turn};

const LIMIT: usize = 2 << 20;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Cell {
    Empty,
    Wall,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Load {
    Bytes(Vec<u8>),
    Sets(Vec<BTreeSet<u64>>),
    Cells(Vec<Cell>),
}

type State = (u64, Load);

/// An endless tree of numbers, each with a load.
#[derive(Clone, Copy)]
struct Loaded {
    load: fn(u64) -> Load,
    action_bytes: usize,
    children: u64,
}

impl Loaded {
    fn chain(self) -> Self {
        Self { children: 1, ..self }
    }

    fn state(&self, n: u64) -> State {
        (n, (self.load)(n))
    }
}

impl StateSpace for Loaded {
    type State = State;
    type Action = String;

    fn starts(&self) -> impl IntoIterator<Item = State> {
        [self.state(0)]
    }

    fn successors(&self, &(n, _): &State, mut emit: impl FnMut(String, State)) {
        for child in 1..=self.children {
            let next = self.children.wrapping_mul(n).wrapping_add(child);
            emit("x".repeat(self.action_bytes), self.state(next));
        }
    }
}

/// That is false, but no search here gets far enough to see it.
impl Undirected for Loaded {}

impl Weighted for Loaded {
    type Cost = u64;

    fn cost(&self, _: &State, _: &String, _: &State) -> u64 {
        1
    }
}

impl Symmetric for Loaded {
    fn canonical(&self, state: &State) -> State {
        state.clone()
    }
}

impl Rank for Loaded {
    fn rank_count(&self) -> u64 {
        LIMIT as u64 / 16
    }

    fn rank(&self, state: &State) -> u64 {
        state.0
    }
}

const NO_GOAL: fn(&State) -> bool = |_| false;
const NUMBER: fn(&State) -> u64 = |state| state.0;
const FAR: u64 = 1 << 40;

type Search = fn(Loaded, Limits) -> Result<()>;

/// Each needs more memory than any limit gives it.
const SEARCHES: &[Search] = &[
    |tree, limits| Bfs::new(&tree).limits(limits).find(NO_GOAL).map(drop),
    |tree, limits| Bfs::new(&tree).limits(limits).reachable().map(drop),
    |tree, limits| Bfs::new(&tree).limits(limits).distances().map(drop),
    |tree, limits| Bfs::new(&tree).limits(limits).graph().map(drop),
    |tree, limits| Bfs::new(&tree).limits(limits).all_paths(NO_GOAL).map(drop),
    |tree, limits| Bfs::new(&tree).limits(limits).into_iter().try_for_each(|it| it.map(drop)),
    |tree, limits| Bfs::new(&tree).limits(limits).forget_old_layers().census().map(drop),
    |tree, limits| {
        Bfs::new(&tree).limits(limits).visited(Fingerprints::new()).find(NO_GOAL).map(drop)
    },
    |tree, limits| {
        Bfs::new(&tree).limits(limits).visited(Canonical::new(Hashed::new())).census().map(drop)
    },
    |tree, limits| Dfs::new(&tree).limits(limits).find(NO_GOAL).map(drop),
    |tree, limits| Dfs::new(&tree).limits(limits).find_cycle().map(drop),
    |tree, limits| {
        Dfs::new(&tree).limits(limits).visited(ByKey::new(NUMBER)).find(NO_GOAL).map(drop)
    },
    |tree, limits| Dfs::new(&tree).limits(limits).into_iter().try_for_each(|it| it.map(drop)),
    |tree, limits| BranchAndBound::new(&tree, |_| 1).limits(limits).maximize(|_| 0).map(drop),
    |tree, limits| Dijkstra::new(&tree).limits(limits).find(NO_GOAL).map(drop),
    |tree, limits| Dijkstra::new(&tree).limits(limits).dense().find(NO_GOAL).map(drop),
    |tree, limits| Dijkstra::new(&tree).limits(limits).distances().map(drop),
    |tree, limits| Dijkstra::new(&tree).limits(limits).all_paths(NO_GOAL).map(drop),
    |tree, limits| Dijkstra::new(&tree).limits(limits).into_iter().try_for_each(|it| it.map(drop)),
    |tree, limits| {
        Dijkstra::new(&tree).limits(limits).paths(NO_GOAL).try_for_each(|it| it.map(drop))
    },
    |tree, limits| {
        let set = Dominance::new(NUMBER, |_, _| true);
        AStar::new(&tree, |_| 0).limits(limits).visited(set).find(NO_GOAL).map(drop)
    },
    |tree, limits| Beam::new(&tree, 1 << 20, |_| 0).limits(limits).find(NO_GOAL).map(drop),
    |tree, limits| Beam::new(&tree, 2, |_| 0).limits(limits).find(NO_GOAL).map(drop),
    |tree, limits| AnytimeBeam::new(&tree, |_| 0).limits(limits).find(NO_GOAL).map(drop),
    |tree, limits| {
        IdaStar::new(&tree.chain(), |it| FAR - it.0).limits(limits).find(NO_GOAL).map(drop)
    },
    |tree, limits| BidirectionalBfs::new(&tree).limits(limits).find(&tree.state(FAR)).map(drop),
    |tree, limits| {
        BidirectionalDijkstra::new(&tree, &tree).limits(limits).find(&tree.state(FAR)).map(drop)
    },
    #[cfg(feature = "parallel")]
    |tree, limits| Bfs::new(&tree).limits(limits).parallel().find(NO_GOAL).map(drop),
    #[cfg(feature = "parallel")]
    |tree, limits| {
        Bfs::new(&tree).limits(limits).visited(ByKey::new(NUMBER)).parallel().census().map(drop)
    },
    #[cfg(feature = "parallel")]
    |tree, limits| Dijkstra::new(&tree).limits(limits).parallel().find(NO_GOAL).map(drop),
];

#[track_caller]
fn assert_stops_near_the_limit(load: fn(u64) -> Load, action_bytes: usize) {
    let (_turn, tree) = (turn(), Loaded { load, action_bytes, children: 3 });
    let mut misses = Vec::new();
    for (n, search) in SEARCHES.iter().enumerate() {
        let (outcome, peak) = heap::peak_during(|| search(tree, Limits::new().memory_bytes(LIMIT)));
        assert_eq!(outcome.map_err(|it| it.kind()), Err(ErrorKind::MemoryLimit), "search {n}");
        if !(LIMIT / 3..3 * LIMIT).contains(&peak) {
            misses.push(format!("search {n} held {peak} bytes"));
        }
    }
    assert!(misses.is_empty(), "under a limit of {LIMIT}: {misses:#?}");
}

#[test]
fn one_state_in_sixteen_is_heavy() {
    assert_stops_near_the_limit(|n| Load::Bytes(vec![0; if n % 16 == 5 { 64_000 } else { 16 }]), 0);
}

#[test]
fn actions_are_long_strings() {
    assert_stops_near_the_limit(|_| Load::Bytes(Vec::new()), 500);
}

#[test]
fn actions_are_short_strings() {
    assert_stops_near_the_limit(|_| Load::Bytes(Vec::new()), 8);
}

#[test]
fn states_hold_many_small_sets() {
    assert_stops_near_the_limit(|n| Load::Sets(vec![BTreeSet::from([n]); 10]), 0);
}

#[test]
fn states_hold_plain_enums() {
    assert_stops_near_the_limit(
        |n| Load::Cells(vec![if n % 2 == 0 { Cell::Empty } else { Cell::Wall }; 400]),
        0,
    );
}

/// The successors of the last layer are all known, so only a batch ever holds them.
#[test]
fn a_batch_of_heavy_states_does_not_fill_the_limit() {
    let _turn = turn();
    let star = state_space_search::from_fn((0_u32, vec![]), |&(n, _)| {
        let nexts = if n == 0 { 1..100_000 } else { 0..u32::from(n < 2000) };
        nexts.map(|next| (next, vec![0_u8; if next == 0 { 64_000 } else { 0 }]))
    });
    let set = ByKey::new(|it: &(u32, Vec<u8>)| it.0);
    let mut bfs = Bfs::new(&star).visited(set).limits(Limits::new().memory_bytes(16 << 20));
    let (census, peak) = heap::peak_during(|| bfs.census());
    assert_eq!(census.unwrap().total(), 100_000);
    assert!(peak < 16 << 20, "{peak} bytes");
}
