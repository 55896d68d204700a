//! Breadth-first search over numbered states, and the questions that it answers.
//!
//! The nodes are in the order of their discovery, so they are their own queue. A small search looks up
//! each successor as it comes. A large one gathers a batch of them first, so that their cache misses overlap.

use alloc::vec::Vec;
use core::mem::needs_drop;
use core::ops::Range;

use crate::answer::{
    AllPaths, Census, Distances, DistancesOf, MoveLog, Path, PathBuilder, StateGraph,
};
use crate::engine::question::{Halt, Meter, Question, found};
use crate::error::{Error, Result};
use crate::space::StateSpace;
use crate::store::{
    Account, ActionQuota, HEAP_BATCH, Link, List, Node, Tree, guessed_bytes, if_moved,
    is_small_and_plain, owned_bytes, seldom,
};
use crate::visited::{WholeKeying, WholeSet};

/// A narrower layer has too few cache misses to be worth a batch.
const NARROW: Node = 16;

const LONGEST_BATCH: usize = 128;

/// A path to the first state that passes `goal`.
#[inline(always)]
pub(super) fn find<S: StateSpace>(
    mut question: Question<S, impl WholeKeying<S>>,
    max_depth: usize,
    mut goal: impl FnMut(&S::State) -> bool,
) -> Result<Option<Path<S::State, S::Action>>> {
    let mut bfs = NumberedBfs::<_, _, ()>::new(question.reborrow())?;
    bfs.tree.quota = ActionQuota::new(&question.meter.budget);
    let mut end = bfs.seed(question.reborrow(), &mut goal)?;
    if end.is_none() {
        end = found(bfs.run(
            question.reborrow(),
            max_depth,
            #[inline(always)]
            |tree, Edge { to, action, is_new, .. }| {
                if !is_new {
                    return Ok(());
                }
                tree.push_action(action)?;
                if goal(&tree.nodes[to].item) { Err(Halt::Found(to)) } else { Ok(()) }
            },
        ))?;
    }
    let (Some(end), tree) = (end, &bfs.tree) else { return Ok(None) };
    if const { needs_drop::<S::Action>() } && tree.lacks_actions() {
        return replayed_path(question.space, tree, end, question.meter).map(Some);
    }
    Path::in_tree(tree, end, cloned, question.meter).map(Some)
}

pub(super) fn reachable<S: StateSpace>(
    mut question: Question<S, impl WholeKeying<S>>,
    max_depth: usize,
) -> Result<Vec<S::State>> {
    let mut bfs = NumberedBfs::<_, _, ()>::of_starts(question.reborrow())?;
    bfs.run(question.reborrow(), max_depth, |_, _| Ok::<_, Error>(()))?;
    bfs.into_states(question.meter)
}

pub(super) fn census<S: StateSpace>(
    mut question: Question<S, impl WholeKeying<S>>,
    max_depth: usize,
) -> Result<Census> {
    let mut bfs = NumberedBfs::<_, _, ()>::of_starts(question.reborrow())?;
    let Question { space, set, starts, meter } = question;
    let (mut counts, mut is_truncated) = (List::new(&meter.budget), false);
    while !bfs.layer.is_empty() && !is_truncated {
        counts.push(bfs.layer.len() as u64)?;
        let is_last = bfs.depth == max_depth;
        let expand = |meter: &mut Meter| {
            bfs.expand(Question { space, set, starts, meter }, Node::MAX, &mut |_, _| Ok(()))
        };
        found::<()>(meter.meets_new_state(is_last, expand).map(|meets| is_truncated = meets))?;
    }
    Ok(Census::new(counts.into_vec(), true, is_truncated))
}

pub(super) fn distances<S: StateSpace, V: WholeSet<S>>(
    mut question: Question<S, V>,
    max_depth: usize,
) -> Result<DistancesOf<S, usize, V::Hasher>> {
    let mut bfs = NumberedBfs::of_starts(question.reborrow())?;
    bfs.run(
        question.reborrow(),
        max_depth,
        #[inline(always)]
        |tree, edge| if edge.is_new { tree.push_action(edge.action) } else { Ok(()) },
    )?;
    Distances::new(&mut bfs.tree, question.set.hasher(), V::IS_RANKED, question.meter)
}

