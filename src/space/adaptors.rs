//! The spaces that the provided methods of `StateSpace` return, and pointers to spaces.
//!
//! Each adaptor implements by hand the trait that it changes, and names in a `forward!` the traits that
//! stay true. A trait that is in neither place is lost, so that a stale claim cannot compile.

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::sync::Arc;
use core::fmt;

use super::fields::Fields;
use super::state_space::to_the_end;
use super::{FnSpace, Pack, Rank, StateSpace, Symmetric, Undirected, Unrank, Weighted, Within};
use crate::cost::Cost;
use crate::error::Result;
use crate::store::brief_debug;

/// Implements each listed trait for a wrapper of `S`, if `S` has it. The brackets hold the wrapper's
/// generics. `S` is in the named field, or else behind `Deref`.
macro_rules! forward {
    ($generics:tt $wrapper:ty => $field:tt: $($name:ident),*) => {
        $(forward!(@impl $name $generics $wrapper => $field);)*
    };
    (@impl $name:ident [$($generics:tt)*] $wrapper:ty => $field:tt) => {
        impl<$($generics)*> $name for $wrapper where S: $name {
            forward!(@items $name $field);
        }
    };
    (@items StateSpace ($($field:ident)?)) => {
        type State = S::State;
        type Action = S::Action;

        fn starts(&self) -> impl IntoIterator<Item = S::State> {
            S::starts(&self$(.$field)?)
        }
        #[inline(always)]
        fn successors(&self, state: &S::State, emit: impl FnMut(S::Action, S::State)) {
            S::successors(&self$(.$field)?, state, emit);
        }
        #[inline(always)]
        fn try_successors(
            &self,
            state: &S::State,
            emit: impl FnMut(S::Action, S::State),
        ) -> Result<()> {
            S::try_successors(&self$(.$field)?, state, emit)
        }
        #[inline(always)]
        fn successors_while(
            &self,
            state: &S::State,
            emit: impl FnMut(S::Action, S::State) -> bool,
        ) -> Result<()> {
            S::successors_while(&self$(.$field)?, state, emit)
        }
        fn is_reduced(&self) -> bool {
            S::is_reduced(&self$(.$field)?)
        }
    };
    (@items Rank ($($field:ident)?)) => {
        fn rank_count(&self) -> u64 {
            S::rank_count(&self$(.$field)?)
        }
        #[inline(always)]
        fn rank(&self, state: &S::State) -> u64 {
            S::rank(&self$(.$field)?, state)
        }
    };
    (@items Unrank ($($field:ident)?)) => {
        #[inline(always)]
        fn unrank(&self, rank: u64) -> S::State {
            S::unrank(&self$(.$field)?, rank)
        }
    };
    (@items Pack ($($field:ident)?)) => {
        type Key = S::Key;

        #[inline(always)]
        fn pack(&self, state: &S::State) -> S::Key {
            S::pack(&self$(.$field)?, state)
        }
        #[inline(always)]
        fn unpack(&self, key: S::Key) -> S::State {
            S::unpack(&self$(.$field)?, key)
        }
        fn key_bits(&self) -> u32 {
            S::key_bits(&self$(.$field)?)
        }
    };
    (@items Symmetric ($($field:ident)?)) => {
        #[inline(always)]
        fn canonical(&self, state: &S::State) -> S::State {
            S::canonical(&self$(.$field)?, state)
        }
    };
    (@items Undirected $field:tt) => {};
    (@items Weighted ($($field:ident)?)) => {
        type Cost = S::Cost;

        #[inline(always)]
        fn cost(&self, from: &S::State, action: &S::Action, to: &S::State) -> S::Cost {
            S::cost(&self$(.$field)?, from, action, to)
        }
    };
}
pub(super) use forward;

forward!([S: ?Sized] &S => (): StateSpace, Rank, Unrank, Pack, Symmetric, Undirected, Weighted);
forward!([S: ?Sized] Box<S> => (): StateSpace, Rank, Unrank, Pack, Symmetric, Undirected, Weighted);
forward!([S: ?Sized] Rc<S> => (): StateSpace, Rank, Unrank, Pack, Symmetric, Undirected, Weighted);
forward!([S: ?Sized] Arc<S> => (): StateSpace, Rank, Unrank, Pack, Symmetric, Undirected, Weighted);

/// The space that [`weighted`](crate::StateSpace::weighted) makes.
#[derive(Clone, Copy)]
#[must_use]
pub struct WithCosts<S, F> {
    pub(super) space: S,
    pub(super) cost: F,
}

impl<S, C, F> Weighted for WithCosts<S, F>
where
    S: StateSpace,
    C: Cost,
    F: Fn(&S::State, &S::Action, &S::State) -> C,
{
    type Cost = C;

    #[inline(always)]
    fn cost(&self, from: &S::State, action: &S::Action, to: &S::State) -> C {
        (self.cost)(from, action, to)
    }
}

// New costs may tell apart states that were alike, so `Symmetric` goes. `Undirected` is not about costs.
forward!([S, F] WithCosts<S, F> => (space): StateSpace, Rank, Unrank, Pack, Undirected);

/// The space that [`filter_moves`](crate::StateSpace::filter_moves) makes.
#[derive(Clone, Copy)]
#[must_use]
pub struct FilterMoves<S, F> {
    pub(super) space: S,
    pub(super) keep: F,
}

