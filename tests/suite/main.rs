//! The tests that use only the public API. They are one program, so that each engine is compiled
//! once for the one kind of space in [`net`].

mod answers;
mod api;
mod batches;
mod cases;
mod checks;
#[cfg(feature = "cluster")]
mod cluster;
mod comparing;
#[cfg(feature = "serde")]
mod compressed;
mod contracts;
mod depth_first;
#[cfg(feature = "disk")]
mod disk;
mod engines;
mod examples;
#[cfg(any(feature = "disk", feature = "cluster"))]
mod failing_keys;
mod guidance;
mod limits;
mod metering;
mod net;
mod oracle;
#[cfg(feature = "parallel")]
mod parallel;
mod process;
mod puzzles;
mod replay;
mod routes;
mod set_list;
mod sets;
mod slices;
mod spaces;
mod verifying;
mod weighted;

use std::panic::{AssertUnwindSafe, catch_unwind};

use state_space_search::{ErrorKind, Result, StateSpace};

/// The kind of an error, or `None` for an answer.
fn kind<T>(result: Result<T>) -> Option<ErrorKind> {
    result.err().map(|error| error.kind())
}

/// Asserts that each step of `path` is a move of `space`.
#[track_caller]
fn assert_replays<S: StateSpace<Action: PartialEq>, C>(
    space: &S,
    path: &state_space_search::Path<S::State, S::Action, C>,
) {
    assert_eq!(path.states().len(), path.len() + 1);
    for (step, (from, action, to)) in path.steps().enumerate() {
        let mut is_move = false;
        space.successors(from, |it, next| is_move |= it == *action && next == *to);
        assert!(is_move, "step {step} is no move");
    }
}

/// Runs `test` on this many seeded random inputs, and shows the one on which it fails.
fn property<T: std::fmt::Debug>(
    cases: u64,
    input: impl Fn(&mut fastrand::Rng) -> T,
    test: impl Fn(T),
) {
    for seed in 0..cases {
        let input = || input(&mut fastrand::Rng::with_seed(seed));
        if catch_unwind(AssertUnwindSafe(|| test(input()))).is_err() {
            panic!("the property fails for seed {seed}: {:?}", input());
        }
    }
}

/// A list of random length and contents.
fn list<T>(
    rng: &mut fastrand::Rng,
    len: std::ops::Range<usize>,
    mut item: impl FnMut(&mut fastrand::Rng) -> T,
) -> Vec<T> {
    (0..rng.usize(len)).map(|_| item(rng)).collect()
}
