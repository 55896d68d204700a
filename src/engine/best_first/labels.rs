//! Dijkstra's algorithm over numbered nodes, for running many times on one graph.

use alloc::vec::Vec;

use super::explicit_graph::extend_with;
use crate::cost::Cost;
use crate::engine::support::meter::Meter;
use crate::engine::support::queue::Queue;
use crate::error::Result;
use crate::store::{Budget, Node};

/// The least cost so far of each node, and the queue of those that are not settled. The caller takes a
/// node with [`settle_next`](Self::settle_next) and [`offer`](Self::offer)s its successors.
pub(super) struct Labels<C> {
    labels: Vec<CostLabel<C>>,
    queue: Queue<C>,
    /// The stamp of an open node. A settled one has the next number. Smaller ones are left from earlier
    /// searches, so raising this clears them all at once.
    open: u32,
}

#[derive(Clone, Copy)]
struct CostLabel<C> {
    cost: C,
    stamp: u32,
}

impl<C: Cost> Labels<C> {
    const UNREACHED: CostLabel<C> = CostLabel { cost: C::ZERO, stamp: 0 };

    pub(super) fn new() -> Self {
        Self { labels: Vec::new(), queue: Queue::default(), open: 2 }
    }

    /// Makes room for this many nodes.
    #[inline]
    pub(super) fn cover(&mut self, nodes: usize, meter: &mut Meter) -> Result<()> {
        extend_with(&mut self.labels, nodes, Self::UNREACHED, meter)
    }

    /// Gets ready for another search.
    pub(super) fn clear(&mut self) {
        self.queue.clear();
        self.open = self.open.checked_add(2).unwrap_or_else(|| {
            self.labels.fill(Self::UNREACHED);
            2
        });
    }

    #[inline(always)]
    pub(super) fn cost(&self, node: Node) -> Option<C> {
        let label = self.labels[node as usize];
        (label.stamp >= self.open).then_some(label.cost)
    }

    /// Takes this way to `node` if it is the cheapest so far, and tells whether it was.
    #[inline(always)]
    pub(super) fn offer(&mut self, node: Node, cost: C, budget: &mut Budget) -> Result<bool> {
        let label = &mut self.labels[node as usize];
        let is_cheapest = label.stamp < self.open || cost < label.cost && label.stamp == self.open;
        if is_cheapest {
            *label = CostLabel { cost, stamp: self.open };
            self.queue.push((cost, C::ZERO), node, budget)?;
        }
        Ok(is_cheapest)
    }

    /// The cheapest open node, whose cost is now final.
    #[inline(always)]
    pub(super) fn settle_next(&mut self, meter: &mut Meter) -> Result<Option<(Node, C)>> {
        meter.tick()?;
        while let Some((node, _)) = self.queue.peek(&mut meter.budget)? {
            self.queue.pop();
            let label = &mut self.labels[node as usize];
            if label.stamp == self.open {
                label.stamp += 1;
                return Ok(Some((node, label.cost)));
            }
        }
        Ok(None)
    }
}
