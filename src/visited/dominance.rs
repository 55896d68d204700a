//! Skipping states that are no better than one already kept.
//!
//! The kept states of each key form a linked list, the latest first. They lie in the set's own table, or in the
//! nodes of a search with costs, and a new state is compared with each.
//!
//! A best-first search comes to the states of a key in order of cost. So once it has expanded one, the costs of those before
//! it no longer matter, and any that it is as good as can leave the list (the *dimensionality reduction* of Pulido, Mandow and
//! Pérez de la Cruz, 2015). With one resource a list is then little more than its waiting states. To drop a state from a list
//! is always safe, since that only skips fewer arrivals.

use alloc::borrow::Cow;
use core::hash::Hash;
use core::marker::PhantomData;

use super::built_in::{BuiltIn, BuiltInSet, Services};
use super::keying::{ExactSet, Keying};
use super::set::VisitedSet;
use crate::cost::Cost;
use crate::error::{Error, Result};
use crate::space::StateSpace;
use crate::store::{
    Account, Budget, Checkpoint, DefaultHashBuilder, FREE_BIT, Link, Node, Nodes, Place, Record,
    ShortHash, brief_debug, owned_bytes,
};

/// Skips a state if a kept one has the same key, is at least as good and, in a search with costs, was no dearer.
/// It is for states that carry a resource, such as time, fuel or room, and can save most of a search.
///
/// A kept state that a new one beats in that sense is dropped. It is not expanded if it is still waiting, unless
/// that could lengthen a path with the fewest moves. A depth-first search keeps a state only as it enters it, so
/// list the better moves first.
///
/// **You promise** that the better state is as good a goal, and that it can answer each move of the worse: by a
/// move that is no dearer, or by none, it comes to be at least as good as where that move leads. Each state must
/// be as good as itself, and the relation transitive. Then paths are still the best, and `Ok(None)` is still a
/// proof. [`check::dominance`](crate::check::dominance) tests the promise.
///
/// It serves `find` on [`Bfs`](crate::Bfs), [`Dfs`](crate::Dfs), [`Dijkstra`](crate::Dijkstra),
/// [`AStar`](crate::AStar) and both beams, and [`BranchAndBound`](crate::BranchAndBound). Iterating `Dijkstra`
/// gives the states that no cheaper one is as good as, which are a Pareto front. Any iteration or census
/// sees only the states that were not skipped, so the census [is not exact](crate::Census::is_exact), and
/// `verify` settles a property only by finding a state. `reachable` and `forget_old_layers` are
/// [`InvalidInput`](crate::ErrorKind::InvalidInput). The questions that keep every state do not compile:
///
/// ```compile_fail,E0277
/// # use state_space_search::{Dijkstra, from_fn, visited::Dominance};
/// let clock = from_fn(0_u32, |&n| [(n + 1) % 12]);
/// Dijkstra::new(&clock).visited(Dominance::new(|_: &u32| (), |a, b| a >= b)).distances();
/// ```
///
/// **Time:** a hash, and up to two comparisons with each kept state of the key. So a key with `n` states, none
/// better than another, takes about `n²` comparisons in all; limits still act. `Dijkstra` and `AStar` stop comparing
/// with an expanded state once they have expanded one that is as good, so with a single resource `n` stays small. Put in the
/// key all that two states must share to be compared. **Space:** each state that was ever kept and 4 bytes, and each key and about 16.
///
/// ```
/// use state_space_search::{Dijkstra, from_weighted_fn, visited::Dominance};
///
/// // A stage takes 1 hour and 3 litres, or 4 hours and 1 litre. There are 30 stages and 60 litres.
/// let trip = from_weighted_fn((0_u32, 60_u32), |&(stage, fuel)| {
///     let paces = [(1_u32, 3), (4, 1)].into_iter().filter(move |&(_, litres)| litres <= fuel);
///     paces.map(move |(hours, litres)| ((stage + 1, fuel - litres), hours))
/// });
/// let more_fuel = Dominance::new(|&(stage, _): &(u32, u32)| stage, |a, b| a.1 >= b.1);
/// let path = Dijkstra::new(&trip).visited(more_fuel).find(|&(stage, _)| stage == 30)?.unwrap();
/// assert_eq!(path.cost(), 75);
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[derive(Clone)]
pub struct Dominance<T, K, F, G> {
    pub(crate) lists: RivalLists<T, K, F, G>,
    /// The states of a search without costs.
    kept: Nodes<Rival<T>, ()>,
}

/// The list of each key, in whichever nodes hold the states.
#[derive(Clone)]
pub(crate) struct RivalLists<T, K, F, G> {
    pub(crate) key: F,
    pub(crate) is_as_good: G,
    /// Each key, and the first node of its list.
    heads: Nodes<K, Node>,
    hasher: DefaultHashBuilder,
    state: PhantomData<T>,
}

/// A state that is or was kept.
#[derive(Clone)]
pub(crate) struct Rival<T> {
    state: T,
    /// The next node of its list, or [`END`]. Once it is dropped, [`BEATEN`] plus the node that beat it.
    next: Node,
}

