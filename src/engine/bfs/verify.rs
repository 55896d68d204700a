//! Feeding a [`Tracker`] from the layered loop.

use core::mem::replace;

use super::frontier::Frontier;
use super::goal::{Flow, Goal, Origin, Witness};
use super::layered::{AtMaxDepth, BfsOptions, LayeredBfs, Workers};
use crate::engine::question::Question;
use crate::engine::verify::{
    Evidence, Fairness, Properties, PropertyKind, Tracker, Verification, verify_liveness,
};
use crate::error::{Error, ErrorKind, Result};
use crate::space::{StateSpace, is_dead_end};
use crate::store::Budget;
use crate::visited::VisitedSet;

type TrailTracker<'p, T> = Tracker<'p, T, Witness<T>>;

pub(super) fn verify<'p, S: StateSpace, V: VisitedSet<S>>(
    mut question: Question<S, V>,
    options: BfsOptions,
    properties: &'p Properties<'p, S::State, impl Fairness<S::Action>>,
    workers: impl Workers<S, V, TrailTracker<'p, S::State>>,
) -> Result<Verification<S::State, S::Action>> {
    let goal = Tracker::new(properties)?;
    // A lossy set cannot record the moves, but it leaves `Unknown` whatever it does not settle.
    let is_lossy = !question.set.is_exact() && !question.set.counts_classes();
    if properties.has_liveness() && !is_lossy {
        if options.forget {
            return Err(Error::invalid("liveness needs every state; drop `forget_old_layers`"));
        }
        return verify_liveness(question, options.max_depth, properties);
    }

    let (space, frontier) = (question.space, &mut Frontier::new(question.reborrow()));
    let mut search = LayeredBfs { question: question.reborrow(), options, frontier, goal, workers };
    let outcome = search.run(AtMaxDepth::LookPast, &mut ());

    let tracker = replace(&mut search.goal, Tracker::idle());
    let Question { set, meter, .. } = search.question.reborrow();
    let mut coverage =
        tracker.coverage(outcome.map(|is_cut| is_cut.then_some(options.max_depth)), meter);
    coverage.missed = (!set.is_exact()).then_some(meter.stats.missed_estimate);
    coverage.skips_dominated = set.skips_dominated();
    tracker.begin_report(&coverage, meter)?;
    let has_space_failed = coverage.stopped_by.as_ref().map(Error::kind) == Some(ErrorKind::Space);
    tracker.report(coverage, |property, witness| {
        let is_as_good = |_: &mut _, state: &S::State| {
            (property.is_witness)(state)
                && (property.kind != PropertyKind::NoDeadlock
                    || is_dead_end(space, state, &mut Budget::default()) == Ok(true))
        };
        search.path_to(witness, has_space_failed, is_as_good).map(Evidence::Trace)
    })
}

impl<T: Clone> Goal<T> for TrailTracker<'_, T> {
    const NEEDS_TRAIL: bool = true;
    const SEES_DEAD_ENDS: bool = true;

    #[inline(always)]
    fn new_state(&mut self, state: &T, parent: u64) -> Flow {
        self.new_state(state, || Witness { state: state.clone(), origin: Origin::ChildOf(parent) })
    }

    fn wants_dead_end(&self, state: &T) -> bool {
        Tracker::wants_dead_end(self, state)
    }

    fn dead_end(&mut self, state: &T, number: u64) -> Flow {
        self.dead_end(state, || Witness { state: state.clone(), origin: Origin::Numbered(number) })
    }

    fn judges_alike(&mut self, one: &T, other: &T) -> bool {
        Tracker::judges_alike(self, one, other)
    }
}

#[cfg(feature = "parallel")]
impl<T: Clone + Send> super::goal::SharedGoal<T> for TrailTracker<'_, T> {
    fn fork(&self) -> Self {
        self.clone()
    }

    fn join(&mut self, copy: Self) -> Flow {
        for (index, witness) in copy.witnesses().iter().enumerate() {
            if witness.is_some() && self.witnesses()[index].is_none() {
                self.settle(index, witness.clone());
            }
        }
        self.stop_if_done()
    }
}
