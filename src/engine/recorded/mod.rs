//! Questions that go over one space many times, or build a table from it.
//!
//! [`graph`] records the moves that have been seen, and searches that record for [`yen`] and
//! [`mod@landmarks`]. [`mod@cost_table`] keeps just a byte for each rank. [`runs`] judges liveness properties,
//! with [`strong`] for strong fairness, and [`lap`] shows how one fails.

mod choices;
mod cost_table;
mod graph;
mod landmarks;
mod lap;
mod prefix_tree;
mod runs;
mod strong;
mod subset;
#[cfg(test)]
mod tests;
mod yen;

pub(super) use cost_table::cost_table;
pub(super) use landmarks::landmarks;
pub(super) use runs::{BEYOND, Group, MoveGraph, Role, Run};
pub(super) use yen::cheapest_paths;
