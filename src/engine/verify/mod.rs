//! Checking properties, whichever engine searches.
//!
//! The user writes [`properties`]. An engine shows its states to a [`tracker`], which keeps a first witness of each
//! property and then builds the [`report`]. [`liveness`] needs every move as well, so it has a search of its own.

mod liveness;
mod properties;
mod report;
mod tracker;

pub(super) use liveness::verify_liveness;
pub(super) use properties::PropertyKind;
pub use properties::{Fair, Fairness, Properties};
#[cfg(feature = "cluster")]
pub(super) use report::Coverage;
pub(super) use report::Evidence;
pub use report::{Verdict, Verification};
pub(super) use tracker::Tracker;
