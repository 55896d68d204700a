//! Checking several properties in one pass.

use alloc::vec::Vec;

use super::goal::{Flow, Goal, Origin, Witness};
use super::layered::{LayeredBfs, Workers};
use crate::answer::{Coverage, Evidence, Finding, PropertyKind, Verification};
use crate::engine::properties::{Properties, Property};
use crate::engine::support::{Halt, Meter};
use crate::error::{Error, ErrorKind, Result};
use crate::limits::Limits;
use crate::space::{StateSpace, first_move};
use crate::store::{Budget, List};
use crate::visited::{Copying, VisitedSet};

/// Looks for a first witness of each safety property.
pub(super) struct Verifier<'a, T> {
    list: &'a [Property<'a, T>],
    stops_at_first_failure: bool,
    /// Whether the search must go on for the sake of other properties.
    has_liveness: bool,
    /// The properties without a witness that are tested on each state, and on each dead end.
    on_states: Vec<&'a Property<'a, T>>,
    on_dead_ends: Option<&'a Property<'a, T>>,
    witnesses: Vec<(&'a Property<'a, T>, Witness<T>)>,
}

impl<'a, T: Clone> Verifier<'a, T> {
    pub(super) fn new<F>(properties: &'a Properties<'a, T, F>) -> Self {
        use PropertyKind::{Always, NoDeadlock, Sometimes};
        let list = &properties.list;
        Self {
            list,
            stops_at_first_failure: properties.stops_at_first_failure,
            has_liveness: properties.has_liveness(),
            on_states: list.iter().filter(|it| matches!(it.kind, Always | Sometimes)).collect(),
            on_dead_ends: list.iter().find(|it| it.kind == NoDeadlock),
            witnesses: Vec::new(),
        }
    }

    /// Keeps a witness unless its property has one already.
    #[cold]
    fn settle(&mut self, property: &'a Property<'a, T>, witness: Witness<T>) {
        let is_it = |other: &Property<T>| core::ptr::eq(other, property);
        if !self.witnesses.iter().any(|(other, _)| is_it(other)) {
            self.on_states.retain(|other| !is_it(other));
            self.on_dead_ends.take_if(|other| is_it(other));
            self.witnesses.push((property, witness));
        }
    }

    pub(super) fn take_witness(&mut self, property: &Property<T>) -> Option<Witness<T>> {
        let index = self.witnesses.iter().position(|it| core::ptr::eq(it.0, property))?;
        Some(self.witnesses.swap_remove(index).1)
    }

    pub(super) fn has_failure(&self) -> bool {
        self.witnesses.iter().any(|(property, _)| property.kind != PropertyKind::Sometimes)
    }

    fn is_done(&self) -> bool {
        self.on_states.is_empty() && self.on_dead_ends.is_none() && !self.has_liveness
            || self.stops_at_first_failure && self.has_failure()
    }

    fn stop_if_settled(&self) -> Flow {
        if self.is_done() { Err(Halt::Found(())) } else { Ok(()) }
    }
}

impl<T: Clone> Goal<T> for Verifier<'_, T> {
    const NEEDS_TRAIL: bool = true;

    #[inline(always)]
    fn new_state(&mut self, state: &T, parent: u64) -> Flow {
        // From the back, since a property that is settled leaves the list.
        for index in (0..self.on_states.len()).rev() {
            let property = self.on_states[index];
            if (property.is_witness)(state) {
                self.settle(
                    property,
                    Witness { state: state.clone(), origin: Origin::ChildOf(parent) },
                );
                self.stop_if_settled()?;
            }
        }
        Ok(())
    }

    fn dead_end(&mut self, state: &T, number: u64) -> Flow {
        let Some(property) = self.on_dead_ends.filter(|it| (it.is_witness)(state)) else {
            return Ok(());
        };
        self.settle(property, Witness { state: state.clone(), origin: Origin::Numbered(number) });
        self.stop_if_settled()
    }

    fn judges_alike(&mut self, one: &T, other: &T) -> bool {
        self.list.iter().all(|property| property.judges_alike(one, other))
    }
}

