//! An external merge sort, which also removes repeats.

use alloc::vec::Vec;

use super::archive::{Archive, MAX_SPILLS};
use super::manifest::SortedRun;
use super::merge::union;
use crate::engine::large::keys::{KeyList, StoredKey, sort_distinct};
use crate::engine::question::Meter;
use crate::error::{Error, Result};
use crate::store::{Budget, Checkpoint};

/// The most stored keys that are sorted at once, since a generous limit may be more than the machine has.
const MAX_CONVERTED: u64 = 1 << 24;

/// Keys in a buffer, and *spills*: the sorted runs into which that was emptied whenever it was full. Their files
/// are named by no manifest, so they last only until the archive is tidied.
pub(super) struct Sorter<K> {
    buffer: KeyList<K>,
    spills: Vec<SortedRun>,
}

impl<K: StoredKey> Sorter<K> {
    /// Its buffer takes `wanted` keys, or as many as the budget has room for. Where keys may own memory, half the
    /// room is left for that.
    pub(super) fn new(wanted: u64, budget: &Budget) -> Result<Self> {
        let fit = budget.room() / size_of::<K>() / if K::IS_WORD { 1 } else { 2 };
        let mut buffer = KeyList::new(budget);
        buffer.reserve_exact(wanted.min(fit as u64).max(1) as usize)?;
        Ok(Self { buffer, spills: Vec::new() })
    }

    /// What `convert` makes of every stored key. All of it is spilt, which leaves the memory to the caller.
    pub(super) fn of_stored(
        archive: &mut Archive<K>,
        meter: &mut Meter,
        mut convert: impl FnMut(&K) -> Result<K>,
    ) -> Result<Self> {
        let mut sorter = Self::new(archive.total().min(MAX_CONVERTED), &meter.budget)?;
        for run in archive.manifest.runs.clone() {
            archive.read(run)?.each_key(meter, |key, meter| {
                meter.tick()?;
                sorter.add(convert(key)?, archive, meter)
            })?;
        }
        sorter.spill(archive, &mut || meter.poll())?;
        Ok(Self { buffer: KeyList::default(), ..sorter })
    }

    #[inline(always)]
    pub(super) fn add(
        &mut self,
        key: K,
        archive: &mut Archive<K>,
        meter: &mut Meter,
    ) -> Result<()> {
        let is_full = self.buffer.len() == self.buffer.capacity();
        if is_full || !K::IS_WORD && key.heap_bytes() > self.buffer.budget().room() {
            self.spill(archive, &mut || meter.poll())?;
        }
        self.buffer.push(key)
    }

    pub(super) fn has_spilt(&self) -> bool {
        !self.spills.is_empty()
    }

    /// Empties the buffer into a new spill, and merges some if they are too many.
    #[cold]
    fn spill(&mut self, archive: &mut Archive<K>, poll: Checkpoint) -> Result<()> {
        sort_distinct(&mut self.buffer, poll)?;
        self.spills.push(archive.write_sorted(&self.buffer, false, poll)?);
        self.buffer.clear();
        if self.spills.len() > MAX_SPILLS {
            archive.merge_newest(&mut self.spills, false, poll)?;
            archive.tidy(&self.spills)?;
        }
        Ok(())
    }

    /// Shows `visit` each key once, in ascending chunks.
    pub(super) fn each_chunk<E: From<Error>>(
        &mut self,
        archive: &Archive<K>,
        meter: &mut Meter,
        mut visit: impl FnMut(&mut Vec<K>, &mut Meter) -> Result<(), E>,
    ) -> Result<(), E> {
        sort_distinct(&mut self.buffer, &mut || meter.poll())?;
        union(archive.streams(&self.spills)?, &self.buffer, archive.layout, |keys| {
            meter.poll()?;
            visit(keys, meter)
        })
    }
}
