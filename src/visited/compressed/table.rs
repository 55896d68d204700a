//! A set of compressed states, each found by its own `Hash` and known by its own `Eq`.
//!
//! Bytes never decide whether two states are the same: equal states may be written differently, and
//! different ones alike. A state is kept only if it comes back equal, and is compared by decoding it.

use core::hash::Hash;
use core::mem::replace;

use super::encoding::{Encodable, Encodings, decode};
use super::parts::Parts;
use super::roots::RootIndex;
use crate::error::Result;
use crate::store::{Budget, ShortHash, fixed_hash};

/// The most states that are looked up together.
pub(super) const TURN: usize = 512;

#[derive(Clone, Debug, Default)]
pub(super) struct TreeTable {
    pub(super) forest: Forest,
    pub(super) roots: RootIndex,
}

pub(super) fn hash(state: &impl Hash) -> u32 {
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

impl TreeTable {
    pub(super) fn new(budget: &Budget) -> Self {
        let mut table = Self::default();
        table.charge_to(budget);
        table
    }

    /// The bytes charged to the budget.
    pub(super) fn bytes(&self) -> usize {
        self.forest.parts.bytes() + self.roots.charge.bytes()
    }

    pub(super) fn charge_to(&mut self, budget: &Budget) {
        self.forest.parts.charge_to(budget);
        self.roots.charge.move_to(budget);
    }

    /// Moves the states out, and leaves an empty table on the same budget.
    pub(super) fn take(&mut self) -> Self {
        replace(self, Self::new(self.forest.parts.budget()))
    }

    /// Whether a kept state equals `state`, whose hash this is.
    pub(super) fn contains<T: Encodable>(&mut self, hash: u32, state: &T) -> Result<bool> {
        for root in self.roots.candidates(hash) {
            if self.forest.is(root, state)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Keeps `state`, whose hash this is, and tells whether it is new.
    pub(super) fn insert(&mut self, hash: u32, state: &impl Encodable) -> Result<bool> {
        if self.contains(hash, state)? {
            return Ok(false);
        }
        let root = self.forest.store(state)?;
        self.roots.add(hash, root).map(|()| true)
    }
}

/// States as the roots of their trees.
#[derive(Clone, Debug, Default)]
pub(super) struct Forest {
    pub(super) parts: Parts,
    buffer: Encodings,
}

impl Forest {
    /// Keeps a new state and gives its root, or `BrokenContract` if it would not come back equal.
    pub(super) fn store<T: Encodable>(&mut self, state: &T) -> Result<u64> {
        self.buffer.clear();
        self.parts.add(self.buffer.push_checked(core::slice::from_ref(state))?)
    }

    /// The state for which `root` stands.
    pub(super) fn load<T: Encodable>(&self, root: u64) -> Result<T> {
        decode(&mut self.parts.restore(root, &mut Encodings::default())?)
    }

    /// The encoding for which `root` stands.
    pub(super) fn bytes_of(&mut self, root: u64) -> Result<&[u8]> {
        self.buffer.clear();
        self.parts.restore(root, &mut self.buffer)
    }

    /// Whether `root` stands for `state`.
    pub(super) fn is<T: Encodable>(&mut self, root: u64, state: &T) -> Result<bool> {
        Ok(decode::<T>(&mut self.bytes_of(root)?)? == *state)
    }
}
