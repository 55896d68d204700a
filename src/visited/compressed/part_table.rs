//! The numbering of the words and pairs that strings are made of.

use crate::error::{Error, Result};
use crate::store::{Budget, Checkpoint, List, Slots, fixed_hash, is_due_to_grow};

/// Twice a part's number from one, with the [`PAIR`] bit if it is a pair. Zero is no part.
pub(super) type Id = u32;
pub(super) const PAIR: Id = 1;

const RECENT_BITS: u32 = 11;

/// 2⁶⁴ over the golden ratio, for Fibonacci hashing.
const SCRAMBLE: u64 = 0x9e37_79b9_7f4a_7c15;

/// A part is a word below its position, or the ids of the two halves of a pair.
#[derive(Clone, Debug, Default)]
pub(super) struct PartTable {
    parts: List<u64>,
    /// The numbers of the parts. They are quick to hash again, so the table keeps no hashes.
    numbers: Slots<u32>,
    /// The parts last looked up and their ids, by hash. Most lookups are for a few parts, which in the
    /// table would each be in a cache line of its own.
    recent: List<(u64, Id)>,
}

#[inline(always)]
fn hash(part: u64) -> u64 {
    fixed_hash(&part)
}

impl PartTable {
    pub(super) fn bytes(&self) -> usize {
        self.parts.bytes() + self.numbers.bytes() + self.recent.bytes()
    }

    pub(super) fn charge_to(&mut self, budget: &Budget) {
        self.parts.charge_to(budget);
        self.numbers.charge_to(budget);
        self.recent.charge_to(budget);
    }

    /// Must come before the first part is numbered.
    pub(super) fn prepare(&mut self) -> Result<()> {
        self.recent.reserve_exact((1 << RECENT_BITS) - self.recent.len())?;
        self.recent.resize(1 << RECENT_BITS, (0, 0));
        Ok(())
    }

    /// See [`is_due_to_grow`].
    #[inline]
    pub(super) fn grow_ahead(&mut self, poll: Checkpoint) -> Result<()> {
        if is_due_to_grow(self.parts.len(), self.numbers.room()) { self.grow(poll) } else { Ok(()) }
    }

    fn grow(&mut self, poll: Checkpoint) -> Result<()> {
        // An id is twice a number.
        if self.parts.len() >= 1 << 30 {
            return Err(Error::too_many_states());
        }
        let parts = &self.parts;
        self.numbers.grow(self.numbers.room() + 1, |&number| hash(parts[number as usize]), poll)
    }

    #[inline(always)]
    pub(super) fn part(&self, id: Id) -> u64 {
        self.parts[id as usize / 2 - 1]
    }

    /// The id of a part other than zero, without the [`PAIR`] bit.
    #[inline(always)]
    pub(super) fn number(&mut self, part: u64) -> Result<Id> {
        let slot = (part.wrapping_mul(SCRAMBLE) >> (u64::BITS - RECENT_BITS)) as usize;
        if self.recent[slot].0 != part {
            self.recent[slot] = (part, self.intern(part)?);
        }
        Ok(self.recent[slot].1)
    }

    #[inline(never)]
    fn intern(&mut self, part: u64) -> Result<Id> {
        if let Some(number) = self.numbers.find(hash(part), |&it| self.parts[it as usize] == part) {
            return Ok(2 * (number + 1));
        }
        if self.numbers.room() == 0 {
            self.grow(&mut || Ok(()))?;
        }
        self.parts.push(part)?;
        self.numbers.add(hash(part), self.parts.len() as u32 - 1);
        Ok(2 * self.parts.len() as u32)
    }

    /// The subtree with these halves. A subtree is an id, or a pair that has not been numbered.
    #[inline(always)]
    pub(super) fn join(&mut self, halves: &mut [u64; 2]) -> Result<u64> {
        if halves[0] == 0 || halves[1] == 0 {
            return Ok(halves[0] | halves[1]);
        }
        for half in halves.iter_mut().filter(|half| **half >> 32 != 0) {
            *half = (self.number(*half)? | PAIR).into();
        }
        Ok(halves[0] << 32 | halves[1])
    }
}
