//! One iteration on many threads.
//!
//! The asking thread sets out alone. Each walker pauses now and then to compare notes with the team, and if a
//! thread is idle, gives it the shallowest of its untried steps. So nothing depends on the shape of the tree.

use alloc::vec::Vec;
use core::hash::Hash;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use core::time::Duration;
use std::sync::{Condvar, Mutex};

use super::current_path::{Step, hash};
use super::lost::LostStates;
use super::options::{Options, Skip};
use super::search::{Objective, PathIn, StepIn, Stop, Walker};
use super::table::{Recall, Skipping, Table, Untried};
use super::threshold::{CutOffs, Threshold};
use crate::cost::Cost;
use crate::engine::question::threads::{StopOnDrop, ThreadMeter};
use crate::engine::question::{CostBounds, Meter, Starts};
use crate::error::Result;
use crate::space::StateSpace;
use crate::stats::Stats;
use crate::stopwatch::Stopwatch;
use crate::store::List;
use crate::store::pool::{self, Helpers, lock};

/// About how long a walker goes between two pauses. A shorter iteration stays on one thread.
const STINT: Duration = Duration::from_micros(200);

/// A table is split into shards of at least this size, each with its own lock.
const SHARD_BYTES: usize = 16 << 10;

/// Keeps neighbouring locks off one another's cache lines.
#[repr(align(128))]
struct Shard<T, A, C>(Mutex<Table<T, A, C>>);

impl<T: Clone + Eq + Hash, A: Clone, C: Cost> Recall<T, A, C> for &[Shard<T, A, C>] {
    fn enter(
        &mut self,
        step @ (_, _, hash): (&Step<T, A, C>, C, usize),
        when: (u64, Skipping),
        meter: &mut Meter,
    ) -> Result<Untried<A>> {
        lock(&self[hash & (self.len() - 1)].0).enter(step, when, meter)
    }
}

/// Answers `find` on threads, each with an `objective` of its own.
pub(super) fn find<S, O>(
    (space, objective): (&S, impl Fn() -> O + Sync),
    options: &Options<O::Cost, impl Skip<S::Action> + Sync>,
    starts: &Starts<S::State>,
    meter: &mut Meter,
) -> Result<Option<PathIn<S, O::Cost>>>
where
    S: StateSpace<State: Send, Action: Send> + Sync,
    O: Objective<S, Cost: Send> + Send,
{
    let shards: Option<Vec<_>> = options.table_bytes.map(|bytes| {
        let count = 1 << (bytes / SHARD_BYTES).clamp(1, 64 * pool::count()).ilog2();
        (0..count).map(|_| Shard(Mutex::new(Table::new(bytes / count, &meter.budget)))).collect()
    });
    let (skip, table) = (&options.skip, shards.as_deref());
    let spares = Mutex::new(Vec::new());
    let walker = |threshold, meter: &mut Meter| {
        let spare = lock(&spares).pop();
        Walker::new((space, spare.unwrap_or_else(&objective), skip, table), threshold, meter)
    };
    let first = Threshold::first(CostBounds::new(options.max_cost)?);
    walker(first, meter)?.deepen(starts, meter, |leader, until, meter| {
        let team = Team::new(leader, until, meter);
        let help = |helpers: &Helpers| {
            let (threshold, mut meter) = {
                let notes = lock(&team.notes);
                (notes.threshold, (&notes.meter as &Meter).for_thread())
            };
            let stop_on_panic = StopOnDrop(&team.is_over);
            let helped = walker(threshold, &mut meter).and_then(|mut walker| {
                team.help(&mut walker, helpers, &mut meter)?;
                lock(&spares).push(walker.judge.objective);
                Ok(())
            });
            helped.unwrap_or_else(|error| team.end(&mut lock(&team.notes), Err(error)));
            core::mem::forget(stop_on_panic);
        };
        pool::with_helpers(&help, |helpers| team.lead(leader, helpers, meter));
        team.disband(leader, meter)
    })
}

/// Steps of one depth, and their ancestors.
struct Task<S: StateSpace, C> {
    ancestors: List<(StepIn<S, C>, C)>,
    steps: List<StepIn<S, C>>,
}

struct Team<S: StateSpace, C> {
    notes: Mutex<Notes<S, C>>,
    /// Wakes the leader when it has no work.
    has_news: Condvar,
    is_over: AtomicBool,
    /// The count of expansions at which the iteration is given up.
    until: u64,
    threads: usize,
}

struct Notes<S: StateSpace, C> {
    /// It has the counts of the whole team, with the expansions that walkers have claimed but not yet made.
    meter: ThreadMeter,
    threshold: Threshold<C>,
    best: Option<PathIn<S, C>>,
    tasks: Vec<Task<S, C>>,
    /// The walkers that have steps.
    busy: usize,
    is_leader_idle: bool,
    /// Why the iteration ended early.
    outcome: Option<Result<Stop>>,
    /// What the helpers that have left noted.
    cut_offs: CutOffs<C>,
    lost: LostStates<S::State, C>,
}

