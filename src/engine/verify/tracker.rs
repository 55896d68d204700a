//! The first witness of each property, and the report that is made of them.
//!
//! An engine makes a [`Tracker`], shows it each new state and each dead end, and stops when it says `Halt::Found`.
//! It then calls [`coverage`](Tracker::coverage), [`begin_report`](Tracker::begin_report) and
//! [`report`](Tracker::report), in that order.

use alloc::vec::Vec;

use super::properties::PropertyKind::{Always, NoDeadlock, Sometimes};
use super::properties::{Properties, Property};
use super::report::{Coverage, Evidence, Finding, Verification};
use crate::engine::question::{Halt, Meter};
use crate::error::{Error, Result};

/// A *witness* settles a property: it is a counter-example, or for `sometimes` an example. `W` is whatever the
/// engine needs in order to find the way to one afterwards. A property is known by its index.
#[derive(Clone)]
pub(crate) struct Tracker<'p, T, W> {
    properties: &'p [Property<'p, T>],
    stops_at_first_failure: bool,
    witnesses: Vec<Option<W>>,
    /// The properties that are not settled, by when they are tested. Liveness is judged after the search.
    on_states: Vec<usize>,
    on_dead_ends: Option<usize>,
    on_runs: Vec<usize>,
}

impl<'p, T, W> Tracker<'p, T, W> {
    /// Fails if the properties make no sense.
    pub(crate) fn new<F>(properties: &'p Properties<'p, T, F>) -> Result<Self> {
        properties.validate()?;
        Ok(Self::of(&properties.list, properties.stops_at_first_failure))
    }

    /// A tracker of no property, which is never done.
    pub(crate) fn idle() -> Self {
        Self::of(&[], false)
    }

    fn of(properties: &'p [Property<'p, T>], stops_at_first_failure: bool) -> Self {
        let (all, kind) = (0..properties.len(), |&index: &usize| properties[index].kind);
        Self {
            properties,
            stops_at_first_failure,
            witnesses: all.clone().map(|_| None).collect(),
            on_states: all.clone().filter(|it| matches!(kind(it), Always | Sometimes)).collect(),
            on_dead_ends: all.clone().find(|it| kind(it) == NoDeadlock),
            on_runs: all.filter(|it| kind(it).is_liveness()).collect(),
        }
    }

    #[cfg(any(feature = "disk", feature = "cluster"))]
    pub(crate) fn properties(&self) -> &'p [Property<'p, T>] {
        self.properties
    }

    #[cfg(feature = "cluster")]
    pub(crate) fn stops_at_first_failure(&self) -> bool {
        self.stops_at_first_failure
    }

    /// One for each property.
    #[cfg(any(feature = "parallel", feature = "disk", feature = "cluster"))]
    pub(crate) fn witnesses(&self) -> &[Option<W>] {
        &self.witnesses
    }

    /// Tests a state that has been found.
    #[inline(always)]
    pub(crate) fn new_state(&mut self, state: &T, witness: impl Fn() -> W) -> Result<(), Halt> {
        // From the back, since a property that is settled leaves the list.
        for position in (0..self.on_states.len()).rev() {
            let index = self.on_states[position];
            if (self.properties[index].is_witness)(state) {
                self.settle(index, Some(witness()));
                self.stop_if_done()?;
            }
        }
        Ok(())
    }

    /// Whether `state` would settle a property if it had no moves.
    pub(crate) fn wants_dead_end(&self, state: &T) -> bool {
        self.on_dead_ends.is_some_and(|index| (self.properties[index].is_witness)(state))
    }

    /// Tests a state that has no moves.
    pub(crate) fn dead_end(&mut self, state: &T, witness: impl FnOnce() -> W) -> Result<(), Halt> {
        let Some(index) = self.on_dead_ends.filter(|_| self.wants_dead_end(state)) else {
            return Ok(());
        };
        self.settle(index, Some(witness()));
        self.stop_if_done()
    }

    /// Tests a property no more. With no witness, it was judged and none was found.
    #[cold]
    pub(crate) fn settle(&mut self, index: usize, witness: Option<W>) {
        self.witnesses[index] = witness;
        self.on_states.retain(|&other| other != index);
        self.on_dead_ends.take_if(|other| *other == index);
        self.on_runs.retain(|&other| other != index);
    }

    /// Whether every property says the same of both states.
    pub(crate) fn judges_alike(&self, one: &T, other: &T) -> bool {
        self.properties.iter().all(|property| property.judges_alike(one, other))
    }

    /// Whether it has a counter-example.
    pub(crate) fn has_failure(&self) -> bool {
        let mut all = self.properties.iter().zip(&self.witnesses);
        all.any(|(property, witness)| witness.is_some() && property.kind != Sometimes)
    }

    /// Whether the search need not go on.
    pub(crate) fn is_done(&self) -> bool {
        let is_open =
            !self.on_states.is_empty() || self.on_dead_ends.is_some() || !self.on_runs.is_empty();
        !is_open && !self.properties.is_empty() || self.stops_at_first_failure && self.has_failure()
    }

    pub(crate) fn stop_if_done(&self) -> Result<(), Halt> {
        if self.is_done() { Err(Halt::Found(())) } else { Ok(()) }
    }

    /// How much was seen by a search with an exact set. Its `outcome` is the depth that cut it off, if any.
    pub(crate) fn coverage(&self, outcome: Result<Option<usize>>, meter: &Meter) -> Coverage {
        Coverage {
            states: meter.stats.states,
            missed: None,
            skips_dominated: false,
            max_depth: outcome.clone().unwrap_or_default(),
            ended_early: outcome.is_err() || self.is_done(),
            stopped_by: outcome.err(),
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

    /// The report, for which `trace` finds the way to each witness, in the order of the properties.
    pub(crate) fn report<A>(
        self,
        coverage: Coverage,
        mut trace: impl FnMut(&Property<T>, W) -> Result<Evidence<T, A>>,
    ) -> Result<Verification<T, A>> {
        let mut findings = Vec::new();
        for (index, (property, witness)) in self.properties.iter().zip(self.witnesses).enumerate() {
            let evidence = match witness {
                Some(witness) => trace(property, witness)?,
                None if self.on_runs.contains(&index) => Evidence::Unchecked,
                None => Evidence::None,
            };
            findings.push(Finding { name: property.name.clone(), kind: property.kind, evidence });
        }
        Ok(Verification::new(findings, coverage))
    }
}
