//! Adding one layer of any size: sort its parents' successors, then remove the stored ones.

use alloc::vec::Vec;

use super::manifest::SortedRun;
use super::merge::union;
use super::search::{FoundGoal, StoredBfs};
use crate::engine::support::sort_distinct;
use crate::error::Result;
use crate::space::Pack;
use crate::store::List;

impl<S: Pack> StoredBfs<'_, S> {
    pub(super) fn add_wide_layer(
        &mut self,
        goal: impl FnMut(S::Key) -> bool,
    ) -> Result<Option<FoundGoal<S::Key>>> {
        let (mut buffer, mut spills) = (List::new(&self.meter.budget), Vec::new());
        let outcome = self
            .sort_successors(&mut buffer, &mut spills)
            .and_then(|()| self.append_new(&buffer, &spills, goal));
        drop(buffer);
        match outcome {
            Ok(WideOutcome::Layer(layer, last)) => {
                self.archive.manifest.finished = last.is_none();
                last.map_or(Ok(()), |_| self.archive.add_layer(layer))?;
                self.commit(layer, last.as_slice()).map(|()| None)
            }
            Ok(WideOutcome::Goal(key)) => self
                .archive
                .tidy(&[])
                .map(|()| Some(FoundGoal { key, depth: self.archive.counts.len() })),
            Err(error) => {
                // Frees the disk, if that is what ran out. A resumed search tidies up in any case.
                let _ = self.archive.tidy(&[]);
                Err(error)
            }
        }
    }

    /// Leaves the successors of the last layer, sorted, in `spills` and `buffer`.
    fn sort_successors(
        &mut self,
        buffer: &mut List<S::Key>,
        spills: &mut Vec<SortedRun>,
    ) -> Result<()> {
        let Self { keyed, archive, meter, .. } = self;
        let layer = archive.layer(archive.counts.len() - 1);
        // A generous limit may be more than the machine has, so take only what the layer is likely
        // to use: 32 successors a state, or four million if that is more.
        let useful = usize::try_from(layer.keys.saturating_mul(32)).unwrap_or(usize::MAX);
        let capacity = (meter.budget.room() / size_of::<S::Key>()).clamp(1, useful.max(1 << 22));
        buffer.reserve_exact(capacity)?;
        let mut parents = archive.read(layer)?;
        while parents.next_frame()? {
            for &parent in &parents.keys {
                meter.count_expansion()?;
                keyed.successors(
                    parent,
                    meter,
                    #[inline(always)]
                    |key, meter| {
                        if buffer.len() == buffer.capacity() {
                            archive.spill(spills, buffer, &mut || meter.poll())?;
                        }
                        buffer.push(key)
                    },
                )?;
            }
        }
        sort_distinct(buffer, &mut || meter.poll())
    }

    /// Appends to the log those of the successors that are new.
    fn append_new(
        &mut self,
        buffer: &[S::Key],
        spills: &[SortedRun],
        mut goal: impl FnMut(S::Key) -> bool,
    ) -> Result<WideOutcome<S::Key>> {
        let Self { archive, meter, .. } = self;
        let (mut remove_duplicates, mut log) =
            (archive.duplicate_remover()?, archive.append_to_log()?);
        let (mut last, mut found) = (None, None);
        union(&mut archive.streams(spills)?, (buffer, archive.layout.keys), |keys| {
            meter.poll()?;
            remove_duplicates(keys, &mut || meter.poll())?;
            for &key in keys.iter() {
                meter.count_state()?;
                if goal(key) {
                    found = Some(key);
                    return Ok(false);
                }
            }
            last = keys.last().copied().or(last);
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
