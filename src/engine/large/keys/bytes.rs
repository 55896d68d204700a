//! The key of a serialized state.

use alloc::sync::Arc;
use core::cmp::Ordering;
use core::ops::Deref;

use super::digest::absorb;
#[cfg(feature = "disk")]
use super::digest::{GOLDEN_STEP, mix};
use super::{StoredKey, from_le_bytes};

const INLINE_BYTES: usize = 46;

/// The counts of an `Arc`, and what an allocator adds to a block.
const BLOCK_OVERHEAD: usize = 32;

/// A state's encoding. A short one is sorted without following a pointer, and a long one is
/// cloned without being copied. Its length decides which it is, and a short one is padded with zeros, so equal
/// encodings are equal in every field.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Bytes {
    Short(u8, [u8; INLINE_BYTES]),
    Long(Arc<[u8]>),
}

// Format 2 gives the size of a frame in these places.
const _: () = assert!(size_of::<Bytes>() == 48);

impl StoredKey for Bytes {
    const IS_WORD: bool = false;
    #[cfg(feature = "disk")]
    type Format = super::prefixes::Prefixes;
    #[cfg(feature = "cluster")]
    type Owned = super::owned::OwnedEncodings;

    fn number(&self) -> u128 {
        self.chunks(16).map(from_le_bytes).fold(self.len() as u64, absorb).into()
    }

    /// No word waits for the one before it, as it does in [`number`](Self::number).
    #[cfg(feature = "disk")]
    #[inline]
    fn folded(&self) -> u64 {
        let (words, rest) = self.as_chunks();
        let last = rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        let (mut sum, mut offset) = (self.len() as u64, 0_u64);
        for word in words.iter().copied().map(u64::from_le_bytes).chain([last]) {
            offset = offset.wrapping_add(GOLDEN_STEP);
            sum = sum.wrapping_add(mix(word.wrapping_add(offset)));
        }
        sum
    }

    #[inline]
    fn to_bytes(&self) -> impl AsRef<[u8]> {
        &**self
    }

    #[inline]
    fn from_bytes(bytes: &[u8]) -> Self {
        let mut short = [0; INLINE_BYTES];
        match short.get_mut(..bytes.len()) {
            Some(front) => front.copy_from_slice(bytes),
            None => return Self::Long(bytes.into()),
        }
        Self::Short(bytes.len() as u8, short)
    }

    #[inline]
    fn heap_bytes(&self) -> usize {
        match self {
            Self::Short(..) => 0,
            Self::Long(bytes) => bytes.len() + BLOCK_OVERHEAD,
        }
    }
}

impl Deref for Bytes {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Short(len, bytes) => &bytes[..usize::from(*len)],
            Self::Long(bytes) => bytes,
        }
    }
}

impl Default for Bytes {
    #[inline]
    fn default() -> Self {
        Self::Short(0, [0; INLINE_BYTES])
    }
}

impl Ord for Bytes {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        (**self).cmp(other)
    }
}

impl PartialOrd for Bytes {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
