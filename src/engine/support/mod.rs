//! What the engines are built from.

mod clock;
mod control;
mod cost_bounds;
mod halt;
mod improving;
mod meter;
mod originals;
mod queue;
mod radix_heap;
mod ring;
#[cfg(feature = "parallel")]
pub(super) mod threads;
mod visits;

pub(super) use control::{Control, NoProgress, Starts, common_options};
pub(super) use cost_bounds::{
    CostBounds, LostPaths, Overflow, invalid_cost, lesser, overflow, priority, valid_cost,
    valid_estimate,
};
pub(super) use halt::{Halt, found};
pub use improving::Improving;
pub(super) use meter::Meter;
pub(super) use originals::{Extent, Originals, Searched, SearchedLayers};
pub(super) use queue::{Queue, Ranked};
pub use visits::{Visit, Visits};
pub(super) use visits::{Walk, into_visits, metered};
