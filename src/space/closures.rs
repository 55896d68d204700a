//! Spaces made from a start and a closure.

use alloc::vec::Vec;
use core::any::type_name;
use core::cell::RefCell;
use core::convert::Infallible;
use core::fmt;
use core::hash::Hash;
use core::marker::PhantomData;

use super::state_space::to_the_end;
use super::{StateSpace, Weighted};
use crate::cost::Cost;
use crate::error::{BoxedError, Error, Result};
use crate::store::brief_debug;

/// A space whose moves have no names and cost `1_usize` each.
///
/// What the closure returns cannot borrow from the state. Collect it, or use [`from_moves`].
///
/// A closure that returns a `Result` gives [`InvalidInput`](crate::ErrorKind::InvalidInput). If it can
/// fail, use [`try_from_fn`]. If an `Err` means that there is no move, add `.ok()`.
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
    FnSpace { start, moves: Plain(successors) }
}

/// A space whose closure gives each successor with its cost. A move's action is that cost.
///
/// A closure that returns a `Result` is refused, as by [`from_fn`]. If it can fail, use
/// [`try_from_moves`] with the cost as the action, and then [`weighted`](StateSpace::weighted).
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
    FnSpace { start, moves: Priced(successors, PhantomData) }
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
    FnSpace { start, moves: Named(moves, PhantomData) }
}

/// As [`from_fn`], for a closure that changes what it captures, such as a cache or a counter. The
/// space cannot be shared between threads.
///
/// A state may be expanded more than once, and must have the same successors each time.
///
/// ```
/// use state_space_search::{Bfs, from_fn_mut};
///
/// let mut calls = 0;
/// let clock = from_fn_mut(0, |&hour| {
///     calls += 1;
///     [(hour + 5) % 12]
/// });
/// assert_eq!(Bfs::new(&clock).census()?.total(), 12);
/// assert_eq!(calls, 12);
/// # Ok::<(), state_space_search::Error>(())
/// ```
pub fn from_fn_mut<T, F, I>(start: T, successors: F) -> FnSpace<T, Plain<Mutable<F>>>
where
    T: Clone + Eq + Hash,
    F: FnMut(&T) -> I,
    I: IntoIterator<Item = T>,
{
    FnSpace { start, moves: Plain(Mutable(RefCell::new(successors))) }
}

/// As [`from_weighted_fn`], for a closure that changes what it captures. See [`from_fn_mut`].
///
/// ```
/// use std::collections::HashMap;
/// use state_space_search::{Dijkstra, from_weighted_fn_mut};
///
/// let mut tolls = HashMap::new();
/// let road = from_weighted_fn_mut(1_u32, |&n| [(n + 1, *tolls.entry(n).or_insert(n * n))]);
/// assert_eq!(Dijkstra::new(&road).find(|&n| n == 4)?.unwrap().cost(), 14);
/// assert_eq!(tolls[&3], 9);
/// # Ok::<(), state_space_search::Error>(())
/// ```
pub fn from_weighted_fn_mut<T, C, F, I>(
    start: T,
    successors: F,
) -> FnSpace<T, Priced<Mutable<F>, C>>
where
    T: Clone + Eq + Hash,
    C: Cost,
    F: FnMut(&T) -> I,
    I: IntoIterator<Item = (T, C)>,
{
    FnSpace { start, moves: Priced(Mutable(RefCell::new(successors)), PhantomData) }
}

/// As [`from_moves`], for a closure that changes what it captures. See [`from_fn_mut`].
///
/// ```
/// use std::collections::HashMap;
/// use state_space_search::{Bfs, from_moves_mut};
///
/// let mut names = HashMap::new();
/// let clock = from_moves_mut(0, |&hour, emit| {
///     let next = (hour + 5) % 12;
///     emit(names.entry(next).or_insert_with(|| format!("to {next}")).clone(), next);
/// });
/// assert_eq!(Bfs::new(&clock).find(|&hour| hour == 3)?.unwrap().actions(), ["to 5", "to 10", "to 3"]);
/// assert_eq!(names.len(), 3);
/// # Ok::<(), state_space_search::Error>(())
/// ```
pub fn from_moves_mut<T, A, F>(start: T, moves: F) -> FnSpace<T, Gathered<F, T, A>>
where
    T: Clone + Eq + Hash,
    A: Clone,
    F: FnMut(&T, &mut dyn FnMut(A, T)),
{
    FnSpace { start, moves: Gathered { closure: RefCell::new(moves), spare: RefCell::default() } }
}

