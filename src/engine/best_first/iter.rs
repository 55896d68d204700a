//! Dijkstra's algorithm one state at a time.

use alloc::vec::Vec;

use super::dijkstra::Dijkstra;
use super::lookup::Lookup;
use super::policy::Unguided;
use super::relax::NoLog;
use crate::answer::Visit;
use crate::engine::support::visits::{Walk, into_visits};
use crate::error::Result;
use crate::space::Weighted;
use crate::stats::Stats;

into_visits! {
    impl<'s, S, I, P> for Dijkstra<'s, S, I, P>
    where { S: Weighted, I: Lookup<S>, P: FnMut(&Stats) }
    yields Visit<S::State, S::Cost>
}

/// The depth of each node that has been yielded. The last of them is still first in the queue.
#[derive(Debug, Default)]
pub struct Depths(Vec<u32>);

impl<S: Weighted, I: Lookup<S>, P: FnMut(&Stats)> Walk for Dijkstra<'_, S, I, P> {
    type Item = Visit<S::State, S::Cost>;
    type Cursor = Depths;

    fn begin(&mut self, _: &mut Depths) -> Result<()> {
        self.setup.abandon();
        let (starts, meter) = self.control.parts();
        meter.begin()?;
        self.setup.begin::<I, _>(Unguided, starts, meter).map(drop)
    }

    #[inline]
    fn advance(&mut self, Depths(depths): &mut Depths) -> Result<Option<Self::Item>> {
        let mut search = self.setup.search::<I, _>(Unguided, self.control.parts().1);
        if !depths.is_empty() {
            search.step(1, &mut |_, _| false, &mut NoLog)?;
        }
        let Some((node, _)) = search.peek()? else {
            return search.work.rule_out_overflow(None).map(|()| None);
        };
        let tree = &search.work.nodes.tree;
        let depth = tree.parent(node).map_or(0, |parent| depths[parent as usize] + 1);
        search.meter.budget.reserve(depths, tree.len() - depths.len())?;
        depths.resize(tree.len(), 0);
        depths[node as usize] = depth;
        let (state, cost) = (tree.at(node).state.clone(), tree.at(node).cost);
        Ok(Some(Visit { state, depth: depth as usize, cost }))
    }

    fn end(&mut self) -> Result<()> {
        self.control.parts().1.end();
        Ok(())
    }

    fn work(&self) -> Stats {
        self.stats()
    }
}
