//! A compressed set of encodings, for a cluster's worker, which is sent bytes and a hash but no state.

use super::table::TreeTable;
use crate::error::Result;
use crate::store::{Budget, Checkpoint};

pub(crate) struct Strings(TreeTable);

impl Strings {
    pub(crate) fn new(budget: &Budget) -> Self {
        Self(TreeTable::new(budget))
    }

    pub(crate) fn prefetch(&self, hash: u32) {
        self.0.roots.prefetch(hash);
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
        let TreeTable { forest, roots } = &mut self.0;
        for root in roots.candidates(hash) {
            match forest.bytes_of(root)? {
                kept if kept == bytes => return Ok(None),
                kept => poll().and_then(|()| compare(kept))?,
            }
        }
        forest.parts.grow_ahead(poll)?;
        let root = forest.parts.add(bytes)?;
        roots.add(hash, root).map(|()| Some(root))
    }

    pub(crate) fn get(&mut self, root: u64) -> Result<&[u8]> {
        self.0.forest.bytes_of(root)
    }

    /// Frees all that [`get`](Self::get) does not need.
    pub(crate) fn close(&mut self) {
        self.0.roots = Default::default();
    }
}
