//! Finding the number of an item by its hash. It does not know the type of the items, so growing never touches
//! one, and a thread can keep the table for its next search.
//!
//! A small search is bound by how soon a lookup can be decided, and a large one by the cache lines that it
//! touches. So the first items go in a sparse table with linear probing, the *front*. When that is full, all go
//! in a [`Compact`] table, and the front only remembers the latest item for each of its slots. On a map most
//! moves lead to one of those. docs/design.md compares this with hashbrown.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::mem::{replace, take};

use super::line::Bucket;
use super::pipeline::AHEAD;
use super::{
    Account, Budget, Checkpoint, List, MAX_NODES, Node, ShortHash, next_base, seldom, spare, system,
};
use crate::error::{Error, Result};

/// The largest front.
pub(super) const FRONT_BYTES: usize = 512 << 10;

/// The most of it that is used beside a compact table, with which it shares the cache. A front that the thread will
/// not keep is made anew for each search, and so never grows larger.
const SMALL_FRONT_BYTES: usize = 128 << 10;

/// The front has at least this many slots for each item, since a collision costs a wrong guess at a branch.
const SPARSENESS: usize = 4;

/// It holds a *base* plus the item's number. Anything smaller is left from an earlier search and means none, so
/// raising the base empties the front at once.
#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    hash: ShortHash,
    node: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct HashIndex {
    front: List<Slot>,
    /// The number of the front's last slot in use.
    last: usize,
    base: u32,
    /// Once the front has filled, all the items.
    compact: Option<Box<Compact>>,
    /// An empty one, left by an earlier search.
    unused: Option<Box<Compact>>,
    len: usize,
    /// The most items that it takes before it must grow.
    capacity: usize,
    /// Whether the thread keeps the front when this is dropped.
    is_passed_on: bool,
}

spare! {
    /// The front that the thread's last search filled, its base and its number of items.
    fn swap_spare((Vec<Slot>, u32, usize))
}

impl HashIndex {
    /// Takes over the thread's front, and tells how many items it held.
    pub(super) fn take_spare(&mut self, budget: &Budget) -> usize {
        self.is_passed_on = true;
        let Some((front, base, len)) = swap_spare(None) else { return 0 };
        (self.front, self.base, self.len) = (List::from_vec(front, budget), base, len);
        // Spread over many more slots than it needs, a small search would leave the nearest cache. But sizes
        // often go up and down, and growing again costs more.
        let needed = (2 * SPARSENESS * len).next_power_of_two().max(1024);
        let half = self.front.len() / 2;
        self.front.truncate(needed.max(half));
        self.clear();
        len
    }

    #[inline]
    pub(super) fn bytes(&self) -> usize {
        let compact = self.compact.as_ref().or(self.unused.as_ref());
        self.front.bytes() + compact.map_or(0, |it| it.buckets.bytes() + it.hashes.bytes())
    }

    pub(super) fn charge_to(&mut self, budget: &Budget) {
        self.front.charge_to(budget);
        if let Some(compact) = self.compact.as_mut().or(self.unused.as_mut()) {
            compact.buckets.charge_to(budget);
            compact.hashes.charge_to(budget);
        }
    }

    /// How many more items fit without growing.
    #[inline(always)]
    pub(super) fn room(&self) -> usize {
        self.capacity - self.len
    }

    /// Keeps its memory, and takes time only in proportion to the items.
    pub(super) fn clear(&mut self) {
        let base = next_base(self.base, self.len, MAX_NODES);
        if base.is_none() {
            self.front.fill(Slot::default());
        }
        let fitting = self.front.len() / SPARSENESS;
        self.compact.iter_mut().for_each(|compact| compact.clear());
        // If the front was too small, it is likely to be so again.
        if self.compact.is_none() || self.len <= fitting {
            self.unused = self.compact.take().or(self.unused.take());
            (self.last, self.capacity) = (self.front.len().saturating_sub(1), fitting);
        }
        (self.base, self.len) = (base.unwrap_or(1), 0);
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, hash: ShortHash) {
        system::prefetch(self.front.as_ptr().wrapping_add(hash.0 as usize & self.last));
        self.compact.iter().for_each(|compact| compact.prefetch(hash));
    }

