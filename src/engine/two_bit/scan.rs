//! Expanding one layer of a two-bit search.

use core::mem::take;
use core::ops::Range;
use core::sync::atomic::{AtomicBool, AtomicU8, Ordering::Relaxed};

use crate::answer::{CostTable, DistanceTable};
use crate::engine::question::Meter;
use crate::error::{Error, Result};
use crate::space::{Unrank, contract};
use crate::store::{BATCH, Bits, Budget, CACHED_BYTES, Cells, List, pipeline};

/// The words scanned between two looks at the clock and the cancel token.
const STRIDE: usize = 1 << 14;

/// What the two bits say, other than 0 for "not reached".
pub(super) enum CellCodes {
    /// 1 and 2 take turns to mean "in this layer" and "in the next", and 3 means "expanded".
    Progress,
    /// The depth modulo 3. The bits, if any, say which ranks have been expanded.
    Depths(Option<Bits>),
}

impl CellCodes {
    pub(super) const START: usize = 1;

    #[inline]
    pub(super) fn code(&self, depth: usize) -> usize {
        match self {
            Self::Progress => depth % 2 + 1,
            Self::Depths(_) => DistanceTable::code(depth),
        }
    }

    /// Marks a rank as expanded, and tells whether it still had to be.
    #[inline(always)]
    fn mark_expanded<const SHARED: bool>(&self, cells: &Cells, rank: usize) -> bool {
        match self {
            Self::Progress => !cells.or::<SHARED>(rank, 3),
            Self::Depths(expanded) => expanded.as_ref().is_none_or(|bits| bits.set::<SHARED>(rank)),
        }
    }
}

/// The next layer, as far as one thread has found it.
#[repr(align(128))]
pub(super) struct NextRanks {
    pub(super) count: u64,
    /// As many of its ranks as fit. The list never grows.
    pub(super) list: List<usize>,
    /// Ranks on their way to being marked.
    batch: List<usize>,
}

impl NextRanks {
    pub(super) fn new(listed: usize, budget: &Budget) -> Result<Self> {
        Ok(Self { count: 0, list: List::with_capacity(listed, budget)?, batch: List::new(budget) })
    }

    /// Gives a rank this code if it is new, and tells whether it was.
    #[inline(always)]
    pub(super) fn mark<const SHARED: bool>(
        &mut self,
        cells: &Cells,
        rank: usize,
        code: usize,
        meter: &mut Meter,
    ) -> Result<bool> {
        let is_new = cells.get(rank) == 0 && cells.or::<SHARED>(rank, code);
        if is_new {
            meter.count_state()?;
            self.count += 1;
            if self.list.len() < self.list.capacity() {
                self.list.push(rank)?;
            }
        }
        Ok(is_new)
    }
}

/// What is done to a layer.
#[derive(Clone, Copy)]
pub(super) enum Pass<'a> {
    Expand,
    /// In place of that. The flag is set if it cannot be finished.
    LookBack(&'a AtomicBool),
    /// It is only marked as expanded.
    Retire,
}

pub(super) struct LayerScan<'a, S> {
    pub(super) space: &'a S,
    pub(super) cells: &'a Cells,
    pub(super) codes: &'a CellCodes,
    /// For a cost table, where each state's depth is written.
    pub(super) costs: Option<&'a [AtomicU8]>,
    pub(super) pass: Pass<'a>,
    pub(super) depth: usize,
    /// The number of states in the layer, or for a look back of the ranks that are left.
    #[cfg_attr(not(feature = "parallel"), expect(dead_code))]
    pub(super) len: u64,
    /// Their ranks, if they are few enough to have been listed.
    pub(super) list: Option<&'a [usize]>,
    /// Whether the layer is at `max_depth`. Then a new successor is counted, but not marked.
    pub(super) is_last: bool,
}

