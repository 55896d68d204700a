//! The priority queue: a radix heap, with a binary heap for what does not fit one.
//!
//! The radix heap keeps keys no less than the last one taken, its *floor*. A key goes in the bucket
//! named by its highest byte that differs from the floor's. Taking from a bucket raises the
//! floor to that bucket and spreads its keys over lower bytes, so a key moves only a
//! few times, and never if costs are small. Equal keys leave last in, first out, which makes A* dive
//! along a plateau.

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;
use core::cmp::Ordering;
use core::mem::replace;

use crate::cost::Cost;
use crate::error::{Error, Result};
use crate::store::Node;
use crate::store::{Budget, bytes_of};

/// One for each value of each byte of a key, the lowest byte first.
const BUCKETS: usize = 8 * 256;

/// Links are added this many at a time, so that running out of them is rare enough to predict.
const NEW_LINKS: usize = 32;

/// The end of a list.
const NONE: u32 = u32::MAX;

pub(super) struct Queue<C> {
    radix: Radix,
    /// Priorities that have no key, or fell below the floor through an inconsistent heuristic.
    heap: BinaryHeap<Ranked<C>>,
}

impl<C: Cost> Default for Queue<C> {
    #[inline]
    fn default() -> Self {
        Self { radix: Radix::default(), heap: BinaryHeap::new() }
    }
}

impl<C: Cost> Queue<C> {
    pub(super) fn bytes(&self) -> usize {
        bytes_of(&self.radix.heads)
            + bytes_of(&self.radix.links)
            + self.heap.capacity() * size_of::<Ranked<C>>()
    }

    pub(super) fn clear(&mut self) {
        self.heap.clear();
        self.radix.clear();
    }

    /// Among equal priorities, a greater cost `so_far` is nearer the goal.
    #[inline(always)]
    pub(super) fn push(
        &mut self,
        priority: C,
        so_far: C,
        node: Node,
        budget: &mut Budget,
    ) -> Result<()> {
        match priority.radix_key() {
            Some(key) if key >= self.radix.floor => self.radix.push(key, node, budget),
            _ => self.push_on_heap(Ranked { priority, so_far, node }, budget),
        }
    }

    #[inline(never)]
    fn push_on_heap(&mut self, entry: Ranked<C>, budget: &mut Budget) -> Result<()> {
        let (len, size) = (self.heap.len(), size_of::<Ranked<C>>());
        if len == self.heap.capacity() {
            let more = len.max(32);
            budget.replace(len * size, (len + more) * size, || {
                self.heap.try_reserve_exact(more).ok()
            })?;
        }
        self.heap.push(entry);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<Node> {
        let below_floor = self.heap.peek().is_some_and(|top| top.priority.radix_key().is_some());
        if !below_floor && let Some(node) = self.radix.pop() {
            return Some(node);
        }
        self.heap.pop().map(|entry| entry.node)
    }
}

struct Radix {
    floor: u64,
    /// A bit for each bucket that holds anything, and a bit for each of those words that is not zero.
    occupied: [u64; BUCKETS / 64],
    occupied_words: u32,
    /// The first link of each bucket.
    heads: Vec<u32>,
    links: Vec<Link>,
    /// The first unused link.
    free: u32,
}

#[derive(Clone, Copy)]
struct Link {
    key: u64,
    node: Node,
    next: u32,
}

impl Default for Radix {
    #[inline]
    fn default() -> Self {
        let (heads, links) = Default::default();
        Self { floor: 0, occupied: [0; _], occupied_words: 0, heads, links, free: NONE }
    }
}

impl Radix {
    fn clear(&mut self) {
        while let Some(bucket) = self.lowest_bucket() {
            self.set_lowest_head(bucket, NONE);
        }
        self.links.clear();
        (self.floor, self.free) = (0, NONE);
    }

    #[inline(always)]
    fn push(&mut self, key: u64, node: Node, budget: &mut Budget) -> Result<()> {
        if self.free == NONE {
            self.add_links(budget)?;
        }
        let index = self.free;
        let link = &mut self.links[index as usize];
        (self.free, link.key, link.node) = (link.next, key, node);
        self.file(index, key);
        Ok(())
    }

