//! Making sure that different encodings stand for different states.
//!
//! Equal states may be written differently, as 0.0 and -0.0 are, and no test of one state can show that. But
//! they have the same `Hash`, so sorting the keys by that brings them together. The hashes go only into working
//! files, since they may differ in the process that resumes the search.

use super::search::StoredBfs;
use super::sorter::Sorter;
use crate::engine::large::keys::{KeyList, Portable, StoredKey};
use crate::error::Result;
use crate::store::fixed_hash;

/// An audit is due when the keys have grown by this factor. Waiting for the end would not do, since a field
/// that `Eq` ignores may count up for ever.
const GROWTH: u64 = 8;

const HASH_BYTES: usize = size_of::<u64>();

impl<S: Portable> StoredBfs<'_, S> {
    /// Audits all stored keys if that is due, or if it `is_last` and any has not been.
    pub(super) fn audit(&mut self, is_last: bool) -> Result<()> {
        if S::Stored::IS_WORD {
            return Ok(());
        }
        let (total, audited) = (self.archive.total(), self.archive.manifest.audited);
        if total <= audited.max(1).saturating_mul(if is_last { 1 } else { GROWTH }) {
            return Ok(());
        }
        self.compare_by_hash().map_err(|error| self.archive.abandon(error))?;
        self.archive.manifest.audited = total;
        self.archive.commit()
    }

    fn compare_by_hash(&mut self) -> Result<()> {
        let Self { keyed, archive, meter, .. } = self;
        let mut by_hash = Sorter::of_stored(archive, meter, |key| {
            let hash = fixed_hash(&keyed.space.decode(key)?).to_be_bytes();
            Ok(S::Stored::from_bytes(&[&hash, key.to_bytes().as_ref()].concat()))
        })?;
        // The keys so far that have the latest hash.
        let (mut latest, mut alike) = ([0; HASH_BYTES], KeyList::new(&meter.budget));
        by_hash.each_chunk(archive, meter, |hashed, meter| {
            for bytes in hashed.iter().map(StoredKey::to_bytes) {
                let (hash, key) =
                    bytes.as_ref().split_first_chunk().expect("it begins with a hash");
                if core::mem::replace(&mut latest, *hash) != *hash {
                    alike.clear();
                }
                let key = S::Stored::from_bytes(key);
                for other in alike.iter() {
                    meter.tick()?;
                    keyed.check_distinct(other, &key)?;
                }
                alike.push(key)?;
            }
            Ok(())
        })
    }
}
