//! The tests of `always_move` and `sometimes_move`.
//!
//! They alone need the type of the actions. So they are a type parameter of their own, and properties without them serve
//! every space that has the same states.

use alloc::boxed::Box;
use alloc::vec::Vec;

use crate::store::brief_debug;

/// The fourth type of [`Properties`](crate::Properties), once it has a claim about moves with actions `A`.
///
/// Name it only to return such properties from a function:
/// `Properties<'static, State, (), OnMoves<'static, State, Action>>`.
pub struct OnMoves<'p, T, A>(Vec<MoveTest<'p, T, A>>);

brief_debug!([T, A] OnMoves<'_, T, A>);

type BoxedMoveTest<'p, T, A> = Box<dyn Fn(&T, &A, &T) -> bool + Send + Sync + 'p>;

pub(super) struct MoveTest<'p, T, A> {
    /// The index of its property.
    pub(super) property: usize,
    pub(super) is_witness: BoxedMoveTest<'p, T, A>,
}

/// The fourth type of [`Properties`](crate::Properties) for a space with states `T` and actions `A`: `()` or [`OnMoves`].
/// The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "the closures of `always_move` and `sometimes_move` must take a `&{A}`, which is an action of this space"
)]
#[expect(private_bounds, reason = "the private trait is the seal")]
#[doc(alias = "MoveTests")]
pub trait MoveProperties<'p, T, A>: MoveTests<'p, T, A> {}

impl<T, A> MoveProperties<'_, T, A> for () {}
impl<'p, T, A> MoveProperties<'p, T, A> for OnMoves<'p, T, A> {}

pub(super) trait MoveTests<'p, T, A> {
    fn tests(&self) -> &[MoveTest<'p, T, A>];

    fn and(self, test: MoveTest<'p, T, A>) -> OnMoves<'p, T, A>;
}

impl<'p, T, A> MoveTests<'p, T, A> for () {
    fn tests(&self) -> &[MoveTest<'p, T, A>] {
        &[]
    }

    fn and(self, test: MoveTest<'p, T, A>) -> OnMoves<'p, T, A> {
        OnMoves(alloc::vec![test])
    }
}

impl<'p, T, A> MoveTests<'p, T, A> for OnMoves<'p, T, A> {
    fn tests(&self) -> &[MoveTest<'p, T, A>] {
        &self.0
    }

    fn and(mut self, test: MoveTest<'p, T, A>) -> Self {
        self.0.push(test);
        self
    }
}
