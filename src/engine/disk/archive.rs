//! A stored search: a log of its layers, and the same keys again in a few long sorted runs.

use alloc::vec::Vec;
use core::hash::{BuildHasher, Hasher};
use core::marker::PhantomData;
use std::hash::RandomState;

use super::directory::{Directory, damaged};
use super::frame::{Layout, Reader, Writer};
use super::manifest::{LOG, Manifest, Run};
use super::merge::{Stream, union};
use crate::error::{Error, Result};
use crate::store::Word;

/// The most runs that new keys are checked against, and the most that wait to be merged.
const MAX_RUNS: usize = 8;
const MAX_SPILLS: usize = 12;

/// Bounds the memory of all streams at once, in frames. A reader or writer holds four, a merge two
/// more for each of its inputs, and there are at most three others.
pub(super) const STREAM_FRAMES: usize = 6 * (MAX_SPILLS + 2) + 4 * (MAX_RUNS + 1 + 3);

pub(super) type Poll<'a> = &'a mut dyn FnMut() -> Result<()>;

pub(super) struct Archive<K> {
    directory: Directory,
    /// Changes count only once they are [committed](Self::commit).
    pub(super) manifest: Manifest,
    pub(super) layout: Layout,
    /// For each layer, its number of keys and where it ends in the log.
    pub(super) counts: Vec<u64>,
    ends: Vec<u64>,
    last_file: u64,
    key: PhantomData<K>,
}

impl<K: Word> Archive<K> {
    /// Reads the manifest, or makes one up if there is none. Nothing is written.
    pub(super) fn open(directory: Directory, signature: u64, layout: Layout) -> Result<Self> {
        let mut manifest = match directory.read_manifest()? {
            Some(bytes) => Manifest::parse(&bytes, &directory.manifest_path())?,
            None => Manifest {
                id: RandomState::new().build_hasher().finish(),
                signature,
                ..Manifest::default()
            },
        };
        manifest.frame_keys = manifest.frame_keys.max(layout.keys as u64);
        let layout = Layout { keys: manifest.frame_keys as usize, ..layout };
        let last_file = manifest.runs.iter().map(|run| run.file).fold(LOG, u64::max);
        let (counts, ends) = Default::default();
        let archive =
            Self { directory, manifest, layout, counts, ends, last_file, key: PhantomData };
        if archive.manifest.signature == signature {
            Ok(archive)
        } else {
            Err(archive.another_problem())
        }
    }

    pub(super) fn another_problem(&self) -> Error {
        Error::invalid(format_args!(
            "{} holds the search of another problem: its space, starts or label differ",
            self.directory.path().display()
        ))
    }

    /// Checks every frame, and learns where the layers lie.
    pub(super) fn verify(&mut self, poll: Poll) -> Result<()> {
        let log = Run { file: LOG, start: 0, end: self.manifest.log_bytes, keys: 0 };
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
                keys += header.count as u64;
                if header.ends_run && run.file == LOG {
                    self.add_layer(Run {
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

    pub(super) fn total(&self) -> u64 {
        self.counts.iter().sum()
    }

    pub(super) fn layer(&self, depth: usize) -> Run {
        let start = depth.checked_sub(1).map_or(0, |before| self.ends[before]);
        Run { file: LOG, start, end: self.ends[depth], keys: self.counts[depth] }
    }

    /// Takes note of a layer that has been written at the end of the log.
    pub(super) fn add_layer(&mut self, layer: Run) -> Result<()> {
        for (list, value) in [(&mut self.counts, layer.keys), (&mut self.ends, layer.end)] {
            list.try_reserve(1).map_err(|_| Error::out_of_memory())?;
            list.push(value);
        }
        self.manifest.log_bytes = self.manifest.log_bytes.max(layer.end);
        Ok(())
    }

    pub(super) fn read(&self, run: Run) -> Result<Reader<K>> {
        Reader::new(self.directory.keys_path(self.manifest.id, run.file), run, self.layout)
    }

    pub(super) fn streams(&self, runs: &[Run]) -> Result<Vec<Stream<K>>> {
        runs.iter().map(|&run| self.read(run).map(Stream::new)).collect()
    }

    /// A way to remove every stored key from chunks of keys that ascend.
    pub(super) fn sieve(&self) -> Result<impl FnMut(&mut Vec<K>) -> Result<()> + use<K>> {
        let mut streams = self.streams(&self.manifest.runs)?;
        // The newest runs strike most, which leaves less to look for in the others.
        Ok(move |keys: &mut Vec<K>| {
            streams.iter_mut().rev().try_for_each(|stream| stream.strike_from(keys))
        })
    }

    pub(super) fn append_to_log(&self) -> Result<Writer<K>> {
        Writer::new(
            self.directory.keys_path(self.manifest.id, LOG),
            LOG,
            self.manifest.log_bytes,
            self.layout,
        )
    }

    /// A run in a file of its own, which is removed unless the next commit names it.
    pub(super) fn write_run(
        &mut self,
        durable: bool,
        fill: impl FnOnce(&mut Writer<K>) -> Result<()>,
    ) -> Result<Run> {
        self.last_file = self.last_file.wrapping_add(1).max(LOG + 1);
        let path = self.directory.keys_path(self.manifest.id, self.last_file);
        let mut writer = Writer::new(path, self.last_file, 0, self.layout)?;
        fill(&mut writer)?;
        let run = writer.end_run()?;
        writer.close(durable).map(|()| run)
    }

    /// Adds a temporary run to `spills`, merging some if they are too many.
    pub(super) fn spill(&mut self, spills: &mut Vec<Run>, sorted: &[K], poll: Poll) -> Result<()> {
        spills.push(self.write_run(false, |writer| writer.push(sorted))?);
        if spills.len() > MAX_SPILLS {
            self.merge_newest(spills, false, poll)?;
            self.tidy(spills)?;
        }
        Ok(())
    }

    /// Merges the newest runs, back to one that is much larger than they are together.
    fn merge_newest(&mut self, runs: &mut Vec<Run>, durable: bool, poll: Poll) -> Result<()> {
        let keys_from = |first: usize| runs[first..].iter().map(|run| run.keys).sum::<u64>();
        let first =
            (1..runs.len() - 1).rev().find(|&n| runs[n - 1].keys > 2 * keys_from(n)).unwrap_or(0);
        let (mut streams, stride) = (self.streams(&runs[first..])?, self.layout.keys);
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
        self.directory.write_manifest(&self.manifest.to_bytes())?;
        self.tidy(&[])
    }

    /// Keeps the runs few.
    pub(super) fn compact(&mut self, poll: Poll) -> Result<()> {
        while self.manifest.runs.len() > MAX_RUNS {
            let mut runs = self.manifest.runs.clone();
            self.merge_newest(&mut runs, true, poll)?;
            self.manifest.runs = runs;
            self.commit()?;
        }
        Ok(())
    }

    /// Removes the files that are neither in the manifest nor among `spills`.
    pub(super) fn tidy(&self, spills: &[Run]) -> Result<()> {
        let wanted = |file| {
            file == LOG || self.manifest.runs.iter().chain(spills).any(|run| run.file == file)
        };
        self.directory.tidy(self.manifest.id, wanted)
    }
}
