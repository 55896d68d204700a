//! What every engine needs in order to run a question.
//!
//! [`control`] holds the common options and starts a [`Question`]. The [`meter`] counts its work and enforces its
//! limits, by a [`clock`]. [`cost_bounds`] deals with costs that are too great, and [`originals`] with states that
//! were copied. [`visits`] and [`improving`] spread a question over the calls of an iterator, and `threads` over a pool.

mod clock;
mod control;
mod cost_bounds;
mod halt;
mod improving;
mod meter;
mod originals;
#[cfg(feature = "parallel")]
pub(super) mod threads;
mod visits;

pub(super) use control::{Control, NoProgress, Question, Starts, common_options};
pub(super) use cost_bounds::{
    CostBounds, LostPaths, Overflow, invalid_cost, lesser, overflow, priority, valid_cost,
    valid_estimate,
};
pub(super) use halt::{Halt, found};
pub use improving::Improving;
pub(super) use meter::Meter;
pub(super) use originals::{CopyOf, Extent, Originals, Searched, SearchedLayers};
#[cfg_attr(not(doc), expect(unreachable_pub, reason = "only the docs export it"))]
pub use visits::Walk;
pub(super) use visits::{Lease, into_visits, metered};
pub use visits::{Visit, Visits};
