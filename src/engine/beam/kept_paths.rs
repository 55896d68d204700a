//! The layers of a beam, from which branches that died out are removed.

use core::hash::Hash;
use core::iter::successors;
use core::mem::replace;
use core::ops::Range;

use crate::answer::{Path, PathBuilder};
use crate::engine::support::Meter;
use crate::error::Result;
use crate::store::{Account, Budget, List, Node, Nodes, Place, Record, ShortHash, owned_bytes};

/// This many steps fit in the cache, so it does not pay to prefetch them or to remove dead ones.
pub(super) const FEW_STEPS: usize = 1024;

/// Lookups that are prefetched together, so that their cache misses overlap.
pub(super) const BATCH: usize = 32;

/// A state, and the way to it.
pub(super) type Step<T, A> = Record<T, Way<A>>;

pub(super) type Steps<T, A> = Nodes<T, Way<A>>;

#[derive(Clone)]
pub(super) struct Way<A> {
    pub(super) hash: ShortHash,
    /// The kept step before it, and the move from there.
    pub(super) parent: Option<(Node, A)>,
}

/// Adds a step whose state is not among `steps`.
pub(super) fn append<T: Hash, A>(
    steps: &mut Steps<T, A>,
    step: Step<T, A>,
    meter: &mut Meter,
) -> Result<Node> {
    steps.add(Place::Hash(step.data.hash), step, owned_bytes, meter)
}

/// To be called for each step that may be copied `to` a table. It polls, and prefetches ahead.
#[inline(always)]
pub(super) fn pace_copying<T, A>(
    from: &Steps<T, A>,
    number: usize,
    to: &Steps<T, A>,
    meter: &mut Meter,
) -> Result<()> {
    if let Some(ahead) = from.records().get(number + BATCH) {
        to.prefetch(Place::Hash(ahead.data.hash));
    }
    meter.pace(number)
}

/// The layers so far, less some dead branches. A step comes after its parent.
pub(super) struct KeptPaths<T, A> {
    pub(super) steps: Steps<T, A>,
    /// Where the latest layer begins.
    latest: usize,
    /// How many steps were left when dead branches were last removed.
    live: usize,
    /// The step to the least bad state met, which need not be in a layer.
    pub(super) best: Option<Step<T, A>>,
}

impl<T: Clone + Hash, A: Clone> KeptPaths<T, A> {
    pub(super) fn new(budget: &Budget) -> Self {
        Self { steps: Nodes::new(budget), latest: 0, live: 0, best: None }
    }

    /// Takes `next` as a layer, and gives the numbers of its steps.
    pub(super) fn add_layer(
        &mut self,
        (next, width): (&Steps<T, A>, usize),
        meter: &mut Meter,
    ) -> Result<Range<usize>> {
        let previous = replace(&mut self.latest, self.steps.len());
        for (number, step) in next.records().iter().enumerate() {
            pace_copying(next, number, &self.steps, meter)?;
            append(&mut self.steps, step.clone(), meter)?;
        }
        // Waiting until the steps have doubled makes removal take constant time for each.
        if self.steps.len() / 2 > self.live.saturating_add(width).max(FEW_STEPS) {
            self.remove_dead_branches(previous, meter)?;
        }
        Ok(self.latest..self.steps.len())
    }

    /// Keeps the steps from `first_kept` on, and the paths to them and to the best. It copies them,
    /// so that the path to the best is still whole if a limit stops it.
    fn remove_dead_branches(&mut self, first_kept: usize, meter: &mut Meter) -> Result<()> {
        const DEAD: u32 = u32::MAX;
        const LIVE: u32 = 0;
        let steps = self.steps.records();
        let mut numbers = List::filled(DEAD, steps.len(), meter)?;
        numbers[first_kept..].fill(LIVE);
        if let Some((parent, _)) = self.best.as_ref().and_then(|best| best.data.parent.as_ref()) {
            numbers[*parent as usize] = LIVE;
        }
        for (old, step) in steps.iter().enumerate().rev() {
            meter.pace(old)?;
            if let (LIVE, Some((parent, _))) = (numbers[old], &step.data.parent) {
                numbers[*parent as usize] = LIVE;
            }
        }

        let renumber = |step: &mut Step<T, A>, numbers: &[u32]| {
            if let Some((parent, _)) = &mut step.data.parent {
                *parent = numbers[*parent as usize];
            }
        };
        let mut live = Nodes::new(&meter.budget);
        for (old, step) in steps.iter().enumerate() {
            pace_copying(&self.steps, old, &live, meter)?;
            if numbers[old] == LIVE {
                numbers[old] = live.len() as u32;
                let mut step = step.clone();
                renumber(&mut step, &numbers);
                append(&mut live, step, meter)?;
            }
        }
        self.best.iter_mut().for_each(|best| renumber(best, &numbers));
        self.live = live.len();
        self.latest -= steps.len() - self.live;
        self.steps = live;
        Ok(())
    }

    pub(super) fn path_to(
        &self,
        end: &Step<T, A>,
        account: &mut (impl Account + ?Sized),
    ) -> Result<Path<T, A>> {
        let ancestry = || successors(Some(end), |it| Some(&self.steps[it.data.parent.as_ref()?.0]));
        let mut path = PathBuilder::new(ancestry().count() - 1, account.budget())?;
        for step in ancestry() {
            account.pace(path.len())?;
            path.push(
                step.data.parent.as_ref().map(|(_, action)| action.clone()),
                step.item.clone(),
            )?;
        }
        path.reverse();
        Ok(path.finish())
    }
}
