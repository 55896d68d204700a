//! The questions other than one best path, each against its counterpart.

use std::hint::black_box;

use pathfinding::prelude::{count_paths, strongly_connected_components_from, topological_sort};
use state_space_search::puzzles::SlidingTiles;
use state_space_search::{Beam, Bfs, BranchAndBound, Dfs, Dijkstra, from_fn};

use crate::support::{Contest, Options, random};

pub fn run(options: &Options) {
    depth_first(options);
    all_paths(options);
    beam(options);
    knapsack(options);
}

type Cell = (u32, u32);

/// The moves right and down on a grid.
fn onwards(
    width: u32,
    height: u32,
) -> impl Fn(&Cell) -> std::iter::Flatten<std::array::IntoIter<Option<Cell>, 2>> + Copy {
    move |&(x, y)| {
        [(x + 1 < width).then_some((x + 1, y)), (y + 1 < height).then_some((x, y + 1))]
            .into_iter()
            .flatten()
    }
}

fn depth_first(options: &Options) {
    let size = black_box(1_000_003_u64);
    let scattered = |&n: &u64| [(n * n + 1) % size, (7 * n + 3) % (size - 1000)];
    Contest::new("strong_components of a scattered graph", 0)
        .with("pathfinding", || strongly_connected_components_from(&0, scattered).len())
        .with("Dfs", || Dfs::new(&from_fn(0, scattered)).strong_components().unwrap().len())
        .run(options);
    let square = onwards(black_box(1000), 1000);
    let grid = from_fn((0, 0), square);
    Contest::new("strong_components of a grid", 0)
        .with("pathfinding", || strongly_connected_components_from(&(0, 0), square).len())
        .with("Dfs", || Dfs::new(&grid).strong_components().unwrap().len())
        .run(options);
    Contest::new("find_cycle on a grid with none", 0)
        .with("pathfinding", || topological_sort(&[(0, 0)], square).is_err())
        .with("Dfs", || Dfs::new(&grid).find_cycle().unwrap().is_some())
        .run(options);
    // Narrow, so that the count fits the peer's `usize`.
    let (strip, goal) = (onwards(black_box(4), 250_000), |&at: &Cell| at == (3, 249_999));
    Contest::new("count_paths on a grid", 0)
        .with("pathfinding", || count_paths((0, 0), strip, goal) as u128)
        .with("Dfs", || Dfs::new(&from_fn((0, 0), strip)).count_paths(goal).unwrap().unwrap())
        .run(options);
}

/// The first contender searches just as the second does, but has no goal and so builds no answer.
fn all_paths(options: &Options) {
    let grid = from_fn((0, 0), onwards(black_box(2000), 2000));
    let to = |end: Cell| move |&at: &Cell| at == end;
    let (nowhere, corner) = (to((2000, 2000)), to((1999, 1999)));
    Contest::new("all_paths on a 2000x2000 grid: Bfs", 0)
        .with("search alone", || Bfs::new(&grid).all_paths(nowhere).unwrap().is_none())
        .with("with the answer", || Bfs::new(&grid).all_paths(corner).unwrap().is_some())
        .run(options);
    Contest::new("all_paths on a 2000x2000 grid: Dijkstra", 0)
        .with("search alone", || Dijkstra::new(&grid).all_paths(nowhere).unwrap().is_none())
        .with("with the answer", || Dijkstra::new(&grid).all_paths(corner).unwrap().is_some())
        .run(options);
}

/// Equal times mean that time is linear in the width.
fn beam(options: &Options) {
    let tiles = SlidingTiles::new(4, 4).unwrap();
    let board = tiles.board(&[14, 13, 15, 7, 11, 12, 9, 5, 6, 0, 2, 1, 4, 8, 10, 3]).unwrap();
    let solve = |width| {
        let mut beam = Beam::new(&tiles, width, |it| tiles.manhattan(it)).starts([board]);
        black_box(beam.find(|&it| it == tiles.solved()).unwrap().unwrap());
        crate::support::count_expansions(beam.stats().expansions);
    };
    Contest::new("Beam by width", 0)
        .with("100,000 wide, ten times", || (0..10).for_each(|_| solve(100_000)))
        .with("a million wide", || solve(1_000_000))
        .run(options);
}

/// The next item to decide on, and the weight and value so far.
type Load = (usize, u32, u32);

fn knapsack(options: &Options) {
    let mut random = random(5);
    let items: Vec<(u32, u32)> =
        (0..30).map(|_| (20 + random(80) as u32, 20 + random(80) as u32)).collect();
    let capacity = items.iter().map(|item| item.0).sum::<u32>() / 3;
    let left: Vec<u32> =
        (0..=30).map(|next| items[next..].iter().map(|item| item.1).sum()).collect();
    let bound = |&(next, _, value): &Load| value + left[next];
    let choices = |&(next, weight, value): &Load| {
        let item = items.get(next);
        let taken = item.map(|item| (next + 1, weight + item.0, value + item.1));
        taken
            .filter(|load| load.1 <= capacity)
            .into_iter()
            .chain(item.map(|_| (next + 1, weight, value)))
    };
    let space = from_fn((0, 0, 0), choices);
    Contest::new("BranchAndBound on a knapsack", 0)
        .with("stack loop", || {
            let (mut stack, mut best) = (vec![(0, 0, 0)], 0);
            while let Some(load) = stack.pop() {
                best = best.max(load.2);
                if bound(&load) > best {
                    crate::support::count_expansions(1);
                    stack.extend(choices(&load).rev());
                }
            }
            best
        })
        .with("as_tree", || {
            let mut search = BranchAndBound::new(&space, bound).as_tree();
            let best = search.maximize(|load| load.2).unwrap().end().2;
            crate::support::count_expansions(search.stats().expansions);
            best
        })
        .run(options);
}
