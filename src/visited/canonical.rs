//! One state for each symmetry class.

use alloc::borrow::Cow;
use core::mem::needs_drop;

use smallvec::SmallVec;

use super::Copying;
use super::built_in::{BuiltIn, BuiltInSet, LayerCodec, Services, Storage};
use super::keying::{ExactSet, Keying};
use super::set::VisitedSet;
#[cfg(feature = "parallel")]
use super::shared::{Share, SharedBatch, Sharing};
use crate::cost::Cost;
use crate::error::Result;
use crate::space::{StateSpace, Symmetric};
use crate::store::{Account, Budget, Checkpoint, Link, Node, Nodes, Place};
#[cfg(feature = "parallel")]
use crate::store::{List, owned_bytes};

/// Puts the [canonical](Symmetric::canonical) form of each state in another set, so that only one
/// state of each symmetry class is searched.
///
/// The search goes on from the real state, so paths replay. A census counts classes. The goal must
/// hold for all of a class or for none of it.
///
/// **Time:** one `canonical` an insertion more than the inner set. **Space:** that of the inner set
/// for the classes.
///
/// ```
/// use state_space_search::visited::{Canonical, Packed};
/// use state_space_search::{Bfs, puzzles::Hanoi};
///
/// let classes = Bfs::new(&Hanoi::new(6)?).visited(Canonical::new(Packed::new())).census()?;
/// assert_eq!(classes.total(), 715); // of 4096 states
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Canonical<V> {
    set: V,
}

impl<V> Canonical<V> {
    /// Keeps canonical forms in `set`.
    pub fn new(set: V) -> Self {
        Self { set }
    }
}

/// Inserts the canonical forms of `states`, `N` at a time, from a buffer on the stack.
#[inline(never)]
fn insert_forms<S: Symmetric, const N: usize>(
    set: &mut impl VisitedSet<S>,
    space: &S,
    states: &[S::State],
    is_new: &mut [bool],
) -> Result<()> {
    let mut forms = SmallVec::<[S::State; N]>::new();
    for (states, is_new) in states.chunks(N).zip(is_new.chunks_mut(N)) {
        forms.clear();
        forms.extend(states.iter().map(|state| space.canonical(state)));
        set.insert_batch(space, &forms, is_new)?;
    }
    Ok(())
}

impl<S: Symmetric, V: VisitedSet<S>> VisitedSet<S> for Canonical<V> {
    fn reset(&mut self, space: &S) -> Result<()> {
        self.set.reset(space)
    }

    #[inline(always)]
    fn insert(&mut self, space: &S, state: &S::State) -> Result<bool> {
        self.set.insert(space, &space.canonical(state))
    }

    fn is_exact(&self) -> bool {
        self.set.is_exact()
    }

    fn memory_bytes(&self) -> usize {
        self.set.memory_bytes()
    }

    fn batch_size(&self) -> usize {
        self.set.batch_size()
    }

    fn insert_batch(&mut self, space: &S, states: &[S::State], is_new: &mut [bool]) -> Result<()> {
        // The buffer takes at most 16 KiB, or one state. What forms own is not charged, so those are few.
        if const { size_of::<S::State>() <= 32 && !needs_drop::<S::State>() } {
            insert_forms::<S, 512>(&mut self.set, space, states, is_new)
        } else if const { size_of::<S::State>() <= 512 } {
            insert_forms::<S, 32>(&mut self.set, space, states, is_new)
        } else {
            insert_forms::<S, 1>(&mut self.set, space, states, is_new)
        }
    }

    fn set_memory_budget(&mut self, bytes: usize) {
        self.set.set_memory_budget(bytes);
    }

    fn missed_estimate(&self) -> f64 {
        self.set.missed_estimate()
    }

    fn counts_classes(&self) -> bool {
        true
    }

    fn skips_dominated(&self) -> bool {
        self.set.skips_dominated()
    }

    fn beaten_by(&self, number: u64) -> Option<u64> {
        self.set.beaten_by(number)
    }

    fn grow_ahead(&mut self, poll: Checkpoint) -> Result<()> {
        self.set.grow_ahead(poll)
    }

    fn built_in(&mut self) -> impl BuiltIn<S, Self> {
        BuiltInSet(self)
    }
}

