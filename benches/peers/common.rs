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

/// A seeded stream of numbers below a bound.
pub fn random(mut seed: u64) -> impl FnMut(u64) -> u64 {
    move |bound| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) % bound
    }
}
