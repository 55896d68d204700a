//! The tables of engines and sets, through which the tests make their largest searches.
//!
//! This crate is optimised and the tests are not. Generic code and the closures in a `const` are compiled
//! by the crate that uses them, so the tables are plain functions and statics.

pub mod counted_line;
pub mod engines;
pub mod graph_space;
pub mod pancakes;
pub mod sets;

use state_space_search::{ErrorKind, Result, StateSpace};

/// The kind of an error, or `None` for an answer.
pub fn kind<T>(result: Result<T>) -> Option<ErrorKind> {
    result.err().map(|error| error.kind())
}

/// Asserts that each step of `path` is a move of `space`.
#[track_caller]
pub fn assert_replays<S: StateSpace<Action: PartialEq>, C>(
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

/// In memory if the system has such a place, since these tests sync thousands of times.
#[cfg(feature = "disk")]
pub fn scratch_dir() -> tempfile::TempDir {
    tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap()
}
