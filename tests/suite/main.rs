//! The tests that use only the public API. They are one program, so that each engine is compiled
//! once for the one kind of space in [`net`].

mod adaptors;
mod answers;
mod api;
mod batches;
#[cfg(any(feature = "disk", feature = "cluster"))]
mod both_keys;
mod cases;
mod checks;
#[cfg(feature = "cluster")]
mod cluster;
mod comparing;
#[cfg(feature = "serde")]
mod compressed;
mod contracts;
mod cost_types;
mod dead_ends;
mod deepening;
mod depth_first;
#[cfg(feature = "disk")]
mod disk;
mod dominance;
mod dropped_actions;
mod engines;
mod example_input;
mod examples;
#[cfg(any(feature = "disk", feature = "cluster"))]
mod failing_keys;
mod fairness;
mod growth;
mod guidance;
mod heap_states;
mod limits;
mod liveness;
#[cfg(all(feature = "serde", feature = "disk", feature = "cluster", feature = "parallel"))]
mod lost_fields;
mod metering;
mod net;
mod options;
mod oracle;
#[cfg(all(target_os = "linux", feature = "parallel"))]
mod outrun;
#[cfg(feature = "parallel")]
mod parallel;
mod process;
mod puzzles;
mod random;
mod replay;
mod routes;
mod same_thread;
#[cfg(all(feature = "serde", feature = "disk", feature = "cluster"))]
mod serialized;
mod set_list;
mod sets;
mod slices;
mod sokoban;
mod spaces;
#[cfg(all(target_os = "linux", feature = "std"))]
mod starved;
#[cfg(feature = "parallel")]
mod teams;
mod two_bit;
mod verifying;
mod weighted;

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
