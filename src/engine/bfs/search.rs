//! The loop over layers, and the three questions that it answers.

use alloc::vec::Vec;

use super::forget::Forgetter;
use super::replay::replay;
use super::sweep::{Goal, Halt, Harvest, Layer, NoGoal, Sweep};
use super::workers::Workers;
use crate::answer::{Census, Path};
use crate::engine::support::control::{Control, Starts};
use crate::error::{ErrorKind, Result};
use crate::space::StateSpace;
use crate::stats::Stats;
use crate::store::Blocks;
use crate::visited::{VisitedSet, conclusive};

#[derive(Clone, Copy)]
pub(super) struct Options {
    pub(super) max_depth: usize,
    pub(super) forget: bool,
}

/// What a question wants from the layers, other than a goal.
trait Tally<T> {
    /// Whether it needs the states themselves.
    const KEEPS: bool = false;
    /// Whether it must know if there are states beyond `max_depth`.
    const PROBES: bool = false;

    /// Takes a layer that the search has finished with.
    #[inline(always)]
    fn take<S: StateSpace, V: VisitedSet<S>, G>(
        &mut self,
        _layer: &mut Blocks<T>,
        _sweep: &mut Sweep<S, V, G>,
    ) -> Result<()> {
        Ok(())
    }
}

impl<T> Tally<T> for () {}

struct Counts(Vec<u64>);

impl<T> Tally<T> for Counts {
    const PROBES: bool = true;

    #[inline(always)]
    fn take<S: StateSpace, V: VisitedSet<S>, G>(
        &mut self,
        layer: &mut Blocks<T>,
        sweep: &mut Sweep<S, V, G>,
    ) -> Result<()> {
        sweep.meter.push_with_set(sweep.set, &mut self.0, layer.len() as u64)
    }
}

struct States<T>(Vec<T>);

impl<T> Tally<T> for States<T> {
    const KEEPS: bool = true;

    fn take<S: StateSpace, V: VisitedSet<S>, G>(
        &mut self,
        layer: &mut Blocks<T>,
        sweep: &mut Sweep<S, V, G>,
    ) -> Result<()> {
        sweep
            .meter
            .grow_with_set(sweep.set, &mut |budget| budget.reserve(&mut self.0, layer.len()))?;
        layer.blocks_mut().for_each(|block| self.0.append(block));
        Ok(())
    }
}

/// The textbook loop. Tells whether `max_depth` is known to have left states out.
#[inline]
fn search<S, V, G, T>(
    sweep: &mut Sweep<S, V, G>,
    workers: &mut impl Workers<S, V, G>,
    starts: &Starts<S::State>,
    options: Options,
    tally: &mut T,
) -> Result<bool, Halt>
where
    S: StateSpace,
    V: VisitedSet<S>,
    G: Goal<S::State>,
    T: Tally<S::State>,
{
    let mut layer = Layer::new(T::KEEPS || options.forget);
    let mut forgetter = Forgetter::new(options.forget, sweep.set)?;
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
fn leads_further<S: StateSpace, V, G>(
    sweep: &mut Sweep<S, V, G>,
    workers: &mut impl Workers<S, V, G>,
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

/// An engine's parts, borrowed for one question.
pub(super) struct Search<'a, S: StateSpace, V, P> {
    pub(super) space: &'a S,
    pub(super) set: &'a mut V,
    pub(super) options: Options,
    pub(super) control: &'a mut Control<S::State, P>,
}

impl<S: StateSpace, V: VisitedSet<S>, P: FnMut(&Stats)> Search<'_, S, V, P> {
    #[inline]
    fn run<G: Goal<S::State>>(
        &mut self,
        mut workers: impl Workers<S, V, G>,
        mut goal: G,
        tally: &mut impl Tally<S::State>,
    ) -> Result<Ending<S::State, S::Action>> {
        let (space, set, options) = (self.space, &mut *self.set, self.options);
        self.control.ask(|starts, meter| {
            let harvest = &mut Harvest::default();
            let mut sweep = Sweep { space, set, meter, goal: &mut goal, harvest };
            let outcome = search(&mut sweep, &mut workers, starts, options, tally);
            // A layer cut short by a goal or an error has not been counted.
            if !harvest.next.is_empty() && meter.stats.expansions > 0 {
                meter.stats.depth += 1;
            }
            let fits = meter.release_set(set);
            meter.stats.missed_estimate += workers.missed_estimate(set);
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
    pub(super) fn find<G: FnMut(&S::State) -> bool>(
        mut self,
        workers: impl Workers<S, V, G>,
        goal: G,
    ) -> Result<Option<Path<S::State, S::Action>>> {
        match self.run(workers, goal, &mut ())? {
            Ending::Found(path) => Ok(Some(path)),
            Ending::Exhausted { .. } => conclusive(self.set).map(|()| None),
        }
    }

    pub(super) fn reachable(
        mut self,
        workers: impl Workers<S, V, NoGoal>,
    ) -> Result<Vec<S::State>> {
        let mut states = States(Vec::new());
        self.run(workers, NoGoal, &mut states)?;
        conclusive(self.set).map(|()| states.0)
    }

    #[inline]
    pub(super) fn census(mut self, workers: impl Workers<S, V, NoGoal>) -> Result<Census> {
        let mut counts = Counts(Vec::new());
        let ending = self.run(workers, NoGoal, &mut counts)?;
        let truncated = matches!(ending, Ending::Exhausted { truncated: true });
        Ok(Census::new(counts.0, self.set.is_exact(), truncated))
    }
}
