//! The cheapest way through a text maze, by A*:
//! `cargo run --release --example maze -- examples/maze.txt`

mod support;

use std::fs::File;
use std::io::{self, IsTerminal};
use std::process::ExitCode;

use state_space_search::{AStar, from_weighted_fn};
use support::{Outcome, bad_input, input};

const HELP: &str = "\
Usage: maze [FILE]

Prints the cost of the cheapest way from S to G, and the maze with that way drawn
in *. If there is none it says so, and draws the way to the nearest cell.

The maze comes from FILE or from standard input (up to 16 MiB). Its lines must be
equally long. # is a wall, . and a space cost 1 to enter, and a digit from 1 to 9
costs that much. Moves go up, down, left and right.";

const MAX_BYTES: usize = 16 << 20;

struct Maze {
    cells: Vec<u8>,
    width: usize,
}

impl Maze {
    fn parse(text: &str) -> Outcome<Self> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let lines =
            text.lines().map(str::trim_end).zip(1..).skip_while(|(line, _)| line.is_empty());
        let mut lines: Vec<(&str, usize)> = lines.collect();
        while lines.pop_if(|(line, _)| line.is_empty()).is_some() {}
        let Some(&(first, _)) = lines.first() else { return bad_input("the maze is empty") };

        let mut maze = Self { cells: Vec::new(), width: first.len() };
        for (line, number) in lines {
            if let Some((at, odd)) =
                line.char_indices().find(|(_, c)| !"#. SG123456789".contains(*c))
            {
                let column = at + 1;
                return bad_input(format_args!(
                    "line {number}, column {column}: {odd:?} is none of # . S G 1-9"
                ));
            }
            if line.len() != maze.width {
                let (len, width) = (line.len(), maze.width);
                return bad_input(format_args!(
                    "line {number} has {len} cells, but the first has {width}"
                ));
            }
            maze.cells.extend(line.bytes());
        }
        Ok(maze)
    }

    fn the(&self, mark: u8) -> Outcome<usize> {
        let found: Vec<usize> =
            (0..self.cells.len()).filter(|&at| self.cells[at] == mark).collect();
        match found[..] {
            [at] => Ok(at),
            _ => bad_input(format_args!(
                "the maze needs one {}, but has {}",
                mark as char,
                found.len()
            )),
        }
    }

    /// The open neighbours of a cell, and what each costs to enter.
    fn moves(&self, at: usize) -> impl Iterator<Item = (usize, usize)> + use<'_> {
        let column = at % self.width;
        let (left, right) =
            ((column > 0).then(|| at - 1), (column + 1 < self.width).then_some(at + 1));
        let neighbours = [at.checked_sub(self.width), left, right, Some(at + self.width)];
        neighbours.into_iter().flatten().filter_map(|next| match *self.cells.get(next)? {
            b'#' => None,
            digit @ b'1'..=b'9' => Some((next, usize::from(digit - b'0'))),
            _ => Some((next, 1)),
        })
    }

    fn steps_between(&self, a: usize, b: usize) -> usize {
        (a / self.width).abs_diff(b / self.width) + (a % self.width).abs_diff(b % self.width)
    }
}

fn main() -> ExitCode {
    support::run(HELP, |args, out| {
        let text = match args.rest()?.filter(|name| name != "-") {
            None if io::stdin().is_terminal() => {
                return bad_input("give a file or pipe in a maze; see --help");
            }
            None => input::read(io::stdin(), MAX_BYTES)?,
            Some(name) => match File::open(&name) {
                Ok(file) => input::read(file, MAX_BYTES)?,
                Err(error) => return bad_input(format_args!("cannot open {name}: {error}")),
            },
        };
        let maze = Maze::parse(&text)?;
        let (start, goal) = (maze.the(b'S')?, maze.the(b'G')?);

        let space = from_weighted_fn(start, |&at| maze.moves(at))
            .ranked(maze.cells.len() as u64, |&at| at as u64);
        let mut astar = AStar::new(&space, |&at| maze.steps_between(at, goal)).dense();
        let found = astar.find(|&at| at == goal)?;
        match &found {
            Some(path) => writeln!(
                out,
                "cost {} in {}",
                path.cost(),
                support::plural(path.len() as u64, "move")
            )?,
            None => writeln!(out, "no way")?,
        }

        let mut drawing = maze.cells.clone();
        for path in found.or_else(|| astar.closest()).iter() {
            path.states()
                .iter()
                .filter(|&&at| at != start && at != goal)
                .for_each(|&at| drawing[at] = b'*');
        }
        for row in drawing.chunks(maze.width) {
            writeln!(out, "{}", String::from_utf8_lossy(row))?;
        }
        Ok(())
    })
}
