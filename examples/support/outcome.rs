//! The ways in which an example can fail.

use std::fmt::Display;
use std::io;

use state_space_search::{Error, ErrorKind};

pub enum Failure {
    /// Exit code 2.
    BadInput(String),
    /// Exit code 1.
    Search(Error),
    Output(io::Error),
}

pub type Outcome<T = ()> = Result<T, Failure>;

pub fn bad_input<T>(message: impl Display) -> Outcome<T> {
    Err(Failure::BadInput(message.to_string()))
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error.kind() {
            ErrorKind::InvalidInput => Self::BadInput(in_terms_of_flags(&error)),
            _ => Self::Search(error),
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

/// The library's advice names Rust items, which whoever runs an example cannot change.
pub fn in_terms_of_flags(error: &Error) -> String {
    let message = error.to_string();
    let cause = message.split(';').next().unwrap_or_default();
    match error.kind() {
        ErrorKind::TimeLimit => format!("{cause}; raise --seconds"),
        ErrorKind::MemoryLimit => format!("{cause}; raise --memory"),
        ErrorKind::OutOfMemory => cause.to_owned(),
        _ => message,
    }
}
