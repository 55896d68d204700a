//! The guarantees that are cheap enough to verify during every search.

use super::{Pack, Rank};
use crate::error::{Error, Result};
use crate::store::Word;

/// The rank of `state`, which must be below `count`.
#[inline(always)]
pub(crate) fn rank<S: Rank>(space: &S, state: &S::State, count: usize) -> Result<usize> {
    within_ranks(space.rank(state), count)
}

#[inline(always)]
pub(crate) fn within_ranks(rank: u64, count: usize) -> Result<usize> {
    if rank < count as u64 { Ok(rank as usize) } else { Err(rank_out_of_range(rank, count)) }
}

#[cold]
fn rank_out_of_range(rank: u64, count: usize) -> Error {
    fault_in_rank(rank).unwrap_or_else(|| {
        Error::broken(format_args!(
            "a state has rank {rank}, but `rank_count` is {count}; every rank must be below it"
        ))
    })
}

/// The number of ranks, as the length of an array.
pub(crate) fn rank_count<S: Rank>(space: &S) -> Result<usize> {
    let ranks = space.rank_count();
    match fault_in_rank(ranks) {
        Some(error) => Err(error),
        None => usize::try_from(ranks).map_err(|_| Error::out_of_memory()),
    }
}

/// The error that `within` reports by this rank or `rank_count`, if any.
pub(crate) fn fault_in_rank(rank: u64) -> Option<Error> {
    Fault::in_bits(rank as u32).filter(|fault| fault.as_rank() == rank).map(Fault::error)
}

/// The error that `within` reports by this key, if any. The key must be wider than `key_bits`.
pub(crate) fn fault_in_key(key: u128) -> Option<Error> {
    Fault::in_bits(key as u32).filter(|fault| fault.as_key() == key).map(Fault::error)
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
    fault_in_key_bits(bits).unwrap_or_else(|| {
        Error::broken(format_args!(
            "`key_bits` is {bits}, but the key type has only {width} bits; choose a wider `Key`"
        ))
    })
}

#[cold]
fn key_too_wide(key: u128, bits: u32) -> Error {
    fault_in_key(key).unwrap_or_else(|| Error::broken(format_args!(
        "a state has the key {key:#x}, which is wider than the {bits} bits that `key_bits` declares"
)))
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

/// Codes end a rank, a key or a width whose other bits are all set. They lie well below the maximum,
/// so that a hand-written rank that wraps round below zero is not taken for one.
const FIRST_CODE: u32 = 0xc7a5_0000;
const CODES: u32 = 1 << 16;

/// Why `within` has no number for a state.
///
/// The methods of `Rank` and `Pack` cannot fail. So a fault travels as a number too large to be valid,
/// and is read back where a search refuses that number.
#[derive(Clone, Copy, Debug)]
pub(super) enum Fault {
    TooManyRanks,
    TooManyKeys,
    NotGivenBack,
    /// With the index of the field.
    EmptyRange(u32),
    OutOfRange(u32),
}

impl Fault {
    /// The least number that can stand for a fault as a rank.
    pub(super) const FIRST_RANK: u64 = !0 << 32 | FIRST_CODE as u64;

    /// The fault as `key_bits`.
    #[inline(always)]
    pub(super) fn as_bits(self) -> u32 {
        let of_field = |field: u32, kind| 2 * field.min(CODES / 2 - 3) + kind;
        FIRST_CODE
            + match self {
                Self::TooManyRanks => 0,
                Self::TooManyKeys => 1,
                Self::NotGivenBack => 2,
                Self::EmptyRange(field) => of_field(field, 4),
                Self::OutOfRange(field) => of_field(field, 5),
            }
    }

    /// The fault as a rank or a `rank_count`.
    #[inline(always)]
    pub(super) fn as_rank(self) -> u64 {
        !0 << 32 | u64::from(self.as_bits())
    }

    #[cold]
    pub(super) fn as_key(self) -> u128 {
        !0 << 32 | u128::from(self.as_bits())
    }

    fn in_bits(bits: u32) -> Option<Self> {
        Some(match bits.wrapping_sub(FIRST_CODE) {
            0 => Self::TooManyRanks,
            1 => Self::TooManyKeys,
            2 => Self::NotGivenBack,
            code @ 4..CODES if code % 2 == 0 => Self::EmptyRange(code / 2 - 2),
            code @ 4..CODES => Self::OutOfRange(code / 2 - 2),
            _ => return None,
        })
    }

    #[cold]
    fn error(self) -> Error {
        match self {
            Self::TooManyRanks => Error::invalid(
                "the ranges given to `within` have too many combinations for a 64-bit rank; \
                 narrow them, or use `Packed` or the default set",
            ),
            Self::TooManyKeys => Error::invalid(
                "the ranges given to `within` have too many combinations for a key, which holds \
                 2^127; narrow them, or use the default set",
            ),
            Self::NotGivenBack => Error::broken(
                "the closures given to `within_by` do not give a state back; \
                 the fields must hold all of the state, in the same order in both",
            ),
            Self::EmptyRange(field) => Error::broken(format_args!(
                "the range given to `within` for field {field} (counting from 0) is empty, \
                 so every state is outside it"
            )),
            Self::OutOfRange(field) => Error::broken(format_args!(
                "field {field} (counting from 0) of a state is outside the range given to `within` or \
                 `within_by`; widen the range, or drop such moves with `filter_moves`"
            )),
        }
    }
}
