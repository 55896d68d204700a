//! Breadth-first search in two bits a rank (Korf, 2008).

mod backward;
mod scan;

use alloc::vec::Vec;
use core::mem::take;
use core::sync::atomic::{AtomicBool, AtomicU8};

use crate::answer::{Census, CostTable, DistanceTable};
use crate::engine::question::{
    Control, Extent, Meter, NoProgress, Originals, SearchedLayers, common_options,
};
use crate::error::{Error, Result};
use crate::space::{Undirected, Unrank, contract};
use crate::stats::Stats;
use crate::store::{Account, Bits, Cells, List};
use crate::visited::Copying;
use scan::{CellCodes, LayerScan, NextRanks, Pass};

/// A layer is also kept as a list if it has at most one rank in this many. Two such lists of 64-bit
/// entries add 3% to the array. A wider layer has a state in every 64 words, which repays a scan.
const RANKS_A_LIST_ENTRY: usize = 2048;
const MIN_LISTED: usize = 64;

/// A narrower layer is too quick to be worth a look backwards.
const WIDE: u64 = 1024;

/// Breadth-first search with no queue and no set: just two bits for each rank, which it scans for
/// the next layer. It is the engine for a census of a densely ranked space that is too large for the
/// others, and for a table of every state's distance.
///
/// It unranks and expands only states that it has reached, unless it is told to
/// [`look_backwards`](Self::look_backwards).
///
/// **Time:** each state is unranked and expanded at most about once, and each wide layer costs a scan of the
/// array. **Space:** `rank_count / 4` bytes, and 3% more for a list that spares narrow layers the
/// scan.
///
/// ```
/// use state_space_search::{TwoBitBfs, puzzles::SlidingTiles};
///
/// let tiles = SlidingTiles::new(3, 3)?;
/// let table = TwoBitBfs::new(&tiles).table()?;
/// assert_eq!(table.census().total(), 181_440);
///
/// let hardest = tiles.board(&[8, 0, 6, 5, 4, 7, 2, 3, 1])?;
/// assert_eq!(table.distance(&tiles, &hardest)?, Some(31));
/// assert_eq!(*table.path_from(&tiles, &hardest)?.unwrap().end(), tiles.solved());
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[must_use = "an engine does nothing until it is asked a question"]
pub struct TwoBitBfs<'s, S: Unrank, P = NoProgress> {
    space: &'s S,
    expand: ExpandLayer<S>,
    max_depth: usize,
    looks_backwards: bool,
    control: Control<S::State, P>,
}

/// Expands a layer. It is a pointer so that only `parallel` needs a `Sync` space, and so it cannot
/// depend on the type of the progress closure.
type ExpandLayer<S> = fn(&LayerScan<S>, &mut NextRanks, &mut Meter) -> Result<()>;

common_options!(TwoBitBfs<'s, S: Unrank> { space, expand, max_depth, looks_backwards });

impl<'s, S: Unrank, P> TwoBitBfs<'s, S, P> {
    /// Looks no further than this many moves from a start.
    pub fn max_depth(mut self, moves: usize) -> Self {
        self.max_depth = moves;
        self
    }

    /// Once a wide layer has more states than there are ranks left, finds the next one from those ranks. That
    /// saves expansions where nearly every rank is reached, as in most permutation puzzles.
    ///
    /// The search then unranks ranks that may never be reached, and asks for their moves, so the space must not
    /// panic on any rank below `rank_count`. What it gives for them cannot change the answer, and after an error
    /// the search goes forwards again.
    ///
    /// ```
    /// use state_space_search::{TwoBitBfs, puzzles::Pancakes};
    ///
    /// let pancakes = Pancakes::new(8)?;
    /// let mut search = TwoBitBfs::new(&pancakes).look_backwards();
    /// assert_eq!(search.census()?.total(), 40_320);
    /// assert!(search.stats().expansions < 30_000);
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    pub fn look_backwards(mut self) -> Self
    where
        S: Undirected,
    {
        self.looks_backwards = true;
        self
    }
}

impl<'s, S: Unrank> TwoBitBfs<'s, S> {
    /// A search of `space`.
    pub fn new(space: &'s S) -> Self {
        Self {
            space,
            expand: |scan, next, meter| scan.on_one_thread(next, meter),
            max_depth: usize::MAX,
            looks_backwards: false,
            control: Control::new(),
        }
    }
}

#[cfg(feature = "parallel")]
impl<S: Unrank + Sync, P> TwoBitBfs<'_, S, P> {
    /// Expands wide layers on every thread of rayon's current pool.
    ///
    /// Needs the `parallel` feature.
    pub fn parallel(mut self) -> Self {
        self.expand = |scan, next, meter| scan.in_parallel(next, meter);
        self
    }
}

