//! The visited sets as formats for nodes. None keeps actions, so their paths are replayed.

use alloc::borrow::Cow;
use core::hash::{BuildHasher, Hash, Hasher};

use super::format::{Encoded, NodeFormat, Whole};
use super::lookup::{Dense, Lookup, Sparse};
use crate::engine::support::meter::Meter;
use crate::error::Result;
use crate::space::{Pack, Rank, StateSpace, Symmetric};
use crate::store::{Budget, ShortHash};
use crate::visited::{BitSet, ByKey, Canonical, Hashed, Packed};

/// The visited sets that [`Dijkstra`](crate::Dijkstra) and [`AStar`](crate::AStar) can use: the
/// built-in exact ones. The trait is sealed.
///
/// These engines need a cost and a parent for each state, so they keep a node for it, and the set
/// says what the node holds:
///
/// | Set | A node holds | It is found by |
/// |---|---|---|
/// | `Hashed` | the state and its hash | that hash, from the set's hasher |
/// | `ByKey` | the state and its key | the key |
/// | `Packed` | the integer key | the key |
/// | `Compressed` | eight bytes | the state's hash |
/// | `BitSet` | the state | its rank, as with `dense` |
/// | `Canonical` | as the set inside, for the canonical form | as the set inside |
///
/// States that a set takes for one must also agree on the costs of their moves. A path is replayed
/// from the real start, which asks for the successors of its states again.
#[diagnostic::on_unimplemented(
    message = "a best-first search of `{S}` cannot use `{Self}`",
    note = "it takes the built-in exact sets, by value: `Hashed`, `ByKey`, `Packed`, `BitSet`, `Compressed` and `Canonical`",
    note = "`Packed` needs `Pack` and `BitSet` needs `Rank`; `space.within(ranges)` gives both"
)]
#[expect(private_bounds, reason = "the private trait is the seal")]
pub trait BestFirstSet<S: StateSpace>: NodeFormat<S> {
    /// How the engine finds its nodes with this set.
    type Lookup: Lookup<S>;
}

/// An integer that is the whole item.
pub(crate) struct Coded<K, T> {
    code: K,
    state: T,
}

impl<K, T> Encoded for Coded<K, T> {
    type State = T;
    type Item = K;
    type Code = K;

    #[inline(always)]
    fn new(code: K, state: T) -> Self {
        Self { code, state }
    }

    #[inline(always)]
    fn state(&self) -> &T {
        &self.state
    }

    #[inline(always)]
    fn item(&self) -> &K {
        &self.code
    }

    #[inline(always)]
    fn into_item(self) -> K {
        self.code
    }
}

/// A state that hashes as its key does. The key alone identifies it if `DECIDES`.
pub(crate) struct WithKey<K, T, const DECIDES: bool> {
    key: K,
    state: T,
}

impl<K: Eq, T: Eq, const DECIDES: bool> PartialEq for WithKey<K, T, DECIDES> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key && (DECIDES || self.state == other.state)
    }
}

impl<K: Eq, T: Eq, const DECIDES: bool> Eq for WithKey<K, T, DECIDES> {}

impl<K: Hash, T, const DECIDES: bool> Hash for WithKey<K, T, DECIDES> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.key.hash(hasher);
    }
}

impl<K, T, const DECIDES: bool> Encoded for WithKey<K, T, DECIDES> {
    type State = T;
    type Item = Self;
    type Code = K;

    #[inline(always)]
    fn new(key: K, state: T) -> Self {
        Self { key, state }
    }

    #[inline(always)]
    fn state(&self) -> &T {
        &self.state
    }

    #[inline(always)]
    fn item(&self) -> &Self {
        self
    }

    #[inline(always)]
    fn into_item(self) -> Self {
        self
    }
}

impl<S: StateSpace, H: BuildHasher> BestFirstSet<S> for Hashed<S::State, H> {
    type Lookup = Sparse;
}

impl<S: StateSpace, H: BuildHasher> NodeFormat<S> for Hashed<S::State, H> {
    type Item = WithKey<u32, S::State, false>;
    type Encoded = Self::Item;
    type Action = ();

    #[inline(always)]
    fn encode(&mut self, _: &S, state: &mut S::State, _: &mut Budget) -> Result<u32> {
        Ok(ShortHash::new(self.hash_of(state)).0)
    }

    #[inline(always)]
    fn decode<'a>(&self, _: &S, item: &'a Self::Item) -> Result<Cow<'a, S::State>> {
        Ok(Cow::Borrowed(&item.state))
    }

    fn keep(_: S::Action) {}
}

impl<S: StateSpace, K: Eq + Hash, F: Fn(&S::State) -> K> BestFirstSet<S> for ByKey<K, F> {
    type Lookup = Sparse;
}

impl<S: StateSpace, K: Eq + Hash, F: Fn(&S::State) -> K> NodeFormat<S> for ByKey<K, F> {
    type Item = WithKey<K, S::State, true>;
    type Encoded = Self::Item;
    type Action = ();

