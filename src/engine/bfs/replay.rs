//! Turning the tags of a trail back into moves.
//!
//! This code depends only on the types of states and actions, so searches share it.

use alloc::vec::Vec;
use core::hash::Hash;
use core::marker::PhantomData;

use super::erased::{AnySet, AnySpace};
use super::goal::{Origin, Witness};
use super::trail::{Tags, Trail, tag};
use crate::answer::Path;
use crate::engine::support::control::Steps;
use crate::engine::support::halt::{Halt, found};
use crate::engine::support::meter::Meter;
use crate::error::{Error, Result};
use crate::store::{Budget, Node, Tree};

pub(super) struct Replay<'a, T, A> {
    steps: Steps<'a, T, A>,
    end: T,
    /// The tags of its ancestors, the start last.
    tags: Tags,
}

/// A successor that has the wanted tag.
struct Choice<T, A> {
    depth: usize,
    action: Option<A>,
    state: T,
}

impl<'a, T: Clone + Eq + Hash, A: Clone> Replay<'a, T, A> {
    #[inline(never)]
    pub(super) fn new(
        steps: Steps<'a, T, A>,
        trail: &Trail,
        Witness { state, origin }: Witness<T>,
        meter: &mut Meter,
    ) -> Result<Self> {
        let (Origin::ChildOf(number) | Origin::Numbered(number)) = origin;
        let mut tags = trail.tags_back_from(number, meter)?;
        if let Origin::Numbered(_) = origin {
            tags.remove(0);
        }
        Ok(Self { steps, end: state, tags })
    }

    /// Walks from a start, taking the successor that has each tag.
    ///
    /// Nearly always there is one. When there are several, the others wait their turn in case the
    /// first leads nowhere. A poor `Hash` or thousands of moves could make that take for ever, so it
    /// gives `None` once guessing has cost a few times what the search did.
    #[inline(never)]
    pub(super) fn follow_tags(&self, meter: &mut Meter) -> Result<Option<Path<T, A>>> {
        let (tags, mut patience) = (&self.tags[..], 4 * meter.stats.states + 256);
        let (mut states, mut actions) = Path::room_for(tags.len(), meter)?;
        let mut waiting = Vec::new();
        while let Some(left) = tags.len().checked_sub(states.len()) {
            meter.tick()?;
            meter.budget.note_kept::<(T, A)>()?;
            let (depth, wanted) = (states.len(), tags.get(left.wrapping_sub(1)).copied());
            let (mut chosen, mut generated) = (None::<Choice<T, A>>, 0);
            found((self.steps)(states.last(), &mut |action, state| {
                generated += 1;
                if wanted.map_or_else(|| state == self.end, |wanted| tag(&state) == wanted) {
                    let choice = Choice { depth, action, state };
                    match &chosen {
                        None => chosen = Some(choice),
                        Some(first) if first.state == choice.state => {}
                        Some(_) if waiting.len() > tags.len() + 64 => patience = 0,
                        Some(_) => return Ok(put_by(&mut waiting, choice, &mut meter.budget)?),
                    }
                }
                Ok(())
            }))?;
            if !waiting.is_empty() {
                patience = patience.saturating_sub(generated);
                if patience == 0 {
                    meter.budget.free(states);
                    meter.budget.free(actions);
                    meter.budget.free(waiting);
                    return Ok(None);
                }
            }
            let Choice { action, state, .. } = match chosen {
                Some(choice) => choice,
                None => {
                    let choice = waiting.pop().ok_or_else(Error::unrepeatable)?;
                    states.truncate(choice.depth);
                    actions.truncate(choice.depth.saturating_sub(1));
                    choice
                }
            };
            states.push(state);
            if let Some(action) = action {
                actions.push(action);
            }
        }
        Ok(Some(Path::unweighted(states, actions)))
    }

    /// Repeats the search, keeping each state and its parent.
    ///
    /// If moves come in another order, a set that merges states may keep others this time, so any
    /// state at the right depth that `is_as_good` will do.
    #[cold]
    #[inline(never)]
    pub(super) fn search_again(
        &self,
        mut set: AnySet<T>,
        is_as_good: &mut dyn FnMut(&T) -> bool,
        meter: &mut Meter,
    ) -> Result<Path<T, A>> {
        let path = meter
            .reset_set(&AnySpace(PhantomData), &mut set)
            .and_then(|()| self.breadth_first(set, is_as_good, meter));
        set.set_memory_budget(usize::MAX);
        path
    }

    fn breadth_first(
        &self,
        mut set: AnySet<T>,
        is_as_good: &mut dyn FnMut(&T) -> bool,
        meter: &mut Meter,
    ) -> Result<Path<T, A>> {
        let mut tree = Tree::<T, A, usize>::default();
        let (mut from, mut next_node) = (None::<(Node, T)>, 0);
        loop {
            let depth = from.as_ref().map_or(0, |from| tree.at(from.0).cost + 1);
            let outcome = (self.steps)(from.as_ref().map(|from| &from.1), &mut |action, state| {
                if !set.insert(&AnySpace(PhantomData), &state)? {
                    return Ok(());
                }
                meter.poll_with_set(&mut set)?;
                let is_end = state == self.end || depth == self.tags.len() && is_as_good(&state);
                let link = from.as_ref().map(|from| from.0).zip(action);
                tree.add((state, None), link, depth, &mut meter.budget)?;
                if is_end { Err(Halt::Found(())) } else { Ok(()) }
            });
            if found(outcome)?.is_some() {
                let path = Path::in_tree(&tree, tree.len() as Node - 1, meter);
                meter.budget.release(tree.bytes());
                return path;
            }
            meter.tick()?;
            let next = tree.records().get(next_node).filter(|next| next.cost < self.tags.len());
            from = Some((next_node as Node, next.ok_or_else(Error::unrepeatable)?.state.clone()));
            next_node += 1;
        }
    }
}

/// Out of line, which keeps the test of each successor short.
#[cold]
#[inline(never)]
fn put_by<T>(waiting: &mut Vec<T>, choice: T, budget: &mut Budget) -> Result<()> {
    budget.push(waiting, choice)
}
