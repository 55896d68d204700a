//! The ways in which a search turns a state into something smaller, and later goes on from a copy.

use crate::error::Error;

/// What a copy is made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Copying {
    Serde,
    Pack,
    Unrank,
}

impl Copying {
    /// The error for a copy that does not behave as its original does.
    #[cold]
    pub(crate) fn unlike(self) -> Error {
        let (source, field, check) = match self {
            Self::Serde => ("`Deserialize`", "a `#[serde(skip)]` field", "compressed"),
            Self::Pack => ("`unpack`", "a field that the key leaves out", "pack"),
            Self::Unrank => ("`unrank`", "a field that the rank leaves out", "unrank"),
        };
        Error::voiding(format_args!(
            "a state and its copy from {source} differ, or have different moves, costs or verdicts, as when \
             those read {field}; keep such data in the space, not in its states (`check::{check}` compares the moves)"
        ))
    }
}
