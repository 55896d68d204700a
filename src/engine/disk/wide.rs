//! Adding one layer of any size: sort its parents' successors, then strike out the known ones.

use alloc::vec::Vec;

use super::archive::Archive;
use super::manifest::Run;
use super::merge::union;
use super::search::{Found, Search};
use super::sort::sort_distinct;
use crate::engine::support::meter::Meter;
use crate::error::{Error, Result};
use crate::space::Pack;
use crate::store::Word;

impl<S: Pack> Search<'_, S> {
    pub(super) fn add_wide_layer(
        &mut self,
        goal: impl FnMut(S::Key) -> bool,
    ) -> Result<Found<S::Key>> {
        let (mut buffer, mut spills) = (Vec::new(), Vec::new());
        let outcome =
            self.gather(&mut buffer, &mut spills).and_then(|()| self.sift(&buffer, &spills, goal));
        self.meter.budget.free(buffer);
        match outcome {
            Ok(Sifted::Layer(layer, last)) => {
                self.archive.manifest.finished = last.is_none();
                last.map_or(Ok(()), |_| self.archive.add_layer(layer))?;
                self.commit(layer, last.as_slice()).map(|()| None)
            }
            Ok(Sifted::Goal(key)) => {
                self.archive.tidy(&[]).map(|()| Some((key, self.archive.counts.len())))
            }
            Err(error) => {
                // Frees the disk, if that is what ran out. A resumed search tidies up in any case.
                let _ = self.archive.tidy(&[]);
                Err(error)
            }
        }
    }

    /// Leaves the successors of the last layer, sorted, in `spills` and `buffer`.
    fn gather(&mut self, buffer: &mut Vec<S::Key>, spills: &mut Vec<Run>) -> Result<()> {
        let Self { keyed, archive, meter, .. } = self;
        let layer = archive.layer(archive.counts.len() - 1);
        // A generous limit may be more than the machine has, so take only what the layer can use.
        let useful = usize::try_from(layer.keys.saturating_mul(32)).unwrap_or(usize::MAX);
        let capacity = (meter.budget.room() / size_of::<S::Key>()).clamp(1, useful.max(1 << 22));
        meter.budget.reserve_exact(buffer, capacity)?;
        let mut parents = archive.read(layer)?;
        while parents.next_frame()? {
            for &parent in &parents.keys {
                meter.count_expansion()?;
                keyed.successors(
                    parent,
                    #[inline(always)]
                    |key| {
                        if buffer.len() == buffer.capacity() {
                            spill(archive, spills, buffer, meter)?;
                        }
                        buffer.push(key);
                        Ok::<_, Error>(())
                    },
                )?;
            }
        }
        sort_distinct(buffer, &mut || meter.poll())
    }

    /// Appends to the log those of the gathered keys that are new.
    fn sift(
        &mut self,
        buffer: &[S::Key],
        spills: &[Run],
        mut goal: impl FnMut(S::Key) -> bool,
    ) -> Result<Sifted<S::Key>> {
        let Self { archive, meter, .. } = self;
        let (mut strike_known, mut log) = (archive.sieve()?, archive.append_to_log()?);
        let (mut last, mut found) = (None, None);
        union(&mut archive.streams(spills)?, (buffer, archive.layout.keys), |keys| {
            meter.poll()?;
            strike_known(keys)?;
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
            return Ok(Sifted::Goal(key));
        }
        let layer = log.end_run()?;
        log.close(true).map(|()| Sifted::Layer(layer, last))
    }
}

enum Sifted<K> {
    /// A whole layer, and its last key unless it is empty.
    Layer(Run, Option<K>),
    Goal(K),
}

#[cold]
fn spill<K: Word>(
    archive: &mut Archive<K>,
    spills: &mut Vec<Run>,
    buffer: &mut Vec<K>,
    meter: &mut Meter,
) -> Result<()> {
    sort_distinct(buffer, &mut || meter.poll())?;
    archive.spill(spills, buffer, &mut || meter.poll())?;
    buffer.clear();
    Ok(())
}
