//! Classic puzzles, written as any user's space would be.
//!
//! | Puzzle | Question | States |
//! |---|---|---|
//! | [`TwoJugs`] | the fewest moves to two given amounts | up to 2(a + b) |
//! | [`ThreeJugs`] | what the third jug can hold while the first is empty | up to 6(c + 1) |
//! | [`StoneGroups`] | whether three groups can become equal | up to total²/2 |
//! | [`SlidingTiles`] | the fewest slides that order a board | cells!/2 |
//! | [`Pancakes`] | the fewest flips that sort a stack | n! |
//! | [`Hanoi`] | the fewest moves that shift a tower, with four pegs | 4ⁿ |
//!
//! Every move costs 1. A state belongs to the puzzle that made it; given to a puzzle of another
//! size it means nothing.

// Methods that run an engine are `#[inline]`, so that only a program that calls one compiles that engine.

mod hanoi;
mod pancakes;
mod permutation;
mod sliding_tiles;
mod stone_groups;
mod three_jugs;
mod tile_tables;
mod two_jugs;

use core::fmt::Display;
use core::ops::RangeInclusive;

use crate::{Error, Pack, Rank, Result, Unrank, Weighted};

pub use hanoi::{DiscMove, Hanoi, Towers};
pub use pancakes::{Flip, Pancakes, Stack};
pub use sliding_tiles::{Board, Slide, SlidingTiles};
pub use stone_groups::{StoneGroups, StoneMove, Stones};
pub use three_jugs::{Pour, ThreeJugs, ThreeLevels};
pub use tile_tables::TileTables;
pub use two_jugs::{JugMove, TwoJugs, TwoLevels};

/// Makes every move of a puzzle cost 1.
macro_rules! unit_costs {
    ($($puzzle:ty),*) => {$(
        impl Weighted for $puzzle {
            type Cost = u32;

            #[inline]
            fn cost(&self, _: &Self::State, _: &Self::Action, _: &Self::State) -> u32 {
                1
            }
        }
    )*};
}
unit_costs!(TwoJugs, ThreeJugs, StoneGroups, SlidingTiles, Pancakes, Hanoi);

/// Makes the key of a state its rank, for puzzles that have fewer than 2³² ranks.
macro_rules! ranks_as_keys {
    ($($puzzle:ty),*) => {$(
        impl Pack for $puzzle {
            type Key = u32;

            #[inline]
            fn pack(&self, state: &Self::State) -> u32 {
                self.rank(state) as u32
            }

            #[inline]
            fn unpack(&self, key: u32) -> Self::State {
                self.unrank(key.into())
            }

            fn key_bits(&self) -> u32 {
                self.rank_count().ilog2() + 1
            }
        }
    )*};
}
ranks_as_keys!(TwoJugs, ThreeJugs, StoneGroups);

/// Every state that these puzzles make can be solved.
fn foreign_state() -> Error {
    Error::invalid("this state comes from a puzzle of another size")
}

/// Refuses a size outside its range.
fn require<T: PartialOrd + Display>(what: &str, value: T, range: RangeInclusive<T>) -> Result<()> {
    let (least, most) = (range.start(), range.end());
    if range.contains(&value) {
        return Ok(());
    }
    Err(Error::invalid(format_args!("{what} is {value}, but must be from {least} to {most}")))
}

/// The name of a jug, a group or a peg.
fn letter(index: u8) -> char {
    char::from(b'A'.wrapping_add(index))
}
