//! Breadth-first search on many threads.
//!
//! Each thread runs the same sweep as a lone one would, over a share of the layer and into a harvest
//! of its own. Between layers the harvests are linked up, block by block, without touching a state.

use alloc::vec::Vec;
use core::fmt;
use core::mem::{needs_drop, take};

use rayon::prelude::*;

use super::front::Bfs;
use super::sweep::{Flow, Goal, Harvest, Layer, Sweep, insert_all};
use super::trail::Trail;
use super::workers::Workers;
use crate::answer::{Census, Path};
use crate::engine::support::control::NoProgress;
use crate::engine::support::threads;
use crate::error::Result;
use crate::limits::Limits;
use crate::space::StateSpace;
use crate::stats::Stats;
use crate::store::{Blocks, Budget};
use crate::visited::shared::{Batch, Share, Shared};
use crate::visited::{Hashed, ParallelSet, VisitedSet};

/// A [`Bfs`] that uses every thread of rayon's current pool. [`Bfs::parallel`] makes it.
///
/// Censuses are the same as on one thread and paths are as short, though which path, and the order
/// within a layer, may vary. Layers of under 1,024 states are expanded on the asking thread. A panic
/// in the space or the goal comes back as a panic on that thread.
///
/// **Time:** that of [`Bfs`], shared out. **Space:** two whole layers, where one thread frees a layer
/// as it goes, and a batch for each thread.
///
/// Needs the `parallel` feature.
#[must_use = "an engine does nothing until it is asked a question"]
pub struct ParallelBfs<'s, S: StateSpace, V = Hashed<<S as StateSpace>::State>, P = NoProgress>(
    Bfs<'s, S, V, P>,
);

impl<'s, S: StateSpace, V, P> Bfs<'s, S, V, P> {
    /// Searches on every thread of rayon's current pool. This must be the last option.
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
    pub fn parallel(self) -> ParallelBfs<'s, S, V, P>
    where
        S: Sync,
        S::State: Send + Sync,
        V: ParallelSet<S>,
    {
        ParallelBfs(self)
    }
}

impl<S: StateSpace<State: Send + Sync> + Sync, V: ParallelSet<S>, P: FnMut(&Stats)>
    ParallelBfs<'_, S, V, P>
{
    /// As [`Bfs::find`].
    pub fn find(
        &mut self,
        goal: impl Fn(&S::State) -> bool + Sync,
    ) -> Result<Option<Path<S::State, S::Action>>> {
        self.0.search().find(Threads(None), &goal)
    }

    /// As [`Bfs::reachable`].
    pub fn reachable(&mut self) -> Result<Vec<S::State>> {
        self.0.search().reachable(Threads(None))
    }

    /// As [`Bfs::census`].
    pub fn census(&mut self) -> Result<Census> {
        self.0.search().census(Threads(None))
    }
}

impl<S: StateSpace, V, P> ParallelBfs<'_, S, V, P> {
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

impl<S: StateSpace, V, P> fmt::Debug for ParallelBfs<'_, S, V, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ParallelBfs").field(&self.0).finish()
    }
}

/// Empty until the first wide layer, so that a narrow search never pays for sharing.
struct Threads<S: StateSpace, V: Share<S>>(Option<Team<S, V>>);

struct Team<S: StateSpace, V: Share<S>> {
    shared: V::Shared,
    members: Vec<Member<S::State, V::Buffers>>,
}

/// Aligned so that threads do not write to one another's cache lines.
#[repr(align(128))]
struct Member<T, B> {
    harvest: Harvest<T>,
    buffers: B,
    budget: Budget,
}

/// Four shards a thread keep the odds of meeting a busy one low.
fn shard_bits(threads: usize) -> u32 {
    (4 * threads).next_power_of_two().ilog2().min(10)
}

/// One thread's way into the shared set.
struct Handle<'a, S: StateSpace, V: Share<S>> {
    set: &'a V,
    shared: &'a V::Shared,
    buffers: &'a mut V::Buffers,
    budget: &'a mut Budget,
}

impl<S: StateSpace, V: Share<S>> VisitedSet<S> for Handle<'_, S, V> {
    fn reset(&mut self, _: &S) -> Result<()> {
        unreachable!("the team resets a shared set")
    }

    fn insert(&mut self, space: &S, state: &S::State) -> Result<bool> {
        let mut is_new = [false];
        self.insert_batch(space, core::slice::from_ref(state), &mut is_new).map(|()| is_new[0])
    }

    fn is_exact(&self) -> bool {
        self.set.is_exact()
    }

    /// Shards charge the budget themselves.
    fn memory_bytes(&self) -> usize {
        self.set.memory_bytes()
    }

    fn batch_size(&self) -> usize {
        512 << shard_bits(rayon::current_num_threads())
    }

    fn insert_batch(&mut self, space: &S, states: &[S::State], is_new: &mut [bool]) -> Result<()> {
        let batch = Batch { space, states, is_new, budget: self.budget };
        self.set.insert_shared(self.shared, self.buffers, batch)
    }
}

/// Slices of `blocks`, each with its offset from the first item.
fn units<'a, T>(blocks: impl Iterator<Item = &'a [T]>, len: usize) -> Result<Vec<(&'a [T], u64)>> {
    let (mut units, mut offset, unit_len) = (Vec::new(), 0, threads::unit_len(len));
    let mut budget = Budget::default();
    for unit in blocks.flat_map(|block| block.chunks(unit_len)) {
        budget.push(&mut units, (unit, offset))?;
        offset += unit.len() as u64;
    }
    Ok(units)
}

