//! A hash set of whole values, laid out to suit their type.

use core::mem::needs_drop;

use super::budget::KEPT_BYTES;
use super::{Budget, Interner, Slots, pipeline};
use crate::error::Result;

/// Small plain values sit in the table itself. Others sit in a list, which is smaller than a
/// half-empty table of them and frees their heap memory in the order of its allocation. The type
/// decides, so only one of the two fields is ever used.
#[derive(Clone, Debug)]
pub(crate) struct ValueSet<T> {
    table: Slots<T>,
    list: Interner<T>,
    pub(crate) budget: Budget,
}

impl<T> Default for ValueSet<T> {
    #[inline]
    fn default() -> Self {
        Self::new(Budget::default())
    }
}

impl<T> ValueSet<T> {
    pub(crate) const IN_TABLE: bool = !needs_drop::<T>() && size_of::<T>() <= 48;

    #[inline]
    pub(crate) fn new(budget: Budget) -> Self {
        Self { table: Slots::default(), list: Interner::default(), budget }
    }
}

impl<T: Eq> ValueSet<T> {
    /// Empties the set, which must have a budget of its own.
    #[inline]
    pub(crate) fn reset(&mut self) {
        if Self::IN_TABLE && self.bytes() <= KEPT_BYTES.min(self.budget.limit) {
            self.table.clear();
        } else {
            *self = Self::new(Budget::new(self.budget.limit));
        }
    }

    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        if Self::IN_TABLE { self.table.bytes() } else { self.list.bytes() }
    }

    #[inline(always)]
    pub(crate) fn contains(&self, hash: u64, value: &T) -> bool {
        if Self::IN_TABLE {
            self.table.find(hash, |known| known == value).is_some()
        } else {
            self.list.find(hash, |known| known == value).is_some()
        }
    }

    /// Adds a value that is not there yet. `hash_of` is how `hash` was made.
    #[inline(always)]
    pub(crate) fn add(&mut self, hash: u64, value: T, hash_of: impl Fn(&T) -> u64) -> Result<()> {
        if Self::IN_TABLE {
            self.table.reserve(1, &mut self.budget, hash_of)?;
            self.table.add(hash, value);
        } else {
            self.list.add(hash, value, &mut self.budget, hash_of)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn insert(
        &mut self,
        hash: u64,
        value: &T,
        hash_of: impl Fn(&T) -> u64,
    ) -> Result<bool>
    where
        T: Clone,
    {
        if self.contains(hash, value) {
            return Ok(false);
        }
        self.add(hash, value.clone(), hash_of).map(|()| true)
    }

    /// Calls `insert(self, n, hash(n))` for each `n` below `len`, with its place prefetched.
    #[inline(always)]
    pub(crate) fn batch(
        &mut self,
        len: usize,
        mut hash: impl FnMut(usize) -> u64,
        insert: impl FnMut(&mut Self, usize, u64) -> Result<()>,
    ) -> Result<()> {
        let (table, list) = (self.table.prefetcher(), self.list.prefetcher());
        let prefetch = |_: &Self, hash| {
            if Self::IN_TABLE { table.prefetch(hash) } else { list.prefetch(hash) }
        };
        pipeline(self, len, |index| Ok(hash(index)), prefetch, insert)
    }

    #[cfg(feature = "parallel")]
    pub(crate) fn into_values(self) -> impl Iterator<Item = T> {
        self.table.into_items().chain(self.list.into_items())
    }
}
