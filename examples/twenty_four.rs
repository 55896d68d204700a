//! The 5x5 sliding puzzle, whose 10²⁵ boards are too many for A*, solved by beam search:
//! `cargo run --release --example twenty_four -- $(seq 24 -1 0)`

#[path = "formats/board.rs"]
mod board;
mod support;

use std::process::ExitCode;
use std::time::Duration;

use state_space_search::{Beam, Limits, from_moves};
use support::Flag::Valued;
use support::bad_input;

const HELP: &str = "\
Usage: twenty_four [OPTIONS] [TILE... | FILE]

Prints a number of moves that solves a 5x5, 4x4 or 3x3 board, seldom the fewest, and
then the way in which the blank goes at each. The goal is 0 1 2 ... 24.

The tiles come row by row from the arguments, from FILE or from standard input (up
to 1 MiB), perhaps after the board's size. The blank is 0, _, x, . or *. Rows may
be in brackets or split by / or ;. # begins a comment.

  --width N     keep N boards for each move (default 2000); more find shorter ways
  --seconds N   give up after N seconds (default 60)";

const MAX_SIDE: usize = 5;

/// Row by row. A smaller board is followed by the tiles that it lacks, which are home and stay so.
type Board = [u8; MAX_SIDE * MAX_SIDE];

fn distance(side: usize, a: usize, b: usize) -> usize {
    (a / side).abs_diff(b / side) + (a % side).abs_diff(b % side)
}

fn manhattan(side: usize, board: &Board) -> usize {
    let tiles = board.iter().enumerate().filter(|&(_, &tile)| tile != 0);
    tiles.map(|(cell, &tile)| distance(side, cell, tile.into())).sum()
}

fn blank(board: &Board) -> usize {
    board.iter().position(|&tile| tile == 0).expect("a board has a blank")
}

fn slides(side: usize, board: &Board, emit: &mut dyn FnMut(&'static str, Board)) {
    let blank = blank(board);
    let (up, left) = (blank.wrapping_sub(side), blank.wrapping_sub(1));
    for (way, cell) in [("up", up), ("left", left), ("right", blank + 1), ("down", blank + side)] {
        if cell < side * side && distance(side, cell, blank) == 1 {
            let mut next = *board;
            next.swap(blank, cell);
            emit(way, next);
        }
    }
}

/// A slide changes both the parity of the pairs out of order and that of the blank's way home.
fn is_solvable(side: usize, board: &Board) -> bool {
    let later_and_less = |n: usize| board[n..].iter().filter(|&&tile| tile < board[n]).count();
    (0..board.len()).map(later_and_less).sum::<usize>() % 2 == distance(side, blank(board), 0) % 2
}

fn main() -> ExitCode {
    support::run(HELP, &[Valued("--width"), Valued("--seconds")], |args, out| {
        let seconds = args.number("--seconds")?.unwrap_or(60);
        let width = match args.number("--width")?.unwrap_or(2000) {
            0 => return bad_input("--width must be at least 1"),
            width => width as usize,
        };
        let tiles = board::read(args.rest(), MAX_SIDE)?;
        let side = tiles.len().isqrt();
        let start: Board = std::array::from_fn(|cell| *tiles.get(cell).unwrap_or(&(cell as u8)));
        if !is_solvable(side, &start) {
            return bad_input("this board cannot be solved: two tiles would have to be swapped");
        }
        let puzzle = from_moves(start, |board, emit| slides(side, board, emit));
        let path = Beam::new(&puzzle, width, |board| manhattan(side, board))
            .limits(Limits::new().time(Duration::from_secs(seconds.into())))
            .find(|board| board.is_sorted())?
            .expect("the board can be solved");
        writeln!(out, "{}", support::plural(path.len() as u64, "move"))?;
        Ok(writeln!(out, "{}", path.actions().join(" "))?)
    })
}
