//! Best-first search on many threads.
//!
//! In a *round*, the asking thread takes the next few nodes. All threads expand them and drop the successors that
//! are known, while the table stands still. The asking thread then relaxes the rest. A node that was taken too
//! early is reopened like any other.
//!
//! Only the ordinary loop may end the search. A node that is a goal, or whose expansion fails or overflows, is
//! put back until its turn has come. That loop also runs whenever rounds are too small, or measured to be slower.

use alloc::vec::Vec;
use core::marker::PhantomData;
use core::time::Duration;

use super::guide::{Guide, NodeOrder};
use super::search::{Arrival, BestFirstSearch, Successor, SuccessorOf};
use crate::cost::Cost;
use crate::engine::question::{CostBounds, Halt, Meter, found, threads, valid_cost};
use crate::error::{Error, ErrorKind, Result};
use crate::space::Weighted;
use crate::stopwatch::Stopwatch;
use crate::store::{Account, Link, List, Node, Nodes, guessed_bytes, owned_bytes};
use crate::visited::{Keying, ParallelExactSet};

/// A round must hold at least this much work to repay waking the threads.
const ROUND: Duration = Duration::from_micros(20);

/// An expansion that is quicker than this is mostly relaxing, which stays on one thread anyway.
const CHEAP: Duration = Duration::from_nanos(400);

/// A search that is over sooner stays on one thread.
const WARM_UP: Duration = Duration::from_micros(500);

/// The most nodes in a round, for each thread.
const SHARE: u64 = 512;

/// How a search ends: at a goal, with no open node left, or by an error.
type End = Halt<Option<Node>>;

/// A place in the order of the queue: a priority's key, or the priority if it has none.
type Turn<C> = (u64, Option<C>);

/// As [`search::to_goal`](super::search::to_goal), on threads.
pub(super) fn to_goal<S, V, G>(
    search: BestFirstSearch<S, V, G>,
    goal: &mut (impl Fn(&S::State) -> bool + Sync),
) -> Result<Option<Node>>
where
    S: Weighted<State: Send, Action: Send, Cost: Send + Sync> + Sync,
    V: ParallelExactSet<S>,
    G: Guide<S> + Clone + Send,
{
    let (nodes, ahead) = (List::new(&search.meter.budget), List::new(&search.meter.budget));
    let mut threaded =
        ThreadedSearch { search, goal: &*goal, workers: Vec::new(), nodes, ahead, held: None };
    found(threaded.run()).map(Option::flatten)
}

/// A search, and what it needs to go in rounds.
struct ThreadedSearch<'a, S: Weighted, V: Keying<S>, G, F> {
    search: BestFirstSearch<'a, S, V, G>,
    goal: F,
    workers: Vec<Worker<S, V, G>>,
    /// The nodes of the round.
    nodes: List<Node>,
    /// The ranks of expanded nodes whose turn has not come yet. All that work may prove needless.
    ahead: List<Turn<S::Cost>>,
    /// The first node that was put back, and the failure of the space if that was why.
    held: Option<(Node, Option<Error>)>,
}

/// Aligned so that threads do not write to one another's cache lines.
#[repr(align(128))]
struct Worker<S: Weighted, V: Keying<S>, G> {
    guide: G,
    /// The successors of one node, whose places are on their way into the cache.
    fresh: List<SuccessorOf<S, V>>,
    /// Those that are new or cheaper, with their estimates.
    kept: List<Estimated<S, V>>,
    /// The places in the round of the nodes to put back, and why.
    held: List<(usize, Halt)>,
}

type Estimated<S, V> = (SuccessorOf<S, V>, Option<<S as Weighted>::Cost>);

/// An estimate that another thread has made with a `G`.
struct Known<C, G>(Option<C>, PhantomData<G>);

impl<S: Weighted, G: Guide<S>> Guide<S> for Known<S::Cost, G> {
    const ESTIMATES: bool = G::ESTIMATES;

    #[inline(always)]
    fn estimate(&mut self, _: &S::State) -> Result<Option<S::Cost>> {
        Ok(self.0)
    }
}

