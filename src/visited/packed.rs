//! Integer keys in cache-line buckets.

use core::fmt;

use super::sample::{KeySample, RoundTrips};
use super::set::{VisitedSet, batch_size_for};
#[cfg(feature = "parallel")]
use super::shared::{Groups, Share, SharedBatch, SharedKeys};
use crate::error::Result;
use crate::space::contract::{self, KeyWidth};
use crate::space::{Key, Pack};
#[cfg(feature = "parallel")]
use crate::store::Account;
use crate::store::{KeyTable, Mixer, Poll, left_of};

/// Keeps each state's [`Pack`] key in a table searched with vector instructions. It is the fastest
/// exact set for a space that has no dense ranks.
///
/// **Time:** one cache miss an insertion, overlapped in batches.
/// **Space:** 1.1 to 2.3 slots a state, and 8 MiB more while growing. A slot has 4, 8 or 16 bytes.
/// It omits the key bits that its position implies, so keys of 44 bits need only 4-byte slots
/// beyond a million states, and keys of 48 bits beyond fifteen million. Give a tight
/// [`key_bits`](Pack::key_bits) to benefit.
///
/// A debug build remembers the first 4,096 keys, and gives
/// [`BrokenContract`](crate::ErrorKind::BrokenContract) if another state turns up with one of them.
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
    sample: KeySample,
    round_trips: RoundTrips,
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
        Self {
            coder: None,
            keys: KeyTable::default(),
            sample: KeySample::default(),
            round_trips: RoundTrips::default(),
        }
    }

    #[inline(always)]
    fn coder<S: Pack<Key = K>>(&mut self, space: &S) -> Result<Coder<K>> {
        match self.coder {
            Some(coder) => Ok(coder),
            None => self.start(space),
        }
    }

    /// Gets ready to give [reversible keys](Self::reversible_key) for this space.
    pub(crate) fn reset_keys<S: Pack<Key = K>>(&mut self, space: &S) -> Result<()> {
        self.start(space).map(drop)
    }

    /// The key of `state`, for an engine that will get the state back from it.
    #[inline(always)]
    pub(crate) fn reversible_key<S: Pack<Key = K>>(
        &mut self,
        space: &S,
        state: &S::State,
    ) -> Result<K> {
        let key = self.coder(space)?.width.pack(space, state)?;
        if self.round_trips.is_due() {
            contract::unpacks_to(space, key, state)?;
        }
        Ok(key)
    }

    #[inline(always)]
    fn compare<S: Pack<Key = K>>(&mut self, space: &S, states: &[S::State]) -> Result<()> {
        self.sample.compare(states, |it| space.pack(it).into(), ("pack", self.keys.budget.limit))
    }

    #[cold]
    fn start<S: Pack<Key = K>>(&mut self, space: &S) -> Result<Coder<K>> {
        let width = KeyWidth::of(space)?;
        let mixer = Mixer::new(width.bits());
        self.keys.reset(mixer.bits());
        self.sample.clear();
        self.round_trips = RoundTrips::default();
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
        self.compare(space, core::slice::from_ref(state))?;
        self.keys.insert(code)
    }

    fn is_exact(&self) -> bool {
        true
    }

    #[inline]
    fn memory_bytes(&self) -> usize {
        self.keys.bytes() + self.sample.bytes()
    }

    #[inline]
    fn batch_size(&self) -> usize {
        batch_size_for(self.keys.bytes())
    }

    fn insert_batch(&mut self, space: &S, states: &[S::State], is_new: &mut [bool]) -> Result<()> {
        let coder = self.coder(space)?;
        self.compare(space, states)?;
        is_new.fill(false);
        let code = |n: usize| coder.code(space, &states[n]);
        self.keys.insert_batch(states.len(), code, |n| is_new[n] = true)
    }

    fn set_memory_budget(&mut self, bytes: usize) {
        self.keys.budget.limit = left_of(bytes, self.sample.bytes());
    }

    fn grow_ahead(&mut self, poll: Poll) -> Result<()> {
        self.keys.grow_ahead(poll)
    }
}

#[cfg(feature = "parallel")]
impl<S: Pack> Share<S> for Packed<S::Key> {
    type Shared = SharedKeys<S::Key>;
    type Buffers = Groups<S::Key>;

    fn share(&mut self, _: &S, shard_bits: u32, account: &mut dyn Account) -> Result<Self::Shared> {
        SharedKeys::new(&mut self.keys, shard_bits, account)
    }

    fn insert_shared(
        &self,
        shared: &Self::Shared,
        groups: &mut Self::Buffers,
        batch: SharedBatch<S>,
    ) -> Result<()> {
        let (coder, space) = (self.coder.expect("a set is reset before it is shared"), batch.space);
        let states = batch.states;
        shared.insert(groups, batch, |n| coder.code(space, &states[n]))
    }

    fn grow_shared(&self, shared: &Self::Shared, poll: Poll) -> Result<()> {
        shared.grow_ahead(poll)
    }
}
