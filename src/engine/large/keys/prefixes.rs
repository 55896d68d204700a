//! Format 2: each encoding less the prefix that it shares with the one before, which is front coding.
//!
//! The lengths come first and the suffixes after them, since LZ4 finds more repeats in each alone. The
//! outline's numbers are the sizes of these two parts.

use alloc::vec::Vec;

use super::StoredKey;
use super::bytes::Bytes;
use super::format::{Format, FrameLayout, Outline, RecentKeys, STRIDE, set_len};
use super::key::MAX_STATE_BYTES;
use crate::error::Result;
use crate::store::{Checkpoint, Slots, fixed_hash};

/// The most bytes of a key's two lengths.
const MAX_LENGTHS_BYTES: usize = 8;

pub(crate) struct Prefixes;

/// The bytes that the keys of a frame may have in all.
fn capacity(layout: FrameLayout) -> usize {
    layout.places * size_of::<Bytes>()
}

impl Format<Bytes> for Prefixes {
    const VERSION: u32 = 2;
    /// Room for the longest state, with its own place and its overhead.
    const MAX_PLACES: usize = MAX_STATE_BYTES.div_ceil(size_of::<Bytes>()) + 2;
    type Slot = u128;
    type Recent = Slots<Bytes>;

    fn number_bytes(_: u32) -> usize {
        size_of::<u32>()
    }

    fn split(keys: &mut [Bytes], plain: &mut Vec<u8>) -> Outline {
        let befores = core::iter::once(&[][..]).chain(keys.iter().map(|key| &**key));
        let lengths: Vec<[u32; 2]> = (keys.iter().zip(befores))
            .map(|(key, before)| {
                let shared = key.iter().zip(before).take_while(|(a, b)| a == b).count();
                [shared as u32, (key.len() - shared) as u32]
            })
            .collect();
        let suffixes: usize = lengths.iter().map(|&[_, rest]| rest as usize).sum();
        plain.clear();
        set_len(plain, MAX_LENGTHS_BYTES * keys.len());
        let written = lengths.iter().fold(0, |at, pair| {
            at + postcard::to_slice(pair, &mut plain[at..]).expect("a length has 28 bits").len()
        });
        plain.truncate(written);
        plain.reserve_exact(suffixes);
        for (key, [shared, _]) in keys.iter().zip(lengths) {
            plain.extend_from_slice(&key[shared as usize..]);
        }
        Outline { count: keys.len(), planes: 0, numbers: [written as u128, suffixes as u128] }
    }

    fn plain_len(outline: &Outline, layout: FrameLayout) -> Option<usize> {
        let [lengths, suffixes] = outline.numbers.map(|number| number as usize);
        let fits = lengths <= MAX_LENGTHS_BYTES * outline.count && suffixes <= capacity(layout);
        (fits && outline.planes == 0).then(|| lengths + suffixes)
    }

    fn join(
        outline: &Outline,
        plain: &[u8],
        layout: FrameLayout,
        keys: &mut Vec<Bytes>,
    ) -> Option<()> {
        let (mut lengths, mut suffixes) = plain.split_at_checked(outline.numbers[0] as usize)?;
        let (mut key, mut room) = (Vec::new(), capacity(layout));
        keys.clear();
        keys.reserve_exact(outline.count);
        for _ in 0..outline.count {
            let pair: [u32; 2];
            (pair, lengths) = postcard::take_from_bytes(lengths).ok()?;
            let [shared, rest] = pair.map(|len| len as usize);
            let suffix = suffixes.split_off(..rest)?;
            let ascends = key.get(shared..)? < suffix || keys.is_empty();
            room = room.checked_sub(shared + rest).filter(|_| ascends)?;
            key.truncate(shared);
            key.extend_from_slice(suffix);
            keys.push(Bytes::from_bytes(&key));
        }
        (lengths.is_empty() && suffixes.is_empty()).then_some(())
    }

    /// Two whole keys might take more room than all the rest of a frame.
    fn range(_: &Outline) -> Option<(Bytes, Bytes)> {
        None
    }
}

impl RecentKeys<Bytes> for Slots<Bytes> {
    fn new(_: u32) -> Self {
        Self::default()
    }

    fn insert(&mut self, key: &Bytes, poll: Checkpoint) -> Result<bool> {
        let hash_of = |key: &Bytes| fixed_hash(&&**key);
        let hash = hash_of(key);
        if self.find(hash, |other| other == key).is_some() {
            return Ok(false);
        }
        if self.room() == 0 {
            self.grow_by_moving(1, hash_of, poll)?;
        } else if self.len().is_multiple_of(STRIDE) {
            poll()?;
        }
        self.add(hash, key.clone());
        Ok(true)
    }

    fn bytes(&self) -> usize {
        Slots::bytes(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LAYOUT: FrameLayout = FrameLayout { number_bytes: 4, places: 8 };

    fn join(count: usize, lengths: &[u8], suffixes: &[u8]) -> Option<Vec<Vec<u8>>> {
        let numbers = [lengths.len() as u128, suffixes.len() as u128];
        let (outline, mut keys) = (Outline { count, planes: 0, numbers }, Vec::new());
        Prefixes::plain_len(&outline, LAYOUT)?;
        Prefixes::join(&outline, &[lengths, suffixes].concat(), LAYOUT, &mut keys)?;
        Some(keys.iter().map(|key| key.to_vec()).collect())
    }

    #[test]
    fn lengths_that_make_no_sense_are_refused() {
        assert_eq!(join(3, &[0, 0, 0, 2, 1, 1], b"abc").unwrap(), [&b""[..], b"ab", b"ac"]);
        // A prefix longer than the key before, a suffix of 4 GiB, keys that descend, and bytes left over.
        assert_eq!(join(2, &[0, 1, 2, 1], b"ab"), None);
        assert_eq!(join(1, &[0, 0xff, 0xff, 0xff, 0xff, 0x0f], b"ab"), None);
        assert_eq!(join(2, &[0, 1, 0, 1], b"ba"), None);
        assert_eq!(join(1, &[0, 1], b"ab"), None);
        // Keys that share so much that they overfill the frame.
        assert!(join(3, &[0, 120, 120, 1, 121, 1], &[7; 122]).is_some());
        assert_eq!(join(4, &[0, 120, 120, 1, 121, 1, 122, 1], &[7; 123]), None);
    }
}
