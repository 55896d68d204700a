//! Beam search.
//!
//! The loop is in [`search`], and [`engine`] is the public type. Successors compete for the next layer
//! in a [`shortlist`], which [`select`] cuts to the width. The winners join the [`kept_paths`]. Both
//! hold their states in a table of [`step`]s.

mod engine;
mod kept_paths;
mod search;
mod select;
mod shortlist;
mod step;

pub use engine::Beam;
