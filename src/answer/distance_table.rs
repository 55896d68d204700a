//! The distance of every state, in two bits each.

use alloc::vec::Vec;

use super::{Census, Path, PathBuilder};
use crate::error::{Error, Result};
use crate::space::{Rank, Undirected, contract, first_move};
use crate::store::{Budget, Cells, brief_debug};

/// The distance from every state within `max_depth` to the nearest start, made by
/// [`TwoBitBfs::table`](crate::TwoBitBfs::table).
///
/// It holds each distance modulo 3. That is enough to tell which neighbours are nearer, so a query
/// walks downhill and takes one expansion a move. Queries must be given the space that the table was
/// made from.
#[derive(Clone)]
pub struct DistanceTable {
    /// 0 for a rank that was not reached, or else the [`code`](Self::code) of its depth.
    cells: Cells,
    /// Their ranks, sorted.
    starts: Vec<usize>,
    census: Census,
}

impl DistanceTable {
    pub(crate) fn new(cells: Cells, mut starts: Vec<usize>, census: Census) -> Self {
        starts.sort_unstable();
        Self { cells, starts, census }
    }

    pub(crate) fn code(depth: usize) -> usize {
        depth % 3 + 1
    }

    /// The number of states at each distance.
    pub fn census(&self) -> &Census {
        &self.census
    }

    /// The fewest moves from `state` to a start, or `None` if there is no way within `max_depth`.
    pub fn distance<S: Rank + Undirected>(
        &self,
        space: &S,
        state: &S::State,
    ) -> Result<Option<usize>> {
        Ok(self.path_from(space, state)?.map(|path| path.len()))
    }

    /// A shortest path from `state` to a start, or `None` if there is none within `max_depth`.
    pub fn path_from<S: Rank + Undirected>(
        &self,
        space: &S,
        state: &S::State,
    ) -> Result<Option<Path<S::State, S::Action>>> {
        if space.rank_count() != self.cells.len() as u64 {
            return Err(Error::invalid("this table was made from another space; pass that one"));
        }
        let rank = |state: &S::State| contract::rank(space, state, self.cells.len());
        if self.cells.get(rank(state)?) == 0 {
            return Ok(None);
        }
        let mut path = PathBuilder::new(0, Budget::UNCOUNTED)?;
        let (mut action, mut at) = (None, state.clone());
        for _ in self.census.layers() {
            let at_rank = rank(&at)?;
            if self.starts.binary_search(&at_rank).is_ok() {
                return path.push(action, at).map(|()| Some(path.finish()));
            }
            let nearer = Self::code(self.cells.get(at_rank) + 1);
            let downhill = first_move(space, &at, &mut Budget::default(), |action, next| {
                Ok((self.cells.get(rank(&next)?) == nearer).then_some((Some(action), next)))
            })?;
            path.push(action, at)?;
            (action, at) = downhill.ok_or_else(Error::one_way)?;
        }
        Err(Error::one_way())
    }
}

brief_debug!([] DistanceTable, "census": census);
