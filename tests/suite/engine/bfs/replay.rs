//! Rebuilding a breadth-first path when the tags in its trail are ambiguous.

use std::cell::Cell;
use std::collections::HashSet;
use std::hash::{Hash, Hasher};

use state_space_search::visited::{BitSet, ByKey};
use state_space_search::{Bfs, Limits, Path, Properties, Rank, StateSpace, VisitedSet};

use crate::support::assert_replays;
use crate::support::graph_space::grid_neighbours;

/// A position and the way by which it was reached. If it is `blank`, its `Hash` writes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Walker {
    at: u32,
    history: u64,
    blank: bool,
}

impl Hash for Walker {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        if !self.blank {
            (self.at, self.history).hash(hasher);
        }
    }
}

struct Walks {
    next: fn(u32) -> Vec<u32>,
    remembers: bool,
    blank: bool,
    generated: Cell<u64>,
}

impl StateSpace for Walks {
    type State = Walker;
    type Action = ();

    fn starts(&self) -> impl IntoIterator<Item = Walker> {
        [Walker { at: 0, history: 0, blank: self.blank }]
    }

    fn successors(&self, from: &Walker, mut emit: impl FnMut((), Walker)) {
        for (n, at) in (self.next)(from.at).into_iter().enumerate() {
            // A long list of moves is told apart by its order, and a short one by its targets.
            let step = if n < 4 { at.into() } else { n as u64 };
            let history = from.history.wrapping_mul(1_000_003).wrapping_add(step + 1);
            self.generated.set(self.generated.get() + 1);
            emit((), Walker { at, history: if self.remembers { history } else { 0 }, ..*from });
        }
    }
}

impl Rank for Walks {
    fn rank_count(&self) -> u64 {
        1 << 16
    }

    fn rank(&self, walker: &Walker) -> u64 {
        walker.at.into()
    }
}

fn by_position() -> Box<dyn VisitedSet<Walks>> {
    Box::new(ByKey::new(|walker: &Walker| walker.at))
}

/// Asserts that the path to `end` is rebuilt with at most five times the work of the search.
#[track_caller]
fn find(walks: Walks, set: Box<dyn VisitedSet<Walks>>, end: u32) -> Path<Walker, ()> {
    let mut bfs = Bfs::new(&walks).visited(set).limits(Limits::new().memory_bytes(1 << 20));
    let searched = Cell::new(None);
    let goal = |walker: &Walker| {
        searched.set(searched.get().or((walker.at == end).then(|| walks.generated.get())));
        walker.at == end
    };
    let path = bfs.find(goal).unwrap().unwrap();
    assert!(walks.generated.get() < 6 * searched.get().unwrap());
    assert_replays(&walks, &path);
    let report =
        bfs.verify(Properties::new().sometimes("end", |it: &Walker| it.at == end)).unwrap();
    assert_eq!(report.trace("end").unwrap().len(), path.len());
    path
}

fn walks(next: fn(u32) -> Vec<u32>, remembers: bool, blank: bool) -> Walks {
    Walks { next, remembers, blank, generated: Cell::new(0) }
}

#[test]
fn thousands_of_moves_that_the_set_takes_for_one() {
    let last_advances = |at| (1..=20_000).map(|n| at + n / 20_000).collect();
    assert_eq!(find(walks(last_advances, true, false), by_position(), 40).len(), 40);
}

#[test]
fn a_hash_that_writes_nothing_with_a_history_in_the_state() {
    let in_order = |at| grid_neighbours(12, at).collect();
    let shuffled = |at| grid_neighbours(12, at).collect::<HashSet<_>>().into_iter().collect();
    for next in [in_order, shuffled] {
        assert_eq!(find(walks(next, true, true), by_position(), 143).len(), 22);
    }
}

#[test]
fn a_constant_hash_under_a_bit_set() {
    let grid = walks(|at| grid_neighbours(80, at).collect(), false, true);
    assert_eq!(find(grid, Box::new(BitSet::new()), 6399).len(), 158);
    let grid = walks(
        |at| grid_neighbours(80, at).collect::<Vec<_>>().into_iter().rev().collect(),
        false,
        true,
    );
    assert_eq!(find(grid, Box::new(BitSet::new()), 6399).len(), 158);
}

/// Here the second search must take the set back from the threads.
#[test]
#[cfg(feature = "parallel")]
fn a_constant_hash_on_threads() {
    let start = Walker { at: 0, history: 0, blank: true };
    let flips = |from: &Walker| {
        [0; 16]
            .map(|_| *from)
            .into_iter()
            .zip(0..)
            .map(|(it, bit)| Walker { at: it.at ^ 1 << bit, ..it })
    };
    let cube = state_space_search::from_fn(start, flips);
    let mut bfs = Bfs::new(&cube).visited(ByKey::new(|walker: &Walker| walker.at)).parallel();
    let path = crate::support::engines::pooled(|| bfs.find(|it| it.at == 0xfff0)).unwrap().unwrap();
    assert_eq!(path.len(), 12);
    assert_replays(&cube, &path);
}
