//! Giving a large set many successors at once, so that it can overlap their cache misses.

use alloc::vec::Vec;
use core::hash::Hash;
use core::mem::{needs_drop, take};

use super::expander::{AnyExpander, Expander};
use super::goal::{Flow, Goal};
use crate::error::Result;
use crate::space::StateSpace;
use crate::store::for_each_set;
use crate::visited::VisitedSet;

/// Fewer states than this have too few cache misses to be worth a batch.
pub(super) const NARROW: usize = 16;

/// Bounds a batch of large states, and whatever a user's set may ask for.
const MAX_BATCH_BYTES: usize = 1 << 20;

impl<S: StateSpace, V: VisitedSet<S>, G: Goal<S::State>> Expander<'_, S, V, G> {
    /// Expands `states`, which are numbered from `first`, in batches if the set would like that.
    #[inline(always)]
    pub(super) fn expand(&mut self, states: &[S::State], first: u64) -> Flow {
        if size_of::<S::State>() > 0 && states.len() >= NARROW && self.set.batch_size() > 1 {
            return self.reborrow().expand_in_batches(states, first);
        }
        self.expand_one_by_one(states, first)
    }

    #[inline(always)]
    pub(super) fn expand_one_by_one(&mut self, states: &[S::State], first: u64) -> Flow {
        self.reborrow().each_successor(
            (states, first),
            #[inline(always)]
            |expander, next, parent| expander.offer(next, parent),
        )
    }

    #[inline(never)]
    fn expand_in_batches(mut self, states: &[S::State], first: u64) -> Flow {
        if self.next.batch.is_new.is_empty() {
            let wanted = self.set.batch_size();
            self.reborrow().erased(|it| it.reserve_batch(wanted))?;
        }
        // A local that is passed by value to `flush` can stay in registers.
        let mut batch = take(&mut self.next.batch.states);
        let outcome = self.reborrow().each_successor(
            (states, first),
            #[inline(always)]
            |expander, next, parent| {
                let mut flushed = Ok(());
                if batch.len() < batch.capacity() {
                    batch.push(next);
                } else {
                    (batch, flushed) = expander.reborrow().flush(take(&mut batch), Some(next));
                }
                if expander.goal.needs_trail() {
                    expander.next.batch.parents.push(parent);
                }
                flushed
            },
        );
        // Even after a limit: the goal may be among the successors that were within it.
        let flushed;
        (self.next.batch.states, flushed) = self.reborrow().flush(batch, None);
        flushed.and(outcome)
    }

    /// Admits the new states in a batch, and gives it back holding only `next`.
    #[inline(never)]
    fn flush(self, states: Vec<S::State>, next: Option<S::State>) -> (Vec<S::State>, Flow) {
        self.erased(|it| it.flush_batch(states, next))
    }
}

impl<T: Clone + Eq + Hash> AnyExpander<'_, '_, T> {
    #[inline(never)]
    fn flush_batch(mut self, mut states: Vec<T>, next: Option<T>) -> (Vec<T>, Flow) {
        let mut is_new = take(&mut self.next.batch.is_new);
        let mut parents = take(&mut self.next.batch.parents);
        let flags = &mut is_new[..states.len()];
        let outcome = self.reborrow().admit_new(&mut states, &parents, flags);
        states.clear();
        if let (Some(next), Ok(())) = (next, &outcome) {
            states.push(next);
        }
        parents.clear();
        (self.next.batch.is_new, self.next.batch.parents) = (is_new, parents);
        (states, outcome)
    }

    #[inline(always)]
    fn admit_new(mut self, states: &mut Vec<T>, parents: &[u64], is_new: &mut [bool]) -> Flow {
        self.set.insert_batch(self.space, states, is_new)?;
        let parent = |index: usize| parents.get(index).copied().unwrap_or(0);
        if const { needs_drop::<T>() } {
            for (index, state) in states.drain(..).enumerate() {
                if is_new[index] {
                    self.admit(state, parent(index))?;
                }
            }
            Ok(())
        } else {
            let states = &states[..];
            for_each_set(
                is_new,
                #[inline(always)]
                |index| self.admit(states[index].clone(), parent(index)),
            )
        }
    }

    #[inline(never)]
    fn reserve_batch(self, wanted: usize) -> Result<()> {
        let bytes_each = size_of::<T>() + size_of::<u64>() + size_of::<bool>();
        let most = self.meter.budget.safe_to_keep::<T>()?.min(MAX_BATCH_BYTES / bytes_each);
        let (batch, len) = (&mut self.next.batch, wanted.min(most).max(1));
        self.meter.grow_with_set(self.set, &mut |budget| {
            budget.reserve_exact(&mut batch.states, len)?;
            budget
                .reserve_exact(&mut batch.parents, if self.goal.needs_trail() { len } else { 0 })?;
            batch.is_new = budget.filled(false, batch.states.capacity())?;
            Ok(())
        })
    }
}
