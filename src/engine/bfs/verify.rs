//! Checking several properties in one pass.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use super::goal::{Flow, Goal, Origin, Witness};
use super::layered::{LayeredBfs, Workers};
use crate::answer::{Coverage, Finding, PropertyKind, Verification};
use crate::engine::support::Halt;
use crate::error::{Error, ErrorKind, Result};
use crate::space::{StateSpace, first_move};
use crate::store::{Budget, List};
use crate::visited::VisitedSet;

/// Named claims about the reachable states, for [`Bfs::verify`](crate::Bfs::verify).
///
/// Write out the type of the first closure's argument, which the compiler cannot infer here. The
/// closures are `Sync`, so that the same properties serve `parallel`.
#[must_use]
pub struct Properties<'p, T> {
    list: Vec<Property<'p, T>>,
    stops_at_first_failure: bool,
}

struct Property<'p, T> {
    name: String,
    kind: PropertyKind,
    /// Whether a state settles it: a counter-example, or for `sometimes` an example.
    is_witness: Box<dyn Fn(&T) -> bool + Send + Sync + 'p>,
}

impl<'p, T> Properties<'p, T> {
    /// No properties yet.
    pub fn new() -> Self {
        Self { list: Vec::new(), stops_at_first_failure: false }
    }

    /// Claims that every reachable state passes `test`. A trace leads to one that does not.
    pub fn always(
        self,
        name: impl Into<String>,
        test: impl Fn(&T) -> bool + Send + Sync + 'p,
    ) -> Self {
        self.with(name.into(), PropertyKind::Always, move |state| !test(state))
    }

    /// Claims that some reachable state passes `test`. A trace leads to one that does.
    pub fn sometimes(
        self,
        name: impl Into<String>,
        test: impl Fn(&T) -> bool + Send + Sync + 'p,
    ) -> Self {
        self.with(name.into(), PropertyKind::Sometimes, test)
    }

    /// Claims that every reachable state has a move or passes `is_final`. A trace leads to one that
    /// is stuck. The property is named `"no deadlock"`.
    pub fn no_deadlock(self, is_final: impl Fn(&T) -> bool + Send + Sync + 'p) -> Self {
        self.with("no deadlock".into(), PropertyKind::NoDeadlock, move |state| !is_final(state))
    }

    /// Ends the search at the first counter-example. Properties that are not settled by then are
    /// [`Unknown`](crate::Verdict::Unknown).
    pub fn stop_at_first_failure(mut self) -> Self {
        self.stops_at_first_failure = true;
        self
    }

    fn with(
        mut self,
        name: String,
        kind: PropertyKind,
        is_witness: impl Fn(&T) -> bool + Send + Sync + 'p,
    ) -> Self {
        self.list.push(Property { name, kind, is_witness: Box::new(is_witness) });
        self
    }

    fn validate(&self) -> Result<()> {
        let mut names = alloc::collections::BTreeSet::new();
        match self.list.iter().find(|property| !names.insert(&property.name)) {
            Some(Property { name, .. }) => Err(Error::invalid(format_args!(
                "two properties are named {name:?}; give each its own name"
            ))),
            None if names.is_empty() => Err(Error::invalid("there is no property to verify")),
            None => Ok(()),
        }
    }
}

impl<T> Default for Properties<'_, T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> fmt::Debug for Properties<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.list.iter().map(|property| &property.name)).finish()
    }
}

/// Looks for a first witness of each property.
pub(super) struct Verifier<'a, T> {
    properties: &'a Properties<'a, T>,
    /// The properties without a witness that are tested on each state, and on each dead end.
    on_states: Vec<&'a Property<'a, T>>,
    on_dead_ends: Option<&'a Property<'a, T>>,
    witnesses: Vec<(&'a Property<'a, T>, Witness<T>)>,
}

impl<'a, T: Clone> Verifier<'a, T> {
    pub(super) fn new(properties: &'a Properties<'a, T>) -> Self {
        let is_deadlock = |property: &&Property<T>| property.kind == PropertyKind::NoDeadlock;
        let on_states = properties.list.iter().filter(|it| !is_deadlock(it)).collect();
        let on_dead_ends = properties.list.iter().find(is_deadlock);
        Self { properties, on_states, on_dead_ends, witnesses: Vec::new() }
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

    fn has_failure(&self) -> bool {
        self.witnesses.iter().any(|(property, _)| property.kind != PropertyKind::Sometimes)
    }

    fn is_done(&self) -> bool {
        self.on_states.is_empty() && self.on_dead_ends.is_none()
            || self.properties.stops_at_first_failure && self.has_failure()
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

/// Whether `state` has no moves.
fn is_dead_end<S: StateSpace>(space: &S, state: &S::State) -> Result<bool> {
    first_move(space, state, &mut Budget::default(), |_, _| Ok(Some(()))).map(|it| it.is_none())
}

impl<'p, S: StateSpace, V: VisitedSet<S>, W: Workers<S, V, Verifier<'p, S::State>>>
    LayeredBfs<'_, S, V, Verifier<'p, S::State>, W>
{
    pub(super) fn verify(&mut self) -> Result<Verification<S::State, S::Action>> {
        self.goal.properties.validate()?;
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
        if !self.goal.has_failure() {
            coverage.stopped_by.clone().map_or(Ok(()), Err)?;
            return Ok(Verification::new(self.findings(false)?, coverage));
        }
        // No limit may lose a counter-example. Its trace only goes over part of the search again.
        self.meter.stop_counting_memory();
        let limits = self.meter.lift_limits();
        let stopped_by = coverage.stopped_by.as_ref().map(Error::kind);
        let findings = self.findings(stopped_by == Some(ErrorKind::Space));
        self.meter.impose_limits(limits);
        Ok(Verification::new(findings?, coverage))
    }

    fn findings(&mut self, has_space_failed: bool) -> Result<Vec<Finding<S::State, S::Action>>> {
        let (properties, space) = (self.goal.properties, self.space);
        let mut findings = Vec::new();
        for property @ Property { name, kind, is_witness } in &properties.list {
            let witnesses = &mut self.goal.witnesses;
            let index = witnesses.iter().position(|it| core::ptr::eq(it.0, property));
            let is_as_good = |_: &mut _, state: &S::State| {
                is_witness(state)
                    && (*kind != PropertyKind::NoDeadlock || is_dead_end(space, state) == Ok(true))
            };
            let witness = index.map(|index| witnesses.swap_remove(index).1);
            let trace = witness
                .map(|witness| self.path_to((witness, has_space_failed), is_as_good))
                .transpose()?;
            findings.push(Finding { name: name.clone(), kind: *kind, trace });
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