pub(super) fn all_paths<S: StateSpace>(
    mut question: Question<S, impl WholeKeying<S>>,
    max_depth: usize,
    mut goal: impl FnMut(&S::State) -> bool,
) -> Result<Option<AllPaths<S::State, S::Action>>> {
    let mut bfs = NumberedBfs::of_starts(question.reborrow())?;
    let mut log = MoveLog::new(&question.meter.budget);
    loop {
        let layer = bfs.layer.clone();
        for node in layer.clone() {
            question.meter.tick()?;
            if goal(&bfs.tree.nodes[node].item) {
                log.add_goal(node)?;
            }
        }
        if !log.goals.is_empty() {
            return log.finish(&bfs.tree, bfs.depth, question.meter).map(Some);
        }
        if layer.is_empty() || bfs.depth == max_depth {
            return Ok(None);
        }
        let mut note = |_: &mut _, Edge { from, to, action, is_new }| match to < layer.end {
            true => Ok(()),
            false => log.add_move(from, to, action, !is_new),
        };
        bfs.expand(question.reborrow(), Node::MAX, &mut note)?;
    }
}

pub(super) fn graph<S: StateSpace>(
    mut question: Question<S, impl WholeKeying<S>>,
    max_depth: usize,
) -> Result<StateGraph<S::State, S::Action>> {
    let mut bfs = NumberedBfs::<_, _, ()>::of_starts(question.reborrow())?;
    let mut edges = List::new(&question.meter.budget);
    let mut note = |_: &mut _, Edge { from, to, action, .. }| {
        edges.push_owning((from as usize, to as usize, action), |_| guessed_bytes::<S::Action>())
    };
    while !bfs.layer.is_empty() {
        bfs.is_closed = bfs.depth == max_depth;
        bfs.expand(question.reborrow(), Node::MAX, &mut note)?;
    }
    let starts = bfs.tree.roots;
    Ok(StateGraph::new(bfs.into_states(question.meter)?, starts, edges.into_vec()))
}

/// What a node keeps of its depth: all of it, or nothing.
pub(super) trait Depth: Copy {
    fn of(depth: usize) -> Self;
}

impl Depth for usize {
    fn of(depth: usize) -> usize {
        depth
    }
}

impl Depth for () {
    fn of(_: usize) {}
}

/// A search of states `T` with actions `A`. It borrows nothing, so an iterator can keep it between calls.
pub(super) struct NumberedBfs<T, A, D> {
    pub(super) tree: Tree<T, A, D>,
    /// The nodes of the current layer that have not been expanded, and their depth.
    pub(super) layer: Range<Node>,
    pub(super) depth: usize,
    /// Whether successors that are not known yet are passed over.
    is_closed: bool,
    batch: List<Unnumbered<T, A>>,
}

/// A successor that has not been looked up, or was not found.
struct Unnumbered<T, A> {
    key: usize,
    state: T,
    from: Node,
    action: A,
}

/// A move, as a question is shown it.
pub(super) struct Edge<A> {
    pub(super) from: Node,
    pub(super) to: Node,
    pub(super) action: A,
    /// Whether it has just added its target.
    pub(super) is_new: bool,
}

impl<T: Clone + Eq + core::hash::Hash, A: Clone, D: Depth> NumberedBfs<T, A, D> {
    /// A search that holds no state yet.
    pub(super) fn new<S: StateSpace<State = T>>(
        Question { space, set, meter, .. }: Question<S, impl WholeKeying<S>>,
    ) -> Result<Self> {
        Ok(Self {
            tree: Tree::new(meter.nodes_for(space, set)?),
            layer: 0..0,
            depth: 0,
            is_closed: false,
            batch: List::default(),
        })
    }

