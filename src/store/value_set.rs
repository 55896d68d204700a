//! A hash set of whole values, laid out to suit their type.

use core::borrow::Borrow;
use core::hash::{BuildHasher, Hash};
use core::mem::needs_drop;

use super::pipeline::AHEAD;
use super::{
    Budget, Checkpoint, Nodes, Place, Record, ShortHash, Slots, is_due_to_grow, owned_bytes,
    pipeline,
};
use crate::error::{Error, Result};

/// Whether a [`ValueSet`] has such values in its table.
pub(crate) const fn is_small_and_plain<T>() -> bool {
    !needs_drop::<T>() && size_of::<T>() <= 16
}

/// Small plain values sit in the table itself. Others sit in a list, which is smaller than a
/// half-empty table of them and frees their heap memory in the order of its allocation. The type
/// decides, so only one of the two fields is ever used.
#[derive(Clone, Debug)]
pub(crate) struct ValueSet<T> {
    table: Slots<T>,
    list: Nodes<T, ()>,
    /// Why the table's growth stopped half way. Values were lost, so it must not grow again.
    broken: Option<Error>,
}

impl<T> Default for ValueSet<T> {
    fn default() -> Self {
        Self { table: Slots::default(), list: Nodes::default(), broken: None }
    }
}

impl<T> ValueSet<T> {
    const IN_TABLE: bool = is_small_and_plain::<T>();

    pub(crate) fn new(budget: &Budget) -> Self {
        let mut set = Self::default();
        set.charge_to(budget);
        set
    }

    pub(crate) fn charge_to(&mut self, budget: &Budget) {
        if const { Self::IN_TABLE } {
            self.table.charge_to(budget)
        } else {
            self.list.charge_to(budget)
        }
    }

    pub(crate) fn budget(&self) -> &Budget {
        if const { Self::IN_TABLE } { self.table.budget() } else { self.list.budget() }
    }

    pub(crate) fn reset(&mut self) {
        if self.bytes() > 0 {
            *self = Self::new(self.budget());
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        if const { Self::IN_TABLE } { self.table.bytes() } else { self.list.bytes() }
    }

    /// Moves the values out, and leaves the set empty.
    #[cfg(feature = "parallel")]
    pub(crate) fn drain(&mut self, mut visit: impl FnMut(T) -> Result<()>) -> Result<()> {
        let empty = Self::new(self.budget());
        let Self { mut table, list, .. } = core::mem::replace(self, empty);
        table.drain().try_for_each(&mut visit)?;
        list.into_records().into_vec().into_iter().try_for_each(|record| visit(record.item))
    }
}

impl<T: Eq + Hash> ValueSet<T> {
    /// Whether it has `value`, if that is small and plain. Any other is too dear to hash on the chance.
    #[inline(always)]
    pub(crate) fn has_in_table(&self, value: &T, hasher: &impl BuildHasher) -> bool {
        Self::IN_TABLE && self.table.find(hasher.hash_one(value), |known| known == value).is_some()
    }

    /// Tells whether `value` is new, and if so keeps what `keep` makes of it. `hash` must be from
    /// `hasher`.
    #[inline(always)]
    pub(crate) fn insert<V: Borrow<T>>(
        &mut self,
        hash: u64,
        value: V,
        keep: impl FnOnce(V) -> T,
        hasher: &impl BuildHasher,
    ) -> Result<bool> {
        if const { Self::IN_TABLE } {
            if self.table.find(hash, |known| known == value.borrow()).is_some() {
                return Ok(false);
            }
            if self.table.room() == 0 {
                self.grow_table(hasher, &mut || Ok(()))?;
            }
            self.table.add(hash, keep(value));
        } else {
            let place = Place::Hash(ShortHash::new(hash));
            if self.list.find(place, value.borrow(), None)?.is_some() {
                return Ok(false);
            }
            let record = Record { item: keep(value), data: () };
            self.list.add(place, record, owned_bytes, &mut Budget::default())?;
        }
        Ok(true)
    }

    #[cold]
    fn grow_table(&mut self, hasher: &impl BuildHasher, poll: Checkpoint) -> Result<()> {
        if self.broken.is_none() {
            let (len, more) = (self.table.len(), self.table.room() + 1);
            let grown = self.table.grow_by_moving(more, |value| hasher.hash_one(value), poll);
            if self.table.len() == len {
                return grown;
            }
            self.broken = grown.err();
        }
        self.broken.clone().map_or(Ok(()), Err)
    }

    /// See [`is_due_to_grow`].
    pub(crate) fn grow_ahead(&mut self, poll: Checkpoint, hasher: &impl BuildHasher) -> Result<()> {
        if const { !Self::IN_TABLE } {
            self.list.grow_ahead(poll)?;
        } else if is_due_to_grow(self.table.len(), self.table.room()) {
            self.grow_table(hasher, poll)?;
        }
        Ok(())
    }

    /// Calls `insert(self, n, hash(n))` for each `n` below `len`, with its place prefetched.
    #[inline(always)]
    pub(crate) fn batch(
        &mut self,
        len: usize,
        mut hash: impl FnMut(usize) -> u64,
        mut insert: impl FnMut(&mut Self, usize, u64) -> Result<()>,
    ) -> Result<()> {
        if const { Self::IN_TABLE } {
            let prefetch = |set: &Self, hash| set.table.prefetch(hash);
            return pipeline(self, len, |index| Ok(hash(index)), prefetch, insert);
        }
        let (mut hashes, place) = ([0; AHEAD], |hash: &u64| Place::Hash(ShortHash::new(*hash)));
        for first in (0..len).step_by(AHEAD) {
            let hashes = &mut hashes[..AHEAD.min(len - first)];
            for (index, slot) in (first..).zip(&mut *hashes) {
                *slot = hash(index);
                self.list.prefetch(place(slot));
            }
            self.list.prefetch_items(hashes.iter().map(place));
            (first..).zip(&*hashes).try_for_each(|(index, &hash)| insert(self, index, hash))?;
        }
        Ok(())
    }
}
