//! The best-first loop: take the most promising node, test the goal, expand it, and relax each successor,
//! that is, keep it if it is new or cheaper than before.
//!
//! A small or narrow search relaxes each successor as it comes. A wide one waits on memory, so it gathers the
//! successors of several nodes in a *batch*, prefetching their places, and then relaxes them together.
//!
//! A path whose cost does not fit the cost type is set aside as *lost*, and is an error only if the answer
//! may depend on it.

use core::hint::select_unpredictable;
use core::task::Poll;

use crate::cost::Cost;
use crate::engine::question::{
    CostBounds, LostPaths, Meter, Overflow, Starts, invalid_cost, priority, valid_cost,
    valid_estimate,
};
use crate::error::Result;
use crate::space::{StateSpace, Weighted};
use crate::store::{
    ActionQuota, Budget, Link, List, Node, Nodes, Queue, Tree, if_moved, owned_bytes, seldom,
};
use crate::visited::Keying;

/// The most nodes in a batch.
const BATCH_NODES: usize = 16;

/// A batch is relaxed early, even half way through a node, rather than fill more bytes than this.
const BATCH_BYTES: usize = 16 << 10;

/// With no more nodes than this waiting, as along a corridor, there are too few cache misses to be worth a batch.
const NARROW: u64 = 128;

/// A heuristic, or the lack of one.
pub(super) trait Guide<T, C> {
    const ESTIMATES: bool;

    /// `None` marks a dead end.
    fn estimate(&mut self, state: &T) -> Result<Option<C>>;
}

impl<T, C: Cost, H: FnMut(&T) -> C> Guide<T, C> for H {
    const ESTIMATES: bool = true;

    #[inline(always)]
    fn estimate(&mut self, state: &T) -> Result<Option<C>> {
        valid_estimate(self(state))
    }
}

#[derive(Clone)]
pub(super) struct Unguided;

impl<T, C: Cost> Guide<T, C> for Unguided {
    const ESTIMATES: bool = false;

    #[inline(always)]
    fn estimate(&mut self, _: &T) -> Result<Option<C>> {
        Ok(Some(C::ZERO))
    }
}

/// What a question notes as the search goes. `()` notes nothing.
pub(super) trait Log<A, C> {
    /// A move reaches its target at the least cost so far, perhaps tied.
    #[inline(always)]
    fn reached(&mut self, _ends: (Node, Node), _action: &A, _is_tie: bool) -> Result<()> {
        Ok(())
    }

    /// A node is queued, with this cost plus estimate.
    #[inline(always)]
    fn opened(&mut self, _node: Node, _priority: C) -> Result<()> {
        Ok(())
    }
}

impl<A, C> Log<A, C> for () {}

/// Which nodes are worth taking, and in which order.
#[derive(Clone, Copy)]
pub(super) struct Policy<C> {
    pub(super) bounds: CostBounds<C>,
    /// What estimates are multiplied by, unless that is 1.
    pub(super) weight: Option<f64>,
    /// Whether there are estimates, which break ties.
    pub(super) is_guided: bool,
}

/// All that a search remembers. It borrows nothing, so a search can be put aside.
///
/// `I` and `K` are the item and the key of the [`Keying`], `T` a state and `A` an action.
pub(crate) struct Workspace<I, K, T, A, C> {
    pub(super) tree: Tree<I, A, C>,
    pub(super) queue: Queue<C>,
    pub(super) policy: Policy<C>,
    batch: List<Successor<K, T, A, C>>,
    /// The closed nodes whose successors have not all been relaxed. They are too few to be worth counting.
    pub(super) unfinished: List<Node>,
    /// A node with a greater key cannot join the batch, since a successor might come before it.
    last_key: u64,
    pub(super) lost: LostPaths<T, C>,
    /// The lowest estimate so far, with the cost and the node that have it.
    pub(super) closest: Option<(C, C, Node)>,
    /// How many times that estimate has fallen.
    pub(super) approaches: u32,
    /// Whether an expanded node has become cheaper, which leaves its descendants' costs too high.
    pub(super) has_reopened: bool,
    pub(super) paused: Option<Paused<T>>,
    /// Whether it has been put aside with moves in it, which the space may no longer have.
    pub(super) may_be_stale: bool,
}

