//! Counting work and enforcing limits, at the price of a compare or two an expansion.

use alloc::vec::Vec;
use core::mem::needs_drop;

use super::clock::{Clock, MAX_STRIDE};
use crate::error::{Error, ErrorKind, Result};
use crate::limits::{CancelToken, Limits};
use crate::space::StateSpace;
use crate::stats::Stats;
use crate::store::{Budget, system};
use crate::visited::VisitedSet;

/// Cloning a state that owns heap memory aborts if none is left. So after every `HEAP_STRIDE` such
/// states the meter makes sure that the process can still get `HEAP_HEADROOM` bytes.
const HEAP_STRIDE: u64 = 2048;
const HEAP_HEADROOM: usize = 16 << 20;

pub(super) struct Meter<P> {
    pub(super) limits: Limits,
    pub(super) stats: Stats,
    pub(super) budget: Budget,
    progress: Option<P>,
    /// The counts at which to leave the fast path.
    check_at_expansions: u64,
    check_at_states: u64,
    max_states: u64,
    heap_states: bool,
    /// The part of the budget that the visited set holds.
    set_bytes: usize,
    clock: Option<Clock>,
}

impl<P> Meter<P> {
    #[inline]
    pub(super) fn new(progress: Option<P>) -> Self {
        Self {
            limits: Limits::new(),
            stats: Stats::default(),
            budget: Budget::default(),
            progress,
            check_at_expansions: 0,
            check_at_states: 0,
            max_states: 0,
            heap_states: false,
            set_bytes: 0,
            clock: None,
        }
    }

    #[inline]
    pub(super) fn snapshot(&self) -> Stats {
        Stats { memory_bytes: self.budget.peak(), ..self.stats }
    }

    /// A copy with no progress closure.
    fn copy<Q>(&self) -> Meter<Q> {
        Meter {
            limits: self.limits.clone(),
            stats: self.stats,
            budget: self.budget.clone(),
            progress: None,
            check_at_expansions: self.check_at_expansions,
            check_at_states: self.check_at_states,
            max_states: self.max_states,
            heap_states: self.heap_states,
            set_bytes: self.set_bytes,
            clock: self.clock.clone(),
        }
    }

    /// Counts a new state.
    #[inline(always)]
    pub(super) fn count_state(&mut self) -> Result<()> {
        if self.stats.states >= self.check_at_states {
            self.check_states()?;
        }
        self.stats.states += 1;
        Ok(())
    }

    /// Counts new states.
    #[inline(always)]
    pub(super) fn count_states(&mut self, count: u64) -> Result<()> {
        self.stats.states += count;
        if self.stats.states > self.check_at_states { self.recheck_states() } else { Ok(()) }
    }

    #[cold]
    fn recheck_states(&mut self) -> Result<()> {
        self.stats.states = self.max_states.min(self.stats.states - 1);
        self.count_state()
    }

    #[cold]
    fn check_states(&mut self) -> Result<()> {
        if self.stats.states >= self.max_states {
            return Err(self.state_limit());
        }
        if self.heap_states && !system::has_headroom(HEAP_HEADROOM) {
            return Err(Error::out_of_memory());
        }
        self.limit_states(self.max_states);
        Ok(())
    }

    /// Lowers the state limit, for this question, to the states already found.
    pub(super) fn refuse_more_states(&mut self) {
        self.limit_states(self.stats.states);
    }

    #[inline]
    fn limit_states(&mut self, limit: u64) {
        self.max_states = limit;
        let stride = if self.heap_states { HEAP_STRIDE } else { u64::MAX };
        self.check_at_states = limit.min(self.stats.states.saturating_add(stride));
    }

    fn state_limit(&self) -> Error {
        let limit = self.limits.states;
        let message = format_args!("there are more than {limit} states; raise `Limits::states`");
        Error::new(ErrorKind::StateLimit, message)
    }

    fn expansion_limit(&self) -> Error {
        let limit = self.limits.expansions;
        let message = format_args!("{limit} expansions were too few; raise `Limits::expansions`");
        Error::new(ErrorKind::ExpansionLimit, message)
    }

    #[inline(always)]
    fn is_cancelled(&self) -> bool {
        self.limits.cancel.as_ref().is_some_and(CancelToken::is_cancelled)
    }

    /// Whether the next expansion must be preceded by a [`check`](Self::check).
    #[inline(always)]
    fn is_due(&self) -> bool {
        self.stats.expansions >= self.check_at_expansions || self.is_cancelled()
    }

    /// Empties `set` and puts it on the budget.
    #[inline]
    pub(super) fn reset_set<S: StateSpace>(
        &mut self,
        space: &S,
        set: &mut impl VisitedSet<S>,
    ) -> Result<()> {
        self.budget.release(core::mem::take(&mut self.set_bytes));
        set.set_memory_budget(self.budget.room());
        set.reset(space)?;
        self.track_set(set)
    }

    /// Charges what `set` holds now, and lets it have whatever is left. Call this on both sides of
    /// any other growth, so that neither spends the other's bytes.
    #[inline]
    pub(super) fn track_set<S: StateSpace>(&mut self, set: &mut impl VisitedSet<S>) -> Result<()> {
        let bytes = set.memory_bytes();
        if bytes != self.set_bytes {
            self.budget.release(core::mem::take(&mut self.set_bytes));
            self.budget.claim(bytes)?;
            self.set_bytes = bytes;
        }
        set.set_memory_budget(bytes + self.budget.room());
        Ok(())
    }

    /// Runs `grow` between two calls of [`track_set`](Self::track_set).
    #[inline(never)]
    pub(super) fn grow_beside<S: StateSpace>(
        &mut self,
        set: &mut impl VisitedSet<S>,
        grow: impl FnOnce(&mut Budget) -> Result<()>,
    ) -> Result<()> {
        self.track_set(set)?;
        grow(&mut self.budget)?;
        self.track_set(set)
    }