    /// The node that was added with this hash and passes `is_it`. There are `len` of them, which the caller tells
    /// so that one compare also shows a node to be within its own list.
    #[inline(always)]
    pub(super) fn find(
        &self,
        hash: ShortHash,
        len: usize,
        mut is_it: impl FnMut(Node) -> bool,
    ) -> Option<Node> {
        // No slot is emptied, so an empty one rules the item out even after the front has filled.
        let slot = self.front.get(hash.0 as usize & self.last)?;
        let (mut node, mut tried, mut seen) = (slot.node.wrapping_sub(self.base), 0, slot.hash);
        while (node as usize) < len {
            if seen == hash && is_it(node) {
                return Some(node);
            }
            seldom();
            ((node, tried), seen) = (self.next_candidate(hash, tried), hash);
        }
        None
    }

    /// The next item that may have this hash, after its own slot of the front and `tried` more, and how many have
    /// then been tried. Given none, the number is beyond all items. It is not inlined, since users would compile it
    /// again for every search.
    fn next_candidate(&self, hash: ShortHash, mut tried: u32) -> (Node, u32) {
        if let Some(compact) = &self.compact {
            return compact
                .candidate(hash, tried)
                .map_or((Node::MAX, 0), |(node, at)| (node, at + 1));
        }
        loop {
            tried += 1;
            let slot = self.front[hash.0.wrapping_add(tried) as usize & self.last];
            if slot.node < self.base || slot.hash == hash {
                return (slot.node.wrapping_sub(self.base), tried);
            }
        }
    }

    /// The node of a large table that most likely has this hash, or else the first. It takes no branch that
    /// depends on the hash.
    #[inline(always)]
    pub(super) fn guess(&self, hash: ShortHash) -> Node {
        let Some(compact) = &self.compact else { return 0 };
        let (bucket, mask) = (&compact.buckets[compact.home(hash)], compact.mask);
        let matches = bucket.agreeing(hash.0, !mask);
        let slot = bucket.0[matches.trailing_zeros() as usize % Bucket::SLOTS] & mask;
        core::hint::select_unpredictable(matches == 0, 0, slot.saturating_sub(1))
    }

    /// Gives the next number to an item that was not found. There must be [`room`](Self::room).
    ///
    /// It takes its own slot of the front from any older item, since the latest are the most often looked for.
    #[inline(always)]
    pub(super) fn add(&mut self, hash: ShortHash) {
        let slot = Slot { hash, node: self.base + self.len as Node };
        let former = replace(&mut self.front[hash.0 as usize & self.last], slot);
        self.len += 1;
        if former.node >= self.base || self.compact.is_some() {
            seldom();
            self.finish_adding(hash, former);
        }
    }

    /// It is not inlined, since users would compile it again for every search.
    #[inline(never)]
    fn finish_adding(&mut self, hash: ShortHash, former: Slot) {
        match &mut self.compact {
            Some(compact) => compact.add(hash),
            None => put(&mut self.front, former, self.base),
        }
    }

