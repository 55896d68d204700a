//! The tests of `always_move` and `sometimes_move`.
//!
//! They alone need the type of the actions. So they are a type parameter of their own, and properties without them serve
//! every space that has the same states.

use alloc::boxed::Box;
use alloc::vec::Vec;

use crate::store::brief_debug;

/// The fourth type of [`Properties`](crate::Properties), once it has a claim about moves with actions `A`.
///
/// Name it to return such properties from a function, or to add the first of them conditionally:
///
/// ```
/// use state_space_search::{OnMoves, Properties};
///
/// fn properties(is_strict: bool) -> Properties<'static, u8, (), OnMoves<'static, u8, char>> {
///     let mut all: Properties<_, _, OnMoves<_, _>> = Properties::new().no_failure().into();
///     if is_strict {
///         all = all.always_move("rises", |from, _, to| to > from);
///     }
///     all
/// }
/// ```
pub struct OnMoves<'p, T, A>(pub(super) Vec<MoveTest<'p, T, A>>);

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
