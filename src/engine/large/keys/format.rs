//! How each kind of key is laid out in a frame of a file, ready for LZ4. See docs/disk-format.md.

use alloc::vec::Vec;

use crate::error::Result;
use crate::store::{Budget, Checkpoint, KeyTable, Mixer, Word};

pub(crate) const MAX_FRAME_KEYS: usize = 4096;

/// What every frame of one search has in common.
#[derive(Clone, Copy)]
pub(crate) struct FrameLayout {
    /// The size of each of an outline's numbers.
    pub(crate) number_bytes: usize,
    /// The most that the keys of a frame take. See [`places`](super::StoredKey::places).
    pub(crate) places: usize,
}

impl FrameLayout {
    /// The most keys in a frame.
    pub(crate) fn keys(self) -> usize {
        self.places.min(MAX_FRAME_KEYS)
    }

    /// The size of a file's buffer.
    pub(crate) fn buffer_bytes(self) -> usize {
        self.keys() * self.number_bytes
    }
}

/// What a frame's header says of its payload.
#[derive(Clone, Copy, Default)]
pub(crate) struct Outline {
    pub(crate) count: usize,
    pub(crate) planes: usize,
    pub(crate) numbers: [u128; 2],
}

pub(crate) trait Format<K> {
    /// The version of the format in which keys were first laid out like this.
    const VERSION: u32;
    /// The most that [`FrameLayout::places`] can be.
    const MAX_PLACES: usize;
    /// What an index holds for a key.
    type Slot: Word;
    type Recent: RecentKeys<K>;

    /// See [`FrameLayout::number_bytes`].
    fn number_bytes(key_bits: u32) -> usize;

    /// Lays out ascending keys, of which there is at least one, in `plain`. It may spoil them.
    fn split(keys: &mut [K], plain: &mut Vec<u8>) -> Outline;

    /// The length of what `split` laid out, if the outline is one that it could have given.
    fn plain_len(outline: &Outline, layout: FrameLayout) -> Option<usize>;

    /// Undoes `split`, unless the bytes make no sense.
    fn join(outline: &Outline, plain: &[u8], layout: FrameLayout, keys: &mut Vec<K>) -> Option<()>;

    /// The first and the last key, if the outline has them.
    fn range(outline: &Outline) -> Option<(K, K)>;
}

/// A set of keys in memory, which is charged to no budget.
pub(crate) trait RecentKeys<K> {
    fn new(key_bits: u32) -> Self;
    /// Adds `key`, and tells whether it is new.
    fn insert(&mut self, key: &K, poll: Checkpoint) -> Result<bool>;
    fn bytes(&self) -> usize;
}

/// Keys inserted between two polls.
pub(super) const STRIDE: usize = 1024;

/// Resizes without the slack that would overrun the memory set aside for streams.
pub(crate) fn set_len<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) {
    buffer.reserve_exact(len.saturating_sub(buffer.len()));
    buffer.resize(len, T::default());
}

/// Format 1: the differences between neighbouring words, split into planes (all their lowest bytes, then all
/// their next bytes, and so on) so that LZ4 meets long runs of zeros. The numbers are the first and last key.
pub(crate) struct Planes;

impl<K: Word> Format<K> for Planes {
    const VERSION: u32 = 1;
    const MAX_PLACES: usize = MAX_FRAME_KEYS;
    type Slot = K;
    type Recent = (KeyTable<K>, Mixer<K>);

    fn number_bytes(key_bits: u32) -> usize {
        key_bits.div_ceil(8) as usize
    }

    fn split(keys: &mut [K], plain: &mut Vec<u8>) -> Outline {
        let numbers = [keys[0], keys[keys.len() - 1]].map(K::widen);
        let (mut before, mut all_bits) = (keys[0], K::default());
        for key in &mut keys[1..] {
            (*key, before) = (K::narrow(key.widen() - before.widen()), *key);
            all_bits = all_bits | *key;
        }
        let planes = (u128::BITS - all_bits.widen().leading_zeros()).div_ceil(8);
        plain.clear();
        plain.reserve_exact(planes as usize * (keys.len() - 1));
        for plane in 0..planes {
            plain.extend(keys[1..].iter().map(|&gap| (gap >> (8 * plane)).widen() as u8));
        }
        Outline { count: keys.len(), planes: planes as usize, numbers }
    }

    fn plain_len(outline: &Outline, layout: FrameLayout) -> Option<usize> {
        (outline.planes <= layout.number_bytes).then(|| outline.planes * (outline.count - 1))
    }

    fn join(outline: &Outline, plain: &[u8], _: FrameLayout, keys: &mut Vec<K>) -> Option<()> {
        keys.clear();
        set_len(keys, outline.count);
        let keys = &mut keys[..];
        for (shift, plane) in (0..).step_by(8).zip(plain.chunks((outline.count - 1).max(1))) {
            for (gap, &byte) in keys[1..].iter_mut().zip(plane) {
                *gap = *gap | K::narrow(byte.into()) << shift;
            }
        }
        let [mut key, last] = outline.numbers.map(K::narrow);
        for gap in keys {
            key = K::narrow(key.widen().wrapping_add(gap.widen()));
            *gap = key;
        }
        (key == last).then_some(())
    }

    fn range(outline: &Outline) -> Option<(K, K)> {
        Some(outline.numbers.map(K::narrow).into())
    }
}

impl<K: Word> RecentKeys<K> for (KeyTable<K>, Mixer<K>) {
    fn new(key_bits: u32) -> Self {
        let mixer = Mixer::new(key_bits);
        (KeyTable::new(mixer.bits(), Budget::UNCOUNTED), mixer)
    }

    #[inline]
    fn insert(&mut self, &key: &K, poll: Checkpoint) -> Result<bool> {
        let (table, mixer) = self;
        let is_new = table.insert(mixer.mix(key))?;
        if is_new && table.len().is_multiple_of(STRIDE) {
            poll()?;
            table.grow_ahead(poll)?;
        }
        Ok(is_new)
    }

    fn bytes(&self) -> usize {
        self.0.bytes()
    }
}