    #[cold]
    fn add_links(&mut self, budget: &mut Budget) -> Result<()> {
        if self.heads.is_empty() {
            self.heads = budget.filled(NONE, BUCKETS)?;
        }
        let first = self.links.len() as u32;
        let end = first.checked_add(NEW_LINKS as u32).ok_or_else(Error::too_many_states)?;
        budget.reserve(&mut self.links, NEW_LINKS)?;
        self.links.extend((first + 1..end).chain([NONE]).map(|next| Link {
            key: 0,
            node: 0,
            next,
        }));
        self.free = first;
        Ok(())
    }

    #[inline(always)]
    fn file(&mut self, index: u32, key: u64) {
        let byte = ((key ^ self.floor) | 1).ilog2() / 8;
        let bucket = 256 * byte as usize + usize::from((key >> (8 * byte)) as u8);
        self.links[index as usize].next = replace(&mut self.heads[bucket], index);
        self.occupied[bucket / 64] |= 1 << (bucket % 64);
        self.occupied_words |= 1 << (bucket / 64);
    }

    #[inline(always)]
    fn lowest_bucket(&self) -> Option<usize> {
        let word = self.occupied_words.trailing_zeros() as usize;
        Some(64 * word + self.occupied.get(word)?.trailing_zeros() as usize)
    }

    /// Has no branch, since whether a bucket is left empty cannot be predicted.
    #[inline(always)]
    fn set_lowest_head(&mut self, bucket: usize, head: u32) {
        self.heads[bucket] = head;
        let word = &mut self.occupied[bucket / 64];
        *word &= *word - u64::from(head == NONE);
        self.occupied_words &= self.occupied_words - u32::from(*word == 0);
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<Node> {
        let mut crowded = false;
        loop {
            let bucket = self.lowest_bucket()?;
            let first = self.heads[bucket];
            let Link { key, node, next } = self.links[first as usize];
            // The keys in a bucket of the lowest byte are all equal.
            if bucket < 256 || next == NONE {
                self.set_lowest_head(bucket, next);
                self.links[first as usize].next = replace(&mut self.free, first);
                self.floor = key;
                return Some(node);
            }
            self.set_lowest_head(bucket, NONE);
            // The bucket's lower edge is floor enough to scatter most lists. Keys that stay together
            // would go down one byte at a time, so they are worth a pass to find the least.
            let edge = key & (u64::MAX << (bucket / 256 * 8));
            self.floor = if replace(&mut crowded, true) { self.least(first) } else { edge };
            self.spread(first);
        }
    }

    fn least(&self, mut index: u32) -> u64 {
        let mut least = u64::MAX;
        while let Some(link) = self.links.get(index as usize) {
            (index, least) = (link.next, least.min(link.key));
        }
        least
    }

    /// Files a list again.
    #[inline(always)]
    fn spread(&mut self, mut index: u32) {
        while let Some(&Link { key, next, .. }) = self.links.get(index as usize) {
            self.file(index, key);
            index = next;
        }
    }
}

/// Ordered so that the entry to take next is the greatest.
struct Ranked<C> {
    priority: C,
    so_far: C,
    node: Node,
}

impl<C: PartialOrd> Ord for Ranked<C> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let order = (&other.priority, &self.so_far).partial_cmp(&(&self.priority, &other.so_far));
        order.unwrap_or(Ordering::Equal)
    }
}

impl<C: PartialOrd> PartialOrd for Ranked<C> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<C: PartialOrd> PartialEq for Ranked<C> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<C: PartialOrd> Eq for Ranked<C> {}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::strong_hash;

    #[test]
    fn nodes_leave_in_order_of_priority() {
        // Small, large and keyless priorities, pushed in no order, so that many fall below the floor.
        for shift in [125, 118, 100, 64, 63] {
            let (mut queue, mut budget) = (Queue::<u128>::default(), Budget::default());
            let priority = |node: Node| (u128::from(strong_hash(&node, 0)) << 64) >> shift;
            let mut waiting = Vec::new();
            for step in 0..4000 {
                if step < 2000 && strong_hash(&step, 1) % 5 < 3 {
                    queue.push(priority(step), 0, step, &mut budget).unwrap();
                    waiting.push(priority(step));
                    waiting.sort_by(|a, b| b.cmp(a));
                } else {
                    assert_eq!(queue.pop().map(priority), waiting.pop());
                }
            }
            assert_eq!(queue.bytes(), budget.held());
        }
    }
}
