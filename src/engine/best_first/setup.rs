//! What `Dijkstra` and `AStar` have in common: their options, where their workspace is kept, and the questions
//! that both answer.

use alloc::boxed::Box;
use core::marker::PhantomData;
use core::ops::Deref;

use super::guide::{Guide, Policy, Steering, UNWEIGHTED};
use super::search::{BestFirstSearch, Log, Workspace, WorkspaceOf};
use crate::answer::{AllPathsOf, MoveLog, PathOf};
use crate::engine::question::{Control, Meter, Starts, priority};
use crate::error::Result;
use crate::space::{StateSpace, Weighted};
use crate::stats::Stats;
use crate::store::{Budget, Node};
use crate::visited::{Keying, OfNodes};

/// Where a workspace is kept once there has been a search.
pub(super) type Slot<I, K, T, A, C> = Option<Box<Workspace<I, K, T, A, C>>>;

type WholeSlot<S> = <SlotOf<S> as OfNodes>::With<<S as StateSpace>::State, usize>;

/// A set keeps whole states if it can [cast](Keying::cast) a scratch's slot to its own.
pub(super) struct SlotOf<S>(PhantomData<S>);

impl<S: Weighted> OfNodes for SlotOf<S> {
    type With<I, K> = Slot<I, K, S::State, S::Action, S::Cost>;
}

/// What an engine keeps between questions, beside its `Control`.
pub(super) struct Setup<'s, S: Weighted + 's, V: Keying<S>, D = &'s S> {
    pub(super) space: D,
    pub(super) set: V,
    pub(super) steering: Steering<S::Cost>,
    /// The workspace of a `Scratch`, which serves if the set keeps whole states.
    lent: Option<&'s mut WholeSlot<S>>,
    own: Option<Box<WorkspaceOf<S, V>>>,
}

impl<'s, S: Weighted, V: Keying<S>, D: Deref<Target = S>> Setup<'s, S, V, D> {
    pub(super) fn new(space: D, set: V) -> Self {
        Self { space, set, steering: Steering::PLAIN, lent: None, own: None }
    }

    pub(super) fn with_set<W: Keying<S>>(self, set: W) -> Setup<'s, S, W, D> {
        let Self { space, steering, lent, .. } = self;
        Setup { space, set, steering, lent, own: None }
    }

    pub(super) fn lend(&mut self, slot: &'s mut WholeSlot<S>) {
        if let Some(work) = slot.as_mut().filter(|work| work.paused.is_none()) {
            work.closest = None;
        }
        self.lent = Some(slot);
    }

    /// The slot of the scratch, if there is one and it serves.
    pub(super) fn scratch(&self) -> Option<&Option<Box<WorkspaceOf<S, V>>>> {
        self.lent.as_deref().and_then(V::cast_ref::<SlotOf<S>>)
    }

    pub(super) fn workspace(&self) -> Option<&WorkspaceOf<S, V>> {
        self.scratch().unwrap_or(&self.own).as_deref()
    }

    /// The workspace of a search that has begun.
    pub(super) fn work(&self) -> &WorkspaceOf<S, V> {
        self.workspace().expect("it has begun")
    }

    pub(super) fn parts(&mut self) -> (&S, &mut V, &mut Option<Box<WorkspaceOf<S, V>>>) {
        let lent = self.lent.as_deref_mut().and_then(V::cast::<SlotOf<S>>);
        (&self.space, &mut self.set, lent.unwrap_or(&mut self.own))
    }

    /// The budget to which the workspace is charged, if there is one.
    pub(super) fn budget(&self) -> Option<Budget> {
        self.workspace().map(|work| work.tree.nodes.budget().clone())
    }

    /// Ends any search under way, and gives the [`budget`](Self::budget) for the next. A question that fails
    /// before it begins must not leave the last one's.
    pub(super) fn abandon(&mut self) -> Option<Budget> {
        if let Some(work) = self.parts().2 {
            (work.closest, work.paused) = (None, None);
        }
        self.budget()
    }

    /// The search that has begun, as it stands.
    pub(super) fn search<'a, G>(
        &'a mut self,
        guide: &'a mut G,
        meter: &'a mut Meter,
    ) -> BestFirstSearch<'a, S, V, G> {
        let (space, set, slot) = self.parts();
        BestFirstSearch { space, set, guide, work: slot.as_mut().expect("it has begun"), meter }
    }

    /// A new search, whose queue holds the starts.
    #[inline(always)]
    pub(super) fn begin<'a, G: Guide<S>>(
        &'a mut self,
        guide: &'a mut G,
        starts: &Starts<S::State>,
        meter: &'a mut Meter,
    ) -> Result<BestFirstSearch<'a, S, V, G>> {
        self.reset(Policy::new(self.steering, G::ESTIMATES)?, &meter.budget)?;
        let mut search = self.search(guide, meter);
        search.reborrow().seed(starts, &mut ()).map(|()| search)
    }

    /// Gets an empty workspace ready.
    #[inline(never)]
    pub(super) fn reset(&mut self, policy: Policy<S::Cost>, budget: &Budget) -> Result<()> {
        let is_lent = self.lent.is_some();
        let (space, set, slot) = self.parts();
        let ranks = set.prepare(space, budget)?;
        // Under a limit, what earlier searches left must not make this one fail. So it may take only a
        // quarter of the limit, beside the four bytes a rank that this one needs in any case.
        let quarter = budget.limit() / 4;
        let allowance = quarter + ranks.unwrap_or(0).saturating_mul(4).min(3 * quarter);
        slot.take_if(|_| budget.held() > allowance);
        let work = slot.get_or_insert_with(|| Box::new(Workspace::new(budget, policy)));
        work.clear(policy);
        // A scratch keeps what it grows, so it has nothing to gain by room for nodes that it may never need.
        work.tree.nodes.reset_expecting(ranks, if is_lent { 0 } else { ranks.unwrap_or(0) })?;
        budget.check()
    }

    /// The path to the goal that `run` takes a new search to, on one thread or on many.
    #[inline(always)]
    pub(super) fn find<G: Guide<S>, F: FnMut(&S::State) -> bool>(
        &mut self,
        control: &mut Control<S::State, impl FnMut(&Stats)>,
        guide: &mut G,
        mut goal: F,
        run: impl FnOnce(BestFirstSearch<S, V, G>, &mut F) -> Result<Option<Node>>,
    ) -> Result<Option<PathOf<S>>> {
        control.ask_on(self.abandon(), |starts, meter| {
            let mut search = self.begin(guide, starts, meter)?;
            let end = run(search.reborrow(), &mut goal)?;
            search.compare_copies(starts, &mut goal)?;
            end.map(|end| self.path_to(starts, end, meter)).transpose()
        })
    }

    /// Goes on past the first goal, until no node can lead to one that is as cheap.
    pub(super) fn all_paths<G: Guide<S>>(
        &mut self,
        guide: &mut G,
        mut goal: impl FnMut(&S::State) -> bool,
        starts: &Starts<S::State>,
        meter: &mut Meter,
    ) -> Result<Option<AllPathsOf<S>>>
    where
        V: Keying<S, Item = S::State>,
    {
        let (mut log, mut best) = (MoveLog::new(&meter.budget), None);
        self.steering.refuse_greed("all_paths")?;
        let unweighted = Steering { weight: UNWEIGHTED, ..self.steering };
        self.reset(Policy::new(unweighted, G::ESTIMATES)?, &meter.budget)?;
        let mut search = self.search(guide, meter);
        search.reborrow().seed(starts, &mut ())?;
        // The search runs freely up to the first goal, and from there a node at a time.
        let mut until = u64::MAX;
        loop {
            let mut is_first_goal = |state: &S::State, _| until == u64::MAX && goal(state);
            search.reborrow().run(until, &mut is_first_goal, &mut log)?;
            search.finish_batch(&mut log)?;
            let Some((node, _)) = search.peek()? else { break };
            let (state, cost) = (&search.work.tree.nodes[node].item, search.work.tree.cost(node));
            let estimate = search.guide.estimate(state)?.unwrap_or(cost);
            if best.is_some_and(|best| priority(cost, estimate) > best) {
                break;
            }
            if goal(state) {
                log.add_goal(node)?;
                // Only a heuristic that overestimates lets a cheaper goal come later.
                best = Some(cost);
                search.work.policy.bounds.lower_max_cost(cost);
            }
            until = search.meter.stats.expansions + 1;
        }
        search.rule_out_overflow(best)?;
        let Some(best) = best else { return Ok(None) };

        let tree = &search.work.tree;
        log.goals.retain(|&goal| tree.cost(goal) == best);
        log.finish(tree, best, search.meter).map(Some)
    }
}

