//! A few out of many numbers, for work that must cost only as much as the part of a graph that it is about.

use crate::engine::question::Meter;
use crate::error::Result;
use crate::store::{Account, Budget, List};

const ABSENT: u32 = u32::MAX;

/// A set of nodes or of groups, in which each has the *position* at which it was inserted.
pub(super) struct Subset {
    items: List<u32>,
    /// For each number up to the highest that has ever been inserted.
    positions: List<u32>,
}

impl Subset {
    pub(super) fn new(budget: &Budget) -> Self {
        Self { items: List::new(budget), positions: List::new(budget) }
    }

    pub(super) fn items(&self) -> &[u32] {
        &self.items
    }

    #[inline(always)]
    pub(super) fn position(&self, item: u32) -> Option<u32> {
        self.positions.get(item as usize).copied().filter(|&position| position != ABSENT)
    }

    #[inline(always)]
    pub(super) fn contains(&self, item: u32) -> bool {
        self.position(item).is_some()
    }

    /// Tells whether `item` is new.
    pub(super) fn insert(&mut self, item: u32, meter: &mut Meter) -> Result<bool> {
        if self.contains(item) {
            return Ok(false);
        }
        meter.pace(self.items.len())?;
        if self.positions.len() <= item as usize {
            self.positions.lengthen(item as usize + 1, ABSENT, meter)?;
        }
        self.positions[item as usize] = self.items.len() as u32;
        self.items.push(item).map(|()| true)
    }

    /// It takes time in proportion to the items.
    pub(super) fn clear(&mut self, meter: &mut Meter) -> Result<()> {
        for (step, item) in self.items.drain(..).enumerate() {
            meter.pace(step)?;
            self.positions[item as usize] = ABSENT;
        }
        Ok(())
    }
}
