//! What questions return. Answers own their data and know nothing of the engine that made them.

mod all_paths;
mod census;
mod diagram;
mod distance_table;
mod distances;
mod graph;
mod path;
mod tree;

pub(crate) use all_paths::Move;
pub use all_paths::{AllPaths, Paths};
pub use census::Census;
pub use diagram::Diagram;
pub use distance_table::DistanceTable;
pub use distances::Distances;
pub use graph::StateGraph;
pub use path::Path;
pub(crate) use tree::{Node, Tree};

use crate::space::{StateSpace, Weighted};

pub(crate) type PathOf<S> =
    Path<<S as StateSpace>::State, <S as StateSpace>::Action, <S as Weighted>::Cost>;
pub(crate) type AllPathsOf<S> =
    AllPaths<<S as StateSpace>::State, <S as StateSpace>::Action, <S as Weighted>::Cost>;

/// A state met while iterating over an engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Visit<T, C = usize> {
    /// The state.
    pub state: T,
    /// The number of moves by which the engine reached it.
    pub depth: usize,
    /// The cost of those moves, which is their number when they have no weights.
    pub cost: C,
}

impl<T> Visit<T> {
    pub(crate) fn unweighted(state: T, depth: usize) -> Self {
        Self { state, depth, cost: depth }
    }
}
