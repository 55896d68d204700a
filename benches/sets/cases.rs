//! Each question on each space, with the plain loops and every built-in set that fits.
//!
//! `ByKey`, `Dominance`, `Canonical` and `Compressed` are for states of other kinds, and `NoSet` for trees.

use std::hint::black_box;
use std::rc::Rc;

use state_space_search::puzzles::{Pancakes, StoneGroups, ThreeJugs, TwoJugs};
use state_space_search::visited::{BitSet, Bloom, Fingerprints, Hashed, Packed};
use state_space_search::{
    Bfs, Dfs, ErrorKind, Pack, Rank, Result, StateSpace, VisitedSet, from_fn,
};

use crate::plain::{self, Bits, Seen};

/// Searches a whole space, and gives the number of states found.
pub type Search = Box<dyn FnMut() -> u64>;

/// Contenders that do the same work. The first is the plain loop that the others are measured against.
pub struct Case {
    pub space: &'static str,
    pub question: &'static str,
    pub states: u64,
    pub contenders: Vec<(&'static str, Search)>,
}

/// The three puzzles have the largest sizes that their online judges allow.
pub fn all() -> Vec<Case> {
    const LAST: u32 = 399_999;
    let corridor = from_fn(0_u32, |&n| [n.saturating_sub(1), LAST.min(n + 1)]).within(0..=LAST);
    let spaces = [
        cases("two jugs", TwoJugs::new(99_991, 100_000).unwrap()),
        cases("three jugs", ThreeJugs::new(59, 141, 200).unwrap()),
        cases("stone groups", StoneGroups::new(499, 500, 498).unwrap()),
        cases("corridor", corridor),
        cases("9 pancakes", Pancakes::new(9).unwrap()),
    ];
    spaces.into_iter().flatten().collect()
}

fn cases<S: Pack + Rank + 'static>(name: &'static str, space: S) -> Vec<Case> {
    let space = Rc::new(black_box(space));
    let states = Census::by_hand::<S, Bits>(&space);
    let questions = [
        cases_of::<S, Census>(name, &space, states),
        cases_of::<S, BfsFind>(name, &space, states),
        cases_of::<S, BfsIteration>(name, &space, states),
        cases_of::<S, DfsFind>(name, &space, states),
        cases_of::<S, DfsReachable>(name, &space, states),
    ];
    questions.into_iter().flatten().collect()
}

fn cases_of<S: Pack + Rank + 'static, Q: Question>(
    name: &'static str,
    space: &Rc<S>,
    states: u64,
) -> [Case; 2] {
    let entry = |name, search: fn(&S, u64) -> u64| {
        let space = space.clone();
        (name, Box::new(move || search(&space, states)) as Search)
    };
    let bits = vec![
        entry("plain bits", |space, _| Q::by_hand::<S, Bits>(space)),
        entry("BitSet", |space, _| Q::ours(space, BitSet::new())),
    ];
    let mut tables = vec![
        entry("plain table", |space, _| Q::by_hand::<S, hashbrown::HashSet<_>>(space)),
        entry("Hashed", |space, _| Q::ours(space, Hashed::new())),
        entry("&mut Hashed", |space, _| Q::ours(space, &mut Hashed::new())),
        entry("Packed", |space, _| Q::ours(space, Packed::new())),
    ];
    if Q::TAKES_LOSSY_SETS {
        tables.push(entry("Fingerprints", |space, _| Q::ours(space, Fingerprints::new())));
        // In a narrow space one missed state can cut off all the rest, so the filter is large enough to miss none.
        tables
            .push(entry("Bloom", |space, states| Q::ours(space, Bloom::new(32 * states as usize))));
    }
    [bits, tables].map(|contenders| Case { space: name, question: Q::NAME, states, contenders })
}

trait Question {
    const NAME: &str;
    const TAKES_LOSSY_SETS: bool = true;

    fn by_hand<S: StateSpace, V: Seen<S>>(space: &S) -> u64;
    fn ours<S: StateSpace>(space: &S, set: impl VisitedSet<S>) -> u64;
}

/// A goal that no state meets, which the compiler cannot know.
fn nowhere<T: PartialEq>() -> impl Fn(&T) -> bool {
    let target = black_box(None);
    move |state| target.as_ref() == Some(state)
}

/// A lossy set cannot prove that there is no path.
fn assert_no_path<T>(answer: Result<Option<T>>) {
    assert!(answer.map_or_else(|error| error.kind() == ErrorKind::Inconclusive, |it| it.is_none()));
}

struct Census;

impl Question for Census {
    const NAME: &str = "census";

    fn by_hand<S: StateSpace, V: Seen<S>>(space: &S) -> u64 {
        plain::census::<S, V>(space)
    }

    fn ours<S: StateSpace>(space: &S, set: impl VisitedSet<S>) -> u64 {
        Bfs::new(space).visited(set).census().unwrap().total()
    }
}

struct BfsFind;

impl Question for BfsFind {
    const NAME: &str = "Bfs::find";

    fn by_hand<S: StateSpace, V: Seen<S>>(space: &S) -> u64 {
        plain::bfs_find::<S, V>(space, nowhere())
    }

    fn ours<S: StateSpace>(space: &S, set: impl VisitedSet<S>) -> u64 {
        let mut bfs = Bfs::new(space).visited(set);
        assert_no_path(bfs.find(nowhere()));
        bfs.stats().states
    }
}

struct BfsIteration;

impl Question for BfsIteration {
    const NAME: &str = "Bfs iteration";
    const TAKES_LOSSY_SETS: bool = false;

    fn by_hand<S: StateSpace, V: Seen<S>>(space: &S) -> u64 {
        plain::bfs_iteration::<S, V>(space)
    }

    fn ours<S: StateSpace>(space: &S, set: impl VisitedSet<S>) -> u64 {
        let mut count = 0;
        for visit in Bfs::new(space).visited(set) {
            let visit = visit.unwrap();
            black_box((visit.state, visit.depth));
            count += 1;
        }
        count
    }
}

struct DfsFind;

impl Question for DfsFind {
    const NAME: &str = "Dfs::find";

    fn by_hand<S: StateSpace, V: Seen<S>>(space: &S) -> u64 {
        plain::dfs_find::<S, V>(space, nowhere())
    }

    fn ours<S: StateSpace>(space: &S, set: impl VisitedSet<S>) -> u64 {
        let mut dfs = Dfs::new(space).visited(set);
        assert_no_path(dfs.find(nowhere()));
        dfs.stats().states
    }
}

struct DfsReachable;

impl Question for DfsReachable {
    const NAME: &str = "Dfs::reachable";
    const TAKES_LOSSY_SETS: bool = false;

    fn by_hand<S: StateSpace, V: Seen<S>>(space: &S) -> u64 {
        plain::dfs_reachable::<S, V>(space)
    }

    fn ours<S: StateSpace>(space: &S, set: impl VisitedSet<S>) -> u64 {
        black_box(Dfs::new(space).visited(set).reachable().unwrap()).len() as u64
    }
}
