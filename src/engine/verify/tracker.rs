//! The first witness of each property, and the report that is made of them.
//!
//! An engine makes a [`Tracker`], shows it each new state, has it [watch](Tracker::watch) each expansion, and stops when it
//! says `Halt::Found`. It then calls [`coverage`](Tracker::coverage), [`begin_report`](Tracker::begin_report),
//! [`traces`](Tracker::traces) and [`report`](Traces::report), in that order.

use alloc::vec::Vec;
use core::cell::{Cell, RefCell};
use core::hash::Hash;
use core::mem::take;

use super::judge::Judge;
use super::on_moves::{MoveProperties, MoveTest};
use super::properties::PropertyKind::{Always, NoDeadlock, NoFailure, Sometimes};
use super::properties::{Properties, Property};
use super::report::{Coverage, Evidence, Finding, Verification};
use crate::engine::question::{Halt, Meter};
use crate::error::{Error, ErrorKind, Result};
use crate::space::{Catching, StateSpace};

type OpenMoveTests<'p, T, A> = Vec<&'p MoveTest<'p, T, A>>;

/// A *witness* settles a property: it is a counter-example, or for `sometimes` an example. `W` is whatever the
/// engine needs in order to find the way to one afterwards. A property is known by its index.
#[derive(Clone)]
pub(crate) struct Tracker<'p, T, A, W> {
    pub(crate) judge: Judge<'p, T, A>,
    stops_at_first_failure: bool,
    witnesses: Vec<Option<W>>,
    /// The properties that are not settled, by when they are tested. Liveness is judged after the search.
    on_states: Vec<usize>,
    on_moves: OpenMoveTests<'p, T, A>,
    on_dead_ends: Option<usize>,
    on_runs: Vec<usize>,
    /// The length of `on_moves`, which is lent out during an expansion.
    open_on_moves: usize,
    /// How the space failed at the witness of `no_failure`.
    failure: Option<Error>,
    /// The engine's `max_depth`, once the states there are being expanded, and whether one of their moves would have
    /// settled a property.
    last_depth: Option<usize>,
    has_witness_beyond: bool,
}

impl<'p, T: Hash, A, W> Tracker<'p, T, A, W> {
    /// Fails if the properties make no sense, or none for this space.
    pub(crate) fn new<'q: 'p, F>(
        space: &impl StateSpace<State = T, Action = A>,
        properties: &'p Properties<'q, T, F, impl MoveProperties<'q, T, A>>,
    ) -> Result<Self> {
        properties.validate()?;
        if space.is_reduced() {
            let reason = "`eager` leaves out moves and runs; check it on the space without `eager`";
            properties.refuse(|kind| kind.is_liveness() || kind.is_on_moves(), reason)?;
        }
        let tracker = Self::of(&properties.list, properties.on_moves.tests());
        Ok(Self { stops_at_first_failure: properties.stops_at_first_failure, ..tracker })
    }

    /// A tracker of no property, which is never done.
    pub(crate) fn idle() -> Self {
        Self::of(&[], &[])
    }

