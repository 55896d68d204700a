//! Contests of breadth-first search.

use std::collections::VecDeque;
use std::hint::black_box;

use hashbrown::{HashMap, HashSet};
use pathfinding::prelude::{bfs, bfs_reach};
use state_space_search::puzzles::{Hanoi, Pancakes, SlidingTiles, TwoJugs};
use state_space_search::visited::{BitSet, Hashed, Packed};
use state_space_search::{Bfs, Pack, Rank, StateSpace, VisitedSet, from_fn};

use crate::common::successors;
use crate::support::{Contest, Options};

pub fn run(options: &Options) {
    let pancakes = black_box(Pancakes::new(11).unwrap());
    every_set::<_, 10>("census of 11 pancakes", &pancakes, 39_916_800).run(options);
    let hanoi = black_box(Hanoi::new(12).unwrap());
    every_set::<_, 6>("census of Hanoi, 12 discs", &hanoi, 1 << 24).run(options);
    let tiles = black_box(SlidingTiles::new(2, 5).unwrap());
    every_set::<_, 3>("census of 2x5 tiles", &tiles, 1_814_400).run(options);
    last_layer(options);
    no_way(options);
    heap_states(options);
    tiny(options);
}

fn start<S: StateSpace>(space: &S) -> S::State {
    space.starts().into_iter().next().unwrap()
}

fn count<S: StateSpace>(space: &S, set: impl VisitedSet<S>) -> u64 {
    Bfs::new(space).visited(set).census().unwrap().total()
}

fn plain_count<S: StateSpace>(space: &S) -> u64 {
    let mut seen: HashSet<_> = HashSet::from([start(space)]);
    let mut queue = VecDeque::from([start(space)]);
    while let Some(state) = queue.pop_front() {
        space.successors(&state, |_, next| {
            if !seen.contains(&next) {
                seen.insert(next.clone());
                queue.push_back(next);
            }
        });
    }
    seen.len() as u64
}

fn plain_find<S: StateSpace>(space: &S, goal: impl Fn(&S::State) -> bool) -> Option<usize> {
    let mut parents: HashMap<_, _> = HashMap::from([(start(space), start(space))]);
    let mut queue = VecDeque::from([start(space)]);
    let mut found = Some(start(space)).filter(&goal);
    while found.is_none() {
        let state = queue.pop_front()?;
        space.successors(&state, |_, next| {
            if !parents.contains_key(&next) {
                parents.insert(next.clone(), state.clone());
                if goal(&next) {
                    found = Some(next.clone());
                }
                queue.push_back(next);
            }
        });
    }
    let back = |state: &S::State| Some(parents[state].clone()).filter(|parent| parent != state);
    Some(std::iter::successors(found, back).collect::<Vec<_>>().len() - 1)
}

fn census<'a, S: StateSpace, const MOST: usize>(
    name: &str,
    space: &'a S,
    states: u64,
) -> Contest<'a, u64> {
    let next = |state: &S::State| successors::<S, MOST>(space, state);
    Contest::new(name, states)
        .with("pathfinding", move || bfs_reach(start(space), next).count() as u64)
        .with("plain loop", || plain_count(space))
        .with("Hashed", || count(space, Hashed::new()))
}

fn every_set<'a, S: Pack + Rank, const MOST: usize>(
    name: &str,
    space: &'a S,
    states: u64,
) -> Contest<'a, u64> {
    census::<S, MOST>(name, space, states)
        .with("Packed", || count(space, Packed::new()))
        .with("BitSet", || count(space, BitSet::new()))
}

/// Each contender searches `repeats` times.
fn find<'a, S: StateSpace, const MOST: usize>(
    name: &str,
    (space, states): (&'a S, u64),
    repeats: usize,
    goal: impl Fn(&S::State) -> bool + Copy + 'a,
) -> Contest<'a, Option<usize>> {
    let peer =
        move |space: &S| bfs(&start(space), |state| successors::<S, MOST>(space, state), goal);
    let ours = move |space: &S| Bfs::new(space).find(goal).unwrap();
    Contest::new(name, states)
        .with("pathfinding", move || {
            repeat(repeats, || peer(black_box(space)).map(|path| path.len() - 1))
        })
        .with("plain loop", move || repeat(repeats, || plain_find(black_box(space), goal)))
        .with("Hashed", move || repeat(repeats, || ours(black_box(space)).map(|path| path.len())))
}

fn repeat<A>(times: usize, work: impl Fn() -> A) -> A {
    (1..times).for_each(|_| drop(black_box(work())));
    work()
}

fn last_layer(options: &Options) {
    let name = "find, to the last layer of 10 pancakes";
    if options.wants(name) {
        let pancakes = black_box(Pancakes::new(10).unwrap());
        let last = Bfs::new(&pancakes).reachable().unwrap().pop().unwrap();
        let depth = || Some(Bfs::new(&pancakes).census().unwrap().layers().len() - 1);
        find::<_, 9>(name, (&pancakes, 3_628_800), 1, move |&stack| stack == last)
            .with("Hashed, census", depth)
            .run(options);
    }
}

fn no_way(options: &Options) {
    let jugs = black_box(TwoJugs::new(99_991, 100_000).unwrap());
    let target = black_box([1, 1]);
    let goal = move |levels: &<TwoJugs as StateSpace>::State| levels.amounts() == target;
    let ours = || Bfs::new(&jugs).visited(BitSet::new()).find(goal).unwrap().map(|path| path.len());
    find::<_, 6>("two jugs, find with no way", (&jugs, jugs.rank_count()), 1, goal)
        .with("BitSet", ours)
        .run(options);
}

fn heap_states(options: &Options) {
    let words = crate::support::words();
    let name = "half a million Vec<u8> states";
    census::<_, 6>(&format!("{name}, census"), &words, 531_441).run(options);
    find::<_, 6>(&format!("{name}, find"), (&words, 531_441), 1, |word| word == &[8; 6])
        .run(options);
}

fn tiny(options: &Options) {
    let jugs = TwoJugs::new(2, 3).unwrap();
    let name = "ten states, 100,000 times";
    let goal = |levels: &<TwoJugs as StateSpace>::State| levels.amounts() == [1, 0];
    find::<_, 6>(&format!("{name}: jugs"), (&jugs, 0), 100_000, goal).run(options);
    let chain = from_fn(0_u32, |&n| [(n + 1) % 10, n * 2 % 10]);
    find::<_, 2>(&format!("{name}: numbers"), (&chain, 0), 100_000, |&n| n == 9).run(options);
}