impl<S: StateSpace, C: Cost> Team<S, C> {
    fn new<O: Objective<S, Cost = C>, K, R>(
        leader: &mut Walker<S, O, K, R>,
        until: u64,
        meter: &Meter,
    ) -> Self {
        let notes = Notes {
            meter: meter.for_thread(),
            threshold: leader.judge.threshold,
            best: leader.best.take(),
            tasks: Vec::new(),
            busy: 1,
            is_leader_idle: false,
            outcome: None,
            cut_offs: CutOffs::new(&meter.budget),
            lost: LostStates::new(&meter.budget),
        };
        let (has_news, is_over) = Default::default();
        Self { notes: Mutex::new(notes), has_news, is_over, until, threads: pool::count() }
    }

    /// Ends the iteration early. A goal that is proved the cheapest outweighs an error, and that the budget.
    fn end(&self, notes: &mut Notes<S, C>, outcome: Result<Stop>) {
        if outcome == Ok(Stop::Solved)
            || notes.outcome.as_ref().is_none_or(|it| *it == Ok(Stop::Paused))
        {
            notes.outcome = Some(outcome);
        }
        self.is_over.store(true, Relaxed);
    }

    fn disband<O: Objective<S, Cost = C>, K, R>(
        &self,
        leader: &mut Walker<S, O, K, R>,
        meter: &mut Meter,
    ) -> Result<Stop> {
        let notes = &mut *lock(&self.notes);
        take_counts(&mut meter.stats, &notes.meter.stats);
        let within_limit = meter.settle_states();
        (leader.judge.threshold, leader.best) = (notes.threshold, notes.best.take());
        let stop = notes.outcome.take().unwrap_or(Ok(Stop::Finished))?;
        leader.judge.cut_offs.absorb(&notes.cut_offs)?;
        leader.judge.lost.absorb(&mut notes.lost, meter)?;
        within_limit.map(|()| stop)
    }

    /// Walks, and takes tasks or waits for them, until no thread has a step left.
    fn lead<O, K, R>(&self, walker: &mut Walker<S, O, K, R>, helpers: &Helpers, meter: &mut Meter)
    where
        O: Objective<S, Cost = C>,
        K: Skip<S::Action>,
        R: Recall<S::State, S::Action, C>,
    {
        let _stop = StopOnDrop(&self.is_over);
        while !self.is_over.load(Relaxed) {
            self.work(walker, helpers, meter);
            let mut notes = lock(&self.notes);
            while notes.tasks.is_empty() && notes.busy > 0 && !self.is_over.load(Relaxed) {
                notes.is_leader_idle = true;
                drop(self.has_news.wait_timeout(notes, Duration::from_millis(5)));
                take_counts(&mut meter.stats, &lock(&self.notes).meter.stats);
                let polled = meter.poll();
                notes = lock(&self.notes);
                polled.unwrap_or_else(|error| self.end(&mut notes, Err(error)));
            }
            notes.is_leader_idle = false;
            let Some(task) = notes.take_task() else { return };
            drop(notes);
            self.take_up(task, walker, meter);
        }
    }

    /// Takes tasks for as long as there are any, and hands in its notes.
    fn help<O, K, R>(
        &self,
        walker: &mut Walker<S, O, K, R>,
        helpers: &Helpers,
        meter: &mut Meter,
    ) -> Result<()>
    where
        O: Objective<S, Cost = C>,
        K: Skip<S::Action>,
        R: Recall<S::State, S::Action, C>,
    {
        while let Some(task) = { lock(&self.notes).take_task() } {
            self.take_up(task, walker, meter);
            self.work(walker, helpers, meter);
        }
        let notes = &mut *lock(&self.notes);
        notes.cut_offs.absorb(&walker.judge.cut_offs)?;
        notes.lost.absorb(&mut walker.judge.lost, meter)
    }

    fn take_up<O: Objective<S, Cost = C>, K, R>(
        &self,
        Task { mut ancestors, mut steps }: Task<S, C>,
        Walker { path, .. }: &mut Walker<S, O, K, R>,
        meter: &mut Meter,
    ) {
        path.clear();
        let entered = ancestors.drain(..).try_for_each(|(step, cost)| {
            let hash = hash(&step.state);
            path.lengthen(meter)?;
            path.push(step)?;
            path.frames[path.depth].tried = 1;
            path.frames[path.depth + 1].clear();
            path.enter(cost, hash);
            Ok(())
        });
        let ready = entered.and_then(|()| steps.drain(..).try_for_each(|step| path.push(step)));
        ready.unwrap_or_else(|error| self.end(&mut lock(&self.notes), Err(error)));
    }

