//! A fixed array of bits that one thread or many can set.

use alloc::vec::Vec;
use core::ops::Range;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::Budget;
use super::system::{prefetch, zeroed};
use crate::error::Result;

/// Relaxed atomics cost one thread nothing, and threads only ever need to agree on who set a bit
/// first.
#[derive(Debug, Default)]
pub(crate) struct Bits(Vec<AtomicUsize>);

impl Bits {
    /// The bits in a word.
    pub(crate) const WORD: usize = usize::BITS as usize;

    pub(crate) fn new(len: usize, budget: &mut Budget) -> Result<Self> {
        let words = len.div_ceil(Self::WORD);
        budget.replace(0, words * size_of::<usize>(), || zeroed(words)).map(Self)
    }

    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.0[..])
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, bit: usize) {
        prefetch(self.0.as_ptr().wrapping_add(bit / Self::WORD));
    }

    #[inline(always)]
    pub(crate) fn word(&self, index: usize) -> usize {
        self.0[index].load(Relaxed)
    }

    #[inline(always)]
    pub(crate) fn get(&self, bit: usize) -> bool {
        self.word(bit / Self::WORD) >> (bit % Self::WORD) & 1 == 1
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
        let mask = 1 << (bit % Self::WORD);
        self.or::<SHARED>(bit / Self::WORD, mask) & mask == 0
    }
}

impl Clone for Bits {
    fn clone(&self) -> Self {
        Self(self.0.iter().map(|word| word.load(Relaxed).into()).collect())
    }
}
