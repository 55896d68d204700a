//! The moves between numbered nodes, as lists that lie end to end.

use core::ops::Range;

use super::{Account, Budget, List, Node};
use crate::error::{Error, ErrorKind, Result};

/// A move's number in an [`Adjacency`]. Parallel moves have different ones.
pub(crate) type EdgeId = u32;

pub(crate) struct Adjacency<C> {
    /// The moves out of each node.
    spans: List<Range<EdgeId>>,
    /// The target and the cost of each move.
    edges: List<(Node, C)>,
}

impl<C: Copy> Adjacency<C> {
    pub(crate) fn new(budget: &Budget) -> Self {
        Self { spans: List::new(budget), edges: List::new(budget) }
    }

    /// The graph of these `(from, to, cost)` moves between this many nodes, by a counting sort.
    pub(crate) fn of<I: Iterator<Item = (Node, Node, C)>>(
        nodes: usize,
        moves: impl Fn() -> I,
        account: &mut (impl Account + ?Sized),
    ) -> Result<Self> {
        let (mut spans, mut len) = (List::filled(0..0, nodes, account)?, 0);
        for (from, _, _) in moves() {
            account.pace(len)?;
            len = edge_id(len + 1)? as usize;
            spans[from as usize].end += 1;
        }
        let mut start = 0;
        for (step, span) in spans.iter_mut().enumerate() {
            account.pace(step)?;
            (*span, start) = (start..start, start + span.end);
        }
        let Some((_, to, cost)) = moves().next() else {
            return Ok(Self { spans, edges: List::default() });
        };
        let mut edges = List::filled((to, cost), len, account)?;
        for (step, (from, to, cost)) in moves().enumerate() {
            account.pace(step)?;
            let end = &mut spans[from as usize].end;
            (edges[*end as usize], *end) = ((to, cost), *end + 1);
        }
        Ok(Self { spans, edges })
    }

    /// The same graph with every move turned round.
    pub(crate) fn reversed(&self, account: &mut (impl Account + ?Sized)) -> Result<Self> {
        let turned = |from| self.moves(from).map(move |(to, cost)| (to, from, cost));
        Self::of(self.node_count(), || (0..self.node_count() as Node).flat_map(turned), account)
    }

    pub(crate) fn node_count(&self) -> usize {
        self.spans.len()
    }

    /// Adds a node with no moves.
    pub(crate) fn add_node(&mut self) -> Result<()> {
        self.spans.push(0..0)
    }

    /// Adds a move. Those out of one node must be added one after another.
    #[inline(always)]
    pub(crate) fn add_move(&mut self, from: Node, to: Node, cost: C) -> Result<()> {
        let (end, span) = (edge_id(self.edges.len() + 1)?, &mut self.spans[from as usize]);
        *span = if span.end == 0 { end - 1 } else { span.start }..end;
        self.edges.push((to, cost))
    }

    /// The numbers of the moves out of `node`.
    #[inline(always)]
    pub(crate) fn move_ids(&self, node: Node) -> Range<EdgeId> {
        self.spans[node as usize].clone()
    }

    /// The target and the cost of a move.
    #[inline(always)]
    pub(crate) fn edge(&self, id: EdgeId) -> (Node, C) {
        self.edges[id as usize]
    }

    /// The target and the cost of each move out of `node`.
    #[inline(always)]
    pub(crate) fn moves(&self, node: Node) -> impl Iterator<Item = (Node, C)> {
        let Range { start, end } = self.move_ids(node);
        self.edges[start as usize..end as usize].iter().copied()
    }
}

#[inline]
pub(crate) fn edge_id(number: usize) -> Result<EdgeId> {
    let message = "this question numbers its moves in 32 bits and has run out; use a smaller space";
    EdgeId::try_from(number).map_err(|_| Error::new(ErrorKind::StateLimit, message))
}
