//! Checks of the moves themselves: that they are repeatable, and that they lead back.

use alloc::vec::Vec;
use core::fmt::Debug;
use core::hash::Hash;

use super::collections::{push, set_of};
use super::{each_state, next_states};
use crate::{Result, StateSpace, Undirected};

/// Checks that `starts` and `successors` give the same states at each call, in whatever order, and
/// that equal states have equal hashes.
pub fn successors<S: StateSpace<State: Debug>>(space: &S, max_states: usize) -> Result<usize> {
    let starts = || set_of(space.starts());
    if let Some(odd) = starts()?.symmetric_difference(&starts()?).next() {
        ensure!(false, "{odd:?} is a start at one call of `starts` but not at another");
    }
    let mut first_calls = Vec::new();
    let count = each_state(space, max_states, |state| {
        push(&mut first_calls, (state.clone(), next_states(space, state)?))
    })?;
    // In another order, to bring out successors that depend on what was asked before.
    for (state, first) in first_calls.iter().rev().chain(&first_calls) {
        if let Some(odd) = first.symmetric_difference(&next_states(space, state)?).next() {
            ensure!(
                false,
                "{odd:?} follows {state:?} at one call of `successors` but not at another, \
                 or its `Hash` disagrees with its `Eq`"
            );
        }
    }
    Ok(count)
}

/// Checks that every move can be undone by one move.
pub fn undirected<S: Undirected<State: Debug>>(space: &S, max_states: usize) -> Result<usize> {
    each_state(space, max_states, |state| leads_back(space, space, state, "none leads back"))
}

/// Checks that `reversed` has the moves of `space` turned round, and no others, as
/// [`BidirectionalBfs::directed`](crate::BidirectionalBfs::directed) needs. It does not compare costs.
pub fn reversed<S: StateSpace<State: Debug>>(
    space: &S,
    reversed: &impl StateSpace<State = S::State>,
    max_states: usize,
) -> Result<usize> {
    each_state(space, max_states, |state| {
        leads_back(space, reversed, state, "none of the reversed space leads back")?;
        leads_back(reversed, space, state, "only in the reversed space")
    })
}

fn leads_back<T: Eq + Hash + Debug>(
    out: &impl StateSpace<State = T>,
    back: &impl StateSpace<State = T>,
    state: &T,
    fault: &str,
) -> Result<()> {
    for next in next_states(out, state)? {
        ensure!(
            next_states(back, &next)?.contains(state),
            "a move leads from {state:?} to {next:?}, but {fault}"
        );
    }
    Ok(())
}