/// As [`from_fn`], for a closure that can fail.
///
/// A failure ends the question with [`ErrorKind::Space`](crate::ErrorKind::Space), and
/// [`source`](core::error::Error::source) gives the closure's error. A closure that uses `?` must
/// name its error type, as in `Ok::<_, io::Error>(..)`.
///
/// ```
/// use std::{error::Error, num::TryFromIntError};
/// use state_space_search::{Bfs, ErrorKind, try_from_fn};
///
/// let bytes = try_from_fn(1_u8, |&n| u8::try_from(3 * u32::from(n)).map(|next| [next]));
/// assert_eq!(Bfs::new(&bytes).find(|&n| n == 27)?.unwrap().len(), 3);
///
/// let error = Bfs::new(&bytes).find(|&n| n == 28).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Space);
/// assert!(error.source().unwrap().is::<TryFromIntError>());
/// # Ok::<(), state_space_search::Error>(())
/// ```
///
/// # Panics
///
/// The space's plain [`successors`](StateSpace::successors), which no engine calls, panics on a
/// failure. A space that wraps this one must forward
/// [`try_successors`](StateSpace::try_successors), as the adaptors do.
pub fn try_from_fn<T, F, I, E>(start: T, successors: F) -> FnSpace<T, Plain<Fallible<F>>>
where
    T: Clone + Eq + Hash,
    F: Fn(&T) -> Result<I, E>,
    I: IntoIterator<Item = T>,
    E: Into<BoxedError>,
{
    FnSpace { start, moves: Plain(Fallible(successors)) }
}

/// As [`from_moves`], for a closure that can fail. See [`try_from_fn`] for what a failure does.
///
/// ```
/// use std::num::ParseIntError;
/// use state_space_search::{Bfs, ErrorKind, try_from_moves};
///
/// let exits = ["1 2", "2", "0 three"];
/// let rooms = try_from_moves(0_usize, |&room, emit| {
///     for word in exits[room].split(' ') {
///         emit(word, word.parse()?);
///     }
///     Ok::<_, ParseIntError>(())
/// });
/// assert_eq!(Bfs::new(&rooms).census().unwrap_err().kind(), ErrorKind::Space);
/// ```
pub fn try_from_moves<T, A, F, E>(start: T, moves: F) -> FnSpace<T, Named<F, A>>
where
    T: Clone + Eq + Hash,
    A: Clone,
    F: Fn(&T, &mut dyn FnMut(A, T)) -> Result<(), E>,
    E: Into<BoxedError>,
{
    FnSpace { start, moves: Named(moves, PhantomData) }
}

/// The space that [`from_fn`] and the other functions of a start and a closure make.
///
/// Its type holds a closure and cannot be written out. Return it from a function as
/// `impl StateSpace<State = .., Action = ..>` or `impl Weighted<State = .., Action = .., Cost = ..>`.
/// Its second parameter is not part of the API.
#[derive(Clone, Copy)]
#[must_use]
pub struct FnSpace<T, M> {
    start: T,
    moves: M,
}

brief_debug!([T: fmt::Debug, M] FnSpace<T, M>, "start": start);

impl<T: Clone + Eq + Hash, M: Moves<T>> StateSpace for FnSpace<T, M> {
    type State = T;
    type Action = M::Action;

    fn starts(&self) -> impl IntoIterator<Item = T> {
        [self.start.clone()]
    }

    #[inline(always)]
    fn successors(&self, state: &T, emit: impl FnMut(M::Action, T)) {
        if let Err(error) = self.try_successors(state, emit) {
            failure_was_not_forwarded(&error);
        }
    }

