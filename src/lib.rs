//! Fast search of implicit graphs.

#![no_std]
#![deny(unreachable_pub)]
#![warn(missing_debug_implementations, missing_docs)]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

mod answer;
pub mod check;
#[cfg(feature = "std")]
pub mod compare;
mod cost;
mod engine;
mod error;
mod limits;
pub mod puzzles;
mod space;
mod stats;
mod store;
pub mod visited;

pub use answer::*;
pub use cost::Cost;
pub use engine::*;
pub use error::{Error, ErrorKind, Result};
pub use limits::{CancelToken, Limits};
pub use space::*;
pub use stats::Stats;
pub use visited::VisitedSet;
