//! Choosing how narrow layers tell old states from new ones.
//!
//! Checking a whole stretch of layers in one pass is cheapest, unless moves lead far back. Then the
//! stretch fills with *strays*, old states taken for new, and gains few layers for its pass and its
//! commit. An index has no strays, but must be built, and may cost a read for each move.
//!
//! The choice is that of the ski-rental problem: keep to one method until it has cost more than the
//! other would have by the price of building an index. Costs are rough, in units of the time that
//! one state takes in memory.

use super::index::{IndexSize, KeyIndex};
use super::search::StoredBfs;
use crate::engine::large::keys::{KeyList, Portable, StoredKey};
use crate::error::Result;

/// The stored keys that a pass goes over in one unit.
pub(super) const KEYS_PASSED_A_UNIT: u64 = 16;
const FILE_READ_COST: u64 = 8;
/// A commit waits for the disk several times.
const COMMIT_COST: u64 = 1 << 14;

/// What one stretch of narrow layers hands on to the next.
#[derive(Default)]
pub(super) struct NarrowState<K: StoredKey> {
    /// The first strays met, to be known from the outset next time.
    pub(super) known_strays: KeyList<K>,
    /// The new states of the last stretch, if there was one. It is 0 if that could not stray, since
    /// it then says nothing of how the next will fare.
    pub(super) last_gain: Option<u64>,
    pub(super) index: Option<KeyIndex<K>>,
    /// Keys that are in the index but not yet stored: the first of the next layer.
    pub(super) unstored: KeyList<K>,
    /// How much more the present method has lately cost than the other would have.
    regret: u64,
}

/// What a stretch did.
#[derive(Default)]
pub(super) struct StretchWork {
    pub(super) expansions: u64,
    pub(super) moves: u64,
    pub(super) layers: u64,
    /// The states taken for new in its finished layers, or in its first if it finished none.
    pub(super) candidates: u64,
    /// The states stored by it, or by the wide layer that took its place.
    pub(super) new_states: u64,
}

impl<S: Portable> StoredBfs<'_, S> {
    /// Builds, updates or drops the index after a stretch, or after the wide layer that `is_wide`
    /// says took its place.
    pub(super) fn choose_method(
        &mut self,
        narrow: &mut NarrowState<S::Stored>,
        work: &StretchWork,
        is_wide: bool,
    ) -> Result<()> {
        let stored = self.meter.stats.states;
        let (build_cost, pass_cost) = (stored, stored / KEYS_PASSED_A_UNIT + COMMIT_COST);
        let Some(index) = &mut narrow.index else {
            let strays = work.candidates.saturating_sub(work.new_states);
            if strays <= work.new_states || stored < KeyIndex::<S::Stored>::MIN_KEYS {
                narrow.regret /= 2;
                return Ok(());
            }
            let lookups = work.new_states.saturating_mul(work.moves / work.expansions.max(1));
            let reads =
                IndexSize::new::<S::Stored>(stored, self.meter.budget.room()).file_reads(lookups);
            narrow.regret = (narrow.regret + strays + pass_cost)
                .saturating_sub(reads.saturating_mul(FILE_READ_COST));
            if narrow.regret > build_cost {
                let key_bits = self.keyed.bits;
                narrow.index = Some(KeyIndex::build(&mut self.archive, key_bits, self.meter)?);
                narrow.regret = 0;
            }
            return Ok(());
        };

        // Without the index, no layer costs more than a pass. A wide layer has had its pass anyway,
        // and must be added to the index besides.
        let wide_keys = if is_wide { work.new_states } else { 0 };
        let reads = index.size.file_reads(work.moves) + wide_keys;
        narrow.regret = (narrow.regret + reads * FILE_READ_COST)
            .saturating_sub(work.layers.saturating_mul(pass_cost));
        if index.room() <= wide_keys {
            // It has earned its keep, so one more stretch of strays is reason to build a larger one.
            self.drop_index(narrow)?;
            narrow.regret = build_cost;
        } else if narrow.regret > build_cost {
            self.drop_index(narrow)?;
        } else if is_wide {
            narrow.unstored = KeyList::default();
            let mut reader =
                self.archive.read(self.archive.layer(self.archive.counts.len() - 1))?;
            while reader.next_frame()? {
                self.meter.poll()?;
                reader.keys.iter().try_for_each(|key| index.insert(key).map(drop))?;
            }
        }
        Ok(())
    }

    pub(super) fn drop_index(&mut self, narrow: &mut NarrowState<S::Stored>) -> Result<()> {
        (narrow.index, narrow.unstored, narrow.regret) = Default::default();
        self.archive.remove_scratch_files()
    }
}
