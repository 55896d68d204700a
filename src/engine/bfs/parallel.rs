//! Breadth-first search on many threads.
//!
//! Each thread runs the same expander as a lone one would, over a share of the layer and into a next
//! layer of its own. Those are then linked up, block by block.

use alloc::vec::Vec;
use core::fmt;
use core::mem::{needs_drop, replace};
use core::ops::Deref;

use super::engine::{Bfs, keeps_one_copy};
use super::frontier::{CurrentLayer, NextLayer};
use super::goal::{Flow, SharedGoal};
use super::layer::Layer;
use super::layered::{self, AtMaxDepth, Expander, Held, OneThread, Workers, insert_all};
use super::rounds::Rounds;
use super::trail::Trail;
use super::verify;
use crate::answer::{Census, Path};
use crate::engine::question::{Meter, NoProgress, Question, threads};
use crate::engine::verify::{Fairness, MoveProperties, Properties, Verification};
use crate::error::Result;
use crate::limits::Limits;
use crate::space::{StateSpace, Undirected};
use crate::stats::Stats;
use crate::store::{Budget, Checkpoint, List, pool};
use crate::visited::shared::{Share, Shared, SharedBatch, Sharing};
use crate::visited::{Hashed, ParallelSet, Services, VisitedSet};

/// A [`Bfs`] that uses every thread of rayon's current pool. [`Bfs::parallel`] makes it.
///
/// Censuses are the same as on one thread and paths are as short, though which path, and the order
/// within a layer, may vary. Layers of under 1,024 states are expanded on the asking thread. A panic
/// in the space or the goal comes back as a panic on that thread.
///
/// Threads that are busy with other work are not waited for. If rayon cannot start any, or `ulimit -v` leaves
/// less than 256 MiB, the search runs on the asking thread alone.
///
/// **Time:** that of [`Bfs`], shared out. **Space:** two whole layers, where one thread frees a layer
/// as it goes, and a batch for each thread. With [`Hashed`], states that own heap memory are
/// kept once with a parent instead, unless the question is `verify` or layers are forgotten.
///
/// Needs the `parallel` feature.
#[must_use = "an engine does nothing until it is asked a question"]
pub struct ParallelBfs<
    's,
    S: StateSpace,
    V = Hashed<<S as StateSpace>::State>,
    P = NoProgress,
    D = &'s S,
>(Bfs<'s, S, V, P, D>);

impl<'s, S: StateSpace, V, P, D> Bfs<'s, S, V, P, D> {
    /// Searches on every thread of rayon's current pool.
    ///
    /// Needs the `parallel` feature.
    ///
    /// ```
    /// use state_space_search::{Bfs, puzzles::Pancakes, visited::Packed};
    ///
    /// let pancakes = Pancakes::new(8)?;
    /// let census = Bfs::new(&pancakes).visited(Packed::new()).parallel().census()?;
    /// assert_eq!(census, Bfs::new(&pancakes).census()?);
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    pub fn parallel(self) -> ParallelBfs<'s, S, V, P, D>
    where
        S: Sync,
        S::State: Send + Sync,
        V: ParallelSet<S>,
    {
        ParallelBfs(self)
    }
}

impl<
    S: StateSpace<State: Send + Sync> + Sync,
    V: ParallelSet<S>,
    P: FnMut(&Stats),
    D: Deref<Target = S>,
> ParallelBfs<'_, S, V, P, D>
{
    /// As [`Bfs::find`].
    pub fn find(
        &mut self,
        goal: impl Fn(&S::State) -> bool + Sync,
    ) -> Result<Option<Path<S::State, S::Action>>> {
        self.0.ask(|mut question, options| {
            if const { keeps_one_copy::<S, V>() } && !options.forget {
                let rounds =
                    in_rounds(question.reborrow(), options.max_depth, AtMaxDepth::Stop, &goal)?;
                rounds.into_path(question.space, question.meter)
            } else {
                layered::find(question, options, &goal, Threads::default())
            }
        })
    }

    /// As [`Bfs::reachable`].
    pub fn reachable(&mut self) -> Result<Vec<S::State>> {
        self.0.ask(|mut question, options| {
            if const { keeps_one_copy::<S, V>() } && !options.forget {
                let rounds =
                    in_rounds(question.reborrow(), options.max_depth, AtMaxDepth::Stop, &never)?;
                rounds.into_states(question.meter)
            } else {
                layered::reachable(question, options, Threads::default())
            }
        })
    }

    /// As [`Bfs::census`].
    pub fn census(&mut self) -> Result<Census> {
        self.0.ask(|question, options| {
            if const { keeps_one_copy::<S, V>() } && !options.forget {
                in_rounds(question, options.max_depth, AtMaxDepth::LookPast, &never)
                    .map(Rounds::into_census)
            } else {
                layered::census(question, options, Threads::default())
            }
        })
    }

    /// As [`Bfs::verify`]. With a liveness property it runs on the asking thread.
    pub fn verify<'p>(
        &mut self,
        properties: Properties<
            'p,
            S::State,
            impl Fairness<S::Action>,
            impl MoveProperties<'p, S::State, S::Action>,
        >,
    ) -> Result<Verification<S::State, S::Action>> {
        self.0.ask(|question, options| {
            verify::verify(question, options, &properties, Threads::default())
        })
    }
}

