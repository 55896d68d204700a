//! A pointer to a space is that space.

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::sync::Arc;

use super::{Pack, Rank, StateSpace, Symmetric, Undirected, Unrank, Weighted};
use crate::error::Result;

macro_rules! forward_space {
    ($($pointer:ty),*) => {$(
        impl<S: StateSpace + ?Sized> StateSpace for $pointer {
            type State = S::State;
            type Action = S::Action;

            fn starts(&self) -> impl IntoIterator<Item = S::State> {
                S::starts(self)
            }
            #[inline(always)]
            fn successors(&self, state: &S::State, emit: impl FnMut(S::Action, S::State)) {
                S::successors(self, state, emit);
            }
            #[inline(always)]
            fn try_successors(
                &self,
                state: &S::State,
                emit: impl FnMut(S::Action, S::State),
            ) -> Result<()> {
                S::try_successors(self, state, emit)
            }
        }

        impl<S: Rank + ?Sized> Rank for $pointer {
            fn rank_count(&self) -> u64 {
                S::rank_count(self)
            }
            #[inline(always)]
            fn rank(&self, state: &S::State) -> u64 {
                S::rank(self, state)
            }
        }

        impl<S: Unrank + ?Sized> Unrank for $pointer {
            #[inline(always)]
            fn unrank(&self, rank: u64) -> S::State {
                S::unrank(self, rank)
            }
        }

        impl<S: Pack + ?Sized> Pack for $pointer {
            type Key = S::Key;

            #[inline(always)]
            fn pack(&self, state: &S::State) -> S::Key {
                S::pack(self, state)
            }
            #[inline(always)]
            fn unpack(&self, key: S::Key) -> S::State {
                S::unpack(self, key)
            }
            fn key_bits(&self) -> u32 {
                S::key_bits(self)
            }
        }

        impl<S: Symmetric + ?Sized> Symmetric for $pointer {
            #[inline(always)]
            fn canonical(&self, state: &S::State) -> S::State {
                S::canonical(self, state)
            }
        }

        impl<S: Undirected + ?Sized> Undirected for $pointer {}

        impl<S: Weighted + ?Sized> Weighted for $pointer {
            type Cost = S::Cost;

            #[inline(always)]
            fn cost(&self, from: &S::State, action: &S::Action, to: &S::State) -> S::Cost {
                S::cost(self, from, action, to)
            }
        }
    )*};
}
forward_space!(&S, Box<S>, Rc<S>, Arc<S>);
