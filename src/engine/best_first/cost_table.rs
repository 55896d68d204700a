//! Building a pattern database by Dial's algorithm: Dijkstra's, with one bucket for each cost.

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;
use core::cmp::Ordering;
use core::mem::take;

use super::dijkstra::Dijkstra;
use super::explicit_graph::extend_with;
use crate::answer::CostTable;
use crate::engine::support::control::Starts;
use crate::engine::support::cost_bounds::valid_cost;
use crate::engine::support::meter::Meter;
use crate::error::{Error, Result};
use crate::space::{Rank, Weighted, contract, each_move};
use crate::stats::Stats;
use crate::store::{Blocks, Budget, system};

const SATURATED: u8 = CostTable::SATURATED;

/// Successors that are gathered before any is looked up, so that their cache misses overlap.
const BATCH: usize = 64;

impl<S: Weighted, I, P: FnMut(&Stats)> Dijkstra<'_, S, I, P> {
    /// A pattern database: for each index below `len`, the least cost from a start to a state that
    /// `index` maps to it. Costs must be integers, and are kept as 254 if they are greater.
    ///
    /// To estimate the cost *to* a goal, search a simplified space from that goal, with its moves
    /// turned round if they are one-way or cost more in one direction. Estimates from several
    /// tables can be added if each move costs zero in all their spaces but one.
    ///
    /// **Space:** beside the table, a byte for each rank, and the states that are found but not yet
    /// expanded. An index that is not below `len` is
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput).
    ///
    /// ```
    /// use state_space_search::{Dijkstra, from_fn};
    ///
    /// // A king on a chessboard, and the fewest moves to each file.
    /// let king = from_fn((2_usize, 0_usize), |&(x, y)| {
    ///     let near = |n: usize| n.saturating_sub(1)..8.min(n + 2);
    ///     near(x).flat_map(move |x| near(y).map(move |y| (x, y)))
    /// });
    /// let king = king.ranked(64, |&(x, y)| (8 * y + x) as u64);
    /// let files = Dijkstra::new(&king).max_cost(4).cost_table(8, |&(x, _)| x)?;
    /// assert_eq!([0, 2, 6, 7].map(|x| files.get(x)), [Some(2), Some(0), Some(4), None]);
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    pub fn cost_table(
        &mut self,
        len: usize,
        index: impl FnMut(&S::State) -> usize,
    ) -> Result<CostTable>
    where
        S: Rank,
        S::Cost: TryInto<u128>,
    {
        self.setup.abandon();
        let (space, max_cost) = (self.setup.space, self.setup.max_cost);
        self.control.ask(|starts, meter| {
            let max_cost = max_cost.map(TryInto::try_into).transpose();
            let max_cost = max_cost.map_err(|_| Error::invalid("`max_cost` is negative"))?;
            let mut dial = Dial {
                space,
                index,
                max_cost,
                least: LeastCosts::new(contract::rank_count(space)?, &mut meter.budget)?,
                table: unreached(len, meter)?,
                buckets: Vec::new(),
                distant: BinaryHeap::new(),
                batch: Vec::new(),
            };
            dial.run(starts, meter)?;
            CostTable::from_bytes(len, dial.table)
        })
    }
}

struct Dial<'s, S: Weighted, F> {
    space: &'s S,
    index: F,
    max_cost: Option<u128>,
    least: LeastCosts,
    table: Vec<u8>,
    /// The waiting states, by saturated cost.
    buckets: Vec<Bucket<S::State>>,
    /// Takes the place of the last bucket under a `max_cost`, which needs exact costs.
    distant: BinaryHeap<Distant<S::State>>,
    /// Successors that have not been looked up, with their ranks and saturated costs.
    batch: Vec<(S::State, usize, u8)>,
}

struct Bucket<T> {
    states: Blocks<T>,
    /// Whether a cheaper way has been found to any of the states.
    has_stale: bool,
}

