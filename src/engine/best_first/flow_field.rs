//! Building a [`FlowField`], and repairing it as Ramalingam and Reps (1996) do.
//!
//! A move *supports* a state's cost if it is the first of a way that costs no more. A repair first clears each state that has no
//! support, and so on through those that leaned on it. Dijkstra's algorithm then runs from the edge of what was cleared. A build
//! is just that, from the targets.
//!
//! Only `reversed` decides what a move is and costs. The forward space merely names a state's neighbours. That matters for the
//! usual grid, whose closure gives a door that has shut moves out but none in.
//!
//! Each step leaves its state in the [`Backlog`] until it is done, and can be made twice without harm.

use alloc::boxed::Box;
use core::hash::Hash;

use crate::answer::{Backlog, FlowField, OpenState, RankCosts};
use crate::cost::Cost;
use crate::engine::question::{
    Control, CostBounds, Halt, Meter, Overflow, Question, found, invalid_cost, overflow, valid_cost,
};
use crate::error::{Error, Result};
use crate::space::{Rank, StateSpace, Weighted, contract};
use crate::stats::Stats;
use crate::store::{
    Budget, Charge, List, Node, Nodes, Place, Queue, Record, ShortHash, owned_bytes,
};

type FieldOf<S> = FlowField<<S as StateSpace>::State, <S as Weighted>::Cost>;

pub(super) fn build<R: Weighted + Rank>(
    Question { space: reversed, starts, meter, .. }: Question<R, ()>,
    max_cost: Option<R::Cost>,
) -> Result<FieldOf<R>> {
    let bounds = CostBounds::new(max_cost)?;
    let mut costs = RankCosts::new(contract::rank_count(reversed)?, meter)?;
    let (mut charge, mut backlog) = (Charge::new(&meter.budget), Backlog::new());
    charge.add(costs.bytes())?;
    backlog.charge_to(&meter.budget);
    starts.each(reversed, |target| {
        meter.tick()?;
        let rank = contract::rank(reversed, &target, costs.len())?;
        if costs.get(rank).is_none() {
            meter.count_state()?;
            costs.set(rank, R::Cost::ZERO);
            backlog.open.push_owning(OpenState::waiting(target), OpenState::owned_bytes)?;
        }
        Ok::<_, Error>(())
    })?;
    FieldSearch { reversed, costs: &mut costs, backlog: &mut backlog, bounds }.spread(meter)?;
    Ok(FlowField { costs, max_cost, backlog: None })
}

pub(super) fn repair<R: Weighted + Rank>(
    reversed: &R,
    control: &mut Control<R::State, impl FnMut(&Stats)>,
    field: &mut FieldOf<R>,
    space: &(impl Weighted<State = R::State, Cost = R::Cost> + Rank),
    changed: impl IntoIterator<Item = R::State>,
) -> Result<()> {
    // This comes before the limits, since no later call would be told of these changes.
    let noted = field.fits(space).and_then(|_| note_changes(reversed, field, changed));
    control.ask(|_, meter| {
        noted?;
        let FlowField { costs, max_cost, backlog } = field;
        let (bounds, work) = (CostBounds::new(*max_cost)?, backlog.as_mut().expect("it was noted"));
        work.charge_to(&meter.budget);
        meter.budget.check()?;
        let mut search = FieldSearch { reversed, costs, backlog: work, bounds };
        search.clear_unsupported(space, meter)?;
        search.open_edge(space, meter)?;
        search.spread(meter)?;
        *backlog = None;
        Ok(())
    })
}

/// Either end of a changed move may have lost its support, or have a new offer to make.
fn note_changes<R: Weighted + Rank>(
    reversed: &R,
    field: &mut FieldOf<R>,
    changed: impl IntoIterator<Item = R::State>,
) -> Result<()> {
    let ranks = field.fits(reversed)? as u64;
    let backlog = field.backlog.get_or_insert_with(|| Box::new(Backlog::new()));
    if !backlog.knows_all_changes {
        return Err(Error::invalid(
            "an earlier repair of this field lost some changes; build a new one",
        ));
    }
    backlog.knows_all_changes = false;
    backlog.charge_to(Budget::UNCOUNTED);
    // The neighbours of a door may lie outside the ranges of `within`.
    for state in changed.into_iter().filter(|state| reversed.rank(state) < ranks) {
        backlog.doubtful.push_owning(state.clone(), owned_bytes)?;
        backlog.open.push_owning(OpenState::waiting(state), OpenState::owned_bytes)?;
    }
    // The paths that overflowed may have gone too.
    while let Some((state, _)) = backlog.lost.pop() {
        backlog.cleared.push_owning(state, owned_bytes)?;
    }
    backlog.knows_all_changes = true;
    Ok(())
}

