//! Breadth-first search.

#[cfg(feature = "parallel")]
mod parallel;
mod replay;
