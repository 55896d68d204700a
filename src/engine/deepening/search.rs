//! The loop: depth first within a [threshold](super::threshold), which then rises.

use core::mem::replace;

use super::current_path::{CurrentPath, Frame, Step, hash, holds};
use super::lost::LostStates;
use super::table::{Recall, Skipping, Table, Untried};
use super::threshold::{CutOffs, Schedule, Threshold};
use crate::answer::{Path, PathBuilder};
use crate::cost::Cost;
use crate::engine::support::{
    CostBounds, Meter, Overflow, Starts, overflow, priority, valid_cost, valid_estimate,
};
use crate::error::Result;
use crate::space::StateSpace;
use crate::store::{Account, Nodes};
use crate::visited::Hashed;

/// What a deepening search is looking for.
pub(super) trait Objective<S: StateSpace> {
    type Cost: Cost;
    fn cost(&self, from: &S::State, action: &S::Action, to: &S::State) -> Self::Cost;
    fn estimate(&mut self, state: &S::State) -> Self::Cost;
    fn is_goal(&mut self, state: &S::State) -> bool;
}

/// The type of the closure of `skip_after` until one is given.
pub(super) type NoSkip<S> = fn(&<S as StateSpace>::Action, &<S as StateSpace>::Action) -> bool;

/// The options of both engines.
pub(super) struct Options<C, K> {
    pub(super) max_cost: Option<C>,
    pub(super) table_bytes: Option<usize>,
    pub(super) skip: Option<K>,
}

impl<C, K> Options<C, K> {
    pub(super) const NONE: Self = Self { max_cost: None, table_bytes: None, skip: None };
}

pub(super) type PathIn<S, C> = Path<<S as StateSpace>::State, <S as StateSpace>::Action, C>;
pub(super) type StepIn<S> = Step<<S as StateSpace>::State, <S as StateSpace>::Action>;
type FrameIn<S, C> = Frame<<S as StateSpace>::State, <S as StateSpace>::Action, C>;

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
pub(super) struct Walker<'a, S: StateSpace, O: Objective<S>, K, R> {
    space: &'a S,
    skip: Option<&'a K>,
    table: Option<R>,
    pub(super) path: CurrentPath<S::State, S::Action, O::Cost>,
    pub(super) judge: Judge<S, O>,
    /// The cheapest path to a goal so far.
    pub(super) best: Option<PathIn<S, O::Cost>>,
}

/// Tells which steps to follow, and notes those that it turns away.
pub(super) struct Judge<S: StateSpace, O: Objective<S>> {
    pub(super) objective: O,
    pub(super) threshold: Threshold<O::Cost>,
    pub(super) cut_offs: CutOffs<O::Cost>,
    pub(super) lost: LostStates<S::State, O::Cost>,
}

impl<S: StateSpace, O: Objective<S>> Judge<S, O> {
    /// The first of the steps from `first` on that is within the threshold, and its cost. They come after the
    /// path with these frames and buckets.
    #[inline(always)]
    fn next_within(
        &mut self,
        path @ (frames, _): (&[FrameIn<S, O::Cost>], &[usize]),
        (steps, first): (&[StepIn<S>], usize),
        meter: &mut Meter,
    ) -> Result<Option<(usize, O::Cost)>> {
        if first >= steps.len() {
            return Ok(None);
        }
        let from = frames.last().map(|frame| (&frame.current().1, frame.cost));
        let back = frames.get(frames.len().wrapping_sub(2)).map(|frame| &frame.current().1);
        for (index, (action, state)) in (first..).zip(&steps[first..]) {
            meter.pace(index)?;
            let (so_far, step) = match (from, action) {
                (Some((from, cost)), Some(action)) => {
                    (cost, valid_cost(self.objective.cost(from, action, state))?)
                }
                _ => (O::Cost::ZERO, O::Cost::ZERO),
            };
            // The way back is by far the commonest cycle, and the cheapest to see.
            if back == Some(state) {
                continue;
            }
            let is_cycle = move || holds(path, (hash(state), state));
            let Some(estimate) = valid_estimate(self.objective.estimate(state))? else { continue };
            let Some(cost) = so_far.checked_add(step) else {
                let overflow = Overflow::new(so_far, step, estimate);
                if self.threshold.bounds.is_in_doubt(overflow, None) && !is_cycle() {
                    self.lost.add(state.clone(), overflow, meter)?;
                }
                continue;
            };
            if self.cut_offs.admits(&self.threshold, (cost, priority(cost, estimate)), is_cycle)? {
                return Ok(Some((index, cost)));
            }
        }
        Ok(None)
    }
}

