//! The fifteen puzzle, solved optimally by IDA*:
//! `cargo run --release --example fifteen -- 14 1 9 6 4 8 12 5 7 2 3 0 10 11 13 15`

mod support;

use std::process::ExitCode;
use std::time::Duration;

use state_space_search::puzzles::{Slide, SlidingTiles};
use state_space_search::{IdaStar, Limits};
use support::{Outcome, bad_input, input};

const HELP: &str = "\
Usage: fifteen [OPTIONS] [TILE...]

Prints the fewest moves that solve a 4x4 or 3x3 board, and then the way in which the
blank goes at each. The tiles come row by row from the arguments or from standard
input (up to 1 MiB), with 0 or _ for the blank. The goal is 0 1 2 ... 15.

  --blank-last   aim for 1 2 ... 15 0 instead
  --seconds N    give up after N seconds (default 600); the hardest boards take hours";

fn parse(text: &str) -> Outcome<Vec<u8>> {
    let tile = |word| match if word == "_" { 0 } else { input::number(word)? } {
        tile @ 0..=15 => Ok(tile as u8),
        tile => bad_input(format_args!("there is no tile {tile}: the largest is 15")),
    };
    let tiles = input::words(text).map(tile).collect::<Outcome<Vec<_>>>()?;
    let len = tiles.len();
    if len != 9 && len != 16 {
        return bad_input(format_args!("expected 16 numbers, or 9 for a 3x3 board, but got {len}"));
    }
    match (0..len as u8).find(|tile| !tiles.contains(tile)) {
        Some(tile) => bad_input(format_args!(
            "tile {tile} is missing: each of 0 to {} must appear once",
            len - 1
        )),
        None => Ok(tiles),
    }
}

/// Turning the board upside down and numbering its tiles backwards swaps the two goals.
fn upside_down(tiles: &[u8]) -> Vec<u8> {
    let cells = tiles.len() as u8;
    tiles.iter().rev().map(|&tile| (cells - tile) % cells).collect()
}

fn main() -> ExitCode {
    support::run(HELP, |mut args, out| {
        let (blank_last, seconds) =
            (args.flag("--blank-last"), args.number("--seconds")?.unwrap_or(600));
        let typed = parse(&input::text(args, "16 tiles", 16)?)?;
        let side = typed.len().isqrt() as u32;
        let tiles = SlidingTiles::new(side, side)?;
        let typed = if blank_last { upside_down(&typed) } else { typed };
        let board = tiles.board(&typed).or_else(|error| {
            let hint = match (tiles.board(&upside_down(&typed)), blank_last) {
                (Err(_), _) => "",
                (Ok(_), false) => " (for the goal with the blank last, add --blank-last)",
                (Ok(_), true) => " (for the goal with the blank first, drop --blank-last)",
            };
            bad_input(format_args!("{error}{hint}"))
        })?;

        let path = IdaStar::new(&tiles, |board| tiles.manhattan(board))
            .starts([board])
            .limits(Limits::new().time(Duration::from_secs(seconds.into())))
            .find(|&board| board == tiles.solved())?
            .expect("the board can be solved");
        let opposite =
            |slide: Slide| [Slide::Down, Slide::Right, Slide::Left, Slide::Up][slide as usize];
        let slides =
            path.actions().iter().map(|&slide| if blank_last { opposite(slide) } else { slide });
        writeln!(out, "{}", support::plural(path.len() as u64, "move"))?;
        Ok(writeln!(
            out,
            "{}",
            slides.map(|slide| slide.to_string()).collect::<Vec<_>>().join(" ")
        )?)
    })
}
