//! The layers of a beam, from which branches that died out are removed.

use core::iter::successors;
use core::mem::replace;
use core::ops::Range;

use super::shortlist::Shortlist;
use super::step::{BeamStep, FEW_STEPS, append, pace_copying};
use crate::answer::Path;
use crate::engine::support::meter::Meter;
use crate::error::Result;
use crate::store::{Account, Interner};

/// The layers so far, less some dead branches. A step comes after its parent.
pub(super) struct KeptPaths<T, A> {
    pub(super) steps: Interner<BeamStep<T, A>>,
    /// Where the latest layer begins.
    latest: usize,
    /// How many steps were left when dead branches were last removed.
    live: usize,
    /// The step to the least bad state met, which need not be in a layer.
    pub(super) best: Option<BeamStep<T, A>>,
}

impl<T: Clone, A: Clone> KeptPaths<T, A> {
    pub(super) fn new() -> Self {
        Self { steps: Interner::default(), latest: 0, live: 0, best: None }
    }

    /// Takes the best of `next` as a layer, and gives the numbers of its steps.
    pub(super) fn add_layer<B: PartialOrd + Clone>(
        &mut self,
        next: &mut Shortlist<T, A, B>,
        meter: &mut Meter,
    ) -> Result<Range<usize>> {
        next.narrow(meter)?;
        let previous = replace(&mut self.latest, self.steps.items().len());
        for (number, step) in next.steps.items().iter().enumerate() {
            pace_copying(next.steps.items(), number, &self.steps, meter)?;
            append(&mut self.steps, step.clone(), meter)?;
        }
        next.clear();
        // Waiting until the steps have doubled makes removal take constant time for each.
        if self.steps.items().len() / 2 > self.live.saturating_add(next.width).max(FEW_STEPS) {
            self.remove_dead_branches(previous, meter)?;
        }
        Ok(self.latest..self.steps.items().len())
    }

    /// Keeps the steps from `first_kept` on, and the paths to them and to the best. It copies them,
    /// so that the path to the best is still whole if a limit stops it.
    fn remove_dead_branches(&mut self, first_kept: usize, meter: &mut Meter) -> Result<()> {
        const DEAD: u32 = u32::MAX;
        const LIVE: u32 = 0;
        let steps = self.steps.items();
        let mut numbers = meter.budget.filled(DEAD, steps.len())?;
        numbers[first_kept..].fill(LIVE);
        if let Some(BeamStep { parent: Some((parent, _)), .. }) = self.best {
            numbers[parent as usize] = LIVE;
        }
        for (old, step) in steps.iter().enumerate().rev() {
            meter.pace(old)?;
            if let (LIVE, Some((parent, _))) = (numbers[old], &step.parent) {
                numbers[*parent as usize] = LIVE;
            }
        }

        let renumber = |step: &mut BeamStep<T, A>, numbers: &[u32]| {
            if let Some((parent, _)) = &mut step.parent {
                *parent = numbers[*parent as usize];
            }
        };
        let mut live = Interner::default();
        for (old, step) in steps.iter().enumerate() {
            pace_copying(steps, old, &live, meter)?;
            if numbers[old] == LIVE {
                numbers[old] = live.items().len() as u32;
                let mut step = step.clone();
                renumber(&mut step, &numbers);
                append(&mut live, step, meter)?;
            }
        }
        self.best.iter_mut().for_each(|best| renumber(best, &numbers));
        self.live = live.items().len();
        self.latest -= steps.len() - self.live;
        meter.budget.release(replace(&mut self.steps, live).bytes());
        meter.budget.free(numbers);
        Ok(())
    }

    pub(super) fn path_to(
        &self,
        end: &BeamStep<T, A>,
        account: &mut (impl Account + ?Sized),
    ) -> Result<Path<T, A>> {
        let steps = self.steps.items();
        let ancestry = || successors(Some(end), |it| Some(&steps[it.parent.as_ref()?.0 as usize]));
        let (mut states, mut actions) = Path::room_for(ancestry().count() - 1, account)?;
        for step in ancestry() {
            account.pace(states.len())?;
            account.budget().note_kept::<(T, A)>()?;
            states.push(step.state.clone());
            actions.extend(step.parent.as_ref().map(|(_, action)| action.clone()));
        }
        states.reverse();
        actions.reverse();
        Ok(Path::unweighted(states, actions))
    }
}
