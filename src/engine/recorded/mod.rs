//! Questions that go over one space many times, or build a table from it.
//!
//! [`graph`] records the moves that have been seen, and searches that record for [`yen`] and
//! [`mod@landmarks`]. [`mod@cost_table`] keeps just a byte for each rank. [`runs`] judges liveness properties.

mod choices;
mod cost_table;
mod graph;
mod landmarks;
mod prefix_tree;
mod runs;
mod yen;

pub(super) use cost_table::cost_table;
pub(super) use landmarks::landmarks;
pub(super) use runs::{BEYOND, MoveGraph, Role, Run};
pub(super) use yen::cheapest_paths;
