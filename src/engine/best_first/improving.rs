//! Anytime weighted A* (Hansen and Zhou, 2007): going on after a goal, for ever cheaper paths.

use alloc::boxed::Box;
use alloc::collections::BinaryHeap;
use core::fmt;
use core::iter::FusedIterator;
use core::task::Poll;

use super::search::{BestFirstSearch, Guide, Log};
use super::setup::Setup;
use crate::answer::{Path, PathOf};
use crate::cost::Cost;
use crate::engine::support::{Control, Ranked, lesser};
use crate::error::Result;
use crate::space::Weighted;
use crate::stats::Stats;
use crate::store::{Charge, Node};
use crate::visited::Keying;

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

/// Gives the next path and a copy of it, and raises the lower bound.
type NextPath<'e, T, A, C> = dyn FnMut(&mut C) -> Result<Option<[Path<T, A, C>; 2]>> + 'e;

impl<'e, T, A, C: Cost> Improving<'e, T, A, C> {
    pub(super) fn new<S: Weighted<State = T, Action = A, Cost = C>>(
        setup: &'e mut Setup<S, impl Keying<S>>,
        (guide, weight): (&'e mut impl Guide<T, C>, f64),
        mut goal: impl FnMut(&T) -> bool + 'e,
        control: &'e mut Control<T, impl FnMut(&Stats)>,
    ) -> Self
    where
        T: Clone,
        A: Clone,
    {
        let (mut budget, mut open) = (setup.abandon(), None);
        let next_path = move |lower_bound: &mut C| {
            let (starts, meter) = control.parts();
            let mut next_path = || {
                let open = match &mut open {
                    Some(open) => open,
                    None => {
                        meter.begin(budget.take())?;
                        let search = setup.begin((guide, weight), starts, meter)?;
                        open.insert(OpenNodes::of_starts(search)?)
                    }
                };
                let mut search = setup.search(guide, meter);
                search.finish_batch(open)?;
                let end = search.reborrow().run(u64::MAX, &mut |state, _| goal(state), open)?;
                let Poll::Ready(Some(end)) = end else { return Ok(None) };
                let paths: [PathOf<S>; 2] =
                    [search.path_to(starts, end)?, search.path_to(starts, end)?];
                search.work.policy.bounds.beat(paths[0].cost());
                let least = open.least(&search, paths[0].cost());
                *lower_bound = if least > *lower_bound { least } else { *lower_bound };
                Ok(Some(paths))
            };
            let outcome = next_path();
            meter.end();
            outcome
        };
        Self { next_path: Some(Box::new(next_path)), best: None, lower_bound: C::ZERO }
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
        if outcome.is_none() {
            self.lower_bound = self.best.as_ref().map_or(self.lower_bound, Path::cost);
        }
        Some(outcome?.map(|[path, copy]| {
            (self.next_path, self.best) = (Some(next_path), Some(copy));
            path
        }))
    }
}

impl<T: Clone, A: Clone, C: Cost> FusedIterator for Improving<'_, T, A, C> {}

impl<T, A, C: fmt::Debug> fmt::Debug for Improving<'_, T, A, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Improving").field("lower_bound", &self.lower_bound).finish_non_exhaustive()
    }
}

/// The nodes that were opened, by their cost plus estimate with no weight. Every path that has not been
/// found passes through one that is still open, so the least of them is a lower bound.
struct OpenNodes<C> {
    heap: BinaryHeap<Ranked<C, Node>>,
    charge: Charge,
}

impl<A, C: Cost> Log<A, C> for OpenNodes<C> {
    fn opened(&mut self, node: Node, priority: C) -> Result<()> {
        self.charge.push_on_heap(&mut self.heap, Ranked(priority, node))
    }
}

impl<C: Cost> OpenNodes<C> {
    fn of_starts<S: Weighted<Cost = C>, V: Keying<S>>(
        search: BestFirstSearch<S, V, impl Guide<S::State, C>>,
    ) -> Result<Self> {
        let mut open = Self { heap: BinaryHeap::new(), charge: Charge::new(&search.meter.budget) };
        for (node, start) in (0..).zip(search.work.tree.nodes.records()) {
            search.meter.tick()?;
            let estimate = search.guide.estimate(&*search.set.load(search.space, &start.item)?)?;
            estimate.map_or(Ok(()), |estimate| Log::<(), C>::opened(&mut open, node, estimate))?;
        }
        Ok(open)
    }

    /// A cost that no path is below, given one of cost `best`.
    fn least<S: Weighted<Cost = C>, G>(
        &mut self,
        search: &BestFirstSearch<S, impl Keying<S>, G>,
        best: C,
    ) -> C {
        while self.heap.peek().is_some_and(|top| search.work.is_finished(top.1)) {
            self.heap.pop();
        }
        let bounds = [self.heap.peek().map(|top| top.0), search.work.least_lost];
        bounds.into_iter().flatten().fold(Some(best), lesser).unwrap_or(best)
    }
}
