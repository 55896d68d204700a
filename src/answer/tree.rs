//! Numbered states, each with the best known way to reach it.

use alloc::vec::Vec;
use core::hash::{BuildHasher, Hash};

use super::Path;
use crate::error::Result;
use crate::store::{Budget, DefaultHashBuilder, Interner, bytes_of};

/// A state's number in a [`Tree`].
pub(crate) type Node = u32;

/// Shares a word with a parent's number, since a field of its own would pad many records by half.
const CLOSED: u32 = 1 << 31;

/// All that a search reads of a node, side by side, so that it takes one cache miss.
#[derive(Clone)]
pub(crate) struct Record<T, C> {
    pub(crate) state: T,
    pub(crate) cost: C,
    parent_and_closed: u32,
}

impl<T, C> Record<T, C> {
    /// Tells whether the node was open, as it is when it is added or given a new parent.
    #[inline(always)]
    pub(crate) fn close(&mut self) -> bool {
        let was_open = self.parent_and_closed & CLOSED == 0;
        self.parent_and_closed |= CLOSED;
        was_open
    }
}

/// The roots come first, and have no parent or action.
#[derive(Clone)]
pub(crate) struct Tree<T, A, C> {
    records: Interner<Record<T, C>>,
    hasher: DefaultHashBuilder,
    actions: Vec<A>,
    roots: usize,
}

impl<T, A, C> Default for Tree<T, A, C> {
    #[inline]
    fn default() -> Self {
        Self {
            records: Interner::default(),
            hasher: DefaultHashBuilder::default(),
            actions: Vec::new(),
            roots: 0,
        }
    }
}

impl<T, A, C> Tree<T, A, C> {
    #[inline]
    pub(crate) fn records(&self) -> &[Record<T, C>] {
        self.records.items()
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.records().len()
    }

    #[inline(always)]
    pub(crate) fn at(&self, node: Node) -> &Record<T, C> {
        &self.records()[node as usize]
    }

    #[inline(always)]
    pub(crate) fn at_mut(&mut self, node: Node) -> &mut Record<T, C> {
        &mut self.records.items_mut()[node as usize]
    }

    pub(crate) fn roots(&self) -> usize {
        self.roots
    }

    #[inline]
    pub(crate) fn parent(&self, node: Node) -> Option<Node> {
        (node as usize >= self.roots).then(|| self.at(node).parent_and_closed & !CLOSED)
    }

    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        self.records.bytes() + bytes_of(&self.actions)
    }

    pub(crate) fn into_states(self, budget: &mut Budget) -> Result<Vec<T>> {
        let (bytes, mut states) = (self.bytes(), Vec::new());
        budget.reserve_exact(&mut states, self.len())?;
        states.extend(self.records.into_items().into_iter().map(|record| record.state));
        budget.release(bytes);
        Ok(states)
    }

    /// Gives a node other than a root a better way in.
    #[inline(always)]
    pub(crate) fn relink(&mut self, node: Node, parent: Node, action: A, cost: C) {
        let record = self.at_mut(node);
        (record.cost, record.parent_and_closed) = (cost, parent);
        self.actions[node as usize - self.roots] = action;
    }
}

impl<T: Clone + Eq + Hash, A: Clone, C: Copy> Tree<T, A, C> {
    /// The node of `state`, or else the hash under which to add it.
    #[inline(always)]
    pub(crate) fn find(&self, state: &T) -> Result<Node, u64> {
        let hash = self.hasher.hash_one(state);
        self.records.find(hash, |record| record.state == *state).ok_or(hash)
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
        let parent_and_closed = link.as_ref().map_or(0, |link| link.0);
        let record = Record { state, cost, parent_and_closed };
        let node = match hash {
            Some(hash) => {
                self.records.add(hash, record, budget, |it| self.hasher.hash_one(&it.state))?
            }
            None => self.records.add_unindexed(record, budget)?,
        };
        match link {
            Some((_, action)) => budget.push(&mut self.actions, action)?,
            None => self.roots += 1,
        }
        Ok(node)
    }

    pub(crate) fn index(&mut self, budget: &mut Budget) -> Result<()> {
        self.records.index(budget, |record| self.hasher.hash_one(&record.state))
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.records.clear(|record| self.hasher.hash_one(&record.state));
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
        for node in self.ancestry(end) {
            states.push(self.at(node).state.clone());
            let action = (node as usize).checked_sub(self.roots);
            actions.extend(action.map(|index| self.actions[index].clone()));
        }
        states.reverse();
        actions.reverse();
        Ok(Path::new(states, actions, self.at(end).cost))
    }
}
