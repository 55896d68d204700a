//! The best way to every state.

use core::borrow::Borrow;
use core::fmt;
use core::hash::{BuildHasher, Hash};
use core::iter::FusedIterator;
use core::slice;

use super::Path;
use crate::error::Result;
use crate::store::{
    Account, Budget, DefaultHashBuilder, Link, Node, Record, ShortHash, Tree, brief_debug,
};

/// The least cost of reaching each state from the starts, and a path that has it.
///
/// ```
/// use state_space_search::{Bfs, from_fn};
///
/// let clock = from_fn(0, |hour| [(hour + 5) % 12, (hour + 3) % 12]);
/// let distances = Bfs::new(&clock).distances()?;
/// assert_eq!(distances.len(), 12);
/// assert_eq!(distances.get(&10), Some(2));
/// assert_eq!(distances.path_to(&10).unwrap().states(), [0, 5, 10]);
/// # Ok::<(), state_space_search::Error>(())
/// ```
pub struct Distances<T, A, C = usize, H = DefaultHashBuilder> {
    tree: Tree<T, A, C>,
    hasher: H,
}

impl<T: Clone, A: Clone, C: Copy, H: Clone> Clone for Distances<T, A, C, H> {
    fn clone(&self) -> Self {
        Self { tree: self.tree.clone(), hasher: self.hasher.clone() }
    }
}

impl<T, A, C: Copy, H> Distances<T, A, C, H> {
    /// The number of states reached, starts included.
    pub fn len(&self) -> usize {
        self.tree.nodes.len()
    }

    /// Always false, since there is at least one start.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A state whose cost is the greatest, and that cost. It looks at every state.
    pub fn farthest(&self) -> (&T, C)
    where
        C: PartialOrd,
    {
        let first = (&self.tree.nodes[0].item, self.tree.cost(0));
        self.iter().fold(first, |farthest, it| if it.1 > farthest.1 { it } else { farthest })
    }

    /// Each state with its cost, in the order of their discovery.
    pub fn iter(&self) -> Reached<'_, T, C> {
        Reached(self.tree.nodes.records().iter())
    }
}

impl<T: Clone + Eq + Hash, A: Clone, C: Copy, H: BuildHasher> Distances<T, A, C, H> {
    /// Takes the nodes of a search, which found them with `hasher` unless it went by ranks.
    pub(crate) fn new(
        tree: &mut Tree<T, A, C>,
        hasher: H,
        is_ranked: bool,
        account: &mut (impl Account + ?Sized),
    ) -> Result<Self> {
        let nodes = tree.nodes.hand_over(is_ranked, |it| ShortHash::of(it, &hasher), account)?;
        let mut actions = tree.actions.take();
        actions.charge_to(Budget::UNCOUNTED);
        Ok(Self { tree: Tree { nodes, actions, ..*tree }, hasher })
    }

    #[inline]
    fn find<Q: Eq + Hash + ?Sized>(&self, state: &Q) -> Option<Node>
    where
        T: Borrow<Q>,
    {
        let nodes = &self.tree.nodes;
        nodes.find_by_hash(ShortHash::of(state, &self.hasher), |node| {
            nodes[node].item.borrow() == state
        })
    }

    /// The least cost of reaching `state`, or `None` if it was not reached. It also takes a borrowed form
    /// of a state, such as a `&str` for a `String`.
    #[inline]
    pub fn get<Q: Eq + Hash + ?Sized>(&self, state: &Q) -> Option<C>
    where
        T: Borrow<Q>,
    {
        self.find(state).map(|node| self.tree.cost(node))
    }

    /// The state and the move that come before `state` on its [path](Self::path_to), or `None` if it
    /// is a start or was not reached.
    ///
    /// Searched from a target, each parent in an undirected space is the next step towards it. For a space with ranks, a
    /// [`FlowField`](crate::FlowField) does that job more quickly.
    pub fn parent(&self, state: &T) -> Option<(&T, &A)> {
        let node = self.find(state)?;
        Some((&self.tree.nodes[self.tree.parent(node)?].item, self.tree.action(node)?))
    }

    /// A cheapest path from a start to `state`, or `None` if it was not reached. To ask with a `&str` or
    /// a slice, use [`try_path_to`](Self::try_path_to).
    ///
    /// # Panics
    ///
    /// If there is no memory for the path. [`try_path_to`](Self::try_path_to) gives an error instead.
    pub fn path_to(&self, state: &T) -> Option<Path<T, A, C>> {
        self.try_path_to(state).expect("no memory for a path")
    }

    /// As [`path_to`](Self::path_to), but it also takes a borrowed form of a state, and a lack of memory
    /// is [`OutOfMemory`](crate::ErrorKind::OutOfMemory).
    ///
    /// ```
    /// use state_space_search::{Bfs, from_fn};
    ///
    /// let endings = from_fn("tea".to_owned(), |word| word.get(1..).map(str::to_owned));
    /// let distances = Bfs::new(&endings).distances()?;
    /// assert_eq!(distances.get("a"), Some(2));
    /// assert_eq!(distances.try_path_to("a")?.unwrap().states(), ["tea", "ea", "a"]);
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    pub fn try_path_to<Q: Eq + Hash + ?Sized>(&self, state: &Q) -> Result<Option<Path<T, A, C>>>
    where
        T: Borrow<Q>,
    {
        let Some(end) = self.find(state) else { return Ok(None) };
        let path = Path::in_tree(&self.tree, end, |it| Ok(it.clone()), &mut Budget::default())?;
        Ok(Some(path.with_cost(self.tree.cost(end))))
    }
}

impl<T: fmt::Debug, A, C: Copy + fmt::Debug, H> fmt::Debug for Distances<T, A, C, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

impl<'a, T, A, C: Copy, H> IntoIterator for &'a Distances<T, A, C, H> {
    type Item = (&'a T, C);
    type IntoIter = Reached<'a, T, C>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// The iterator over a [`Distances`].
#[derive(Clone)]
#[must_use = "iterators do nothing unless consumed"]
pub struct Reached<'a, T, C = usize>(slice::Iter<'a, Record<T, Link<C>>>);

impl<'a, T, C: Copy> Iterator for Reached<'a, T, C> {
    type Item = (&'a T, C);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(|record| (&record.item, record.data.cost))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<T, C: Copy> DoubleEndedIterator for Reached<'_, T, C> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.0.next_back().map(|record| (&record.item, record.data.cost))
    }
}

impl<T, C: Copy> ExactSizeIterator for Reached<'_, T, C> {}

impl<T, C: Copy> FusedIterator for Reached<'_, T, C> {}

brief_debug!([T, C] Reached<'_, T, C>, "left": 0.len());
