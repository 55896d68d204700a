//! A priority queue for integer keys that mostly rise.
//!
//! Keys up to a *floor* wait in order, in the *front*. A greater key goes in the bucket named by its
//! highest digit that differs from the floor's. When the front runs out, the lowest bucket takes its
//! place and the floor rises. If that bucket is large, most of its keys go back, to lower digits. So a
//! key moves only a few times, and only once if costs are small. A short queue raises the floor to each key, and
//! so needs no buckets.

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::hint::select_unpredictable;
use core::mem::{replace, take};
use core::ops::Range;

use crate::error::{Error, Result};
use crate::store::{Charge, Node};

const DIGIT_BITS: u32 = 6;
const DIGITS: usize = u64::BITS.div_ceil(DIGIT_BITS) as usize;
const RADIX: usize = 1 << DIGIT_BITS;

/// A bucket is a list of chunks of this many entries, so that it is read in runs.
const CHUNK: u32 = 16;

/// A bucket of up to this many entries is quicker to sort than to spread.
const SMALL_BUCKET: usize = 96;

/// Until this many entries wait at once, they all stay in the front.
const FEW: usize = 4;

/// How far into the front a push looks for its place.
const NEAR_THE_TOP: usize = 48;

/// Entries leave in the order of their fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct QueueEntry {
    pub(crate) key: u64,
    pub(crate) tie: u32,
    pub(crate) node: Node,
}

impl QueueEntry {
    #[inline(always)]
    fn rank(self) -> u128 {
        u128::from(self.key) << 64 | u128::from(self.tie)
    }
}

/// Puts `entry` among the sorted entries before the last, whose place it takes. It
/// goes ahead of its equals, which makes a search dive along a plateau.
#[inline(always)]
fn insert_in_order(entries: &mut [QueueEntry], entry: QueueEntry) {
    let mut place = entries.len() - 1;
    while let Some(&before) = entries.get(place.wrapping_sub(1))
        && before.rank() < entry.rank()
    {
        entries[place] = before;
        place -= 1;
    }
    entries[place] = entry;
}

#[derive(Default)]
pub(crate) struct RadixHeap {
    floor: u64,
    /// Sorted, the least last.
    front: Vec<QueueEntry>,
    /// The keys up to the floor whose place was deep in the front.
    stragglers: BinaryHeap<Reverse<QueueEntry>>,
    /// For each digit, a bit for each of its buckets that holds anything.
    occupied: [u64; DIGITS],
    /// For each bucket, where in `chunks` its entries end, or zero.
    ends: Vec<u32>,
    /// The first entry of a chunk is a link: its `node` is where the bucket's earlier entries end.
    chunks: Vec<QueueEntry>,
    /// Where the first unused chunk ends, or zero. These are linked in the same way.
    free: u32,
    pub(super) charge: Charge,
}

impl RadixHeap {
    pub(crate) fn clear(&mut self) {
        while !self.chunks.is_empty()
            && let Some(bucket) = self.take_lowest_bucket()
        {
            self.ends[bucket] = 0;
        }
        self.front.clear();
        self.stragglers.clear();
        self.chunks.clear();
        (self.floor, self.free) = (0, 0);
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, entry: QueueEntry) -> Result<()> {
        if entry.key > self.floor {
            if !self.chunks.is_empty() || self.front.len() >= FEW {
                return self.file(entry);
            }
            self.floor = entry.key;
        }
        self.push_in_front(entry.key, entry.tie, entry.node)
    }

    /// The least entry, unless its key is above `last_key`.
    #[inline(always)]
    pub(crate) fn peek(&mut self, last_key: u64) -> Result<Option<QueueEntry>> {
        // Raising the floor needlessly would send the next keys the slow way.
        if !self.stragglers.is_empty() || self.front.is_empty() && last_key > self.floor {
            self.refill()?;
        }
        Ok(self.front.last().copied().filter(|entry| entry.key <= last_key))
    }

    /// An entry that is at hand, and has no more than about `later` others before it.
    #[inline(always)]
    pub(crate) fn upcoming(&self, later: usize) -> Option<QueueEntry> {
        self.front.get(self.front.len().wrapping_sub(later + 1)).copied()
    }

    /// Removes the entry that was just seen, and tells whether there was one.
    #[inline(always)]
    pub(crate) fn pop(&mut self) -> bool {
        self.front.pop().is_some()
    }

    /// The entry comes in parts, which are passed in registers. Passed whole it would be built on the stack and
    /// read back in one piece, which stalls the processor.
    fn push_in_front(&mut self, key: u64, tie: u32, node: Node) -> Result<()> {
        let entry = QueueEntry { key, tie, node };
        if self.upcoming(NEAR_THE_TOP).is_some_and(|deep| deep.rank() < entry.rank()) {
            return self.charge.push_on_heap(&mut self.stragglers, Reverse(entry));
        }
        self.charge.reserve(&mut self.front, 1)?;
        self.front.push(entry);
        insert_in_order(&mut self.front, entry);
        Ok(())
    }

