//! Numbered items: a list in the order of their discovery, and an index to find them by.

use core::mem::{needs_drop, replace, take};
use core::ops::{Index, IndexMut};

use super::hash_index::{FRONT_BYTES, HashIndex};
use super::rank_index::RankIndex;
use super::system::{prefetch, prefetch_owned};
use super::{Account, Budget, CACHED_BYTES, Checkpoint, List, ShortHash, is_due_to_grow};
use crate::error::{Error, Result};

/// An item's number in [`Nodes`].
pub(crate) type Node = u32;

/// No number has this bit, so it can carry a flag.
pub(crate) const FREE_BIT: Node = 1 << 31;

/// The value below that bit is left free too, to stand for no node.
pub(super) const MAX_NODES: usize = FREE_BIT as usize - 1;

/// The base after a search that numbered `used` items, unless `most` more would not fit above it.
#[inline]
pub(super) fn next_base(base: u32, used: usize, most: usize) -> Option<u32> {
    base.checked_add(used as u32)
        .filter(|base| base.checked_add(most.min(MAX_NODES) as u32).is_some())
}

/// Where an item is looked for. All the items of a table have places of one kind.
#[derive(Clone, Copy)]
pub(crate) enum Place {
    Hash(ShortHash),
    Rank(usize),
    /// The table is only a list.
    Nowhere,
}

/// All that a search reads of a node, side by side, so that it takes one cache miss.
#[derive(Clone, Debug)]
pub(crate) struct Record<T, D> {
    pub(crate) item: T,
    pub(crate) data: D,
}

#[derive(Clone, Debug)]
pub(crate) struct Nodes<T, D> {
    records: List<Record<T, D>>,
    table: HashIndex,
    ranks: RankIndex,
    /// The node whose item is [lent](Self::lend) out, and what takes its place meanwhile.
    lent: Option<Node>,
    stand_in: Option<T>,
}

impl<T, D> Default for Nodes<T, D> {
    fn default() -> Self {
        Self::new(Budget::UNCOUNTED)
    }
}

impl<T, D> Nodes<T, D> {
    /// A table that finds its items by their hashes.
    pub(crate) fn new(budget: &Budget) -> Self {
        let (table, ranks) = Default::default();
        Self { records: List::new(budget), table, ranks, lent: None, stand_in: None }
    }

    /// Empties the table for a search that finds its items by this many ranks, or else by their hashes.
    ///
    /// A search tends to be as large as the one before it. So unless memory is limited, a new table starts
    /// with the hash table that the thread used last, and with room for as many records, or for one to each rank.
    pub(crate) fn reset(&mut self, ranks: Option<usize>) -> Result<()> {
        self.reset_expecting(ranks, ranks.unwrap_or(0))
    }

    /// As [`reset`](Self::reset), where a search by ranks is expected to meet only `reached` of them.
    pub(crate) fn reset_expecting(&mut self, ranks: Option<usize>, reached: usize) -> Result<()> {
        self.clear();
        let budget = self.records.budget();
        let may_guess = budget.limit() == usize::MAX;
        let expected = match ranks {
            Some(count) => self.ranks.reset(count, budget).map(|()| reached)?,
            None if may_guess && self.table.bytes() == 0 => self.table.take_spare(budget),
            None => 0,
        };
        let most = if may_guess { 2 * FRONT_BYTES / size_of::<Record<T, D>>().max(1) } else { 0 };
        self.records.reserve_exact(expected.max(16).min(most))
    }

    /// Empties a table of hashes, and keeps its memory.
    pub(crate) fn clear(&mut self) {
        self.table.clear();
        self.records.clear();
        (self.lent, self.stand_in) = (None, None);
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.records.len()
    }

    pub(super) fn capacity(&self) -> usize {
        self.records.capacity()
    }

    #[inline(always)]
    pub(crate) fn records(&self) -> &[Record<T, D>] {
        &self.records
    }

    /// Frees the index.
    pub(crate) fn into_records(self) -> List<Record<T, D>> {
        self.records
    }

    pub(crate) fn budget(&self) -> &Budget {
        self.records.budget()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.records.bytes() + self.table.bytes() + self.ranks.nodes.bytes()
    }

    /// For a table of hashes.
    pub(crate) fn charge_to(&mut self, budget: &Budget) {
        self.records.charge_to(budget);
        self.table.charge_to(budget);
    }

    /// Whether the index has outgrown the cache, so that it pays to [`prefetch`](Self::prefetch). The
    /// ranks of neighbours tend to be near one another, so their array stays quick for longer.
    #[inline(always)]
    pub(crate) fn is_large(&self, is_ranked: bool) -> bool {
        self.len() > if is_ranked { 2 * CACHED_BYTES } else { CACHED_BYTES / 8 }
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, place: Place) {
        match place {
            Place::Hash(hash) => self.table.prefetch(hash),
            Place::Rank(rank) => self.ranks.nodes.prefetch(rank),
            Place::Nowhere => {}
        }
    }

