//! The loop over layers, and the three questions that it answers.

use alloc::vec::Vec;
use core::mem::swap;

use super::forget::Forgetter;
use super::replay::replay;
use super::sweep::{Flow, Goal, Halt, Harvest, NoGoal, Sweep};
use super::{Bfs, Options};
use crate::answer::{Census, Path};
use crate::engine::control::Starts;
use crate::error::{ErrorKind, Result};
use crate::space::StateSpace;
use crate::stats::Stats;
use crate::store::Blocks;
use crate::visited::{VisitedSet, conclusive};

/// Who does the work on a layer.
pub(super) trait Workers<S: StateSpace, V, P, G> {
    /// Puts the new successors of `layer` in the sweep's harvest.
    fn expand(&mut self, sweep: &mut Sweep<S, V, P, G>, layer: &mut Layer<S::State>) -> Flow;

    /// Empties the set of all but `layer` and the harvest.
    fn refill(&mut self, sweep: &mut Sweep<S, V, P, G>, layer: &Layer<S::State>) -> Result<()>;

    /// A chance to drop the states of a finished layer faster than one by one.
    #[inline(always)]
    fn discard(&self, _states: &mut Blocks<S::State>) {}

    /// Whether `state` is among `states`.
    fn contains(&self, states: &Blocks<S::State>, state: &S::State) -> bool {
        states.blocks().any(|block| block.contains(state))
    }

    /// The bytes that the set holds.
    fn set_bytes(&self, set: &V) -> usize;

    /// The states missed by any part of the set that the workers have taken over.
    fn missed_estimate(&self, _set: &V) -> f64 {
        0.0
    }
}

pub(super) struct OneThread;

impl<S: StateSpace, V: VisitedSet<S>, P: FnMut(&Stats), G: Goal<S::State>> Workers<S, V, P, G>
    for OneThread
{
    #[inline(always)]
    fn expand(&mut self, sweep: &mut Sweep<S, V, P, G>, layer: &mut Layer<S::State>) -> Flow {
        sweep.expand_layer(layer)
    }

    fn refill(&mut self, sweep: &mut Sweep<S, V, P, G>, layer: &Layer<S::State>) -> Result<()> {
        sweep.refill(layer)
    }

    fn set_bytes(&self, set: &V) -> usize {
        set.memory_bytes()
    }
}

/// The states at one depth.
pub(super) struct Layer<T> {
    pub(super) states: Blocks<T>,
    /// The number of the first, counting from 1 in the order of expansion.
    pub(super) first: u64,
    /// How many there were, since a question may take them away.
    len: u64,
    /// Whether they are needed after their expansion. If not, they are freed as it goes.
    pub(super) keep: bool,
}

impl<T> Layer<T> {
    #[inline]
    pub(super) fn new(keep: bool) -> Self {
        Self { states: Blocks::default(), first: 1, len: 0, keep }
    }

    /// Becomes the next layer.
    #[inline(always)]
    pub(super) fn advance<S, V, P, G>(&mut self, sweep: &mut Sweep<S, V, P, G>)
    where
        S: StateSpace<State = T>,
    {
        self.first += self.len;
        self.len = sweep.harvest.next.len() as u64;
        self.states.clear(&mut sweep.meter.budget);
        swap(&mut self.states, &mut sweep.harvest.next);
    }
}

/// What a question wants from the layers, other than a goal.
trait Tally<T> {
    /// Whether it needs the states themselves.
    const KEEPS: bool = false;
    /// Whether it must know if there are states beyond `max_depth`.
    const PROBES: bool = false;

    /// Takes a layer that the search has finished with.
    #[inline(always)]
    fn take<S: StateSpace, V: VisitedSet<S>, P, G>(
        &mut self,
        _layer: &mut Blocks<T>,
        _sweep: &mut Sweep<S, V, P, G>,
    ) -> Result<()> {
        Ok(())
    }
}

impl<T> Tally<T> for () {}

struct Counts(Vec<u64>);

impl<T> Tally<T> for Counts {
    const PROBES: bool = true;

    #[inline(always)]
    fn take<S: StateSpace, V: VisitedSet<S>, P, G>(
        &mut self,
        layer: &mut Blocks<T>,
        sweep: &mut Sweep<S, V, P, G>,
    ) -> Result<()> {
        sweep.meter.push_beside(sweep.set, &mut self.0, layer.len() as u64)
    }
}

struct States<T>(Vec<T>);

impl<T> Tally<T> for States<T> {
    const KEEPS: bool = true;

    fn take<S: StateSpace, V: VisitedSet<S>, P, G>(
        &mut self,
        layer: &mut Blocks<T>,
        sweep: &mut Sweep<S, V, P, G>,
    ) -> Result<()> {
        sweep.meter.grow_beside(sweep.set, |budget| budget.reserve(&mut self.0, layer.len()))?;
        layer.blocks_mut().for_each(|block| self.0.append(block));
        Ok(())
    }
}

