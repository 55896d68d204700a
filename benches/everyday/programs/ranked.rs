//! Programs whose states are easily numbered. Their moves allocate nothing, as in a loop by hand.

use std::hint::black_box;

use super::grid::{Grid, HEADINGS};
use super::{Work, digest};
use crate::library::{Cell, Ranked};
use crate::support::{count_expansions, random};

const SIDE: i32 = 256;

/// A map, and the places to which a game's units are sent in turn.
fn battlefield() -> (Grid, Vec<Cell>) {
    let (grid, mut random) = (Grid::random(SIDE, SIDE, 15), random(9));
    let targets = (0..8).map(|_| grid.place(&mut random)).collect();
    (grid, targets)
}

/// Looks at each cell once.
fn read(field: impl Fn(Cell) -> Option<u32>) -> Option<u64> {
    Some(digest((0..SIDE).flat_map(|x| (0..SIDE).map(move |y| (x, y))).map(field)))
}

pub fn flow_field<R: Ranked>() -> Work {
    let (grid, targets) = battlefield();
    Box::new(move || {
        let moves = |at: &Cell| grid.around(at).map(|(next, _)| next);
        digest(targets.iter().map(|&target| read(R::steps_field(black_box(SIDE), target, moves))))
    })
}

pub fn cost_field<R: Ranked>() -> Work {
    let (grid, targets) = battlefield();
    Box::new(move || {
        let moves = |at: &Cell| grid.around(at);
        digest(targets.iter().map(|&target| read(R::cost_field(black_box(SIDE), target, moves))))
    })
}

/// Lights Out on 5 by 5: a press toggles a light and its neighbours. It has 2²³ states.
pub fn lights<R: Ranked>() -> Work {
    let presses: [u32; 25] = std::array::from_fn(|n| {
        let cells = HEADINGS.map(|(dx, dy)| (n as i32 % 5 + dx, n as i32 / 5 + dy));
        let inside = cells.into_iter().filter(|(x, y)| (0..5).contains(x) && (0..5).contains(y));
        inside.fold(1 << n, |press, (x, y)| press | 1 << (5 * y + x))
    });
    Box::new(move || {
        R::count(1 << 25, |&lights| {
            count_expansions(1);
            presses.map(|press| lights ^ press)
        })
    })
}
