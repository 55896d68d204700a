//! A space seen through its keys, for the engines that store or send nothing else.
//!
//! Stored searches and a cluster's processes tell one problem from another by the digests here, so those are the
//! same on every platform and in every release. docs/disk-format.md defines them.

use alloc::collections::{BTreeMap, BTreeSet};

use super::control::Starts;
use super::meter::Meter;
use super::sort::sort_distinct;
use crate::answer::{Path, PathBuilder};
use crate::error::{Error, Result};
use crate::space::Pack;
use crate::space::contract::KeyWidth;
use crate::store::{Account, List, Word};

pub(crate) struct KeyedSpace<'s, S: Pack> {
    pub(crate) space: &'s S,
    pub(crate) width: KeyWidth<S::Key>,
}

impl<'s, S: Pack> KeyedSpace<'s, S> {
    pub(crate) fn new(space: &'s S) -> Result<Self> {
        Ok(Self { space, width: KeyWidth::of(space)? })
    }

    /// The keys of the starts, ascending and distinct.
    pub(crate) fn starts(
        &self,
        starts: &Starts<S::State>,
        meter: &mut Meter,
    ) -> Result<List<S::Key>> {
        let mut keys = List::new(&meter.budget);
        starts.each(self.space, |start| {
            meter.tick()?;
            keys.push(self.pack_and_check(&start)?)
        })?;
        sort_distinct(&mut keys, &mut || meter.poll())?;
        Ok(keys)
    }

    /// Calls `visit` with the key of each successor until it fails.
    #[inline(always)]
    pub(crate) fn successors<E: From<Error>>(
        &self,
        key: S::Key,
        meter: &mut Meter,
        mut visit: impl FnMut(S::Key, &mut Meter) -> Result<(), E>,
    ) -> Result<(), E> {
        meter.each_uncounted_move(
            self.space,
            &self.space.unpack(key),
            #[inline(always)]
            |meter, _, next| visit(self.width.pack(self.space, &next)?, meter),
        )
    }

    /// Whether a move leads from one key to the other.
    pub(crate) fn has_move(&self, from: S::Key, to: S::Key, meter: &mut Meter) -> Result<bool> {
        let mut found = false;
        self.successors(from, meter, |next, _| {
            found |= next == to;
            Ok::<_, Error>(())
        })?;
        Ok(found)
    }

    /// Packs a state, and makes sure that `unpack` gives it back.
    fn pack_and_check(&self, state: &S::State) -> Result<S::Key> {
        let key = self.width.pack(self.space, state)?;
        if self.space.unpack(key) != *state {
            return Err(Error::broken(format_args!(
                "`unpack` does not give back the state with the key {key:?}; `check::pack` names it"
            )));
        }
        Ok(key)
    }

    /// The path whose states have these keys, given from its end back to its start.
    pub(crate) fn path_back_through(
        &self,
        keys: &[S::Key],
        meter: &mut Meter,
    ) -> Result<Path<S::State, S::Action>> {
        let mut path = PathBuilder::new(keys.len() - 1, &meter.budget)?;
        for &key in keys.iter().rev() {
            if !path.move_to(self.space, self.space.unpack(key), meter)? {
                return Err(Error::unrepeatable());
            }
        }
        Ok(path.finish())
    }
}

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
