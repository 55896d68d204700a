//! What the tests share: one kind of space, the tables of engines and sets, and random graphs with
//! their answers by brute force.

#[cfg(feature = "cluster")]
pub mod cluster;
#[cfg(feature = "disk")]
pub mod disk;
pub mod engines;
#[cfg(any(feature = "disk", feature = "cluster"))]
pub mod failing_keys;
pub mod graph_space;
pub mod process;
pub mod random;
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
