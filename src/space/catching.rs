//! Turning a space's panics into errors.

use super::StateSpace;
use super::state_space::to_the_end;
use crate::error::{Error, ErrorKind, Result};

/// A space whose every failure, be it an `Err` or a panic, is an error of the kind [`Space`](ErrorKind::Space).
/// Without `std` a panic cannot be caught.
pub(crate) struct Catching<'a, S> {
    pub(crate) space: &'a S,
    /// If not, it is just the space.
    pub(crate) is_on: bool,
}

impl<S: StateSpace> StateSpace for Catching<'_, S> {
    type State = S::State;
    type Action = S::Action;

    fn starts(&self) -> impl IntoIterator<Item = S::State> {
        self.space.starts()
    }

    fn successors(&self, state: &S::State, emit: impl FnMut(S::Action, S::State)) {
        self.space.successors(state, emit);
    }

    fn try_successors(&self, from: &S::State, emit: impl FnMut(S::Action, S::State)) -> Result<()> {
        self.successors_while(from, to_the_end(emit))
    }

    #[inline(always)]
    fn successors_while(
        &self,
        state: &S::State,
        emit: impl FnMut(S::Action, S::State) -> bool,
    ) -> Result<()> {
        let outcome = self.without_panic(state, emit);
        outcome.map_err(|error| if self.is_on { as_failure(error) } else { error })
    }
}

impl<S: StateSpace> Catching<'_, S> {
    /// A panic inside `emit` is not the space's, and goes on.
    #[cfg(feature = "std")]
    #[inline(always)]
    fn without_panic(
        &self,
        state: &S::State,
        mut emit: impl FnMut(S::Action, S::State) -> bool,
    ) -> Result<()> {
        use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

        // With a plain `bool`, Rust 1.89 warns that `true` is never read, though it is after a panic.
        let is_emitting = core::cell::Cell::new(false);
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            self.space.successors_while(state, |action, next| {
                is_emitting.set(true);
                let wants_more = emit(action, next);
                is_emitting.set(false);
                wants_more
            })
        }));
        match outcome {
            Ok(outcome) => outcome,
            Err(panic) if self.is_on && !is_emitting.get() => Err(panicked(&*panic)),
            Err(panic) => resume_unwind(panic),
        }
    }

    #[cfg(not(feature = "std"))]
    #[inline(always)]
    fn without_panic(
        &self,
        state: &S::State,
        emit: impl FnMut(S::Action, S::State) -> bool,
    ) -> Result<()> {
        self.space.successors_while(state, emit)
    }
}

#[cfg(feature = "std")]
#[cold]
fn panicked(panic: &dyn core::any::Any) -> Error {
    let formatted = panic.downcast_ref::<alloc::string::String>().map(|text| &**text);
    let message = formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
    Error::new(ErrorKind::Space, format_args!("the space panicked: {message}"))
}

/// A space that is refused, or that finds no memory, has not failed.
#[cold]
fn as_failure(error: Error) -> Error {
    match error.kind() {
        ErrorKind::Space | ErrorKind::InvalidInput | ErrorKind::OutOfMemory => error,
        _ => Error::space(error.into()),
    }
}