    /// Makes room for `additional` more items. After a failure the table is as it was.
    #[cold]
    pub(super) fn grow(
        &mut self,
        additional: usize,
        budget: &Budget,
        poll: Checkpoint,
    ) -> Result<()> {
        let (wanted, base, peak) = (self.len + additional, self.base.max(1), budget.peak());
        if wanted > MAX_NODES {
            return Err(Error::too_many_states());
        }
        let account = &mut (budget, poll);
        let most = if self.is_passed_on { FRONT_BYTES } else { SMALL_FRONT_BYTES };
        let most = most.min(budget.limit() / 16) / size_of::<Slot>();
        let least = (SPARSENESS * wanted).next_power_of_two();
        if self.front.is_empty() || self.compact.is_none() && least <= most {
            let len = [self.front.len() * budget.growth_factor(self.front.bytes()), least]
                .into_iter()
                .find(|len| (least..=most).contains(len));
            let (len, mut filled) =
                (len.unwrap_or(0).max(64), List::with_capacity(self.len, budget)?);
            self.front.charge_to(budget);
            self.front.reserve_exact(len - self.front.len())?;
            filled.extend_from_slice(gather_filled(&mut self.front, base));
            self.front.clear();
            self.front.resize(len, Slot::default());
            filled.iter().for_each(|&slot| put(&mut self.front, slot, base));
            (self.last, self.capacity, self.base) = (len - 1, len / SPARSENESS, base);
        }
        if let Some(compact) = &mut self.compact {
            self.capacity = compact.grow(wanted, account)?;
        } else if wanted > self.capacity {
            let mut compact = self.unused.take().unwrap_or_default();
            self.capacity = compact.grow(wanted, account)?;
            compact.hashes.resize(self.len, ShortHash::default());
            for slot in gather_filled(&mut self.front, base) {
                compact.hashes[(slot.node - base) as usize] = slot.hash;
            }
            self.last = self.last.min(SMALL_FRONT_BYTES / size_of::<Slot>() - 1);
            for node in 0..self.len as Node {
                let hash = compact.hashes[node as usize];
                self.front[hash.0 as usize & self.last] = Slot { hash, node: base + node };
                compact.put(hash, node);
            }
            self.compact = Some(compact);
        }
        budget.set_peak(peak.max(budget.held()));
        Ok(())
    }
}

/// Moves the filled slots to the beginning. It takes no branch on them, which could not be predicted.
fn gather_filled(front: &mut [Slot], base: u32) -> &[Slot] {
    let mut len = 0;
    for index in 0..front.len() {
        front[len] = front[index];
        len += usize::from(front[len].node >= base);
    }
    &front[..len]
}

fn put(front: &mut [Slot], slot: Slot, base: u32) {
    let mut index = slot.hash.0 as usize & (front.len() - 1);
    while front[index].node >= base {
        index = (index + 1) & (front.len() - 1);
    }
    front[index] = slot;
}

impl Drop for HashIndex {
    fn drop(&mut self) {
        if self.is_passed_on && !self.front.is_empty() {
            swap_spare(Some((take(&mut *self.front), self.base, self.len)));
        }
    }
}

/// A table of four bytes a slot. A hash chooses a bucket, whose slots are compared all at once. If it is full,
/// the item is in one of the next.
///
/// With `2^k` slots, one holds an item's number plus one in its low `k` bits, or zero. Its other bits are from
/// the hash, so a lookup seldom looks at the wrong item.
#[derive(Clone, Debug, Default)]
struct Compact {
    buckets: List<Bucket>,
    /// The low `k` bits.
    mask: u32,
    /// The hash of each item, from which the table is rebuilt and emptied.
    hashes: List<ShortHash>,
}

impl Compact {
    /// The mean load of a bucket, at which one in six overflows.
    const LOAD: usize = 6;

    #[inline(always)]
    fn home(&self, hash: ShortHash) -> usize {
        (hash.0 & self.mask) as usize / Bucket::SLOTS
    }

    #[inline(always)]
    fn after(&self, bucket: usize) -> usize {
        (bucket + 1) & (self.buckets.len() - 1)
    }

    #[inline(always)]
    fn prefetch(&self, hash: ShortHash) {
        system::prefetch(self.buckets.as_ptr().wrapping_add(self.home(hash)));
    }

    /// The first item that may have this hash, at least `from` slots after the first of its bucket, and how
    /// many slots after that it is.
    #[inline(always)]
    fn candidate(&self, hash: ShortHash, mut from: u32) -> Option<(Node, u32)> {
        const SLOTS: u32 = Bucket::SLOTS as u32;
        loop {
            let bucket = self
                .buckets
                .get(self.home(ShortHash(hash.0.wrapping_add(from / SLOTS * SLOTS))))?;
            let matches = bucket.agreeing(hash.0, !self.mask) >> (from % SLOTS);
            if matches != 0 {
                let at = from + matches.trailing_zeros();
                return Some(((bucket.0[(at % SLOTS) as usize] & self.mask).checked_sub(1)?, at));
            }
            from = bucket.is_full().then_some((from / SLOTS + 1) * SLOTS)?;
        }
    }

    #[inline(always)]
    fn add(&mut self, hash: ShortHash) {
        self.put(hash, self.hashes.len() as Node);
        (*self.hashes).push(hash);
    }

