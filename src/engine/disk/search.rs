//! A stored search joined to a space: opening it, the loop over its layers, and the way back along them.

use super::archive::{Archive, STREAM_FRAMES};
use super::directory::Directory;
use super::frame::FrameLayout;
use super::manifest::{MAX_FRAME_KEYS, SortedRun};
use super::method::{NarrowState, StretchWork};
use crate::answer::{Census, Path};
use crate::engine::support::{KeyedSpace, Meter, Starts};
use crate::error::{Error, ErrorKind, Result};
use crate::space::Pack;
use crate::store::{Charge, List, Word};

const DEFAULT_MEMORY: usize = 512 << 20;
const MIN_MEMORY: usize = 64 << 10;

/// What is held apart from streams and keys: LZ4's table, paths, the manifest.
const OVERHEAD_BYTES: usize = 24 << 10;

const MAX_WITNESSES: usize = 32;

pub(super) struct FoundGoal<K> {
    pub(super) key: K,
    pub(super) depth: usize,
}

/// A stored search, joined to its space for one question.
pub(super) struct StoredBfs<'a, S: Pack> {
    pub(super) keyed: KeyedSpace<'a, S>,
    pub(super) archive: Archive<S::Key>,
    pub(super) meter: &'a mut Meter<'a>,
    pub(super) max_depth: usize,
    /// Pays for the buffers of open files.
    _buffers: Charge,
}

impl<'a, S: Pack> StoredBfs<'a, S> {
    /// Opens a search and stores its starts if need be. Whatever can be refused is refused first.
    pub(super) fn new(
        keyed: KeyedSpace<'a, S>,
        starts: &Starts<S::State>,
        (label, max_depth): (&str, usize),
        open: impl FnOnce() -> Result<Directory>,
        meter: &'a mut Meter<'a>,
    ) -> Result<Self> {
        let memory = meter.limits.memory_bytes.unwrap_or(DEFAULT_MEMORY);
        if memory < MIN_MEMORY {
            return Err(too_little_memory(MIN_MEMORY));
        }
        meter.budget.set_limit(memory);
        let starts = keyed.starts(starts, meter)?;
        let signature = keyed.signature(label, &starts, usize::MAX, meter)?;

        let frame_bytes = |keys: usize| keys * size_of::<S::Key>();
        // A new search gives a quarter of its memory to open files.
        let keys = (memory / 4 / STREAM_FRAMES / frame_bytes(1)).min(MAX_FRAME_KEYS);
        let layout = FrameLayout { key_bytes: keyed.width.bits().div_ceil(8) as usize, keys };
        let mut archive = Archive::open(open()?, signature, layout)?;
        let reserved = STREAM_FRAMES * frame_bytes(archive.layout.keys) + OVERHEAD_BYTES;
        // An eighth of the memory must be left for keys, so the least is 8/7 of what is reserved.
        if reserved > memory - memory / 8 {
            return Err(too_little_memory(reserved + reserved / 7 + 1));
        }
        let mut charge = Charge::new(&meter.budget);
        charge.add(reserved)?;
        for &(key, moves) in &archive.manifest.witnesses {
            meter.poll()?;
            if keyed.moves_digest(S::Key::narrow(key), meter, drop)? != moves {
                return Err(archive.another_problem());
            }
        }
        archive.verify(&mut || meter.poll())?;

        let mut search = Self { keyed, archive, meter, max_depth, _buffers: charge };
        if search.archive.counts.is_empty() {
            // The manifest goes first, so that no file of ours is ever without one.
            search.archive.commit()?;
            let mut log = search.archive.append_to_log()?;
            for keys in starts.chunks(search.archive.layout.keys) {
                search.meter.poll()?;
                log.push(keys)?;
            }
            let layer = log.end_run()?;
            log.close(true)?;
            search.archive.add_layer(layer)?;
            search.commit(layer, &starts[..1])?;
        }
        Ok(search)
    }

    /// Commits the layers added since the last time. `run` has all their keys, and `witnesses` are
    /// a few of them, by which to recognise the space.
    pub(super) fn commit(&mut self, run: SortedRun, witnesses: &[S::Key]) -> Result<()> {
        let manifest = &mut self.archive.manifest;
        manifest.runs.extend((run.keys > 0).then_some(run));
        if manifest.witnesses.len() >= MAX_WITNESSES {
            manifest.witnesses = manifest.witnesses.iter().copied().step_by(2).collect();
        }
        // The layers are sound even if the space fails on a witness, so they are saved first.
        let witnessed = witnesses.iter().try_for_each(|&key| {
            manifest.witnesses.push((key.widen(), self.keyed.moves_digest(key, self.meter, drop)?));
            Ok(())
        });
        self.meter.stats.depth = self.archive.counts.len() - 1;
        self.archive.commit().and(witnessed)
    }
}