    /// Makes the starts the first layer, up to one that `is_goal`, whose node it gives.
    pub(super) fn seed<S: StateSpace<State = T>>(
        &mut self,
        Question { space, set, starts, meter }: Question<S, impl WholeKeying<S>>,
        mut is_goal: impl FnMut(&T) -> bool,
    ) -> Result<Option<Node>> {
        let Self { tree, layer, .. } = self;
        found(starts.each(space, |start| {
            meter.tick()?;
            let root = Link::new(None, D::of(0));
            let node = meter.number(space, set, &mut tree.nodes, start, root, None)?;
            let is_new = node == layer.end;
            (tree.roots, layer.end) = (tree.nodes.len(), tree.nodes.len() as Node);
            if is_new && is_goal(&tree.nodes[node].item) { Err(Halt::Found(node)) } else { Ok(()) }
        }))
    }

    /// A search whose first layer is the starts.
    pub(super) fn of_starts<S: StateSpace<State = T>>(
        mut question: Question<S, impl WholeKeying<S>>,
    ) -> Result<Self> {
        let mut bfs = Self::new(question.reborrow())?;
        bfs.seed(question, |_| false).map(|_| bfs)
    }

    /// Expands the layers before `max_depth`, and calls `visit` with each move out of them.
    #[inline(always)]
    fn run<S: StateSpace<State = T, Action = A>, E: From<Error>>(
        &mut self,
        mut question: Question<S, impl WholeKeying<S>>,
        max_depth: usize,
        mut visit: impl FnMut(&mut Tree<T, A, D>, Edge<A>) -> Result<(), E>,
    ) -> Result<(), E> {
        while !self.layer.is_empty() && self.depth < max_depth {
            self.expand(question.reborrow(), Node::MAX, &mut visit)?;
        }
        Ok(())
    }

    /// Expands up to `most` nodes of the layer, and calls `visit` with each move out of them. After its last
    /// node the next layer takes its place, which is empty when no state is left.
    #[inline(always)]
    pub(super) fn expand<S: StateSpace<State = T, Action = A>, E: From<Error>>(
        &mut self,
        mut question: Question<S, impl WholeKeying<S>>,
        most: Node,
        visit: &mut impl FnMut(&mut Tree<T, A, D>, Edge<A>) -> Result<(), E>,
    ) -> Result<(), E> {
        let count = most.min(self.layer.end - self.layer.start);
        let (last, is_wide) = (self.layer.start + count, count >= NARROW);
        let mut outcome = Ok(());
        while self.layer.start < last {
            if let Err(stop) = self.expand_node(question.reborrow(), is_wide, visit) {
                outcome = Err(stop);
                break;
            }
        }
        let Question { set, meter, .. } = question;
        // Even after a limit: a goal may be among the successors that were within it.
        if !self.batch.is_empty() {
            seldom();
            outcome = self.flush(set, None, meter, visit).and(outcome);
        }
        let len = self.tree.nodes.len() as Node;
        if len > self.layer.end {
            meter.stats.depth = meter.stats.depth.max(self.depth + 1);
        }
        outcome?;
        if last == self.layer.end {
            (self.layer.end, self.depth) = (len, self.depth + 1);
        }
        Ok(())
    }

    /// Expands the first node of the layer. Each successor is looked up at once, or joins the batch.
    #[inline(always)]
    fn expand_node<S: StateSpace<State = T, Action = A>, V: WholeKeying<S>, E: From<Error>>(
        &mut self,
        Question { space, set, meter, .. }: Question<S, V>,
        is_wide: bool,
        visit: &mut impl FnMut(&mut Tree<T, A, D>, Edge<A>) -> Result<(), E>,
    ) -> Result<(), E> {
        meter.count_expansion()?;
        let from = self.layer.start;
        self.layer.start += 1;
        let is_batched = self.tree.nodes.is_large(V::IS_RANKED) && is_wide;
        if is_batched {
            seldom();
            self.batch.enlist(&meter.budget);
        }
        let parent = self.tree.nodes.lend(from);
        let outcome = meter.each_move(
            space,
            &parent,
            #[inline(always)]
            |meter, action, mut state| {
                let (key, lent) = (set.key(space, &mut state)?, if_moved(&parent));
                if !is_batched {
                    let Some(to) = set.find(&self.tree.nodes, &key, &state, lent)? else {
                        return self.admit(
                            set,
                            Unnumbered { key, state, from, action },
                            meter,
                            visit,
                        );
                    };
                    return visit(&mut self.tree, Edge { from, to, action, is_new: false });
                }
                self.tree.nodes.prefetch(set.place(&key));
                let next = Unnumbered { key, state, from, action };
                self.batch.push_owning(next, |it| owned_bytes(&it.state))?;
                if self.has_room_in_batch() { Ok(()) } else { self.flush(set, lent, meter, visit) }
            },
        );
        self.tree.nodes.restore(parent);
        outcome
    }

