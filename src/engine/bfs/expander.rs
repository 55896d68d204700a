//! The textbook loop: take a state, generate its successors, test the set, test the goal.

use alloc::vec::Vec;

use super::goal::{Flow, Goal};
use super::layer::Layer;
use super::trail::Trail;
use crate::engine::support::control::Starts;
use crate::engine::support::meter::Meter;
use crate::error::{Error, Result};
use crate::space::{StateSpace, each_move};
use crate::visited::{LayerCodec, VisitedSet};

/// Expands states into the next layer.
pub(super) struct Expander<'a, S: StateSpace, V, G> {
    pub(super) space: &'a S,
    pub(super) set: &'a mut V,
    pub(super) goal: &'a mut G,
    pub(super) next: &'a mut NextLayer<S::State>,
    pub(super) meter: &'a mut Meter<'a>,
}

impl<S: StateSpace, V: VisitedSet<S>, G: Goal<S::State>> Expander<'_, S, V, G> {
    /// Calls `visit` with each successor of `states`, which are numbered from `first`.
    #[inline(always)]
    pub(super) fn each_successor(
        mut self,
        (states, first): (&[S::State], u64),
        mut visit: impl FnMut(&mut Self, S::State, u64) -> Flow,
    ) -> Flow {
        for (state, number) in states.iter().zip(first..) {
            self.meter.count_expansion_with_set(self.set)?;
            let mut is_dead_end = true;
            each_move(
                self.space,
                state,
                #[inline(always)]
                |_, next| {
                    is_dead_end = false;
                    visit(&mut self, next, number)
                },
            )?;
            if is_dead_end {
                self.goal.dead_end(state, number)?;
            }
        }
        Ok(())
    }

    /// Keeps a successor unless the set knows it.
    #[inline(always)]
    pub(super) fn offer(&mut self, state: S::State, parent: u64) -> Flow {
        if self.set.insert(self.space, &state)? { self.admit(state, parent) } else { Ok(()) }
    }

    /// Keeps a state that the set has called new.
    #[inline(always)]
    pub(super) fn admit(&mut self, state: S::State, parent: u64) -> Flow {
        self.meter.count_state_with_set(self.set)?;
        self.meter.budget.note_kept::<S::State>()?;
        self.goal.new_state(&state, parent, &mut self.meter.budget)?;
        let NextLayer { states, trail, .. } = self.next;
        if states.is_full() || (G::NEEDS_TRAIL && !trail.is_ready_for(parent)) {
            self.reborrow().make_room(parent)?;
        }
        if G::NEEDS_TRAIL {
            self.next.trail.push(parent, &state);
        }
        self.next.states.push(state);
        Ok(())
    }

    /// Empties the set and offers it the starts.
    #[inline]
    pub(super) fn seed(&mut self, starts: &Starts<S::State>) -> Flow {
        self.meter.reset_set(self.space, self.set)?;
        starts.each(self.space, |start| self.offer(start, 0))?;
        if self.next.states.len() == 0 {
            return Err(Error::start_refused().into());
        }
        Ok(())
    }

    #[inline(never)]
    fn make_room(self, parent: u64) -> Result<()> {
        let NextLayer { states, trail, .. } = self.next;
        if G::NEEDS_TRAIL && !states.is_full() && trail.try_skip_to(parent) {
            return Ok(());
        }
        self.meter.track_set(self.set)?;
        if G::NEEDS_TRAIL {
            trail.prepare_for(parent, &mut self.meter.budget)?;
        }
        if states.is_full() {
            states.make_room(&mut self.meter.budget)?;
        }
        self.meter.track_set(self.set)
    }
}

impl<S: StateSpace, V, G> Expander<'_, S, V, G> {
    /// Hot loops pass this to the calls that they make. Their own expander then never has its address
    /// taken, so it can stay in registers.
    #[inline(always)]
    pub(super) fn reborrow(&mut self) -> Expander<'_, S, V, G> {
        let Self { space, set, goal, next, meter } = self;
        Expander { space, set, goal, next, meter: &mut **meter }
    }
}

/// What expanding has produced.
pub(super) struct NextLayer<T> {
    pub(super) states: Layer<T>,
    /// It covers the earlier layers too.
    pub(super) trail: Trail,
    pub(super) batch: BatchBuffers<T>,
}

impl<T> NextLayer<T> {
    #[inline]
    pub(super) fn new(codec: Option<LayerCodec<T>>) -> Self {
        Self { states: Layer::new(codec), trail: Trail::default(), batch: BatchBuffers::default() }
    }
}

/// Successors on their way to the set, with their parents and the set's answers.
pub(super) struct BatchBuffers<T> {
    pub(super) states: Vec<T>,
    pub(super) parents: Vec<u64>,
    pub(super) is_new: Vec<bool>,
}

impl<T> Default for BatchBuffers<T> {
    #[inline]
    fn default() -> Self {
        Self { states: Vec::new(), parents: Vec::new(), is_new: Vec::new() }
    }
}
