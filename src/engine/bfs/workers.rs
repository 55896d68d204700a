//! Who expands a layer: this thread, or many.

use super::sweep::{Flow, Goal, Layer, Sweep};
use crate::error::Result;
use crate::space::StateSpace;
use crate::store::Blocks;
use crate::visited::VisitedSet;

pub(super) trait Workers<S: StateSpace, V, G> {
    /// Puts the new successors of `layer` in the sweep's harvest.
    fn expand(&mut self, sweep: &mut Sweep<S, V, G>, layer: &mut Layer<S::State>) -> Flow;

    /// Empties the set of all but `layer` and the harvest.
    fn refill(&mut self, sweep: &mut Sweep<S, V, G>, layer: &Layer<S::State>) -> Result<()>;

    /// A chance to drop the states of a finished layer faster than one by one.
    #[inline(always)]
    fn discard(&self, _states: &mut Blocks<S::State>) {}

    /// Whether `state` is among `states`.
    fn contains(&self, states: &Blocks<S::State>, state: &S::State) -> bool {
        states.blocks().any(|block| block.contains(state))
    }

    /// The bytes that the set holds.
    fn set_bytes(&self, set: &V) -> usize;

    /// The states missed by any part of the set that the workers have taken over.
    fn missed_estimate(&self, _set: &V) -> f64 {
        0.0
    }
}

pub(super) struct OneThread;

impl<S: StateSpace, V: VisitedSet<S>, G: Goal<S::State>> Workers<S, V, G> for OneThread {
    #[inline(always)]
    fn expand(&mut self, sweep: &mut Sweep<S, V, G>, layer: &mut Layer<S::State>) -> Flow {
        sweep.expand_layer(layer)
    }

    fn refill(&mut self, sweep: &mut Sweep<S, V, G>, layer: &Layer<S::State>) -> Result<()> {
        sweep.refill(layer)
    }

    fn set_bytes(&self, set: &V) -> usize {
        set.memory_bytes()
    }
}
