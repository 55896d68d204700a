//! Testing a space's ranks and keys on a sample of the states that a search meets.

use core::hash::Hash;

use crate::error::{Error, Result};
use crate::store::{Budget, Nodes, Place, Record, ShortHash, fixed_hash};

/// The first this many keys are remembered, each with the hash of its state.
const KEPT: usize = 4096;

/// The first this many states offered are compared with those.
const COMPARED: u32 = 1 << 20;

/// Under a tighter memory limit no sample is taken, so that it cannot make a search fail.
const AMPLE_BYTES: usize = 16 << 20;

/// Notices, in debug builds, two states with one rank or key.
#[derive(Clone, Debug, Default)]
pub(super) struct KeySample {
    owners: Nodes<u128, u64>,
    compared: u32,
}

impl KeySample {
    #[inline]
    pub(super) fn clear(&mut self) {
        if cfg!(debug_assertions) {
            *self = Self::default();
        }
    }

    /// Fails if `key` is known to belong to a state that hashes otherwise. `check` is the function of
    /// the `check` module that tests such keys.
    #[inline(always)]
    pub(super) fn compare<T: Hash>(
        &mut self,
        states: &[T],
        key: impl Fn(&T) -> u128,
        check: &str,
        budget: &Budget,
    ) -> Result<()> {
        if const { cfg!(debug_assertions) }
            && self.compared < COMPARED
            && budget.limit() >= AMPLE_BYTES
        {
            if self.compared == 0 {
                self.owners.charge_to(budget);
            }
            return states.iter().try_for_each(|it| self.note(key(it), fixed_hash(it), check));
        }
        Ok(())
    }

    fn note(&mut self, key: u128, owner: u64, check: &str) -> Result<()> {
        self.compared = self.compared.saturating_add(1);
        let place = Place::Hash(ShortHash::new(fixed_hash(&key)));
        match self.owners.find(place, &key, None)? {
            Some(node) if self.owners[node].data != owner => {
                let what = if check == "pack" { "key" } else { check };
                Err(Error::broken(format_args!(
                    "two states have the {what} {key}; `check::{check}` names them"
                )))
            }
            None if self.owners.len() < KEPT => {
                let record = Record { item: key, data: owner };
                self.owners.add(place, record, |_| 0, &mut Budget::default()).map(drop)
            }
            _ => Ok(()),
        }
    }
}
