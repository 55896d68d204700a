//! Best-first search. Dijkstra's algorithm is A* with no estimate.
//!
//! The loop is in [`search`], and [`path`] builds the path to a node. [`dijkstra`] and [`astar`] are the
//! public types, whose common options and questions are in [`setup`]. [`improving`] goes on after a goal,
//! and [`bidirectional`] runs one search from each end. `parallel` has threads expand nodes for the loop.

mod astar;
mod bidirectional;
mod copies;
mod dijkstra;
mod estimates;
mod improving;
mod k_paths;
#[cfg(feature = "parallel")]
mod parallel;
mod path;
mod recorded_graph;
mod scratch;
mod search;
mod setup;

pub use astar::AStar;
pub use bidirectional::BidirectionalDijkstra;
pub use dijkstra::Dijkstra;
pub use scratch::Scratch;
