//! Remembering only the part of a state that identifies it.

use alloc::borrow::Cow;
use core::fmt;
use core::hash::{BuildHasher, Hash};

use super::built_in::{BuiltIn, BuiltInSet, Services};
use super::keying::{ExactSet, Keying};
use super::set::{VisitedSet, batch_size_for};
#[cfg(feature = "parallel")]
use super::shared::{Groups, Share, SharedBatch, SharedValues, Sharing};
use crate::error::Result;
use crate::space::StateSpace;
use crate::store::{
    Account, Budget, Checkpoint, DefaultHashBuilder, Node, Nodes, Place, Record, ShortHash,
    ValueSet, owned_bytes,
};

/// Keeps a key made from each state, for states that carry more than their identity (a history, a
/// cache) or have a smaller form.
///
/// States with one key count as one, so they must agree on the keys of their successors and on
/// being a goal. The search goes on from the real state, so paths replay.
///
/// Do not leave a resource such as time or fuel out of the key. The first state with a key would hide those that
/// have more left, and give a dearer path or a false "no path". Use [`Dominance`](super::Dominance) for that.
///
/// **Time** and **space:** as [`Hashed`](super::Hashed) holding the keys. A key may be made twice.
///
/// ```
/// use state_space_search::{Bfs, from_fn, visited::ByKey};
///
/// // The step count would make every state new for ever.
/// let walk = from_fn((0_u8, 0_u32), |&(at, steps)| [((at + 1) % 5, steps + 1)]);
/// let places = ByKey::new(|&(at, _): &(u8, u32)| at);
/// assert_eq!(Bfs::new(&walk).visited(places).census()?.total(), 5);
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[derive(Clone)]
pub struct ByKey<K, F> {
    keys: ValueSet<K>,
    keyer: Keyer<F>,
}

#[derive(Clone)]
struct Keyer<F> {
    key: F,
    hasher: DefaultHashBuilder,
}

impl<F> Keyer<F> {
    #[inline(always)]
    fn hash<T, K: Hash>(&self, state: &T) -> u64
    where
        F: Fn(&T) -> K,
    {
        self.hasher.hash_one((self.key)(state))
    }

    #[inline(always)]
    fn insert<K: Eq + Hash>(&self, keys: &mut ValueSet<K>, hash: u64, key: K) -> Result<bool> {
        keys.insert(hash, key, |key| key, &self.hasher)
    }
}

impl<K, F> ByKey<K, F> {
    /// An empty set that identifies a state by `key(state)`. Write out the type of the closure's
    /// argument, which the compiler cannot infer here.
    pub fn new<T>(key: F) -> Self
    where
        F: Fn(&T) -> K,
    {
        Self {
            keys: ValueSet::default(),
            keyer: Keyer { key, hasher: DefaultHashBuilder::default() },
        }
    }
}

impl<K, F> fmt::Debug for ByKey<K, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ByKey").finish_non_exhaustive()
    }
}

impl<S: StateSpace, K: Eq + Hash, F: Fn(&S::State) -> K> VisitedSet<S> for ByKey<K, F> {
    fn reset(&mut self, _: &S) -> Result<()> {
        self.keys.reset();
        Ok(())
    }

    #[inline(always)]
    fn insert(&mut self, _: &S, state: &S::State) -> Result<bool> {
        let key = (self.keyer.key)(state);
        self.keyer.insert(&mut self.keys, self.keyer.hasher.hash_one(&key), key)
    }

    fn is_exact(&self) -> bool {
        true
    }

    fn memory_bytes(&self) -> usize {
        self.keys.bytes()
    }

    fn batch_size(&self) -> usize {
        batch_size_for::<S::State>(self.keys.bytes())
    }

    fn insert_batch(&mut self, _: &S, states: &[S::State], is_new: &mut [bool]) -> Result<()> {
        let keyer = &self.keyer;
        self.keys.batch(
            states.len(),
            |n| keyer.hash(&states[n]),
            |keys, n, hash| {
                keyer.insert(keys, hash, (keyer.key)(&states[n])).map(|new| is_new[n] = new)
            },
        )
    }

    fn grow_ahead(&mut self, poll: Checkpoint) -> Result<()> {
        self.keys.grow_ahead(poll, &self.keyer.hasher)
    }

    fn built_in(&mut self) -> impl BuiltIn<S, Self> {
        BuiltInSet(self)
    }
}

impl<S: StateSpace, K, F> Services<S, ByKey<K, F>> for BuiltInSet<'_, ByKey<K, F>> {
    fn charge_to(self, budget: &Budget) -> bool {
        self.0.keys.charge_to(budget);
        true
    }
}

pub(crate) struct HashedKey<K> {
    hash: ShortHash,
    key: K,
}

impl<S: StateSpace, K: Eq + Hash, F: Fn(&S::State) -> K> ExactSet<S> for ByKey<K, F> {}

impl<S: StateSpace, K: Eq + Hash, F: Fn(&S::State) -> K> Keying<S> for ByKey<K, F> {
    type Key = HashedKey<K>;
    type Item = (K, S::State);

    #[inline(always)]
    fn shared_key(&self, _: &S, state: &mut S::State) -> Result<Self::Key> {
        let key = (self.keyer.key)(state);
        Ok(HashedKey { hash: ShortHash::of(&key, &self.keyer.hasher), key })
    }

    #[inline(always)]
    fn place(&self, key: &Self::Key) -> Place {
        Place::Hash(key.hash)
    }

    #[inline(always)]
    fn shared_find<D>(
        &self,
        nodes: &Nodes<Self::Item, D>,
        HashedKey { hash, key }: &Self::Key,
        _: &S::State,
        _: Option<&S::State>,
    ) -> Result<Option<Node>> {
        Ok(nodes.find_by_hash(*hash, |node| nodes[node].item.0 == *key))
    }

    #[inline(always)]
    fn add<D>(
        &mut self,
        nodes: &mut Nodes<Self::Item, D>,
        HashedKey { hash, key }: Self::Key,
        state: S::State,
        data: D,
        account: &mut (impl Account + ?Sized),
    ) -> Result<Node> {
        nodes.add(Place::Hash(hash), Record { item: (key, state), data }, owned_bytes, account)
    }

    #[inline(always)]
    fn load<'a>(&self, _: &S, item: &'a Self::Item) -> Result<Cow<'a, S::State>> {
        Ok(Cow::Borrowed(&item.1))
    }

    fn stands_for(&self, _: &S, item: &Self::Item, state: &S::State) -> Result<bool> {
        Ok(item.0 == (self.keyer.key)(state))
    }
}

#[cfg(feature = "parallel")]
impl<S, K, F> Share<S> for ByKey<K, F>
where
    S: StateSpace,
    K: Eq + Hash + Send + Sync,
    F: Fn(&S::State) -> K + Sync,
{
    type Shared = SharedValues<K>;
    type Buffers = Groups<u64>;

    fn share(&mut self, _: &S, team: Sharing) -> Result<Self::Shared> {
        SharedValues::new(&mut self.keys, &self.keyer.hasher, team)
    }

    fn insert_shared(
        &self,
        shared: &Self::Shared,
        groups: &mut Groups<u64>,
        batch: SharedBatch<S>,
    ) -> Result<()> {
        let keyer = &self.keyer;
        shared.insert(
            groups,
            batch,
            |state| keyer.hash(state),
            |keys, hash, state| keyer.insert(keys, hash, (keyer.key)(state)),
        )
    }

    fn grow_shared(&self, shared: &Self::Shared, poll: Checkpoint) -> Result<()> {
        shared.grow_ahead(poll, &self.keyer.hasher)
    }
}
