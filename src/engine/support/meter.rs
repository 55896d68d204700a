//! Counting work and enforcing limits, at the price of a compare or two an expansion.

use super::clock::{Clock, MAX_STRIDE};
use crate::error::{Error, ErrorKind, Result};
use crate::limits::{CancelToken, Limits};
use crate::stats::Stats;
use crate::stopwatch::Stopwatch;
use crate::store::{Account, Budget};

/// The most new states between two polls.
const STATE_STRIDE: u64 = 2048;

/// A progress closure, or the lack of one.
pub(crate) trait Progress {
    fn is_wanted(&self) -> bool;
    fn report(&mut self, stats: &Stats);
}

impl<P: FnMut(&Stats)> Progress for Option<P> {
    fn is_wanted(&self) -> bool {
        self.is_some()
    }

    fn report(&mut self, stats: &Stats) {
        if let Some(progress) = self {
            progress(stats);
        }
    }
}

/// The meter as searches see it. An engine's own [`MeterWith`] coerces to this, so no search is
/// compiled again for another progress closure.
pub(crate) type Meter<'p> = MeterWith<dyn Progress + 'p>;

pub(crate) struct MeterWith<R: ?Sized> {
    pub(crate) limits: Limits,
    pub(crate) stats: Stats,
    pub(crate) budget: Budget,
    /// The counts at which to leave the fast path.
    check_at_expansions: u64,
    check_at_states: u64,
    ticks_left: u64,
    max_states: u64,
    /// The part of the budget that the visited set holds.
    pub(super) set_bytes: usize,
    clock: Option<Clock>,
    progress: R,
}

impl<R> MeterWith<R> {
    #[inline]
    pub(crate) fn new(limits: Limits, progress: R) -> Self {
        Self {
            limits,
            stats: Stats::default(),
            budget: Budget::default(),
            check_at_expansions: 0,
            check_at_states: 0,
            ticks_left: 0,
            max_states: 0,
            set_bytes: 0,
            clock: None,
            progress,
        }
    }
}

impl<R: ?Sized> MeterWith<R> {
    #[inline]
    pub(crate) fn snapshot(&self) -> Stats {
        Stats { memory_bytes: self.budget.peak(), ..self.stats }
    }
}

