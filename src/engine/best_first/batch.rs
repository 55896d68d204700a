//! Expanding several nodes before relaxing their successors, so that cache misses overlap.

use core::hash::Hash;
use core::mem::needs_drop;

use super::format::{Encoded, NodeFormat};
use super::lookup::Lookup;
use super::policy::Guide;
use super::relax::NoLog;
use super::search::{BestFirstSearch, Status};
use super::workspace::{Candidate, Nodes, Workspace};
use crate::cost::Cost;
use crate::engine::support::cost_bounds::valid_cost;
use crate::engine::support::meter::Meter;
use crate::error::Result;
use crate::space::{Weighted, each_move};
use crate::store::{Node, ShortHash};

/// With fewer nodes than this waiting, what a search looks up is in cache, and batches only cost time.
const WIDE: u64 = 2048;

/// With estimates, a batch may waste a few expansions at each step of a dive to the goal, so it has only one node for
/// each this many that wait.
const WAITING_FOR_EACH: u64 = 512;

const MAX_BATCH: u64 = 32;

/// The candidates that are sifted at a time.
const RUN: usize = 128;

/// Fewer candidates than this are not worth sifting.
const FEW: usize = 12;

impl<S: Weighted, I: Lookup<S>, V: NodeFormat<S>, G: Guide<S::State, S::Cost>>
    BestFirstSearch<'_, S, I, V, G>
{
    /// A [`step`](Self::step), or in a wide search several at once. It stops short of `until`
    /// expansions and of their limit.
    #[inline(always)]
    pub(super) fn stride(
        &mut self,
        goal: &mut impl FnMut(&S::State, S::Cost) -> bool,
        until: u64,
    ) -> Result<Status> {
        let waiting = self.meter.stats.states.saturating_sub(self.meter.stats.expansions);
        if waiting < WIDE && self.work.candidates.is_empty() {
            return self.step(goal, &mut NoLog);
        }
        let size = if G::ESTIMATES { waiting / WAITING_FOR_EACH } else { MAX_BATCH };
        let allowed =
            self.meter.limits.expansions.min(until).saturating_sub(self.meter.stats.expansions);
        self.step_in_batch(goal, allowed.clamp(1, size.clamp(1, MAX_BATCH)))
    }

    /// Expands up to `most` nodes, of which no successor of one can come before another.
    #[inline(never)]
    fn step_in_batch(
        &mut self,
        goal: &mut impl FnMut(&S::State, S::Cost) -> bool,
        most: u64,
    ) -> Result<Status> {
        // Candidates that are left from a batch that was cut short come first.
        let most = if self.work.candidates.is_empty() { most } else { 0 };
        let mut last_key = u64::MAX;
        for taken in 0..most {
            let (node, key) = match self.peek_within(last_key)? {
                None if taken == 0 => return Ok(Status::Exhausted),
                Some((node, key)) if taken == 0 || key.is_some() => (node, key),
                _ => break,
            };
            let Some(cheapest) = self.gather_unless_goal(node, goal)? else {
                return Ok(Status::AtGoal(node));
            };
            // Before its estimate is known, all that can be said of a successor is that it should not
            // come before its parent.
            last_key = last_key.min(if G::ESTIMATES { key.unwrap_or(0) } else { cheapest });
        }
        self.relax_candidates().map(|()| Status::Searching)
    }

    /// Closes a node and makes its successors candidates, unless it is a goal. Gives the least key of
    /// their costs.
    #[inline(always)]
    fn gather_unless_goal(
        &mut self,
        from: Node,
        goal: &mut impl FnMut(&S::State, S::Cost) -> bool,
    ) -> Result<Option<u64>> {
        let Self { space, work, format, guide, meter, .. } = self;
        work.nodes.prefetch_upcoming();
        let record = work.nodes.tree.at(from);
        let (state, so_far) = (format.decode(space, &record.state)?.into_owned(), record.cost);
        if goal(&state, so_far) {
            return Ok(None);
        }
        format.grow_ahead(meter)?;
        meter.count_expansion()?;
        work.nodes.close(from);
        let (mut cheapest, budget) = (u64::MAX, &mut meter.budget);
        each_move(
            *space,
            &state,
            #[inline(always)]
            |action, next| {
                let step = valid_cost(space.cost(&state, &action, &next))?;
                let to = Self::locate(space, &work.nodes, format.encode(space, next, budget)?)?;
                work.nodes.prefetch(to.place, I::RANKED);
                let sum = so_far.checked_add(step);
                cheapest = cheapest.min(sum.and_then(Cost::radix_key).unwrap_or(0));
                let Some(cost) = sum else { return work.lose(to, (so_far, step), guide, budget) };
                budget.push(
                    &mut work.candidates,
                    Candidate { to, from, action: V::keep(action), cost },
                )
            },
        )?;
        Ok(Some(cheapest))
    }

    #[inline(always)]
    pub(super) fn relax_candidates(&mut self) -> Result<()> {
        if const { I::RANKED } {
            self.work.relax_candidates::<true, G>(&mut self.guide, self.meter)
        } else {
            self.work.relax_candidates::<false, G>(&mut self.guide, self.meter)
        }
    }
}

