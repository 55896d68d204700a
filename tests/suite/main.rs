//! The tests that use only the public API. The folders are those of `src/`, and [`support`] has what they
//! share. They are one program, so that each engine is compiled once for the space that most of them use.

mod answer;
mod api;
mod check;
mod compare;
mod engine;
mod examples;
mod guide;
mod puzzles;
mod space;
mod store;
mod support;
mod visited;
