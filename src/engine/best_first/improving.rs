//! Anytime weighted A* (Hansen and Zhou, 2007): going on after a goal, for ever cheaper paths.

use alloc::collections::BinaryHeap;
use core::task::Poll;

use super::search::{BestFirstSearch, Guide, Log};
use super::setup::Setup;
use crate::cost::Cost;
use crate::engine::question::{Control, Improving, lesser};
use crate::error::Result;
use crate::space::Weighted;
use crate::stats::Stats;
use crate::store::{Charge, Node, Ranked};
use crate::visited::Keying;

pub(super) fn improving<'e, S: Weighted>(
    setup: &'e mut Setup<S, impl Keying<S>>,
    (guide, weight): (&'e mut impl Guide<S::State, S::Cost>, f64),
    mut goal: impl FnMut(&S::State) -> bool + 'e,
    control: &'e mut Control<S::State, impl FnMut(&Stats)>,
) -> Improving<'e, S::State, S::Action, S::Cost> {
    let mut open = None;
    Improving::new(control, setup.abandon(), move |starts, lower_bound, meter| {
        let open = match &mut open {
            Some(open) => open,
            None => {
                open.insert(OpenNodes::of_starts(setup.begin((guide, weight), starts, meter)?)?)
            }
        };
        let mut search = setup.search(guide, meter);
        search.finish_batch(open)?;
        let end = search.reborrow().run(u64::MAX, &mut |state, _| goal(state), open)?;
        search.reborrow().compare_copies(starts, &mut goal)?;
        let Poll::Ready(Some(end)) = end else { return Ok(None) };
        let paths = [search.path_to(starts, end)?, search.path_to(starts, end)?];
        search.work.policy.bounds.beat(paths[0].cost());
        let least = open.least(&search, paths[0].cost());
        *lower_bound = if least > *lower_bound { least } else { *lower_bound };
        Ok(Some(paths))
    })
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
        let bounds = [self.heap.peek().map(|top| top.0), search.work.lost.least];
        bounds.into_iter().flatten().fold(Some(best), lesser).unwrap_or(best)
    }
}
