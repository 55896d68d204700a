//! Korf's 100 fifteen-puzzles (1985), from `korf100.tsv`: a line for each, with its number, its tiles,
//! its Manhattan distance and its fewest moves, between tabs.

use std::hint::black_box;

use pathfinding::prelude::{astar, idastar};
use state_space_search::puzzles::{Board, SlidingTiles};
use state_space_search::visited::Packed;
use state_space_search::{AStar, IdaStar, Limits, Pack, StateSpace, Weighted};

use crate::common::priced;
use crate::support::{Contest, Options, count_expansions};

/// By the expansions that `IdaStar` needs with the Manhattan distance, the fewest first.
const EASIEST: [usize; 30] = [
    79, 12, 42, 55, 97, 19, 94, 47, 93, 9, 48, 74, 30, 86, 31, 85, 73, 28, 45, 61, 95, 90, 71, 57,
    81, 78, 5, 13, 96, 58,
];

/// A board that keeps its Manhattan distance up to date, as a user would write it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Tiles {
    cells: [u8; 16],
    blank: u8,
    distance: u8,
}

fn distance(tile: u8, cell: u8) -> u8 {
    (tile / 4).abs_diff(cell / 4) + (tile % 4).abs_diff(cell % 4)
}

impl Tiles {
    fn new(cells: [u8; 16]) -> Self {
        let blank = cells.iter().position(|&tile| tile == 0).unwrap() as u8;
        let tiles = cells.into_iter().zip(0..).filter(|&(tile, _)| tile != 0);
        Self { cells, blank, distance: tiles.map(|(tile, cell)| distance(tile, cell)).sum() }
    }
}

struct Fifteen;

impl StateSpace for Fifteen {
    type State = Tiles;
    type Action = ();

    fn starts(&self) -> impl IntoIterator<Item = Tiles> {
        [Tiles::new(std::array::from_fn(|cell| cell as u8))]
    }

    fn successors(&self, now: &Tiles, mut emit: impl FnMut((), Tiles)) {
        let (row, column) = (now.blank / 4, now.blank % 4);
        for (can, step) in [(row > 0, -4), (column > 0, -1), (column < 3, 1), (row < 3, 4)] {
            if can {
                let (mut cells, blank) = (now.cells, now.blank.wrapping_add_signed(step));
                let tile = cells[usize::from(blank)];
                cells.swap(blank.into(), now.blank.into());
                let distance = now.distance + distance(tile, now.blank) - distance(tile, blank);
                emit((), Tiles { cells, blank, distance });
            }
        }
    }
}

impl Weighted for Fifteen {
    type Cost = u32;

    fn cost(&self, _: &Tiles, (): &(), _: &Tiles) -> u32 {
        1
    }
}

impl Pack for Fifteen {
    type Key = u64;

    fn pack(&self, tiles: &Tiles) -> u64 {
        tiles.cells.iter().rev().fold(0, |key, &tile| key << 4 | u64::from(tile))
    }

    fn unpack(&self, key: u64) -> Tiles {
        Tiles::new(std::array::from_fn(|cell| (key >> (4 * cell)) as u8 & 15))
    }
}

pub fn run(options: &Options) {
    let Some(text) = options.data("korf100.tsv") else { return };
    let parse = |line: &str| {
        let fields: Vec<_> = line.split('\t').collect();
        let tiles: Vec<u8> = fields[1].split(' ').map(|tile| tile.parse().unwrap()).collect();
        (tiles.try_into().unwrap(), fields[3].trim().parse().unwrap())
    };
    let boards: Vec<([u8; 16], u32)> =
        text.lines().filter(|line| !line.starts_with('#')).map(parse).collect();
    let easiest = EASIEST.map(|number| boards[number - 1].0);
    for count in [12, 20] {
        by_astar(&easiest[..count], options);
    }
    by_ida_star(&easiest, &boards, options);
    against_recursion(&easiest[..20], options);
    with_real_costs(&easiest[..4], options);
}

/// Gives the cost of an engine's path, and counts its expansions.
macro_rules! solve {
    ($engine:expr, $goal:expr) => {{
        let mut engine = $engine;
        let cost = engine.find($goal).unwrap().unwrap().cost();
        count_expansions(engine.stats().expansions);
        cost
    }};
}

fn counted<S: Weighted>(
    space: &S,
    state: &S::State,
) -> impl IntoIterator<Item = (S::State, S::Cost)> + use<S> {
    count_expansions(1);
    priced::<S, 4>(space, state)
}

fn by_astar(boards: &[[u8; 16]], options: &Options) {
    let (estimate, goal) = (|it: &Tiles| u32::from(it.distance), |it: &Tiles| it.distance == 0);
    let each = |solve: &dyn Fn(Tiles) -> u32| {
        Vec::from_iter(boards.iter().map(|&it| solve(Tiles::new(it))))
    };
    let ours = |board| AStar::new(&Fifteen, estimate).starts([board]);
    Contest::new(&format!("AStar on Korf's {} easiest", boards.len()), 0)
        .with("pathfinding", || {
            each(&|it| astar(&it, |it| counted(&Fifteen, it), estimate, goal).unwrap().1)
        })
        .with("AStar", || each(&|it| solve!(ours(it), goal)))
        .with("Packed", || each(&|it| solve!(ours(it).visited(Packed::new()), goal)))
        .run(options);
}

