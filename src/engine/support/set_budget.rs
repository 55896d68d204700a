//! Sharing one memory limit between a search and its visited set, which keeps its own account.

use alloc::vec::Vec;
use core::mem::take;

use super::meter::Meter;
use crate::error::Result;
use crate::space::StateSpace;
use crate::store::Budget;
use crate::visited::VisitedSet;

impl Meter<'_> {
    /// Empties `set` and puts it on the budget.
    #[inline]
    pub(crate) fn reset_set<S: StateSpace>(
        &mut self,
        space: &S,
        set: &mut impl VisitedSet<S>,
    ) -> Result<()> {
        self.budget.release(take(&mut self.set_bytes));
        set.set_memory_budget(self.budget.room());
        set.reset(space)?;
        self.track_set(set)
    }

    /// Charges what `set` holds now, and lets it have whatever is left. Call this on both sides of
    /// any other growth, so that neither spends the other's bytes.
    #[inline]
    pub(crate) fn track_set<S: StateSpace>(&mut self, set: &mut impl VisitedSet<S>) -> Result<()> {
        let bytes = set.memory_bytes();
        if bytes != self.set_bytes {
            self.charge_set(bytes)?;
        }
        set.set_memory_budget(bytes + self.budget.room());
        Ok(())
    }

    fn charge_set(&mut self, bytes: usize) -> Result<()> {
        self.budget.release(take(&mut self.set_bytes));
        self.budget.claim(bytes)?;
        self.set_bytes = bytes;
        Ok(())
    }

    /// Takes the set's latest figures and frees it of the budget, until the next
    /// [`track_set`](Self::track_set). It fails if the set has outgrown the limit.
    #[inline]
    pub(crate) fn release_set<S: StateSpace>(
        &mut self,
        set: &mut impl VisitedSet<S>,
    ) -> Result<()> {
        self.stats.missed_estimate = set.missed_estimate();
        let fits = self.track_set(set);
        set.set_memory_budget(usize::MAX);
        fits
    }

    /// Runs `grow` between two calls of [`track_set`](Self::track_set).
    #[inline(never)]
    pub(crate) fn grow_with_set<S: StateSpace>(
        &mut self,
        set: &mut impl VisitedSet<S>,
        grow: &mut dyn FnMut(&mut Budget) -> Result<()>,
    ) -> Result<()> {
        self.track_set(set)?;
        grow(&mut self.budget)?;
        self.track_set(set)
    }

    /// Pushes onto a vector that shares the budget with `set`.
    #[inline(always)]
    pub(crate) fn push_with_set<S: StateSpace, I>(
        &mut self,
        set: &mut impl VisitedSet<S>,
        items: &mut Vec<I>,
        item: I,
    ) -> Result<()> {
        if items.len() == items.capacity() {
            self.grow_with_set(set, &mut |budget| budget.reserve(items, 1))?;
        }
        self.budget.note_kept::<I>()?;
        items.push(item);
        Ok(())
    }

    /// As [`count_expansion`](Self::count_expansion), and stops a set that ignores its budget.
    #[inline(always)]
    pub(crate) fn count_expansion_with_set<S: StateSpace>(
        &mut self,
        set: &mut impl VisitedSet<S>,
    ) -> Result<()> {
        if self.expansion_is_checked() {
            self.check_with_set(set, Self::check_expansion)?;
        }
        self.stats.expansions += 1;
        Ok(())
    }

    /// As [`count_state`](Self::count_state), and lets a large set grow while the meter watches.
    #[inline(always)]
    pub(crate) fn count_state_with_set<S: StateSpace>(
        &mut self,
        set: &mut impl VisitedSet<S>,
    ) -> Result<()> {
        if self.state_is_checked() {
            self.check_with_set(set, Self::check_state)?;
        }
        self.stats.states += 1;
        Ok(())
    }

    /// As [`poll`](Self::poll), for work that adds to `set` states that are not counted.
    #[inline]
    pub(crate) fn poll_with_set<S: StateSpace>(
        &mut self,
        set: &mut impl VisitedSet<S>,
    ) -> Result<()> {
        self.check_with_set(set, Self::poll)
    }

    #[cold]
    #[inline(never)]
    fn check_with_set<S: StateSpace>(
        &mut self,
        set: &mut impl VisitedSet<S>,
        check: fn(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.track_set(set)?;
        check(self)?;
        set.grow_ahead(&mut || self.poll())?;
        self.track_set(set)
    }
}
