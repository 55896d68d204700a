//! Breadth-first search.

mod narrow;
#[cfg(feature = "parallel")]
mod parallel;
mod replay;