/// [`Rounds::run`], for a set that is hashed.
fn in_rounds<S: StateSpace<State: Send + Sync> + Sync>(
    Question { space, set, starts, meter }: Question<S, impl Share<S>>,
    max_depth: usize,
    at_max_depth: AtMaxDepth,
    goal: &(impl Fn(&S::State) -> bool + Sync),
) -> Result<Rounds<S>> {
    let set = set.shared_hashed().expect("the set is hashed");
    Rounds::run(Question { space, set, starts, meter }, max_depth, at_max_depth, goal)
}

fn never<T>(_: &T) -> bool {
    false
}

impl<'s, S: StateSpace, V, P, D> ParallelBfs<'s, S, V, P, D> {
    /// As [`Bfs::starts`].
    pub fn starts(self, states: impl IntoIterator<Item = S::State>) -> Self {
        Self(self.0.starts(states))
    }

    /// As [`Bfs::limits`].
    pub fn limits(self, limits: Limits) -> Self {
        Self(self.0.limits(limits))
    }

    /// As [`Bfs::on_progress`].
    pub fn on_progress<Q: FnMut(&Stats)>(self, progress: Q) -> ParallelBfs<'s, S, V, Q, D> {
        ParallelBfs(self.0.on_progress(progress))
    }

    /// As [`Bfs::visited`].
    pub fn visited<W: ParallelSet<S>>(self, set: W) -> ParallelBfs<'s, S, W, P, D> {
        ParallelBfs(self.0.visited(set))
    }

    /// As [`Bfs::max_depth`].
    pub fn max_depth(self, moves: usize) -> Self {
        Self(self.0.max_depth(moves))
    }

    /// As [`Bfs::forget_old_layers`].
    pub fn forget_old_layers(self) -> Self
    where
        S: Undirected,
        V: ParallelSet<S>,
    {
        Self(self.0.forget_old_layers())
    }

    /// As [`Bfs::set_starts`].
    pub fn set_starts(&mut self, states: impl IntoIterator<Item = S::State>) {
        self.0.set_starts(states);
    }

    /// As [`Bfs::set_limits`].
    pub fn set_limits(&mut self, limits: Limits) {
        self.0.set_limits(limits);
    }

    /// The work done on the latest question, however it ended.
    pub fn stats(&self) -> Stats {
        self.0.stats()
    }
}

impl<S: StateSpace, V, P, D> fmt::Debug for ParallelBfs<'_, S, V, P, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ParallelBfs").field(&self.0).finish()
    }
}

/// Empty until the first wide layer, so that a narrow search never pays for sharing.
struct Threads<S: StateSpace, V: Share<S>>(Option<LayerTeam<S, V>>);

impl<S: StateSpace, V: Share<S>> Default for Threads<S, V> {
    fn default() -> Self {
        Self(None)
    }
}

struct LayerTeam<S: StateSpace, V: Share<S>> {
    shared: V::Shared,
    members: Vec<Member<S::State, V::Buffers>>,
    budget: Budget,
}

/// Aligned so that threads do not write to one another's cache lines.
#[repr(align(128))]
struct Member<T, B> {
    next: NextLayer<T>,
    buffers: B,
}

/// Four shards a thread keep the odds of meeting a busy one low.
fn shard_bits() -> u32 {
    (4 * threads::count()).next_power_of_two().ilog2().min(10)
}

/// One thread's way into the shared set.
struct SetHandle<'a, S: StateSpace, V: Share<S>> {
    set: &'a V,
    shared: &'a V::Shared,
    buffers: &'a mut V::Buffers,
    budget: &'a Budget,
}

impl<S: StateSpace, V: Share<S>> VisitedSet<S> for SetHandle<'_, S, V> {
    fn reset(&mut self, _: &S) -> Result<()> {
        unreachable!("the team resets a shared set")
    }

    #[inline(never)]
    fn insert(&mut self, space: &S, state: &S::State) -> Result<bool> {
        let mut is_new = [false];
        self.insert_batch(space, core::slice::from_ref(state), &mut is_new).map(|()| is_new[0])
    }

    fn is_exact(&self) -> bool {
        self.set.is_exact()
    }

    fn memory_bytes(&self) -> usize {
        self.set.memory_bytes()
    }

    fn batch_size(&self) -> usize {
        512 << shard_bits()
    }

    #[inline(never)]
    fn insert_batch(&mut self, space: &S, states: &[S::State], is_new: &mut [bool]) -> Result<()> {
        let batch = SharedBatch { space, states, is_new, budget: self.budget };
        self.set.insert_shared(self.shared, self.buffers, batch)
    }

    fn grow_ahead(&mut self, poll: Checkpoint) -> Result<()> {
        self.set.grow_shared(self.shared, poll)
    }
}

