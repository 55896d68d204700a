//! Fixed arrays of bits and of two-bit cells, which one thread or many can set.

use core::ops::Range;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{Budget, Zeroed};
use crate::error::{Error, Result};

/// The atomics are relaxed, since threads only ever need to agree on who set a bit first.
#[derive(Debug, Default)]
pub(crate) struct Bits(pub(crate) Zeroed<AtomicUsize>);

impl Bits {
    /// The bits in a word.
    pub(crate) const WORD: usize = usize::BITS as usize;

    pub(crate) fn new(len: usize, budget: &Budget) -> Result<Self> {
        Zeroed::new(len.div_ceil(Self::WORD), budget).map(Self)
    }

    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        self.0.bytes()
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, bit: usize) {
        self.0.prefetch(bit / Self::WORD);
    }

    #[inline(always)]
    pub(crate) fn word(&self, index: usize) -> usize {
        self.0[index].load(Relaxed)
    }

    #[inline(always)]
    pub(crate) fn get(&self, bit: usize) -> bool {
        self.word(bit / Self::WORD) >> (bit % Self::WORD) & 1 == 1
    }

    /// The word that holds a bit, if any does. The compiler takes an atomic access to touch all memory, and reads
    /// everything else again after it, so a loop that has the bits to itself goes through this.
    #[inline(always)]
    pub(crate) fn own_word(&mut self, bit: u64) -> Option<&mut usize> {
        self.0.get_mut(usize::try_from(bit / Self::WORD as u64).ok()?).map(AtomicUsize::get_mut)
    }

    /// A bit's place in its word.
    #[inline(always)]
    pub(crate) fn mask(bit: u64) -> usize {
        1 << (bit % Self::WORD as u64)
    }

    /// The set bits in a range of whole words.
    #[inline(always)]
    pub(crate) fn count_ones(&self, bits: Range<usize>) -> u32 {
        (bits.start / Self::WORD..bits.end / Self::WORD).map(|n| self.word(n).count_ones()).sum()
    }

    /// Sets `mask` in a word and returns the word as it was. Unless `SHARED`, no other thread may
    /// be writing to that word, or one of the writes is lost.
    #[inline(always)]
    pub(crate) fn or<const SHARED: bool>(&self, index: usize, mask: usize) -> usize {
        let word = &self.0[index];
        let old = word.load(Relaxed);
        if old & mask != mask {
            if SHARED {
                return word.fetch_or(mask, Relaxed);
            }
            word.store(old | mask, Relaxed);
        }
        old
    }

    /// Sets a bit, and tells whether it was clear.
    #[inline(always)]
    pub(crate) fn set<const SHARED: bool>(&self, bit: usize) -> bool {
        let mask = Self::mask(bit as u64);
        self.or::<SHARED>(bit / Self::WORD, mask) & mask == 0
    }
}

impl Clone for Bits {
    fn clone(&self) -> Self {
        Self(self.0.clone_by(|word| word.load(Relaxed).into()))
    }
}

/// The low bit of each cell in a word.
const LOW_BITS: usize = usize::MAX / 3;

/// Cells start at 0, and bits are only ever set. As with [`Bits`], a method whose `SHARED` is false
/// must have the array to itself.
#[derive(Clone, Debug)]
pub(crate) struct Cells {
    pub(crate) bits: Bits,
    len: usize,
}

impl Cells {
    pub(crate) const PER_WORD: usize = Bits::WORD / 2;

    pub(crate) fn new(len: usize, budget: &Budget) -> Result<Self> {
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
