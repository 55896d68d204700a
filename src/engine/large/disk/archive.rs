//! A stored search: a log of its layers, and the same keys again in a few long sorted runs.

use alloc::vec::Vec;
use core::hash::{BuildHasher, Hasher};
use core::marker::PhantomData;
use std::hash::RandomState;
use std::path::PathBuf;

use super::directory::{Directory, damaged};
use super::frame::{FrameReader, FrameWriter};
use super::manifest::{LOG, Manifest, SortedRun};
use super::merge::{RunCursor, union};
use crate::engine::large::keys::{Format, FrameLayout, KeyList, StoredKey, sort_distinct};
use crate::engine::question::Meter;
use crate::error::{Error, ErrorKind, Result};
use crate::store::Checkpoint;

/// The most runs that new keys are checked against, and the most that wait to be merged.
const MAX_RUNS: usize = 8;
const MAX_SPILLS: usize = 12;

/// The most stored keys that are sorted at once, since a generous limit may be more than the machine has.
const MAX_CONVERTED: u64 = 1 << 24;

/// Bounds the memory of all open files at once, in frames.
///
/// A reader or writer holds four: the file's buffer, the payload, its plain form and the keys. Each
/// input of a merge takes two more, in the merged chunk and in the space to sort that. There may be
/// one spill too many, and the keys in memory are an input too. There may also be one stored run too
/// many, and at most three other files are open.
pub(super) const STREAM_FRAMES: usize = 6 * (MAX_SPILLS + 2) + 4 * (MAX_RUNS + 1 + 3);

pub(super) struct Archive<K> {
    directory: Directory,
    /// Changes count only once they are [committed](Self::commit).
    pub(super) manifest: Manifest,
    pub(super) layout: FrameLayout,
    /// For each layer, its number of keys and where it ends in the log.
    pub(super) counts: Vec<u64>,
    ends: Vec<u64>,
    last_file: u64,
    /// The places of a key that was too long for a frame.
    pub(super) refused: Option<usize>,
    /// The numbers of the working files that outlast commits.
    scratch_files: Vec<u64>,
    key: PhantomData<K>,
}

impl<K: StoredKey> Archive<K> {
    /// Reads the manifest, or makes one up if there is none. Nothing is written.
    ///
    /// A search keeps the frame size that it began with, or that its longest state needed, since that sets
    /// the least memory it needs.
    pub(super) fn open(directory: Directory, signature: u64, layout: FrameLayout) -> Result<Self> {
        let manifest = match directory.read_manifest()? {
            Some(bytes) => Manifest::parse(&bytes, &directory.manifest_path())?,
            None => Manifest {
                id: RandomState::new().build_hasher().finish(),
                signature,
                key_format: K::Format::VERSION,
                frame_places: layout.places as u64,
                ..Manifest::default()
            },
        };
        let layout = FrameLayout { places: manifest.frame_places as usize, ..layout };
        let last_file = manifest.runs.iter().map(|run| run.file).fold(LOG, u64::max);
        let (counts, ends) = Default::default();
        let archive = Self {
            directory,
            manifest,
            layout,
            counts,
            ends,
            last_file,
            refused: None,
            scratch_files: Vec::new(),
            key: PhantomData,
        };
        let Manifest { key_format, frame_places, .. } = archive.manifest;
        if (key_format, archive.manifest.signature) != (K::Format::VERSION, signature) {
            return Err(archive.another_problem());
        }
        if !(1..=K::Format::MAX_PLACES as u64).contains(&frame_places) {
            let fault = "its frames are empty, or larger than the longest state that is allowed";
            return Err(damaged(&archive.directory.manifest_path(), fault));
        }
        Ok(archive)
    }

    pub(super) fn another_problem(&self) -> Error {
        Error::invalid(format_args!(
            "{} holds the search of another problem: its space, starts or label differ; \
             start a new search in another directory",
            self.directory.path().display()
        ))
    }

    /// Checks every frame, and learns where the layers lie.
    pub(super) fn verify(&mut self, poll: Checkpoint) -> Result<()> {
        let log = SortedRun { file: LOG, start: 0, end: self.manifest.log_bytes, keys: 0 };
        let runs = self.manifest.runs.clone();
        for run in [log]
            .into_iter()
            .filter(|log| log.end > 0)
            .chain(runs.iter().copied().filter(|run| run.file != LOG))
        {
            let (mut reader, mut keys) = (self.read(run)?, 0);
            while reader.next_header()?.is_some() {
                poll()?;
                let header = reader.load()?;
                keys += header.outline.count as u64;
                if header.ends_run && run.file == LOG {
                    self.add_layer(SortedRun {
                        end: reader.offset(),
                        keys: core::mem::take(&mut keys),
                        ..log
                    })?;
                }
            }
            if keys != run.keys {
                return Err(damaged(
                    &self.directory.keys_path(self.manifest.id, run.file),
                    "keys are missing",
                ));
            }
        }
        if runs.iter().map(|run| u128::from(run.keys)).sum::<u128>() != self.total().into() {
            return Err(damaged(
                &self.directory.manifest_path(),
                "its runs do not match its layers",
            ));
        }
        Ok(())
    }

