//! Nodes in order of priority, and among equals in order of estimate.

use alloc::collections::BinaryHeap;
use core::cmp::Ordering;

use super::entry::Entry;
use super::radix_heap::RadixHeap;
use crate::cost::Cost;
use crate::error::Result;
use crate::store::{Budget, Node};

pub(crate) struct Queue<C> {
    keyed: RadixHeap,
    /// Priorities that have no [`radix_key`](Cost::radix_key). They are above all that have one.
    keyless: BinaryHeap<Keyless<C>>,
}

impl<C: Cost> Default for Queue<C> {
    #[inline]
    fn default() -> Self {
        Self { keyed: RadixHeap::default(), keyless: BinaryHeap::new() }
    }
}

impl<C: Cost> Queue<C> {
    pub(crate) fn bytes(&self) -> usize {
        self.keyed.bytes() + self.keyless.capacity() * size_of::<Keyless<C>>()
    }

    pub(crate) fn clear(&mut self) {
        self.keyed.clear();
        self.keyless.clear();
    }

    #[inline(always)]
    pub(crate) fn push(
        &mut self,
        (priority, estimate): (C, C),
        node: Node,
        budget: &mut Budget,
    ) -> Result<()> {
        match priority.radix_key() {
            Some(key) => self.keyed.push(Entry { key, tie: tie(estimate), node }, budget),
            None => budget.push_on_heap(&mut self.keyless, Keyless { priority, estimate, node }),
        }
    }

    /// The node that [`pop`](Self::pop) would remove, and the key of its priority.
    #[inline(always)]
    pub(crate) fn peek(&mut self, budget: &mut Budget) -> Result<Option<(Node, Option<u64>)>> {
        self.peek_within(u64::MAX, budget)
    }

    /// As [`peek`](Self::peek), unless that key is above `last_key`.
    #[inline(always)]
    pub(crate) fn peek_within(
        &mut self,
        last_key: u64,
        budget: &mut Budget,
    ) -> Result<Option<(Node, Option<u64>)>> {
        Ok(match self.keyed.peek(last_key, budget)? {
            Some(entry) => Some((entry.node, Some(entry.key))),
            None if last_key < u64::MAX => None,
            None => self.keyless.peek().map(|entry| (entry.node, None)),
        })
    }

    /// Must follow a [`peek`](Self::peek).
    #[inline(always)]
    pub(crate) fn pop(&mut self) {
        if !self.keyed.pop() {
            self.pop_keyless();
        }
    }

    #[inline(never)]
    fn pop_keyless(&mut self) {
        self.keyless.pop();
    }

    /// See [`RadixHeap::upcoming`].
    #[inline(always)]
    pub(crate) fn upcoming(&self, later: usize) -> Option<Entry> {
        self.keyed.upcoming(later)
    }
}

/// An estimate in 32 bits that keep its order. A key of up to 31 bits is kept as it is. A longer one
/// is kept as a float would be: its length, and its next 25 bits.
#[inline(always)]
fn tie<C: Cost>(estimate: C) -> u32 {
    let key = estimate.radix_key().unwrap_or(u64::MAX);
    if key < 1 << 31 {
        return key as u32;
    }
    let length = key.ilog2();
    1 << 31 | length << 25 | (key >> (length - 25)) as u32 & ((1 << 25) - 1)
}

/// Ordered so that the entry to take next is the greatest.
struct Keyless<C> {
    priority: C,
    estimate: C,
    node: Node,
}

impl<C: PartialOrd> Ord for Keyless<C> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let order =
            (&other.priority, &other.estimate).partial_cmp(&(&self.priority, &self.estimate));
        order.unwrap_or(Ordering::Equal)
    }
}

impl<C: PartialOrd> PartialOrd for Keyless<C> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<C: PartialOrd> PartialEq for Keyless<C> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<C: PartialOrd> Eq for Keyless<C> {}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;

    #[test]
    fn nodes_leave_in_order_of_priority_and_then_of_estimate() {
        let (mut queue, mut budget) = (Queue::<u128>::default(), Budget::default());
        let mut rng = fastrand::Rng::with_seed(0);
        // Small, large and keyless priorities, which rise as in a search or come in no order.
        for (bits, rises) in
            [1, 3, 10, 28, 64, 65].into_iter().flat_map(|n| [(n, true), (n, false)])
        {
            let (mut pushed, mut waiting, mut least) = (Vec::new(), Vec::new(), 0);
            for step in 0..6000 {
                if step < 500 || rng.u8(..5) < 3 - u8::from(step > 3000) {
                    let entry = (least + rng.u128(..1 << bits), rng.u128(..100));
                    queue.push(entry, pushed.len() as Node, &mut budget).unwrap();
                    pushed.push(entry);
                    waiting.insert(waiting.partition_point(|&other| other > entry), entry);
                } else if let Some((node, _)) = queue.peek(&mut budget).unwrap() {
                    queue.pop();
                    assert_eq!(Some(pushed[node as usize]), waiting.pop());
                    least = if rises { pushed[node as usize].0 } else { 0 };
                } else {
                    assert_eq!(waiting, []);
                }
            }
            assert_eq!(queue.bytes(), budget.held());
            queue.clear();
        }
    }
}
