//! The textbook loop: depth first within a threshold, which then rises to the least that it cut off.

use core::hash::Hash;

use super::current_path::{CurrentPath, Step, hash};
use crate::answer::Path;
use crate::cost::Cost;
use crate::engine::support::{
    CostBounds, Meter, Overflow, Starts, lesser, overflow, priority, valid_cost, valid_estimate,
};
use crate::error::{Error, Result};
use crate::space::StateSpace;
use crate::store::{Budget, List, Nodes, Place, Record, ShortHash, fixed_hash, owned_bytes};
use crate::visited::Hashed;

/// What a deepening search is looking for.
pub(super) trait Objective<S: StateSpace> {
    type Cost: Cost;
    fn cost(&self, from: &S::State, action: &S::Action, to: &S::State) -> Self::Cost;
    fn estimate(&mut self, state: &S::State) -> Self::Cost;
    fn is_goal(&mut self, state: &S::State) -> bool;
}

type PathIn<S, C> = Path<<S as StateSpace>::State, <S as StateSpace>::Action, C>;
type StepIn<S, C> = Step<<S as StateSpace>::State, <S as StateSpace>::Action, C>;

pub(super) struct DeepeningSearch<'a, S: StateSpace, O: Objective<S>> {
    space: &'a S,
    objective: O,
    meter: &'a mut Meter<'a>,
    /// Without repeats.
    starts: Nodes<S::State, ()>,
    path: CurrentPath<S::State, S::Action>,
    /// The steps that have not been tried, the next on top.
    pending: List<StepIn<S, O::Cost>>,
    threshold: Threshold<O::Cost>,
    lost: LostStates<S::State, O::Cost>,
}

impl<'a, S: StateSpace, O: Objective<S>> DeepeningSearch<'a, S, O> {
    pub(super) fn find(mut self) -> Result<Option<PathIn<S, O::Cost>>> {
        let goal = loop {
            self.begin_iteration()?;
            let goal = self.next_goal()?;
            if goal.is_some() || !self.threshold.raise() {
                break goal;
            }
        };
        let path = goal.map(|goal| self.path.take_path(goal, self.meter)).transpose()?;
        self.rule_out_overflow(path.as_ref().map(Path::cost)).map(|()| path)
    }

    /// Goes on with the iteration until a step is a goal.
    #[inline(never)]
    fn next_goal(&mut self) -> Result<Option<StepIn<S, O::Cost>>> {
        let mut first = None;
        while let Some(step) = first.take().or_else(|| self.pending.pop()) {
            let hash = hash(&step.state);
            if self.path.holds(step.depth, hash, &step.state) {
                continue;
            }
            if step.depth > self.meter.stats.depth {
                self.meter.stats.depth = step.depth;
            }
            if !self.lost.is_empty() {
                self.lost.note_reached(&step.state.clone(), step.cost);
            }
            if self.objective.is_goal(&step.state) {
                return Ok(Some(step));
            }
            self.meter.count_expansion()?;
            first = self.expand(&step)?;
            if first.is_some() {
                self.path.enter(step, hash, self.meter)?;
            }
        }
        Ok(None)
    }

