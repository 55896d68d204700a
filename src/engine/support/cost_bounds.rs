//! Adding up costs without ever being wrong about it.

use crate::cost::Cost;
use crate::error::{Error, ErrorKind, Result};

/// What a search knows about the paths that it has left out for their cost.
#[derive(Clone, Copy)]
pub(crate) struct CostBounds<C> {
    max_cost: Option<C>,
    /// No path whose cost overflowed is as cheap as this.
    overflow_floor: Option<C>,
}

impl<C: Cost> CostBounds<C> {
    #[inline]
    pub(crate) fn new(max_cost: Option<C>) -> Result<Self> {
        if max_cost.is_some_and(|max| !C::ZERO.le(&max)) {
            return Err(Error::invalid("`max_cost` is negative or NaN"));
        }
        Ok(Self { max_cost, overflow_floor: None })
    }

    #[inline(always)]
    pub(crate) fn allows(&self, cost: C) -> bool {
        self.max_cost.is_none_or(|max| cost <= max)
    }

    /// Wants nothing dearer than `cost` from now on.
    pub(crate) fn lower_max_cost(&mut self, cost: C) {
        if self.allows(cost) {
            self.max_cost = Some(cost);
        }
    }

    /// Notes that `so_far + step` overflowed, on the way to a state that is `known` to be reachable
    /// at some cost. Tells whether the search has lost a path that it should have followed.
    #[cold]
    pub(crate) fn overflowed(&mut self, so_far: C, step: C, known: Option<C>) -> bool {
        let floor = so_far.overflow_floor(step);
        let is_below_sum = |cost: C| cost <= floor;
        if self.max_cost.is_some_and(is_below_sum) || known.is_some_and(is_below_sum) {
            return false;
        }
        if self.overflow_floor.is_none_or(|lowest| !is_below_sum(lowest)) {
            self.overflow_floor = Some(floor);
        }
        true
    }

    /// Refuses to call `cost` the least if a path that overflowed might be cheaper.
    #[inline(always)]
    pub(crate) fn vouch_for(&self, cost: C) -> Result<()> {
        if self.overflow_floor.is_some_and(|floor| cost > floor) { Err(overflow()) } else { Ok(()) }
    }
}

/// `so_far + estimate`, or a lower bound on that if it overflows, which is still admissible.
#[inline(always)]
pub(crate) fn priority<C: Cost>(so_far: C, estimate: C) -> C {
    so_far.checked_add(estimate).unwrap_or_else(|| so_far.overflow_floor(estimate))
}

#[inline(always)]
pub(crate) fn valid_cost<C: Cost>(cost: C) -> Result<C> {
    if cost.is_valid() { Ok(cost) } else { Err(invalid("a move's cost", "`Weighted::cost`")) }
}

#[inline(always)]
pub(crate) fn valid_estimate<C: Cost>(estimate: C) -> Result<C> {
    if estimate.is_valid() { Ok(estimate) } else { Err(invalid("an estimate", "the heuristic")) }
}

#[cold]
pub(crate) fn invalid(what: &str, source: &str) -> Error {
    let message = format_args!("{what} is negative, infinite or NaN; correct {source}");
    Error::new(ErrorKind::InvalidCost, message)
}

#[cold]
pub(crate) fn overflow() -> Error {
    Error::new(
        ErrorKind::CostOverflow,
        "the cost of a path that may matter does not fit the cost type; use a wider type, or a `max_cost` below that path's",
    )
}
