//! Numbered states, each with the best known way to reach it.

use alloc::vec::Vec;
use core::borrow::Borrow;
use core::hash::Hash;

use super::{Account, Budget, DefaultHashBuilder, Interner, ShortHash, Vacancy, bytes_of};
use crate::error::Result;

/// A state's number in a [`Tree`].
pub(crate) type Node = u32;

/// The parent of a root. No node has this number.
const NO_PARENT: Node = CLOSED - 1;

/// Shares a word with a parent's number, since a field of its own would pad many records by half.
const CLOSED: u32 = 1 << 31;

/// Allocators move a list that is larger than this without copying it.
const LEAP_BYTES: usize = 32 << 20;

/// All that a search reads of a node, side by side, so that it takes one cache miss.
#[derive(Clone)]
pub(crate) struct Record<T, C> {
    pub(crate) state: T,
    pub(crate) cost: C,
    parent_and_closed: u32,
}

impl<T, C> Record<T, C> {
    /// A node is open when it is added or given a new parent.
    #[inline(always)]
    pub(crate) fn is_closed(&self) -> bool {
        self.parent_and_closed & CLOSED != 0
    }

    #[inline(always)]
    pub(crate) fn close(&mut self) {
        self.parent_and_closed |= CLOSED;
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
    #[inline(always)]
    pub(crate) fn records(&self) -> &[Record<T, C>] {
        self.records.items()
    }

    #[inline(always)]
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
        Some(self.at(node).parent_and_closed & !CLOSED).filter(|&parent| parent != NO_PARENT)
    }

    /// The move that reaches `node`, unless it is a root.
    #[inline]
    pub(crate) fn action(&self, node: Node) -> Option<&A> {
        self.actions.get((node as usize).wrapping_sub(self.roots))
    }

    /// `node`, its parent and so on to a root.
    #[inline]
    pub(crate) fn ancestry(&self, node: Node) -> impl Iterator<Item = Node> {
        core::iter::successors(Some(node), |&node| self.parent(node))
    }

    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        self.records.bytes() + bytes_of(&self.actions)
    }

    /// Adds a state, which is a root if it has no `link` to a parent. A caller with an index of its
    /// own gives no `vacancy`, and cannot [`find`](Self::find) until it has called
    /// [`index_all`](Self::index_all).
    #[inline(always)]
    pub(crate) fn add(
        &mut self,
        (state, vacancy): (T, Option<Vacancy>),
        link: Option<(Node, A)>,
        cost: C,
        budget: &mut Budget,
    ) -> Result<Node> {
        let parent_and_closed = link.as_ref().map_or(NO_PARENT, |link| link.0);
        let record = Record { state, cost, parent_and_closed };
        let node = match vacancy {
            Some(vacancy) => self.records.add(vacancy, record, budget)?,
            None => self.records.add_unindexed(record, budget)?,
        };
        match link {
            Some((_, action)) => budget.push(&mut self.actions, action)?,
            None => self.roots += 1,
        }
        Ok(node)
    }

    /// Grows at one stroke for `most` nodes, or as many as fill [`LEAP_BYTES`], once it has an eighth
    /// of them and if memory is ample. Copying lists of middling size as they double, onto pages that
    /// are new each time, would be up to a quarter of the search's time.
    #[inline(always)]
    pub(crate) fn leap_towards(&mut self, most: usize, budget: &mut Budget) -> Result<()> {
        let len = most.min(LEAP_BYTES / (size_of::<Record<T, C>>() + size_of::<A>()));
        if (len / 8..len / 4).contains(&self.len()) && budget.room() >= 16 * LEAP_BYTES {
            return self.reserve_lists(len, budget);
        }
        Ok(())
    }

    #[inline(never)]
    fn reserve_lists(&mut self, len: usize, budget: &mut Budget) -> Result<()> {
        self.records.reserve_list(len, budget)?;
        let more = len - self.actions.len();
        budget.reserve_exact(&mut self.actions, more)
    }

    /// Gives a node other than a root a better way in, and opens it.
    #[inline(always)]
    pub(crate) fn relink(&mut self, node: Node, parent: Node, action: A, cost: C) {
        let record = self.at_mut(node);
        (record.cost, record.parent_and_closed) = (cost, parent);
        self.actions[node as usize - self.roots] = action;
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.records.clear();
        self.actions.clear();
        self.roots = 0;
    }

    pub(crate) fn into_states(self, account: &mut (impl Account + ?Sized)) -> Result<Vec<T>> {
        let (bytes, mut states) = (self.bytes(), Vec::new());
        account.budget().reserve_exact(&mut states, self.len())?;
        for record in self.records.into_items() {
            account.pace(states.len())?;
            states.push(record.state);
        }
        account.budget().release(bytes);
        Ok(states)
    }

    #[inline(always)]
    pub(crate) fn hash(&self, state: &(impl Hash + ?Sized)) -> ShortHash {
        ShortHash::of(state, &self.hasher)
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, hash: ShortHash) {
        self.records.prefetch(hash);
    }

    #[inline(always)]
    pub(crate) fn prefetch_node(&self, node: Node) {
        super::system::prefetch(self.records().as_ptr().wrapping_add(node as usize));
    }

    /// As [`find`](Self::find), for a state that has been [hashed](Self::hash).
    #[inline(always)]
    pub(crate) fn find_by(
        &self,
        hash: ShortHash,
        is_it: impl Fn(&T) -> bool,
    ) -> Result<Node, Vacancy> {
        self.records.find(hash, |record| is_it(&record.state))
    }
}

impl<T: Eq + Hash, A, C> Tree<T, A, C> {
    /// Must come before the [`find`](Self::find) whose vacancy is to be filled.
    #[inline(always)]
    pub(crate) fn reserve(
        &mut self,
        states: usize,
        account: &mut (impl Account + ?Sized),
    ) -> Result<()> {
        self.records.reserve(states, account, |it| ShortHash::of(&it.state, &self.hasher))
    }

    /// The node of `state`, or else where to add it.
    #[inline(always)]
    pub(crate) fn find<Q: Eq + Hash + ?Sized>(&self, state: &Q) -> Result<Node, Vacancy>
    where
        T: Borrow<Q>,
    {
        self.find_by(self.hash(state), |known| known.borrow() == state)
    }

    pub(crate) fn index_all(&mut self, account: &mut (impl Account + ?Sized)) -> Result<()> {
        self.records.index_all(account, |it| ShortHash::of(&it.state, &self.hasher))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tree_leaps_only_when_it_is_well_on_its_way_and_memory_is_ample() {
        let bytes_after = |nodes: u32, limit| {
            let (mut tree, budget) = (Tree::default(), &mut Budget::new(limit));
            for node in 0..nodes {
                tree.leap_towards(80_000, budget).unwrap();
                tree.add((node, None), node.checked_sub(1).zip(Some(0_u32)), node, budget).unwrap();
            }
            assert_eq!(tree.bytes(), budget.held());
            tree.bytes()
        };
        let whole = 80_000 * 16;
        assert_eq!([10_001, 80_000].map(|nodes| bytes_after(nodes, usize::MAX)), [whole; 2]);
        assert!(bytes_after(9_000, usize::MAX) < whole / 2);
        assert!(bytes_after(10_001, 64 << 20) < whole / 2);
    }
}
