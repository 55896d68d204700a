//! A set of compressed states, each found by its own `Hash` and known by its own `Eq`.

use core::hash::Hash;
use core::mem::replace;

use super::encoding::Encodable;
use super::forest::Forest;
use super::roots::Roots;
use crate::error::Result;
use crate::store::{Budget, ShortHash, fixed_hash};

/// The most states that are looked up together.
pub(super) const TURN: usize = 512;

#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    pub(crate) forest: Forest,
    pub(super) roots: Roots,
}

#[inline]
pub(crate) fn hash(state: &impl Hash) -> u32 {
    ShortHash::new(fixed_hash(state)).0
}

/// The hashes of up to a [`TURN`] of states. It clears `is_new` for those that repeat an earlier one,
/// which saves decoding it, and sets it for the others.
pub(super) fn sift<T: Eq + Hash>(states: &[T], is_new: &mut [bool]) -> [u32; TURN] {
    let (mut hashes, mut latest) = ([0; TURN], [u16::MAX; 4 * TURN]);
    for (n, state) in states.iter().enumerate() {
        hashes[n] = hash(state);
        let like = usize::from(replace(&mut latest[hashes[n] as usize % (4 * TURN)], n as u16));
        is_new[n] = hashes.get(like) != Some(&hashes[n]) || states[like] != *state;
    }
    hashes
}

impl Table {
    /// The bytes charged to the budget.
    pub(crate) fn bytes(&self) -> usize {
        self.forest.bytes() + self.roots.bytes()
    }

    /// The root of the kept state that equals `state`, whose hash this is.
    #[inline]
    pub(super) fn find<T: Encodable>(&mut self, hash: u32, state: &T) -> Result<Option<u64>> {
        for root in self.roots.candidates(hash) {
            if self.forest.is(root, state)? {
                return Ok(Some(root));
            }
        }
        Ok(None)
    }

    /// The one root of the states that equal `state`, whose hash this is, and whether it is new.
    #[inline]
    pub(crate) fn insert(
        &mut self,
        hash: u32,
        state: &impl Encodable,
        budget: &mut Budget,
    ) -> Result<(u64, bool)> {
        if let Some(root) = self.find(hash, state)? {
            return Ok((root, false));
        }
        let root = self.forest.store(state, budget)?;
        self.roots.add(hash, root, budget).map(|()| (root, true))
    }
}