/// No node has this bit, nor the number below it.
const BEATEN: Node = FREE_BIT;
const END: Node = BEATEN - 1;

/// What it cost to reach a state, if the search has costs.
trait Price {
    type Cost: Copy + PartialOrd;

    fn cost(&self) -> Self::Cost;

    /// Keeps the state from being expanded.
    fn withdraw(&mut self) {}
}

impl Price for () {
    type Cost = ();

    fn cost(&self) {}
}

impl<C: Cost> Price for Link<C> {
    type Cost = C;

    #[inline(always)]
    fn cost(&self) -> C {
        self.cost
    }

    fn withdraw(&mut self) {
        self.set_closed(true);
    }
}

impl<T, K, F: Fn(&T) -> K, G: Fn(&T, &T) -> bool> Dominance<T, K, F, G> {
    /// An empty set that compares the states with one `key`. `is_as_good(a, b)` tells whether `a` is at least as
    /// good as `b`. Write out the type of the first closure's argument, which the compiler cannot infer here.
    pub fn new(key: F, is_as_good: G) -> Self {
        let (heads, kept, hasher, state) = Default::default();
        Self { lists: RivalLists { key, is_as_good, heads, hasher, state }, kept }
    }

    fn empty(&mut self, budget: &Budget) {
        (self.lists.heads, self.kept) = (Nodes::new(budget), Nodes::new(budget));
    }
}

brief_debug!([T, K, F, G] Dominance<T, K, F, G>);

impl<T: Eq + Hash, K: Eq + Hash, F: Fn(&T) -> K, G: Fn(&T, &T) -> bool> RivalLists<T, K, F, G> {
    #[inline(always)]
    fn keyed(&self, state: &T) -> (ShortHash, K) {
        let key = (self.key)(state);
        (ShortHash::of(&key, &self.hasher), key)
    }

    /// The entry of `heads` for a key.
    #[inline(always)]
    fn list_of(&self, key: &(ShortHash, K)) -> Option<Node> {
        self.heads.find_by_hash(key.0, |list| self.heads[list].item == key.1)
    }

    /// The kept nodes of a key.
    fn rivals<D>(
        &self,
        nodes: &Nodes<Rival<T>, D>,
        key: &(ShortHash, K),
    ) -> impl Iterator<Item = Node> {
        let head = self.list_of(key).map(|list| self.heads[list].data);
        let next = |&node: &Node| (node != END).then(|| nodes[node].item.next);
        core::iter::successors(head, next).filter(|&node| node != END)
    }

    /// Compares a new state with the list of its key, and drops those that it beats.
    ///
    /// It gives the node that makes the new state needless, or else one that holds the very same state at a greater
    /// cost, which stays in the list for the caller to make cheaper.
    #[inline(always)]
    fn compete<D: Price>(
        &mut self,
        nodes: &mut Nodes<Rival<T>, D>,
        key: &(ShortHash, K),
        state: &T,
        cost: D::Cost,
    ) -> Option<Node> {
        let list = self.list_of(key)?;
        let (head, is_as_good) = (&mut self.heads[list].data, &self.is_as_good);
        let (mut node, mut before, mut same) = (*head, None, None);
        while node != END {
            let Record { item: Rival { state: kept, next }, data } = &nodes[node];
            let (next, paid) = (*next, data.cost());
            if paid <= cost && is_as_good(kept, state) {
                return Some(node);
            }
            if !(cost <= paid && is_as_good(state, kept)) {
                before = Some(node);
            } else if kept == state {
                (before, same) = (Some(node), Some(node));
            } else {
                nodes[node].item.next = BEATEN + nodes.len() as Node;
                nodes[node].data.withdraw();
                *before.map_or(&mut *head, |before| &mut nodes[before].item.next) = next;
            }
            node = next;
        }
        same
    }

    /// Puts a state that has [competed](Self::compete) at the front of its key's list.
    #[inline(always)]
    fn admit<D>(
        &mut self,
        nodes: &mut Nodes<Rival<T>, D>,
        key: (ShortHash, K),
        state: T,
        data: D,
        account: &mut (impl Account + ?Sized),
    ) -> Result<Node> {
        // Otherwise no state would be known again, and a cycle would never end.
        if !(self.is_as_good)(&state, &state) {
            return Err(not_reflexive());
        }
        let (list, heads, (hash, item)) = (self.list_of(&key), &mut self.heads, key);
        let list = match list {
            Some(list) => list,
            None => {
                heads.add(Place::Hash(hash), Record { item, data: END }, owned_bytes, account)?
            }
        };
        let record = Record { item: Rival { state, next: heads[list].data }, data };
        let node = nodes.add(Place::Nowhere, record, |it| owned_bytes(&it.state), account)?;
        heads[list].data = node;
        Ok(node)
    }
}

#[cold]
fn not_reflexive() -> Error {
    Error::broken(
        "a state is not at least as good as itself; the closure of `Dominance` must allow ties, as `>=` does",
    )
}

