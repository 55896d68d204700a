//! A stored search joined to a space: opening it, the loop over its layers, and the way back along them.

use alloc::string::String;

use super::archive::{Archive, STREAM_FRAMES};
use super::directory::Directory;
use super::goal::KeyGoal;
use super::manifest::SortedRun;
use super::method::{NarrowState, StretchWork};
use crate::answer::{Census, Path};
use crate::engine::large::keys::{
    Format, FrameLayout, KeyAtDepth, KeyCodec, KeyList, KeyedSpace, MAX_FRAME_KEYS, Portable,
    StoredKey, Watch,
};
use crate::engine::question::{Extent, Meter, Starts};
use crate::engine::verify::{Evidence, Verification};
use crate::error::{Error, ErrorKind, Result};
use crate::stats::Stats;
use crate::store::{Charge, List};

const DEFAULT_MEMORY: usize = 512 << 20;
const MIN_MEMORY: usize = 64 << 10;

/// What is held apart from streams and keys: LZ4's table, paths, the manifest.
const OVERHEAD_BYTES: usize = 24 << 10;

const MAX_SAMPLES: usize = 32;

type FormatOf<S> = <<S as KeyCodec>::Stored as StoredKey>::Format;

pub(super) struct DiskOptions {
    pub(super) label: String,
    pub(super) max_depth: usize,
    /// Whether the user has promised that the stored states have the moves that they had.
    pub(super) assumes_unchanged: bool,
}

/// A stored search, joined to its space for one question.
pub(super) struct StoredBfs<'a, S: Portable> {
    pub(super) keyed: KeyedSpace<'a, S>,
    pub(super) archive: Archive<S::Stored>,
    pub(super) meter: &'a mut Meter<'a>,
    pub(super) max_depth: usize,
    starts: &'a Starts<S::State>,
    /// Pays for the buffers of open files.
    buffers: Charge,
}

impl<'a, S: Portable> StoredBfs<'a, S> {
    /// Opens a search and stores its starts if need be. Whatever can be refused is refused first.
    ///
    /// A question that `carries_on` from one that ran out of time does not check the stored moves again.
    pub(super) fn new(
        keyed: KeyedSpace<'a, S>,
        starts: &'a Starts<S::State>,
        options: &DiskOptions,
        carries_on: bool,
        open: impl FnOnce() -> Result<Directory>,
        meter: &'a mut Meter<'a>,
    ) -> Result<Self> {
        let memory = meter.limits.memory_bytes.unwrap_or(DEFAULT_MEMORY);
        if memory < MIN_MEMORY {
            return Err(too_little_memory(MIN_MEMORY, ""));
        }
        meter.budget.set_limit(memory);
        let start_keys = keyed.starts(starts, meter)?;
        let signature = keyed.signature(&options.label, &start_keys, usize::MAX, meter)?;

        // A new search gives a quarter of its memory to open files, or what its starts need.
        let places = (memory / 4 / STREAM_FRAMES / size_of::<S::Stored>()).min(MAX_FRAME_KEYS);
        let places = start_keys.iter().map(StoredKey::places).fold(places, usize::max);
        buffer_bytes::<S::Stored>(places, memory)?;
        let layout = FrameLayout { number_bytes: FormatOf::<S>::number_bytes(keyed.bits), places };
        let (archive, buffers) =
            (Archive::open(open()?, signature, layout)?, Charge::new(&meter.budget));
        let mut search =
            Self { keyed, archive, meter, max_depth: options.max_depth, starts, buffers };
        search.set_frame_size(search.archive.layout.places)?;
        search.archive.verify(&mut || search.meter.poll())?;
        search.check_samples()?;

        if search.archive.counts.is_empty() {
            search.archive.manifest.move_sum = Some(0);
            // The manifest goes first, so that no file of ours is ever without one.
            search.archive.commit()?;
            let mut log = search.archive.append_to_log()?;
            for keys in start_keys.chunks(search.archive.layout.keys()) {
                search.meter.poll()?;
                log.push(keys)?;
            }
            let layer = log.end_run()?;
            log.close(true)?;
            search.archive.add_layer(layer)?;
            search.commit(layer, &start_keys[start_keys.len() - 1..])?;
        } else if !options.assumes_unchanged && !carries_on {
            drop(start_keys);
            search.recheck_moves()?;
        }
        Ok(search)
    }

