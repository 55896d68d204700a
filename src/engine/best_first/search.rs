//! The textbook loop: take the most promising node, test the goal, generate its successors, and relax
//! them.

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
    /// Expands the most promising node, unless `goal` accepts its state and its cost.
    ///
    /// A limit on time or on a count, or a cancel, stops it before the node is closed or after all its
    /// successors are relaxed, so the search can be resumed.
    #[inline(always)]
    pub(super) fn step(
        &mut self,
        goal: &mut impl FnMut(&S::State, S::Cost) -> bool,
        log: &mut impl MoveLog<V::Action, S::Cost>,
    ) -> Result<Status> {
        let Some((from, _)) = self.peek()? else { return Ok(Status::Exhausted) };
        let Self { space, work, format, guide, meter, .. } = self;
        let (record, known) = (work.nodes.tree.at(from), work.nodes.tree.len());
        let (state, so_far) = (format.decode(space, &record.state)?.into_owned(), record.cost);
        if goal(&state, so_far) {
            return Ok(Status::AtGoal(from));
        }
        // Growing a table now, and not half way through the node, lets a limit stop it.
        format.grow_ahead(meter)?;
        if const { !I::RANKED } {
            work.nodes.tree.reserve(2 + known / 256, *meter)?;
        }
        meter.count_expansion()?;
        work.nodes.close(from);
        let budget = &mut meter.budget;
        each_move(
            *space,
            &state,
            #[inline(always)]
            |action, next| {
                let step = valid_cost(space.cost(&state, &action, &next))?;
                let to = Self::locate(space, &work.nodes, format.encode(space, next, budget)?)?;
                let Some(cost) = so_far.checked_add(step) else {
                    return work.lose(to, (so_far, step), guide, budget);
                };
                let candidate = Candidate { to, from, action: V::keep(action), cost };
                work.nodes.relax(candidate, I::RANKED, guide, log, budget)
            },
        )?;
        meter.count_states((work.nodes.tree.len() - known) as u64).map(|()| Status::Searching)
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
        starts.each(self.space, |start| {
            let start = self.format.encode(self.space, start, &mut self.meter.budget)?;
            let start = Self::locate(self.space, &self.work.nodes, start)?;
            self.work.add_start(start, &mut self.guide, self.meter)
        })
    }

    /// Pairs a state with its rank or its short hash, by which its node is found.
    #[inline(always)]
    pub(super) fn locate(
        space: &S,
        nodes: &Nodes<V::Item, V::Action, S::Cost>,
        encoded: V::Encoded,
    ) -> Result<Located<V::Encoded>> {
        let place = if const { I::RANKED } {
            I::rank(space, encoded.state(), nodes.ranks.count)?
        } else {
            nodes.tree.hash(encoded.item()).0 as usize
        };
        Ok(Located { encoded, place })
    }
}
