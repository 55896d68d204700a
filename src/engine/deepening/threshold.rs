//! The bound of one iteration, and what it has left out.

use core::hash::Hash;

use crate::cost::Cost;
use crate::engine::support::cost_bounds::{CostBounds, Overflow, lesser};
use crate::engine::support::meter::Meter;
use crate::error::Result;
use crate::store::{Budget, Nodes, Place, Record, ShortHash, fixed_hash, owned_bytes};

pub(super) struct Threshold<C> {
    pub(super) bounds: CostBounds<C>,
    /// The most cost plus estimate that this iteration follows.
    pub(super) now: C,
    /// The least that it has cut off.
    next: Option<C>,
}

impl<C: Cost> Threshold<C> {
    pub(super) fn new(bounds: CostBounds<C>) -> Self {
        Self { bounds, now: C::ZERO, next: None }
    }

    /// Whether to follow a path of this cost and priority. Cycles do not raise the next threshold, so a
    /// finite space runs out of them.
    #[inline(always)]
    pub(super) fn admits(
        &mut self,
        (cost, priority): (C, C),
        is_cycle: impl FnOnce() -> bool,
    ) -> bool {
        if priority <= self.now {
            return self.bounds.allows(cost);
        }
        if self.next.is_none_or(|next| priority < next) {
            self.cut_off((cost, priority), is_cycle);
        }
        false
    }

    #[cold]
    #[inline(always)]
    fn cut_off(&mut self, (cost, priority): (C, C), is_cycle: impl FnOnce() -> bool) {
        if self.bounds.allows(cost) && self.bounds.is_promising(priority) && !is_cycle() {
            self.next = Some(priority);
        }
    }

    /// Moves on to the next iteration, and tells whether there is one.
    pub(super) fn raise(&mut self) -> bool {
        self.next.take().map(|next| self.now = next).is_some()
    }
}

/// The states to which the cost of some path overflowed. It is empty in nearly every search.
pub(super) struct LostStates<T, C>(Nodes<T, Lost<C>>);

struct Lost<C> {
    /// The cheapest of those paths.
    overflow: Overflow<C>,
    /// The least cost at which the state has been reached since.
    reached: Option<C>,
}

pub(super) fn place<T: Hash>(state: &T) -> Place {
    Place::Hash(ShortHash::new(fixed_hash(state)))
}

impl<T: Eq + Hash, C: Cost> LostStates<T, C> {
    pub(super) fn new(budget: &Budget) -> Self {
        Self(Nodes::new(budget))
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.0.len() == 0
    }

    #[cold]
    pub(super) fn add(&mut self, item: T, overflow: Overflow<C>, meter: &mut Meter) -> Result<()> {
        let Some(node) = self.0.find(place(&item), &item, None)? else {
            let data = Lost { overflow, reached: None };
            return self.0.add(place(&item), Record { item, data }, owned_bytes, meter).map(drop);
        };
        let known = &mut self.0[node].data.overflow;
        *known = if overflow.to_state < known.to_state { overflow } else { *known };
        Ok(())
    }

    #[cold]
    pub(super) fn note_reached(&mut self, state: &T, cost: C) {
        if let Ok(Some(node)) = self.0.find(place(state), state, None) {
            self.0[node].data.reached = lesser(self.0[node].data.reached, cost);
        }
    }

    /// Whether a path that overflowed might lead to a better answer.
    pub(super) fn cast_doubt(&self, bounds: &CostBounds<C>, answer: Option<C>) -> bool {
        self.0.records().iter().any(|&Record { data: Lost { overflow, reached }, .. }| {
            reached.is_none_or(|cost| cost > overflow.to_state)
                && bounds.is_in_doubt(overflow, answer)
        })
    }
}