    fn set_frame_size(&mut self, places: usize) -> Result<()> {
        let bytes = buffer_bytes::<S::Stored>(places, self.meter.budget.limit())?;
        self.buffers.add(bytes - self.buffers.bytes())?;
        (self.archive.layout.places, self.archive.manifest.frame_places) = (places, places as u64);
        Ok(())
    }

    /// Makes `step`, and makes it again with larger frames each time that it meets a key too long for them.
    pub(super) fn widening<T>(
        &mut self,
        mut step: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<T> {
        loop {
            let outcome = step(self);
            let Some(needed) = self.archive.refused.take() else { return outcome };
            // Some slack keeps states that grow little by little from repeating every step.
            let frame_bytes = size_of::<S::Stored>() * STREAM_FRAMES;
            let spare = most_for_buffers(self.meter.budget.limit()) - self.buffers.bytes();
            let places = self.archive.layout.places;
            let roomy = places + places.min(spare / frame_bytes / 4);
            self.set_frame_size(roomy.clamp(needed, FormatOf::<S>::MAX_PLACES))?;
        }
    }

    /// Refuses most other spaces at once, before they are asked for the moves of every stored state.
    fn check_samples(&mut self) -> Result<()> {
        let Self { keyed, archive, meter, .. } = self;
        for &(number, moves) in &archive.manifest.samples {
            meter.poll()?;
            let key = match S::Stored::IS_WORD {
                true => Some(S::Stored::from_bytes(&number.to_be_bytes())),
                false => archive.last_key(number, &mut || meter.poll())?,
            };
            let key = key.filter(|key| keyed.space.decode(key).is_ok());
            if key.map(|key| keyed.moves_digest(&key, meter, drop)).transpose()? != Some(moves) {
                return Err(archive.another_problem());
            }
        }
        Ok(())
    }

    /// Commits the layers added since the last time. `run` has all their keys, and `samples` are
    /// the last keys of the last few, by which to recognise the space.
    pub(super) fn commit(&mut self, run: SortedRun, samples: &[S::Stored]) -> Result<()> {
        let (manifest, layers) = (&mut self.archive.manifest, self.archive.counts.len());
        manifest.runs.extend((run.keys > 0).then_some(run));
        if manifest.samples.len() >= MAX_SAMPLES {
            manifest.samples = manifest.samples.iter().copied().step_by(2).collect();
        }
        // The layers are sound even if the space fails on a sample, so they are saved first.
        let sampled = (layers - samples.len()..).zip(samples).try_for_each(|(depth, key)| {
            let number = if S::Stored::IS_WORD { key.number() } else { depth as u128 };
            manifest.samples.push((number, self.keyed.moves_digest(key, self.meter, drop)?));
            Ok(())
        });
        self.meter.stats.depth = layers - 1;
        self.archive.commit().and(sampled)
    }
}

/// An eighth of the memory must be left for keys, so the least is 8/7 of what is set aside.
fn most_for_buffers(memory: usize) -> usize {
    memory - memory / 8
}

/// What a search with frames of this many places sets aside, if `memory` is enough for that.
fn buffer_bytes<K: StoredKey>(places: usize, memory: usize) -> Result<usize> {
    let bytes =
        (places * size_of::<K>()).saturating_mul(STREAM_FRAMES).saturating_add(OVERHEAD_BYTES);
    if bytes > most_for_buffers(memory) {
        let cause = if K::IS_WORD { "" } else { ", for its first limit or its longest state" };
        return Err(too_little_memory(bytes.saturating_add(bytes / 7 + 1), cause));
    }
    Ok(bytes)
}

fn too_little_memory(needed: usize, cause: &str) -> Error {
    let message = format_args!(
        "this search on disk needs at least {needed} bytes{cause}; raise `Limits::memory_bytes`"
    );
    Error::new(ErrorKind::MemoryLimit, message)
}

impl<S: Portable> StoredBfs<'_, S> {
    pub(super) fn census(mut self) -> Result<Census> {
        let layers = self.max_depth.saturating_add(1);
        self.meter.stats.depth = self.max_depth.min(self.archive.counts.len() - 1);
        self.meter.count_states(self.archive.counts.iter().take(layers).sum())?;
        self.extend(&mut |_: &S::Stored| Ok(false))?;
        let truncated = self.is_cut_off()?;
        self.keyed.compare_copies(self.starts, self.extent(), &mut |_, _| true, self.meter)?;
        self.archive.counts.truncate(layers);
        Ok(Census::new(self.archive.counts, true, truncated))
    }

