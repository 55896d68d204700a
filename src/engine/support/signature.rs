//! Telling one problem from another, in a way that is the same on every platform and in every
//! release. docs/disk-format.md defines these numbers, and stored searches depend on them.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use super::control::Starts;
use super::meter::Meter;
use crate::answer::Path;
use crate::error::{Error, Result};
use crate::space::contract::KeyWidth;
use crate::space::{Pack, each_move};
use crate::store::Word;

/// The states whose moves go into a signature.
const SAMPLE: usize = 64;

/// The finaliser of SplitMix64 (Steele, Lea and BfsTree, 2014).
#[inline(always)]
pub(crate) fn mix(word: u64) -> u64 {
    let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}

/// Adds a number to a running digest.
pub(crate) fn absorb(digest: u64, value: u128) -> u64 {
    mix(mix(digest.wrapping_add(0x9e37_79b9_7f4a_7c15) ^ value as u64) ^ (value >> 64) as u64)
}

/// A space seen through its keys.
pub(crate) struct Keyed<'s, S: Pack> {
    pub(crate) space: &'s S,
    pub(crate) width: KeyWidth<S::Key>,
}

impl<'s, S: Pack> Keyed<'s, S> {
    pub(crate) fn new(space: &'s S) -> Result<Self> {
        Ok(Self { space, width: KeyWidth::of(space)? })
    }

    /// The keys of the starts, ascending and distinct.
    pub(crate) fn starts(
        &self,
        starts: &Starts<S::State>,
        meter: &mut Meter,
    ) -> Result<Vec<S::Key>> {
        let mut keys = Vec::new();
        starts
            .each(self.space, |start| meter.budget.push(&mut keys, self.pack_and_check(&start)?))?;
        keys.sort_unstable();
        keys.dedup();
        Ok(keys)
    }

    /// Calls `visit` with the key of each successor until it fails.
    #[inline(always)]
    pub(crate) fn successors<E: From<Error>>(
        &self,
        key: S::Key,
        mut visit: impl FnMut(S::Key) -> Result<(), E>,
    ) -> Result<(), E> {
        each_move(
            self.space,
            &self.space.unpack(key),
            #[inline(always)]
            |_, next| visit(self.width.pack(self.space, &next)?),
        )
    }

    /// Whether a move leads from one key to the other.
    #[inline]
    pub(crate) fn leads(&self, from: S::Key, to: S::Key) -> Result<bool> {
        let mut found = false;
        self.successors(from, |next| {
            found |= next == to;
            Ok::<_, Error>(())
        })?;
        Ok(found)
    }

    fn pack_and_check(&self, state: &S::State) -> Result<S::Key> {
        let key = self.width.pack(self.space, state)?;
        if self.space.unpack(key) != *state {
            return Err(Error::broken(format_args!(
                "`unpack` does not give back the state with the key {key:?}; `check::pack` names it"
            )));
        }
        Ok(key)
    }

    /// A digest of the moves out of a state, whatever their order. It shows `visit` their keys.
    pub(crate) fn moves_digest(&self, key: S::Key, mut visit: impl FnMut(S::Key)) -> Result<u64> {
        let mut digest = absorb(0, key.widen());
        each_move(self.space, &self.space.unpack(key), |_, next| {
            let next = self.pack_and_check(&next)?;
            visit(next);
            digest = digest.wrapping_add(absorb(1, next.widen()));
            Ok::<_, Error>(())
        })?;
        Ok(digest)
    }

    /// A digest of the label, the key width, the starts and the moves out of a few states.
    pub(crate) fn signature(
        &self,
        label: &str,
        starts: &[S::Key],
        meter: &mut Meter,
    ) -> Result<u64> {
        let sizes =
            [label.len(), self.width.bits() as usize, starts.len()].map(|size| size as u128);
        let numbers = sizes.into_iter().chain(label.bytes().map(u128::from));
        let mut digest = numbers.chain(starts.iter().map(|key| key.widen())).fold(0, absorb);

        // Each step takes the reachable key that is first in a scrambled order, so it wanders.
        let ranked = |key: S::Key| (absorb(2, key.widen()), key);
        let mut waiting: BTreeSet<_> = starts.iter().take(SAMPLE).map(|&key| ranked(key)).collect();
        let mut done = BTreeSet::new();
        while done.len() < SAMPLE
            && let Some((_, key)) = waiting.pop_first()
        {
            meter.poll()?;
            done.insert(key);
            let moves = self.moves_digest(key, |next| {
                if !done.contains(&next) && waiting.insert(ranked(next)) && waiting.len() > SAMPLE {
                    waiting.pop_last();
                }
            })?;
            digest = absorb(digest, moves.into());
        }
        Ok(digest)
    }

    /// The path whose states have these keys, given from its end back to its start.
    pub(crate) fn path_back_through(&self, keys: &[S::Key]) -> Result<Path<S::State, S::Action>> {
        let (mut states, budget) = (Vec::new(), &mut crate::store::Budget::default());
        budget.reserve_exact(&mut states, keys.len())?;
        keys.iter().rev().try_for_each(|&key| budget.push(&mut states, self.space.unpack(key)))?;
        Path::through(self.space, states, budget)?.ok_or_else(Error::unrepeatable)
    }
}
