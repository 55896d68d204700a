//! Adding one layer of any size: sort its parents' successors, then remove the stored ones.

use alloc::vec::Vec;

use super::goal::KeyGoal;
use super::manifest::SortedRun;
use super::merge::union;
use super::search::StoredBfs;
use crate::engine::large::keys::{KeyAtDepth, KeyList, MoveSum, Portable, sort_distinct};
use crate::error::Result;

impl<S: Portable> StoredBfs<'_, S> {
    pub(super) fn add_wide_layer(
        &mut self,
        goal: &mut impl KeyGoal<S>,
    ) -> Result<Option<KeyAtDepth<S::Stored>>> {
        let (mut spills, mut move_sum) = (Vec::new(), 0);
        let outcome = self
            .sort_successors(&mut spills, &mut move_sum)
            .and_then(|buffer| self.append_new(&buffer, &spills, goal));
        match outcome {
            Ok(WideOutcome::Layer(layer, last)) => {
                self.archive.manifest.finished = last.is_none();
                self.archive.manifest.add_moves(move_sum);
                last.as_ref().map_or(Ok(()), |_| self.archive.add_layer(layer))?;
                self.commit(layer, last.as_slice()).map(|()| None)
            }
            Ok(WideOutcome::Goal(key)) => self
                .archive
                .tidy(&[])
                .map(|()| Some(KeyAtDepth { key, depth: self.archive.counts.len() })),
            Err(error) => {
                // Frees the disk, if that is what ran out. A resumed search tidies up in any case.
                let _ = self.archive.tidy(&[]);
                Err(error)
            }
        }
    }

    /// The successors of the last layer, sorted, less those that it leaves in `spills`. It adds the moves to
    /// `move_sum`.
    fn sort_successors(
        &mut self,
        spills: &mut Vec<SortedRun>,
        move_sum: &mut u64,
    ) -> Result<KeyList<S::Stored>> {
        let Self { keyed, archive, meter, .. } = self;
        let layer = archive.layer(archive.counts.len() - 1);
        // A generous limit may be more than the machine has, so take only what the layer is likely
        // to use: 32 successors a state, or four million if that is more.
        let mut buffer = KeyList::up_to(layer.keys.saturating_mul(32).max(1 << 22), &meter.budget)?;
        let mut parents = archive.read(layer)?;
        while parents.next_frame()? {
            for parent in &parents.keys {
                meter.count_expansion()?;
                let mut moves = MoveSum::out_of(parent);
                keyed.successors(
                    parent,
                    meter,
                    #[inline(always)]
                    |key, _, meter| {
                        archive.admit(&key)?;
                        moves.add(&key);
                        archive.sort_in(spills, &mut buffer, key, meter)
                    },
                )?;
                *move_sum = move_sum.wrapping_add(moves.sum());
            }
        }
        sort_distinct(&mut buffer, &mut || meter.poll()).map(|()| buffer)
    }

    /// Appends to the log those of the successors that are new.
    fn append_new(
        &mut self,
        buffer: &[S::Stored],
        spills: &[SortedRun],
        goal: &mut impl KeyGoal<S>,
    ) -> Result<WideOutcome<S::Stored>> {
        let Self { archive, meter, .. } = self;
        let (mut remove_duplicates, mut log) =
            (archive.duplicate_remover()?, archive.append_to_log()?);
        let (mut last, mut found) = (None, None);
        union(&mut archive.streams(spills)?, (buffer, archive.layout.keys()), |keys| {
            meter.poll()?;
            remove_duplicates(keys, &mut || meter.poll())?;
            for key in keys.iter() {
                meter.count_state()?;
                if goal.is_met(key, archive.counts.len(), meter)? {
                    found = Some(key.clone());
                    return Ok(false);
                }
            }
            last = keys.last().cloned().or(last.take());
            log.push(keys).map(|()| true)
        })?;
        if let Some(key) = found {
            return Ok(WideOutcome::Goal(key));
        }
        let layer = log.end_run()?;
        log.close(true).map(|()| WideOutcome::Layer(layer, last))
    }
}

enum WideOutcome<K> {
    /// A whole layer, and its last key unless it is empty.
    Layer(SortedRun, Option<K>),
    Goal(K),
}
