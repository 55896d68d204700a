//! A table from the hashes of states to their roots, in as few bytes as those need.
//!
//! A hash's low byte chooses a shard, and the other three are its *tag*, which is kept. The shards
//! grow one at a time and by a quarter, so growth takes little memory and never takes long.

use alloc::vec::Vec;
use core::mem::replace;

use crate::error::Result;
use crate::store::Charge;
use crate::store::system::prefetch;

const SHARDS: usize = 256;
const TAG_BITS: u32 = 24;

#[derive(Clone, Debug, Default)]
pub(super) struct RootIndex {
    shards: Vec<ProbingTable>,
    pub(super) charge: Charge,
}

/// One shard: a table with linear probing.
#[derive(Clone, Debug, Default)]
struct ProbingTable {
    /// Slots of `width` bytes. Each is the low end of an [`entry`], or zero.
    bytes: Vec<u8>,
    width: usize,
    slots: usize,
    len: usize,
}

/// Zero marks an empty slot.
#[inline]
fn tag(hash: u32) -> u32 {
    (hash >> (u32::BITS - TAG_BITS)).max(1)
}

/// A tag below a root. The bytes of the root's two ids take turns, so small ids make a small entry.
fn entry(tag: u32, root: u64) -> u128 {
    let woven = [0, 4, 1, 5, 2, 6, 3, 7].map(|index| root.to_le_bytes()[index]);
    u128::from(u64::from_le_bytes(woven)) << TAG_BITS | u128::from(tag)
}

#[inline]
fn root_of(entry: u128) -> u64 {
    let woven = ((entry >> TAG_BITS) as u64).to_le_bytes();
    u64::from_le_bytes([0, 2, 4, 6, 1, 3, 5, 7].map(|index| woven[index]))
}

#[inline]
fn tag_of(entry: u128) -> u32 {
    entry as u32 % (1 << TAG_BITS)
}

impl RootIndex {
    #[inline]
    pub(super) fn prefetch(&self, hash: u32) {
        if let Some(shard) = self.shards.get(hash as usize % SHARDS) {
            prefetch(shard.bytes.as_ptr().wrapping_add(shard.home(tag(hash)) * shard.width));
        }
    }

    /// The roots that were added with this hash, and seldom another.
    #[inline]
    pub(super) fn candidates(&self, hash: u32) -> impl Iterator<Item = u64> {
        let (shard, tag) = (self.shards.get(hash as usize % SHARDS), tag(hash));
        let mut run = shard.filter(|shard| shard.len > 0).map(|shard| (shard, shard.home(tag)));
        core::iter::from_fn(move || {
            let (shard, slot) = run.as_mut()?;
            loop {
                let here = replace(slot, shard.after(*slot));
                match tag_of(shard.window(here)) {
                    0 => return None,
                    found if found == tag => return Some(root_of(shard.at(here))),
                    _ => {}
                }
            }
        })
    }

    pub(super) fn add(&mut self, hash: u32, root: u64) -> Result<()> {
        if self.shards.is_empty() {
            self.charge.reserve_exact(&mut self.shards, SHARDS)?;
            self.shards.resize(SHARDS, ProbingTable::default());
        }
        let (shard, entry) = (&mut self.shards[hash as usize % SHARDS], entry(tag(hash), root));
        let width = shard.width.max(entry.ilog2() as usize / 8 + 1);
        let is_full = shard.len >= shard.slots / 8 * 7;
        if is_full || width > shard.width {
            let slots = shard.slots + if is_full { (shard.slots / 4).max(8) } else { 0 };
            let (mut bytes, len) = (Vec::new(), slots * width + size_of::<u128>());
            self.charge.reserve_exact(&mut bytes, len)?;
            bytes.resize(len, 0);
            let old = replace(shard, ProbingTable { bytes, width, slots, len: 0 });
            let entries = (0..old.slots).map(|slot| old.at(slot));
            entries.filter(|&entry| entry != 0).for_each(|entry| shard.put(entry));
            self.charge.release(old.bytes.len());
        }
        shard.put(entry);
        Ok(())
    }
}

impl ProbingTable {
    #[inline]
    fn home(&self, tag: u32) -> usize {
        ((u64::from(tag) * self.slots as u64) >> TAG_BITS) as usize
    }

    #[inline]
    fn after(&self, slot: usize) -> usize {
        if slot + 1 == self.slots { 0 } else { slot + 1 }
    }

    /// The bytes from a slot on. The table is padded so that there are enough.
    #[inline]
    fn window(&self, slot: usize) -> u128 {
        u128::from_le_bytes(*self.bytes[slot * self.width..].first_chunk().expect("it is padded"))
    }

    #[inline]
    fn at(&self, slot: usize) -> u128 {
        self.window(slot) & ((1 << (8 * self.width)) - 1)
    }

    fn put(&mut self, entry: u128) {
        let mut slot = self.home(tag_of(entry));
        while tag_of(self.window(slot)) != 0 {
            slot = self.after(slot);
        }
        let bytes = (self.window(slot) | entry).to_le_bytes();
        self.bytes[slot * self.width..][..bytes.len()].copy_from_slice(&bytes);
        self.len += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn roots_of_every_width_are_found_by_their_hashes() {
        let mut roots = RootIndex::default();
        let (mut rng, mut added) = (fastrand::Rng::with_seed(0), Vec::new());
        for n in 0..64_000 {
            let hash = if n % 100 == 0 { [0, u32::MAX][n / 100 % 2] } else { rng.u32(..) };
            let root = rng.u64(..) >> (63 - n / 1000);
            roots.add(hash, root).unwrap();
            added.push((hash, root));
        }
        assert!(added.iter().all(|&(hash, root)| roots.candidates(hash).any(|it| it == root)));
        assert_eq!(roots.candidates(u32::MAX).count(), 320);
        let slots = roots.shards.iter().map(|shard| shard.bytes.capacity()).sum::<usize>();
        assert_eq!(roots.charge.bytes(), slots + size_of_val(&roots.shards[..]));
    }
}
