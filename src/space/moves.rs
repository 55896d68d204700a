//! The shapes of closure from which a space can be made.

use core::cell::RefCell;
use core::marker::PhantomData;

use crate::cost::Cost;
use crate::error::{BoxedError, Error, Result};

/// A closure of any shape, as a source of moves.
pub trait Moves<T> {
    type Action: Clone;
    type Cost: Cost;
    fn call(&self, state: &T, emit: impl FnMut(Self::Action, T)) -> Result<()>;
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
    fn call(&self, state: &T, mut emit: impl FnMut((), T)) -> Result<()> {
        self.0.list(state).into_iter().for_each(|next| emit((), next));
        Ok(())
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
    fn call(&self, state: &T, mut emit: impl FnMut(C, T)) -> Result<()> {
        self.0.list(state).into_iter().for_each(|(next, cost)| emit(cost, next));
        Ok(())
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
    fn call(&self, state: &T, mut emit: impl FnMut(A, T)) -> Result<()> {
        self.0(state, &mut emit);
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
    fn call(&self, state: &T, mut emit: impl FnMut((), T)) -> Result<()> {
        self.0(state).map_err(failure)?.into_iter().for_each(|next| emit((), next));
        Ok(())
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
    fn call(&self, state: &T, mut emit: impl FnMut(A, T)) -> Result<()> {
        self.0(state, &mut emit).map_err(failure)
    }

    fn cost(_: &A) -> usize {
        1
    }
}

#[cold]
fn failure(error: impl Into<BoxedError>) -> Error {
    Error::space(error.into())
}