impl<S: StateSpace<State: Send + Sync> + Sync, V: Share<S>> LayerTeam<S, V> {
    fn share(space: &S, set: &mut V, meter: &mut Meter) -> Result<V::Shared> {
        set.share(space, Sharing { shard_bits: shard_bits(), poll: &mut || meter.poll() })
    }

    fn new(space: &S, set: &mut V, meter: &mut Meter) -> Result<Self> {
        let shared = Self::share(space, set, meter)?;
        let member = |_| Member {
            next: NextLayer::new(set.built_in().layer_codec(), &meter.budget),
            buffers: V::Buffers::default(),
        };
        let members = (0..threads::count()).map(member).collect();
        Ok(Self { shared, members, budget: meter.budget.share() })
    }

    fn expand<G: SharedGoal<S>>(
        &mut self,
        Expander { space, set, goal, next, meter }: Expander<S, V, G>,
        layer: &mut CurrentLayer<S::State>,
    ) -> Flow {
        let (set, shared, budget) = (&*set, &self.shared, &self.budget);
        if !threads::is_worthwhile(layer.states.len() as u64, meter) {
            let Member { buffers, .. } = &mut self.members[0];
            let set = &mut SetHandle { set, shared, buffers, budget };
            return OneThread.expand(Expander { space, set, goal, next, meter }, layer);
        }

        let units = layer.states.units(threads::unit_len(layer.states.len()))?;
        let mut workers: Vec<_> = self.members.iter_mut().map(|it| (it, goal.fork())).collect();
        for (member, _) in &mut workers {
            member.next.trail = Trail::new(layer.first, budget);
        }
        let mut outcome = threads::run(meter, &mut workers, units.len(), |worker, meter, unit| {
            let ((Member { next, buffers }, goal), unit) = (worker, &units[unit]);
            let (set, buffer) =
                (&mut SetHandle { set, shared, buffers, budget }, &mut List::default());
            let states = &layer.states.read(unit.block, buffer)?[unit.range.clone()];
            Expander { space, set, goal, next, meter }.expand(states, layer.first + unit.offset)
        });
        for (member, copy) in workers {
            // What a thread has found is kept, whatever else fails.
            let joined = goal.join(copy);
            let mut linked = next.states.append(&mut member.next.states);
            if G::NEEDS_TRAIL {
                linked = linked
                    .and(next.trail.append(replace(&mut member.next.trail, Trail::new(0, budget))));
            }
            outcome = outcome.and(joined).and(linked.map_err(Into::into));
        }
        if needs_drop::<S::State>() && !layer.keep {
            pool::for_each(layer.states.sealed_blocks().iter_mut(), List::clear);
        }
        outcome
    }

    fn refill(
        &mut self,
        space: &S,
        set: &V,
        meter: &mut Meter,
        layer: &Layer<S::State>,
    ) -> Result<()> {
        let (shared, budget) = (&self.shared, &self.budget);
        let units = layer.units(threads::unit_len(layer.len()))?;
        threads::run(meter, &mut self.members, units.len(), |member, meter, unit| {
            let (Member { buffers, .. }, unit, buffer) =
                (member, &units[unit], &mut List::default());
            let states = &layer.read(unit.block, buffer)?[unit.range.clone()];
            insert_all(space, &mut SetHandle { set, shared, buffers, budget }, states, meter)
        })
    }
}

impl<S, V, G> Workers<S, V, G> for Threads<S, V>
where
    S: StateSpace<State: Send + Sync> + Sync,
    V: Share<S>,
    G: SharedGoal<S>,
{
    #[inline(always)]
    fn expand(&mut self, expander: Expander<S, V, G>, layer: &mut CurrentLayer<S::State>) -> Flow {
        if self.0.is_none() && threads::is_worthwhile(layer.states.len() as u64, expander.meter) {
            self.0 = Some(LayerTeam::new(expander.space, expander.set, expander.meter)?);
        }
        match &mut self.0 {
            Some(team) => team.expand(expander, layer),
            None => OneThread.expand(expander, layer),
        }
    }

    fn refill(&mut self, question: Question<S, V>, layers: [&Layer<S::State>; 2]) -> Result<()> {
        let Some(LayerTeam { shared, members, budget }) = self.0.take() else {
            return Workers::<S, V, G>::refill(&mut OneThread, question, layers);
        };
        let Question { space, set, meter, .. } = question;
        drop(shared);
        meter.reset_set(space, set)?;
        let team = self.0.insert(LayerTeam {
            shared: LayerTeam::share(space, set, meter)?,
            members,
            budget,
        });
        layers.into_iter().try_for_each(|layer| team.refill(space, set, meter, layer))
    }

    fn dismiss(&mut self) {
        self.0 = None;
    }

    fn held(&self, set: &V) -> Held {
        let Some(LayerTeam { shared, .. }) = &self.0 else { return Held::default() };
        Held { bytes: shared.bytes(), missed: set.missed_shared(shared) }
    }
}
