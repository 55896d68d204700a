//! Letting many threads insert into a built-in set.
//!
//! A growing table is split into shards, several for each thread, and each has its own lock. A
//! thread sorts a whole batch by shard and then takes each lock once, passing over those that are
//! busy. So a lock costs next to nothing a state, and a shard grows while the others stay in use.

use alloc::vec::Vec;
use core::hash::{BuildHasher, Hash};
use core::mem::{replace, take};

use super::hashed::Hashed;
use super::set::VisitedSet;
use crate::error::Result;
use crate::space::StateSpace;
use crate::store::pool::{self, Shard};
use crate::store::{Budget, Checkpoint, KeyTable, List, ValueSet, Word};

/// The visited sets that [`Bfs::parallel`](crate::Bfs::parallel) can use: the built-in ones other than
/// `NoSet` and `Dominance`, and mutable references to them. The trait is sealed.
///
/// The threads take the states out of a set that grows, and do not give them back. So such a set
/// may be empty after the question.
///
/// Needs the `parallel` feature.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be shared between threads",
    note = "`parallel` works with the built-in visited sets but `Dominance`, unboxed, when their keys and closures are `Send + Sync`",
    note = "the trait is sealed, so a set of your own serves only one thread"
)]
#[expect(private_bounds, reason = "the private trait is the seal")]
#[doc(alias = "Share")]
pub trait ParallelSet<S: StateSpace>: Share<S> {}

#[diagnostic::do_not_recommend]
impl<S: StateSpace, V: Share<S>> ParallelSet<S> for V {}

pub(crate) trait Share<S: StateSpace>: VisitedSet<S> + Sync {
    /// What the threads insert into.
    type Shared: Shared;
    /// One thread's buffers.
    type Buffers: Default + Send;

    /// Moves the states remembered so far to where locks can guard them.
    fn share(&mut self, space: &S, team: Sharing) -> Result<Self::Shared>;

    fn insert_shared(
        &self,
        shared: &Self::Shared,
        buffers: &mut Self::Buffers,
        batch: SharedBatch<S>,
    ) -> Result<()>;

    /// As `grow_ahead`, for the shards that no other thread is using.
    fn grow_shared(&self, _shared: &Self::Shared, _poll: Checkpoint) -> Result<()> {
        Ok(())
    }

    /// As [`Services::hashed`](super::Services::hashed), with a hasher that threads can share.
    fn shared_hashed(&mut self) -> Option<&mut Hashed<S::State, impl BuildHasher + Sync>> {
        None::<&mut Hashed<S::State>>
    }

    /// The states missed since the set was shared, beyond its own `missed_estimate`.
    fn missed_shared(&self, _shared: &Self::Shared) -> f64 {
        0.0
    }
}

pub(crate) trait Shared: Sync {
    /// The bytes that this has charged to the budget.
    fn bytes(&self) -> usize;
}

impl Shared for () {
    fn bytes(&self) -> usize {
        0
    }
}

/// A set is split into `2^shard_bits` shards, and polls meanwhile.
pub(crate) struct Sharing<'a> {
    pub(crate) shard_bits: u32,
    pub(crate) poll: Checkpoint<'a>,
}

impl Sharing<'_> {
    fn pace(&mut self, step: &mut usize) -> Result<()> {
        *step += 1;
        if step.is_multiple_of(1024) { (self.poll)() } else { Ok(()) }
    }
}

pub(crate) struct SharedBatch<'a, S: StateSpace> {
    pub(crate) space: &'a S,
    pub(crate) states: &'a [S::State],
    pub(crate) is_new: &'a mut [bool],
    /// Pays for the buffers.
    pub(crate) budget: &'a Budget,
}

impl<S: StateSpace, V: Share<S>> Share<S> for &mut V {
    type Shared = V::Shared;
    type Buffers = V::Buffers;

    fn share(&mut self, space: &S, team: Sharing) -> Result<V::Shared> {
        (**self).share(space, team)
    }

