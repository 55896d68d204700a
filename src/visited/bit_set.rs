//! One bit for each rank.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use core::fmt;

use super::built_in::{BuiltIn, BuiltInSet, Services};
use super::keying::{ExactSet, Keying, OfNodes, WholeKeying, WholeSet, whole_states};
use super::numbering::{Numbering, numbering};
use super::sample::KeySample;
use super::set::{TENDED_EVERY, VisitedSet, batch_size_for};
#[cfg(feature = "parallel")]
use super::shared::{Share, SharedBatch, Sharing};
use crate::error::Result;
use crate::space::{Rank, contract};
use crate::store::{
    Account, Bits, Budget, Checkpoint, DefaultHashBuilder, Node, Nodes, Place, Record, ShortHash,
    pipeline,
};

/// Keeps one bit for each [`Rank`]. It is the smallest and fastest set when a fair share of the
/// ranks is reached.
///
/// **Time:** one `rank` and at most one cache miss an insertion.
/// **Space:** `rank_count / 8` bytes, of which the system backs only the pages that are touched. A question
/// that keeps a node for each state takes four bytes a rank instead, and notices any shared rank.
///
/// A debug build remembers the first 4,096 ranks, and gives
/// [`BrokenContract`](crate::ErrorKind::BrokenContract) if another state turns up with one of them.
///
/// ```
/// use state_space_search::{Bfs, from_fn, visited::BitSet};
///
/// let residues = from_fn(1_u64, |&n| [n * 3 % 1000, (n + 7) % 1000]).ranked(1000, |&n| n);
/// let census = Bfs::new(&residues).visited(BitSet::new()).census()?;
/// assert_eq!(census.total(), 1000);
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[derive(Clone)]
pub struct BitSet {
    bits: Bits,
    /// Zero until the set has met its space.
    ranks: usize,
    budget: Budget,
    sample: KeySample,
}

impl BitSet {
    /// An empty set. It takes its memory when a search begins.
    pub fn new() -> Self {
        Self {
            bits: Bits::default(),
            ranks: 0,
            budget: Budget::default(),
            sample: KeySample::default(),
        }
    }

    #[inline(always)]
    fn compare<S: Rank>(&mut self, space: &S, states: &[S::State]) -> Result<()> {
        self.sample.compare(states, |state| space.rank(state).into(), "rank", &self.budget)
    }

    /// Serves a set that was never reset, and reports a rank that is out of range.
    #[cold]
    #[inline(never)]
    fn insert_first<S: Rank>(&mut self, space: &S, rank: u64) -> Result<bool> {
        if self.ranks == 0 {
            self.reset(space)?;
        }
        Ok(self.bits.set::<false>(contract::within_ranks(rank, self.ranks)?))
    }

    #[inline(always)]
    fn set_all<S: Rank, const SHARED: bool>(
        &self,
        space: &S,
        states: &[S::State],
        is_new: &mut [bool],
    ) -> Result<()> {
        let is_new = &mut is_new[..states.len()];
        let locate = |n: usize| contract::rank(space, &states[n], self.ranks);
        let prefetch = |(): &(), rank| self.bits.prefetch(rank);
        pipeline(&mut (), states.len(), locate, prefetch, |(), n, rank| {
            is_new[n] = self.bits.set::<SHARED>(rank);
            Ok(())
        })
    }
}

impl Default for BitSet {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for BitSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BitSet").finish_non_exhaustive()
    }
}

impl<S: Rank> VisitedSet<S> for BitSet {
    fn reset(&mut self, space: &S) -> Result<()> {
        (self.bits, self.ranks) = (Bits::default(), 0);
        self.sample.clear();
        let ranks = contract::rank_count(space)?;
        self.bits = Bits::new(ranks, &self.budget)?;
        self.ranks = ranks;
        Ok(())
    }

    #[inline(always)]
    fn insert(&mut self, space: &S, state: &S::State) -> Result<bool> {
        self.compare(space, core::slice::from_ref(state))?;
        // No bit beyond the ranks is ever set, so only a new state's rank needs checking.
        let rank = space.rank(state);
        match self.bits.own_word(rank) {
            Some(word) if *word & Bits::mask(rank) != 0 => Ok(false),
            Some(word) if rank < self.ranks as u64 => {
                *word |= Bits::mask(rank);
                Ok(true)
            }
            _ => self.insert_first(space, rank),
        }
    }

    fn is_exact(&self) -> bool {
        true
    }

    fn memory_bytes(&self) -> usize {
        self.bits.bytes()
    }

    #[inline(always)]
    fn knows(&mut self, space: &S, state: &S::State) -> bool {
        let rank = space.rank(state);
        !self.sample.is_taking(&self.budget)
            && self.bits.own_word(rank).is_some_and(|word| *word & Bits::mask(rank) != 0)
    }

    fn batch_size(&self) -> usize {
        // Testing a bit is so cheap that a batch pays only once the bits outgrow the last cache.
        batch_size_for::<S::State>(self.bits.bytes() / 8)
    }

    fn insert_batch(&mut self, space: &S, states: &[S::State], is_new: &mut [bool]) -> Result<()> {
        if self.ranks == 0 {
            self.reset(space)?;
        }
        self.set_all::<S, false>(space, states, is_new)?;
        self.compare(space, states)
    }

    fn grow_ahead(&mut self, _: Checkpoint) -> Result<()> {
        self.bits.0.note_writes(TENDED_EVERY as usize)
    }

    fn built_in(&mut self) -> impl BuiltIn<S, Self> {
        BuiltInSet(self)
    }
}

impl<S: Rank> Services<S, BitSet> for BuiltInSet<'_, BitSet> {
    fn charge_to(self, budget: &Budget) -> bool {
        self.0.bits.0.charge_to(budget);
        self.0.budget = budget.clone();
        true
    }

    fn numbering<'a>(self, space: &'a S) -> Option<Box<dyn Numbering<S::State> + 'a>>
    where
        Self: 'a,
    {
        Some(numbering(space, self.0))
    }
}

impl<S: Rank> ExactSet<S> for BitSet {}

impl<S: Rank> WholeSet<S> for BitSet {
    type Hasher = DefaultHashBuilder;

    fn hasher(&self) -> DefaultHashBuilder {
        DefaultHashBuilder::default()
    }
}

impl<S: Rank> Keying<S> for BitSet {
    whole_states!();
    const IS_RANKED: bool = true;

    fn prepare(&mut self, space: &S, _: &Budget) -> Result<Option<usize>> {
        (self.bits, self.ranks) = (Bits::default(), contract::rank_count(space)?);
        Ok(Some(self.ranks))
    }
}

impl<S: Rank> WholeKeying<S> for BitSet {
    #[inline(always)]
    fn key_of(&self, space: &S, state: &S::State) -> Result<usize> {
        contract::rank(space, state, self.ranks)
    }
}

/// The bits are atomic, so they need no locks.
#[cfg(feature = "parallel")]
impl<S: Rank> Share<S> for BitSet {
    type Shared = ();
    type Buffers = ();

    fn share(&mut self, _: &S, _: Sharing) -> Result<()> {
        Ok(())
    }

    fn insert_shared(&self, (): &(), (): &mut (), batch: SharedBatch<S>) -> Result<()> {
        self.set_all::<S, true>(batch.space, batch.states, batch.is_new)
    }

    fn grow_shared(&self, (): &(), _: Checkpoint) -> Result<()> {
        self.bits.0.note_writes(TENDED_EVERY as usize)
    }
}
