//! The order in which nodes are taken, and which of them are worth taking.

use crate::cost::Cost;
use crate::engine::support::cost_bounds::{CostBounds, priority};
use crate::error::{Error, Result};

/// A heuristic, or the lack of one.
pub(super) trait Guide<T, C> {
    const ESTIMATES: bool;
    fn estimate(&mut self, state: &T) -> C;
}

impl<T, C, H: FnMut(&T) -> C> Guide<T, C> for H {
    const ESTIMATES: bool = true;

    #[inline(always)]
    fn estimate(&mut self, state: &T) -> C {
        self(state)
    }
}

pub(super) struct Unguided;

impl<T, C: Cost> Guide<T, C> for Unguided {
    const ESTIMATES: bool = false;

    #[inline(always)]
    fn estimate(&mut self, _: &T) -> C {
        C::ZERO
    }
}

#[derive(Clone, Copy)]
pub(super) struct Policy<C> {
    pub(super) bounds: CostBounds<C>,
    /// What estimates are multiplied by, unless that is 1.
    pub(super) weight: Option<f64>,
}

impl<C: Cost> Policy<C> {
    pub(super) fn new(max_cost: Option<C>, weight: f64) -> Result<Self> {
        if !(1.0..=f64::MAX).contains(&weight) {
            return Err(bad_weight(weight));
        }
        Ok(Self { bounds: CostBounds::new(max_cost)?, weight: (weight > 1.0).then_some(weight) })
    }

    /// The priority of a node, or `None` if it cannot lead to a path that is wanted.
    ///
    /// A node is reopened whenever a cheaper way to it turns up, as an inconsistent heuristic requires.
    /// A weight makes that very common, so such a node then waits as long as the promise allows: a path
    /// is within the weight of the cheapest if no open node on the cheapest has a priority above that.
    #[inline(always)]
    pub(super) fn priority(&self, cost: C, estimate: C, is_reopened: bool) -> Option<C> {
        let plain = priority(cost, estimate);
        self.bounds.is_promising(plain).then(|| match self.weight {
            None => plain,
            Some(weight) if is_reopened => plain.times(weight),
            Some(weight) => priority(cost, estimate.times(weight)),
        })
    }
}

#[cold]
fn bad_weight(weight: f64) -> Error {
    Error::invalid(format_args!("`weight` is {weight}, but must be finite and at least 1"))
}
