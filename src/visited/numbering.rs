//! A set's states with a number each, for a question that records the moves between them.
//!
//! It is a set's [`Keying`] behind a pointer, so that it can be had from any `VisitedSet`, even a boxed one.

use alloc::borrow::Cow;
use alloc::boxed::Box;

use super::Copying;
use super::keying::Keying;
use crate::error::Result;
use crate::space::StateSpace;
use crate::store::{Budget, Checkpoint, List, Node, Nodes, owned_bytes};

pub(super) fn numbering<'a, S: StateSpace>(
    space: &'a S,
    set: &'a mut impl Keying<S>,
) -> Box<dyn Numbering<S::State> + 'a> {
    let (nodes, batch) = Default::default();
    Box::new(KeyedNumbering { space, set, nodes, batch })
}

/// States wait in a batch, so that their cache misses overlap, and are then looked up in order.
pub(crate) trait Numbering<T> {
    /// Begins with no states.
    fn reset(&mut self, budget: &Budget) -> Result<()>;

    /// Adds a state to the batch, and tells how many it holds.
    fn push(&mut self, state: T) -> Result<usize>;

    /// Whether the states of the batch own so much that it should take no more.
    fn is_heavy(&self) -> bool;

    /// Ends the batch. It must be emptied before the next begins.
    fn seal(&mut self);

    /// Takes known states from the batch and appends their numbers to `known`, up to a new one. That is
    /// given, and stays until it is [added](Self::add) or [skipped](Self::skip).
    fn next_new(&mut self, known: &mut List<Node>) -> Result<Option<&T>>;

    fn add(&mut self, poll: Checkpoint) -> Result<Node>;

    fn skip(&mut self);

    fn clear_batch(&mut self);

    fn load(&self, node: Node) -> Result<T>;

    /// See [`Keying::COPYING`] and [`Keying::copy_of`].
    fn copying(&self) -> Option<Copying>;
    fn copy_of(&self, state: &T) -> Result<T>;
}

struct KeyedNumbering<'a, S: StateSpace, V: Keying<S>> {
    space: &'a S,
    set: &'a mut V,
    nodes: Nodes<V::Item, ()>,
    /// Once it is sealed, the first state is on top.
    batch: List<(V::Key, S::State)>,
}

impl<S: StateSpace, V: Keying<S>> Numbering<S::State> for KeyedNumbering<'_, S, V> {
    fn reset(&mut self, budget: &Budget) -> Result<()> {
        (self.nodes, self.batch) = (Nodes::new(budget), List::new(budget));
        self.nodes.reset(self.set.prepare(self.space, budget)?)
    }

    fn push(&mut self, mut state: S::State) -> Result<usize> {
        let key = self.set.key(self.space, &mut state)?;
        self.set.prefetch(&self.nodes, &key);
        self.batch.push_owning((key, state), |(_, state)| owned_bytes(state))?;
        Ok(self.batch.len())
    }

    fn is_heavy(&self) -> bool {
        self.batch.is_heavy()
    }

    fn seal(&mut self) {
        self.nodes.prefetch_items(self.batch.iter().map(|(key, _)| self.set.place(key)));
        self.batch.reverse();
    }

    fn next_new(&mut self, known: &mut List<Node>) -> Result<Option<&S::State>> {
        while let Some((key, state)) = self.batch.last() {
            let Some(node) = self.set.find(&self.nodes, key, state, None)? else { break };
            known.push(node)?;
            self.batch.pop();
        }
        Ok(self.batch.last().map(|(_, state)| state))
    }

    fn add(&mut self, poll: Checkpoint) -> Result<Node> {
        let (key, state) = self.batch.pop().expect("a new state is on top");
        self.set.add(&mut self.nodes, key, state, (), &mut (self.batch.budget(), poll))
    }

    fn skip(&mut self) {
        self.batch.pop();
    }

    fn clear_batch(&mut self) {
        self.batch.truncate(0);
    }

    fn load(&self, node: Node) -> Result<S::State> {
        self.set.load(self.space, &self.nodes[node].item).map(Cow::into_owned)
    }

    fn copying(&self) -> Option<Copying> {
        V::COPYING
    }

    fn copy_of(&self, state: &S::State) -> Result<S::State> {
        V::copy_of(self.space, state)
    }
}
