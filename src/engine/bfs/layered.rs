//! Breadth-first search over any visited set: take a state of the layer, generate its successors, and keep
//! for the next layer those that the set calls new.
//!
//! A set that has outgrown the cache is given a batch of successors at once, so that it can overlap their
//! cache misses. Otherwise small states are expanded in a [window](super::window).

use alloc::vec::Vec;
use core::mem::{needs_drop, take};

use super::forget::Forgetter;
use super::frontier::{CurrentLayer, Frontier, NextLayer};
use super::goal::{AllStates, FirstMatch, Flow, Goal, LayerLog, LayerSizes, NoGoal, Witness};
use super::layer::Layer;
use super::trail::Replay;
use super::window::{LoadedLayer, WINDOW_LEN, fits_window, is_beaten};
use crate::answer::{Census, Path};
use crate::engine::question::{Extent, Halt, Meter, Originals, Question, found};
use crate::error::{Error, Result};
use crate::space::StateSpace;
use crate::store::{BATCH, List, for_each_set, owned_bytes};
use crate::visited::{Copying, Services, Storage, VisitedSet, lists_all, storage};

/// Fewer states than this have too few cache misses to be worth a batch.
const NARROW: usize = 16;

/// Bounds a batch of large states, and whatever a user's set may ask for. What they own has a bound of its
/// [own](List::is_heavy).
const MAX_BATCH_BYTES: usize = 1 << 20;

#[derive(Clone, Copy)]
pub(super) struct BfsOptions {
    pub(super) max_depth: usize,
    pub(super) forget: bool,
}

/// What a search does with the layer at `max_depth`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum AtMaxDepth {
    Stop,
    /// It expands the layer until a new state turns up, to tell whether the bound has hidden any.
    LookPast,
}

/// A path to the first state that passes `test`.
#[inline(always)]
pub(super) fn find<S: StateSpace, V: VisitedSet<S>, F: FnMut(&S::State) -> bool>(
    mut question: Question<S, V>,
    options: BfsOptions,
    test: F,
    workers: impl Workers<S, V, FirstMatch<S::State, F>>,
) -> Result<Option<Path<S::State, S::Action>>> {
    let (frontier, goal) =
        (&mut Frontier::new(question.reborrow()), FirstMatch { test, found: None });
    let mut search = LayeredBfs { question: question.reborrow(), options, frontier, goal, workers };
    search.run(AtMaxDepth::Stop, &mut ())?;
    let Some(witness) = search.goal.found.take() else {
        return search.conclusive().map(|()| None);
    };
    let space = search.question.space;
    let path = search.path_to(space, witness, false, |goal, state, _| Ok((goal.test)(state)))?;
    search.question.meter.stats.depth = path.len();
    Ok(Some(path))
}

pub(super) fn census<S: StateSpace, V: VisitedSet<S>>(
    mut question: Question<S, V>,
    options: BfsOptions,
    workers: impl Workers<S, V, NoGoal>,
) -> Result<Census> {
    let mut sizes = LayerSizes(List::new(&question.meter.budget));
    let frontier = &mut Frontier::new(question.reborrow());
    let mut search =
        LayeredBfs { question: question.reborrow(), options, frontier, goal: NoGoal, workers };
    let is_truncated = search.run(AtMaxDepth::LookPast, &mut sizes)?;
    let mut census = Census::new(sizes.0.into_vec(), search.question.set.is_exact(), is_truncated);
    census.skips_dominated = search.question.set.skips_dominated();
    Ok(census)
}

pub(super) fn reachable<S: StateSpace, V: VisitedSet<S>>(
    mut question: Question<S, V>,
    options: BfsOptions,
    workers: impl Workers<S, V, NoGoal>,
) -> Result<Vec<S::State>> {
    lists_all(question.set)?;
    let mut all = AllStates(List::new(&question.meter.budget));
    let frontier = &mut Frontier::new(question.reborrow());
    frontier.layer.keep = true;
    let mut search =
        LayeredBfs { question: question.reborrow(), options, frontier, goal: NoGoal, workers };
    search.run(AtMaxDepth::Stop, &mut all)?;
    search.conclusive().map(|()| all.0.into_vec())
}

