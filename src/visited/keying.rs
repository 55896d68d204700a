//! How the exact sets serve the engines that keep a node for each state.
//!
//! Those engines need a cost, a parent or a mark with each state, which a
//! [`VisitedSet`](super::VisitedSet) cannot hold. So they keep a table of [`Nodes`] themselves, and the set
//! only says what a node holds and how it is found.

use alloc::borrow::Cow;
use core::hash::BuildHasher;

use super::Copying;
use crate::cost::Cost;
use crate::error::Result;
use crate::space::StateSpace;
use crate::store::{Account, Budget, Link, Node, Nodes, Place, Record, ShortHash};

/// The built-in exact sets, which [`Dijkstra`](crate::Dijkstra), [`AStar`](crate::AStar) and
/// [`AnytimeBeam`](crate::AnytimeBeam) can use. The trait is sealed.
///
/// These engines keep a node for each state, and the set says what the node holds:
///
/// | Set | A node holds | It is found by |
/// |---|---|---|
/// | `Hashed` | the state | its hash, from the set's hasher |
/// | `BitSet` | the state | its rank, in an array of four bytes a rank |
/// | `ByKey` | the state and its key | the key |
/// | `Packed` | the integer key | the key |
/// | `Compressed` | eight bytes | the state's hash |
/// | `Dominance` | the state | its key, and then a list of the states with that key |
/// | `Canonical` | as the set inside, for the canonical form | as the set inside |
///
/// States that a set takes for one must also agree on the costs of their moves. Except with a
/// [`WholeSet`] or `Dominance`, the first two engines replay a path from the real start, which asks for the
/// successors of its states again. So may any search under a [memory limit](crate::Limits::memory_bytes), if actions
/// own heap memory.
#[diagnostic::on_unimplemented(
    message = "a best-first search of `{S}` cannot use `{Self}`",
    note = "it takes the built-in exact sets, by value: `Hashed`, `ByKey`, `Packed`, `BitSet`, `Compressed`, `Dominance` and `Canonical`",
    note = "the trait is sealed: a set of your own serves `Bfs`, `Dfs`, `Beam` and `BranchAndBound`, and here `ByKey` may do its job",
    note = "`Packed` needs `Pack` and `BitSet` needs `Rank`; `space.within(ranges)` gives both"
)]
#[expect(private_bounds, reason = "the private trait is the seal")]
#[doc(alias = "Keying")]
pub trait ExactSet<S: StateSpace>: Keying<S> {}

/// The sets for a question that keeps every state whole: [`Hashed`](super::Hashed) with any hasher that
/// is `Clone`, and [`BitSet`](super::BitSet), which then takes four bytes a rank. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "this question keeps every state of `{S}` whole, so it cannot use `{Self}`",
    note = "it takes `Hashed` or `BitSet`, by value; `BitSet` needs `Rank`, which `space.within(ranges)` gives",
    note = "the trait is sealed, so a set of your own cannot serve this question"
)]
#[expect(private_bounds, reason = "the private trait is the seal")]
#[doc(alias = "WholeKeying")]
pub trait WholeSet<S: StateSpace>: ExactSet<S> + WholeKeying<S> {
    /// The hasher with which [`Distances`](crate::Distances) finds a state.
    type Hasher: BuildHasher;

    /// That hasher.
    fn hasher(&self) -> Self::Hasher;
}

/// The sets for `parallel` on [`Dijkstra`](crate::Dijkstra) and [`AStar`](crate::AStar): any [`ExactSet`] whose
/// states, keys and closures are `Send + Sync`. The trait is sealed.
///
/// Needs the `parallel` feature.
#[cfg(feature = "parallel")]
#[diagnostic::on_unimplemented(
    message = "the threads of a best-first search cannot share `{Self}`",
    note = "it must be a built-in exact set, and its states, keys and closures `Send + Sync`"
)]
#[expect(private_bounds, reason = "the private trait is the seal")]
pub trait ParallelExactSet<S: StateSpace>:
    ExactSet<S> + Keying<S, Item: Sync, Key: Send> + Sync
{
}

#[cfg(feature = "parallel")]
impl<S: StateSpace, V: ExactSet<S> + Keying<S, Item: Sync, Key: Send> + Sync> ParallelExactSet<S>
    for V
{
}

/// A type that is made of a [`Keying`]'s item and key.
pub(crate) trait OfNodes {
    type With<Item, Key>;
}

pub(crate) trait Keying<S: StateSpace> {
    /// What is worked out once for a successor: a hash, a rank, a packed key or the user's key.
    type Key;
    /// What a node holds.
    type Item;

