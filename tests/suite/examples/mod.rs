//! The examples, run as processes.

mod answers;
mod input;
mod sokoban;
