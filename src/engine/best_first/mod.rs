//! Best-first search. Dijkstra's algorithm is A* with no estimate.
//!
//! The textbook loop is in [`search`], which takes nodes and generates successors, and in [`relax`],
//! which files them. [`policy`] gives their order, and [`questions`] drives the loop. [`batch`] is
//! its tuning. [`dijkstra`] and
//! [`astar`] are the public types.
//!
//! [`workspace`] is the memory of a search, [`lookup`] the way to find a node in it, and [`format`]
//! what a node holds.

mod astar;
mod batch;
mod bidirectional;
mod cost_table;
mod dijkstra;
mod explicit_graph;
mod format;
mod improving;
mod iter;
mod labels;
mod landmarks;
mod lookup;
mod options;
mod path;
mod policy;
mod prefix_tree;
mod questions;
mod relax;
mod scratch;
mod search;
mod sets;
mod setup;
mod workspace;
mod yen;

pub use astar::AStar;
pub use bidirectional::BidirectionalDijkstra;
pub use dijkstra::Dijkstra;
pub use improving::Improving;
pub use lookup::{Dense, Lookup, Sparse};
pub use scratch::Scratch;
pub use sets::BestFirstSet;
