//! The cost from every state to the nearest target, by rank.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;

use crate::cost::Cost;
use crate::error::{Error, ErrorKind, Result};
use crate::space::{Rank, Weighted, contract, each_move};
use crate::store::{Account, Budget, List};

/// The least cost from every state to the nearest target, and so the way there for any number of units.
/// [`Dijkstra::flow_field`](crate::Dijkstra::flow_field) makes it, and [`repair`](crate::Dijkstra::repair) keeps it right while
/// the map changes.
///
/// It holds one cost and one bit for each rank, and borrows nothing. So its methods take the space, whose moves lead
/// *towards* the targets. States of type `T` are held only while a repair is unfinished.
#[derive(Clone)]
pub struct FlowField<T, C = usize> {
    pub(crate) costs: RankCosts<C>,
    pub(crate) max_cost: Option<C>,
    /// What a repair that was stopped has left to do.
    pub(crate) backlog: Option<Box<Backlog<T, C>>>,
}

/// A cost type has no value to spare, so a bit says whether a rank has a cost. Every move adds to the cost, so the
/// targets are the ranks whose cost is zero.
#[derive(Clone)]
pub(crate) struct RankCosts<C> {
    costs: Vec<C>,
    has_cost: Vec<u64>,
}

impl<C: Cost> RankCosts<C> {
    /// No rank has a cost.
    pub(crate) fn new(ranks: usize, account: &mut (impl Account + ?Sized)) -> Result<Self> {
        let costs = List::filled(C::ZERO, ranks, account)?;
        let has_cost = List::filled(0, ranks.div_ceil(64), account)?;
        Ok(Self { costs: costs.into_vec(), has_cost: has_cost.into_vec() })
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.costs.len()
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.costs[..]) + size_of_val(&self.has_cost[..])
    }

    #[inline(always)]
    pub(crate) fn get(&self, rank: usize) -> Option<C> {
        (self.has_cost[rank / 64] >> (rank % 64) & 1 == 1).then(|| self.costs[rank])
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, rank: usize, cost: C) {
        self.has_cost[rank / 64] |= 1 << (rank % 64);
        self.costs[rank] = cost;
    }

    #[inline(always)]
    pub(crate) fn clear(&mut self, rank: usize) {
        self.has_cost[rank / 64] &= !(1 << (rank % 64));
    }
}

/// The states at which costs may be wrong. It lies in the field while a search works on it, so whatever stops that, even a
/// panic, the next can go on.
#[derive(Clone)]
pub(crate) struct Backlog<T, C> {
    /// From the one at `next_doubtful` on, they have costs that perhaps no move supports.
    pub(crate) doubtful: List<T>,
    pub(crate) next_doubtful: usize,
    /// Their neighbours may offer them a cost.
    pub(crate) cleared: List<T>,
    /// They have costs to offer their neighbours. A slot without a cost is free.
    pub(crate) open: List<OpenState<T, C>>,
    /// The ends of paths whose costs overflowed, each with a cost below the true one.
    pub(crate) lost: List<(T, C)>,
    /// False while changes are being taken in. If it stays so, some are unknown for ever.
    pub(crate) knows_all_changes: bool,
}

#[derive(Clone)]
pub(crate) struct OpenState<T, C> {
    pub(crate) state: T,
    pub(crate) cost: Option<C>,
}

impl<T, C> Backlog<T, C> {
    pub(crate) fn new() -> Self {
        let (doubtful, cleared, open, lost) = Default::default();
        Self { doubtful, next_doubtful: 0, cleared, open, lost, knows_all_changes: true }
    }

    pub(crate) fn charge_to(&mut self, budget: &Budget) {
        self.doubtful.charge_to(budget);
        self.cleared.charge_to(budget);
        self.open.charge_to(budget);
        self.lost.charge_to(budget);
    }
}

impl<T, C: Cost> FlowField<T, C> {
    /// The least cost from `state` to a target. It is `None` if there is no way within `max_cost`, and also while the field
    /// [is not complete](Self::is_complete) or if `space` has another number of ranks.
    #[inline]
    pub fn cost(&self, space: &impl Rank<State = T>, state: &T) -> Option<C> {
        let (rank, ranks) = (space.rank(state), self.costs.len() as u64);
        let is_known = self.is_complete() && space.rank_count() == ranks && rank < ranks;
        is_known.then(|| self.costs.get(rank as usize)).flatten()
    }

    /// The first move of a cheapest way from `state` to a target, and where it leads. It is `None` at a target, and if there
    /// is no way within `max_cost`. It asks `space` for the moves of that one state.
    ///
    /// # Errors
    ///
    /// [`InvalidInput`](ErrorKind::InvalidInput) if `space` has another number of ranks, and
    /// [`Inconclusive`](ErrorKind::Inconclusive) while the field [is not complete](Self::is_complete).
    /// [`BrokenContract`](ErrorKind::BrokenContract) if no move is as cheap as the field says, as after a change that was not
    /// repaired.
    pub fn step<S>(&self, space: &S, state: &T) -> Result<Option<(S::Action, T)>>
    where
        S: Weighted<State = T, Cost = C> + Rank,
    {
        let ranks = self.fits(space)?;
        if !self.is_complete() {
            let message = "a repair of this field was stopped; call `repair` again to complete it";
            return Err(Error::new(ErrorKind::Inconclusive, message));
        }
        let here = self.costs.get(contract::rank(space, state, ranks)?);
        let Some(here) = here.filter(|&cost| cost > C::ZERO) else { return Ok(None) };
        let (mut best, mut least) = (None, None::<C>);
        each_move(space, state, |action, next| {
            // Only downhill, so that steps come to an end whatever the space says.
            let there =
                self.costs.get(contract::rank(space, &next, ranks)?).filter(|&it| it < here);
            let sum = there.and_then(|there| there.checked_add(space.cost(state, &action, &next)));
            if sum.is_some_and(|sum| sum.is_valid() && least.is_none_or(|least| sum < least)) {
                (best, least) = (Some((action, next)), sum);
            }
            Ok::<_, Error>(())
        })?;
        match least {
            Some(least) if !least.clearly_exceeds(here) => Ok(best),
            _ => Err(Error::broken(
                "no move from this state is as cheap as the field says; `repair` it after each change, \
                 and build it on a space with these very moves turned round",
            )),
        }
    }

    /// False from a repair that was stopped until one that succeeds.
    pub fn is_complete(&self) -> bool {
        self.backlog.is_none()
    }

    /// The number of ranks, which `space` must have too.
    pub(crate) fn fits(&self, space: &impl Rank) -> Result<usize> {
        match (self.costs.len(), contract::rank_count(space)?) {
            (own, its) if own == its => Ok(own),
            (own, its) => Err(Error::invalid(format_args!(
                "this field was built for {own} ranks, but the space has {its}; build a new one"
            ))),
        }
    }
}

impl<T, C> fmt::Debug for FlowField<T, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut field = f.debug_struct("FlowField");
        field.field("ranks", &self.costs.costs.len()).field("is_complete", &self.backlog.is_none());
        field.finish_non_exhaustive()
    }
}
