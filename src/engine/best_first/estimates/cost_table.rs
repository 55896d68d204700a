//! Building a pattern database by Dial's algorithm: Dijkstra's, with one bucket for each cost.

use alloc::collections::BinaryHeap;
use core::mem::replace;

use crate::answer::CostTable;
use crate::engine::question::{Meter, Question, Starts, valid_cost};
use crate::error::{Error, Result};
use crate::space::{Rank, Weighted, contract};
use crate::store::{Blocks, Charge, List, Ranked, Zeroed, owned_bytes};

const SATURATED: u8 = CostTable::SATURATED;

/// Successors that are gathered before any is looked up, so that their cache misses overlap.
const BATCH: usize = 64;

pub(crate) fn cost_table<S: Rank + Weighted<Cost: TryInto<u128>>>(
    Question { space, starts, meter, .. }: Question<S, ()>,
    max_cost: Option<S::Cost>,
    len: usize,
    index: impl FnMut(&S::State) -> usize,
) -> Result<CostTable> {
    let max_cost = max_cost.map(TryInto::try_into).transpose();
    let ranks = contract::rank_count(space)?;
    let mut dial = Dial {
        space,
        index,
        max_cost: max_cost.map_err(|_| Error::invalid("`max_cost` is negative"))?,
        least: LeastCosts { words: Zeroed::new(ranks.div_ceil(4), &meter.budget)?, len: ranks },
        table: List::filled(CostTable::UNREACHED, len, meter)?,
        buckets: List::new(&meter.budget),
        has_stale: [false; _],
        distant: (BinaryHeap::new(), Charge::new(&meter.budget)),
        batch: List::new(&meter.budget),
    };
    dial.run(starts, meter)?;
    CostTable::from_bytes(len, dial.table.into_vec())
}

struct Dial<'s, S: Weighted, F> {
    space: &'s S,
    index: F,
    max_cost: Option<u128>,
    least: LeastCosts,
    table: List<u8>,
    /// The waiting states, by saturated cost.
    buckets: List<Blocks<S::State>>,
    /// For each bucket, whether a cheaper way has been found to any of its states.
    has_stale: [bool; SATURATED as usize + 1],
    /// Takes the place of the last bucket under a `max_cost`, which needs exact costs.
    distant: (BinaryHeap<Ranked<u128, S::State>>, Charge),
    /// Successors that have not been looked up, with their ranks and saturated costs.
    batch: List<(S::State, usize, u8)>,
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
                && bucket.len() > 0
            {
                let states = replace(bucket, Blocks::new(&meter.budget));
                self.expand_bucket(states, cost, meter)?;
            }
        }
        while let Some(Ranked(cost, state)) = self.distant.0.pop() {
            meter.tick()?;
            self.distant.1.release(owned_bytes(&state).min(self.distant.1.bytes()));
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
        meter: &mut Meter,
    ) -> Result<()> {
        let has_stale = self.has_stale[usize::from(cost)];
        for block in 0..states.block_count() {
            for state in states.block(block) {
                if has_stale && self.least.get(self.rank(state)?) < cost {
                    meter.tick()?;
                    continue;
                }
                self.expand(state, cost.into(), meter)?;
            }
            self.least.words.note_writes(states.block(block).len())?;
            states.discard(block);
        }
        drop(states);
        self.file_batch(meter)
    }

    /// Enters the final cost of `state` in the table, and offers its successors.
    #[inline(always)]
    fn expand(&mut self, state: &S::State, cost: u128, meter: &mut Meter) -> Result<()> {
        meter.count_expansion()?;
        let (space, index, len) = (self.space, (self.index)(state), self.table.len());
        let entry = self.table.get_mut(index).ok_or_else(|| index_out_of_range(index, len))?;
        *entry = saturate(cost).min(*entry);
        meter.each_move(
            space,
            state,
            #[inline(always)]
            |meter, action, next| {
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
            Some(_) if cost >= SATURATED.into() => self.offer_distant(state, rank, cost),
            _ => {
                self.least.prefetch(rank);
                self.batch.push_owning((state, rank, saturate(cost)), |it| owned_bytes(&it.0))?;
                let is_full = self.batch.len() >= BATCH || self.batch.is_heavy();
                if is_full { self.file_batch(meter) } else { Ok(()) }
            }
        }
    }

    #[cold]
    fn offer_distant(&mut self, state: S::State, rank: usize, cost: u128) -> Result<()> {
        if self.least.get(rank) != CostTable::UNREACHED {
            return Ok(());
        }
        let (heap, charge) = &mut self.distant;
        charge.add(owned_bytes(&state))?;
        charge.push_on_heap(heap, Ranked(cost, state))
    }

    /// Moves each successor that is the cheapest way yet to its state into its bucket.
    #[inline(never)]
    fn file_batch(&mut self, meter: &mut Meter) -> Result<()> {
        for (state, rank, cost) in self.batch.drain(..) {
            let known = self.least.get(rank);
            if cost >= known {
                continue;
            }
            match known {
                CostTable::UNREACHED => meter.count_state()?,
                _ => self.has_stale[usize::from(known)] = true,
            }
            self.least.set(rank, cost);
            while self.buckets.len() <= cost.into() {
                self.buckets.push(Blocks::new(&meter.budget))?;
            }
            self.buckets[usize::from(cost)].push_owning(state, owned_bytes)?;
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
    words: Zeroed<u32>,
    len: usize,
}

impl LeastCosts {
    #[inline(always)]
    fn prefetch(&self, rank: usize) {
        self.words.prefetch(rank / 4);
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

#[cold]
fn index_out_of_range(index: usize, len: usize) -> Error {
    Error::invalid(format_args!(
        "a state has index {index}, but the table's length is {len}; every index must be below it"
    ))
}