impl<S: Unrank> LayerScan<'_, S> {
    /// The number of list entries or words in which the layer lies.
    fn extent(&self) -> usize {
        self.list.map_or(self.cells.words(), <[usize]>::len)
    }

    /// The ranks in these words that have the layer's code.
    #[inline(always)]
    pub(super) fn scan(&self, words: Range<usize>) -> impl Iterator<Item = usize> {
        let code = self.codes.code(self.depth);
        words.flat_map(move |word| self.cells.holding(word, code))
    }

    pub(super) fn on_one_thread(&self, next: &mut NextRanks, meter: &mut Meter) -> Result<()> {
        for start in (0..self.extent()).step_by(STRIDE) {
            if start > 0 {
                meter.poll()?;
            }
            self.expand_range::<false>(start..self.extent().min(start + STRIDE), next, meter)?;
        }
        Ok(())
    }

    #[cfg(feature = "parallel")]
    pub(super) fn in_parallel(&self, next: &mut NextRanks, meter: &mut Meter) -> Result<()>
    where
        S: Sync,
    {
        use crate::engine::question::threads;

        // Old layers that are expanded again make the layer's length no guide to the limit.
        let repeats =
            matches!(self.codes, CellCodes::Depths(None)) && meter.limits.expansions < u64::MAX;
        if repeats || !threads::is_worthwhile(self.len, meter) {
            return self.on_one_thread(next, meter);
        }
        let threads = threads::count();
        let share = |_| NextRanks::new(next.list.capacity() / threads, &meter.budget);
        let mut shares = (0..threads).map(share).collect::<Result<alloc::vec::Vec<_>>>()?;
        // Progress is reported only between units, so they are kept well below a stride.
        let (extent, unit_len) = (self.extent(), threads::unit_len(self.extent()).min(STRIDE / 16));
        threads::run(meter, &mut shares, extent.div_ceil(unit_len), |next, meter, unit| {
            let start = unit * unit_len;
            self.expand_range::<true>(start..extent.min(start + unit_len), next, meter)
        })?;
        for NextRanks { count, list, .. } in shares {
            next.count += count;
            next.list.extend_from_slice(&list);
        }
        Ok(())
    }

    fn expand_range<const SHARED: bool>(
        &self,
        range: Range<usize>,
        next: &mut NextRanks,
        meter: &mut Meter,
    ) -> Result<()> {
        if let Pass::LookBack(gives_up) = self.pass {
            return self.look_back::<SHARED>(range, gives_up, next, meter);
        }
        let mut batch = take(&mut next.batch);
        // A batch overlaps cache misses, so a small array needs none. A byte holds four cells.
        let cached = self.cells.len() / 4 <= CACHED_BYTES;
        batch.reserve_exact(if cached { 32 } else { BATCH / 2 })?;
        let mut expand = |rank| self.expand::<SHARED>(rank, &mut batch, next, meter);
        match self.list {
            Some(list) => list[range].iter().copied().try_for_each(&mut expand)?,
            None => self.scan(range).try_for_each(&mut expand)?,
        }
        self.flush::<SHARED>(&mut batch, next, meter)?;
        next.batch = batch;
        Ok(())
    }

    #[inline(always)]
    fn expand<const SHARED: bool>(
        &self,
        rank: usize,
        batch: &mut List<usize>,
        next: &mut NextRanks,
        meter: &mut Meter,
    ) -> Result<()> {
        if !self.codes.mark_expanded::<SHARED>(self.cells, rank) {
            return Ok(());
        }
        if let Some(costs) = self.costs {
            costs[rank].store(self.depth.min(CostTable::SATURATED.into()) as u8, Relaxed);
        }
        if let Pass::Retire = self.pass {
            return Ok(());
        }
        meter.count_expansion()?;
        let state = self.space.unrank(rank as u64);
        // A wrong `unrank` is seldom wrong only once, so a sample finds it almost for free.
        let count = meter.stats.expansions;
        if (count < 4096 || count.is_multiple_of(64)) && self.space.rank(&state) != rank as u64 {
            return Err(Error::broken(format_args!(
                "`unrank({rank})` gave a state with another rank; it must be the inverse of `rank`"
            )));
        }
        meter.each_move(
            self.space,
            &state,
            #[inline(always)]
            |meter, _, successor| {
                if batch.len() == batch.capacity() {
                    self.flush::<SHARED>(batch, next, meter)?;
                }
                batch.push(contract::rank(self.space, &successor, self.cells.len())?)
            },
        )
    }

    #[inline(never)]
    fn flush<const SHARED: bool>(
        &self,
        batch: &mut List<usize>,
        next: &mut NextRanks,
        meter: &mut Meter,
    ) -> Result<()> {
        let (cells, code) = (self.cells, self.codes.code(self.depth + 1));
        pipeline(
            next,
            batch.len(),
            |n| Ok(batch[n]),
            |_, rank| cells.prefetch(rank),
            |next, _, rank| {
                if self.is_last {
                    next.count |= u64::from(cells.get(rank) == 0);
                    return Ok(());
                }
                next.mark::<SHARED>(cells, rank, code, meter).map(drop)
            },
        )?;
        batch.clear();
        Ok(())
    }
}
