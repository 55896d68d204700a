//! The default set: whole states in a hash table.

use core::fmt;
use core::hash::{BuildHasher, Hash};
use core::mem::needs_drop;

use super::set::{VisitedSet, batch_size_for};
#[cfg(feature = "parallel")]
use super::shared::{Groups, Share, SharedBatch, SharedValues};
use crate::error::Result;
use crate::space::StateSpace;
#[cfg(feature = "parallel")]
use crate::store::Account;
use crate::store::{DefaultHashBuilder, Poll, ValueSet};

/// An allocator is quick only while it can reuse the last few blocks that were freed.
const HEAP_BATCH: usize = 16;

/// Keeps a copy of each state in a hash table. This is the default, and works for any space.
///
/// **Time:** one hash and about two cache misses an insertion, overlapped in batches.
/// **Space:** 1.1 to 2.3 times `size_of::<State>() + 1` bytes a state, and half as much again
/// while growing. States that own heap memory or exceed 48 bytes are kept in a list instead, of at
/// most 2.1 billion.
///
/// ```
/// use std::hash::RandomState;
/// use state_space_search::{Bfs, from_fn, visited::Hashed};
///
/// let clock = from_fn(0, |hour| [(hour + 5) % 12]);
/// let census = Bfs::new(&clock).visited(Hashed::with_hasher(RandomState::new())).census()?;
/// assert_eq!(census.total(), 12);
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[derive(Clone)]
pub struct Hashed<T, H = DefaultHashBuilder> {
    states: ValueSet<T>,
    hasher: H,
}

impl<T> Hashed<T> {
    /// An empty set with the default hasher.
    #[inline]
    pub fn new() -> Self {
        Self::default()
    }
}

impl<T, H> Hashed<T, H> {
    /// An empty set with a hasher of your choice.
    #[inline]
    pub fn with_hasher(hasher: H) -> Self {
        Self { states: ValueSet::default(), hasher }
    }

    #[inline(always)]
    pub(crate) fn hash_of(&self, state: &T) -> u64
    where
        T: Hash,
        H: BuildHasher,
    {
        self.hasher.hash_one(state)
    }
}

impl<T, H: Default> Default for Hashed<T, H> {
    #[inline]
    fn default() -> Self {
        Self::with_hasher(H::default())
    }
}

impl<T, H> fmt::Debug for Hashed<T, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hashed").finish_non_exhaustive()
    }
}

/// These do not depend on the type of the space, so searches share their code.
impl<T: Clone + Eq + Hash, H: BuildHasher> Hashed<T, H> {
    #[inline(always)]
    fn insert_one(&mut self, state: &T) -> Result<bool> {
        self.states.insert((self.hash_of(state), state), T::clone, &self.hasher)
    }

    #[inline(never)]
    fn insert_by_call(&mut self, state: &T) -> Result<bool> {
        self.insert_one(state)
    }

    #[inline(never)]
    fn insert_all(&mut self, states: &[T], is_new: &mut [bool]) -> Result<()> {
        let hasher = &self.hasher;
        let is_new = &mut is_new[..states.len()];
        self.states.batch(
            states.len(),
            |n| hasher.hash_one(&states[n]),
            #[inline(always)]
            |set, n, hash| {
                set.insert((hash, &states[n]), T::clone, hasher).map(|new| is_new[n] = new)
            },
        )
    }

    #[inline(never)]
    fn grow(&mut self, poll: Poll) -> Result<()> {
        self.states.grow_ahead(poll, &self.hasher)
    }
}

impl<S: StateSpace, H: BuildHasher> VisitedSet<S> for Hashed<S::State, H> {
    #[inline]
    fn reset(&mut self, _: &S) -> Result<()> {
        self.states.reset();
        Ok(())
    }

    #[inline(always)]
    fn insert(&mut self, _: &S, state: &S::State) -> Result<bool> {
        self.insert_one(state)
    }

    #[inline]
    fn insert_out_of_line(&mut self, _: &S, state: &S::State) -> Result<bool> {
        self.insert_by_call(state)
    }

    fn is_exact(&self) -> bool {
        true
    }

    #[inline]
    fn memory_bytes(&self) -> usize {
        self.states.bytes()
    }

    #[inline]
    fn batch_size(&self) -> usize {
        batch_size_for(self.states.bytes()).min(if needs_drop::<S::State>() {
            HEAP_BATCH
        } else {
            usize::MAX
        })
    }

    fn insert_batch(&mut self, _: &S, states: &[S::State], is_new: &mut [bool]) -> Result<()> {
        self.insert_all(states, is_new)
    }

    #[inline]
    fn set_memory_budget(&mut self, bytes: usize) {
        self.states.budget.limit = bytes;
    }

    fn grow_ahead(&mut self, poll: Poll) -> Result<()> {
        self.grow(poll)
    }
}

#[cfg(feature = "parallel")]
impl<S: StateSpace<State: Send + Sync>, H: BuildHasher + Sync> Share<S> for Hashed<S::State, H> {
    type Shared = SharedValues<S::State>;
    type Buffers = Groups<u64>;

    fn share(&mut self, _: &S, shard_bits: u32, account: &mut dyn Account) -> Result<Self::Shared> {
        SharedValues::new(&mut self.states, &self.hasher, shard_bits, account)
    }

    fn insert_shared(
        &self,
        shared: &Self::Shared,
        groups: &mut Groups<u64>,
        batch: SharedBatch<S>,
    ) -> Result<()> {
        let hash_of = |state: &S::State| self.hasher.hash_one(state);
        shared.insert(
            groups,
            batch,
            hash_of,
            #[inline(always)]
            |set, hash, state| set.insert((hash, state), Clone::clone, &self.hasher),
        )
    }

    fn grow_shared(&self, shared: &Self::Shared, poll: Poll) -> Result<()> {
        shared.grow_ahead(poll, &self.hasher)
    }
}