    #[inline(always)]
    fn file(&mut self, entry: QueueEntry) -> Result<()> {
        let digit = ((entry.key ^ self.floor) | 1).ilog2() / DIGIT_BITS;
        let value = (entry.key >> (digit * DIGIT_BITS)) as usize % RADIX;
        let bucket = digit as usize * RADIX + value;
        if self.free == 0 {
            self.allocate_chunk()?;
        }
        // Whether the bucket needs another chunk cannot be predicted, so this takes no branch on it.
        let (chunks, end, spare) =
            (&mut self.chunks[..], &mut self.ends[bucket], self.free - CHUNK);
        let (is_full, link) = (end.is_multiple_of(CHUNK), &mut chunks[spare as usize].node);
        let place = select_unpredictable(is_full, spare + 1, *end);
        (self.free, *link, *end) = (
            select_unpredictable(is_full, *link, self.free),
            select_unpredictable(is_full, *end, *link),
            place + 1,
        );
        chunks[place as usize] = entry;
        self.occupied[digit as usize] |= 1 << value;
        Ok(())
    }

    #[inline(never)]
    fn allocate_chunk(&mut self) -> Result<()> {
        if self.ends.is_empty() {
            self.charge.reserve(&mut self.ends, DIGITS * RADIX)?;
            self.ends.resize(DIGITS * RADIX, 0);
        }
        let end =
            (self.chunks.len() as u32).checked_add(CHUNK).ok_or_else(Error::too_many_states)?;
        self.charge.reserve(&mut self.chunks, CHUNK as usize)?;
        self.chunks.extend_from_slice(&[QueueEntry::default(); CHUNK as usize]);
        self.free = end;
        Ok(())
    }

    /// Marks the lowest bucket as empty, and gives its number.
    #[inline(always)]
    fn take_lowest_bucket(&mut self) -> Option<usize> {
        let (digit, bits) = self.occupied.iter_mut().enumerate().find(|(_, bits)| **bits != 0)?;
        let value = bits.trailing_zeros() as usize;
        *bits &= *bits - 1;
        Some(digit * RADIX + value)
    }

    /// Brings the least entry, if there is any, to the top of the front.
    fn refill(&mut self) -> Result<()> {
        if let Some(&Reverse(straggler)) = self.stragglers.peek() {
            if self.front.last().is_none_or(|top| straggler.rank() < top.rank()) {
                self.charge.reserve(&mut self.front, 1)?;
                self.front.push(straggler);
                self.stragglers.pop();
            }
            return Ok(());
        }
        let Some(bucket) = self.take_lowest_bucket() else { return Ok(()) };
        let end = take(&mut self.ends[bucket]);
        let (entries, earlier) = self.free_chunk(end);
        if earlier != 0 {
            return self.refill_from_large(bucket, entries, earlier);
        }
        self.charge.reserve(&mut self.front, CHUNK as usize)?;
        for &entry in &self.chunks[entries] {
            self.front.push(entry);
            insert_in_order(&mut self.front, entry);
        }
        self.floor = self.front[0].key;
        Ok(())
    }

    /// Gives the entries of the chunk that ends at `end`, which can still be read, and where the
    /// bucket's earlier ones end.
    #[inline(always)]
    fn free_chunk(&mut self, end: u32) -> (Range<usize>, u32) {
        let start = (end - 1) / CHUNK * CHUNK;
        let earlier = replace(&mut self.chunks[start as usize].node, self.free);
        self.free = start + CHUNK;
        (start as usize + 1..end as usize, earlier)
    }

    #[inline(never)]
    fn refill_from_large(
        &mut self,
        bucket: usize,
        mut entries: Range<usize>,
        mut earlier: u32,
    ) -> Result<()> {
        loop {
            self.charge.reserve(&mut self.front, entries.len())?;
            self.front.extend_from_slice(&self.chunks[entries]);
            if earlier == 0 {
                break;
            }
            (entries, earlier) = self.free_chunk(earlier);
        }
        // The keys in a bucket of the lowest digit are all equal.
        if bucket >= RADIX && self.front.len() > SMALL_BUCKET {
            self.keep_only_the_least()?;
        }
        self.front.sort_unstable_by_key(|entry| Reverse(entry.rank()));
        self.floor = self.front[0].key;
        Ok(())
    }

    fn keep_only_the_least(&mut self) -> Result<()> {
        self.floor = self.front.iter().map(|entry| entry.key).fold(u64::MAX, u64::min);
        let mut kept = 0;
        for index in 0..self.front.len() {
            let entry = self.front[index];
            if entry.key == self.floor {
                self.front[kept] = entry;
                kept += 1;
            } else {
                self.file(entry)?;
            }
        }
        self.front.truncate(kept);
        Ok(())
    }
}
