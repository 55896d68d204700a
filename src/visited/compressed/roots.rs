//! The set of the roots that have been seen.

use crate::error::Result;
#[cfg(feature = "parallel")]
use crate::store::Account;
use crate::store::{Budget, KeyTable, Mixer, Poll, left_of};
#[cfg(feature = "parallel")]
use crate::visited::shared::SharedKeys;

/// The widest key for which a table of a million needs only four bytes a slot.
const NARROW_BITS: u32 = 44;

/// A root is two ids, and ids are small while there are few parts. Such roots have a table of their
/// own, which is half the size.
#[derive(Clone)]
pub(super) struct Roots {
    narrow: KeyTable<u64>,
    wide: KeyTable<u64>,
    /// The most bytes for the two.
    pub(super) limit: usize,
}

/// A root, evenly spread over the keys of its table. Narrow roots stay below the wide ones.
#[derive(Clone, Copy)]
pub(super) struct RootKey(u64);

impl RootKey {
    #[inline]
    pub(super) fn new(root: u64) -> Self {
        const HALF: u32 = NARROW_BITS / 2;
        // An id's top bit says what kind of part it is, and is moved to the bottom.
        let [a, b] = [root >> 32, root].map(|id| u64::from((id as u32).rotate_left(1)));
        let low = (a % (1 << HALF)) << HALF | (b % (1 << HALF));
        let high = (a >> HALF) << (32 - HALF) | b >> HALF;
        Self(if high == 0 { Mixer::new(NARROW_BITS).mix(low) } else { high << NARROW_BITS | low })
    }

    #[inline]
    fn narrow(self) -> Option<u64> {
        (self.0 >> NARROW_BITS == 0).then_some(self.0)
    }

    /// The key for a table of all roots.
    #[inline]
    pub(super) fn wide(self) -> u64 {
        Mixer::new(u64::BITS).mix(self.0)
    }
}

impl Roots {
    pub(super) fn new() -> Self {
        let table = |bits| KeyTable::new(bits, Budget::default());
        Self { narrow: table(NARROW_BITS), wide: table(u64::BITS), limit: usize::MAX }
    }

    #[inline]
    pub(super) fn bytes(&self) -> usize {
        self.narrow.bytes() + self.wide.bytes()
    }

    #[inline]
    pub(super) fn prefetch(&self, key: RootKey) {
        match key.narrow() {
            Some(key) => self.narrow.prefetch(key),
            None => self.wide.prefetch(key.wide()),
        }
    }

    pub(super) fn insert(&mut self, key: RootKey) -> Result<bool> {
        match key.narrow() {
            Some(key) => self.narrow_table().insert(key),
            None => self.wide_table().insert(key.wide()),
        }
    }

    pub(super) fn grow_ahead(&mut self, poll: Poll) -> Result<()> {
        self.narrow_table().grow_ahead(poll)?;
        self.wide_table().grow_ahead(poll)
    }

    /// Moves the roots to shards, by way of the wide table.
    #[cfg(feature = "parallel")]
    pub(super) fn share(
        &mut self,
        shard_bits: u32,
        account: &mut dyn Account,
    ) -> Result<SharedKeys<u64>> {
        let Self { narrow, wide, .. } = self;
        let (before, mut step) = (wide.bytes(), 0);
        wide.budget.limit = before + account.budget().room();
        narrow.for_each(|key| {
            step += 1;
            account.pace(step)?;
            wide.insert(RootKey(key).wide()).map(drop)
        })?;
        let added = wide.bytes() - before;
        account.budget().claim(added)?;
        let shared = SharedKeys::new(wide, shard_bits, account);
        account.budget().release(added);
        shared
    }

    fn narrow_table(&mut self) -> &mut KeyTable<u64> {
        self.narrow.budget.limit = left_of(self.limit, self.wide.bytes());
        &mut self.narrow
    }

    fn wide_table(&mut self) -> &mut KeyTable<u64> {
        self.wide.budget.limit = left_of(self.limit, self.narrow.bytes());
        &mut self.wide
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn roots_of_every_width_are_told_apart() {
        let (mut roots, mut known) = (Roots::new(), HashSet::new());
        let mut rng = fastrand::Rng::with_seed(0);
        for _ in 0..50_000 {
            let root = (0..3).fold(0, |root, _| root ^ 1 << rng.u32(..64));
            assert_eq!(roots.insert(RootKey::new(root)).unwrap(), known.insert(root));
        }
        assert!(roots.narrow.len() > 1000 && roots.wide.len() > 1000);
        let wide_keys = HashSet::<u64>::from_iter(known.iter().map(|&it| RootKey::new(it).wide()));
        assert_eq!(wide_keys.len(), known.len());
    }
}
