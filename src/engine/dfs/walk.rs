//! Depth-first search over numbered states, which tells a visitor of each state that it enters or
//! leaves and of every move.

use alloc::vec::Vec;

use super::marks::{MarkTable, Marked};
use super::visitor::Visitor;
use crate::engine::support::control::Starts;
use crate::engine::support::halt::{Halt, found};
use crate::engine::support::meter::Meter;
use crate::error::Result;
use crate::space::{StateSpace, each_move};
use crate::store::{Account, Node};

/// A state on the current path.
pub(super) struct OpenNode<G, L> {
    pub(super) node: Node,
    /// How it was reached, unless it is a start.
    pub(super) label: Option<L>,
    tally: G,
    /// Where its successors begin in `untried`.
    base: usize,
}

pub(super) struct DfsWalk<S: StateSpace, V: Visitor<S>> {
    /// The starts come first.
    pub(super) nodes: MarkTable<S::State, V::Mark>,
    pub(super) starts: usize,
    pub(super) path: Vec<OpenNode<V::Tally, V::Label>>,
    /// The moves out of the path whose ends had not been entered, the next to try on top.
    untried: Vec<(V::Label, Node)>,
    /// The move that ended the walk, if that happened as it was generated.
    pub(super) last_move: Option<(V::Label, Node)>,
    /// One state's successors. Numbering them may move the table, and that state with it.
    successors: Vec<(S::Action, S::State)>,
}

impl<S: StateSpace, V: Visitor<S>> DfsWalk<S, V> {
    /// Enters the next new successor of the path's last state, or else leaves that state.
    #[inline(always)]
    fn step(&mut self, space: &S, visitor: &mut V, meter: &mut Meter) -> Result<(), Halt> {
        let depth = self.path.len();
        let Some(last) = self.path.last_mut() else { return Ok(()) };
        let entries = self.nodes.entries_mut();
        while self.untried.len() > last.base
            && let Some((label, node)) = self.untried.pop()
        {
            meter.pace(self.untried.len())?;
            let entry = &mut entries[node as usize];
            if V::is_unentered(&entry.mark) {
                meter.stats.depth = meter.stats.depth.max(depth);
                if let Some(tally) = visitor.enter(node, entry, meter)? {
                    return self.expand(node, Some(label), tally, space, meter);
                }
            }
            V::gather(&mut last.tally, &mut entry.mark)?;
        }
        let node = last.node;
        visitor.leave(node, last.tally, entries, meter)?;
        self.path.pop();
        meter.pace(self.path.len())?;
        match self.path.last_mut() {
            Some(parent) => V::gather(&mut parent.tally, &mut entries[node as usize].mark),
            None => Ok(()),
        }
    }

    /// Puts a state on the path and numbers its successors. Moves to states that have been entered are
    /// gathered at once, so only the others wait on the stack.
    #[inline(always)]
    fn expand(
        &mut self,
        node: Node,
        label: Option<V::Label>,
        mut tally: V::Tally,
        space: &S,
        meter: &mut Meter,
    ) -> Result<(), Halt> {
        let Self { nodes, path, untried, last_move, successors, .. } = self;
        meter.count_expansion()?;
        each_move(space, &nodes.entries()[node as usize].state, |action, next| {
            meter.budget.push(successors, (action, next))
        })?;
        let (base, mut outcome) = (untried.len(), Ok(()));
        nodes.reserve(successors.len(), meter)?;
        // The last comes first, so that the first ends on top.
        while let Some((action, next)) = successors.pop() {
            let (to, mark) = nodes.number(next, V::UNENTERED, meter)?;
            if V::is_unentered(mark) {
                meter.budget.push(untried, (V::label(action), to))?;
            } else if let Err(halt) = V::gather(&mut tally, mark) {
                (*last_move, outcome) = (Some((V::label(action), to)), Err(halt));
                break;
            }
        }
        meter.budget.push(path, OpenNode { node, label, tally, base })?;
        outcome
    }

    /// Numbers the starts.
    pub(super) fn new(space: &S, starts: &Starts<S::State>, meter: &mut Meter) -> Result<Self> {
        let mut nodes = MarkTable::new();
        let mut given = 0;
        starts.each(space, |start| {
            given += 1;
            meter.pace(given)?;
            nodes.reserve(1, meter)?;
            nodes.number(start, V::UNENTERED, meter).map(drop)
        })?;
        Ok(Self {
            starts: nodes.entries().len(),
            nodes,
            path: Vec::new(),
            untried: Vec::new(),
            last_move: None,
            successors: Vec::new(),
        })
    }

    /// Walks from each start in turn, and tells whether the visitor ended the walk early.
    pub(super) fn run(&mut self, space: &S, visitor: &mut V, meter: &mut Meter) -> Result<bool> {
        let outcome = (0..self.starts).try_for_each(|start| {
            meter.pace(start)?;
            let entry = &mut self.nodes.entries_mut()[start];
            if V::is_unentered(&entry.mark)
                && let Some(tally) = visitor.enter(start as Node, entry, meter)?
            {
                self.expand(start as Node, None, tally, space, meter)?;
            }
            while !self.path.is_empty() {
                self.step(space, visitor, meter)?;
            }
            Ok(())
        });
        Ok(found(outcome)?.is_some())
    }

    /// The states with their marks, in the order of their numbers.
    pub(super) fn into_entries(self, meter: &mut Meter) -> Vec<Marked<S::State, V::Mark>> {
        meter.budget.free(self.path);
        meter.budget.free(self.untried);
        self.nodes.into_entries(&mut meter.budget)
    }
}
