//! What the engines are built from.

mod clock;
mod control;
mod cost_bounds;
mod improving;
#[cfg(any(feature = "disk", feature = "cluster"))]
mod keyed;
mod meter;
mod queue;
mod radix_heap;
#[cfg(any(feature = "disk", feature = "cluster"))]
mod sort;
#[cfg(feature = "parallel")]
pub(super) mod threads;
mod visits;

pub(super) use control::{Control, NoProgress, Starts, common_options};
pub(super) use cost_bounds::{
    CostBounds, LostPaths, Overflow, invalid_cost, lesser, overflow, priority, valid_cost,
    valid_estimate,
};
pub use improving::Improving;
#[cfg(any(feature = "disk", feature = "cluster"))]
pub use keyed::Portable;
#[cfg(feature = "disk")]
pub(super) use keyed::{Format, FrameLayout, MAX_FRAME_KEYS, Outline, RecentKeys, set_len};
#[cfg(any(feature = "disk", feature = "cluster"))]
pub(super) use keyed::{KeyList, Keyed, KeyedSpace, StoredKey, Traces, Watch, Witness};
#[cfg(feature = "cluster")]
pub(super) use keyed::{Share, absorb, check_length};
pub(super) use meter::{Halt, Meter, found};
pub(super) use queue::{Queue, Ranked};
#[cfg(feature = "disk")]
pub(super) use sort::{sort, sort_distinct};
pub use visits::{Visit, Visits};
pub(super) use visits::{Walk, into_visits, metered};
