//! The part of a space that has been seen, in arrays, and Dijkstra's algorithm over such a record.

use crate::cost::Cost;
use crate::engine::question::{Meter, Starts, valid_cost};
use crate::error::Result;
use crate::space::Weighted;
use crate::store::{Account, Adjacency, Budget, List, Node, Nodes, Queue};
use crate::visited::WholeKeying;

/// States, numbered from the starts up, and the moves of those that have been expanded.
pub(super) struct RecordedGraph<'s, S: Weighted, V> {
    space: &'s S,
    set: &'s mut V,
    states: Nodes<S::State, ()>,
    pub(super) start_count: usize,
    pub(super) edges: Adjacency<S::Cost>,
}

impl<'s, S: Weighted, V: WholeKeying<S>> RecordedGraph<'s, S, V> {
    /// A graph of the starts alone.
    pub(super) fn new(
        space: &'s S,
        set: &'s mut V,
        starts: &Starts<S::State>,
        meter: &mut Meter,
    ) -> Result<Self> {
        let (states, edges) = (meter.nodes_for(space, set)?, Adjacency::new(&meter.budget));
        let mut graph = Self { space, set, states, start_count: 0, edges };
        starts.each(space, |start| {
            meter.tick()?;
            graph.number(start, None, meter).map(drop)
        })?;
        graph.start_count = graph.states.len();
        Ok(graph)
    }

    pub(super) fn state(&self, node: Node) -> &S::State {
        &self.states[node].item
    }

    /// Records the moves out of `node`, and hands their actions to `keep` in the order of their numbers.
    pub(super) fn expand(
        &mut self,
        node: Node,
        mut keep: impl FnMut(S::Action) -> Result<()>,
        meter: &mut Meter,
    ) -> Result<()> {
        meter.count_expansion()?;
        let (space, state) = (self.space, self.states.lend(node));
        let outcome = meter.each_move(space, &state, |meter, action, next| {
            let cost = valid_cost(space.cost(&state, &action, &next))?;
            let to = self.number(next, Some(&state), meter)?;
            self.edges.add_move(node, to, cost)?;
            keep(action)
        });
        self.states.restore(state);
        outcome
    }

    /// The node of `state`, which is added if it is new. `lent` is the state being expanded.
    fn number(
        &mut self,
        state: S::State,
        lent: Option<&S::State>,
        meter: &mut Meter,
    ) -> Result<Node> {
        let node = meter.number(self.space, self.set, &mut self.states, state, (), lent)?;
        if node as usize == self.edges.node_count() {
            self.edges.add_node()?;
        }
        Ok(node)
    }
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
        self.queue.clear(true);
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
    pub(super) fn offer(&mut self, node: Node, cost: C, (priority, tie): (C, C)) -> Result<bool> {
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
        (edges, sources): (&Adjacency<C>, impl Iterator<Item = Node>),
        add: impl Fn(C, C) -> Option<C>,
        meter: &mut Meter,
    ) -> Result<C> {
        self.clear();
        for (step, source) in sources.enumerate() {
            meter.pace(step)?;
            self.offer(source, C::ZERO, (C::ZERO, C::ZERO))?;
        }
        let mut radius = C::ZERO;
        while let Some((node, so_far)) = self.settle_next(meter)? {
            radius = so_far;
            for (to, step) in edges.moves(node) {
                if let Some(cost) = add(so_far, step) {
                    self.offer(to, cost, (cost, C::ZERO))?;
                }
            }
        }
        Ok(radius)
    }
}
