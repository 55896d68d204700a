//! The orders in which to look.

mod bfs;
mod control;
#[cfg(feature = "parallel")]
mod crew;
mod dfs;
mod meter;
mod two_bit;
mod visits;

pub use bfs::Bfs;
#[cfg(feature = "parallel")]
pub use bfs::ParallelBfs;
pub use dfs::Dfs;
pub use two_bit::TwoBitBfs;
pub use visits::Visits;