    #[inline(always)]
    fn try_successors(&self, state: &T, emit: impl FnMut(M::Action, T)) -> Result<()> {
        self.moves.call(state, to_the_end(emit))
    }

    #[inline(always)]
    fn successors_while(&self, state: &T, emit: impl FnMut(M::Action, T) -> bool) -> Result<()> {
        self.moves.call(state, emit)
    }
}

/// Returning would pass the failure off as a state with no more moves.
#[cold]
pub(super) fn failure_was_not_forwarded(error: &Error) -> ! {
    panic!(
        "{error}; `successors` cannot return that, so call `try_successors`, \
         and forward it in any space that wraps this one"
    )
}

impl<T: Clone + Eq + Hash, M: Moves<T>> Weighted for FnSpace<T, M> {
    type Cost = M::Cost;

    #[inline]
    fn cost(&self, _: &T, action: &M::Action, _: &T) -> M::Cost {
        M::cost(action)
    }
}

/// A closure of any shape, as a source of moves.
pub trait Moves<T> {
    #[doc(hidden)]
    type Action: Clone;
    #[doc(hidden)]
    type Cost: Cost;
    /// It may stop once `emit` has returned false.
    #[doc(hidden)]
    fn call(&self, state: &T, emit: impl FnMut(Self::Action, T) -> bool) -> Result<()>;
    #[doc(hidden)]
    fn cost(action: &Self::Action) -> Self::Cost;
}

/// A closure that returns a list: an `Fn`, a [`Mutable`] or a [`Fallible`].
pub trait Lister<T> {
    type List;
    /// Beside an error that can happen, a list would be copied in odd pieces, and reading those back stalls the
    /// processor.
    type Failure: Into<BoxedError>;

    fn list(&self, state: &T) -> Result<Self::List, Self::Failure>;
}

impl<T, I, F: Fn(&T) -> I> Lister<T> for F {
    type List = I;
    type Failure = Infallible;

    #[inline(always)]
    fn list(&self, state: &T) -> Result<I, Infallible> {
        Ok(self(state))
    }
}

/// A closure that changes what it captures.
#[derive(Clone, Debug)]
pub struct Mutable<F>(RefCell<F>);

impl<T, I, F: FnMut(&T) -> I> Lister<T> for Mutable<F> {
    type List = I;
    type Failure = Infallible;

    /// The borrow ends before any move is emitted, so `emit` may expand another state.
    #[inline(always)]
    fn list(&self, state: &T) -> Result<I, Infallible> {
        Ok(self.0.borrow_mut()(state))
    }
}

/// A closure that can fail.
#[derive(Clone, Copy, Debug)]
pub struct Fallible<F>(F);

impl<T, I, E: Into<BoxedError>, F: Fn(&T) -> Result<I, E>> Lister<T> for Fallible<F> {
    type List = I;
    type Failure = E;

    #[inline(always)]
    fn list(&self, state: &T) -> Result<I, E> {
        self.0(state)
    }
}

/// Emits the items of the list that a user's closure returns.
#[inline(always)]
fn each<T, F: Lister<T, List: IntoIterator<Item = I>>, I>(
    lister: &F,
    state: &T,
    mut emit: impl FnMut(I) -> bool,
) -> Result<()> {
    // A `Result` is a list too, in which a failure would pass for a state with no moves. No bound can
    // rule it out, but the compiler folds this test away.
    let name = type_name::<F::List>();
    if name.starts_with("core::result::Result<") || name.starts_with("&core::result::Result<") {
        return Err(returned_a_result());
    }
    let items = match lister.list(state) {
        Ok(list) => list.into_iter(),
        Err(error) => return Err(failure(error)),
    };
    // If the list drives the loop, a large state is copied once less, and a filter of more than a few moves compiles
    // to quicker code. But then the loop cannot be stopped, and may not be inlined.
    if let (least, Some(most @ ..=256)) = items.size_hint()
        && (size_of::<I>() > 64 || least < most && most > 4)
    {
        items.for_each(
            #[inline(always)]
            |item| _ = emit(item),
        );
        return Ok(());
    }
    for item in items {
        if !emit(item) {
            break;
        }
    }
    Ok(())
}

