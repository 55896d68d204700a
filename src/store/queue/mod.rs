//! Nodes in order of priority, and among equals in order of a second cost, the tie.
//!
//! They wait in a [`RadixHeap`]. A search that has no ties begins with a [`Ring`], which is quicker, and leaves it for
//! good when a key does not fit.

mod radix_heap;
mod ring;

use alloc::boxed::Box;
use alloc::collections::BinaryHeap;
use core::cmp::Ordering;

use crate::cost::Cost;
use crate::error::Result;
use crate::store::{Budget, Charge, Node, seldom, spare};
use radix_heap::{QueueEntry, RadixHeap};
use ring::Ring;

/// The most that a thread keeps.
const SPARE_BYTES: usize = 256 << 10;

pub(crate) struct Queue<C> {
    keyed: Kept,
    /// Priorities that have no [`radix_key`](Cost::radix_key). They are above all that have one.
    keyless: BinaryHeap<Ranked<(C, C), Node>>,
    /// Pays for those, once there are any.
    charge: Charge,
}

/// The heap is empty while the ring is open. Its charge pays for both.
struct KeyedQueue {
    ring: Ring,
    heap: RadixHeap,
}

impl KeyedQueue {
    /// For a node that the ring has refused.
    fn push_untied(&mut self, key: u64, node: Node) -> Result<()> {
        if self.ring.is_open() {
            return self.widen_or_leave_ring(key, node);
        }
        self.heap.push(QueueEntry { key, tie: 0, node })
    }

    #[cold]
    fn widen_or_leave_ring(&mut self, key: u64, node: Node) -> Result<()> {
        let Self { ring, heap } = self;
        ring.add_link(&mut heap.charge)?;
        if ring.push(key, node) {
            return Ok(());
        }
        ring.close(|key, node| heap.push(QueueEntry { key, tie: 0, node }))?;
        self.push_untied(key, node)
    }
}

/// The thread keeps this when it is dropped, and only then is it `None`.
struct Kept(Option<Box<KeyedQueue>>);

spare! {
    /// The queue of the thread's last search.
    fn swap_spare(Box<KeyedQueue>)
}

impl Kept {
    /// Unless memory is limited, it starts with the storage that the thread used last.
    fn new(budget: &Budget) -> Self {
        let spare = if budget.limit() == usize::MAX { swap_spare(None) } else { None };
        let mut keyed = spare.unwrap_or_else(|| {
            Box::new(KeyedQueue { ring: Ring::new(), heap: RadixHeap::default() })
        });
        keyed.heap.charge.move_to(budget);
        Self(Some(keyed))
    }

    #[inline(always)]
    fn get(&mut self) -> &mut KeyedQueue {
        self.0.as_mut().expect("it has not been dropped")
    }
}

impl Drop for Kept {
    fn drop(&mut self) {
        let charge = &mut self.get().heap.charge;
        if charge.bytes() <= SPARE_BYTES {
            charge.move_to(Budget::UNCOUNTED);
            swap_spare(self.0.take());
        }
    }
}

impl<C: Cost> Queue<C> {
    /// It must be [cleared](Self::clear) before it is used.
    pub(crate) fn new(budget: &Budget) -> Self {
        Self { keyed: Kept::new(budget), keyless: BinaryHeap::new(), charge: Charge::default() }
    }

    /// Gets ready for a search that calls either [`push`](Self::push) or, if it has no ties,
    /// [`push_untied`](Self::push_untied).
    pub(crate) fn clear(&mut self, has_ties: bool) {
        let KeyedQueue { ring, heap } = self.keyed.get();
        _ = ring.close(|_, _| Ok(()));
        heap.clear();
        if !has_ties {
            ring.open();
        }
        self.keyless.clear();
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, priority: C, tie: C, node: Node) -> Result<()> {
        let KeyedQueue { ring, heap } = self.keyed.get();
        let Some(key) = priority.radix_key() else {
            if self.keyless.capacity() == 0 {
                self.charge.move_to(heap.charge.budget());
            }
            return self.charge.push_on_heap(&mut self.keyless, Ranked((priority, tie), node));
        };
        debug_assert!(!ring.is_open());
        heap.push(QueueEntry { key, tie: short(tie), node })
    }

    #[inline(always)]
    pub(crate) fn push_untied(&mut self, priority: C, node: Node) -> Result<()> {
        let Some(key) = priority.radix_key() else { return self.push(priority, C::ZERO, node) };
        let keyed = self.keyed.get();
        if !keyed.ring.push(key, node) {
            seldom();
            keyed.push_untied(key, node)?;
        }
        Ok(())
    }

    /// The node that [`pop`](Self::pop) would remove and the key of its priority, unless that is above
    /// `last_key`.
    #[inline(always)]
    pub(crate) fn peek(&mut self, last_key: u64) -> Result<Option<(Node, Option<u64>)>> {
        let KeyedQueue { ring, heap } = self.keyed.get();
        let top = match ring.is_open() {
            true => ring.peek(last_key),
            false => heap.peek(last_key)?.map(|entry| (entry.node, entry.key)),
        };
        Ok(match top {
            Some((node, key)) => Some((node, Some(key))),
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
        let KeyedQueue { ring, heap } = self.keyed.get();
        if !ring.pop() && !heap.pop() {
            self.pop_keyless();
        }
    }

    #[inline(never)]
    fn pop_keyless(&mut self) {
        self.keyless.pop();
    }

    /// See [`RadixHeap::upcoming`].
    #[inline(always)]
    pub(crate) fn upcoming(&mut self, later: usize) -> Option<QueueEntry> {
        self.keyed.get().heap.upcoming(later)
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
    use alloc::collections::BTreeSet;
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
            queue.clear(true);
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

    #[test]
    fn untied_nodes_leave_in_order_whether_or_not_they_fit_the_ring() {
        let mut queue = Queue::<u128>::new(Budget::UNCOUNTED);
        let mut rng = fastrand::Rng::with_seed(0);
        // The greatest step, how many wait at first, the odds of a stray key, and whether all fit.
        for (step, waiting, strays, fits) in [
            (0, 10, 0.0, true),
            (9, 3000, 0.0, true),
            (1023, 1, 0.0, true),
            (1024, 3000, 0.0, false),
            (1023, 16_000, 0.0, true),
            (9, 17_000, 0.0, false),
            (9, 100, 0.002, false),
            (1 << 65, 100, 0.0, false),
            (70, 5, 0.0, true),
        ] {
            queue.clear(false);
            let (mut keys, mut expected, mut least) = (Vec::new(), BTreeSet::new(), 0);
            for _ in 0..20_000 {
                while expected.len() < waiting {
                    let is_stray = rng.f64() < strays;
                    let key = if is_stray { least / 2 } else { least + rng.u128(..=step) };
                    queue.push_untied(key, keys.len() as Node).unwrap();
                    expected.insert((key, keys.len() as Node));
                    keys.push(key);
                }
                least = expected.first().unwrap().0;
                if let Some(below) = u64::try_from(least).ok().and_then(|key| key.checked_sub(1)) {
                    assert_eq!(queue.peek(below), Ok(None));
                }
                let (node, key) = queue.peek(u64::MAX).unwrap().unwrap();
                assert_eq!((keys[node as usize], key), (least, least.try_into().ok()));
                assert!(expected.remove(&(least, node)));
                queue.pop();
            }
            assert_eq!(queue.keyed.get().ring.is_open(), fits, "steps of up to {step}");
        }
        queue.clear(false);
        assert_eq!(queue.peek(u64::MAX), Ok(None));
    }
}
