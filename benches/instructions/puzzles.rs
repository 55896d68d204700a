//! The three puzzles, each searched whole by both of the plain engines.

use std::hint::black_box;

use state_space_search::puzzles::{StoneGroups, ThreeJugs, TwoJugs};
use state_space_search::visited::{BitSet, Hashed, Packed};
use state_space_search::{Bfs, Dfs, StateSpace, VisitedSet};

use crate::programs::{Program, Work};

fn census<S: StateSpace + 'static, V: VisitedSet<S> + Default>(space: S) -> Work {
    Box::new(move || Bfs::new(&space).visited(V::default()).census().unwrap().total())
}

fn bfs_find<S: StateSpace + 'static, V: VisitedSet<S> + Default>(space: S) -> Work {
    Box::new(move || {
        Bfs::new(&space).visited(V::default()).find(is_never_met).unwrap().is_some().into()
    })
}

fn dfs_find<S: StateSpace + 'static, V: VisitedSet<S> + Default>(space: S) -> Work {
    Box::new(move || {
        Dfs::new(&space).visited(V::default()).find(is_never_met).unwrap().is_some().into()
    })
}

/// A goal that the compiler cannot see through.
fn is_never_met<T>(_: &T) -> bool {
    black_box(false)
}

/// The programs of one puzzle.
macro_rules! programs {
    ($puzzle:literal, $space:expr) => {
        programs!(@each $puzzle, $space;
            "census, Hashed" census Hashed<_>,
            "census, Packed" census Packed<_>,
            "census, BitSet" census BitSet,
            "Bfs::find, Hashed" bfs_find Hashed<_>,
            "Bfs::find, BitSet" bfs_find BitSet,
            "Dfs::find, Hashed" dfs_find Hashed<_>,
            "Dfs::find, BitSet" dfs_find BitSet
        )
    };
    (@each $puzzle:literal, $space:expr; $($name:literal $question:ident $set:ty),*) => {
        [$(Program {
            name: concat!($puzzle, ", ", $name),
            prepare: || $question::<_, $set>(black_box($space).unwrap()),
        }),*]
    };
}

pub fn all() -> impl Iterator<Item = Program> {
    let two_jugs = programs!("two jugs", TwoJugs::new(99_991, 100_000));
    let three_jugs = programs!("three jugs", ThreeJugs::new(59, 141, 200));
    let stone_groups = programs!("stone groups", StoneGroups::new(499, 500, 498));
    [two_jugs, three_jugs, stone_groups].into_iter().flatten()
}