impl<S, K, F, G> VisitedSet<S> for Dominance<S::State, K, F, G>
where
    S: StateSpace,
    K: Eq + Hash,
    F: Fn(&S::State) -> K,
    G: Fn(&S::State, &S::State) -> bool,
{
    fn reset(&mut self, _: &S) -> Result<()> {
        self.empty(&self.kept.budget().clone());
        Ok(())
    }

    fn insert(&mut self, _: &S, state: &S::State) -> Result<bool> {
        let Self { lists, kept } = self;
        let key = lists.keyed(state);
        if lists.compete(kept, &key, state, ()).is_some() {
            return Ok(false);
        }
        lists.admit(kept, key, state.clone(), (), &mut Budget::default()).map(|_| true)
    }

    fn is_exact(&self) -> bool {
        true
    }

    fn memory_bytes(&self) -> usize {
        self.lists.heads.bytes() + self.kept.bytes()
    }

    fn skips_dominated(&self) -> bool {
        true
    }

    fn beaten_by(&self, number: u64) -> Option<u64> {
        let record = self.kept.records().get(usize::try_from(number).ok()?)?;
        record.item.next.checked_sub(BEATEN).map(u64::from)
    }

    fn grow_ahead(&mut self, poll: Checkpoint) -> Result<()> {
        self.lists.heads.grow_ahead(poll)
    }

    fn built_in(&mut self) -> impl BuiltIn<S, Self> {
        BuiltInSet(self)
    }
}

impl<S: StateSpace, T, K, F, G> Services<S, Dominance<T, K, F, G>>
    for BuiltInSet<'_, Dominance<T, K, F, G>>
{
    fn charge_to(self, budget: &Budget) -> bool {
        self.0.lists.heads.charge_to(budget);
        self.0.kept.charge_to(budget);
        true
    }
}

impl<S, K, F, G> ExactSet<S> for Dominance<S::State, K, F, G>
where
    S: StateSpace,
    K: Eq + Hash,
    F: Fn(&S::State) -> K,
    G: Fn(&S::State, &S::State) -> bool,
{
}

impl<S, K, F, G> Keying<S> for Dominance<S::State, K, F, G>
where
    S: StateSpace,
    K: Eq + Hash,
    F: Fn(&S::State) -> K,
    G: Fn(&S::State, &S::State) -> bool,
{
    type Key = (ShortHash, K);
    type Item = Rival<S::State>;
    const IS_WHOLE: bool = true;

    fn prepare(&mut self, _: &S, budget: &Budget) -> Result<Option<usize>> {
        self.empty(budget);
        Ok(None)
    }

    #[inline(always)]
    fn shared_key(&self, _: &S, state: &mut S::State) -> Result<Self::Key> {
        Ok(self.lists.keyed(state))
    }

    #[inline(always)]
    fn place(&self, _: &Self::Key) -> Place {
        Place::Nowhere
    }

    #[inline(always)]
    fn prefetch<D>(&self, _: &Nodes<Self::Item, D>, key: &Self::Key) {
        self.lists.heads.prefetch(Place::Hash(key.0));
    }

    fn shared_find<D>(
        &self,
        nodes: &Nodes<Self::Item, D>,
        key: &Self::Key,
        state: &S::State,
        _: Option<&S::State>,
    ) -> Result<Option<Node>> {
        Ok(self.lists.rivals(nodes, key).find(|&node| nodes[node].item.state == *state))
    }

    fn covers<C: Cost>(
        &self,
        nodes: &Nodes<Self::Item, Link<C>>,
        key: &Self::Key,
        state: &S::State,
        cost: C,
        _: Option<&S::State>,
    ) -> Result<bool> {
        let mut rivals = self.lists.rivals(nodes, key).map(|node| &nodes[node]);
        Ok(rivals
            .any(|it| it.data.cost() <= cost && (self.lists.is_as_good)(&it.item.state, state)))
    }

    #[inline(always)]
    fn arrive<C: Cost>(
        &mut self,
        nodes: &mut Nodes<Self::Item, Link<C>>,
        key: &Self::Key,
        state: &S::State,
        cost: C,
        _: Option<&S::State>,
    ) -> Result<Option<Node>> {
        Ok(self.lists.compete(nodes, key, state, cost))
    }

    /// It looks only at the nodes that joined the list earlier, which takes no lookup and finds nearly all.
    #[inline(always)]
    fn closed_in_order<C>(&self, nodes: &mut Nodes<Self::Item, Link<C>>, latest: Node) {
        let (mut before, mut node) = (latest, nodes[latest].item.next);
        while node < END {
            let Record { item: Rival { state, next }, data } = &nodes[node];
            let next = *next;
            if data.is_closed() && (self.lists.is_as_good)(&nodes[latest].item.state, state) {
                (nodes[before].item.next, nodes[node].item.next) = (next, END);
            } else {
                before = node;
            }
            node = next;
        }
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
        self.lists.admit(nodes, key, state, data, account)
    }

    #[inline(always)]
    fn load<'a>(&self, _: &S, item: &'a Self::Item) -> Result<Cow<'a, S::State>> {
        Ok(Cow::Borrowed(&item.state))
    }
}
