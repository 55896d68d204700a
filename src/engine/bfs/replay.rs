//! Turning the tags of a trail back into moves.

use alloc::vec::Vec;

use super::sweep::Harvest;
use super::trail::tag;
use crate::answer::Path;
use crate::engine::support::control::Starts;
use crate::error::{Error, Result};
use crate::space::{StateSpace, each_move};
use crate::store::{Budget, DefaultHashBuilder};

/// The path to the goal in `harvest`.
///
/// Nearly always one successor has the wanted tag. When several do, the others wait their turn in
/// case the first leads nowhere, and only a walk that ends in the goal itself is accepted. Dead ends
/// are remembered, so even a hash that tells no states apart cannot make this exponential.
#[inline]
pub(super) fn replay<S: StateSpace>(
    space: &S,
    starts: &Starts<S::State>,
    harvest: &mut Harvest<S::State>,
) -> Result<Path<S::State, S::Action>> {
    let (goal, parent) = harvest.found.take().ok_or_else(Error::unrepeatable)?;
    let tags = harvest.trail.tags_back_from(parent)?;
    let moves = tags.len();
    let fits = |depth: usize, state: &S::State| match moves - depth {
        0 => *state == goal,
        left => tag(state) == tags[left - 1],
    };

    let budget = &mut Budget::default();
    let (mut states, mut actions) = Path::<S::State, S::Action>::room_for(moves, budget)?;
    let mut waiting = Vec::new();
    let mut dead_ends = hashbrown::HashSet::<(usize, S::State), DefaultHashBuilder>::default();

    while states.len() <= moves {
        let depth = states.len();
        let mut chosen = None;
        let mut consider = |action, state| match chosen {
            _ if !fits(depth, &state) => Ok(()),
            None => {
                chosen = Some((depth, action, state));
                Ok(())
            }
            Some((_, _, ref first)) if *first == state => Ok(()),
            Some(_) => budget.push(&mut waiting, (depth, action, state)),
        };
        match states.last() {
            None => starts.each(space, |start| consider(None, start))?,
            Some(last) if dead_ends.contains(&(depth - 1, last.clone())) => {}
            Some(last) => each_move(space, last, |action, next| consider(Some(action), next))?,
        }
        let (depth, action, state) =
            chosen.or_else(|| waiting.pop()).ok_or_else(Error::unrepeatable)?;
        while states.len() > depth
            && let Some(abandoned) = states.pop()
        {
            let entry = (states.len(), abandoned);
            dead_ends.insert(entry);
            actions.pop();
        }
        states.push(state);
        actions.extend(action);
    }
    Ok(Path::unweighted(states, actions))
}
