//! One step of an iteration.

/// A state met while iterating over an engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Visit<T, C = usize> {
    /// The state.
    pub state: T,
    /// The number of moves by which the engine reached it.
    pub depth: usize,
    /// The cost of those moves, which is their number for an engine that ignores weights.
    pub cost: C,
}

impl<T> Visit<T> {
    pub(crate) fn unweighted(state: T, depth: usize) -> Self {
        Self { state, depth, cost: depth }
    }
}
