//! Adding one layer of any size: sort its parents' successors, then remove the stored ones.

use super::manifest::SortedRun;
use super::search::{KeyGoal, StoredBfs};
use super::sorter::Sorter;
use crate::engine::large::keys::{MoveSum, Portable};
use crate::engine::question::Halt;
use crate::error::Result;

impl<S: Portable> StoredBfs<'_, S> {
    /// Commits the next layer, or that there is none. At a goal or an error, it stores nothing of that layer.
    pub(super) fn add_wide_layer(
        &mut self,
        goal: &mut impl KeyGoal<S>,
    ) -> Result<(), Halt<S::Stored>> {
        let mut last_key = None;
        match self.write_next_layer(&mut last_key, goal) {
            Ok(layer) => Ok(self.commit(layer, last_key.as_slice())?),
            Err(Halt::Failed(error)) => Err(self.archive.abandon(error).into()),
            Err(found) => Err(self.archive.tidy(&[]).map_or_else(Halt::Failed, |()| found)),
        }
    }

    /// Appends the new successors of the last layer to the log, and leaves the greatest in `last_key`.
    fn write_next_layer(
        &mut self,
        last_key: &mut Option<S::Stored>,
        goal: &mut impl KeyGoal<S>,
    ) -> Result<SortedRun, Halt<S::Stored>> {
        let (mut sorter, move_sum) = self.expand_last_layer()?;
        let Self { archive, meter, .. } = self;
        let (mut remove_stored, mut log) = (archive.duplicate_remover()?, archive.append_to_log()?);
        sorter.each_chunk(archive, meter, |keys, meter| {
            remove_stored(keys, &mut || meter.poll())?;
            for key in keys.iter() {
                meter.count_state()?;
                if goal.is_met(key, archive.depth() + 1, meter)? {
                    return Err(Halt::Found(key.clone()));
                }
            }
            *last_key = keys.last().cloned().or(last_key.take());
            Ok(log.push(keys, &mut || meter.poll())?)
        })?;
        let layer = log.finish(true)?;
        archive.manifest.add_moves(move_sum);
        archive.manifest.finished = layer.keys == 0;
        if layer.keys > 0 {
            archive.add_layer(layer)?;
        }
        Ok(layer)
    }

    /// The successors of the last layer, and the sum of the moves to them.
    fn expand_last_layer(&mut self) -> Result<(Sorter<S::Stored>, u64)> {
        let layer = self.archive.last_layer();
        // A generous limit may be more than the machine has, so take only what the layer is likely
        // to use: 32 successors a state, or four million if that is more.
        let mut sorter =
            Sorter::new(layer.keys.saturating_mul(32).max(1 << 22), &self.meter.budget)?;
        let (mut parents, mut sum) = (self.archive.read(layer)?, 0_u64);
        while parents.next_frame()? {
            for parent in &parents.keys {
                self.meter.count_expansion()?;
                sum = sum.wrapping_add(self.expand_into(&mut sorter, parent)?);
            }
        }
        Ok((sorter, sum))
    }

    /// Adds the successors of `parent` to `sorter`, and gives the [`MoveSum`] of its moves.
    #[inline(always)]
    pub(super) fn expand_into(
        &mut self,
        sorter: &mut Sorter<S::Stored>,
        parent: &S::Stored,
    ) -> Result<u64> {
        let mut moves = MoveSum::out_of(parent);
        self.keyed.successors(
            parent,
            self.meter,
            #[inline(always)]
            |key, _, meter| {
                self.archive.admit(&key)?;
                moves.add(&key);
                sorter.add(key, &mut self.archive, meter)
            },
        )?;
        Ok(moves.sum())
    }
}
