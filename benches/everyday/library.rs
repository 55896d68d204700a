//! What the programs ask of a contender.
//!
//! A program is generic over these traits, so all contenders run the very same closures, and each
//! gets a compiled copy of its own.

use std::hash::Hash;

pub trait State: Clone + Eq + Hash {}

impl<T: Clone + Eq + Hash> State for T {}

/// The searches that both crates have. Each builds its path, if it has one.
pub trait Library: 'static {
    /// The fewest moves to a goal.
    fn bfs<T: State>(
        start: T,
        moves: impl Fn(&T) -> Vec<T>,
        goal: impl Fn(&T) -> bool,
    ) -> Option<usize>;

    /// Shows `visit` each state that can be reached.
    fn bfs_each<T: State>(start: T, moves: impl Fn(&T) -> Vec<T>, visit: impl FnMut(T));

    /// Whether a goal can be reached.
    fn dfs<T: State>(start: T, moves: impl Fn(&T) -> Vec<T>, goal: impl Fn(&T) -> bool) -> bool;

    /// The least cost of a goal.
    fn dijkstra<T: State, I: IntoIterator<Item = (T, u32)>>(
        start: T,
        moves: impl Fn(&T) -> I,
        goal: impl Fn(&T) -> bool,
    ) -> Option<u32>;

    /// The least cost of a goal.
    fn astar<T: State, I: IntoIterator<Item = (T, u32)>>(
        start: T,
        moves: impl Fn(&T) -> I,
        estimate: impl Fn(&T) -> u32,
        goal: impl Fn(&T) -> bool,
    ) -> Option<u32>;

    /// Shows `visit` each path with the fewest moves.
    fn bfs_paths<T: State>(
        start: T,
        moves: impl Fn(&T) -> Vec<T>,
        goal: impl Fn(&T) -> bool,
        visit: impl FnMut(&[T]),
    );

    /// Shows `visit` each path of the least cost.
    fn astar_paths<T: State, I: IntoIterator<Item = (T, u32)>>(
        start: T,
        moves: impl Fn(&T) -> I,
        estimate: impl Fn(&T) -> u32,
        goal: impl Fn(&T) -> bool,
        visit: impl FnMut(&[T]),
    );
}

/// A column and a row.
pub type Cell = (i32, i32);

/// Searches of states that are easily numbered, for which people write a loop over an array.
pub trait Ranked: 'static {
    /// The fewest moves to each cell of a square, as a function of the cell.
    fn steps_field<I: IntoIterator<Item = Cell>>(
        side: i32,
        start: Cell,
        moves: impl Fn(&Cell) -> I,
    ) -> impl Fn(Cell) -> Option<u32>;

    /// The least cost of each cell of a square, as a function of the cell.
    fn cost_field<I: IntoIterator<Item = (Cell, u32)>>(
        side: i32,
        start: Cell,
        moves: impl Fn(&Cell) -> I,
    ) -> impl Fn(Cell) -> Option<u32>;

    /// How many of the numbers below `size` can be reached from 0.
    fn count<I: IntoIterator<Item = u32>>(size: u32, moves: impl Fn(&u32) -> I) -> u64;
}
