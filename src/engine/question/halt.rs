//! Leaving a loop early.

use crate::error::{Error, Result};

/// Why a loop stopped before it ran out of work. As the error of a `Result` it lets `?` carry both
/// cases out of the closures that receive successors.
pub(crate) enum Halt<T = ()> {
    /// It has what it was looking for.
    Found(T),
    Failed(Error),
}

impl<T> From<Error> for Halt<T> {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// What a loop found, or `None` if it ran to its end.
pub(crate) fn found<T>(outcome: Result<(), Halt<T>>) -> Result<Option<T>> {
    match outcome {
        Ok(()) => Ok(None),
        Err(Halt::Found(it)) => Ok(Some(it)),
        Err(Halt::Failed(error)) => Err(error),
    }
}
