//! The part of a space that has been seen, in arrays, for questions that search it many times.

use alloc::vec::Vec;
use core::hash::BuildHasher;
use core::marker::PhantomData;
use core::ops::Range;

use super::lookup::{Lookup, RankIndex, shared_rank};
use crate::engine::support::control::Starts;
use crate::engine::support::cost_bounds::valid_cost;
use crate::engine::support::meter::Meter;
use crate::error::{Error, ErrorKind, Result};
use crate::space::{Weighted, each_move};
use crate::store::{Account, Budget, DefaultHashBuilder, Interner, Node, ShortHash};

/// A move's number in an [`Adjacency`]. Parallel moves have different ones.
pub(super) type EdgeId = u32;

/// Adjacency lists, end to end.
pub(super) struct Adjacency<C> {
    /// The moves out of each node. There are none until it is expanded.
    spans: Vec<Range<EdgeId>>,
    targets: Vec<Node>,
    costs: Vec<C>,
}

impl<C: Copy> Adjacency<C> {
    #[inline]
    pub(super) fn node_count(&self) -> usize {
        self.spans.len()
    }

    /// The number, the target and the cost of each move out of `node`.
    #[inline(always)]
    pub(super) fn moves(&self, node: Node) -> impl Iterator<Item = (EdgeId, Node, C)> {
        let Range { start, end } = self.spans[node as usize];
        let span = start as usize..end as usize;
        let moves = self.targets[span.clone()].iter().zip(&self.costs[span]).enumerate();
        moves.map(move |(index, (&to, &cost))| (start + index as EdgeId, to, cost))
    }

    /// The same graph with every move turned round, by a counting sort.
    pub(super) fn reversed(&self, meter: &mut Meter) -> Result<Self> {
        let (mut spans, mut targets, mut costs) = (Vec::new(), Vec::new(), Vec::new());
        extend_with(&mut spans, self.spans.len(), 0..0, meter)?;
        extend_with(&mut targets, self.targets.len(), 0, meter)?;
        if let Some(&filler) = self.costs.first() {
            extend_with(&mut costs, self.costs.len(), filler, meter)?;
        }
        for (step, &to) in self.targets.iter().enumerate() {
            meter.pace(step)?;
            spans[to as usize].end += 1;
        }
        let mut start = 0;
        for (step, span) in spans.iter_mut().enumerate() {
            meter.pace(step)?;
            (*span, start) = (start..start, start + span.end);
        }
        for from in 0..self.spans.len() as Node {
            meter.tick()?;
            for (_, to, cost) in self.moves(from) {
                let end = &mut spans[to as usize].end;
                (targets[*end as usize], costs[*end as usize]) = (from, cost);
                *end += 1;
            }
        }
        Ok(Self { spans, targets, costs })
    }
}

/// States, numbered from the starts up, and the moves of those that have been expanded.
pub(super) struct ExplicitGraph<'s, S: Weighted, I> {
    space: &'s S,
    states: Interner<S::State>,
    hasher: DefaultHashBuilder,
    ranks: RankIndex,
    pub(super) start_count: usize,
    pub(super) edges: Adjacency<S::Cost>,
    lookup: PhantomData<I>,
}

impl<'s, S: Weighted, I: Lookup<S>> ExplicitGraph<'s, S, I> {
    /// A graph of the starts alone.
    pub(super) fn new(space: &'s S, starts: &Starts<S::State>, meter: &mut Meter) -> Result<Self> {
        let mut graph = Self {
            space,
            states: Interner::default(),
            hasher: DefaultHashBuilder::default(),
            ranks: RankIndex::new(),
            start_count: 0,
            edges: Adjacency { spans: Vec::new(), targets: Vec::new(), costs: Vec::new() },
            lookup: PhantomData,
        };
        graph.ranks.prepare(I::rank_count(space)?, &mut meter.budget)?;
        starts.each(space, |start| {
            meter.tick()?;
            graph.number(start, meter).map(drop)
        })?;
        graph.start_count = graph.edges.node_count();
        Ok(graph)
    }

    #[inline]
    pub(super) fn state(&self, node: Node) -> &S::State {
        &self.states.items()[node as usize]
    }

    /// Records the moves out of `node`, and hands their actions to `keep` in the order of their numbers.
    pub(super) fn expand(
        &mut self,
        node: Node,
        mut keep: impl FnMut(S::Action, &mut Budget) -> Result<()>,
        meter: &mut Meter,
    ) -> Result<()> {
        meter.count_expansion()?;
        let (space, state, start) = (self.space, self.state(node).clone(), self.edges.costs.len());
        each_move(space, &state, |action, next| {
            let cost = valid_cost(space.cost(&state, &action, &next))?;
            let to = self.number(next, meter)?;
            meter.budget.push(&mut self.edges.targets, to)?;
            meter.budget.push(&mut self.edges.costs, cost)?;
            keep(action, &mut meter.budget)
        })?;
        let end = EdgeId::try_from(self.edges.costs.len()).map_err(|_| too_many_moves())?;
        self.edges.spans[node as usize] = start as EdgeId..end;
        Ok(())
    }

    /// The node of `state`, which is added if it is new.
    #[inline]
    fn number(&mut self, state: S::State, meter: &mut Meter) -> Result<Node> {
        let node = if const { I::RANKED } {
            let rank = I::rank(self.space, &state, self.ranks.count)?;
            match self.ranks.get(rank) {
                Some(node) if *self.state(node) == state => return Ok(node),
                Some(_) => return Err(shared_rank(rank)),
                None => meter.count_state()?,
            }
            let node = self.states.add_unindexed(state, &mut meter.budget)?;
            self.ranks.set(rank, node);
            node
        } else {
            let hash_of = |state: &S::State| ShortHash::new(self.hasher.hash_one(state));
            self.states.reserve(1, meter, hash_of)?;
            let vacancy = match self.states.find(hash_of(&state), |known| *known == state) {
                Ok(node) => return Ok(node),
                Err(vacancy) => vacancy,
            };
            meter.count_state()?;
            self.states.add(vacancy, state, &mut meter.budget)?
        };
        meter.budget.push(&mut self.edges.spans, 0..0).map(|()| node)
    }
}

/// Lengthens `list` to `len` with copies of `item`, a piece at a time so that it can be stopped.
#[inline]
pub(super) fn extend_with<T: Clone>(
    list: &mut Vec<T>,
    len: usize,
    item: T,
    meter: &mut Meter,
) -> Result<()> {
    const PIECE: usize = 1 << 16;
    meter.budget.reserve(list, len - list.len())?;
    while len - list.len() > PIECE {
        list.resize(list.len() + PIECE, item.clone());
        meter.poll()?;
    }
    list.resize(len, item);
    Ok(())
}

#[cold]
fn too_many_moves() -> Error {
    let message = "this question numbers its moves in 32 bits and has run out; use a smaller space";
    Error::new(ErrorKind::StateLimit, message)
}