    /// Fails for a key that is too long for a frame. Larger frames need memory that is in use by then, so the
    /// step must be given up and [made again](super::search::StoredBfs::widening).
    #[inline(always)]
    pub(super) fn admit(&mut self, key: &K) -> Result<()> {
        if !K::IS_WORD && key.places() > self.layout.places {
            self.refused = Some(key.places());
            return Err(Error::new(ErrorKind::MemoryLimit, "a state is too long for a frame"));
        }
        Ok(())
    }

    pub(super) fn total(&self) -> u64 {
        self.counts.iter().sum()
    }

    pub(super) fn layer(&self, depth: usize) -> SortedRun {
        let start = depth.checked_sub(1).map_or(0, |before| self.ends[before]);
        SortedRun { file: LOG, start, end: self.ends[depth], keys: self.counts[depth] }
    }

    /// Takes note of a layer that has been written at the end of the log.
    pub(super) fn add_layer(&mut self, layer: SortedRun) -> Result<()> {
        for (list, value) in [(&mut self.counts, layer.keys), (&mut self.ends, layer.end)] {
            list.try_reserve(1).map_err(|_| Error::out_of_memory())?;
            list.push(value);
        }
        self.manifest.log_bytes = self.manifest.log_bytes.max(layer.end);
        Ok(())
    }

    pub(super) fn read(&self, run: SortedRun) -> Result<FrameReader<K>> {
        FrameReader::new(self.directory.keys_path(self.manifest.id, run.file), run, self.layout)
    }

    /// The places that the keys of `run` take, or any number above `most` if they take more than that.
    pub(super) fn places(&self, run: SortedRun, most: u64, poll: Checkpoint) -> Result<u64> {
        if K::IS_WORD || run.keys > most {
            return Ok(run.keys);
        }
        let (mut reader, mut places) = (self.read(run)?, 0);
        while places <= most && reader.next_frame()? {
            poll()?;
            places += reader.keys.iter().map(|key| key.places() as u64).sum::<u64>();
        }
        Ok(places)
    }

    /// The greatest key of a layer, if there is such a layer.
    pub(super) fn last_key(&self, depth: u128, poll: Checkpoint) -> Result<Option<K>> {
        if depth >= self.counts.len() as u128 {
            return Ok(None);
        }
        let mut reader = self.read(self.layer(depth as usize))?;
        while reader.next_header()?.is_some_and(|header| !header.ends_run) {
            poll()?;
        }
        reader.decode().map(|()| reader.keys.pop())
    }

    pub(super) fn streams(&self, runs: &[SortedRun]) -> Result<Vec<RunCursor<K>>> {
        runs.iter().map(|&run| self.read(run).map(RunCursor::new)).collect()
    }

    /// A function that removes every stored key from chunks of keys that ascend.
    pub(super) fn duplicate_remover(
        &self,
    ) -> Result<impl FnMut(&mut Vec<K>, Checkpoint) -> Result<()> + use<K>> {
        let mut streams = self.streams(&self.manifest.runs)?;
        // The newest runs hold the most duplicates, which leaves less to look for in the others.
        Ok(move |keys: &mut Vec<K>, poll: Checkpoint| {
            streams.iter_mut().rev().try_for_each(|stream| stream.remove_known(keys, poll))
        })
    }

    pub(super) fn append_to_log(&self) -> Result<FrameWriter<K>> {
        FrameWriter::new(
            self.directory.keys_path(self.manifest.id, LOG),
            LOG,
            self.manifest.log_bytes,
            self.layout,
        )
    }

    fn next_file(&mut self) -> PathBuf {
        self.last_file = self.last_file.wrapping_add(1).max(LOG + 1);
        self.directory.keys_path(self.manifest.id, self.last_file)
    }

    /// Names a working file, which stays until [`remove_scratch_files`](Self::remove_scratch_files).
    pub(super) fn new_scratch_file(&mut self) -> PathBuf {
        let path = self.next_file();
        self.scratch_files.push(self.last_file);
        path
    }

    pub(super) fn remove_scratch_files(&mut self) -> Result<()> {
        if core::mem::take(&mut self.scratch_files).is_empty() { Ok(()) } else { self.tidy(&[]) }
    }

