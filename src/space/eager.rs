//! Partial-order reduction as an adaptor: a state that has a harmless move makes that move alone.
//!
//! Such moves may form a loop, round which the other moves would be put off for ever (the *ignoring problem*). An engine
//! usually notices that on its stack. An adaptor has no memory, so here the choice of move depends on the state alone. The
//! chosen moves then form chains, and on each loop of them the state with the least hash keeps all its moves.

use alloc::vec::Vec;
use core::fmt;
use core::hash::Hash;

use super::adaptors::forward;
use super::state_space::to_the_end;
use super::{Catching, Pack, Rank, StateSpace, Unrank, Weighted};
use crate::error::{Error, Result};
use crate::store::{brief_debug, strong_hash};

/// No limit can stop the work done here, so a state keeps all its moves if it has more than this many, or if so long a chain
/// shows no end. To keep them all is always right.
const PATIENCE: usize = 1 << 14;

/// The space that [`eager`](StateSpace::eager) makes.
#[derive(Clone, Copy)]
#[must_use]
pub struct Eager<S, F> {
    pub(crate) space: S,
    pub(crate) is_harmless: F,
}

// What is left of the moves cannot be undone, and the choice of one is not the same in alike states.
forward!(
    [S: StateSpace, F: Fn(&S::State, &S::Action, &S::State) -> bool]
    Eager<S, F> => (space): Rank, Unrank, Pack, Weighted
);

brief_debug!([S: fmt::Debug, F] Eager<S, F>, "space": space);

/// A harmless move.
struct EagerMove<S: StateSpace> {
    action: S::Action,
    to: S::State,
    hash: u64,
}

/// What a look at the moves of one state has shown.
enum Choice<S: StateSpace> {
    One(EagerMove<S>),
    NoneIsHarmless,
    /// They are too many, or two that lead to different states have the least hash.
    Unclear,
}

/// A search on disk or on a cluster must make the same choices in every process and release.
fn lasting_hash(state: &impl Hash) -> u64 {
    strong_hash(state, 0)
}

impl<S: StateSpace, F: Fn(&S::State, &S::Action, &S::State) -> bool> Eager<S, F> {
    /// Chooses the harmless move whose target has the least hash. Until it meets one, it gives the others to `pass_over`.
    fn choose(
        &self,
        space: &impl StateSpace<State = S::State, Action = S::Action>,
        from: &S::State,
        mut pass_over: impl FnMut(S::Action, S::State),
    ) -> Result<Choice<S>> {
        let (mut best, mut is_tied, mut count) = (None::<EagerMove<S>>, false, 0);
        space.successors_while(from, |action, to| {
            count += 1;
            if count > PATIENCE {
                return false;
            }
            if (self.is_harmless)(from, &action, &to) {
                let hash = lasting_hash(&to);
                match &best {
                    Some(best) if hash > best.hash => {}
                    Some(best) if hash == best.hash => is_tied |= to != best.to,
                    _ => (best, is_tied) = (Some(EagerMove { action, to, hash }), false),
                }
            } else if best.is_none() {
                pass_over(action, to);
            }
            true
        })?;
        if is_tied || count > PATIENCE {
            return Ok(Choice::Unclear);
        }
        Ok(best.map_or(Choice::NoneIsHarmless, Choice::One))
    }

    /// Whether `from` may have the least hash on a loop of chosen moves, of which `first` is its own.
    ///
    /// The chain nearly always falls below that hash within a few steps. It may also run into a loop further on, which
    /// Brent's method notices: a mark is left behind at each power of two.
    fn may_lead_a_loop(&self, from: &S::State, first: &EagerMove<S>) -> bool {
        let own = lasting_hash(from);
        if first.hash <= own {
            return first.hash == own;
        }
        // A state that fails ends the chain. The search will come to it, and have the right trace for the failure.
        let space = Catching { space: &self.space, is_on: true };
        let (mut at, mut mark) = (first.to.clone(), None);
        for step in 1..PATIENCE {
            let Ok(Choice::One(next)) = self.choose(&space, &at, |_, _| {}) else { return false };
            if next.hash <= own || mark.as_ref() == Some(&next.to) {
                return next.hash == own;
            }
            let left = core::mem::replace(&mut at, next.to);
            if step.is_power_of_two() {
                mark = Some(left);
            }
        }
        true
    }
}

impl<S: StateSpace, F: Fn(&S::State, &S::Action, &S::State) -> bool> StateSpace for Eager<S, F> {
    type State = S::State;
    type Action = S::Action;

    fn starts(&self) -> impl IntoIterator<Item = S::State> {
        self.space.starts()
    }

    fn successors(&self, from: &S::State, emit: impl FnMut(S::Action, S::State)) {
        if let Err(error) = self.try_successors(from, emit) {
            super::closures::failure_was_not_forwarded(&error);
        }
    }

    fn try_successors(&self, from: &S::State, emit: impl FnMut(S::Action, S::State)) -> Result<()> {
        self.successors_while(from, to_the_end(emit))
    }

    fn successors_while(
        &self,
        from: &S::State,
        mut emit: impl FnMut(S::Action, S::State) -> bool,
    ) -> Result<()> {
        let (mut others, mut has_room) = (Vec::new(), true);
        let choice = self.choose(&self.space, from, |action, to| {
            has_room = has_room && others.try_reserve(1).is_ok();
            if has_room {
                others.push((action, to));
            }
        })?;
        match choice {
            Choice::One(only) if !self.may_lead_a_loop(from, &only) => {
                emit(only.action, only.to);
            }
            Choice::NoneIsHarmless if !has_room => return Err(Error::out_of_memory()),
            Choice::NoneIsHarmless => _ = others.into_iter().all(|(action, to)| emit(action, to)),
            Choice::One(_) | Choice::Unclear => self.space.successors_while(from, emit)?,
        }
        Ok(())
    }

    fn is_reduced(&self) -> bool {
        true
    }
}
