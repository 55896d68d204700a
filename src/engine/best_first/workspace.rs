//! All that a best-first search remembers. It borrows nothing, so a search can be put aside.

use alloc::vec::Vec;
use core::hash::Hash;
use core::mem::take;

use super::format::Encoded;
use super::lookup::{RankIndex, shared_rank};
use super::policy::{Guide, Policy};
use crate::cost::Cost;
use crate::engine::support::cost_bounds::{self, CostBounds, Overflow};
use crate::engine::support::queue::Queue;
use crate::error::Result;
use crate::store::{Budget, Node, ShortHash, Tree, Vacancy, bytes_of};

/// `N` is what a node holds, `X` an [`Encoded`] successor, and `A` what is kept of an action.
pub(crate) struct Workspace<N, X, A, C> {
    pub(super) nodes: Nodes<N, A, C>,
    /// The successors of a batch, until they are relaxed.
    pub(super) candidates: Vec<Candidate<X, A, C>>,
    /// States that a path reached whose cost overflowed.
    lost: Vec<(Located<X>, Overflow<C>)>,
    least_lost: Option<C>,
    /// What a search that `advance` can take up was begun with, and has done.
    pub(super) paused: Option<Paused>,
}

pub(super) struct Nodes<N, A, C> {
    pub(super) tree: Tree<N, A, C>,
    pub(super) ranks: RankIndex,
    pub(super) queue: Queue<C>,
    pub(super) policy: Policy<C>,
    /// The lowest estimate so far, with the cost and the node that have it.
    pub(super) closest: Option<(C, C, Node)>,
    /// Whether an expanded node has become cheaper, which leaves its descendants' costs too high.
    pub(super) has_reopened: bool,
}

/// An encoded state with its rank, or else its short hash.
pub(super) struct Located<X> {
    pub(super) encoded: X,
    pub(super) place: usize,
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
            queue: Queue::default(),
            policy: Policy { bounds: CostBounds::NONE, weight: None },
            closest: None,
            has_reopened: false,
        };
        Self { nodes, candidates: Vec::new(), lost: Vec::new(), least_lost: None, paused: None }
    }

    #[inline(never)]
    pub(super) fn get_or_new(slot: &mut Option<Self>) -> &mut Self {
        slot.get_or_insert_with(Self::new)
    }

    pub(super) fn bytes(&self) -> usize {
        let Nodes { tree, ranks, queue, .. } = &self.nodes;
        let lists = bytes_of(&self.candidates) + bytes_of(&self.lost);
        tree.bytes() + ranks.bytes() + queue.bytes() + lists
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
        (nodes.policy, nodes.closest, nodes.has_reopened) = (policy, None, false);
        self.candidates.clear();
        self.lost.clear();
        self.least_lost = None;
        nodes.ranks.prepare(ranks, budget)
    }

    pub(super) fn take_tree(&mut self) -> Tree<N, A, C> {
        self.nodes.ranks.clear(self.nodes.tree.len());
        take(&mut self.nodes.tree)
    }
}

impl<N: Eq + Hash, X: Encoded<Item = N>, A, C: Cost> Workspace<N, X, A, C> {
    /// Fails if a path whose cost overflowed might lead to a goal more cheaply than `answer`, or if
    /// there is no answer, at all.
    #[inline(always)]
    pub(super) fn rule_out_overflow(&mut self, answer: Option<C>) -> Result<()> {
        match self.least_lost {
            Some(least) if answer.is_none_or(|answer| least < answer) => self.review_lost(answer),
            _ => Ok(()),
        }
    }

    /// No path whose cost overflowed leads to a goal as cheaply as this.
    pub(super) fn least_lost(&self) -> Option<C> {
        self.least_lost
    }

    #[cold]
    fn review_lost(&mut self, answer: Option<C>) -> Result<()> {
        let (mut index, least) = (0, self.least_lost.take());
        while let Some((state, overflow)) = self.lost.get(index) {
            let (bounds, overflow) = (&self.nodes.policy.bounds, *overflow);
            if self.nodes.reaches_within(state, overflow.to_state)?
                || !bounds.is_in_doubt(overflow, None)
            {
                self.lost.swap_remove(index);
            } else if bounds.is_in_doubt(overflow, answer) {
                self.least_lost = least;
                return Err(cost_bounds::overflow());
            } else {
                self.note_least_lost(overflow);
                index += 1;
            }
        }
        Ok(())
    }

    /// Notes that the cost of a path to `state` overflowed, as the sum of these two.
    #[cold]
    #[inline(never)]
    pub(super) fn lose(
        &mut self,
        state: Located<X>,
        (so_far, step): (C, C),
        guide: &mut impl Guide<X::State, C>,
        budget: &mut Budget,
    ) -> Result<()> {
        let overflow = Overflow::new(so_far, step, guide.estimate(state.encoded.state()))?;
        if self.nodes.policy.bounds.is_in_doubt(overflow, None)
            && !self.nodes.reaches_within(&state, overflow.to_state)?
        {
            budget.push(&mut self.lost, (state, overflow))?;
            self.note_least_lost(overflow);
        }
        Ok(())
    }

    fn note_least_lost(&mut self, Overflow { to_goal, .. }: Overflow<C>) {
        self.least_lost = Some(self.least_lost.filter(|&least| least < to_goal).unwrap_or(to_goal));
    }
}

impl<N: Eq + Hash, A, C: Cost> Nodes<N, A, C> {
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

    /// As [`find`](Self::find), for code that is not compiled for one way to look up.
    #[inline(never)]
    pub(super) fn node_of(&self, state: &Located<impl Encoded<Item = N>>) -> Result<Option<Node>> {
        Ok(self.find(state, self.ranks.count > 0)?.ok())
    }

    fn reaches_within(&self, state: &Located<impl Encoded<Item = N>>, cost: C) -> Result<bool> {
        Ok(self.node_of(state)?.is_some_and(|node| self.tree.at(node).cost <= cost))
    }

    /// The most promising open node, and the key of its priority, unless that is above `last_key`.
    /// A node is queued again each time that
    /// its cost falls, and its other entries are dropped here.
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

    /// Closes the node that was just seen.
    #[inline(always)]
    pub(super) fn close(&mut self, node: Node) {
        self.queue.pop();
        self.tree.at_mut(node).close();
    }
}
