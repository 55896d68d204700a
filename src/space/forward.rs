//! The traits that a pointer or an adaptor takes unchanged from the space inside it.

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::sync::Arc;

use super::adaptors::{AsUndirected, FilterMoves, WithCosts, Within};
use super::within::Fields;
use super::{Pack, Rank, StateSpace, Symmetric, Undirected, Unrank, Weighted};
use crate::error::Result;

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

forward!([S: ?Sized] &S => (): StateSpace, Rank, Unrank, Pack, Symmetric, Undirected, Weighted);
forward!([S: ?Sized] Box<S> => (): StateSpace, Rank, Unrank, Pack, Symmetric, Undirected, Weighted);
forward!([S: ?Sized] Rc<S> => (): StateSpace, Rank, Unrank, Pack, Symmetric, Undirected, Weighted);
forward!([S: ?Sized] Arc<S> => (): StateSpace, Rank, Unrank, Pack, Symmetric, Undirected, Weighted);

// New costs may tell apart states that were alike, so `Symmetric` goes. `Undirected` is not about costs.
forward!([S, F] WithCosts<S, F> => (space): StateSpace, Rank, Unrank, Pack, Undirected);

// A filter may close a door from one side, or one of two mirrored doors.
forward!(
    [S: StateSpace, F: Fn(&S::State, &S::Action, &S::State) -> bool]
    FilterMoves<S, F> => (space): Rank, Unrank, Pack, Weighted
);

forward!([S, F: Fields, C] Within<S, F, C> => (space): StateSpace, Symmetric, Undirected, Weighted);
forward!([S] AsUndirected<S> => (space): StateSpace, Rank, Unrank, Pack, Symmetric, Weighted);
