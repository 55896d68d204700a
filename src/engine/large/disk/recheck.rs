//! Making sure that the stored states still have the moves that they had when they were expanded.
//!
//! People edit a model and run it again, and an edit may touch one state in a million. So every expanded state
//! is asked for its moves once more. With the same starts and the same moves, the layers are those that a new
//! search would find. The moves are compared by their [`MoveSum`], which takes no sorting and no writing.

use super::manifest::SortedRun;
use super::merge::RunCursor;
use super::search::StoredBfs;
use super::sorter::Sorter;
use crate::engine::large::keys::{MoveSum, Portable};
use crate::error::{Error, ErrorKind, Result};

/// The most successors that are sorted at once, since a generous limit may be more than the machine has.
const MAX_SORTED: u64 = 1 << 22;

const WHILE_CHECKING: &str =
    "it was still checking the stored states, which `assume_unchanged` skips";

impl<S: Portable> StoredBfs<'_, S> {
    /// Fails unless the space has the moves that made the stored layers, of which there is at least one.
    pub(super) fn recheck_moves(&mut self) -> Result<()> {
        let outcome = match self.archive.manifest.move_sum {
            Some(stored) => self.compare_sum(stored),
            None => self.compare_successors(),
        };
        outcome.map_err(|error| match error.kind() {
            ErrorKind::TimeLimit => {
                Error::new(error.kind(), format_args!("{error} ({WHILE_CHECKING})"))
            }
            _ => error,
        })
    }

    fn compare_sum(&mut self, stored: u64) -> Result<()> {
        let (space, mut encoder) = (self.keyed.space, self.keyed.encoder());
        let total = self.sum_over_expanded(|search, key, state| {
            let mut moves = MoveSum::out_of(key);
            search.meter.each_uncounted_move(
                space,
                state,
                #[inline(always)]
                |_, _, next| {
                    space.encode_unchecked(&mut encoder, &next).map(|next| moves.add(&next))
                },
            )?;
            Ok(moves.sum())
        })?;
        if total == stored { Ok(()) } else { Err(self.archive.another_problem()) }
    }

    /// For formats 1 and 2, which have no sum: the starts and the successors of the expanded states must be
    /// exactly the stored states. Then none that can be reached is missing, though depths may have changed.
    ///
    /// The search has a sum from then on.
    fn compare_successors(&mut self) -> Result<()> {
        let wanted = self.archive.total().saturating_mul(8).min(MAX_SORTED);
        let mut sorter = Sorter::new(wanted, &self.meter.budget)?;
        let outcome = self.sort_and_compare(&mut sorter);
        let tidied = if sorter.has_spilt() { self.archive.tidy(&[]) } else { Ok(()) };
        // Every stored key fits in a frame.
        if self.archive.refused.is_some() {
            return Err(self.archive.another_problem());
        }
        self.archive.manifest.move_sum = Some(outcome?);
        tidied
    }

    /// Gives the sum of the moves.
    fn sort_and_compare(&mut self, sorter: &mut Sorter<S::Stored>) -> Result<u64> {
        let Self { archive, meter, .. } = self;
        let starts = archive.layer(0);
        archive
            .read(starts)?
            .each_key(meter, |key, meter| sorter.add(key.clone(), archive, meter))?;
        let total = self.sum_over_expanded(|search, key, _| search.expand_into(sorter, key))?;

        let Self { archive, meter, .. } = self;
        let (mut remove_stored, mut reached) = (archive.duplicate_remover()?, 0);
        sorter.each_chunk(archive, meter, |keys, meter| {
            reached += keys.len() as u64;
            remove_stored(keys, &mut || meter.poll())?;
            if keys.is_empty() { Ok(()) } else { Err(archive.another_problem()) }
        })?;
        if reached == archive.total() { Ok(total) } else { Err(archive.another_problem()) }
    }

    /// Adds up the `move_sum` of every stored state but those of a last layer that has yet to be expanded.
    ///
    /// They come from the long runs, since the log has a frame for each layer, however narrow.
    fn sum_over_expanded(
        &mut self,
        mut move_sum: impl FnMut(&mut Self, &S::Stored, &S::State) -> Result<u64>,
    ) -> Result<u64> {
        let is_finished = self.archive.manifest.finished;
        let unexpanded = if is_finished { SortedRun::default() } else { self.archive.last_layer() };
        let mut total = 0_u64;
        for run in self.archive.manifest.runs.clone().into_iter().filter(|&run| run != unexpanded) {
            let mut reader = self.archive.read(run)?;
            let mut unexpanded = RunCursor::new(self.archive.read(unexpanded)?);
            while reader.next_frame()? {
                unexpanded.remove_known(&mut reader.keys, &mut || self.meter.poll())?;
                for key in &reader.keys {
                    self.meter.tick()?;
                    let state =
                        self.keyed.space.decode(key).map_err(|_| self.archive.another_problem())?;
                    total = total.wrapping_add(move_sum(self, key, &state)?);
                }
            }
        }
        Ok(total)
    }
}