    #[inline(always)]
    fn put(&mut self, hash: ShortHash, node: Node) {
        let (mut index, filled) = (self.home(hash), hash.0 & !self.mask | (node + 1));
        loop {
            let bucket = &mut self.buckets[index];
            let empty = bucket.agreeing(0, u32::MAX);
            if empty != 0 {
                return bucket.0[empty.trailing_zeros() as usize % Bucket::SLOTS] = filled;
            }
            index = self.after(index);
        }
    }

    /// Makes room for `wanted` items in all, and tells for how many there is.
    fn grow(&mut self, wanted: usize, account: &mut (&Budget, Checkpoint)) -> Result<usize> {
        let mut count = self.buckets.len();
        if wanted > count * Self::LOAD {
            count = wanted.div_ceil(Self::LOAD).next_power_of_two();
            count *= account.0.growth_factor(count * size_of::<Bucket>()) / 2;
        }
        let capacity = (count * Self::LOAD).min(MAX_NODES);
        self.hashes.charge_to(account.0);
        self.hashes.reserve_exact(capacity - self.hashes.len())?;
        if count > self.buckets.len() {
            let buckets = List::filled(Bucket::default(), count, account)?;
            let mask = (count * Bucket::SLOTS - 1) as u32;
            let mut larger = Self { buckets, mask, hashes: List::default() };
            for (node, &hash) in self.hashes.iter().enumerate() {
                account.pace(node)?;
                larger.prefetch(*self.hashes.get(node + AHEAD).unwrap_or(&hash));
                larger.put(hash, node as Node);
            }
            (self.buckets, self.mask) = (larger.buckets, mask);
        }
        Ok(capacity)
    }

    fn clear(&mut self) {
        if self.hashes.len() >= self.buckets.len() {
            self.buckets.fill(Bucket::default());
            self.hashes.clear();
        }
        while let Some(hash) = self.hashes.pop() {
            let mut index = self.home(hash);
            while take(&mut self.buckets[index]).is_full() {
                index = self.after(index);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use foldhash::SharedSeed;

    use super::*;

    fn add(index: &mut HashIndex, hash: ShortHash) {
        if index.room() == 0 {
            index.grow(1, Budget::UNCOUNTED, &mut || Ok(())).unwrap();
        }
        index.add(hash);
    }

    #[test]
    fn a_grid_spreads_evenly_under_every_seed() {
        for seed in 1..300_u64 {
            let seed = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let shared = alloc::boxed::Box::leak(SharedSeed::from_u64(seed).into());
            let (hasher, mut index) =
                (crate::store::DefaultHashBuilder(shared), HashIndex::default());
            (0..4096_u32).for_each(|n| add(&mut index, ShortHash::of(&(n / 64, n % 64), &hasher)));
            let filled = index.front.iter().enumerate().filter(|(_, slot)| slot.node >= index.base);
            let steps: usize =
                filled.map(|(at, slot)| at.wrapping_sub(slot.hash.0 as usize) & index.last).sum();
            // Random hashes would take one step for six items.
            assert!(steps < 4096 / 3, "seed {seed} takes {steps} steps");
        }
    }

    #[test]
    fn clearing_leaves_nothing_even_in_overflowed_buckets_or_when_the_base_starts_again() {
        let mut index = HashIndex::default();
        for (search, len) in [400_000, 20_000, 10, 20_000, 10, 10].into_iter().enumerate() {
            // Twenty items at a time have one hash.
            let hash = |node: Node| ShortHash::new((node / 20).into());
            index.clear();
            assert!(
                index
                    .unused
                    .iter()
                    .chain(&index.compact)
                    .flat_map(|it| it.buckets.iter())
                    .all(|bucket| bucket.0 == [0; Bucket::SLOTS])
            );
            if search == 2 {
                index.base = (1 << 31) - 15;
            }
            for node in 0..len {
                assert!(
                    node % 20 > 0 || index.find(hash(node), index.len, |it| it >= node).is_none()
                );
                add(&mut index, hash(node));
            }
            assert!(
                (0..len)
                    .all(|node| index.find(hash(node), index.len, |it| it == node) == Some(node))
            );
        }
        assert!(index.base < 100);
    }
}
