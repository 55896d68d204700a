//! The loop: depth first within a [threshold](super::threshold), which then rises.

use core::mem::replace;

use super::current_path::{CurrentPath, Frame, PricedStep, hash, holds};
use super::lost::LostStates;
use super::options::{Options, Skip};
use super::table::{Entrance, Recall, Skipping, TranspositionTable, Untried};
use super::threshold::{CutOffs, Schedule, Threshold};
use crate::answer::{Path, PathBuilder, PathOf};
use crate::cost::Cost;
use crate::engine::question::{
    CostBounds, Meter, Overflow, Starts, overflow, priority, valid_cost, valid_estimate,
};
use crate::error::Result;
use crate::space::{StateSpace, Weighted};
use crate::store::{Account, Charge, Nodes, Record};
use crate::visited::Hashed;

/// What a deepening search is looking for.
pub(super) trait Objective<S: Weighted> {
    fn estimate(&mut self, state: &S::State) -> S::Cost;
    fn is_goal(&mut self, state: &S::State) -> bool;
}

pub(super) type StepIn<S> =
    PricedStep<<S as StateSpace>::State, <S as StateSpace>::Action, <S as Weighted>::Cost>;
type FrameIn<S> = Frame<<S as StateSpace>::State, <S as StateSpace>::Action, <S as Weighted>::Cost>;

/// Why a walk has stopped.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stop {
    /// It has counted as many expansions as it was allowed.
    Paused,
    /// No step is left.
    Finished,
    /// It has a goal that none can be cheaper than.
    Solved,
}

/// One thread's walk. `K` tells which moves to skip, and `R` is its way into the table.
pub(super) struct Walker<'a, S: Weighted, O, K, R> {
    skip: &'a K,
    table: Option<R>,
    pub(super) path: CurrentPath<S::State, S::Action, S::Cost>,
    pub(super) pruner: Pruner<'a, S, O>,
    /// The cheapest path to a goal so far.
    pub(super) best: Option<PathOf<S>>,
}

/// A state whose successors are to be listed, and the cost of the path to it.
struct Expansion<'a, T, C> {
    state: &'a T,
    so_far: C,
    /// The state before it. A move there is by far the commonest cycle, and the cheapest to see.
    back: &'a T,
}

/// Tells which steps to follow, and notes those that it turns away.
pub(super) struct Pruner<'a, S: Weighted, O> {
    space: &'a S,
    pub(super) objective: O,
    pub(super) threshold: Threshold<S::Cost>,
    pub(super) cut_offs: CutOffs<S::Cost>,
    pub(super) lost: LostStates<S::State, S::Cost>,
}

impl<S: Weighted, O: Objective<S>> Pruner<'_, S, O> {
    /// The cost of a step after the path with these frames and buckets, if it is within the threshold.
    #[inline(always)]
    fn admit(
        &mut self,
        frames: &[FrameIn<S>],
        buckets: &[usize],
        PricedStep { state, price, estimate, .. }: &StepIn<S>,
        meter: &mut Meter,
    ) -> Result<Option<S::Cost>> {
        let (so_far, price) =
            (frames.last().map_or(S::Cost::ZERO, |it| it.cost), valid_cost(*price)?);
        let Some(estimate) = valid_estimate(*estimate)? else { return Ok(None) };
        let is_cycle = move || holds(frames, buckets, hash(state), state);
        let Some(cost) = so_far.checked_add(price) else {
            let overflow = Overflow::new(so_far, price, estimate);
            if self.threshold.bounds.is_in_doubt(overflow, None) && !is_cycle() {
                self.lost.add(state.clone(), overflow, meter)?;
            }
            return Ok(None);
        };
        let is_within =
            self.cut_offs.admits(&self.threshold, cost, priority(cost, estimate), is_cycle);
        Ok(is_within.then_some(cost))
    }

    /// Whether a step is so plainly cut off that it need not be kept for [`admit`](Self::admit).
    #[inline(always)]
    fn passes_over(&mut self, so_far: S::Cost, price: S::Cost, estimate: S::Cost) -> bool {
        let priority = so_far.checked_add(price).and_then(|cost| cost.checked_add(estimate));
        price.is_valid()
            && estimate.is_valid()
            && priority.is_some_and(|it| self.cut_offs.passes_over(&self.threshold, it))
    }

    /// Lists the successors of a state in `frame`, other than the way back and by moves that `is_skipped`.
    ///
    /// The space's loop is inlined and unrolled only round a small closure. So all that is rare is left to `admit`,
    /// or to one cold call.
    #[inline(always)]
    fn expand(
        &mut self,
        Expansion { state, back, so_far }: Expansion<S::State, S::Cost>,
        is_skipped: impl Fn(&S::Action) -> bool,
        frame: &mut FrameIn<S>,
        charge: &mut Charge,
        meter: &mut Meter,
    ) -> Result<()> {
        #[cold]
        #[inline(never)]
        fn call<S>(tend: &mut dyn FnMut(&mut S, u64) -> bool, frame: &mut S, moves: u64) -> bool {
            tend(frame, moves)
        }

        let (mut moves, mut outcome) = (0, Ok(()));
        let tend = &mut |frame: &mut FrameIn<S>, moves| {
            if outcome.is_ok() {
                outcome = meter
                    .check_uncounted_moves(moves)
                    .and_then(|()| frame.make_room(state, charge));
            }
            outcome.is_ok()
        };
        let (space, count) = (self.space, &mut moves);
        let listed = space.successors_while(
            state,
            #[inline(always)]
            move |action, next| {
                let is_due = *count % 1024 == 1023 || frame.steps.len() == frame.steps.capacity();
                if is_due && !call(tend, frame, *count) {
                    return false;
                }
                *count += 1;
                if is_skipped(&action) {
                    return true;
                }
                let price = space.cost(state, &action, &next);
                if price.is_valid() && next == *back {
                    return true;
                }
                let estimate = self.objective.estimate(&next);
                let steps = &mut frame.steps;
                if !self.passes_over(so_far, price, estimate) && steps.len() < steps.capacity() {
                    steps.push(PricedStep { action: Some(action), state: next, price, estimate });
                }
                true
            },
        );
        listed.and(outcome)?;
        meter.count_states(moves)
    }
}

