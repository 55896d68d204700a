//! `BellmanFord` against `pathfinding`'s `bellman_ford`.

use pathfinding::directed::bellman_ford::bellman_ford;
use state_space_search::{BellmanFord, ErrorKind, from_weighted_fn};

use crate::support::{Contest, Options, random};

/// The target and the cost of each move out of each state.
type Moves = Vec<Vec<(u32, i64)>>;

/// Each move costs up to 20 and its rise, so many are negative but no cycle is.
fn hills<I: IntoIterator<Item = u32>>(states: u32, mut targets: impl FnMut(u32) -> I) -> Moves {
    let mut random = random(4);
    let heights = Vec::from_iter((0..states).map(|_| random(40) as i64));
    let moves = (0..states).map(|from| {
        let rise = |to: u32| heights[to as usize] - heights[from as usize];
        targets(from).into_iter().map(|to| (to, 1 + random(20) as i64 + rise(to))).collect()
    });
    moves.collect()
}

fn grid(side: u32) -> Moves {
    hills(side * side, |at| {
        let (x, y) = (at % side, at / side);
        let all = [(x + 1, y), (x, y + 1), (x.wrapping_sub(1), y), (x, y.wrapping_sub(1))];
        all.into_iter().filter(move |&(x, y)| x < side && y < side).map(move |(x, y)| y * side + x)
    })
}

fn scattered(states: u32) -> Moves {
    let mut random = random(5);
    hills(states, |at| {
        [(at + 1) % states].into_iter().chain([(); 3].map(|()| random(states.into()) as u32))
    })
}

/// The answer is the cost to the last state, or `None` for a negative cycle.
fn contest(name: &str, moves: &Moves, options: &Options) {
    let (successors, is_last) = (
        |&at: &u32| moves[at as usize].iter().copied(),
        |&at: &u32| at as usize == moves.len() - 1,
    );
    Contest::new(&format!("negative costs: {name}"), moves.len() as u64)
        .with("pathfinding", || bellman_ford(&0, successors, is_last).ok().map(|it| it.unwrap().1))
        .with("BellmanFord", || {
            match BellmanFord::new(&from_weighted_fn(0, successors)).find(is_last) {
                Err(error) if error.kind() == ErrorKind::NegativeCycle => None,
                path => Some(path.unwrap().unwrap().cost()),
            }
        })
        .run(options);
}

pub fn run(options: &Options) {
    contest("a grid of 30 by 30", &grid(30), options);
    contest("a grid of 300 by 300", &grid(300), options);
    contest("1,000 scattered states", &scattered(1000), options);
    contest("200,000 scattered states", &scattered(200_000), options);
    let mut with_cycle = grid(100);
    with_cycle[5050][0].1 = -100;
    contest("a negative cycle in a grid of 100 by 100", &with_cycle, options);
}
