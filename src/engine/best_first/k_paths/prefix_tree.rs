//! The paths that have been given so far, with their common beginnings stored once.

use core::iter::successors;

use crate::cost::Cost;
use crate::engine::question::Meter;
use crate::error::{Error, Result};
use crate::store::{EdgeId, List, Node};

/// A prefix's number in a [`PrefixTree`].
pub(super) type PrefixId = u32;

/// The prefix that has not yet chosen a start.
pub(super) const EMPTY: PrefixId = 0;

/// The beginning of a path: a shorter one, and one more state.
#[derive(Clone, Copy)]
pub(super) struct Prefix<C> {
    pub(super) end: Node,
    /// The move to `end`. In its place a start has its own node.
    pub(super) edge: EdgeId,
    pub(super) cost: C,
    /// The number of states.
    pub(super) len: u32,
    parent: PrefixId,
}

pub(super) struct PrefixTree<C> {
    prefixes: List<Prefix<C>>,
    selected: PrefixId,
    /// For each node, whether it is on the selected prefix.
    is_on_selected: List<bool>,
}

impl<C: Cost> PrefixTree<C> {
    pub(super) fn new(meter: &mut Meter) -> Result<Self> {
        let empty = Prefix { end: 0, edge: 0, cost: C::ZERO, len: 0, parent: EMPTY };
        let (prefixes, is_on_selected) = (List::filled(empty, 1, meter)?, List::new(&meter.budget));
        Ok(Self { prefixes, selected: EMPTY, is_on_selected })
    }

    /// Makes room for this many nodes.
    pub(super) fn cover(&mut self, nodes: usize, meter: &mut Meter) -> Result<()> {
        self.is_on_selected.lengthen(nodes, false, meter)
    }

    pub(super) fn at(&self, id: PrefixId) -> Prefix<C> {
        self.prefixes[id as usize]
    }

    pub(super) fn add(
        &mut self,
        parent: PrefixId,
        edge: EdgeId,
        end: Node,
        cost: C,
    ) -> Result<PrefixId> {
        let id = PrefixId::try_from(self.prefixes.len()).map_err(|_| Error::out_of_memory())?;
        self.prefixes.push(Prefix { end, edge, cost, len: self.at(parent).len + 1, parent })?;
        Ok(id)
    }

    /// `id` and each shorter prefix of it that has a state.
    pub(super) fn ancestry(&self, id: PrefixId) -> impl Iterator<Item = Prefix<C>> {
        successors(Some(self.at(id)), |it| Some(self.at(it.parent))).take_while(|it| it.len > 0)
    }

    #[inline(always)]
    pub(super) fn is_on_selected(&self, node: Node) -> bool {
        self.is_on_selected[node as usize]
    }

    /// Selects `id`, in time proportional to how much it differs from the prefix that was selected.
    pub(super) fn select(&mut self, id: PrefixId, meter: &mut Meter) -> Result<()> {
        // A child has a higher number than its parent, so the higher of the two is not the fork.
        let (mut old, mut fork) = (self.selected, id);
        while old != fork {
            meter.tick()?;
            if old > fork {
                old = self.mark(old, false);
            } else {
                fork = self.at(fork).parent;
            }
        }
        let mut new = id;
        while new != fork {
            meter.tick()?;
            new = self.mark(new, true);
        }
        self.selected = id;
        Ok(())
    }

    /// Marks the last state of `id`, and gives its parent.
    fn mark(&mut self, id: PrefixId, is_on: bool) -> PrefixId {
        let Prefix { end, parent, .. } = self.at(id);
        self.is_on_selected[end as usize] = is_on;
        parent
    }
}
