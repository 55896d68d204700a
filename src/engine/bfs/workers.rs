//! Who expands a layer: this thread, or many.

use alloc::vec::Vec;
use core::hash::Hash;
use core::marker::PhantomData;

use super::batch::NARROW;
use super::erased::{AnySet, AnySpace, SetOf};
use super::expander::Expander;
use super::goal::{Flow, Goal};
use super::layer::Layer;
use crate::engine::support::meter::Meter;
use crate::error::Result;
use crate::space::StateSpace;
use crate::store::BATCH;
use crate::visited::VisitedSet;

/// The layer whose turn it is to be expanded.
pub(super) struct CurrentLayer<T> {
    pub(super) states: Layer<T>,
    /// The number of its first state.
    pub(super) first: u64,
    /// Whether its states are needed after their expansion. If not, they are freed as it goes.
    pub(super) keep: bool,
}

pub(super) trait Workers<S: StateSpace, V, G> {
    /// Puts the new successors of `layer` in the next layer.
    fn expand(&mut self, expander: Expander<S, V, G>, layer: &mut CurrentLayer<S::State>) -> Flow;

    /// Empties the set of all but the states of `layers`.
    fn refill(
        &mut self,
        parts: (&S, &mut V, &mut Meter),
        layers: [&Layer<S::State>; 2],
    ) -> Result<()>;

    /// Frees any part of the set that the workers have taken over.
    #[inline(always)]
    fn dismiss(&mut self, _meter: &mut Meter) {}

    /// The bytes and the missed states of any part of the set that the workers have taken over.
    #[inline(always)]
    fn held(&self, _set: &V) -> (usize, f64) {
        (0, 0.0)
    }
}

pub(super) struct OneThread;

impl<S: StateSpace, V: VisitedSet<S>, G: Goal<S::State>> Workers<S, V, G> for OneThread {
    #[inline(always)]
    fn expand(
        &mut self,
        mut expander: Expander<S, V, G>,
        layer: &mut CurrentLayer<S::State>,
    ) -> Flow {
        let (mut first, mut buffer) = (layer.first, Vec::new());
        let blocks = layer.states.block_count();
        for index in 0..blocks {
            let block = layer.states.read(index, &mut buffer)?;
            expander.expand(block, first)?;
            first += block.len() as u64;
            if index + 1 < blocks && !layer.keep {
                layer.states.discard(index, &mut expander.meter.budget);
            }
        }
        Ok(())
    }

    #[inline]
    fn refill(
        &mut self,
        (space, set, meter): (&S, &mut V, &mut Meter),
        layers: [&Layer<S::State>; 2],
    ) -> Result<()> {
        refill(&mut SetOf(space, set), meter, layers)
    }
}

#[inline(never)]
fn refill<T: Clone + Eq + Hash>(
    mut set: AnySet<T>,
    meter: &mut Meter,
    layers: [&Layer<T>; 2],
) -> Result<()> {
    meter.reset_set(&AnySpace(PhantomData), &mut set)?;
    for layer in layers {
        layer.each_block(&mut |block| insert_all(set, block, meter))?;
    }
    meter.track_set(&mut set)
}

/// Puts states that have been counted before back in a set.
pub(super) fn insert_all<T: Clone + Eq + Hash>(
    mut set: AnySet<T>,
    states: &[T],
    meter: &mut Meter,
) -> Result<()> {
    let mut is_new = [false; BATCH];
    for chunk in states.chunks(BATCH) {
        if chunk.len() >= NARROW {
            meter.poll_with_set(&mut set)?;
        }
        set.insert_batch(&AnySpace(PhantomData), chunk, &mut is_new[..chunk.len()])?;
    }
    Ok(())
}
