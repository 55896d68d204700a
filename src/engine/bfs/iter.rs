//! Breadth-first search one state at a time.

use core::hash::Hash;

use super::engine::{Bfs, is_dear_to_copy, numbering};
use super::goal::{Flow, Goal};
use super::layered::{Frontier, LayeredBfs, OneThread};
use super::numbered::NumberedBfs;
use crate::answer::Visit;
use crate::engine::support::halt::found;
use crate::engine::support::visits::{Walk, into_visits};
use crate::error::{Error, Result};
use crate::space::StateSpace;
use crate::stats::Stats;
use crate::store::{Budget, List, Node, owned_bytes};
use crate::visited::VisitedSet;

/// How many states a large search expands at a time, so that it can use batches.
const AHEAD: usize = 256;

into_visits! {
    impl<'s, S, V, P> for Bfs<'s, S, V, P>
    where { S: StateSpace, V: VisitedSet<S>, P: FnMut(&Stats) }
    yields Visit<S::State>
}

/// States are expanded only when all that have been found have been yielded.
#[expect(missing_debug_implementations, reason = "users cannot name it")]
pub struct BfsCursor<T, A> {
    /// One of the two loops, once it has begun. The numbered one has yielded this many nodes.
    numbered: Option<(NumberedBfs<T, A, ()>, Node)>,
    layered: Option<(Frontier<T>, Reader<T>)>,
    /// The states that the layered loop last found and that have not been yielded, the first last.
    unyielded: List<T>,
    /// Held back until the states found before it have been yielded.
    error: Option<Error>,
}

/// The next state of the current layer to expand.
struct Reader<T> {
    block: usize,
    offset: usize,
    /// How many states of the layer came before.
    done: usize,
    buffer: List<T>,
}

impl<T> Default for Reader<T> {
    fn default() -> Self {
        Self { block: 0, offset: 0, done: 0, buffer: List::default() }
    }
}

impl<T, A> Default for BfsCursor<T, A> {
    fn default() -> Self {
        Self { numbered: None, layered: None, unyielded: List::default(), error: None }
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
    fn expand_lazily(&mut self, reader: &mut Reader<S::State>) -> Flow {
        self.meter.track_set(self.set)?;
        while self.goal.0.is_empty() {
            let (mut expander, layer) = self.expander();
            if reader.done == layer.states.len() {
                if reader.done > 0 {
                    self.forget_old_layers()?;
                }
                if !self.frontier.advance(self.meter) || self.is_at_max_depth() {
                    self.meter.stats.missed_estimate = self.set.missed_estimate();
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
            expander.expand(&block[..count], 0)?;
            (reader.offset, reader.done) = (reader.offset + count, reader.done + count);
            if count == block.len() {
                layer.discard(reader.block);
                (reader.block, reader.offset) = (reader.block + 1, 0);
            }
        }
        Ok(())
    }
}

impl<S: StateSpace, V: VisitedSet<S>, P: FnMut(&Stats)> Bfs<'_, S, V, P> {
    /// Does some work on the layered search in `cursor`. A set of the user's is on the budget only
    /// meanwhile, so that nothing is left to do if the iterator is dropped.
    #[inline]
    fn work_on(
        &mut self,
        BfsCursor { layered, unyielded, error, .. }: &mut BfsCursor<S::State, S::Action>,
        work: impl FnOnce(
            &mut LayeredBfs<S, V, Collect<S::State>, OneThread>,
            &mut Reader<S::State>,
        ) -> Flow,
    ) {
        let Some((frontier, reader)) = layered else { return };
        let (space, set, options) = (self.space, &mut self.set, self.options);
        let ((starts, meter), goal, workers) =
            (self.control.parts(), Collect(unyielded), OneThread);
        let mut search = LayeredBfs { space, starts, set, meter, options, frontier, goal, workers };
        let outcome = found(work(&mut search, reader));
        *error = outcome.and(search.meter.release_set(search.set)).err();
        if !unyielded.is_empty() {
            self.control.meter.stats.depth = frontier.next_depth;
            unyielded.reverse();
        }
    }
}

impl<S: StateSpace, V: VisitedSet<S>, P: FnMut(&Stats)> Walk for Bfs<'_, S, V, P> {
    type Item = Visit<S::State>;
    type Cursor = BfsCursor<S::State, S::Action>;

    fn begin(&mut self, cursor: &mut Self::Cursor) -> Result<()> {
        let (starts, meter) = self.control.parts();
        meter.begin(None)?;
        if const { is_dear_to_copy::<S::State>() }
            && let Some(set) = numbering(V::layout(), &mut self.set, self.options)
        {
            let (bfs, _) = cursor.numbered.insert((NumberedBfs::new(self.space, set, meter)?, 0));
            cursor.error = bfs.seed((self.space, set, starts), |_| false, meter).err();
            return Ok(());
        }
        cursor.layered =
            Some((Frontier::new(self.set.layer_codec(), &meter.budget), Reader::default()));
        cursor.unyielded = List::new(&meter.budget);
        self.work_on(cursor, |search, _| search.begin());
        Ok(())
    }

    #[inline]
    fn advance(&mut self, cursor: &mut Self::Cursor) -> Result<Option<Self::Item>> {
        let state = if const { is_dear_to_copy::<S::State>() }
            && let Some((bfs, yielded)) = &mut cursor.numbered
            && let Some(set) = numbering(V::layout(), &mut self.set, self.options)
        {
            let (meter, max_depth) = (self.control.parts().1, self.options.max_depth);
            let is_spent = |bfs: &NumberedBfs<_, _, _>| *yielded as usize == bfs.tree.nodes.len();
            while is_spent(bfs)
                && cursor.error.is_none()
                && !bfs.layer.is_empty()
                && bfs.depth < max_depth
            {
                let most = if bfs.tree.nodes.is_large(false) { AHEAD } else { 1 };
                cursor.error = bfs.expand((self.space, set), most, meter, &mut |_, _| Ok(())).err();
            }
            let next = bfs.tree.nodes.records().get(*yielded as usize);
            next.map(|record| record.item.clone()).inspect(|_| *yielded += 1)
        } else {
            if cursor.unyielded.is_empty() && cursor.error.is_none() {
                self.work_on(cursor, |search, reader| search.expand_lazily(reader));
            }
            cursor.unyielded.pop()
        };
        // All the states that wait to be yielded are in the deepest layer.
        match state {
            Some(state) => Ok(Some(Visit::unweighted(state, self.control.meter.stats.depth))),
            None => cursor.error.take().map_or(Ok(None), Err),
        }
    }

    fn end(&mut self) -> Result<()> {
        self.control.parts().1.end();
        Ok(())
    }

    fn work(&self) -> Stats {
        self.stats()
    }

    fn budget(&self) -> &Budget {
        &self.control.meter.budget
    }
}
