//! The shapes of closure from which a space can be made.

use core::any::type_name;
use core::cell::RefCell;
use core::marker::PhantomData;

use crate::cost::Cost;
use crate::error::{BoxedError, Error, Result};

/// A closure of any shape, as a source of moves.
pub trait Moves<T> {
    type Action: Clone;
    type Cost: Cost;
    /// It may stop once `emit` has returned false.
    fn call(&self, state: &T, emit: impl FnMut(Self::Action, T) -> bool) -> Result<()>;
    fn cost(action: &Self::Action) -> Self::Cost;
}

/// A closure that returns a list: an `Fn`, or an `FnMut` in a [`Mutable`].
pub trait Lister<T> {
    type List;
    fn list(&self, state: &T) -> Self::List;
}

impl<T, I, F: Fn(&T) -> I> Lister<T> for F {
    type List = I;

    #[inline(always)]
    fn list(&self, state: &T) -> I {
        self(state)
    }
}

#[derive(Clone, Debug)]
pub struct Mutable<F>(pub(super) RefCell<F>);

impl<T, I, F: FnMut(&T) -> I> Lister<T> for Mutable<F> {
    type List = I;

    /// The borrow ends before any move is emitted, so `emit` may expand another state.
    #[inline(always)]
    fn list(&self, state: &T) -> I {
        self.0.borrow_mut()(state)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Plain<F>(pub(super) F);

impl<T, F: Lister<T, List: IntoIterator<Item = T>>> Moves<T> for Plain<F> {
    type Action = ();
    type Cost = usize;

    #[inline(always)]
    fn call(&self, state: &T, mut emit: impl FnMut((), T) -> bool) -> Result<()> {
        each(
            self.0.list(state),
            #[inline(always)]
            |next| emit((), next),
        )
    }

    fn cost((): &()) -> usize {
        1
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Priced<F, C>(pub(super) F, pub(super) PhantomData<fn() -> C>);

impl<T, C: Cost, F: Lister<T, List: IntoIterator<Item = (T, C)>>> Moves<T> for Priced<F, C> {
    type Action = C;
    type Cost = C;

    #[inline(always)]
    fn call(&self, state: &T, mut emit: impl FnMut(C, T) -> bool) -> Result<()> {
        each(
            self.0.list(state),
            #[inline(always)]
            |(next, cost)| emit(cost, next),
        )
    }

    fn cost(action: &C) -> C {
        *action
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Named<F, A>(pub(super) F, pub(super) PhantomData<fn() -> A>);

impl<T, A: Clone, F: Fn(&T, &mut dyn FnMut(A, T))> Moves<T> for Named<F, A> {
    type Action = A;
    type Cost = usize;

    #[inline(always)]
    fn call(&self, state: &T, mut emit: impl FnMut(A, T) -> bool) -> Result<()> {
        self.0(state, &mut |action, next| _ = emit(action, next));
        Ok(())
    }

    fn cost(_: &A) -> usize {
        1
    }
}

#[derive(Clone, Copy, Debug)]
pub struct TryPlain<F>(pub(super) F);

impl<T, F, I, E> Moves<T> for TryPlain<F>
where
    F: Fn(&T) -> Result<I, E>,
    I: IntoIterator<Item = T>,
    E: Into<BoxedError>,
{
    type Action = ();
    type Cost = usize;

    #[inline(always)]
    fn call(&self, state: &T, mut emit: impl FnMut((), T) -> bool) -> Result<()> {
        each(
            self.0(state).map_err(failure)?,
            #[inline(always)]
            |next| emit((), next),
        )
    }

    fn cost((): &()) -> usize {
        1
    }
}

#[derive(Clone, Copy, Debug)]
pub struct TryNamed<F, A>(pub(super) F, pub(super) PhantomData<fn() -> A>);

impl<T, A: Clone, F, E> Moves<T> for TryNamed<F, A>
where
    F: Fn(&T, &mut dyn FnMut(A, T)) -> Result<(), E>,
    E: Into<BoxedError>,
{
    type Action = A;
    type Cost = usize;

    #[inline(always)]
    fn call(&self, state: &T, mut emit: impl FnMut(A, T) -> bool) -> Result<()> {
        self.0(state, &mut |action, next| _ = emit(action, next)).map_err(failure)
    }

    fn cost(_: &A) -> usize {
        1
    }
}

/// Emits the items of a list that a user's closure returned.
#[inline(always)]
fn each<I: IntoIterator>(list: I, mut emit: impl FnMut(I::Item) -> bool) -> Result<()> {
    // A `Result` is a list too, in which a failure would pass for a state with no moves. No bound can
    // rule it out, but the compiler folds this test away.
    let name = type_name::<I>();
    if name.starts_with("core::result::Result<") || name.starts_with("&core::result::Result<") {
        return Err(returned_a_result());
    }
    for item in list {
        if !emit(item) {
            break;
        }
    }
    Ok(())
}

/// An `emit` that never asks to stop.
#[inline(always)]
pub(super) fn to_the_end<A, T>(mut emit: impl FnMut(A, T)) -> impl FnMut(A, T) -> bool {
    move |action, next| {
        emit(action, next);
        true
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