    #[inline(always)]
    fn encode(&mut self, _: &S, state: &mut S::State, _: &mut Budget) -> Result<K> {
        Ok(self.key_of(state))
    }

    #[inline(always)]
    fn decode<'a>(&self, _: &S, item: &'a Self::Item) -> Result<Cow<'a, S::State>> {
        Ok(Cow::Borrowed(&item.state))
    }

    fn stands_for(&self, _: &S, item: &Self::Item, state: &S::State) -> Result<bool> {
        Ok(item.key == self.key_of(state))
    }

    fn keep(_: S::Action) {}
}

impl<S: Rank> BestFirstSet<S> for BitSet {
    type Lookup = Dense;
}

impl<S: Rank> NodeFormat<S> for BitSet {
    type Item = S::State;
    type Encoded = Whole<S::State>;
    type Action = ();

    #[inline(always)]
    fn encode(&mut self, _: &S, _: &mut S::State, _: &mut Budget) -> Result<()> {
        Ok(())
    }

    #[inline(always)]
    fn decode<'a>(&self, _: &S, state: &'a S::State) -> Result<Cow<'a, S::State>> {
        Ok(Cow::Borrowed(state))
    }

    fn keep(_: S::Action) {}
}

impl<S: Pack> BestFirstSet<S> for Packed<S::Key> {
    type Lookup = Sparse;
}

impl<S: Pack> NodeFormat<S> for Packed<S::Key> {
    type Item = KeyWords<S::Key>;
    type Encoded = Coded<Self::Item, S::State>;
    type Action = ();

    fn reset(&mut self, space: &S) -> Result<()> {
        self.reset_keys(space)
    }

    #[inline(always)]
    fn encode(&mut self, space: &S, state: &mut S::State, _: &mut Budget) -> Result<Self::Item> {
        self.reversible_key(space, state).map(KeyWords)
    }

    #[inline(always)]
    fn decode<'a>(&self, space: &S, key: &'a Self::Item) -> Result<Cow<'a, S::State>> {
        Ok(Cow::Owned(space.unpack(key.0)))
    }

    fn stands_for(&self, space: &S, key: &Self::Item, state: &S::State) -> Result<bool> {
        Ok(space.pack(state) == { key.0 })
    }

    fn keep(_: S::Action) {}
}

/// A key that is aligned only as a `u32` is, so that a node has no padding.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(Rust, packed(4))]
pub(crate) struct KeyWords<K>(K);

#[cfg(feature = "serde")]
mod compressed {
    use serde::Serialize;
    use serde::de::DeserializeOwned;

    use super::*;
    use crate::visited::compressed::{Compressed, hash};

    impl<S: StateSpace<State: Serialize + DeserializeOwned>> BestFirstSet<S> for Compressed {
        type Lookup = Sparse;
    }

    impl<S: StateSpace<State: Serialize + DeserializeOwned>> NodeFormat<S> for Compressed {
        type Item = u64;
        type Encoded = Coded<u64, S::State>;
        type Action = ();

        fn reset(&mut self, _: &S) -> Result<()> {
            *self = Self::new();
            Ok(())
        }

        fn bytes(&self) -> usize {
            self.table.bytes()
        }

        #[inline]
        fn grow_ahead(&mut self, mut meter: &mut Meter) -> Result<()> {
            self.table.forest.grow_ahead(&mut meter)
        }

        #[inline]
        fn encode(&mut self, _: &S, state: &mut S::State, budget: &mut Budget) -> Result<u64> {
            Ok(self.table.insert(hash(state), state, budget)?.0)
        }

        #[inline]
        fn decode<'a>(&self, _: &S, &root: &'a u64) -> Result<Cow<'a, S::State>> {
            self.table.forest.load(root).map(Cow::Owned)
        }

        fn keep(_: S::Action) {}
    }
}

impl<S: Symmetric, V: BestFirstSet<S>> BestFirstSet<S> for Canonical<V> {
    type Lookup = V::Lookup;
}

impl<S: Symmetric, V: NodeFormat<S>> NodeFormat<S> for Canonical<V> {
    type Item = V::Item;
    type Encoded = V::Encoded;
    type Action = ();

    fn reset(&mut self, space: &S) -> Result<()> {
        self.set.reset(space)
    }

    fn bytes(&self) -> usize {
        self.set.bytes()
    }

    #[inline(always)]
    fn grow_ahead(&mut self, meter: &mut Meter) -> Result<()> {
        self.set.grow_ahead(meter)
    }

    #[inline(always)]
    fn encode(
        &mut self,
        space: &S,
        state: &mut S::State,
        budget: &mut Budget,
    ) -> Result<<V::Encoded as Encoded>::Code> {
        *state = space.canonical(state);
        self.set.encode(space, state, budget)
    }

    #[inline(always)]
    fn decode<'a>(&self, space: &S, item: &'a V::Item) -> Result<Cow<'a, S::State>> {
        self.set.decode(space, item)
    }

    fn stands_for(&self, space: &S, item: &V::Item, state: &S::State) -> Result<bool> {
        self.set.stands_for(space, item, &space.canonical(state))
    }

    fn keep(_: S::Action) {}
}
