//! The questions that drive the best-first loop.

use alloc::vec::Vec;
use core::task::Poll;

use super::format::NodeFormat;
use super::lookup::Lookup;
use super::path::{path_to, reprice};
use super::policy::Guide;
use super::relax::{MoveLog, NoLog};
use super::search::{BestFirstSearch, Status};
use crate::answer::{AllPaths, AllPathsOf, Distances, Move, PathOf};
use crate::engine::support::control::Starts;
use crate::engine::support::cost_bounds::priority;
use crate::error::Result;
use crate::space::Weighted;
use crate::store::{Account, Budget, Node};

impl<S: Weighted, I: Lookup<S>, V: NodeFormat<S>, G: Guide<S::State, S::Cost>>
    BestFirstSearch<'_, S, I, V, G>
{
    /// Searches until a goal is first in the queue or no node is left, or it has counted `until`
    /// expansions.
    #[inline(never)]
    pub(super) fn run(
        &mut self,
        goal: &mut impl FnMut(&S::State) -> bool,
        until: u64,
    ) -> Result<Poll<Option<Node>>> {
        while self.meter.stats.expansions < until {
            let most = self.work.nodes.batch_size(self.meter, until);
            let end = match self.step(most, &mut |state, _| goal(state), &mut NoLog)? {
                Status::Searching => continue,
                Status::AtGoal(node) => Some(node),
                Status::Exhausted => None,
            };
            self.work.rule_out_overflow(end.map(|node| self.work.nodes.tree.at(node).cost))?;
            return Ok(Poll::Ready(end));
        }
        Ok(Poll::Pending)
    }

    #[inline]
    pub(super) fn path_to(&mut self, starts: &Starts<S::State>, end: Node) -> Result<PathOf<S>> {
        let path = path_to((self.space, starts, self.format), &self.work.nodes, end, self.meter);
        if const { G::ESTIMATES } && self.work.nodes.has_reopened {
            return reprice(self.space, path?, self.meter);
        }
        path
    }

    #[inline]
    pub(super) fn find(
        &mut self,
        starts: &Starts<S::State>,
        mut goal: impl FnMut(&S::State) -> bool,
    ) -> Result<Option<PathOf<S>>> {
        match self.run(&mut goal, u64::MAX)? {
            Poll::Ready(Some(node)) => self.path_to(starts, node).map(Some),
            _ => Ok(None),
        }
    }
}

/// Each move that was as good as any to its target when it was tried, and the cost that it reached.
struct BestMoves<A, C> {
    moves: Vec<Move<A>>,
    costs: Vec<C>,
}

impl<A: Clone, C> MoveLog<A, C> for BestMoves<A, C> {
    #[inline(always)]
    fn note(
        &mut self,
        (from, to): (Node, Node),
        action: &A,
        cost: C,
        budget: &mut Budget,
    ) -> Result<()> {
        budget.push(&mut self.moves, Move { from, to, action: action.clone() })?;
        budget.push(&mut self.costs, cost)
    }
}

impl<S: Weighted, I: Lookup<S>, G: Guide<S::State, S::Cost>> BestFirstSearch<'_, S, I, (), G> {
    pub(super) fn distances(&mut self) -> Result<Distances<S::State, S::Action, S::Cost>> {
        while self.run(&mut |_| false, u64::MAX)?.is_pending() {}
        let mut tree = self.work.take_tree();
        if I::RANKED {
            tree.index_all(self.meter)?;
        }
        Ok(Distances(tree))
    }

    /// Goes on past the first goal, until no node can lead to one that is as cheap.
    pub(super) fn all_paths(
        &mut self,
        mut goal: impl FnMut(&S::State) -> bool,
    ) -> Result<Option<AllPathsOf<S>>> {
        self.work.nodes.policy.weight = None;
        let (mut log, mut goals) = (BestMoves { moves: Vec::new(), costs: Vec::new() }, Vec::new());
        let mut best = None;
        while let Some((node, _)) = self.peek()? {
            let record = self.work.nodes.tree.at(node);
            let cost = record.cost;
            if best.is_some_and(|best| priority(cost, self.guide.estimate(&record.state)) > best) {
                break;
            }
            if goal(&record.state) {
                self.meter.budget.push(&mut goals, node)?;
                // Only a heuristic that overestimates lets a cheaper goal come later.
                best = Some(cost);
                self.work.nodes.policy.bounds.lower_max_cost(cost);
            }
            self.step(1, &mut |_, _| false, &mut log)?;
        }
        self.work.rule_out_overflow(best)?;
        let Some(best) = best else { return Ok(None) };

        let (tree, BestMoves { mut moves, costs }) = (&self.work.nodes.tree, log);
        goals.retain(|&goal| tree.at(goal).cost == best);
        let mut kept = 0;
        for (index, &cost) in costs.iter().enumerate() {
            self.meter.pace(index)?;
            if cost == tree.at(moves[index].to).cost {
                moves.swap(index, kept);
                kept += 1;
            }
        }
        moves.truncate(kept);
        self.meter.budget.free(costs);
        AllPaths::new(tree, moves, (&goals, best), self.meter).map(Some)
    }
}
