//! Integer keys in cache-line buckets.

use core::fmt;

use super::set::{VisitedSet, batch_size_for};
#[cfg(feature = "parallel")]
use super::shared::{Batch, Groups, Share, SharedKeys};
use crate::error::Result;
use crate::space::contract::KeyWidth;
use crate::space::{Key, Pack};
#[cfg(feature = "parallel")]
use crate::store::Budget;
use crate::store::{KeyTable, Mixer, Poll};

/// Keeps each state's [`Pack`] key in a table searched with vector instructions. It is the fastest
/// exact set for a space that has no dense ranks.
///
/// **Time:** one cache miss an insertion, overlapped in batches.
/// **Space:** 1.1 to 2.3 slots a state, and 8 MiB more while growing. A slot has 4, 8 or 16 bytes.
/// It omits the key bits that its position implies, so keys of 44 bits need only 4-byte slots
/// beyond a million states, and keys of 48 bits beyond fifteen million. Give a tight
/// [`key_bits`](Pack::key_bits) to benefit.
///
/// ```
/// use state_space_search::{Bfs, puzzles::Pancakes, visited::Packed};
///
/// let census = Bfs::new(&Pancakes::new(7)?).visited(Packed::new()).census()?;
/// assert_eq!(census.total(), 5040);
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[derive(Clone)]
pub struct Packed<K> {
    /// Known once the set has met its space.
    coder: Option<Coder<K>>,
    keys: KeyTable<K>,
}

/// Turns states into the evenly spread keys that the table needs.
#[derive(Clone, Copy)]
struct Coder<K> {
    width: KeyWidth<K>,
    mixer: Mixer<K>,
}

impl<K: Key> Coder<K> {
    #[inline(always)]
    fn code<S: Pack<Key = K>>(self, space: &S, state: &S::State) -> Result<K> {
        self.width.pack(space, state).map(|key| self.mixer.mix(key))
    }
}

impl<K: Key> Packed<K> {
    /// An empty set.
    pub fn new() -> Self {
        Self { coder: None, keys: KeyTable::default() }
    }

    #[inline(always)]
    fn coder<S: Pack<Key = K>>(&mut self, space: &S) -> Result<Coder<K>> {
        match self.coder {
            Some(coder) => Ok(coder),
            None => self.start(space),
        }
    }

    #[cold]
    fn start<S: Pack<Key = K>>(&mut self, space: &S) -> Result<Coder<K>> {
        let width = KeyWidth::of(space)?;
        let mixer = Mixer::new(width.bits());
        self.keys.reset(mixer.bits());
        Ok(*self.coder.insert(Coder { width, mixer }))
    }
}

impl<K: Key> Default for Packed<K> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K> fmt::Debug for Packed<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Packed").finish_non_exhaustive()
    }
}

impl<S: Pack> VisitedSet<S> for Packed<S::Key> {
    fn reset(&mut self, space: &S) -> Result<()> {
        self.start(space).map(drop)
    }

    #[inline(always)]
    fn insert(&mut self, space: &S, state: &S::State) -> Result<bool> {
        let code = self.coder(space)?.code(space, state)?;
        self.keys.insert(code)
    }

    fn is_exact(&self) -> bool {
        true
    }

    #[inline]
    fn memory_bytes(&self) -> usize {
        self.keys.bytes()
    }

    #[inline]
    fn batch_size(&self) -> usize {
        batch_size_for(self.keys.bytes())
    }

    fn insert_batch(&mut self, space: &S, states: &[S::State], is_new: &mut [bool]) -> Result<()> {
        let coder = self.coder(space)?;
        is_new.fill(false);
        let code = |n: usize| coder.code(space, &states[n]);
        self.keys.insert_batch(states.len(), code, |n| is_new[n] = true)
    }

    fn set_memory_budget(&mut self, bytes: usize) {
        self.keys.budget.limit = bytes;
    }

    fn grow_ahead(&mut self, poll: Poll) -> Result<()> {
        self.keys.grow_ahead(poll)
    }
}

#[cfg(feature = "parallel")]
impl<S: Pack> Share<S> for Packed<S::Key> {
    type Shared = SharedKeys<S::Key>;
    type Buffers = Groups<S::Key>;

    fn share(&mut self, _: &S, shard_bits: u32, budget: &mut Budget) -> Result<Self::Shared> {
        SharedKeys::new(&mut self.keys, shard_bits, budget)
    }

    fn insert_shared(
        &self,
        shared: &Self::Shared,
        groups: &mut Self::Buffers,
        batch: Batch<S>,
    ) -> Result<()> {
        let (coder, space) = (self.coder.expect("a set is reset before it is shared"), batch.space);
        shared.insert(groups, batch, |state| coder.code(space, state))
    }
}
