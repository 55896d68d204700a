//! Breadth-first search one state at a time.

use core::hash::Hash;
use core::mem::replace;
use core::ops::Deref;

use super::engine::Bfs;
use super::frontier::Frontier;
use super::goal::{Flow, Goal};
use super::layered::{AtMaxDepth, BfsOptions, LayeredBfs, OneThread};
use super::numbered::NumberedBfs;
use super::window::{WINDOW_LEN, fits_window};
use crate::engine::question::{Halt, Meter, Question, Visit, Walk, found, into_visits, metered};
use crate::error::{Error, Result};
use crate::space::StateSpace;
use crate::stats::Stats;
use crate::store::{Budget, List, Node, owned_bytes};
use crate::visited::{VisitedSet, WholeKeying, is_hashed};

/// How many states a large search expands at a time, so that it can use batches.
const AHEAD: usize = 256;

/// A search of more states than this is large, even if its set is not.
const LARGE: u64 = 1 << 16;

into_visits! {
    impl<'s, S, V, P, D> for Bfs<'s, S, V, P, D>
    where { S: StateSpace, V: VisitedSet<S>, P: FnMut(&Stats), D: Deref<Target = S> }
    yields Visit<S::State>
}

/// States are expanded only when all that have been found have been yielded. Only one of the two loops is used.
#[expect(missing_debug_implementations, reason = "users cannot name it")]
pub struct BfsCursor<T, A> {
    /// `None` until the search has begun.
    numbered: Option<NumberedCursor<T, A>>,
    layered: LayeredCursor<T>,
}

struct NumberedCursor<T, A> {
    bfs: NumberedBfs<T, A, ()>,
    yielded: Node,
    /// Held back until the states found before it have been yielded.
    error: Option<Error>,
}

pub(super) struct LayeredCursor<T> {
    frontier: Frontier<T>,
    has_begun: bool,
    reader: LayerReader<T>,
    /// States that were found outside the window and have not been yielded, the first last.
    unyielded: List<T>,
    stage: Stage,
}

enum Stage {
    Searching,
    /// The error is held back until the states found before it have been yielded.
    Failed(Error),
    Over,
}

/// The next state of the current layer to expand.
struct LayerReader<T> {
    block: usize,
    offset: usize,
    /// How many states of the layer came before.
    done: usize,
    buffer: List<T>,
}

impl<T, A> Default for BfsCursor<T, A> {
    fn default() -> Self {
        let reader = LayerReader { block: 0, offset: 0, done: 0, buffer: List::default() };
        let layered = LayeredCursor {
            frontier: Frontier::with_codec(None, Budget::UNCOUNTED),
            has_begun: false,
            reader,
            unyielded: List::default(),
            stage: Stage::Searching,
        };
        Self { numbered: None, layered }
    }
}

/// Copies each new state.
struct Collect<'a, T>(&'a mut List<T>);

impl<T: Clone + Hash, S: StateSpace<State = T>> Goal<S> for Collect<'_, T> {
    const NEEDS_TRAIL: bool = false;

    #[inline(always)]
    fn new_state(&mut self, state: &T, _: u64) -> Flow {
        Ok(self.0.push_owning(state.clone(), owned_bytes)?)
    }
}

impl<S: StateSpace, V: VisitedSet<S>> LayeredBfs<'_, S, V, Collect<'_, S::State>, OneThread> {
    /// Expands states until one has a new successor, or halts when none is left. If it comes to states that are for the
    /// window it only loads them.
    #[inline]
    fn expand_lazily(&mut self, reader: &mut LayerReader<S::State>) -> Flow {
        let mut is_loaded = false;
        while self.goal.0.is_empty() && !is_loaded {
            let (expander, layer) = self.expander();
            if reader.done == layer.states.len() {
                if reader.done > 0 {
                    self.forget_old_layers()?;
                }
                if !self.frontier.advance(self.question.meter) || self.is_at_max_depth() {
                    self.question.meter.stats.missed_estimate = self.question.set.missed_estimate();
                    self.compare_copies(AtMaxDepth::Stop)?;
                    self.conclusive()?;
                    return Err(Halt::Found(()));
                }
                self.aim_window();
                (reader.block, reader.offset, reader.done) = (0, 0, 0);
                continue;
            }
            let block = match reader.offset {
                0 => layer.states.read(reader.block, &mut reader.buffer)?,
                _ => &layer.states.read_again(reader.block, &reader.buffer)[reader.offset..],
            };
            let (first, mut count) = (layer.first + reader.done as u64, block.len().min(AHEAD));
            if expander.wants_batches(count) {
                expander.expand_in_batches(&block[..count], first)?;
            } else if const { !fits_window::<S::State>() } {
                count = count.min(1);
                expander.expand_directly(&block[..count], first)?;
            } else if count > 0 {
                count = count.min(WINDOW_LEN);
                expander.next.window.load(&block[..count], first, expander.meter)?;
                is_loaded = true;
            }
            (reader.offset, reader.done) = (reader.offset + count, reader.done + count);
            if count == block.len() {
                layer.discard(reader.block);
                (reader.block, reader.offset) = (reader.block + 1, 0);
            }
        }
        Ok(())
    }
}

