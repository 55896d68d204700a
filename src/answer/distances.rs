//! The best way to every state.

use core::fmt;
use core::hash::Hash;
use core::iter::FusedIterator;
use core::slice;

use super::{Path, Record, Tree};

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
#[derive(Clone)]
pub struct Distances<T, A, C = usize>(pub(crate) Tree<T, A, C>);

impl<T, A, C: Copy> Distances<T, A, C> {
    /// The number of states reached, starts included.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Always false, since there is at least one start.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Each state with its cost, in the order of their discovery.
    pub fn iter(&self) -> Reached<'_, T, C> {
        Reached(self.0.records().iter())
    }
}

impl<T: Clone + Eq + Hash, A: Clone, C: Copy> Distances<T, A, C> {
    /// The least cost of reaching `state`, or `None` if it was not reached.
    pub fn get(&self, state: &T) -> Option<C> {
        self.0.find(state).ok().map(|node| self.0.at(node).cost)
    }

    /// A cheapest path from a start to `state`, or `None` if it was not reached.
    ///
    /// # Panics
    ///
    /// If there is no memory for the path.
    pub fn path_to(&self, state: &T) -> Option<Path<T, A, C>> {
        let node = self.0.find(state).ok()?;
        Some(self.0.path_to(node).expect("no memory for a path"))
    }
}

impl<T: fmt::Debug, A, C: Copy + fmt::Debug> fmt::Debug for Distances<T, A, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

impl<'a, T, A, C: Copy> IntoIterator for &'a Distances<T, A, C> {
    type Item = (&'a T, C);
    type IntoIter = Reached<'a, T, C>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// The iterator over a [`Distances`].
#[derive(Clone)]
#[must_use = "iterators do nothing unless consumed"]
pub struct Reached<'a, T, C = usize>(slice::Iter<'a, Record<T, C>>);

impl<'a, T, C: Copy> Iterator for Reached<'a, T, C> {
    type Item = (&'a T, C);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(|record| (&record.state, record.cost))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<T, C: Copy> DoubleEndedIterator for Reached<'_, T, C> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.0.next_back().map(|record| (&record.state, record.cost))
    }
}

impl<T, C: Copy> ExactSizeIterator for Reached<'_, T, C> {}

impl<T, C: Copy> FusedIterator for Reached<'_, T, C> {}

impl<T, C> fmt::Debug for Reached<'_, T, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reached").field("left", &self.0.len()).finish_non_exhaustive()
    }
}
