//! A hash table from items to their numbers, in four bytes a slot, with linear probing.
//!
//! In a table of `2^k` slots a number needs only `k` bits. The other bits of its slot hold the part of
//! the hash that did not choose the slot, so a probe seldom has to look at the wrong item.

use alloc::vec::Vec;
use core::mem::take;

use super::pipeline::AHEAD;
use super::system::{prefetch, zeroed};
use super::{Account, CACHED_BYTES, bytes_of};
use crate::error::Result;

const MIN_SLOTS: usize = 64;

/// Hashes asked for at a time while the table is rebuilt.
const RUN: usize = 256;

/// The 32 bits of a hash that the table uses.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ShortHash(pub(crate) u32);

impl ShortHash {
    /// Linear probing suffers from any pattern in a hash, so this mixes it once more.
    #[inline(always)]
    pub(crate) fn new(hash: u64) -> Self {
        Self(((hash ^ hash >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32) as u32)
    }
}

/// The empty slot where an item belongs, until the table next changes.
pub(crate) struct Vacancy {
    slot: u32,
    pub(super) hash: ShortHash,
}

#[derive(Clone, Debug, Default)]
pub(super) struct HashIndex {
    /// Zero is empty, so the low bits hold a number plus one.
    slots: Vec<u32>,
    mask: u32,
    /// The most items that the table takes.
    capacity: usize,
}

/// Short probes matter most while the table is in cache, and size matters most after that.
fn capacity_of(slots: usize) -> usize {
    if slots <= CACHED_BYTES / 4 { slots / 2 } else { slots / 4 * 3 }
}

fn slots_for(items: usize, at_least: usize) -> usize {
    let mut slots = at_least.max(MIN_SLOTS);
    while capacity_of(slots) < items {
        slots *= 2;
    }
    slots
}

impl HashIndex {
    #[inline]
    pub(super) fn capacity(&self) -> usize {
        self.capacity
    }

    #[inline]
    pub(super) fn bytes(&self) -> usize {
        bytes_of(&self.slots)
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, hash: ShortHash) {
        prefetch(self.slots.as_ptr().wrapping_add((hash.0 & self.mask) as usize));
    }

    /// The number with this hash that passes `is_it`.
    #[inline(always)]
    pub(super) fn find(
        &self,
        hash: ShortHash,
        mut is_it: impl FnMut(u32) -> bool,
    ) -> Result<u32, Vacancy> {
        let (mut slot, tag) = (hash.0 & self.mask, hash.0 & !self.mask);
        while let Some(&entry) = self.slots.get(slot as usize).filter(|&&entry| entry != 0) {
            // Where the tags differ, their difference makes this too large for a number.
            let number = (entry ^ tag).wrapping_sub(1);
            if number < self.mask && is_it(number) {
                return Ok(number);
            }
            slot = slot.wrapping_add(1) & self.mask;
        }
        Err(Vacancy { slot, hash })
    }

    #[inline(always)]
    pub(super) fn fill(&mut self, Vacancy { slot, hash }: Vacancy, number: u32) {
        self.slots[slot as usize] = hash.0 & !self.mask | (number + 1);
    }

    /// Indexes the numbers below `len` afresh, with room for `wanted`. `hashes` gives those of a run
    /// of numbers from its first argument on.
    ///
    /// The old table is freed first. After a failure the capacity is zero, and nothing can be found
    /// until this succeeds.
    pub(super) fn rebuild(
        &mut self,
        (len, wanted): (usize, usize),
        account: &mut dyn Account,
        hashes: &mut dyn FnMut(usize, &mut [ShortHash]),
    ) -> Result<()> {
        let budget = account.budget();
        let grown = match self.capacity {
            0 => self.slots.len(),
            _ => self.slots.len() * budget.growth_factor(4 * self.slots.len()),
        };
        let slots = slots_for(wanted, grown);
        self.capacity = 0;
        if slots > self.slots.capacity() {
            budget.free(take(&mut self.slots));
            self.slots = budget.replace(0, slots.saturating_mul(4), || zeroed(slots))?;
        } else {
            self.slots.clear();
            self.slots.resize(slots, 0);
        }
        self.mask = (slots - 1) as u32;
        if len > 0 {
            self.insert_all(len, account, hashes)?;
        }
        self.capacity = capacity_of(slots);
        Ok(())
    }

    fn insert_all(
        &mut self,
        len: usize,
        account: &mut dyn Account,
        hashes: &mut dyn FnMut(usize, &mut [ShortHash]),
    ) -> Result<()> {
        let mut run = [ShortHash::default(); RUN];
        for first in (0..len).step_by(RUN) {
            account.pace(first + RUN - 1)?;
            let run = &mut run[..RUN.min(len - first)];
            hashes(first, run);
            run.iter().take(AHEAD).for_each(|&hash| self.prefetch(hash));
            for (n, &hash) in run.iter().enumerate() {
                self.prefetch(*run.get(n + AHEAD).unwrap_or(&hash));
                if let Err(vacancy) = self.find(hash, |_| false) {
                    self.fill(vacancy, (first + n) as u32);
                }
            }
        }
        Ok(())
    }

    /// Empties a table that held `len` items, in time proportional to that. It keeps its storage, but
    /// uses only as much as they needed.
    pub(super) fn clear(&mut self, len: usize) {
        if !self.slots.is_empty() {
            self.slots.truncate(slots_for(len.saturating_mul(4), 0));
            self.slots.fill(0);
            (self.mask, self.capacity) =
                ((self.slots.len() - 1) as u32, capacity_of(self.slots.len()));
        }
    }
}