    /// Pushes onto a vector that shares the budget with `set`.
    #[inline(always)]
    pub(super) fn push_beside<S: StateSpace, I>(
        &mut self,
        set: &mut impl VisitedSet<S>,
        items: &mut Vec<I>,
        item: I,
    ) -> Result<()> {
        if items.len() == items.capacity() {
            self.grow_beside(set, |budget| budget.reserve(items, 1))?;
        }
        items.push(item);
        Ok(())
    }

    /// Takes the set's last figures and frees it of the budget. Its error, if any, is returned.
    #[inline]
    pub(super) fn release_set<S: StateSpace>(
        &mut self,
        set: &mut impl VisitedSet<S>,
    ) -> Result<()> {
        self.stats.missed_estimate += set.missed_estimate();
        let fits = self.track_set(set);
        set.set_memory_budget(usize::MAX);
        fits
    }
}

#[cfg(any(feature = "parallel", feature = "cluster"))]
impl<P> Meter<P> {
    /// A meter with the same limits, clock and budget.
    pub(super) fn for_thread(&mut self) -> Meter<fn(&Stats)> {
        self.budget.share();
        let mut meter = self.copy();
        meter.clock.take_if(|clock| clock.limit.is_none());
        meter
    }

    /// Takes over the counts of a whole cluster.
    #[cfg(feature = "cluster")]
    pub(super) fn adopt_counts(&mut self, states: u64, expansions: u64) -> Result<()> {
        (self.stats.states, self.stats.expansions) = (states, expansions);
        if expansions > self.limits.expansions {
            Err(self.expansion_limit())
        } else {
            self.settle_states()
        }
    }

    /// Threads learn of one another's states late, so together they can pass the limit.
    pub(super) fn settle_states(&mut self) -> Result<()> {
        if self.stats.states <= self.max_states {
            return Ok(());
        }
        self.stats.states = self.max_states;
        Err(self.state_limit())
    }
}

impl<P: FnMut(&Stats)> Meter<P> {
    /// Starts a question about states of type `T`.
    #[inline]
    pub(super) fn begin<T>(&mut self) -> Result<()> {
        self.stats = Stats::default();
        self.budget = Budget::new(self.limits.memory_bytes.unwrap_or(usize::MAX));
        self.set_bytes = 0;
        self.heap_states = needs_drop::<T>();
        self.limit_states(self.limits.states);
        self.clock = Clock::start(&self.limits, self.progress.is_some());
        let stride = if self.clock.is_some() { 0 } else { MAX_STRIDE };
        self.check_at_expansions = self.limits.expansions.min(stride);
        if self.is_cancelled() { Err(cancelled()) } else { Ok(()) }
    }

    #[inline]
    pub(super) fn end(&mut self) {
        if let Some(clock) = &self.clock {
            self.stats.elapsed = clock.elapsed();
            self.report();
        }
    }

    /// Runs `work` with a stand-in that hides the type of the progress closure, and takes over its
    /// figures.
    pub(super) fn erased<R>(
        &mut self,
        work: impl FnOnce(&mut Meter<&mut dyn FnMut(&Stats)>) -> R,
    ) -> R {
        let mut meter = self.copy();
        meter.progress = self.progress.as_mut().map(|progress| progress as &mut dyn FnMut(&Stats));
        let result = work(&mut meter);
        (self.stats, self.budget) = (meter.stats, meter.budget);
        result
    }

    /// Ends a question whose set is still on the budget.
    pub(super) fn end_beside<S: StateSpace>(&mut self, set: &mut impl VisitedSet<S>) -> Result<()> {
        let fits = self.release_set(set);
        self.end();
        fits
    }

    /// Counts an expansion that is about to be made.
    #[inline(always)]
    pub(super) fn count_expansion(&mut self) -> Result<()> {
        if self.is_due() {
            self.check()?;
        }
        self.stats.expansions += 1;
        Ok(())
    }

    #[cold]
    fn check(&mut self) -> Result<()> {
        if self.stats.expansions >= self.limits.expansions {
            return Err(self.expansion_limit());
        }
        self.poll()?;
        let stride = self.clock.as_ref().map_or(MAX_STRIDE, |clock| clock.stride);
        self.check_at_expansions = self.limits.expansions.min(self.stats.expansions + stride);
        Ok(())
    }

    /// As [`count_expansion`](Self::count_expansion), and stops a set that ignores its budget.
    #[inline(always)]
    pub(super) fn count_expansion_beside<S: StateSpace>(
        &mut self,
        set: &mut impl VisitedSet<S>,
    ) -> Result<()> {
        if self.is_due() {
            self.check_beside(set)?;
        }
        self.stats.expansions += 1;
        Ok(())
    }

    #[cold]
    fn check_beside<S: StateSpace>(&mut self, set: &mut impl VisitedSet<S>) -> Result<()> {
        self.track_set(set)?;
        self.check()
    }

    /// Looks at the clock and the cancel token, and reports progress if it is time to. Long work
    /// other than expanding calls this now and then.
    pub(super) fn poll(&mut self) -> Result<()> {
        if let Some(clock) = &mut self.clock
            && clock.tick(&mut self.stats)?
        {
            self.report();
        }
        if self.is_cancelled() { Err(cancelled()) } else { Ok(()) }
    }

    fn report(&mut self) {
        let stats = self.snapshot();
        if let Some(progress) = &mut self.progress {
            progress(&stats);
        }
    }
}

#[cold]
fn cancelled() -> Error {
    Error::new(
        ErrorKind::Cancelled,
        "the search was cancelled; use a new `CancelToken` to ask again",
    )
}
