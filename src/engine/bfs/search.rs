//! The loop over layers, and the questions that it answers.

use alloc::vec::Vec;

use super::erased::SetOf;
use super::expander::Expander;
use super::frontier::Frontier;
use super::goal::{FirstMatch, Flow, Goal, NoGoal, Witness};
use super::replay::Replay;
use super::workers::{CurrentLayer, Workers};
use crate::answer::{Census, Path};
use crate::engine::support::control::Starts;
use crate::engine::support::halt::{Halt, found};
use crate::engine::support::meter::Meter;
use crate::error::{Error, ErrorKind, Result};
use crate::space::StateSpace;
use crate::visited::VisitedSet;

#[derive(Clone, Copy)]
pub(super) struct BfsOptions {
    pub(super) max_depth: usize,
    pub(super) forget: bool,
}

/// A frontier, with all that it takes to move it on.
pub(super) struct BfsSearch<'a, S: StateSpace, V, G, W> {
    pub(super) space: &'a S,
    pub(super) starts: &'a Starts<S::State>,
    pub(super) set: &'a mut V,
    pub(super) meter: &'a mut Meter<'a>,
    pub(super) options: BfsOptions,
    pub(super) frontier: &'a mut Frontier<S::State>,
    pub(super) goal: G,
    pub(super) workers: W,
}

impl<S: StateSpace, V: VisitedSet<S>, G: Goal<S::State>, W: Workers<S, V, G>>
    BfsSearch<'_, S, V, G, W>
{
    /// Moves on to the next layer and expands it, unless it is at `max_depth`. Tells whether there
    /// was one.
    #[inline(always)]
    pub(super) fn next_layer(&mut self) -> Result<bool, Halt> {
        if !self.frontier.advance(self.meter) {
            return Ok(false);
        }
        if !self.is_at_max_depth() {
            self.expand_layer()?;
            self.forget_old_layers()?;
        }
        Ok(true)
    }

    /// Makes the starts the next layer.
    #[inline]
    pub(super) fn begin(&mut self) -> Flow {
        if self.options.forget {
            self.frontier.begin_forgetting(self.set.is_exact())?;
        }
        let steps = self.starts.steps(self.space);
        self.expander().0.erased(|it| it.seed(&steps))
    }

    #[inline(always)]
    pub(super) fn is_at_max_depth(&self) -> bool {
        self.frontier.next_depth > self.options.max_depth
    }

    #[inline(always)]
    pub(super) fn expander(
        &mut self,
    ) -> (Expander<'_, S, V, G>, &mut CurrentLayer<S::State>, &mut W) {
        let Self { space, set, meter, frontier, goal, workers, .. } = self;
        let Frontier { layer, next, .. } = frontier;
        (Expander { space, set, goal, next, meter: &mut **meter }, layer, workers)
    }

    #[inline(always)]
    fn expand_layer(&mut self) -> Flow {
        let (expander, layer, workers) = self.expander();
        workers.expand(expander, layer)
    }

    #[inline]
    pub(super) fn forget_old_layers(&mut self) -> Result<()> {
        if self.frontier.forgetter.is_none() {
            return Ok(());
        }
        let Self { space, set, meter, frontier, workers, .. } = self;
        if frontier.should_refill(set.memory_bytes() + workers.held(set).0)? {
            workers.refill((space, set, meter), [&frontier.layer.states, &frontier.next.states])?;
        }
        Ok(())
    }

    /// Whether the layer at `max_depth` has a new successor. It is expanded with no more states
    /// allowed.
    #[cold]
    pub(super) fn leads_further(&mut self) -> Result<bool, Halt> {
        self.meter.refuse_more_states();
        match self.expand_layer() {
            Err(Halt::Failed(error)) if error.kind() == ErrorKind::StateLimit => Ok(true),
            outcome => outcome.map(|()| false),
        }
    }

    /// Searches until the goal is satisfied or no state is left, and calls `after_layer` for each
    /// layer that is finished.
    #[inline(always)]
    pub(super) fn run(&mut self, after_layer: impl FnMut(&mut Self) -> Flow) -> Result<()> {
        let outcome = found(self.each_layer(after_layer));
        if self.frontier.next.states.len() > 0 {
            self.meter.stats.depth = self.frontier.next_depth;
        }
        let fits = self.meter.release_set(self.set);
        self.meter.stats.missed_estimate += self.workers.held(self.set).1;
        outcome?.map_or(fits, Ok)
    }

    #[inline(always)]
    fn each_layer(&mut self, mut after_layer: impl FnMut(&mut Self) -> Flow) -> Flow {
        self.begin()?;
        while self.next_layer()? {
            after_layer(self)?;
        }
        Ok(())
    }

    /// Whether a search that has run out of states has really seen them all.
    #[inline]
    pub(super) fn conclusive(&self) -> Result<()> {
        let missed = self.meter.stats.missed_estimate;
        if self.set.is_exact() { Ok(()) } else { Err(Error::inconclusive(missed)) }
    }

    /// A shortest path to `witness`, once the search is over. Any state that passes `is_as_good` may
    /// stand in for it.
    #[inline]
    pub(super) fn path_to(
        &mut self,
        witness: Witness<S::State>,
        is_as_good: impl Fn(&mut G, &S::State) -> bool,
    ) -> Result<Path<S::State, S::Action>> {
        let Self { space, starts, set, meter, frontier, goal, workers, .. } = self;
        let steps = &starts.steps(*space);
        let replay = Replay::new(steps, frontier.finish(&mut meter.budget), witness, meter)?;
        if let Some(path) = replay.follow_tags(meter)? {
            return Ok(path);
        }
        workers.dismiss(meter);
        replay.search_again(&mut SetOf(*space, *set), &mut |state| is_as_good(goal, state), meter)
    }
}

impl<S, V, F, W> BfsSearch<'_, S, V, FirstMatch<S::State, F>, W>
where
    S: StateSpace,
    V: VisitedSet<S>,
    F: FnMut(&S::State) -> bool,
    W: Workers<S, V, FirstMatch<S::State, F>>,
{
    #[inline(always)]
    pub(super) fn find(&mut self) -> Result<Option<Path<S::State, S::Action>>> {
        self.run(|_| Ok(()))?;
        let Some(witness) = self.goal.found.take() else {
            return self.conclusive().map(|()| None);
        };
        let path = self.path_to(witness, |goal, state| (goal.test)(state))?;
        self.meter.stats.depth = path.len();
        Ok(Some(path))
    }
}

impl<S: StateSpace, V: VisitedSet<S>, W: Workers<S, V, NoGoal>> BfsSearch<'_, S, V, NoGoal, W> {
    #[inline]
    pub(super) fn census(&mut self) -> Result<Census> {
        let (mut counts, mut truncated) = (Vec::new(), false);
        self.run(|search| {
            let count = search.frontier.layer.states.len() as u64;
            search.meter.push_with_set(search.set, &mut counts, count)?;
            truncated = search.is_at_max_depth() && search.leads_further()?;
            Ok(())
        })?;
        Ok(Census::new(counts, self.set.is_exact(), truncated))
    }

    pub(super) fn reachable(&mut self) -> Result<Vec<S::State>> {
        let mut all = Vec::new();
        self.frontier.layer.keep = true;
        self.run(|search| {
            let (layer, meter) = (&mut search.frontier.layer.states, &mut *search.meter);
            meter.grow_with_set(search.set, &mut |budget| budget.reserve(&mut all, layer.len()))?;
            Ok(layer.move_into(&mut all, meter)?)
        })?;
        self.conclusive().map(|()| all)
    }
}
