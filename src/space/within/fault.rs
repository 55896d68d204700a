//! Why `within` has no number for a state.
//!
//! The methods of `Rank` and `Pack` cannot fail. So a fault travels as a number too large to be valid,
//! and is read back where a search refuses that number.

use crate::error::Error;

/// Codes end a rank, a key or a width whose other bits are all set. They lie well below the maximum,
/// so that a hand-written rank that wraps round below zero is not taken for one.
const FIRST_CODE: u32 = 0xc7a5_0000;
const CODES: u32 = 1 << 16;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Fault {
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

    pub(crate) fn in_bits(bits: u32) -> Option<Self> {
        Some(match bits.wrapping_sub(FIRST_CODE) {
            0 => Self::TooManyRanks,
            1 => Self::TooManyKeys,
            2 => Self::NotGivenBack,
            code @ 4..CODES if code % 2 == 0 => Self::EmptyRange(code / 2 - 2),
            code @ 4..CODES => Self::OutOfRange(code / 2 - 2),
            _ => return None,
        })
    }

    pub(crate) fn in_rank(rank: u64) -> Option<Self> {
        Self::in_bits(rank as u32).filter(|fault| fault.as_rank() == rank)
    }

    pub(crate) fn in_key(key: u128) -> Option<Self> {
        Self::in_bits(key as u32).filter(|fault| fault.as_key() == key)
    }

    #[cold]
    pub(crate) fn error(self) -> Error {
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
