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

/// The options that steer a search, as the user gave them.
#[derive(Clone, Copy)]
pub(super) struct Steering<C> {
    pub(super) max_cost: Option<C>,
    pub(super) weight: f64,
    pub(super) is_greedy: bool,
}

/// The weight that leaves estimates as they are.
pub(super) const UNWEIGHTED: f64 = 1.0;

impl<C> Steering<C> {
    pub(super) const PLAIN: Self = Self { max_cost: None, weight: UNWEIGHTED, is_greedy: false };

    /// Fails for a greedy search, which has no use for `what`.
    pub(super) fn refuse_greed(&self, what: &str) -> Result<()> {
        if self.is_greedy { Err(senseless_with_greed(what)) } else { Ok(()) }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum NodeOrder {
    /// By cost plus estimate.
    Cheapest,
    /// With estimates multiplied by this, which is above 1.
    Weighted(f64),
    /// By estimate alone. The search takes every move to be free, so no node is reopened and no sum overflows, and a path's
    /// cost is added up when it is built.
    Greedy,
}

/// Which nodes are worth taking, and in which order.
#[derive(Clone, Copy)]
pub(super) struct Policy<C> {
    pub(super) bounds: CostBounds<C>,
    pub(super) order: NodeOrder,
    /// Whether there are estimates.
    pub(super) is_guided: bool,
}

impl<C: Cost> Policy<C> {
    pub(super) fn new(steering: Steering<C>, is_guided: bool) -> Result<Self> {
        let order = match steering {
            Steering { is_greedy: true, max_cost: Some(_), .. } => {
                return Err(senseless_with_greed("max_cost"));
            }
            Steering { is_greedy: true, weight: UNWEIGHTED, .. } => NodeOrder::Greedy,
            Steering { is_greedy: true, .. } => return Err(senseless_with_greed("weight")),
            Steering { weight: UNWEIGHTED, .. } => NodeOrder::Cheapest,
            Steering { weight: weight @ UNWEIGHTED..=f64::MAX, .. } => NodeOrder::Weighted(weight),
            Steering { weight, .. } => return Err(bad_weight(weight)),
        };
        Ok(Self { bounds: CostBounds::new(steering.max_cost)?, order, is_guided })
    }

    #[inline(always)]
    pub(super) fn is_greedy(&self) -> bool {
        matches!(self.order, NodeOrder::Greedy)
    }

    /// What a node is queued by: its cost plus its weighted estimate.
    ///
    /// A node is reopened whenever a cheaper way to it turns up, as an inconsistent heuristic requires.
    /// A weight makes that very common, so such a node then waits as long as the promise allows: a path
    /// is within the weight of the cheapest if no open node on the cheapest has a priority above that.
    #[inline(always)]
    pub(super) fn priority(&self, cost: C, estimate: C, is_reopened: bool) -> C {
        match self.order {
            NodeOrder::Cheapest | NodeOrder::Greedy => priority(cost, estimate),
            NodeOrder::Weighted(weight) if is_reopened => priority(cost, estimate).times(weight),
            NodeOrder::Weighted(weight) => priority(cost, estimate.times(weight)),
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

#[cold]
fn senseless_with_greed(what: &str) -> Error {
    Error::invalid(format_args!(
        "a `greedy` search does not go by costs, so `{what}` makes no sense with it; drop `greedy`, \
         and give a `weight` to find a path sooner"
    ))
}
