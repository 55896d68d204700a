//! Feeding a [`Tracker`] from the layered loop.

use core::mem::replace;

use super::frontier::{CurrentLayer, Frontier};
use super::goal::{Flow, Goal, Origin, Witness};
use super::layered::{AtMaxDepth, BfsOptions, LayeredBfs, Workers};
use crate::engine::question::{CopyOf, Extent, Meter, Originals, Question};
use crate::engine::verify::{
    Evidence, Fairness, MoveProperties, Properties, Tracker, Verification, verify_liveness,
};
use crate::error::{Error, ErrorKind, Result};
use crate::space::{StateSpace, is_dead_end};
use crate::store::List;
use crate::visited::VisitedSet;

type TrailTracker<'p, T, A> = Tracker<'p, T, A, Witness<T>>;

pub(super) fn verify<'a, 'p: 'a, S: StateSpace<Action: 'a>, V: VisitedSet<S>>(
    mut question: Question<S, V>,
    options: BfsOptions,
    properties: &'a Properties<
        'p,
        S::State,
        impl Fairness<S::Action>,
        impl MoveProperties<'p, S::State, S::Action>,
    >,
    workers: impl Workers<S, V, TrailTracker<'a, S::State, S::Action>>,
) -> Result<Verification<S::State, S::Action>> {
    let space = question.space;
    let goal = Tracker::new(space, properties)?;
    // A lossy set cannot record the moves, but it leaves `Unknown` whatever it does not settle.
    let is_lossy = !question.set.is_exact() && !question.set.counts_classes();
    if properties.has_liveness() && !is_lossy {
        if options.forget {
            return Err(Error::invalid("liveness needs every state; drop `forget_old_layers`"));
        }
        return verify_liveness(question, options.max_depth, properties);
    }

    let frontier = &mut Frontier::new(question.reborrow());
    let mut search = LayeredBfs { question: question.reborrow(), options, frontier, goal, workers };
    let outcome = search.run(AtMaxDepth::LookPast, &mut ());

    let tracker = replace(&mut search.goal, Tracker::idle());
    let Question { set, meter, .. } = search.question.reborrow();
    let outcome = outcome.map(|is_cut| is_cut.then_some(options.max_depth));
    let coverage = tracker.coverage(outcome, meter).with_set(set, meter);
    tracker.begin_report(&coverage, meter)?;
    let (judge, replayed) = (tracker.judge, tracker.judge.catching(space));
    let has_failed = coverage.stopped_by.as_ref().map(Error::kind) == Some(ErrorKind::Space);
    let traces = tracker.traces(|index, witness| {
        let is_as_good = |_: &mut _, state: &S::State, meter: &mut Meter| {
            judge.is_witness(index, space, state, meter)
        };
        search
            .path_to(&replayed, witness, has_failed || replayed.is_on, is_as_good)
            .map(Evidence::Trace)
    })?;
    traces.report(space, coverage, search.question.meter)
}

impl<S: StateSpace> Goal<S> for TrailTracker<'_, S::State, S::Action> {
    const NEEDS_TRAIL: bool = true;

    #[inline(always)]
    fn new_state(&mut self, state: &S::State, parent: u64) -> Flow {
        self.new_state(state, || Witness { state: state.clone(), origin: Origin::ChildOf(parent) })
    }

    #[inline(always)]
    fn expand(
        &mut self,
        space: &S,
        state: &S::State,
        number: u64,
        meter: &mut Meter,
        mut visit: impl FnMut(&mut Self, &mut Meter, S::State) -> Flow,
    ) -> Flow {
        let witness = || Witness { state: state.clone(), origin: Origin::Numbered(number) };
        self.watch(space, state, witness, |tracker, space| {
            meter.each_move(space, state, |meter, _, next| visit(tracker, meter, next))
        })
    }

    /// Looks for its dead ends.
    fn last_layer(&mut self, space: &S, layer: &CurrentLayer<S::State>, meter: &mut Meter) -> Flow {
        self.reach_max_depth(meter.stats.depth);
        let (mut numbers, mut buffer) = (layer.first.., List::default());
        for block in 0..layer.states.block_count() {
            for (state, number) in layer.states.read(block, &mut buffer)?.iter().zip(&mut numbers) {
                meter.tick()?;
                if self.wants_dead_end(state) {
                    let witness =
                        || Witness { state: state.clone(), origin: Origin::Numbered(number) };
                    self.watch(space, state, witness, |_, space| {
                        Ok(is_dead_end(space, state, meter).map(drop)?)
                    })?;
                }
            }
        }
        Ok(())
    }

    fn compare_copies(
        &mut self,
        originals: Originals<S>,
        extent: Extent,
        copy_of: &mut CopyOf<S::State>,
        meter: &mut Meter,
    ) -> Result<()> {
        self.judge.compare_copies(originals, extent, copy_of, meter)
    }
}

#[cfg(feature = "parallel")]
impl<S: StateSpace<State: Send>> super::goal::SharedGoal<S>
    for TrailTracker<'_, S::State, S::Action>
{
    fn fork(&self) -> Self {
        self.clone()
    }

    fn join(&mut self, copy: Self) -> Flow {
        Tracker::join(self, copy)
    }
}
