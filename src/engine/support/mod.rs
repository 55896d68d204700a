//! What the engines are built from.

pub(super) mod bfs_tree;
mod clock;
pub(super) mod control;
pub(super) mod cost_bounds;
pub(super) mod halt;
pub(super) mod meter;
pub(super) mod queue;
mod radix_heap;
mod set_budget;
#[cfg(any(feature = "disk", feature = "cluster"))]
pub(super) mod signature;
#[cfg(feature = "parallel")]
pub(super) mod threads;
pub(super) mod visits;
