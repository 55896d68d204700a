//! hashbrown's table, with budgeted growth and prefetching.

use core::ptr;

use hashbrown::HashTable;

use super::Budget;
use super::system::{HugePages, prefetch};
use crate::error::Result;

/// Saves a small search its first three reallocations.
const MIN_CAPACITY: usize = 28;

/// The control bytes that hashbrown adds to those of the buckets, and its padding, at most.
const OVERHEAD_BYTES: usize = 32;

#[derive(Clone, Debug)]
pub(crate) struct Slots<T>(HashTable<T, HugePages>);

impl<T> Default for Slots<T> {
    #[inline]
    fn default() -> Self {
        Self(HashTable::new_in(HugePages))
    }
}

impl<T> Slots<T> {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// How many more items fit without growing.
    #[inline]
    pub(crate) fn room(&self) -> usize {
        self.0.capacity() - self.0.len()
    }

    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        match self.0.allocation_size() {
            0 => 0,
            _ => Self::bytes_for(self.0.num_buckets()),
        }
    }

    #[inline]
    fn bytes_for(buckets: usize) -> usize {
        buckets.saturating_mul(size_of::<T>() + 1).saturating_add(OVERHEAD_BYTES)
    }

    #[inline(always)]
    pub(crate) fn find(&self, hash: u64, is_it: impl FnMut(&T) -> bool) -> Option<&T> {
        self.0.find(hash, is_it)
    }

    /// Adds an item that is not there yet. There must be [`room`](Self::room).
    #[inline(always)]
    pub(crate) fn add(&mut self, hash: u64, item: T) {
        self.0.insert_unique(hash, item, |_| unreachable!("room was reserved"));
    }

    pub(crate) fn remove(&mut self, hash: u64, is_it: impl FnMut(&T) -> bool) {
        if let Ok(entry) = self.0.find_entry(hash, is_it) {
            entry.remove();
        }
    }

    #[inline]
    pub(crate) fn reserve(
        &mut self,
        additional: usize,
        budget: &mut Budget,
        hash: impl Fn(&T) -> u64,
    ) -> Result<()> {
        if self.room() >= additional { Ok(()) } else { self.grow(additional, budget, hash) }
    }

    #[inline(never)]
    fn grow(
        &mut self,
        additional: usize,
        budget: &mut Budget,
        hash: impl Fn(&T) -> u64,
    ) -> Result<()> {
        // hashbrown keeps a power of two of buckets, at most seven eighths full.
        let wanted = (self.len() + additional).max(MIN_CAPACITY);
        let buckets = (wanted.div_ceil(7) * 8).next_power_of_two().max(2 * self.0.num_buckets());
        let additional = buckets / 8 * 7 - self.len();
        budget.replace(self.bytes(), Self::bytes_for(buckets), || {
            self.0.try_reserve(additional, hash).ok()
        })
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &T> {
        self.0.iter()
    }

    #[cfg(feature = "parallel")]
    pub(crate) fn into_items(self) -> impl Iterator<Item = T> {
        self.0.into_iter()
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    /// Prefetches for this table until it next grows.
    ///
    /// hashbrown has no prefetch, so this works out its layout from the address of one item: the
    /// buckets run downwards from the control bytes. Should that change, only speed is lost, and a
    /// test below fails.
    #[inline]
    pub(crate) fn prefetcher(&self) -> Prefetcher<T> {
        let control = self.0.iter_buckets().next().and_then(|index| {
            Some(ptr::from_ref(self.0.get_bucket(index)?).wrapping_add(index + 1))
        });
        Prefetcher { control: control.unwrap_or(ptr::null()), mask: self.0.num_buckets() - 1 }
    }
}

pub(crate) struct Prefetcher<T> {
    control: *const T,
    mask: usize,
}

impl<T> Prefetcher<T> {
    #[inline(always)]
    fn home(&self, hash: u64) -> *const T {
        self.control.wrapping_sub((hash as usize & self.mask) + 1)
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, hash: u64) {
        prefetch(self.control.cast::<u8>().wrapping_add(hash as usize & self.mask));
        prefetch(self.home(hash));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hashbrown_is_laid_out_and_sized_as_assumed() {
        let (mut slots, mut budget) = (Slots::<u64>::default(), Budget::default());
        for n in 0..5000 {
            slots.reserve(1, &mut budget, |&n| n).unwrap();
            slots.add(n, n);
            let item = slots.find(n, |&item| item == n).unwrap();
            assert_eq!(slots.prefetcher().home(n), ptr::from_ref(item));
            assert_eq!(budget.held(), slots.bytes());
            assert!(slots.bytes() - slots.0.allocation_size() <= OVERHEAD_BYTES);
        }
    }
}
