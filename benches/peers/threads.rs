//! Each engine on threads, beside what two unrelated searches gain side by side.

use std::fmt::Debug;
use std::hint::black_box;

use state_space_search::puzzles::{Pancakes, SlidingTiles, TwoJugs};
use state_space_search::visited::Packed;
use state_space_search::{AStar, Bfs, Dijkstra, IdaStar, StateSpace, TwoBitBfs, from_weighted_fn};

use crate::rush_hour::{BOARDS, is_out, rush_hour};
use crate::support::{Contest, Options, count_expansions, random};

/// Each contender does the work twice. `alone` and `shared` give an answer and their expansions.
fn contest<A: PartialEq + Debug + Send>(
    name: &str,
    alone: impl Fn() -> (A, u64) + Sync,
    shared: impl Fn() -> (A, u64),
    options: &Options,
) {
    let counted = |[(first, _), (second, expansions)]: [(A, u64); 2]| {
        count_expansions(expansions);
        [first, second]
    };
    Contest::new(&format!("threads: {name}"), 0)
        .with("one thread", || counted([alone(), alone()]))
        .with("parallel", || counted([shared(), shared()]))
        .with("side by side", || {
            std::thread::scope(|scope| {
                let other = scope.spawn(&alone);
                counted([alone(), other.join().unwrap()])
            })
        })
        .run(options);
}

/// Runs `$question` on `$engine`, with `parallel` and without, `$times` times.
macro_rules! both_ways {
    ($name:expr, $times:expr, $engine:expr, |$it:ident| $question:expr, $options:expr) => {
        contest(
            $name,
            || {
                repeated($times, || {
                    let mut $it = $engine;
                    ($question, $it.stats().expansions)
                })
            },
            || {
                repeated($times, || {
                    let mut $it = $engine.parallel();
                    ($question, $it.stats().expansions)
                })
            },
            $options,
        )
    };
}

fn repeated<A>(times: usize, work: impl Fn() -> A) -> A {
    (1..times).for_each(|_| drop(black_box(work())));
    work()
}

pub fn run(options: &Options) {
    let tiles = &black_box(SlidingTiles::new(4, 4).unwrap());
    let board = tiles.board(&[14, 1, 9, 6, 4, 8, 12, 5, 7, 2, 3, 0, 10, 11, 13, 15]).unwrap();
    let (manhattan, solved) = (|it: &_| tiles.manhattan(it), |it: &_| *it == tiles.solved());
    let astar = || AStar::new(tiles, manhattan).starts([board]);
    both_ways!(
        "AStar, cheap moves",
        10,
        astar(),
        |it| it.find(solved).unwrap().map(|it| it.cost()),
        options
    );

    // Some cars are dearer to move than others.
    let jam = |board: &str| {
        rush_hour(board.as_bytes()).weighted(|from, (), to| {
            let moved = from.iter().zip(to).find(|(a, b)| a != b).map_or(0, |(a, b)| *a.min(b));
            1 + u32::from(moved % 4)
        })
    };
    let (small, large) = (jam(BOARDS[0]), jam("BBoooKCCoooKAAoLooDDoLMoooEEMoFFoGGo"));
    let cost = |path: Option<state_space_search::Path<_, _, u32>>| path.map(|it| it.cost());
    both_ways!(
        "Dijkstra, a Rush Hour board",
        10,
        Dijkstra::new(&small),
        |it| cost(it.find(is_out).unwrap()),
        options
    );
    both_ways!(
        "Dijkstra, all of an open board",
        1,
        Dijkstra::new(&large),
        |it| cost(it.find(|_| false).unwrap()),
        options
    );

    // The estimate is worked out afresh from a list of the tiles, with linear conflicts.
    let conflicts = |it: &state_space_search::puzzles::Board| {
        let cells = it.tiles();
        let line = |cells: Vec<u8>| {
            let mut longest = vec![1; cells.len()];
            (0..cells.len()).for_each(|b| {
                (0..b)
                    .filter(|&a| cells[a] < cells[b])
                    .for_each(|a| longest[b] = longest[b].max(longest[a] + 1))
            });
            2 * (cells.len() as u32 - longest.into_iter().max().unwrap_or(0))
        };
        let at_home = |n: usize, home: fn(usize) -> usize| {
            let cells = (0..16).filter(|&cell| home(cell) == n).map(|cell| cells[cell]);
            line(cells.filter(|&tile| tile != 0 && home(tile.into()) == n).collect())
        };
        tiles.manhattan(it)
            + (0..4).map(|n| at_home(n, |it| it / 4) + at_home(n, |it| it % 4)).sum::<u32>()
    };
    let harder = tiles.board(&[3, 14, 9, 11, 5, 4, 8, 2, 13, 12, 6, 7, 10, 1, 15, 0]).unwrap();
    let astar = || AStar::new(tiles, conflicts).starts([harder]);
    both_ways!(
        "AStar, a slow estimate",
        1,
        astar(),
        |it| it.find(solved).unwrap().map(|it| it.cost()),
        options
    );

    for (side, times) in [(10, 10_000), (100, 50), (1000, 1)] {
        let mut random = random(7);
        let costs = Vec::from_iter((0..side * side).map(|_| 1 + random(9) as u32));
        let grid = from_weighted_fn(0_usize, |&at| {
            let next = [at + 1, at.wrapping_sub(1), at + side, at.wrapping_sub(side)];
            next.into_iter().filter_map(|to| Some((to, *costs.get(to)?)))
        });
        let name = format!("Dijkstra, cheap moves on a grid of {side} by {side}");
        both_ways!(&name, times, Dijkstra::new(&grid), |it| it.find(|_| false).unwrap(), options);
    }

    let pancakes = black_box(Pancakes::new(10).unwrap());
    both_ways!(
        "Bfs, packed integers",
        1,
        Bfs::new(&pancakes).visited(Packed::new()),
        |it| it.census().unwrap(),
        options
    );
    both_ways!("Bfs, integers", 1, Bfs::new(&pancakes), |it| it.census().unwrap(), options);
    let table = || TwoBitBfs::new(&pancakes).look_backwards();
    both_ways!("TwoBitBfs, a table", 1, table(), |it| it.cost_table().unwrap(), options);
    let jugs = black_box(TwoJugs::new(99_991, 100_000).unwrap());
    both_ways!("Bfs, narrow layers", 1, Bfs::new(&jugs), |it| it.census().unwrap(), options);
    let protocol = crate::closures::two_phase_commit_space(7);
    both_ways!(
        "Bfs, structs that own heap memory",
        1,
        Bfs::new(&protocol),
        |it| it.census().unwrap(),
        options
    );

    // This comes last, since with glibc the blocks that its threads pass on slow down later contests. See
    // "Two threads" in docs/performance.md.
    let far = tiles.board(&[14, 13, 15, 7, 11, 12, 9, 5, 6, 0, 2, 1, 4, 8, 10, 3]).unwrap();
    let ida = || IdaStar::new(tiles, manhattan).starts([far]).max_cost(53);
    both_ways!("IdaStar, a whole tree", 1, ida(), |it| it.find(solved).unwrap(), options);
}
