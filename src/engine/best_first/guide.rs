//! What steers a best-first search: its estimates, and the order in which they put the nodes.

use crate::cost::Cost;
use crate::engine::question::{CostBounds, priority, valid_estimate};
use crate::error::{Error, Result};
use crate::space::Weighted;

/// A heuristic, or the lack of one.
pub(super) trait Guide<S: Weighted> {
    const ESTIMATES: bool;

    /// `None` marks a dead end.
    fn estimate(&mut self, state: &S::State) -> Result<Option<S::Cost>>;
}

impl<S: Weighted, H: FnMut(&S::State) -> S::Cost> Guide<S> for H {
    const ESTIMATES: bool = true;

    #[inline(always)]
    fn estimate(&mut self, state: &S::State) -> Result<Option<S::Cost>> {
        valid_estimate(self(state))
    }
}

/// The guide of Dijkstra's algorithm.
#[derive(Clone)]
pub(super) struct Unguided;

impl<S: Weighted> Guide<S> for Unguided {
    const ESTIMATES: bool = false;

    #[inline(always)]
    fn estimate(&mut self, _: &S::State) -> Result<Option<S::Cost>> {
        Ok(Some(S::Cost::ZERO))
    }
}

/// The weight that leaves estimates as they are.
pub(super) const UNWEIGHTED: f64 = 1.0;

/// Which nodes are worth taking, and in which order.
#[derive(Clone, Copy)]
pub(super) struct Policy<C> {
    pub(super) bounds: CostBounds<C>,
    /// What estimates are multiplied by, unless that is 1.
    pub(super) weight: Option<f64>,
    /// Whether there are estimates.
    pub(super) is_guided: bool,
}

impl<C: Cost> Policy<C> {
    pub(super) fn new(max_cost: Option<C>, weight: f64, is_guided: bool) -> Result<Self> {
        if !(UNWEIGHTED..=f64::MAX).contains(&weight) {
            return Err(bad_weight(weight));
        }
        let weight = (weight > UNWEIGHTED).then_some(weight);
        Ok(Self { bounds: CostBounds::new(max_cost)?, weight, is_guided })
    }

    /// What a node is queued by: its cost plus its weighted estimate.
    ///
    /// A node is reopened whenever a cheaper way to it turns up, as an inconsistent heuristic requires.
    /// A weight makes that very common, so such a node then waits as long as the promise allows: a path
    /// is within the weight of the cheapest if no open node on the cheapest has a priority above that.
    #[inline(always)]
    pub(super) fn priority(&self, cost: C, estimate: C, is_reopened: bool) -> C {
        match self.weight {
            None => priority(cost, estimate),
            Some(weight) if is_reopened => priority(cost, estimate).times(weight),
            Some(weight) => priority(cost, estimate.times(weight)),
        }
    }
}

/// What orders the nodes of one `priority`, for a node whose last move cost `step`.
///
/// The lowest estimate goes first, which heads for the goal. But an estimate so great that moves vanish beside
/// it makes every node a tie, and only order of cost keeps them from being reopened.
#[inline(always)]
pub(super) fn tie_break<C: Cost>(priority: C, step: C, cost: C, estimate: C) -> C {
    let is_full =
        priority.checked_add(priority).is_none() && priority >= priority.overflow_floor(priority);
    let is_blurred = is_full || step > C::ZERO && priority.checked_add(step) == Some(priority);
    if is_blurred { cost } else { estimate }
}

#[cold]
fn bad_weight(weight: f64) -> Error {
    Error::invalid(format_args!("`weight` is {weight}, but must be finite and at least 1"))
}
