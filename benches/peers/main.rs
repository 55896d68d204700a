//! This crate, `pathfinding` and a hand-written loop on the same work.
//!
//! `cargo bench --bench peers -- [WORD]... [--rounds N]`

mod best_first;
mod breadth_first;
#[path = "../support/mod.rs"]
mod support;

use arrayvec::ArrayVec;
use state_space_search::StateSpace;

fn main() {
    let options = support::Options::from_args();
    breadth_first::run(&options);
    best_first::run(&options);
}

/// A space's own successor code, in the shape that `pathfinding` wants, with no allocation.
#[inline(always)]
fn successors<S: StateSpace, const MOST: usize>(
    space: &S,
    state: &S::State,
) -> ArrayVec<S::State, MOST> {
    let mut all = ArrayVec::new();
    space.successors(state, |_, next| all.push(next));
    all
}
