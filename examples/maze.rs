//! The cheapest way through a text maze, by A*:
//! `cargo run --release --example maze -- examples/maze.txt`

#[path = "formats/drawing.rs"]
mod drawing;
mod support;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use drawing::Maze;
use state_space_search::{AStar, from_weighted_fn};
use support::{Outcome, Span, bad_input, input};

const HELP: &str = "\
Usage: maze [FILE]

Prints the cost of the cheapest way from S to G, and the maze with that way drawn
in *. If there is none it says so, and draws the way to the nearest cell.

The maze comes from FILE or from standard input (up to 16 MiB). Its lines must be
equally long. # is a wall, . and a space cost 1 to enter, and a digit from 1 to 9
costs that much. Moves go up, down, left and right.

A wall may also be X, floor -, the start A, and the goal E, B, T or F; the start and
the goal may be small letters. Commas, semicolons or tabs may part the cells, and so
may spaces if the floor is drawn. A first line may give the rows and columns.";

const MAX_BYTES: usize = 16 << 20;

/// The open neighbours of a cell, and what each costs to enter.
fn moves(maze: &Maze, at: usize) -> impl Iterator<Item = (usize, usize)> {
    let column = at % maze.width;
    let (left, right) = ((column > 0).then(|| at - 1), (column + 1 < maze.width).then_some(at + 1));
    let neighbours = [at.checked_sub(maze.width), left, right, Some(at + maze.width)];
    neighbours.into_iter().flatten().filter_map(|next| match *maze.cells.get(next)? {
        b'#' | b'X' => None,
        digit @ b'1'..=b'9' => Some((next, usize::from(digit - b'0'))),
        _ => Some((next, 1)),
    })
}

fn steps_to_goal(&Maze { width, goal, .. }: &Maze, at: usize) -> usize {
    (at / width).abs_diff(goal / width) + (at % width).abs_diff(goal % width)
}

struct Solution {
    /// `None` if there is no way.
    cost: Option<usize>,
    moves: usize,
    /// With the way drawn in.
    maze: Maze,
}

fn solve(mut maze: Maze) -> Outcome<Solution> {
    let (cost, path) = {
        let space = from_weighted_fn(maze.start, |&at| moves(&maze, at))
            .ranked(maze.cells.len() as u64, |&at| at as u64);
        let mut astar = AStar::new(&space, |&at| steps_to_goal(&maze, at)).dense();
        match astar.find(|&at| at == maze.goal)? {
            Some(path) => (Some(path.cost()), Some(path)),
            None => (None, astar.closest()),
        }
    };
    for &at in path.iter().flat_map(|path| path.states()) {
        if at != maze.start && at != maze.goal {
            maze.cells[at] = b'*';
        }
    }
    Ok(Solution { cost, moves: path.map_or(0, |path| path.len()), maze })
}

/// Where a text can be read in several ways, that matters only if the cost depends on it.
fn solve_text(text: &str) -> Outcome<Solution> {
    let (maze, others) = drawing::parse(Span::new(text))?;
    let solution = solve(maze)?;
    for (other, refusal) in others {
        if solve(other)?.cost != solution.cost {
            return Err(refusal);
        }
    }
    Ok(solution)
}

fn print(out: &mut dyn Write, Solution { cost, moves, maze }: Solution) -> Outcome {
    match cost {
        Some(cost) => writeln!(out, "cost {cost} in {}", support::plural(moves as u64, "move"))?,
        None => writeln!(out, "no way")?,
    }
    for row in maze.cells.chunks(maze.width) {
        writeln!(out, "{}", String::from_utf8_lossy(row))?;
    }
    Ok(())
}

fn main() -> ExitCode {
    support::run(HELP, &[], |args, out| {
        let name = args.rest().filter(|name| name != "-");
        if name.is_none() && io::stdin().is_terminal() {
            return bad_input("give a file or pipe in a maze; see --help");
        }
        print(out, solve_text(&input::read(name.as_deref(), MAX_BYTES)?)?)
    })
}
