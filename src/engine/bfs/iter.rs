//! Breadth-first search one state at a time.

use core::hash::Hash;
use core::ops::Deref;

use super::engine::{Bfs, Parts};
use super::goal::{Flow, Goal};
use super::layered::{Frontier, LayeredBfs, OneThread};
use super::numbered::NumberedBfs;
use crate::engine::support::{Meter, Visit, Walk, found, into_visits, metered};
use crate::error::{Error, Result};
use crate::space::StateSpace;
use crate::stats::Stats;
use crate::store::{List, Node, owned_bytes};
use crate::visited::{Layout, VisitedSet};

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
                    self.compare_copies(V::layout(), false)?;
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

pub(super) type Iterate<S, V> = fn(Parts<S, V>, &mut CursorOf<S>, &mut Meter);

type CursorOf<S> = BfsCursor<<S as StateSpace>::State, <S as StateSpace>::Action>;

/// Has the layered loop find some states to yield, which are the starts at first. A set of the user's is on
/// the budget only meanwhile, so that nothing is left to do if the iterator is dropped.
#[inline]
pub(super) fn find_more<S: StateSpace, V: VisitedSet<S>>(
    (space, set, options, starts): Parts<S, V>,
    BfsCursor { layered, unyielded, error, .. }: &mut CursorOf<S>,
    meter: &mut Meter,
) {
    let has_begun = layered.is_some();
    let (frontier, reader) = layered.get_or_insert_with(|| {
        *unyielded = List::new(&meter.budget);
        (Frontier::new(set.layer_codec(), &meter.budget), Reader::default())
    });
    let (goal, workers) = (Collect(unyielded), OneThread);
    let mut search = LayeredBfs { space, starts, set, meter, options, frontier, goal, workers };
    let outcome = found(if has_begun { search.expand_lazily(reader) } else { search.begin() });
    *error = outcome.and(search.meter.release_set(search.set)).err();
    if !unyielded.is_empty() {
        meter.stats.depth = frontier.next_depth;
        unyielded.reverse();
    }
}

impl<S: StateSpace, V: VisitedSet<S>, P: FnMut(&Stats), D: Deref<Target = S>> Bfs<'_, S, V, P, D> {
    #[inline(always)]
    fn next_state<L: Layout<S, V>>(
        &mut self,
        _: L,
        cursor: &mut CursorOf<S>,
    ) -> Result<Option<S::State>> {
        let Self { space, set, options, forgetful, control, .. } = self;
        let (space, (starts, meter)) = (&**space, control.parts());
        if const { !L::IS_HASHED } || options.forget {
            if cursor.unyielded.is_empty() && cursor.error.is_none() {
                let parts = (space, set, *options, starts);
                if const { L::IS_HASHED } {
                    (forgetful.as_ref().expect("it forgets").iterate)(parts, cursor, meter);
                } else {
                    find_more(parts, cursor, meter);
                }
            }
            return Ok(cursor.unyielded.pop());
        }
        let set = L::hashed(set).expect("the layout says so");
        let (bfs, yielded) = match &mut cursor.numbered {
            Some(begun) => begun,
            None => {
                let begun = cursor.numbered.insert((NumberedBfs::new(space, set, meter)?, 0));
                cursor.error = begun.0.seed((space, set, starts), |_| false, meter).err();
                begun
            }
        };
        while *yielded as usize == bfs.tree.nodes.len() {
            if cursor.error.is_some() || bfs.layer.is_empty() || bfs.depth == options.max_depth {
                return Ok(None);
            }
            let most = if bfs.tree.nodes.is_large(false) { AHEAD } else { 1 };
            if let Err(error) = bfs.expand((space, set), most, meter, &mut |_, _| Ok(())) {
                cursor.error = Some(error);
            }
        }
        *yielded += 1;
        Ok(Some(bfs.tree.nodes[*yielded - 1].item.clone()))
    }
}

impl<S: StateSpace, V: VisitedSet<S>, P: FnMut(&Stats), D: Deref<Target = S>> Walk
    for Bfs<'_, S, V, P, D>
{
    type Item = Visit<S::State>;
    type Cursor = CursorOf<S>;

    metered!();

    fn begin(&mut self, _: &mut Self::Cursor) -> Result<()> {
        self.control.parts().1.begin(None)
    }

    #[inline]
    fn advance(&mut self, cursor: &mut Self::Cursor) -> Result<Option<Self::Item>> {
        // All the states that wait to be yielded are in the deepest layer.
        match self.next_state(V::layout(), cursor)? {
            Some(state) => Ok(Some(Visit::unweighted(state, self.control.meter.stats.depth))),
            None => cursor.error.take().map_or(Ok(None), Err),
        }
    }
}