    /// Writes `sorted` as a run in a file of its own. See [`write_run`](Self::write_run).
    pub(super) fn write_sorted(
        &mut self,
        sorted: &[K],
        durable: bool,
        poll: Checkpoint,
    ) -> Result<SortedRun> {
        let mut frames = sorted.chunks(self.layout.keys());
        self.write_run(durable, |writer| {
            frames.try_for_each(|keys| poll().and_then(|()| writer.push(keys)))
        })
    }

    /// A run in a file of its own, which is removed unless the next commit names it.
    fn write_run(
        &mut self,
        durable: bool,
        fill: impl FnOnce(&mut FrameWriter<K>) -> Result<()>,
    ) -> Result<SortedRun> {
        let path = self.next_file();
        let mut writer = FrameWriter::new(path, self.last_file, 0, self.layout)?;
        fill(&mut writer)?;
        let run = writer.end_run()?;
        writer.close(durable).map(|()| run)
    }

    /// Temporary runs that hold what `convert` makes of every stored key.
    pub(super) fn sort_converted(
        &mut self,
        meter: &mut Meter,
        mut convert: impl FnMut(&K) -> Result<K>,
    ) -> Result<Vec<SortedRun>> {
        let mut buffer = KeyList::up_to(self.total().min(MAX_CONVERTED), &meter.budget)?;
        let mut spills = Vec::new();
        for run in self.manifest.runs.clone() {
            let mut reader = self.read(run)?;
            while reader.next_frame()? {
                for key in &reader.keys {
                    meter.tick()?;
                    self.sort_in(&mut spills, &mut buffer, convert(key)?, meter)?;
                }
            }
        }
        self.spill(&mut spills, &mut buffer, &mut || meter.poll())?;
        Ok(spills)
    }

    /// Adds a key to `buffer`, which is first [spilt](Self::spill) if it is full.
    #[inline(always)]
    pub(super) fn sort_in(
        &mut self,
        spills: &mut Vec<SortedRun>,
        buffer: &mut KeyList<K>,
        key: K,
        meter: &mut Meter,
    ) -> Result<()> {
        if !buffer.has_room_for(&key) {
            self.spill(spills, buffer, &mut || meter.poll())?;
        }
        buffer.push(key)
    }

    /// Sorts `buffer` and empties it into a temporary run in `spills`, merging some if they are
    /// too many.
    #[cold]
    fn spill(
        &mut self,
        spills: &mut Vec<SortedRun>,
        buffer: &mut KeyList<K>,
        poll: Checkpoint,
    ) -> Result<()> {
        sort_distinct(buffer, poll)?;
        spills.push(self.write_sorted(buffer, false, poll)?);
        buffer.clear();
        if spills.len() > MAX_SPILLS {
            self.merge_newest(spills, false, poll)?;
            self.tidy(spills)?;
        }
        Ok(())
    }

    /// Merges the newest runs, back to one that is over twice as large as they are together. That
    /// keeps large runs from being rewritten for the sake of a few keys.
    fn merge_newest(
        &mut self,
        runs: &mut Vec<SortedRun>,
        durable: bool,
        poll: Checkpoint,
    ) -> Result<()> {
        let keys_from = |first: usize| runs[first..].iter().map(|run| run.keys).sum::<u64>();
        let first =
            (1..runs.len() - 1).rev().find(|&n| runs[n - 1].keys > 2 * keys_from(n)).unwrap_or(0);
        let (mut streams, stride) = (self.streams(&runs[first..])?, self.layout.keys());
        let merged = self.write_run(durable, |writer| {
            union(&mut streams, (&[], stride), |keys| {
                poll().and_then(|()| writer.push(keys)).map(|()| true)
            })
        })?;
        runs.truncate(first);
        runs.push(merged);
        Ok(())
    }

    /// Makes the manifest's present state the one that a resumed search will find.
    pub(super) fn commit(&mut self) -> Result<()> {
        #[cfg(test)]
        super::probes::count(&super::probes::COMMITS, 1);
        self.directory.write_manifest(&self.manifest.to_bytes())?;
        self.tidy(&[])
    }

    /// Keeps the runs few.
    pub(super) fn compact(&mut self, poll: Checkpoint) -> Result<()> {
        while self.manifest.runs.len() > MAX_RUNS {
            let mut runs = self.manifest.runs.clone();
            self.merge_newest(&mut runs, true, poll)?;
            self.manifest.runs = runs;
            self.commit()?;
        }
        Ok(())
    }

    /// Removes the files that are neither in the manifest nor among `spills`.
    pub(super) fn tidy(&self, spills: &[SortedRun]) -> Result<()> {
        let wanted = |file| {
            file == LOG
                || self.scratch_files.contains(&file)
                || self.manifest.runs.iter().chain(spills).any(|run| run.file == file)
        };
        self.directory.tidy(self.manifest.id, wanted)
    }
}
