//! A compressed set of encodings, for a cluster's worker, which is sent bytes and a hash but no state.

use super::encoding::Encodings;
use super::parts::Parts;
use super::roots::Roots;
use crate::error::Result;
use crate::store::{Budget, Checkpoint};

#[derive(Default)]
pub(crate) struct Strings {
    parts: Parts,
    roots: Roots,
    buffer: Encodings,
}

impl Strings {
    pub(crate) fn new(budget: &Budget) -> Self {
        let mut strings = Self::default();
        strings.parts.charge_to(budget);
        strings.roots.charge.move_to(budget);
        strings
    }

    pub(crate) fn prefetch(&self, hash: u32) {
        self.roots.prefetch(hash);
    }

    /// Keeps `bytes` and gives their root, if they are new. `compare` is then shown each other string that has
    /// this hash.
    pub(crate) fn insert(
        &mut self,
        hash: u32,
        bytes: &[u8],
        compare: impl Fn(&[u8]) -> Result<()>,
        poll: Checkpoint,
    ) -> Result<Option<u64>> {
        for root in self.roots.candidates(hash) {
            self.buffer.clear();
            match self.parts.restore(root, &mut self.buffer)? {
                kept if kept == bytes => return Ok(None),
                kept => poll().and_then(|()| compare(kept))?,
            }
        }
        self.parts.grow_ahead(poll)?;
        let root = self.parts.add(bytes)?;
        self.roots.add(hash, root).map(|()| Some(root))
    }

    pub(crate) fn get(&mut self, root: u64) -> Result<&[u8]> {
        self.buffer.clear();
        self.parts.restore(root, &mut self.buffer)
    }

    /// Frees all that [`get`](Self::get) does not need.
    pub(crate) fn close(&mut self) {
        self.roots = Roots::default();
    }
}
