//! What a best-first search tells the [`Originals`], if its nodes hold no whole states.

use super::guide::Guide;
use super::search::{BestFirstSearch, WorkspaceOf};
use crate::cost::Cost;
use crate::engine::question::{Extent, Meter, Originals, Searched, Starts};
use crate::error::{Error, Result};
use crate::space::Weighted;
use crate::store::{Node, fixed_hash, strong_hash};
use crate::visited::Keying;

impl<S: Weighted, V: Keying<S>, G: Guide<S>> BestFirstSearch<'_, S, V, G> {
    /// Makes sure, before an answer is given, that the states which were loaded from nodes behave as the real
    /// ones do.
    #[inline(always)]
    pub(super) fn compare_copies(
        self,
        starts: &Starts<S::State>,
        goal: &mut impl FnMut(&S::State) -> bool,
    ) -> Result<()> {
        if const { V::COPYING.is_none() } {
            return Ok(());
        }
        let Self { space, set, guide, work, meter } = self;
        let (Some(copying), Some(newest)) = (V::COPYING, work.tree.nodes.len().checked_sub(1))
        else {
            return Ok(());
        };
        let depth = work.tree.ancestry(newest as Node).count();
        let extent = Extent { states: meter.stats.states, depth, is_last_expanded: true };
        let mut searched = SearchedNodes { space, set, guide, work, goal };
        Originals { space, starts, copying }.compare(extent, &mut searched, meter)
    }
}

struct SearchedNodes<'a, S: Weighted, V: Keying<S>, G> {
    space: &'a S,
    set: &'a V,
    guide: &'a mut G,
    work: &'a WorkspaceOf<S, V>,
    goal: &'a mut dyn FnMut(&S::State) -> bool,
}

/// The costs of the moves out of a state, whatever their order.
struct CostTally<C> {
    /// Ties each cost that has a radix key to the state that its move leads to.
    hashes: u64,
    /// The sum of the other costs, unless it overflows. A cost cannot be hashed.
    keyless: Option<C>,
}

impl<S: Weighted, V: Keying<S>, G> SearchedNodes<'_, S, V, G> {
    fn tally(&self, state: &S::State, meter: &mut Meter) -> Result<CostTally<S::Cost>> {
        let mut tally = CostTally { hashes: 0, keyless: Some(S::Cost::ZERO) };
        meter.each_move(self.space, state, |_, action, next| {
            let cost = self.space.cost(state, &action, &next);
            match cost.is_valid().then(|| cost.radix_key()) {
                Some(None) => tally.keyless = tally.keyless.and_then(|sum| sum.checked_add(cost)),
                key => {
                    tally.hashes = tally.hashes.wrapping_add(strong_hash(&key, fixed_hash(&next)))
                }
            }
            Ok::<_, Error>(())
        })?;
        Ok(tally)
    }
}

impl<S: Weighted, V: Keying<S>, G: Guide<S>> Searched<S::State> for SearchedNodes<'_, S, V, G> {
    fn has_expanded(&mut self, state: &mut S::State) -> Result<bool> {
        let key = self.set.shared_key(self.space, state)?;
        let node = self.set.shared_find(&self.work.tree.nodes, &key, state, None)?;
        Ok(node.is_some_and(|node| self.work.tree.nodes[node].data.is_closed()))
    }

    fn copy_of(&mut self, state: &S::State) -> Result<S::State> {
        V::copy_of(self.space, state)
    }

    fn same_verdicts(&mut self, original: &S::State, copy: &S::State) -> Result<bool> {
        Ok((self.goal)(original) == (self.goal)(copy)
            && self.guide.estimate(original)? == self.guide.estimate(copy)?)
    }

    fn same_on_moves(
        &mut self,
        original: &S::State,
        copy: &S::State,
        meter: &mut Meter,
    ) -> Result<bool> {
        let (one, other) = (self.tally(original, meter)?, self.tally(copy, meter)?);
        let sums = one.keyless.zip(other.keyless);
        let sums_differ = sums.is_some_and(|(a, b)| a.clearly_exceeds(b) || b.clearly_exceeds(a));
        Ok(one.hashes == other.hashes && !sums_differ)
    }
}