    /// Walks until the walker has no step left or the iteration is over. It must have been counted as busy.
    fn work<O, K, R>(&self, walker: &mut Walker<S, O, K, R>, helpers: &Helpers, meter: &mut Meter)
    where
        O: Objective<S, Cost = C>,
        K: Skip<S::Action>,
        R: Recall<S::State, S::Action, C>,
    {
        let stopwatch = Stopwatch::start();
        let elapsed = || stopwatch.map_or(Duration::ZERO, Stopwatch::elapsed);
        let (mut stint, mut split_at, mut notes) = (16, STINT, lock(&self.notes));
        while !self.is_over.load(Relaxed) {
            // Expansions are claimed in advance, so that together the walkers cannot pass the limit.
            take_counts(&mut meter.stats, &notes.meter.stats);
            let (before, began) = (meter.stats, elapsed());
            let claimed = stint.min(meter.limits.expansions - before.expansions);
            notes.meter.stats.expansions += claimed;
            walker.judge.threshold = notes.threshold;
            drop(notes);

            let stop = walker.walk(before.expansions + claimed.max(1), meter);
            let now = elapsed();
            stint = if now - began < STINT { 2 * stint } else { stint.div_ceil(2) }.min(1 << 16);

            notes = lock(&self.notes);
            let team = &mut notes.meter.stats;
            team.expansions -= claimed - (meter.stats.expansions - before.expansions);
            team.states += meter.stats.states.saturating_sub(before.states);
            team.depth = team.depth.max(meter.stats.depth);
            let is_spent = team.expansions >= self.until;
            notes.offer(walker.best.take());
            match stop {
                Ok(Stop::Finished) => break,
                Ok(Stop::Paused) if is_spent => self.end(&mut notes, stop),
                Ok(Stop::Paused)
                    if now >= split_at && notes.busy + notes.tasks.len() < self.threads =>
                {
                    let task = split(walker, meter);
                    // On a very long path, even finding nothing to give takes time.
                    split_at = now + 8 * (elapsed() - now);
                    match task {
                        Ok(None) => {}
                        Ok(Some(task)) => self.post(task, &mut notes, helpers),
                        Err(error) => self.end(&mut notes, Err(error)),
                    }
                }
                Ok(Stop::Paused) => {}
                _ => self.end(&mut notes, stop),
            }
        }
        notes.busy -= 1;
        if notes.is_leader_idle {
            self.has_news.notify_one();
        }
    }

    fn post(&self, task: Task<S, C>, notes: &mut Notes<S, C>, helpers: &Helpers) {
        notes.tasks.push(task);
        if core::mem::take(&mut notes.is_leader_idle) {
            self.has_news.notify_one()
        } else {
            helpers.invite()
        }
    }
}

impl<S: StateSpace, C: Cost> Notes<S, C> {
    fn take_task(&mut self) -> Option<Task<S, C>> {
        self.tasks.pop().inspect(|_| self.busy += 1)
    }

    /// Keeps a path if it is the cheapest so far.
    fn offer(&mut self, path: Option<PathIn<S, C>>) {
        let bounds = &mut self.threshold.bounds;
        if let Some(path) = path.filter(|it| bounds.to_beat.is_none_or(|best| it.cost() < best)) {
            bounds.beat(path.cost());
            self.best = Some(path);
        }
    }
}

/// Takes the later half of a walker's shallowest untried steps. Those of its last expansion stay.
fn split<S: StateSpace, O: Objective<S>, K, R>(
    walker: &mut Walker<S, O, K, R>,
    meter: &mut Meter,
) -> Result<Option<Task<S, O::Cost>>>
where
    K: Skip<S::Action>,
    R: Recall<S::State, S::Action, O::Cost>,
{
    for depth in 0..walker.path.depth {
        let count = walker.sift(depth, meter)?.div_ceil(2);
        if count == 0 {
            continue;
        }
        let (mut ancestors, mut steps) = (List::new(&meter.budget), List::new(&meter.budget));
        for (step, frame) in walker.path.steps(depth).zip(walker.path.frames.iter()) {
            ancestors.push_owning((step, frame.cost), |it| it.0.owned_bytes())?;
        }
        let own = &mut walker.path.frames[depth].steps;
        own.drain(own.len() - count..)
            .try_for_each(|it| steps.push_owning(it, Step::owned_bytes))?;
        return Ok(Some(Task { ancestors, steps }));
    }
    Ok(None)
}

fn take_counts(own: &mut Stats, team: &Stats) {
    (own.states, own.expansions, own.depth) = (team.states, team.expansions, team.depth);
}