/// Answers `find` on one thread.
pub(super) fn find<S: StateSpace, O: Objective<S>>(
    (space, objective): (&S, O),
    options: &Options<O::Cost, impl Fn(&S::Action, &S::Action) -> bool>,
    starts: &Starts<S::State>,
    meter: &mut Meter,
) -> Result<Option<PathIn<S, O::Cost>>> {
    let table = options.table_bytes.map(|bytes| Table::new(bytes, &meter.budget));
    let threshold = Threshold::first(CostBounds::new(options.max_cost)?);
    Walker::new((space, objective, options.skip.as_ref(), table), threshold, meter)?.deepen(
        starts,
        meter,
        Walker::walk,
    )
}

impl<'a, S, O, K, R> Walker<'a, S, O, K, R>
where
    S: StateSpace,
    O: Objective<S>,
    K: Fn(&S::Action, &S::Action) -> bool,
    R: Recall<S::State, S::Action, O::Cost>,
{
    pub(super) fn new(
        (space, objective, skip, table): (&'a S, O, Option<&'a K>, Option<R>),
        threshold: Threshold<O::Cost>,
        meter: &mut Meter,
    ) -> Result<Self> {
        let (cut_offs, lost) = (CutOffs::new(&meter.budget), LostStates::new(&meter.budget));
        let judge = Judge { objective, threshold, cut_offs, lost };
        Ok(Self { space, skip, table, path: CurrentPath::new(meter)?, judge, best: None })
    }

    /// Runs iterations until there is an answer. `iterate` does what [`walk`](Self::walk) does.
    pub(super) fn deepen(
        mut self,
        given: &Starts<S::State>,
        meter: &mut Meter,
        mut iterate: impl FnMut(&mut Self, u64, &mut Meter) -> Result<Stop>,
    ) -> Result<Option<PathIn<S, O::Cost>>> {
        let (mut starts, set) = (Nodes::new(&meter.budget), &mut Hashed::new());
        given.each(self.space, |start| {
            meter.tick()?;
            meter.number((self.space, set), &mut starts, (start, ()), None).map(drop)
        })?;
        let (mut schedule, bounds) = (Schedule::new(), self.judge.threshold.bounds);
        loop {
            let before = meter.stats.expansions;
            self.begin_iteration(&starts, meter)?;
            let until = before.saturating_add(self.judge.threshold.budget);
            let stop = iterate(&mut self, until, meter)?;
            let cut_offs = replace(&mut self.judge.cut_offs, CutOffs::new(&meter.budget));
            let work = meter.stats.expansions - before;
            match stop {
                Stop::Paused => schedule.lower(&mut self.judge.threshold),
                Stop::Finished if schedule.raise(&mut self.judge.threshold, cut_offs, work) => {}
                _ => break,
            }
        }
        let best = self.best.take();
        self.rule_out_overflow((bounds, best.as_ref().map(Path::cost)), &starts, meter)?;
        Ok(best)
    }

    fn begin_iteration(&mut self, starts: &Nodes<S::State, ()>, meter: &mut Meter) -> Result<()> {
        self.path.clear();
        starts.records().iter().try_for_each(|start| {
            meter.tick()?;
            self.path.push((None, start.item.clone()))
        })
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
            let untried = (&frame.steps[..], frame.tried);
            let Some((index, cost)) = self.judge.next_within((above, buckets), untried, meter)?
            else {
                frame.tried = frame.steps.len();
                if self.path.leave() {
                    continue;
                }
                return Ok(Stop::Finished);
            };
            frame.tried = index + 1;
            let step @ (action, state) = &frame.steps[index];
            let hash = hash(state);
            if holds((above, buckets), (hash, state)) {
                continue;
            }
            if above.len() > meter.stats.depth {
                meter.stats.depth = above.len();
            }
            if !self.judge.lost.is_empty() {
                self.judge.lost.note_reached(state, cost);
            }
            if self.judge.objective.is_goal(state) {
                if self.reach_goal(cost, meter)? {
                    return Ok(Stop::Solved);
                }
                continue;
            }
            let mut tried_after = None;
            if let Some(table) = &mut self.table {
                let skipping = match self.skip {
                    None => Skipping::No,
                    Some(_) if above.last().is_some_and(|it| cost <= it.cost) => {
                        Skipping::AfterFreeMove
                    }
                    Some(_) => Skipping::Yes,
                };
                match table.enter(
                    (step, cost, hash),
                    (self.judge.threshold.iteration, skipping),
                    meter,
                )? {
                    Untried::All => {}
                    Untried::None => continue,
                    Untried::SkippedAfter(action) => tried_after = Some(action),
                }
            }

            meter.count_expansion()?;
            below.fill((self.space, state), charge, meter)?;
            if let Some(skip) = self.skip {
                below.steps.retain(|(next, _)| {
                    let is_skipped = |last| next.as_ref().is_some_and(|next| skip(last, next));
                    !action.as_ref().is_some_and(is_skipped)
                        && tried_after.as_ref().is_none_or(is_skipped)
                });
            }
            meter.count_states(below.steps.len() as u64)?;
            self.path.enter(cost, hash);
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
        let (path, mut kept, mut next) = ((&*above, &self.path.buckets[..]), *tried, *tried);
        while let Some((index, _)) = self.judge.next_within(path, (steps, next), meter)? {
            steps.swap(kept, index);
            (kept, next) = (kept + 1, index + 1);
        }
        steps.truncate(kept);
        Ok(kept - *tried)
    }

    /// Keeps the path to the step that was just tried, and tells whether no goal can be cheaper.
    #[cold]
    fn reach_goal(&mut self, cost: O::Cost, meter: &mut Meter) -> Result<bool> {
        self.best = None;
        self.best = Some(
            PathBuilder::collect(self.path.steps(self.path.depth + 1), meter)?.with_cost(cost),
        );
        self.judge.threshold.bounds.beat(cost);
        if cost > self.judge.threshold.floor {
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
        (bounds, answer): (CostBounds<O::Cost>, Option<O::Cost>),
        starts: &Nodes<S::State, ()>,
        meter: &mut Meter,
    ) -> Result<()> {
        if self.judge.lost.cast_doubt(&bounds, answer) {
            let (now, iteration) =
                (answer.unwrap_or(self.judge.threshold.now), self.judge.threshold.iteration + 1);
            let again = Threshold { bounds, now, floor: now, iteration, ..self.judge.threshold };
            self.judge.threshold = again;
            self.begin_iteration(starts, meter)?;
            while self.walk(u64::MAX, meter)? == Stop::Solved {
                self.judge.threshold = again;
            }
            if self.judge.lost.cast_doubt(&bounds, answer) {
                return Err(overflow());
            }
        }
        Ok(())
    }
}

/// Writes the options that both engines have, inside an `impl` for either.
///
/// The arguments are the engine's type with `L` for another closure and with threads, and its fields other than
/// `options`.
macro_rules! deepening_options {
    ($engine:ident, $skipping:ty, $parallel:ty, { $($field:ident),* }) => {
        /// Remembers states in a table of at most about this many bytes, with what the states own, and does not
        /// search on from one that was reached as cheaply before. The table keeps whole states, so the answer is
        /// exact whatever its size. Threads share it.
        ///
        /// Use it where many routes lead to one state. It counts towards a memory limit, and takes its memory
        /// only as it fills.
        pub fn transpositions(mut self, bytes: usize) -> Self {
            self.options.table_bytes = Some(bytes);
            self
        }

        /// Never makes the move `next` straight after `previous` if `is_redundant(previous, next)`: such as a
        /// second turn of one face of a cube, or two moves that commute in one of their two orders. It replaces an
        /// earlier closure.
        ///
        /// You promise that if a goal can be reached, then one of the cheapest paths to a goal that repeat no
        /// state has no such pair. The answer is then exact, with [`transpositions`](Self::transpositions) too.
        pub fn skip_after<L: Fn(&S::Action, &S::Action) -> bool>(self, is_redundant: L) -> $skipping {
            let Options { max_cost, table_bytes, .. } = self.options;
            let options = Options { max_cost, table_bytes, skip: Some(is_redundant) };
            $engine { options, $($field: self.$field),* }
        }

        /// Shares each long iteration among the threads of rayon's current pool that are free. The cost is the same
        /// as on one thread, though the path and the amount of work may vary. Closures must then be `Sync`.
        ///
        /// Needs the `parallel` feature.
        #[cfg(feature = "parallel")]
        pub fn parallel(self) -> $parallel {
            $engine { options: self.options, $($field: self.$field),* }
        }
    };
}
pub(super) use deepening_options;
