//! All that a best-first search remembers. It borrows nothing, so a search can be put aside.

use alloc::vec::Vec;
use core::hash::Hash;
use core::mem::take;

use super::format::Encoded;
use super::lookup::{RankIndex, RecentNodes, shared_rank};
use super::policy::Policy;
use crate::cost::Cost;
use crate::engine::support::cost_bounds::{CostBounds, Overflow};
use crate::engine::support::queue::Queue;
use crate::error::Result;
use crate::store::{Budget, Node, ShortHash, Tree, Vacancy, bytes_of};

/// `N` is what a node holds, `X` an [`Encoded`] successor, and `A` what is kept of an action.
pub(crate) struct Workspace<N, X, A, C> {
    pub(super) nodes: Nodes<N, A, C>,
    pub(super) batch: Batch<X, A, C>,
    /// States that a path reached whose cost overflowed.
    pub(super) lost: Vec<(Located<X>, Overflow<C>)>,
    /// No such path leads to a goal as cheaply as this.
    pub(super) least_lost: Option<C>,
    /// What a search that `advance` can take up was begun with, and has done.
    pub(super) paused: Option<Paused>,
}

pub(super) struct Nodes<N, A, C> {
    pub(super) tree: Tree<N, A, C>,
    pub(super) ranks: RankIndex,
    pub(super) recent: RecentNodes,
    pub(super) queue: Queue<C>,
    pub(super) policy: Policy<C>,
    /// The lowest estimate so far, with the cost and the node that have it.
    pub(super) closest: Option<(C, C, Node)>,
    /// How many times that estimate has fallen.
    pub(super) approaches: u32,
    /// Whether an expanded node has become cheaper, which leaves its descendants' costs too high.
    pub(super) has_reopened: bool,
}

/// An encoded state with its rank, or else with its short hash once it is [prepared](Nodes::prepare).
pub(super) struct Located<X> {
    pub(super) encoded: X,
    pub(super) place: usize,
}

/// The successors of the nodes of one step, until they are relaxed.
pub(super) struct Batch<X, A, C> {
    pub(super) candidates: Vec<Candidate<X, A, C>>,
    /// A node with a greater key cannot join the batch, since a candidate might come before it.
    pub(super) last_key: u64,
    /// Whether few nodes are waiting.
    pub(super) is_narrow: bool,
}

impl<X, A, C> Batch<X, A, C> {
    /// How many of `most` nodes a step may take: none, if the last one was cut short and left candidates.
    #[inline(always)]
    pub(super) fn begin(&mut self, most: u64) -> u64 {
        self.last_key = u64::MAX;
        if self.candidates.is_empty() { most } else { 0 }
    }
}

pub(super) struct Candidate<X, A, C> {
    pub(super) to: Located<X>,
    pub(super) from: Node,
    pub(super) action: A,
    pub(super) cost: C,
}

#[derive(Clone, Copy)]
pub(super) struct Paused {
    pub(super) is_guided: bool,
    pub(super) expansions: u64,
}

impl<N, X, A, C: Cost> Workspace<N, X, A, C> {
    #[inline(never)]
    pub(super) fn new() -> Self {
        let nodes = Nodes {
            tree: Tree::default(),
            ranks: RankIndex::new(),
            recent: RecentNodes::default(),
            queue: Queue::default(),
            policy: Policy { bounds: CostBounds::NONE, weight: None },
            closest: None,
            approaches: 0,
            has_reopened: false,
        };
        let batch = Batch { candidates: Vec::new(), last_key: u64::MAX, is_narrow: true };
        Self { nodes, batch, lost: Vec::new(), least_lost: None, paused: None }
    }

    #[inline(never)]
    pub(super) fn get_or_new(slot: &mut Option<Self>) -> &mut Self {
        slot.get_or_insert_with(Self::new)
    }

    pub(super) fn bytes(&self) -> usize {
        let Nodes { tree, ranks, recent, queue, .. } = &self.nodes;
        let lists = bytes_of(&self.batch.candidates) + bytes_of(&self.lost);
        tree.bytes() + ranks.bytes() + recent.bytes() + queue.bytes() + lists
    }

    /// Gets ready for a query with this many ranks, and charges what is held to `budget`.
    #[inline(never)]
    pub(super) fn reset(
        &mut self,
        ranks: usize,
        (max_cost, weight): (Option<C>, f64),
        budget: &mut Budget,
    ) -> Result<()> {
        let policy = Policy::new(max_cost, weight)?;
        // Under a limit, what earlier queries left must not make this one fail. So it may take only a
        // quarter of the limit, beside the four bytes a rank that this query needs in any case.
        let quarter = budget.room() / 4;
        if self.bytes() > quarter + ranks.saturating_mul(4).min(3 * quarter) {
            *self = Self::new();
        }
        budget.claim(self.bytes())?;
        let nodes = &mut self.nodes;
        nodes.ranks.clear(nodes.tree.len());
        nodes.tree.clear();
        nodes.queue.clear();
        (nodes.policy, nodes.has_reopened) = (policy, false);
        (nodes.closest, nodes.approaches) = (None, 0);
        self.batch.candidates.clear();
        self.batch.is_narrow = true;
        self.lost.clear();
        self.least_lost = None;
        nodes.ranks.prepare(ranks, budget)
    }

    pub(super) fn take_tree(&mut self) -> Tree<N, A, C> {
        self.nodes.ranks.clear(self.nodes.tree.len());
        take(&mut self.nodes.tree)
    }
}

impl<N: Eq + Hash, A, C: Cost> Nodes<N, A, C> {
    /// Hashes a state that has no rank, and starts loading the place where it will be looked for.
    #[inline(always)]
    pub(super) fn prepare(&self, state: &mut Located<impl Encoded<Item = N>>, is_ranked: bool) {
        if is_ranked {
            return self.ranks.prefetch(state.place);
        }
        let hash = self.tree.hash(state.encoded.item());
        self.tree.prefetch(hash);
        state.place = hash.0 as usize;
    }

    /// The node of a state, or else where the hash table has room for it.
    #[inline(always)]
    pub(super) fn find(
        &self,
        Located { encoded, place }: &Located<impl Encoded<Item = N>>,
        is_ranked: bool,
    ) -> Result<Result<Node, Option<Vacancy>>> {
        let item = encoded.item();
        if !is_ranked {
            return Ok(self.tree.find_by(ShortHash(*place as u32), |it| it == item).map_err(Some));
        }
        match self.ranks.get(*place) {
            None => Ok(Err(None)),
            Some(node) if self.tree.at(node).state == *item => Ok(Ok(node)),
            Some(_) => Err(shared_rank(*place)),
        }
    }

    /// The most promising open node, and the key of its priority, unless that is above `last_key`.
    /// A node is queued again each time that its cost falls, and its other entries are dropped here.
    #[inline(always)]
    pub(super) fn peek(
        &mut self,
        last_key: u64,
        budget: &mut Budget,
    ) -> Result<Option<(Node, Option<u64>)>> {
        loop {
            match self.queue.peek_within(last_key, budget)? {
                Some((node, _)) if self.tree.at(node).is_closed() => self.queue.pop(),
                top => return Ok(top),
            }
        }
    }

    /// Closes the node that was just seen, and starts loading one that will be soon.
    #[inline(always)]
    pub(super) fn close(&mut self, node: Node) {
        self.queue.pop();
        self.tree.at_mut(node).close();
        if let Some(entry) = self.queue.upcoming(8) {
            self.tree.prefetch_node(entry.node);
        }
    }
}
