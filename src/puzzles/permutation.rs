//! Permutations of up to sixteen items, four bits each, the first item lowest.

use alloc::vec::Vec;

use crate::{Error, Result};

pub(super) const ONES: u64 = 0x1111_1111_1111_1111;
const ASCENDING: u64 = 0xfedc_ba98_7654_3210;

/// The bits of the first `len` items, for `len` from 1 to 16.
#[inline]
pub(super) fn mask(len: u32) -> u64 {
    u64::MAX >> (64 - 4 * len)
}

#[inline]
pub(super) fn item(items: u64, index: u32) -> u32 {
    (items >> (4 * index)) as u32 & 15
}

#[inline]
pub(super) fn identity(len: u32) -> u64 {
    ASCENDING & mask(len)
}

pub(super) fn factorial(n: u32) -> u64 {
    (1..=u64::from(n)).product()
}

/// Packs `values`, which must be the `len` numbers from `first` in some order, less `first`.
pub(super) fn parse(what: &str, values: &[u8], len: u32, first: u8) -> Result<u64> {
    if values.len() != len as usize {
        return Err(Error::invalid(format_args!("{len} {what}s are needed, not {}", values.len())));
    }
    let last = first + len as u8 - 1;
    let mut items = 0;
    for (index, value) in values.iter().enumerate() {
        if !(first..=last).contains(value) {
            return Err(Error::invalid(format_args!(
                "{what} {value} is not from {first} to {last}"
            )));
        }
        if values[..index].contains(value) {
            return Err(Error::invalid(format_args!("{what} {value} appears twice")));
        }
        items |= u64::from(value - first) << (4 * index);
    }
    Ok(items)
}

/// The inverse of [`parse`]. The largest item tells how many there are.
pub(super) fn values(items: u64, first: u8) -> Vec<u8> {
    let largest = (0..16).map(|index| item(items, index)).fold(0, u32::max);
    (0..=largest).map(|index| item(items, index) as u8 + first).collect()
}

/// Numbers the ways to draw `drawn` items in order from the `len` numbers from `first`.
#[inline]
pub(super) fn rank(mut items: u64, drawn: u32, len: u32, first: u32) -> u64 {
    // Item `v` of `smaller` counts the numbers below `v` that have not been drawn.
    let mut smaller = ASCENDING << (4 * first);
    let mut rank = 0;
    for left in (len - drawn..len).rev() {
        let shift = 4 * (items & 15);
        rank = rank * u64::from(left + 1) + (smaller >> shift & 15);
        smaller = smaller.wrapping_sub(ONES << 4 << shift);
        items >>= 4;
    }
    rank
}

/// The inverse of [`rank`], followed by the undrawn items in ascending order, and whether that
/// permutation is odd.
#[inline]
pub(super) fn unrank(mut rank: u64, drawn: u32, len: u32, first: u32) -> (u64, bool) {
    let mut digits = 0;
    for base in len - drawn + 1..=len {
        let (quotient, digit) = divide(rank, base);
        (rank, digits) = (quotient, digits << 4 | u64::from(digit));
    }
    let (mut undrawn, mut items, mut inversions) = (ASCENDING >> (4 * first), 0, 0);
    for index in 0..len {
        let digit = item(digits, index);
        items |= u64::from(item(undrawn, digit)) << (4 * index);
        undrawn = remove(undrawn, digit);
        inversions += digit;
    }
    (items, inversions % 2 == 1)
}

/// The quotient and remainder for `n` below 2⁶⁰ and a divisor from 2 to 16, by a multiplication,
/// which is several times as fast as a division.
#[inline]
pub(super) fn divide(n: u64, divisor: u32) -> (u64, u32) {
    const RECIPROCALS: [u64; 32] = {
        let (mut table, mut divisor) = ([0; 32], 2);
        while divisor <= 16 {
            table[divisor] = u64::MAX / divisor as u64 + 1;
            divisor += 1;
        }
        table
    };
    let quotient = ((u128::from(n) * u128::from(RECIPROCALS[divisor as usize % 32])) >> 64) as u64;
    (quotient, n.wrapping_sub(quotient.wrapping_mul(divisor.into())) as u32 % 16)
}

/// Takes out the item at `index` and closes the gap.
#[inline]
pub(super) fn remove(items: u64, index: u32) -> u64 {
    let before = (1 << (4 * index)) - 1;
    items & before | (items >> 4) & !before
}

/// Opens a gap at `index`, holding zero.
#[inline]
pub(super) fn insert_zero(items: u64, index: u32) -> u64 {
    let before = (1 << (4 * index)) - 1;
    items & before | (items & !before) << 4
}
