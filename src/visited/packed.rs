//! Integer keys in cache-line buckets.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use core::fmt;

use super::Copying;
use super::built_in::{BuiltIn, BuiltInSet, Services};
use super::keying::{ExactSet, Keying};
use super::numbering::{Numbering, numbering};
use super::sample::KeySample;
use super::set::{VisitedSet, batch_size_for};
#[cfg(feature = "parallel")]
use super::shared::{Groups, Share, SharedBatch, SharedKeys, Sharing};
use crate::error::Result;
use crate::space::contract::{self, KeyWidth};
use crate::space::{Key, Pack};
use crate::store::{
    Account, Budget, Checkpoint, KeyTable, Mixer, Node, Nodes, Place, Record, ShortHash, fixed_hash,
};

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
    /// How many keys it has given to a best-first search.
    keyed: u64,
}

/// Turns states into the evenly spread keys that the table needs.
#[derive(Clone, Copy)]
struct Coder<K> {
    width: KeyWidth<K>,
    mixer: Mixer<K>,
}

impl<K: Key> Coder<K> {
    #[inline(always)]
    fn code<S: Pack<Key = K>>(&self, space: &S, state: &S::State) -> Result<K> {
        self.width.pack(space, state).map(|key| self.mixer.mix(key))
    }
}

impl<K: Key> Packed<K> {
    /// An empty set.
    pub fn new() -> Self {
        Self { coder: None, keys: KeyTable::default(), sample: KeySample::default(), keyed: 0 }
    }

    #[inline(always)]
    fn coder<S: Pack<Key = K>>(&mut self, space: &S) -> Result<&Coder<K>> {
        if self.coder.is_none() {
            self.start(space)?;
        }
        Ok(self.coder.as_ref().expect("the set has been started"))
    }

    #[inline(always)]
    fn compare<S: Pack<Key = K>>(&mut self, space: &S, states: &[S::State]) -> Result<()> {
        self.sample.compare(states, |it| space.pack(it).into(), "pack", self.keys.budget())
    }

    #[cold]
    fn start<S: Pack<Key = K>>(&mut self, space: &S) -> Result<()> {
        let width = KeyWidth::of(space)?;
        let mixer = Mixer::new(width.bits());
        self.keys.reset(mixer.bits());
        self.sample.clear();
        self.keyed = 0;
        self.coder = Some(Coder { width, mixer });
        Ok(())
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
        self.start(space)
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

    fn memory_bytes(&self) -> usize {
        self.keys.bytes()
    }

    #[inline(always)]
    fn knows(&mut self, space: &S, state: &S::State) -> bool {
        let code = self.coder.as_ref().and_then(|coder| coder.code(space, state).ok());
        !self.sample.is_taking(self.keys.budget()) && code.is_some_and(|code| self.keys.knows(code))
    }

    fn batch_size(&self) -> usize {
        batch_size_for::<S::State>(self.keys.bytes())
    }

    fn insert_batch(&mut self, space: &S, states: &[S::State], is_new: &mut [bool]) -> Result<()> {
        let coder = *self.coder(space)?;
        self.compare(space, states)?;
        is_new.fill(false);
        let code = |n: usize| coder.code(space, &states[n]);
        self.keys.insert_batch(states.len(), code, |n| is_new[n] = true)
    }

    fn grow_ahead(&mut self, poll: Checkpoint) -> Result<()> {
        self.keys.grow_ahead(poll)
    }

    fn built_in(&mut self) -> impl BuiltIn<S, Self> {
        BuiltInSet(self)
    }
}

impl<S: Pack> Services<S, Packed<S::Key>> for BuiltInSet<'_, Packed<S::Key>> {
    fn charge_to(self, budget: &Budget) -> bool {
        self.0.keys.charge_to(budget);
        true
    }

    fn numbering<'a>(self, space: &'a S) -> Option<Box<dyn Numbering<S::State> + 'a>>
    where
        Self: 'a,
    {
        Some(numbering(space, self.0))
    }
}

/// A key that is aligned only as a `u32` is, so that a node has no padding.
#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
pub(crate) struct KeyWords<K>(K);

impl<S: Pack> ExactSet<S> for Packed<S::Key> {}

impl<S: Pack> Keying<S> for Packed<S::Key> {
    type Key = S::Key;
    type Item = KeyWords<S::Key>;
    const COPYING: Option<Copying> = Some(Copying::Pack);

    fn prepare(&mut self, space: &S, _: &Budget) -> Result<Option<usize>> {
        self.start(space).map(|()| None)
    }

    /// The search goes on from the unpacked key, so a sample of the states must come back from theirs.
    #[inline(always)]
    fn shared_key(&self, space: &S, state: &mut S::State) -> Result<S::Key> {
        let key = self.coder.expect("the set has been prepared").width.pack(space, state)?;
        if self.keyed < 4096 || ShortHash::new(fixed_hash(&key)).0.is_multiple_of(64) {
            contract::unpacks_to(space, key, state)?;
        }
        Ok(key)
    }

    #[inline(always)]
    fn key(&mut self, space: &S, state: &mut S::State) -> Result<S::Key> {
        self.keyed += 1;
        self.shared_key(space, state)
    }

    #[inline(always)]
    fn place(&self, key: &S::Key) -> Place {
        Place::Hash(ShortHash::new(fixed_hash(key)))
    }

    #[inline(always)]
    fn shared_find<D>(
        &self,
        nodes: &Nodes<Self::Item, D>,
        key: &S::Key,
        _: &S::State,
        _: Option<&S::State>,
    ) -> Result<Option<Node>> {
        Ok(nodes
            .find_by_hash(ShortHash::new(fixed_hash(key)), |node| *key == { nodes[node].item.0 }))
    }

    #[inline(always)]
    fn add<D>(
        &mut self,
        nodes: &mut Nodes<Self::Item, D>,
        key: Self::Key,
        _: S::State,
        data: D,
        account: &mut (impl Account + ?Sized),
    ) -> Result<Node> {
        let place = Keying::<S>::place(self, &key);
        nodes.add(place, Record { item: KeyWords(key), data }, |_| 0, account)
    }

    #[inline(always)]
    fn load<'a>(&self, space: &S, key: &'a Self::Item) -> Result<Cow<'a, S::State>> {
        Ok(Cow::Owned(space.unpack(key.0)))
    }

    fn copy_of(space: &S, state: &S::State) -> Result<S::State> {
        Ok(space.unpack(KeyWidth::of(space)?.pack(space, state)?))
    }

    fn stands_for(&self, space: &S, key: &Self::Item, state: &S::State) -> Result<bool> {
        Ok(space.pack(state) == { key.0 })
    }
}

#[cfg(feature = "parallel")]
impl<S: Pack> Share<S> for Packed<S::Key> {
    type Shared = SharedKeys<S::Key>;
    type Buffers = Groups<S::Key>;

    fn share(&mut self, _: &S, team: Sharing) -> Result<Self::Shared> {
        SharedKeys::new(&mut self.keys, team)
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

    fn grow_shared(&self, shared: &Self::Shared, poll: Checkpoint) -> Result<()> {
        shared.grow_ahead(poll)
    }
}
