//! Putting the properties to a state after it was searched, as when a trace is replayed or shortened.

use core::hash::Hash;

use super::on_moves::MoveTest;
use super::properties::{Property, PropertyKind};
use crate::answer::{Path, PathBuilder};
use crate::engine::question::{CopyOf, Extent, Meter, Originals, Searched};
use crate::error::{Error, ErrorKind, Result};
use crate::space::{Catching, StateSpace, first_move, is_dead_end};
use crate::store::Account;

/// The tests of some properties. A property is known by its index.
///
/// The *witness* of a property of moves is the state that such a move leaves, and that of `no_failure` a state that fails.
pub(crate) struct Judge<'p, T, A> {
    pub(super) properties: &'p [Property<'p, T>],
    pub(super) move_tests: &'p [MoveTest<'p, T, A>],
    /// The index of `no_failure`.
    pub(super) no_failure: Option<usize>,
}

impl<T, A> Clone for Judge<'_, T, A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, A> Copy for Judge<'_, T, A> {}

impl<T: Hash, A> Judge<'_, T, A> {
    /// The space as it must be asked for moves.
    pub(crate) fn catching<S>(self, space: &S) -> Catching<'_, S> {
        Catching { space, is_on: self.no_failure.is_some() }
    }

    /// Whether every test of a state says the same of both.
    pub(crate) fn judges_alike(self, one: &T, other: &T) -> bool {
        self.properties.iter().all(|property| property.judges_alike(one, other))
    }

    /// Whether `state` is a witness of a property that is not one of liveness.
    pub(crate) fn is_witness(
        self,
        index: usize,
        space: &impl StateSpace<State = T, Action = A>,
        state: &T,
        meter: &mut Meter,
    ) -> Result<bool> {
        let Property { kind, is_witness, .. } = &self.properties[index];
        match kind {
            PropertyKind::NoFailure => Ok(self.failure_at(space, state, meter)?.is_some()),
            PropertyKind::NoDeadlock if is_witness(state) => {
                Ok(unless_failed(is_dead_end(&self.catching(space), state, meter))? == Some(true))
            }
            _ if kind.is_on_moves() => Ok(self.witness_move(index, space, state, meter)?.is_some()),
            _ => Ok(is_witness(state)),
        }
    }

    /// How the space fails to give the moves of `state`, if it does.
    pub(super) fn failure_at(
        self,
        space: &impl StateSpace<State = T>,
        state: &T,
        meter: &mut Meter,
    ) -> Result<Option<Error>> {
        match meter.each_move(&self.catching(space), state, |_, _, _| Ok::<_, Error>(())) {
            Err(error) if error.kind() == ErrorKind::Space => Ok(Some(error)),
            outcome => outcome.map(|()| None),
        }
    }

    /// The first move out of `from` that settles a property of moves, even if the space fails after giving it.
    fn witness_move(
        self,
        index: usize,
        space: &impl StateSpace<State = T, Action = A>,
        from: &T,
        meter: &mut Meter,
    ) -> Result<Option<(A, T)>> {
        let Some(test) = self.move_tests.iter().find(|test| test.property == index) else {
            return Ok(None);
        };
        let mut witness = None;
        unless_failed(first_move(&self.catching(space), from, meter, |action, to| {
            witness = (test.is_witness)(from, &action, &to).then_some((action, to));
            Ok(witness.as_ref().map(drop))
        }))?;
        Ok(witness)
    }

    /// The trace of a property, given the path to its witness.
    pub(super) fn finish_trace(
        self,
        index: usize,
        space: &impl StateSpace<State = T, Action = A>,
        path: Path<T, A>,
        meter: &mut Meter,
    ) -> Result<Path<T, A>> {
        if !self.properties[index].kind.is_on_moves() {
            return Ok(path);
        }
        let last = self.witness_move(index, space, path.end(), meter)?;
        let (action, to) = last.ok_or_else(Error::unrepeatable)?;
        let mut trace = PathBuilder::resume(path, meter.budget());
        trace.push(Some(action), to).map(|()| trace.finish())
    }

    /// [`Originals::compare`], for a search that went layer by layer and checked these properties.
    pub(crate) fn compare_copies<S: StateSpace<State = T, Action = A>>(
        self,
        Originals { space, starts, copying }: Originals<S>,
        extent: Extent,
        copy_of: &mut CopyOf<T>,
        meter: &mut Meter,
    ) -> Result<()> {
        let searched = &mut JudgedLayers { judge: self, space, copy_of };
        Originals { space: &self.catching(space), starts, copying }.compare(extent, searched, meter)
    }
}

/// `None` if the space has failed. Any other error stays one.
pub(crate) fn unless_failed<R>(outcome: Result<R>) -> Result<Option<R>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::Space => Ok(None),
        outcome => outcome.map(Some),
    }
}

struct JudgedLayers<'a, S: StateSpace> {
    judge: Judge<'a, S::State, S::Action>,
    space: &'a S,
    copy_of: &'a mut CopyOf<'a, S::State>,
}

impl<S: StateSpace> Searched<S::State> for JudgedLayers<'_, S> {
    fn copy_of(&mut self, state: &S::State) -> Result<S::State> {
        (self.copy_of)(state)
    }

    fn same_verdicts(&mut self, original: &S::State, copy: &S::State) -> Result<bool> {
        Ok(self.judge.judges_alike(original, copy))
    }

    fn same_on_moves(
        &mut self,
        original: &S::State,
        copy: &S::State,
        meter: &mut Meter,
    ) -> Result<bool> {
        for test in self.judge.move_tests {
            let mut verdict =
                |state| self.judge.is_witness(test.property, self.space, state, meter);
            if verdict(original)? != verdict(copy)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
