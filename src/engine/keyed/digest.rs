//! The digests by which stored searches and a cluster's processes tell one problem from another.
//!
//! They are the same on every platform and in every release. docs/disk-format.md defines them.

use alloc::collections::{BTreeMap, BTreeSet};

use super::{KeyedSpace, Portable, StoredKey};
use crate::engine::support::Meter;
use crate::error::{Error, Result};
use crate::store::Account;

/// The states whose moves go into a signature.
const SAMPLE: usize = 64;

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

/// The finaliser of SplitMix64 (Steele, Lea and Flood, 2014).
#[inline(always)]
pub(crate) fn mix(word: u64) -> u64 {
    let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}

/// Adds a number to a running digest. The constant is the step of SplitMix64, 2⁶⁴ over the golden
/// ratio, which keeps a digest of zeros from staying zero.
pub(crate) fn absorb(digest: u64, value: u128) -> u64 {
    mix(mix(digest.wrapping_add(0x9e37_79b9_7f4a_7c15) ^ value as u64) ^ (value >> 64) as u64)
}
