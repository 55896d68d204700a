//! One iteration on many threads.
//!
//! The asking thread sets out alone. Each walker pauses now and then to compare notes with the team, and if a
//! thread is idle, gives it the shallowest of its untried steps. So nothing depends on the shape of the tree.

use alloc::vec::Vec;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use core::time::Duration;
use std::sync::{Condvar, Mutex};

use super::current_path::{PricedStep, hash};
use super::lost::LostStates;
use super::options::{Options, Skip};
use super::search::{Objective, StepIn, Stop, Walker};
use super::table::{Entrance, Recall, TranspositionTable, Untried};
use super::threshold::{CutOffs, Threshold};
use crate::answer::PathOf;
use crate::engine::question::threads::{StopOnDrop, ThreadMeter};
use crate::engine::question::{CostBounds, Meter, Starts};
use crate::error::Result;
use crate::space::Weighted;
use crate::stats::Stats;
use crate::stopwatch::Stopwatch;
use crate::store::List;
use crate::store::pool::{self, Helpers, Shard, lock};

/// About how long a walker goes between two pauses. A shorter iteration stays on one thread.
const STINT: Duration = Duration::from_micros(200);

/// A table is split into shards of at least this size, each with its own lock.
const SHARD_BYTES: usize = 16 << 10;

impl<T, A, C, R: Recall<T, A, C>> Recall<T, A, C> for &[Shard<R>] {
    fn enter(&mut self, entrance: Entrance<T, A, C>, meter: &mut Meter) -> Result<Untried<A>> {
        self[entrance.hash & (self.len() - 1)].lock().enter(entrance, meter)
    }
}

/// Answers `find` on threads, each with an `objective` of its own.
pub(super) fn find<S, O>(
    space: &S,
    objective: impl Fn() -> O + Sync,
    options: &Options<S::Cost, impl Skip<S::Action> + Sync>,
    starts: &Starts<S::State>,
    meter: &mut Meter,
) -> Result<Option<PathOf<S>>>
where
    S: Weighted<State: Send, Action: Send, Cost: Send> + Sync,
    O: Objective<S> + Send,
{
    let shards: Option<Vec<_>> = options.table_bytes.map(|bytes| {
        let count = 1 << (bytes / SHARD_BYTES).clamp(1, 64 * pool::count()).ilog2();
        let table = |_| TranspositionTable::new(bytes / count, &meter.budget);
        (0..count).map(table).map(Shard::new).collect()
    });
    let (skip, spares) = (&options.skip, Mutex::new(Vec::new()));
    let walker = |meter: &mut Meter| {
        let spare = lock(&spares).pop();
        Walker::new(space, spare.unwrap_or_else(&objective), skip, shards.as_deref(), meter)
    };
    walker(meter)?.deepen(
        starts,
        CostBounds::new(options.max_cost)?,
        meter,
        |leader, until, meter| {
            let team = leader.form_team(until, meter);
            let help = |helpers: &Helpers| {
                let mut meter = (&lock(&team.notes).meter as &Meter).for_thread();
                let stop_on_panic = StopOnDrop(&team.is_over);
                let helped = walker(&mut meter).and_then(|mut walker| {
                    walker.help(&team, helpers, &mut meter)?;
                    lock(&spares).push(walker.pruner.objective);
                    Ok(())
                });
                team.end_if_failed(helped);
                core::mem::forget(stop_on_panic);
            };
            pool::with_helpers(&help, |helpers| leader.lead(&team, helpers, meter));
            leader.disband(&team, meter)
        },
    )
}

/// Steps of one depth, and their ancestors.
struct WalkTask<S: Weighted> {
    ancestors: List<(StepIn<S>, S::Cost)>,
    steps: List<StepIn<S>>,
}

struct WalkerTeam<S: Weighted> {
    notes: Mutex<Notes<S>>,
    /// Wakes the leader when it has no work.
    has_news: Condvar,
    is_over: AtomicBool,
    /// The count of expansions at which the iteration is given up.
    until: u64,
    threads: usize,
}

struct Notes<S: Weighted> {
    /// It has the counts of the whole team, with the expansions that walkers have claimed but not yet made.
    meter: ThreadMeter,
    threshold: Threshold<S::Cost>,
    best: Option<PathOf<S>>,
    tasks: Vec<WalkTask<S>>,
    /// The walkers that have steps.
    busy: usize,
    is_leader_idle: bool,
    /// Why the iteration ended early.
    outcome: Option<Result<Stop>>,
    /// What the helpers that have left noted.
    cut_offs: CutOffs<S::Cost>,
    lost: LostStates<S::State, S::Cost>,
}

