//! States of 264 bytes, which are dear to copy, hash and compare, on an open square of 1,089 cells.

use std::hint::black_box;

use super::grid::{HEADINGS, manhattan};
use super::{Work, digest};
use crate::library::{Cell, Library};
use crate::support::count_expansions;

pub const CORNER: Cell = (32, 32);
pub const NOWHERE: Cell = (33, 33);
const SEARCHES: u32 = 40;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Truck {
    at: Cell,
    cargo: [u64; 32],
}

const _: () = assert!(size_of::<Truck>() == 264);

fn start() -> Truck {
    black_box(Truck { at: (0, 0), cargo: [0; 32] })
}

fn moves(truck: &Truck) -> Vec<Truck> {
    count_expansions(1);
    let mut all = Vec::with_capacity(4);
    // West and east come first, so a depth-first search sweeps the square row by row.
    for (dx, dy) in [2, 0, 3, 1].map(|heading| HEADINGS[heading]) {
        let at = (truck.at.0 + dx, truck.at.1 + dy);
        if (0..=CORNER.0).contains(&at.0) && (0..=CORNER.1).contains(&at.1) {
            all.push(Truck { at, cargo: truck.cargo });
        }
    }
    all
}

fn priced_moves(truck: &Truck) -> impl Iterator<Item = (Truck, u32)> + use<> {
    moves(truck).into_iter().map(|next| (next, 1))
}

pub fn dfs<L: Library>(end: Cell) -> Work {
    let search = move |_| Some(L::dfs(start(), moves, |truck| truck.at == end));
    Box::new(move || digest((0..SEARCHES).map(search)))
}

pub fn bfs<L: Library>() -> Work {
    let search = |_| L::bfs(start(), moves, |truck| truck.at == CORNER);
    Box::new(move || digest((0..SEARCHES).map(search)))
}

pub fn dijkstra<L: Library>() -> Work {
    let search = |_| L::dijkstra(start(), priced_moves, |truck| truck.at == CORNER);
    Box::new(move || digest((0..SEARCHES).map(search)))
}

/// The estimate is exact, so each search goes straight there and more of them are needed.
pub fn astar<L: Library>() -> Work {
    let estimate = |truck: &Truck| manhattan(truck.at, CORNER);
    let search = move |_| L::astar(start(), priced_moves, estimate, |truck| truck.at == CORNER);
    Box::new(move || digest((0..10 * SEARCHES).map(search)))
}
