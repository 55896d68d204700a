//! States as the roots of their trees.
//!
//! Bytes never decide whether two states are the same: equal states may be written differently, and
//! different ones alike. A state is kept only if it comes back equal, and is compared by decoding it.

use super::encoding::{Encodable, Encodings, decode};
use super::parts::Parts;
use crate::error::Result;
use crate::store::{Account, Budget};

#[derive(Clone, Debug, Default)]
pub(crate) struct Forest {
    pub(super) parts: Parts,
    buffer: Encodings,
}

impl Forest {
    /// The bytes charged to the budget.
    pub(crate) fn bytes(&self) -> usize {
        self.parts.bytes()
    }

    /// Grows the table of parts if it is nearly full, at a moment when the search can be stopped.
    pub(crate) fn grow_ahead(&mut self, account: &mut dyn Account) -> Result<()> {
        self.parts.grow_ahead(account)
    }

    /// Keeps a new state and gives its root, or `BrokenContract` if it would not come back equal.
    pub(crate) fn store<T: Encodable>(&mut self, state: &T, budget: &mut Budget) -> Result<u64> {
        self.buffer.clear();
        self.parts.add(self.buffer.push_checked(core::slice::from_ref(state))?, budget)
    }

    /// The state for which `root` stands.
    pub(crate) fn load<T: Encodable>(&self, root: u64) -> Result<T> {
        decode(&mut self.parts.restore(root, &mut Encodings::default())?)
    }

    /// Whether `root` stands for `state`.
    #[inline]
    pub(crate) fn is<T: Encodable>(&mut self, root: u64, state: &T) -> Result<bool> {
        self.buffer.clear();
        Ok(decode::<T>(&mut self.parts.restore(root, &mut self.buffer)?)? == *state)
    }
}
