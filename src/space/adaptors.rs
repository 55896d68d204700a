//! The spaces that the provided methods of `StateSpace` return. What each changes is in
//! `adapted.rs`, and what each keeps is in `forward.rs`.

use core::fmt;

use super::within::{Fields, Itself, Numbering};

/// The space that [`weighted`](crate::StateSpace::weighted) makes.
#[derive(Clone, Copy)]
#[must_use]
pub struct WithCosts<S, F> {
    pub(super) space: S,
    pub(super) cost: F,
}

/// The space that [`filter_moves`](crate::StateSpace::filter_moves) makes.
#[derive(Clone, Copy)]
#[must_use]
pub struct FilterMoves<S, F> {
    pub(super) space: S,
    pub(super) keep: F,
}

/// The space that [`within`](crate::StateSpace::within) and
/// [`within_by`](crate::StateSpace::within_by) make.
///
/// `F` is the type of the fields, so `within` gives a type such as `Within<Maze, (u16, u16)>`. The
/// last parameter is not part of the API.
#[derive(Clone, Copy)]
#[must_use]
pub struct Within<S, F: Fields, C = Itself> {
    pub(super) space: S,
    pub(super) numbering: Numbering<F, C>,
}

/// The space that an adaptor's `undirected` makes, such as [`FilterMoves::undirected`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct AsUndirected<S> {
    pub(super) space: S,
}

macro_rules! common_methods {
    ($([$($generics:tt)*] $name:ident<$($param:ident),*>;)*) => {$(
        impl<$($generics)*> $name<$($param),*> {
            /// Declares that every move can be undone by one move. See
            /// [`Undirected`](crate::Undirected).
            pub fn undirected(self) -> AsUndirected<Self> {
                AsUndirected { space: self }
            }
        }

        impl<$($generics)*> fmt::Debug for $name<$($param),*>
        where
            S: fmt::Debug,
        {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name)).field("space", &self.space).finish_non_exhaustive()
            }
        }
    )*};
}
common_methods! {
    [S, F] WithCosts<S, F>;
    [S, F] FilterMoves<S, F>;
    [S, F: Fields, C] Within<S, F, C>;
}
