//! The loop: depth first within a [threshold](super::threshold), which then rises.

use core::mem::replace;

use super::current_path::{CurrentPath, Step, hash};
use super::lost::LostStates;
use super::table::{Recall, Skipping, Table, Untried};
use super::threshold::{CutOffs, Schedule, Threshold};
use crate::answer::{Path, PathBuilder};
use crate::cost::Cost;
use crate::engine::support::{
    CostBounds, Meter, Overflow, Starts, overflow, priority, valid_cost, valid_estimate,
};
use crate::error::{Error, Result};
use crate::space::StateSpace;
use crate::store::{List, Nodes, owned_bytes};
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
pub(super) type StepIn<S, C> = Step<<S as StateSpace>::State, <S as StateSpace>::Action, C>;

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
    pub(super) space: &'a S,
    pub(super) objective: O,
    pub(super) skip: Option<&'a K>,
    pub(super) table: Option<R>,
    pub(super) threshold: Threshold<O::Cost>,
    pub(super) path: CurrentPath<S::State, S::Action>,
    /// The steps that have not been tried, the next on top. They are in order of depth.
    pub(super) pending: List<StepIn<S, O::Cost>>,
    pub(super) cut_offs: CutOffs<O::Cost>,
    pub(super) lost: LostStates<S::State, O::Cost>,
    /// The cheapest path to a goal so far.
    pub(super) best: Option<PathIn<S, O::Cost>>,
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
        let (path, pending) = (CurrentPath::new(meter)?, List::new(&meter.budget));
        let (cut_offs, lost) = (CutOffs::new(&meter.budget), LostStates::new(&meter.budget));
        Ok(Self {
            space,
            objective,
            skip,
            table,
            threshold,
            path,
            pending,
            cut_offs,
            lost,
            best: None,
        })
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
        let (mut schedule, bounds) = (Schedule::new(), self.threshold.bounds);
        loop {
            let before = meter.stats.expansions;
            self.begin_iteration(&starts, meter)?;
            let until = before.saturating_add(self.threshold.budget);
            let stop = iterate(&mut self, until, meter)?;
            let cut_offs = replace(&mut self.cut_offs, CutOffs::new(&meter.budget));
            let work = meter.stats.expansions - before;
            match stop {
                Stop::Paused => schedule.lower(&mut self.threshold),
                Stop::Finished if schedule.raise(&mut self.threshold, cut_offs, work) => {}
                _ => break,
            }
        }
        let best = self.best.take();
        self.rule_out_overflow((bounds, best.as_ref().map(Path::cost)), &starts, meter)?;
        Ok(best)
    }

    fn begin_iteration(&mut self, starts: &Nodes<S::State, ()>, meter: &mut Meter) -> Result<()> {
        self.pending.clear();
        for state in starts.records().iter().rev().map(|start| &start.item) {
            meter.tick()?;
            let Some(estimate) = valid_estimate(self.objective.estimate(state))? else { continue };
            let cost = O::Cost::ZERO;
            if self.cut_offs.admits(&self.threshold, (cost, estimate), || false)? {
                let start =
                    Step { state: state.clone(), action: None, cost, is_free: false, depth: 0 };
                self.pending.push_owning(start, |it| owned_bytes(&it.state))?;
            }
        }
        Ok(())
    }

    /// Goes on with the iteration, until the meter has counted `until` expansions at most.
    #[inline(never)]
    pub(super) fn walk(&mut self, until: u64, meter: &mut Meter) -> Result<Stop> {
        let mut first = None;
        while let Some(step) = first.take().or_else(|| self.pending.pop()) {
            if meter.stats.expansions >= until {
                self.pending.push_owning(step, |it| owned_bytes(&it.state))?;
                return Ok(Stop::Paused);
            }
            let hash = hash(&step.state);
            if self.path.holds(step.depth, hash, &step.state) {
                continue;
            }
            if step.depth > meter.stats.depth {
                meter.stats.depth = step.depth;
            }
            if !self.lost.is_empty() {
                self.lost.note_reached(&step.state.clone(), step.cost);
            }
            if self.objective.is_goal(&step.state) {
                if self.reach_goal(step, meter)? {
                    return Ok(Stop::Solved);
                }
                continue;
            }
            let mut tried_after = None;
            if let Some(table) = &mut self.table {
                let skipping = match self.skip {
                    None => Skipping::No,
                    Some(_) if step.is_free => Skipping::AfterFreeMove,
                    Some(_) => Skipping::Yes,
                };
                match table.enter((&step, hash), (self.threshold.iteration, skipping), meter)? {
                    Untried::All => {}
                    Untried::None => continue,
                    Untried::SkippedAfter(action) => tried_after = Some(action),
                }
            }
            meter.count_expansion()?;
            first = self.expand(&step, tried_after.as_ref(), meter)?;
            if first.is_some() {
                self.path.enter((step.action, step.state), (step.depth, hash), meter)?;
            }
        }
        Ok(Stop::Finished)
    }

    /// Of the successors within the threshold, gives the first and leaves the others pending in order. The moves
    /// that may follow `tried_after` have been tried already.
    #[inline(always)]
    fn expand(
        &mut self,
        step: &StepIn<S, O::Cost>,
        tried_after: Option<&S::Action>,
        meter: &mut Meter,
    ) -> Result<Option<StepIn<S, O::Cost>>> {
        let Self { space, objective, skip, threshold, path, pending, cut_offs, lost, .. } = self;
        let &Step { state: ref from, action: ref last, cost: so_far, depth, .. } = step;
        let (mut first, mut generated, older) = (None, 0, pending.len());
        let parent = path.parent(depth).unwrap_or(from);
        meter.each_uncounted_move(
            *space,
            from,
            #[inline(always)]
            |meter, action, state| {
                if let Some(skip) = skip
                    && (last.as_ref().is_some_and(|last| skip(last, &action))
                        || tried_after.is_some_and(|other| !skip(other, &action)))
                {
                    return Ok(());
                }
                generated += 1;
                let step = valid_cost(objective.cost(from, &action, &state))?;
                // The way back is by far the commonest cycle, and the cheapest to see.
                if state == *parent {
                    return Ok(());
                }
                let is_cycle = || state == *from || path.holds(depth, hash(&state), &state);
                let Some(estimate) = valid_estimate(objective.estimate(&state))? else {
                    return Ok(());
                };
                let Some(cost) = so_far.checked_add(step) else {
                    let overflow = Overflow::new(so_far, step, estimate);
                    let matters = threshold.bounds.is_in_doubt(overflow, None) && !is_cycle();
                    return if matters { lost.add(state, overflow, meter) } else { Ok(()) };
                };
                if cut_offs.admits(threshold, (cost, priority(cost, estimate)), is_cycle)? {
                    let is_free = cost <= so_far;
                    let step =
                        Step { state, action: Some(action), cost, is_free, depth: depth + 1 };
                    match first {
                        None => first = Some(step),
                        Some(_) => pending.push_owning(step, |it| owned_bytes(&it.state))?,
                    }
                }
                Ok::<_, Error>(())
            },
        )?;
        pending[older..].reverse();
        meter.count_states(generated).map(|()| first)
    }

    /// Keeps the path to a goal if it is the cheapest so far, and tells whether none can be cheaper.
    #[cold]
    fn reach_goal(&mut self, goal: StepIn<S, O::Cost>, meter: &mut Meter) -> Result<bool> {
        if self.threshold.bounds.to_beat.is_some_and(|best| best <= goal.cost) {
            return Ok(false);
        }
        self.best = None;
        let steps = self.path.ancestors(goal.depth).chain([(goal.action, goal.state)]);
        self.best = Some(PathBuilder::collect(steps, meter)?.with_cost(goal.cost));
        self.threshold.bounds.beat(goal.cost);
        Ok(goal.cost <= self.threshold.floor)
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
        if self.lost.cast_doubt(&bounds, answer) {
            let (now, iteration) =
                (answer.unwrap_or(self.threshold.now), self.threshold.iteration + 1);
            let again = Threshold { bounds, now, floor: now, iteration, ..self.threshold };
            self.threshold = again;
            self.begin_iteration(starts, meter)?;
            while self.walk(u64::MAX, meter)? == Stop::Solved {
                self.threshold = again;
            }
            if self.lost.cast_doubt(&bounds, answer) {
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