impl<S, F> StateSpace for FilterMoves<S, F>
where
    S: StateSpace,
    F: Fn(&S::State, &S::Action, &S::State) -> bool,
{
    type State = S::State;
    type Action = S::Action;

    fn starts(&self) -> impl IntoIterator<Item = S::State> {
        self.space.starts()
    }

    fn successors(&self, from: &S::State, mut emit: impl FnMut(S::Action, S::State)) {
        self.space.successors(from, |action, to| {
            if (self.keep)(from, &action, &to) {
                emit(action, to);
            }
        });
    }

    fn try_successors(&self, from: &S::State, emit: impl FnMut(S::Action, S::State)) -> Result<()> {
        self.successors_while(from, to_the_end(emit))
    }

    #[inline(always)]
    fn successors_while(
        &self,
        from: &S::State,
        mut emit: impl FnMut(S::Action, S::State) -> bool,
    ) -> Result<()> {
        self.space.successors_while(
            from,
            #[inline(always)]
            |action, to| !(self.keep)(from, &action, &to) || emit(action, to),
        )
    }

    fn is_reduced(&self) -> bool {
        self.space.is_reduced()
    }
}

// A filter may close a door from one side, or one of two mirrored doors.
forward!(
    [S: StateSpace, F: Fn(&S::State, &S::Action, &S::State) -> bool]
    FilterMoves<S, F> => (space): Rank, Unrank, Pack, Weighted
);

/// The space that [`ranked`](StateSpace::ranked) makes.
#[derive(Clone, Copy)]
#[must_use]
pub struct WithRanks<S, F> {
    pub(super) space: S,
    pub(super) count: u64,
    pub(super) rank: F,
}

impl<S: StateSpace, F: Fn(&S::State) -> u64> Rank for WithRanks<S, F> {
    fn rank_count(&self) -> u64 {
        self.count
    }

    #[inline]
    fn rank(&self, state: &S::State) -> u64 {
        (self.rank)(state)
    }
}

// The inner `unrank` undoes other ranks than these.
forward!([S, F] WithRanks<S, F> => (space): StateSpace, Pack, Symmetric, Undirected, Weighted);

/// The space that [`symmetric`](StateSpace::symmetric) makes.
#[derive(Clone, Copy)]
#[must_use]
pub struct WithSymmetry<S, F> {
    pub(super) space: S,
    pub(super) canonical: F,
}

impl<S: StateSpace, F: Fn(&S::State) -> S::State> Symmetric for WithSymmetry<S, F> {
    #[inline]
    fn canonical(&self, state: &S::State) -> S::State {
        (self.canonical)(state)
    }
}

forward!([S, F] WithSymmetry<S, F> => (space): StateSpace, Rank, Unrank, Pack, Undirected, Weighted);

/// The space that [`undirected`](StateSpace::undirected) makes.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct AsUndirected<S> {
    pub(super) space: S,
}

impl<S: StateSpace> Undirected for AsUndirected<S> {}

forward!([S] AsUndirected<S> => (space): StateSpace, Rank, Unrank, Pack, Symmetric, Weighted);

/// The space that [`serialized`](StateSpace::serialized) makes.
///
/// Needs the `serde` feature.
#[cfg(feature = "serde")]
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Serialized<S> {
    pub(super) space: S,
}

// The encodings take the place of packed keys.
#[cfg(feature = "serde")]
forward!([S] Serialized<S> => (space): StateSpace, Rank, Unrank, Symmetric, Undirected, Weighted);

forward!([S, F: Fields, C] Within<S, F, C> => (space): StateSpace, Symmetric, Undirected, Weighted);

/// Lets a closure space be given its declarations, in any order, with no import of `StateSpace`.
macro_rules! declarations {
    ($($name:ident<$($param:ident),*>),*) => {$(
        impl<$($param),*> $name<$($param),*> where Self: StateSpace {
            /// Gives each state a distinct number below `count`. See [`StateSpace::ranked`].
            pub fn ranked<R>(self, count: u64, rank: R) -> WithRanks<Self, R>
            where
                R: Fn(&<Self as StateSpace>::State) -> u64,
            {
                StateSpace::ranked(self, count, rank)
            }

            /// Declares which states are alike. See [`StateSpace::symmetric`].
            pub fn symmetric<C>(self, canonical: C) -> WithSymmetry<Self, C>
            where
                C: Fn(&<Self as StateSpace>::State) -> <Self as StateSpace>::State,
            {
                StateSpace::symmetric(self, canonical)
            }

            /// Declares that every move can be undone by one move. See [`StateSpace::undirected`].
            pub fn undirected(self) -> AsUndirected<Self> {
                StateSpace::undirected(self)
            }

            /// Opens the disk and cluster engines to the space. See [`StateSpace::serialized`].
            ///
            /// Needs the `serde` feature.
            #[cfg(feature = "serde")]
            pub fn serialized(self) -> Serialized<Self>
            where
                <Self as StateSpace>::State: serde::Serialize + serde::de::DeserializeOwned,
            {
                StateSpace::serialized(self)
            }
        }
    )*};
}
declarations!(FnSpace<T, M>, WithRanks<S, F>, WithSymmetry<S, F>, AsUndirected<S>);

// A derived `Debug` would ask it of the closures too.
brief_debug!([S: fmt::Debug, F] WithCosts<S, F>, "space": space);
brief_debug!([S: fmt::Debug, F] FilterMoves<S, F>, "space": space);
brief_debug!([S: fmt::Debug, F] WithRanks<S, F>, "space": space);
brief_debug!([S: fmt::Debug, F] WithSymmetry<S, F>, "space": space);
brief_debug!([S: fmt::Debug, F: Fields, C] Within<S, F, C>, "space": space);
