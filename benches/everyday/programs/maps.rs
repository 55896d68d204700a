//! Searches of maps, whose states are small tuples and structs.

use std::hint::black_box;

use super::grid::{Grid, HEADINGS, manhattan};
use super::{Work, digest};
use crate::library::{Cell, Library};
use crate::support::{count_expansions, random};

/// A small grid is searched again and again, until about this many cells have been.
const CELLS: i32 = 250_000;

/// From corner to corner.
pub fn grid_bfs<L: Library>(width: i32, height: i32) -> Work {
    let (grid, corner) = (Grid::random(width, height, 0), (width - 1, height - 1));
    Box::new(move || {
        let search = |_| L::bfs(black_box((0, 0)), |at| grid.steps(at), |&at| at == corner);
        digest((0..CELLS / (width * height)).map(search))
    })
}

/// From corner to corner.
pub fn grid_dijkstra<L: Library>(width: i32, height: i32) -> Work {
    let (grid, corner) = (Grid::random(width, height, 0), (width - 1, height - 1));
    Box::new(move || {
        let moves = |at: &Cell| grid.priced_steps(at);
        let search = |_| L::dijkstra(black_box((0, 0)), moves, |&at| at == corner);
        digest((0..CELLS / (width * height)).map(search))
    })
}

/// A game's units each walk to somewhere near. A tenth of the ground is wall, and some of the rest is mud.
pub fn short_queries<L: Library>() -> Work {
    let (grid, mut random) = (Grid::random(128, 128, 10), random(2));
    let trips = std::iter::repeat_with(|| (grid.place(&mut random), grid.place(&mut random)));
    let trips = Vec::from_iter(trips.filter(|&(from, to)| manhattan(from, to) <= 18).take(2000));
    Box::new(move || {
        let moves = |at: &Cell| {
            Vec::from_iter(grid.around(at).map(|(next, cost)| (next, if cost > 7 { 3 } else { 1 })))
        };
        digest(
            trips
                .iter()
                .map(|&(from, to)| L::astar(from, moves, |&at| manhattan(at, to), |&at| at == to)),
        )
    })
}

/// How far each of many houses is from a well. One cell in 64 has one.
pub fn nearest_wells<L: Library>() -> Work {
    let (grid, mut random) = (Grid::random(160, 160, 25), random(3));
    let houses = Vec::from_iter((0..2000).map(|_| grid.place(&mut random)));
    let wells = Vec::from_iter((0..160 * 160).map(|_| random(64) == 0));
    Box::new(move || {
        let has_well = |&(x, y): &Cell| wells[(160 * y + x) as usize];
        digest(houses.iter().map(|&house| L::bfs(house, |at| grid.steps(at), has_well)))
    })
}

/// A track of 1,829 cells winds to and fro, so the queue holds next to nothing.
pub fn corridor<L: Library>() -> Work {
    let is_track = |x, y| y % 2 == 0 || x == if y % 4 == 1 { 59 } else { 0 };
    let grid = Grid((0..59).map(|y| (0..60).map(|x| is_track(x, y).into()).collect()).collect());
    Box::new(move || {
        let search = |x| L::dijkstra((x % 60, 0), |at| grid.priced_steps(at), |&at| at == (0, 58));
        digest((0..200).map(search))
    })
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Beam {
    at: Cell,
    heading: u8,
}

/// Light enters a hall of mirrors and splitters from each cell of one side. How much is lit?
pub fn beams<L: Library>() -> Work {
    const SIDE: i32 = 110;
    let mut random = random(4);
    let mut tile = |_| *br"/\|-".get(random(36) as usize).unwrap_or(&b'.');
    let hall = Vec::from_iter((0..SIDE).map(|_| Vec::from_iter((0..SIDE).map(&mut tile))));
    Box::new(move || {
        let moves = |&Beam { at: (x, y), heading }: &Beam| {
            count_expansions(1);
            let headings: &[u8] = match (hall[y as usize][x as usize], heading) {
                (b'/', _) => &[3 - heading],
                (b'\\', _) => &[heading ^ 1],
                (b'|', 0 | 2) => &[1, 3],
                (b'-', 1 | 3) => &[0, 2],
                _ => &[heading],
            };
            let onwards = headings.iter().map(|&heading| {
                let (dx, dy) = HEADINGS[usize::from(heading)];
                Beam { at: (x + dx, y + dy), heading }
            });
            let is_inside = |n| (0..SIDE).contains(&n);
            onwards.filter(|beam| is_inside(beam.at.0) && is_inside(beam.at.1)).collect()
        };
        digest((0..SIDE).step_by(2).map(|y| {
            let mut lit = vec![false; (SIDE * SIDE) as usize];
            let light = |beam: Beam| lit[(beam.at.1 * SIDE + beam.at.0) as usize] = true;
            L::bfs_each(Beam { at: (0, y), heading: 0 }, moves, light);
            Some(lit.iter().filter(|&&is_lit| is_lit).count())
        }))
    })
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Walker {
    at: Cell,
    steps: usize,
}

/// On how many cells can a walk of exactly so many steps end, in a garden that repeats for ever?
pub fn timed_walk<L: Library>() -> Work {
    const STEPS: usize = 322;
    let garden = Grid::random(128, 128, 10);
    let start = Walker { at: garden.place(&mut random(5)), steps: 0 };
    Box::new(move || {
        let moves = |&Walker { at: (x, y), steps }: &Walker| {
            count_expansions(1);
            let cells = HEADINGS.into_iter().map(|(dx, dy)| (x + dx, y + dy));
            let is_open = |&(x, y): &Cell| garden.cost((x & 127, y & 127)).is_some();
            let open = cells.filter(|cell| steps < STEPS && is_open(cell));
            open.map(|at| Walker { at, steps: steps + 1 }).collect()
        };
        let mut ends = 0;
        L::bfs_each(start, moves, |walker| ends += u64::from(walker.steps == STEPS));
        ends
    })
}

/// A cart crosses a grid of costs. It can turn at any cell, and must after three.
pub fn cart<L: Library>() -> Work {
    let grid = Grid::random(200, 200, 0);
    Box::new(move || {
        let grid = &grid;
        let moves = |&(x, y, heading, run): &(i32, i32, u8, u8)| {
            count_expansions(1);
            [0, 1, 3].into_iter().filter_map(move |turn| {
                let (heading, run) = ((heading + turn) % 4, if turn == 0 { run + 1 } else { 1 });
                let (dx, dy) = HEADINGS[usize::from(heading)];
                let cost = grid.cost((x + dx, y + dy))?;
                (run <= 3).then_some(((x + dx, y + dy, heading, run), cost))
            })
        };
        L::dijkstra((0, 0, 0, 0), moves, |at| (at.0, at.1) == (199, 199)).unwrap().into()
    })
}
