//! Beam search.
//!
//! [`engine`] has the public type and the textbook loop. [`shortlist`] chooses the next layer, and
//! [`kept_paths`] holds the layers so far.

mod engine;
mod kept_paths;
mod shortlist;

pub use engine::Beam;
