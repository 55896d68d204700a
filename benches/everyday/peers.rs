//! What this crate is measured against: `pathfinding`, and loops over arrays.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::hint::black_box;

use pathfinding::prelude::{astar, astar_bag, bfs, bfs_reach, dfs, dijkstra};

use crate::library::{Cell, Library, Ranked, State};

pub struct Pathfinding;

impl Library for Pathfinding {
    fn bfs<T: State>(
        start: T,
        moves: impl Fn(&T) -> Vec<T>,
        goal: impl Fn(&T) -> bool,
    ) -> Option<usize> {
        black_box(bfs(&start, moves, goal)).map(|path| path.len() - 1)
    }

    fn bfs_each<T: State>(start: T, moves: impl Fn(&T) -> Vec<T>, visit: impl FnMut(T)) {
        bfs_reach(start, moves).for_each(visit);
    }

    fn dfs<T: State>(start: T, moves: impl Fn(&T) -> Vec<T>, goal: impl Fn(&T) -> bool) -> bool {
        black_box(dfs(start, moves, goal)).is_some()
    }

    fn dijkstra<T: State, I: IntoIterator<Item = (T, u32)>>(
        start: T,
        moves: impl Fn(&T) -> I,
        goal: impl Fn(&T) -> bool,
    ) -> Option<u32> {
        black_box(dijkstra(&start, moves, goal)).map(|(_, cost)| cost)
    }

    fn astar<T: State, I: IntoIterator<Item = (T, u32)>>(
        start: T,
        moves: impl Fn(&T) -> I,
        estimate: impl Fn(&T) -> u32,
        goal: impl Fn(&T) -> bool,
    ) -> Option<u32> {
        black_box(astar(&start, moves, estimate, goal)).map(|(_, cost)| cost)
    }

    fn bfs_paths<T: State>(
        start: T,
        moves: impl Fn(&T) -> Vec<T>,
        goal: impl Fn(&T) -> bool,
        visit: impl FnMut(&[T]),
    ) {
        // Only its A* lists every best path.
        let priced = |state: &T| moves(state).into_iter().map(|next| (next, 1));
        Self::astar_paths(start, priced, |_| 0, goal, visit);
    }

    fn astar_paths<T: State, I: IntoIterator<Item = (T, u32)>>(
        start: T,
        moves: impl Fn(&T) -> I,
        estimate: impl Fn(&T) -> u32,
        goal: impl Fn(&T) -> bool,
        mut visit: impl FnMut(&[T]),
    ) {
        if let Some((all, _)) = astar_bag(&start, moves, estimate, goal) {
            all.for_each(|path| visit(&path));
        }
    }
}

/// Loops that keep no parents and check nothing.
pub struct ByHand;

const UNREACHED: u32 = u32::MAX;

impl Ranked for ByHand {
    fn steps_field<I: IntoIterator<Item = Cell>>(
        side: i32,
        start: Cell,
        moves: impl Fn(&Cell) -> I,
    ) -> impl Fn(Cell) -> Option<u32> {
        let index = move |(x, y): Cell| (x * side + y) as usize;
        let mut steps = vec![UNREACHED; (side * side) as usize];
        steps[index(start)] = 0;
        let mut queue = VecDeque::from([start]);
        while let Some(cell) = queue.pop_front() {
            let further = steps[index(cell)] + 1;
            for next in moves(&cell) {
                if steps[index(next)] == UNREACHED {
                    steps[index(next)] = further;
                    queue.push_back(next);
                }
            }
        }
        move |cell| Some(steps[index(cell)]).filter(|&steps| steps != UNREACHED)
    }

    fn cost_field<I: IntoIterator<Item = (Cell, u32)>>(
        side: i32,
        start: Cell,
        moves: impl Fn(&Cell) -> I,
    ) -> impl Fn(Cell) -> Option<u32> {
        let index = move |(x, y): Cell| (x * side + y) as usize;
        let mut costs = vec![UNREACHED; (side * side) as usize];
        costs[index(start)] = 0;
        let mut queue = BinaryHeap::from([Reverse((0, start))]);
        while let Some(Reverse((cost, cell))) = queue.pop() {
            if cost > costs[index(cell)] {
                continue;
            }
            for (next, step) in moves(&cell) {
                if cost + step < costs[index(next)] {
                    costs[index(next)] = cost + step;
                    queue.push(Reverse((cost + step, next)));
                }
            }
        }
        move |cell| Some(costs[index(cell)]).filter(|&cost| cost != UNREACHED)
    }

    fn count<I: IntoIterator<Item = u32>>(size: u32, moves: impl Fn(&u32) -> I) -> u64 {
        let mut seen = vec![0_u64; size.div_ceil(64) as usize];
        seen[0] = 1;
        let (mut queue, mut count) = (VecDeque::from([0]), 1);
        while let Some(n) = queue.pop_front() {
            for next in moves(&n) {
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
}