impl<S: Weighted> WalkerTeam<S> {
    /// Ends the iteration early. A goal that is proved the cheapest outweighs an error, and that the budget.
    fn end(&self, notes: &mut Notes<S>, outcome: Result<Stop>) {
        if outcome == Ok(Stop::Solved)
            || notes.outcome.as_ref().is_none_or(|it| *it == Ok(Stop::Paused))
        {
            notes.outcome = Some(outcome);
        }
        self.is_over.store(true, Relaxed);
    }

    fn end_if_failed(&self, outcome: Result<()>) {
        outcome.unwrap_or_else(|error| self.end(&mut lock(&self.notes), Err(error)));
    }

    fn post(&self, task: WalkTask<S>, notes: &mut Notes<S>, helpers: &Helpers) {
        notes.tasks.push(task);
        if core::mem::take(&mut notes.is_leader_idle) {
            self.has_news.notify_one()
        } else {
            helpers.invite()
        }
    }
}

impl<S: Weighted> Notes<S> {
    fn take_task(&mut self) -> Option<WalkTask<S>> {
        self.tasks.pop().inspect(|_| self.busy += 1)
    }

    /// Keeps a path if it is the cheapest so far.
    fn offer(&mut self, path: Option<PathOf<S>>) {
        let bounds = &mut self.threshold.bounds;
        if let Some(path) = path.filter(|it| bounds.to_beat.is_none_or(|best| it.cost() < best)) {
            bounds.beat(path.cost());
            self.best = Some(path);
        }
    }
}

