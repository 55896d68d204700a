//! Numbering states in the order in which they are found.

use alloc::vec::Vec;
use core::mem::{needs_drop, take};

use super::slots::Prefetcher;
use super::{Budget, Slots, bytes_of, pipeline};
use crate::error::{Error, Result};

/// An index leaves the top bit of a `u32` free.
const MAX_ITEMS: usize = (1 << 31) - 1;

/// A list of distinct items, with a hash table from each to its index. The caller does the hashing
/// and the comparing.
#[derive(Clone, Debug)]
pub(crate) struct Interner<T> {
    items: Vec<T>,
    /// Kept only for items that own heap memory, which are slow to hash again.
    hashes: Vec<u64>,
    indices: Slots<u32>,
}

impl<T> Default for Interner<T> {
    #[inline]
    fn default() -> Self {
        Self { items: Vec::new(), hashes: Vec::new(), indices: Slots::default() }
    }
}

impl<T> Interner<T> {
    #[inline]
    pub(crate) fn items(&self) -> &[T] {
        &self.items
    }

    /// What the caller hashes and compares must not change.
    #[inline]
    pub(crate) fn items_mut(&mut self) -> &mut [T] {
        &mut self.items
    }

    pub(crate) fn into_items(self) -> Vec<T> {
        self.items
    }

    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        bytes_of(&self.items) + bytes_of(&self.hashes) + self.indices.bytes()
    }

    #[inline]
    pub(crate) fn prefetcher(&self) -> Prefetcher<u32> {
        self.indices.prefetcher()
    }

    #[inline(always)]
    pub(crate) fn find(&self, hash: u64, is_it: impl Fn(&T) -> bool) -> Option<u32> {
        self.indices.find(hash, |&index| is_it(&self.items[index as usize])).copied()
    }

    /// Adds an item that is not there yet. `hash_of` is how `hash` was made.
    #[inline(always)]
    pub(crate) fn add(
        &mut self,
        hash: u64,
        item: T,
        budget: &mut Budget,
        hash_of: impl Fn(&T) -> u64,
    ) -> Result<u32> {
        if self.indices.room() == 0 {
            self.rebuild(budget, hash_of)?;
        }
        if needs_drop::<T>() {
            budget.reserve(&mut self.hashes, 1)?;
        }
        let index = self.add_unindexed(item, budget)?;
        if needs_drop::<T>() {
            self.hashes.push(hash);
        }
        self.indices.add(hash, index);
        Ok(index)
    }

    /// Adds an item for a caller that keeps an index of its own, and uses no other way to add.
    #[inline(always)]
    pub(crate) fn add_unindexed(&mut self, item: T, budget: &mut Budget) -> Result<u32> {
        let index = self.items.len();
        if index >= MAX_ITEMS {
            return Err(Error::too_many_states());
        }
        budget.push(&mut self.items, item)?;
        Ok(index as u32)
    }

    #[inline(always)]
    fn hash_at(&self, index: usize, hash_of: &impl Fn(&T) -> u64) -> u64 {
        if needs_drop::<T>() { self.hashes[index] } else { hash_of(&self.items[index]) }
    }

    /// Makes the items added by [`add_unindexed`](Self::add_unindexed) findable.
    pub(crate) fn index(&mut self, budget: &mut Budget, hash_of: impl Fn(&T) -> u64) -> Result<()> {
        if needs_drop::<T>() {
            budget.reserve(&mut self.hashes, self.items.len())?;
            self.hashes.extend(self.items.iter().map(&hash_of));
        }
        self.rebuild(budget, hash_of)
    }

    /// Builds a larger table from the list, which reads the items in order.
    #[inline(never)]
    fn rebuild(&mut self, budget: &mut Budget, hash_of: impl Fn(&T) -> u64) -> Result<()> {
        let len = self.items.len();
        let mut indices = Slots::default();
        let factor = budget.growth_factor(self.indices.bytes());
        indices.reserve((len * factor / 2) + 1, budget, |_| 0)?;
        budget.release(take(&mut self.indices).bytes());
        if len > 0 {
            indices.add(self.hash_at(0, &hash_of), 0);
            let prefetcher = indices.prefetcher();
            let locate = |index| Ok(self.hash_at(index + 1, &hash_of));
            let prefetch = |_: &Slots<u32>, hash| prefetcher.prefetch(hash);
            pipeline(&mut indices, len - 1, locate, prefetch, |indices, index, hash| {
                indices.add(hash, index as u32 + 1);
                Ok(())
            })?;
        }
        self.indices = indices;
        Ok(())
    }

    /// Empties the list, keeping its storage, in time proportional to its length.
    #[inline]
    pub(crate) fn clear(&mut self, hash_of: impl Fn(&T) -> u64) {
        if self.indices.len() < self.indices.room() / 256 {
            for index in 0..self.indices.len() {
                let hash = self.hash_at(index, &hash_of);
                self.indices.remove(hash, |&found| found as usize == index);
            }
        }
        self.indices.clear();
        self.items.clear();
        self.hashes.clear();
    }
}