impl<S, V, G, F> ThreadedSearch<'_, S, V, G, F>
where
    S: Weighted<State: Send, Action: Send, Cost: Send + Sync> + Sync,
    V: ParallelExactSet<S>,
    G: Guide<S> + Clone + Send,
    F: Fn(&S::State) -> bool + Sync,
{
    fn done(&self) -> u64 {
        self.search.meter.stats.expansions
    }

    /// Goes in spells that each add a quarter to the work. A spell times the ordinary loop, and then goes in
    /// rounds for as long as they have not lost a twentieth of its time.
    fn run(&mut self) -> Result<(), End> {
        // With a weight or greed, the cost that is found depends on the very order of the nodes.
        let stopwatch =
            Stopwatch::start().filter(|_| self.search.work.policy.order == NodeOrder::Cheapest);
        let Some(stopwatch) = stopwatch else { return self.alone(u64::MAX) };
        while stopwatch.elapsed() < WARM_UP {
            self.alone(self.done().max(32))?;
        }
        loop {
            let (length, probe) = ((self.done() / 4).max(64), (self.done() / 256).max(16));
            let (until, began) = (self.done() + length, stopwatch.elapsed());
            self.alone(probe)?;
            let each = (stopwatch.elapsed() - began).as_secs_f64() / probe as f64;
            let mut credit =
                if each < CHEAP.as_secs_f64() { 0.0 } else { each * length as f64 / 20.0 };
            while self.done() < until {
                let size = if credit > 0.0 { self.round_size()? } else { 0 };
                let began = stopwatch.elapsed();
                if size < 2 || each * (size as f64) < ROUND.as_secs_f64() {
                    self.alone(length / 8)?;
                    continue;
                }
                match self.round(size)? {
                    Some(useful) => {
                        credit += each * useful - (stopwatch.elapsed() - began).as_secs_f64()
                    }
                    None => self.alone(1)?,
                }
            }
        }
    }

    /// Runs the ordinary loop for this many expansions, or for one if a failure is waiting for its turn.
    fn alone(&mut self, mut expansions: u64) -> Result<(), End> {
        self.held.take_if(|(node, _)| self.search.work.tree.nodes[*node].data.is_closed());
        if let Some((node, Some(error))) = &self.held {
            if self.search.peek()?.is_some_and(|(next, _)| next == *node) {
                return Err(error.clone().into());
            }
            expansions = 1;
        }
        let until = self.done().saturating_add(expansions);
        let end = self.search.reborrow().run(until, &mut |state, _| (self.goal)(state), &mut ())?;
        if end.is_none() && self.done() >= until { Ok(()) } else { Err(Halt::Found(end)) }
    }

    /// The node that is next, and its rank.
    fn peek(&mut self) -> Result<Option<(Node, Turn<S::Cost>)>> {
        let top = self.search.peek()?;
        let keyless = || (u64::MAX, self.search.work.keyless_priority());
        Ok(top.map(|(node, key)| (node, key.map_or_else(keyless, |key| (key, None)))))
    }

    /// A round is small beside the queue, so that few nodes are reopened, and beside the work so far, so that
    /// little is wasted. A* may waste one round for each time that it gets nearer the goal.
    fn round_size(&mut self) -> Result<u64> {
        // Taking a node early could make a path whose cost has overflowed seem to matter.
        if self.search.work.lost.least.is_some() || threads::count() == 1 {
            return Ok(0);
        }
        let Some((_, next)) = self.peek()? else { return Ok(0) };
        self.ahead.retain(|rank| *rank > next);
        let (meter, done) = (&self.search.meter, self.done());
        let size = (done / (8 * u64::from(self.search.work.approaches)).max(16))
            .min(meter.stats.states.saturating_sub(done) / 2)
            .min(SHARE * threads::count() as u64)
            .min(meter.limits.expansions - done);
        Ok(size.min((2 * size).saturating_sub(self.ahead.len() as u64)))
    }

    /// Gives the number of expansions less those that it made needless, or `None` if it had no node to take.
    fn round(&mut self, size: u64) -> Result<Option<f64>> {
        self.nodes.clear();
        while let Some((node, rank)) = self.peek()?
            && (self.nodes.len() as u64) < size
            && self.held.as_ref().is_none_or(|held| held.0 != node)
        {
            self.search.close_in_turn(node);
            self.nodes.push(node)?;
            self.ahead.push(rank)?;
        }
        if self.nodes.is_empty() {
            return Ok(None);
        }
        let BestFirstSearch { space, set, guide, work, meter } = self.search.reborrow();
        let (workers, nodes, goal) = (&mut self.workers, &self.nodes[..], &self.goal);
        workers.resize_with(threads::count(), || {
            let (fresh, kept, held) =
                (List::new(meter.budget()), List::new(meter.budget()), List::new(meter.budget()));
            Worker { guide: guide.clone(), fresh, kept, held }
        });
        let table = Frozen { space, set, nodes: &work.tree.nodes, bounds: work.policy.bounds };
        let unit_len = threads::unit_len(nodes.len());
        threads::run(meter, workers, nodes.len().div_ceil(unit_len), |worker, meter, unit| {
            (unit * unit_len..nodes.len().min((unit + 1) * unit_len)).try_for_each(|place| {
                meter.tick()?;
                let before = worker.kept.len();
                worker.expand(&table, nodes[place], goal, meter).or_else(|halt| {
                    worker.kept.truncate(before);
                    worker.held.push((place, halt))
                })
            })
        })?;
        self.commit().map(Some)
    }

    /// Puts back the nodes that were held, and relaxes what the others led to.
    fn commit(&mut self) -> Result<f64> {
        let (mut first, mut expanded) = (usize::MAX, self.nodes.len());
        for (place, halt) in self.workers.iter_mut().flat_map(|worker| worker.held.drain(..)) {
            self.search.put_back(self.nodes[place])?;
            expanded -= 1;
            if place < first {
                // Any other failure comes again by itself, unless it was only for want of room in a round.
                let failure = match halt {
                    Halt::Failed(error) if error.kind() == ErrorKind::Space => Some(error),
                    _ => None,
                };
                (first, self.held) = (place, Some((self.nodes[place], failure)));
            }
        }
        (0..expanded).try_for_each(|_| self.search.meter.count_expansion())?;

        let BestFirstSearch { space, set, work, meter, .. } = self.search.reborrow();
        let (guide, reopenings) = (&mut Known::<_, G>(None, PhantomData), work.reopenings);
        let mut search = BestFirstSearch { space, set, guide, work, meter };
        for worker in &mut self.workers {
            let mut kept = worker.kept.pass_on();
            while let Some((next, estimate)) = kept.next() {
                let nodes = &search.work.tree.nodes;
                kept.as_slice().get(8).inspect(|(later, _)| search.set.prefetch(nodes, &later.key));
                search.guide.0 = estimate;
                search.relax(next, None, &mut ())?;
            }
        }
        Ok(expanded as f64 - (search.work.reopenings - reopenings) as f64)
    }
}