    fn of(properties: &'p [Property<'p, T>], move_tests: &'p [MoveTest<'p, T, A>]) -> Self {
        let (all, kind) = (0..properties.len(), |&index: &usize| properties[index].kind);
        let no_failure = all.clone().find(|it| kind(it) == NoFailure);
        Self {
            judge: Judge { properties, move_tests, no_failure },
            stops_at_first_failure: false,
            witnesses: all.clone().map(|_| None).collect(),
            on_states: all.clone().filter(|it| matches!(kind(it), Always | Sometimes)).collect(),
            on_moves: move_tests.iter().collect(),
            on_dead_ends: all.clone().find(|it| kind(it) == NoDeadlock),
            on_runs: all.filter(|it| kind(it).is_liveness()).collect(),
            open_on_moves: move_tests.len(),
            failure: None,
            last_depth: None,
            has_witness_beyond: false,
        }
    }

    pub(crate) fn properties(&self) -> &'p [Property<'p, T>] {
        self.judge.properties
    }

    #[cfg(feature = "cluster")]
    pub(crate) fn stops_at_first_failure(&self) -> bool {
        self.stops_at_first_failure
    }

    /// One for each property.
    pub(crate) fn witnesses(&self) -> &[Option<W>] {
        &self.witnesses
    }

    /// Tests a state that has been found.
    #[inline(always)]
    pub(crate) fn new_state(&mut self, state: &T, witness: impl Fn() -> W) -> Result<(), Halt> {
        // From the back, since a property that is settled leaves the list.
        for position in (0..self.on_states.len()).rev() {
            let index = self.on_states[position];
            if (self.properties()[index].is_witness)(state) {
                self.settle(index, Some(witness()));
                self.stop_if_done()?;
            }
        }
        Ok(())
    }

    /// Has `expand` ask for the moves of `state`, which it must do through the space that it is given. It then tests
    /// those moves, the lack of any, and a failure of the space.
    #[inline(always)]
    pub(crate) fn watch<S: StateSpace<State = T, Action = A>>(
        &mut self,
        space: &S,
        state: &T,
        witness: impl Fn() -> W,
        expand: impl FnOnce(&mut Self, &Watched<'_, 'p, S>) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let watched = Watched {
            space: self.judge.catching(space),
            unmet: RefCell::new(take(&mut self.on_moves)),
            has_moves: Cell::new(false),
        };
        let outcome = expand(self, &watched);
        self.on_moves = watched.unmet.into_inner();
        if outcome.is_err() || self.on_moves.len() < self.open_on_moves {
            return self.settle_expansion(outcome, &witness);
        }
        if watched.has_moves.get() { Ok(()) } else { self.dead_end(state, witness) }
    }

    #[cold]
    fn settle_expansion(
        &mut self,
        outcome: Result<(), Halt>,
        witness: &dyn Fn() -> W,
    ) -> Result<(), Halt> {
        for &MoveTest { property, .. } in self.judge.move_tests {
            let is_met = self.on_moves.iter().all(|test| test.property != property);
            if is_met && self.witnesses[property].is_none() {
                self.has_witness_beyond |= self.last_depth.is_some();
                self.witnesses[property] = self.last_depth.is_none().then(witness);
            }
        }
        self.open_on_moves = self.on_moves.len();
        match (outcome, self.judge.no_failure) {
            (Err(Halt::Failed(error)), Some(index)) if error.kind() == ErrorKind::Space => {
                self.settle(index, Some(witness()));
                self.failure = Some(error);
            }
            (outcome, _) => outcome?,
        }
        self.stop_if_done()
    }

    /// Says that the states which are expanded from now on lie at `max_depth`. No trace ends with a move of theirs.
    pub(crate) fn reach_max_depth(&mut self, max_depth: usize) {
        self.last_depth = Some(max_depth);
    }

    /// Whether `state` would settle a property if it had no moves.
    pub(crate) fn wants_dead_end(&self, state: &T) -> bool {
        self.on_dead_ends.is_some_and(|index| (self.properties()[index].is_witness)(state))
    }

    /// Tests a state that has no moves.
    pub(crate) fn dead_end(&mut self, state: &T, witness: impl FnOnce() -> W) -> Result<(), Halt> {
        let Some(index) = self.on_dead_ends.filter(|_| self.wants_dead_end(state)) else {
            return Ok(());
        };
        self.settle(index, Some(witness()));
        self.stop_if_done()
    }

    /// Tests a property of states or of runs no more. With no witness, it was judged and none was found.
    #[cold]
    pub(crate) fn settle(&mut self, index: usize, witness: Option<W>) {
        self.witnesses[index] = witness;
        self.on_states.retain(|&other| other != index);
        self.on_dead_ends.take_if(|other| *other == index);
        self.on_runs.retain(|&other| other != index);
    }

    /// Takes over what a clone has found on another thread.
    #[cfg(feature = "parallel")]
    pub(crate) fn join(&mut self, clone: Self) -> Result<(), Halt> {
        for (index, witness) in clone.witnesses.into_iter().enumerate() {
            if witness.is_some() && self.witnesses[index].is_none() {
                self.settle(index, witness);
                self.on_moves.retain(|test| test.property != index);
            }
        }
        self.open_on_moves = self.on_moves.len();
        self.failure = self.failure.take().or(clone.failure);
        self.has_witness_beyond |= clone.has_witness_beyond;
        self.stop_if_done()
    }

    /// Says that the trace of a property now ends in another state, which may fail in another way.
    pub(crate) fn move_witness(
        &mut self,
        index: usize,
        space: &impl StateSpace<State = T>,
        state: &T,
        meter: &mut Meter,
    ) {
        if self.judge.no_failure == Some(index)
            && let Ok(Some(failure)) = self.judge.failure_at(space, state, meter)
        {
            self.failure = Some(failure);
        }
    }

    /// Whether it has a counter-example.
    pub(crate) fn has_failure(&self) -> bool {
        let mut all = self.properties().iter().zip(&self.witnesses);
        all.any(|(property, witness)| witness.is_some() && !property.kind.wants_example())
    }

    /// Whether the search need not go on, or cannot.
    pub(crate) fn is_done(&self) -> bool {
        let is_open = !self.on_states.is_empty()
            || self.open_on_moves > 0
            || self.on_dead_ends.is_some()
            || self.judge.no_failure.is_some()
            || !self.on_runs.is_empty();
        !is_open && !self.properties().is_empty() || self.failure.is_some() || self.has_enough()
    }

    /// Whether it was to stop at a counter-example, and has one.
    pub(super) fn has_enough(&self) -> bool {
        self.stops_at_first_failure && self.has_failure()
    }

    pub(crate) fn stop_if_done(&self) -> Result<(), Halt> {
        if self.is_done() { Err(Halt::Found(())) } else { Ok(()) }
    }

    /// How much was seen by a search with an exact set. Its `outcome` is the depth that cut it off, if any.
    pub(crate) fn coverage(&self, outcome: Result<Option<usize>>, meter: &Meter) -> Coverage {
        let hiding_depth = self.last_depth.filter(|_| self.has_witness_beyond);
        Coverage {
            states: meter.stats.states,
            walks: None,
            missed: None,
            skips_dominated: false,
            max_depth: outcome.clone().unwrap_or_default().or(hiding_depth),
            ended_early: outcome.is_err() || self.is_done(),
            stopped_by: match outcome {
                Err(error) if error.voids_findings() => Some(error),
                outcome => self.failure.clone().or(outcome.err()),
            },
        }
    }

    /// Gets ready to build the traces. With no failure to report, or none that can be trusted, the error that
    /// ended the search is the answer.
    pub(crate) fn begin_report(&self, coverage: &Coverage, meter: &mut Meter) -> Result<()> {
        if !self.has_failure() || coverage.stopped_by.as_ref().is_some_and(Error::voids_findings) {
            return coverage.stopped_by.clone().map_or(Ok(()), Err);
        }
        // No limit may lose a counter-example. Its trace only goes over part of the search again.
        meter.stop_counting_memory();
        meter.lift_limits();
        Ok(())
    }

    /// Has `way_to` find the way to each witness, in the order of the properties.
    pub(crate) fn traces(
        self,
        mut way_to: impl FnMut(usize, W) -> Result<Evidence<T, A>>,
    ) -> Result<Traces<'p, T, A>> {
        let evidence =
            self.witnesses.into_iter().enumerate().map(|(index, witness)| match witness {
                Some(witness) => way_to(index, witness),
                None if self.on_runs.contains(&index) => Ok(Evidence::Unchecked),
                None => Ok(Evidence::None),
            });
        Ok(Traces { judge: self.judge, evidence: evidence.collect::<Result<_>>()? })
    }
}

