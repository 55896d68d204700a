//! The numbering of the words and pairs that strings are made of.

use alloc::vec::Vec;

use crate::error::Result;
use crate::store::{Account, Budget, Interner, ShortHash, bytes_of};

/// Twice a part's number from one, with the [`PAIR`] bit if it is a pair. Zero is no part.
pub(super) type Id = u32;
pub(super) const PAIR: Id = 1;

const RECENT_BITS: u32 = 11;

/// 2⁶⁴ over the golden ratio, for Fibonacci hashing.
const SCRAMBLE: u64 = 0x9e37_79b9_7f4a_7c15;

/// A part is a word below its position, or the ids of the two halves of a pair.
#[derive(Clone, Debug, Default)]
pub(super) struct PartTable {
    parts: Interner<u64>,
    /// The parts last looked up and their ids, by hash. Most lookups are for a few parts, which in the
    /// table would each be in a cache line of its own.
    recent: Vec<(u64, Id)>,
}

#[inline(always)]
fn hash(part: &u64) -> ShortHash {
    ShortHash::new(part.wrapping_mul(SCRAMBLE))
}

impl PartTable {
    pub(super) fn bytes(&self) -> usize {
        self.parts.bytes() + bytes_of(&self.recent)
    }

    /// Must come before the first part is numbered.
    pub(super) fn prepare(&mut self, budget: &mut Budget) -> Result<()> {
        if self.recent.is_empty() {
            self.recent = budget.filled((0, 0), 1 << RECENT_BITS)?;
        }
        Ok(())
    }

    pub(super) fn grow_ahead(&mut self, account: &mut dyn Account) -> Result<()> {
        self.parts.grow_ahead(account, hash)
    }

    #[inline(always)]
    pub(super) fn part(&self, id: Id) -> u64 {
        self.parts.items()[id as usize / 2 - 1]
    }

    /// The id of a part other than zero, without the [`PAIR`] bit.
    #[inline(always)]
    pub(super) fn number(&mut self, part: u64, budget: &mut Budget) -> Result<Id> {
        let slot = (part.wrapping_mul(SCRAMBLE) >> (u64::BITS - RECENT_BITS)) as usize;
        if self.recent[slot].0 != part {
            self.recent[slot] = (part, self.intern(part, budget)?);
        }
        Ok(self.recent[slot].1)
    }

    #[inline(never)]
    fn intern(&mut self, part: u64, budget: &mut Budget) -> Result<Id> {
        self.parts.reserve(1, budget, hash)?;
        let found = self.parts.find(hash(&part), |&known| known == part);
        Ok(2 * (found.or_else(|vacancy| self.parts.add(vacancy, part, budget))? + 1))
    }

    /// The subtree with these halves. A subtree is an id, or a pair that has not been numbered.
    #[inline(always)]
    pub(super) fn join(&mut self, halves: &mut [u64; 2], budget: &mut Budget) -> Result<u64> {
        if halves[0] == 0 || halves[1] == 0 {
            return Ok(halves[0] | halves[1]);
        }
        for half in halves.iter_mut().filter(|half| **half >> 32 != 0) {
            *half = (self.number(*half, budget)? | PAIR).into();
        }
        Ok(halves[0] << 32 | halves[1])
    }
}
