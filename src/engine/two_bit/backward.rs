//! Finding the next layer from the other side: each rank that has not been reached looks for a neighbour in
//! this one. That is less work once fewer ranks are left than the layer has states (Beamer and others, 2012).
//!
//! A rank that is never reached may be a wall or no state at all, of which the space promises nothing. So
//! each move that is found is confirmed from its other end, and any failure only sends the search forwards.

use core::iter::FusedIterator;
use core::marker::PhantomData;
use core::ops::Range;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::scan::{LayerScan, NextRanks};
use crate::engine::support::Meter;
use crate::error::Result;
use crate::space::{StateSpace, Undirected, Unrank, contract};

/// The states of a layer whose moves are tried in both directions before it is trusted to be undirected.
const SAMPLE: usize = 32;

/// Whether `S` is [`Undirected`], for a question that does not require it.
///
/// Stable Rust cannot ask that, except through `Iterator::fuse`, which is documented to do nothing to a
/// `FusedIterator`. If that ever changed, this would say no, which is only slower.
pub(super) fn is_undirected<S>() -> bool {
    /// Yields an item after its end.
    struct Probe<S>(bool, PhantomData<S>);

    impl<S> Iterator for Probe<S> {
        type Item = ();

        fn next(&mut self) -> Option<()> {
            core::mem::replace(&mut self.0, true).then_some(())
        }
    }

    impl<S: Undirected> FusedIterator for Probe<S> {}

    let mut probe = Probe::<S>(false, PhantomData).fuse();
    probe.next().or_else(|| probe.next()).is_some()
}

/// What `look` gives, unless the space panics. Where that is for a state that is reached, it happens again
/// on the way forwards.
#[inline(always)]
fn without_panic(look: impl FnOnce() -> Option<bool>) -> Option<bool> {
    #[cfg(feature = "std")]
    return std::panic::catch_unwind(core::panic::AssertUnwindSafe(look)).ok().flatten();
    #[cfg(not(feature = "std"))]
    look()
}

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
        (words, gives_up): (Range<usize>, &AtomicBool),
        next: &mut NextRanks,
        meter: &mut Meter,
    ) -> Result<()> {
        let (space, cells) = (self.space, self.cells);
        let (code, next_code) = (self.codes.code(self.depth), self.codes.code(self.depth + 1));
        for rank in words.flat_map(|word| cells.holding(word, 0)) {
            if rank >= cells.len() || gives_up.load(Relaxed) {
                break;
            }
            meter.count_expansion()?;
            let is_next = without_panic(|| {
                let state = space.unrank(rank as u64);
                let is_near = any_move(space, &state, |neighbour| {
                    let cell = cells.get(contract::rank(space, &neighbour, cells.len()).ok()?);
                    Some(cell == code && has_move(space, &neighbour, &state)?)
                });
                Some(is_near? && space.rank(&state) == rank as u64)
            });
            match is_next {
                Some(true) => _ = next.mark::<SHARED>(cells, rank, next_code, meter)?,
                Some(false) => {}
                None => gives_up.store(true, Relaxed),
            }
        }
        Ok(())
    }
}