/// What a search that `advance` can take up was begun with, and has done.
pub(super) struct Paused<T> {
    pub(super) starts: Starts<T>,
    pub(super) ranks: Option<usize>,
    pub(super) expansions: u64,
    pub(super) second_look: Option<SecondLook>,
}

/// A pass over the closed nodes, for moves that were missing when they were expanded. A search that has
/// paused makes one before it says that there is no path.
#[derive(Clone, Copy)]
pub(super) struct SecondLook {
    pub(super) next: Node,
    /// Whether it began in the call that emptied the queue, and so may see the very space that hid a move.
    pub(super) is_early: bool,
}

pub(super) struct Successor<K, T, A, C> {
    pub(super) key: K,
    pub(super) state: T,
    pub(super) from: Node,
    pub(super) action: A,
    /// The cost of the move, and of the path that it ends.
    pub(super) step: C,
    pub(super) cost: C,
}

pub(super) type WorkspaceOf<S, V> = Workspace<
    <V as Keying<S>>::Item,
    <V as Keying<S>>::Key,
    <S as StateSpace>::State,
    <S as StateSpace>::Action,
    <S as Weighted>::Cost,
>;

impl<I, K, T, A, C: Cost> Workspace<I, K, T, A, C> {
    /// It must be [reset](Self::reset) before it is used.
    pub(super) fn new(budget: &Budget) -> Self {
        Self {
            tree: Tree::new(Nodes::new(budget)),
            queue: Queue::new(budget),
            policy: Policy { bounds: CostBounds::NONE, weight: None, is_guided: false },
            batch: List::default(),
            unfinished: List::default(),
            last_key: u64::MAX,
            lost: LostPaths::new(),
            closest: None,
            approaches: 0,
            has_reopened: false,
            paused: None,
            may_be_stale: false,
        }
    }

    /// Gets ready for a search by this many ranks, or else by hashes. It is expected to meet `reached` of the ranks.
    pub(super) fn reset(
        &mut self,
        ranks: Option<usize>,
        reached: usize,
        policy: Policy<C>,
    ) -> Result<()> {
        self.tree.actions.clear();
        self.tree.quota = ActionQuota::new(self.tree.nodes.budget());
        self.queue.clear(policy.is_guided);
        self.batch.clear();
        self.unfinished.clear();
        self.lost.clear();
        (self.tree.roots, self.policy, self.last_key) = (0, policy, u64::MAX);
        (self.closest, self.approaches, self.has_reopened) = (None, 0, false);
        self.may_be_stale = false;
        self.tree.nodes.reset_expecting(ranks, reached)
    }

    /// The most promising open node, and the key of its priority, if it may join the batch. A node is
    /// queued again each time that its cost falls, and its other entries are dropped here.
    #[inline(always)]
    fn peek(&mut self) -> Result<Option<(Node, Option<u64>)>> {
        loop {
            match self.queue.peek(self.last_key)? {
                Some((node, _)) if self.tree.nodes[node].data.is_closed() => self.queue.pop(),
                top => return Ok(top),
            }
        }
    }

    /// Whether a node has been expanded, and its successors relaxed.
    pub(super) fn is_finished(&self, node: Node) -> bool {
        self.tree.nodes[node].data.is_closed() && !self.unfinished.contains(&node)
    }

    /// Closes the node that was just seen.
    #[inline(always)]
    pub(super) fn close(&mut self, node: Node) {
        self.queue.pop();
        self.tree.nodes[node].data.set_closed(true);
    }

