//! The first moves that one of Yen's subproblems may make.
//!
//! A subproblem is searched again after each of its paths, and each search looks at all its first moves. For a
//! state with very many, that would take quadratic time. So they are dealt out among several subproblems, in such
//! a way that each path at least halves the number that its own subproblem had.

use core::ops::Range;

use crate::error::Result;
use crate::store::EdgeId;

/// So few moves stay together in one subproblem.
const FEW: u32 = u32::BITS;

/// Some of the moves out of one state, or some of the starts.
#[derive(Clone, Copy)]
pub(super) struct Choices {
    start: EdgeId,
    end: EdgeId,
    /// A bit for each that is left out, if they are [`FEW`].
    taken: u32,
}

impl Choices {
    pub(super) fn all(Range { start, end }: Range<EdgeId>) -> Self {
        Self { start, end, taken: 0 }
    }

    pub(super) fn iter(self) -> impl Iterator<Item = EdgeId> {
        (self.start..self.end)
            .filter(move |edge| self.taken.unbounded_shr(edge - self.start) & 1 == 0)
    }

    /// Gives `keep` all but `edge`, in up to three parts, none of which is empty.
    pub(super) fn without(
        self,
        edge: EdgeId,
        mut keep: impl FnMut(Self) -> Result<()>,
    ) -> Result<()> {
        let Self { start, end, taken } = self;
        if end - start <= FEW {
            let taken = taken | 1 << (edge - start);
            let is_empty = taken == u32::MAX >> (FEW - (end - start));
            return if is_empty { Ok(()) } else { keep(Self { start, end, taken }) };
        }
        let middle = start.midpoint(end);
        let parts = match edge < middle {
            true => [start..edge, edge + 1..middle, middle..end],
            false => [start..middle, middle..edge, edge + 1..end],
        };
        parts.into_iter().filter(|part| !part.is_empty()).map(Self::all).try_for_each(keep)
    }
}
