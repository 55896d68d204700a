//! What `Dijkstra` and `AStar` have in common: their options, and the questions that both answer.

use alloc::boxed::Box;
use core::marker::PhantomData;
use core::ops::Deref;
use core::task::Poll;

use super::path::replay;
use super::search::{
    BestFirstSearch, Guide, Log, Paused, Policy, SecondLook, Workspace, WorkspaceOf,
};
use crate::answer::{AllPathsOf, MoveLog, PathOf};
use crate::engine::question::{CostBounds, Meter, Starts, priority};
use crate::error::{Error, ErrorKind, Result};
use crate::space::{StateSpace, Weighted};
use crate::store::{Account, Budget, Node};
use crate::visited::{Keying, OfNodes};

/// Where a workspace is kept once there has been a search.
pub(super) type Slot<I, K, T, A, C> = Option<Box<Workspace<I, K, T, A, C>>>;

type WholeSlot<S> = <SlotOf<S> as OfNodes>::With<<S as StateSpace>::State, usize>;

pub(super) struct SlotOf<S>(PhantomData<S>);

impl<S: Weighted> OfNodes for SlotOf<S> {
    type With<I, K> = Slot<I, K, S::State, S::Action, S::Cost>;
}

pub(super) struct Setup<'s, S: Weighted + 's, V: Keying<S>, D = &'s S> {
    pub(super) space: D,
    pub(super) set: V,
    pub(super) max_cost: Option<S::Cost>,
    /// The workspace of a `Scratch`, which serves if the set keeps whole states.
    lent: Option<&'s mut WholeSlot<S>>,
    own: Option<Box<WorkspaceOf<S, V>>>,
}

impl<'s, S: Weighted, V: Keying<S>, D: Deref<Target = S>> Setup<'s, S, V, D> {
    pub(super) fn new(space: D, set: V) -> Self {
        Self { space, set, max_cost: None, lent: None, own: None }
    }

