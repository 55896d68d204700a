//! Best-first search. Dijkstra's algorithm is A* with no estimate.
//!
//! The textbook loop is in [`search`], which takes a node and generates its successors, and in
//! [`relax`], which keeps those that are new or cheaper. [`batch`] holds the successors between the two.
//! [`policy`] gives the order of nodes, [`overflow`] minds sums that do not fit, and [`questions`]
//! drives the loop.
//!
//! [`dijkstra`] and [`astar`] are the public types, and share [`setup`] and [`options`]. [`iter`],
//! [`improving`], [`yen`], [`landmarks`] and [`cost_table`] each add one question. [`bidirectional`]
//! is an engine of its own.
//!
//! [`workspace`] is the memory of a search, which [`scratch`] keeps between engines. [`lookup`] is the
//! way to find a node in it, [`mod@format`] and [`sets`] say what a node holds, and [`mod@path`] builds
//! the path to one. Questions that search one graph many times use [`explicit_graph`] and [`labels`],
//! and Yen's algorithm keeps its paths in a [`prefix_tree`] and searches on from them in [`spur`].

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
mod overflow;
mod path;
mod policy;
mod prefix_tree;
mod questions;
mod relax;
mod scratch;
mod search;
mod sets;
mod setup;
mod spur;
mod workspace;
mod yen;

pub use astar::AStar;
pub use bidirectional::BidirectionalDijkstra;
pub use dijkstra::Dijkstra;
pub use improving::Improving;
pub use lookup::{Dense, Lookup, Sparse};
pub use scratch::Scratch;
pub use sets::BestFirstSet;
