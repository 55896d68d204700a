//! Breadth-first search that keeps every state, for the questions whose answers need them.

use core::hash::Hash;
use core::ops::Range;

use super::meter::Meter;
use crate::error::{Error, Result};
use crate::space::{StateSpace, each_move};
use crate::store::{Node, Tree, Vacancy};

/// A tree's states are in the order of their discovery, so it is its own queue. `A` is what is kept
/// of each action.
pub(crate) struct BfsTree<T, A> {
    pub(crate) tree: Tree<T, A, usize>,
    /// The first node that has not been expanded.
    next: Node,
}

impl<T: Clone + Eq + Hash, A> BfsTree<T, A> {
    pub(crate) fn new() -> Self {
        Self { tree: Tree::default(), next: 0 }
    }

    /// The nodes that have not been expanded.
    pub(crate) fn layer(&self) -> Range<Node> {
        self.next..self.tree.len() as Node
    }

    /// The depth of that layer, unless it is empty.
    pub(crate) fn depth(&self) -> Option<usize> {
        self.tree.records().get(self.next as usize).map(|record| record.cost)
    }

    /// The node of `state`, which is added if it is new: as a start, or as `link`'s successor.
    #[inline(always)]
    pub(crate) fn reach(
        &mut self,
        state: T,
        link: Option<(Node, A)>,
        meter: &mut Meter,
    ) -> Result<Node> {
        self.tree.reserve(1, meter)?;
        self.tree.find(&state).or_else(|vacancy| self.add(state, vacancy, link, meter))
    }

    #[inline]
    fn add(
        &mut self,
        state: T,
        vacancy: Vacancy,
        link: Option<(Node, A)>,
        meter: &mut Meter,
    ) -> Result<Node> {
        meter.count_state()?;
        let depth = link.as_ref().map_or(0, |link| self.tree.at(link.0).cost + 1);
        meter.stats.depth = meter.stats.depth.max(depth);
        self.tree.add((state, Some(vacancy)), link, depth, &mut meter.budget)
    }

    /// Expands the layer, and calls `visit` with each move out of it.
    #[inline]
    pub(crate) fn next_layer<S: StateSpace<State = T>, E: From<Error>>(
        &mut self,
        space: &S,
        meter: &mut Meter,
        mut visit: impl FnMut(&mut Self, &mut Meter, (Node, S::Action, T)) -> Result<(), E>,
    ) -> Result<(), E> {
        for from in self.layer() {
            meter.count_expansion()?;
            self.next += 1;
            let state = self.tree.at(from).state.clone();
            each_move(space, &state, |action, next| visit(self, meter, (from, action, next)))?;
        }
        Ok(())
    }
}
