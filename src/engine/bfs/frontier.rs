//! How far a search has got.

use core::mem::swap;

use super::expander::NextLayer;
use super::forget::Forgetter;
use super::layer::Layer;
use super::trail::Trail;
use super::workers::CurrentLayer;
use crate::engine::support::meter::Meter;
use crate::error::Result;
use crate::store::Budget;
use crate::visited::LayerCodec;

/// Two layers. It borrows nothing, so an iterator can keep it between calls.
pub(super) struct Frontier<T> {
    pub(super) layer: CurrentLayer<T>,
    pub(super) next: NextLayer<T>,
    /// The depth of the next layer.
    pub(super) next_depth: usize,
    pub(super) forgetter: Option<Forgetter<T>>,
}

impl<T> Frontier<T> {
    #[inline]
    pub(super) fn new(codec: Option<LayerCodec<T>>) -> Self {
        let layer = CurrentLayer { states: Layer::new(codec), first: 1, keep: false };
        Self { layer, next: NextLayer::new(codec), next_depth: 0, forgetter: None }
    }

    /// Makes the next layer the current one, unless it is empty.
    #[inline(always)]
    pub(super) fn advance(&mut self, meter: &mut Meter) -> bool {
        let Self { layer, next, next_depth, .. } = self;
        if next.states.len() == 0 {
            return false;
        }
        layer.first += layer.states.len() as u64;
        layer.states.clear(&mut meter.budget);
        swap(&mut layer.states, &mut next.states);
        meter.stats.depth = *next_depth;
        *next_depth += 1;
        true
    }

    /// Frees the layers, and gives what paths are built from.
    #[inline(never)]
    pub(super) fn finish(&mut self, budget: &mut Budget) -> &Trail {
        self.layer.states.clear(budget);
        self.next.states.clear(budget);
        &self.next.trail
    }
}

impl<T: Clone + Eq> Frontier<T> {
    #[cold]
    pub(super) fn begin_forgetting(&mut self, set_is_exact: bool) -> Result<()> {
        (self.forgetter, self.layer.keep) = (Some(Forgetter::new(set_is_exact)?), true);
        Ok(())
    }

    /// Whether to empty a set of this size of all but these two layers, once the first is expanded.
    #[inline(never)]
    pub(super) fn should_refill(&mut self, set_bytes: usize) -> Result<bool> {
        let Some(forgetter) = &mut self.forgetter else { return Ok(false) };
        forgetter.is_due((&self.layer, self.next_depth - 1), &self.next.states, set_bytes)
    }
}
