//! A* (Hart, Nilsson and Raphael, 1968), which without estimates is Dijkstra's algorithm: take the most promising
//! open node, test the goal, close the node and expand it, and *relax* each successor, that is, keep it if it is new
//! or cheaper than before.
//!
//! The loop comes first, and then relaxing. Two things that the textbook lacks follow, each in a block of its own:
//! *batches*, which overlap cache misses, and *lost* paths, whose costs do not fit the cost type. Last comes the
//! [`Workspace`], which holds the nodes and the queue.

use core::hint::select_unpredictable;
use core::mem::{replace, take};

use super::guide::{Guide, NodeOrder, Policy, tie_break};
use super::paused::Paused;
use crate::cost::Cost;
use crate::engine::question::{
    LostPaths, Meter, Overflow, Starts, invalid_cost, priority, valid_cost,
};
use crate::error::Result;
use crate::space::{StateSpace, Weighted};
use crate::store::{
    ActionQuota, Budget, Link, List, Node, Nodes, Queue, Tree, if_moved, owned_bytes, seldom,
};
use crate::visited::Keying;

/// A running search: a workspace, and what it borrows for the length of one call.
///
/// Calls that are out of line take it by value, as a [`reborrow`](Self::reborrow). The loop's own copy then never has
/// its address taken, so it can stay in registers.
pub(super) struct BestFirstSearch<'a, S: Weighted, V: Keying<S>, G> {
    pub(super) space: &'a S,
    pub(super) set: &'a mut V,
    pub(super) guide: &'a mut G,
    pub(super) work: &'a mut WorkspaceOf<S, V>,
    pub(super) meter: &'a mut Meter<'a>,
}

/// The first node of the queue, and the key of its priority if that has one.
type First = (Node, Option<u64>);

/// Runs a search until it comes to a goal, if there is one.
#[inline(always)]
pub(super) fn to_goal<S: Weighted>(
    search: BestFirstSearch<S, impl Keying<S>, impl Guide<S>>,
    goal: &mut impl FnMut(&S::State) -> bool,
) -> Result<Option<Node>> {
    search.run(u64::MAX, &mut |state, _| goal(state), &mut ())
}

