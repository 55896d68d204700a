//! The deepening loop.

use alloc::vec::Vec;
use core::hash::Hash;

use crate::answer::Path;
use crate::cost::Cost;
use crate::engine::control::Starts;
use crate::engine::meter::Meter;
use crate::engine::sums::{self, Sums, priority, valid_cost, valid_estimate};
use crate::error::{Error, Result};
use crate::space::{StateSpace, try_successors};
use crate::stats::Stats;
use crate::store::{Budget, Interner, fixed_hash};

/// What a deepening search is looking for.
pub(super) trait Problem<S: StateSpace> {
    type Cost: Cost;
    fn cost(&self, from: &S::State, action: &S::Action, to: &S::State) -> Self::Cost;
    fn estimate(&mut self, state: &S::State) -> Self::Cost;
    fn is_goal(&mut self, state: &S::State) -> bool;
}

type Found<S, C> = Option<Path<<S as StateSpace>::State, <S as StateSpace>::Action, C>>;

/// Searches depth-first within a bound on cost plus estimate, then raises the bound to the least
/// value that it cut off.
pub(super) fn deepen<S: StateSpace, Q: Problem<S>>(
    space: &S,
    mut problem: Q,
    max_cost: Option<Q::Cost>,
    starts: &Starts<S::State>,
    meter: &mut Meter<impl FnMut(&Stats)>,
) -> Result<Found<S, Q::Cost>> {
    let mut distinct = Interner::default();
    starts.each(space, |start| {
        let hash = fixed_hash(&start);
        if distinct.find(hash, &start).is_none() {
            meter.count_state()?;
            distinct.add(hash, start, &mut meter.budget, fixed_hash)?;
        }
        Ok::<_, Error>(())
    })?;

    let mut bound =
        Bound { now: Q::Cost::ZERO, next: None, sums: Sums::new(max_cost)?, lost: false };
    let (mut line, mut untried) = (Line::new(&mut meter.budget)?, Vec::new());
    loop {
        line.unwind(|_| true);
        for state in distinct.items().iter().rev() {
            let cost = Q::Cost::ZERO;
            if bound.admits(valid_estimate(problem.estimate(state))?, || false) {
                meter
                    .budget
                    .push(&mut untried, Step { state: state.clone(), action: None, cost })?;
            }
        }
        while let Some(step) = untried.pop() {
            let base = untried.len();
            line.unwind(|frame| frame.base > base);
            if !line.push(step, base, &mut meter.budget)? {
                continue;
            }
            meter.stats.depth = meter.stats.depth.max(line.frames.len() - 1);
            let Step { state, cost, .. } = &line.frames[line.frames.len() - 1].step;
            if problem.is_goal(state) {
                let cost = *cost;
                bound.sums.vouch_for(cost)?;
                let steps =
                    line.frames.into_iter().map(|frame| (frame.step.action, frame.step.state));
                return Ok(Some(Path::collect(steps)?.with_cost(cost)));
            }
            meter.count_expansion()?;
            expand(space, &mut problem, &line, &mut bound, &mut untried, meter)?;
            untried[base..].reverse();
        }
        match bound.next.take() {
            Some(next) => bound.now = next,
            None if bound.lost => return Err(sums::overflow()),
            None => return Ok(None),
        }
    }
}

/// Adds to `untried` the successors of the line's last state that are within the bound.
#[inline(always)]
fn expand<S: StateSpace, Q: Problem<S>, P>(
    space: &S,
    problem: &mut Q,
    line: &Line<S::State, S::Action, Q::Cost>,
    bound: &mut Bound<Q::Cost>,
    untried: &mut Vec<Step<S::State, S::Action, Q::Cost>>,
    meter: &mut Meter<P>,
) -> Result<()> {
    let [earlier @ .., Frame { step: from, .. }] = &line.frames[..] else { return Ok(()) };
    let parent = earlier.last().map(|frame| &frame.step.state);
    try_successors(
        space,
        &from.state,
        #[inline(always)]
        |action, state| {
            meter.count_state()?;
            let step = valid_cost(problem.cost(&from.state, &action, &state))?;
            // The way back is by far the commonest cycle, and the cheapest to see.
            if parent == Some(&state) {
                return Ok(());
            }
            let Some(cost) = from.cost.checked_add(step) else {
                bound.lost |=
                    !line.contains(&state) && bound.sums.overflowed(from.cost, step, None);
                return Ok(());
            };
            let estimate = valid_estimate(problem.estimate(&state))?;
            if bound.admits(priority(cost, estimate), || line.contains(&state)) {
                meter.budget.push(untried, Step { state, action: Some(action), cost })?;
            }
            Ok(())
        },
    )
}