impl<N, A, C: Cost> Nodes<N, A, C> {
    /// Starts loading the place where a state will be looked for.
    #[inline(always)]
    fn prefetch(&self, place: usize, is_ranked: bool) {
        if is_ranked {
            self.ranks.prefetch(place)
        } else {
            self.tree.prefetch(ShortHash(place as u32))
        }
    }

    /// Starts loading a node that will be expanded soon.
    #[inline(always)]
    fn prefetch_upcoming(&self) {
        if let Some(entry) = self.queue.upcoming(8) {
            self.tree.prefetch_node(entry.node);
        }
    }
}

/// This does not depend on the type of the space, so searches share it.
impl<N: Eq + Hash, X: Encoded<Item = N>, A, C: Cost> Workspace<N, X, A, C> {
    /// A time limit or a cancel leaves the candidates all relaxed or all waiting.
    #[inline(never)]
    fn relax_candidates<const RANKED: bool, G: Guide<X::State, C>>(
        &mut self,
        guide: &mut G,
        meter: &mut Meter,
    ) -> Result<()> {
        if const { !RANKED } {
            self.nodes.tree.reserve(self.candidates.len() + 1, meter)?;
        }
        self.sift_candidates::<RANKED>();
        let (known, budget) = (self.nodes.tree.len(), &mut meter.budget);
        for candidate in self.candidates.drain(..) {
            self.nodes.relax(candidate, RANKED, guide, &mut NoLog, budget)?;
        }
        meter.count_states((self.nodes.tree.len() - known) as u64)
    }

    /// Drops most of the candidates whose states are known at no greater cost.
    ///
    /// Which those are cannot be predicted, so this takes no branch on it. The processor then loads many
    /// nodes at once, and relaxing is left with the candidates that it will keep.
    #[inline(always)]
    fn sift_candidates<const RANKED: bool>(&mut self) {
        let Self { nodes: Nodes { tree, ranks, .. }, candidates, .. } = self;
        if const { needs_drop::<N>() || size_of::<N>() > 32 } || candidates.len() < FEW {
            return;
        }
        let (mut kept, mut guesses, mut useful) = (0, [0; RUN], [0_u8; RUN]);
        for first in (0..candidates.len()).step_by(RUN) {
            for (guess, Candidate { to, .. }) in guesses.iter_mut().zip(&candidates[first..]) {
                *guess = if RANKED {
                    ranks.guess(to.place)
                } else {
                    tree.guess(ShortHash(to.place as u32))
                };
                tree.prefetch_node(*guess);
            }
            let mut count = 0;
            for (offset, (&guess, candidate)) in
                guesses.iter().zip(&candidates[first..]).enumerate()
            {
                let record = tree.at(guess);
                let is_known = record.state == *candidate.to.encoded.item();
                useful[count % RUN] = offset as u8;
                count += usize::from(!(is_known & (record.cost <= candidate.cost)));
            }
            for &offset in &useful[..count] {
                candidates.swap(kept, first + usize::from(offset));
                kept += 1;
            }
        }
        candidates.truncate(kept);
    }
}
