//! The tools for testing a space or a heuristic.

mod dead_ends;
mod faulty_spaces;
