//! The textbook loop: take the most promising node, test the goal, generate its successors, and relax
//! them.

use core::marker::PhantomData;

use super::format::{Encoded, NodeFormat};
use super::lookup::Lookup;
use super::policy::Guide;
use super::relax::MoveLog;
use super::workspace::{Candidate, Located, Workspace};
use crate::cost::Cost;
use crate::engine::support::control::Starts;
use crate::engine::support::cost_bounds::valid_cost;
use crate::engine::support::meter::Meter;
use crate::error::Result;
use crate::space::{Weighted, each_move};
use crate::store::Node;

pub(super) type WorkspaceOf<S, V> = Workspace<
    <V as NodeFormat<S>>::Item,
    <V as NodeFormat<S>>::Encoded,
    <V as NodeFormat<S>>::Action,
    <S as Weighted>::Cost,
>;

/// A running search: a workspace, and what it borrows for the length of one call.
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
    /// Expands the most promising nodes, `most` at most, and relaxes their successors. It stops at a
    /// node whose state and cost `goal` accepts.
    ///
    /// A limit on time or on a count, or a cancel, stops it only between nodes, so the search can be
    /// resumed.
    #[inline(always)]
    pub(super) fn step(
        &mut self,
        most: u64,
        goal: &mut impl FnMut(&S::State, S::Cost) -> bool,
        log: &mut impl MoveLog<V::Action, S::Cost>,
    ) -> Result<Status> {
        for taken in 0..self.work.batch.begin(most) {
            let (node, key) = match self.peek_within(self.work.batch.last_key)? {
                None if taken == 0 => return Ok(Status::Exhausted),
                Some((node, key)) if taken == 0 || key.is_some() => (node, key),
                _ => break,
            };
            let record = self.work.nodes.tree.at(node);
            let state = self.format.decode(self.space, &record.state)?.into_owned();
            if goal(&state, record.cost) {
                return Ok(Status::AtGoal(node));
            }
            self.expand(node, (&state, record.cost), log)?;
            if G::ESTIMATES {
                // A consistent heuristic puts no successor's key below its parent's.
                self.work.batch.last_key = key.unwrap_or(0);
            }
        }
        self.relax_candidates(log).map(|()| Status::Searching)
    }

    /// Closes a node and makes its successors candidates.
    #[inline(always)]
    fn expand(
        &mut self,
        from: Node,
        (state, so_far): (&S::State, S::Cost),
        log: &mut impl MoveLog<V::Action, S::Cost>,
    ) -> Result<()> {
        let (space, format, guide) = (self.space, &mut *self.format, &mut self.guide);
        let (work, meter) = (&mut *self.work, &mut *self.meter);
        format.grow_ahead(meter)?;
        meter.count_expansion()?;
        work.nodes.close(from);
        each_move(
            space,
            state,
            #[inline(always)]
            |action, mut next| {
                let step = valid_cost(space.cost(state, &action, &next))?;
                let code = format.encode(space, &mut next, &mut meter.budget)?;
                let place = I::rank(space, &next, work.nodes.ranks.count)?;
                let to = Located { encoded: Encoded::new(code, next), place };
                let Some(cost) = so_far.checked_add(step) else {
                    return work.lose(to, (so_far, step), guide, &mut meter.budget);
                };
                let candidate = Candidate { to, from, action: V::keep(action), cost };
                work.gather::<I, G, _>(candidate, guide, log, meter)
            },
        )
    }

    #[inline(always)]
    pub(super) fn relax_candidates(
        &mut self,
        log: &mut impl MoveLog<V::Action, S::Cost>,
    ) -> Result<()> {
        self.work.relax_batch::<I, G>(&mut self.guide, log, self.meter)
    }

    /// The most promising open node, and the key of its priority.
    #[inline(always)]
    pub(super) fn peek(&mut self) -> Result<Option<(Node, Option<u64>)>> {
        self.peek_within(u64::MAX)
    }

    /// As [`peek`](Self::peek), unless that key is above `last_key`.
    #[inline(always)]
    pub(super) fn peek_within(&mut self, last_key: u64) -> Result<Option<(Node, Option<u64>)>> {
        let top = self.work.nodes.peek(last_key, &mut self.meter.budget)?;
        // A path whose cost overflowed was set aside by `lose`. Without estimates nodes come in order of
        // cost, so whether it matters is known once they pass it. With estimates that is checked when
        // the search ends.
        if let Some((node, _)) = top.filter(|_| !G::ESTIMATES) {
            self.work.rule_out_overflow(Some(self.work.nodes.tree.at(node).cost))?;
        }
        Ok(top)
    }

    /// Adds the starts.
    #[inline]
    pub(super) fn seed(&mut self, starts: &Starts<S::State>) -> Result<()> {
        starts.each(self.space, |mut start| {
            let code = self.format.encode(self.space, &mut start, &mut self.meter.budget)?;
            let place = I::rank(self.space, &start, self.work.nodes.ranks.count)?;
            let start = Located { encoded: Encoded::new(code, start), place };
            self.work.add_start(start, &mut self.guide, self.meter)
        })
    }
}