    #[inline(always)]
    pub(crate) fn prefetch_node(&self, node: Node) {
        prefetch(self.records.as_ptr().wrapping_add(node as usize));
    }

    /// Starts loading the items that are likely to be at these places, which have been prefetched, and
    /// then what they own. These are misses one after another, so each has a pass of its own.
    pub(crate) fn prefetch_items(&self, places: impl Iterator<Item = Place>) {
        let (mut guesses, mut count) = ([0; 32], 0);
        for node in places.filter_map(|place| self.guess(place)) {
            self.prefetch_node(node);
            guesses[count % 32] = node;
            count += 1;
        }
        if const { needs_drop::<T>() } {
            let records =
                guesses.iter().take(count).filter_map(|&node| self.records.get(node as usize));
            records.for_each(|record| prefetch_owned(&record.item));
        }
    }

    /// The node that is most likely to be at a place.
    #[inline(always)]
    pub(crate) fn guess(&self, place: Place) -> Option<Node> {
        match place {
            Place::Hash(hash) => Some(self.table.guess(hash)),
            Place::Rank(rank) => self.ranks.get(rank),
            Place::Nowhere => None,
        }
    }

    /// The node that was added with this hash and passes `is_it`.
    #[inline(always)]
    pub(crate) fn find_by_hash(
        &self,
        hash: ShortHash,
        is_it: impl FnMut(Node) -> bool,
    ) -> Option<Node> {
        self.table.find(hash, self.len(), is_it)
    }

    /// The node that holds `item`. If one is [lent](Self::lend) out, its item must be given too.
    #[inline(always)]
    pub(crate) fn find(&self, place: Place, item: &T, lent: Option<&T>) -> Result<Option<Node>>
    where
        T: Eq,
    {
        let is_it = |node| match lent {
            Some(lent) if needs_drop::<T>() && self.lent == Some(node) => lent == item,
            _ => self[node].item == *item,
        };
        match place {
            Place::Hash(hash) => Ok(self.find_by_hash(hash, is_it)),
            Place::Rank(rank) => match self.ranks.get(rank) {
                Some(node) if !is_it(node) => Err(shared_rank(rank)),
                node => Ok(node),
            },
            Place::Nowhere => Ok(None),
        }
    }

    /// Adds an item that was not found, where `owned` estimates the heap memory that it owns. After a
    /// failure the table is as it was.
    #[inline(always)]
    pub(crate) fn add(
        &mut self,
        place: Place,
        record: Record<T, D>,
        owned: impl Fn(&T) -> usize,
        account: &mut (impl Account + ?Sized),
    ) -> Result<Node> {
        let node = self.records.len() as Node;
        match place {
            Place::Hash(_) if self.table.room() == 0 => {
                self.table.grow(1, self.records.budget(), &mut || account.poll())?;
            }
            Place::Rank(_) => self.ranks.make_room()?,
            Place::Nowhere if node as usize == MAX_NODES => return Err(Error::too_many_states()),
            _ => {}
        }
        self.records.push_owning(record, |record| owned(&record.item))?;
        match place {
            Place::Hash(hash) => self.table.add(hash),
            Place::Rank(rank) => self.ranks.add(rank),
            Place::Nowhere => {}
        }
        Ok(node)
    }

    /// See [`is_due_to_grow`].
    pub(crate) fn grow_ahead(&mut self, poll: Checkpoint) -> Result<()> {
        let room = self.table.room();
        if is_due_to_grow(self.len(), room) {
            self.table.grow(room + 1, self.records.budget(), poll)?;
        }
        Ok(())
    }

    /// Moves the records to a table that finds them by these hashes, whatever they were found by before.
    /// This one stays ready for [`reset`](Self::reset).
    pub(crate) fn rehashed(
        &mut self,
        hash_of: impl Fn(&T) -> ShortHash,
        account: &mut (impl Account + ?Sized),
    ) -> Result<Self> {
        let mut new = Self { records: self.records.take(), ..Self::default() };
        new.reindex(0, |record| Place::Hash(hash_of(&record.item)), account).map(|()| new)
    }

    /// For moving many records at once. No item can be looked for until they are [reindexed](Self::reindex).
    pub(crate) fn records_mut(&mut self) -> &mut List<Record<T, D>> {
        &mut self.records
    }

    /// Makes the records from `first` on findable by their hashes, if they have any. Those before it must be all
    /// that were findable before, unless it is 0.
    pub(crate) fn reindex(
        &mut self,
        first: usize,
        place_of: impl Fn(&Record<T, D>) -> Place,
        account: &mut (impl Account + ?Sized),
    ) -> Result<()> {
        let (table, records) = (&mut self.table, &self.records[first..]);
        if first == 0 {
            table.clear();
        }
        if self.records.len() > MAX_NODES {
            return Err(Error::too_many_states());
        }
        let mut hashes = [ShortHash::default(); 32];
        for (step, run) in records.chunks(hashes.len()).enumerate() {
            account.pace(32 * step + 31)?;
            for (slot, record) in hashes.iter_mut().zip(run) {
                let Place::Hash(hash) = place_of(record) else { return Ok(()) };
                table.prefetch(hash);
                *slot = hash;
            }
            if step == 0 && table.room() < records.len() {
                table.grow(records.len(), self.records.budget(), &mut || account.poll())?;
            }
            hashes[..run.len()].iter().for_each(|&hash| table.add(hash));
        }
        Ok(())
    }