impl Meter<'_> {
    /// Starts a question.
    pub(crate) fn begin(&mut self) -> Result<()> {
        self.stats = Stats::default();
        self.budget = Budget::new(self.limits.memory_bytes.unwrap_or(usize::MAX));
        (self.set_bytes, self.clock) = (0, None);
        self.limit_states(self.limits.states);
        let timed = self.limits.time.is_some() || self.progress.is_wanted();
        if timed {
            self.clock = Some(Clock::new(Stopwatch::start(), self.limits.time)?);
        }
        self.ticks_left = if timed { 0 } else { MAX_STRIDE };
        self.check_at_expansions = self.limits.expansions.min(self.ticks_left);
        if self.is_cancelled() { Err(cancelled()) } else { Ok(()) }
    }

    /// Goes on from the counts of an earlier question.
    pub(crate) fn resume(&mut self, states: u64, expansions: u64) -> Result<()> {
        (self.stats.states, self.stats.expansions) = (states, expansions);
        self.settle_states()?;
        self.limit_states(self.max_states);
        Ok(())
    }

    /// Ends a question, however it went.
    #[inline]
    pub(crate) fn end(&mut self) {
        if let Some(clock) = &self.clock {
            self.stats.elapsed = clock.elapsed();
            self.report();
        }
    }

    /// Counts an expansion that is about to be made.
    #[inline(always)]
    pub(crate) fn count_expansion(&mut self) -> Result<()> {
        if self.expansion_is_checked() {
            self.check_expansion()?;
        }
        self.stats.expansions += 1;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn expansion_is_checked(&self) -> bool {
        self.stats.expansions >= self.check_at_expansions || self.is_cancelled()
    }

    #[cold]
    pub(super) fn check_expansion(&mut self) -> Result<()> {
        if self.stats.expansions >= self.limits.expansions {
            return Err(self.expansion_limit());
        }
        self.poll()?;
        self.check_at_expansions =
            self.limits.expansions.min(self.stats.expansions + self.stride());
        Ok(())
    }

    /// Counts a new state.
    #[inline(always)]
    pub(crate) fn count_state(&mut self) -> Result<()> {
        if self.state_is_checked() {
            self.check_state()?;
        }
        self.stats.states += 1;
        Ok(())
    }

    /// Counts new states.
    #[inline(always)]
    pub(crate) fn count_states(&mut self, count: u64) -> Result<()> {
        self.stats.states += count;
        if self.stats.states > self.check_at_states { self.check_states() } else { Ok(()) }
    }

    #[inline(always)]
    pub(super) fn state_is_checked(&self) -> bool {
        self.stats.states >= self.check_at_states
    }

    #[cold]
    pub(super) fn check_state(&mut self) -> Result<()> {
        if self.stats.states >= self.max_states {
            return Err(self.state_limit());
        }
        self.check_states()
    }

    #[cold]
    fn check_states(&mut self) -> Result<()> {
        self.settle_states()?;
        self.limit_states(self.max_states);
        self.poll()
    }

    /// Fails if states that were counted in bulk, or by several threads, have passed the limit.
    pub(crate) fn settle_states(&mut self) -> Result<()> {
        if self.stats.states <= self.max_states {
            return Ok(());
        }
        self.stats.states = self.max_states;
        Err(self.state_limit())
    }

    /// Lowers the state limit, for this question, to the states already found.
    pub(crate) fn refuse_more_states(&mut self) {
        self.limit_states(self.stats.states);
    }

    fn limit_states(&mut self, limit: u64) {
        self.max_states = limit;
        self.check_at_states = limit.min(self.stats.states.saturating_add(STATE_STRIDE));
    }

    /// Marks a step of work that no limit counts, such as replaying a move. It polls as often as
    /// expansions do.
    #[inline(always)]
    pub(crate) fn tick(&mut self) -> Result<()> {
        if self.ticks_left == 0 || self.is_cancelled() {
            self.poll()?;
            self.ticks_left = self.stride();
        }
        self.ticks_left -= 1;
        Ok(())
    }

    /// Looks at the clock and the cancel token, and reports progress if it is time to.
    pub(crate) fn poll(&mut self) -> Result<()> {
        if let Some(clock) = &mut self.clock
            && clock.read(&mut self.stats)?
        {
            self.report();
        }
        if self.is_cancelled() { Err(cancelled()) } else { Ok(()) }
    }

    fn stride(&self) -> u64 {
        self.clock.as_ref().map_or(MAX_STRIDE, |clock| clock.stride)
    }

    #[inline(always)]
    fn is_cancelled(&self) -> bool {
        self.limits.cancel.as_ref().is_some_and(CancelToken::is_cancelled)
    }

    fn report(&mut self) {
        let stats = self.snapshot();
        self.progress.report(&stats);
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
}

impl Account for Meter<'_> {
    #[inline]
    fn budget(&mut self) -> &mut Budget {
        &mut self.budget
    }

    fn poll(&mut self) -> Result<()> {
        Meter::poll(self)
    }
}

/// The meter of a thread that reports no progress.
#[cfg(any(feature = "parallel", feature = "cluster"))]
pub(crate) type ThreadMeter = MeterWith<Option<fn(&Stats)>>;

#[cfg(any(feature = "parallel", feature = "cluster"))]
impl Meter<'_> {
    /// A meter with the same limits, counts, clock and budget.
    pub(crate) fn for_thread(&mut self) -> ThreadMeter {
        MeterWith {
            stats: self.stats,
            budget: self.budget.share(),
            check_at_expansions: self.check_at_expansions,
            check_at_states: self.check_at_states,
            max_states: self.max_states,
            set_bytes: self.set_bytes,
            clock: self.clock.clone().filter(|clock| clock.limit.is_some()),
            ..MeterWith::new(self.limits.clone(), None)
        }
    }

    /// Takes over the counts of a whole cluster.
    #[cfg(feature = "cluster")]
    pub(crate) fn adopt_counts(&mut self, states: u64, expansions: u64) -> Result<()> {
        (self.stats.states, self.stats.expansions) = (states, expansions);
        if expansions > self.limits.expansions {
            Err(self.expansion_limit())
        } else {
            self.settle_states()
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
