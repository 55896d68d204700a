//! The numbered loop on many threads, for states that are dear to copy.
//!
//! Shards would keep each such state twice, and gather more of them than an allocator can recycle quickly. Here all
//! threads expand a *round* of nodes while the table stands still, and drop known successors at once. The asking
//! thread then numbers the few that are left.

use alloc::vec::Vec;
use core::hash::{BuildHasher, Hash};
use core::mem::needs_drop;
use core::ops::Range;

use super::layered::AtMaxDepth;
use super::numbered::{Edge, NumberedBfs};
use crate::answer::{Census, Path, PathBuilder};
use crate::engine::question::{Halt, Meter, Question, found, threads};
use crate::error::{Error, Result};
use crate::space::StateSpace;
use crate::store::{Account, Link, List, Node, Nodes, Place, Record, ShortHash, owned_bytes, pool};
use crate::visited::{Hashed, WholeKeying};

/// The least nodes in a round of a wide layer, for each thread.
const SHARE: usize = 2048;

/// A worker looks up this many successors together, so that their cache misses overlap.
const BATCH: usize = 16;

/// A search that has ended. It keeps no actions, since those need not be `Send`.
pub(super) struct Rounds<S: StateSpace> {
    bfs: NumberedBfs<S::State, S::Action, ()>,
    workers: Vec<RoundWorker<S::State>>,
    /// The size of each layer, and whether a state has been seen beyond `max_depth`.
    counts: List<u64>,
    is_truncated: bool,
    end: Option<Node>,
}

struct HashedSuccessor<T> {
    hash: ShortHash,
    state: T,
    from: Node,
}

/// Aligned so that threads do not write to one another's cache lines.
#[repr(align(128))]
struct RoundWorker<T> {
    batch: List<HashedSuccessor<T>>,
    /// The successors that the table does not have, and whether each is a goal.
    kept: List<(HashedSuccessor<T>, bool)>,
    /// For some hashes, the last place in `kept` that had it. Most repeats come soon.
    latest: List<u32>,
}

impl<S: StateSpace<State: Send + Sync> + Sync> Rounds<S> {
    /// Searches up to the first `goal`.
    pub(super) fn run(
        mut question: Question<S, Hashed<S::State, impl BuildHasher + Sync>>,
        max_depth: usize,
        at_max_depth: AtMaxDepth,
        goal: &(impl Fn(&S::State) -> bool + Sync),
    ) -> Result<Self> {
        let mut bfs = NumberedBfs::new(question.reborrow())?;
        let end = bfs.seed(question.reborrow(), goal)?;
        let Question { space, set, starts, meter } = question;
        let counts = List::new(&meter.budget);
        let mut it = Self { bfs, workers: Vec::new(), counts, is_truncated: false, end };
        while it.end.is_none() && !it.bfs.layer.is_empty() && !it.is_truncated {
            it.counts.push(it.bfs.layer.len() as u64)?;
            let is_last = it.bfs.depth == max_depth;
            if is_last && at_max_depth == AtMaxDepth::Stop {
                break;
            }
            let expand =
                |meter: &mut Meter| it.expand(Question { space, set, starts, meter }, goal);
            it.end =
                found(meter.meets_new_state(is_last, expand).map(|meets| it.is_truncated = meets))?;
        }
        Ok(it)
    }

    /// Expands the layer.
    fn expand(
        &mut self,
        mut question: Question<S, Hashed<S::State, impl BuildHasher + Sync>>,
        goal: &(impl Fn(&S::State) -> bool + Sync),
    ) -> Result<(), Halt<Node>> {
        let Question { space, set, meter, .. } = question.reborrow();
        let Self { bfs, workers, .. } = self;
        while threads::is_worthwhile(bfs.layer.len() as u64, meter) {
            while workers.len() < threads::count() {
                let (batch, kept) = (List::new(&meter.budget), List::new(&meter.budget));
                workers.push(RoundWorker {
                    batch,
                    kept,
                    latest: List::filled(u32::MAX, 4 * SHARE, meter)?,
                });
            }
            let len = bfs.layer.len() / (bfs.layer.len() / (SHARE * workers.len())).max(1);
            let (first, nodes, set) = (bfs.layer.start as usize, &bfs.tree.nodes, &*set);
            let unit_len = threads::unit_len(len);
            let expanded =
                threads::run(meter, workers, len.div_ceil(unit_len), |worker, meter, unit| {
                    let parents = first + unit * unit_len..first + len.min((unit + 1) * unit_len);
                    worker.expand(space, set, nodes, parents, goal, meter)
                });
            bfs.layer.start += len as Node;
            // Even after a limit: a goal may be among the successors that were within it.
            let before = bfs.tree.nodes.len();
            let added = workers
                .iter_mut()
                .try_for_each(|worker| worker.hand_in(&mut bfs.tree.nodes, meter));
            if bfs.tree.nodes.len() > before {
                meter.stats.depth = bfs.depth + 1;
            }
            added.and(expanded.map_err(Halt::from))?;
        }
        // What is left is too little for threads. This also moves on to the next layer.
        bfs.expand(question, Node::MAX, &mut |tree, Edge { to, is_new, .. }| {
            if is_new && goal(&tree.nodes[to].item) { Err(Halt::Found(to)) } else { Ok(()) }
        })
    }