impl<T: Clone + Eq + Hash> LayeredCursor<T> {
    /// Finds more states and gives the first, once all before have been [taken](Self::take_found).
    #[inline(always)]
    pub(super) fn next<S: StateSpace<State = T>>(
        &mut self,
        mut question: Question<S, impl VisitedSet<S>>,
        options: BfsOptions,
    ) -> Result<Option<T>> {
        loop {
            let window = &mut self.frontier.next.window;
            if const { fits_window::<T>() } && window.has_next(question.meter) {
                let Question { space, set, meter, .. } = question.reborrow();
                let runs_ahead = meter.stats.states > LARGE;
                let expanded = meter.step_with(
                    set,
                    #[inline(always)]
                    |set, meter| window.expand_lazily(runs_ahead, space, set, meter),
                );
                if let Err(error) = expanded {
                    window.close();
                    self.stage = Stage::Failed(error);
                }
            } else if let Stage::Searching = self.stage {
                self.stage = match self.find_more(question.reborrow(), options) {
                    Ok(None) => Stage::Searching,
                    Ok(Some(())) => Stage::Over,
                    Err(error) => Stage::Failed(error),
                };
            } else {
                return match core::mem::replace(&mut self.stage, Stage::Over) {
                    Stage::Failed(error) => Err(error),
                    _ => Ok(None),
                };
            }
            if let Some(state) = self.take_found(question.meter) {
                return Ok(Some(state));
            }
        }
    }

    #[inline(always)]
    fn take_found(&mut self, meter: &mut Meter) -> Option<T> {
        let window = &mut self.frontier.next.window;
        if const { fits_window::<T>() }
            && let Some(state) = window.take_new()
        {
            meter.stats.depth = window.next_depth();
            return Some(state);
        }
        self.unyielded.pop()
    }

    /// Finds some states to yield, which are the starts at first, or else loads the window. It gives `Some` if no state is left.
    #[inline(never)]
    fn find_more<S: StateSpace<State = T>>(
        &mut self,
        mut question: Question<S, impl VisitedSet<S>>,
        options: BfsOptions,
    ) -> Result<Option<()>> {
        let Self { frontier, has_begun, reader, unyielded, .. } = self;
        if !*has_begun {
            *unyielded = List::new(&question.meter.budget);
            *frontier = Frontier::new(question.reborrow());
        }
        if const { fits_window::<T>() } {
            frontier.next.unload_window()?;
            frontier.next.window.clear();
        }
        let Question { space, set, starts, meter } = question;
        let outcome = meter.step_with(set, |set, meter| {
            let (question, goal) = (Question { space, set, starts, meter }, Collect(unyielded));
            let mut search = LayeredBfs { question, options, frontier, goal, workers: OneThread };
            found(match replace(has_begun, true) {
                true => search.expand_lazily(reader),
                false => search.begin(),
            })
        });
        if !unyielded.is_empty() {
            meter.stats.depth = frontier.next.depth;
            unyielded.reverse();
        }
        outcome
    }
}

impl<T: Clone + Eq + Hash, A: Clone> NumberedCursor<T, A> {
    fn new<S: StateSpace<State = T, Action = A>>(
        mut question: Question<S, impl WholeKeying<S>>,
    ) -> Result<Self> {
        let mut bfs = NumberedBfs::new(question.reborrow())?;
        let error = bfs.seed(question, |_| false).err();
        Ok(Self { bfs, yielded: 0, error })
    }

    /// Finds more states and gives the first, once all before have been [taken](Self::take_found).
    #[inline(always)]
    fn next<S: StateSpace<State = T, Action = A>>(
        &mut self,
        mut question: Question<S, impl WholeKeying<S>>,
        max_depth: usize,
    ) -> Result<Option<T>> {
        loop {
            let Self { bfs, error, .. } = self;
            if error.is_some() || bfs.layer.is_empty() || bfs.depth == max_depth {
                return error.take().map_or(Ok(None), Err);
            }
            let most = if bfs.tree.nodes.is_large(false) { AHEAD as Node } else { 1 };
            if let Err(failure) = bfs.expand(question.reborrow(), most, &mut |_, _| Ok(())) {
                *error = Some(failure);
            }
            if let Some(state) = self.take_found() {
                return Ok(Some(state));
            }
        }
    }

    #[inline(always)]
    fn take_found(&mut self) -> Option<T> {
        let record = self.bfs.tree.nodes.records().get(self.yielded as usize)?;
        self.yielded += 1;
        Some(record.item.clone())
    }
}

impl<S: StateSpace, V: VisitedSet<S>, P: FnMut(&Stats), D: Deref<Target = S>> Walk
    for Bfs<'_, S, V, P, D>
{
    type Item = Visit<S::State>;
    type Cursor = BfsCursor<S::State, S::Action>;

    metered!();

    fn begin(&mut self, _: &mut Self::Cursor) -> Result<()> {
        self.control.parts().1.begin(None)
    }

    #[inline(always)]
    fn take_found(&mut self, cursor: &mut Self::Cursor) -> Option<Self::Item> {
        let meter = self.control.parts().1;
        let state = match &mut cursor.numbered {
            Some(numbered) if const { is_hashed::<S, V>() } => numbered.take_found(),
            _ => cursor.layered.take_found(meter),
        };
        Some(Visit::unweighted(state?, meter.stats.depth))
    }

    #[inline]
    fn advance(&mut self, cursor: &mut Self::Cursor) -> Result<Option<Self::Item>> {
        let (options, (starts, meter)) = (self.options, self.control.parts());
        let question = Question { space: &*self.space, set: &mut self.set, starts, meter };
        let state = if const { !is_hashed::<S, V>() } {
            cursor.layered.next(question, options)?
        } else if let Some(forgetful) = &self.forgetful {
            (forgetful.next)(&mut cursor.layered, question, options)?
        } else if let Some(numbered) = &mut cursor.numbered {
            numbered.next(question.hashed(), options.max_depth)?
        } else {
            let begun = cursor.numbered.insert(NumberedCursor::new(question.hashed())?);
            begun.take_found().map(Ok).or_else(|| begun.error.take().map(Err)).transpose()?
        };
        // All the states that wait to be yielded are in the deepest layer.
        Ok(state.map(|state| Visit::unweighted(state, self.control.meter.stats.depth)))
    }
}
