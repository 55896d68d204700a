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
use crate::engine::large::keys::{Format, FrameLayout, StoredKey};
use crate::error::{Error, ErrorKind, Result};
use crate::store::Checkpoint;

/// The most runs that new keys are checked against, and the most that wait to be merged.
const MAX_RUNS: usize = 8;
pub(super) const MAX_SPILLS: usize = 12;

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
        if (manifest.key_format, manifest.signature) != (K::Format::VERSION, signature) {
            return Err(directory.another_problem());
        }
        if !(1..=K::Format::MAX_PLACES as u64).contains(&manifest.frame_places) {
            let fault = "its frames are empty, or larger than the longest state that is allowed";
            return Err(damaged(&directory.manifest_path(), fault));
        }
        let layout = FrameLayout { places: manifest.frame_places as usize, ..layout };
        let last_file = manifest.runs.iter().map(|run| run.file).fold(LOG, u64::max);
        let (counts, ends, refused, scratch_files, key) = Default::default();
        Ok(Self {
            directory,
            manifest,
            layout,
            counts,
            ends,
            last_file,
            refused,
            scratch_files,
            key,
        })
    }

    pub(super) fn another_problem(&self) -> Error {
        self.directory.another_problem()
    }

    /// Checks every frame, and learns where the layers lie.
    pub(super) fn verify(&mut self, poll: Checkpoint) -> Result<()> {
        let log = SortedRun { file: LOG, start: 0, end: self.manifest.log_bytes, keys: 0 };
        // A run in the log is one of its layers, and is checked with it.
        let others = self.manifest.runs.clone().into_iter().filter(|run| run.file != LOG);
        for run in (log.end > 0).then_some(log).into_iter().chain(others) {
            let (mut reader, mut keys) = (self.read(run)?, 0);
            while reader.next_header()?.is_some() {
                poll()?;
                let header = reader.load()?;
                keys += header.outline.count as u64;
                if header.ends_run && run.file == LOG {
                    self.add_layer(SortedRun { end: reader.offset(), keys, ..log })?;
                    keys = 0;
                }
            }
            if keys != run.keys {
                return Err(damaged(&self.path(run.file), "keys are missing"));
            }
        }
        let in_runs: u128 = self.manifest.runs.iter().map(|run| u128::from(run.keys)).sum();
        if in_runs != self.total().into() {
            let fault = "its runs do not match its layers";
            return Err(damaged(&self.directory.manifest_path(), fault));
        }
        Ok(())
    }

    /// Fails for a key that is too long for a frame. Larger frames need memory that is in use by then, so the
    /// step must be given up and made again, by `StoredBfs::widening`.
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

    /// That of the last layer, of which there must be one.
    pub(super) fn depth(&self) -> usize {
        self.counts.len() - 1
    }

    pub(super) fn last_layer(&self) -> SortedRun {
        self.layer(self.depth())
    }

    /// The first of them is empty if the last is that of the starts.
    pub(super) fn last_two_layers(&self) -> [SortedRun; 2] {
        let before = self.depth().checked_sub(1).map(|depth| self.layer(depth));
        [before.unwrap_or_default(), self.last_layer()]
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
        FrameReader::new(self.path(run.file), run, self.layout)
    }

    fn path(&self, file: u64) -> PathBuf {
        self.directory.keys_path(self.manifest.id, file)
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
        FrameWriter::new(self.path(LOG), LOG, self.manifest.log_bytes, self.layout)
    }

    fn next_file(&mut self) -> PathBuf {
        self.last_file = self.last_file.wrapping_add(1).max(LOG + 1);
        self.path(self.last_file)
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

    /// Writes `sorted` as a run in a file of its own. See [`new_run`](Self::new_run).
    pub(super) fn write_sorted(
        &mut self,
        sorted: &[K],
        durable: bool,
        poll: Checkpoint,
    ) -> Result<SortedRun> {
        let mut writer = self.new_run()?;
        writer.push(sorted, poll)?;
        writer.finish(durable)
    }

    /// Begins a run in a file of its own, which is removed unless the next commit names it.
    fn new_run(&mut self) -> Result<FrameWriter<K>> {
        FrameWriter::new(self.next_file(), self.last_file, 0, self.layout)
    }

    /// Merges the newest runs, back to one that is over twice as large as they are together. That
    /// keeps large runs from being rewritten for the sake of a few keys.
    pub(super) fn merge_newest(
        &mut self,
        runs: &mut Vec<SortedRun>,
        durable: bool,
        poll: Checkpoint,
    ) -> Result<()> {
        let keys_from = |first: usize| runs[first..].iter().map(|run| run.keys).sum::<u64>();
        let first =
            (1..runs.len() - 1).rev().find(|&n| runs[n - 1].keys > 2 * keys_from(n)).unwrap_or(0);
        let mut writer = self.new_run()?;
        union(self.streams(&runs.split_off(first))?, &[], self.layout, |keys| {
            writer.push(keys, poll)
        })?;
        runs.push(writer.finish(durable)?);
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

    /// Gives up a step that has not begun to commit, and hands back its error. It frees the disk, in case that is
    /// what ran out. If it cannot, a resumed search will.
    pub(super) fn abandon(&self, error: Error) -> Error {
        let _ = self.tidy(&[]);
        error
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
