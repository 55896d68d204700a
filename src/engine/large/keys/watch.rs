//! Feeding a [`Tracker`] with keys that come in order of depth.
//!
//! A state is tested for a deadlock when it is found and not when it is expanded. That takes one more call for
//! its moves, but treats alike the states that are stored, the new ones and those at `max_depth`.

use super::Portable;
use crate::engine::question::{Extent, Meter, found};
use crate::engine::verify::{MoveProperties, Properties, PropertyKind, Tracker};
use crate::error::Result;
use crate::space::is_dead_end;

/// A state that settles a property, or is a goal.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct KeyAtDepth<K> {
    pub(crate) depth: usize,
    pub(crate) key: K,
}

pub(crate) struct Watch<'a, S: Portable> {
    pub(crate) space: &'a S,
    pub(crate) tracker: Tracker<'a, S::State, S::Action, KeyAtDepth<S::Stored>>,
}

impl<'a, S: Portable> Watch<'a, S> {
    pub(crate) fn new<'p: 'a, F>(
        space: &'a S,
        properties: &'a Properties<'p, S::State, F, impl MoveProperties<'p, S::State, S::Action>>,
    ) -> Result<Self> {
        let tracker = Tracker::new(space, properties)?;
        properties.refuse_liveness()?;
        properties.refuse(
            |kind| kind.is_on_moves() || kind == PropertyKind::NoFailure,
            "a search on disk or on a cluster tests only states; use `Bfs`, `Dfs` or `RandomWalks`",
        )?;
        Ok(Self { space, tracker })
    }

    /// Shows the tracker a state, and tells whether the search need not go on.
    pub(crate) fn test(
        &mut self,
        key: &S::Stored,
        depth: usize,
        meter: &mut Meter,
    ) -> Result<bool> {
        let (state, witness) = (self.space.decode(key)?, || KeyAtDepth { depth, key: key.clone() });
        if found(self.tracker.new_state(&state, witness))?.is_some() {
            return Ok(true);
        }
        let is_stuck =
            self.tracker.wants_dead_end(&state) && is_dead_end(self.space, &state, meter)?;
        Ok(is_stuck && found(self.tracker.dead_end(&state, witness))?.is_some())
    }

    /// How far the search had to go, which is `whole` unless the tracker is done.
    pub(crate) fn extent(&self, whole: Extent) -> Extent {
        let all = self.tracker.properties().iter().zip(self.tracker.witnesses());
        let witnesses = all.filter_map(|(property, witness)| {
            Some((witness.as_ref()?.depth, property.kind == PropertyKind::NoDeadlock))
        });
        match witnesses.max().filter(|_| self.tracker.is_done()) {
            Some((depth, is_last_expanded)) => Extent { depth, is_last_expanded, ..whole },
            None => whole,
        }
    }
}
