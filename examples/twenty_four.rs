//! The 5x5 sliding puzzle, whose 10²⁵ boards are too many for A*, solved by beam search:
//! `cargo run --release --example twenty_four -- $(seq 24 -1 0)`

mod support;

use std::process::ExitCode;
use std::time::Duration;

use state_space_search::{Beam, Limits, from_moves};
use support::Flag::Valued;
use support::{Outcome, bad_input, input};

const HELP: &str = "\
Usage: twenty_four [OPTIONS] [TILE...]

Prints a number of moves that solves a 5x5 board, seldom the fewest, and then the way
in which the blank goes at each. The goal is 0 1 2 ... 24. The tiles come row by row
from the arguments or from standard input (up to 1 MiB), with 0 for the blank.

  --width N     keep N boards for each move (default 2000); more find shorter ways
  --seconds N   give up after N seconds (default 60)";

const SIDE: usize = 5;

type Board = [u8; SIDE * SIDE];

fn distance(a: usize, b: usize) -> usize {
    (a / SIDE).abs_diff(b / SIDE) + (a % SIDE).abs_diff(b % SIDE)
}

fn manhattan(board: &Board) -> usize {
    let tiles = board.iter().enumerate().filter(|&(_, &tile)| tile != 0);
    tiles.map(|(cell, &tile)| distance(cell, tile.into())).sum()
}

fn slides(board: &Board, emit: &mut dyn FnMut(&'static str, Board)) {
    let blank = board.iter().position(|&tile| tile == 0).expect("a board has a blank");
    let (up, left) = (blank.wrapping_sub(SIDE), blank.wrapping_sub(1));
    for (way, cell) in [("up", up), ("left", left), ("right", blank + 1), ("down", blank + SIDE)] {
        if cell < board.len() && distance(cell, blank) == 1 {
            let mut next = *board;
            next.swap(blank, cell);
            emit(way, next);
        }
    }
}

fn read_board(arguments: Option<String>) -> Outcome<Board> {
    let tiles: [u32; SIDE * SIDE] = input::numbers(arguments, "the tiles")?;
    if let Some(tile) = (0..tiles.len() as u32).find(|tile| !tiles.contains(tile)) {
        return bad_input(format_args!("tile {tile} is missing: each of 0 to 24 must appear once"));
    }
    // With an odd number of columns, no slide changes the parity of the pairs out of order.
    let later_and_less =
        |n: usize| tiles[n..].iter().filter(|it| (1..tiles[n]).contains(it)).count();
    if (0..tiles.len()).map(later_and_less).sum::<usize>() % 2 == 1 {
        return bad_input("this board cannot be solved: two tiles would have to be swapped");
    }
    Ok(tiles.map(|tile| tile as u8))
}

fn main() -> ExitCode {
    support::run(HELP, &[Valued("--width"), Valued("--seconds")], |args, out| {
        let seconds = args.number("--seconds")?.unwrap_or(60);
        let width = match args.number("--width")?.unwrap_or(2000) {
            0 => return bad_input("--width must be at least 1"),
            width => width as usize,
        };
        let puzzle = from_moves(read_board(args.rest())?, slides);
        let path = Beam::new(&puzzle, width, manhattan)
            .limits(Limits::new().time(Duration::from_secs(seconds.into())))
            .find(|board| board.is_sorted())?
            .expect("the board can be solved");
        writeln!(out, "{}", support::plural(path.len() as u64, "move"))?;
        Ok(writeln!(out, "{}", path.actions().join(" "))?)
    })
}
