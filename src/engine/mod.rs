//! The orders in which to look.

mod best_first;
mod bfs;
mod bidirectional;
#[cfg(feature = "cluster")]
mod cluster;
mod deepening;
mod dfs;
#[cfg(feature = "disk")]
mod disk;
mod support;
mod two_bit;

pub use best_first::{AStar, Dense, Dijkstra, Lookup, Scratch, Sparse};
pub use bfs::Bfs;
#[cfg(feature = "parallel")]
pub use bfs::ParallelBfs;
pub use bidirectional::BidirectionalBfs;
#[cfg(feature = "cluster")]
pub use cluster::{Cluster, ClusterBfs};
pub use deepening::{IdaStar, Iddfs};
pub use dfs::Dfs;
#[cfg(feature = "disk")]
pub use disk::DiskBfs;
pub use support::visits::Visits;
pub use two_bit::TwoBitBfs;
