//! Depth-first search.

mod shape;
mod stack;
