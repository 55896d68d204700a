//! Tests for the guarantees that engines rely on but cannot see.
//!
//! A wrong `rank` or a false `Undirected` gives a wrong answer, not an error. Put a line in your
//! tests for each trait that you implement. Each check looks at the `max_states` states nearest the
//! starts and returns how many it saw, or [`BrokenContract`](ErrorKind::BrokenContract) with a
//! message that names the offending states. It holds those states in memory, and gives
//! [`OutOfMemory`](ErrorKind::OutOfMemory) if they do not fit.
//!
//! ```
//! use state_space_search::{check, from_fn};
//!
//! let grid = from_fn((0, 0), |&(x, y): &(u64, u64)| [((x + 1) % 4, y), (x, (y + 1) % 4)]);
//! assert_eq!(check::successors(&grid, 1000), Ok(16));
//!
//! let error = check::rank(&grid.ranked(16, |&(x, y)| 3 * x + y), 1000).unwrap_err();
//! assert_eq!(error.to_string(), "(1, 0) and (0, 3) both have rank 3");
//! ```

use alloc::vec::Vec;
use core::fmt::Debug;
use core::hash::Hash;
use core::mem::needs_drop;

use hashbrown::{HashMap, HashSet};

use crate::space::contract::{fault_in_key, fault_in_key_bits, fault_in_rank};
use crate::space::each_move;
use crate::store::headroom;
#[cfg(feature = "serde")]
use crate::visited::compressed::copy_of;
use crate::visited::{DefaultHashBuilder, Dominance};
use crate::{
    Bfs, Cost, Dijkstra, Error, ErrorKind, Pack, Rank, Result, StateSpace, Symmetric, Undirected,
    Unrank, Weighted, from_weighted_fn,
};

type Set<T> = HashSet<T, DefaultHashBuilder>;
type Map<K, V> = HashMap<K, V, DefaultHashBuilder>;

/// Returns `BrokenContract` with this message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err(Error::broken(format_args!($($message)*)));
        }
    };
}

/// Calls `check` with the states nearest the starts, and counts them.
fn each_state<S: StateSpace>(
    space: &S,
    max_states: usize,
    mut check: impl FnMut(&S::State) -> Result<()>,
) -> Result<usize> {
    if max_states == 0 {
        return Err(Error::invalid("a check must look at one state or more"));
    }
    let mut visits = Bfs::new(space).into_iter().take(max_states);
    visits.try_fold(0, |count, visit| check(&visit?.state).map(|()| count + 1))
}

/// Fails unless a collection, which has tried to reserve a place, can take another `T`. The collections here
/// grow only through the three functions after this, so that no check aborts.
fn room_for<T>(is_reserved: bool) -> Result<()> {
    if !is_reserved {
        return Err(Error::out_of_memory());
    }
    if needs_drop::<T>() { headroom::keep(1, 0) } else { headroom::suspect(size_of::<T>()) }
}

fn push<T>(list: &mut Vec<T>, item: T) -> Result<()> {
    room_for::<T>(list.try_reserve(1).is_ok())?;
    list.push(item);
    Ok(())
}

fn add<T: Eq + Hash>(set: &mut Set<T>, item: T) -> Result<()> {
    room_for::<T>(set.try_reserve(1).is_ok())?;
    set.insert(item);
    Ok(())
}

/// The value that `key` was first given, which is `value` if it is new.
fn first<K: Eq + Hash, V>(map: &mut Map<K, V>, key: K, value: V) -> Result<&mut V> {
    room_for::<(K, V)>(map.try_reserve(1).is_ok())?;
    Ok(map.entry(key).or_insert(value))
}

fn set_of<T: Eq + Hash>(items: impl IntoIterator<Item = T>) -> Result<Set<T>> {
    let mut set = Set::default();
    items.into_iter().try_for_each(|item| add(&mut set, item))?;
    Ok(set)
}

fn next_states<S: StateSpace>(space: &S, state: &S::State) -> Result<Set<S::State>> {
    let mut all = Set::default();
    each_move(space, state, |_, next| add(&mut all, next))?;
    Ok(all)
}

/// Fails with a fault that `within` has reported, and names the state.
fn no_fault(fault: Option<Error>, state: &impl Debug) -> Result<()> {
    fault.map_or(Ok(()), |error| Err(Error::new(error.kind(), format_args!("{state:?}: {error}"))))
}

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

/// Checks that ranks are repeatable, distinct and below `rank_count`.
pub fn rank<S: Rank<State: Debug>>(space: &S, max_states: usize) -> Result<usize> {
    let (count, mut owners) = (space.rank_count(), Map::default());
    fault_in_rank(count).map_or(Ok(()), Err)?;
    each_state(space, max_states, |state| {
        let (rank, again) = (space.rank(state), space.rank(state));
        ensure!(rank == again, "{state:?} has rank {rank} at one call and {again} at the next");
        no_fault(fault_in_rank(rank).filter(|_| rank >= count), state)?;
        ensure!(rank < count, "{state:?} has rank {rank}, but `rank_count` is {count}");
        let owner = first(&mut owners, rank, state.clone())?;
        ensure!(owner == state, "{owner:?} and {state:?} both have rank {rank}");
        Ok(())
    })
}

