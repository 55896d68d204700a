//! hashbrown's table, with budgeted growth that can be stopped, and prefetching.

use core::mem::replace;
use core::ptr;

use hashbrown::HashTable;

use super::system::{HugePages, prefetch};
use super::{Budget, Charge, Checkpoint, headroom};
use crate::error::{Error, Result};

/// Saves a small search its first four reallocations.
const MIN_BUCKETS: usize = 64;

/// The control bytes that hashbrown adds to those of the buckets, and its padding, at most.
const OVERHEAD_BYTES: usize = 32;

#[derive(Debug)]
pub(crate) struct Slots<T> {
    table: HashTable<T, HugePages>,
    /// The address of the control bytes, for prefetching.
    control: usize,
    charge: Charge,
}

impl<T: Clone> Clone for Slots<T> {
    fn clone(&self) -> Self {
        let table = self.table.clone();
        Self { control: control_of(&table), table, charge: self.charge.clone() }
    }
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self::new(Budget::UNCOUNTED)
    }
}

impl<T> Slots<T> {
    pub(crate) fn new(budget: &Budget) -> Self {
        Self { table: HashTable::new_in(HugePages), control: 0, charge: Charge::new(budget) }
    }

    pub(crate) fn len(&self) -> usize {
        self.table.len()
    }

    /// How many more items fit without growing.
    pub(crate) fn room(&self) -> usize {
        self.table.capacity() - self.table.len()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.charge.bytes()
    }

    pub(crate) fn budget(&self) -> &Budget {
        self.charge.budget()
    }

    pub(crate) fn charge_to(&mut self, budget: &Budget) {
        self.charge.move_to(budget);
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

    /// Makes room for `additional` more items. After a failure the table is as it was.
    #[inline(never)]
    pub(crate) fn grow(
        &mut self,
        additional: usize,
        hash_of: impl Fn(&T) -> u64,
        poll: Checkpoint,
    ) -> Result<()>
    where
        T: Copy,
    {
        self.rebuild(additional, |old, new| fill(new, old.iter().copied(), hash_of, poll))
    }

    /// As [`grow`](Self::grow), for items that cannot be copied. If it is stopped they are lost.
    #[inline(never)]
    pub(crate) fn grow_by_moving(
        &mut self,
        additional: usize,
        hash_of: impl Fn(&T) -> u64,
        poll: Checkpoint,
    ) -> Result<()> {
        self.rebuild(additional, |old, new| {
            fill(new, replace(old, HashTable::new_in(HugePages)).into_iter(), hash_of, poll)
        })
    }

    fn rebuild(
        &mut self,
        additional: usize,
        refill: impl FnOnce(&mut HashTable<T, HugePages>, &mut HashTable<T, HugePages>) -> Result<()>,
    ) -> Result<()> {
        // hashbrown keeps a power of two of buckets, at most seven eighths full.
        let grown = self.table.num_buckets() * self.budget().growth_factor(self.bytes());
        let wanted = ((self.len() + additional).div_ceil(7) * 8).next_power_of_two();
        let buckets = wanted.max(grown).max(MIN_BUCKETS);
        let bytes = buckets.saturating_mul(size_of::<T>() + 1).saturating_add(OVERHEAD_BYTES);
        self.charge.replace(self.bytes(), bytes, || {
            headroom::take(bytes)?;
            let mut table = HashTable::new_in(HugePages);
            table.try_reserve(buckets / 8 * 7, never_hashed).map_err(|_| Error::out_of_memory())?;
            refill(&mut self.table, &mut table)?;
            (self.control, self.table) = (control_of(&table), table);
            Ok(())
        })
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &T> {
        self.table.iter()
    }

    #[cfg(feature = "parallel")]
    pub(crate) fn drain(&mut self) -> impl Iterator<Item = T> {
        self.table.drain()
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> (*const u8, *const T) {
        let index = hash as usize & (self.table.num_buckets() - 1);
        let control = ptr::without_provenance::<u8>(self.control);
        (control.wrapping_add(index), control.cast::<T>().wrapping_sub(index + 1))
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, hash: u64) {
        let (control, bucket) = self.home(hash);
        prefetch(control);
        prefetch(bucket);
    }
}

fn fill<T>(
    table: &mut HashTable<T, HugePages>,
    items: impl Iterator<Item = T>,
    hash_of: impl Fn(&T) -> u64,
    poll: Checkpoint,
) -> Result<()> {
    for (step, item) in (1_usize..).zip(items) {
        if step % 1024 == 0 {
            poll()?;
        }
        table.insert_unique(hash_of(&item), item, never_hashed);
    }
    Ok(())
}

/// hashbrown has no prefetch, so this works out its layout from the address of one item: the buckets run
/// downwards from the control bytes. Should that change, only speed is lost, and a test below fails.
fn control_of<T>(table: &HashTable<T, HugePages>) -> usize {
    let first =
        table.iter_buckets().next().and_then(|index| Some((index, table.get_bucket(index)?)));
    first.map_or(0, |(index, item)| ptr::from_ref(item).wrapping_add(index + 1).addr())
}

/// hashbrown is never left to grow a table that holds anything.
fn never_hashed<T>(_: &T) -> u64 {
    unreachable!("room was reserved")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hashbrown_is_laid_out_and_sized_as_assumed() {
        let budget = Budget::new(usize::MAX);
        let mut slots = Slots::<u64>::new(&budget);
        for n in 0..5000 {
            if slots.room() == 0 {
                slots.grow(1, |&n| n, &mut || Ok(())).unwrap();
            }
            slots.add(n, n);
            let item = slots.find(n, |&item| item == n).unwrap();
            assert!(n < 56 || slots.home(n).1 == ptr::from_ref(item));
            assert!(budget.held() - slots.table.allocation_size() <= OVERHEAD_BYTES);
        }
    }
}
