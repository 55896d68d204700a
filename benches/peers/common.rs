//! What several contests need.

use arrayvec::ArrayVec;
use state_space_search::{StateSpace, Weighted};

/// A space's own successor code, in the shape that `pathfinding` wants, with no allocation.
#[inline(always)]
pub fn successors<S: StateSpace, const MOST: usize>(
    space: &S,
    state: &S::State,
) -> ArrayVec<S::State, MOST> {
    let mut all = ArrayVec::new();
    space.successors(state, |_, next| all.push(next));
    all
}

/// A space's own successor and cost code, in the shape that `pathfinding` wants.
#[inline(always)]
pub fn priced<S: Weighted, const MOST: usize>(
    space: &S,
    state: &S::State,
) -> ArrayVec<(S::State, S::Cost), MOST> {
    let mut all = ArrayVec::new();
    space.successors(state, |action, next| {
        let cost = space.cost(state, &action, &next);
        all.push((next, cost));
    });
    all
}
