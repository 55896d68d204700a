//! The textbook loop: take the most promising node, test the goal, generate its successors, and relax
//! them.

use alloc::vec::Vec;
use core::marker::PhantomData;

use super::format::{Encoded, NodeFormat};
use super::lookup::Lookup;
use super::policy::Guide;
use super::relax::MoveLog;
use super::workspace::{Candidate, Located, Nodes, Workspace};
use crate::cost::Cost;
use crate::engine::support::control::Starts;
use crate::engine::support::cost_bounds::valid_cost;
use crate::engine::support::meter::Meter;
use crate::error::Result;
use crate::space::{Weighted, each_move};
use crate::store::{Budget, Node};

/// The most nodes of one priority that are expanded together, so that the cache misses of their
/// successors overlap.
const MAX_BATCH: usize = 32;

/// A batch may waste a few expansions at each step of the dive to the goal, so it grows by only one
/// node for each this many that the search has. A small search has no batches.
const NODES_FOR_EACH_IN_A_BATCH: usize = 8192;

pub(super) type WorkspaceOf<S, V> = Workspace<
    <V as NodeFormat<S>>::Item,
    <V as NodeFormat<S>>::Encoded,
    <V as NodeFormat<S>>::Action,
    <S as Weighted>::Cost,
>;

/// A workspace, with all that it takes to move its search on.
pub(super) struct BestFirstSearch<'a, S: Weighted, I, V: NodeFormat<S>, G> {
    pub(super) space: &'a S,
    pub(super) work: &'a mut WorkspaceOf<S, V>,
    pub(super) format: &'a mut V,
    pub(super) guide: G,
    pub(super) meter: &'a mut Meter<'a>,
    pub(super) lookup: PhantomData<I>,
}

/// Where a step left the search.
pub(super) enum Status {
    Searching,
    /// This node is a goal. It is still open, and first in the queue.
    AtGoal(Node),
    Exhausted,
}

impl<S: Weighted, I: Lookup<S>, V: NodeFormat<S>, G: Guide<S::State, S::Cost>>
    BestFirstSearch<'_, S, I, V, G>
{
    /// Expands from one to `most` nodes of the lowest priority, unless one is a goal.
    ///
    /// Limits are checked before a node is closed, so after a limit on time or on a count, or a
    /// cancel, the search can go on.
    #[inline(always)]
    pub(super) fn step(
        &mut self,
        most: usize,
        goal: &mut impl FnMut(&S::State) -> bool,
        log: &mut impl MoveLog<V::Action, S::Cost>,
    ) -> Result<Status> {
        // Any that are left from a step that was cut short come first.
        let mut left = if self.work.candidates.is_empty() { most } else { 0 };
        while left > 0 {
            let Some((node, key)) = self.peek()? else { return Ok(Status::Exhausted) };
            if self.expand_unless_goal(node, goal)? {
                return Ok(Status::AtGoal(node));
            }
            left = if left > 1 && self.work.nodes.next_is_tied(key) { left - 1 } else { 0 };
        }
        self.relax(log).map(|()| Status::Searching)
    }

    /// Generates the successors of a node and closes it, or else tells that it is a goal.
    #[inline(always)]
    fn expand_unless_goal(
        &mut self,
        from: Node,
        goal: &mut impl FnMut(&S::State) -> bool,
    ) -> Result<bool> {
        let Self { space, work, format, meter, .. } = self;
        let Workspace { nodes, candidates, overflowed, .. } = work;
        format.grow_ahead(meter)?;
        let record = nodes.tree.at(from);
        let (state, so_far) = (format.decode(space, &record.state)?, record.cost);
        if goal(&state) {
            return Ok(true);
        }
        meter.count_expansion()?;
        let budget = &mut meter.budget;
        each_move(
            *space,
            &state,
            #[inline(always)]
            |action, next| {
                let step = valid_cost(space.cost(&state, &action, &next))?;
                let to = Self::locate(space, nodes, format.encode(space, next, budget)?)?;
                match so_far.checked_add(step) {
                    Some(cost) => budget
                        .push(candidates, Candidate { to, from, action: V::keep(action), cost }),
                    None => push_rarely(overflowed, (to, so_far, step), budget),
                }
            },
        )?;
        drop(state);
        nodes.close(from);
        Ok(false)
    }

    #[inline(always)]
    pub(super) fn relax(&mut self, log: &mut impl MoveLog<V::Action, S::Cost>) -> Result<()> {
        if const { I::RANKED } {
            self.work.relax::<true, G>(&mut self.guide, log, self.meter)
        } else {
            self.work.relax::<false, G>(&mut self.guide, log, self.meter)
        }
    }

    /// The most promising open node, and the key of its priority.
    #[inline(always)]
    pub(super) fn peek(&mut self) -> Result<Option<(Node, Option<u64>)>> {
        let top = self.work.nodes.peek(&mut self.meter.budget)?;
        // With no estimates nodes come in order of cost, so a lost path that is cheaper than this one
        // can no longer be made up for. With them, only the end of the search tells.
        if let Some((node, _)) = top.filter(|_| !G::ESTIMATES) {
            self.work.rule_out_overflow(Some(self.work.nodes.tree.at(node).cost))?;
        }
        Ok(top)
    }

    /// The size of batch that suits the search now. It passes neither the limit on expansions nor
    /// `until`.
    #[inline(always)]
    pub(super) fn batch_size(&self, until: u64) -> usize {
        let allowed =
            self.meter.limits.expansions.min(until).saturating_sub(self.meter.stats.expansions);
        let wanted = (self.work.nodes.tree.len() / NODES_FOR_EACH_IN_A_BATCH).min(MAX_BATCH);
        (wanted as u64).min(allowed).max(1) as usize
    }

    /// Adds the starts.
    #[inline]
    pub(super) fn seed(&mut self, starts: &Starts<S::State>) -> Result<()> {
        starts.each(self.space, |start| {
            let start = self.format.encode(self.space, start, &mut self.meter.budget)?;
            let start = Self::locate(self.space, &self.work.nodes, start)?;
            self.work.add_start(start, &mut self.guide, self.meter)
        })
    }

    /// Works out where a state is to be looked for, and starts loading that place.
    #[inline(always)]
    pub(super) fn locate(
        space: &S,
        nodes: &Nodes<V::Item, V::Action, S::Cost>,
        encoded: V::Encoded,
    ) -> Result<Located<V::Encoded>> {
        let place = if const { I::RANKED } {
            let rank = I::rank(space, encoded.state(), nodes.ranks.count)?;
            nodes.ranks.prefetch(rank);
            rank
        } else {
            let hash = nodes.tree.hash(encoded.item());
            nodes.tree.prefetch(hash);
            hash.0 as usize
        };
        Ok(Located { encoded, place })
    }
}

#[cold]
#[inline(never)]
fn push_rarely<T>(list: &mut Vec<T>, item: T, budget: &mut Budget) -> Result<()> {
    budget.push(list, item)
}
