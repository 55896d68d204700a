//! What each set and option gains or costs on tuples and structs. Each peer gets the very same closure.

use std::collections::VecDeque;
use std::hint::black_box;

use pathfinding::prelude::{bfs_reach, dijkstra};
#[cfg(feature = "serde")]
use state_space_search::visited::Compressed;
use state_space_search::visited::{BitSet, Packed};
use state_space_search::{Bfs, Dijkstra, Properties, StateSpace, from_fn, from_weighted_fn};

use crate::support::{Contest, Options, random};
use two_phase::{Phase, Transaction, commit_steps};

#[path = "../../examples/models/two_phase.rs"]
mod two_phase;

pub fn run(options: &Options) {
    cart(options);
    two_phase_commit(options);
    large_states(options);
    cheap_ranks(options);
}

/// Where the cart is, its heading, and how far it has gone straight.
type Cart = (i32, i32, u8, u8);

/// A cart crosses a grid of costs. It can turn at any cell, and must after three.
fn cart(options: &Options) {
    let (side, mut random) = (black_box(400), random(4));
    let grid: Vec<Vec<u32>> =
        (0..side).map(|_| (0..side).map(|_| 1 + random(9) as u32).collect()).collect();
    let grid = &grid;
    let moves = move |&(x, y, heading, run): &Cart| {
        [0, 1, 3].into_iter().filter_map(move |turn| {
            let (heading, run) = ((heading + turn) % 4, if turn == 0 { run + 1 } else { 1 });
            let (dx, dy) = [(1, 0), (0, 1), (-1, 0), (0, -1)][usize::from(heading)];
            let cost = *grid.get((y + dy) as usize)?.get((x + dx) as usize)?;
            (run <= 3).then_some(((x + dx, y + dy, heading, run), cost))
        })
    };
    let (start, goal) = ((0, 0, 0, 0), |at: &Cart| (at.0, at.1) == (side - 1, side - 1));
    let space = from_weighted_fn(start, moves);
    let ranged = space.within((0..side, 0..side, 0..4, 0..=3));
    let by_hand = space.ranked(16 * (side * side) as u64, |&(x, y, heading, run)| {
        ((x * side + y) as u64 * 4 + u64::from(heading)) * 4 + u64::from(run)
    });
    let mut engine = Dijkstra::new(&space);
    let name = "Dijkstra over tuples (x, y, heading, run)";
    let states =
        if options.wants(name) { engine.find(goal).map(|_| engine.stats().states) } else { Ok(0) };
    Contest::new(name, states.unwrap())
        .with("pathfinding", || dijkstra(&start, moves, goal).unwrap().1)
        .with("Dijkstra", || Dijkstra::new(&space).find(goal).unwrap().unwrap().cost())
        .with("Within, dense", || {
            Dijkstra::new(&ranged).dense().find(goal).unwrap().unwrap().cost()
        })
        .run(options);
    Contest::new("within against a rank by hand", 0)
        .with("by hand", || Dijkstra::new(&by_hand).dense().find(goal).unwrap().unwrap().cost())
        .with("within", || Dijkstra::new(&ranged).dense().find(goal).unwrap().unwrap().cost())
        .run(options);
    Contest::new("advance in slices of 1,000", 0)
        .with("find", || Dijkstra::new(&space).find(goal).unwrap().unwrap().cost())
        .with("advance", || {
            let mut engine = Dijkstra::new(&space);
            engine.begin().unwrap();
            loop {
                if let std::task::Poll::Ready(path) = engine.advance(goal, 1000).unwrap() {
                    break path.unwrap().cost();
                }
            }
        })
        .run(options);

    let steps = |at: &Cart| moves(at).map(|(next, _)| next);
    Contest::new("Bfs over tuples (x, y, heading, run)", 0)
        .with("pathfinding", || bfs_reach(start, steps).count() as u64)
        .with("Hashed", || Bfs::new(&space).census().unwrap().total())
        .with("Packed", || Bfs::new(&ranged).visited(Packed::new()).census().unwrap().total())
        .with("BitSet", || Bfs::new(&ranged).visited(BitSet::new()).census().unwrap().total())
        .run(options);
}

pub fn two_phase_commit_space(
    managers: usize,
) -> impl StateSpace<State = Transaction, Action = ()> + Sync {
    from_fn(Transaction::new(managers), commit_steps)
}

