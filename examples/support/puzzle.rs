//! Choosing a built-in puzzle by name.

use state_space_search::puzzles::{Hanoi, Pancakes, SlidingTiles, StoneGroups, ThreeJugs, TwoJugs};
use state_space_search::{Pack, Undirected, Unrank};

use super::input::{Span, quoted, words};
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
pub trait Job: Sized {
    fn run<S: Pack<State: Send + Sync> + Unrank + Sync>(self, space: &S) -> Outcome;

    /// Takes the place of `run` for a puzzle whose moves can be undone.
    fn run_undirected<S>(self, space: &S) -> Outcome
    where
        S: Pack<State: Send + Sync> + Unrank + Undirected + Sync,
    {
        self.run(space)
    }
}

/// Runs `job` on the puzzle that `text` describes.
pub fn dispatch(text: &str, job: impl Job) -> Outcome {
    let text = text.to_lowercase().replace('_', "-");
    let name = words(&text).next().unwrap_or_default();
    let sizes = Span::new(text.split_once(name).unwrap_or_default().1);
    match name {
        "pancakes" => job.run_undirected(&Pancakes::new(sizes.exactly::<1>("the pancakes")?[0])?),
        "hanoi" => job.run_undirected(&Hanoi::new(sizes.exactly::<1>("the discs")?[0])?),
        "tiles" | "sliding-tiles" => {
            let sides = sizes.text.replace(['x', '×'], " ");
            let [rows, columns] = Span::new(&sides).exactly("rows and columns")?;
            job.run_undirected(&SlidingTiles::new(rows, columns)?)
        }
        "two-jugs" => job.run(&sizes.exactly("A B").and_then(|[a, b]| Ok(TwoJugs::new(a, b)?))?),
        "three-jugs" => {
            job.run(&sizes.exactly("A B C").and_then(|[a, b, c]| Ok(ThreeJugs::new(a, b, c)?))?)
        }
        "stones" | "stone-groups" => {
            job.run(&sizes.exactly("A B C").and_then(|[a, b, c]| Ok(StoneGroups::new(a, b, c)?))?)
        }
        name => bad_input(format_args!("there is no puzzle {}; --help lists them", quoted(name))),
    }
}
