//! The loop over stored layers, and the way back along them.

use alloc::vec::Vec;

use super::archive::{Archive, STREAM_FRAMES};
use super::directory::Directory;
use super::frame::{Layout, MAX_KEYS};
use super::manifest::Run;
use super::narrow::Habits;
use crate::answer::{Census, Path};
use crate::engine::control::Starts;
use crate::engine::meter::Meter;
use crate::engine::signature::Keyed;
use crate::error::{Error, ErrorKind, Result};
use crate::space::Pack;
use crate::stats::Stats;
use crate::store::{Budget, Word};

const DEFAULT_MEMORY: usize = 512 << 20;
const MIN_MEMORY: usize = 64 << 10;

/// What is held apart from streams and keys: LZ4's table, paths, the manifest.
const SUNDRIES: usize = 24 << 10;

const MAX_WITNESSES: usize = 32;

/// A goal's key and its depth.
pub(super) type Found<K> = Option<(K, usize)>;

pub(super) struct Search<'a, S: Pack, P> {
    pub(super) keyed: Keyed<'a, S>,
    pub(super) archive: Archive<S::Key>,
    pub(super) meter: &'a mut Meter<P>,
    pub(super) habits: Habits<S::Key>,
}

impl<'a, S: Pack, P: FnMut(&Stats)> Search<'a, S, P> {
    /// Opens a search and stores its starts if need be. Whatever can be refused is refused first.
    pub(super) fn new(
        keyed: Keyed<'a, S>,
        starts: &Starts<S::State>,
        label: &str,
        open: impl FnOnce() -> Result<Directory>,
        meter: &'a mut Meter<P>,
    ) -> Result<Self> {
        let memory = meter.limits.memory_bytes.unwrap_or(DEFAULT_MEMORY);
        if memory < MIN_MEMORY {
            return Err(too_little_memory(MIN_MEMORY));
        }
        meter.budget.limit = memory;
        let starts = keyed.starts(starts, meter)?;
        let signature = keyed.signature(label, &starts, meter)?;

        let frame_bytes = |keys: usize| keys * size_of::<S::Key>();
        let keys = (memory / 4 / STREAM_FRAMES / frame_bytes(1)).min(MAX_KEYS);
        let layout = Layout { key_bytes: keyed.width.bits().div_ceil(8) as usize, keys };
        let mut archive = Archive::open(open()?, signature, layout)?;
        let reserved = STREAM_FRAMES * frame_bytes(archive.layout.keys) + SUNDRIES;
        if reserved > memory - memory / 8 {
            return Err(too_little_memory(reserved + reserved / 7 + 1));
        }
        meter.budget.claim(reserved)?;
        for &(key, moves) in &archive.manifest.witnesses {
            meter.poll()?;
            if keyed.moves_digest(S::Key::narrow(key), drop)? != moves {
                return Err(archive.another_problem());
            }
        }
        archive.verify(&mut || meter.poll())?;

        let mut search = Self { keyed, archive, meter, habits: Habits::default() };
        if search.archive.counts.is_empty() {
            // The manifest goes first, so that no file of ours is ever without one.
            search.archive.commit()?;
            let mut log = search.archive.append_to_log()?;
            log.push(&starts)?;
            let layer = log.end_run()?;
            log.close(true)?;
            search.archive.add_layer(layer)?;
            search.commit(layer, &starts[..1])?;
        }
        search.meter.budget.free(starts);
        Ok(search)
    }

    pub(super) fn census(mut self) -> Result<Census> {
        self.meter.stats.depth = self.archive.counts.len() - 1;
        self.meter.count_states(self.archive.total())?;
        self.extend(|_| false)?;
        Ok(Census::new(self.archive.counts, true, false))
    }

    pub(super) fn find(
        mut self,
        mut goal: impl FnMut(S::Key) -> bool,
    ) -> Result<Option<Path<S::State, S::Action>>> {
        let found = match self.find_stored(&mut goal)? {
            None => self.extend(goal)?,
            found => found,
        };
        found.map(|(key, depth)| self.path_to(key, depth)).transpose()
    }

    /// Earlier questions may have had another goal, or none.
    fn find_stored(&mut self, mut goal: impl FnMut(S::Key) -> bool) -> Result<Found<S::Key>> {
        let mut reader = self.archive.read(Run::default())?;
        for depth in 0..self.archive.counts.len() {
            self.meter.stats.depth = depth;
            reader.jump_to(self.archive.layer(depth))?;
            while reader.next_frame()? {
                self.meter.poll()?;
                for &key in &reader.keys {
                    self.meter.count_state()?;
                    if goal(key) {
                        return Ok(Some((key, depth)));
                    }
                }
            }
        }
        Ok(None)
    }

    /// Adds layers until one has a goal or is empty.
    fn extend(&mut self, mut goal: impl FnMut(S::Key) -> bool) -> Result<Found<S::Key>> {
        while !self.archive.manifest.finished {
            self.archive.compact(&mut || self.meter.poll())?;
            let stored = self.archive.counts.len();
            let mut found = self.add_narrow_layers(&mut goal)?;
            if found.is_none()
                && self.archive.counts.len() == stored
                && !self.archive.manifest.finished
            {
                found = self.add_wide_layer(&mut goal)?;
            }
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// Commits the layers added since the last time. `run` has all their keys, and `witnesses` are
    /// a few of them, by which to recognise the space.
    pub(super) fn commit(&mut self, run: Run, witnesses: &[S::Key]) -> Result<()> {
        let manifest = &mut self.archive.manifest;
        manifest.runs.extend((run.keys > 0).then_some(run));
        if manifest.witnesses.len() >= MAX_WITNESSES {
            manifest.witnesses = manifest.witnesses.iter().copied().step_by(2).collect();
        }
        for &key in witnesses {
            manifest.witnesses.push((key.widen(), self.keyed.moves_digest(key, drop)?));
        }
        self.meter.stats.depth = self.archive.counts.len() - 1;
        self.archive.commit()
    }

    /// Looks in each earlier layer for a state with a move to the last one chosen.
    fn path_to(&mut self, mut key: S::Key, depth: usize) -> Result<Path<S::State, S::Action>> {
        self.meter.stats.depth = depth;
        let (mut keys, mut reader) = (Vec::new(), self.archive.read(Run::default())?);
        Budget::default().reserve_exact(&mut keys, depth + 1)?;
        keys.push(key);
        for depth in (0..depth).rev() {
            reader.jump_to(self.archive.layer(depth))?;
            key = 'layer: loop {
                if !reader.next_frame()? {
                    return Err(Error::unrepeatable());
                }
                for (n, &parent) in reader.keys.iter().enumerate() {
                    if n % 16 == 0 {
                        self.meter.poll()?;
                    }
                    if self.keyed.leads(parent, key)? {
                        break 'layer parent;
                    }
                }
            };
            keys.push(key);
        }
        self.keyed.path_back_through(&keys)
    }
}

fn too_little_memory(needed: usize) -> Error {
    let message = format_args!(
        "this search on disk needs at least {needed} bytes; raise `Limits::memory_bytes`"
    );
    Error::new(ErrorKind::MemoryLimit, message)
}
