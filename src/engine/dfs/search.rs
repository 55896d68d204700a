//! Depth-first search over a visited set, one state at a time.
//!
//! The caller takes a new state with [`finds_next`](DfsSearch::finds_next), and then may [`expand`](DfsSearch::expand)
//! it. The first new successor is the next state, so a dive never touches the stack. The others enter the set only when
//! their turn comes, which is what makes the order depth-first. So a state may wait on the stack several times, but is
//! not put there once the set [knows](VisitedSet::knows) it.
//!
//! The next state is the caller's variable, and the questions take their terms apart. Both let the compiler keep more in
//! registers.

use alloc::vec::Vec;
use core::hash::Hash;

use super::branch::CurrentBranch;
use super::untried::{UntriedMove, UntriedMoves};
use crate::answer::Path;
use crate::engine::question::{Meter, Question, Starts};
use crate::error::{Error, ErrorKind, Result};
use crate::space::StateSpace;
use crate::store::{Account, Budget, List, owned_bytes};
use crate::visited::{VisitedSet, conclusive, lists_all};

/// A path to the first state that passes `goal`.
#[inline(never)]
pub(super) fn find<S: StateSpace>(
    space: &S,
    set: &mut impl VisitedSet<S>,
    starts: &Starts<S::State>,
    meter: &mut Meter,
    mut goal: impl FnMut(&S::State) -> bool,
) -> Result<Option<Path<S::State, S::Action>>> {
    let mut question = Question { space, set, starts, meter };
    let (mut search, mut next) = (DfsSearch::new(question.reborrow())?, None);
    let mut branch = CurrentBranch::new(&question.meter.budget);
    while search.finds_next(question.reborrow(), &mut next)?
        && let Some(latest) = next.take()
    {
        if goal(&latest.state) {
            drop(search);
            return branch.into_path(question.space, latest, question.meter).map(Some);
        }
        // Unlike `identity`, a closure has a type for each goal. The space's loop over its moves then has one caller, and is inlined.
        search.expand(question.reborrow(), &latest, |action| action, &mut next)?;
        branch.enter(latest)?;
    }
    Ok(None)
}

#[inline(never)]
pub(super) fn reachable<S: StateSpace>(
    space: &S,
    set: &mut impl VisitedSet<S>,
    starts: &Starts<S::State>,
    meter: &mut Meter,
) -> Result<Vec<S::State>> {
    lists_all(set)?;
    let mut question = Question { space, set, starts, meter };
    let (mut search, mut next) = (DfsSearch::new(question.reborrow())?, None);
    let mut states = List::new(&question.meter.budget);
    while search.finds_next(question.reborrow(), &mut next)?
        && let Some(latest) = next.take()
    {
        search.expand(question.reborrow(), &latest, drop, &mut next)?;
        states.push_owning(latest.state, owned_bytes)?;
    }
    Ok(states.into_vec())
}

/// A new state at some depth. It has the label of the move to it, unless it is a start or that was dropped.
pub(super) type Arrival<T, L> = UntriedMove<T, Option<L>, usize>;

/// `L` is what the question keeps of an action. Both stacks have the next state to try on top.
pub(super) struct DfsSearch<T, L> {
    starts: List<T>,
    /// A depth of four bytes makes the moves of many spaces a third smaller.
    untried: UntriedMoves<T, L, u32>,
}

impl<T, L> Default for DfsSearch<T, L> {
    fn default() -> Self {
        Self { starts: List::default(), untried: UntriedMoves::new(Budget::UNCOUNTED) }
    }
}

impl<T: Clone + Eq + Hash, L> DfsSearch<T, L> {
    /// Empties the set, and makes the starts the states to try.
    pub(super) fn new<S: StateSpace<State = T>>(
        Question { space, set, starts, meter }: Question<S, impl VisitedSet<S>>,
    ) -> Result<Self> {
        meter.reset_set(space, set)?;
        let mut given = List::new(&meter.budget);
        starts.each(space, |start| {
            meter.tick()?;
            given.push_owning(start, owned_bytes)
        })?;
        given.reverse();
        Ok(Self { starts: given, untried: UntriedMoves::new(&meter.budget) })
    }

