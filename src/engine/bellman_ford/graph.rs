//! A whole space with its states numbered, and the answers that are read from it.

use core::mem::needs_drop;

use super::solver::{CheapestWay, NegativeLap};
use crate::answer::{Cycle, Path, PathBuilder};
use crate::cost::Cost;
use crate::engine::question::{Meter, Question, invalid_cost};
use crate::error::Result;
use crate::space::Weighted;
use crate::store::{
    Account, Adjacency, EdgeId, HEAP_BATCH, Link, List, Node, Nodes, Tree, guessed_bytes,
    owned_bytes,
};
use crate::visited::WholeSet;

/// The nodes are in breadth-first order, and so are the moves.
pub(super) struct WholeGraph<S: Weighted> {
    /// Each is linked to the node from which it was first reached.
    nodes: Nodes<S::State, Link<S::Cost>>,
    /// How many of the first nodes are starts.
    pub(super) starts: usize,
    pub(super) edges: Adjacency<S::Cost>,
    /// One for each edge.
    actions: List<S::Action>,
}

/// A move whose target has no number yet.
struct FoundMove<S: Weighted> {
    from: Node,
    to: S::State,
    /// The hash or the rank of the target.
    key: usize,
    cost: S::Cost,
}

/// A batch is full with this many moves, unless states own memory.
const BATCH_MOVES: usize = 28;

impl<S: Weighted> WholeGraph<S> {
    /// It expands a few nodes and then numbers their successors, whose cache misses overlap.
    #[inline(never)]
    pub(super) fn record<V: WholeSet<S>>(
        Question { space, set, starts, meter }: Question<S, V>,
    ) -> Result<Self> {
        let mut nodes = meter.nodes_for(space, set)?;
        starts.each(space, |start| {
            meter.tick()?;
            meter
                .number(space, set, &mut nodes, start, Link::new(None, S::Cost::ZERO), None)
                .map(drop)
        })?;
        let (edges, actions) = (Adjacency::new(&meter.budget), List::new(&meter.budget));
        let mut graph = Self { starts: nodes.len(), nodes, edges, actions };
        let (mut batch, most) = (
            List::new(&meter.budget),
            if needs_drop::<S::State>() { HEAP_BATCH } else { BATCH_MOVES },
        );
        while graph.edges.node_count() < graph.len() {
            graph.expand_next(space, set, &mut batch, meter)?;
            if batch.len() >= most || batch.is_heavy() || graph.edges.node_count() == graph.len() {
                graph.number_batch(set, &mut batch, meter)?;
            }
        }
        Ok(graph)
    }

    #[inline(always)]
    fn expand_next(
        &mut self,
        space: &S,
        set: &mut impl WholeSet<S>,
        batch: &mut List<FoundMove<S>>,
        meter: &mut Meter,
    ) -> Result<()> {
        let from = self.edges.node_count() as Node;
        meter.count_expansion()?;
        self.edges.add_node()?;
        let state = &self.nodes[from].item;
        meter.each_uncounted_move(
            space,
            state,
            #[inline(always)]
            |_, action, mut to| {
                let (cost, key) =
                    (finite(space.cost(state, &action, &to))?, set.key(space, &mut to)?);
                set.prefetch(&self.nodes, &key);
                self.actions.push_owning(action, |_| guessed_bytes::<S::Action>())?;
                batch.push_owning(FoundMove { from, to, key, cost }, |it| owned_bytes(&it.to))
            },
        )
    }

    #[inline(always)]
    fn number_batch<V: WholeSet<S>>(
        &mut self,
        set: &mut V,
        batch: &mut List<FoundMove<S>>,
        meter: &mut Meter,
    ) -> Result<()> {
        if self.nodes.is_large(V::IS_RANKED) {
            self.nodes.prefetch_items(batch.iter().map(|it| set.place(&it.key)));
        }
        for (step, FoundMove { from, to, key, cost }) in batch.drain(..).enumerate() {
            meter.pace(step)?;
            let to = match set.find(&self.nodes, &key, &to, None)? {
                Some(node) => node,
                None => {
                    meter.count_state()?;
                    set.add(&mut self.nodes, key, to, Link::new(Some(from), S::Cost::ZERO), meter)?
                }
            };
            self.edges.add_move(from, to, cost)?;
        }
        Ok(())
    }

    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn state(&self, node: Node) -> &S::State {
        &self.nodes[node].item
    }

    pub(super) fn path(
        &self,
        start: Node,
        moves: &[EdgeId],
        meter: &mut Meter,
    ) -> Result<Path<S::State, S::Action>> {
        let mut path = PathBuilder::new(moves.len(), &meter.budget)?;
        path.push(None, self.state(start).clone())?;
        for &edge in moves {
            meter.pace(path.len())?;
            let (to, _) = self.edges.edge(edge);
            path.push(Some(self.actions[edge as usize].clone()), self.state(to).clone())?;
        }
        Ok(path.finish())
    }

    /// The lap is turned to begin at its lowest node. That is the nearest to a start, so the stem meets no other.
    pub(super) fn cycle(
        &self,
        NegativeLap(mut lap): NegativeLap,
        meter: &mut Meter,
    ) -> Result<Cycle<S::State, S::Action>> {
        let target = |edge| self.edges.edge(edge).0;
        let last = (0..lap.len()).min_by_key(|&step| target(lap[step])).expect("a lap has a move");
        let entry = target(lap[last]);
        lap.rotate_left(last + 1);

        let (mut stem, mut first) = (List::new(&meter.budget), entry);
        while let Some(parent) = self.nodes[first].data.parent() {
            meter.tick()?;
            stem.push(
                self.edges
                    .move_ids(parent)
                    .find(|&edge| target(edge) == first)
                    .expect("it was reached so"),
            )?;
            first = parent;
        }
        stem.reverse();
        Ok(Cycle::new(self.path(first, &stem, meter)?, self.path(entry, &lap, meter)?))
    }

    /// The tree of these ways, one to each node.
    ///
    /// A start may have a parent here. So the tree counts no roots, and any action stands in for a root's, which is never read.
    pub(super) fn into_tree(
        self,
        ways: &[Option<CheapestWay<S::Cost>>],
        meter: &mut Meter,
    ) -> Result<Tree<S::State, S::Action, S::Cost>> {
        let mut tree = Tree::new(self.nodes);
        tree.actions.reserve_exact(if self.actions.is_empty() { 0 } else { ways.len() })?;
        for (node, way) in (0..).zip(ways) {
            meter.pace(node as usize)?;
            let CheapestWay { cost, last } = way.expect("no path was lost");
            tree.nodes[node].data = Link::new(last.map(|it| it.from), cost);
            if let Some(action) = self.actions.get(last.map_or(0, |it| it.edge as usize)) {
                tree.actions.push_owning(action.clone(), |_| guessed_bytes::<S::Action>())?;
            }
        }
        Ok(tree)
    }
}

/// A sum with an infinity or a NaN does not fit.
#[inline(always)]
fn finite<C: Cost>(cost: C) -> Result<C> {
    if cost.is_valid()
        || C::ZERO.checked_add(cost).is_some()
            && cost.partial_cmp(&C::ZERO).is_some()
            && !cost.is_infinite()
    {
        Ok(cost)
    } else {
        Err(invalid_cost("a move's cost is infinite or NaN", "`Weighted::cost`"))
    }
}
