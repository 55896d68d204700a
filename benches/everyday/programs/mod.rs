//! The programs, in the shapes that puzzle solvers and games have.
//!
//! Each closure for moves counts its own calls, so a state that is expanded twice counts twice.

mod grid;
mod maps;
mod owning;
mod planner;
mod puzzles;
mod ranked;
mod wide;

use crate::library::{Library, Ranked};

/// A program's searches. They give a number on which all contenders must agree.
pub type Work = Box<dyn FnMut() -> u64>;

pub struct Program {
    pub name: &'static str,
    /// Makes the input, which is not timed.
    pub prepare: fn() -> Work,
}

fn program(name: &'static str, prepare: fn() -> Work) -> Program {
    Program { name, prepare }
}

pub fn everyday<L: Library>() -> Vec<Program> {
    vec![
        program("BFS, grid of 16 cells", || maps::grid_bfs::<L>(4, 4)),
        program("BFS, grid of 100 cells", || maps::grid_bfs::<L>(10, 10)),
        program("BFS, grid of 1,000 cells", || maps::grid_bfs::<L>(40, 25)),
        program("BFS, grid of 10,000 cells", || maps::grid_bfs::<L>(100, 100)),
        program("Dijkstra, grid of 16 cells", || maps::grid_dijkstra::<L>(4, 4)),
        program("Dijkstra, grid of 100 cells", || maps::grid_dijkstra::<L>(10, 10)),
        program("Dijkstra, grid of 1,000 cells", || maps::grid_dijkstra::<L>(40, 25)),
        program("Dijkstra, grid of 10,000 cells", || maps::grid_dijkstra::<L>(100, 100)),
        program("A*, short queries on a map", maps::short_queries::<L>),
        program("BFS, many starts, one at a time", maps::nearest_wells::<L>),
        program("Dijkstra, along a corridor", maps::corridor::<L>),
        program("Dijkstra, two moves, often no path", puzzles::two_buttons::<L>),
        program("all_paths by BFS, keypad", puzzles::keypad_bfs::<L>),
        program("all_paths by A*, keypad", puzzles::keypad_astar::<L>),
        program("DFS, 264-byte states", || wide::dfs::<L>(wide::CORNER)),
        program("DFS, 264-byte states, no path", || wide::dfs::<L>(wide::NOWHERE)),
        program("BFS, 264-byte states", wide::bfs::<L>),
        program("Dijkstra, 264-byte states", wide::dijkstra::<L>),
        program("A*, 264-byte states", wide::astar::<L>),
        program("BFS, heap states: switches", owning::switches_bfs::<L>),
        program("Dijkstra, heap states: switches", owning::switches_dijkstra::<L>),
        program("BFS, heap states: sliding blocks", owning::sliding_blocks::<L>),
        program("Dijkstra, heap states: stacks of crates", owning::stacks::<L>),
        program("BFS, heap states: a 240-byte floor", owning::floor_bfs::<L>),
        program("Dijkstra, heap states: a 240-byte floor", owning::floor_dijkstra::<L>),
        program("A*, heap states: a planner's facts", planner::supper::<L>),
        program("iterating BFS, beams of light", maps::beams::<L>),
        program("iterating BFS, 10 million states", maps::timed_walk::<L>),
        program("Dijkstra, large grid with costs", || maps::grid_dijkstra::<L>(500, 500)),
        program("Dijkstra, large grid with headings", maps::cart::<L>),
        program("A*, tiles", puzzles::tiles::<L>),
    ]
}

pub fn over_ranks<R: Ranked>() -> Vec<Program> {
    vec![
        program("distances over ranks, flow field", ranked::flow_field::<R>),
        program("distances over ranks, field with costs", ranked::cost_field::<R>),
        program("BitSet over ranks, 25 cheap moves", ranked::lights::<R>),
    ]
}

/// One number for a list of answers, which changes if any of them does.
fn digest<N: TryInto<u64>>(answers: impl Iterator<Item = Option<N>>) -> u64 {
    answers.fold(0, |digest, answer| {
        let answer = answer.and_then(|number| number.try_into().ok()).unwrap_or(u64::MAX);
        digest.wrapping_mul(1_000_003).wrapping_add(answer)
    })
}