/// A walker's part in a team.
impl<S, O, K, R> Walker<'_, S, O, K, R>
where
    S: Weighted,
    O: Objective<S>,
    K: Skip<S::Action>,
    R: Recall<S::State, S::Action, S::Cost>,
{
    fn form_team(&mut self, until: u64, meter: &Meter) -> WalkerTeam<S> {
        let notes = Notes {
            meter: meter.for_thread(),
            threshold: self.pruner.threshold,
            best: self.best.take(),
            tasks: Vec::new(),
            busy: 1,
            is_leader_idle: false,
            outcome: None,
            cut_offs: CutOffs::new(&meter.budget),
            lost: LostStates::new(&meter.budget),
        };
        let (has_news, is_over) = Default::default();
        WalkerTeam { notes: Mutex::new(notes), has_news, is_over, until, threads: pool::count() }
    }

    fn disband(&mut self, team: &WalkerTeam<S>, meter: &mut Meter) -> Result<Stop> {
        let notes = &mut *lock(&team.notes);
        take_counts(&mut meter.stats, &notes.meter.stats);
        let within_limit = meter.settle_states();
        (self.pruner.threshold, self.best) = (notes.threshold, notes.best.take());
        let stop = notes.outcome.take().unwrap_or(Ok(Stop::Finished))?;
        self.pruner.cut_offs.absorb(&notes.cut_offs)?;
        self.pruner.lost.absorb(&mut notes.lost, meter)?;
        within_limit.map(|()| stop)
    }

    /// Walks, and takes tasks or waits for them, until no thread has a step left.
    fn lead(&mut self, team: &WalkerTeam<S>, helpers: &Helpers, meter: &mut Meter) {
        let _stop = StopOnDrop(&team.is_over);
        while !team.is_over.load(Relaxed) {
            self.work(team, helpers, meter);
            let mut notes = lock(&team.notes);
            while notes.tasks.is_empty() && notes.busy > 0 && !team.is_over.load(Relaxed) {
                notes.is_leader_idle = true;
                drop(team.has_news.wait_timeout(notes, Duration::from_millis(5)));
                take_counts(&mut meter.stats, &lock(&team.notes).meter.stats);
                let polled = meter.poll();
                notes = lock(&team.notes);
                polled.unwrap_or_else(|error| team.end(&mut notes, Err(error)));
            }
            notes.is_leader_idle = false;
            let Some(task) = notes.take_task() else { return };
            drop(notes);
            team.end_if_failed(self.take_up(task, meter));
        }
    }

    /// Takes tasks for as long as there are any, and hands in its notes.
    fn help(&mut self, team: &WalkerTeam<S>, helpers: &Helpers, meter: &mut Meter) -> Result<()> {
        while let Some(task) = { lock(&team.notes).take_task() } {
            team.end_if_failed(self.take_up(task, meter));
            self.work(team, helpers, meter);
        }
        let notes = &mut *lock(&team.notes);
        notes.cut_offs.absorb(&self.pruner.cut_offs)?;
        notes.lost.absorb(&mut self.pruner.lost, meter)
    }

    /// Makes a task's ancestors the path, and its steps the next to try.
    fn take_up(&mut self, mut task: WalkTask<S>, meter: &mut Meter) -> Result<()> {
        let path = &mut self.path;
        path.clear();
        for (step, cost) in task.ancestors.drain(..) {
            let hash = hash(&step.state);
            path.lengthen(meter)?;
            path.push(step)?;
            path.frames[path.depth].tried = 1;
            path.frames[path.depth + 1].clear();
            path.enter(cost, hash);
        }
        task.steps.drain(..).try_for_each(|step| path.push(step))
    }

    /// Walks until the walker has no step left or the iteration is over. It must have been counted as busy.
    fn work(&mut self, team: &WalkerTeam<S>, helpers: &Helpers, meter: &mut Meter) {
        let stopwatch = Stopwatch::start();
        let elapsed = || stopwatch.map_or(Duration::ZERO, Stopwatch::elapsed);
        let (mut stint, mut split_at, mut notes) = (16, STINT, lock(&team.notes));
        while !team.is_over.load(Relaxed) {
            // Expansions are claimed in advance, so that together the walkers cannot pass the limit.
            take_counts(&mut meter.stats, &notes.meter.stats);
            let (before, began) = (meter.stats, elapsed());
            let claimed = stint.min(meter.limits.expansions - before.expansions);
            notes.meter.stats.expansions += claimed;
            self.pruner.threshold = notes.threshold;
            drop(notes);

            let stop = self.walk(before.expansions + claimed.max(1), meter);
            let now = elapsed();
            stint = if now - began < STINT { 2 * stint } else { stint.div_ceil(2) }.min(1 << 16);

            notes = lock(&team.notes);
            let all = &mut notes.meter.stats;
            all.expansions -= claimed - (meter.stats.expansions - before.expansions);
            all.states += meter.stats.states.saturating_sub(before.states);
            all.depth = all.depth.max(meter.stats.depth);
            let is_spent = all.expansions >= team.until;
            notes.offer(self.best.take());
            match stop {
                Ok(Stop::Finished) => break,
                Ok(Stop::Paused) if is_spent => team.end(&mut notes, stop),
                Ok(Stop::Paused)
                    if now >= split_at && notes.busy + notes.tasks.len() < team.threads =>
                {
                    let task = self.split(meter);
                    // On a very long path, even finding nothing to give takes time.
                    split_at = now + 8 * (elapsed() - now);
                    match task {
                        Ok(None) => {}
                        Ok(Some(task)) => team.post(task, &mut notes, helpers),
                        Err(error) => team.end(&mut notes, Err(error)),
                    }
                }
                Ok(Stop::Paused) => {}
                _ => team.end(&mut notes, stop),
            }
        }
        notes.busy -= 1;
        if notes.is_leader_idle {
            team.has_news.notify_one();
        }
    }

    /// Takes the later half of the shallowest untried steps. Those of the last expansion stay.
    fn split(&mut self, meter: &mut Meter) -> Result<Option<WalkTask<S>>> {
        for depth in 0..self.path.depth {
            let count = self.sift(depth, meter)?.div_ceil(2);
            if count == 0 {
                continue;
            }
            let (mut ancestors, mut steps) = (List::new(&meter.budget), List::new(&meter.budget));
            for (step, frame) in self.path.steps(depth).zip(self.path.frames.iter()) {
                ancestors.push_owning((step, frame.cost), |it| it.0.owned_bytes())?;
            }
            let own = &mut self.path.frames[depth].steps;
            own.drain(own.len() - count..)
                .try_for_each(|it| steps.push_owning(it, PricedStep::owned_bytes))?;
            return Ok(Some(WalkTask { ancestors, steps }));
        }
        Ok(None)
    }
}

fn take_counts(own: &mut Stats, team: &Stats) {
    (own.states, own.expansions, own.depth) = (team.states, team.expansions, team.depth);
}
