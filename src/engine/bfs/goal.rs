//! What a layered search looks for, and what it notes of each layer.

use core::hash::Hash;

use super::layer::Layer;
use super::window::Window;
use crate::engine::question::{Halt, Meter};
use crate::error::Error;
use crate::store::List;

/// `Halt::Found` means that the goal needs no more states.
pub(super) type Flow = Result<(), Halt>;

/// A state to which a path is wanted.
#[derive(Clone)]
pub(super) struct Witness<T> {
    pub(super) state: T,
    pub(super) origin: Origin,
}

/// Where a state is in the trail. States are numbered from 1 in the order of their discovery, and the
/// starts are children of 0.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    ChildOf(u64),
    Numbered(u64),
}

/// Is shown the states of a search as they are found.
pub(super) trait Goal<T> {
    /// Whether paths will be asked for.
    const NEEDS_TRAIL: bool;
    /// Whether it [wants](Self::wants_dead_end) any dead end.
    const SEES_DEAD_ENDS: bool = false;

    fn new_state(&mut self, state: &T, parent: u64) -> Flow;

    /// Whether it would matter if `state` had no moves.
    fn wants_dead_end(&self, _state: &T) -> bool {
        false
    }

    /// Is shown each expanded state that has no moves.
    #[inline(always)]
    fn dead_end(&mut self, _state: &T, _number: u64) -> Flow {
        Ok(())
    }

    /// Whether it would make the same of both states. A goal that calls a user's closure must override this, which is
    /// how a field that the closure reads and a compressed copy has lost is noticed.
    fn judges_alike(&mut self, _one: &T, _other: &T) -> bool {
        true
    }
}

/// A goal of which each thread can have a copy for a layer.
#[cfg(feature = "parallel")]
pub(super) trait SharedGoal<T>: Goal<T> + Send {
    fn fork(&self) -> Self;

    /// Takes over what a copy has found.
    fn join(&mut self, copy: Self) -> Flow;
}

pub(super) struct NoGoal;

impl<T> Goal<T> for NoGoal {
    const NEEDS_TRAIL: bool = false;

    #[inline(always)]
    fn new_state(&mut self, _: &T, _: u64) -> Flow {
        Ok(())
    }
}

#[cfg(feature = "parallel")]
impl<T> SharedGoal<T> for NoGoal {
    fn fork(&self) -> Self {
        Self
    }

    fn join(&mut self, _: Self) -> Flow {
        Ok(())
    }
}

/// Stops at the first state that passes a test.
pub(super) struct FirstMatch<T, F> {
    pub(super) test: F,
    pub(super) found: Option<Witness<T>>,
}

impl<T: Clone, F: FnMut(&T) -> bool> Goal<T> for FirstMatch<T, F> {
    const NEEDS_TRAIL: bool = true;

    #[inline(always)]
    fn new_state(&mut self, state: &T, parent: u64) -> Flow {
        if !(self.test)(state) {
            return Ok(());
        }
        self.found = Some(Witness { state: state.clone(), origin: Origin::ChildOf(parent) });
        Err(Halt::Found(()))
    }

    fn judges_alike(&mut self, one: &T, other: &T) -> bool {
        (self.test)(one) == (self.test)(other)
    }
}

#[cfg(feature = "parallel")]
impl<T: Clone + Send, F: Fn(&T) -> bool + Sync> SharedGoal<T> for FirstMatch<T, &F> {
    fn fork(&self) -> Self {
        Self { test: self.test, found: None }
    }

    fn join(&mut self, copy: Self) -> Flow {
        self.found = self.found.take().or(copy.found);
        if self.found.is_some() { Err(Halt::Found(())) } else { Ok(()) }
    }
}

/// Is shown each layer of a search. `()` notes nothing.
pub(super) trait LayerLog<T> {
    #[inline(always)]
    fn layer(&mut self, _states: &mut Layer<T>, _meter: &mut Meter) -> Result<(), Error> {
        Ok(())
    }

    /// Is shown the layers after that one, if the window has expanded any.
    #[inline(always)]
    fn inner_layers(&mut self, _window: &Window<T>) -> Result<(), Error> {
        Ok(())
    }
}

impl<T> LayerLog<T> for () {}

pub(super) struct LayerSizes(pub(super) List<u64>);

impl<T: Clone + Hash> LayerLog<T> for LayerSizes {
    #[inline(always)]
    fn layer(&mut self, states: &mut Layer<T>, _: &mut Meter) -> Result<(), Error> {
        self.0.push(states.len() as u64)
    }

    fn inner_layers(&mut self, window: &Window<T>) -> Result<(), Error> {
        let sizes = window.inner_layers();
        self.0.reserve(sizes.len())?;
        self.0.extend(sizes.map(|size| size as u64));
        Ok(())
    }
}

/// The search must keep each layer until it has been shown.
pub(super) struct AllStates<T>(pub(super) List<T>);

impl<T: Clone + Hash> LayerLog<T> for AllStates<T> {
    fn layer(&mut self, states: &mut Layer<T>, meter: &mut Meter) -> Result<(), Error> {
        states.move_into(&mut self.0, meter)
    }

    fn inner_layers(&mut self, window: &Window<T>) -> Result<(), Error> {
        let states = window.states(window.inner_places());
        self.0.reserve(states.len())?;
        self.0.extend(states.cloned());
        Ok(())
    }
}
