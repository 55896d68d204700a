//! Puzzles whose states are plain values.

use super::grid::{Grid, manhattan};
use super::{Work, digest};
use crate::library::{Cell, Library};
use crate::support::{count_expansions, random};

/// Two buttons move a claw by different amounts, at different prices. Half of the prizes are placed
/// where it can go.
pub fn two_buttons<L: Library>() -> Work {
    let mut random = random(6);
    let mut draw = |least: u32, most: u32| least + random((most - least).into()) as u32;
    let machines = Vec::from_iter((0..40).map(|n| {
        let (a, b) = ((draw(50, 99), draw(10, 50)), (draw(10, 50), draw(50, 99)));
        let (i, j) = (draw(10, 100), draw(10, 100));
        (a, b, (i * a.0 + j * b.0 + n % 2, i * a.1 + j * b.1))
    }));
    Box::new(move || {
        digest(machines.iter().map(|&(a, b, prize)| {
            let moves = |&(x, y): &(u32, u32)| {
                count_expansions(1);
                let mut moves = vec![((x + a.0, y + a.1), 3), ((x + b.0, y + b.1), 1)];
                moves.retain(|&((x, y), _)| x <= prize.0 && y <= prize.1);
                moves
            };
            L::dijkstra((0, 0), moves, |&at| at == prize)
        }))
    })
}

/// A pad of eleven keys, and pairs of keys to go between.
fn keypad() -> (Grid, Vec<(Cell, Cell)>) {
    let (pad, mut random) =
        (Grid(vec![vec![1; 3], vec![1; 3], vec![1; 3], vec![0, 1, 1]]), random(7));
    let trips = (0..10_000).map(|_| (pad.place(&mut random), pad.place(&mut random))).collect();
    (pad, trips)
}

/// Summed over paths, this reads all of each and does not depend on their order.
fn code(path: &[Cell]) -> u64 {
    path.iter().fold(1, |code, &(x, y)| 12 * code + (3 * y + x) as u64)
}

pub fn keypad_bfs<L: Library>() -> Work {
    let (pad, trips) = keypad();
    Box::new(move || {
        digest(trips.iter().map(|&(from, to)| {
            let mut sum = 0;
            L::bfs_paths(from, |at| pad.steps(at), |&at| at == to, |path| sum += code(path));
            Some(sum)
        }))
    })
}

pub fn keypad_astar<L: Library>() -> Work {
    let (pad, trips) = keypad();
    Box::new(move || {
        digest(trips.iter().map(|&(from, to)| {
            let mut sum = 0;
            let (moves, estimate) =
                (|at: &Cell| pad.priced_steps(at), |&at: &Cell| manhattan(at, to));
            L::astar_paths(from, moves, estimate, |&at| at == to, |path| sum += code(path));
            Some(sum)
        }))
    })
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Board {
    tiles: [u8; 16],
    gap: u8,
}

/// Boards 12 and 79 of Korf's (1985) 15-puzzles.
pub fn tiles<L: Library>() -> Work {
    let boards = [
        Board { tiles: [14, 1, 9, 6, 4, 8, 12, 5, 7, 2, 3, 0, 10, 11, 13, 15], gap: 11 },
        Board { tiles: [0, 1, 9, 7, 11, 13, 5, 3, 14, 12, 4, 2, 8, 6, 10, 15], gap: 0 },
    ];
    let moves = |board: &Board| {
        count_expansions(1);
        let (gap, column) = (board.gap, board.gap % 4);
        let sides = [(column > 0, -1), (column < 3, 1), (gap >= 4, -4), (gap < 12, 4)];
        Vec::from_iter(sides.into_iter().filter(|side| side.0).map(|(_, step)| {
            let mut next = Board { tiles: board.tiles, gap: gap.wrapping_add_signed(step) };
            next.tiles.swap(gap.into(), next.gap.into());
            (next, 1)
        }))
    };
    let estimate = |board: &Board| {
        let tiles = (0_u8..).zip(board.tiles).filter(|&(_, tile)| tile != 0);
        let way = |(at, tile): (u8, u8)| (at % 4).abs_diff(tile % 4) + (at / 4).abs_diff(tile / 4);
        tiles.map(way).map(u32::from).sum()
    };
    let solved: [u8; 16] = std::array::from_fn(|n| n as u8);
    Box::new(move || {
        let solve = |board| L::astar(board, moves, estimate, |board| board.tiles == solved);
        digest(boards.clone().into_iter().map(solve))
    })
}