    /// Whether its places are ranks.
    const IS_RANKED: bool = false;
    /// Whether an item is the very state that was reached, so that a path needs no replay.
    const IS_WHOLE: bool = false;
    /// How [`load`](Self::load) makes a state, if an item holds none.
    const COPYING: Option<Copying> = None;

    /// Gets ready for a new search, and gives the number of ranks if it goes by them.
    fn prepare(&mut self, _space: &S, _budget: &Budget) -> Result<Option<usize>> {
        Ok(None)
    }

    /// The key of `state`, which may first be replaced by one that stands for it.
    ///
    /// The state stays out of the `Result`. Inside one it would be copied in odd pieces, and reading
    /// those back stalls the processor.
    fn shared_key(&self, space: &S, state: &mut S::State) -> Result<Self::Key>;

    /// As [`shared_key`](Self::shared_key), for a thread that has the set to itself.
    #[inline(always)]
    fn key(&mut self, space: &S, state: &mut S::State) -> Result<Self::Key> {
        self.shared_key(space, state)
    }

    fn place(&self, key: &Self::Key) -> Place;

    /// Starts loading what [`find`](Self::find) will read first.
    #[inline(always)]
    fn prefetch<D>(&self, nodes: &Nodes<Self::Item, D>, key: &Self::Key) {
        nodes.prefetch(self.place(key));
    }

    /// The node that stands for a state. `lent` is the state that is [lent](Self::lend) out, if any.
    fn shared_find<D>(
        &self,
        nodes: &Nodes<Self::Item, D>,
        key: &Self::Key,
        state: &S::State,
        lent: Option<&S::State>,
    ) -> Result<Option<Node>>;

    /// As [`shared_find`](Self::shared_find), for a thread that has the set to itself.
    #[inline(always)]
    fn find<D>(
        &mut self,
        nodes: &Nodes<Self::Item, D>,
        key: &Self::Key,
        state: &S::State,
        lent: Option<&S::State>,
    ) -> Result<Option<Node>> {
        self.shared_find(nodes, key, state, lent)
    }

    /// As [`find`](Self::find), for a state that has been reached at `cost`, and is [added](Self::add) unless
    /// this gives a node. It may close the nodes that the state makes needless.
    #[inline(always)]
    fn arrive<C: Cost>(
        &mut self,
        nodes: &mut Nodes<Self::Item, Link<C>>,
        key: &Self::Key,
        state: &S::State,
        _cost: C,
        lent: Option<&S::State>,
    ) -> Result<Option<Node>> {
        self.find(nodes, key, state, lent)
    }

    /// Is told of a node that has been closed in its turn, so that hardly any later arrival at its state will be cheaper.
    #[inline(always)]
    fn closed_in_order<C>(&self, _nodes: &mut Nodes<Self::Item, Link<C>>, _node: Node) {}

    /// Whether a state, or one that makes it needless, has been reached for no more than `cost`.
    fn covers<C: Cost>(
        &self,
        nodes: &Nodes<Self::Item, Link<C>>,
        key: &Self::Key,
        state: &S::State,
        cost: C,
        lent: Option<&S::State>,
    ) -> Result<bool> {
        Ok(self
            .shared_find(nodes, key, state, lent)?
            .is_some_and(|node| { nodes[node].data.cost } <= cost))
    }

    /// Adds a state that was not found.
    fn add<D>(
        &mut self,
        nodes: &mut Nodes<Self::Item, D>,
        key: Self::Key,
        state: S::State,
        data: D,
        account: &mut (impl Account + ?Sized),
    ) -> Result<Node>;

    /// A state for which `item` stands.
    fn load<'a>(&self, space: &S, item: &'a Self::Item) -> Result<Cow<'a, S::State>>;

    /// What [`load`](Self::load) would give for `state`, which has been through [`key`](Self::key).
    fn copy_of(_space: &S, state: &S::State) -> Result<S::State> {
        Ok(state.clone())
    }

    fn stands_for(&self, space: &S, item: &Self::Item, state: &S::State) -> Result<bool> {
        Ok(*self.load(space, item)? == *state)
    }

    /// The state of a node, for the length of its expansion. It must then be [restored](Self::restore).
    #[inline(always)]
    fn lend<D>(&self, space: &S, nodes: &mut Nodes<Self::Item, D>, node: Node) -> Result<S::State> {
        self.load(space, &nodes[node].item).map(Cow::into_owned)
    }

    #[inline(always)]
    fn restore<D>(_nodes: &mut Nodes<Self::Item, D>, _state: S::State) {}

    /// The hash by which a whole state is found.
    fn hash_of(&self, _item: &Self::Item) -> Option<ShortHash> {
        None
    }

    /// `it`, if items are [whole](Self::IS_WHOLE) states and so the types are the same.
    fn cast<F: OfNodes>(
        _it: &mut F::With<S::State, usize>,
    ) -> Option<&mut F::With<Self::Item, Self::Key>> {
        None
    }

    /// As [`cast`](Self::cast).
    fn cast_ref<F: OfNodes>(
        _it: &F::With<S::State, usize>,
    ) -> Option<&F::With<Self::Item, Self::Key>> {
        None
    }
}

