//! How far each iteration of a deepening search goes.
//!
//! The textbook threshold rises to the least cost plus estimate that was cut off. Where costs are many, that
//! adds only a state or two. So a sample of the cut-offs is kept, and the threshold lets in as many as should
//! more than double the work, judging by what each one added last time (IDA*-CR; Sarkar and others, 1991).
//! Where the textbook threshold does that already, as is usual with unit costs, the two are the same.
//!
//! A higher threshold may overshoot. The iteration then goes on past a goal, as branch and bound. And it has a
//! budget, beyond which it is given up for a lower one (Helmert and others, 2019).

use core::cmp::Ordering;

use crate::cost::Cost;
use crate::engine::question::{CostBounds, lesser};
#[cfg(feature = "parallel")]
use crate::error::Result;
use crate::store::{Budget, List};

/// How much more work the next iteration should add, as a share of the last one's.
const GROWTH: f64 = 1.5;

/// An iteration that overshoots may do this many times the work of the last.
const BUDGET: u64 = 8;

/// With fewer expansions than this, an iteration is too quick to be worth a guess.
const TRIVIAL: u64 = 16;

const SAMPLE_LEN: usize = 512;

/// What an iteration follows.
#[derive(Clone, Copy)]
pub(super) struct Threshold<C> {
    pub(super) bounds: CostBounds<C>,
    /// The most cost plus estimate.
    pub(super) now: C,
    /// No goal is cheaper than this.
    pub(super) floor: C,
    /// The number of the iteration, from 1.
    pub(super) iteration: u64,
    /// The expansions after which it is given up.
    pub(super) budget: u64,
    /// More cut-offs than this will not be let in next.
    pub(super) most_wanted: u64,
}

impl<C: Cost> Threshold<C> {
    pub(super) fn first(bounds: CostBounds<C>) -> Self {
        let (now, floor, most_wanted) = (C::ZERO, C::ZERO, BUDGET * TRIVIAL);
        Self { bounds, now, floor, iteration: 1, budget: u64::MAX, most_wanted }
    }
}

/// What an iteration has cut off.
pub(super) struct CutOffs<C> {
    pub(super) least: Option<C>,
    /// Values, each with the number of cut-offs that it stands for.
    sample: List<(C, u64)>,
    /// Values from this one on are too many to be let in, and are left out of the sample.
    cap: Option<C>,
    /// One cut-off in this many is sampled.
    stride: u64,
    countdown: u64,
}

impl<C: Cost> CutOffs<C> {
    pub(super) fn new(budget: &Budget) -> Self {
        Self { least: None, sample: List::new(budget), cap: None, stride: 1, countdown: 1 }
    }

    /// Cuts off a path with this priority, if that cannot lower the next threshold. That is so for most.
    #[inline(always)]
    pub(super) fn passes_over(&mut self, threshold: &Threshold<C>, priority: C) -> bool {
        let is_passed = self.least.is_some_and(|least| priority >= least);
        if is_passed {
            self.count(threshold, priority);
        }
        is_passed
    }

    /// Whether to follow a path of this cost and priority. Cycles do not raise the next threshold, so a
    /// finite space runs out of them.
    #[inline(always)]
    pub(super) fn admits(
        &mut self,
        threshold: &Threshold<C>,
        cost: C,
        priority: C,
        is_cycle: impl FnOnce() -> bool,
    ) -> bool {
        let bounds = &threshold.bounds;
        if priority <= threshold.now {
            return bounds.allows(cost) && bounds.to_beat.is_none_or(|best| priority < best);
        }
        if bounds.allows(cost) && bounds.is_promising(priority) && !is_cycle() {
            self.least = lesser(self.least, priority);
            self.count(threshold, priority);
        }
        false
    }

    #[inline(always)]
    fn count(&mut self, threshold: &Threshold<C>, priority: C) {
        self.countdown -= 1;
        if self.countdown == 0 {
            self.sample(threshold, priority);
        }
    }

    /// The sample only guides a guess, so it goes without what there is no memory for.
    #[cold]
    #[inline(never)]
    fn sample(&mut self, threshold: &Threshold<C>, priority: C) {
        self.countdown = self.stride;
        if threshold.bounds.is_promising(priority) && self.cap.is_none_or(|cap| priority < cap) {
            _ = self.sample.push((priority, self.stride));
        }
        if self.sample.len() >= SAMPLE_LEN {
            self.shrink(threshold.most_wanted);
        }
    }