struct Bound<C> {
    now: C,
    /// The least priority cut off in this iteration.
    next: Option<C>,
    sums: Sums<C>,
    /// Whether a path was dropped because its cost overflowed.
    lost: bool,
}

impl<C: Cost> Bound<C> {
    /// Cycles do not raise the next bound, so a finite space runs out of bounds.
    #[inline(always)]
    fn admits(&mut self, priority: C, is_cycle: impl FnOnce() -> bool) -> bool {
        if priority <= self.now {
            return true;
        }
        if self.next.is_none_or(|next| priority < next) && self.sums.allows(priority) && !is_cycle()
        {
            self.next = Some(priority);
        }
        false
    }
}

struct Step<T, A, C> {
    state: T,
    /// How it was reached, unless it is a start.
    action: Option<A>,
    cost: C,
}

struct Frame<T, A, C> {
    step: Step<T, A, C>,
    /// Where its successors begin among the untried steps.
    base: usize,
    hash: usize,
    /// The frame before it in its bucket.
    shadowed: usize,
}

/// The current path, with a chained hash table over it. Frames leave in the reverse of the order in
/// which they came, so removing one only restores its bucket's earlier head.
struct Line<T, A, C> {
    frames: Vec<Frame<T, A, C>>,
    /// The last frame in each bucket, or an index past any frame.
    buckets: Vec<usize>,
}

impl<T: Eq + Hash, A, C> Line<T, A, C> {
    fn new(budget: &mut Budget) -> Result<Self> {
        Ok(Self { frames: Vec::new(), buckets: budget.filled(usize::MAX, 1)? })
    }

    #[inline(always)]
    fn bucket(&mut self, hash: usize) -> &mut usize {
        let mask = self.buckets.len() - 1;
        &mut self.buckets[hash & mask]
    }

    #[inline(always)]
    fn holds(&self, hash: usize, state: &T) -> bool {
        let mut index = self.buckets[hash & (self.buckets.len() - 1)];
        while let Some(frame) = self.frames.get(index) {
            if frame.hash == hash && frame.step.state == *state {
                return true;
            }
            index = frame.shadowed;
        }
        false
    }

    #[inline(never)]
    fn contains(&self, state: &T) -> bool {
        self.holds(fixed_hash(state) as usize, state)
    }

    /// Goes on to `step`, unless that would close a cycle.
    #[inline(always)]
    fn push(&mut self, step: Step<T, A, C>, base: usize, budget: &mut Budget) -> Result<bool> {
        let (hash, index) = (fixed_hash(&step.state) as usize, self.frames.len());
        if self.holds(hash, &step.state) {
            return Ok(false);
        }
        if index == self.frames.capacity() {
            self.grow(budget)?;
        }
        let shadowed = core::mem::replace(self.bucket(hash), index);
        self.frames.push(Frame { step, base, hash, shadowed });
        Ok(true)
    }

    /// Keeps the table so sparse that a bucket is nearly always empty, and the branch predictable.
    #[cold]
    fn grow(&mut self, budget: &mut Budget) -> Result<()> {
        budget.reserve(&mut self.frames, 1)?;
        let frames = self.frames.capacity();
        let len = (32 * frames).min(2048).max(frames).next_power_of_two();
        let larger = budget.filled(usize::MAX, len)?;
        budget.free(core::mem::replace(&mut self.buckets, larger));
        for index in 0..self.frames.len() {
            self.frames[index].shadowed =
                core::mem::replace(self.bucket(self.frames[index].hash), index);
        }
        Ok(())
    }

    #[inline(always)]
    fn unwind(&mut self, is_done: impl Fn(&Frame<T, A, C>) -> bool) {
        while let Some(frame) = self.frames.pop_if(|frame| is_done(frame)) {
            *self.bucket(frame.hash) = frame.shadowed;
        }
    }
}