/// Checks all that [`rank`] does, and that `unrank` gives each state back, with the same moves.
pub fn unrank<S: Unrank<State: Debug>>(space: &S, max_states: usize) -> Result<usize> {
    rank(space, max_states)?;
    each_state(space, max_states, |state| {
        let rank = space.rank(state);
        let back = space.unrank(rank);
        ensure!(back == *state, "{state:?} has rank {rank}, but `unrank` makes that {back:?}");
        copy_has_moves(space, state, &back, "`unrank`")
    })
}

/// Checks that keys are distinct and fit in `key_bits`, and that `unpack` gives each state back, with the
/// same moves.
pub fn pack<S: Pack<State: Debug>>(space: &S, max_states: usize) -> Result<usize> {
    let (bits, width, mut owners) = (space.key_bits(), 8 * size_of::<S::Key>(), Map::default());
    fault_in_key_bits(bits).map_or(Ok(()), Err)?;
    ensure!(bits as usize <= width, "`key_bits` is {bits}, but the key type has only {width}");
    each_state(space, max_states, |state| {
        let key = space.pack(state);
        let needed = u128::BITS - key.into().leading_zeros();
        no_fault(fault_in_key(key.into()).filter(|_| needed > bits), state)?;
        ensure!(needed <= bits, "{state:?} has a key of {needed} bits, but `key_bits` is {bits}");
        let owner = first(&mut owners, key, state.clone())?;
        ensure!(owner == state, "{owner:?} and {state:?} both have the key {key:?}");
        let back = space.unpack(key);
        ensure!(back == *state, "{state:?} has the key {key:?}, but `unpack` makes that {back:?}");
        copy_has_moves(space, state, &back, "`unpack`")
    })
}

/// Checks that states come back from `Serialize` and `Deserialize` equal and with the same moves, as
/// [`Compressed`](crate::visited::Compressed) and [`serialized`](StateSpace::serialized) need.
///
/// Needs the `serde` feature.
#[cfg(feature = "serde")]
pub fn compressed<S>(space: &S, max_states: usize) -> Result<usize>
where
    S: StateSpace<State: Debug + serde::Serialize + serde::de::DeserializeOwned>,
{
    each_state(space, max_states, |state| {
        let back = copy_of(state)?;
        ensure!(back == *state, "{state:?} comes back from its encoding as {back:?}");
        copy_has_moves(space, state, &back, "`Deserialize`")
    })
}

/// Checks that `goal` says the same of each state as of its copy from `Serialize` and `Deserialize`. It may also
/// be a property's test, a heuristic, or a tuple of several.
///
/// Needs the `serde` feature.
#[cfg(feature = "serde")]
pub fn compressed_goal<S, V: PartialEq + Debug>(
    space: &S,
    mut goal: impl FnMut(&S::State) -> V,
    max_states: usize,
) -> Result<usize>
where
    S: StateSpace<State: Debug + serde::Serialize + serde::de::DeserializeOwned>,
{
    each_state(space, max_states, |state| {
        let back = copy_of(state)?;
        let (real, copied) = (goal(state), goal(&back));
        ensure!(
            real == copied,
            "the verdict on {state:?} is {real:?}, but on its copy from `Deserialize`, {back:?}, it is {copied:?}"
        );
        Ok(())
    })
}

/// Fails if the moves read a field that `Eq` ignores, and that `source` has not given back.
fn copy_has_moves<S: StateSpace<State: Debug>>(
    space: &S,
    state: &S::State,
    copy: &S::State,
    source: &str,
) -> Result<()> {
    let (real, copied) = (next_states(space, state)?, next_states(space, copy)?);
    if let Some(odd) = real.symmetric_difference(&copied).next() {
        ensure!(
            false,
            "{state:?} comes back from {source} as {copy:?}, and only one of the two leads to {odd:?}"
        );
    }
    Ok(())
}

/// Checks that every move can be undone by one move.
pub fn undirected<S: Undirected<State: Debug>>(space: &S, max_states: usize) -> Result<usize> {
    each_state(space, max_states, |state| leads_back(space, space, state, "none leads back"))
}

/// Checks that `reversed` has the moves of `space` turned round, and no others, as
/// [`BidirectionalBfs::directed`](crate::BidirectionalBfs::directed) needs.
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

/// Checks that every cost is finite and not negative.
pub fn costs<S: Weighted<State: Debug, Cost: Debug>>(
    space: &S,
    max_states: usize,
) -> Result<usize> {
    each_state(space, max_states, |state| each_priced_move(space, state, |_, _| Ok(())))
}

/// Calls `visit` with the end and the cost of each move, which must be valid.
fn each_priced_move<S: Weighted<State: Debug, Cost: Debug>>(
    space: &S,
    from: &S::State,
    mut visit: impl FnMut(S::State, S::Cost) -> Result<()>,
) -> Result<()> {
    each_move(space, from, |action, to| {
        let cost = space.cost(from, &action, &to);
        ensure!(cost.is_valid(), "the move from {from:?} to {to:?} costs {cost:?}");
        visit(to, cost)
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
    let Dominance { key, is_as_good, .. } = set;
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
