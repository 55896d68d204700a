//! Finding the number of an item: by its hash, or in an array of ranks.
//!
//! Neither knows the type of the items. So growing never touches one, and a thread can keep a hash table for
//! its next search. Both hold a *base* plus each number. Anything smaller is left from an earlier search and
//! means none, so raising the base empties them at once.

use super::{Account, Budget, List, Node, Poll, ShortHash, Zeroed, spare, system};
use crate::error::{Error, Result};

/// A number leaves the top bit of a `u32` free, and one value below it.
const MAX_NODES: usize = (1 << 31) - 1;

/// The largest table that a thread keeps.
pub(super) const SPARE_BYTES: usize = 512 << 10;

/// How many of its latest slots a large table keeps copies of.
const RECENT: usize = 16384;

#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    hash: ShortHash,
    node: u32,
}

/// A table with linear probing, in the order of the hashes.
///
/// It makes small searches quicker than hashbrown does; docs/performance.md has the figures.
#[derive(Clone, Debug, Default)]
pub(super) struct HashIndex {
    slots: List<Slot>,
    /// For a table that has outgrown the cache, copies of the slots that were filled last. On a map most
    /// moves lead to such a state.
    recent: List<Slot>,
    /// What leaves of a hash just the number of its slot.
    shift: u32,
    base: u32,
    len: usize,
    /// The most items that it takes before it must grow.
    capacity: usize,
    /// Whether the thread keeps the slots when this is dropped.
    is_passed_on: bool,
}

spare! {
    /// The slots that the thread's last search filled, their base and their number.
    fn swap_spare((List<Slot>, u32, usize))
}

/// A collision costs a wrong guess at a branch, so a table that fits in the cache is kept sparse.
fn capacity_of(slots: usize) -> usize {
    match slots * size_of::<Slot>() {
        ..=SPARE_BYTES => slots / 4,
        _ => (slots / 4 * 3).min(MAX_NODES),
    }
}

fn shift_for(slots: usize) -> u32 {
    u32::BITS.saturating_sub(slots.trailing_zeros())
}

impl HashIndex {
    /// Takes over the thread's slots, and tells how many items they held.
    pub(super) fn take_spare(&mut self, budget: &Budget) -> usize {
        let mut spare = Default::default();
        swap_spare(&mut spare);
        (self.slots, self.base, self.len) = spare;
        (self.capacity, self.is_passed_on) = (capacity_of(self.slots.len()), true);
        self.shift = shift_for(self.slots.len());
        let len = self.len;
        self.charge_to(budget);
        self.clear();
        len
    }

    #[inline]
    pub(super) fn bytes(&self) -> usize {
        self.slots.bytes() + self.recent.bytes()
    }

    pub(super) fn charge_to(&mut self, budget: &Budget) {
        self.slots.charge_to(budget);
        self.recent.charge_to(budget);
    }

    /// How many more items fit without growing.
    #[inline(always)]
    pub(super) fn room(&self) -> usize {
        self.capacity - self.len
    }

    pub(super) fn clear(&mut self) {
        let base = next_base(self.base, (self.len, self.capacity));
        if base.is_none() {
            self.slots.fill(Slot::default());
            self.recent.fill(Slot::default());
        }
        (self.base, self.len) = (base.unwrap_or(1), 0);
    }

    #[inline(always)]
    fn home(&self, hash: ShortHash) -> usize {
        (hash.0 >> (self.shift % 32)) as usize
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, hash: ShortHash) {
        system::prefetch(self.slots.as_ptr().wrapping_add(self.home(hash)));
    }

    /// A node that was added lately with this hash.
    #[inline(always)]
    pub(super) fn recent(&self, hash: ShortHash) -> Option<Node> {
        let slot = self.recent.get(hash.0 as usize % RECENT).filter(|slot| slot.hash == hash)?;
        slot.node.checked_sub(self.base)
    }

    /// The node that was added with this hash and passes `is_it`.
    #[inline(always)]
    pub(super) fn find(
        &self,
        hash: ShortHash,
        mut is_it: impl FnMut(Node) -> bool,
    ) -> Option<Node> {
        let mut index = self.home(hash);
        loop {
            let slot = self.slots.get(index)?;
            let node = slot.node.checked_sub(self.base)?;
            if slot.hash == hash && is_it(node) {
                return Some(node);
            }
            index = (index + 1) & (self.slots.len() - 1);
        }
    }

    /// Gives the next number to an item that was not found. There must be [`room`](Self::room).
    #[inline(always)]
    pub(super) fn add(&mut self, hash: ShortHash) {
        self.put(hash, self.len as Node);
        if let Some(slot) = self.recent.get_mut(hash.0 as usize % RECENT) {
            *slot = Slot { hash, node: self.base + self.len as Node };
        }
        self.len += 1;
    }

    #[inline(always)]
    fn put(&mut self, hash: ShortHash, node: Node) {
        let (mut index, base, slots) = (self.home(hash), self.base, &mut self.slots[..]);
        while slots[index].node >= base {
            index = (index + 1) & (slots.len() - 1);
        }
        slots[index] = Slot { hash, node: base + node };
    }