    fn insert_shared(
        &self,
        shared: &V::Shared,
        buffers: &mut V::Buffers,
        batch: SharedBatch<S>,
    ) -> Result<()> {
        (**self).insert_shared(shared, buffers, batch)
    }

    fn grow_shared(&self, shared: &V::Shared, poll: Checkpoint) -> Result<()> {
        (**self).grow_shared(shared, poll)
    }

    fn missed_shared(&self, shared: &V::Shared) -> f64 {
        (**self).missed_shared(shared)
    }
}

pub(super) struct Shards<T: Send>(Vec<Shard<T>>);

/// A batch sorted by shard: what is to be looked up, and its index in the batch.
#[derive(Debug, Default)]
pub(crate) struct Groups<K> {
    by_shard: Vec<List<(K, u32)>>,
    first: usize,
}

impl<T: Send> Shards<T> {
    pub(super) fn new(shard_bits: u32, mut shard: impl FnMut() -> T) -> Self {
        Self((0..1 << shard_bits).map(|_| Shard::new(shard())).collect())
    }

    pub(super) fn bits(&self) -> u32 {
        self.0.len().ilog2()
    }

    pub(super) fn sum<N: core::iter::Sum>(&self, of: impl Fn(&T) -> N) -> N {
        self.0.iter().map(|shard| of(&shard.lock())).sum()
    }

    /// Calls `visit` with each shard that is not busy. Shards fill at the same rate, so threads that
    /// grow them in this way share out the work instead of queueing for one of them.
    fn each_idle(&self, mut visit: impl FnMut(&mut T) -> Result<()>) -> Result<()> {
        self.0.iter().filter_map(Shard::lock_if_idle).try_for_each(|mut it| visit(&mut it))
    }

    /// Routes each index below `len` to a shard, and calls `insert` with each shard and its group.
    pub(super) fn insert_grouped<K>(
        &self,
        groups: &mut Groups<K>,
        len: usize,
        budget: &Budget,
        mut route: impl FnMut(usize) -> Result<(usize, K)>,
        mut insert: impl FnMut(&mut T, &[(K, u32)]) -> Result<()>,
    ) -> Result<()> {
        if len == 1 {
            let (shard, key) = route(0)?;
            return insert(&mut self.0[shard].lock(), &[(key, 0)]);
        }
        groups.by_shard.resize_with(self.0.len(), || List::new(budget));
        let by_shard = &mut groups.by_shard[..];
        // A batch that failed may have left some.
        by_shard.iter_mut().for_each(List::clear);
        for index in 0..len {
            let (shard, key) = route(index)?;
            by_shard[shard].push((key, index as u32))?;
        }
        groups.first = (groups.first + 5) % self.0.len();
        for wait in [false, true] {
            for shard in (groups.first..self.0.len()).chain(0..groups.first) {
                let (group, shard) = (&mut by_shard[shard], &self.0[shard]);
                if !group.is_empty()
                    && let Some(mut table) =
                        if wait { Some(shard.lock()) } else { shard.lock_if_idle() }
                {
                    insert(&mut table, group)?;
                    group.clear();
                }
            }
        }
        Ok(())
    }
}

/// Freeing many heap states on one thread would be a serial phase.
impl<T: Send> Drop for Shards<T> {
    fn drop(&mut self) {
        pool::for_each(take(&mut self.0).into_iter(), drop);
    }
}

/// A [`ValueSet`] in shards.
pub(crate) struct SharedValues<T: Send>(Shards<ValueSet<T>>);

impl<T: Eq + Hash + Send> SharedValues<T> {
    pub(super) fn new(
        values: &mut ValueSet<T>,
        hasher: &impl BuildHasher,
        mut team: Sharing,
    ) -> Result<Self> {
        let shared = Self(Shards::new(team.shard_bits, || ValueSet::new(values.budget())));
        let mut step = 0;
        values.drain(|value| {
            team.pace(&mut step)?;
            let hash = hasher.hash_one(&value);
            let shard = &shared.0.0[shared.shard_of(hash)];
            shard.lock().insert(hash, value, |it| it, hasher).map(drop)
        })?;
        Ok(shared)
    }

