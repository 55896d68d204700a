//! Depth-first search.
//!
//! `search.rs` is the loop over any visited set. The questions about a graph's shape need a mark on
//! each state, so they share the loop in `walk.rs`, and each adds its own `Visitor`.

mod components;
mod cycle;
mod engine;
mod marks;
mod path_count;
mod search;
mod visitor;
mod walk;

pub use engine::Dfs;
