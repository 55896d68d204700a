//! The fifteen puzzle, solved optimally by IDA* with pattern databases:
//! `cargo run --release --example fifteen -- 14 1 9 6 4 8 12 5 7 2 3 0 10 11 13 15`
//!
//! With `--features parallel` it searches on every core.

#[path = "formats/board.rs"]
mod board;
mod support;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use state_space_search::puzzles::{Board, Slide, SlidingTiles};
use state_space_search::{Error, ErrorKind, IdaStar, Limits, Result};
use support::Flag::{Switch, Valued};
use support::{Outcome, bad_input};

const HELP: &str = "\
Usage: fifteen [OPTIONS] [TILE... | FILE]

Prints the fewest moves that solve a 4x4 or 3x3 board, and then the way in which the
blank goes at each. The goal is 0 1 2 ... 15.

The tiles come row by row from the arguments, from FILE or from standard input (up
to 1 MiB), perhaps after the board's size. The blank is 0, _, x, . or *. Rows may
be in brackets or split by / or ;. # begins a comment.

  --blank-last   aim for 1 2 ... 15 0 instead
  --seconds N    give up after N seconds (default 600)";

/// A board that the Manhattan distance solves in this many expansions is not worth building tables for.
const EASY: u64 = 5_000_000;

/// Turning the board upside down and numbering its tiles backwards swaps the two goals.
fn upside_down(tiles: &[u8]) -> Vec<u8> {
    let cells = tiles.len() as u8;
    tiles.iter().rev().map(|&tile| (cells - tile) % cells).collect()
}

/// The board that stands for `typed` when the goal has the blank first.
fn solvable_board(tiles: &SlidingTiles, typed: &[u8], blank_last: bool) -> Outcome<Board> {
    let board = |blank_last| {
        if blank_last { tiles.board(&upside_down(typed)) } else { tiles.board(typed) }
    };
    board(blank_last).or_else(|error| {
        let hint = match (board(!blank_last), blank_last) {
            (Err(_), _) => "",
            (Ok(_), false) => "; it is solvable with the blank last, so add --blank-last",
            (Ok(_), true) => "; it is solvable with the blank first, so drop --blank-last",
        };
        bad_input(format_args!("{error}{hint}"))
    })
}

/// The fewest slides that bring `board` to the goal with the blank first.
fn solve(tiles: &SlidingTiles, board: Board, time: Duration) -> Result<Vec<Slide>> {
    let began = Instant::now();
    let time_left = || Limits::new().time(time.saturating_sub(began.elapsed()));
    let search = |estimate: &(dyn Fn(&Board) -> u32 + Sync), limits| {
        let search = IdaStar::new(tiles, estimate).starts([board]).limits(limits);
        #[cfg(feature = "parallel")]
        let search = search.parallel();
        { search }.find(|&board| board == tiles.solved())
    };
    let path = match search(&|board| tiles.manhattan(board), time_left().expansions(EASY)) {
        Err(error) if error.kind() == ErrorKind::ExpansionLimit => {
            let bar = support::progress_bar(1000).with_message("building pattern databases");
            let tables =
                tiles.tables(time_left(), |done| bar.set_position((1000.0 * done) as u64))?;
            bar.finish_and_clear();
            search(&|board| tables.estimate(board), time_left())?
        }
        answer => answer?,
    };
    Ok(path.expect("the board can be solved").actions().to_vec())
}

fn main() -> ExitCode {
    support::run(HELP, &[Switch("--blank-last"), Valued("--seconds")], |args, out| {
        let (blank_last, seconds) =
            (args.flag("--blank-last"), args.number("--seconds")?.unwrap_or(600));
        let typed = board::read(args.rest(), 4)?;
        let side = typed.len().isqrt() as u32;
        let tiles = SlidingTiles::new(side, side)?;
        let board = solvable_board(&tiles, &typed, blank_last)?;

        let time = Duration::from_secs(seconds.into());
        // The error would name only the time that was left for the last phase.
        let slides = solve(&tiles, board, time).map_err(|error| match error.kind() {
            ErrorKind::TimeLimit => {
                Error::new(error.kind(), format!("{time:?} was too little time"))
            }
            _ => error,
        })?;
        let opposite =
            |slide: Slide| [Slide::Down, Slide::Right, Slide::Left, Slide::Up][slide as usize];
        let names: Vec<String> = slides
            .into_iter()
            .map(|slide| if blank_last { opposite(slide) } else { slide }.to_string())
            .collect();
        writeln!(out, "{}", support::plural(names.len() as u64, "move"))?;
        Ok(writeln!(out, "{}", names.join(" "))?)
    })
}
