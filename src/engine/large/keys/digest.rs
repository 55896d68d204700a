//! The digests by which stored searches and a cluster's processes tell one problem from another.
//!
//! They are the same on every platform and in every release. docs/disk-format.md defines them.

use alloc::collections::{BTreeMap, BTreeSet};

use super::{KeyedSpace, Portable, StoredKey};
use crate::engine::question::Meter;
use crate::error::{Error, Result};
use crate::store::Account;

/// The states whose moves go into a signature.
const SAMPLE: usize = 64;

/// The step of SplitMix64, 2⁶⁴ over the golden ratio. Adding it keeps a digest of zeros from staying zero.
pub(super) const GOLDEN_STEP: u64 = 0x9e37_79b9_7f4a_7c15;

impl<S: Portable> KeyedSpace<'_, S> {
    /// A digest of the moves out of a state, whatever their order. It shows `visit` their keys.
    pub(crate) fn moves_digest(
        &self,
        key: &S::Stored,
        meter: &mut Meter,
        mut visit: impl FnMut(S::Stored),
    ) -> Result<u64> {
        let (mut digest, mut encoder) = (absorb(0, key.number()), self.encoder.clone());
        meter.each_uncounted_move(self.space, &self.space.decode(key)?, |_, _, next| {
            let next = self.checked_key(&mut encoder, &next)?;
            digest = digest.wrapping_add(absorb(1, next.number()));
            visit(next);
            Ok::<_, Error>(())
        })?;
        Ok(digest)
    }

    /// A digest of the label, the key width, the starts and the moves out of a few states that
    /// are less than `max_depth` deep.
    pub(crate) fn signature(
        &self,
        label: &str,
        starts: &[S::Stored],
        max_depth: usize,
        meter: &mut Meter,
    ) -> Result<u64> {
        let sizes = [label.len(), self.bits as usize, starts.len()].map(|size| size as u128);
        let numbers = sizes.into_iter().chain(label.bytes().map(u128::from));
        let mut digest = 0;
        for (step, number) in numbers.chain(starts.iter().map(StoredKey::number)).enumerate() {
            meter.pace(step)?;
            digest = absorb(digest, number);
        }

        // Taking states in the order of their hashes leads further from the starts than taking the
        // nearest would, and does not depend on the order of the moves.
        let ranked = |key: S::Stored| (absorb(2, key.number()), key);
        let mut waiting: BTreeMap<_, _> =
            starts.iter().take(SAMPLE).map(|key| (ranked(key.clone()), 0)).collect();
        let mut done = BTreeSet::new();
        while done.len() < SAMPLE
            && let Some(((_, key), depth)) = waiting.pop_first()
            && depth < max_depth
        {
            meter.poll()?;
            done.insert(key.clone());
            let moves = self.moves_digest(&key, meter, |next| {
                if depth + 1 < max_depth && !done.contains(&next) {
                    let known = waiting.entry(ranked(next)).or_insert(depth + 1);
                    *known = (depth + 1).min(*known);
                }
                if waiting.len() > SAMPLE {
                    waiting.pop_last();
                }
            })?;
            digest = absorb(digest, moves.into());
        }
        Ok(digest)
    }
}

/// A sum of hashes of the moves out of a state, which does not depend on their order. Those of many states are
/// added up in turn. Unlike a [digest](KeyedSpace::moves_digest), it is quick enough to be made of every move.
#[cfg(feature = "disk")]
pub(crate) struct MoveSum {
    /// Ties each move to the state that it leaves, so that two states cannot swap their moves unseen.
    salt: u64,
    sum: u64,
}

#[cfg(feature = "disk")]
impl MoveSum {
    #[inline(always)]
    pub(crate) fn out_of(key: &impl StoredKey) -> Self {
        Self { salt: mix(key.folded().wrapping_add(GOLDEN_STEP)), sum: 0 }
    }

    /// This takes half the instructions of [`mix`], which slowed quick spaces by a tenth. The product spreads
    /// the bits, and squaring it keeps successors with the same sum from having hashes with the same sum.
    #[inline(always)]
    pub(crate) fn add(&mut self, next: &impl StoredKey) {
        let product = u128::from(self.salt ^ next.folded()) * u128::from(GOLDEN_STEP);
        let spread = (product >> 64) as u64 ^ product as u64;
        self.sum = self.sum.wrapping_add(spread.wrapping_mul(spread));
    }

    pub(crate) fn sum(&self) -> u64 {
        self.sum
    }
}

/// The finaliser of SplitMix64 (Steele, Lea and Flood, 2014).
#[inline(always)]
pub(crate) fn mix(word: u64) -> u64 {
    let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}

/// Adds a number to a running digest.
pub(crate) fn absorb(digest: u64, value: u128) -> u64 {
    mix(mix(digest.wrapping_add(GOLDEN_STEP) ^ value as u64) ^ (value >> 64) as u64)
}
