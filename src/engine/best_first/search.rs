//! The best-first loop, and the questions that it answers.

use alloc::vec::Vec;
use core::marker::PhantomData;

use super::scratch::{Index, Scratch};
use crate::answer::{AllPaths, AllPathsOf, Distances, Move, PathOf};
use crate::cost::Cost;
use crate::engine::support::control::Starts;
use crate::engine::support::cost_bounds::{self, CostBounds, priority, valid_cost, valid_estimate};
use crate::engine::support::meter::Meter;
use crate::error::Result;
use crate::space::{StateSpace, Weighted, each_move};
use crate::store::Budget;
use crate::store::Node;

pub(super) type ScratchOf<S> =
    Scratch<<S as StateSpace>::State, <S as StateSpace>::Action, <S as Weighted>::Cost>;

/// A heuristic, or the lack of one.
pub(super) trait Guide<T, C> {
    const ESTIMATES: bool;
    fn estimate(&mut self, state: &T) -> C;
}

impl<T, C, H: FnMut(&T) -> C> Guide<T, C> for H {
    const ESTIMATES: bool = true;

    #[inline(always)]
    fn estimate(&mut self, state: &T) -> C {
        self(state)
    }
}

pub(super) struct Unguided;

impl<T, C: Cost> Guide<T, C> for Unguided {
    const ESTIMATES: bool = false;

    #[inline(always)]
    fn estimate(&mut self, _: &T) -> C {
        C::ZERO
    }
}

/// What `Dijkstra` and `AStar` have in common, apart from their control.
pub(super) struct Setup<'s, S: Weighted> {
    pub(super) space: &'s S,
    pub(super) max_cost: Option<S::Cost>,
    lent: Option<&'s mut ScratchOf<S>>,
    own: Option<ScratchOf<S>>,
}

impl<'s, S: Weighted> Setup<'s, S> {
    #[inline]
    pub(super) fn new(space: &'s S) -> Self {
        Self { space, max_cost: None, lent: None, own: None }
    }

    pub(super) fn lend(&mut self, scratch: &'s mut ScratchOf<S>) {
        scratch.closest = None;
        self.lent = Some(scratch);
    }

    /// A question that fails before it begins must not leave the last one's answer.
    pub(super) fn forget_closest(&mut self) {
        if let Some(scratch) = self.lent.as_deref_mut().or(self.own.as_mut()) {
            scratch.closest = None;
        }
    }

    pub(super) fn scratch(&self) -> Option<&ScratchOf<S>> {
        self.lent.as_deref().or(self.own.as_ref())
    }

    /// Takes up a search that has begun, whose `progress` its last step left.
    #[inline]
    pub(super) fn resume<'a, I, H>(
        &'a mut self,
        heuristic: H,
        meter: &'a mut Meter<'a>,
        (sums, ranks): (CostBounds<S::Cost>, usize),
    ) -> Search<'a, S, I, H> {
        let scratch = match &mut self.lent {
            Some(lent) => lent,
            None => self.own.get_or_insert_with(Scratch::new),
        };
        Search { space: self.space, scratch, heuristic, meter, sums, ranks, index: PhantomData }
    }

    /// A search whose queue holds the starts.
    #[inline]
    pub(super) fn begin<'a, I: Index<S>, H: Guide<S::State, S::Cost>>(
        &'a mut self,
        heuristic: H,
        starts: &Starts<S::State>,
        meter: &'a mut Meter<'a>,
    ) -> Result<Search<'a, S, I, H>> {
        let progress = (CostBounds::new(self.max_cost)?, I::ranks(self.space)?);
        let mut search = self.resume(heuristic, meter, progress);
        search.scratch.reset(search.ranks, &mut search.meter.budget)?;
        starts.each(search.space, |start| match search.lookup(&start)? {
            Ok(_) => Ok(()),
            Err(place) => search.add(start, place, None, S::Cost::ZERO).map(drop),
        })?;
        Ok(search)
    }
}

pub(super) struct Search<'a, S: Weighted, I, H> {
    space: &'a S,
    pub(super) scratch: &'a mut ScratchOf<S>,
    heuristic: H,
    meter: &'a mut Meter<'a>,
    sums: CostBounds<S::Cost>,
    ranks: usize,
    index: PhantomData<I>,
}

