//! Breadth-first search one state at a time.

use alloc::vec::Vec;

use super::engine::Bfs;
use super::frontier::Frontier;
use super::goal::{Flow, Goal};
use super::search::BfsSearch;
use super::workers::OneThread;
use crate::answer::Visit;
use crate::engine::support::halt::found;
use crate::engine::support::visits::{Walk, into_visits};
use crate::error::{Error, Result};
use crate::space::StateSpace;
use crate::stats::Stats;
use crate::store::Budget;
use crate::visited::VisitedSet;

into_visits! {
    impl<'s, S, V, P> for Bfs<'s, S, V, P>
    where { S: StateSpace, V: VisitedSet<S>, P: FnMut(&Stats) }
    yields Visit<S::State>
}

/// A state is expanded only when all that have been found have been yielded.
#[expect(missing_debug_implementations, reason = "users cannot name it")]
pub struct BfsCursor<T> {
    frontier: Frontier<T>,
    reader: Reader<T>,
    /// The states that the last expansion found and that have not been yielded, the first last.
    unyielded: Vec<T>,
    /// Held back until the states found before it have been yielded.
    error: Option<Error>,
}

/// The next state of the current layer to expand.
struct Reader<T> {
    block: usize,
    offset: usize,
    /// How many states of the layer came before.
    done: u64,
    buffer: Vec<T>,
}

impl<T> Default for Reader<T> {
    fn default() -> Self {
        Self { block: 0, offset: 0, done: 0, buffer: Vec::new() }
    }
}

impl<T> Default for BfsCursor<T> {
    fn default() -> Self {
        let (reader, unyielded, error) = Default::default();
        Self { frontier: Frontier::new(None), reader, unyielded, error }
    }
}

/// Copies each new state.
struct Collect<'a, T>(&'a mut Vec<T>);

impl<T: Clone> Goal<T> for Collect<'_, T> {
    #[inline(always)]
    fn needs_trail(&self) -> bool {
        false
    }

    #[inline(always)]
    fn new_state(&mut self, state: &T, _: u64, budget: &mut Budget) -> Flow {
        Ok(budget.push(self.0, state.clone())?)
    }
}

impl<S: StateSpace, V: VisitedSet<S>> BfsSearch<'_, S, V, Collect<'_, S::State>, OneThread> {
    /// Expands states until one has a new successor or none is left.
    #[inline]
    fn expand_lazily(&mut self, reader: &mut Reader<S::State>) -> Flow {
        while self.goal.0.is_empty() {
            let (mut expander, layer, _) = self.expander();
            if reader.done == layer.states.len() as u64 {
                if reader.done > 0 {
                    self.forget_old_layers()?;
                }
                if !self.frontier.advance(self.meter) || self.is_at_max_depth() {
                    break;
                }
                *reader = Reader::default();
                continue;
            }
            let block = match reader.offset {
                0 => layer.states.read(reader.block, &mut reader.buffer)?,
                _ => layer.states.read_again(reader.block, &reader.buffer),
            };
            if let Some(state) = block.get(reader.offset..=reader.offset) {
                expander.expand_one_by_one(state, 0)?;
                (reader.offset, reader.done) = (reader.offset + 1, reader.done + 1);
            } else {
                (reader.block, reader.offset) = (reader.block + 1, 0);
            }
        }
        Ok(())
    }
}

impl<S: StateSpace, V: VisitedSet<S>, P: FnMut(&Stats)> Bfs<'_, S, V, P> {
    /// Does some work on the search in `cursor`. The set is on the budget only meanwhile, so that
    /// nothing is left to do if the iterator is dropped.
    #[inline]
    fn work_on(
        &mut self,
        BfsCursor { frontier, reader, unyielded, error }: &mut BfsCursor<S::State>,
        work: impl FnOnce(
            &mut BfsSearch<S, V, Collect<S::State>, OneThread>,
            &mut Reader<S::State>,
        ) -> Flow,
    ) {
        let (space, set, options) = (self.space, &mut self.set, self.options);
        let ((starts, meter), goal, workers) =
            (self.control.parts(), Collect(unyielded), OneThread);
        let mut search = BfsSearch { space, starts, set, meter, options, frontier, goal, workers };
        let outcome = found(work(&mut search, reader));
        *error = outcome.and(search.meter.release_set(search.set)).err();
        unyielded.reverse();
    }
}

impl<S: StateSpace, V: VisitedSet<S>, P: FnMut(&Stats)> Walk for Bfs<'_, S, V, P> {
    type Item = Visit<S::State>;
    type Cursor = BfsCursor<S::State>;

    fn begin(&mut self, cursor: &mut Self::Cursor) -> Result<()> {
        self.control.parts().1.begin()?;
        cursor.frontier = Frontier::new(self.set.layer_codec());
        self.work_on(cursor, |search, _| search.begin());
        Ok(())
    }

    #[inline]
    fn advance(&mut self, cursor: &mut Self::Cursor) -> Result<Option<Self::Item>> {
        if cursor.unyielded.is_empty() && cursor.error.is_none() {
            self.work_on(cursor, |search, reader| {
                search.meter.track_set(search.set)?;
                search.expand_lazily(reader)?;
                if search.goal.0.is_empty() {
                    search.meter.stats.missed_estimate = search.set.missed_estimate();
                    search.conclusive()?;
                }
                Ok(())
            });
        }
        let Some(state) = cursor.unyielded.pop() else {
            return cursor.error.take().map_or(Ok(None), Err);
        };
        self.control.meter.stats.depth = cursor.frontier.next_depth;
        Ok(Some(Visit::unweighted(state, cursor.frontier.next_depth)))
    }

    fn end(&mut self) -> Result<()> {
        self.control.parts().1.end();
        Ok(())
    }

    fn work(&self) -> Stats {
        self.stats()
    }
}
