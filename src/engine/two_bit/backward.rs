//! Finding the next layer from the other side: each rank that has not been reached looks for a neighbour in
//! this one. That is less work once fewer ranks are left than the layer has states (Beamer and others, 2012).
//!
//! A rank that is never reached may be a wall or no state at all, of which the space promises nothing. So
//! this is done only when the user asks for it, each move that is found is confirmed from its other end, and an
//! error from the space only sends the search forwards.

use core::ops::Range;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::scan::{LayerScan, NextRanks};
use crate::engine::question::Meter;
use crate::error::Result;
use crate::space::{StateSpace, Unrank, contract};

/// The states of a layer whose moves are tried in both directions before it is trusted to be undirected.
const SAMPLE: usize = 32;

/// Whether a successor of `state` passes `test`. `None` means that this or the space failed, or that there are
/// too many moves to go through without a look at the limits.
#[inline(always)]
fn any_move<S: StateSpace>(
    space: &S,
    state: &S::State,
    mut test: impl FnMut(S::State) -> Option<bool>,
) -> Option<bool> {
    let (mut answer, mut moves) = (Some(false), 0);
    let listed = space.successors_while(
        state,
        #[inline(always)]
        |_, next| {
            if answer == Some(false) {
                moves += 1;
                answer = test(next).filter(|_| moves <= 1024);
            }
            answer == Some(false)
        },
    );
    listed.ok().and(answer)
}

#[inline(never)]
fn has_move<S: StateSpace>(space: &S, from: &S::State, to: &S::State) -> Option<bool> {
    any_move(space, from, |next| Some(next == *to))
}

impl<S: Unrank> LayerScan<'_, S> {
    /// Whether the moves of a few states of the layer can all be undone.
    pub(super) fn seems_undirected(&self, meter: &mut Meter) -> Result<bool> {
        let (space, words) = (self.space, self.cells.words());
        for part in 0..SAMPLE {
            meter.poll()?;
            let Some(rank) = self.scan(part * words / SAMPLE..(part + 1) * words / SAMPLE).next()
            else {
                continue;
            };
            let state = space.unrank(rank as u64);
            if any_move(space, &state, |next| has_move(space, &next, &state).map(|it| !it))
                != Some(false)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Marks the ranks in these words that are a move from the layer, unless a thread `gives_up`.
    pub(super) fn look_back<const SHARED: bool>(
        &self,
        words: Range<usize>,
        gives_up: &AtomicBool,
        next: &mut NextRanks,
        meter: &mut Meter,
    ) -> Result<()> {
        let (cells, next_code) = (self.cells, self.codes.code(self.depth + 1));
        for rank in words.flat_map(|word| cells.holding(word, 0)) {
            if rank >= cells.len() || gives_up.load(Relaxed) {
                break;
            }
            meter.count_expansion()?;
            match self.is_next(rank) {
                Some(true) => _ = next.mark::<SHARED>(cells, rank, next_code, meter)?,
                Some(false) => {}
                None => gives_up.store(true, Relaxed),
            }
        }
        Ok(())
    }

    /// Whether a state of the layer has a move to the one with this rank. `None` is as for [`any_move`].
    #[inline(always)]
    fn is_next(&self, rank: usize) -> Option<bool> {
        let (space, cells, code) = (self.space, self.cells, self.codes.code(self.depth));
        let state = space.unrank(rank as u64);
        let is_near = any_move(space, &state, |neighbour| {
            let cell = cells.get(contract::rank(space, &neighbour, cells.len()).ok()?);
            Some(cell == code && has_move(space, &neighbour, &state)?)
        });
        Some(is_near? && space.rank(&state) == rank as u64)
    }
}