    #[inline(always)]
    fn has_room_in_batch(&self) -> bool {
        let most = if needs_drop::<T>() {
            HEAP_BATCH
        } else {
            (4096 / size_of::<T>().max(1)).clamp(16, LONGEST_BATCH)
        };
        self.batch.len() < most && !self.batch.is_heavy()
    }

    /// Numbers a successor that is new, and shows the move to `visit`. The caller looks it up, since a state is
    /// copied for each function that takes it.
    #[inline(always)]
    fn admit<S: StateSpace<State = T>, E: From<Error>>(
        &mut self,
        set: &mut impl WholeKeying<S>,
        Unnumbered { key, state, from, action }: Unnumbered<T, A>,
        meter: &mut Meter,
        visit: &mut impl FnMut(&mut Tree<T, A, D>, Edge<A>) -> Result<(), E>,
    ) -> Result<(), E> {
        if self.is_closed {
            return Ok(());
        }
        meter.count_state()?;
        let link = Link::new(Some(from), D::of(self.depth + 1));
        let to = set.add(&mut self.tree.nodes, key, state, link, meter)?;
        visit(&mut self.tree, Edge { from, to, action, is_new: true })
    }

    /// Looks up the successors of the batch, in order, and empties it.
    #[inline(never)]
    fn flush<S: StateSpace<State = T>, E: From<Error>>(
        &mut self,
        set: &mut impl WholeKeying<S>,
        lent: Option<&T>,
        meter: &mut Meter,
        visit: &mut impl FnMut(&mut Tree<T, A, D>, Edge<A>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut batch = core::mem::take(&mut *self.batch);
        // A small state is compared with the node that was guessed for it, which spares most known ones a lookup.
        let (nodes, mut guesses) = (&self.tree.nodes, [0; LONGEST_BATCH]);
        let places = batch.iter().map(|it| set.place(&it.key));
        if const { is_small_and_plain::<T>() } {
            for (guess, place) in guesses.iter_mut().zip(places) {
                *guess = nodes.guess(place).unwrap_or(0);
                nodes.prefetch_node(*guess);
            }
        } else {
            nodes.prefetch_items(places);
        }
        let outcome = batch.drain(..).zip(&guesses).try_for_each(|(next, &guess)| {
            let nodes = &self.tree.nodes;
            let known = match const { is_small_and_plain::<T>() } && nodes[guess].item == next.state
            {
                true => Some(guess),
                false => set.find(nodes, &next.key, &next.state, lent)?,
            };
            let Some(to) = known else { return self.admit(set, next, meter, visit) };
            visit(&mut self.tree, Edge { from: next.from, to, action: next.action, is_new: false })
        });
        *self.batch = batch;
        outcome
    }

    pub(super) fn into_states(self, meter: &mut Meter) -> Result<Vec<T>> {
        let mut records = self.tree.nodes.into_records();
        let mut states = List::with_capacity(records.len(), &meter.budget)?.into_vec();
        for record in records.drain(..) {
            meter.pace(states.len())?;
            states.push(record.item);
        }
        Ok(states)
    }
}

/// The path to `end` in a tree that [lacks some actions](Tree::lacks_actions).
fn replayed_path<S: StateSpace>(
    space: &S,
    tree: &Tree<S::State, S::Action, ()>,
    end: Node,
    meter: &mut Meter,
) -> Result<Path<S::State, S::Action>> {
    let mut route = List::new(&meter.budget);
    tree.ancestry(end).try_for_each(|node| route.push(node))?;
    let step = |&node: &Node| (tree.action(node).cloned(), tree.nodes[node].item.clone());
    PathBuilder::complete(space, route.iter().rev().map(step), meter)
}

/// A function, so that searches of one type of state share the code that builds their paths.
fn cloned<T: Clone>(state: &T) -> Result<T> {
    Ok(state.clone())
}