/// What to keep of the moves that are tried: nothing, or the candidates for `all_paths`.
pub(super) trait Log<A, C> {
    /// A copy of `action`, if moves are kept.
    fn copy(action: &A) -> Option<A>;
    fn keep(&mut self, it: Move<A>, cost: C, budget: &mut Budget) -> Result<()>;
}

impl<A, C> Log<A, C> for () {
    fn copy(_: &A) -> Option<A> {
        None
    }

    fn keep(&mut self, _: Move<A>, _: C, _: &mut Budget) -> Result<()> {
        Ok(())
    }
}

/// Each move that was as good as any to its target when it was tried, and the cost that it reached.
impl<A: Clone, C> Log<A, C> for Vec<(Move<A>, C)> {
    fn copy(action: &A) -> Option<A> {
        Some(action.clone())
    }

    fn keep(&mut self, it: Move<A>, cost: C, budget: &mut Budget) -> Result<()> {
        budget.push(self, (it, cost))
    }
}

impl<S: Weighted, I: Index<S>, H: Guide<S::State, S::Cost>> Search<'_, S, I, H> {
    #[inline]
    pub(super) fn find(
        mut self,
        mut goal: impl FnMut(&S::State) -> bool,
    ) -> Result<Option<PathOf<S>>> {
        while let Some(node) = self.pop()? {
            if goal(self.state(node)) {
                return path_to(self.space, self.scratch, node).map(Some);
            }
            self.expand(node, &mut ())?;
        }
        Ok(None)
    }

    pub(super) fn distances(mut self) -> Result<Distances<S::State, S::Action, S::Cost>> {
        while let Some(node) = self.pop()? {
            self.expand(node, &mut ())?;
        }
        let mut tree = self.scratch.take_tree();
        if !I::HASHES {
            tree.index_all(self.meter)?;
        }
        Ok(Distances(tree))
    }

    pub(super) fn all_paths(
        mut self,
        mut goal: impl FnMut(&S::State) -> bool,
    ) -> Result<Option<AllPathsOf<S>>> {
        let (mut candidates, mut goals, mut best) = (Vec::new(), Vec::new(), None);
        while let Some(node) = if best.is_some() { self.pop_any()? } else { self.pop()? } {
            let cost = self.cost(node);
            if let Some(best) = best
                && priority(cost, self.heuristic.estimate(&self.scratch.tree.at(node).state)) > best
            {
                break;
            }
            if goal(self.state(node)) {
                self.meter.budget.push(&mut goals, node)?;
                // Only a heuristic that overestimates lets a cheaper goal come later.
                best = Some(best.filter(|&best| best <= cost).unwrap_or(cost));
                self.sums.lower_max_cost(cost);
            }
            self.expand(node, &mut candidates)?;
        }
        let Some(best) = best else { return Ok(None) };
        goals.retain(|&goal| self.cost(goal) == best);
        let mut moves = Vec::new();
        for (it, cost) in candidates {
            if cost == self.cost(it.to) {
                self.meter.budget.push(&mut moves, it)?;
            }
        }
        AllPaths::new(&self.scratch.tree, moves, (&goals, best), self.meter).map(Some)
    }

    /// What [`Setup::resume`] needs.
    pub(super) fn progress(&self) -> (CostBounds<S::Cost>, usize) {
        (self.sums, self.ranks)
    }

    #[inline(always)]
    pub(super) fn state(&self, node: Node) -> &S::State {
        &self.scratch.tree.at(node).state
    }

    #[inline(always)]
    pub(super) fn cost(&self, node: Node) -> S::Cost {
        self.scratch.tree.at(node).cost
    }

    #[inline(always)]
    fn lookup(&self, state: &S::State) -> Result<Result<Node, u64>> {
        I::find(self.scratch, self.space, self.ranks, state)
    }

    /// The most promising open node, or `None` if every state within reach has been expanded.
    #[inline(always)]
    pub(super) fn pop(&mut self) -> Result<Option<Node>> {
        let node = self.pop_any()?;
        if node.is_none() {
            for state in &self.scratch.lost {
                self.lookup(state)?.map_err(|_| cost_bounds::overflow())?;
            }
        }
        Ok(node)
    }

    /// A node is queued again each time that its cost falls. The earlier entries are skipped here.
    #[inline(always)]
    fn pop_any(&mut self) -> Result<Option<Node>> {
        while let Some(node) = self.scratch.queue.pop() {
            if !self.scratch.tree.at(node).is_closed() {
                self.scratch.tree.at_mut(node).close();
                return self.sums.vouch_for(self.cost(node)).map(|()| Some(node));
            }
        }
        Ok(None)
    }

    #[inline(always)]
    pub(super) fn expand<L: Log<S::Action, S::Cost>>(
        &mut self,
        from: Node,
        log: &mut L,
    ) -> Result<()> {
        self.meter.count_expansion()?;
        let (state, so_far) = (self.state(from).clone(), self.cost(from));
        each_move(
            self.space,
            &state,
            #[inline(always)]
            |action, next| {
                let step = valid_cost(self.space.cost(&state, &action, &next))?;
                let Some(cost) = so_far.checked_add(step) else {
                    return self.lose(next, so_far, step);
                };
                let kept = L::copy(&action);
                let to = match self.lookup(&next)? {
                    Ok(to) if cost < self.cost(to) => self.improve(to, (from, action), cost)?,
                    Ok(to) => to,
                    Err(place) if self.sums.allows(cost) => {
                        self.add(next, place, Some((from, action)), cost)?
                    }
                    Err(_) => return Ok(()),
                };
                match kept {
                    Some(action) if cost == self.cost(to) => {
                        log.keep(Move { from, to, action }, cost, &mut self.meter.budget)
                    }
                    _ => Ok(()),
                }
            },
        )
    }

    #[inline(always)]
    fn add(
        &mut self,
        state: S::State,
        place: u64,
        link: Option<(Node, S::Action)>,
        cost: S::Cost,
    ) -> Result<Node> {
        self.meter.count_state()?;
        let estimate = valid_estimate(self.heuristic.estimate(&state))?;
        let mut vacancy = None;
        if I::HASHES {
            self.scratch.tree.reserve(1, self.meter)?;
            vacancy = self.scratch.tree.find(&state).err();
        }
        let budget = &mut self.meter.budget;
        let node = self.scratch.tree.add((state, vacancy), link, cost, budget)?;
        I::note(self.scratch, place, node);
        self.enqueue(node, cost, estimate)
    }

    /// Opens a node again even if it has been expanded, which an inconsistent heuristic requires.
    #[inline]
    fn improve(
        &mut self,
        node: Node,
        (from, action): (Node, S::Action),
        cost: S::Cost,
    ) -> Result<Node> {
        if cost < self.cost(from) || self.scratch.tree.parent(node).is_none() {
            return Err(cost_bounds::invalid(
                "a move's cost",
                "`Cost::checked_add`, which made a sum smaller",
            ));
        }
        self.scratch.tree.relink(node, from, action, cost);
        let estimate = valid_estimate(self.heuristic.estimate(&self.scratch.tree.at(node).state))?;
        self.enqueue(node, cost, estimate)
    }

    #[inline(always)]
    fn enqueue(&mut self, node: Node, cost: S::Cost, estimate: S::Cost) -> Result<Node> {
        if H::ESTIMATES
            && self.scratch.closest.is_none_or(|(lowest, at, _)| (estimate, cost) < (lowest, at))
        {
            self.scratch.closest = Some((estimate, cost, node));
        }
        let priority = priority(cost, estimate);
        if self.sums.allows(priority) {
            self.scratch.queue.push(priority, cost, node, &mut self.meter.budget)?;
        }
        Ok(node)
    }

    /// An overflow matters only if nothing else reaches the state and the search needs it.
    #[cold]
    fn lose(&mut self, state: S::State, so_far: S::Cost, step: S::Cost) -> Result<()> {
        let known = self.lookup(&state)?.ok().map(|node| self.cost(node));
        if self.sums.overflowed(so_far, step, known) {
            self.meter.budget.push(&mut self.scratch.lost, state)?;
        }
        Ok(())
    }
}

/// The path to `node`. Its cost is added up afresh, because an ancestor may have become cheaper
/// since the node was reached.
pub(super) fn path_to<S: Weighted>(
    space: &S,
    scratch: &ScratchOf<S>,
    node: Node,
) -> Result<PathOf<S>> {
    let path = crate::Path::in_tree(&scratch.tree, node, &mut Budget::default())?;
    let mut steps = path.steps().map(|(from, action, to)| space.cost(from, action, to));
    let cost =
        steps.try_fold(S::Cost::ZERO, Cost::checked_add).ok_or_else(cost_bounds::overflow)?;
    drop(steps);
    Ok(path.with_cost(cost))
}