/// The textbook loop. Tells whether `max_depth` is known to have left states out.
#[inline]
fn search<S, V, P, G, T>(
    sweep: &mut Sweep<S, V, P, G>,
    workers: &mut impl Workers<S, V, P, G>,
    starts: &Starts<S::State>,
    options: Options,
    tally: &mut T,
) -> Result<bool, Halt>
where
    S: StateSpace,
    V: VisitedSet<S>,
    P: FnMut(&Stats),
    G: Goal<S::State>,
    T: Tally<S::State>,
{
    let mut layer = Layer::new(T::KEEPS || options.forget);
    let mut forgetter = Forgetter::new(options, sweep.set)?;
    sweep.seed(starts)?;
    for depth in 0.. {
        layer.advance(sweep);
        if layer.states.is_empty() {
            break;
        }
        sweep.meter.stats.depth = depth;
        if depth == options.max_depth {
            let truncated = T::PROBES && leads_further(sweep, workers, &mut layer)?;
            tally.take(&mut layer.states, sweep)?;
            return Ok(truncated);
        }
        workers.expand(sweep, &mut layer)?;
        if let Some(forgetter) = &mut forgetter {
            forgetter.after_layer(sweep, workers, &layer)?;
        }
        tally.take(&mut layer.states, sweep)?;
        workers.discard(&mut layer.states);
    }
    Ok(false)
}

/// Whether `layer` has a new successor. It is expanded with no more states allowed.
#[cold]
fn leads_further<S: StateSpace, V, P, G>(
    sweep: &mut Sweep<S, V, P, G>,
    workers: &mut impl Workers<S, V, P, G>,
    layer: &mut Layer<S::State>,
) -> Result<bool, Halt> {
    sweep.meter.refuse_more_states();
    match workers.expand(sweep, layer) {
        Err(Halt::Failed(error)) if error.kind() == ErrorKind::StateLimit => Ok(true),
        outcome => outcome.map(|()| false),
    }
}

/// How a search ended, short of an error.
enum Ending<T, A> {
    Found(Path<T, A>),
    Exhausted { truncated: bool },
}

impl<S: StateSpace, V: VisitedSet<S>, P: FnMut(&Stats)> Bfs<'_, S, V, P> {
    #[inline]
    fn run<G: Goal<S::State>>(
        &mut self,
        mut workers: impl Workers<S, V, P, G>,
        mut goal: G,
        tally: &mut impl Tally<S::State>,
    ) -> Result<Ending<S::State, S::Action>> {
        let Self { space, set, options, control } = self;
        let space = *space;
        control.ask(|starts, meter| {
            let harvest = &mut Harvest::default();
            let mut sweep = Sweep { space, set, meter, goal: &mut goal, harvest };
            let outcome = search(&mut sweep, &mut workers, starts, *options, tally);
            // A layer cut short by a goal or an error has not been counted.
            if !harvest.next.is_empty() && meter.stats.expansions > 0 {
                meter.stats.depth += 1;
            }
            meter.stats.missed_estimate = workers.missed_estimate(set);
            let fits = meter.release_set(set);
            match outcome {
                Ok(truncated) => fits.map(|()| Ending::Exhausted { truncated }),
                Err(Halt::Failed(error)) => Err(error),
                Err(Halt::Found) => {
                    let path = replay(space, starts, harvest)?;
                    meter.stats.depth = path.len();
                    Ok(Ending::Found(path))
                }
            }
        })
    }

    #[inline]
    pub(super) fn find_with<G: FnMut(&S::State) -> bool>(
        &mut self,
        workers: impl Workers<S, V, P, G>,
        goal: G,
    ) -> Result<Option<Path<S::State, S::Action>>> {
        match self.run(workers, goal, &mut ())? {
            Ending::Found(path) => Ok(Some(path)),
            Ending::Exhausted { .. } => conclusive(&self.set).map(|()| None),
        }
    }

    pub(super) fn reachable_with(
        &mut self,
        workers: impl Workers<S, V, P, NoGoal>,
    ) -> Result<Vec<S::State>> {
        let mut states = States(Vec::new());
        self.run(workers, NoGoal, &mut states)?;
        conclusive(&self.set).map(|()| states.0)
    }

    #[inline]
    pub(super) fn census_with(&mut self, workers: impl Workers<S, V, P, NoGoal>) -> Result<Census> {
        let mut counts = Counts(Vec::new());
        let ending = self.run(workers, NoGoal, &mut counts)?;
        let truncated = matches!(ending, Ending::Exhausted { truncated: true });
        Ok(Census::new(counts.0, self.set.is_exact(), truncated))
    }
}