impl<T: Hash, C: Cost> OpenState<T, C> {
    /// Its cost is looked up when it is queued.
    fn waiting(state: T) -> Self {
        Self { state, cost: Some(C::ZERO) }
    }

    fn owned_bytes(&self) -> usize {
        owned_bytes(&self.state)
    }
}

struct FieldSearch<'a, R: Weighted> {
    reversed: &'a R,
    costs: &'a mut RankCosts<R::Cost>,
    backlog: &'a mut Backlog<R::State, R::Cost>,
    bounds: CostBounds<R::Cost>,
}

impl<R: Weighted + Rank> FieldSearch<'_, R> {
    #[inline(always)]
    fn rank(&self, state: &R::State) -> Result<usize> {
        contract::rank(self.reversed, state, self.costs.len())
    }

    #[inline(always)]
    fn cost(&self, state: &R::State) -> Result<Option<R::Cost>> {
        self.rank(state).map(|rank| self.costs.get(rank))
    }

    /// Dijkstra's algorithm, from the open states. Every cost that is known must be that of a real way.
    #[inline(never)]
    fn spread(&mut self, meter: &mut Meter) -> Result<()> {
        let mut frontier = self.queue_open(meter)?;
        while let Some((slot, _)) = frontier.queue.peek(u64::MAX)? {
            frontier.queue.pop();
            let OpenState { state, cost } = self.backlog.open[slot as usize].clone();
            // Otherwise a cheaper way to it has been queued since.
            if let Some(cost) = cost
                && self.cost(&state)? == Some(cost)
            {
                meter.count_expansion()?;
                self.relax_moves(&state, cost, &mut frontier, meter)?;
            }
            self.backlog.open[slot as usize].cost = None;
            frontier.free_slots.push(slot)?;
        }
        self.rule_out_overflow(meter)
    }

    #[inline(always)]
    fn relax_moves(
        &mut self,
        from: &R::State,
        so_far: R::Cost,
        frontier: &mut OpenQueue<R::Cost>,
        meter: &mut Meter,
    ) -> Result<()> {
        let reversed = self.reversed;
        meter.each_move(
            reversed,
            from,
            #[inline(always)]
            |meter, action, next| {
                let step = valid_cost(reversed.cost(from, &action, &next))?;
                let Some(cost) = so_far.checked_add(step) else {
                    return self.lose(next, so_far, step);
                };
                if cost <= so_far {
                    return Err(adds_nothing());
                }
                let rank = self.rank(&next)?;
                let known = self.costs.get(rank);
                if known.is_some_and(|known| known <= cost) || !self.bounds.allows(cost) {
                    return Ok(());
                }
                if known.is_none() {
                    meter.count_state()?;
                }
                frontier.push(&mut self.backlog.open, next, cost)?;
                self.costs.set(rank, cost);
                Ok(())
            },
        )
    }

    /// Queues the open states by the costs that they have now, and each only once.
    fn queue_open(&mut self, meter: &mut Meter) -> Result<OpenQueue<R::Cost>> {
        let (mut queue, mut free_slots) = (Queue::new(&meter.budget), List::new(&meter.budget));
        queue.clear();
        let mut queued = Nodes::new(&meter.budget);
        for slot in 0..self.backlog.open.len() {
            meter.tick()?;
            let (open, mut cost) = (&self.backlog.open[slot], None);
            if open.cost.is_some() {
                let item = self.rank(&open.state)?;
                let place = Place::Hash(ShortHash::new(item as u64));
                if queued.find(place, &item, None)?.is_none() {
                    queued.add(place, Record { item, data: () }, |_| 0, meter)?;
                    cost = self.costs.get(item);
                }
            }
            self.backlog.open[slot].cost = cost;
            match cost {
                Some(cost) => queue.push(cost, R::Cost::ZERO, slot_number(slot)?)?,
                None => free_slots.push(slot_number(slot)?)?,
            }
        }
        Ok(OpenQueue { queue, free_slots })
    }

    /// Notes that the cost of a path to `state` overflowed, as the sum of `so_far` and `step`.
    #[cold]
    fn lose(&mut self, state: R::State, so_far: R::Cost, step: R::Cost) -> Result<()> {
        let sums = Overflow::new(so_far, step, R::Cost::ZERO);
        if !self.bounds.is_in_doubt(sums, None) {
            return Ok(());
        }
        self.backlog.lost.push_owning((state, sums.to_state), |it| owned_bytes(&it.0))
    }

    /// Fails unless the end of each path that overflowed has been reached more cheaply.
    fn rule_out_overflow(&self, meter: &mut Meter) -> Result<()> {
        for (state, floor) in self.backlog.lost.iter() {
            meter.tick()?;
            if !self.cost(state)?.is_some_and(|cost| cost <= *floor) {
                return Err(overflow());
            }
        }
        Ok(())
    }

    /// Afterwards every cost is that of a real way, though perhaps not of the cheapest.
    fn clear_unsupported(
        &mut self,
        space: &impl Weighted<State = R::State, Cost = R::Cost>,
        meter: &mut Meter,
    ) -> Result<()> {
        while let Some(state) = self.backlog.doubtful.get(self.backlog.next_doubtful).cloned() {
            meter.tick()?;
            let rank = self.rank(&state)?;
            if let Some(cost) = self.costs.get(rank).filter(|&cost| cost > R::Cost::ZERO) {
                meter.count_expansion()?;
                if !self.is_supported(space, &state, cost, meter)? {
                    self.doubt_leaners(&state, cost, meter)?;
                    self.backlog.cleared.push_owning(state, owned_bytes)?;
                    self.costs.clear(rank);
                }
            }
            self.backlog.next_doubtful += 1;
        }
        self.backlog.doubtful.clear();
        self.backlog.next_doubtful = 0;
        Ok(())
    }

    fn is_supported(
        &self,
        space: &impl Weighted<State = R::State, Cost = R::Cost>,
        state: &R::State,
        cost: R::Cost,
        meter: &mut Meter,
    ) -> Result<bool> {
        let support = meter.each_move(space, state, |meter, action, next| {
            let Some(there) = self.cost(&next)?.filter(|&there| there < cost) else {
                return Ok(());
            };
            if !supports(there, space.cost(state, &action, &next), cost) {
                return Ok(());
            }
            meter.each_move(self.reversed, &next, |_, action, back| {
                let is_it = back == *state
                    && supports(there, self.reversed.cost(&next, &action, &back), cost);
                if is_it { Err(Halt::Found(())) } else { Ok(()) }
            })
        });
        found(support).map(|support| support.is_some())
    }

    /// Doubts the states whose costs this one supports.
    fn doubt_leaners(&mut self, state: &R::State, cost: R::Cost, meter: &mut Meter) -> Result<()> {
        let reversed = self.reversed;
        meter.each_move(reversed, state, |_, action, next| match self.cost(&next)? {
            Some(there) if supports(cost, reversed.cost(state, &action, &next), there) => {
                self.backlog.doubtful.push_owning(next, owned_bytes)
            }
            _ => Ok(()),
        })
    }

    /// Opens the neighbours of the cleared states, where those still have costs.
    fn open_edge(
        &mut self,
        space: &impl Weighted<State = R::State>,
        meter: &mut Meter,
    ) -> Result<()> {
        while let Some(state) = self.backlog.cleared.last().cloned() {
            meter.count_expansion()?;
            meter.each_move(space, &state, |_, _, next| match self.cost(&next)? {
                Some(_) => {
                    self.backlog.open.push_owning(OpenState::waiting(next), OpenState::owned_bytes)
                }
                None => Ok(()),
            })?;
            self.backlog.cleared.pop();
        }
        Ok(())
    }
}

