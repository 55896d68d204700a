//! Checks of costs, and of the heuristics that estimate them.

use alloc::vec::Vec;
use core::fmt::Debug;

use super::collections::{Map, Set, add, first, push};
use super::{each_priced_move, each_state};
use crate::{
    Bfs, Cost, Dijkstra, Error, ErrorKind, Result, StateSpace, Weighted, from_weighted_fn,
};

/// Checks that every cost is finite and not negative, as every engine but [`BellmanFord`](crate::BellmanFord) needs.
pub fn costs<S: Weighted<State: Debug, Cost: Debug>>(
    space: &S,
    max_states: usize,
) -> Result<usize> {
    each_state(space, max_states, |state| each_priced_move(space, state, |_, _| Ok(())))
}

/// Checks that `heuristic` is never above the cost of a path to a goal, among the states looked at.
/// Rounding errors of floats are forgiven. An [infinite](Cost::is_infinite) estimate marks a dead end,
/// and is wrong only if a goal can be reached from there.
///
/// If those states hold no goal there is nothing to compare with, and the result is
/// [`Inconclusive`](ErrorKind::Inconclusive). [`consistent`] needs no goal.
pub fn admissible<S: Weighted<State: Debug, Cost: Debug>>(
    space: &S,
    mut heuristic: impl FnMut(&S::State) -> S::Cost,
    mut goal: impl FnMut(&S::State) -> bool,
    max_states: usize,
) -> Result<usize> {
    dead_ends(space, &mut heuristic, &mut goal, max_states)?;
    let (mut ways_in, mut goals) = (Map::default(), Vec::new());
    let count = each_state(space, max_states, |state| {
        if goal(state) {
            push(&mut goals, state.clone())?;
        }
        each_priced_move(space, state, |next, cost| {
            push(first(&mut ways_in, next, Vec::new())?, (state.clone(), cost))
        })
    })?;
    let Some(start) = goals.first().cloned() else {
        let message = format_args!("none of the {count} states looked at is a goal; look at more");
        return Err(Error::new(ErrorKind::Inconclusive, message));
    };
    let backwards =
        from_weighted_fn(start, |state| ways_in.get(state).into_iter().flatten().cloned());
    for visit in Dijkstra::new(&backwards).starts(goals) {
        let (state, cost) = match visit {
            // No finite estimate can exceed what is left.
            Err(error) if error.kind() == ErrorKind::CostOverflow => break,
            visit => visit.map(|visit| (visit.state, visit.cost))?,
        };
        let estimate = heuristic(&state);
        ensure!(
            !estimate.clearly_exceeds(cost),
            "the estimate for {state:?} is {estimate:?}, but a goal is only {cost:?} away"
        );
    }
    Ok(count)
}

/// Checks that `heuristic` is zero at a goal and never falls by more than a move costs. That makes it
/// admissible, and A* then expands no state twice. Rounding errors of floats are forgiven.
///
/// An [infinite](Cost::is_infinite) estimate marks a dead end, whose moves no search takes. It is wrong
/// only if a goal can be reached from there, among the states looked at.
pub fn consistent<S: Weighted<State: Debug, Cost: Debug>>(
    space: &S,
    mut heuristic: impl FnMut(&S::State) -> S::Cost,
    mut goal: impl FnMut(&S::State) -> bool,
    max_states: usize,
) -> Result<usize> {
    dead_ends(space, &mut heuristic, &mut goal, max_states)?;
    each_state(space, max_states, |state| {
        let Some(here) = estimate(&mut heuristic, state)? else { return Ok(()) };
        ensure!(
            here == S::Cost::ZERO || !goal(state),
            "{state:?} is a goal, but its estimate is {here:?}"
        );
        each_priced_move(space, state, |next, cost| {
            let Some(there) = estimate(&mut heuristic, &next)? else { return Ok(()) };
            ensure!(
                cost.checked_add(there).is_none_or(|sum| !here.clearly_exceeds(sum)),
                "the estimate falls from {here:?} at {state:?} to {there:?} at {next:?}, on a move that costs {cost:?}"
            );
            Ok(())
        })
    })
}

/// The estimate for `state`, or `None` for a dead end.
fn estimate<T: Debug, C: Cost + Debug>(
    mut heuristic: impl FnMut(&T) -> C,
    state: &T,
) -> Result<Option<C>> {
    let estimate = heuristic(state);
    ensure!(
        estimate.is_valid() || estimate.is_infinite(),
        "the estimate for {state:?} is {estimate:?}"
    );
    Ok(Some(estimate).filter(|estimate| !estimate.is_infinite()))
}

/// Checks that no path among the states looked at leads from a dead end to a goal. Costs play no part,
/// so a path whose cost overflows counts too.
fn dead_ends<S: Weighted<State: Debug, Cost: Debug>>(
    space: &S,
    mut heuristic: impl FnMut(&S::State) -> S::Cost,
    goal: impl FnMut(&S::State) -> bool,
    max_states: usize,
) -> Result<()> {
    let (mut seen, mut dead_ends) = (Set::default(), Vec::new());
    each_state(space, max_states, |state| {
        if estimate(&mut heuristic, state)?.is_none() {
            push(&mut dead_ends, state.clone())?;
        }
        add(&mut seen, state.clone())
    })?;
    let looked_at = space.filter_moves(|_, _, to| seen.contains(to));
    if !dead_ends.is_empty()
        && let Some(path) = Bfs::new(&looked_at).starts(dead_ends).find(goal)?
    {
        let (state, goal) = (path.start(), path.end());
        ensure!(false, "the estimate for {state:?} is infinite, but it leads to the goal {goal:?}");
    }
    Ok(())
}