/// The loop.
impl<S: Weighted, V: Keying<S>, G: Guide<S>> BestFirstSearch<'_, S, V, G> {
    /// Searches until a node whose state and cost `goal` accepts is next, and gives that node, which stays open.
    /// It gives `None` once the meter has counted `until` expansions, or sooner if no open node is left.
    #[inline(never)]
    pub(super) fn run(
        mut self,
        until: u64,
        goal: &mut impl FnMut(&S::State, S::Cost) -> bool,
        log: &mut impl Log<S>,
    ) -> Result<Option<Node>> {
        while let Some((node, key)) = self.most_promising(until, log)? {
            // The table grows during an expansion, so the state cannot be borrowed from it. It is lent, since a
            // clone of one that owns memory would cost as much as a successor does.
            let state = self.set.lend(self.space, &mut self.work.tree.nodes, node)?;
            let is_goal = self.test_and_expand(node, key, &state, goal, log);
            V::restore(&mut self.work.tree.nodes, state);
            if is_goal? {
                self.rule_out_overflow(Some(self.work.tree.cost(node)))?;
                return Ok(Some(node));
            }
        }
        if self.meter.stats.expansions < until {
            self.rule_out_overflow(None)?;
        }
        Ok(None)
    }

    /// The most promising open node, if it may join the batch. It fails if a lost path should have come before.
    #[inline(always)]
    pub(super) fn peek(&mut self) -> Result<Option<First>> {
        while let Some((node, key)) = self.work.queue.peek(self.work.last_key)? {
            let link = self.work.tree.nodes[node].data;
            if link.is_closed() {
                // This entry was for a dearer way to the node.
                self.work.queue.pop();
                continue;
            }
            // Without estimates nodes come in order of cost, so a lost path matters once they pass it.
            if !G::ESTIMATES {
                self.rule_out_overflow(Some(link.cost))?;
            }
            return Ok(Some((node, key)));
        }
        Ok(None)
    }

    /// Tells whether the first node of the queue is a goal. If not, it is closed and expanded.
    #[inline(always)]
    fn test_and_expand<Goal: FnMut(&S::State, S::Cost) -> bool>(
        &mut self,
        node: Node,
        key: Option<u64>,
        state: &S::State,
        goal: &mut Goal,
        log: &mut impl Log<S>,
    ) -> Result<bool> {
        let cost = self.work.tree.cost(node);
        let has_rival = G::ESTIMATES && self.work.policy.bounds.to_beat.is_some();
        if has_rival && self.reborrow().cannot_improve(state, cost)? {
            self.work.close(node);
            return Ok(false);
        }
        if goal(state, cost) {
            return Ok(true);
        }
        self.meter.count_expansion()?;
        self.close_in_turn(node);
        let is_batched = self.join_batch(node, key)?;
        let outcome = self.expand::<Goal>(node, cost, state, is_batched, log);
        if outcome.is_err() && !is_batched {
            self.work.unfinished.push(node)?;
        }
        outcome.map(|()| false)
    }

    /// Closes the first node of the queue, which is about to be expanded.
    #[inline(always)]
    pub(super) fn close_in_turn(&mut self, node: Node) {
        self.work.close(node);
        if self.work.policy.order == NodeOrder::Cheapest {
            self.set.closed_in_order(&mut self.work.tree.nodes, node);
        }
    }

    /// Relaxes each move out of the node `from`, or leaves that to the batch. Its `state` is lent or a copy.
    ///
    /// `Caller` is any type that is the calling loop's alone, which gives the closure below a type for each loop. Were it shared,
    /// the space's own loop over its moves would have several callers, and would then not be inlined into any.
    #[inline(always)]
    #[allow(clippy::extra_unused_type_parameters, reason = "the closure's type depends on it")]
    pub(super) fn expand<Caller>(
        &mut self,
        from: Node,
        so_far: S::Cost,
        state: &S::State,
        is_batched: bool,
        log: &mut impl Log<S>,
    ) -> Result<()> {
        let BestFirstSearch { space, set, guide, work, meter } = self.reborrow();
        meter.each_move(
            space,
            state,
            #[inline(always)]
            |meter, action, mut next| {
                let mut search = BestFirstSearch { space, set, guide, work, meter };
                let mut step = valid_cost(space.cost(state, &action, &next))?;
                if G::ESTIMATES && search.work.policy.is_greedy() {
                    step = S::Cost::ZERO;
                }
                let (key, lent) = (search.set.key(space, &mut next)?, if_moved(state));
                let Some(cost) = so_far.checked_add(step) else {
                    return search.lose(key, next, so_far, step, lent);
                };
                let arrival = Arrival { from, action, step, cost };
                if is_batched {
                    seldom();
                    return search.gather(Successor { key, state: next, arrival }, lent, log);
                }
                // This is `relax`, for which a known state would be copied in vain.
                match search.set.arrive(&mut search.work.tree.nodes, &key, &next, cost, lent)? {
                    Some(node) => search.revisit(node, &next, arrival, log),
                    None => search.admit(Successor { key, state: next, arrival }, log),
                }
            },
        )
    }

    /// Whether a node that was queued earlier cannot lead to a path that beats the best by now.
    #[inline(never)]
    fn cannot_improve(self, state: &S::State, cost: S::Cost) -> Result<bool> {
        let (estimate, bounds) = (self.guide.estimate(state)?, &self.work.policy.bounds);
        Ok(estimate.is_none_or(|estimate| !bounds.is_promising(priority(cost, estimate))))
    }

    #[inline(always)]
    pub(super) fn reborrow(&mut self) -> BestFirstSearch<'_, S, V, G> {
        let Self { space, set, guide, work, meter } = self;
        BestFirstSearch { space, set, guide, work, meter: &mut **meter }
    }
}

/// What a question notes as the search goes. `()` notes nothing.
pub(super) trait Log<S: Weighted> {
    /// A move reaches the node `to` at the least cost so far, perhaps tied.
    #[inline(always)]
    fn reached(&mut self, _from: Node, _to: Node, _by: &S::Action, _is_tie: bool) -> Result<()> {
        Ok(())
    }

