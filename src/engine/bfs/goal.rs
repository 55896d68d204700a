//! What a layered search looks for, and what it notes of each layer.

use core::hash::Hash;

use super::frontier::CurrentLayer;
use super::layer::Layer;
use super::window::Window;
use crate::engine::question::{CopyOf, Extent, Halt, Meter, Originals, SearchedLayers};
use crate::error::Error;
use crate::space::StateSpace;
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
pub(super) trait Goal<S: StateSpace> {
    /// Whether paths will be asked for.
    const NEEDS_TRAIL: bool;

    fn new_state(&mut self, state: &S::State, parent: u64) -> Flow;

    /// Calls `visit` with each successor of the state with this number.
    #[inline(always)]
    fn expand(
        &mut self,
        space: &S,
        state: &S::State,
        _number: u64,
        meter: &mut Meter,
        mut visit: impl FnMut(&mut Self, &mut Meter, S::State) -> Flow,
    ) -> Flow {
        meter.each_move(
            space,
            state,
            #[inline(always)]
            |meter, _, next| visit(self, meter, next),
        )
    }

    /// Is shown the layer at `max_depth`, which will not be expanded in full.
    #[inline(always)]
    fn last_layer(&mut self, _: &S, _: &CurrentLayer<S::State>, _: &mut Meter) -> Flow {
        Ok(())
    }

    /// [`Originals::compare`]. A goal that calls a user's closure must override this, which is how a field that the closure
    /// reads and a compressed copy has lost is noticed.
    fn compare_copies(
        &mut self,
        originals: Originals<S>,
        extent: Extent,
        copy_of: &mut CopyOf<S::State>,
        meter: &mut Meter,
    ) -> Result<(), Error> {
        originals.compare(
            extent,
            &mut SearchedLayers { copy_of, same_verdicts: &mut |_, _| true },
            meter,
        )
    }
}

/// A goal of which each thread can have a copy for a layer.
#[cfg(feature = "parallel")]
pub(super) trait SharedGoal<S: StateSpace>: Goal<S> + Send {
    fn fork(&self) -> Self;

    /// Takes over what a copy has found.
    fn join(&mut self, copy: Self) -> Flow;
}

pub(super) struct NoGoal;

impl<S: StateSpace> Goal<S> for NoGoal {
    const NEEDS_TRAIL: bool = false;

    #[inline(always)]
    fn new_state(&mut self, _: &S::State, _: u64) -> Flow {
        Ok(())
    }
}

#[cfg(feature = "parallel")]
impl<S: StateSpace> SharedGoal<S> for NoGoal {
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

impl<S: StateSpace, F: FnMut(&S::State) -> bool> Goal<S> for FirstMatch<S::State, F> {
    const NEEDS_TRAIL: bool = true;

    #[inline(always)]
    fn new_state(&mut self, state: &S::State, parent: u64) -> Flow {
        if !(self.test)(state) {
            return Ok(());
        }
        self.found = Some(Witness { state: state.clone(), origin: Origin::ChildOf(parent) });
        Err(Halt::Found(()))
    }

    fn compare_copies(
        &mut self,
        originals: Originals<S>,
        extent: Extent,
        copy_of: &mut CopyOf<S::State>,
        meter: &mut Meter,
    ) -> Result<(), Error> {
        let same_verdicts = &mut |one: &_, other: &_| (self.test)(one) == (self.test)(other);
        originals.compare(extent, &mut SearchedLayers { copy_of, same_verdicts }, meter)
    }
}

#[cfg(feature = "parallel")]
impl<S: StateSpace<State: Send>, F: Fn(&S::State) -> bool + Sync> SharedGoal<S>
    for FirstMatch<S::State, &F>
{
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
