//! What a node holds in place of its state.

use alloc::borrow::Cow;
use core::hash::Hash;

use crate::engine::support::meter::Meter;
use crate::error::Result;
use crate::space::StateSpace;
use crate::store::{Budget, Tree};

/// A way to store states in nodes: whole, or as a visited set would.
pub(crate) trait NodeFormat<S: StateSpace> {
    /// What a node holds. States are taken for one if their items are equal.
    type Item: Eq + Hash;
    /// A successor that has not been given a node yet.
    type Encoded: Encoded<State = S::State, Item = Self::Item>;
    /// What a node keeps of the action that reaches it.
    type Action;
    /// Whether nodes hold whole states and actions. If not, paths are replayed.
    const IS_WHOLE: bool = false;

    /// Gets ready for a new search.
    #[inline]
    fn reset(&mut self, _space: &S) -> Result<()> {
        Ok(())
    }

    /// The bytes that the format holds itself.
    #[inline]
    fn bytes(&self) -> usize {
        0
    }

    /// Grows the format's own tables, at a moment when the search can be stopped.
    #[inline(always)]
    fn grow_ahead(&mut self, _meter: &mut Meter) -> Result<()> {
        Ok(())
    }

    /// The code for `state`, which may first be replaced by one that stands for it.
    ///
    /// The state stays out of the `Result`. Inside one it would be copied in odd pieces, and reading
    /// those back stalls the processor.
    fn encode(
        &mut self,
        space: &S,
        state: &mut S::State,
        budget: &mut Budget,
    ) -> Result<<Self::Encoded as Encoded>::Code>;

    /// A state for which `item` stands.
    fn decode<'a>(&self, space: &S, item: &'a Self::Item) -> Result<Cow<'a, S::State>>;

    /// Whether `item` stands for `state`.
    fn stands_for(&self, space: &S, item: &Self::Item, state: &S::State) -> Result<bool> {
        Ok(*self.decode(space, item)? == *state)
    }

    fn keep(action: S::Action) -> Self::Action;

    /// `tree`, if the format [is whole](Self::IS_WHOLE).
    #[inline]
    fn whole<C>(
        _tree: &Tree<Self::Item, Self::Action, C>,
    ) -> Option<&Tree<S::State, S::Action, C>> {
        None
    }
}

/// An item together with its state, which the heuristic may still need.
pub(crate) trait Encoded {
    type State;
    type Item;
    /// What the format works out from a state.
    type Code;

    fn new(code: Self::Code, state: Self::State) -> Self;
    fn state(&self) -> &Self::State;
    fn item(&self) -> &Self::Item;
    fn into_item(self) -> Self::Item;
}

/// A state that is its own item.
pub(crate) struct Whole<T>(T);

impl<T> Encoded for Whole<T> {
    type State = T;
    type Item = T;
    type Code = ();

    #[inline(always)]
    fn new((): (), state: T) -> Self {
        Self(state)
    }

    #[inline(always)]
    fn state(&self) -> &T {
        &self.0
    }

    #[inline(always)]
    fn item(&self) -> &T {
        &self.0
    }

    #[inline(always)]
    fn into_item(self) -> T {
        self.0
    }
}

/// The format of an engine that has been given no visited set.
impl<S: StateSpace> NodeFormat<S> for () {
    type Item = S::State;
    type Encoded = Whole<S::State>;
    type Action = S::Action;
    const IS_WHOLE: bool = true;

    #[inline(always)]
    fn encode(&mut self, _: &S, _: &mut S::State, _: &mut Budget) -> Result<()> {
        Ok(())
    }

    #[inline(always)]
    fn decode<'a>(&self, _: &S, state: &'a S::State) -> Result<Cow<'a, S::State>> {
        Ok(Cow::Borrowed(state))
    }

    #[inline(always)]
    fn keep(action: S::Action) -> S::Action {
        action
    }

    #[inline]
    fn whole<C>(tree: &Tree<S::State, S::Action, C>) -> Option<&Tree<S::State, S::Action, C>> {
        Some(tree)
    }
}