impl<S, F> Dial<'_, S, F>
where
    S: Rank + Weighted<Cost: TryInto<u128>>,
    F: FnMut(&S::State) -> usize,
{
    fn run(&mut self, starts: &Starts<S::State>, meter: &mut Meter) -> Result<()> {
        starts.each(self.space, |start| {
            meter.tick()?;
            self.offer(start, 0, meter)?;
            self.file_batch(meter)
        })?;
        for cost in 0..=SATURATED {
            // Free moves refill the bucket that is being emptied.
            while let Some(bucket) = self.buckets.get_mut(usize::from(cost))
                && !bucket.states.is_empty()
            {
                let (states, has_stale) = (take(&mut bucket.states), bucket.has_stale);
                self.expand_bucket(states, cost, has_stale, meter)?;
            }
        }
        while let Some(Distant { cost, state }) = self.distant.pop() {
            meter.tick()?;
            let rank = self.rank(&state)?;
            if self.least.get(rank) == CostTable::UNREACHED {
                meter.count_state()?;
                self.least.set(rank, SATURATED);
                self.expand(&state, cost, meter)?;
            }
        }
        Ok(())
    }

    fn expand_bucket(
        &mut self,
        mut states: Blocks<S::State>,
        cost: u8,
        has_stale: bool,
        meter: &mut Meter,
    ) -> Result<()> {
        for block in 0..states.block_count() {
            for state in states.block(block) {
                if has_stale && self.least.get(self.rank(state)?) < cost {
                    meter.tick()?;
                    continue;
                }
                self.expand(state, cost.into(), meter)?;
                if self.batch.len() >= BATCH {
                    self.file_batch(meter)?;
                }
            }
            states.discard(block, &mut meter.budget);
        }
        states.free(&mut meter.budget);
        self.file_batch(meter)
    }

    /// Enters the final cost of `state` in the table, and offers its successors.
    #[inline(always)]
    fn expand(&mut self, state: &S::State, cost: u128, meter: &mut Meter) -> Result<()> {
        meter.count_expansion()?;
        let (space, index, len) = (self.space, (self.index)(state), self.table.len());
        let entry = self.table.get_mut(index).ok_or_else(|| index_out_of_range(index, len))?;
        *entry = saturate(cost).min(*entry);
        each_move(
            space,
            state,
            #[inline(always)]
            |action, next| {
                let step = valid_cost(space.cost(state, &action, &next))?;
                self.offer(next, cost.saturating_add(step.try_into().unwrap_or(u128::MAX)), meter)
            },
        )
    }

    #[inline(always)]
    fn offer(&mut self, state: S::State, cost: u128, meter: &mut Meter) -> Result<()> {
        let rank = self.rank(&state)?;
        match self.max_cost {
            Some(max) if cost > max => Ok(()),
            Some(_) if cost >= SATURATED.into() => self.offer_distant(state, rank, cost, meter),
            _ => {
                self.least.prefetch(rank);
                meter.budget.push(&mut self.batch, (state, rank, saturate(cost)))
            }
        }
    }

    #[cold]
    fn offer_distant(
        &mut self,
        state: S::State,
        rank: usize,
        cost: u128,
        meter: &mut Meter,
    ) -> Result<()> {
        if self.least.get(rank) != CostTable::UNREACHED {
            return Ok(());
        }
        meter.budget.push_on_heap(&mut self.distant, Distant { cost, state })
    }

    /// Moves each successor that is the cheapest way yet to its state into its bucket.
    fn file_batch(&mut self, meter: &mut Meter) -> Result<()> {
        for (state, rank, cost) in self.batch.drain(..) {
            let known = self.least.get(rank);
            if cost >= known {
                continue;
            }
            match known {
                CostTable::UNREACHED => meter.count_state()?,
                _ => self.buckets[usize::from(known)].has_stale = true,
            }
            self.least.set(rank, cost);
            while self.buckets.len() <= cost.into() {
                let empty = Bucket { states: Blocks::default(), has_stale: false };
                meter.budget.push(&mut self.buckets, empty)?;
            }
            let states = &mut self.buckets[usize::from(cost)].states;
            if states.is_full() {
                states.make_room(&mut meter.budget)?;
            }
            meter.budget.note_kept::<S::State>()?;
            states.push(state);
        }
        Ok(())
    }

    #[inline(always)]
    fn rank(&self, state: &S::State) -> Result<usize> {
        contract::rank(self.space, state, self.least.len)
    }
}

#[inline(always)]
fn saturate(cost: u128) -> u8 {
    cost.min(SATURATED.into()) as u8
}

/// The least cost found for each rank, four to a word. The bits are inverted, so that memory fresh
/// from the system reads as unreached and unused ranks are never touched.
struct LeastCosts {
    words: Vec<u32>,
    len: usize,
}

impl LeastCosts {
    fn new(len: usize, budget: &mut Budget) -> Result<Self> {
        let count = len.div_ceil(4);
        let words = budget.replace(0, count.saturating_mul(4), || system::zeroed(count))?;
        Ok(Self { words, len })
    }

    #[inline(always)]
    fn prefetch(&self, rank: usize) {
        system::prefetch(self.words.as_ptr().wrapping_add(rank / 4));
    }

    #[inline(always)]
    fn get(&self, rank: usize) -> u8 {
        !(self.words[rank / 4] >> (rank % 4 * 8)) as u8
    }

    #[inline(always)]
    fn set(&mut self, rank: usize, cost: u8) {
        self.words[rank / 4] ^= u32::from(self.get(rank) ^ cost) << (rank % 4 * 8);
    }
}

/// A waiting state whose cost does not fit a byte. The cheapest is the greatest.
struct Distant<T> {
    cost: u128,
    state: T,
}

impl<T> Ord for Distant<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        other.cost.cmp(&self.cost)
    }
}

impl<T> PartialOrd for Distant<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> PartialEq for Distant<T> {
    fn eq(&self, other: &Self) -> bool {
        self.cost == other.cost
    }
}

impl<T> Eq for Distant<T> {}

/// A table with no entries.
fn unreached(len: usize, meter: &mut Meter) -> Result<Vec<u8>> {
    let mut table = Vec::new();
    meter.budget.reserve_exact(&mut table, len)?;
    extend_with(&mut table, len, CostTable::UNREACHED, meter).map(|()| table)
}

#[cold]
fn index_out_of_range(index: usize, len: usize) -> Error {
    Error::invalid(format_args!(
        "a state has index {index}, but the table's length is {len}; every index must be below it"
    ))
}
