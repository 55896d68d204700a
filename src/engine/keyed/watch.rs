//! Looking for a first witness of each property, among keys that come in order of depth.
//!
//! A state is tested for a deadlock when it is found and not when it is expanded. That takes one more call for
//! its moves, but treats alike the states that are stored, the new ones and those at `max_depth`.

use alloc::vec::Vec;

use super::Portable;
use crate::answer::{Coverage, Evidence, Finding, Path, PropertyKind, Verification};
use crate::engine::properties::{Properties, Property};
use crate::engine::support::{Extent, Meter};
use crate::error::{Error, Result};
use crate::space::{StateSpace, first_move};

/// A state that settles a property, or is a goal.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Witness<K> {
    pub(crate) depth: usize,
    pub(crate) key: K,
}

/// For each property, the path to its witness if it has one.
pub(crate) type Traces<S> = Vec<Option<Path<<S as StateSpace>::State, <S as StateSpace>::Action>>>;

pub(crate) struct Watch<'a, S: Portable> {
    space: &'a S,
    pub(in crate::engine) properties: &'a [Property<'a, S::State>],
    pub(crate) stops_at_first_failure: bool,
    /// One for each property.
    pub(crate) witnesses: Vec<Option<Witness<S::Stored>>>,
}

impl<S: Portable> Clone for Watch<'_, S> {
    fn clone(&self) -> Self {
        Self { witnesses: self.witnesses.clone(), ..*self }
    }
}

impl<'a, S: Portable> Watch<'a, S> {
    pub(crate) fn new<F>(space: &'a S, properties: &'a Properties<S::State, F>) -> Result<Self> {
        properties.validate()?;
        if properties.has_liveness() {
            return Err(Error::invalid(
                "a search on disk or on a cluster keeps no moves, so it cannot check liveness; \
                 use `Bfs::verify` for `eventually`, `leads_to` and `always_can_reach`",
            ));
        }
        Ok(Self {
            space,
            properties: &properties.list,
            stops_at_first_failure: properties.stops_at_first_failure,
            witnesses: alloc::vec![None; properties.list.len()],
        })
    }

    /// A watch for no property, which is never done.
    #[cfg(feature = "cluster")]
    pub(crate) fn idle(space: &'a S) -> Self {
        Self { space, properties: &[], stops_at_first_failure: false, witnesses: Vec::new() }
    }

    /// Tests a state for each property that is not settled, and tells whether it settled any.
    pub(crate) fn test(
        &mut self,
        key: &S::Stored,
        depth: usize,
        meter: &mut Meter,
    ) -> Result<bool> {
        let (state, mut settled) = (self.space.decode(key)?, false);
        for (property, witness) in self.properties.iter().zip(&mut self.witnesses) {
            if witness.is_none()
                && (property.is_witness)(&state)
                && (property.kind != PropertyKind::NoDeadlock
                    || first_move(self.space, &state, meter, |_, _| Ok(Some(())))?.is_none())
            {
                (*witness, settled) = (Some(Witness { depth, key: key.clone() }), true);
            }
        }
        Ok(settled)
    }

    pub(crate) fn has_failure(&self) -> bool {
        let mut all = self.properties.iter().zip(&self.witnesses);
        all.any(|(property, witness)| witness.is_some() && property.kind != PropertyKind::Sometimes)
    }

    /// Whether the search need not go on.
    pub(crate) fn is_done(&self) -> bool {
        !self.witnesses.is_empty() && self.witnesses.iter().all(Option::is_some)
            || self.stops_at_first_failure && self.has_failure()
    }

    /// Whether every property says the same of both states.
    pub(crate) fn judges_alike(&self, one: &S::State, other: &S::State) -> bool {
        self.properties.iter().all(|property| property.judges_alike(one, other))
    }

    /// How far the search had to go, which is `whole` unless it [is done](Self::is_done).
    pub(crate) fn extent(&self, whole: Extent) -> Extent {
        let witnesses =
            self.properties.iter().zip(&self.witnesses).filter_map(|(property, witness)| {
                Some((witness.as_ref()?.depth, property.kind == PropertyKind::NoDeadlock))
            });
        match witnesses.max().filter(|_| self.is_done()) {
            Some((depth, is_last_expanded)) => Extent { depth, is_last_expanded, ..whole },
            None => whole,
        }
    }

    /// How much was seen by a search that ended with this error, or with the depth that cut it off, if any.
    pub(crate) fn coverage(&self, states: u64, outcome: Result<Option<usize>>) -> Coverage {
        Coverage {
            states,
            missed: None,
            skips_dominated: false,
            max_depth: outcome.clone().unwrap_or_default(),
            ended_early: outcome.is_err() || self.is_done(),
            stopped_by: outcome.err(),
        }
    }
}

/// The report, given the path to each property's witness.
pub(crate) fn report<T, A, F>(
    properties: &Properties<T, F>,
    traces: Vec<Option<Path<T, A>>>,
    coverage: Coverage,
) -> Verification<T, A> {
    let findings = properties.list.iter().zip(traces).map(|(property, trace)| Finding {
        name: property.name.clone(),
        kind: property.kind,
        evidence: trace.map_or(Evidence::None, Evidence::Trace),
    });
    Verification::new(findings.collect(), coverage)
}
