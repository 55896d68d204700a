//! Testing a space's ranks, keys and encodings on a sample of the states that a search meets.

use core::hash::Hash;

use crate::error::{Error, Result};
use crate::store::{Budget, Interner, ShortHash, fixed_hash};

/// The first this many keys are remembered, each with the hash of its state.
const KEPT: usize = 4096;

/// The first this many states offered are compared with those.
const COMPARED: u32 = 1 << 20;

/// Under a tighter memory limit no sample is taken, so that it cannot make a search fail.
const AMPLE_BYTES: usize = 16 << 20;

/// Notices, in debug builds, two states with one rank or key.
#[derive(Clone, Debug, Default)]
pub(super) struct KeySample {
    owners: Interner<(u128, u64)>,
    compared: u32,
    budget: Budget,
}

impl KeySample {
    #[inline]
    pub(super) fn bytes(&self) -> usize {
        if cfg!(debug_assertions) { self.budget.held() } else { 0 }
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        if cfg!(debug_assertions) {
            *self = Self::default();
        }
    }

    /// Fails if `key` is known to belong to a state that hashes otherwise. `check` is the function of
    /// the `check` module that tests such keys, and `limit` the set's memory budget.
    #[inline(always)]
    pub(super) fn compare<T: Hash>(
        &mut self,
        states: &[T],
        key: impl Fn(&T) -> u128,
        (check, limit): (&str, usize),
    ) -> Result<()> {
        if const { cfg!(debug_assertions) } && self.compared < COMPARED && limit >= AMPLE_BYTES {
            return states.iter().try_for_each(|it| self.note(key(it), fixed_hash(it), check));
        }
        Ok(())
    }

    fn note(&mut self, key: u128, owner: u64, check: &str) -> Result<()> {
        self.compared = self.compared.saturating_add(1);
        let hash = |key: u128| ShortHash::new(fixed_hash(&key));
        let has_room = self.owners.items().len() < KEPT;
        self.owners.reserve(has_room.into(), &mut self.budget, |it| hash(it.0))?;
        match self.owners.find(hash(key), |it| it.0 == key) {
            Ok(number) if self.owners.items()[number as usize].1 != owner => {
                let what = if check == "pack" { "key" } else { check };
                Err(Error::broken(format_args!(
                    "two states have the {what} {key}; `check::{check}` names them"
                )))
            }
            Err(vacancy) if has_room => {
                self.owners.add(vacancy, (key, owner), &mut self.budget).map(drop)
            }
            _ => Ok(()),
        }
    }
}

/// Chooses the states to turn back from their encoding, as a test, in any build.
#[derive(Clone, Debug, Default)]
pub(super) struct RoundTrips(u64);

impl RoundTrips {
    /// All of the first states, and then a few. The stride is prime, so that the choice does not keep
    /// falling on the same move.
    #[inline(always)]
    pub(super) fn is_due(&mut self) -> bool {
        self.0 += 1;
        self.0 <= 4096 || self.0.is_multiple_of(61)
    }
}