    /// A node is queued, with this cost plus estimate.
    #[inline(always)]
    fn opened(&mut self, _node: Node, _priority: S::Cost) -> Result<()> {
        Ok(())
    }
}

impl<S: Weighted> Log<S> for () {}

/// A state that a move has led to, and that has not been relaxed.
pub(super) struct Successor<K, T, A, C> {
    pub(super) key: K,
    pub(super) state: T,
    pub(super) arrival: Arrival<A, C>,
}

pub(super) type SuccessorOf<S, V> = Successor<
    <V as Keying<S>>::Key,
    <S as StateSpace>::State,
    <S as StateSpace>::Action,
    <S as Weighted>::Cost,
>;

/// The last move of a path.
pub(super) struct Arrival<A, C> {
    pub(super) from: Node,
    pub(super) action: A,
    /// The cost of the move, and of the whole path.
    pub(super) step: C,
    pub(super) cost: C,
}

/// A node on its way into the queue, at the end of a path of this `cost` whose last move cost `step`.
struct Opening<C> {
    node: Node,
    step: C,
    cost: C,
    /// `None` marks a dead end.
    estimate: Option<C>,
    /// Whether it has been expanded before, at a higher cost.
    is_reopened: bool,
}

/// Relaxing, and the other ways in which a node comes to be open.
impl<S: Weighted, V: Keying<S>, G: Guide<S>> BestFirstSearch<'_, S, V, G> {
    /// Keeps a successor if it is new, or cheaper than the node that holds it.
    #[inline(always)]
    pub(super) fn relax(
        &mut self,
        next: SuccessorOf<S, V>,
        lent: Option<&S::State>,
        log: &mut impl Log<S>,
    ) -> Result<()> {
        let nodes = &mut self.work.tree.nodes;
        match self.set.arrive(nodes, &next.key, &next.state, next.arrival.cost, lent)? {
            Some(node) => self.revisit(node, &next.state, next.arrival, log),
            None => self.admit(next, log),
        }
    }

    /// Adds a node for a new state, unless it costs too much.
    #[inline(always)]
    fn admit(&mut self, next: SuccessorOf<S, V>, log: &mut impl Log<S>) -> Result<()> {
        let Successor { key, state, arrival: Arrival { from, action, step, cost } } = next;
        if !self.work.policy.bounds.allows(cost) {
            return Ok(());
        }
        let (tree, estimate) = (&mut self.work.tree, self.guide.estimate(&state)?);
        log.reached(from, tree.nodes.len() as Node, &action, false)?;
        self.meter.count_state()?;
        let link = Link::new(Some(from), cost);
        let node = self.set.add(&mut tree.nodes, key, state, link, self.meter)?;
        if const { V::IS_WHOLE } {
            tree.push_action(action)?;
        }
        self.open(Opening { node, step, cost, estimate, is_reopened: false }, log)
    }

    /// Takes note of another way to a known state.
    #[inline(always)]
    fn revisit(
        &mut self,
        node: Node,
        state: &S::State,
        Arrival { from, action, step, cost }: Arrival<S::Action, S::Cost>,
        log: &mut impl Log<S>,
    ) -> Result<()> {
        let known = self.work.tree.cost(node);
        if cost < known {
            seldom();
            let estimate = self.guide.estimate(state)?;
            // The arrival is put together again only here. Passed on whole, it would be stored for every move.
            self.reborrow().improve(node, Arrival { from, action, step, cost }, estimate, log)?;
        } else if cost == known {
            log.reached(from, node, &action, true)?;
        }
        Ok(())
    }

    /// Gives a node a cheaper way to be reached.
    #[inline(never)]
    fn improve(
        mut self,
        node: Node,
        Arrival { from, action, step, cost }: Arrival<S::Action, S::Cost>,
        estimate: Option<S::Cost>,
        log: &mut impl Log<S>,
    ) -> Result<()> {
        let (tree, link) = (&mut self.work.tree, Link::new(Some(from), cost));
        log.reached(from, node, &action, false)?;
        if cost < tree.cost(from) || (node as usize) < tree.roots {
            return Err(invalid_cost("a move made a path cheaper", "`Cost::checked_add`"));
        }
        let is_reopened = replace(&mut tree.nodes[node].data, link).is_closed();
        self.work.reopenings += u64::from(is_reopened);
        if const { V::IS_WHOLE }
            && let Some(kept) = tree.actions.get_mut(node as usize - tree.roots)
        {
            *kept = action;
        }
        self.open(Opening { node, step, cost, estimate, is_reopened }, log)
    }

    /// Queues a node, unless its estimate shows that it cannot lead to a path that is wanted.
    #[inline(always)]
    fn open(&mut self, opening: Opening<S::Cost>, log: &mut impl Log<S>) -> Result<()> {
        let Opening { node, step, cost, estimate, is_reopened } = opening;
        if const { !G::ESTIMATES } {
            return self.work.queue.push(cost, S::Cost::ZERO, node);
        }
        let Some(estimate) = estimate else { return Ok(()) };
        self.work.note_if_closest(node, cost, estimate);
        let unweighted = priority(cost, estimate);
        if !self.work.policy.bounds.is_promising(unweighted) {
            return Ok(());
        }
        log.opened(node, unweighted)?;
        let priority = self.work.policy.priority(cost, estimate, is_reopened);
        self.work.queue.push(priority, tie_break(priority, step, cost, estimate), node)
    }

    /// Adds the starts to an empty workspace.
    pub(super) fn seed(mut self, starts: &Starts<S::State>, log: &mut impl Log<S>) -> Result<()> {
        let cost = S::Cost::ZERO;
        starts.each(self.space, |mut start| {
            self.meter.tick()?;
            let (key, nodes) = (self.set.key(self.space, &mut start)?, &mut self.work.tree.nodes);
            if self.set.arrive(nodes, &key, &start, cost, None)?.is_some() {
                return Ok(());
            }
            let estimate = self.guide.estimate(&start)?;
            self.meter.count_state()?;
            let node = self.set.add(nodes, key, start, Link::new(None, cost), self.meter)?;
            self.work.tree.roots += 1;
            self.open(Opening { node, step: cost, cost, estimate, is_reopened: false }, log)
        })
    }

    /// Undoes the closing of a node whose successors were not all relaxed.
    pub(super) fn put_back(&mut self, node: Node) -> Result<()> {
        let record = &mut self.work.tree.nodes[node];
        record.data.set_closed(false);
        let estimate = self.guide.estimate(&*self.set.load(self.space, &record.item)?)?;
        let (step, cost) = (S::Cost::ZERO, record.data.cost);
        self.open(Opening { node, step, cost, estimate, is_reopened: false }, &mut ())
    }
}

