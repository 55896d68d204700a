//! Ranks and keys made from the ranges of a state's fields.

mod fault;
mod fields;
mod numbering;
mod ranges;

pub(super) use fault::Fault;
pub(super) use fields::Fields;
pub(super) use numbering::{Conversion, Itself, Numbering};
pub(super) use ranges::Ranges;