/// A frontier, with all that it takes to move it on.
pub(super) struct LayeredBfs<'a, S: StateSpace, V, G, W> {
    pub(super) question: Question<'a, S, V>,
    pub(super) options: BfsOptions,
    pub(super) frontier: &'a mut Frontier<S::State>,
    pub(super) goal: G,
    pub(super) workers: W,
}

impl<S: StateSpace, V: VisitedSet<S>, G: Goal<S>, W: Workers<S, V, G>> LayeredBfs<'_, S, V, G, W> {
    /// Searches until the goal is satisfied or no state is left, and shows `log` each layer after
    /// expanding it, or on reaching it at `max_depth`. It tells whether it has seen a state beyond that.
    #[inline(always)]
    pub(super) fn run(
        &mut self,
        at_max_depth: AtMaxDepth,
        log: &mut impl LayerLog<S::State>,
    ) -> Result<bool> {
        let mut is_truncated = false;
        let outcome = found(self.begin().and_then(
            #[inline(always)]
            |()| {
                while !is_truncated && self.frontier.advance(self.question.meter) {
                    let is_last = self.is_at_max_depth();
                    if is_last {
                        let Question { space, meter, .. } = self.question.reborrow();
                        self.goal.last_layer(space, &self.frontier.layer, meter)?;
                        log.layer(&mut self.frontier.layer.states, self.question.meter)?;
                    }
                    if is_last && at_max_depth == AtMaxDepth::Stop {
                        break;
                    }
                    self.aim_window();
                    is_truncated = self.expand_layer(is_last)?;
                    if !is_last {
                        self.forget_old_layers()?;
                        log.layer(&mut self.frontier.layer.states, self.question.meter)?;
                        if const { fits_window::<S::State>() } {
                            log.inner_layers(&self.frontier.next.window)?;
                        }
                    }
                }
                Ok(())
            },
        ));
        let Question { set, meter, .. } = self.question.reborrow();
        if self.frontier.next.states.len() > 0 {
            meter.stats.depth = self.frontier.next.depth;
        }
        let fits = meter.release_set(set);
        meter.stats.missed_estimate += self.workers.held(set).missed;
        outcome?.map_or(fits, Ok)?;
        self.compare_copies(at_max_depth).map(|()| is_truncated)
    }

    /// Tells the window of the current layer, and how far it may go on from there.
    ///
    /// It stops short of `max_depth`, since every layer has a state. The trail must have room for all that it expands,
    /// so that no limit can come between a witness and the record of its ancestors.
    #[inline(always)]
    pub(super) fn aim_window(&mut self) {
        if const { !fits_window::<S::State>() } {
            return;
        }
        let Frontier { layer, next, .. } = self.frontier;
        let depth = next.depth - 1;
        let mut reach = WINDOW_LEN.min(self.options.max_depth - depth);
        if self.options.forget || layer.states.len() > WINDOW_LEN {
            reach = 0;
        } else if G::NEEDS_TRAIL {
            reach = reach.min(next.trail.room(layer.first));
        }
        let widest = if self.question.set.batch_size() > 1 { NARROW - 1 } else { WINDOW_LEN };
        next.window.begin_layer(LoadedLayer { depth, end: next.first, reach, widest });
    }

    /// If the layer `is_last` and so must add no state, this tells whether it tried to.
    #[inline(always)]
    fn expand_layer(&mut self, is_last: bool) -> Result<bool, Halt> {
        let Self { question, frontier: Frontier { layer, next, .. }, goal, workers, .. } = self;
        let Question { space, set, meter, .. } = question.reborrow();
        meter.meets_new_state(
            is_last,
            #[inline(always)]
            |meter| workers.expand(Expander { space, set, goal, next, meter }, layer),
        )
    }

    #[inline(always)]
    pub(super) fn expander(&mut self) -> (Expander<'_, S, V, G>, &mut CurrentLayer<S::State>) {
        let Self { question, frontier: Frontier { layer, next, .. }, goal, .. } = self;
        let Question { space, set, meter, .. } = question.reborrow();
        (Expander { space, set, goal, next, meter }, layer)
    }

    /// Empties the set, and makes the starts the next layer.
    #[inline(never)]
    pub(super) fn begin(&mut self) -> Flow {
        let Question { space, starts, .. } = self.question;
        if self.options.forget {
            let keeps_all = self.question.set.is_exact() && !self.question.set.skips_dominated();
            self.frontier.forgetter = Some(Forgetter::new(keeps_all)?);
            self.frontier.layer.keep = true;
        }
        self.question.meter.reset_set(space, self.question.set)?;
        starts.each(space, |start| self.expander().0.offer(start, 0))?;
        if self.frontier.next.states.len() == 0 {
            Err(Error::start_refused().into())
        } else {
            Ok(())
        }
    }

    #[inline(always)]
    pub(super) fn is_at_max_depth(&self) -> bool {
        self.frontier.next.depth > self.options.max_depth
    }

    /// To be called when the layer has been expanded.
    #[inline(always)]
    pub(super) fn forget_old_layers(&mut self) -> Result<()> {
        let Frontier { layer, next, forgetter: Some(forgetter), .. } = self.frontier else {
            return Ok(());
        };
        let set_bytes =
            self.question.set.memory_bytes() + self.workers.held(self.question.set).bytes;
        if forgetter.is_due(layer, next.depth - 1, &next.states, set_bytes)? {
            self.workers.refill(self.question.reborrow(), [&layer.states, &next.states])?;
        }
        Ok(())
    }

    /// Makes sure, once the search is over, that the states of compressed layers behave as the real ones do.
    #[inline(always)]
    pub(super) fn compare_copies(&mut self, at_max_depth: AtMaxDepth) -> Result<()> {
        if const { !matches!(storage::<S, V>(), Storage::MaybeCompressed) } {
            return Ok(());
        }
        let is_last_expanded = at_max_depth == AtMaxDepth::LookPast && self.is_at_max_depth();
        let Question { space, set, starts, meter } = self.question.reborrow();
        let Some(mut codec) = set.built_in().layer_codec() else { return Ok(()) };
        let depth = self.frontier.next.depth.min(self.options.max_depth);
        let extent = Extent { states: meter.stats.states, depth, is_last_expanded };
        let originals = Originals { space, starts, copying: Copying::Serde };
        self.goal.compare_copies(originals, extent, &mut codec.copy_of, meter)
    }

    /// Whether a search that has run out of states has really seen them all.
    pub(super) fn conclusive(&self) -> Result<()> {
        let missed = self.question.meter.stats.missed_estimate;
        if self.question.set.is_exact() { Ok(()) } else { Err(Error::inconclusive(missed)) }
    }

    /// A shortest path to `witness`, once the search is over, by the moves that `replayed` gives. Any state that passes `is_as_good` may
    /// stand in for it. See [`Replay::expects_failure`].
    #[inline(never)]
    pub(super) fn path_to(
        &mut self,
        replayed: &impl StateSpace<State = S::State, Action = S::Action>,
        witness: Witness<S::State>,
        expects_failure: bool,
        is_as_good: impl Fn(&mut G, &S::State, &mut Meter) -> Result<bool>,
    ) -> Result<Path<S::State, S::Action>> {
        let Self { question, frontier, goal, workers, .. } = self;
        let Question { space, set, starts, meter } = question.reborrow();
        frontier.layer.states.clear();
        frontier.next.states.clear();
        let mut replay = Replay::new(replayed, starts, &frontier.next.trail, witness, meter)?;
        replay.expects_failure = expects_failure;
        if let Some(path) = replay.follow_tags(meter)? {
            return Ok(path);
        }
        workers.dismiss();
        let path = replay.search_again(
            space,
            set,
            &mut |state, meter| is_as_good(goal, state, meter),
            meter,
        );
        meter.release_set(set).and(path)
    }
}

