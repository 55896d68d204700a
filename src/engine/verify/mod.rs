//! Checking properties, whichever engine searches.
//!
//! The user writes [`properties`], some of them [`on_moves`] or with [`fairness`]. An engine shows its states to a [`tracker`],
//! which keeps a first witness of each property and then builds the [`report`], whose text has the [`changes`] of each step.
//! The [`judge`] tests a state again for whoever builds a trace. [`liveness`] needs every move as well, so it has a search of
//! its own.

mod changes;
mod fairness;
mod judge;
mod liveness;
mod on_moves;
mod properties;
mod report;
mod tracker;

pub use fairness::{Fair, Fairness};
pub(super) use judge::unless_failed;
pub(super) use liveness::verify_liveness;
pub use on_moves::{MoveProperties, OnMoves};
pub use properties::Properties;
#[cfg(any(feature = "disk", feature = "cluster"))]
pub(super) use properties::PropertyKind;
#[cfg(feature = "cluster")]
pub(super) use report::Coverage;
pub(super) use report::Evidence;
pub use report::{Verdict, Verification};
pub(super) use tracker::Tracker;
