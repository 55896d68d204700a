//! A fixed array of two-bit cells.

use super::{Bits, Budget};
use crate::error::{Error, Result};

/// The low bit of each cell in a word.
const LOW_BITS: usize = usize::MAX / 3;

/// Cells start at 0, and bits are only ever set. As with [`Bits`], a method whose `SHARED` is false
/// must have the array to itself.
#[derive(Clone, Debug)]
pub(crate) struct Cells {
    bits: Bits,
    len: usize,
}

impl Cells {
    pub(crate) const PER_WORD: usize = Bits::WORD / 2;

    pub(crate) fn new(len: usize, budget: &mut Budget) -> Result<Self> {
        let bits = len.checked_mul(2).ok_or_else(Error::out_of_memory)?;
        Ok(Self { bits: Bits::new(bits, budget)?, len })
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn words(&self) -> usize {
        self.len.div_ceil(Self::PER_WORD)
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, cell: usize) {
        self.bits.prefetch(2 * cell);
    }

    #[inline(always)]
    pub(crate) fn get(&self, cell: usize) -> usize {
        self.bits.word(cell / Self::PER_WORD) >> (cell % Self::PER_WORD * 2) & 3
    }

    /// Sets the bits of `code` in a cell, and tells whether it was 0.
    #[inline(always)]
    pub(crate) fn or<const SHARED: bool>(&self, cell: usize, code: usize) -> bool {
        let shift = cell % Self::PER_WORD * 2;
        self.bits.or::<SHARED>(cell / Self::PER_WORD, code << shift) >> shift & 3 == 0
    }

    /// The cells of a word that now hold `code`.
    #[inline(always)]
    pub(crate) fn holding(&self, word: usize, code: usize) -> impl Iterator<Item = usize> + use<> {
        let differences = self.bits.word(word) ^ (code * LOW_BITS);
        let mut matches = !(differences | differences >> 1) & LOW_BITS;
        core::iter::from_fn(move || {
            let cell = (matches != 0).then(|| matches.trailing_zeros() as usize / 2)?;
            matches &= matches - 1;
            Some(word * Self::PER_WORD + cell)
        })
    }
}