/// The most nodes in a batch.
const BATCH_NODES: u64 = 16;

/// A batch is relaxed early, even half way through a node, rather than fill more bytes than this.
const BATCH_BYTES: usize = 16 << 10;

/// With no more nodes than this waiting, as along a corridor, there are too few cache misses to be worth a batch.
const NARROW: u64 = 128;

/// Batches. A large, wide search waits on memory, so it gathers the successors of several nodes, prefetching their
/// places, and then relaxes them together. A node may join only if none of those successors could come before it.
impl<S: Weighted, V: Keying<S>, G: Guide<S>> BestFirstSearch<'_, S, V, G> {
    /// As [`peek`](Self::peek), unless `until` expansions are done. A batch that no node may join is finished first.
    #[inline(always)]
    fn most_promising(&mut self, until: u64, log: &mut impl Log<S>) -> Result<Option<First>> {
        loop {
            let is_gathering = !self.work.unfinished.is_empty();
            let may_take =
                self.meter.stats.expansions < until && (!is_gathering || self.has_room_in_batch());
            let first = if may_take { self.peek()? } else { None };
            if first.is_some() || !is_gathering {
                return Ok(first);
            }
            self.finish_batch(log)?;
        }
    }

    /// Adds a node that was queued by `key` to the batch, if there is one or should be, and tells whether it did.
    #[inline(always)]
    fn join_batch(&mut self, node: Node, key: Option<u64>) -> Result<bool> {
        let (work, stats) = (&mut *self.work, &self.meter.stats);
        let is_batched = !work.unfinished.is_empty()
            || work.tree.nodes.is_large(V::IS_RANKED) && stats.states > stats.expansions + NARROW;
        if is_batched {
            seldom();
            work.batch.enlist(&self.meter.budget);
            work.unfinished.push(node)?;
            // A consistent heuristic puts no successor's key below its parent's.
            if G::ESTIMATES || key.is_none() {
                work.last_key = key.unwrap_or(0);
            }
            if let Some(entry) = work.queue.upcoming(8) {
                work.tree.nodes.prefetch_node(entry.node);
            }
        }
        Ok(is_batched)
    }

    /// Adds a successor of `lent` to the batch.
    #[inline(always)]
    fn gather(
        &mut self,
        next: SuccessorOf<S, V>,
        lent: Option<&S::State>,
        log: &mut impl Log<S>,
    ) -> Result<()> {
        let work = &mut *self.work;
        self.set.prefetch(&work.tree.nodes, &next.key);
        if !G::ESTIMATES {
            work.last_key = work.last_key.min(next.arrival.cost.radix_key().unwrap_or(0));
        }
        work.batch.push_owning(next, |it| owned_bytes(&it.state))?;
        if size_of_val(&work.batch[..]) >= BATCH_BYTES || work.batch.is_heavy() {
            self.reborrow().relax_batch(lent, log)?;
        }
        Ok(())
    }

    /// A* often heads straight for the goal through nodes of equal priority, and then the other nodes of a
    /// batch are wasted work. Each approach may waste a batch, so they are kept small enough that all that
    /// is about a sixteenth of the work.
    #[inline(always)]
    fn has_room_in_batch(&self) -> bool {
        let (taken, done) = (self.work.unfinished.len() as u64, self.meter.stats.expansions);
        let most = (done >> (self.work.approaches | 1).ilog2() >> 4).min(BATCH_NODES);
        taken < most && self.work.last_key > 0 && done < self.meter.limits.expansions
    }

    /// Relaxes what the batch holds, and lets the next begin.
    #[inline(always)]
    pub(super) fn finish_batch(&mut self, log: &mut impl Log<S>) -> Result<()> {
        if !self.work.batch.is_empty() {
            self.reborrow().relax_batch(None, log)?;
        }
        self.work.unfinished.clear();
        self.work.last_key = u64::MAX;
        Ok(())
    }

    #[inline(never)]
    fn relax_batch(mut self, lent: Option<&S::State>, log: &mut impl Log<S>) -> Result<()> {
        let mut batch = take(&mut *self.work.batch);
        let outcome = batch.drain(..).try_for_each(|next| self.relax(next, lent, log));
        *self.work.batch = batch;
        outcome
    }

    /// Undoes the expansions that an error cut short, so that the search can go on, and counts them.
    pub(super) fn undo_unfinished(&mut self) -> Result<u64> {
        let count = self.work.unfinished.len();
        self.work.batch.clear();
        (0..count).try_for_each(|index| self.put_back(self.work.unfinished[index]))?;
        self.finish_batch(&mut ()).map(|()| count as u64)
    }
}

