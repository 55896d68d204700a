//! What the engines need of a key, and a list that pays for what keys own.

use core::ops::{Deref, DerefMut};

#[cfg(feature = "cluster")]
use super::owned;
#[cfg(feature = "disk")]
use super::{digest::mix, format};
use crate::error::Result;
use crate::store::{Budget, Charge, List, Word, headroom};

/// The longest encoding of a state.
#[cfg(any(feature = "serde", feature = "cluster"))]
pub(super) const MAX_STATE_BYTES: usize = 16 << 20;

/// Refuses a state of this length, whether it comes from the space, a file or a peer.
#[cfg(any(feature = "serde", feature = "cluster"))]
pub(crate) fn check_length(bytes: usize) -> Result<()> {
    if bytes > MAX_STATE_BYTES {
        return Err(crate::Error::invalid(format_args!(
            "a state takes {bytes} bytes, but a search on disk or on a cluster allows at most {MAX_STATE_BYTES}"
        )));
    }
    Ok(())
}

/// What stands for a state on disk and on a cluster.
pub(crate) trait StoredKey: Clone + Default + Ord + Send + Sync {
    /// Whether it is a packed word. Then all keys have one size, and equal states have one key.
    const IS_WORD: bool;
    #[cfg(feature = "disk")]
    type Format: format::Format<Self>;
    #[cfg(feature = "cluster")]
    type Owned: owned::OwnedKeys<Self>;

    /// What stands for the key in a digest: a word itself, or a digest of bytes.
    fn number(&self) -> u128;

    /// What stands for the key in a [`MoveSum`](super::MoveSum).
    #[cfg(feature = "disk")]
    fn folded(&self) -> u64;

    /// The bytes, which are in the order of the keys. A word has 16.
    fn to_bytes(&self) -> impl AsRef<[u8]>;
    fn from_bytes(bytes: &[u8]) -> Self;

    /// The heap memory that it shares with its clones.
    fn heap_bytes(&self) -> usize;

    /// Its memory, in units of a key that owns none. Buffers and frames are measured in these.
    #[cfg(feature = "disk")]
    #[inline(always)]
    fn places(&self) -> usize {
        1 + self.heap_bytes().div_ceil(size_of::<Self>())
    }
}

impl<K: Word> StoredKey for K {
    const IS_WORD: bool = true;
    #[cfg(feature = "disk")]
    type Format = format::Planes;
    #[cfg(feature = "cluster")]
    type Owned = owned::OwnedWords<K>;

    #[inline(always)]
    fn number(&self) -> u128 {
        self.widen()
    }

    /// A word of up to 64 bits stands for itself, since zero is mixed to zero.
    #[cfg(feature = "disk")]
    #[inline(always)]
    fn folded(&self) -> u64 {
        self.widen() as u64 ^ mix((self.widen() >> 64) as u64)
    }

    #[inline(always)]
    fn to_bytes(&self) -> impl AsRef<[u8]> {
        self.widen().to_be_bytes()
    }

    #[inline(always)]
    fn from_bytes(bytes: &[u8]) -> K {
        K::narrow(bytes.first_chunk().copied().map_or(0, u128::from_be_bytes))
    }

    #[inline(always)]
    fn heap_bytes(&self) -> usize {
        0
    }
}

/// The number whose lowest bytes these are, lowest first. There must be no more than 16.
#[inline(always)]
pub(crate) fn from_le_bytes<W: Word>(bytes: &[u8]) -> W {
    let mut wide = [0; size_of::<u128>()];
    wide[..bytes.len()].copy_from_slice(bytes);
    W::narrow(u128::from_le_bytes(wide))
}

/// A list that is charged for the heap memory of each key. What a [`List`] pays would not do, since it
/// pays ahead or by a sample, and buffers are filled to the last byte of their room.
#[derive(Default)]
pub(crate) struct KeyList<K> {
    keys: List<K>,
    heap: Charge,
}

impl<K: StoredKey> KeyList<K> {
    pub(crate) fn new(budget: &Budget) -> Self {
        Self { keys: List::new(budget), heap: Charge::new(budget) }
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, key: K) -> Result<()> {
        if key.heap_bytes() > 0 {
            self.heap.add(key.heap_bytes())?;
            headroom::take(key.heap_bytes())?;
        }
        self.keys.push(key)
    }
}

#[cfg(feature = "disk")]
impl<K: StoredKey> KeyList<K> {
    pub(crate) fn extend(&mut self, keys: &[K]) -> Result<()> {
        self.keys.reserve_exact(keys.len())?;
        keys.iter().try_for_each(|key| self.push(key.clone()))
    }

    /// See [`StoredKey::places`].
    #[inline(always)]
    pub(crate) fn places(&self) -> usize {
        self.len() + if K::IS_WORD { 0 } else { self.heap.bytes().div_ceil(size_of::<K>()) }
    }

    pub(crate) fn clear(&mut self) {
        self.keys.clear();
        self.heap.release(self.heap.bytes());
    }
}

impl<K> Deref for KeyList<K> {
    type Target = List<K>;

    #[inline(always)]
    fn deref(&self) -> &List<K> {
        &self.keys
    }
}

impl<K> DerefMut for KeyList<K> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut List<K> {
        &mut self.keys
    }
}
