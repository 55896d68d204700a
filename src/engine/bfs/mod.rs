//! Breadth-first search.
//!
//! The textbook loop is in [`expander`], and the loop over layers in [`search`]. [`engine`] is the
//! public type, to which [`iter`], [`verify`], [`whole`] and `parallel` add questions.
//!
//! The rest serves those loops: [`layer`] holds states, [`batch`] overlaps cache misses, [`goal`]
//! says what to look for, [`trail`] records paths and [`replay`] turns that record into moves.

mod batch;
mod engine;
mod expander;
mod forget;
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