fn two_phase_commit(options: &Options) {
    let (space, states) = (two_phase_commit_space(8), 6_u64.pow(8) + 4_u64.pow(8) + 256);
    let contest = Contest::new("Bfs over structs (two-phase commit)", states)
        .with("pathfinding", || bfs_reach(Transaction::new(8), commit_steps).count() as u64)
        .with("Hashed", || Bfs::new(&space).census().unwrap().total());
    #[cfg(feature = "serde")]
    let contest = contest.with("Compressed", || {
        Bfs::new(&space).visited(Compressed::new()).census().unwrap().total()
    });
    contest.run(options);

    let space = two_phase_commit_space(7);
    let has = |state: &Transaction, phase| state.managers.contains(&phase);
    let disagrees =
        |state: &Transaction| has(state, Phase::Committed) && has(state, Phase::Aborted);
    Contest::new("verify against find: a protocol", 0)
        .with("find", || Bfs::new(&space).find(disagrees).unwrap().is_none())
        .with("verify", || {
            let properties = Properties::new()
                .always("agreement", |state| !disagrees(state))
                .always("no early commit", |state| {
                    !has(state, Phase::Committed) || state.coordinator == Phase::Committed
                })
                .sometimes("commit", |state| has(state, Phase::Committed))
                .no_deadlock(|_| false);
            Bfs::new(&space).verify(properties).unwrap().holds()
        })
        .run(options);
}

/// 240 cells, of which six pairs count together from 0 to 9.
fn large_states(options: &Options) {
    let turn = |cells: &Vec<u8>| {
        let turn = |wheel: usize| {
            let mut next = cells.clone();
            next[37 * wheel] = (next[37 * wheel] + 1) % 10;
            next[239 - 11 * wheel] = 3 * next[37 * wheel];
            next
        };
        (0..6).map(turn).collect::<Vec<_>>()
    };
    let start =
        Vec::from_iter((0..240).map(|n| if n % 37 == 0 || (239 - n) % 11 == 0 { 0 } else { n }));
    let space = from_fn(start.clone(), turn);
    let contest = Contest::new("Bfs over states of 240 bytes", 1_000_000)
        .with("pathfinding", || bfs_reach(start.clone(), turn).count() as u64)
        .with("Hashed", || Bfs::new(&space).census().unwrap().total());
    #[cfg(feature = "serde")]
    let contest = contest.with("Compressed", || {
        Bfs::new(&space).visited(Compressed::new()).census().unwrap().total()
    });
    contest.run(options);
}

/// The whole job of a bare loop is a queue and a bit for each number.
fn bare_count<const MOVES: usize>(size: u32, next: impl Fn(&u32) -> [u32; MOVES]) -> u64 {
    let (mut seen, mut queue, mut count) =
        (vec![0_u64; size as usize / 64], VecDeque::from([0]), 1);
    seen[0] = 1;
    while let Some(n) = queue.pop_front() {
        for next in next(&n) {
            let (word, bit) = (&mut seen[next as usize / 64], 1 << (next % 64));
            if *word & bit == 0 {
                *word |= bit;
                count += 1;
                queue.push_back(next);
            }
        }
    }
    count
}

fn cheap_ranks(options: &Options) {
    const SIZE: u32 = 1 << 25;
    fn contest<const MOVES: usize>(
        name: &str,
        next: impl Fn(&u32) -> [u32; MOVES] + Copy,
        options: &Options,
    ) {
        let space = from_fn(0, next).ranked(SIZE.into(), |&n| n.into());
        Contest::new(&format!("BitSet against a bare loop: {name}"), SIZE.into())
            .with("bare loop", || bare_count(SIZE, next))
            .with("BitSet", || Bfs::new(&space).visited(BitSet::new()).census().unwrap().total())
            .run(options);
    }
    contest("arithmetic", |&n| [n + 1, 2 * n, 3 * n + 7].map(|n| n % SIZE), options);
    contest(
        "a torus",
        |&n| [1, SIZE - 1, 5793, SIZE - 5793].map(|step| (n + step) % SIZE),
        options,
    );

    let space = from_fn(0_u32, |&n| [n + 1, 2 * n, 3 * n + 7].map(|n| n % (1 << 22)));
    let end = black_box(u32::MAX);
    Contest::new("verify against find: numbers", 0)
        .with("find", || Bfs::new(&space).find(|&n| n == end).unwrap().is_none())
        .with("verify", || {
            let properties = Properties::new()
                .always("small", |&n| n != end)
                .always("not quite small", |&n| n != end - 1)
                .no_deadlock(|_| false);
            Bfs::new(&space).verify(properties).unwrap().holds()
        })
        .run(options);
}
