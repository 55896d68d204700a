//! What each adaptor changes in its space.

use super::adaptors::{AsUndirected, FilterMoves, WithCosts, Within};
use super::moves::to_the_end;
use super::within::{Conversion, Fields};
use super::{Pack, Rank, StateSpace, Undirected, Unrank, Weighted};
use crate::cost::Cost;
use crate::error::Result;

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
}

impl<S: StateSpace, F: Fields, C: Conversion<S::State, F>> Rank for Within<S, F, C> {
    fn rank_count(&self) -> u64 {
        self.numbering.rank_count()
    }

    #[inline(always)]
    fn rank(&self, state: &S::State) -> u64 {
        self.numbering.rank(state)
    }
}

impl<S: StateSpace, F: Fields, C: Conversion<S::State, F>> Unrank for Within<S, F, C> {
    #[inline(always)]
    fn unrank(&self, rank: u64) -> S::State {
        self.numbering.unrank(rank)
    }
}

impl<S: StateSpace, F: Fields, C: Conversion<S::State, F>> Pack for Within<S, F, C> {
    type Key = u128;

    #[inline(always)]
    fn pack(&self, state: &S::State) -> u128 {
        self.numbering.pack(state)
    }

    #[inline(always)]
    fn unpack(&self, key: u128) -> S::State {
        self.numbering.unpack(key)
    }

    fn key_bits(&self) -> u32 {
        self.numbering.key_bits()
    }
}

impl<S: StateSpace> Undirected for AsUndirected<S> {}