    pub(super) fn with_set<W: Keying<S>>(self, set: W) -> Setup<'s, S, W, D> {
        Setup { space: self.space, set, max_cost: self.max_cost, lent: self.lent, own: None }
    }

    pub(super) fn lend(&mut self, slot: &'s mut WholeSlot<S>) {
        if let Some(work) = slot.as_mut().filter(|work| work.paused.is_none()) {
            work.closest = None;
        }
        self.lent = Some(slot);
    }

    pub(super) fn workspace(&self) -> Option<&WorkspaceOf<S, V>> {
        self.lent.as_deref().and_then(V::cast_ref::<SlotOf<S>>).unwrap_or(&self.own).as_deref()
    }

    fn parts(&mut self) -> (&S, &mut V, &mut Option<Box<WorkspaceOf<S, V>>>) {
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

    /// A search whose queue holds the starts.
    pub(super) fn begin<'a, G: Guide<S::State, S::Cost>>(
        &'a mut self,
        (guide, weight): (&'a mut G, f64),
        starts: &Starts<S::State>,
        meter: &'a mut Meter,
    ) -> Result<BestFirstSearch<'a, S, V, G>> {
        if !(1.0..=f64::MAX).contains(&weight) {
            return Err(bad_weight(weight));
        }
        let (bounds, weight) = (CostBounds::new(self.max_cost)?, (weight > 1.0).then_some(weight));
        self.reset(Policy { bounds, weight, is_guided: G::ESTIMATES }, &meter.budget)?;
        let mut search = self.search(guide, meter);
        search.reborrow().seed(starts).map(|()| search)
    }

    /// Gets an empty workspace ready.
    #[inline(never)]
    fn reset(&mut self, policy: Policy<S::Cost>, budget: &Budget) -> Result<()> {
        let is_lent = self.lent.is_some();
        let (space, set, slot) = self.parts();
        let ranks = set.prepare(space, budget)?;
        // A scratch keeps what it grows, so it has nothing to gain by room for nodes that it may never need.
        let reached = if is_lent { 0 } else { ranks.unwrap_or(0) };
        // Under a limit, what earlier searches left must not make this one fail. So it may take only a
        // quarter of the limit, beside the four bytes a rank that this one needs in any case.
        let quarter = budget.limit() / 4;
        slot.take_if(|_| {
            budget.held() > quarter + ranks.unwrap_or(0).saturating_mul(4).min(3 * quarter)
        });
        slot.get_or_insert_with(|| Box::new(Workspace::new(budget)))
            .reset(ranks, reached, policy)?;
        budget.check()
    }

    pub(super) fn find<G: Guide<S::State, S::Cost>>(
        &mut self,
        (guide, mut goal): ((&mut G, f64), impl FnMut(&S::State) -> bool),
        starts: &Starts<S::State>,
        meter: &mut Meter,
    ) -> Result<Option<PathOf<S>>> {
        let mut search = self.begin(guide, starts, meter)?;
        let end = search.reborrow().run(u64::MAX, &mut |state, _| goal(state), &mut ())?;
        search.reborrow().compare_copies(starts, &mut goal)?;
        match end {
            Poll::Ready(Some(end)) => search.path_to(starts, end).map(Some),
            _ => Ok(None),
        }
    }

    /// As [`begin`](Self::begin), for a search that [`advance`](Self::advance) will take up.
    pub(super) fn begin_paused<G: Guide<S::State, S::Cost>>(
        &mut self,
        guide: (&mut G, f64),
        starts: &Starts<S::State>,
        meter: &mut Meter,
    ) -> Result<()> {
        let ranks = self.set.prepare(&self.space, &meter.budget)?;
        let search = self.begin(guide, starts, meter)?;
        let starts = starts.fixed(search.space);
        search.work.paused = Some(Paused { starts, ranks, expansions: 0, second_look: None });
        Ok(())
    }

    /// Takes up the search under way. `slice` gives the number of expansions to make next, or zero to pause.
    pub(super) fn advance<G: Guide<S::State, S::Cost>>(
        &mut self,
        (guide, mut goal): (&mut G, impl FnMut(&S::State) -> bool),
        slice: &mut dyn FnMut() -> u64,
        meter: &mut Meter,
    ) -> Result<Poll<Option<PathOf<S>>>> {
        let is_lent = self.lent.as_deref().and_then(V::cast_ref::<SlotOf<S>>).is_some();
        let (space, set, slot) = self.parts();
        let work = slot.as_mut().ok_or_else(no_search)?;
        let paused = work.paused.as_ref().ok_or_else(no_search)?;
        // With a `Scratch`, this engine's set may be new.
        let ranks = if is_lent { set.prepare(space, &meter.budget)? } else { paused.ranks };
        if work.policy.is_guided != G::ESTIMATES || paused.ranks != ranks {
            return Err(another_search());
        }
        meter.resume(work.tree.nodes.len() as u64, paused.expansions)?;
        // Until it is put back, so that a search which a panic cut short is not taken up.
        let mut paused = work.paused.take().ok_or_else(no_search)?;
        let nodes = &mut work.tree.nodes;
        let is_astray = |node| {
            set.hash_of(&nodes[node].item)
                .is_some_and(|hash| nodes.find_by_hash(hash, |it| it == node).is_none())
        };
        if is_astray(0) || is_astray(nodes.len() as Node - 1) {
            *nodes = nodes
                .rehashed(|item| set.hash_of(item).unwrap_or_default(), &mut Budget::default())?;
        }

        let mut outcome = self.run_slices((guide, &mut goal), slice, &mut paused, meter);
        if outcome.as_ref().is_ok_and(Poll::is_ready) {
            let compared = self.search(guide, meter).compare_copies(&paused.starts, &mut goal);
            outcome = compared.and(outcome);
        }
        if outcome.as_ref().map_or_else(leaves_search_whole, Poll::is_pending) {
            let mut search = self.search(guide, meter);
            paused.expansions = search.meter.stats.expansions - search.reopen_unfinished()?;
            search.work.may_be_stale = search.meter.stats.expansions > 0;
            search.work.paused = Some(paused);
        }
        outcome
    }

    fn run_slices<G: Guide<S::State, S::Cost>>(
        &mut self,
        (guide, mut goal): (&mut G, impl FnMut(&S::State) -> bool),
        slice: &mut dyn FnMut() -> u64,
        Paused { starts, expansions, second_look, .. }: &mut Paused<S::State>,
        meter: &mut Meter,
    ) -> Result<Poll<Option<PathOf<S>>>> {
        if let Some(look) = second_look.as_mut().filter(|look| look.is_early) {
            *look = SecondLook { next: 0, is_early: false };
        }
        let mut until = *expansions;
        loop {
            if meter.stats.expansions >= until {
                match slice() {
                    0 => return Ok(Poll::Pending),
                    more => until = until.saturating_add(more),
                }
            }
            let mut search = self.search(guide, meter);
            if let Some(look) = second_look {
                if look_again(search.reborrow(), look, until)?.is_pending() {
                    continue;
                }
                *second_look = None;
                if search.peek()?.is_none() {
                    return search.rule_out_overflow(None).map(|()| Poll::Ready(None));
                }
            }
            let end = match search.reborrow().run(until, &mut |state, _| goal(state), &mut ())? {
                Poll::Pending => continue,
                Poll::Ready(None) if search.work.may_be_stale => {
                    *second_look = Some(SecondLook { next: 0, is_early: true });
                    continue;
                }
                Poll::Ready(None) => return Ok(Poll::Ready(None)),
                Poll::Ready(Some(end)) => end,
            };
            let (path, is_whole) = match search.work.may_be_stale {
                true => {
                    replay((search.space, starts, &*search.set), search.work, end, search.meter)?
                }
                false => (search.path_to(starts, end)?, true),
            };
            if is_whole {
                return Ok(Poll::Ready(Some(path)));
            }
            let policy = search.work.policy;
            self.reset(policy, &meter.budget)?;
            meter.resume(0, meter.stats.expansions)?;
            // A search that is stopped with only some of its starts could not go on.
            meter.lift_limits();
            let seeded = self.search(guide, meter).seed(starts);
            meter.restore_limits();
            seeded?;
        }
    }

    /// Goes on past the first goal, until no node can lead to one that is as cheap.
    pub(super) fn all_paths<G: Guide<S::State, S::Cost>>(
        &mut self,
        (guide, mut goal): (&mut G, impl FnMut(&S::State) -> bool),
        starts: &Starts<S::State>,
        meter: &mut Meter,
    ) -> Result<Option<AllPathsOf<S>>>
    where
        V: Keying<S, Item = S::State>,
    {
        let (mut log, mut best) = (MoveLog::new(&meter.budget), None);
        let mut search = self.begin((guide, 1.0), starts, meter)?;
        // The search runs freely up to the first goal, and from there a node at a time.
        let mut until = u64::MAX;
        loop {
            let mut is_wanted = |state: &S::State, _| until == u64::MAX && goal(state);
            search.reborrow().run(until, &mut is_wanted, &mut log).map(drop)?;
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

impl<A: Clone, C> Log<A, C> for MoveLog<A> {
    #[inline(always)]
    fn reached(&mut self, ends: (Node, Node), action: &A, is_tie: bool) -> Result<()> {
        self.add_move(ends.0, ends.1, action.clone(), is_tie)
    }
}

/// Goes on with `look` until it is complete, or the meter has counted `until` expansions.
fn look_again<S: Weighted, V: Keying<S>, G: Guide<S::State, S::Cost>>(
    mut search: BestFirstSearch<S, V, G>,
    look: &mut SecondLook,
    until: u64,
) -> Result<Poll<()>> {
    while (look.next as usize) < search.work.tree.nodes.len() {
        if search.work.tree.nodes[look.next].data.is_closed() {
            if search.meter.stats.expansions >= until {
                return Ok(Poll::Pending);
            }
            search.reborrow().expand_again(look.next)?;
        }
        search.meter.pace(look.next as usize)?;
        look.next += 1;
    }
    Ok(Poll::Ready(()))
}

/// The slices of a call of `advance`: one, of this many expansions.
pub(super) fn once(mut expansions: u64) -> impl FnMut() -> u64 {
    move || core::mem::take(&mut expansions)
}

/// The slices of a call of `advance_for`: at least one, and longer ones while they are quick.
#[cfg(feature = "std")]
pub(super) fn during(time: core::time::Duration) -> Result<impl FnMut() -> u64> {
    let no_clock = || Error::invalid("this target has no clock for `advance_for`; use `advance`");
    let (stopwatch, mut made) = (crate::stopwatch::Stopwatch::start().ok_or_else(no_clock)?, 0_u64);
    Ok(move || {
        let elapsed = stopwatch.elapsed();
        let Some(left) = time.checked_sub(elapsed).or((made == 0).then_some(time)) else {
            return 0;
        };
        // As many as would take half of the time that is left, at the pace so far.
        let fitting = u128::from(made) * left.as_nanos() / (2 * elapsed.as_nanos() + 1);
        let more = fitting.clamp(1, made.clamp(1, 64).into()) as u64;
        made += more;
        more
    })
}

fn leaves_search_whole(error: &Error) -> bool {
    use ErrorKind::{Cancelled, ExpansionLimit, StateLimit, TimeLimit};
    matches!(error.kind(), Cancelled | ExpansionLimit | TimeLimit)
        || error.kind() == StateLimit && *error != Error::too_many_states()
}

#[cold]
fn bad_weight(weight: f64) -> Error {
    Error::invalid(format_args!("`weight` is {weight}, but must be finite and at least 1"))
}

#[cold]
fn no_search() -> Error {
    Error::invalid("no search is under way; call `begin` first, with the same `scratch`")
}

#[cold]
fn another_search() -> Error {
    Error::invalid(
        "the search under way was begun by another kind of engine; \
         use the same engine, space and visited set for `begin` and `advance`",
    )
}

/// Writes the options that both engines have, inside an `impl` for either.
///
/// The arguments are the engine's type with `W` for another set, with `BitSet` and with threads, and its fields other
/// than `setup`.
macro_rules! best_first_options {
    ($engine:ident, $visited:ty, $dense:ty, $parallel:ty, { $($field:ident),* }) => {
        /// Looks only for paths that cost at most this much.
        pub fn max_cost(mut self, cost: S::Cost) -> Self {
            self.setup.max_cost = Some(cost);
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
        /// asking thread while that is quicker, and with a `weight`.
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