/// Expands states into the next layer.
pub(super) struct Expander<'a, S: StateSpace, V, G> {
    pub(super) space: &'a S,
    pub(super) set: &'a mut V,
    pub(super) goal: &'a mut G,
    pub(super) next: &'a mut NextLayer<S::State>,
    pub(super) meter: &'a mut Meter<'a>,
}

impl<S: StateSpace, V: VisitedSet<S>, G: Goal<S>> Expander<'_, S, V, G> {
    /// Hot loops pass this to the calls that they make. Their own expander then never has its address
    /// taken, so it can stay in registers.
    #[inline(always)]
    fn reborrow(&mut self) -> Expander<'_, S, V, G> {
        let Self { space, set, goal, next, meter } = self;
        Expander { space, set, goal, next, meter: &mut **meter }
    }

    /// Whether the set would like the successors of so many states in batches.
    #[inline(always)]
    pub(super) fn wants_batches(&self, states: usize) -> bool {
        size_of::<S::State>() > 0 && states >= NARROW && self.set.batch_size() > 1
    }

    /// Expands `states`, which are numbered from `first`.
    #[inline(always)]
    pub(super) fn expand(&mut self, states: &[S::State], first: u64) -> Flow {
        if self.wants_batches(states.len()) {
            self.reborrow().expand_in_batches(states, first)
        } else if const { fits_window::<S::State>() } {
            self.expand_in_window(states, first)
        } else {
            self.reborrow().expand_directly(states, first)
        }
    }

    #[inline(always)]
    pub(super) fn expand_directly(self, states: &[S::State], first: u64) -> Flow {
        self.each_successor(
            states,
            first,
            #[inline(always)]
            |mut expander, next, parent| expander.offer(next, parent),
        )
    }

    #[inline(always)]
    fn expand_in_window(&mut self, states: &[S::State], first: u64) -> Flow {
        let Self { space, set, goal, next, meter } = self;
        for (states, first) in states.chunks(WINDOW_LEN).zip((first..).step_by(WINDOW_LEN)) {
            next.window.load(states, first, meter)?;
            let outcome = next.window.expand_all(*space, *set, *goal, meter);
            if const { G::NEEDS_TRAIL } {
                next.window.write_trail(&mut next.trail)?;
            }
            next.unload_window()?;
            outcome?;
        }
        Ok(())
    }

    /// Calls `visit` with each successor of `states`, and the number of its parent.
    #[inline(always)]
    fn each_successor(
        self,
        states: &[S::State],
        first: u64,
        mut visit: impl FnMut(Expander<S, V, G>, S::State, u64) -> Flow,
    ) -> Flow {
        let Self { space, set, goal, next, meter } = self;
        for (state, number) in states.iter().zip(first..) {
            if is_beaten(set, number, next.first) {
                meter.tick()?;
                continue;
            }
            meter.count_expansion()?;
            goal.expand(
                space,
                state,
                number,
                meter,
                #[inline(always)]
                |goal, meter, successor| {
                    visit(Expander { space, set, goal, next, meter }, successor, number)
                },
            )?;
        }
        Ok(())
    }

    /// Keeps a successor unless the set knows it.
    #[inline(always)]
    fn offer(&mut self, state: S::State, parent: u64) -> Flow {
        if self.set.insert(self.space, &state)? { self.admit(state, parent) } else { Ok(()) }
    }

    /// Keeps a state that the set has called new.
    #[inline(always)]
    fn admit(&mut self, state: S::State, parent: u64) -> Flow {
        self.meter.count_state_in(self.set)?;
        self.goal.new_state(&state, parent)?;
        if const { G::NEEDS_TRAIL } {
            self.next.trail.push(parent, &state)?;
        }
        Ok(self.next.states.push(state)?)
    }

    #[inline(never)]
    pub(super) fn expand_in_batches(mut self, states: &[S::State], first: u64) -> Flow {
        if self.next.is_new.is_empty() {
            let most = (MAX_BATCH_BYTES / (size_of::<S::State>() + 9)).max(1);
            self.next.make_batch(self.set.batch_size().min(most), self.meter)?;
        }
        let outcome = self.reborrow().each_successor(
            states,
            first,
            #[inline(always)]
            |Expander { space, set, goal, next, meter }, successor, parent| {
                if const { G::NEEDS_TRAIL } {
                    next.parents.push(parent)?;
                }
                next.batch.push_owning(successor, owned_bytes)?;
                if next.batch.len() < next.batch.capacity() && !next.batch.is_heavy() {
                    return Ok(());
                }
                Self::flush(space, set, goal, next, meter)
            },
        );
        // Even after a limit: the goal may be among the successors that were within it.
        Self::flush(self.space, self.set, self.goal, self.next, self.meter).and(outcome)
    }

    /// Admits the new states of the batch, and empties it. The expander comes in parts, which are passed in
    /// registers. Passed whole it would be written to the stack for every successor.
    #[inline(never)]
    fn flush(
        space: &S,
        set: &mut V,
        goal: &mut G,
        next: &mut NextLayer<S::State>,
        meter: &mut Meter,
    ) -> Flow {
        let NextLayer { batch, parents, is_new, .. } = next;
        let (mut batch, mut parents, mut is_new) =
            (take(&mut **batch), take(&mut **parents), take(&mut **is_new));
        let (parent, flags) =
            (|index: usize| parents.get(index).copied().unwrap_or(0), &mut is_new[..batch.len()]);
        let mut it = Expander { space, set, goal, next, meter };
        let outcome =
            it.set.insert_batch(space, &batch, flags).map_err(Halt::from).and_then(|()| {
                if const { !needs_drop::<S::State>() } {
                    return for_each_set(
                        flags,
                        #[inline(always)]
                        |index| it.admit(batch[index].clone(), parent(index)),
                    );
                }
                let mut new = batch.drain(..).enumerate().filter(|&(index, _)| flags[index]);
                new.try_for_each(|(index, state)| it.admit(state, parent(index)))
            });
        batch.clear();
        parents.clear();
        (*next.batch, *next.parents, *next.is_new) = (batch, parents, is_new);
        outcome
    }
}

