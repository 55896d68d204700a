//! Expanding several nodes before relaxing their successors, so that cache misses overlap.
//!
//! A batch has three phases: *gather* the successors as candidates and prefetch their slots, *sift* out
//! those that are already known at no greater cost, and relax the rest. Gathering is
//! [`BestFirstSearch::step`] with its relaxing put off, so a change to one belongs in both.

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

/// With estimates, a batch takes one node for every this many that wait. A* often heads straight for
/// the goal through nodes of equal priority, and then the other nodes of each batch are wasted work.
const WAITING_FOR_EACH: u64 = 512;

/// The most nodes in a batch.
const MAX_BATCH: u64 = 32;

/// How many candidates are sifted at a time. An offset among them must fit in a byte.
const RUN: usize = 128;

/// Fewer candidates than this are not worth sifting.
const FEW: usize = 12;

impl<S: Weighted, I: Lookup<S>, V: NodeFormat<S>, G: Guide<S::State, S::Cost>>
    BestFirstSearch<'_, S, I, V, G>
{
    /// A [`step`](Self::step), or in a wide search several at once. A batch is cut so that the
    /// count of expansions passes neither `until` nor its limit, but it has at least one node.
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

    /// Expands up to `most` nodes, and then relaxes their successors. The batch ends before a node
    /// whose key is above `last_key`, since a successor that is not yet queued might come first.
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
            // Without estimates a successor's key is that of its cost. With them it is unknown until
            // relaxing, but a consistent heuristic puts it no lower than its parent's.
            last_key = last_key.min(if G::ESTIMATES { key.unwrap_or(0) } else { cheapest });
        }
        self.relax_candidates().map(|()| Status::Searching)
    }

    /// Closes a node and makes its successors candidates, and gives the least radix key of their
    /// costs. If the node is a goal, it stays open and this gives `None`.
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

/// These methods are not generic over the space, so spaces with the same types share their code.
impl<N: Eq + Hash, X: Encoded<Item = N>, A, C: Cost> Workspace<N, X, A, C> {
    /// Sifts and relaxes the candidates. A time limit or a cancel can stop it only before the first or
    /// after the last, so a resumed search loses none.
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
    /// The processor cannot predict which those are, so the test has no branch and many nodes load at
    /// once. Each candidate is compared with one guessed node. A wrong guess only leaves it to `relax`.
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