#[cfg(feature = "parallel")]
impl<T: Clone + Send> super::goal::SharedGoal<T> for Verifier<'_, T> {
    fn fork(&self) -> Self {
        Self { on_states: self.on_states.clone(), witnesses: Vec::new(), ..*self }
    }

    fn join(&mut self, copy: Self) -> Flow {
        copy.witnesses.into_iter().for_each(|(property, witness)| self.settle(property, witness));
        self.stop_if_settled()
    }
}

/// Gets ready to build the traces, and gives the limits to impose again afterwards. With no failure to report,
/// or none that can be trusted, the error that ended the search is the answer.
pub(super) fn begin_report(
    coverage: &Coverage,
    has_failure: bool,
    meter: &mut Meter,
) -> Result<Limits> {
    if !has_failure || coverage.stopped_by.as_ref().is_some_and(Copying::is_refusal) {
        return coverage.stopped_by.clone().map_or(Ok(meter.limits.clone()), Err);
    }
    // No limit may lose a counter-example. Its trace only goes over part of the search again.
    meter.stop_counting_memory();
    Ok(meter.lift_limits())
}

/// Whether `state` has no moves.
fn is_dead_end<S: StateSpace>(space: &S, state: &S::State) -> Result<bool> {
    first_move(space, state, &mut Budget::default(), |_, _| Ok(Some(()))).map(|it| it.is_none())
}

impl<'p, S: StateSpace, V: VisitedSet<S>, W: Workers<S, V, Verifier<'p, S::State>>>
    LayeredBfs<'_, S, V, Verifier<'p, S::State>, W>
{
    pub(super) fn verify(&mut self) -> Result<Verification<S::State, S::Action>> {
        let outcome = self.run(true, |search| match search.is_at_max_depth() {
            true => search.look_for_dead_ends(),
            false => Ok(()),
        });
        let coverage = Coverage {
            states: self.meter.stats.states,
            missed: (!self.set.is_exact()).then_some(self.meter.stats.missed_estimate),
            skips_dominated: self.set.skips_dominated(),
            max_depth: (outcome == Ok(true)).then_some(self.options.max_depth),
            ended_early: outcome.is_err() || self.goal.is_done(),
            stopped_by: outcome.err(),
        };
        let stopped_by = coverage.stopped_by.as_ref().map(Error::kind);
        let limits = begin_report(&coverage, self.goal.has_failure(), self.meter)?;
        let findings = self.findings(stopped_by == Some(ErrorKind::Space));
        self.meter.impose_limits(limits);
        Ok(Verification::new(findings?, coverage))
    }

    fn findings(&mut self, has_space_failed: bool) -> Result<Vec<Finding<S::State, S::Action>>> {
        let (space, mut findings) = (self.space, Vec::new());
        for property @ Property { name, kind, is_witness, .. } in self.goal.list {
            let is_as_good = |_: &mut _, state: &S::State| {
                is_witness(state)
                    && (*kind != PropertyKind::NoDeadlock || is_dead_end(space, state) == Ok(true))
            };
            let evidence = match self.goal.take_witness(property) {
                Some(it) => Evidence::Trace(self.path_to((it, has_space_failed), is_as_good)?),
                None => Evidence::None,
            };
            findings.push(Finding { name: name.clone(), kind: *kind, evidence });
        }
        Ok(findings)
    }

    /// Shows the goal the dead ends of a layer that will not be expanded in full.
    fn look_for_dead_ends(&mut self) -> Flow {
        let (layer, mut buffer) = (&self.frontier.layer, List::default());
        let mut numbers = layer.first..;
        for block in 0..layer.states.block_count() {
            for (state, number) in layer.states.read(block, &mut buffer)?.iter().zip(&mut numbers) {
                self.meter.tick()?;
                if self.goal.on_dead_ends.is_some() && is_dead_end(self.space, state)? {
                    self.goal.dead_end(state, number)?;
                }
            }
        }
        Ok(())
    }
}
