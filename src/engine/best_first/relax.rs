//! The second half of the textbook loop: keeping each successor that is new or cheaper than before.
//!
//! Nothing here is generic over the space, so spaces with the same types share this code.

use core::hash::Hash;

use super::format::Encoded;
use super::policy::Guide;
use super::workspace::{Candidate, Located, Nodes, Workspace};
use crate::cost::Cost;
use crate::engine::support::cost_bounds::{self, valid_estimate};
use crate::engine::support::meter::Meter;
use crate::error::Result;
use crate::store::{Budget, Node, Vacancy};

/// Records each move that reaches its target at the least cost so far, ties included.
pub(super) trait MoveLog<A, C> {
    const WANTS_TIES: bool = true;

    fn note(&mut self, ends: (Node, Node), action: &A, cost: C, budget: &mut Budget) -> Result<()>;
}

pub(super) struct NoLog;

impl<A, C> MoveLog<A, C> for NoLog {
    const WANTS_TIES: bool = false;

    #[inline(always)]
    fn note(&mut self, _: (Node, Node), _: &A, _: C, _: &mut Budget) -> Result<()> {
        Ok(())
    }
}

impl<N: Eq + Hash, X: Encoded<Item = N>, A, C: Cost> Workspace<N, X, A, C> {
    /// Adds a start, unless it is a repeat.
    #[inline(never)]
    pub(super) fn add_start<G: Guide<X::State, C>>(
        &mut self,
        mut start: Located<X>,
        guide: &mut G,
        meter: &mut Meter,
    ) -> Result<()> {
        let (is_ranked, nodes) = (self.nodes.ranks.count > 0, &mut self.nodes);
        nodes.tree.reserve(if is_ranked { 0 } else { 2 }, meter)?;
        nodes.prepare(&mut start, is_ranked);
        let Err(vacancy) = nodes.find(&start, is_ranked)? else { return Ok(()) };
        meter.count_state()?;
        let estimate = valid_estimate(guide.estimate(start.encoded.state()))?;
        let node = nodes.add((start, vacancy), None, C::ZERO, &mut meter.budget)?;
        nodes.open::<_, G>(node, (C::ZERO, estimate), false, &mut meter.budget)
    }
}

impl<N: Eq + Hash, A, C: Cost> Nodes<N, A, C> {
    /// Keeps a successor if it is new or cheaper than before, and gives its node if it has one. The hash
    /// table must have room for it.
    #[inline(always)]
    pub(super) fn relax<X: Encoded<Item = N>, G: Guide<X::State, C>>(
        &mut self,
        Candidate { to, from, action, cost }: Candidate<X, A, C>,
        is_ranked: bool,
        guide: &mut G,
        log: &mut impl MoveLog<A, C>,
        budget: &mut Budget,
    ) -> Result<Option<Node>> {
        let found = self.find(&to, is_ranked)?;
        match found {
            Ok(node) if cost < self.tree.at(node).cost => {}
            Err(_) if self.policy.bounds.allows(cost) => {}
            Ok(node) if cost == self.tree.at(node).cost => {
                return log.note((from, node), &action, cost, budget).map(|()| Some(node));
            }
            _ => return Ok(found.ok()),
        }
        let estimate = valid_estimate(guide.estimate(to.encoded.state()))?;
        let node = *found.as_ref().unwrap_or(&(self.tree.len() as Node));
        log.note((from, node), &action, cost, budget)?;
        let is_reopened = match found {
            Ok(node) => self.improve(node, (from, action), cost)?,
            Err(vacancy) => {
                self.add((to, vacancy), Some((from, action)), cost, budget).map(|_| false)?
            }
        };
        self.open::<_, G>(node, (cost, estimate), is_reopened, budget).map(|()| Some(node))
    }

    #[inline(always)]
    fn add(
        &mut self,
        (state, vacancy): (Located<impl Encoded<Item = N>>, Option<Vacancy>),
        link: Option<(Node, A)>,
        cost: C,
        budget: &mut Budget,
    ) -> Result<Node> {
        let is_ranked = vacancy.is_none();
        let node = self.tree.add((state.encoded.into_item(), vacancy), link, cost, budget)?;
        if is_ranked {
            self.ranks.set(state.place, node);
        }
        Ok(node)
    }

    /// Gives a node a cheaper way in, and tells whether it had been expanded.
    #[inline(always)]
    fn improve(&mut self, node: Node, (from, action): (Node, A), cost: C) -> Result<bool> {
        if cost < self.tree.at(from).cost || (node as usize) < self.tree.roots() {
            let cause = "`Cost::checked_add`, which made a sum smaller";
            return Err(cost_bounds::invalid("a move's cost", cause));
        }
        let was_closed = self.tree.at(node).is_closed();
        self.has_reopened |= was_closed;
        self.tree.relink(node, from, action, cost);
        Ok(was_closed)
    }

    /// Queues a node, unless its estimate shows that it cannot lead to a path that is wanted.
    #[inline(always)]
    pub(super) fn open<T, G: Guide<T, C>>(
        &mut self,
        node: Node,
        (cost, estimate): (C, C),
        is_reopened: bool,
        budget: &mut Budget,
    ) -> Result<()> {
        if !G::ESTIMATES {
            return self.queue.push((cost, C::ZERO), node, budget);
        }
        if self
            .closest
            .is_none_or(|(lowest, at, _)| estimate <= lowest && (estimate < lowest || cost < at))
        {
            self.closest = Some((estimate, cost, node));
            self.approaches = self.approaches.saturating_add(1);
        }
        match self.policy.priority(cost, estimate, is_reopened) {
            Some(priority) => self.queue.push((priority, estimate), node, budget),
            None => Ok(()),
        }
    }
}