impl<S: Weighted> Log<S> for MoveLog<S::Action> {
    #[inline(always)]
    fn reached(&mut self, from: Node, to: Node, action: &S::Action, is_tie: bool) -> Result<()> {
        self.add_move(from, to, action.clone(), is_tie)
    }
}

/// Writes the options that both engines have, inside an `impl` for either.
///
/// The arguments are the engine's type with `W` for another set, with `BitSet` and with threads, and its fields other
/// than `setup`.
macro_rules! best_first_options {
    ($engine:ident, $visited:ty, $dense:ty, $parallel:ty, { $($field:ident),* }) => {
        /// Looks only for paths that cost at most this much.
        pub fn max_cost(mut self, cost: S::Cost) -> Self {
            self.setup.steering.max_cost = Some(cost);
            self
        }

        /// Keeps states as `set` would, to save memory or time, or to take like states for one. See
        /// [`ExactSet`](crate::visited::ExactSet).
        pub fn visited<W: $crate::visited::ExactSet<S>>(self, set: W) -> $visited {
            $engine { setup: self.setup.with_set(set), $($field: self.$field),* }
        }

        /// Finds states in an array indexed by [`Rank`](crate::Rank) instead of a hash table. It is short
        /// for `visited(BitSet::new())`. The array takes four bytes a rank, beside a node for each state that is
        /// found. For many short queries, keep it in a [`scratch`](Self::scratch). With neither that nor a memory
        /// limit, a search also sets aside up to 1 MiB for its nodes, and room for as many actions.
        pub fn dense(self) -> $dense
        where
            S: $crate::Rank,
        {
            self.visited($crate::visited::BitSet::new())
        }

        /// Has the free threads of rayon's current pool expand states, which leaves only `find`. The cost is the one
        /// that one thread finds, though the path and the amount of work may vary. Closures must be `Sync`, and may
        /// be called for a few states beyond the goal; a failure there is ignored.
        ///
        /// It pays where an expansion takes about a microsecond or more. The search times itself, and stays on the
        /// asking thread while that is quicker, and with `weight` or `greedy`.
        ///
        /// Needs the `parallel` feature.
        #[cfg(feature = "parallel")]
        pub fn parallel(self) -> $parallel {
            $engine { setup: self.setup, $($field: self.$field),* }
        }

        /// Works in memory that outlives the engine. See [`Scratch`](crate::Scratch). If a later
        /// [`visited`](Self::visited) chooses a set that does not keep whole states, it is not used.
        pub fn scratch(mut self, scratch: &'s mut $crate::Scratch<S::State, S::Action, S::Cost>) -> Self
        where
            V: $crate::visited::WholeSet<S>,
        {
            self.setup.lend(&mut scratch.0);
            self
        }
    };
}
pub(super) use best_first_options;
