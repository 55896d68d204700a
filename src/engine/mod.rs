//! The orders in which to look.

mod beam;
mod best_first;
mod bfs;
mod bidirectional;
mod branch_and_bound;
#[cfg(feature = "cluster")]
mod cluster;
mod deepening;
mod dfs;
#[cfg(feature = "disk")]
mod disk;
mod support;
mod two_bit;

pub use beam::Beam;
pub use best_first::{
    AStar, BestFirstSet, BidirectionalDijkstra, Dense, Dijkstra, Improving, Lookup, Scratch, Sparse,
};
#[cfg(feature = "parallel")]
pub use bfs::ParallelBfs;
pub use bfs::{Bfs, Properties};
pub use bidirectional::BidirectionalBfs;
pub use branch_and_bound::BranchAndBound;
#[cfg(feature = "cluster")]
pub use cluster::{Cluster, ClusterBfs};
pub use deepening::{IdaStar, Iddfs};
pub use dfs::Dfs;
#[cfg(feature = "disk")]
pub use disk::DiskBfs;
pub use support::visits::Visits;
pub use two_bit::TwoBitBfs;
