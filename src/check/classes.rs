//! Checks that one state may stand for another: by symmetry, by a key or by dominance.

use alloc::vec::Vec;
use core::fmt::Debug;
use core::hash::Hash;

use super::collections::{Map, first, push, set_of};
use super::{each_priced_move, each_state, next_states};
use crate::visited::Dominance;
use crate::{Cost, Result, StateSpace, Symmetric, Weighted};

/// Checks that a canonical form is its own canonical form, and has moves to the same classes as the
/// states that it stands for.
pub fn symmetric<S: Symmetric<State: Debug>>(space: &S, max_states: usize) -> Result<usize> {
    each_state(space, max_states, |state| {
        let form = space.canonical(state);
        let again = space.canonical(&form);
        ensure!(again == form, "{state:?} has the canonical form {form:?}, whose own is {again:?}");
        same_moves(space, |state| space.canonical(state), state, &form)
    })
}

/// Checks that `goal` gives the same verdict on a state as on its canonical form.
pub fn symmetric_goal<S: Symmetric<State: Debug>>(
    space: &S,
    mut goal: impl FnMut(&S::State) -> bool,
    max_states: usize,
) -> Result<usize> {
    each_state(space, max_states, |state| same_verdict(&mut goal, state, &space.canonical(state)))
}

/// Checks that states with one key agree on the keys of their successors and on `goal`, as
/// [`ByKey`](crate::visited::ByKey) needs.
pub fn by_key<S: StateSpace<State: Debug>, K: Eq + Hash>(
    space: &S,
    key: impl Fn(&S::State) -> K,
    mut goal: impl FnMut(&S::State) -> bool,
    max_states: usize,
) -> Result<usize> {
    let mut owners = Map::default();
    each_state(space, max_states, |state| {
        let owner = first(&mut owners, key(state), state.clone())?;
        same_moves(space, &key, owner, state)?;
        same_verdict(&mut goal, owner, state)
    })
}

fn same_moves<S: StateSpace<State: Debug>, K: Eq + Hash>(
    space: &S,
    class: impl Fn(&S::State) -> K,
    a: &S::State,
    b: &S::State,
) -> Result<()> {
    for (one, other) in [(a, b), (b, a)] {
        let classes = set_of(next_states(space, other)?.iter().map(&class))?;
        for next in next_states(space, one)? {
            ensure!(
                classes.contains(&class(&next)),
                "{one:?} and {other:?} are taken for one state, but only the first leads to one like {next:?}"
            );
        }
    }
    Ok(())
}

fn same_verdict<T: Debug>(mut goal: impl FnMut(&T) -> bool, a: &T, b: &T) -> Result<()> {
    ensure!(goal(a) == goal(b), "{a:?} and {b:?} are taken for one state, but only one is a goal");
    Ok(())
}

/// Checks the promise of a [`Dominance`] set, on every pair of states with one key. `goal` may be a goal test, or
/// the score of a [`BranchAndBound`](crate::BranchAndBound). A space with no costs needs
/// [`weighted`](StateSpace::weighted) with a cost of 1.
///
/// The better state must be as good a goal. For each move of the worse, it or one of its successors that is no
/// dearer must be at least as good as where that move leads. No states may beat one another in a circle.
///
/// ```
/// use state_space_search::{check, from_fn, visited::Dominance};
///
/// // The gate at stage 2 lets only a load of at most 1 pass, so more is not always better.
/// let trip = from_fn((0, 0), |&(stage, load): &(u32, u32)| match stage {
///     0 | 1 => vec![(stage + 1, load), (stage + 1, load + 1)],
///     2 if load <= 1 => vec![(3, load)],
///     _ => vec![],
/// });
/// let more = Dominance::new(|state: &(u32, u32)| state.0, |a, b| a.1 >= b.1);
/// let error = check::dominance(&trip, &more, |state| state.0 == 3, 100).unwrap_err();
/// assert_eq!(
///     error.to_string(),
///     "(2, 2) is said to be at least as good as (2, 0), but cannot answer its move to (3, 0), which costs 1"
/// );
/// ```
pub fn dominance<S: Weighted<State: Debug, Cost: Debug>, K: Eq + Hash, Score: PartialOrd>(
    space: &S,
    set: &Dominance<S::State, K, impl Fn(&S::State) -> K, impl Fn(&S::State, &S::State) -> bool>,
    mut goal: impl FnMut(&S::State) -> Score,
    max_states: usize,
) -> Result<usize> {
    let (key, is_as_good) = (&set.lists.key, &set.lists.is_as_good);
    let covers = |a: &S::State, b: &S::State| a == b || key(a) == key(b) && is_as_good(a, b);
    let mut rivals = Map::default();
    let count = each_state(space, max_states, |state| {
        ensure!(is_as_good(state, state), "{state:?} is not at least as good as itself");
        // Staying put is an answer too.
        let mut moves = alloc::vec![(state.clone(), S::Cost::ZERO)];
        each_priced_move(space, state, |next, cost| push(&mut moves, (next, cost)))?;
        let (new, earlier) = ((state.clone(), moves), first(&mut rivals, key(state), Vec::new())?);
        let pairs = earlier.iter().flat_map(|old| [(old, &new), (&new, old)]);
        for ((a, answers), (b, moves)) in pairs.filter(|(a, b)| is_as_good(&a.0, &b.0)) {
            let claim = format_args!("{a:?} is said to be at least as good as {b:?}");
            ensure!(goal(a) >= goal(b), "{claim}, but is not as good a goal");
            for (next, cost) in moves {
                ensure!(
                    answers
                        .iter()
                        .any(|(to, paid)| !paid.clearly_exceeds(*cost) && covers(to, next)),
                    "{claim}, but cannot answer its move to {next:?}, which costs {cost:?}"
                );
            }
        }
        push(earlier, new)
    })?;
    // In a transitive relation, a state is as good as more states than one that it beats. A circle cannot be so.
    for rivals in rivals.values() {
        let (states, mut counts) = (rivals.iter().map(|it| &it.0), Vec::new());
        for a in states.clone() {
            push(&mut counts, (a, states.clone().filter(|b| is_as_good(a, b)).count()))?;
        }
        let pairs = counts.iter().flat_map(|a| counts.iter().map(move |b| (a, b)));
        for (&(a, _), &(b, _)) in
            pairs.filter(|(a, b)| a.1 <= b.1 && is_as_good(a.0, b.0) && !is_as_good(b.0, a.0))
        {
            for c in states.clone().filter(|c| is_as_good(b, c)) {
                ensure!(
                    is_as_good(a, c),
                    "{a:?} is at least as good as {b:?}, and that as {c:?}, but the first is not as good as the last"
                );
            }
        }
    }
    Ok(count)
}