/// Answers `find` on one thread.
pub(super) fn find<S: Weighted>(
    space: &S,
    objective: impl Objective<S>,
    options: &Options<S::Cost, impl Skip<S::Action>>,
    starts: &Starts<S::State>,
    meter: &mut Meter,
) -> Result<Option<PathOf<S>>> {
    let table = options.table_bytes.map(|bytes| TranspositionTable::new(bytes, &meter.budget));
    let walker = Walker::new(space, objective, &options.skip, table, meter)?;
    walker.deepen(starts, CostBounds::new(options.max_cost)?, meter, Walker::walk)
}

impl<'a, S, O, K, R> Walker<'a, S, O, K, R>
where
    S: Weighted,
    O: Objective<S>,
    K: Skip<S::Action>,
    R: Recall<S::State, S::Action, S::Cost>,
{
    pub(super) fn new(
        space: &'a S,
        objective: O,
        skip: &'a K,
        table: Option<R>,
        meter: &mut Meter,
    ) -> Result<Self> {
        let threshold = Threshold::first(CostBounds::NONE);
        let (cut_offs, lost) = (CutOffs::new(&meter.budget), LostStates::new(&meter.budget));
        let pruner = Pruner { space, objective, threshold, cut_offs, lost };
        Ok(Self { skip, table, path: CurrentPath::new(meter)?, pruner, best: None })
    }

    /// Runs iterations until there is an answer. `iterate` does what [`walk`](Self::walk) does.
    pub(super) fn deepen(
        mut self,
        given: &Starts<S::State>,
        bounds: CostBounds<S::Cost>,
        meter: &mut Meter,
        mut iterate: impl FnMut(&mut Self, u64, &mut Meter) -> Result<Stop>,
    ) -> Result<Option<PathOf<S>>> {
        let (mut starts, set) = (Nodes::new(&meter.budget), &mut Hashed::new());
        given.each(self.pruner.space, |start| {
            meter.tick()?;
            meter.number(self.pruner.space, set, &mut starts, start, (), None).map(drop)
        })?;
        self.pruner.threshold.bounds = bounds;
        let mut schedule = Schedule::new();
        loop {
            let before = meter.stats.expansions;
            self.begin_iteration(&starts, meter)?;
            let until = before.saturating_add(self.pruner.threshold.budget);
            let stop = iterate(&mut self, until, meter)?;
            let cut_offs = replace(&mut self.pruner.cut_offs, CutOffs::new(&meter.budget));
            let work = meter.stats.expansions - before;
            match stop {
                Stop::Paused => schedule.lower(&mut self.pruner.threshold),
                Stop::Finished if schedule.raise(&mut self.pruner.threshold, cut_offs, work) => {}
                _ => break,
            }
        }
        let best = self.best.take();
        self.rule_out_overflow(bounds, best.as_ref().map(Path::cost), &starts, meter)?;
        Ok(best)
    }

    fn begin_iteration(&mut self, starts: &Nodes<S::State, ()>, meter: &mut Meter) -> Result<()> {
        self.path.clear();
        for Record { item: start, .. } in starts.records() {
            meter.tick()?;
            let (price, estimate) = (S::Cost::ZERO, self.pruner.objective.estimate(start));
            if !self.pruner.passes_over(price, price, estimate) {
                self.path.push(PricedStep {
                    action: None,
                    state: start.clone(),
                    price,
                    estimate,
                })?;
            }
        }
        Ok(())
    }

    /// Goes on with the iteration, until the meter has counted `until` expansions at most, but at least one more.
    #[inline(never)]
    pub(super) fn walk(&mut self, until: u64, meter: &mut Meter) -> Result<Stop> {
        loop {
            let CurrentPath { frames, depth, buckets, charge } = &mut self.path;
            let (above, [frame, below, ..]) = frames.split_at_mut(*depth) else {
                self.path.lengthen(meter)?;
                continue;
            };
            let Some(step @ PricedStep { action, state, .. }) = frame.steps.get(frame.tried) else {
                if self.path.leave() {
                    continue;
                }
                return Ok(Stop::Finished);
            };
            meter.pace(frame.tried)?;
            frame.tried += 1;
            let Some(cost) = self.pruner.admit(above, buckets, step, meter)? else { continue };
            let hash = hash(state);
            if holds(above, buckets, hash, state) {
                continue;
            }
            if above.len() > meter.stats.depth {
                meter.stats.depth = above.len();
            }
            if !self.pruner.lost.is_empty() {
                self.pruner.lost.note_reached(state, cost);
            }
            if self.pruner.objective.is_goal(state) {
                if self.reach_goal(cost, meter)? {
                    return Ok(Stop::Solved);
                }
                continue;
            }
            let mut tried_after = None;
            if let Some(table) = &mut self.table {
                let skipping = match K::SKIPS {
                    false => Skipping::No,
                    true if above.last().is_some_and(|it| cost <= it.cost) => {
                        Skipping::AfterFreeMove
                    }
                    true => Skipping::Yes,
                };
                let iteration = self.pruner.threshold.iteration;
                match table.enter(Entrance { step, cost, hash, iteration, skipping }, meter)? {
                    Untried::All => {}
                    Untried::None => continue,
                    Untried::SkippedAfter(action) => tried_after = Some(action),
                }
            }

            meter.count_expansion()?;
            let (skip, tried_after) = (self.skip, &tried_after);
            let is_skipped = move |next: &S::Action| {
                action.as_ref().is_some_and(|last| skip.skips(last, next))
                    || K::SKIPS
                        && tried_after.as_ref().is_some_and(|other| !skip.skips(other, next))
            };
            let back = above.last().map_or(state, |frame| &frame.current().state);
            below.clear();
            let expansion = Expansion { state, so_far: cost, back };
            self.pruner.expand(expansion, is_skipped, below, charge, meter)?;
            below.weigh(charge)?;
            if !below.steps.is_empty() {
                self.path.enter(cost, hash);
            }
            if meter.stats.expansions >= until {
                return Ok(Stop::Paused);
            }
        }
    }

    /// Drops the untried steps at this depth that are not within the threshold, and tells how many are left.
    #[inline(never)]
    pub(super) fn sift(&mut self, depth: usize, meter: &mut Meter) -> Result<usize> {
        let (above, rest) = self.path.frames.split_at_mut(depth);
        let Frame { steps, tried, .. } = &mut rest[0];
        let mut kept = *tried;
        for index in *tried..steps.len() {
            meter.pace(index)?;
            if self.pruner.admit(above, &self.path.buckets, &steps[index], meter)?.is_some() {
                steps.swap(kept, index);
                kept += 1;
            }
        }
        steps.truncate(kept);
        Ok(kept - *tried)
    }

    /// Keeps the path to the step that was just tried, and tells whether no goal can be cheaper.
    #[cold]
    fn reach_goal(&mut self, cost: S::Cost, meter: &mut Meter) -> Result<bool> {
        self.best = None;
        let steps = self.path.steps(self.path.depth + 1).map(|it| (it.action, it.state));
        self.best = Some(PathBuilder::complete(self.pruner.space, steps, meter)?.with_cost(cost));
        self.pruner.threshold.bounds.beat(cost);
        if cost > self.pruner.threshold.floor {
            return Ok(false);
        }
        // A bad cost among the moves beside the path could hide a cheaper one.
        (0..=self.path.depth).try_for_each(|depth| self.sift(depth, meter).map(drop)).map(|()| true)
    }

    /// Fails if a path whose cost overflowed might lead to a better answer.
    ///
    /// It cannot if its last state is also reached more cheaply. That may have happened before the
    /// overflow was seen, or on another thread, so in case of doubt the last iteration is repeated in full.
    fn rule_out_overflow(
        &mut self,
        bounds: CostBounds<S::Cost>,
        answer: Option<S::Cost>,
        starts: &Nodes<S::State, ()>,
        meter: &mut Meter,
    ) -> Result<()> {
        if !self.pruner.lost.cast_doubt(&bounds, answer) {
            return Ok(());
        }
        let last = self.pruner.threshold;
        let now = answer.unwrap_or(last.now);
        let again = Threshold { bounds, now, floor: now, iteration: last.iteration + 1, ..last };
        self.pruner.threshold = again;
        self.begin_iteration(starts, meter)?;
        while self.walk(u64::MAX, meter)? == Stop::Solved {
            self.pruner.threshold = again;
        }
        if self.pruner.lost.cast_doubt(&bounds, answer) { Err(overflow()) } else { Ok(()) }
    }
}