    /// Counts the next new state in pre-order, and tells whether there is one. It is put in `next`, unless the latest
    /// expansion has done so.
    #[inline(always)]
    pub(super) fn finds_next<S: StateSpace<State = T>>(
        &mut self,
        mut question: Question<S, impl VisitedSet<S>>,
        next: &mut Option<Arrival<T, L>>,
    ) -> Result<bool> {
        if next.is_none() {
            self.backtrack(question.reborrow(), next)?;
        }
        let (Some(next), Question { set, meter, .. }) = (next, question) else { return Ok(false) };
        meter.count_state_in(set)?;
        if next.depth > meter.stats.depth {
            meter.stats.depth = next.depth;
        }
        Ok(true)
    }

    /// Takes states off the stacks until the set calls one new.
    #[inline(always)]
    fn backtrack<S: StateSpace<State = T>>(
        &mut self,
        Question { space, set, meter, .. }: Question<S, impl VisitedSet<S>>,
        next: &mut Option<Arrival<T, L>>,
    ) -> Result<()> {
        let mut known = 0;
        while let Some(untried) = self.pop() {
            if set.insert(space, &untried.state)? {
                *next = Some(untried);
                return Ok(());
            }
            meter.pace(known)?;
            known += 1;
        }
        if meter.stats.states == 0 {
            return Err(Error::start_refused());
        }
        conclusive(set)
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<Arrival<T, L>> {
        Some(match self.untried.pop() {
            Some(UntriedMove { action, state, depth }) => {
                Arrival { action, state, depth: depth as usize }
            }
            None => Arrival { action: None, state: self.starts.pop()?, depth: 0 },
        })
    }

    /// Puts the first new successor of the latest state in the set and in `next`, and stacks those after it.
    #[inline(always)]
    pub(super) fn expand<S: StateSpace<State = T>>(
        &mut self,
        question: Question<S, impl VisitedSet<S>>,
        latest: &Arrival<T, L>,
        label_of: impl Fn(S::Action) -> L,
        next: &mut Option<Arrival<T, L>>,
    ) -> Result<()> {
        self.expand_by(question.space, question, latest, label_of, next)
    }

    /// As [`expand`](Self::expand), with the moves that `moves` gives in place of the space.
    #[inline(always)]
    pub(super) fn expand_by<S: StateSpace<State = T>>(
        &mut self,
        moves: &impl StateSpace<State = T, Action = S::Action>,
        Question { space, set, meter, .. }: Question<S, impl VisitedSet<S>>,
        latest: &Arrival<T, L>,
        label_of: impl Fn(S::Action) -> L,
        next: &mut Option<Arrival<T, L>>,
    ) -> Result<()> {
        meter.count_expansion()?;
        let (older, depth) = (self.untried.len(), latest.depth + 1);
        meter.each_uncounted_move(
            moves,
            &latest.state,
            #[inline(always)]
            |_, action, state| -> Result<()> {
                if next.is_none() {
                    if set.insert(space, &state)? {
                        let first = UntriedMove { action: label_of(action), state, depth };
                        *next = Some(self.untried.within_quota(first));
                    }
                } else if !set.knows(space, &state) {
                    let depth = u32::try_from(depth).map_err(|_| too_deep())?;
                    let later = UntriedMove { action: label_of(action), state, depth };
                    self.untried.push(later, owned_bytes)?;
                }
                Ok(())
            },
        )?;
        if self.untried.len() > older + 1 {
            self.untried.reverse_above(older);
        }
        Ok(())
    }
}

#[cold]
fn too_deep() -> Error {
    Error::new(ErrorKind::StateLimit, "a depth-first search cannot branch beyond 4.2 billion moves")
}