    /// Halves the sample: by leaving out the values that are too high, or else by merging neighbours.
    fn shrink(&mut self, most_wanted: u64) {
        let (len, _) = self.sort_and_fit(most_wanted);
        self.cap =
            self.sample.get(len).map_or(self.cap, |&(first_out, _)| lesser(self.cap, first_out));
        self.sample.truncate(len);
        if len > SAMPLE_LEN / 2 {
            for pair in 0..len / 2 {
                let [(_, low), (value, high)] = [0, 1].map(|n| self.sample[2 * pair + n]);
                self.sample[pair] = (value, low + high);
            }
            self.sample.truncate(len / 2);
            // An odd stride does not keep falling on the same move of a state that has two or four.
            self.stride = 2 * self.stride + 1;
        }
    }

    /// Sorts the sample. It gives the length of the longest beginning that parts no equal values and stands for
    /// at most `count` cut-offs, and for how many.
    fn sort_and_fit(&mut self, count: u64) -> (usize, u64) {
        self.sample.sort_unstable_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(Ordering::Equal));
        let (mut len, mut total) = (0, 0);
        for equals in self.sample.chunk_by(|a, b| a.0 == b.0) {
            let sum = total + equals.iter().map(|&(_, weight)| weight).sum::<u64>();
            if sum > count {
                break;
            }
            (len, total) = (len + equals.len(), sum);
        }
        (len, total)
    }

    /// Adds what another thread has cut off.
    #[cfg(feature = "parallel")]
    pub(super) fn absorb(&mut self, other: &Self) -> Result<()> {
        self.least = other.least.map_or(self.least, |least| lesser(self.least, least));
        self.cap = other.cap.map_or(self.cap, |cap| lesser(self.cap, cap));
        other.sample.iter().try_for_each(|&entry| self.sample.push(entry))?;
        self.sample.retain(|&(value, _)| self.cap.is_none_or(|cap| value < cap));
        Ok(())
    }
}

/// Chooses the thresholds.
pub(super) struct Schedule<C> {
    /// The cut-offs and the expansions of the last iteration that was finished.
    cut_offs: CutOffs<C>,
    work: u64,
    /// About how many of those cut-offs the current threshold lets in.
    let_in: u64,
    /// A threshold that was too high for a budget, and that budget.
    ceiling: Option<(C, u64)>,
}

impl<C: Cost> Schedule<C> {
    pub(super) fn new() -> Self {
        Self { cut_offs: CutOffs::new(Budget::UNCOUNTED), work: 0, let_in: 1, ceiling: None }
    }

    /// Moves on from an iteration that was finished with this many expansions, and tells whether there is
    /// another.
    pub(super) fn raise(
        &mut self,
        threshold: &mut Threshold<C>,
        cut_offs: CutOffs<C>,
        work: u64,
    ) -> bool {
        let Some(least) = cut_offs.least.filter(|&it| threshold.bounds.is_promising(it)) else {
            return false;
        };
        let each = work.saturating_sub(self.work).max(1) as f64 / self.let_in as f64;
        let wanted = if work < TRIVIAL { 0 } else { (GROWTH * work as f64 / each) as u64 };
        (self.cut_offs, self.work, threshold.floor) = (cut_offs, work, least);
        self.ceiling.take_if(|&mut (_, budget)| work >= budget / 4);
        self.choose(threshold, wanted);
        true
    }

    /// Moves on from an iteration that was given up.
    pub(super) fn lower(&mut self, threshold: &mut Threshold<C>) {
        self.ceiling = Some((threshold.now, threshold.budget));
        self.choose(threshold, self.let_in / 4);
    }

    fn choose(&mut self, threshold: &mut Threshold<C>, wanted: u64) {
        let Self { cut_offs, ceiling, .. } = self;
        cut_offs.sample.retain(|&(value, _)| ceiling.is_none_or(|(too_high, _)| value < too_high));
        let (len, let_in) = cut_offs.sort_and_fit(wanted);
        let higher =
            cut_offs.sample[..len].last().map(|it| it.0).filter(|&it| it > threshold.floor);
        let at_floor = cut_offs.sample.iter().take_while(|it| it.0 <= threshold.floor);
        self.let_in = let_in.max(at_floor.map(|it| it.1).sum()).max(1);
        threshold.now = higher.unwrap_or(threshold.floor);
        threshold.budget = higher.map_or(u64::MAX, |_| BUDGET.saturating_mul(self.work));
        threshold.most_wanted = BUDGET.saturating_mul(self.work.max(TRIVIAL));
        threshold.iteration += 1;
    }
}