/// Who expands a layer: this thread, or many.
pub(super) trait Workers<S: StateSpace, V, G> {
    /// Puts the new successors of `layer` in the next layer.
    fn expand(&mut self, expander: Expander<S, V, G>, layer: &mut CurrentLayer<S::State>) -> Flow;

    /// Empties the set of all but the states of `layers`.
    fn refill(&mut self, question: Question<S, V>, layers: [&Layer<S::State>; 2]) -> Result<()>;

    /// Frees any part of the set that the workers have taken over.
    #[inline(always)]
    fn dismiss(&mut self) {}

    #[inline(always)]
    fn held(&self, _set: &V) -> Held {
        Held::default()
    }
}

/// The part of a set that workers have taken over.
#[derive(Default)]
pub(super) struct Held {
    pub(super) bytes: usize,
    /// How many states it has mistaken for known ones.
    pub(super) missed: f64,
}

pub(super) struct OneThread;

impl<S: StateSpace, V: VisitedSet<S>, G: Goal<S>> Workers<S, V, G> for OneThread {
    #[inline(always)]
    fn expand(
        &mut self,
        mut expander: Expander<S, V, G>,
        layer: &mut CurrentLayer<S::State>,
    ) -> Flow {
        let (mut first, mut buffer) = (layer.first, List::default());
        for index in 0..layer.states.block_count() {
            let block = layer.states.read(index, &mut buffer)?;
            expander.expand(block, first)?;
            first += block.len() as u64;
            layer.discard(index);
        }
        Ok(())
    }

    #[cold]
    fn refill(
        &mut self,
        Question { space, set, meter, .. }: Question<S, V>,
        layers: [&Layer<S::State>; 2],
    ) -> Result<()> {
        meter.reset_set(space, set)?;
        layers.iter().try_for_each(|layer| {
            layer.each_block(&mut |block| insert_all(space, set, block, meter))
        })
    }
}

/// Puts states that have been counted before back in a set.
pub(super) fn insert_all<S: StateSpace>(
    space: &S,
    set: &mut impl VisitedSet<S>,
    states: &[S::State],
    meter: &mut Meter,
) -> Result<()> {
    let mut is_new = [false; BATCH];
    for chunk in states.chunks(BATCH) {
        if chunk.len() >= NARROW {
            meter.tend_set(set)?;
        }
        set.insert_batch(space, chunk, &mut is_new[..chunk.len()])?;
    }
    Ok(())
}
