//! The path from a start to the state that a depth-first search is at.

use core::hash::Hash;
use core::mem::needs_drop;

use super::search::Arrival;
use crate::answer::{Path, PathBuilder};
use crate::error::Result;
use crate::space::StateSpace;
use crate::store::{Account, Budget, List, owned_bytes};

/// Each state has the action that leads to it, unless it is a start or the action was dropped. Past the end of the
/// path are stale ones, which wait to be overwritten.
pub(super) struct CurrentBranch<T, A>(List<(Option<A>, T)>);

impl<T, A> CurrentBranch<T, A> {
    pub(super) fn new(budget: &Budget) -> Self {
        Self(List::new(budget))
    }
}

impl<T: Clone + Eq + Hash, A: Clone> CurrentBranch<T, A> {
    /// Makes a state the end of the path.
    #[inline(always)]
    pub(super) fn enter(&mut self, Arrival { action, state, depth }: Arrival<T, A>) -> Result<()> {
        // A state that took another's place would not be weighed.
        if const { needs_drop::<T>() } {
            self.0.truncate(depth);
        }
        match self.0.get_mut(depth) {
            Some(old) => *old = (action, state),
            None => self.0.push_owning((action, state), |it| owned_bytes(&it.1))?,
        }
        Ok(())
    }

    /// The path to `last`, whose parent is on it.
    pub(super) fn path_to(
        &self,
        space: &impl StateSpace<State = T, Action = A>,
        last: &Arrival<T, A>,
        account: &mut (impl Account + ?Sized),
    ) -> Result<Path<T, A>> {
        let earlier = self.0[..last.depth].iter().cloned();
        PathBuilder::complete(
            space,
            earlier.chain([(last.action.clone(), last.state.clone())]),
            account,
        )
    }

    /// As [`path_to`](Self::path_to), with no copies.
    pub(super) fn into_path(
        mut self,
        space: &impl StateSpace<State = T, Action = A>,
        last: Arrival<T, A>,
        account: &mut (impl Account + ?Sized),
    ) -> Result<Path<T, A>> {
        let steps = self.0.pass_on().take(last.depth).chain([(last.action, last.state)]);
        PathBuilder::complete(space, steps, account)
    }
}

/// A branch that also remembers an earlier path, such as the best so far. What the two share is held once, so marking
/// copies no path.
pub(super) struct MarkedBranch<T, A> {
    current: CurrentBranch<T, A>,
    /// The marked path is this many steps of the current one and then its tail, which is kept last first.
    shared: usize,
    tail: List<(Option<A>, T)>,
}

impl<T, A> MarkedBranch<T, A> {
    pub(super) fn new(budget: &Budget) -> Self {
        Self { current: CurrentBranch::new(budget), shared: 0, tail: List::new(budget) }
    }
}

impl<T: Clone + Eq + Hash, A: Clone> MarkedBranch<T, A> {
    #[inline(always)]
    pub(super) fn enter(&mut self, arrival: Arrival<T, A>) -> Result<()> {
        if arrival.depth < self.shared {
            self.save_marked(arrival.depth)?;
        }
        self.current.enter(arrival)
    }

    /// Cuts the current path back to this many steps, and saves those of the marked one.
    #[cold]
    fn save_marked(&mut self, len: usize) -> Result<()> {
        self.tail.reserve(self.shared - len)?;
        self.current.0.truncate(self.shared);
        for step in self.current.0.drain(len..).rev() {
            self.tail.push_in_room(step, |it| owned_bytes(&it.1))?;
        }
        self.shared = len;
        Ok(())
    }

    /// Enters a state, and remembers the path to it in place of any other.
    #[cold]
    pub(super) fn mark(&mut self, arrival: Arrival<T, A>) -> Result<()> {
        let len = arrival.depth + 1;
        self.enter(arrival)?;
        self.tail.clear();
        self.shared = len;
        Ok(())
    }

    pub(super) fn marked_path(
        &self,
        space: &impl StateSpace<State = T, Action = A>,
        account: &mut (impl Account + ?Sized),
    ) -> Result<Option<Path<T, A>>> {
        let steps = self.current.0[..self.shared].iter().chain(self.tail.iter().rev());
        let is_marked = self.shared + self.tail.len() > 0;
        is_marked.then(|| PathBuilder::complete(space, steps.cloned(), account)).transpose()
    }
}
