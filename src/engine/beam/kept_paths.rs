//! The layers of a beam, from which branches that died out are removed.

use core::hash::Hash;
use core::iter::successors;
use core::mem::needs_drop;
use core::ops::Range;

use crate::answer::{Path, PathBuilder};
use crate::engine::question::Meter;
use crate::error::{Error, Result};
use crate::space::{StateSpace, first_move};
use crate::store::{Account, Budget, List, Node, Nodes, Place, Record, owned_bytes};

/// This many steps fit in the cache, so it does not pay to prefetch them or to remove dead ones.
pub(super) const FEW_STEPS: usize = 1024;

/// A state, and the way to it.
pub(super) type Step<T, A, L> = Record<T, Way<A, L>>;

pub(super) type Steps<T, A, L> = Nodes<T, Way<A, L>>;

#[derive(Clone)]
pub(super) struct Way<A, L> {
    pub(super) label: L,
    /// The kept step before it, and the move from there unless the [quota](crate::store::ActionQuota) had run out.
    pub(super) parent: Option<(Node, Option<A>)>,
}

/// What an engine notes with each step.
pub(super) trait Label: Copy {
    /// Where the step's state is found.
    fn place(self) -> Place;
}

/// The layers so far, less some dead branches. A step comes after its parent.
pub(super) struct KeptPaths<T, A, L> {
    pub(super) steps: Steps<T, A, L>,
    /// Where the latest layer begins.
    latest: usize,
    /// How many steps of old layers were left when dead branches were last removed.
    live: usize,
    /// The step to the least bad state met, which need not be in a layer.
    pub(super) best: Option<Step<T, A, L>>,
}

impl<T: Clone + Eq + Hash, A: Clone, L: Label> KeptPaths<T, A, L> {
    pub(super) fn new(budget: &Budget) -> Self {
        Self { steps: Nodes::new(budget), latest: 0, live: 0, best: None }
    }

    /// Moves the steps of `next` here as a layer, and gives their numbers. Unless it `keeps_previous`, the layer
    /// before may lose the steps that lead nowhere.
    pub(super) fn add_layer(
        &mut self,
        next: &mut Steps<T, A, L>,
        keeps_previous: bool,
        meter: &mut Meter,
    ) -> Result<Range<Node>> {
        let (next, mut indexed) = (next.records_mut(), self.steps.len());
        let first_kept = if keeps_previous { self.latest } else { indexed };
        // Waiting for many more than must stay makes removal take constant time for each.
        if first_kept > self.live + (self.live / 2 + 4 * (indexed - first_kept)).max(FEW_STEPS) {
            self.remove_dead_branches(first_kept, next, meter)?;
            indexed = 0;
        }
        let steps = self.steps.records_mut();
        self.latest = steps.len();
        if next.len() > FEW_STEPS {
            steps.reserve_exact(next.len())?;
        }
        for step in next.pass_on() {
            meter.pace(steps.len())?;
            steps.push_owning(step, |step| owned_bytes(&step.item))?;
        }
        self.steps.reindex(indexed, |step| step.data.label.place(), meter)?;
        Ok(self.latest as Node..self.steps.len() as Node)
    }

    /// Keeps the steps from `first_kept` on, and the paths to them, to the `next` and to the best. A limit can stop
    /// it only before any step has moved, so that the path to the best stays whole.
    fn remove_dead_branches(
        &mut self,
        first_kept: usize,
        next: &mut [Step<T, A, L>],
        meter: &mut Meter,
    ) -> Result<()> {
        const DEAD: u32 = u32::MAX;
        const LIVE: u32 = 0;
        let steps = self.steps.records_mut();
        let mut numbers = List::filled(DEAD, steps.len(), meter)?;
        numbers[first_kept..].fill(LIVE);
        let numbered = steps.iter().enumerate().map(|(old, step)| (Some(old), step));
        let leaves = next.iter().chain(&self.best).map(|step| (None, step));
        for (count, (old, step)) in leaves.chain(numbered.rev()).enumerate() {
            meter.pace(count)?;
            if let Some((parent, _)) = step.data.parent
                && old.is_none_or(|old| numbers[old] == LIVE)
            {
                numbers[parent as usize] = LIVE;
            }
        }

        let protected = steps.len() - first_kept;
        (0..)
            .zip(numbers.iter_mut().filter(|it| **it == LIVE))
            .for_each(|(new, number)| *number = new);
        let mut is_live = numbers.iter().map(|&number| number != DEAD);
        steps.retain(|_| is_live.next() == Some(true));
        self.live = steps.len() - protected;
        for step in steps.iter_mut().chain(next).chain(&mut self.best) {
            step.data.parent.iter_mut().for_each(|(parent, _)| *parent = numbers[*parent as usize]);
        }
        Ok(())
    }

    /// The path to `end`. In place of an action that was dropped it takes the first between the same two steps that
    /// `fits`.
    pub(super) fn path_to(
        &self,
        space: &impl StateSpace<State = T, Action = A>,
        end: &Step<T, A, L>,
        fits: impl Fn(&Step<T, A, L>, &A, &Step<T, A, L>) -> bool,
        account: &mut (impl Account + ?Sized),
    ) -> Result<Path<T, A>> {
        let ancestry = || successors(Some(end), |it| Some(&self.steps[it.data.parent.as_ref()?.0]));
        let mut path = PathBuilder::new(ancestry().count() - 1, account.budget())?;
        for step in ancestry() {
            account.pace(path.len())?;
            let action = match &step.data.parent {
                Some((parent, None)) if const { needs_drop::<A>() } => {
                    let from = &self.steps[*parent];
                    let found = first_move(space, &from.item, account, |action, next| {
                        Ok((next == step.item && fits(from, &action, step)).then_some(action))
                    })?;
                    Some(found.ok_or_else(Error::unrepeatable)?)
                }
                parent => parent.as_ref().and_then(|(_, action)| action.clone()),
            };
            path.push(action, step.item.clone())?;
        }
        path.reverse();
        Ok(path.finish())
    }
}