    pub(super) fn grow_ahead(&self, poll: Checkpoint, hasher: &impl BuildHasher) -> Result<()> {
        self.0.each_idle(|set| set.grow_ahead(poll, hasher))
    }

    /// The table uses both ends of the hash, so this mixes it again.
    #[inline(always)]
    fn shard_of(&self, hash: u64) -> usize {
        (hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48) as usize & (self.0.0.len() - 1)
    }

    pub(super) fn insert<S: StateSpace>(
        &self,
        groups: &mut Groups<u64>,
        SharedBatch { states, is_new, budget, .. }: SharedBatch<S>,
        hash: impl Fn(&S::State) -> u64,
        insert: impl Fn(&mut ValueSet<T>, u64, &S::State) -> Result<bool>,
    ) -> Result<()> {
        let route = |n: usize| {
            let hash = hash(&states[n]);
            Ok((self.shard_of(hash), hash))
        };
        self.0.insert_grouped(groups, states.len(), budget, route, |set, group| {
            set.batch(
                group.len(),
                |n| group[n].0,
                #[inline(always)]
                |set, n, hash| {
                    let index = group[n].1 as usize;
                    insert(set, hash, &states[index]).map(|new| is_new[index] = new)
                },
            )
        })
    }
}

impl<T: Eq + Hash + Send> Shared for SharedValues<T> {
    fn bytes(&self) -> usize {
        self.0.sum(ValueSet::bytes)
    }
}

/// A [`KeyTable`] in shards. A key's top bits choose the shard, which need not store them.
pub(crate) struct SharedKeys<K: Word> {
    shards: Shards<KeyTable<K>>,
    low_bits: u32,
}

impl<K: Word> SharedKeys<K> {
    pub(super) fn new(keys: &mut KeyTable<K>, mut team: Sharing) -> Result<Self> {
        let (shard_bits, low_bits) = (team.shard_bits, keys.bits() - team.shard_bits);
        let shards = Shards::new(shard_bits, || KeyTable::new(low_bits, keys.budget()));
        // In the table's own order the keys would all arrive at one end of a small shard.
        shards.0.iter().try_for_each(|shard| shard.lock().reserve(keys.len() >> shard_bits))?;
        let (empty, mut step) = (KeyTable::new(keys.bits(), keys.budget()), 0);
        replace(keys, empty).for_each(|key| {
            team.pace(&mut step)?;
            let shard = &shards.0[(key >> low_bits).widen() as usize];
            shard.lock().insert(key & K::ones(low_bits)).map(drop)
        })?;
        Ok(Self { shards, low_bits })
    }

    pub(super) fn grow_ahead(&self, poll: Checkpoint) -> Result<()> {
        self.shards.each_idle(|table| table.grow_ahead(poll))
    }

    pub(super) fn len(&self) -> usize {
        self.shards.sum(KeyTable::len)
    }

    /// `key` gives the key of the state at an index.
    pub(super) fn insert<S: StateSpace>(
        &self,
        groups: &mut Groups<K>,
        SharedBatch { states, is_new, budget, .. }: SharedBatch<S>,
        key: impl Fn(usize) -> Result<K>,
    ) -> Result<()> {
        let (low_bits, low) = (self.low_bits, K::ones(self.low_bits));
        let route = |n: usize| key(n).map(|key| ((key >> low_bits).widen() as usize, key & low));
        is_new.fill(false);
        self.shards.insert_grouped(groups, states.len(), budget, route, |table, group| match *group
        {
            [(key, index)] => table.insert(key).map(|new| is_new[index as usize] = new),
            _ => table.insert_batch(
                group.len(),
                |n| Ok(group[n].0),
                |n| is_new[group[n].1 as usize] = true,
            ),
        })
    }
}

impl<K: Word> Shared for SharedKeys<K> {
    fn bytes(&self) -> usize {
        self.shards.sum(KeyTable::bytes)
    }
}
