//! Expanding several nodes before relaxing their successors, so that cache misses overlap.
//!
//! Successors are gathered as candidates. Then the places where they will be looked for are all
//! prefetched, and they are relaxed. A narrow search has few misses to hide, so it drops the successors
//! that it knows already as they come.
//!
//! Nothing here is generic over the space, so spaces with the same types share this code.

use core::hash::Hash;
use core::mem::needs_drop;

use super::format::Encoded;
use super::lookup::Indexing;
use super::policy::Guide;
use super::relax::MoveLog;
use super::workspace::{Batch, Candidate, Located, Nodes, Workspace};
use crate::cost::Cost;
use crate::engine::support::meter::Meter;
use crate::error::Result;
use crate::store::bytes_of;

/// A search takes one node at a time until it has made this many expansions.
const SMALL_SEARCH: u64 = 1024;

/// The most nodes in a batch.
const MAX_BATCH: u64 = 16;

/// Candidates are relaxed early, even half way through a node, rather than fill more bytes than this.
const MAX_BYTES: usize = 32 << 10;

/// With no more nodes than this waiting, those that a search meets again are still in the cache.
const NARROW: u64 = 2048;

impl<N, A, C> Nodes<N, A, C> {
    /// How many nodes the next step should take, if the count of expansions is to stop at `until`.
    ///
    /// A* often heads straight for the goal through nodes of equal priority, and then the other nodes
    /// of a batch are wasted work. So batches stay small while the lowest estimate keeps falling.
    #[inline(always)]
    pub(super) fn batch_size(&self, meter: &Meter, until: u64) -> u64 {
        let done = meter.stats.expansions;
        if done < SMALL_SEARCH {
            return 1;
        }
        // Each approach may waste a batch, and this keeps all that to about a sixteenth of the work.
        let size = done >> (self.approaches | 1).ilog2() >> 4;
        size.min(meter.limits.expansions.min(until).saturating_sub(done)).clamp(1, MAX_BATCH)
    }
}

impl<N: Eq + Hash, X: Encoded<Item = N>, A, C: Cost> Workspace<N, X, A, C> {
    /// Whether states are cheap enough to hash once for a quick look, and again for the table.
    const HASHES_TWICE: bool = !needs_drop::<N>() && size_of::<N>() <= 32;

    /// Adds a candidate to the batch, unless a quick look shows that it is of no use.
    #[inline(always)]
    pub(super) fn gather<I: Indexing, G: Guide<X::State, C>, L: MoveLog<A, C>>(
        &mut self,
        candidate: Candidate<X, A, C>,
        guide: &mut G,
        log: &mut L,
        meter: &mut Meter,
    ) -> Result<()> {
        let Self { nodes, batch, .. } = self;
        if const { !L::WANTS_TIES && (I::RANKED || Self::HASHES_TWICE) }
            && batch.is_narrow
            && nodes.is_seen_within::<I>(&candidate.to, candidate.cost)
        {
            return Ok(());
        }
        if !G::ESTIMATES {
            batch.last_key = batch.last_key.min(candidate.cost.radix_key().unwrap_or(0));
        }
        meter.budget.note_kept::<(X, A)>()?;
        if batch.candidates.len() == batch.candidates.capacity() {
            self.make_room::<I, G>(guide, log, meter)?;
        }
        self.batch.candidates.push(candidate);
        Ok(())
    }

    #[cold]
    #[inline(never)]
    fn make_room<I: Indexing, G: Guide<X::State, C>>(
        &mut self,
        guide: &mut G,
        log: &mut impl MoveLog<A, C>,
        meter: &mut Meter,
    ) -> Result<()> {
        let (candidates, budget) = (&mut self.batch.candidates, &mut meter.budget);
        // The list may grow fourfold, and must stay small beside the memory limit too.
        if bytes_of(candidates) <= MAX_BYTES.min(budget.limit / 64) / 4 {
            return budget.reserve(candidates, 1);
        }
        if !I::RANKED {
            self.nodes.tree.reserve(candidates.len(), budget)?;
        }
        self.relax_all::<I, G>(guide, log, meter)
    }

    /// Relaxes the candidates. A limit or a cancel can stop it only before the first or after the
    /// last, so a resumed search loses none.
    #[inline(always)]
    pub(super) fn relax_batch<I: Indexing, G: Guide<X::State, C>>(
        &mut self,
        guide: &mut G,
        log: &mut impl MoveLog<A, C>,
        meter: &mut Meter,
    ) -> Result<()> {
        if I::RANKED {
            self.nodes.tree.leap_towards(self.nodes.ranks.count, &mut meter.budget)?;
        } else if !self.batch.candidates.is_empty() {
            // The margin has a large table grow here, where it can be stopped, and not in `make_room`.
            let more = self.batch.candidates.len() + self.nodes.tree.len() / 256;
            self.nodes.tree.reserve(more, meter)?;
        }
        self.relax_all::<I, G>(guide, log, meter)?;
        self.batch.is_narrow = meter.stats.states <= meter.stats.expansions + NARROW;
        meter.count_states(0)
    }

    /// Counts the new states, but leaves it to the caller to check the limit.
    #[inline(never)]
    fn relax_all<I: Indexing, G: Guide<X::State, C>>(
        &mut self,
        guide: &mut G,
        log: &mut impl MoveLog<A, C>,
        meter: &mut Meter,
    ) -> Result<()> {
        let Self { nodes, batch: Batch { candidates, is_narrow, .. }, .. } = self;
        let (known, budget) = (nodes.tree.len(), &mut meter.budget);
        if !I::RANKED || !*is_narrow {
            candidates.iter_mut().for_each(|candidate| nodes.prepare(&mut candidate.to, I::RANKED));
        }
        if G::ESTIMATES && !*is_narrow {
            // The successors of the best node then come last, and find their places at the top of the queue.
            candidates.reverse();
        }
        let notes_recent = const { !I::RANKED && Self::HASHES_TWICE } && *is_narrow;
        if notes_recent {
            nodes.recent.fit(known, budget)?;
        }
        for candidate in candidates.drain(..) {
            let place = candidate.to.place;
            if let Some(node) = nodes.relax(candidate, I::RANKED, guide, log, budget)?
                && notes_recent
            {
                nodes.recent.note(place, node);
            }
        }
        meter.stats.states += (nodes.tree.len() - known) as u64;
        Ok(())
    }
}

impl<N: Eq + Hash, A, C: Cost> Nodes<N, A, C> {
    /// Whether a state is known at no more than `cost`, as far as can be told without the hash table.
    #[inline(always)]
    fn is_seen_within<I: Indexing>(&self, to: &Located<impl Encoded<Item = N>>, cost: C) -> bool {
        let item = to.encoded.item();
        let node = if I::RANKED {
            self.ranks.get(to.place)
        } else {
            self.recent.guess(self.tree.hash(item).0 as usize)
        };
        let record = node.and_then(|node| self.tree.records().get(node as usize));
        record.is_some_and(|record| record.cost <= cost && record.state == *item)
    }
}