/// A closure that lists states.
#[derive(Clone, Copy, Debug)]
pub struct Plain<F>(F);

#[doc(hidden)]
impl<T, F: Lister<T, List: IntoIterator<Item = T>>> Moves<T> for Plain<F> {
    type Action = ();
    type Cost = usize;

    #[inline(always)]
    fn call(&self, state: &T, mut emit: impl FnMut((), T) -> bool) -> Result<()> {
        each(
            &self.0,
            state,
            #[inline(always)]
            |next| emit((), next),
        )
    }

    fn cost((): &()) -> usize {
        1
    }
}

/// A closure that lists states with their costs.
#[derive(Clone, Copy, Debug)]
pub struct Priced<F, C>(F, PhantomData<fn() -> C>);

#[doc(hidden)]
impl<T, C: Cost, F: Lister<T, List: IntoIterator<Item = (T, C)>>> Moves<T> for Priced<F, C> {
    type Action = C;
    type Cost = C;

    #[inline(always)]
    fn call(&self, state: &T, mut emit: impl FnMut(C, T) -> bool) -> Result<()> {
        each(
            &self.0,
            state,
            #[inline(always)]
            |(next, cost)| emit(cost, next),
        )
    }

    fn cost(action: &C) -> C {
        *action
    }
}

/// A closure that emits its moves, and returns nothing or a `Result` of nothing.
#[derive(Clone, Copy, Debug)]
pub struct Named<F, A>(F, PhantomData<fn() -> A>);

#[doc(hidden)]
impl<T, A: Clone, O: Outcome, F: Fn(&T, &mut dyn FnMut(A, T)) -> O> Moves<T> for Named<F, A> {
    type Action = A;
    type Cost = usize;

    #[inline(always)]
    fn call(&self, state: &T, mut emit: impl FnMut(A, T) -> bool) -> Result<()> {
        self.0(state, &mut |action, next| _ = emit(action, next)).into_result()
    }

    fn cost(_: &A) -> usize {
        1
    }
}

/// A closure that emits its moves, and changes what it captures. They are gathered first, so that `emit` may expand another
/// state.
#[derive(Clone, Debug)]
pub struct Gathered<F, T, A> {
    closure: RefCell<F>,
    /// An empty list, kept for its storage.
    spare: RefCell<Vec<(A, T)>>,
}

impl<T, A: Clone, F: FnMut(&T, &mut dyn FnMut(A, T))> Moves<T> for Gathered<F, T, A> {
    type Action = A;
    type Cost = usize;

    #[inline(always)]
    fn call(&self, state: &T, mut emit: impl FnMut(A, T) -> bool) -> Result<()> {
        let (mut moves, mut has_room) = (self.spare.take(), true);
        self.closure.borrow_mut()(state, &mut |action, next| {
            has_room = has_room && moves.try_reserve(1).is_ok();
            if has_room {
                moves.push((action, next));
            }
        });
        if !has_room {
            return Err(Error::out_of_memory());
        }
        moves.drain(..).all(|(action, next)| emit(action, next));
        self.spare.replace(moves);
        Ok(())
    }

    fn cost(_: &A) -> usize {
        1
    }
}

/// Nothing, or a `Result` of nothing.
pub trait Outcome: Sized {
    #[inline(always)]
    fn into_result(self) -> Result<()> {
        Ok(())
    }
}

impl Outcome for () {}

impl<E: Into<BoxedError>> Outcome for Result<(), E> {
    #[inline(always)]
    fn into_result(self) -> Result<()> {
        self.map_err(failure)
    }
}

#[cold]
fn returned_a_result() -> Error {
    Error::invalid(
        "the closure of this space returns a `Result`; make the space with `try_from_fn` or \
         `try_from_moves` if an `Err` is a failure, or add `.ok()` if it means that there is no move",
    )
}

#[cold]
fn failure(error: impl Into<BoxedError>) -> Error {
    Error::space(error.into())
}