impl<S: StateSpace, V: VisitedSet<S>> Services<S, Canonical<V>> for BuiltInSet<'_, Canonical<V>> {
    const STORAGE: Storage = Storage::MaybeCompressed;

    fn charge_to(self, budget: &Budget) -> bool {
        self.0.set.built_in().charge_to(budget)
    }

    fn layer_codec(self) -> Option<LayerCodec<S::State>> {
        self.0.set.built_in().layer_codec()
    }
}

impl<S: Symmetric, V: ExactSet<S>> ExactSet<S> for Canonical<V> {}

impl<S: Symmetric, V: Keying<S>> Keying<S> for Canonical<V> {
    type Key = V::Key;
    type Item = V::Item;
    const IS_RANKED: bool = V::IS_RANKED;
    const COPYING: Option<Copying> = V::COPYING;

    fn prepare(&mut self, space: &S, budget: &Budget) -> Result<Option<usize>> {
        self.set.prepare(space, budget)
    }

    #[inline(always)]
    fn shared_key(&self, space: &S, state: &mut S::State) -> Result<V::Key> {
        *state = space.canonical(state);
        self.set.shared_key(space, state)
    }

    #[inline(always)]
    fn key(&mut self, space: &S, state: &mut S::State) -> Result<V::Key> {
        *state = space.canonical(state);
        self.set.key(space, state)
    }

    #[inline(always)]
    fn place(&self, key: &V::Key) -> Place {
        self.set.place(key)
    }

    #[inline(always)]
    fn shared_find<D>(
        &self,
        nodes: &Nodes<V::Item, D>,
        key: &V::Key,
        state: &S::State,
        _: Option<&S::State>,
    ) -> Result<Option<Node>> {
        self.set.shared_find(nodes, key, state, None)
    }

    #[inline(always)]
    fn arrive<C: Cost>(
        &mut self,
        nodes: &mut Nodes<V::Item, Link<C>>,
        key: &V::Key,
        state: &S::State,
        cost: C,
        _: Option<&S::State>,
    ) -> Result<Option<Node>> {
        self.set.arrive(nodes, key, state, cost, None)
    }

    #[inline(always)]
    fn closed_in_order<C>(&self, nodes: &mut Nodes<Self::Item, Link<C>>, node: Node) {
        self.set.closed_in_order(nodes, node);
    }

    #[inline(always)]
    fn covers<C: Cost>(
        &self,
        nodes: &Nodes<V::Item, Link<C>>,
        key: &V::Key,
        state: &S::State,
        cost: C,
        _: Option<&S::State>,
    ) -> Result<bool> {
        self.set.covers(nodes, key, state, cost, None)
    }

    #[inline(always)]
    fn add<D>(
        &mut self,
        nodes: &mut Nodes<Self::Item, D>,
        key: Self::Key,
        state: S::State,
        data: D,
        account: &mut (impl Account + ?Sized),
    ) -> Result<Node> {
        self.set.add(nodes, key, state, data, account)
    }

    #[inline(always)]
    fn load<'a>(&self, space: &S, item: &'a V::Item) -> Result<Cow<'a, S::State>> {
        self.set.load(space, item)
    }

    fn copy_of(space: &S, form: &S::State) -> Result<S::State> {
        V::copy_of(space, form)
    }

    fn stands_for(&self, space: &S, item: &V::Item, state: &S::State) -> Result<bool> {
        self.set.stands_for(space, item, &space.canonical(state))
    }
}

#[cfg(feature = "parallel")]
impl<S: Symmetric<State: Send>, V: Share<S>> Share<S> for Canonical<V> {
    type Shared = V::Shared;
    type Buffers = (List<S::State>, V::Buffers);

    fn share(&mut self, space: &S, team: Sharing) -> Result<V::Shared> {
        self.set.share(space, team)
    }

    fn insert_shared(
        &self,
        shared: &V::Shared,
        (forms, buffers): &mut Self::Buffers,
        batch: SharedBatch<S>,
    ) -> Result<()> {
        forms.clear();
        forms.charge_to(batch.budget);
        for state in batch.states {
            forms.push_owning(batch.space.canonical(state), owned_bytes)?;
        }
        self.set.insert_shared(shared, buffers, SharedBatch { states: forms, ..batch })
    }

    fn missed_shared(&self, shared: &V::Shared) -> f64 {
        self.set.missed_shared(shared)
    }

    fn grow_shared(&self, shared: &Self::Shared, poll: Checkpoint) -> Result<()> {
        self.set.grow_shared(shared, poll)
    }
}
