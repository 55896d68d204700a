//! Numbered states, each with the best known way to reach it.

use alloc::vec::Vec;
use core::hash::{BuildHasher, Hash};

use super::Path;
use crate::error::Result;
use crate::store::{Budget, DefaultHashBuilder, Interner, bytes_of};

/// A state's number in a [`Tree`].
pub(crate) type Node = u32;

/// The roots come first, and have no parent or action. The lists are separate so that none is
/// padded.
#[derive(Clone)]
pub(crate) struct Tree<T, A, C> {
    states: Interner<T>,
    hasher: DefaultHashBuilder,
    costs: Vec<C>,
    parents: Vec<Node>,
    actions: Vec<A>,
    roots: usize,
}

impl<T, A, C> Default for Tree<T, A, C> {
    #[inline]
    fn default() -> Self {
        Self {
            states: Interner::default(),
            hasher: DefaultHashBuilder::default(),
            costs: Vec::new(),
            parents: Vec::new(),
            actions: Vec::new(),
            roots: 0,
        }
    }
}

impl<T, A, C> Tree<T, A, C> {
    #[inline]
    pub(crate) fn states(&self) -> &[T] {
        self.states.items()
    }

    #[inline]
    pub(crate) fn costs(&self) -> &[C] {
        &self.costs
    }

    pub(crate) fn roots(&self) -> usize {
        self.roots
    }

    #[inline]
    pub(crate) fn parent(&self, node: Node) -> Option<Node> {
        (node as usize).checked_sub(self.roots).map(|index| self.parents[index])
    }

    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        self.states.bytes()
            + bytes_of(&self.costs)
            + bytes_of(&self.parents)
            + bytes_of(&self.actions)
    }

    pub(crate) fn into_states(self) -> Vec<T> {
        self.states.into_items()
    }

    /// Gives a node other than a root a better way in.
    #[inline(always)]
    pub(crate) fn relink(&mut self, node: Node, parent: Node, action: A, cost: C) {
        self.costs[node as usize] = cost;
        self.parents[node as usize - self.roots] = parent;
        self.actions[node as usize - self.roots] = action;
    }
}

impl<T: Clone + Eq + Hash, A: Clone, C: Copy> Tree<T, A, C> {
    /// The node of `state`, or else the hash under which to add it.
    #[inline(always)]
    pub(crate) fn find(&self, state: &T) -> Result<Node, u64> {
        let hash = self.hasher.hash_one(state);
        self.states.find(hash, state).ok_or(hash)
    }

    /// Adds a state, which is a root if it has no `link` to a parent. A caller with an index of its
    /// own gives no `hash`, and cannot [`find`](Self::find) until it has called
    /// [`index`](Self::index).
    #[inline(always)]
    pub(crate) fn add(
        &mut self,
        (state, hash): (T, Option<u64>),
        link: Option<(Node, A)>,
        cost: C,
        budget: &mut Budget,
    ) -> Result<Node> {
        let node = match hash {
            Some(hash) => {
                self.states.add(hash, state, budget, |state| self.hasher.hash_one(state))?
            }
            None => self.states.add_unindexed(state, budget)?,
        };
        budget.push(&mut self.costs, cost)?;
        match link {
            Some((parent, action)) => {
                budget.push(&mut self.parents, parent)?;
                budget.push(&mut self.actions, action)?;
            }
            None => self.roots += 1,
        }
        Ok(node)
    }

    pub(crate) fn index(&mut self, budget: &mut Budget) -> Result<()> {
        self.states.index(budget, |state| self.hasher.hash_one(state))
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.states.clear(|state| self.hasher.hash_one(state));
        self.costs.clear();
        self.parents.clear();
        self.actions.clear();
        self.roots = 0;
    }

    /// `node`, its parent and so on to a root.
    #[inline]
    pub(crate) fn ancestry(&self, node: Node) -> impl Iterator<Item = Node> {
        core::iter::successors(Some(node), |&node| self.parent(node))
    }

    pub(crate) fn path_to(&self, end: Node) -> Result<Path<T, A, C>> {
        let (mut states, mut actions) = Path::room_for(self.ancestry(end).count() - 1)?;
        for node in self.ancestry(end).map(|node| node as usize) {
            states.push(self.states()[node].clone());
            actions.extend(node.checked_sub(self.roots).map(|index| self.actions[index].clone()));
        }
        states.reverse();
        actions.reverse();
        Ok(Path::new(states, actions, self.costs[end as usize]))
    }
}