    pub(super) fn find(
        mut self,
        mut goal: impl FnMut(&S::State) -> bool,
    ) -> Result<Option<Path<S::State, S::Action>>> {
        let space = self.keyed.space;
        let found = self.look_for(&mut |key: &S::Stored| Ok(goal(&space.decode(key)?)))?;
        let depth = found.as_ref().map_or(self.meter.stats.depth, |found| found.depth);
        let is_last_expanded = found.is_none() && depth < self.max_depth;
        let extent = Extent { depth, is_last_expanded, ..self.extent() };
        let same_verdicts = &mut |one: &_, other: &_| goal(one) == goal(other);
        self.keyed.compare_copies(self.starts, extent, same_verdicts, self.meter)?;
        found.map(|found| self.path_to(&found, None)).transpose()
    }

    pub(super) fn verify(
        mut self,
        mut watch: Watch<S>,
    ) -> Result<Verification<S::State, S::Action>> {
        let outcome = self.look_for(&mut watch).and_then(|last| {
            let is_cut_off = last.is_none() && self.is_cut_off()?;
            let extent = watch.extent(self.extent());
            let same_verdicts = &mut |one: &_, other: &_| watch.tracker.judges_alike(one, other);
            self.keyed.compare_copies(self.starts, extent, same_verdicts, self.meter)?;
            Ok(is_cut_off.then_some(self.max_depth))
        });
        let coverage = watch.tracker.coverage(outcome, self.meter);
        watch.tracker.begin_report(&coverage, self.meter)?;
        let stopped_by = coverage.stopped_by.clone();
        watch.tracker.report(coverage, |_, witness| {
            self.path_to(&witness, stopped_by.as_ref()).map(Evidence::Trace)
        })
    }

    /// That of a search which has looked past its last layer.
    fn extent(&self) -> Extent {
        let Stats { states, depth, .. } = self.meter.stats;
        Extent { states, depth, is_last_expanded: true }
    }

    /// Whether there is a state beyond `max_depth`, once all layers up to that are stored.
    fn is_cut_off(&mut self) -> Result<bool> {
        let has_more = self.archive.counts.len() - 1 > self.max_depth;
        if has_more || self.archive.manifest.finished {
            return Ok(has_more);
        }
        // This stops at the first new state, and stores none.
        self.meter.refuse_more_states();
        match self.widening(|search| search.add_wide_layer(&mut |_: &S::Stored| Ok(true))) {
            Err(error) if error.kind() == ErrorKind::StateLimit => Ok(true),
            outcome => outcome.map(|found| found.is_some()),
        }
    }

