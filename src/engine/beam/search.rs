//! The textbook loop: expand a layer, and offer each new successor for the next.

use alloc::vec::Vec;
use core::cmp::Ordering;
use core::hash::BuildHasher;

use super::kept_paths::KeptPaths;
use super::select::compare;
use super::shortlist::Shortlist;
use super::step::{BATCH, BeamStep, FEW_STEPS, holds};
use crate::engine::support::control::Starts;
use crate::engine::support::halt::Halt;
use crate::engine::support::meter::Meter;
use crate::error::Result;
use crate::space::{StateSpace, each_move};
use crate::store::{DefaultHashBuilder, ShortHash};

type StepOf<S> = BeamStep<<S as StateSpace>::State, <S as StateSpace>::Action>;

pub(super) struct BeamSearch<'a, S: StateSpace, H, G, B> {
    pub(super) space: &'a S,
    pub(super) badness: H,
    pub(super) goal: G,
    pub(super) hasher: DefaultHashBuilder,
    pub(super) paths: &'a mut KeptPaths<S::State, S::Action>,
    pub(super) next: Shortlist<S::State, S::Action, B>,
    /// The badness of `paths.best`.
    pub(super) least: Option<B>,
}

/// Ends with the step to a goal, if there is one.
type Outcome<S> = Result<(), Halt<StepOf<S>>>;

impl<S, H, G, B> BeamSearch<'_, S, H, G, B>
where
    S: StateSpace,
    H: FnMut(&S::State) -> B,
    G: FnMut(&S::State) -> bool,
    B: PartialOrd + Clone,
{
    pub(super) fn run(&mut self, starts: &Starts<S::State>, meter: &mut Meter) -> Outcome<S> {
        starts.each(self.space, |start| {
            meter.tick()?;
            self.offer(self.step(start, None), 0, meter)
        })?;
        let mut batch = Vec::new();
        for depth in 1.. {
            let layer = self.paths.add_layer(&mut self.next, meter)?;
            if layer.is_empty() {
                break;
            }
            let batch_size = if layer.len() > FEW_STEPS { BATCH } else { 1 };
            for parent in layer.clone() {
                meter.count_expansion()?;
                each_move(self.space, &self.paths.steps.items()[parent].state, |action, next| {
                    meter.budget.push(&mut batch, self.step(next, Some((parent as u32, action))))
                })?;
                if batch.len() >= batch_size || parent + 1 == layer.end {
                    batch.drain(..).try_for_each(|step| self.offer(step, depth, meter))?;
                }
            }
        }
        Ok(())
    }

    /// Hashes `state`, and prefetches the slots where it will be looked for.
    #[inline(always)]
    fn step(&self, state: S::State, parent: Option<(u32, S::Action)>) -> StepOf<S> {
        let hash = ShortHash::new(self.hasher.hash_one(&state));
        self.paths.steps.prefetch(hash);
        self.next.steps.prefetch(hash);
        BeamStep { state, hash, parent }
    }

    fn offer(&mut self, step: StepOf<S>, depth: usize, meter: &mut Meter) -> Outcome<S> {
        if holds(&mut self.paths.steps, &step, meter)? || holds(&mut self.next.steps, &step, meter)?
        {
            return Ok(());
        }
        meter.count_state()?;
        meter.stats.depth = depth;
        let badness = (self.badness)(&step.state);
        // NaN cannot be compared even with itself.
        compare(&badness, &badness)?;
        if self.least.as_ref().map_or(Ok(Ordering::Less), |it| compare(&badness, it))?.is_lt() {
            (self.least, self.paths.best) = (Some(badness.clone()), Some(step.clone()));
        }
        if (self.goal)(&step.state) {
            return Err(Halt::Found(step));
        }
        Ok(self.next.add(step, badness, meter)?)
    }
}
