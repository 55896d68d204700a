//! The priority queue: a radix heap, with a binary heap for what does not fit one.
//!
//! The radix heap keeps keys no less than the last one taken, its *floor*. A key goes in the bucket
//! named by its highest six-bit digit that differs from the floor's. Taking from a bucket raises the
//! floor to that bucket's least key and spreads the rest over lower digits, so a key moves only a
//! few times, and never if costs are small. Equal keys leave last in, first out, which makes A* dive
//! along a plateau.

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;
use core::cmp::Ordering;

use crate::answer::Node;
use crate::cost::Cost;
use crate::error::{Error, Result};
use crate::store::{Budget, bytes_of};

const DIGIT_BITS: u32 = 6;
const DIGITS: usize = 1 << DIGIT_BITS;
const LEVELS: usize = u64::BITS.div_ceil(DIGIT_BITS) as usize;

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
        self.radix.links.clear();
        (self.radix.floor, self.radix.occupied, self.radix.free) = (0, [0; LEVELS], NONE);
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
    /// For each level, a bit for each bucket that holds anything.
    occupied: [u64; LEVELS],
    /// The first link of each occupied bucket.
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
        Self { floor: 0, occupied: [0; LEVELS], heads: Vec::new(), links: Vec::new(), free: NONE }
    }
}

impl Radix {
    #[inline(always)]
    fn push(&mut self, key: u64, node: Node, budget: &mut Budget) -> Result<()> {
        if self.free == NONE {
            self.add_link(budget)?;
        }
        let index = self.free;
        let link = &mut self.links[index as usize];
        (self.free, link.key, link.node) = (link.next, key, node);
        self.file(index, key);
        Ok(())
    }

    #[inline]
    fn add_link(&mut self, budget: &mut Budget) -> Result<()> {
        if self.heads.is_empty() {
            self.heads = budget.filled(NONE, LEVELS * DIGITS)?;
        }
        if self.links.len() == NONE as usize {
            return Err(Error::too_many_states());
        }
        budget.push(&mut self.links, Link { key: 0, node: 0, next: NONE })?;
        self.free = self.links.len() as u32 - 1;
        Ok(())
    }

    #[inline(always)]
    fn file(&mut self, index: u32, key: u64) {
        let level = match key ^ self.floor {
            differences if differences < DIGITS as u64 => 0,
            differences => differences.ilog2() / DIGIT_BITS,
        };
        let digit = (key >> (level * DIGIT_BITS)) as usize % DIGITS;
        let occupied = &mut self.occupied[level as usize];
        let head = &mut self.heads[level as usize * DIGITS + digit];
        self.links[index as usize].next = if *occupied >> digit & 1 == 1 { *head } else { NONE };
        *head = index;
        *occupied |= 1 << digit;
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<Node> {
        loop {
            let level = if self.occupied[0] != 0 { 0 } else { self.lowest_level()? };
            let digit = self.occupied[level].trailing_zeros();
            let head = &mut self.heads[level * DIGITS + digit as usize];
            let (first, link) = (*head, self.links[*head as usize]);
            if level == 0 || link.next == NONE {
                *head = link.next;
                self.occupied[level] ^= u64::from(link.next == NONE) << digit;
                self.links[first as usize].next = self.free;
                (self.free, self.floor) = (first, link.key);
                return Some(link.node);
            }
            self.occupied[level] ^= 1 << digit;
            self.spread(first);
        }
    }

    /// Without a branch for each level, since with large costs the answer varies from pop to pop.
    #[inline(always)]
    fn lowest_level(&self) -> Option<usize> {
        let low = (1..5).fold(0_u32, |levels, n| levels | u32::from(self.occupied[n] != 0) << n);
        match low {
            0 => self.occupied.iter().position(|&buckets| buckets != 0),
            _ => Some(low.trailing_zeros() as usize),
        }
    }

    /// Raises the floor to the least key of a list, and files the list again.
    #[inline]
    fn spread(&mut self, first: u32) {
        let (mut index, mut least) = (first, u64::MAX);
        while let Some(link) = self.links.get(index as usize) {
            (index, least) = (link.next, least.min(link.key));
        }
        (index, self.floor) = (first, least);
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
