//! Depth-first search over numbered states, which reports each state that it enters or leaves and every move.

use core::ops::Range;

use super::untried::{UntriedMove, UntriedMoves};
use crate::answer::{Path, PathBuilder};
use crate::engine::question::{Halt, Meter, Question, found};
use crate::error::Result;
use crate::space::StateSpace;
use crate::store::{Account, List, Node, Nodes, Record, if_moved};
use crate::visited::WholeKeying;

/// What a question is told. It can end the walk with `Halt::Found`.
pub(super) enum Event {
    /// A state joins the path. The question must change its mark, and tell whether to expand it.
    Enter(Node),
    /// A move leads to a state that is on the path or finished. The move by which a state was entered comes
    /// once that state is finished.
    Edge { from: Node, to: Node },
    /// All the moves of a state that was expanded have been reported.
    Leave(Node),
}

/// A state on the current path.
struct Open<L> {
    node: Node,
    /// What is kept of the move to it, unless it is a start or the action was dropped.
    label: Option<L>,
    /// Where its successors begin in `untried`.
    base: usize,
}

/// `M` is a question's mark on a state, whose default means that it has not been entered. `L` is what the
/// question keeps of an action.
pub(super) struct DfsWalk<T, M, L> {
    /// The starts come first.
    pub(super) nodes: Nodes<T, M>,
    pub(super) starts: usize,
    path: List<Open<L>>,
    /// The moves out of the path whose ends had not been entered, the next to try on top.
    untried: UntriedMoves<Node, L, ()>,
    /// The move that ended the walk, if that happened as it was generated.
    pub(super) last_move: Option<(L, Node)>,
}

impl<T: Clone + core::hash::Hash, M: Default + PartialEq, L> DfsWalk<T, M, L> {
    /// Walks from each start in turn. It gives the walk as it ended, and tells whether `visit` ended it.
    #[inline(always)]
    pub(super) fn run<S: StateSpace<State = T>>(
        mut question: Question<S, impl WholeKeying<S>>,
        label_of: impl Fn(S::Action) -> L,
        mut visit: impl FnMut(Event, &mut Nodes<T, M>, &mut Meter) -> Result<bool, Halt>,
    ) -> Result<(Self, bool)> {
        let Question { space, set, starts, meter } = question.reborrow();
        let mut nodes = meter.nodes_for(space, set)?;
        starts.each(space, |start| {
            meter.tick()?;
            meter.number(space, set, &mut nodes, start, M::default(), None).map(drop)
        })?;
        let (path, untried) = (List::new(&meter.budget), UntriedMoves::new(&meter.budget));
        let mut walk = Self { starts: nodes.len(), nodes, path, untried, last_move: None };

        let (mut starts, mut steps) = (0..walk.starts as Node, 0);
        let outcome = loop {
            steps += 1;
            question.meter.pace(steps)?;
            let (label, node) = match walk.path.last() {
                Some(last) if walk.untried.len() > last.base => {
                    walk.untried.pop().map_or((None, None), |next| (next.action, Some(next.state)))
                }
                Some(_) => (None, None),
                None if starts.is_empty() => break Ok(()),
                None => (None, starts.next()),
            };
            if let Err(halt) = walk.step(question.reborrow(), node, label, &label_of, &mut visit) {
                break Err(halt);
            }
        };
        found(outcome).map(|ended| (walk, ended.is_some()))
    }

    /// Tries the move to `node`, or given none leaves the last state of the path.
    #[inline(always)]
    fn step<S: StateSpace<State = T>>(
        &mut self,
        question: Question<S, impl WholeKeying<S>>,
        node: Option<Node>,
        label: Option<L>,
        label_of: impl Fn(S::Action) -> L,
        visit: &mut impl FnMut(Event, &mut Nodes<T, M>, &mut Meter) -> Result<bool, Halt>,
    ) -> Result<(), Halt> {
        let meter = &mut *question.meter;
        let to = match node {
            Some(node) if self.nodes[node].data != M::default() => node,
            Some(node) => {
                meter.stats.depth = meter.stats.depth.max(self.path.len());
                self.path.push(Open { node, label, base: self.untried.len() })?;
                if visit(Event::Enter(node), &mut self.nodes, meter)? {
                    return self.expand(question, node, label_of, visit);
                }
                meter.tick()?;
                self.path.pop();
                node
            }
            None => {
                let node = self.path.pop().expect("the path is not empty").node;
                visit(Event::Leave(node), &mut self.nodes, meter).map(|_| node)?
            }
        };
        let Some(from) = self.path.last().map(|parent| parent.node) else { return Ok(()) };
        visit(Event::Edge { from, to }, &mut self.nodes, meter).map(drop)
    }

    /// Numbers the successors of a state. Moves to states that have been entered are reported at once, so
    /// only the others wait on the stack.
    #[inline(always)]
    fn expand<S: StateSpace<State = T>>(
        &mut self,
        Question { space, set, meter, .. }: Question<S, impl WholeKeying<S>>,
        from: Node,
        label_of: impl Fn(S::Action) -> L,
        visit: &mut impl FnMut(Event, &mut Nodes<T, M>, &mut Meter) -> Result<bool, Halt>,
    ) -> Result<(), Halt> {
        meter.count_expansion()?;
        let base = self.untried.len();
        let state = self.nodes.lend(from);
        let outcome = meter.each_move(
            space,
            &state,
            #[inline(always)]
            |meter, action, next| {
                let label = label_of(action);
                let to = meter.number(
                    space,
                    set,
                    &mut self.nodes,
                    next,
                    M::default(),
                    if_moved(&state),
                )?;
                if self.nodes[to].data == M::default() {
                    let next = UntriedMove { action: label, state: to, depth: () };
                    return Ok(self.untried.push(next, |_| 0)?);
                }
                let seen = visit(Event::Edge { from, to }, &mut self.nodes, meter);
                seen.map(drop).inspect_err(|_| self.last_move = Some((label, to)))
            },
        );
        self.nodes.restore(state);
        self.untried.reverse_above(base);
        outcome
    }

    /// The states with their marks. All else is freed.
    pub(super) fn into_records(self) -> List<Record<T, M>> {
        self.nodes.into_records()
    }

    /// How many states of the current path come before `node`.
    pub(super) fn position(&self, node: Node) -> usize {
        self.path.iter().take_while(|open| open.node != node).count()
    }

    /// The current path from one position to just before another, and on by `last` if that is given.
    pub(super) fn path(
        &self,
        space: &impl StateSpace<State = T, Action = L>,
        Range { start, end }: Range<usize>,
        last: Option<(L, Node)>,
        meter: &mut Meter,
    ) -> Result<Path<T, L>>
    where
        T: Eq,
        L: Clone,
    {
        let opens = (start..).zip(&self.path[start..end.min(self.path.len())]);
        let steps = opens.map(|(at, open)| (open.label.clone().filter(|_| at > start), open.node));
        let steps = steps.chain(last.map(|(label, node)| (Some(label), node)));
        PathBuilder::complete(
            space,
            steps.map(|(label, node)| (label, self.nodes[node].item.clone())),
            meter,
        )
    }
}
