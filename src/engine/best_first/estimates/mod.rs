//! Building heuristics, by searches of a whole space.

mod cost_table;
mod landmarks;

pub(super) use cost_table::cost_table;
pub(super) use landmarks::landmarks;