fn by_ida_star(easiest: &[[u8; 16]], all: &[([u8; 16], u32)], options: &Options) {
    let tiles = &black_box(SlidingTiles::new(4, 4).unwrap());
    let solved = tiles.solved();
    let (manhattan, goal) = (|it: &Board| tiles.manhattan(it), |&it: &Board| it == solved);
    let board = |cells: &[u8; 16]| tiles.board(cells).unwrap();
    let peer = |it| idastar(&board(it), |it| counted(tiles, it), manhattan, goal).unwrap().1;
    let ours = |it| solve!(IdaStar::new(tiles, manhattan).starts([board(it)]), goal);
    Contest::new("IdaStar on Korf's 20 easiest", 0)
        .with("pathfinding", || Vec::from_iter(easiest[..20].iter().map(peer)))
        .with("IdaStar", || Vec::from_iter(easiest[..20].iter().map(ours)))
        .run(options);

    Contest::new("Korf's 100 with tables, against the peer on the 30 easiest", 0)
        .with("pathfinding, 30 boards", || _ = black_box(Vec::from_iter(easiest.iter().map(peer))))
        .with("IdaStar, tables, 100 boards", || {
            let tables = tiles.tables(Limits::new(), |_| ()).unwrap();
            for (cells, moves) in all {
                let ida = IdaStar::new(tiles, |it| tables.estimate(it)).starts([board(cells)]);
                assert_eq!(solve!(ida, goal), *moves);
            }
        })
        .run(options);

    let name = "Korf's 100 with a weight of 2";
    let excess = std::cell::Cell::new(0.0);
    Contest::new(name, 0)
        .with("AStar", || {
            let ratios = all.iter().map(|(cells, moves)| {
                let astar = AStar::new(tiles, manhattan).weight(2.0).starts([board(cells)]);
                f64::from(solve!(astar, goal)) / f64::from(*moves)
            });
            excess.set(ratios.inspect(|&ratio| assert!(ratio <= 2.0)).sum::<f64>() - 100.0);
        })
        .run(options);
    if options.wants(name) {
        println!("\nThe paths are {:.1}% longer than the shortest, on average.", excess.get());
    }
}

/// A bare recursion that only refuses the way back. It gives the cost of a goal within `most`, or else the least
/// cost plus estimate that it cut off.
fn recurse(
    now: &Tiles,
    before: u8,
    (cost, most): (u32, u32),
    expansions: &mut u64,
) -> Result<u32, u32> {
    if now.distance == 0 {
        return Ok(cost);
    }
    *expansions += 1;
    let mut outcome = Err(u32::MAX);
    Fifteen.successors(now, |(), next| {
        if let (Err(least), false) = (outcome, next.blank == before) {
            outcome = match cost + 1 + u32::from(next.distance) {
                total if total > most => Err(least.min(total)),
                _ => recurse(&next, now.blank, (cost + 1, most), expansions)
                    .map_err(|it| it.min(least)),
            };
        }
    });
    outcome
}

fn against_recursion(boards: &[[u8; 16]], options: &Options) {
    let (estimate, goal) = (|it: &Tiles| u32::from(it.distance), |it: &Tiles| it.distance == 0);
    let each = |solve: &dyn Fn(Tiles) -> u32| {
        Vec::from_iter(boards.iter().map(|&it| solve(Tiles::new(it))))
    };
    let ours = |board| IdaStar::new(&Fifteen, estimate).starts([board]);
    let bare = |board: Tiles| {
        let (mut outcome, mut expansions) = (Err(board.distance.into()), 0);
        while let Err(most) = outcome {
            outcome = recurse(&board, u8::MAX, (0, most), &mut expansions);
        }
        count_expansions(expansions);
        outcome.unwrap()
    };
    Contest::new("IdaStar against a bare recursion", 0)
        .with("recursion", || each(&bare))
        .with("IdaStar", || each(&|it| solve!(ours(it), goal)))
        .with("with a table of 4 MiB", || {
            each(&|it| solve!(ours(it).transpositions(4 << 20), goal))
        })
        .run(options);
}

/// Moving tile t costs 1 + 1/(1 + t). One iteration with the best cost as its threshold is the least work.
fn with_real_costs(boards: &[[u8; 16]], options: &Options) {
    fn price(tile: u8) -> f64 {
        1.0 + 1.0 / (1.0 + f64::from(tile))
    }
    fn estimate(it: &Tiles) -> f64 {
        let tiles = it.cells.into_iter().zip(0..).filter(|&(tile, _)| tile != 0);
        tiles.map(|(tile, cell)| price(tile) * f64::from(distance(tile, cell))).sum()
    }
    fn tree(now: &Tiles, before: u8, left: f64) {
        count_expansions(1);
        Fifteen.successors(now, |(), next| {
            let left = left - price(now.cells[usize::from(next.blank)]);
            if next.blank != before && estimate(&next) <= left {
                tree(&next, now.blank, left);
            }
        });
    }
    let space = Fifteen.weighted(|from, (), to| price(from.cells[usize::from(to.blank)]));
    let goal = |it: &Tiles| it.distance == 0;
    for (board, number) in boards.iter().map(|&it| Tiles::new(it)).zip(EASIEST) {
        let name = format!("IdaStar with real costs on Korf's board {number}");
        if options.wants(&name) {
            let best =
                AStar::new(&space, estimate).starts([board]).find(goal).unwrap().unwrap().cost();
            Contest::new(&name, 0)
                .with("the tree within the best cost", || tree(&board, u8::MAX, best + 1e-9))
                .with("IdaStar", || {
                    let cost = solve!(IdaStar::new(&space, estimate).starts([board]), goal);
                    assert!((cost - best).abs() < 1e-9);
                })
                .run(options);
        }
    }
}
