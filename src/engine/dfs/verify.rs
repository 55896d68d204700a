//! Feeding a [`Tracker`] from the depth-first loop.

use core::convert::identity;

use super::branch::CurrentBranch;
use super::search::DfsSearch;
use crate::answer::Path;
use crate::engine::question::{Halt, Question, found};
use crate::engine::verify::{Evidence, MoveProperties, Properties, Tracker, Verification};
use crate::error::{ErrorKind, Result};
use crate::space::StateSpace;
use crate::store::Budget;
use crate::visited::VisitedSet;

/// The search moves on from a witness, so the path to it is copied at once.
type BranchTracker<'p, T, A> = Tracker<'p, T, A, Result<Path<T, A>>>;

pub(super) fn verify<'p, S: StateSpace, F>(
    mut question: Question<S, impl VisitedSet<S>>,
    properties: &Properties<'p, S::State, F, impl MoveProperties<'p, S::State, S::Action>>,
) -> Result<Verification<S::State, S::Action>> {
    let mut tracker = Tracker::new(question.space, properties)?;
    properties.refuse_liveness()?;
    let outcome = match found(search(question.reborrow(), &mut tracker)) {
        // The report says what a lossy set may have hidden.
        Err(error) if error.kind() == ErrorKind::Inconclusive && !question.set.is_exact() => {
            Ok(None)
        }
        outcome => outcome,
    };

    let Question { space, set, meter, .. } = question;
    let fits = meter.release_set(set);
    let coverage = tracker.coverage(outcome.and(fits).map(|()| None), meter).with_set(set, meter);
    tracker.begin_report(&coverage, meter)?;
    tracker.traces(|_, path| path.map(Evidence::Trace))?.report(space, coverage, meter)
}

#[inline(never)]
fn search<S: StateSpace>(
    mut question: Question<S, impl VisitedSet<S>>,
    tracker: &mut BranchTracker<S::State, S::Action>,
) -> Result<(), Halt> {
    let (mut search, mut next) = (DfsSearch::new(question.reborrow())?, None);
    let (space, mut branch) = (question.space, CurrentBranch::new(&question.meter.budget));
    while search.finds_next(question.reborrow(), &mut next)?
        && let Some(latest) = next.take()
    {
        // No limit may lose a counter-example.
        let path = || branch.path_to(space, &latest, &mut Budget::default());
        tracker.new_state(&latest.state, path)?;
        tracker.watch(space, &latest.state, path, |_, moves| {
            Ok(search.expand_by(moves, question.reborrow(), &latest, identity, &mut next)?)
        })?;
        branch.enter(latest)?;
    }
    Ok(())
}
