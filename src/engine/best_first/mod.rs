//! Best-first search. Dijkstra's algorithm is A* with no estimate.
//!
//! The loop is in [`search`], steered by a [`guide`]. [`path`] builds the path to a node, and [`copies`] checks the
//! states that nodes do not hold whole. [`dijkstra`] and [`astar`] are the public types, which have their [`setup`] in
//! common. [`paused`] spreads a search over several calls, [`improving`] goes on after a goal, and [`bidirectional`]
//! runs one search from each end. `parallel` has threads expand nodes for the loop.
//!
//! [`k_paths`] and the landmarks of [`estimates`] search many times, so they do it on a [`recorded_graph`]. A
//! [`flow_field`] keeps no nodes, so it has a loop of its own.

mod astar;
mod bidirectional;
mod copies;
mod dijkstra;
mod estimates;
mod flow_field;
mod guide;
mod improving;
mod k_paths;
#[cfg(feature = "parallel")]
mod parallel;
mod path;
mod paused;
mod recorded_graph;
mod scratch;
mod search;
mod setup;

pub use astar::AStar;
pub use bidirectional::BidirectionalDijkstra;
pub use dijkstra::Dijkstra;
pub use scratch::Scratch;
