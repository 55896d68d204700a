//! Breadth-first search.
//!
//! The textbook loop is in [`expander`], and the loop over layers in [`search`]. [`engine`] is the
//! public type, to which [`iter`], [`verify`], [`whole`] and `parallel` add questions.
//!
//! The rest serves those loops: [`frontier`] holds two [`layer`]s, [`batch`] overlaps cache misses, [`goal`]
//! says what to look for, [`trail`] records paths, [`replay`] turns that record into moves, and
//! [`erased`] keeps what is not hot from being compiled for each closure.

mod batch;
mod engine;
mod erased;
mod expander;
mod forget;
mod frontier;
mod goal;
mod iter;
mod layer;
#[cfg(feature = "parallel")]
mod parallel;
mod replay;
mod search;
#[cfg(feature = "parallel")]
mod team;
mod trail;
mod verify;
mod whole;
mod workers;

pub use engine::Bfs;
#[cfg(feature = "parallel")]
pub use parallel::ParallelBfs;
pub use verify::Properties;
