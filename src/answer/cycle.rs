//! A way round and round.

use super::Path;

/// A cycle and a way to reach it, as found by [`Dfs::find_cycle`](crate::Dfs::find_cycle).
///
/// ```
/// use state_space_search::{Dfs, from_fn};
///
/// // The remainders in the long division of 1 by 28, which is 0.03(571428).
/// let division = from_fn(1, |&rest| [10 * rest % 28]);
/// let cycle = Dfs::new(&division).find_cycle()?.unwrap();
/// assert_eq!((cycle.stem().len(), cycle.lap().len()), (2, 6));
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cycle<T, A> {
    stem: Path<T, A>,
    lap: Path<T, A>,
}

impl<T, A> Cycle<T, A> {
    pub(crate) fn new(stem: Path<T, A>, lap: Path<T, A>) -> Self {
        Self { stem, lap }
    }

    /// The path from a start to the first state of the [`lap`](Self::lap), which is the only state
    /// that the two share. It has no moves if that is a start.
    pub fn stem(&self) -> &Path<T, A> {
        &self.stem
    }

    /// The path once round. It has at least one move and ends where it begins, but repeats no other
    /// state.
    pub fn lap(&self) -> &Path<T, A> {
        &self.lap
    }
}
