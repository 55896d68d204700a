//! The Bellman–Ford–Moore algorithm, with Tarjan's *subtree disassembly* (1981).
//!
//! A node whose cost has fallen waits in a queue to offer the new cost to its successors. The best ways so far form a tree.
//! When a node becomes cheaper its descendants are about to, so they leave the tree, and make no offers until they are back. If
//! the offer came from one of them, it has closed a negative cycle.

use core::mem::swap;

use super::cycles::is_negative;
use crate::cost::Cost;
use crate::engine::question::{Meter, overflow};
use crate::error::{Error, ErrorKind, Result};
use crate::store::system::prefetch;
use crate::store::{Account, Adjacency, CACHED_BYTES, EdgeId, List, Node};

/// Why there are no least costs.
pub(super) enum Setback {
    Cycle(NegativeLap),
    Failed(Error),
}

/// The moves round a negative cycle.
pub(super) struct NegativeLap(pub(super) List<EdgeId>);

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<Setback> for Error {
    fn from(setback: Setback) -> Self {
        let message = "a cycle of moves costs less than nothing, so no path is the cheapest; \
                       `BellmanFord::negative_cycle` gives one";
        match setback {
            Setback::Cycle(_) => Self::new(ErrorKind::NegativeCycle, message),
            Setback::Failed(error) => error,
        }
    }
}

/// The cheapest known way to a node.
#[derive(Clone, Copy)]
pub(super) struct CheapestWay<C> {
    pub(super) cost: C,
    /// A root has none.
    pub(super) last: Option<LastMove>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct LastMove {
    pub(super) from: Node,
    pub(super) edge: EdgeId,
}

/// Such a way in full.
pub(super) struct Route<C> {
    pub(super) start: Node,
    pub(super) moves: List<EdgeId>,
    pub(super) cost: C,
}

/// A node's place in the tree. The nodes of the tree form a ring in pre-order, so the descendants of one are the deeper nodes
/// that follow it.
#[derive(Clone, Copy, Default)]
struct TreePlace {
    /// It is 1 for a root, and 0 outside the tree.
    depth: u32,
    before: Node,
    after: Node,
    last: LastMove,
    is_queued: bool,
}

pub(super) struct Solver<'g, C> {
    edges: &'g Adjacency<C>,
    costs: List<Option<C>>,
    /// One for each node, and a last one of depth 0, which closes the ring.
    places: List<TreePlace>,
    queue: List<Node>,
    /// The nodes with a move whose sum was too high for the cost type.
    overflowed: List<Node>,
    /// Whether such a sum stands in as the most that the type can say of it. If not, that path is dropped.
    takes_floors: bool,
    has_lowered: bool,
}

impl<'g, C: Cost> Solver<'g, C> {
    /// Finds the least costs from the first nodes, of which there are `roots`.
    pub(super) fn solve(
        edges: &'g Adjacency<C>,
        roots: usize,
        meter: &mut Meter,
    ) -> Result<Self, Setback> {
        let nodes = edges.node_count();
        let mut solver = Self {
            edges,
            costs: List::filled(None, nodes, meter)?,
            places: List::filled(TreePlace::default(), nodes + 1, meter)?,
            queue: List::new(&meter.budget),
            overflowed: List::new(&meter.budget),
            takes_floors: false,
            has_lowered: false,
        };
        let top = nodes as Node;
        solver.places[nodes] = TreePlace { before: top, after: top, ..TreePlace::default() };
        for root in 0..roots as Node {
            meter.pace(root as usize)?;
            solver.attach(root, LastMove { from: top, edge: 0 }, C::ZERO)?;
        }
        solver.run(meter).map(|()| solver)
    }

    /// As [`solve`](Self::solve), for roots from which every node can be reached. Where sums round, a cycle's may vanish beside
    /// the cost of getting there. So it then also looks for cycles with every node as a root.
    pub(super) fn solve_fully(
        edges: &'g Adjacency<C>,
        roots: usize,
        meter: &mut Meter,
    ) -> Result<Self, Setback> {
        let solver = Self::solve(edges, roots, meter)?;
        let mut known = solver.costs.iter().flatten();
        if known.any(|&cost| cost.with_rounding_margin() != Some(cost)) {
            Self::solve(edges, edges.node_count(), meter)?;
        }
        Ok(solver)
    }