fn too_little_memory(needed: usize) -> Error {
    let message = format_args!(
        "this search on disk needs at least {needed} bytes; raise `Limits::memory_bytes`"
    );
    Error::new(ErrorKind::MemoryLimit, message)
}

impl<S: Pack> StoredBfs<'_, S> {
    pub(super) fn census(mut self) -> Result<Census> {
        let layers = self.max_depth.saturating_add(1);
        self.meter.stats.depth = self.max_depth.min(self.archive.counts.len() - 1);
        self.meter.count_states(self.archive.counts.iter().take(layers).sum())?;
        self.extend(|_| false)?;
        let mut truncated = self.archive.counts.len() > layers;
        if !truncated && !self.archive.manifest.finished {
            // This stops at the first new state, and stores none.
            self.meter.refuse_more_states();
            truncated = match self.add_wide_layer(|_| true) {
                Err(error) if error.kind() == ErrorKind::StateLimit => true,
                outcome => outcome?.is_some(),
            };
        }
        self.archive.counts.truncate(layers);
        Ok(Census::new(self.archive.counts, true, truncated))
    }

    pub(super) fn find(
        mut self,
        mut goal: impl FnMut(S::Key) -> bool,
    ) -> Result<Option<Path<S::State, S::Action>>> {
        let found = match self.find_stored(&mut goal)? {
            None => self.extend(goal)?,
            found => found,
        };
        found.map(|goal| self.path_to(goal)).transpose()
    }

    /// Earlier questions may have had another goal, or none.
    fn find_stored(
        &mut self,
        mut goal: impl FnMut(S::Key) -> bool,
    ) -> Result<Option<FoundGoal<S::Key>>> {
        let mut reader = self.archive.read(SortedRun::default())?;
        for depth in 0..=self.max_depth.min(self.archive.counts.len() - 1) {
            self.meter.stats.depth = depth;
            reader.jump_to(self.archive.layer(depth))?;
            while reader.next_frame()? {
                self.meter.poll()?;
                for &key in &reader.keys {
                    self.meter.count_state()?;
                    if goal(key) {
                        return Ok(Some(FoundGoal { key, depth }));
                    }
                }
            }
        }
        Ok(None)
    }

    /// Adds layers until one has a goal, is empty or lies at `max_depth`.
    fn extend(&mut self, goal: impl FnMut(S::Key) -> bool) -> Result<Option<FoundGoal<S::Key>>> {
        let mut narrow = NarrowState::default();
        narrow.known_strays = List::new(&self.meter.budget);
        let found = self.add_layers(&mut narrow, goal);
        let removed = self.drop_index(&mut narrow);
        found.and_then(|found| removed.map(|()| found))
    }

    fn add_layers(
        &mut self,
        narrow: &mut NarrowState<S::Key>,
        mut goal: impl FnMut(S::Key) -> bool,
    ) -> Result<Option<FoundGoal<S::Key>>> {
        while !self.archive.manifest.finished && self.archive.counts.len() <= self.max_depth {
            self.archive.compact(&mut || self.meter.poll())?;
            let (layers, states) = (self.archive.counts.len(), self.meter.stats.states);
            let mut work = StretchWork::default();
            if let Some(found) = self.add_narrow_layers(narrow, &mut work, &mut goal)? {
                return Ok(Some(found));
            }
            let is_wide = self.archive.counts.len() == layers && !self.archive.manifest.finished;
            if is_wide && let Some(found) = self.add_wide_layer(&mut goal)? {
                return Ok(Some(found));
            }
            if !self.archive.manifest.finished {
                work.new_states = self.meter.stats.states - states;
                self.choose_method(narrow, &work, is_wide)?;
            }
        }
        Ok(None)
    }

    /// Looks in each earlier layer for a state with a move to the last one chosen.
    fn path_to(&mut self, goal: FoundGoal<S::Key>) -> Result<Path<S::State, S::Action>> {
        let FoundGoal { mut key, depth } = goal;
        self.meter.stats.depth = depth;
        // The memory limit is for working space, and the answer may well be larger.
        self.meter.stop_counting_memory();
        let (mut keys, mut reader) = (List::default(), self.archive.read(SortedRun::default())?);
        keys.push(key)?;
        let mut buffered_from = u64::MAX;
        for layer in (0..depth).rev().map(|depth| self.archive.layer(depth)) {
            if layer.start < buffered_from {
                buffered_from = reader.buffer_up_to(layer)?;
            }
            reader.jump_to(layer)?;
            key = 'layer: loop {
                if !reader.next_frame()? {
                    return Err(Error::unrepeatable());
                }
                for &parent in &reader.keys {
                    self.meter.tick()?;
                    if self.keyed.has_move(parent, key, self.meter)? {
                        break 'layer parent;
                    }
                }
            };
            keys.push(key)?;
        }
        self.keyed.path_back_through(&keys, self.meter)
    }
}
