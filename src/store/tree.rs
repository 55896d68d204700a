//! Numbered states, each with the best known way to reach it.

use core::mem::needs_drop;

use super::{ActionQuota, FREE_BIT, List, Node, Nodes, guessed_bytes};
use crate::error::Result;

/// Shares a word with a parent's number, since a field of its own would pad many records by half.
const CLOSED: u32 = FREE_BIT;

/// The parent of a root. No node has this number.
const NO_PARENT: Node = CLOSED - 1;

/// A cost and a parent. It is aligned only as a `u32` is, so that a record has little padding.
#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
pub(crate) struct Link<C> {
    pub(crate) cost: C,
    parent_and_closed: u32,
}

impl<C> Link<C> {
    /// The link of a node that is open.
    #[inline(always)]
    pub(crate) fn new(parent: Option<Node>, cost: C) -> Self {
        Self { cost, parent_and_closed: parent.unwrap_or(NO_PARENT) }
    }

    #[inline(always)]
    pub(crate) fn parent(&self) -> Option<Node> {
        Some(self.parent_and_closed & !CLOSED).filter(|&it| it != NO_PARENT)
    }

    #[inline(always)]
    pub(crate) fn is_closed(&self) -> bool {
        self.parent_and_closed & CLOSED != 0
    }

    #[inline(always)]
    pub(crate) fn set_closed(&mut self, is_closed: bool) {
        self.parent_and_closed = self.parent_and_closed & !CLOSED | u32::from(is_closed) << 31;
    }
}

/// The roots come first, and have no parent or action.
pub(crate) struct Tree<T, A, C> {
    pub(crate) nodes: Nodes<T, Link<C>>,
    /// The move into each other node, if the search keeps them, as far as the quota goes.
    pub(crate) actions: List<A>,
    pub(crate) quota: ActionQuota,
    pub(crate) roots: usize,
}

impl<T: Clone, A: Clone, C: Copy> Clone for Tree<T, A, C> {
    fn clone(&self) -> Self {
        Self { nodes: self.nodes.clone(), actions: self.actions.clone(), ..*self }
    }
}

impl<T, A, C> Tree<T, A, C> {
    pub(crate) fn new(nodes: Nodes<T, Link<C>>) -> Self {
        Self { actions: List::new(nodes.budget()), nodes, quota: ActionQuota::ALL, roots: 0 }
    }

    #[inline(always)]
    pub(crate) fn cost(&self, node: Node) -> C
    where
        C: Copy,
    {
        self.nodes[node].data.cost
    }

    pub(crate) fn parent(&self, node: Node) -> Option<Node> {
        self.nodes[node].data.parent()
    }

    /// Keeps the move into the latest node. The list grows in step with that of the nodes.
    #[inline(always)]
    pub(crate) fn push_action(&mut self, action: A) -> Result<()> {
        let Some(action) = self.quota.keep(action) else { return Ok(()) };
        if size_of::<A>() > 0 && self.actions.len() == self.actions.capacity() {
            self.actions.reserve_exact(self.nodes.capacity() - self.actions.len())?;
        }
        self.actions.push_owning(action, |_| guessed_bytes::<A>())
    }

    /// Whether the quota has run out, so that a path must be replayed.
    #[inline(always)]
    pub(crate) fn lacks_actions(&self) -> bool {
        needs_drop::<A>() && self.roots + self.actions.len() < self.nodes.len()
    }

    /// The move that reaches `node`, unless it is a root.
    pub(crate) fn action(&self, node: Node) -> Option<&A> {
        self.actions.get((node as usize).wrapping_sub(self.roots))
    }

    /// `node`, its parent and so on to a root.
    pub(crate) fn ancestry(&self, node: Node) -> impl Iterator<Item = Node> {
        core::iter::successors(Some(node), |&node| self.parent(node))
    }
}