    /// Queues a node that a move of cost `step` has reached, unless its estimate shows that it cannot lead
    /// to a path that is wanted.
    ///
    /// A node is reopened whenever a cheaper way to it turns up, as an inconsistent heuristic requires.
    /// A weight makes that very common, so such a node then waits as long as the promise allows: a path
    /// is within the weight of the cheapest if no open node on the cheapest has a priority above that.
    #[inline(always)]
    fn open(
        &mut self,
        (node, is_reopened): (Node, bool),
        (step, cost, estimate): (C, C, C),
        log: &mut impl Log<A, C>,
    ) -> Result<()> {
        // Whether it is closer cannot be predicted, so this takes no branch on it.
        let is_closer = self
            .closest
            .is_none_or(|(lowest, at, _)| (estimate < lowest) | (estimate == lowest) & (cost < at));
        self.closest = select_unpredictable(is_closer, Some((estimate, cost, node)), self.closest);
        self.approaches = self.approaches.saturating_add(is_closer.into());
        let plain = priority(cost, estimate);
        if !self.policy.bounds.is_promising(plain) {
            return Ok(());
        }
        log.opened(node, plain)?;
        let priority = match self.policy.weight {
            None => plain,
            Some(weight) if is_reopened => plain.times(weight),
            Some(weight) => priority(cost, estimate.times(weight)),
        };
        // The lowest estimate breaks ties, which heads for the goal. But an estimate so great that moves
        // vanish beside it makes every node a tie, and only order of cost keeps them from being reopened.
        let is_full = priority.checked_add(priority).is_none()
            && priority >= priority.overflow_floor(priority);
        let is_blurred = is_full || step > C::ZERO && priority.checked_add(step) == Some(priority);
        self.queue.push(priority, if is_blurred { cost } else { estimate }, node)
    }
}

/// A running search: a workspace, and what it borrows for the length of one call.
pub(super) struct BestFirstSearch<'a, S: Weighted, V: Keying<S>, G> {
    pub(super) space: &'a S,
    pub(super) set: &'a mut V,
    pub(super) guide: &'a mut G,
    pub(super) work: &'a mut WorkspaceOf<S, V>,
    pub(super) meter: &'a mut Meter<'a>,
}

pub(super) type SuccessorOf<S, V> = Successor<
    <V as Keying<S>>::Key,
    <S as StateSpace>::State,
    <S as StateSpace>::Action,
    <S as Weighted>::Cost,
>;

