//! Telling one problem from another. docs/disk-format.md defines these numbers, and stored searches
//! depend on them.

use alloc::collections::{BTreeMap, BTreeSet};

use super::digest::absorb;
use super::keyed::KeyedSpace;
use super::meter::Meter;
use crate::error::{Error, Result};
use crate::space::Pack;
use crate::store::{Account, Word};

/// The states whose moves go into a signature.
const SAMPLE: usize = 64;

impl<S: Pack> KeyedSpace<'_, S> {
    /// A digest of the moves out of a state, whatever their order. It shows `visit` their keys.
    pub(crate) fn moves_digest(
        &self,
        key: S::Key,
        meter: &mut Meter,
        mut visit: impl FnMut(S::Key),
    ) -> Result<u64> {
        let mut digest = absorb(0, key.widen());
        meter.each_uncounted_move(self.space, &self.space.unpack(key), |_, _, next| {
            let next = self.pack_and_check(&next)?;
            visit(next);
            digest = digest.wrapping_add(absorb(1, next.widen()));
            Ok::<_, Error>(())
        })?;
        Ok(digest)
    }

    /// A digest of the label, the key width, the starts and the moves out of a few states that
    /// are less than `max_depth` deep.
    pub(crate) fn signature(
        &self,
        label: &str,
        starts: &[S::Key],
        max_depth: usize,
        meter: &mut Meter,
    ) -> Result<u64> {
        let sizes =
            [label.len(), self.width.bits() as usize, starts.len()].map(|size| size as u128);
        let numbers = sizes.into_iter().chain(label.bytes().map(u128::from));
        let mut digest = 0;
        for (step, number) in numbers.chain(starts.iter().map(|key| key.widen())).enumerate() {
            meter.pace(step)?;
            digest = absorb(digest, number);
        }

        // Taking states in the order of their hashes leads further from the starts than taking the
        // nearest would, and does not depend on the order of the moves.
        let ranked = |key: S::Key| (absorb(2, key.widen()), key);
        let mut waiting: BTreeMap<_, _> =
            starts.iter().take(SAMPLE).map(|&key| (ranked(key), 0)).collect();
        let mut done = BTreeSet::new();
        while done.len() < SAMPLE
            && let Some(((_, key), depth)) = waiting.pop_first()
            && depth < max_depth
        {
            meter.poll()?;
            done.insert(key);
            let moves = self.moves_digest(key, meter, |next| {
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
