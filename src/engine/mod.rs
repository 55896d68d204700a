//! The orders in which to look.

mod beam;
mod best_first;
mod bfs;
#[cfg(feature = "cluster")]
mod cluster;
mod deepening;
mod dfs;
#[cfg(feature = "disk")]
mod disk;
#[cfg(any(feature = "disk", feature = "cluster"))]
mod keyed;
mod properties;
mod recorded;
mod support;
mod two_bit;

pub use beam::{AnytimeBeam, Beam};
pub use best_first::{AStar, BidirectionalDijkstra, Dijkstra, Scratch};
#[cfg(feature = "parallel")]
pub use bfs::ParallelBfs;
pub use bfs::{Bfs, BidirectionalBfs};
#[cfg(feature = "cluster")]
pub use cluster::{Cluster, ClusterBfs};
pub use deepening::{IdaStar, Iddfs};
pub use dfs::{BranchAndBound, Dfs};
#[cfg(feature = "disk")]
pub use disk::DiskBfs;
#[cfg(any(feature = "disk", feature = "cluster"))]
pub use keyed::Portable;
pub use properties::{Fair, Fairness, Properties};
pub use support::{Improving, Visit, Visits};
pub use two_bit::TwoBitBfs;
