//! The states to which the cost of some path overflowed. There are none in nearly every search.

use core::hash::Hash;

use crate::cost::Cost;
use crate::engine::question::{CostBounds, Meter, Overflow, lesser};
use crate::error::Result;
use crate::store::{Budget, Nodes, Place, Record, ShortHash, fixed_hash, owned_bytes};

pub(super) struct LostStates<T, C>(Nodes<T, Lost<C>>);

struct Lost<C> {
    /// The cheapest of those paths.
    overflow: Overflow<C>,
    /// The least cost at which the state has been reached since.
    reached: Option<C>,
}

fn place<T: Hash>(state: &T) -> Place {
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

    /// Adds those of another thread.
    #[cfg(feature = "parallel")]
    pub(super) fn absorb(&mut self, other: &mut Self, meter: &mut Meter) -> Result<()> {
        other
            .0
            .records_mut()
            .drain(..)
            .try_for_each(|it| self.add(it.item, it.data.overflow, meter))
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