/// Lost paths. One whose cost does not fit the cost type is set aside, and is an error only if the answer may
/// depend on it.
impl<S: Weighted, V: Keying<S>, G: Guide<S>> BestFirstSearch<'_, S, V, G> {
    /// Notes that the cost of a path through `lent` to `state` overflowed, as the sum of `so_far` and `step`.
    #[cold]
    #[inline(never)]
    fn lose(
        self,
        key: V::Key,
        state: S::State,
        so_far: S::Cost,
        step: S::Cost,
        lent: Option<&S::State>,
    ) -> Result<()> {
        let Some(estimate) = self.guide.estimate(&state)? else { return Ok(()) };
        let (work, overflow) = (self.work, Overflow::new(so_far, step, estimate));
        // A successor that waits in the batch may reach the same state, so no other node may join.
        if !self.set.covers(&work.tree.nodes, &key, &state, overflow.to_state, lent)?
            && work.lost.add((state, overflow), &work.policy.bounds, &self.meter.budget)?
            && !work.unfinished.is_empty()
        {
            work.last_key = 0;
        }
        Ok(())
    }

    /// Fails if a lost path might lead to a goal more cheaply than `answer`, or if there is no answer, at all.
    #[inline(always)]
    pub(super) fn rule_out_overflow(&mut self, answer: Option<S::Cost>) -> Result<()> {
        let Workspace { tree, lost, policy, .. } = &mut *self.work;
        if lost.least.is_none_or(|least| answer.is_some_and(|answer| answer <= least)) {
            return Ok(());
        }
        lost.review(self.space, self.set, &tree.nodes, &policy.bounds, answer, self.meter)
    }
}

