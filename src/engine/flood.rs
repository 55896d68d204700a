//! Breadth-first search that keeps every state, for the questions whose answers need them.

use super::meter::Meter;
use crate::answer::{Node, Tree};
use crate::error::{Error, Result};
use crate::space::{StateSpace, try_successors};
use crate::stats::Stats;

/// A tree's states are in the order of their discovery, so it is its own queue. `A` is what is kept
/// of each action.
pub(super) struct Flood<T, A> {
    pub(super) tree: Tree<T, A, usize>,
    /// The first node that has not been expanded.
    next: usize,
}

impl<T: Clone + Eq + core::hash::Hash, A: Clone> Flood<T, A> {
    pub(super) fn new() -> Self {
        Self { tree: Tree::default(), next: 0 }
    }

    /// The depth of the next layer to be expanded, if any is left.
    pub(super) fn depth(&self) -> Option<usize> {
        self.tree.records().get(self.next).map(|record| record.cost)
    }

    /// The node of `state`, which is added if it is new: as a start, or as `link`'s successor.
    #[inline(always)]
    pub(super) fn reach<P>(
        &mut self,
        state: T,
        link: Option<(Node, A)>,
        meter: &mut Meter<P>,
    ) -> Result<Node> {
        self.tree.find(&state).or_else(|hash| {
            meter.count_state()?;
            let depth = link.as_ref().map_or(0, |link| self.tree.at(link.0).cost + 1);
            meter.stats.depth = meter.stats.depth.max(depth);
            self.tree.add((state, Some(hash)), link, depth, &mut meter.budget)
        })
    }

    /// Calls `visit` with each move out of the next layer.
    #[inline]
    pub(super) fn expand_layer<S: StateSpace<State = T>, P: FnMut(&Stats), E: From<Error>>(
        &mut self,
        space: &S,
        meter: &mut Meter<P>,
        mut visit: impl FnMut(&mut Self, &mut Meter<P>, (Node, S::Action, T)) -> Result<(), E>,
    ) -> Result<(), E> {
        for from in self.next..self.tree.len() {
            meter.count_expansion()?;
            self.next += 1;
            let state = self.tree.at(from as Node).state.clone();
            try_successors(space, &state, |action, next| {
                visit(self, meter, (from as Node, action, next))
            })?;
        }
        Ok(())
    }
}
