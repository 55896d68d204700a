//! Questions that go over one space many times, or build a table from it. `Dijkstra` asks them.
//!
//! [`graph`] records the moves that have been seen, and searches that record for [`yen`] and
//! [`mod@landmarks`]. [`mod@cost_table`] keeps just a byte for each rank.

mod cost_table;
mod graph;
mod landmarks;
mod prefix_tree;
mod yen;

pub(super) use cost_table::cost_table;
pub(super) use landmarks::landmarks;
pub(super) use yen::cheapest_paths;