/// All that a search remembers. It borrows nothing, so a search can be put aside.
///
/// `I` and `K` are the item and the key of the [`Keying`], `T` a state and `A` an action.
pub(crate) struct Workspace<I, K, T, A, C> {
    pub(super) tree: Tree<I, A, C>,
    /// The open nodes. One is queued again each time that its cost falls.
    queue: Queue<C>,
    pub(super) policy: Policy<C>,
    batch: List<Successor<K, T, A, C>>,
    /// The closed nodes whose successors have not all been relaxed: those of the batch, or one whose expansion
    /// failed. They are too few to be worth counting.
    unfinished: List<Node>,
    /// A node with a greater key cannot join the batch, since a successor might come before it.
    last_key: u64,
    pub(super) lost: LostPaths<T, C>,
    /// The lowest estimate so far, with the cost and the node that have it.
    pub(super) closest: Option<(C, C, Node)>,
    /// How many times that estimate has fallen.
    pub(super) approaches: u32,
    /// How many times an expanded node has become cheaper, which leaves its descendants' costs too high.
    pub(super) reopenings: u64,
    pub(super) paused: Option<Paused<T>>,
    /// Whether it has been put aside with moves in it, which the space may no longer have.
    pub(super) may_be_stale: bool,
}

pub(super) type WorkspaceOf<S, V> = Workspace<
    <V as Keying<S>>::Item,
    <V as Keying<S>>::Key,
    <S as StateSpace>::State,
    <S as StateSpace>::Action,
    <S as Weighted>::Cost,
>;

impl<I, K, T, A, C: Cost> Workspace<I, K, T, A, C> {
    /// It must be [cleared](Self::clear) before it is used, and its nodes reset.
    pub(super) fn new(budget: &Budget, policy: Policy<C>) -> Self {
        Self {
            tree: Tree::new(Nodes::new(budget)),
            queue: Queue::new(budget),
            policy,
            batch: List::default(),
            unfinished: List::default(),
            last_key: u64::MAX,
            lost: LostPaths::new(),
            closest: None,
            approaches: 0,
            reopenings: 0,
            paused: None,
            may_be_stale: false,
        }
    }

    /// Forgets all but the nodes.
    pub(super) fn clear(&mut self, policy: Policy<C>) {
        self.tree.actions.clear();
        self.tree.quota = ActionQuota::new(self.tree.nodes.budget());
        self.queue.clear();
        self.batch.clear();
        self.unfinished.clear();
        self.lost.clear();
        (self.tree.roots, self.policy, self.last_key) = (0, policy, u64::MAX);
        (self.closest, self.approaches, self.reopenings) = (None, 0, 0);
        self.may_be_stale = false;
    }

    /// See [`Queue::keyless_priority`].
    #[cfg(feature = "parallel")]
    pub(super) fn keyless_priority(&self) -> Option<C> {
        self.queue.keyless_priority()
    }

    /// Closes the node that was just seen.
    #[inline(always)]
    pub(super) fn close(&mut self, node: Node) {
        self.queue.pop();
        self.tree.nodes[node].data.set_closed(true);
    }

    /// Whether a node has been expanded, and its successors relaxed.
    pub(super) fn is_finished(&self, node: Node) -> bool {
        self.tree.nodes[node].data.is_closed() && !self.unfinished.contains(&node)
    }

    #[inline(always)]
    fn note_if_closest(&mut self, node: Node, cost: C, estimate: C) {
        // Whether it is closer cannot be predicted, so this takes no branch on it.
        let is_closer = self
            .closest
            .is_none_or(|(lowest, at, _)| (estimate < lowest) | (estimate == lowest) & (cost < at));
        self.closest = select_unpredictable(is_closer, Some((estimate, cost, node)), self.closest);
        self.approaches = self.approaches.saturating_add(is_closer.into());
    }
}
