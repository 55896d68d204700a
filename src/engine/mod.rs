//! The orders in which to look.

mod best_first;
mod bfs;
mod bidirectional;
mod control;
#[cfg(feature = "parallel")]
mod crew;
mod deepening;
mod dfs;
mod flood;
mod meter;
mod sums;
mod two_bit;
mod visits;

pub use best_first::{AStar, Dense, Dijkstra, Lookup, Scratch, Sparse};
pub use bfs::Bfs;
#[cfg(feature = "parallel")]
pub use bfs::ParallelBfs;
pub use bidirectional::BidirectionalBfs;
pub use deepening::{IdaStar, Iddfs};
pub use dfs::Dfs;
pub use two_bit::TwoBitBfs;
pub use visits::Visits;
