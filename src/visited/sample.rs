//! Testing a space's ranks and keys on a sample of the states that a search meets.

use core::hash::Hash;

use crate::error::{Error, Result};
use crate::store::{Budget, Nodes, Place, Record, ShortHash, fixed_hash};

const IS_ON: bool = cfg!(any(debug_assertions, test));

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
        if IS_ON {
            *self = Self::default();
        }
    }

    /// Whether it wants to see each state that the set is offered.
    #[inline(always)]
    pub(super) fn is_taking(&self, budget: &Budget) -> bool {
        IS_ON && self.compared < COMPARED && budget.limit() >= AMPLE_BYTES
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
        if const { IS_ON } && self.is_taking(budget) {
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

#[cfg(test)]
mod tests {
    use alloc::boxed::Box;

    use crate::visited::{BitSet, Packed};
    use crate::{Bfs, Dfs, ErrorKind, Pack, Rank, Result, StateSpace, VisitedSet};

    const BROKEN: Option<ErrorKind> = Some(ErrorKind::BrokenContract);

    fn kind<T>(result: Result<T>) -> Option<ErrorKind> {
        result.err().map(|error| error.kind())
    }

    /// The chain from 0 to 9, whose ranks and keys start again at 5.
    struct Merged;

    impl StateSpace for Merged {
        type State = u32;
        type Action = ();
        fn starts(&self) -> impl IntoIterator<Item = u32> {
            [0]
        }
        fn successors(&self, &n: &u32, mut emit: impl FnMut((), u32)) {
            (n < 9).then(|| emit((), n + 1));
        }
    }

    impl Rank for Merged {
        fn rank_count(&self) -> u64 {
            5
        }
        fn rank(&self, &n: &u32) -> u64 {
            (n % 5).into()
        }
    }

    impl Pack for Merged {
        type Key = u32;
        fn pack(&self, &n: &u32) -> u32 {
            n % 5
        }
        fn unpack(&self, _: u32) -> u32 {
            panic!("a set has no need to unpack")
        }
    }

    #[test]
    fn a_debug_build_notices_ranks_and_keys_that_merge_states() {
        let sets: [Box<dyn VisitedSet<Merged>>; 2] =
            [Box::new(BitSet::new()), Box::new(Packed::new())];
        for mut set in sets {
            assert_eq!(kind(Bfs::new(&Merged).visited(&mut set).find(|&n| n == 9)), BROKEN);
            assert_eq!(kind(Dfs::new(&Merged).visited(&mut set).find(|&n| n == 9)), BROKEN);
            set.reset(&Merged).unwrap();
            assert_eq!(kind(set.insert_batch(&Merged, &[1, 2, 6], &mut [false; 3])), BROKEN);
        }
    }
}
