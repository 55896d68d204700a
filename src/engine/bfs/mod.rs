//! Breadth-first search, by two loops.
//!
//! [`layered`] works over any visited set and holds only a [`frontier`] of two [`layer`]s. It shows states to
//! a [`goal`], records paths in a [`trail`], and may [`forget`] old layers. It expands small states in a [`window`].
//!
//! [`numbered`] keeps every state once, with its parent. It serves the questions that look states up
//! afterwards, and is the quicker wherever the set would hold whole states anyway.
//!
//! [`engine`] is the public type, which chooses between them, and [`iter`], [`verify`] and `parallel` add
//! to it. `rounds` is the numbered loop on threads.
//! [`bidirectional`] runs a numbered search from each end.

mod bidirectional;
mod engine;
mod forget;
mod frontier;
mod goal;
mod iter;
mod layer;
mod layered;
mod numbered;
#[cfg(feature = "parallel")]
mod parallel;
#[cfg(feature = "parallel")]
mod rounds;
mod trail;
mod verify;
mod window;

pub use bidirectional::BidirectionalBfs;
pub use engine::Bfs;
#[cfg(feature = "parallel")]
pub use parallel::ParallelBfs;