    /// Lets the paths that were dropped go on from a cost below their true one, and tells whether that made any node cheaper.
    /// Afterwards the costs are only lower bounds.
    pub(super) fn lower_to_floors(&mut self, meter: &mut Meter) -> Result<bool> {
        (self.takes_floors, self.has_lowered) = (true, false);
        swap(&mut self.queue, &mut self.overflowed);
        self.run(meter)?;
        Ok(self.has_lowered)
    }

    /// Goes in passes, each over the nodes that the last one made cheaper.
    #[inline(never)]
    fn run(&mut self, meter: &mut Meter) -> Result<(), Setback> {
        let mut pass = List::new(&meter.budget);
        let is_large = size_of_val(&self.places[..]) > CACHED_BYTES;
        while !self.queue.is_empty() {
            pass.clear();
            swap(&mut pass, &mut self.queue);
            // In the order in which they were found, a node mostly comes after those that will make it cheaper, and its moves
            // lie next in memory.
            if is_large {
                pass.sort_unstable();
            }
            for (step, &from) in pass.iter().enumerate() {
                meter.tick()?;
                if is_large && let Some(&later) = pass.get(step + 4) {
                    self.prefetch_targets(later);
                }
                self.places[from as usize].is_queued = false;
                if let Some(so_far) = self.costs[from as usize].filter(|_| self.is_in_tree(from)) {
                    self.offer_moves(from, so_far, meter)?;
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn prefetch_targets(&self, node: Node) {
        for (to, _) in self.edges.moves(node) {
            prefetch(&self.costs[to as usize]);
            prefetch(&self.places[to as usize]);
        }
    }

    #[inline(always)]
    fn offer_moves(&mut self, from: Node, so_far: C, meter: &mut Meter) -> Result<(), Setback> {
        for edge in self.edges.move_ids(from) {
            let ((to, step), last) = (self.edges.edge(edge), LastMove { from, edge });
            let cost = match so_far.checked_add(step) {
                Some(cost) => cost,
                None if self.keeps_floor(last, so_far, meter)? => so_far.overflow_floor(step),
                None => continue,
            };
            // Rounding may swallow the gain of a node that has left the tree, which must come back all the same.
            let is_better = |known: C| cost < known || cost == known && !self.is_in_tree(to);
            if self.costs[to as usize].is_none_or(is_better) && self.take_out(to, last, meter)? {
                self.attach(to, last, cost)?;
            }
        }
        Ok(())
    }

    /// Deals with a move whose sum does not fit, and tells whether to go on with its floor.
    #[cold]
    fn keeps_floor(
        &mut self,
        last: LastMove,
        so_far: C,
        meter: &mut Meter,
    ) -> Result<bool, Setback> {
        let (to, step) = self.edges.edge(last.edge);
        if !(so_far.is_valid() && step.is_valid()) {
            // It is too low, so it is the cheapest way. The cause may be a cycle.
            self.take_out(to, last, meter)?;
            return Err(overflow().into());
        }
        if !self.takes_floors && self.overflowed.last() != Some(&last.from) {
            self.overflowed.push(last.from)?;
        }
        Ok(self.takes_floors)
    }

    #[inline(always)]
    fn is_in_tree(&self, node: Node) -> bool {
        self.places[node as usize].depth > 0
    }

    /// Takes a node and its descendants out of the tree, since `last` is a cheaper move to it. If that closes a cycle which only
    /// rounding has made to look negative, it does nothing and says so.
    #[inline(always)]
    fn take_out(&mut self, node: Node, last: LastMove, meter: &mut Meter) -> Result<bool, Setback> {
        let TreePlace { depth, before, mut after, .. } = self.places[node as usize];
        if depth == 0 {
            return Ok(true);
        }
        let (mut end, mut count) = (node, 0);
        while end != last.from && self.places[after as usize].depth > depth {
            (end, after, count) = (after, self.places[after as usize].after, count + 1);
            meter.pace(count)?;
        }
        if end == last.from {
            return self.judge_cycle(node, last, meter).map(|()| false);
        }
        let mut leaving = node;
        while leaving != after {
            let place = &mut self.places[leaving as usize];
            (place.depth, leaving) = (0, place.after);
        }
        self.places[before as usize].after = after;
        self.places[after as usize].before = before;
        Ok(true)
    }

    /// Fails if the way down the tree from `top`, and then back to it by `last`, is a negative cycle.
    #[cold]
    fn judge_cycle(&self, top: Node, last: LastMove, meter: &mut Meter) -> Result<(), Setback> {
        let (_, mut lap) = self.moves_down(Some(top), last.from, meter)?;
        lap.push(last.edge)?;
        if is_negative(lap.iter().map(|&edge| self.edges.edge(edge).1)) {
            return Err(Setback::Cycle(NegativeLap(lap)));
        }
        // Floors that would go round for ever bound nothing.
        if self.takes_floors { Err(overflow().into()) } else { Ok(()) }
    }

    /// Puts a node that is outside the tree into it, and into the queue.
    #[inline(always)]
    fn attach(&mut self, node: Node, last: LastMove, cost: C) -> Result<()> {
        let TreePlace { depth, after, .. } = self.places[last.from as usize];
        if !self.places[node as usize].is_queued {
            self.queue.push(node)?;
        }
        self.places[node as usize] =
            TreePlace { depth: depth + 1, before: last.from, after, last, is_queued: true };
        self.places[last.from as usize].after = node;
        self.places[after as usize].before = node;
        self.costs[node as usize] = Some(cost);
        self.has_lowered = true;
        Ok(())
    }
}

/// Reading the result.
impl<C: Cost> Solver<'_, C> {
    pub(super) fn cost(&self, node: Node) -> Option<C> {
        self.costs[node as usize]
    }

    fn last_move(&self, node: Node) -> Option<LastMove> {
        let place = self.places[node as usize];
        (place.depth > 1).then_some(place.last)
    }

    /// The first of the cheapest of `nodes`, if any has been reached.
    pub(super) fn cheapest(&self, nodes: &[Node], meter: &mut Meter) -> Result<Option<Node>> {
        let mut best = None::<Node>;
        for (step, &node) in nodes.iter().enumerate() {
            meter.pace(step)?;
            if self.cost(node).is_some()
                && best.is_none_or(|best| self.cost(node) < self.cost(best))
            {
                best = Some(node);
            }
        }
        Ok(best)
    }

    /// `end` must have been reached.
    pub(super) fn route_to(&self, end: Node, meter: &mut Meter) -> Result<Route<C>> {
        let (start, moves) = self.moves_down(None, end, meter)?;
        Ok(Route { start, moves, cost: self.cost(end).expect("it was reached") })
    }

    /// The way to each node, unless all were dropped.
    pub(super) fn ways(&self, meter: &mut Meter) -> Result<List<Option<CheapestWay<C>>>> {
        let mut ways = List::with_capacity(self.costs.len(), &meter.budget)?;
        for (node, cost) in (0..).zip(self.costs.iter()) {
            meter.pace(node as usize)?;
            ways.push(cost.map(|cost| CheapestWay { cost, last: self.last_move(node) }))?;
        }
        Ok(ways)
    }

    /// The moves of the tree to `end`, from its ancestor `top` or else from its root, and the node where they begin.
    fn moves_down(
        &self,
        top: Option<Node>,
        end: Node,
        meter: &mut Meter,
    ) -> Result<(Node, List<EdgeId>)> {
        let (mut node, mut moves) = (end, List::new(&meter.budget));
        while let Some(LastMove { from, edge }) = self.last_move(node).filter(|_| Some(node) != top)
        {
            meter.pace(moves.len())?;
            moves.push(edge)?;
            node = from;
        }
        moves.reverse();
        Ok((node, moves))
    }
}
