//! Expanding states and gathering their new successors.

use alloc::vec::Vec;
use core::mem::{needs_drop, swap, take};

use super::trail::Trail;
use crate::engine::support::control::Starts;
use crate::engine::support::meter::Meter;
use crate::error::{Error, Result};
use crate::space::{StateSpace, each_move};
use crate::store::{Blocks, for_each_set};
use crate::visited::VisitedSet;

/// Fewer states than this have too few cache misses to be worth a batch.
const NARROW: usize = 16;

/// Bounds a batch of large states, and whatever a user's set may ask for.
const MAX_BATCH_BYTES: usize = 1 << 20;

/// Why a sweep stopped early.
pub(super) enum Halt {
    /// The goal is in the harvest.
    Found,
    Failed(Error),
}

impl From<Error> for Halt {
    #[inline]
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(super) type Flow = Result<(), Halt>;

/// A goal test, or its absence, in which case no path is recorded.
pub(super) trait Goal<T> {
    const WANTED: bool;
    fn is(&mut self, state: &T) -> bool;
}

impl<T, F: FnMut(&T) -> bool> Goal<T> for F {
    const WANTED: bool = true;

    #[inline(always)]
    fn is(&mut self, state: &T) -> bool {
        self(state)
    }
}

#[derive(Clone, Copy)]
pub(super) struct NoGoal;

impl<T> Goal<T> for NoGoal {
    const WANTED: bool = false;

    #[inline(always)]
    fn is(&mut self, _: &T) -> bool {
        false
    }
}

/// The states at one depth.
pub(super) struct Layer<T> {
    pub(super) states: Blocks<T>,
    /// The number of the first, counting from 1 in the order of expansion.
    pub(super) first: u64,
    /// How many there were, since a question may take them away.
    len: u64,
    /// Whether they are needed after their expansion. If not, they are freed as it goes.
    pub(super) keep: bool,
}

impl<T> Layer<T> {
    #[inline]
    pub(super) fn new(keep: bool) -> Self {
        Self { states: Blocks::default(), first: 1, len: 0, keep }
    }

    /// Becomes the next layer.
    #[inline(always)]
    pub(super) fn advance<S, V, G>(&mut self, sweep: &mut Sweep<S, V, G>)
    where
        S: StateSpace<State = T>,
    {
        self.first += self.len;
        self.len = sweep.harvest.next.len() as u64;
        self.states.clear(&mut sweep.meter.budget);
        swap(&mut self.states, &mut sweep.harvest.next);
    }
}

/// What sweeping has produced.
pub(super) struct Harvest<T> {
    pub(super) next: Blocks<T>,
    pub(super) trail: Trail,
    /// The goal, and the number of its parent.
    pub(super) found: Option<(T, u64)>,
    pub(super) batch: Batch<T>,
}

impl<T> Default for Harvest<T> {
    #[inline]
    fn default() -> Self {
        Self {
            next: Blocks::default(),
            trail: Trail::default(),
            found: None,
            batch: Batch::default(),
        }
    }
}

/// Successors on their way to the set.
pub(super) struct Batch<T> {
    states: Vec<T>,
    parents: Vec<u64>,
    is_new: Vec<bool>,
}

impl<T> Default for Batch<T> {
    #[inline]
    fn default() -> Self {
        Self { states: Vec::new(), parents: Vec::new(), is_new: Vec::new() }
    }
}

pub(super) struct Sweep<'a, S: StateSpace, V, G> {
    pub(super) space: &'a S,
    pub(super) set: &'a mut V,
    pub(super) meter: &'a mut Meter<'a>,
    pub(super) goal: &'a mut G,
    pub(super) harvest: &'a mut Harvest<S::State>,
}

