//! Spaces made from a start and a closure.

use core::fmt;
use core::hash::Hash;
use core::marker::PhantomData;

use super::{Rank, StateSpace, Undirected, Weighted};
use crate::cost::Cost;

/// A space whose moves have no names and cost `1_usize` each.
///
/// What the closure returns cannot borrow from the state. Collect it, or use [`from_moves`].
///
/// ```
/// use state_space_search::{Bfs, from_fn};
///
/// let numbers = from_fn(1_u32, |&n| [n + 1, 2 * n]);
/// let path = Bfs::new(&numbers).find(|&n| n == 12)?.unwrap();
/// assert_eq!(path.states(), [1, 2, 3, 6, 12]);
/// # Ok::<(), state_space_search::Error>(())
/// ```
pub fn from_fn<T, F, I>(start: T, successors: F) -> FnSpace<T, Plain<F>>
where
    T: Clone + Eq + Hash,
    F: Fn(&T) -> I,
    I: IntoIterator<Item = T>,
{
    FnSpace::new(start, Plain(successors))
}

/// A space whose closure gives each successor with its cost. A move's action is that cost.
///
/// ```
/// use state_space_search::{Dijkstra, from_weighted_fn};
///
/// let numbers = from_weighted_fn(1_u32, |&n| [(n + 1, 1.0), (2 * n, 2.5)]);
/// let path = Dijkstra::new(&numbers).find(|&n| n == 12)?.unwrap();
/// assert_eq!(path.cost(), 7.0);
/// # Ok::<(), state_space_search::Error>(())
/// ```
pub fn from_weighted_fn<T, C, F, I>(start: T, successors: F) -> FnSpace<T, Priced<F, C>>
where
    T: Clone + Eq + Hash,
    C: Cost,
    F: Fn(&T) -> I,
    I: IntoIterator<Item = (T, C)>,
{
    FnSpace::new(start, Priced(successors, PhantomData))
}

/// A space whose closure calls `emit(action, next)` for each move. Each costs `1_usize`.
///
/// The closure returns nothing, so it can borrow from the state and needs no `Vec`.
///
/// ```
/// use state_space_search::{Bfs, from_moves};
///
/// let numbers = from_moves(1_u32, |&n, emit| {
///     emit("triple", 3 * n);
///     emit("add one", n + 1);
/// });
/// let path = Bfs::new(&numbers).find(|&n| n == 10)?.unwrap();
/// assert_eq!(path.actions(), ["triple", "triple", "add one"]);
/// # Ok::<(), state_space_search::Error>(())
/// ```
pub fn from_moves<T, A, F>(start: T, moves: F) -> FnSpace<T, Named<F, A>>
where
    T: Clone + Eq + Hash,
    A: Clone,
    F: Fn(&T, &mut dyn FnMut(A, T)),
{
    FnSpace::new(start, Named(moves, PhantomData))
}

/// The space that [`from_fn`], [`from_weighted_fn`] and [`from_moves`] make.
///
/// Its type holds a closure and cannot be written out. Return it from a function as
/// `impl StateSpace<State = .., Action = ..>` or `impl Weighted<State = .., Action = .., Cost = ..>`.
/// Its parameters after `T` are not part of the API.
#[derive(Clone, Copy)]
#[must_use]
pub struct FnSpace<T, M, R = (), const UNDIRECTED: bool = false> {
    start: T,
    moves: M,
    ranks: R,
}

impl<T, M> FnSpace<T, M> {
    fn new(start: T, moves: M) -> Self {
        let ranks = ();
        Self { start, moves, ranks }
    }
}

impl<T, M, R, const UNDIRECTED: bool> FnSpace<T, M, R, UNDIRECTED> {
    /// Declares that every move can be undone by one move. See [`Undirected`].
    pub fn undirected(self) -> FnSpace<T, M, R, true> {
        let Self { start, moves, ranks } = self;
        FnSpace { start, moves, ranks }
    }

    /// Gives each state a distinct number below `count`. See [`Rank`].
    pub fn ranked<F>(self, count: u64, rank: F) -> FnSpace<T, M, (u64, F), UNDIRECTED>
    where
        F: Fn(&T) -> u64,
    {
        let Self { start, moves, .. } = self;
        let ranks = (count, rank);
        FnSpace { start, moves, ranks }
    }
}

impl<T: fmt::Debug, M, R, const U: bool> fmt::Debug for FnSpace<T, M, R, U> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FnSpace").field("start", &self.start).finish_non_exhaustive()
    }
}

impl<T: Clone + Eq + Hash, M: Moves<T>, R, const U: bool> StateSpace for FnSpace<T, M, R, U> {
    type State = T;
    type Action = M::Action;

    fn starts(&self) -> impl IntoIterator<Item = T> {
        [self.start.clone()]
    }

    #[inline(always)]
    fn successors(&self, state: &T, emit: impl FnMut(M::Action, T)) {
        self.moves.call(state, emit);
    }
}

impl<T: Clone + Eq + Hash, M: Moves<T>, R, const U: bool> Weighted for FnSpace<T, M, R, U> {
    type Cost = M::Cost;

    #[inline]
    fn cost(&self, _: &T, action: &M::Action, _: &T) -> M::Cost {
        M::cost(action)
    }
}

impl<T: Clone + Eq + Hash, M: Moves<T>, R> Undirected for FnSpace<T, M, R, true> {}

impl<T, M, F, const U: bool> Rank for FnSpace<T, M, (u64, F), U>
where
    T: Clone + Eq + Hash,
    M: Moves<T>,
    F: Fn(&T) -> u64,
{
    fn rank_count(&self) -> u64 {
        self.ranks.0
    }

    #[inline]
    fn rank(&self, state: &T) -> u64 {
        self.ranks.1(state)
    }
}

/// One of the three shapes of closure.
pub trait Moves<T> {
    type Action: Clone;
    type Cost: Cost;
    fn call(&self, state: &T, emit: impl FnMut(Self::Action, T));
    fn cost(action: &Self::Action) -> Self::Cost;
}

#[derive(Clone, Copy, Debug)]
pub struct Plain<F>(F);

impl<T, F: Fn(&T) -> I, I: IntoIterator<Item = T>> Moves<T> for Plain<F> {
    type Action = ();
    type Cost = usize;

    #[inline(always)]
    fn call(&self, state: &T, mut emit: impl FnMut((), T)) {
        self.0(state).into_iter().for_each(|next| emit((), next));
    }

    fn cost((): &()) -> usize {
        1
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Priced<F, C>(F, PhantomData<fn() -> C>);

impl<T, C: Cost, F: Fn(&T) -> I, I: IntoIterator<Item = (T, C)>> Moves<T> for Priced<F, C> {
    type Action = C;
    type Cost = C;

    #[inline(always)]
    fn call(&self, state: &T, mut emit: impl FnMut(C, T)) {
        self.0(state).into_iter().for_each(|(next, cost)| emit(cost, next));
    }

    fn cost(action: &C) -> C {
        *action
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Named<F, A>(F, PhantomData<fn() -> A>);

impl<T, A: Clone, F: Fn(&T, &mut dyn FnMut(A, T))> Moves<T> for Named<F, A> {
    type Action = A;
    type Cost = usize;

    #[inline(always)]
    fn call(&self, state: &T, mut emit: impl FnMut(A, T)) {
        self.0(state, &mut emit);
    }

    fn cost(_: &A) -> usize {
        1
    }
}
