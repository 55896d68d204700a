//! Checks of what a state is turned into, a hash, a rank, a key or an encoding, and of the copy that comes back.

use core::fmt::Debug;

use super::collections::{Map, first};
use super::{each_state, next_states};
use crate::space::contract::{fault_in_key, fault_in_key_bits, fault_in_rank};
use crate::store::strong_hash;
#[cfg(feature = "serde")]
use crate::visited::compressed::copy_of;
use crate::{Error, Pack, Rank, Result, StateSpace, Unrank};

/// Checks that unequal states feed a hasher different bytes, as [`Fingerprints`](crate::visited::Fingerprints) and
/// [`Bloom`](crate::visited::Bloom) need. A `Hash` that leaves a field out makes them lose states, whatever odds they give.
///
/// ```
/// use std::hash::{Hash, Hasher};
/// use state_space_search::{check, from_fn};
///
/// #[derive(Clone, Debug, PartialEq, Eq)]
/// struct Node {
///     term: u8,
///     has_voted: bool,
/// }
///
/// impl Hash for Node {
///     fn hash<H: Hasher>(&self, hasher: &mut H) {
///         self.term.hash(hasher);
///     }
/// }
///
/// let node = from_fn(Node { term: 0, has_voted: false }, |now| [Node { has_voted: true, ..*now }]);
/// let error = check::hash(&node, 1000).unwrap_err();
/// assert!(error.to_string().starts_with("Node { term: 0, has_voted: false } and Node { term: 0, has_voted: true }"));
/// ```
pub fn hash<S: StateSpace<State: Debug>>(space: &S, max_states: usize) -> Result<usize> {
    let mut owners = Map::default();
    each_state(space, max_states, |state| {
        // Different bytes do not agree in 128 bits by chance.
        let owner = first(&mut owners, [0, 1].map(|seed| strong_hash(state, seed)), state.clone())?;
        ensure!(
            owner == state,
            "{owner:?} and {state:?} are not equal, but feed a hasher the same bytes; \
             `Hash` must write every field that `Eq` compares, and the length of each list"
        );
        Ok(())
    })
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

/// Fails with a fault that `within` has reported, and names the state.
fn no_fault(fault: Option<Error>, state: &impl Debug) -> Result<()> {
    fault.map_or(Ok(()), |error| Err(Error::new(error.kind(), format_args!("{state:?}: {error}"))))
}
