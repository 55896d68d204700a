//! Nodes in order of priority, and among equals in order of a second cost, the tie.
//!
//! They wait in a [`RadixHeap`], if their priorities have keys.

mod radix_heap;

use alloc::collections::BinaryHeap;
use core::cmp::Ordering;

use crate::cost::Cost;
use crate::error::Result;
use crate::store::{Budget, Charge, Node, spare};
use radix_heap::{QueueEntry, RadixHeap};

/// The most that a thread keeps.
const SPARE_BYTES: usize = 256 << 10;

pub(crate) struct Queue<C> {
    keyed: Kept,
    /// Priorities that have no [`radix_key`](Cost::radix_key). They are above all that have one.
    keyless: BinaryHeap<Ranked<(C, C), Node>>,
    /// Pays for those, once there are any.
    charge: Charge,
}

/// A heap that the thread keeps when it is dropped.
struct Kept(RadixHeap);

spare! {
    /// The heap of the thread's last search.
    fn swap_spare(RadixHeap)
}

impl Kept {
    /// Unless memory is limited, it starts with the storage that the thread used last.
    fn new(budget: &Budget) -> Self {
        let spare = if budget.limit() == usize::MAX { swap_spare(None) } else { None };
        let mut heap = spare.unwrap_or_default();
        heap.charge.move_to(budget);
        Self(heap)
    }
}

impl Drop for Kept {
    fn drop(&mut self) {
        if self.0.charge.bytes() <= SPARE_BYTES {
            self.0.charge.move_to(Budget::UNCOUNTED);
            swap_spare(Some(core::mem::take(&mut self.0)));
        }
    }
}

impl<C: Cost> Queue<C> {
    /// It must be [cleared](Self::clear) before it is used.
    pub(crate) fn new(budget: &Budget) -> Self {
        Self { keyed: Kept::new(budget), keyless: BinaryHeap::new(), charge: Charge::default() }
    }

    pub(crate) fn clear(&mut self) {
        self.keyed.0.clear();
        self.keyless.clear();
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, priority: C, tie: C, node: Node) -> Result<()> {
        let Some(key) = priority.radix_key() else {
            if self.keyless.capacity() == 0 {
                self.charge.move_to(self.keyed.0.charge.budget());
            }
            return self.charge.push_on_heap(&mut self.keyless, Ranked((priority, tie), node));
        };
        self.keyed.0.push(QueueEntry { key, tie: short(tie), node })
    }

    /// The node that [`pop`](Self::pop) would remove and the key of its priority, unless that is above
    /// `last_key`.
    #[inline(always)]
    pub(crate) fn peek(&mut self, last_key: u64) -> Result<Option<(Node, Option<u64>)>> {
        Ok(match self.keyed.0.peek(last_key)? {
            Some(entry) => Some((entry.node, Some(entry.key))),
            None if last_key < u64::MAX => None,
            None => self.keyless.peek().map(|entry| (entry.1, None)),
        })
    }

    /// The least priority that has no key.
    #[cfg(feature = "parallel")]
    pub(crate) fn keyless_priority(&self) -> Option<C> {
        self.keyless.peek().map(|Ranked((priority, _), _)| *priority)
    }

    /// Must follow a [`peek`](Self::peek).
    #[inline(always)]
    pub(crate) fn pop(&mut self) {
        if !self.keyed.0.pop() {
            self.pop_keyless();
        }
    }

    #[inline(never)]
    fn pop_keyless(&mut self) {
        self.keyless.pop();
    }

    /// See [`RadixHeap::upcoming`].
    #[inline(always)]
    pub(crate) fn upcoming(&self, later: usize) -> Option<QueueEntry> {
        self.keyed.0.upcoming(later)
    }
}

/// A cost in 32 bits that keep its order. A key of up to 31 bits is kept as it is. A longer one
/// is kept as a float would be: its length, and its next 25 bits.
#[inline(always)]
fn short<C: Cost>(cost: C) -> u32 {
    let key = cost.radix_key().unwrap_or(u64::MAX);
    if key < 1 << 31 {
        return key as u32;
    }
    let length = key.ilog2();
    1 << 31 | length << 25 | (key >> (length - 25)) as u32 & ((1 << 25) - 1)
}

/// A value in a binary heap, from which the one with the least key leaves first.
pub(crate) struct Ranked<K, V>(pub(crate) K, pub(crate) V);

impl<K: PartialOrd, V> Ord for Ranked<K, V> {
    fn cmp(&self, other: &Self) -> Ordering {
        other.0.partial_cmp(&self.0).unwrap_or(Ordering::Equal)
    }
}

impl<K: PartialOrd, V> PartialOrd for Ranked<K, V> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<K: PartialOrd, V> PartialEq for Ranked<K, V> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<K: PartialOrd, V> Eq for Ranked<K, V> {}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;

    #[test]
    fn nodes_leave_in_order_of_priority_and_then_of_tie() {
        let mut queue = Queue::<u128>::new(Budget::UNCOUNTED);
        let mut rng = fastrand::Rng::with_seed(0);
        // Small, large and keyless priorities, which rise as in a search or come in no order.
        for (bits, rises) in
            [1, 3, 10, 28, 64, 65].into_iter().flat_map(|n| [(n, true), (n, false)])
        {
            queue.clear();
            let (mut pushed, mut waiting, mut least) = (Vec::new(), Vec::new(), 0);
            for step in 0..6000 {
                if step < 500 || rng.u8(..5) < 3 - u8::from(step > 3000) {
                    let entry = (least + rng.u128(..1 << bits), rng.u128(..100));
                    queue.push(entry.0, entry.1, pushed.len() as Node).unwrap();
                    pushed.push(entry);
                    waiting.insert(waiting.partition_point(|&other| other > entry), entry);
                } else if let Some((node, _)) = queue.peek(u64::MAX).unwrap() {
                    queue.pop();
                    assert_eq!(Some(pushed[node as usize]), waiting.pop());
                    least = if rises { pushed[node as usize].0 } else { 0 };
                } else {
                    assert_eq!(waiting, []);
                }
            }
        }
    }
}
