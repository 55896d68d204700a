//! Remembering nothing.

use super::set::VisitedSet;
use crate::error::Result;
use crate::space::StateSpace;

/// The set to which every state is new, for a space in which only one path leads to each state.
/// [`BranchAndBound::as_tree`](crate::BranchAndBound::as_tree) uses it.
///
/// In another space a state is searched and counted again for every path to it, and a cycle is followed
/// until a limit is reached or memory runs out.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoSet;

impl<S: StateSpace> VisitedSet<S> for NoSet {
    fn reset(&mut self, _: &S) -> Result<()> {
        Ok(())
    }

    #[inline(always)]
    fn insert(&mut self, _: &S, _: &S::State) -> Result<bool> {
        Ok(true)
    }

    fn is_exact(&self) -> bool {
        true
    }

    fn memory_bytes(&self) -> usize {
        0
    }
}
