//! Breadth-first search one state at a time.

use core::hash::Hash;
use core::ops::Deref;

use super::engine::Bfs;
use super::goal::{Flow, Goal};
use super::layered::{AtMaxDepth, BfsOptions, Frontier, LayeredBfs, OneThread};
use super::numbered::NumberedBfs;
use crate::engine::question::{Question, Visit, Walk, found, into_visits, metered};
use crate::error::{Error, Result};
use crate::space::StateSpace;
use crate::stats::Stats;
use crate::store::{List, Node, owned_bytes};
use crate::visited::{VisitedSet, WholeKeying, is_hashed};

/// How many states a large search expands at a time, so that it can use batches.
const AHEAD: usize = 256;

into_visits! {
    impl<'s, S, V, P, D> for Bfs<'s, S, V, P, D>
    where { S: StateSpace, V: VisitedSet<S>, P: FnMut(&Stats), D: Deref<Target = S> }
    yields Visit<S::State>
}

/// States are expanded only when all that have been found have been yielded.
#[expect(missing_debug_implementations, reason = "users cannot name it")]
pub struct BfsCursor<T, A> {
    /// Only one of the two loops is used.
    numbered: Option<NumberedCursor<T, A>>,
    layered: LayeredCursor<T>,
    /// Held back until the states found before it have been yielded.
    error: Option<Error>,
}

struct NumberedCursor<T, A> {
    bfs: NumberedBfs<T, A, ()>,
    yielded: Node,
}

pub(super) struct LayeredCursor<T> {
    /// `None` until the search has begun.
    frontier: Option<Frontier<T>>,
    reader: LayerReader<T>,
    /// The states that were found last and have not been yielded, the first last.
    unyielded: List<T>,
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
        let layered = LayeredCursor { frontier: None, reader, unyielded: List::default() };
        Self { numbered: None, layered, error: None }
    }
}

/// Copies each new state.
struct Collect<'a, T>(&'a mut List<T>);

impl<T: Clone + Hash> Goal<T> for Collect<'_, T> {
    const NEEDS_TRAIL: bool = false;

    #[inline(always)]
    fn new_state(&mut self, state: &T, _: u64) -> Flow {
        Ok(self.0.push_owning(state.clone(), owned_bytes)?)
    }
}

impl<S: StateSpace, V: VisitedSet<S>> LayeredBfs<'_, S, V, Collect<'_, S::State>, OneThread> {
    /// Expands states until one has a new successor or none is left.
    #[inline]
    fn expand_lazily(&mut self, reader: &mut LayerReader<S::State>) -> Flow {
        self.question.meter.track_set(self.question.set)?;
        while self.goal.0.is_empty() {
            let (mut expander, layer) = self.expander();
            if reader.done == layer.states.len() {
                if reader.done > 0 {
                    self.forget_old_layers()?;
                }
                if !self.frontier.advance(self.question.meter) || self.is_at_max_depth() {
                    self.question.meter.stats.missed_estimate = self.question.set.missed_estimate();
                    self.compare_copies(AtMaxDepth::Stop)?;
                    return Ok(self.conclusive()?);
                }
                (reader.block, reader.offset, reader.done) = (0, 0, 0);
                continue;
            }
            let block = match reader.offset {
                0 => layer.states.read(reader.block, &mut reader.buffer)?,
                _ => &layer.states.read_again(reader.block, &reader.buffer)[reader.offset..],
            };
            let count = block.len().min(if expander.set.batch_size() > 1 { AHEAD } else { 1 });
            expander.expand(&block[..count], layer.first + reader.done as u64)?;
            (reader.offset, reader.done) = (reader.offset + count, reader.done + count);
            if count == block.len() {
                layer.discard(reader.block);
                (reader.block, reader.offset) = (reader.block + 1, 0);
            }
        }
        Ok(())
    }
}

/// Has the layered loop find some states to yield, which are the starts at first. A set of the user's is on
/// the budget only meanwhile, so that nothing is left to do if the iterator is dropped.
#[inline]
pub(super) fn find_more<S: StateSpace, V: VisitedSet<S>>(
    mut question: Question<S, V>,
    options: BfsOptions,
    LayeredCursor { frontier, reader, unyielded }: &mut LayeredCursor<S::State>,
) -> Result<()> {
    let has_begun = frontier.is_some();
    let frontier = frontier.get_or_insert_with(|| {
        *unyielded = List::new(&question.meter.budget);
        Frontier::new(question.reborrow())
    });
    let (goal, workers) = (Collect(unyielded), OneThread);
    let mut search = LayeredBfs { question: question.reborrow(), options, frontier, goal, workers };
    let outcome = found(if has_begun { search.expand_lazily(reader) } else { search.begin() });
    let fits = question.meter.release_set(question.set);
    if !unyielded.is_empty() {
        question.meter.stats.depth = frontier.next_depth;
        unyielded.reverse();
    }
    outcome.and(fits)
}

impl<T: Clone + Eq + Hash, A: Clone> BfsCursor<T, A> {
    /// The next state by the numbered loop.
    #[inline(always)]
    fn next_numbered<S: StateSpace<State = T, Action = A>>(
        &mut self,
        mut question: Question<S, impl WholeKeying<S>>,
        max_depth: usize,
    ) -> Result<Option<T>> {
        let NumberedCursor { bfs, yielded } = match &mut self.numbered {
            Some(begun) => begun,
            None => {
                let bfs = NumberedBfs::new(question.reborrow())?;
                let begun = self.numbered.insert(NumberedCursor { bfs, yielded: 0 });
                self.error = begun.bfs.seed(question.reborrow(), |_| false).err();
                begun
            }
        };
        while *yielded as usize == bfs.tree.nodes.len() {
            if self.error.is_some() || bfs.layer.is_empty() || bfs.depth == max_depth {
                return Ok(None);
            }
            let most = if bfs.tree.nodes.is_large(false) { AHEAD } else { 1 };
            if let Err(error) = bfs.expand(question.reborrow(), most, &mut |_, _| Ok(())) {
                self.error = Some(error);
            }
        }
        *yielded += 1;
        Ok(Some(bfs.tree.nodes[*yielded - 1].item.clone()))
    }

    /// The next state by the layered loop, which `find_more` runs.
    #[inline(always)]
    fn next_layered(
        &mut self,
        find_more: impl FnOnce(&mut LayeredCursor<T>) -> Result<()>,
    ) -> Option<T> {
        if self.layered.unyielded.is_empty() && self.error.is_none() {
            self.error = find_more(&mut self.layered).err();
        }
        self.layered.unyielded.pop()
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

    #[inline]
    fn advance(&mut self, cursor: &mut Self::Cursor) -> Result<Option<Self::Item>> {
        let (options, (starts, meter)) = (self.options, self.control.parts());
        let question = Question { space: &*self.space, set: &mut self.set, starts, meter };
        let state = if const { !is_hashed::<S, V>() } {
            cursor.next_layered(|layered| find_more(question, options, layered))
        } else if let Some(forgetful) = &self.forgetful {
            cursor.next_layered(|layered| (forgetful.find_more)(question, options, layered))
        } else {
            cursor.next_numbered(question.hashed(), options.max_depth)?
        };
        // All the states that wait to be yielded are in the deepest layer.
        match state {
            Some(state) => Ok(Some(Visit::unweighted(state, self.control.meter.stats.depth))),
            None => cursor.error.take().map_or(Ok(None), Err),
        }
    }
}