impl<S: StateSpace, V: VisitedSet<S>, G: Goal<S::State>> Sweep<'_, S, V, G> {
    /// Hot loops work on a copy and give further copies to the calls that they make. Its address is
    /// then never taken, so it can stay in registers.
    #[inline(always)]
    fn copy(&mut self) -> Sweep<'_, S, V, G> {
        let Self { space, set, meter, goal, harvest } = self;
        Sweep { space, set, meter: &mut **meter, goal, harvest }
    }

    /// Empties the set and harvests the starts, as children of a state numbered 0.
    #[inline]
    pub(super) fn seed(&mut self, starts: &Starts<S::State>) -> Flow {
        self.meter.reset_set(self.space, self.set)?;
        starts.each(self.space, |start| self.offer(0, start))?;
        if self.harvest.next.is_empty() {
            return Err(Error::start_refused().into());
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn expand_layer(&mut self, layer: &mut Layer<S::State>) -> Flow {
        let mut first = layer.first;
        for index in 0..layer.states.block_count() {
            let block = layer.states.block(index);
            self.expand(block, first)?;
            first += block.len() as u64;
            if !layer.keep {
                layer.states.discard(index, &mut self.meter.budget);
            }
        }
        Ok(())
    }

    /// Expands `states`, which are numbered from `first`.
    #[inline(always)]
    pub(super) fn expand(&mut self, states: &[S::State], first: u64) -> Flow {
        if size_of::<S::State>() > 0 && states.len() >= NARROW && self.set.batch_size() > 1 {
            return self.copy().expand_in_batches(states, first);
        }
        self.copy().each_successor(
            states,
            first,
            #[inline(always)]
            |sweep, parent, next| sweep.offer(parent, next),
        )
    }

    #[inline(always)]
    fn each_successor(
        &mut self,
        states: &[S::State],
        first: u64,
        mut visit: impl FnMut(&mut Self, u64, S::State) -> Flow,
    ) -> Flow {
        for (state, parent) in states.iter().zip(first..) {
            self.meter.count_expansion_with_set(self.set)?;
            each_move(
                self.space,
                state,
                #[inline(always)]
                |_, next| visit(self, parent, next),
            )?;
        }
        Ok(())
    }

    #[inline(always)]
    fn offer(&mut self, parent: u64, state: S::State) -> Flow {
        if self.set.insert(self.space, &state)? { self.admit(parent, state) } else { Ok(()) }
    }

    /// Takes a state that the set has called new.
    #[inline(always)]
    fn admit(&mut self, parent: u64, state: S::State) -> Flow {
        self.meter.count_state()?;
        if self.goal.is(&state) {
            self.harvest.found = Some((state, parent));
            return Err(Halt::Found);
        }
        let Harvest { next, trail, .. } = self.harvest;
        if next.is_full() || (G::WANTED && !trail.is_ready_for(parent)) {
            self.copy().make_room(parent)?;
        }
        if G::WANTED {
            self.harvest.trail.push(parent, &state);
        }
        self.harvest.next.push(state);
        Ok(())
    }

    #[inline(never)]
    fn make_room(self, parent: u64) -> Result<()> {
        let Harvest { next, trail, .. } = self.harvest;
        if G::WANTED && !next.is_full() && trail.try_skip_to(parent) {
            return Ok(());
        }
        self.meter.grow_with_set(self.set, &mut |budget| {
            if G::WANTED {
                trail.prepare_for(parent, budget)?;
            }
            next.make_room(budget)
        })
    }

    #[inline(never)]
    fn expand_in_batches(mut self, states: &[S::State], first: u64) -> Flow {
        self.copy().reserve_batch()?;
        let mut batch = take(&mut self.harvest.batch.states);
        let outcome = self.copy().each_successor(
            states,
            first,
            #[inline(always)]
            |sweep, parent, next| {
                let flushed = if batch.len() < batch.capacity() {
                    batch.push(next);
                    Ok(())
                } else {
                    let flushed;
                    (batch, flushed) = sweep.copy().flush(take(&mut batch), Some(next));
                    flushed
                };
                if G::WANTED {
                    sweep.harvest.batch.parents.push(parent);
                }
                flushed
            },
        );
        // Even after a limit: the goal may be among the successors that were within it.
        let flushed;
        (self.harvest.batch.states, flushed) = self.copy().flush(batch, None);
        flushed.and(outcome)
    }

    fn reserve_batch(self) -> Result<()> {
        let batch = &mut self.harvest.batch;
        if !batch.is_new.is_empty() {
            return Ok(());
        }
        let len = self.set.batch_size().min(MAX_BATCH_BYTES / (size_of::<S::State>() + 9)).max(1);
        self.meter.grow_with_set(self.set, &mut |budget| {
            budget.reserve_exact(&mut batch.states, len)?;
            budget.reserve_exact(&mut batch.parents, if G::WANTED { len } else { 0 })?;
            batch.is_new = budget.filled(false, batch.states.capacity())?;
            Ok(())
        })
    }

    /// Admits the new states in a batch, and gives it back holding only `next`. It is passed by
    /// value so that the caller can keep it in registers.
    #[inline(never)]
    fn flush(mut self, mut states: Vec<S::State>, next: Option<S::State>) -> (Vec<S::State>, Flow) {
        let mut is_new = take(&mut self.harvest.batch.is_new);
        let mut parents = take(&mut self.harvest.batch.parents);
        let flags = &mut is_new[..states.len()];
        let outcome = self.copy().admit_new(&mut states, &parents, flags);
        states.clear();
        states.extend(next.filter(|_| outcome.is_ok()));
        parents.clear();
        (self.harvest.batch.is_new, self.harvest.batch.parents) = (is_new, parents);
        (states, outcome)
    }

    #[inline(always)]
    fn admit_new(
        mut self,
        states: &mut Vec<S::State>,
        parents: &[u64],
        is_new: &mut [bool],
    ) -> Flow {
        self.set.insert_batch(self.space, states, is_new)?;
        let parent = |index: usize| if G::WANTED { parents[index] } else { 0 };
        if needs_drop::<S::State>() {
            let mut new = states.drain(..).enumerate().filter(|&(index, _)| is_new[index]);
            new.try_for_each(|(index, state)| self.admit(parent(index), state))
        } else {
            let states = &states[..];
            for_each_set(
                is_new,
                #[inline(always)]
                |index| self.admit(parent(index), states[index].clone()),
            )
        }
    }

    /// Empties the set of all but `layer` and the harvest.
    pub(super) fn refill(&mut self, layer: &Layer<S::State>) -> Result<()> {
        self.meter.reset_set(self.space, self.set)?;
        for block in layer.states.blocks().chain(self.harvest.next.blocks()) {
            if block.len() >= NARROW {
                self.meter.poll()?;
            }
            insert_all(self.space, self.set, block)?;
        }
        self.meter.track_set(self.set)
    }
}

/// Puts states back in a set.
pub(super) fn insert_all<S: StateSpace>(
    space: &S,
    set: &mut impl VisitedSet<S>,
    states: &[S::State],
) -> Result<()> {
    if states.len() < NARROW {
        return states.iter().try_for_each(|state| set.insert(space, state).map(drop));
    }
    let mut is_new = [false; 1024];
    let mut chunks = states.chunks(is_new.len());
    chunks.try_for_each(|chunk| set.insert_batch(space, chunk, &mut is_new[..chunk.len()]))
}
