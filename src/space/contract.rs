//! The guarantees that are cheap enough to verify during every search.

use super::within::Fault;
use super::{Pack, Rank};
use crate::error::{Error, Result};
use crate::store::Word;

/// The rank of `state`, which must be below `count`.
#[inline(always)]
pub(crate) fn rank<S: Rank>(space: &S, state: &S::State, count: usize) -> Result<usize> {
    match space.rank(state) {
        rank if rank < count as u64 => Ok(rank as usize),
        rank => Err(rank_out_of_range(rank, count)),
    }
}

#[cold]
fn rank_out_of_range(rank: u64, count: usize) -> Error {
    if let Some(error) = fault_in_rank(rank) {
        return error;
    }
    Error::broken(format_args!(
        "a state has rank {rank}, but `rank_count` is {count}; every rank must be below it"
    ))
}

/// The number of ranks, as the length of an array.
pub(crate) fn rank_count<S: Rank>(space: &S) -> Result<usize> {
    array_len(space.rank_count())
}

fn array_len(ranks: u64) -> Result<usize> {
    match fault_in_rank(ranks) {
        Some(error) => Err(error),
        None => usize::try_from(ranks).map_err(|_| Error::out_of_memory()),
    }
}

/// The error that `within` reports by this rank or `rank_count`, if any.
pub(crate) fn fault_in_rank(rank: u64) -> Option<Error> {
    Fault::in_rank(rank).map(Fault::error)
}

/// The error that `within` reports by this key, if any. The key must be wider than `key_bits`.
pub(crate) fn fault_in_key(key: u128) -> Option<Error> {
    Fault::in_key(key).map(Fault::error)
}

/// The error that `within` reports by this `key_bits`, if any.
pub(crate) fn fault_in_key_bits(bits: u32) -> Option<Error> {
    Fault::in_bits(bits).map(Fault::error)
}

/// The declared width of a space's keys.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct KeyWidth<K> {
    bits: u32,
    max: K,
}

impl<K: Word> KeyWidth<K> {
    pub(crate) fn of<S: Pack<Key = K>>(space: &S) -> Result<Self> {
        let bits = space.key_bits();
        if bits > K::WIDTH {
            return Err(too_many_key_bits(bits, K::WIDTH));
        }
        let max = K::ones(bits);
        Ok(Self { bits, max })
    }

    pub(crate) fn bits(self) -> u32 {
        self.bits
    }

    /// The key of `state`, which must fit.
    #[inline(always)]
    pub(crate) fn pack<S: Pack<Key = K>>(self, space: &S, state: &S::State) -> Result<K> {
        match space.pack(state) {
            key if key <= self.max => Ok(key),
            key => Err(key_too_wide(key.widen(), self.bits)),
        }
    }
}

#[cold]
fn too_many_key_bits(bits: u32, width: u32) -> Error {
    if let Some(error) = fault_in_key_bits(bits) {
        return error;
    }
    Error::broken(format_args!(
        "`key_bits` is {bits}, but the key type has only {width} bits; choose a wider `Key`"
    ))
}

#[cold]
fn key_too_wide(key: u128, bits: u32) -> Error {
    if let Some(error) = fault_in_key(key) {
        return error;
    }
    Error::broken(format_args!(
        "a state has the key {key:#x}, which is wider than the {bits} bits that `key_bits` declares"
    ))
}

/// Makes sure that `key` gives `state` back.
#[inline(never)]
pub(crate) fn unpacks_to<S: Pack>(space: &S, key: S::Key, state: &S::State) -> Result<()> {
    if space.unpack(key) == *state { Ok(()) } else { Err(wrong_unpack(key.widen())) }
}

#[cold]
fn wrong_unpack(key: u128) -> Error {
    Error::broken(format_args!(
        "`unpack` does not give back the state with the key {key}; `check::pack` names it"
    ))
}
