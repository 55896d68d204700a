//! Counting work and enforcing limits, at the price of a compare or two an expansion.

use alloc::boxed::Box;

use super::clock::{Clock, MAX_STRIDE};
use super::halt::Halt;
use crate::error::{Error, ErrorKind, Result};
use crate::limits::{CancelToken, Limits};
use crate::space::{StateSpace, each_move};
use crate::stats::Stats;
use crate::stopwatch::Stopwatch;
use crate::store::{Account, Budget, Charge, Node, Nodes, headroom, seldom};
use crate::visited::{Services, TENDED_EVERY, VisitedSet, WholeKeying};

/// The most moves of one expansion between two polls.
const MOVE_STRIDE: i64 = 1024;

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
    /// The engine's own, while they are [lifted](Meter::lift_limits).
    lifted: Option<Box<Limits>>,
    pub(crate) stats: Stats,
    pub(crate) budget: Budget,
    /// The counts at which to leave the fast path.
    check_at_expansions: u64,
    check_at_states: u64,
    ticks_left: u64,
    max_states: u64,
    /// What a visited set holds that does not charge the budget itself.
    foreign_set: Option<Charge>,
    clock: Option<Clock>,
    progress: R,
}

impl<R> MeterWith<R> {
    pub(crate) fn new(limits: Limits, progress: R) -> Self {
        Self {
            limits,
            lifted: None,
            stats: Stats::default(),
            budget: Budget::default(),
            check_at_expansions: 0,
            check_at_states: 0,
            ticks_left: 0,
            max_states: 0,
            foreign_set: None,
            clock: None,
            progress,
        }
    }
}

impl<R: ?Sized> MeterWith<R> {
    pub(crate) fn set_limits(&mut self, limits: Limits) {
        (self.limits, self.lifted) = (limits, None);
    }

    pub(crate) fn snapshot(&self) -> Stats {
        Stats { memory_bytes: self.stats.memory_bytes.max(self.budget.peak()), ..self.stats }
    }

    /// Has this thread follow [`Limits::unguarded`], for as long as the result is kept.
    #[inline]
    pub(crate) fn switch_guard(&self) -> headroom::GuardSwitch {
        headroom::GuardSwitch::set(self.limits.is_guarded)
    }
}

