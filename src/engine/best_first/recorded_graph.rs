//! The part of a space that has been seen, in arrays, and Dijkstra's algorithm over such a record.

use crate::cost::Cost;
use crate::engine::question::{Meter, Question, valid_cost};
use crate::error::Result;
use crate::space::Weighted;
use crate::store::{Account, Adjacency, Budget, List, Node, Nodes, Queue};
use crate::visited::WholeKeying;

/// States `T`, numbered from the starts up, and the moves of those that have been expanded.
pub(super) struct RecordedGraph<T, C> {
    states: Nodes<T, ()>,
    pub(super) edges: Adjacency<C>,
}

impl<T: Clone, C: Cost> RecordedGraph<T, C> {
    /// A graph of the starts alone.
    pub(super) fn new<S: Weighted<State = T>>(
        Question { space, set, starts, meter }: Question<S, impl WholeKeying<S>>,
    ) -> Result<Self> {
        let (mut states, mut edges) = (meter.nodes_for(space, set)?, Adjacency::new(&meter.budget));
        starts.each(space, |start| {
            meter.tick()?;
            meter.number(space, set, &mut states, start, (), None)?;
            cover(&mut edges, states.len())
        })?;
        Ok(Self { states, edges })
    }

    pub(super) fn state(&self, node: Node) -> &T {
        &self.states[node].item
    }

    /// Records the moves out of `node`, and hands their actions to `keep` in the order of their numbers.
    pub(super) fn expand<S: Weighted<State = T, Cost = C>>(
        &mut self,
        Question { space, set, meter, .. }: Question<S, impl WholeKeying<S>>,
        node: Node,
        mut keep: impl FnMut(S::Action) -> Result<()>,
    ) -> Result<()> {
        meter.count_expansion()?;
        let state = self.states.lend(node);
        let outcome = meter.each_move(space, &state, |meter, action, next| {
            let cost = valid_cost(space.cost(&state, &action, &next))?;
            let to = meter.number(space, set, &mut self.states, next, (), Some(&state))?;
            cover(&mut self.edges, self.states.len())?;
            self.edges.add_move(node, to, cost)?;
            keep(action)
        });
        self.states.restore(state);
        outcome
    }
}

/// Adds a node to `edges` if a state has just been numbered, so that there are now this many.
fn cover<C: Copy>(edges: &mut Adjacency<C>, states: usize) -> Result<()> {
    if edges.node_count() < states { edges.add_node() } else { Ok(()) }
}

/// The least cost so far of each node, and the queue of those that are open. The caller takes a node with
/// [`settle_next`](Self::settle_next) and [`offer`](Self::offer)s its successors.
pub(super) struct Labels<C> {
    labels: List<CostLabel<C>>,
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

    pub(super) fn new(budget: &Budget) -> Self {
        Self { labels: List::new(budget), queue: Queue::new(budget), open: 2 }
    }

    /// Makes room for this many nodes.
    pub(super) fn cover(&mut self, nodes: usize, meter: &mut Meter) -> Result<()> {
        self.labels.lengthen(nodes, Self::UNREACHED, meter)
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

    /// Takes this way to `node` if it is the cheapest so far, and tells whether it was. The node is queued by
    /// a priority and a tie.
    #[inline(always)]
    pub(super) fn offer(&mut self, node: Node, cost: C, priority: C, tie: C) -> Result<bool> {
        let label = &mut self.labels[node as usize];
        let is_cheapest = label.stamp < self.open || cost < label.cost;
        if is_cheapest {
            *label = CostLabel { cost, stamp: self.open };
            self.queue.push(priority, tie, node)?;
        }
        Ok(is_cheapest)
    }

    /// The open node that is first in the queue, and its cost.
    #[inline(always)]
    pub(super) fn settle_next(&mut self, meter: &mut Meter) -> Result<Option<(Node, C)>> {
        meter.tick()?;
        while let Some((node, _)) = self.queue.peek(u64::MAX)? {
            self.queue.pop();
            let label = &mut self.labels[node as usize];
            if label.stamp == self.open {
                label.stamp += 1;
                return Ok(Some((node, label.cost)));
            }
        }
        Ok(None)
    }

    /// Labels each node with its distance from `sources`, and gives the greatest. `add` lengthens a path by a
    /// move, unless that is too far.
    pub(super) fn measure(
        &mut self,
        edges: &Adjacency<C>,
        sources: impl Iterator<Item = Node>,
        add: impl Fn(C, C) -> Option<C>,
        meter: &mut Meter,
    ) -> Result<C> {
        self.clear();
        for (step, source) in sources.enumerate() {
            meter.pace(step)?;
            self.offer(source, C::ZERO, C::ZERO, C::ZERO)?;
        }
        let mut radius = C::ZERO;
        while let Some((node, so_far)) = self.settle_next(meter)? {
            radius = so_far;
            for (to, step) in edges.moves(node) {
                if let Some(cost) = add(so_far, step) {
                    self.offer(to, cost, cost, C::ZERO)?;
                }
            }
        }
        Ok(radius)
    }
}