/// For each property, the way to its witness.
pub(crate) struct Traces<'p, T, A> {
    judge: Judge<'p, T, A>,
    evidence: Vec<Evidence<T, A>>,
}

impl<T: Hash, A> Traces<'_, T, A> {
    pub(crate) fn report(
        self,
        space: &impl StateSpace<State = T, Action = A>,
        coverage: Coverage,
        meter: &mut Meter,
    ) -> Result<Verification<T, A>> {
        let (judge, mut findings) = (self.judge, Vec::new());
        for (index, evidence) in self.evidence.into_iter().enumerate() {
            let evidence = match evidence {
                Evidence::Trace(path) => {
                    Evidence::Trace(judge.finish_trace(index, space, path, meter)?)
                }
                other => other,
            };
            let Property { name, kind, .. } = &judge.properties[index];
            findings.push(Finding { name: name.clone(), kind: *kind, evidence });
        }
        Ok(Verification::new(findings, coverage))
    }
}

/// A space that notes what a [`Tracker`] wants to know of one expansion.
pub(crate) struct Watched<'a, 'p, S: StateSpace> {
    space: Catching<'a, S>,
    /// The tests that no move has passed.
    unmet: RefCell<OpenMoveTests<'p, S::State, S::Action>>,
    has_moves: Cell<bool>,
}

impl<S: StateSpace> StateSpace for Watched<'_, '_, S> {
    type State = S::State;
    type Action = S::Action;

    fn starts(&self) -> impl IntoIterator<Item = S::State> {
        self.space.starts()
    }

    fn successors(&self, _: &S::State, _: impl FnMut(S::Action, S::State)) {
        unreachable!("engines call `successors_while`")
    }

    #[inline(always)]
    fn successors_while(
        &self,
        from: &S::State,
        mut emit: impl FnMut(S::Action, S::State) -> bool,
    ) -> Result<()> {
        let unmet = &mut *self.unmet.borrow_mut();
        let (has_tests, mut has_moves) = (!unmet.is_empty(), false);
        let outcome = self.space.successors_while(
            from,
            #[inline(always)]
            |action, to| {
                has_moves = true;
                if has_tests {
                    drop_met(unmet, from, &action, &to);
                }
                emit(action, to)
            },
        );
        self.has_moves.set(has_moves);
        outcome
    }
}

#[inline(never)]
fn drop_met<T, A>(tests: &mut OpenMoveTests<T, A>, from: &T, action: &A, to: &T) {
    tests.retain(|test| !(test.is_witness)(from, action, to));
}
