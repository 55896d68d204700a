//! Depth-first search, by two loops.
//!
//! [`search`] works over any visited set, for [`engine`] and [`branch_and_bound`]. [`walk`] numbers the
//! states and reports events, for the questions about a graph's [`shape`].

mod branch_and_bound;
mod engine;
mod search;
mod shape;
mod walk;

pub use branch_and_bound::BranchAndBound;
pub use engine::Dfs;
