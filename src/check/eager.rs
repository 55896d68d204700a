//! The check of what `eager` is promised.
//!
//! What the reduction needs is *confluence*: where a harmless move and another leave one state, the two ways meet again after
//! at most one more move each. Whatever can be reached without the harmless move can then be reached after it, and no later.

use alloc::vec::Vec;
use core::fmt::Debug;

use super::collections::{Map, Set, add, first, push};
use super::{each_state, next_states};
use crate::space::each_move;
use crate::{Eager, Result, StateSpace};

/// Checks the promise of [`eager`](StateSpace::eager), on the `max_states` states nearest the starts, whether the reduction keeps
/// them or not. `observe` gives all that the goal and the properties look at.
///
/// A broken promise often shows only deep in a run. So check a model that is small enough for the result to be below `max_states`.
///
/// ```
/// use state_space_search::{StateSpace, check, from_moves};
///
/// // To double a number and to add one to it do not commute.
/// let numbers = from_moves((1, true, true), |&(n, may_double, may_add), emit| {
///     may_double.then(|| emit("double", (2 * n, false, may_add)));
///     may_add.then(|| emit("add", (n + 1, may_double, false)));
/// });
/// let error = check::eager(&numbers.eager(|_, &name, _| name == "add"), |_| (), 100).unwrap_err();
/// assert_eq!(
///     error.to_string(),
///     "from (1, true, true), the harmless move \"add\" leads to (2, true, false) and \"double\" to (2, false, true), \
///      but no state follows both; one move disables the other, or their order matters"
/// );
/// ```
pub fn eager<S, F, V>(
    reduced: &Eager<S, F>,
    mut observe: impl FnMut(&S::State) -> V,
    max_states: usize,
) -> Result<usize>
where
    S: StateSpace<State: Debug, Action: Debug>,
    F: Fn(&S::State, &S::Action, &S::State) -> bool,
    V: PartialEq + Debug,
{
    // A harmless move that was put off is the same move, even where the closure no longer says so.
    // The moves of as many states again are followed up.
    let mut put_off = Map::<S::State, Set<S::State>>::default();
    each_state(&reduced.space, max_states, |state| {
        let mut due = moves_of(reduced, state)?;
        due.retain(|step| step.is_declared);
        while let Some(harmless) = due.pop() {
            let Step { from, action, to, .. } = &harmless;
            let (before, after) = (observe(from), observe(to));
            ensure!(
                before == after,
                "the harmless move {action:?} from {from:?} to {to:?} changes what is observed, from {before:?} to {after:?}"
            );
            for other in moves_of(reduced, from)? {
                if let Some(later) = undeclared_sequel(reduced, &harmless, &other, &mut observe)?
                    && (put_off.len() < max_states || put_off.contains_key(&later.from))
                    && let ends = first(&mut put_off, later.from.clone(), Set::default())?
                    && !ends.contains(&later.to)
                {
                    add(ends, later.to.clone())?;
                    push(&mut due, later)?;
                }
            }
        }
        Ok(())
    })
}

struct Step<S: StateSpace> {
    from: S::State,
    action: S::Action,
    to: S::State,
    /// Whether the closure calls it harmless.
    is_declared: bool,
}

fn moves_of<S: StateSpace>(
    reduced: &Eager<S, impl Fn(&S::State, &S::Action, &S::State) -> bool>,
    from: &S::State,
) -> Result<Vec<Step<S>>> {
    let mut steps = Vec::new();
    each_move(&reduced.space, from, |action, to| {
        let is_declared = (reduced.is_harmless)(from, &action, &to);
        push(&mut steps, Step { from: from.clone(), action, to, is_declared })
    })?;
    Ok(steps)
}

/// Fails unless the ways of two moves out of one state meet again. If that takes a move after `other` which is not
/// declared harmless, it gives that move.
fn undeclared_sequel<S: StateSpace<State: Debug, Action: Debug>, V: PartialEq>(
    reduced: &Eager<S, impl Fn(&S::State, &S::Action, &S::State) -> bool>,
    harmless: &Step<S>,
    other: &Step<S>,
    mut observe: impl FnMut(&S::State) -> V,
) -> Result<Option<Step<S>>> {
    let mut meetings = next_states(&reduced.space, &harmless.to)?;
    add(&mut meetings, harmless.to.clone())?;
    if meetings.contains(&other.to) {
        return Ok(None);
    }
    let mut sequels = moves_of(reduced, &other.to)?;
    sequels.retain(|step| meetings.contains(&step.to));
    ensure!(
        !sequels.is_empty(),
        "from {:?}, the harmless move {:?} leads to {:?} and {:?} to {:?}, but no state follows both; \
         one move disables the other, or their order matters",
        harmless.from,
        harmless.action,
        harmless.to,
        other.action,
        other.to
    );
    if sequels.iter().any(|step| step.is_declared) {
        return Ok(None);
    }
    let observed = observe(&other.to);
    Ok(sequels.into_iter().min_by_key(|step| observe(&step.to) != observed))
}
