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
mod contracts;
#[cfg(feature = "disk")]
mod disk;
mod engines;
mod examples;
mod limits;
mod net;
mod oracle;
#[cfg(feature = "parallel")]
mod parallel;
mod process;
mod puzzles;
mod sets;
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

/// Runs a seeded property test.
fn property<T: std::fmt::Debug>(
    cases: u32,
    inputs: impl proptest::strategy::Strategy<Value = T>,
    test: impl Fn(T),
) {
    use proptest::test_runner::{Config, RngSeed, TestRunner};
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&inputs, |input| {
        test(input);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}
