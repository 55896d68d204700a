//! The deepening loop.

use alloc::vec::Vec;

use super::line::{Line, Step, hash};
use crate::answer::Path;
use crate::cost::Cost;
use crate::engine::support::control::Starts;
use crate::engine::support::cost_bounds::{self, CostBounds, priority, valid_cost, valid_estimate};
use crate::engine::support::meter::Meter;
use crate::error::{Error, Result};
use crate::space::{StateSpace, each_move};
use crate::store::{Interner, fixed_hash};

/// What a deepening search is looking for.
pub(super) trait Problem<S: StateSpace> {
    type Cost: Cost;
    fn cost(&self, from: &S::State, action: &S::Action, to: &S::State) -> Self::Cost;
    fn estimate(&mut self, state: &S::State) -> Self::Cost;
    fn is_goal(&mut self, state: &S::State) -> bool;
}

type Found<S, C> = Option<Path<<S as StateSpace>::State, <S as StateSpace>::Action, C>>;
type StepOf<S, Q> =
    Step<<S as StateSpace>::State, <S as StateSpace>::Action, <Q as Problem<S>>::Cost>;

/// Searches depth-first within a bound on cost plus estimate, then raises the bound to the least
/// value that it cut off.
pub(super) fn deepen<S: StateSpace, Q: Problem<S>>(
    space: &S,
    mut problem: Q,
    max_cost: Option<Q::Cost>,
    starts: &Starts<S::State>,
    meter: &mut Meter,
) -> Result<Found<S, Q::Cost>> {
    let mut distinct = Interner::default();
    starts.each(space, |start| {
        let hash_of = |start: &S::State| crate::store::ShortHash::new(fixed_hash(start));
        distinct.reserve(1, meter, hash_of)?;
        if let Err(vacancy) = distinct.find(hash_of(&start), |known| *known == start) {
            meter.count_state()?;
            distinct.add(vacancy, start, &mut meter.budget)?;
        }
        Ok::<_, Error>(())
    })?;

    let sums = CostBounds::new(max_cost)?;
    let mut bound = Bound { now: Q::Cost::ZERO, next: None, sums, lost: false };
    let (mut line, mut pending) = (Line::new(&mut meter.budget)?, Vec::new());
    loop {
        for state in distinct.items().iter().rev() {
            if bound.admits(valid_estimate(problem.estimate(state))?, || false) {
                let start =
                    Step { state: state.clone(), action: None, cost: Q::Cost::ZERO, depth: 0 };
                meter.budget.push(&mut pending, start)?;
            }
        }
        if let Some(goal) = probe(space, &mut problem, &mut pending, &mut line, &mut bound, meter)?
        {
            bound.sums.vouch_for(goal.cost)?;
            return line.into_path(goal).map(Some);
        }
        match bound.next.take() {
            Some(next) => bound.now = next,
            None if bound.lost => return Err(cost_bounds::overflow()),
            None => return Ok(None),
        }
    }
}

/// One depth-first iteration from the `pending` steps. Gives the step that is a goal, if any.
#[inline(never)]
fn probe<S: StateSpace, Q: Problem<S>>(
    space: &S,
    problem: &mut Q,
    pending: &mut Vec<StepOf<S, Q>>,
    line: &mut Line<S::State, S::Action>,
    bound: &mut Bound<Q::Cost>,
    meter: &mut Meter,
) -> Result<Option<StepOf<S, Q>>> {
    let mut first = None;
    while let Some(step) = first.take().or_else(|| pending.pop()) {
        let hash = hash(&step.state);
        if line.holds(step.depth, hash, &step.state) {
            continue;
        }
        if step.depth > meter.stats.depth {
            meter.stats.depth = step.depth;
        }
        if problem.is_goal(&step.state) {
            return Ok(Some(step));
        }
        meter.count_expansion()?;
        first = expand(space, problem, &step, pending, line, bound, meter)?;
        if first.is_some() {
            line.enter(step, hash, &mut meter.budget)?;
        }
    }
    Ok(None)
}

/// Of the successors within the bound, gives the first and leaves the others to be popped in order.
#[inline(always)]
fn expand<S: StateSpace, Q: Problem<S>>(
    space: &S,
    problem: &mut Q,
    &Step { state: ref from, cost: so_far, depth, .. }: &StepOf<S, Q>,
    pending: &mut Vec<StepOf<S, Q>>,
    line: &Line<S::State, S::Action>,
    bound: &mut Bound<Q::Cost>,
    meter: &mut Meter,
) -> Result<Option<StepOf<S, Q>>> {
    let (mut first, older) = (None, pending.len());
    let parent = line.parent(depth).unwrap_or(from);
    let mut generated = 0;
    each_move(
        space,
        from,
        #[inline(always)]
        |action, state| {
            generated += 1;
            let step = valid_cost(problem.cost(from, &action, &state))?;
            // The way back is by far the commonest cycle, and the cheapest to see.
            if state == *parent {
                return Ok(());
            }
            let is_cycle = || state == *from || line.holds(depth, hash(&state), &state);
            let Some(cost) = so_far.checked_add(step) else {
                bound.lost |= !is_cycle() && bound.sums.overflowed(so_far, step, None);
                return Ok(());
            };
            let estimate = valid_estimate(problem.estimate(&state))?;
            if bound.admits(priority(cost, estimate), is_cycle) {
                let step = Step { state, action: Some(action), cost, depth: depth + 1 };
                match first {
                    None => first = Some(step),
                    Some(_) => meter.budget.push(pending, step)?,
                }
            }
            Ok::<_, Error>(())
        },
    )?;
    pending[older..].reverse();
    meter.count_states(generated).map(|()| first)
}

struct Bound<C> {
    now: C,
    /// The least priority cut off in this iteration.
    next: Option<C>,
    sums: CostBounds<C>,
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