impl<S: Unrank, P: FnMut(&Stats)> TwoBitBfs<'_, S, P> {
    /// The number of states at each depth up to `max_depth`.
    pub fn census(&mut self) -> Result<Census> {
        self.search(Answer::Census).map(|found| found.census)
    }

    /// The distance from the starts of every state within `max_depth`.
    ///
    /// While it is being built the table takes a third bit for each rank, to tell a layer from the
    /// one three moves before. If the memory limit does not allow that, old layers are expanded
    /// again instead, which is slower.
    pub fn table(&mut self) -> Result<DistanceTable>
    where
        S: Undirected,
    {
        let Found { cells, starts, census, .. } = self.search(Answer::Table)?;
        Ok(DistanceTable::new(cells, starts, census))
    }

    /// A pattern database: for each rank, the fewest moves from a start, up to `max_depth`. It is what
    /// [`Dijkstra::cost_table`](crate::Dijkstra::cost_table) gives when each move costs 1 and the index is the
    /// rank, in far less time and memory: a byte and a quarter for each rank.
    ///
    /// ```
    /// use state_space_search::{Rank, TwoBitBfs, puzzles::SlidingTiles};
    ///
    /// let tiles = SlidingTiles::new(3, 3)?;
    /// let table = TwoBitBfs::new(&tiles).cost_table()?;
    /// let hardest = tiles.board(&[8, 0, 6, 5, 4, 7, 2, 3, 1])?;
    /// assert_eq!(table.get(tiles.rank(&hardest) as usize), Some(31));
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    pub fn cost_table(&mut self) -> Result<CostTable> {
        let costs = self.search(Answer::Costs)?.costs;
        // The standard library collects this in place.
        CostTable::from_bytes(
            costs.len(),
            Vec::from_iter(costs.into_iter().map(AtomicU8::into_inner)),
        )
    }

    fn search(&mut self, answer: Answer) -> Result<Found> {
        let for_table = answer == Answer::Table;
        let Self { space, expand, max_depth, looks_backwards, .. } = *self;
        self.control.ask(|starts, meter| {
            let ranks = contract::rank_count(space)?;
            let cells = Cells::new(ranks, &meter.budget)?;
            let costs = unreached(if answer == Answer::Costs { ranks } else { 0 }, meter)?;
            let listed = ranks / RANKS_A_LIST_ENTRY + MIN_LISTED;
            let mut next = NextRanks::new(listed, &meter.budget)?;
            let mut list = NextRanks::new(listed, &meter.budget)?.list;
            let mut start_ranks = List::new(&meter.budget);
            starts.each(space, |start| {
                meter.tick()?;
                let rank = contract::rank(space, &start, ranks)?;
                if next.mark::<false>(&cells, rank, CellCodes::START, meter)? {
                    start_ranks.push(rank)?;
                }
                Ok::<_, Error>(())
            })?;
            // The third bit a rank is taken only if it leaves as much again for the batches and the
            // layer counts.
            let third_bit_bytes = ranks / 8;
            let spare = meter.budget.room() / 2 > third_bit_bytes;
            let expanded =
                (for_table && spare).then(|| Bits::new(ranks, &meter.budget)).transpose()?;
            let codes = if for_table { CellCodes::Depths(expanded) } else { CellCodes::Progress };

            let (mut layers, mut left) = (List::new(&meter.budget), ranks as u64);
            let mut may_look_back = looks_backwards;
            while next.count > 0 && layers.len() <= max_depth {
                let (depth, len) = (layers.len(), take(&mut next.count));
                meter.stats.depth = depth;
                layers.push(len)?;
                left -= len;
                cells.bits.0.note_writes(len as usize)?;
                if let CellCodes::Depths(Some(expanded)) = &codes {
                    expanded.0.note_writes(len as usize)?;
                }
                core::mem::swap(&mut list, &mut next.list);
                next.list.clear();
                // A list that overflowed is of no use, and the layer is found by scanning.
                let list = Some(&list[..]).filter(|list| list.len() as u64 == len);
                let mut scan = LayerScan {
                    space,
                    cells: &cells,
                    codes: &codes,
                    costs: (answer == Answer::Costs).then_some(&costs[..]),
                    pass: Pass::Expand,
                    depth,
                    len,
                    list,
                    is_last: depth == max_depth,
                };
                if scan.is_last && answer == Answer::Costs {
                    scan.pass = Pass::Retire;
                } else if may_look_back && len >= WIDE.max(left) && !scan.is_last {
                    let gives_up = AtomicBool::new(!scan.seems_undirected(meter)?);
                    let back = LayerScan {
                        pass: Pass::LookBack(&gives_up),
                        len: left,
                        list: None,
                        ..scan
                    };
                    expand(&back, &mut next, meter)?;
                    may_look_back = !gives_up.into_inner();
                    scan.pass = if may_look_back { Pass::Retire } else { Pass::Expand };
                }
                expand(&scan, &mut next, meter)?;
            }
            let (states, depth) = (meter.stats.states, meter.stats.depth);
            let is_last_expanded = depth < max_depth || answer != Answer::Costs;
            let extent = Extent { states, depth, is_last_expanded };
            let searched = &mut SearchedLayers {
                copy_of: &mut |state| Ok(space.unrank(contract::rank(space, state, ranks)? as u64)),
                same_verdicts: &mut |_, _| true,
            };
            Originals { space, starts, copying: Copying::Unrank }
                .compare(extent, searched, meter)?;
            let census = Census::new(layers.into_vec(), true, next.count > 0);
            Ok(Found { cells, starts: start_ranks.into_vec(), costs: costs.into_vec(), census })
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Answer {
    Census,
    Table,
    Costs,
}

struct Found {
    cells: Cells,
    /// Their ranks.
    starts: Vec<usize>,
    costs: Vec<AtomicU8>,
    census: Census,
}

/// A cost table of this length that has no entry yet.
fn unreached(len: usize, meter: &mut Meter) -> Result<List<AtomicU8>> {
    let mut costs = List::with_capacity(len, meter.budget())?;
    for start in (0..len).step_by(1 << 20) {
        meter.poll()?;
        costs.resize_with(len.min(start + (1 << 20)), || CostTable::UNREACHED.into());
    }
    Ok(costs)
}
