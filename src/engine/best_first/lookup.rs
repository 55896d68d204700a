//! The two ways to find the node of a state: by its hash, or by its rank.

use alloc::vec::Vec;
use core::mem::take;

use crate::error::{Error, Result};
use crate::space::{Rank, StateSpace, contract};
use crate::store::{Budget, Node, bytes_of, system};

/// Marks a best-first engine that finds its states by hashing, as it does by default.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Sparse;

/// Marks a best-first engine that finds its states by rank, after `dense()`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Dense;

/// How a best-first engine finds its states: [`Sparse`], or [`Dense`] for a [`Rank`] space. The
/// trait is sealed.
#[expect(private_bounds, reason = "the private trait is the seal")]
pub trait Lookup<S: StateSpace>: Ranking<S> {}

impl<S: StateSpace> Lookup<S> for Sparse {}
impl<S: Rank> Lookup<S> for Dense {}

/// The part of a [`Lookup`] that does not depend on the space.
pub(crate) trait Indexing {
    const RANKED: bool;
}

impl Indexing for Sparse {
    const RANKED: bool = false;
}

impl Indexing for Dense {
    const RANKED: bool = true;
}

pub(crate) trait Ranking<S: StateSpace>: Indexing {
    /// Zero unless [`RANKED`](Indexing::RANKED).
    fn rank_count(space: &S) -> Result<usize>;

    fn rank(space: &S, state: &S::State, count: usize) -> Result<usize>;
}

impl<S: StateSpace> Ranking<S> for Sparse {
    fn rank_count(_: &S) -> Result<usize> {
        Ok(0)
    }

    #[inline(always)]
    fn rank(_: &S, _: &S::State, _: usize) -> Result<usize> {
        Ok(0)
    }
}

impl<S: Rank> Ranking<S> for Dense {
    fn rank_count(space: &S) -> Result<usize> {
        contract::rank_count(space)
    }

    #[inline(always)]
    fn rank(space: &S, state: &S::State, count: usize) -> Result<usize> {
        contract::rank(space, state, count)
    }
}

/// The node of each rank.
pub(super) struct RankIndex {
    /// `base` plus the node. A smaller number is left from an earlier query and means none, so raising
    /// `base` clears them all at once.
    entries: Vec<u32>,
    base: u32,
    /// The number of ranks in the present query.
    pub(super) count: usize,
}

impl RankIndex {
    pub(super) const fn new() -> Self {
        Self { entries: Vec::new(), base: 1, count: 0 }
    }

    #[inline]
    pub(super) fn bytes(&self) -> usize {
        bytes_of(&self.entries)
    }

    /// Forgets the nodes, of which there are this many.
    #[inline]
    pub(super) fn clear(&mut self, nodes: usize) {
        self.base = self.base.saturating_add(nodes as u32);
    }

    /// Gets a cleared index ready for this many ranks.
    #[inline]
    pub(super) fn prepare(&mut self, count: usize, budget: &mut Budget) -> Result<()> {
        self.count = count;
        let may_wrap = (self.base as usize).saturating_add(count) > u32::MAX as usize;
        if count > self.entries.len() || may_wrap {
            budget.free(take(&mut self.entries));
            self.entries = budget.replace(0, count.saturating_mul(4), || system::zeroed(count))?;
            self.base = 1;
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, rank: usize) {
        system::prefetch(self.entries.as_ptr().wrapping_add(rank));
    }

    #[inline(always)]
    pub(super) fn get(&self, rank: usize) -> Option<Node> {
        self.entries[rank].checked_sub(self.base)
    }

    #[inline(always)]
    pub(super) fn set(&mut self, rank: usize, node: Node) {
        self.entries[rank] = self.base + node;
    }
}

/// The nodes that were last looked up, by their short hashes. A search of a maze meets each state
/// several times in a row, and this is quicker to ask than the hash table. What it gives is only a guess,
/// so it is never cleared.
#[derive(Default)]
pub(super) struct RecentNodes(Vec<(u32, Node)>);

impl RecentNodes {
    const SLOTS: usize = 4096;

    #[inline]
    pub(super) fn bytes(&self) -> usize {
        bytes_of(&self.0)
    }

    /// Takes its memory once that is little beside the search and the limit.
    #[inline]
    pub(super) fn fit(&mut self, nodes: usize, budget: &mut Budget) -> Result<()> {
        if self.0.is_empty() && nodes > Self::SLOTS / 2 && budget.limit > 16 << 20 {
            self.0 = budget.filled((0, 0), Self::SLOTS)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn guess(&self, hash: usize) -> Option<Node> {
        self.0.get(hash % Self::SLOTS).filter(|slot| slot.0 == hash as u32).map(|slot| slot.1)
    }

    #[inline(always)]
    pub(super) fn note(&mut self, hash: usize, node: Node) {
        if let Some(slot) = self.0.get_mut(hash % Self::SLOTS) {
            *slot = (hash as u32, node);
        }
    }
}

#[cold]
pub(super) fn shared_rank(rank: usize) -> Error {
    Error::broken(format_args!("two states have rank {rank}; `check::rank` names them"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_base_starts_again_before_it_wraps() {
        let (mut index, mut budget) = (RankIndex::new(), Budget::default());
        for query in 0..8 {
            index.prepare(10, &mut budget).unwrap();
            for node in 0..10 {
                assert_eq!(index.get(9 - node as usize), None);
                index.set(9 - node as usize, node);
                assert_eq!(index.get(9 - node as usize), Some(node));
            }
            index.clear(if query == 0 { u32::MAX as usize - 35 } else { 10 });
        }
        assert!(index.base < 100);
    }
}
