//! Making sure that the stored states still have the moves that they had when they were expanded.
//!
//! People edit a model and run it again, and an edit may touch one state in a million. So every expanded state
//! is asked for its moves once more. With the same starts and the same moves, the layers are those that a new
//! search would find. The moves are compared by their [`MoveSum`], which takes no sorting and no writing.

use alloc::vec::Vec;

use super::manifest::SortedRun;
use super::merge::{RunCursor, union};
use super::search::StoredBfs;
use crate::engine::large::keys::{KeyList, MoveSum, Portable, sort_distinct};
use crate::error::{Error, ErrorKind, Result};

/// The most successors that are sorted at once, since a generous limit may be more than the machine has.
const MAX_SORTED: u64 = 1 << 22;

impl<S: Portable> StoredBfs<'_, S> {
    /// Fails unless the space has the moves that made the stored layers, of which there is at least one.
    pub(super) fn recheck_moves(&mut self) -> Result<()> {
        let outcome = match self.archive.manifest.move_sum {
            Some(stored) => self.compare_sum(stored),
            None => self.compare_successors(),
        };
        outcome.map_err(|error| match error.kind() {
            ErrorKind::TimeLimit => Error::new(
                ErrorKind::TimeLimit,
                format_args!(
                    "{error} (it was still checking the stored states, which `assume_unchanged` skips)"
                ),
            ),
            _ => error,
        })
    }

    fn compare_sum(&mut self, stored: u64) -> Result<()> {
        let (mut total, mut encoder) = (0_u64, self.keyed.encoder());
        self.each_expanded_key(|search, key| {
            let Self { keyed, archive, meter, .. } = search;
            let state = keyed.space.decode(key).map_err(|_| archive.another_problem())?;
            let mut moves = MoveSum::out_of(key);
            meter.each_uncounted_move(
                keyed.space,
                &state,
                #[inline(always)]
                |_, _, next| {
                    keyed.space.encode_unchecked(&mut encoder, &next).map(|next| moves.add(&next))
                },
            )?;
            total = total.wrapping_add(moves.sum());
            Ok(())
        })?;
        if total == stored { Ok(()) } else { Err(self.archive.another_problem()) }
    }

    /// For formats 1 and 2, which have no sum: the starts and the successors of the expanded states must be
    /// exactly the stored states. Then none that can be reached is missing, though depths may have changed.
    ///
    /// The search has a sum from then on.
    fn compare_successors(&mut self) -> Result<()> {
        let mut spills = Vec::new();
        let outcome = self.sort_and_compare(&mut spills);
        let tidied = if spills.is_empty() { Ok(()) } else { self.archive.tidy(&[]) };
        self.archive.manifest.move_sum = Some(outcome?);
        tidied
    }

    /// Gives the sum of the moves, and may leave working files in `spills`.
    fn sort_and_compare(&mut self, spills: &mut Vec<SortedRun>) -> Result<u64> {
        let wanted = self.archive.total().saturating_mul(8).min(MAX_SORTED);
        let (mut buffer, mut total) = (KeyList::up_to(wanted, &self.meter.budget)?, 0_u64);
        let mut starts = self.archive.read(self.archive.layer(0))?;
        while starts.next_frame()? {
            self.meter.poll()?;
            for key in starts.keys.drain(..) {
                self.archive.sort_in(spills, &mut buffer, key, self.meter)?;
            }
        }
        drop(starts);
        self.each_expanded_key(|search, key| {
            let Self { keyed, archive, meter, .. } = search;
            keyed.space.decode(key).map_err(|_| archive.another_problem())?;
            let mut moves = MoveSum::out_of(key);
            keyed.successors(key, meter, |next, _, meter| {
                // Every stored key fits in a frame.
                archive.admit(&next).map_err(|_| archive.another_problem())?;
                moves.add(&next);
                archive.sort_in(spills, &mut buffer, next, meter)
            })?;
            total = total.wrapping_add(moves.sum());
            Ok(())
        })?;

        let Self { archive, meter, .. } = self;
        sort_distinct(&mut buffer, &mut || meter.poll())?;
        let (mut remove_stored, mut reached) = (archive.duplicate_remover()?, 0);
        union(&mut archive.streams(spills)?, (&buffer, archive.layout.keys()), |keys| {
            meter.poll()?;
            reached += keys.len() as u64;
            remove_stored(keys, &mut || meter.poll())?;
            if keys.is_empty() { Ok(true) } else { Err(archive.another_problem()) }
        })?;
        if reached == archive.total() { Ok(total) } else { Err(archive.another_problem()) }
    }

    /// Shows `visit` every stored key but those of a last layer that has yet to be expanded.
    ///
    /// They come from the long runs, since the log has a frame for each layer, however narrow.
    fn each_expanded_key(
        &mut self,
        mut visit: impl FnMut(&mut Self, &S::Stored) -> Result<()>,
    ) -> Result<()> {
        let unexpanded = match self.archive.manifest.finished {
            true => SortedRun::default(),
            false => self.archive.layer(self.archive.counts.len() - 1),
        };
        for run in self.archive.manifest.runs.clone().into_iter().filter(|&run| run != unexpanded) {
            let mut reader = self.archive.read(run)?;
            let mut unexpanded = RunCursor::new(self.archive.read(unexpanded)?);
            while reader.next_frame()? {
                unexpanded.remove_known(&mut reader.keys, &mut || self.meter.poll())?;
                for key in &reader.keys {
                    self.meter.tick()?;
                    visit(self, key)?;
                }
            }
        }
        Ok(())
    }
}
