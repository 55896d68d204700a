//! Anytime weighted A* (Hansen and Zhou, 2007): going on after a goal, for ever cheaper paths.

use alloc::boxed::Box;
use core::fmt;
use core::iter::FusedIterator;
use core::task::Poll;

use super::format::NodeFormat;
use super::lookup::Lookup;
use super::policy::Guide;
use super::relax::NoLog;
use super::search::BestFirstSearch;
use crate::answer::{Path, PathOf};
use crate::cost::Cost;
use crate::engine::support::control::Starts;
use crate::engine::support::cost_bounds::{priority, valid_estimate};
use crate::error::Result;
use crate::space::Weighted;
use crate::store::Node;

/// Ever cheaper paths, from [`AStar::improving`](crate::AStar::improving).
///
/// It ends when the last path that it gave is proved the cheapest, or at once if there is no path.
/// After an error it ends with no such proof.
#[must_use = "iterators do nothing unless consumed"]
pub struct Improving<'e, T, A, C> {
    /// `None` once it has ended.
    next_path: Option<Box<NextPath<'e, T, A, C>>>,
    best: Option<Path<T, A, C>>,
    lower_bound: C,
}

/// Gives the next path, and raises the lower bound.
type NextPath<'e, T, A, C> = dyn FnMut(&mut C) -> Result<Option<Path<T, A, C>>> + 'e;

impl<'e, T, A, C: Cost> Improving<'e, T, A, C> {
    pub(super) fn new(next_path: Box<NextPath<'e, T, A, C>>) -> Self {
        Self { next_path: Some(next_path), best: None, lower_bound: C::ZERO }
    }

    /// A cost that no path is below, as of the latest path. When the iterator has ended without an
    /// error, it is the cost of the [`best`](Self::best).
    pub fn lower_bound(&self) -> C {
        self.lower_bound
    }

    /// The latest path that it gave.
    pub fn best(&self) -> Option<&Path<T, A, C>> {
        self.best.as_ref()
    }
}

impl<T: Clone, A: Clone, C: Cost> Iterator for Improving<'_, T, A, C> {
    type Item = Result<Path<T, A, C>>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut next_path = self.next_path.take()?;
        let outcome = next_path(&mut self.lower_bound).transpose();
        match &outcome {
            Some(Ok(path)) => (self.next_path, self.best) = (Some(next_path), Some(path.clone())),
            None => self.lower_bound = self.best.as_ref().map_or(self.lower_bound, Path::cost),
            Some(Err(_)) => {}
        }
        outcome
    }
}

impl<T: Clone, A: Clone, C: Cost> FusedIterator for Improving<'_, T, A, C> {}

impl<T, A, C: fmt::Debug> fmt::Debug for Improving<'_, T, A, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Improving").field("lower_bound", &self.lower_bound).finish_non_exhaustive()
    }
}

impl<S: Weighted, I: Lookup<S>, V: NodeFormat<S>, G: Guide<S::State, S::Cost>>
    BestFirstSearch<'_, S, I, V, G>
{
    /// A path that is cheaper than the last, after which only cheaper ones are wanted.
    pub(super) fn improve(
        &mut self,
        starts: &Starts<S::State>,
        goal: &mut impl FnMut(&S::State) -> bool,
    ) -> Result<Option<PathOf<S>>> {
        let Poll::Ready(Some(end)) = self.run(goal, u64::MAX)? else { return Ok(None) };
        let path = self.path_to(starts, end)?;
        self.work.nodes.close(end);
        self.work.nodes.policy.bounds.beat(path.cost());
        Ok(Some(path))
    }

    /// Queues afresh the open nodes that can still beat `best`. Gives their least cost plus estimate,
    /// which no path can beat, since every cheaper path passes through one of them.
    pub(super) fn requeue(&mut self, best: S::Cost) -> Result<S::Cost> {
        self.relax_candidates(&mut NoLog)?;
        let lesser = |a: S::Cost, b| if b < a { b } else { a };
        let mut least = self.work.least_lost.map_or(best, |lost| lesser(best, lost));
        let nodes = &mut self.work.nodes;
        nodes.queue.clear();
        for node in 0..nodes.tree.len() as Node {
            self.meter.tick()?;
            let record = nodes.tree.at(node);
            if !record.is_closed() {
                let (state, cost) = (self.format.decode(self.space, &record.state)?, record.cost);
                let estimate = valid_estimate(self.guide.estimate(&state))?;
                least = lesser(least, priority(cost, estimate));
                nodes.open::<_, G>(node, (cost, estimate), false, &mut self.meter.budget)?;
            }
        }
        Ok(least)
    }
}