impl Meter<'_> {
    /// Starts a question, on the budget of containers that an earlier one left, if any.
    pub(crate) fn begin(&mut self, budget: Option<Budget>) -> Result<()> {
        // A panic may have cut the last question short.
        self.restore_limits();
        self.budget = budget.unwrap_or_else(|| Budget::new(usize::MAX));
        self.budget.set_limit(self.limits.memory_bytes.unwrap_or(usize::MAX));
        self.budget.set_peak(0);
        (self.stats, self.foreign_set, self.clock) = (Stats::default(), None, None);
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
        self.budget.check()
    }

    /// Ends a question, however it went.
    pub(crate) fn end(&mut self) {
        self.restore_limits();
        if let Some(clock) = &self.clock {
            self.stats.elapsed = clock.elapsed();
            self.report();
        }
    }

    /// Leaves what is built from now on out of the limit and the stats.
    pub(crate) fn stop_counting_memory(&mut self) {
        self.budget.set_limit(usize::MAX);
        (self.stats, self.budget) = (self.snapshot(), Budget::default());
    }

    /// Takes away the limits on time and on counts and the cancel token, for work that only repeats what was
    /// done within them. Progress is still reported.
    pub(crate) fn lift_limits(&mut self) {
        let limits = core::mem::take(&mut self.limits);
        self.lifted.get_or_insert_with(|| Box::new(limits));
        self.impose_limits();
    }

    /// Undoes that, as the end of a question does.
    pub(crate) fn restore_limits(&mut self) {
        if let Some(limits) = self.lifted.take() {
            self.limits = *limits;
            self.impose_limits();
        }
    }

    fn impose_limits(&mut self) {
        self.clock.iter_mut().for_each(|clock| clock.limit = self.limits.time);
        self.limit_states(self.limits.states);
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
    fn expansion_is_checked(&self) -> bool {
        self.stats.expansions >= self.check_at_expansions || self.is_cancelled()
    }

    #[cold]
    fn check_expansion(&mut self) -> Result<()> {
        if self.stats.expansions >= self.limits.expansions {
            return Err(self.expansion_limit());
        }
        self.poll()?;
        self.check_at_expansions =
            self.limits.expansions.min(self.stats.expansions + self.stride());
        Ok(())
    }

    /// Calls `visit` with each move out of `state` until it or the space fails, or a limit is reached.
    #[inline(always)]
    pub(crate) fn each_move<S: StateSpace, E: From<Error>>(
        &mut self,
        space: &S,
        state: &S::State,
        visit: impl FnMut(&mut Self, S::Action, S::State) -> Result<(), E>,
    ) -> Result<(), E> {
        self.each_move_checked(space, state, Self::check_moves, visit)
    }

    /// As [`each_move`](Self::each_move), for a search that counts the new states only afterwards.
    #[inline(always)]
    pub(crate) fn each_uncounted_move<S: StateSpace, E: From<Error>>(
        &mut self,
        space: &S,
        state: &S::State,
        visit: impl FnMut(&mut Self, S::Action, S::State) -> Result<(), E>,
    ) -> Result<(), E> {
        self.each_move_checked(space, state, Self::check_uncounted_moves, visit)
    }

    #[inline(always)]
    fn each_move_checked<S: StateSpace, E: From<Error>>(
        &mut self,
        space: &S,
        state: &S::State,
        check: fn(&mut Self, u64) -> Result<()>,
        mut visit: impl FnMut(&mut Self, S::Action, S::State) -> Result<(), E>,
    ) -> Result<(), E> {
        // Counting down takes the fewest instructions. It is never reset, so for an array of moves the compiler can
        // see that it does not run out.
        let mut left = MOVE_STRIDE - 1;
        each_move(
            space,
            state,
            #[inline(always)]
            |action, next| {
                // With a call before this one, a large state would be copied once more.
                visit(self, action, next)?;
                left -= 1;
                if left < 0 {
                    seldom();
                    let moves = MOVE_STRIDE - 1 - left;
                    if moves % MOVE_STRIDE == 0 {
                        check(self, moves as u64)?;
                    }
                }
                Ok(())
            },
        )
    }

    /// An expansion limit is meant to bound the work, so it must also end an expansion that has no end.
    #[cold]
    fn check_moves(&mut self, moves: u64) -> Result<()> {
        if moves > self.limits.expansions.saturating_mul(64).saturating_add(1 << 20) {
            return Err(self.expansion_limit());
        }
        self.poll()
    }

    /// Some of the moves may be repeats, so the state limit allows for many.
    #[cold]
    pub(crate) fn check_uncounted_moves(&mut self, moves: u64) -> Result<()> {
        if moves > self.limits.states.saturating_mul(64).saturating_add(1 << 16) {
            return Err(self.state_limit());
        }
        self.check_moves(moves)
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

    /// How many more states may be added to the stats directly, before one must be [checked](Self::check_state_in).
    #[inline(always)]
    pub(crate) fn unchecked_states(&self) -> usize {
        self.check_at_states.saturating_sub(self.stats.states) as usize
    }

    #[inline(always)]
    fn state_is_checked(&self) -> bool {
        self.stats.states >= self.check_at_states
    }

    #[cold]
    fn check_state(&mut self) -> Result<()> {
        if self.stats.states >= self.max_states {
            return Err(self.state_limit());
        }
        // States may take memory that no container knows of, as in a cache or a set of the user's.
        headroom::suspect(256 * TENDED_EVERY as usize)?;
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

    /// Runs `expand`. If it `is_last` and so must add no state, this tells whether it tried to.
    #[inline(always)]
    pub(crate) fn meets_new_state<T>(
        &mut self,
        is_last: bool,
        expand: impl FnOnce(&mut Self) -> Result<(), Halt<T>>,
    ) -> Result<bool, Halt<T>> {
        if is_last {
            self.refuse_more_states();
        }
        match expand(self) {
            Err(Halt::Failed(error)) if is_last && error.kind() == ErrorKind::StateLimit => {
                Ok(true)
            }
            outcome => outcome.map(|()| false),
        }
    }

    fn limit_states(&mut self, limit: u64) {
        self.max_states = limit;
        self.check_at_states = limit.min(self.stats.states.saturating_add(TENDED_EVERY));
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

/// For searches over a visited set, which is tended whenever the meter leaves its fast path.
impl Meter<'_> {
    /// Empties `set` and puts it on the budget.
    pub(crate) fn reset_set<S: StateSpace>(
        &mut self,
        space: &S,
        set: &mut impl VisitedSet<S>,
    ) -> Result<()> {
        self.foreign_set =
            (!set.built_in().charge_to(&self.budget)).then(|| Charge::new(&self.budget));
        if self.foreign_set.is_some() {
            set.set_memory_budget(
                self.limits.memory_bytes.map_or(usize::MAX, |_| self.budget.room()),
            );
        }
        set.reset(space)?;
        self.track_set(set)
    }

    /// Charges what a foreign set holds now, and lets it have whatever is left.
    pub(crate) fn track_set<S: StateSpace>(&mut self, set: &mut impl VisitedSet<S>) -> Result<()> {
        let Some(charge) = &mut self.foreign_set else { return Ok(()) };
        let bytes = set.memory_bytes();
        charge.release(charge.bytes());
        charge.add(bytes)?;
        if self.budget.limit() < usize::MAX {
            set.set_memory_budget(bytes + self.budget.room());
        }
        Ok(())
    }

    /// Takes the set's latest figures, and frees a foreign one of the limit until the next
    /// [`track_set`](Self::track_set). It fails if that has outgrown the limit.
    pub(crate) fn release_set<S: StateSpace>(
        &mut self,
        set: &mut impl VisitedSet<S>,
    ) -> Result<()> {
        self.stats.missed_estimate = set.missed_estimate();
        let fits = self.track_set(set);
        if self.foreign_set.is_some() && self.limits.memory_bytes.is_some() {
            set.set_memory_budget(usize::MAX);
        }
        fits
    }

    /// Runs one step of an iterator, which may be dropped after any. So a foreign set is on the budget only meanwhile.
    #[inline(always)]
    pub(crate) fn step_with<S: StateSpace, V: VisitedSet<S>, R>(
        &mut self,
        set: &mut V,
        step: impl FnOnce(&mut V, &mut Self) -> Result<R>,
    ) -> Result<R> {
        if self.foreign_set.is_some() {
            seldom();
            self.track_set(set)?;
        }
        let outcome = step(set, self);
        if self.foreign_set.is_some() || !set.is_exact() {
            seldom();
            if let Err(error) = self.release_set(set) {
                return outcome.and(Err(error));
            }
        }
        outcome
    }

    /// As [`count_state`](Self::count_state).
    #[inline(always)]
    pub(crate) fn count_state_in<S: StateSpace>(
        &mut self,
        set: &mut impl VisitedSet<S>,
    ) -> Result<()> {
        if self.state_is_checked() {
            self.check_state_in(set)?;
        }
        self.stats.states += 1;
        Ok(())
    }

    /// Fails unless there may be another state.
    #[cold]
    #[inline(never)]
    pub(crate) fn check_state_in<S: StateSpace>(
        &mut self,
        set: &mut impl VisitedSet<S>,
    ) -> Result<()> {
        self.check_state().and_then(|()| self.tend_set(set))
    }

    /// Polls, and lets a large set grow while it can be stopped.
    #[inline(never)]
    pub(crate) fn tend_set<S: StateSpace>(&mut self, set: &mut impl VisitedSet<S>) -> Result<()> {
        self.poll()?;
        set.grow_ahead(&mut || self.poll())?;
        self.track_set(set)
    }
}

/// For searches over numbered states.
impl Meter<'_> {
    /// An empty table on the budget, which finds states as `set` does.
    pub(crate) fn nodes_for<S: StateSpace, D>(
        &self,
        space: &S,
        set: &mut impl WholeKeying<S>,
    ) -> Result<Nodes<S::State, D>> {
        let mut nodes = Nodes::new(&self.budget);
        nodes.reset(set.prepare(space, &self.budget)?).map(|()| nodes)
    }

    /// The node of `state`, which is counted and added with `data` if it is new. `lent` is the state that is
    /// [lent](Nodes::lend) out, if any.
    #[inline(always)]
    pub(crate) fn number<S: StateSpace, D>(
        &mut self,
        space: &S,
        set: &mut impl WholeKeying<S>,
        nodes: &mut Nodes<S::State, D>,
        state: S::State,
        data: D,
        lent: Option<&S::State>,
    ) -> Result<Node> {
        let key = set.key_of(space, &state)?;
        match set.find(nodes, &key, &state, lent)? {
            Some(node) => Ok(node),
            None => self.count_state().and_then(|()| set.add(nodes, key, state, data, self)),
        }
    }
}

impl Account for Meter<'_> {
    #[inline]
    fn budget(&self) -> &Budget {
        &self.budget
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
    pub(crate) fn for_thread(&self) -> ThreadMeter {
        MeterWith {
            stats: self.stats,
            budget: self.budget.share(),
            check_at_expansions: self.check_at_expansions,
            check_at_states: self.check_at_states,
            max_states: self.max_states,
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
