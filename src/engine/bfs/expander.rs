//! The textbook loop: take a state, generate its successors, test the set, test the goal.

use alloc::vec::Vec;
use core::hash::Hash;
use core::marker::PhantomData;

use super::erased::{AnyGoal, AnySet, AnySpace, SetOf};
use super::goal::{Flow, Goal};
use super::layer::Layer;
use super::trail::Trail;
use crate::engine::support::control::Steps;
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
        let (NextLayer { states, trail, .. }, needs_trail) = (&*self.next, self.goal.needs_trail());
        if states.is_full() || (needs_trail && !trail.is_ready_for(parent)) {
            self.reborrow().make_room(needs_trail.then_some(parent))?;
        }
        if needs_trail {
            self.next.trail.push(parent, &state);
        }
        self.next.states.push(state);
        Ok(())
    }

    /// Gets ready for one more state, and in the trail for a child of `parent`.
    #[inline(never)]
    fn make_room(self, parent: Option<u64>) -> Result<()> {
        if !self.next.states.is_full() && parent.is_some_and(|it| self.next.trail.try_skip_to(it)) {
            return Ok(());
        }
        self.next.make_room(parent, &mut SetOf(self.space, self.set), self.meter)
    }

    /// Runs `work` on an expander whose type depends only on that of the states.
    #[inline(always)]
    pub(super) fn erased<R>(self, work: impl FnOnce(AnyExpander<S::State>) -> R) -> R {
        let Self { space, set, goal, next, meter } = self;
        let (mut set, goal) = (SetOf(space, set), &mut AnyGoal::new(goal));
        let set = &mut (&mut set as AnySet<S::State>);
        work(Expander { space: &AnySpace(PhantomData), set, goal, next, meter })
    }
}

pub(super) type AnyExpander<'a, 'b, T> = Expander<'a, AnySpace<T>, AnySet<'b, T>, AnyGoal<'b, T>>;

impl<T: Clone + Eq + Hash> AnyExpander<'_, '_, T> {
    /// Empties the set and offers it the starts.
    #[inline(never)]
    pub(super) fn seed<A>(mut self, steps: Steps<T, A>) -> Flow {
        self.meter.reset_set(self.space, self.set)?;
        steps(None, &mut |_, start| self.offer(start, 0))?;
        if self.next.states.len() == 0 {
            return Err(Error::start_refused().into());
        }
        Ok(())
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

    #[inline(never)]
    fn make_room(
        &mut self,
        parent: Option<u64>,
        mut set: AnySet<T>,
        meter: &mut Meter,
    ) -> Result<()>
    where
        T: Clone + Eq + Hash,
    {
        meter.grow_with_set(&mut set, &mut |budget| {
            parent.map_or(Ok(()), |parent| self.trail.prepare_for(parent, budget))?;
            if self.states.is_full() { self.states.make_room(budget) } else { Ok(()) }
        })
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
