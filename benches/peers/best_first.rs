//! Contests of Dijkstra, A* and IDA*.

use std::hint::black_box;

use pathfinding::prelude::{astar, dijkstra, idastar};
use state_space_search::puzzles::{Board, SlidingTiles};
use state_space_search::{AStar, Dijkstra, IdaStar, Rank, Scratch, StateSpace, Weighted};

use crate::common::priced;
use crate::support::{Contest, Options, random};

const SIDE: u32 = 512;

type Cell = (u32, u32);

pub fn run(options: &Options) {
    for (size, cheapest, dearest) in [("small", 1, 9), ("large", 1_000_000, 9_000_000)] {
        across(&Maze::new(cheapest, dearest), size, options);
    }
    short_queries(&Maze::new(1, 9), options);
    fifteen(options);
}

/// A grid where a fifth of the cells are walls and the others cost something to enter.
struct Maze {
    /// Zero for a wall.
    costs: Vec<u32>,
    cheapest: u64,
}

impl Maze {
    fn new(cheapest: u64, dearest: u64) -> Self {
        let mut random = random(1);
        let cost = |cell: u32| {
            let on_edge = [cell / SIDE, cell % SIDE].iter().any(|&n| n == 0 || n == SIDE - 1);
            let (wall, cost) = (random(5) == 0, cheapest + random(dearest - cheapest + 1));
            if wall && !on_edge { 0 } else { cost as u32 }
        };
        Self { costs: (0..SIDE * SIDE).map(cost).collect(), cheapest }
    }

    fn cost_of(&self, (x, y): Cell) -> u64 {
        if x < SIDE && y < SIDE { self.costs[(y * SIDE + x) as usize].into() } else { 0 }
    }

    fn estimate(&self, from: Cell, to: Cell) -> u64 {
        self.cheapest * u64::from(from.0.abs_diff(to.0) + from.1.abs_diff(to.1))
    }
}

impl StateSpace for Maze {
    type State = Cell;
    type Action = ();

    fn starts(&self) -> impl IntoIterator<Item = Cell> {
        [(0, 0)]
    }

    fn successors(&self, &(x, y): &Cell, mut emit: impl FnMut((), Cell)) {
        for next in [(x + 1, y), (x, y + 1), (x.wrapping_sub(1), y), (x, y.wrapping_sub(1))] {
            if self.cost_of(next) != 0 {
                emit((), next);
            }
        }
    }
}

impl Weighted for Maze {
    type Cost = u64;

    fn cost(&self, _: &Cell, (): &(), &to: &Cell) -> u64 {
        self.cost_of(to)
    }
}

impl Rank for Maze {
    fn rank_count(&self) -> u64 {
        (SIDE * SIDE).into()
    }

    fn rank(&self, &(x, y): &Cell) -> u64 {
        (y * SIDE + x).into()
    }
}

fn across(maze: &Maze, size: &str, options: &Options) {
    let end = black_box((SIDE - 1, SIDE - 1));
    let (goal, estimate) = (|&at: &Cell| at == end, |&at: &Cell| maze.estimate(at, end));
    Contest::new(&format!("Dijkstra on a maze, {size} costs"), 0)
        .with("pathfinding", || dijkstra(&(0, 0), |at| priced::<_, 4>(maze, at), goal).unwrap().1)
        .with("Dijkstra", || Dijkstra::new(maze).find(goal).unwrap().unwrap().cost())
        .with("dense", || Dijkstra::new(maze).dense().find(goal).unwrap().unwrap().cost())
        .run(options);
    Contest::new(&format!("AStar on a maze, {size} costs"), 0)
        .with("pathfinding", || {
            astar(&(0, 0), |at| priced::<_, 4>(maze, at), estimate, goal).unwrap().1
        })
        .with("AStar", || AStar::new(maze, estimate).find(goal).unwrap().unwrap().cost())
        .with("dense", || AStar::new(maze, estimate).dense().find(goal).unwrap().unwrap().cost())
        .run(options);
}

/// Trips of up to ten cells each way, between cells that are connected.
fn short_queries(maze: &Maze, options: &Options) {
    let connected = Dijkstra::new(maze).distances().unwrap();
    let mut random = random(2);
    let trips = std::iter::repeat_with(|| {
        let (x, y) = (random(SIDE.into()) as u32, random(SIDE.into()) as u32);
        let mut near = |n: u32| (n + random(21) as u32).wrapping_sub(10);
        [(x, y), (near(x), near(y))]
    });
    let trips: Vec<_> = trips
        .filter(|ends| ends.iter().all(|end| connected.get(end).is_some()))
        .take(10_000)
        .collect();

    let peer = |&[from, to]: &[Cell; 2]| {
        astar(&from, |at| priced::<_, 4>(maze, at), |&at| maze.estimate(at, to), |&at| at == to)
            .unwrap()
            .1
    };
    let mut scratch = Scratch::new();
    let mut ours = |&[from, to]: &[Cell; 2]| {
        let astar = AStar::new(maze, |&at| maze.estimate(at, to)).dense().scratch(&mut scratch);
        astar.starts([from]).find(|&at| at == to).unwrap().unwrap().cost()
    };
    Contest::new("10,000 short AStar queries", 0)
        .with("pathfinding", || trips.iter().map(peer).sum::<u64>())
        .with("dense, scratch", || trips.iter().map(&mut ours).sum())
        .run(options);
}

/// Boards made by random walks of `steps` moves that never turn straight back.
fn scrambled(tiles: &SlidingTiles, count: usize, steps: usize) -> Vec<Board> {
    let mut random = random(3);
    let walk = |_| {
        let step = |(last, board), _| {
            let mut options = priced::<_, 4>(tiles, &board);
            options.retain(|option| option.0 != last);
            (board, options[random(options.len() as u64) as usize].0)
        };
        (0..steps).fold((tiles.solved(), tiles.solved()), step).1
    };
    (0..count).map(walk).collect()
}

fn fifteen(options: &Options) {
    let tiles = &black_box(SlidingTiles::new(4, 4).unwrap());
    let (next, estimate) =
        (|board: &Board| priced::<_, 4>(tiles, board), |board: &Board| tiles.manhattan(board));
    let solved = tiles.solved();
    let goal = |&board: &Board| board == solved;
    let boards = scrambled(tiles, 40, 50);
    let each =
        |solve: &dyn Fn(Board) -> u32| boards.iter().map(|&board| solve(board)).collect::<Vec<_>>();

    Contest::new("AStar on 40 easy 15-puzzles", 0)
        .with("pathfinding", || each(&|board| astar(&board, next, estimate, goal).unwrap().1))
        .with("AStar", || {
            each(&|board| {
                AStar::new(tiles, estimate).starts([board]).find(goal).unwrap().unwrap().cost()
            })
        })
        .run(options);
    Contest::new("IdaStar on 40 easy 15-puzzles", 0)
        .with("pathfinding", || each(&|board| idastar(&board, next, estimate, goal).unwrap().1))
        .with("IdaStar", || {
            each(&|board| {
                IdaStar::new(tiles, estimate).starts([board]).find(goal).unwrap().unwrap().cost()
            })
        })
        .run(options);
}
