//! The deepening loop.

use super::line::{Line, Step};
use crate::answer::Path;
use crate::cost::Cost;
use crate::engine::control::Starts;
use crate::engine::meter::Meter;
use crate::engine::sums::{self, Sums, priority, valid_cost, valid_estimate};
use crate::error::{Error, Result};
use crate::space::{StateSpace, try_successors};
use crate::stats::Stats;
use crate::store::{Interner, fixed_hash};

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

    let sums = Sums::new(max_cost)?;
    let mut bound = Bound { now: Q::Cost::ZERO, next: None, sums, lost: false };
    let mut line = Line::new(&mut meter.budget)?;
    loop {
        line.steps.clear();
        for state in distinct.items() {
            if bound.admits(valid_estimate(problem.estimate(state))?, || false) {
                let start = Step { state: state.clone(), action: None, cost: Q::Cost::ZERO };
                meter.budget.push(&mut line.steps, start)?;
            }
        }
        if let Some(goal) = probe(space, &mut problem, &mut line, &mut bound, meter)? {
            bound.sums.vouch_for(line.steps[goal].cost)?;
            return line.path_to(goal).map(Some);
        }
        match bound.next.take() {
            Some(next) => bound.now = next,
            None if bound.lost => return Err(sums::overflow()),
            None => return Ok(None),
        }
    }
}

/// One depth-first iteration from the steps in `line`. Gives the step that is a goal, if any.
#[inline(never)]
fn probe<S: StateSpace, Q: Problem<S>>(
    space: &S,
    problem: &mut Q,
    line: &mut Line<S::State, S::Action, Q::Cost>,
    bound: &mut Bound<Q::Cost>,
    meter: &mut Meter<impl FnMut(&Stats)>,
) -> Result<Option<usize>> {
    let mut at = 0;
    loop {
        let siblings_end = line.steps.len();
        let Some(Step { state, cost, .. }) = line.steps.get(at) else {
            let Some(next) = line.leave() else { return Ok(None) };
            at = next;
            continue;
        };
        let hash = Line::<_, S::Action, Q::Cost>::hash(state);
        if line.holds(hash, state) {
            at += 1;
            continue;
        }
        if line.depth() > meter.stats.depth {
            meter.stats.depth = line.depth();
        }
        if problem.is_goal(state) {
            return Ok(Some(at));
        }
        meter.count_expansion()?;
        expand(space, problem, (state.clone(), *cost), line, bound, meter)?;
        if line.steps.len() == siblings_end {
            at += 1;
        } else {
            line.enter(at, siblings_end, hash, &mut meter.budget)?;
            at = siblings_end;
        }
    }
}

/// Pushes the successors of `from` that are within the bound.
#[inline(always)]
fn expand<S: StateSpace, Q: Problem<S>, P>(
    space: &S,
    problem: &mut Q,
    (from, so_far): (S::State, Q::Cost),
    line: &mut Line<S::State, S::Action, Q::Cost>,
    bound: &mut Bound<Q::Cost>,
    meter: &mut Meter<P>,
) -> Result<()> {
    let parent = line.last().map_or(&from, |step| &step.state).clone();
    let mut generated = 0;
    try_successors(
        space,
        &from,
        #[inline(always)]
        |action, state| {
            generated += 1;
            let step = valid_cost(problem.cost(&from, &action, &state))?;
            // The way back is by far the commonest cycle, and the cheapest to see.
            if state == parent {
                return Ok(());
            }
            let is_cycle =
                || state == from || line.holds(Line::<_, S::Action, Q::Cost>::hash(&state), &state);
            let Some(cost) = so_far.checked_add(step) else {
                bound.lost |= !is_cycle() && bound.sums.overflowed(so_far, step, None);
                return Ok(());
            };
            let estimate = valid_estimate(problem.estimate(&state))?;
            if bound.admits(priority(cost, estimate), is_cycle) {
                meter.budget.push(&mut line.steps, Step { state, action: Some(action), cost })?;
            }
            Ok::<_, Error>(())
        },
    )?;
    meter.count_states(generated)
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
        if self.next.is_none_or(|next| priority < next) {
            self.cut_off(priority, is_cycle);
        }
        false
    }

    #[cold]
    #[inline(always)]
    fn cut_off(&mut self, priority: C, is_cycle: impl FnOnce() -> bool) {
        if self.sums.allows(priority) && !is_cycle() {
            self.next = Some(priority);
        }
    }
}
