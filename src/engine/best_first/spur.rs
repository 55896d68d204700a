//! One search of Yen's algorithm, from the end of a prefix and keeping off it.

use alloc::vec::Vec;

use super::explicit_graph::EdgeId;
use super::labels::Labels;
use super::prefix_tree::{PrefixId, PrefixTree};
use crate::cost::Cost;
use crate::engine::support::cost_bounds::{CostBounds, Overflow};
use crate::engine::support::meter::Meter;
use crate::error::Result;
use crate::store::{Budget, Node};

/// Stands for the end of the prefix in [`SpurSearch::ways_in`]. No node has this number.
pub(super) const SPUR: Node = Node::MAX;

/// The memory of the latest search from the end of a prefix. Its costs include the prefix's.
pub(super) struct SpurSearch<C> {
    bounds: CostBounds<C>,
    pub(super) labels: Labels<C>,
    /// The node and the move before each node that has been reached.
    pub(super) ways_in: Vec<(Node, EdgeId)>,
    /// The first moves that other subproblems have, sorted.
    taken: Vec<EdgeId>,
    /// The targets of moves whose sum overflowed, each with a cost below that sum, the least last.
    lost: Vec<(Node, C)>,
}

impl<C: Cost> SpurSearch<C> {
    pub(super) fn new(bounds: CostBounds<C>) -> Self {
        let (ways_in, taken, lost) = Default::default();
        Self { bounds, labels: Labels::new(), ways_in, taken, lost }
    }

    /// Starts afresh with those of `moves` that no given path makes after `prefix`.
    pub(super) fn begin(
        &mut self,
        given: &PrefixTree<C>,
        prefix: PrefixId,
        moves: impl Iterator<Item = (EdgeId, Node, C)>,
        meter: &mut Meter,
    ) -> Result<()> {
        self.labels.clear();
        self.lost.clear();
        self.taken.clear();
        given.next_edges(prefix).try_for_each(|edge| meter.budget.push(&mut self.taken, edge))?;
        self.taken.sort_unstable();
        for first in moves {
            meter.tick()?;
            if self.taken.binary_search(&first.0).is_err() {
                self.relax(given, (SPUR, given.at(prefix).cost), first, &mut meter.budget)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn relax(
        &mut self,
        given: &PrefixTree<C>,
        (from, so_far): (Node, C),
        (edge, to, step): (EdgeId, Node, C),
        budget: &mut Budget,
    ) -> Result<()> {
        if given.is_on_selected(to) {
            return Ok(());
        }
        let Some(cost) = so_far.checked_add(step) else {
            return self.note_lost(to, so_far.overflow_floor(step), budget);
        };
        if self.bounds.allows(cost) && self.labels.offer(to, cost, budget)? {
            self.ways_in[to as usize] = (from, edge);
        }
        Ok(())
    }

    #[cold]
    fn note_lost(&mut self, node: Node, floor: C, budget: &mut Budget) -> Result<()> {
        if self.bounds.is_in_doubt(Overflow { to_state: floor, to_goal: floor }, None) {
            budget.reserve(&mut self.lost, 1)?;
            self.lost.insert(self.lost.partition_point(|it| it.1 >= floor), (node, floor));
        }
        Ok(())
    }

    /// The least cost below `next` at which an overflow may have hidden a node. One that was reached as
    /// cheaply in another way is not hidden.
    #[inline(always)]
    pub(super) fn doubt(&mut self, next: Option<C>) -> Option<C> {
        while let Some((node, floor)) = self.lost.pop_if(|it| next.is_none_or(|next| it.1 < next)) {
            if self.labels.cost(node).is_none_or(|cost| cost > floor) {
                return Some(floor);
            }
        }
        None
    }
}