/// A set whose items are whole states. It has only to say where one is looked for.
pub(crate) trait WholeKeying<S: StateSpace>:
    Keying<S, Item = S::State, Key = usize>
{
    fn key_of(&self, space: &S, state: &S::State) -> Result<usize>;

    #[inline(always)]
    fn place_of(&self, space: &S, state: &S::State) -> Result<Place> {
        self.key_of(space, state).map(|key| self.place(&key))
    }
}

/// Writes the part of a [`Keying`] that follows from a [`WholeKeying`].
macro_rules! whole_states {
    () => {
        type Key = usize;
        type Item = S::State;
        const IS_WHOLE: bool = true;

        #[inline(always)]
        fn shared_key(&self, space: &S, state: &mut S::State) -> Result<usize> {
            // Told that a large state may have changed, the compiler keeps no second copy from before the lookup.
            if const { size_of::<S::State>() > 64 } {
                core::hint::black_box(&mut *state);
            }
            self.key_of(space, state)
        }

        #[inline(always)]
        fn place(&self, &key: &usize) -> Place {
            match <Self as Keying<S>>::IS_RANKED {
                true => Place::Rank(key),
                false => Place::Hash(ShortHash(key as u32)),
            }
        }

        #[inline(always)]
        fn shared_find<D>(
            &self,
            nodes: &Nodes<S::State, D>,
            key: &usize,
            state: &S::State,
            lent: Option<&S::State>,
        ) -> Result<Option<Node>> {
            nodes.find(Keying::<S>::place(self, key), state, lent)
        }

        #[inline(always)]
        fn add<D>(
            &mut self,
            nodes: &mut Nodes<S::State, D>,
            key: usize,
            item: S::State,
            data: D,
            account: &mut (impl Account + ?Sized),
        ) -> Result<Node> {
            let place = Keying::<S>::place(self, &key);
            nodes.add(place, Record { item, data }, crate::store::owned_bytes, account)
        }

        #[inline(always)]
        fn load<'a>(&self, _: &S, state: &'a S::State) -> Result<Cow<'a, S::State>> {
            Ok(Cow::Borrowed(state))
        }

        #[inline(always)]
        fn lend<D>(&self, _: &S, nodes: &mut Nodes<S::State, D>, node: Node) -> Result<S::State> {
            Ok(nodes.lend(node))
        }

        #[inline(always)]
        fn restore<D>(nodes: &mut Nodes<S::State, D>, state: S::State) {
            nodes.restore(state);
        }

        fn cast<F: OfNodes>(
            it: &mut F::With<S::State, usize>,
        ) -> Option<&mut F::With<S::State, usize>> {
            Some(it)
        }

        fn cast_ref<F: OfNodes>(
            it: &F::With<S::State, usize>,
        ) -> Option<&F::With<S::State, usize>> {
            Some(it)
        }
    };
}
pub(super) use whole_states;

/// The set of a search that goes backwards, which keys states as the forward space does.
pub(crate) struct Turned<'s, Forward, V>(pub(crate) &'s Forward, pub(crate) V);

impl<Forward, V: Clone> Clone for Turned<'_, Forward, V> {
    fn clone(&self) -> Self {
        Self(self.0, self.1.clone())
    }
}

impl<S: StateSpace, Forward: StateSpace<State = S::State>, V: WholeKeying<Forward>> WholeKeying<S>
    for Turned<'_, Forward, V>
{
    #[inline(always)]
    fn key_of(&self, _: &S, state: &S::State) -> Result<usize> {
        self.1.key_of(self.0, state)
    }
}

impl<S: StateSpace, Forward: StateSpace<State = S::State>, V: WholeKeying<Forward>> Keying<S>
    for Turned<'_, Forward, V>
{
    whole_states!();
    const IS_RANKED: bool = V::IS_RANKED;

    fn prepare(&mut self, _: &S, budget: &Budget) -> Result<Option<usize>> {
        self.1.prepare(self.0, budget)
    }
}