/// What the threads read of a search, which stands still for a round.
struct Frozen<'a, S: Weighted, V: Keying<S>> {
    space: &'a S,
    set: &'a V,
    nodes: &'a Nodes<V::Item, Link<S::Cost>>,
    bounds: CostBounds<S::Cost>,
}

impl<S: Weighted, V: Keying<S>, G: Guide<S>> Worker<S, V, G> {
    /// Keeps the successors of a node that the table does not cover. `Halt::Found` is a goal or an overflow.
    fn expand(
        &mut self,
        &Frozen { space, set, nodes, bounds }: &Frozen<S, V>,
        from: Node,
        goal: &impl Fn(&S::State) -> bool,
        meter: &mut Meter,
    ) -> Result<(), Halt> {
        let (state, so_far) = (set.load(space, &nodes[from].item)?, nodes[from].data.cost);
        if goal(&state) {
            return Err(Halt::Found(()));
        }
        let weigh = |it: &SuccessorOf<S, V>| owned_bytes(&it.state) + guessed_bytes::<S::Action>();
        self.fresh.truncate(0);
        meter.each_uncounted_move(
            space,
            &state,
            #[inline(always)]
            |_, action, mut next| {
                let step = valid_cost(space.cost(&state, &action, &next))?;
                let key = set.shared_key(space, &mut next)?;
                let cost = so_far.checked_add(step).ok_or(Halt::Found(()))?;
                set.prefetch(nodes, &key);
                let arrival = Arrival { from, action, step, cost };
                self.fresh.push_owning(Successor { key, state: next, arrival }, weigh)?;
                Ok::<_, Halt>(())
            },
        )?;
        nodes.prefetch_items(self.fresh.iter().map(|next| set.place(&next.key)));
        for next in self.fresh.drain(..).filter(|next| bounds.allows(next.arrival.cost)) {
            if !set.covers(nodes, &next.key, &next.state, next.arrival.cost, None)? {
                let estimate = self.guide.estimate(&next.state)?;
                self.kept.push_owning((next, estimate), |it| weigh(&it.0))?;
            }
        }
        Ok(())
    }
}