    /// Makes room for `additional` more items. After a failure the table is as it was.
    #[cold]
    pub(super) fn grow(&mut self, additional: usize, budget: &Budget, poll: Poll) -> Result<()> {
        if self.len + additional > MAX_NODES {
            return Err(Error::too_many_states());
        }
        let mut len = (self.slots.len() * budget.growth_factor(4 * self.bytes())).max(64);
        while capacity_of(len) < self.len + additional {
            len *= 2;
        }
        let peak = budget.peak();
        let slots = List::filled(Slot::default(), len, &mut (budget, &mut *poll as Poll))?;
        let recent = if slots.bytes() > SPARE_BYTES { RECENT } else { 0 };
        let mut larger = Self {
            slots,
            recent: List::filled(Slot::default(), recent, &mut (budget, &mut *poll as Poll))?,
            shift: shift_for(len),
            base: 1,
            len: self.len,
            capacity: capacity_of(len),
            is_passed_on: false,
        };
        // Both tables are gone through from one end to the other, so this takes few cache misses.
        for run in self.slots.chunks(4096) {
            poll()?;
            let mut kept = [Slot::default(); 64];
            for run in run.chunks(kept.len()) {
                // Whether a slot is filled cannot be predicted, so they are gathered without a branch.
                let count = run.iter().fold(0, |count, &slot| {
                    kept[count % 64] = slot;
                    count + usize::from(slot.node >= self.base)
                });
                kept[..count].iter().for_each(|slot| larger.put(slot.hash, slot.node - self.base));
            }
        }
        larger.is_passed_on = core::mem::take(&mut self.is_passed_on);
        *self = larger;
        budget.set_peak(peak.max(budget.held()));
        Ok(())
    }
}

impl Drop for HashIndex {
    fn drop(&mut self) {
        if self.is_passed_on && (1..=SPARE_BYTES).contains(&self.bytes()) {
            self.charge_to(Budget::UNCOUNTED);
            swap_spare(&mut (core::mem::take(&mut self.slots), self.base, self.len));
        }
    }
}

/// The base after a search that numbered `used` items, unless `most` more would not fit above it.
#[inline]
fn next_base(base: u32, (used, most): (usize, usize)) -> Option<u32> {
    base.checked_add(used as u32)
        .filter(|base| base.checked_add(most.min(MAX_NODES) as u32).is_some())
}

#[derive(Debug, Default)]
pub(super) struct RankIndex {
    pub(super) nodes: Zeroed<u32>,
    base: u32,
    len: usize,
}

impl RankIndex {
    /// The array is told of its new entries this many at a time.
    const NOTED: usize = 1024;

    /// Empties the array, and makes sure that it has `count` ranks.
    pub(super) fn reset(&mut self, count: usize, budget: &Budget) -> Result<()> {
        let base = next_base(self.base, (self.len, count)).filter(|_| count <= self.nodes.len());
        if base.is_none() {
            *self = Self::default();
            self.nodes = Zeroed::new(count, budget)?;
        }
        (self.base, self.len) = (base.unwrap_or(1), 0);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn get(&self, rank: usize) -> Option<Node> {
        self.nodes[rank].checked_sub(self.base)
    }

    /// Must come before each [`add`](Self::add).
    #[inline(always)]
    pub(super) fn make_room(&self) -> Result<()> {
        match self.len {
            len if len % Self::NOTED != Self::NOTED - 1 => Ok(()),
            MAX_NODES => Err(Error::too_many_states()),
            _ => self.nodes.note_writes(Self::NOTED),
        }
    }

    /// Gives the next number to a rank.
    #[inline(always)]
    pub(super) fn add(&mut self, rank: usize) {
        self.nodes[rank] = self.base + self.len as u32;
        self.len += 1;
    }
}

impl Clone for RankIndex {
    fn clone(&self) -> Self {
        Self { nodes: self.nodes.clone_by(u32::clone), ..*self }
    }
}

impl Account for (&Budget, Poll<'_>) {
    fn budget(&self) -> &Budget {
        self.0
    }

    fn poll(&mut self) -> Result<()> {
        self.1()
    }
}

#[cfg(test)]
mod tests {
    use foldhash::SharedSeed;

    use super::*;

    fn with_room(items: usize) -> HashIndex {
        let mut index = HashIndex::default();
        index.grow(items, Budget::UNCOUNTED, &mut || Ok(())).map(|()| index).unwrap()
    }

    #[test]
    fn a_grid_spreads_evenly_under_every_seed() {
        for seed in 1..300_u64 {
            let seed = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let shared = alloc::boxed::Box::leak(SharedSeed::from_u64(seed).into());
            let (hasher, mut index) = (crate::store::DefaultHashBuilder(shared), with_room(4096));
            (0..4096_u32).for_each(|n| index.add(ShortHash::of(&(n / 64, n % 64), &hasher)));
            let filled = index.slots.iter().enumerate().filter(|(_, slot)| slot.node >= index.base);
            let steps: usize =
                filled.map(|(at, slot)| at.wrapping_sub(index.home(slot.hash)) % (4 * 4096)).sum();
            // Random hashes would take one step for six items.
            assert!(steps < 4096 / 3, "seed {seed} takes {steps} steps");
        }
    }

    #[test]
    fn a_base_starts_again_before_it_wraps() {
        let (mut hashes, mut ranks) = (with_room(10), RankIndex::default());
        for search in 0..8 {
            ranks.reset(10, Budget::UNCOUNTED).unwrap();
            hashes.clear();
            if search == 1 {
                (hashes.base, ranks.base) = (u32::MAX - 35, u32::MAX - 35);
            }
            for (node, hash) in (0..10).map(|node| (node, ShortHash::new(node.into()))) {
                let rank = 9 - node as usize;
                assert_eq!((ranks.get(rank), hashes.find(hash, |_| true)), (None, None));
                ranks.add(rank);
                hashes.add(hash);
                assert_eq!(
                    (ranks.get(rank), hashes.find(hash, |_| true)),
                    (Some(node), Some(node))
                );
            }
        }
        assert!(hashes.base < 100 && ranks.base < 100);
    }
}
