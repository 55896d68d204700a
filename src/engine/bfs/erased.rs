//! Hiding the types of the space, the set and the goal from code that is not hot.
//!
//! Each closure is a type of its own. Code that sees only these stand-ins is compiled once for a type
//! of state, however many searches a program has.

use core::hash::Hash;
use core::marker::PhantomData;

use super::goal::{Flow, Goal};
use crate::error::Result;
use crate::space::StateSpace;
use crate::store::{Budget, Poll};
use crate::visited::VisitedSet;

/// Stands in for the space in the calls of an [`AnySet`], which knows the real one.
pub(super) struct AnySpace<T>(pub(super) PhantomData<T>);

impl<T: Clone + Eq + Hash> StateSpace for AnySpace<T> {
    type State = T;
    type Action = ();

    fn starts(&self) -> impl IntoIterator<Item = T> {
        []
    }

    fn successors(&self, _: &T, _: impl FnMut((), T)) {}
}

pub(super) type AnySet<'a, T> = &'a mut dyn VisitedSet<AnySpace<T>>;

/// A set together with its space. A reference to one coerces to [`AnySet`].
pub(super) struct SetOf<'a, S, V>(pub(super) &'a S, pub(super) &'a mut V);

impl<S: StateSpace, V: VisitedSet<S>> VisitedSet<AnySpace<S::State>> for SetOf<'_, S, V> {
    fn reset(&mut self, _: &AnySpace<S::State>) -> Result<()> {
        self.1.reset(self.0)
    }

    fn insert(&mut self, _: &AnySpace<S::State>, state: &S::State) -> Result<bool> {
        self.1.insert_out_of_line(self.0, state)
    }

    fn is_exact(&self) -> bool {
        self.1.is_exact()
    }

    fn memory_bytes(&self) -> usize {
        self.1.memory_bytes()
    }

    fn insert_batch(
        &mut self,
        _: &AnySpace<S::State>,
        states: &[S::State],
        is_new: &mut [bool],
    ) -> Result<()> {
        self.1.insert_batch(self.0, states, is_new)
    }

    fn set_memory_budget(&mut self, bytes: usize) {
        self.1.set_memory_budget(bytes);
    }

    fn grow_ahead(&mut self, poll: Poll) -> Result<()> {
        self.1.grow_ahead(poll)
    }
}

pub(super) struct AnyGoal<'a, T> {
    /// `None` if it takes no notice of new states.
    new_state: Option<&'a mut dyn NewState<T>>,
    needs_trail: bool,
}

trait NewState<T> {
    fn call(&mut self, state: &T, parent: u64, budget: &mut Budget) -> Flow;
}

impl<T, G: Goal<T>> NewState<T> for G {
    fn call(&mut self, state: &T, parent: u64, budget: &mut Budget) -> Flow {
        self.new_state(state, parent, budget)
    }
}

impl<'a, T> AnyGoal<'a, T> {
    #[inline]
    pub(super) fn new<G: Goal<T>>(goal: &'a mut G) -> Self {
        Self { needs_trail: goal.needs_trail(), new_state: G::SEES_STATES.then_some(goal) }
    }
}

impl<T> Goal<T> for AnyGoal<'_, T> {
    #[inline(always)]
    fn needs_trail(&self) -> bool {
        self.needs_trail
    }

    #[inline(always)]
    fn new_state(&mut self, state: &T, parent: u64, budget: &mut Budget) -> Flow {
        self.new_state.as_mut().map_or(Ok(()), |goal| goal.call(state, parent, budget))
    }
}