impl<S: StateSpace<State: Send + Sync> + Sync, V: Share<S>> Team<S, V> {
    fn share<G>(sweep: &mut Sweep<S, V, G>) -> Result<V::Shared> {
        sweep.meter.track_set(sweep.set)?;
        let shard_bits = shard_bits(rayon::current_num_threads());
        let shared = sweep.set.share(sweep.space, shard_bits, &mut sweep.meter.budget)?;
        sweep.meter.track_set(sweep.set).map(|()| shared)
    }

    fn new<G>(sweep: &mut Sweep<S, V, G>) -> Result<Self> {
        let shared = Self::share(sweep)?;
        let member = |_| Member {
            harvest: Harvest::default(),
            buffers: V::Buffers::default(),
            budget: sweep.meter.budget.share(),
        };
        Ok(Self { shared, members: (0..rayon::current_num_threads()).map(member).collect() })
    }

    fn expand<G: Goal<S::State> + Copy + Sync>(
        &mut self,
        sweep: &mut Sweep<S, V, G>,
        layer: &mut Layer<S::State>,
    ) -> Flow {
        let (space, set, shared, goal) = (sweep.space, &*sweep.set, &self.shared, &*sweep.goal);
        if !threads::is_worthwhile(layer.states.len() as u64, sweep.meter) {
            let Member { buffers, budget, .. } = &mut self.members[0];
            let set = &mut Handle { set, shared, buffers, budget };
            let (meter, harvest) = (&mut *sweep.meter, &mut *sweep.harvest);
            return Sweep { space, set, meter, goal: &mut { *goal }, harvest }.expand_layer(layer);
        }

        for member in &mut self.members {
            member.harvest.trail = Trail::starting_at(layer.first);
        }
        let units = units(layer.states.blocks(), layer.states.len())?;
        let outcome =
            threads::run(sweep.meter, &mut self.members, units.len(), |member, meter, unit| {
                let Member { harvest, buffers, budget } = member;
                let (set, (states, offset)) =
                    (&mut Handle { set, shared, buffers, budget }, units[unit]);
                Sweep { space, set, meter, goal: &mut { *goal }, harvest }
                    .expand(states, layer.first + offset)
            });
        for Member { harvest, budget, .. } in &mut self.members {
            sweep.harvest.next.append(take(&mut harvest.next), budget)?;
            if G::WANTED {
                sweep.harvest.trail.append(take(&mut harvest.trail), budget)?;
                sweep.harvest.found = sweep.harvest.found.take().or(harvest.found.take());
            }
        }
        outcome
    }
}

impl<S, V, G> Workers<S, V, G> for Threads<S, V>
where
    S: StateSpace<State: Send + Sync> + Sync,
    V: Share<S>,
    G: Goal<S::State> + Copy + Sync,
{
    #[inline(always)]
    fn expand(&mut self, sweep: &mut Sweep<S, V, G>, layer: &mut Layer<S::State>) -> Flow {
        if self.0.is_none() && !threads::is_worthwhile(layer.states.len() as u64, sweep.meter) {
            return sweep.expand_layer(layer);
        }
        match &mut self.0 {
            Some(team) => team.expand(sweep, layer),
            none => none.insert(Team::new(sweep)?).expand(sweep, layer),
        }
    }

    fn refill(&mut self, sweep: &mut Sweep<S, V, G>, layer: &Layer<S::State>) -> Result<()> {
        let Some(Team { shared, mut members }) = self.0.take() else {
            return sweep.refill(layer);
        };
        sweep.meter.budget.release(shared.bytes());
        drop(shared);
        sweep.meter.reset_set(sweep.space, sweep.set)?;
        let (shared, space, set) = (Team::share(sweep)?, sweep.space, &*sweep.set);

        let (older, newer) = (&layer.states, &sweep.harvest.next);
        let units = units(older.blocks().chain(newer.blocks()), older.len() + newer.len())?;
        threads::run(
            sweep.meter,
            &mut members,
            units.len(),
            |Member { buffers, budget, .. }, _, unit| {
                insert_all(
                    space,
                    &mut Handle { set, shared: &shared, buffers, budget },
                    units[unit].0,
                )
            },
        )?;
        self.0 = Some(Team { shared, members });
        Ok(())
    }

    #[inline(always)]
    fn discard(&self, states: &mut Blocks<S::State>) {
        if needs_drop::<S::State>() && states.block_count() > 1 {
            states.blocks_mut().par_bridge().for_each(Vec::clear);
        }
    }

    fn contains(&self, states: &Blocks<S::State>, state: &S::State) -> bool {
        let holds = |index| states.block(index).contains(state);
        match states.block_count() {
            1 => holds(0),
            blocks => (0..blocks).into_par_iter().any(holds),
        }
    }

    fn set_bytes(&self, set: &V) -> usize {
        set.memory_bytes() + self.0.as_ref().map_or(0, |team| team.shared.bytes())
    }

    fn missed_estimate(&self, set: &V) -> f64 {
        self.0.as_ref().map_or(0.0, |team| set.missed_shared(&team.shared))
    }
}
