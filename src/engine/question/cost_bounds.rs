//! Adding up costs, and comparing them with a bound, without ever being wrong about it.

use core::hash::Hash;

use super::meter::Meter;
use crate::cost::Cost;
use crate::error::{Error, ErrorKind, Result};
use crate::space::StateSpace;
use crate::store::{Budget, Link, List, Nodes, owned_bytes};
use crate::visited::Keying;

/// Which paths a search wants.
#[derive(Clone, Copy)]
pub(crate) struct CostBounds<C> {
    max_cost: Option<C>,
    /// The most that cost plus estimate can come to on a path within `max_cost`.
    max_priority: Option<C>,
    /// The cost of a path that is to be improved on.
    pub(crate) to_beat: Option<C>,
}

impl<C: Cost> CostBounds<C> {
    pub(crate) const NONE: Self = Self { max_cost: None, max_priority: None, to_beat: None };

    pub(crate) fn new(max_cost: Option<C>) -> Result<Self> {
        if max_cost.is_some_and(|max| !C::ZERO.le(&max)) {
            return Err(Error::invalid("`max_cost` is negative or NaN"));
        }
        let max_priority = max_cost.and_then(C::with_rounding_margin);
        Ok(Self { max_cost, max_priority, to_beat: None })
    }

    /// Whether a path of this cost is wanted.
    #[inline(always)]
    pub(crate) fn allows(&self, cost: C) -> bool {
        self.max_cost.is_none_or(|max| cost <= max)
    }

    /// Whether a path with this cost plus estimate may lead to one that is wanted.
    #[inline(always)]
    pub(crate) fn is_promising(&self, priority: C) -> bool {
        self.max_priority.is_none_or(|max| priority <= max)
            && self.to_beat.is_none_or(|best| priority < best)
    }

    /// Wants nothing dearer than `cost`, which is allowed, from now on.
    pub(crate) fn lower_max_cost(&mut self, cost: C) {
        (self.max_cost, self.max_priority) = (Some(cost), cost.with_rounding_margin());
    }

    /// Wants only what is cheaper than `cost`, which is allowed, from now on.
    pub(crate) fn beat(&mut self, cost: C) {
        self.lower_max_cost(cost);
        self.to_beat = Some(cost);
    }

    /// Whether a path that was dropped might have led to one that is wanted, and as cheap as `answer`.
    pub(crate) fn is_in_doubt(&self, lost: Overflow<C>, answer: Option<C>) -> bool {
        [self.max_cost, answer].into_iter().flatten().all(|cost| lost.to_goal < cost)
    }
}

/// What is known of a path whose cost did not fit the cost type. Both costs are below the true ones.
///
/// It does no harm if its last state is also reached at no more than `to_state`.
#[derive(Clone, Copy)]
pub(crate) struct Overflow<C> {
    pub(crate) to_state: C,
    pub(crate) to_goal: C,
}

impl<C: Cost> Overflow<C> {
    /// For a move of cost `step` after `so_far`, to a state with this estimate.
    pub(crate) fn new(so_far: C, step: C, estimate: C) -> Self {
        let to_state = so_far.overflow_floor(step);
        Self { to_state, to_goal: priority(to_state, estimate) }
    }
}

/// The ends of the paths whose costs overflowed. They are an error only if the answer may depend on one.
pub(crate) struct LostPaths<T, C> {
    ends: List<(T, Overflow<C>)>,
    /// A cost that none of them reaches a goal for.
    pub(crate) least: Option<C>,
}

impl<T, C: Cost> LostPaths<T, C> {
    pub(crate) fn new() -> Self {
        Self { ends: List::default(), least: None }
    }

    pub(crate) fn clear(&mut self) {
        self.ends.clear();
        self.least = None;
    }

    /// Keeps the end of a path, and tells whether it may matter.
    #[cold]
    pub(crate) fn add(
        &mut self,
        end: (T, Overflow<C>),
        bounds: &CostBounds<C>,
        budget: &Budget,
    ) -> Result<bool>
    where
        T: Hash,
    {
        let matters = bounds.is_in_doubt(end.1, None);
        if matters {
            self.least = lesser(self.least, end.1.to_goal);
            self.ends.enlist(budget);
            self.ends.push_owning(end, |it| owned_bytes(&it.0))?;
        }
        Ok(matters)
    }

    /// Drops those whose ends `nodes` has more cheaply. It fails if another might lead to a goal more cheaply
    /// than `answer`, or if there is no answer, at all.
    #[cold]
    pub(crate) fn review<S: StateSpace<State = T>, V: Keying<S>>(
        &mut self,
        space: &S,
        set: &mut V,
        nodes: &Nodes<V::Item, Link<C>>,
        bounds: &CostBounds<C>,
        answer: Option<C>,
        meter: &mut Meter,
    ) -> Result<()> {
        let (mut index, mut least) = (0, None);
        while let Some((state, sums)) = self.ends.get_mut(index) {
            meter.tick()?;
            let (key, sums) = (set.key(space, state)?, *sums);
            let is_reached = set.covers(nodes, &key, state, sums.to_state, None)?;
            if is_reached || !bounds.is_in_doubt(sums, None) {
                self.ends.swap_remove(index);
            } else if bounds.is_in_doubt(sums, answer) {
                return Err(overflow());
            } else {
                (least, index) = (lesser(least, sums.to_goal), index + 1);
            }
        }
        self.least = least;
        Ok(())
    }
}

/// `so_far + estimate`, or a lower bound on that if it overflows, which is still admissible.
#[inline(always)]
pub(crate) fn priority<C: Cost>(so_far: C, estimate: C) -> C {
    so_far.checked_add(estimate).unwrap_or_else(|| so_far.overflow_floor(estimate))
}

/// The lesser of `cost` and the least so far, if there is one.
pub(crate) fn lesser<C: Cost>(least: Option<C>, cost: C) -> Option<C> {
    least.filter(|&least| least < cost).or(Some(cost))
}

#[inline(always)]
pub(crate) fn valid_cost<C: Cost>(cost: C) -> Result<C> {
    if cost.is_valid() {
        Ok(cost)
    } else {
        Err(invalid_cost(
            "a move's cost is negative, infinite or NaN",
            "`Weighted::cost`, or use `BellmanFord` for negative costs",
        ))
    }
}

/// `None` marks a dead end.
#[inline(always)]
pub(crate) fn valid_estimate<C: Cost>(estimate: C) -> Result<Option<C>> {
    match estimate {
        _ if estimate.is_valid() => Ok(Some(estimate)),
        _ if estimate.is_infinite() => Ok(None),
        _ => Err(invalid_cost("an estimate is negative or NaN", "the heuristic")),
    }
}

#[cold]
pub(crate) fn invalid_cost(what: &str, source: &str) -> Error {
    let message = format_args!("{what}; correct {source}");
    Error::new(ErrorKind::InvalidCost, message)
}

#[cold]
pub(crate) fn overflow() -> Error {
    Error::new(
        ErrorKind::CostOverflow,
        "the cost of a path that may matter does not fit the cost type; use a wider type, or a `max_cost` below that path's",
    )
}