    /// Shows `goal` the stored states, since earlier questions may have had another or none, and then new ones.
    fn look_for(&mut self, goal: &mut impl KeyGoal<S>) -> Result<Option<KeyAtDepth<S::Stored>>> {
        let mut reader = self.archive.read(SortedRun::default())?;
        for depth in 0..=self.max_depth.min(self.archive.counts.len() - 1) {
            self.meter.stats.depth = depth;
            reader.jump_to(self.archive.layer(depth))?;
            while reader.next_frame()? {
                self.meter.poll()?;
                for key in &reader.keys {
                    self.meter.count_state()?;
                    if goal.is_met(key, depth, self.meter)? {
                        return Ok(Some(KeyAtDepth { key: key.clone(), depth }));
                    }
                }
            }
        }
        drop(reader);
        self.extend(goal)
    }

    /// Adds layers until one has a goal, is empty or lies at `max_depth`.
    fn extend(&mut self, goal: &mut impl KeyGoal<S>) -> Result<Option<KeyAtDepth<S::Stored>>> {
        let found = self.widening(|search| {
            let mut narrow = NarrowState::default();
            narrow.known_strays = KeyList::new(&search.meter.budget);
            let found = search.add_layers(&mut narrow, goal);
            let removed = search.drop_index(&mut narrow);
            found.and_then(|found| removed.map(|()| found))
        })?;
        if found.is_none() {
            self.audit(true)?;
        }
        Ok(found)
    }

    fn add_layers(
        &mut self,
        narrow: &mut NarrowState<S::Stored>,
        goal: &mut impl KeyGoal<S>,
    ) -> Result<Option<KeyAtDepth<S::Stored>>> {
        while !self.archive.manifest.finished && self.archive.counts.len() <= self.max_depth {
            self.archive.compact(&mut || self.meter.poll())?;
            self.audit(false)?;
            let (layers, states) = (self.archive.counts.len(), self.meter.stats.states);
            let mut work = StretchWork::default();
            if let Some(found) = self.add_narrow_layers(narrow, &mut work, goal)? {
                return Ok(Some(found));
            }
            let is_wide = self.archive.counts.len() == layers && !self.archive.manifest.finished;
            if is_wide && let Some(found) = self.add_wide_layer(goal)? {
                return Ok(Some(found));
            }
            if !self.archive.manifest.finished {
                work.new_states = self.meter.stats.states - states;
                self.choose_method(narrow, &work, is_wide)?;
            }
        }
        Ok(None)
    }

    /// Looks in each earlier layer for a state with a move to the last one chosen. If the search was
    /// `stopped_by` an error, that may have left no way back, and is then the answer.
    fn path_to(
        &mut self,
        end: &KeyAtDepth<S::Stored>,
        stopped_by: Option<&Error>,
    ) -> Result<Path<S::State, S::Action>> {
        let no_way = || stopped_by.cloned().unwrap_or_else(Error::unrepeatable);
        if end.depth > self.archive.counts.len() {
            return Err(no_way());
        }
        self.meter.stats.depth = self.meter.stats.depth.max(end.depth);
        // The memory limit is for working space, and the answer may well be larger.
        self.meter.stop_counting_memory();
        let (mut keys, mut reader) = (List::default(), self.archive.read(SortedRun::default())?);
        keys.push(end.key.clone())?;
        let mut buffered_from = u64::MAX;
        for layer in (0..end.depth).rev().map(|depth| self.archive.layer(depth)) {
            if layer.start < buffered_from {
                buffered_from = reader.buffer_up_to(layer)?;
            }
            reader.jump_to(layer)?;
            let child = &keys[keys.len() - 1];
            let parent = 'layer: loop {
                if !reader.next_frame()? {
                    return Err(no_way());
                }
                for parent in &reader.keys {
                    self.meter.tick()?;
                    if self.keyed.has_move((parent, child), stopped_by.is_some(), self.meter)? {
                        break 'layer parent.clone();
                    }
                }
            };
            keys.push(parent)?;
        }
        self.keyed.path_back_through(&keys, self.meter)
    }
}
