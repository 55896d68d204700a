//! The orders in which to look.

mod best_first;
mod bfs;
mod bidirectional;
mod clock;
#[cfg(feature = "cluster")]
mod cluster;
mod control;
#[cfg(feature = "parallel")]
mod crew;
mod deepening;
mod dfs;
#[cfg(feature = "disk")]
mod disk;
mod flood;
mod meter;
#[cfg(any(feature = "disk", feature = "cluster"))]
mod signature;
mod sums;
mod two_bit;
mod visits;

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
pub use two_bit::TwoBitBfs;
pub use visits::Visits;
