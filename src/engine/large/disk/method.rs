//! Choosing how narrow layers tell old states from new ones.
//!
//! Checking a whole stretch of layers in one pass is cheapest, unless moves lead far back. Then the
//! stretch fills with *strays*, old states taken for new, and gains few layers for its pass and its
//! commit. An index has no strays, but must be built, and may cost a read for each move.
//!
//! The choice is that of the ski-rental problem: keep to one method until it has cost more than the
//! other would have by the price of building an index. Costs are rough, in units of the time that
//! one state takes in memory. So building an index costs as much as there are stored states.

use super::index::{IndexSize, MIN_INDEXED_KEYS};

/// The stored keys that a pass goes over in one unit.
const KEYS_PASSED_A_UNIT: u64 = 16;
const FILE_READ_COST: u64 = 8;
/// A commit waits for the disk several times.
const COMMIT_COST: u64 = 1 << 14;

/// A stretch may always take this many states, however little the last one gained.
const MIN_STRETCH: u64 = 1 << 12;

/// What a step of the search did: a stretch, and the wide layer that may have taken its place.
#[derive(Clone, Copy, Default)]
pub(super) struct StretchWork {
    pub(super) expansions: u64,
    pub(super) moves: u64,
    /// The layers that the stretch finished. With none, a wide layer took its place.
    pub(super) layers: u64,
    /// The states taken for new in its finished layers, or in its first if it finished none.
    pub(super) candidates: u64,
    /// The states that the step has stored, and all that are stored after it.
    pub(super) gain: u64,
    pub(super) stored: u64,
}

/// How much more the present method has lately cost than the other would have.
#[derive(Default)]
pub(super) struct Regret(u64);

impl Regret {
    /// After a step without an index, whether to build one of this `size`.
    pub(super) fn builds(&mut self, size: IndexSize, work: StretchWork) -> bool {
        let strays = work.candidates.saturating_sub(work.gain);
        if strays <= work.gain || work.stored < MIN_INDEXED_KEYS {
            self.0 /= 2;
            return false;
        }
        let lookups = work.gain.saturating_mul(work.moves / work.expansions.max(1));
        let with_index = size.file_reads(lookups).saturating_mul(FILE_READ_COST);
        self.switches(strays + pass_cost(work.stored), with_index, work.stored)
    }

    /// After a step with an index of this `size`, which has `room` for so many more keys, whether to drop it.
    pub(super) fn drops(&mut self, size: IndexSize, room: u64, work: StretchWork) -> bool {
        // Without the index, no layer costs more than a pass. A wide layer has had its pass anyway,
        // and must be added to the index besides.
        let wide_keys = if work.layers == 0 { work.gain } else { 0 };
        if room <= wide_keys {
            // It has earned its keep, so one more stretch of strays is reason to build a larger one.
            self.0 = work.stored;
            return true;
        }
        let with_index = (size.file_reads(work.moves) + wide_keys) * FILE_READ_COST;
        self.switches(with_index, work.layers.saturating_mul(pass_cost(work.stored)), work.stored)
    }

    /// Adds what a step has `paid` above what the `other` method would have, and tells whether that has come to
    /// more than the `price` of an index. If so, it begins again.
    fn switches(&mut self, paid: u64, other: u64, price: u64) -> bool {
        let regret = (self.0 + paid).saturating_sub(other);
        self.0 = if regret > price { 0 } else { regret };
        regret > price
    }
}

/// That of checking a stretch against the stored keys, and committing it.
fn pass_cost(stored: u64) -> u64 {
    stored / KEYS_PASSED_A_UNIT + COMMIT_COST
}

/// The most states that a stretch without an index should take, of which any may be strays. It grows by steps while
/// stretches are fruitful, and otherwise risks no more than the check costs.
pub(super) fn worthwhile_states(last_gain: u64, stored: u64) -> u64 {
    (16 * last_gain).max(stored / KEYS_PASSED_A_UNIT).max(MIN_STRETCH)
}