impl<S: Weighted, V: Keying<S>, G: Guide<S::State, S::Cost>> BestFirstSearch<'_, S, V, G> {
    /// Calls that are out of line take the search by value. The caller's then never has its address taken,
    /// so it can stay in registers.
    #[inline(always)]
    pub(super) fn reborrow(&mut self) -> BestFirstSearch<'_, S, V, G> {
        let Self { space, set, guide, work, meter } = self;
        BestFirstSearch { space, set, guide, work, meter: &mut **meter }
    }

    /// Adds the starts.
    pub(super) fn seed(mut self, starts: &Starts<S::State>) -> Result<()> {
        starts.each(self.space, |mut start| {
            self.meter.tick()?;
            let (key, nodes) = (self.set.key(self.space, &mut start)?, &mut self.work.tree.nodes);
            if self.set.arrive(nodes, &key, &start, S::Cost::ZERO, None)?.is_some() {
                return Ok(());
            }
            let (estimate, zero) = (self.guide.estimate(&start)?, S::Cost::ZERO);
            self.meter.count_state()?;
            let node = self.set.add(nodes, key, start, Link::new(None, zero), self.meter)?;
            self.work.tree.roots += 1;
            self.open((node, false), (zero, zero, estimate), &mut ())
        })
    }

    /// Searches until a node whose state and cost `goal` accepts is next, which stays open, or until no node
    /// is left or it has counted `until` expansions.
    #[inline(never)]
    pub(super) fn run(
        mut self,
        until: u64,
        goal: &mut impl FnMut(&S::State, S::Cost) -> bool,
        log: &mut impl Log<S::Action, S::Cost>,
    ) -> Result<Poll<Option<Node>>> {
        loop {
            let next = if self.meter.stats.expansions < until { self.peek()? } else { None };
            if let Some((node, key)) = next {
                let state = self.set.lend(self.space, &mut self.work.tree.nodes, node)?;
                let is_goal = self.visit((node, key), &state, goal, log);
                V::restore(&mut self.work.tree.nodes, state);
                if is_goal? {
                    let cost = self.work.tree.cost(node);
                    return self.rule_out_overflow(Some(cost)).map(|()| Poll::Ready(Some(node)));
                }
                if self.work.unfinished.is_empty() || self.has_room_in_batch() {
                    continue;
                }
            } else if self.work.unfinished.is_empty() {
                if self.meter.stats.expansions >= until {
                    return Ok(Poll::Pending);
                }
                return self.rule_out_overflow(None).map(|()| Poll::Ready(None));
            }
            self.finish_batch(log)?;
        }
    }

    /// The node that is next, and the key of its priority.
    #[inline(always)]
    pub(super) fn peek(&mut self) -> Result<Option<(Node, Option<u64>)>> {
        let top = self.work.peek()?;
        // Without estimates nodes come in order of cost, so a lost path matters once they pass it.
        if let Some((node, _)) = top.filter(|_| !G::ESTIMATES && self.work.lost.least.is_some()) {
            self.rule_out_overflow(Some(self.work.tree.cost(node)))?;
        }
        Ok(top)
    }

    /// Tells whether a node is a goal, and expands it if not.
    #[inline(always)]
    fn visit(
        &mut self,
        (from, key): (Node, Option<u64>),
        state: &S::State,
        goal: &mut impl FnMut(&S::State, S::Cost) -> bool,
        log: &mut impl Log<S::Action, S::Cost>,
    ) -> Result<bool> {
        let so_far = self.work.tree.cost(from);
        if G::ESTIMATES
            && self.work.policy.bounds.to_beat.is_some()
            && self.reborrow().cannot_improve(state, so_far)?
        {
            self.work.close(from);
            return Ok(false);
        }
        if goal(state, so_far) {
            return Ok(true);
        }
        self.meter.count_expansion()?;
        self.work.close(from);
        let is_batched = !self.work.unfinished.is_empty()
            || self.work.tree.nodes.is_large(V::IS_RANKED)
                && self.meter.stats.states > self.meter.stats.expansions + NARROW;
        if is_batched {
            seldom();
            self.work.batch.enlist(&self.meter.budget);
            self.work.unfinished.push(from)?;
            // A consistent heuristic puts no successor's key below its parent's.
            if G::ESTIMATES || key.is_none() {
                self.work.last_key = key.unwrap_or(0);
            }
            if let Some(entry) = self.work.queue.upcoming(8) {
                self.work.tree.nodes.prefetch_node(entry.node);
            }
        }
        let Self { space, set, guide, work, meter } = self;
        let outcome = meter.each_move(
            *space,
            state,
            #[inline(always)]
            |meter, action, mut next| {
                let mut search = BestFirstSearch {
                    space: *space,
                    set: &mut **set,
                    guide: &mut **guide,
                    work,
                    meter,
                };
                let step = valid_cost(space.cost(state, &action, &next))?;
                let key = search.set.key(space, &mut next)?;
                let Some(cost) = so_far.checked_add(step) else {
                    return search.lose((key, next), (so_far, step), if_moved(state));
                };
                if is_batched {
                    seldom();
                    let successor = Successor { key, state: next, from, action, step, cost };
                    return search.gather(successor, if_moved(state), log);
                }
                // This is `relax`, for which a known state would be copied in vain.
                let nodes = &mut search.work.tree.nodes;
                match search.set.arrive(nodes, &key, &next, cost, if_moved(state))? {
                    Some(node) => search.revisit((from, node), (action, &next), (step, cost), log),
                    None => {
                        search.admit(Successor { key, state: next, from, action, step, cost }, log)
                    }
                }
            },
        );
        let Err(error) = outcome else { return Ok(false) };
        if self.work.unfinished.is_empty() {
            self.work.unfinished.push(from)?;
        }
        Err(error)
    }

    /// Keeps a successor if it is new or cheaper than the node that is `known` to hold it.
    #[inline(always)]
    pub(super) fn relax(
        &mut self,
        next: SuccessorOf<S, V>,
        known: Option<Node>,
        log: &mut impl Log<S::Action, S::Cost>,
    ) -> Result<()> {
        let Some(node) = known else { return self.admit(next, log) };
        self.revisit((next.from, node), (next.action, &next.state), (next.step, next.cost), log)
    }

    /// Adds a node for a new state, unless it costs too much.
    #[inline(always)]
    fn admit(
        &mut self,
        Successor { key, state, from, action, step, cost }: SuccessorOf<S, V>,
        log: &mut impl Log<S::Action, S::Cost>,
    ) -> Result<()> {
        let tree = &mut self.work.tree;
        if !self.work.policy.bounds.allows(cost) {
            return Ok(());
        }
        let estimate = self.guide.estimate(&state)?;
        log.reached((from, tree.nodes.len() as Node), &action, false)?;
        self.meter.count_state()?;
        let link = Link::new(Some(from), cost);
        let node = self.set.add(&mut tree.nodes, key, state, link, self.meter)?;
        if const { V::IS_WHOLE } {
            tree.push_action(action)?;
        }
        self.open((node, false), (step, cost, estimate), log)
    }

    /// Takes note of another move to a known state.
    #[inline(always)]
    fn revisit(
        &mut self,
        (from, node): (Node, Node),
        (action, state): (S::Action, &S::State),
        (step, cost): (S::Cost, S::Cost),
        log: &mut impl Log<S::Action, S::Cost>,
    ) -> Result<()> {
        let known = self.work.tree.cost(node);
        if cost < known {
            seldom();
            let estimate = self.guide.estimate(state)?;
            self.reborrow().improve((from, node), action, (step, cost, estimate), log)?;
        } else if cost == known {
            log.reached((from, node), &action, true)?;
        }
        Ok(())
    }

    /// Gives a node a cheaper way to be reached.
    #[inline(never)]
    fn improve(
        mut self,
        (from, node): (Node, Node),
        action: S::Action,
        (step, cost, estimate): (S::Cost, S::Cost, Option<S::Cost>),
        log: &mut impl Log<S::Action, S::Cost>,
    ) -> Result<()> {
        let (tree, link) = (&mut self.work.tree, Link::new(Some(from), cost));
        log.reached((from, node), &action, false)?;
        if cost < tree.cost(from) || (node as usize) < tree.roots {
            return Err(invalid_cost("a move made a path cheaper", "`Cost::checked_add`"));
        }
        let is_reopened = core::mem::replace(&mut tree.nodes[node].data, link).is_closed();
        self.work.has_reopened |= is_reopened;
        if const { V::IS_WHOLE }
            && let Some(kept) = tree.actions.get_mut(node as usize - tree.roots)
        {
            *kept = action;
        }
        self.open((node, is_reopened), (step, cost, estimate), log)
    }

    /// See [`Workspace::open`].
    #[inline(always)]
    fn open(
        &mut self,
        node: (Node, bool),
        (step, cost, estimate): (S::Cost, S::Cost, Option<S::Cost>),
        log: &mut impl Log<S::Action, S::Cost>,
    ) -> Result<()> {
        if const { !G::ESTIMATES } {
            return self.work.queue.push_untied(cost, node.0);
        }
        let Some(estimate) = estimate else { return Ok(()) };
        self.work.open(node, (step, cost, estimate), log)
    }

    /// Whether a node that was queued earlier cannot lead to a path that beats the best by now.
    #[inline(never)]
    fn cannot_improve(self, state: &S::State, cost: S::Cost) -> Result<bool> {
        let (estimate, bounds) = (self.guide.estimate(state)?, &self.work.policy.bounds);
        Ok(estimate.is_none_or(|estimate| !bounds.is_promising(priority(cost, estimate))))
    }

    /// Adds a successor of `lent` to the batch.
    #[inline(always)]
    fn gather(
        &mut self,
        successor: SuccessorOf<S, V>,
        lent: Option<&S::State>,
        log: &mut impl Log<S::Action, S::Cost>,
    ) -> Result<()> {
        let work = &mut *self.work;
        self.set.prefetch(&work.tree.nodes, &successor.key);
        if !G::ESTIMATES {
            work.last_key = work.last_key.min(successor.cost.radix_key().unwrap_or(0));
        }
        work.batch.push_owning(successor, |it| owned_bytes(&it.state))?;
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
        let most = (done >> (self.work.approaches | 1).ilog2() >> 4).min(BATCH_NODES as u64);
        taken < most && self.work.last_key > 0 && done < self.meter.limits.expansions
    }

    #[inline(never)]
    fn relax_batch(
        mut self,
        lent: Option<&S::State>,
        log: &mut impl Log<S::Action, S::Cost>,
    ) -> Result<()> {
        let mut batch = core::mem::take(&mut *self.work.batch);
        let outcome = batch.drain(..).try_for_each(|next| {
            let known = self.set.arrive(
                &mut self.work.tree.nodes,
                &next.key,
                &next.state,
                next.cost,
                lent,
            )?;
            self.relax(next, known, log)
        });
        *self.work.batch = batch;
        outcome
    }

    /// Relaxes what the batch holds, and lets the next begin.
    #[inline(always)]
    pub(super) fn finish_batch(&mut self, log: &mut impl Log<S::Action, S::Cost>) -> Result<()> {
        if !self.work.batch.is_empty() {
            self.reborrow().relax_batch(None, log)?;
        }
        self.work.unfinished.clear();
        self.work.last_key = u64::MAX;
        Ok(())
    }

    /// Undoes the expansions that an error cut short, so that the search can go on, and counts them.
    pub(super) fn reopen_unfinished(&mut self) -> Result<u64> {
        let (count, zero) = (self.work.unfinished.len(), S::Cost::ZERO);
        self.work.batch.clear();
        self.work.last_key = u64::MAX;
        for index in 0..count {
            let node = self.work.unfinished[index];
            let record = &mut self.work.tree.nodes[node];
            record.data.set_closed(false);
            let estimate = self.guide.estimate(&*self.set.load(self.space, &record.item)?)?;
            let cost = record.data.cost;
            self.open((node, false), (zero, cost, estimate), &mut ())?;
        }
        self.work.unfinished.clear();
        Ok(count as u64)
    }

    /// Relaxes the moves that a closed node has now.
    pub(super) fn expand_again(mut self, from: Node) -> Result<()> {
        let (space, so_far) = (self.space, self.work.tree.cost(from));
        let state = self.set.load(space, &self.work.tree.nodes[from].item)?.into_owned();
        self.meter.count_expansion()?;
        let Self { set, guide, work, meter, .. } = &mut self;
        meter.each_move(space, &state, |meter, action, mut next| {
            let mut search =
                BestFirstSearch { space, set: &mut **set, guide: &mut **guide, work, meter };
            let step = valid_cost(space.cost(&state, &action, &next))?;
            let key = search.set.key(space, &mut next)?;
            let Some(cost) = so_far.checked_add(step) else {
                return search.lose((key, next), (so_far, step), None);
            };
            let known = search.set.arrive(&mut search.work.tree.nodes, &key, &next, cost, None)?;
            search.relax(Successor { key, state: next, from, action, step, cost }, known, &mut ())
        })
    }

    /// Notes that the cost of a path through `lent` to `state` overflowed, as the sum of these two.
    #[cold]
    #[inline(never)]
    fn lose(
        self,
        (key, state): (V::Key, S::State),
        (so_far, step): (S::Cost, S::Cost),
        lent: Option<&S::State>,
    ) -> Result<()> {
        let Some(estimate) = self.guide.estimate(&state)? else { return Ok(()) };
        let (work, overflow) = (self.work, Overflow::new(so_far, step, estimate));
        let is_reached =
            self.set.covers(&work.tree.nodes, &key, &state, overflow.to_state, lent)?;
        // A successor that waits in the batch may reach the same state.
        if !is_reached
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
        lost.review((self.space, self.set, &tree.nodes), (&policy.bounds, answer), self.meter)
    }
}
