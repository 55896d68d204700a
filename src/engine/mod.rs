//! The orders in which to look, one family of engines a folder. All run their [`question`]s alike, and those that
//! check properties share [`verify`].

mod beam;
mod bellman_ford;
mod best_first;
mod bfs;
mod deepening;
mod dfs;
#[cfg(any(feature = "disk", feature = "cluster"))]
mod large;
mod question;
mod two_bit;
mod verify;
mod walks;

pub use beam::{AnytimeBeam, Beam};
pub use bellman_ford::BellmanFord;
pub use best_first::{AStar, BidirectionalDijkstra, Dijkstra, Scratch};
#[cfg(feature = "parallel")]
pub use bfs::ParallelBfs;
pub use bfs::{Bfs, BidirectionalBfs};
pub use deepening::{IdaStar, Iddfs};
pub use dfs::{BranchAndBound, Dfs};
#[cfg(feature = "disk")]
pub use large::DiskBfs;
#[cfg(any(feature = "disk", feature = "cluster"))]
pub use large::Portable;
#[cfg(feature = "cluster")]
pub use large::{Cluster, ClusterBfs};
pub use question::{Improving, Visit, Visits};
pub use two_bit::TwoBitBfs;
pub use verify::{Fair, Fairness, MoveProperties, OnMoves, Properties, Verdict, Verification};
pub use walks::RandomWalks;
#[cfg(doc)]
pub use {deepening::Skip, question::Walk};