    /// Moves the records to a table for an answer, which finds them by `hash_of`, is on no budget, and keeps nothing
    /// that a guess reserved. This one stays ready for [`reset`](Self::reset).
    pub(crate) fn hand_over(
        &mut self,
        is_ranked: bool,
        hash_of: impl Fn(&T) -> ShortHash,
        account: &mut (impl Account + ?Sized),
    ) -> Result<Self> {
        let is_oversized = self.table.room() > 8 * self.len() + 16;
        let mut answer = if is_ranked || is_oversized {
            self.rehashed(hash_of, account)?
        } else {
            Self { records: self.records.take(), table: take(&mut self.table), ..Self::default() }
        };
        answer.charge_to(Budget::UNCOUNTED);
        if answer.capacity() > 4 * answer.len() {
            answer.records.shrink_to_fit();
        }
        Ok(answer)
    }

    /// Whether a panic has left an item lent out.
    pub(crate) fn is_lending(&self) -> bool {
        self.lent.is_some()
    }

    /// Ends a [`lend`](Self::lend).
    #[inline(always)]
    pub(crate) fn restore(&mut self, item: T) {
        if const { needs_drop::<T>() }
            && let Some(node) = self.lent.take()
        {
            self.stand_in = Some(replace(&mut self[node].item, item));
        }
    }
}

impl<T: Clone, D> Nodes<T, D> {
    /// A node's item, which stays valid while nodes are added, and must then be
    /// [restored](Self::restore). Cloning one that owns heap memory would cost as much as a successor
    /// does, so it is moved out, and another stands in for it.
    #[inline(always)]
    pub(crate) fn lend(&mut self, node: Node) -> T {
        let item = &mut self.records[node as usize].item;
        if const { !needs_drop::<T>() } {
            return item.clone();
        }
        let stand_in = self.stand_in.take().unwrap_or_else(|| item.clone());
        self.lent = Some(node);
        replace(item, stand_in)
    }
}

/// A [lent](Nodes::lend) item, as lookups need it: only if it was moved out. Otherwise its address stays
/// untaken. With it taken, the compiler copies a small state field by field to where the user's code then
/// reads it whole, which stalls the processor.
#[inline(always)]
pub(crate) fn if_moved<T>(lent: &T) -> Option<&T> {
    needs_drop::<T>().then_some(lent)
}

impl<T, D> Index<Node> for Nodes<T, D> {
    type Output = Record<T, D>;

    #[inline(always)]
    fn index(&self, node: Node) -> &Record<T, D> {
        &self.records[node as usize]
    }
}

/// What the index goes by must not be changed.
impl<T, D> IndexMut<Node> for Nodes<T, D> {
    #[inline(always)]
    fn index_mut(&mut self, node: Node) -> &mut Record<T, D> {
        &mut self.records[node as usize]
    }
}

#[cold]
fn shared_rank(rank: usize) -> Error {
    Error::broken(format_args!("two states have rank {rank}; `check::rank` names them"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(nodes: &mut Nodes<u32, ()>, n: u32, place: Place, poll: Checkpoint) -> Result<Node> {
        let known = nodes.find(place, &n, None)?;
        known.map_or_else(
            || {
                nodes.add(
                    place,
                    Record { item: n, data: () },
                    |_| 0,
                    &mut (Budget::UNCOUNTED, poll),
                )
            },
            Ok,
        )
    }

    fn hash(n: u32) -> Place {
        Place::Hash(ShortHash::new(n.into()))
    }

    #[test]
    fn items_keep_their_numbers_through_growth_and_resets_whatever_the_hash() {
        let mut nodes = Nodes::default();
        for (len, spread) in [(200_000, u32::MAX), (3, u32::MAX), (700, 3), (90_000, u32::MAX)] {
            nodes.reset(None).unwrap();
            for n in (0..len).chain(0..len) {
                assert_eq!(number(&mut nodes, n, hash(n % spread), &mut || Ok(())), Ok(n));
            }
        }
    }

    #[test]
    fn growth_that_was_stopped_is_done_again() {
        let (mut nodes, mut stop) = (Nodes::default(), || Err(Error::out_of_memory()));
        let len = (0..).find(|&n| number(&mut nodes, n, hash(n), &mut stop).is_err()).unwrap();
        assert!((0..=len).rev().all(|n| number(&mut nodes, n, hash(n), &mut || Ok(())) == Ok(n)));
    }
}
