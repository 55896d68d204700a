//! Breadth-first search.
//!
//! From the bottom up: [`trail`] records paths, [`sweep`] expands states, and [`replay`] turns the
//! record into moves. [`search`] has the loop over layers, which it hands to [`workers`]. [`front`]
//! is the engine, to which [`iter`], [`whole`] and `parallel` add questions.

mod forget;
mod front;
mod iter;
#[cfg(feature = "parallel")]
mod parallel;
mod replay;
mod search;
mod sweep;
mod trail;
mod whole;
mod workers;

pub use front::Bfs;
#[cfg(feature = "parallel")]
pub use parallel::ParallelBfs;