/// Whether a move that costs `step`, to a state that costs `there`, is the first of a way that costs no more than `here`.
#[inline(always)]
fn supports<C: Cost>(there: C, step: C, here: C) -> bool {
    there.checked_add(step).is_some_and(|sum| sum <= here)
}

/// The slots of the open states, in order of cost.
struct OpenQueue<C> {
    queue: Queue<C>,
    free_slots: List<Node>,
}

impl<C: Cost> OpenQueue<C> {
    #[inline(always)]
    fn push<T: Hash>(
        &mut self,
        slots: &mut List<OpenState<T, C>>,
        state: T,
        cost: C,
    ) -> Result<()> {
        let open = OpenState { state, cost: Some(cost) };
        let slot = match self.free_slots.pop() {
            Some(slot) => {
                slots[slot as usize] = open;
                slot
            }
            None => {
                slots.push_owning(open, OpenState::owned_bytes)?;
                slot_number(slots.len() - 1)?
            }
        };
        self.queue.push(cost, C::ZERO, slot)
    }
}

fn slot_number(slot: usize) -> Result<Node> {
    Node::try_from(slot).map_err(|_| Error::too_many_states())
}

#[cold]
fn adds_nothing() -> Error {
    invalid_cost(
        "a move adds nothing to the cost, so the steps of a flow field could go round in a circle",
        "`Weighted::cost`",
    )
}
