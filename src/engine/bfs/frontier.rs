//! The two layers that a layered search holds: the one that it is expanding, and the next.

use core::hash::Hash;
use core::mem::swap;

use super::forget::Forgetter;
use super::layer::Layer;
use super::trail::Trail;
use super::window::Window;
use crate::engine::question::{Meter, Question};
use crate::error::Result;
use crate::space::StateSpace;
use crate::store::{Budget, List};
use crate::visited::{LayerCodec, Services, VisitedSet};

/// How far a search has got. It borrows nothing, so an iterator can keep it between calls.
pub(super) struct Frontier<T> {
    pub(super) layer: CurrentLayer<T>,
    pub(super) next: NextLayer<T>,
    pub(super) forgetter: Option<Forgetter<T>>,
}

/// The layer whose turn it is to be expanded.
pub(super) struct CurrentLayer<T> {
    pub(super) states: Layer<T>,
    /// The number of its first state.
    pub(super) first: u64,
    /// Whether its states are needed after their expansion. If not, they are freed as it goes.
    pub(super) keep: bool,
}

impl<T> CurrentLayer<T> {
    /// Frees a block that has been expanded, unless it is kept. The last is left for reuse.
    #[inline(always)]
    pub(super) fn discard(&mut self, block: usize) {
        if block + 1 < self.states.block_count() && !self.keep {
            self.states.discard(block);
        }
    }
}

/// What expanding has produced.
pub(super) struct NextLayer<T> {
    pub(super) states: Layer<T>,
    /// The number of its first state.
    pub(super) first: u64,
    pub(super) depth: usize,
    pub(super) window: Window<T>,
    /// It covers the earlier layers too.
    pub(super) trail: Trail,
    /// Successors on their way to the set, with their parents and the set's answers.
    pub(super) batch: List<T>,
    pub(super) parents: List<u64>,
    pub(super) is_new: List<bool>,
}

impl<T> NextLayer<T> {
    pub(super) fn new(codec: Option<LayerCodec<T>>, budget: &Budget) -> Self {
        let (batch, parents, is_new) = Default::default();
        Self {
            states: Layer::new(codec, budget),
            first: 1,
            depth: 0,
            window: Window::default(),
            trail: Trail::new(0, budget),
            batch,
            parents,
            is_new,
        }
    }

    /// Takes the states that the window has found, and passes over any layers that it has expanded whole.
    pub(super) fn unload_window(&mut self) -> Result<()>
    where
        T: Clone + Hash,
    {
        self.first += self.window.inner_places().len() as u64;
        self.depth += self.window.inner_layers().len();
        self.window.unload(&mut self.states)
    }

    #[cold]
    pub(super) fn make_batch(&mut self, len: usize, meter: &mut Meter) -> Result<()> {
        self.batch = List::with_capacity(len, &meter.budget)?;
        self.parents = List::new(&meter.budget);
        List::filled(false, len, meter).map(|is_new| self.is_new = is_new)
    }
}

impl<T> Frontier<T> {
    #[inline(always)]
    pub(super) fn new<S: StateSpace<State = T>>(question: Question<S, impl VisitedSet<S>>) -> Self {
        Self::with_codec(question.set.built_in().layer_codec(), &question.meter.budget)
    }

    pub(super) fn with_codec(codec: Option<LayerCodec<T>>, budget: &Budget) -> Self {
        let layer = CurrentLayer { states: Layer::new(codec, budget), first: 1, keep: false };
        Self { layer, next: NextLayer::new(codec, budget), forgetter: None }
    }

    /// Makes the next layer the current one, unless it is empty.
    #[inline(always)]
    pub(super) fn advance(&mut self, meter: &mut Meter) -> bool {
        let Self { layer, next, .. } = self;
        let len = next.states.len() as u64;
        if len == 0 {
            return false;
        }
        (layer.first, next.first) = (next.first, next.first + len);
        layer.states.clear();
        swap(&mut layer.states, &mut next.states);
        meter.stats.depth = next.depth;
        next.depth += 1;
        true
    }
}
