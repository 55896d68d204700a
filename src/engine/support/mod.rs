//! What the engines are built from.

mod clock;
pub(super) mod control;
pub(super) mod cost_bounds;
#[cfg(any(feature = "disk", feature = "cluster"))]
pub(super) mod digest;
pub(super) mod halt;
#[cfg(any(feature = "disk", feature = "cluster"))]
pub(super) mod keyed;
pub(super) mod meter;
pub(super) mod queue;
mod radix_heap;
#[cfg(any(feature = "disk", feature = "cluster"))]
mod signature;
#[cfg(any(feature = "disk", feature = "cluster"))]
pub(super) mod sort;
#[cfg(feature = "parallel")]
pub(super) mod threads;
pub(super) mod visits;
