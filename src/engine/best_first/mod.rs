//! Best-first search. Dijkstra's algorithm is A* with no estimate.

mod astar;
mod cost_table;
mod dijkstra;
mod options;
mod queue;
mod scratch;
mod search;

pub use astar::AStar;
pub use dijkstra::Dijkstra;
pub use scratch::{Dense, Lookup, Scratch, Sparse};
