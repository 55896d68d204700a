//! A space with keys that can fail, for the engines that need keys.

use state_space_search::{Error, ErrorKind, Pack, Result, StateSpace};

use crate::support::graph_space::{Edge, Net};

/// A net that fails, after giving its moves, at the states that the closure picks.
pub struct FailingNet<'a>(pub &'a Net, pub &'a (dyn Fn(u32) -> bool + Sync));

impl StateSpace for FailingNet<'_> {
    type State = u32;
    type Action = Edge;

    fn starts(&self) -> impl IntoIterator<Item = u32> {
        self.0.starts()
    }

    fn successors(&self, _: &u32, _: impl FnMut(Edge, u32)) {
        unreachable!("engines call `try_successors`");
    }

    fn try_successors(&self, &state: &u32, emit: impl FnMut(Edge, u32)) -> Result<()> {
        self.0.successors(&state, emit);
        if self.1(state) { Err(Error::new(ErrorKind::Space, "on purpose")) } else { Ok(()) }
    }
}

impl Pack for FailingNet<'_> {
    type Key = u32;

    fn pack(&self, &state: &u32) -> u32 {
        state
    }

    fn unpack(&self, key: u32) -> u32 {
        key
    }
}
