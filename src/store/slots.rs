//! hashbrown's table, with budgeted growth and prefetching.

use core::hash::{BuildHasher, Hash};
use core::mem::replace;
use core::ptr;

use hashbrown::HashTable;

use super::system::{HugePages, prefetch};
use super::{Account, Budget};
use crate::error::{Error, Result};

/// Saves a small search its first three reallocations.
const MIN_CAPACITY: usize = 28;

/// The control bytes that hashbrown adds to those of the buckets, and its padding, at most.
const OVERHEAD_BYTES: usize = 32;

#[derive(Clone, Debug)]
pub(crate) struct Slots<T> {
    table: HashTable<T, HugePages>,
    /// Why growth stopped half way. Items were lost, so the table is empty and cannot grow again.
    broken: Option<Error>,
}

impl<T> Default for Slots<T> {
    #[inline]
    fn default() -> Self {
        Self { table: HashTable::new_in(HugePages), broken: None }
    }
}

impl<T> Slots<T> {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.table.len()
    }

    /// How many more items fit without growing.
    #[inline]
    pub(crate) fn room(&self) -> usize {
        self.table.capacity() - self.table.len()
    }

    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        match self.table.allocation_size() {
            0 => 0,
            _ => Self::bytes_for(self.table.num_buckets()),
        }
    }

    #[inline]
    fn bytes_for(buckets: usize) -> usize {
        buckets.saturating_mul(size_of::<T>() + 1).saturating_add(OVERHEAD_BYTES)
    }

    #[inline(always)]
    pub(crate) fn find(&self, hash: u64, is_it: impl FnMut(&T) -> bool) -> Option<&T> {
        self.table.find(hash, is_it)
    }

    /// Adds an item that is not there yet. There must be [`room`](Self::room).
    #[inline(always)]
    pub(crate) fn add(&mut self, hash: u64, item: T) {
        self.table.insert_unique(hash, item, never_hashed);
    }

    #[inline]
    pub(crate) fn reserve(
        &mut self,
        additional: usize,
        budget: &mut Budget,
        hasher: &impl BuildHasher,
    ) -> Result<()>
    where
        T: Hash,
    {
        if self.room() >= additional { Ok(()) } else { self.grow(additional, budget, hasher) }
    }

    #[inline(never)]
    pub(crate) fn grow(
        &mut self,
        additional: usize,
        account: &mut dyn Account,
        hasher: &impl BuildHasher,
    ) -> Result<()>
    where
        T: Hash,
    {
        if let Some(error) = &self.broken {
            return Err(error.clone());
        }
        // hashbrown keeps a power of two of buckets, at most seven eighths full.
        let wanted = (self.len() + additional).max(MIN_CAPACITY);
        let buckets =
            (wanted.div_ceil(7) * 8).next_power_of_two().max(2 * self.table.num_buckets());
        let (old_bytes, mut larger) = (self.bytes(), Self::default());
        account.budget().replace(0, Self::bytes_for(buckets), || {
            larger.table.try_reserve(buckets / 8 * 7, never_hashed).ok()
        })?;
        for (step, item) in replace(self, larger).table.into_iter().enumerate() {
            if let Err(error) = account.pace(step) {
                account.budget().retire(old_bytes + self.bytes());
                *self = Self { broken: Some(error.clone()), ..Self::default() };
                return Err(error);
            }
            self.add(hasher.hash_one(&item), item);
        }
        account.budget().retire(old_bytes);
        Ok(())
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &T> {
        self.table.iter()
    }

    #[cfg(feature = "parallel")]
    pub(crate) fn into_items(self) -> impl Iterator<Item = T> {
        self.table.into_iter()
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.table.clear();
        self.broken = None;
    }

    /// Prefetches for this table until it next grows.
    ///
    /// hashbrown has no prefetch, so this works out its layout from the address of one item: the
    /// buckets run downwards from the control bytes. Should that change, only speed is lost, and a
    /// test below fails.
    #[inline]
    pub(crate) fn prefetcher(&self) -> Prefetcher<T> {
        let control = self.table.iter_buckets().next().and_then(|index| {
            Some(ptr::from_ref(self.table.get_bucket(index)?).wrapping_add(index + 1))
        });
        Prefetcher { control: control.unwrap_or(ptr::null()), mask: self.table.num_buckets() - 1 }
    }
}

/// hashbrown is never left to grow a table that holds anything.
fn never_hashed<T>(_: &T) -> u64 {
    unreachable!("room was reserved")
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
    use core::hash::{BuildHasherDefault, Hasher};

    use super::*;

    #[derive(Default)]
    struct Identity(u64);

    impl Hasher for Identity {
        fn write(&mut self, bytes: &[u8]) {
            self.0 = u64::from_ne_bytes(bytes.try_into().unwrap());
        }

        fn finish(&self) -> u64 {
            self.0
        }
    }

    #[test]
    fn hashbrown_is_laid_out_and_sized_as_assumed() {
        let (mut slots, mut budget) = (Slots::<u64>::default(), Budget::default());
        for n in 0..5000 {
            slots.reserve(1, &mut budget, &BuildHasherDefault::<Identity>::default()).unwrap();
            slots.add(n, n);
            let item = slots.find(n, |&item| item == n).unwrap();
            assert_eq!(slots.prefetcher().home(n), ptr::from_ref(item));
            assert_eq!(budget.held(), slots.bytes());
            assert!(slots.bytes() - slots.table.allocation_size() <= OVERHEAD_BYTES);
        }
    }
}
