//! Numbering items in the order in which they are found.

use alloc::vec::Vec;
use core::mem::needs_drop;

use super::hash_index::HashIndex;
use super::{Account, Budget, ShortHash, Vacancy, bytes_of, is_due_to_grow};
use crate::error::{Error, Result};

/// A number leaves the top bit of a `u32` free.
const MAX_ITEMS: usize = (1 << 31) - 1;

/// A list of distinct items, with a hash table from each to its number. The caller does the hashing
/// and the comparing: [`reserve`](Self::reserve), then [`find`](Self::find), then
/// [`add`](Self::add).
#[derive(Clone, Debug)]
pub(crate) struct Interner<T> {
    items: Vec<T>,
    /// Kept only for items that are slow to hash again.
    hashes: Vec<ShortHash>,
    index: HashIndex,
}

impl<T> Default for Interner<T> {
    #[inline]
    fn default() -> Self {
        Self { items: Vec::new(), hashes: Vec::new(), index: HashIndex::default() }
    }
}

impl<T> Interner<T> {
    const KEEPS_HASHES: bool = needs_drop::<T>() || size_of::<T>() > 96;

    #[inline(always)]
    pub(crate) fn items(&self) -> &[T] {
        &self.items
    }

    /// What the caller hashes and compares must not change.
    #[inline(always)]
    pub(crate) fn items_mut(&mut self) -> &mut [T] {
        &mut self.items
    }

    pub(crate) fn into_items(self) -> Vec<T> {
        self.items
    }

    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        bytes_of(&self.items) + bytes_of(&self.hashes) + self.index.bytes()
    }

    /// How many more items the table takes before it must grow.
    #[inline(always)]
    pub(crate) fn room(&self) -> usize {
        self.index.capacity().saturating_sub(self.items.len())
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, hash: ShortHash) {
        self.index.prefetch(hash);
    }

    /// Makes room in the table for `additional` items, and makes findable any that were added without
    /// it. `hash_of` is how hashes are made. After a failure nothing is found until a call succeeds.
    #[inline(always)]
    pub(crate) fn reserve(
        &mut self,
        additional: usize,
        account: &mut (impl Account + ?Sized),
        hash_of: impl Fn(&T) -> ShortHash,
    ) -> Result<()> {
        if self.items.len() + additional <= self.index.capacity() {
            return Ok(());
        }
        self.grow(additional, account, hash_of)
    }

    /// See [`is_due_to_grow`].
    pub(crate) fn grow_ahead(
        &mut self,
        account: &mut (impl Account + ?Sized),
        hash_of: impl Fn(&T) -> ShortHash,
    ) -> Result<()> {
        if is_due_to_grow(self.items.len(), self.room()) {
            self.grow(self.room() + 1, account, hash_of)?;
        }
        Ok(())
    }

    #[cold]
    #[inline(never)]
    fn grow(
        &mut self,
        additional: usize,
        account: &mut (impl Account + ?Sized),
        hash_of: impl Fn(&T) -> ShortHash,
    ) -> Result<()> {
        let Self { items, hashes, index } = self;
        let sizes = (items.len(), items.len() + additional);
        index.rebuild(sizes, &mut &mut *account, &mut |first, run| {
            for (number, hash) in (first..).zip(run) {
                *hash = hashes.get(number).copied().unwrap_or_else(|| hash_of(&items[number]));
            }
        })
    }

    /// The number of the item that most likely has this hash, or any if none has. The table must have
    /// been [reserved](Self::reserve).
    #[inline(always)]
    pub(crate) fn guess(&self, hash: ShortHash) -> u32 {
        self.index.guess(hash)
    }

    #[inline(always)]
    pub(crate) fn find(&self, hash: ShortHash, is_it: impl Fn(&T) -> bool) -> Result<u32, Vacancy> {
        self.index.find(hash, |number| is_it(&self.items[number as usize]))
    }

    /// Adds an item where it was not found.
    #[inline(always)]
    pub(crate) fn add(&mut self, vacancy: Vacancy, item: T, budget: &mut Budget) -> Result<u32> {
        if Self::KEEPS_HASHES {
            budget.reserve(&mut self.hashes, 1)?;
        }
        let number = self.add_unindexed(item, budget)?;
        if Self::KEEPS_HASHES {
            self.hashes.push(vacancy.hash);
        }
        self.index.fill(vacancy, number);
        Ok(number)
    }

    /// Adds an item for a caller that keeps an index of its own, and uses no other way to add.
    #[inline(always)]
    pub(crate) fn add_unindexed(&mut self, item: T, budget: &mut Budget) -> Result<u32> {
        let number = self.items.len();
        if number >= MAX_ITEMS {
            return Err(Error::too_many_states());
        }
        budget.push(&mut self.items, item)?;
        Ok(number as u32)
    }

    /// Makes room in the list, but not in the table, for `len` items in all.
    pub(crate) fn reserve_list(&mut self, len: usize, budget: &mut Budget) -> Result<()> {
        let more = len.saturating_sub(self.items.len());
        budget.reserve_exact(&mut self.items, more)
    }

    /// Makes findable the items that [`add_unindexed`](Self::add_unindexed) added.
    pub(crate) fn index_all(
        &mut self,
        account: &mut (impl Account + ?Sized),
        hash_of: impl Fn(&T) -> ShortHash,
    ) -> Result<()> {
        self.grow(0, account, hash_of)
    }

    /// Empties the list, keeping its storage, in time proportional to its length.
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.index.clear(self.items.len());
        self.items.clear();
        self.hashes.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::Poll;

    fn intern(numbers: &mut Interner<u32>, n: u32, spread: u32, poll: Poll) -> Result<u32> {
        let (hash_of, budget) =
            (|n: &u32| ShortHash::new((n % spread).into()), &mut Budget::default());
        budget.claim(numbers.bytes())?;
        numbers.reserve(1, &mut (&mut *budget, poll), hash_of)?;
        numbers.find(hash_of(&n), |&it| it == n).or_else(|vacancy| numbers.add(vacancy, n, budget))
    }

    #[test]
    fn items_keep_their_numbers_through_growth_and_clearing_whatever_the_hash() {
        let mut numbers = Interner::default();
        for (len, spread) in [(200_000, u32::MAX), (3, u32::MAX), (700, 3), (90_000, u32::MAX)] {
            for n in (0..len).chain(0..len) {
                assert_eq!(intern(&mut numbers, n, spread, &mut || Ok(())), Ok(n));
            }
            numbers.clear();
        }
    }

    #[test]
    fn growth_that_was_stopped_is_done_again() {
        let (mut numbers, mut stop) = (Interner::default(), || Err(Error::out_of_memory()));
        let len = (0..).find(|&n| intern(&mut numbers, n, u32::MAX, &mut stop).is_err()).unwrap();
        assert!(
            (0..=len).rev().all(|n| intern(&mut numbers, n, u32::MAX, &mut || Ok(())) == Ok(n))
        );
    }
}