    /// Of the successors within the threshold, gives the first and leaves the others pending in order.
    #[inline(always)]
    fn expand(&mut self, step: &StepIn<S, O::Cost>) -> Result<Option<StepIn<S, O::Cost>>> {
        let Self { space, objective, meter, path, pending, threshold, lost, .. } = self;
        let &Step { state: ref from, cost: so_far, depth, .. } = step;
        let (mut first, mut generated, older) = (None, 0, pending.len());
        let parent = path.parent(depth).unwrap_or(from);
        meter.each_uncounted_move(
            *space,
            from,
            #[inline(always)]
            |meter, action, state| {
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
                if threshold.admits((cost, priority(cost, estimate)), is_cycle) {
                    let step = Step { state, action: Some(action), cost, depth: depth + 1 };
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

    pub(super) fn new(
        (space, objective): (&'a S, O),
        max_cost: Option<O::Cost>,
        given: &Starts<S::State>,
        meter: &'a mut Meter,
    ) -> Result<Self> {
        let (mut starts, set) = (Nodes::new(&meter.budget), &mut Hashed::new());
        given.each(space, |start| {
            meter.tick()?;
            meter.number((space, set), &mut starts, (start, ()), None).map(drop)
        })?;
        let (threshold, lost) =
            (Threshold::new(CostBounds::new(max_cost)?), LostStates::new(&meter.budget));
        let (path, pending) = (CurrentPath::new(meter)?, List::new(&meter.budget));
        Ok(Self { space, objective, meter, starts, path, pending, threshold, lost })
    }

    fn begin_iteration(&mut self) -> Result<()> {
        self.pending.clear();
        for state in self.starts.records().iter().rev().map(|start| &start.item) {
            self.meter.tick()?;
            let (cost, estimate) = (O::Cost::ZERO, valid_estimate(self.objective.estimate(state))?);
            if estimate.is_some_and(|estimate| self.threshold.admits((cost, estimate), || false)) {
                let start = Step { state: state.clone(), action: None, cost, depth: 0 };
                self.pending.push_owning(start, |it| owned_bytes(&it.state))?;
            }
        }
        Ok(())
    }

    /// Fails if a path whose cost overflowed might lead to a better answer.
    ///
    /// It cannot if its last state is also reached more cheaply. That may have happened before the
    /// overflow was seen, so in case of doubt the last iteration is repeated in full.
    fn rule_out_overflow(&mut self, answer: Option<O::Cost>) -> Result<()> {
        if self.lost.cast_doubt(&self.threshold.bounds, answer) {
            self.begin_iteration()?;
            while self.next_goal()?.is_some() {}
            if self.lost.cast_doubt(&self.threshold.bounds, answer) {
                return Err(overflow());
            }
        }
        Ok(())
    }
}

struct Threshold<C> {
    bounds: CostBounds<C>,
    /// The most cost plus estimate that this iteration follows.
    now: C,
    /// The least that it has cut off.
    next: Option<C>,
}

impl<C: Cost> Threshold<C> {
    pub(super) fn new(bounds: CostBounds<C>) -> Self {
        Self { bounds, now: C::ZERO, next: None }
    }

    /// Whether to follow a path of this cost and priority. Cycles do not raise the next threshold, so a
    /// finite space runs out of them.
    #[inline(always)]
    fn admits(&mut self, (cost, priority): (C, C), is_cycle: impl FnOnce() -> bool) -> bool {
        if priority <= self.now {
            return self.bounds.allows(cost);
        }
        if self.next.is_none_or(|next| priority < next) {
            self.cut_off((cost, priority), is_cycle);
        }
        false
    }

    #[cold]
    #[inline(always)]
    fn cut_off(&mut self, (cost, priority): (C, C), is_cycle: impl FnOnce() -> bool) {
        if self.bounds.allows(cost) && self.bounds.is_promising(priority) && !is_cycle() {
            self.next = Some(priority);
        }
    }

    /// Moves on to the next iteration, and tells whether there is one.
    fn raise(&mut self) -> bool {
        self.next.take().map(|next| self.now = next).is_some()
    }
}

/// The states to which the cost of some path overflowed. It is empty in nearly every search.
struct LostStates<T, C>(Nodes<T, Lost<C>>);

struct Lost<C> {
    /// The cheapest of those paths.
    overflow: Overflow<C>,
    /// The least cost at which the state has been reached since.
    reached: Option<C>,
}

fn place<T: Hash>(state: &T) -> Place {
    Place::Hash(ShortHash::new(fixed_hash(state)))
}

impl<T: Eq + Hash, C: Cost> LostStates<T, C> {
    pub(super) fn new(budget: &Budget) -> Self {
        Self(Nodes::new(budget))
    }

    #[inline(always)]
    fn is_empty(&self) -> bool {
        self.0.len() == 0
    }

    #[cold]
    fn add(&mut self, item: T, overflow: Overflow<C>, meter: &mut Meter) -> Result<()> {
        let Some(node) = self.0.find(place(&item), &item, None)? else {
            let data = Lost { overflow, reached: None };
            return self.0.add(place(&item), Record { item, data }, owned_bytes, meter).map(drop);
        };
        let known = &mut self.0[node].data.overflow;
        *known = if overflow.to_state < known.to_state { overflow } else { *known };
        Ok(())
    }

    #[cold]
    fn note_reached(&mut self, state: &T, cost: C) {
        if let Ok(Some(node)) = self.0.find(place(state), state, None) {
            self.0[node].data.reached = lesser(self.0[node].data.reached, cost);
        }
    }

    /// Whether a path that overflowed might lead to a better answer.
    fn cast_doubt(&self, bounds: &CostBounds<C>, answer: Option<C>) -> bool {
        self.0.records().iter().any(|&Record { data: Lost { overflow, reached }, .. }| {
            reached.is_none_or(|cost| cost > overflow.to_state)
                && bounds.is_in_doubt(overflow, answer)
        })
    }
}
