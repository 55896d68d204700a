//! Memory that outlives an engine.

use core::fmt;

use super::setup::Slot;
use crate::cost::Cost;

/// Memory that [`Dijkstra`](crate::Dijkstra) and [`AStar`](crate::AStar) can reuse from one query to
/// the next, even on another space with the same types. It also holds a search that is spread over
/// several calls of [`advance`](crate::AStar::advance).
///
/// Once it is warm a query allocates nothing but its path (with up to four starts, and states that
/// own no heap memory), and getting it ready costs only what the last query touched. What earlier
/// queries left cannot make one fail: a query first frees the scratch if that holds more than a quarter
/// of its memory limit, not counting the array for `dense`.
///
/// ```
/// use state_space_search::{AStar, Scratch, from_fn};
///
/// let ring = from_fn(0_u64, |&n| [(n + 1) % 100, (n + 99) % 100]).ranked(100, |&n| n);
/// let mut scratch = Scratch::new();
/// for (from, to) in [(3, 10), (95, 2), (50, 43)] {
///     let estimate = |&n: &u64| n.abs_diff(to).min(100 - n.abs_diff(to)) as usize;
///     let mut astar = AStar::new(&ring, estimate).dense().scratch(&mut scratch).starts([from]);
///     assert_eq!(astar.find(|&n| n == to)?.unwrap().cost(), 7);
/// }
/// # Ok::<(), state_space_search::Error>(())
/// ```
pub struct Scratch<T, A, C>(pub(super) Slot<T, usize, T, A, C>);

impl<T, A, C: Cost> Scratch<T, A, C> {
    /// Empty memory, which grows as queries need.
    pub fn new() -> Self {
        Self(None)
    }

    /// The bytes held, as in [`Stats::memory_bytes`](crate::Stats::memory_bytes).
    pub fn memory_bytes(&self) -> usize {
        self.0.as_ref().map_or(0, |work| work.tree.nodes.budget().held())
    }
}

/// A clone starts empty, with no search under way.
impl<T, A, C: Cost> Clone for Scratch<T, A, C> {
    fn clone(&self) -> Self {
        Self::new()
    }
}

impl<T, A, C: Cost> Default for Scratch<T, A, C> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T, A, C: Cost> fmt::Debug for Scratch<T, A, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scratch")
            .field("memory_bytes", &self.memory_bytes())
            .finish_non_exhaustive()
    }
}
