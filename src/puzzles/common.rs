//! What several puzzles need.

use core::fmt::Display;
use core::ops::RangeInclusive;

use crate::{Error, ErrorKind, Result};

pub(super) fn invalid(message: impl Display) -> Error {
    Error::new(ErrorKind::InvalidInput, message)
}

/// Every state that these puzzles make can be solved.
pub(super) fn foreign_state() -> Error {
    invalid("this state comes from a puzzle of another size")
}

/// Refuses a size outside its range.
pub(super) fn require<T: PartialOrd + Display>(
    what: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<()> {
    let (least, most) = (range.start(), range.end());
    if range.contains(&value) {
        return Ok(());
    }
    Err(invalid(format_args!("{what} is {value}, but must be from {least} to {most}")))
}

/// The bits that a number up to `max` needs.
pub(super) fn bits_for(max: u32) -> u32 {
    u32::BITS - max.leading_zeros()
}

/// The name of a jug, a group or a peg.
pub(super) fn letter(index: u8) -> char {
    char::from(b'A'.wrapping_add(index))
}
