//! A hash set of whole values, laid out to suit their type.

use core::borrow::Borrow;
use core::hash::{BuildHasher, Hash};
use core::mem::needs_drop;

use super::budget::KEPT_BYTES;
use super::pipeline::AHEAD;
use super::system::{prefetch, prefetch_owned};
use super::{Budget, Interner, Poll, ShortHash, Slots, is_due_to_grow, pipeline};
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
    const IN_TABLE: bool = !needs_drop::<T>() && size_of::<T>() <= 48;

    #[inline]
    pub(crate) fn new(budget: Budget) -> Self {
        Self { table: Slots::default(), list: Interner::default(), budget }
    }
}

impl<T: Eq + Hash> ValueSet<T> {
    /// Empties the set, which must have a budget of its own.
    #[inline]
    pub(crate) fn reset(&mut self) {
        if Self::IN_TABLE && self.budget.held() <= KEPT_BYTES.min(self.budget.limit) {
            self.table.clear();
        } else {
            *self = Self::new(Budget::new(self.budget.limit));
        }
    }

    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        if Self::IN_TABLE { self.table.bytes() } else { self.list.bytes() }
    }

    /// Tells whether `value` is new, and if so keeps what `keep` makes of it. `hash` must be from
    /// `hasher`.
    #[inline(always)]
    pub(crate) fn insert<V: Borrow<T>>(
        &mut self,
        (hash, value): (u64, V),
        keep: impl FnOnce(V) -> T,
        hasher: &impl BuildHasher,
    ) -> Result<bool> {
        if const { Self::IN_TABLE } {
            if self.table.find(hash, |known| known == value.borrow()).is_some() {
                return Ok(false);
            }
            self.table.reserve(1, &mut self.budget, hasher)?;
            self.table.add(hash, keep(value));
        } else {
            self.list.reserve(1, &mut self.budget, short_hash(hasher))?;
            let Err(vacancy) = self.list.find(ShortHash::new(hash), |it| it == value.borrow())
            else {
                return Ok(false);
            };
            self.list.add(vacancy, keep(value), &mut self.budget)?;
        }
        Ok(true)
    }

    /// See [`is_due_to_grow`].
    pub(crate) fn grow_ahead(&mut self, poll: Poll, hasher: &impl BuildHasher) -> Result<()> {
        let (table, list, account) =
            (&mut self.table, &mut self.list, &mut (&mut self.budget, poll));
        if const { Self::IN_TABLE } {
            if is_due_to_grow(table.len(), table.room()) {
                table.grow(table.room() + 1, account, hasher)?;
            }
        } else {
            list.grow_ahead(account, short_hash(hasher))?;
        }
        Ok(())
    }

    /// Calls `insert(self, n, hash(n))` for each `n` below `len`, with its place prefetched.
    #[inline(always)]
    pub(crate) fn batch(
        &mut self,
        len: usize,
        mut hash: impl FnMut(usize) -> u64,
        insert: impl FnMut(&mut Self, usize, u64) -> Result<()>,
    ) -> Result<()> {
        if const { !Self::IN_TABLE } {
            return self.batch_in_list(len, hash, insert);
        }
        let table = self.table.prefetcher();
        pipeline(self, len, |index| Ok(hash(index)), |_, hash| table.prefetch(hash), insert)
    }

    /// A lookup in the list takes two misses, one after the other, so each has a pass of its own.
    #[inline(always)]
    fn batch_in_list(
        &mut self,
        len: usize,
        mut hash: impl FnMut(usize) -> u64,
        mut insert: impl FnMut(&mut Self, usize, u64) -> Result<()>,
    ) -> Result<()> {
        let mut hashes = [0; AHEAD];
        for first in (0..len).step_by(AHEAD) {
            let hashes = &mut hashes[..AHEAD.min(len - first)];
            for (index, slot) in (first..).zip(&mut *hashes) {
                *slot = hash(index);
                self.list.prefetch(ShortHash::new(*slot));
            }
            if self.list.room() > 0 {
                let (items, mut guesses) = (self.list.items(), [0; AHEAD]);
                for (guess, &hash) in guesses.iter_mut().zip(&*hashes) {
                    *guess = self.list.guess(ShortHash::new(hash)) as usize;
                    prefetch(items.as_ptr().wrapping_add(*guess));
                }
                guesses[..hashes.len()]
                    .iter()
                    .flat_map(|&it| items.get(it))
                    .for_each(prefetch_owned);
            }
            (first..).zip(&*hashes).try_for_each(|(index, &hash)| insert(self, index, hash))?;
        }
        Ok(())
    }

    #[cfg(feature = "parallel")]
    pub(crate) fn into_values(self) -> impl Iterator<Item = T> {
        self.table.into_items().chain(self.list.into_items())
    }
}

fn short_hash<T: Hash>(hasher: &impl BuildHasher) -> impl Fn(&T) -> ShortHash {
    |value| ShortHash::of(value, hasher)
}
