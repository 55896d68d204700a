//! A hash table from items to their numbers, in four bytes a slot.
//!
//! A hash chooses a bucket of eight slots, which are compared at once, so that no branch depends on how
//! full it is. If it is full, the item is in one of the next buckets.
//!
//! In a table of `2^k` slots a number needs only `k` bits. The other bits of its slot are a tag from
//! the hash, so a lookup seldom has to look at the wrong item.

use core::hash::{BuildHasher, Hash};

use allocator_api2::vec::Vec;

use super::Account;
use super::line::{Baseline, Compare, HalfLine};
use super::pipeline::AHEAD;
use super::system::{HugePages, prefetch};
use crate::error::Result;

const BUCKET_SLOTS: usize = 8;
const MIN_BUCKETS: usize = 8;

/// Hashes asked for at a time while the table is rebuilt.
const RUN: usize = 256;

/// The 32 bits of a hash that the table uses.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ShortHash(pub(crate) u32);

impl ShortHash {
    /// This mixes the hash once more. A user's hasher may mix only some bits well, and under some seeds
    /// ours puts the cells of a grid in long runs of buckets.
    #[inline(always)]
    pub(crate) fn new(hash: u64) -> Self {
        Self(((hash ^ hash >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32) as u32)
    }

    #[inline(always)]
    pub(super) fn of(item: &(impl Hash + ?Sized), hasher: &impl BuildHasher) -> Self {
        Self::new(hasher.hash_one(item))
    }
}

/// The empty slot where an item belongs, until the table next changes.
pub(crate) struct Vacancy {
    slot: u32,
    pub(super) hash: ShortHash,
}

#[derive(Clone, Debug)]
pub(super) struct HashIndex {
    /// Slots fill in order. Zero is empty, so the low bits hold a number plus one.
    buckets: Vec<HalfLine, HugePages>,
    /// The bits of a slot that hold the number.
    mask: u32,
    /// The most items that the table takes.
    capacity: usize,
}

impl Default for HashIndex {
    #[inline]
    fn default() -> Self {
        Self { buckets: Vec::new_in(HugePages), mask: 0, capacity: 0 }
    }
}

/// Three quarters full, one bucket in six overflows.
fn capacity_of(buckets: usize) -> usize {
    buckets * BUCKET_SLOTS / 4 * 3
}

fn buckets_for(items: usize) -> usize {
    items.div_ceil(capacity_of(1)).next_power_of_two().max(MIN_BUCKETS)
}

impl HashIndex {
    #[inline]
    pub(super) fn capacity(&self) -> usize {
        self.capacity
    }

    #[inline]
    pub(super) fn bytes(&self) -> usize {
        self.buckets.capacity() * size_of::<HalfLine>()
    }

    #[inline(always)]
    fn bucket_of(&self, hash: u32) -> usize {
        (hash & self.mask) as usize / BUCKET_SLOTS
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, hash: ShortHash) {
        prefetch(self.buckets.as_ptr().wrapping_add(self.bucket_of(hash.0)));
    }

    /// The number that most likely has this hash, or any if none has. It takes no branch.
    #[inline(always)]
    pub(super) fn guess(&self, hash: ShortHash) -> u32 {
        let bucket = &self.buckets[self.bucket_of(hash.0)];
        let matches = Baseline::default().masked_lanes(bucket, !self.mask, hash.0 & !self.mask);
        let slot = bucket.0[matches.trailing_zeros() as usize % BUCKET_SLOTS] & self.mask;
        core::hint::select_unpredictable(matches == 0, 0, slot.saturating_sub(1))
    }

