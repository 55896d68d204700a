//! This crate as a newcomer calls it: the defaults, and a new space and engine for each search.

use std::hint::black_box;

use state_space_search::visited::BitSet;
use state_space_search::{AStar, Bfs, Dfs, Dijkstra, StateSpace, from_fn, from_weighted_fn};

use crate::library::{Cell, Library, Ranked, State};

pub struct Ours;

impl Library for Ours {
    fn bfs<T: State>(
        start: T,
        moves: impl Fn(&T) -> Vec<T>,
        goal: impl Fn(&T) -> bool,
    ) -> Option<usize> {
        let space = from_fn(start, moves);
        black_box(Bfs::new(&space).find(goal).unwrap()).map(|path| path.len())
    }

    fn bfs_each<T: State>(start: T, moves: impl Fn(&T) -> Vec<T>, mut visit: impl FnMut(T)) {
        let space = from_fn(start, moves);
        for reached in Bfs::new(&space) {
            visit(reached.unwrap().state);
        }
    }

    fn dfs<T: State>(start: T, moves: impl Fn(&T) -> Vec<T>, goal: impl Fn(&T) -> bool) -> bool {
        let space = from_fn(start, moves);
        black_box(Dfs::new(&space).find(goal).unwrap()).is_some()
    }

    fn dijkstra<T: State, I: IntoIterator<Item = (T, u32)>>(
        start: T,
        moves: impl Fn(&T) -> I,
        goal: impl Fn(&T) -> bool,
    ) -> Option<u32> {
        let space = from_weighted_fn(start, moves);
        black_box(Dijkstra::new(&space).find(goal).unwrap()).map(|path| path.cost())
    }

    fn astar<T: State, I: IntoIterator<Item = (T, u32)>>(
        start: T,
        moves: impl Fn(&T) -> I,
        estimate: impl Fn(&T) -> u32,
        goal: impl Fn(&T) -> bool,
    ) -> Option<u32> {
        let space = from_weighted_fn(start, moves);
        black_box(AStar::new(&space, estimate).find(goal).unwrap()).map(|path| path.cost())
    }

    fn bfs_paths<T: State>(
        start: T,
        moves: impl Fn(&T) -> Vec<T>,
        goal: impl Fn(&T) -> bool,
        mut visit: impl FnMut(&[T]),
    ) {
        let space = from_fn(start, moves);
        if let Some(all) = Bfs::new(&space).all_paths(goal).unwrap() {
            all.iter().for_each(|path| visit(path.states()));
        }
    }

    fn astar_paths<T: State, I: IntoIterator<Item = (T, u32)>>(
        start: T,
        moves: impl Fn(&T) -> I,
        estimate: impl Fn(&T) -> u32,
        goal: impl Fn(&T) -> bool,
        mut visit: impl FnMut(&[T]),
    ) {
        let space = from_weighted_fn(start, moves);
        if let Some(all) = AStar::new(&space, estimate).all_paths(goal).unwrap() {
            all.iter().for_each(|path| visit(path.states()));
        }
    }
}

impl Ranked for Ours {
    fn steps_field<I: IntoIterator<Item = Cell>>(
        side: i32,
        start: Cell,
        moves: impl Fn(&Cell) -> I,
    ) -> impl Fn(Cell) -> Option<u32> {
        let space = from_fn(start, moves).within((0..side, 0..side));
        let distances = Bfs::new(&space).visited(BitSet::new()).distances().unwrap();
        move |cell| distances.get(&cell).map(|steps| steps as u32)
    }

    fn cost_field<I: IntoIterator<Item = (Cell, u32)>>(
        side: i32,
        start: Cell,
        moves: impl Fn(&Cell) -> I,
    ) -> impl Fn(Cell) -> Option<u32> {
        let space = from_weighted_fn(start, moves);
        let space = space.within((0..side, 0..side));
        let distances = Dijkstra::new(&space).dense().distances().unwrap();
        move |cell| distances.get(&cell)
    }

    fn count<I: IntoIterator<Item = u32>>(size: u32, moves: impl Fn(&u32) -> I) -> u64 {
        let space = from_fn(0, moves).ranked(size.into(), |&n| n.into());
        Bfs::new(&space).visited(BitSet::new()).census().unwrap().total()
    }
}
