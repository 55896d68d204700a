//! What the engines ask of a built-in set, beyond what a user's can answer.
//!
//! It all passes through [`VisitedSet::built_in`]. That is resolved at compile time, so a program compiles only the
//! parts that its questions use.

use alloc::boxed::Box;
use core::hash::BuildHasher;

use super::{Hashed, Numbering, VisitedSet};
use crate::error::Result;
use crate::space::StateSpace;
use crate::store::{Budget, List};

/// What [`VisitedSet::built_in`] gives for a set of type `V`. The trait is sealed. A set of your own gives
/// a mutable reference to the set that it wraps.
#[diagnostic::on_unimplemented(
    message = "`built_in` cannot return `{Self}`",
    note = "return a mutable reference to the set that this one wraps, such as `&mut self.inner`"
)]
#[expect(private_bounds, reason = "the private trait is the seal")]
#[doc(alias = "Services")]
pub trait BuiltIn<S: StateSpace, V>: Services<S, V> {}

#[diagnostic::do_not_recommend]
impl<S: StateSpace, V, B: Services<S, V>> BuiltIn<S, V> for B {}

/// What is known of a set at compile time.
pub(crate) enum Storage {
    /// It is [`Hashed`] itself, with no wrapper that would expect to see its insertions.
    Hashed,
    /// It may have a [`LayerCodec`].
    MaybeCompressed,
    Other,
}

/// The defaults are those of a user's set.
pub(crate) trait Services<S: StateSpace, V>: Sized {
    const STORAGE: Storage = Storage::Other;

    /// Has the set charge its memory to `budget` from now on, and tells whether it does. Engines then have no
    /// need of `memory_bytes` and `set_memory_budget`.
    fn charge_to(self, _budget: &Budget) -> bool {
        false
    }

    /// How a breadth-first search should compress its layers, if it should.
    fn layer_codec(self) -> Option<LayerCodec<S::State>> {
        None
    }

    /// A way to give each state a number, which liveness properties need.
    fn numbering<'a>(self, _space: &'a S) -> Option<Box<dyn Numbering<S::State> + 'a>>
    where
        Self: 'a,
    {
        None
    }

    /// The set, if it [is hashed](is_hashed).
    fn hashed<'a>(self) -> Option<&'a mut Hashed<S::State, impl BuildHasher + 'a>>
    where
        Self: 'a,
    {
        None::<&mut Hashed<S::State>>
    }
}

/// A user's set that wraps none.
impl<S: StateSpace, V> Services<S, V> for () {}

/// A built-in set, speaking for itself. Each implements [`Services`] for this in its own file.
pub(super) struct BuiltInSet<'a, V>(pub(super) &'a mut V);

/// A set inside another, or behind a pointer.
impl<S: StateSpace, Outer, V: VisitedSet<S> + ?Sized> Services<S, Outer> for &mut V {
    const STORAGE: Storage = Storage::MaybeCompressed;

    fn charge_to(self, budget: &Budget) -> bool {
        V::dyn_charge_to(self, budget)
    }

    fn layer_codec(self) -> Option<LayerCodec<S::State>> {
        V::dyn_layer_codec(self)
    }

    fn numbering<'a>(self, space: &'a S) -> Option<Box<dyn Numbering<S::State> + 'a>>
    where
        Self: 'a,
    {
        V::dyn_numbering(self, space)
    }
}

/// Carries the [`Services`] through a `dyn VisitedSet`, on which `built_in` cannot be called. Every set has it.
pub(crate) trait DynServices<S: StateSpace> {
    fn dyn_charge_to(&mut self, budget: &Budget) -> bool;
    fn dyn_layer_codec(&mut self) -> Option<LayerCodec<S::State>>;
    fn dyn_numbering<'a>(&'a mut self, space: &'a S) -> Option<Box<dyn Numbering<S::State> + 'a>>;
}

#[diagnostic::do_not_recommend]
impl<S: StateSpace, V: VisitedSet<S>> DynServices<S> for V {
    fn dyn_charge_to(&mut self, budget: &Budget) -> bool {
        self.built_in().charge_to(budget)
    }

    fn dyn_layer_codec(&mut self) -> Option<LayerCodec<S::State>> {
        self.built_in().layer_codec()
    }

    fn dyn_numbering<'a>(&'a mut self, space: &'a S) -> Option<Box<dyn Numbering<S::State> + 'a>> {
        self.built_in().numbering(space)
    }
}

/// Whether an engine with a set of type `V` owns a [`Hashed`]. That would hold whole states anyway, so the
/// engine may keep each state once, with its parent, and use only the set's hasher.
pub(crate) const fn is_hashed<S: StateSpace, V: VisitedSet<S>>() -> bool {
    matches!(storage::<S, V>(), Storage::Hashed)
}

pub(crate) const fn storage<S: StateSpace, V: VisitedSet<S>>() -> Storage {
    /// The type that a function returns can be named only in this way.
    const fn returned_by<'a, S: StateSpace, V, B: Services<S, V>>(
        _: fn(&'a mut V) -> B,
    ) -> Storage {
        B::STORAGE
    }
    returned_by::<S, V, _>(V::built_in)
}

/// A way to turn a block of states into bytes, and back.
pub(crate) struct LayerCodec<T> {
    pub(crate) compress: fn(&[T], &Budget) -> Result<List<u8>>,
    /// It is told the number of states.
    pub(crate) decompress: fn(&[u8], usize, &mut List<T>) -> Result<()>,
    /// What those two make of one state.
    pub(crate) copy_of: fn(&T) -> Result<T>,
}

impl<T> Clone for LayerCodec<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for LayerCodec<T> {}
