//! Numbered states, each with a mark.

use alloc::vec::Vec;
use core::hash::{BuildHasher, Hash};

use crate::engine::support::meter::Meter;
use crate::error::Result;
use crate::store::{Budget, DefaultHashBuilder, Interner, Node, ShortHash, bytes_of};

/// Side by side, so that finding a state and reading its mark take one cache miss.
pub(super) struct Marked<T, M> {
    pub(super) state: T,
    pub(super) mark: M,
}

pub(super) struct MarkTable<T, M> {
    entries: Interner<Marked<T, M>>,
    hasher: DefaultHashBuilder,
}

impl<T: Eq + Hash, M> MarkTable<T, M> {
    pub(super) fn new() -> Self {
        Self { entries: Interner::default(), hasher: DefaultHashBuilder::default() }
    }

    /// Makes room for this many calls of [`number`](Self::number).
    #[inline(always)]
    pub(super) fn reserve(&mut self, states: usize, meter: &mut Meter) -> Result<()> {
        let hash_of = |entry: &Marked<T, M>| ShortHash::new(self.hasher.hash_one(&entry.state));
        self.entries.reserve(states, meter, hash_of)
    }

    /// The number and the mark of `state`. If it is new, it is counted and given `mark`.
    #[inline(always)]
    pub(super) fn number(
        &mut self,
        state: T,
        mark: M,
        meter: &mut Meter,
    ) -> Result<(Node, &mut M)> {
        let hash = ShortHash::new(self.hasher.hash_one(&state));
        let node = match self.entries.find(hash, |entry| entry.state == state) {
            Ok(node) => node,
            Err(vacancy) => {
                meter.count_state()?;
                self.entries.add(vacancy, Marked { state, mark }, &mut meter.budget)?
            }
        };
        Ok((node, &mut self.entries.items_mut()[node as usize].mark))
    }

    #[inline(always)]
    pub(super) fn entries(&self) -> &[Marked<T, M>] {
        self.entries.items()
    }

    /// The states must not change.
    #[inline(always)]
    pub(super) fn entries_mut(&mut self) -> &mut [Marked<T, M>] {
        self.entries.items_mut()
    }

    pub(super) fn into_entries(self, budget: &mut Budget) -> Vec<Marked<T, M>> {
        let bytes = self.entries.bytes();
        let entries = self.entries.into_items();
        budget.release(bytes - bytes_of(&entries));
        entries
    }
}