    /// The number with this hash that passes `is_it`.
    #[inline(always)]
    pub(super) fn find(
        &self,
        hash: ShortHash,
        mut is_it: impl FnMut(u32) -> bool,
    ) -> Result<u32, Vacancy> {
        let (mut index, tag) = (self.bucket_of(hash.0), hash.0 & !self.mask);
        while let Some(bucket) = self.buckets.get(index) {
            let mut matches = Baseline::default().masked_lanes(bucket, !self.mask, tag);
            while matches != 0 {
                // An empty slot matches a tag of zero.
                let slot = bucket.0[matches.trailing_zeros() as usize % BUCKET_SLOTS] & self.mask;
                if slot != 0 && is_it(slot - 1) {
                    return Ok(slot - 1);
                }
                matches &= matches - 1;
            }
            let empty = Baseline::default().masked_lanes(bucket, u32::MAX, 0);
            if empty != 0 {
                let slot = (index * BUCKET_SLOTS) as u32 + empty.trailing_zeros();
                return Err(Vacancy { slot, hash });
            }
            index = (index + 1) & (self.buckets.len() - 1);
        }
        Err(Vacancy { slot: 0, hash })
    }

    #[inline(always)]
    pub(super) fn fill(&mut self, Vacancy { slot, hash }: Vacancy, number: u32) {
        let (index, lane) = (slot as usize / BUCKET_SLOTS, slot as usize % BUCKET_SLOTS);
        self.buckets[index].0[lane] = self.slot(hash, number);
    }

    #[inline(always)]
    fn slot(&self, hash: ShortHash, number: u32) -> u32 {
        hash.0 & !self.mask | (number + 1)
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
        let (budget, bytes) = (account.budget(), size_of::<HalfLine>());
        let grown = self.capacity * budget.growth_factor(self.buckets.len() * bytes);
        let buckets = buckets_for(wanted.max(grown));
        self.capacity = 0;
        if buckets > self.buckets.capacity() {
            budget.release(core::mem::take(self).bytes());
            let allocate = || self.buckets.try_reserve_exact(buckets).ok();
            budget.replace(0, buckets.saturating_mul(bytes), allocate)?;
        }
        self.make_empty(buckets);
        if len > 0 {
            self.insert_all(len, account, hashes)?;
        }
        self.capacity = capacity_of(buckets);
        Ok(())
    }

    fn make_empty(&mut self, buckets: usize) {
        self.buckets.clear();
        self.buckets.resize(buckets, HalfLine::default());
        self.mask = (buckets * BUCKET_SLOTS - 1) as u32;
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
                self.insert_new(hash, (first + n) as u32);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn insert_new(&mut self, hash: ShortHash, number: u32) {
        let (mut index, filled) = (self.bucket_of(hash.0), self.slot(hash, number));
        loop {
            let bucket = &mut self.buckets[index];
            let empty = Baseline::default().masked_lanes(bucket, u32::MAX, 0);
            if let Some(slot) = bucket.0.get_mut(empty.trailing_zeros() as usize) {
                return *slot = filled;
            }
            index = (index + 1) & (self.buckets.len() - 1);
        }
    }

    /// Empties a table that held `len` items, in time proportional to that. It keeps its storage, but
    /// uses only as much as they needed.
    pub(super) fn clear(&mut self, len: usize) {
        if !self.buckets.is_empty() {
            self.make_empty(buckets_for(len.saturating_mul(4)).min(self.buckets.len()));
            self.capacity = capacity_of(self.buckets.len());
        }
    }
}

#[cfg(test)]
mod tests {
    use foldhash::SharedSeed;
    use foldhash::fast::SeedableRandomState;

    use super::*;

    #[test]
    fn a_grid_spreads_evenly_over_the_buckets_under_every_seed() {
        let mut rng = fastrand::Rng::with_seed(0);
        for seed in (0..300).map(|_| rng.u64(..)) {
            let shared = alloc::boxed::Box::leak(SharedSeed::from_u64(seed).into());
            let hasher = SeedableRandomState::with_seed(seed, shared);
            let (mut index, mut moved) = (HashIndex::default(), 0);
            index.make_empty(buckets_for(64 * 96));
            for n in 0..64 * 96_u32 {
                let hash = ShortHash::of(&(n / 64, n % 64), &hasher);
                let vacancy = index.find(hash, |_| false).unwrap_err();
                moved +=
                    usize::from(vacancy.slot as usize / BUCKET_SLOTS != index.bucket_of(hash.0));
                index.fill(vacancy, n);
            }
            assert!(moved < 64 * 96 / 10, "seed {seed} moved {moved}");
        }
    }
}
