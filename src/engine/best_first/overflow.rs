//! Paths whose cost does not fit the cost type. They are set aside, and are an error only if the answer
//! may depend on them.

use core::hash::Hash;

use super::format::Encoded;
use super::policy::Guide;
use super::workspace::{Located, Nodes, Workspace};
use crate::cost::Cost;
use crate::engine::support::cost_bounds::{self, Overflow};
use crate::error::Result;
use crate::store::Budget;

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
        mut state: Located<X>,
        (so_far, step): (C, C),
        guide: &mut impl Guide<X::State, C>,
        budget: &mut Budget,
    ) -> Result<()> {
        self.batch.last_key = 0;
        self.nodes.prepare(&mut state, self.nodes.ranks.count > 0);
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
    #[inline(never)]
    fn reaches_within(&self, state: &Located<impl Encoded<Item = N>>, cost: C) -> Result<bool> {
        Ok(self
            .find(state, self.ranks.count > 0)?
            .is_ok_and(|node| self.tree.at(node).cost <= cost))
    }
}
