//! Choosing a built-in puzzle by name.

use state_space_search::puzzles::{Hanoi, Pancakes, SlidingTiles, StoneGroups, ThreeJugs, TwoJugs};
use state_space_search::{Pack, Unrank};

use super::input::{exactly, quoted, words};
use super::outcome::{Outcome, bad_input};

pub const HELP: &str = "\
Puzzles:
  pancakes N         up to 16
  hanoi DISCS        up to 16, on four pegs
  tiles ROWS COLS    up to 16 cells; 3x4 works too
  two-jugs A B       up to 10000000 each
  three-jugs A B C   up to 10000000 each
  stones A B C       up to 10000 each";

/// Work that can be done on any puzzle.
pub trait Job {
    fn run<S: Pack<State: Send + Sync> + Unrank + Sync>(self, space: &S) -> Outcome;
}

/// Runs `job` on the puzzle that `text` describes.
pub fn dispatch(text: &str, job: impl Job) -> Outcome {
    let text = text.to_lowercase().replace('_', "-");
    let mut words = words(&text);
    match words.next().unwrap_or_default() {
        "pancakes" => {
            job.run(&exactly(words, "the pancakes").and_then(|[n]| Ok(Pancakes::new(n)?))?)
        }
        "hanoi" => job.run(&exactly(words, "the discs").and_then(|[n]| Ok(Hanoi::new(n)?))?),
        "tiles" | "sliding-tiles" => {
            let sides =
                words.flat_map(|word| word.split(['x', '×'])).filter(|side| !side.is_empty());
            let [rows, columns] = exactly(sides, "rows and columns")?;
            job.run(&SlidingTiles::new(rows, columns)?)
        }
        "two-jugs" => job.run(&exactly(words, "A B").and_then(|[a, b]| Ok(TwoJugs::new(a, b)?))?),
        "three-jugs" => {
            job.run(&exactly(words, "A B C").and_then(|[a, b, c]| Ok(ThreeJugs::new(a, b, c)?))?)
        }
        "stones" | "stone-groups" => {
            job.run(&exactly(words, "A B C").and_then(|[a, b, c]| Ok(StoneGroups::new(a, b, c)?))?)
        }
        name => bad_input(format_args!("there is no puzzle {}; --help lists them", quoted(name))),
    }
}
