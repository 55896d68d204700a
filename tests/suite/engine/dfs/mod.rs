//! Depth-first search.

mod shape;