    pub(super) fn into_path(
        mut self,
        space: &S,
        meter: &mut Meter,
    ) -> Result<Option<Path<S::State, S::Action>>> {
        let (tree, mut route) = (&self.bfs.tree, List::new(&meter.budget));
        for node in self.end.iter().flat_map(|&end| tree.ancestry(end)) {
            meter.pace(route.len())?;
            route.push_owning(tree.nodes[node].item.clone(), owned_bytes)?;
        }
        self.free();
        let Some(moves) = route.len().checked_sub(1) else { return Ok(None) };
        let mut path = PathBuilder::new(moves, &meter.budget)?;
        while let Some(state) = route.pop() {
            if !path.move_to(space, state, meter)? {
                return Err(Error::unrepeatable());
            }
        }
        Ok(Some(path.finish()))
    }

    pub(super) fn into_states(self, meter: &mut Meter) -> Result<Vec<S::State>> {
        self.bfs.into_states(meter)
    }

    pub(super) fn into_census(mut self) -> Census {
        self.free();
        Census::new(self.counts.into_vec(), true, self.is_truncated)
    }

    /// Freeing the states on one thread would be a tenth of the work.
    fn free(&mut self) {
        let records = self.bfs.tree.nodes.records_mut();
        if needs_drop::<S::State>() && !self.workers.is_empty() {
            let block = || records.len().checked_sub(SHARE).map(|rest| records.split_off(rest));
            pool::for_each(core::iter::from_fn(block), drop);
        }
    }
}

impl<T: Clone + Eq + Hash> RoundWorker<T> {
    fn expand<S: StateSpace<State = T>>(
        &mut self,
        space: &S,
        set: &Hashed<T, impl BuildHasher>,
        nodes: &Nodes<T, Link<()>>,
        mut parents: Range<usize>,
        goal: &impl Fn(&T) -> bool,
        meter: &mut Meter,
    ) -> Result<()> {
        let outcome = parents.try_for_each(|from| {
            let from = from as Node;
            meter.count_expansion()?;
            meter.each_uncounted_move(
                space,
                &nodes[from].item,
                #[inline(always)]
                |_, _, state| {
                    let hash = ShortHash(set.key_of(space, &state)? as u32);
                    nodes.prefetch(Place::Hash(hash));
                    self.batch.push_owning(HashedSuccessor { hash, state, from }, |it| {
                        owned_bytes(&it.state)
                    })?;
                    let is_full = self.batch.len() >= BATCH || self.batch.is_heavy();
                    if is_full { self.sift(nodes, goal) } else { Ok(()) }
                },
            )
        });
        self.sift(nodes, goal).and(outcome)
    }

    /// Keeps those of the batch that neither the table nor this worker is seen to have.
    #[inline(never)]
    fn sift(&mut self, nodes: &Nodes<T, Link<()>>, goal: &impl Fn(&T) -> bool) -> Result<()> {
        nodes.prefetch_items(self.batch.iter().map(|next| Place::Hash(next.hash)));
        for next in self.batch.drain(..) {
            let latest = &mut self.latest[next.hash.0 as usize % (4 * SHARE)];
            let is_it = |(it, _): &(HashedSuccessor<T>, _)| {
                it.hash.0 == next.hash.0 && it.state == next.state
            };
            if !self.kept.get(*latest as usize).is_some_and(is_it)
                && nodes.find(Place::Hash(next.hash), &next.state, None)?.is_none()
            {
                *latest = self.kept.len() as u32;
                let is_goal = goal(&next.state);
                self.kept.push_owning((next, is_goal), |it| owned_bytes(&it.0.state))?;
            }
        }
        Ok(())
    }

    /// Numbers the states that it has kept, up to a goal.
    fn hand_in(
        &mut self,
        nodes: &mut Nodes<T, Link<()>>,
        meter: &mut Meter,
    ) -> Result<(), Halt<Node>> {
        let mut kept = self.kept.pass_on();
        while let Some((HashedSuccessor { hash, state, from }, is_goal)) = kept.next() {
            kept.as_slice().get(16).inspect(|(later, _)| nodes.prefetch(Place::Hash(later.hash)));
            if nodes.find(Place::Hash(hash), &state, None)?.is_none() {
                meter.count_state()?;
                let record = Record { item: state, data: Link::new(Some(from), ()) };
                let node = nodes.add(Place::Hash(hash), record, owned_bytes, meter)?;
                if is_goal {
                    return Err(Halt::Found(node));
                }
            }
        }
        Ok(())
    }
}
