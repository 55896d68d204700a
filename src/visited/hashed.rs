//! The default set: whole states in a hash table.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use core::fmt;
use core::hash::{BuildHasher, Hash};

use super::built_in::{BuiltIn, BuiltInSet, Services, Storage};
use super::keying::{ExactSet, Keying, OfNodes, WholeKeying, WholeSet, whole_states};
use super::numbering::{Numbering, numbering};
use super::set::{VisitedSet, batch_size_for};
#[cfg(feature = "parallel")]
use super::shared::{Groups, Share, SharedBatch, SharedValues, Sharing};
use crate::error::Result;
use crate::space::StateSpace;
use crate::store::{
    Account, Budget, Checkpoint, DefaultHashBuilder, Node, Nodes, Place, Record, ShortHash,
    ValueSet,
};

/// Keeps a copy of each state in a hash table. This is the default, and works for any space.
///
/// **Time:** one hash and about two cache misses an insertion, overlapped in batches.
/// **Space:** 1.1 to 2.3 times `size_of::<State>() + 1` bytes a state, and half as much again
/// while growing. States that own heap memory or exceed 16 bytes, and any that a question keeps with a
/// parent or a cost, are in a list instead, with 9 to 19 bytes each to find them by. That holds at most
/// 2.1 billion.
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
    pub fn new() -> Self {
        Self::default()
    }
}

impl<T, H> Hashed<T, H> {
    /// An empty set with a hasher of your choice.
    pub fn with_hasher(hasher: H) -> Self {
        Self { states: ValueSet::default(), hasher }
    }
}

impl<T, H: Default> Default for Hashed<T, H> {
    fn default() -> Self {
        Self::with_hasher(H::default())
    }
}

impl<T, H> fmt::Debug for Hashed<T, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hashed").finish_non_exhaustive()
    }
}

/// This does not depend on the type of the space, so searches share its code.
impl<T: Clone + Eq + Hash, H: BuildHasher> Hashed<T, H> {
    #[inline(never)]
    fn insert_all(&mut self, states: &[T], is_new: &mut [bool]) -> Result<()> {
        let hasher = &self.hasher;
        let is_new = &mut is_new[..states.len()];
        self.states.batch(
            states.len(),
            |n| hasher.hash_one(&states[n]),
            #[inline(always)]
            |set, n, hash| {
                set.insert(hash, &states[n], T::clone, hasher).map(|new| is_new[n] = new)
            },
        )
    }
}

impl<S: StateSpace, H: BuildHasher> VisitedSet<S> for Hashed<S::State, H> {
    fn reset(&mut self, _: &S) -> Result<()> {
        self.states.reset();
        Ok(())
    }

    #[inline(always)]
    fn insert(&mut self, _: &S, state: &S::State) -> Result<bool> {
        self.states.insert(self.hasher.hash_one(state), state, Clone::clone, &self.hasher)
    }

    fn is_exact(&self) -> bool {
        true
    }

    fn memory_bytes(&self) -> usize {
        self.states.bytes()
    }

    #[inline(always)]
    fn knows(&mut self, _: &S, state: &S::State) -> bool {
        self.states.has_in_table(state, &self.hasher)
    }

    fn batch_size(&self) -> usize {
        batch_size_for::<S::State>(self.states.bytes())
    }

    fn insert_batch(&mut self, _: &S, states: &[S::State], is_new: &mut [bool]) -> Result<()> {
        self.insert_all(states, is_new)
    }

    fn grow_ahead(&mut self, poll: Checkpoint) -> Result<()> {
        self.states.grow_ahead(poll, &self.hasher)
    }

    fn built_in(&mut self) -> impl BuiltIn<S, Self> {
        BuiltInSet(self)
    }
}

impl<S: StateSpace, H: BuildHasher> Services<S, Hashed<S::State, H>>
    for BuiltInSet<'_, Hashed<S::State, H>>
{
    const STORAGE: Storage = Storage::Hashed;

    fn charge_to(self, budget: &Budget) -> bool {
        self.0.states.charge_to(budget);
        true
    }

    fn numbering<'a>(self, space: &'a S) -> Option<Box<dyn Numbering<S::State> + 'a>>
    where
        Self: 'a,
    {
        Some(numbering(space, self.0))
    }

    fn hashed<'a>(self) -> Option<&'a mut Hashed<S::State, impl BuildHasher + 'a>>
    where
        Self: 'a,
    {
        Some(self.0)
    }
}

impl<S: StateSpace, H: BuildHasher> ExactSet<S> for Hashed<S::State, H> {}

impl<S: StateSpace, H: BuildHasher + Clone> WholeSet<S> for Hashed<S::State, H> {
    type Hasher = H;

    fn hasher(&self) -> H {
        self.hasher.clone()
    }
}

impl<S: StateSpace, H: BuildHasher> WholeKeying<S> for Hashed<S::State, H> {
    #[inline(always)]
    fn key_of(&self, _: &S, state: &S::State) -> Result<usize> {
        Ok(ShortHash::of(state, &self.hasher).0 as usize)
    }
}

impl<S: StateSpace, H: BuildHasher> Keying<S> for Hashed<S::State, H> {
    whole_states!();

    fn hash_of(&self, state: &S::State) -> Option<ShortHash> {
        Some(ShortHash::of(state, &self.hasher))
    }
}

#[cfg(feature = "parallel")]
impl<S: StateSpace<State: Send + Sync>, H: BuildHasher + Sync> Share<S> for Hashed<S::State, H> {
    type Shared = SharedValues<S::State>;
    type Buffers = Groups<u64>;

    fn share(&mut self, _: &S, team: Sharing) -> Result<Self::Shared> {
        SharedValues::new(&mut self.states, &self.hasher, team)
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
            |set, hash, state| set.insert(hash, state, Clone::clone, &self.hasher),
        )
    }

    fn grow_shared(&self, shared: &Self::Shared, poll: Checkpoint) -> Result<()> {
        shared.grow_ahead(poll, &self.hasher)
    }

    fn shared_hashed(&mut self) -> Option<&mut Hashed<S::State, impl BuildHasher + Sync>> {
        Some(self)
    }
}
