//! Anytime weighted A* (Hansen and Zhou, 2007): going on after a goal, for ever cheaper paths.

use alloc::collections::BinaryHeap;

use super::guide::{Guide, Policy};
use super::search::Log;
use super::setup::Setup;
use crate::engine::question::{Control, Improving, lesser};
use crate::error::Result;
use crate::space::Weighted;
use crate::stats::Stats;
use crate::store::{Charge, Node, Ranked};
use crate::visited::Keying;

pub(super) fn improving<'e, S: Weighted, G: Guide<S>>(
    setup: &'e mut Setup<S, impl Keying<S>>,
    guide: &'e mut G,
    mut goal: impl FnMut(&S::State) -> bool + 'e,
    control: &'e mut Control<S::State, impl FnMut(&Stats)>,
) -> Improving<'e, S::State, S::Action, S::Cost> {
    let mut open = OpenNodes { heap: BinaryHeap::new(), charge: Charge::default() };
    let mut has_begun = false;
    Improving::new(control, setup.abandon(), move |starts, lower_bound, meter| {
        if !has_begun {
            (has_begun, open.charge) = (true, Charge::new(&meter.budget));
            setup.steering.refuse_greed("improving")?;
            setup.reset(Policy::new(setup.steering, G::ESTIMATES)?, &meter.budget)?;
            setup.search(guide, meter).seed(starts, &mut open)?;
        }
        let mut search = setup.search(guide, meter);
        search.finish_batch(&mut open)?;
        let end = search.reborrow().run(u64::MAX, &mut |state, _| goal(state), &mut open)?;
        search.compare_copies(starts, &mut goal)?;
        let Some(end) = end else { return Ok(None) };
        let paths = [setup.path_to(starts, end, meter)?, setup.path_to(starts, end, meter)?];
        let work = setup.search(guide, meter).work;
        work.policy.bounds.beat(paths[0].cost());

        while open.heap.peek().is_some_and(|top| work.is_finished(top.1)) {
            open.heap.pop();
        }
        // A path that has not been found passes through an open node, or is lost.
        let unfound = [open.heap.peek().map(|top| top.0), work.lost.least];
        let least = unfound.into_iter().flatten().fold(Some(paths[0].cost()), lesser);
        *lower_bound = least.filter(|least| least > lower_bound).unwrap_or(*lower_bound);
        Ok(Some(paths))
    })
}

/// The nodes that were opened, by their cost plus estimate with no weight. Every path that has not been
/// found passes through one that is still open, so the least of them is a lower bound.
struct OpenNodes<C> {
    heap: BinaryHeap<Ranked<C, Node>>,
    charge: Charge,
}

impl<S: Weighted> Log<S> for OpenNodes<S::Cost> {
    fn opened(&mut self, node: Node, priority: S::Cost) -> Result<()> {
        self.charge.push_on_heap(&mut self.heap, Ranked(priority, node))
    }
}
