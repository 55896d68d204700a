//! A stored search joined to a space: the loop over its layers, the questions, and opening it.

use super::DiskSetup;
use super::archive::{Archive, STREAM_FRAMES};
use super::directory::Directory;
use super::manifest::SortedRun;
use super::narrow::Handover;
use crate::answer::{Census, Path};
use crate::engine::large::keys::{
    Format, FrameLayout, KeyAtDepth, KeyCodec, KeyedSpace, MAX_FRAME_KEYS, Portable, StoredKey,
    Watch,
};
use crate::engine::question::{Extent, Halt, Meter, Starts, found};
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
    /// Adds layers until one has a goal, is empty or lies at `max_depth`. Each step is a stretch of narrow layers,
    /// or one wide layer if not even one fits in memory, and ends in a commit. A goal lies in the layer after the
    /// last stored one.
    fn add_layers(&mut self, goal: &mut impl KeyGoal<S>) -> Result<(), Halt<S::Stored>> {
        let mut handover = Handover::new(&self.meter.budget);
        while !self.archive.manifest.finished && self.archive.depth() < self.max_depth {
            self.archive.compact(&mut || self.meter.poll())?;
            self.audit(false)?;
            let stored = self.meter.stats.states;
            let work = self.add_stretch(&mut handover, goal)?;
            if work.layers == 0 && !self.archive.manifest.finished {
                self.add_wide_layer(goal)?;
            }
            if !self.archive.manifest.finished {
                self.choose_method(&mut handover, work, stored)?;
            }
        }
        Ok(())
    }

    /// As [`add_layers`](Self::add_layers), with frames as large as it needs. It leaves no index on disk, and
    /// gives `None` only when every key has been audited.
    fn extend(&mut self, goal: &mut impl KeyGoal<S>) -> Result<Option<KeyAtDepth<S::Stored>>> {
        let key = self.widening(|search| {
            let key = found(search.add_layers(goal));
            let removed = search.archive.remove_scratch_files();
            key.and_then(|key| removed.map(|()| key))
        })?;
        if key.is_none() {
            self.audit(true)?;
        }
        Ok(key.map(|key| KeyAtDepth { key, depth: self.archive.depth() + 1 }))
    }

    /// Shows `goal` the stored states, since earlier questions may have had another or none, and then new ones.
    fn look_for(&mut self, goal: &mut impl KeyGoal<S>) -> Result<Option<KeyAtDepth<S::Stored>>> {
        let mut reader = self.archive.read(SortedRun::default())?;
        for depth in 0..=self.max_depth.min(self.archive.depth()) {
            self.meter.stats.depth = depth;
            reader.jump_to(self.archive.layer(depth))?;
            let met = reader.each_key(self.meter, |key, meter| {
                meter.count_state()?;
                if goal.is_met(key, depth, meter)? { Err(Halt::Found(key.clone())) } else { Ok(()) }
            });
            if let Some(key) = found(met)? {
                return Ok(Some(KeyAtDepth { key, depth }));
            }
        }
        drop(reader);
        self.extend(goal)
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

    pub(super) fn census(mut self) -> Result<Census> {
        let layers = self.max_depth.saturating_add(1);
        self.meter.stats.depth = self.max_depth.min(self.archive.depth());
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
            let same_verdicts =
                &mut |one: &_, other: &_| watch.tracker.judge.judges_alike(one, other);
            self.keyed.compare_copies(self.starts, extent, same_verdicts, self.meter)?;
            Ok(is_cut_off.then_some(self.max_depth))
        });
        let coverage = watch.tracker.coverage(outcome, self.meter);
        watch.tracker.begin_report(&coverage, self.meter)?;
        let stopped_by = coverage.stopped_by.clone();
        let traces = watch.tracker.traces(|_, witness| {
            self.path_to(&witness, stopped_by.as_ref()).map(Evidence::Trace)
        })?;
        traces.report(watch.space, coverage, self.meter)
    }

    /// That of a search which has looked past its last layer.
    fn extent(&self) -> Extent {
        let Stats { states, depth, .. } = self.meter.stats;
        Extent { states, depth, is_last_expanded: true }
    }

    /// Whether there is a state beyond `max_depth`, once all layers up to that are stored.
    fn is_cut_off(&mut self) -> Result<bool> {
        let has_more = self.archive.depth() > self.max_depth;
        if has_more || self.archive.manifest.finished {
            return Ok(has_more);
        }
        // This stops at the first new state, and stores none.
        self.meter.refuse_more_states();
        match self.widening(|search| found(search.add_wide_layer(&mut |_: &S::Stored| Ok(true)))) {
            Err(error) if error.kind() == ErrorKind::StateLimit => Ok(true),
            outcome => outcome.map(|found| found.is_some()),
        }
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
        // The memory limit is for working space, and the answer may well be larger. From here on the budget has no
        // limit, so nothing may be sized by its room. The reader is the only working space, and `buffers` paid for it.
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
                    if self.keyed.has_move(parent, child, stopped_by.is_some(), self.meter)? {
                        break 'layer parent.clone();
                    }
                }
            };
            keys.push(parent)?;
        }
        self.keyed.path_back_through(&keys, self.meter)
    }

    /// Opens a search and stores its starts if need be. Whatever can be refused is refused first.
    pub(super) fn new(
        space: &'a S,
        starts: &'a Starts<S::State>,
        setup: &mut DiskSetup,
        meter: &'a mut Meter<'a>,
    ) -> Result<Self> {
        let keyed = KeyedSpace::new(space)?;
        let memory = meter.limits.memory_bytes.unwrap_or(DEFAULT_MEMORY);
        if memory < MIN_MEMORY {
            return Err(too_little_memory(MIN_MEMORY, ""));
        }
        meter.budget.set_limit(memory);
        let start_keys = keyed.starts(starts, meter)?;
        let signature = keyed.signature(&setup.label, &start_keys, usize::MAX, meter)?;

        // A new search gives a quarter of its memory to open files, or what its starts need.
        let places = (memory / 4 / STREAM_FRAMES / size_of::<S::Stored>()).min(MAX_FRAME_KEYS);
        let places = start_keys.iter().map(StoredKey::places).fold(places, usize::max);
        buffer_bytes::<S::Stored>(places, memory)?;
        let layout = FrameLayout { number_bytes: FormatOf::<S>::number_bytes(keyed.bits), places };
        let open = if setup.begun { Directory::open } else { Directory::create };
        let (directory, buffers) = (open(&setup.dir)?, Charge::new(&meter.budget));
        setup.begun = true;
        let archive = Archive::open(directory, signature, layout)?;
        let mut search =
            Self { keyed, archive, meter, max_depth: setup.max_depth, starts, buffers };
        search.set_frame_size(search.archive.layout.places)?;
        search.archive.verify(&mut || search.meter.poll())?;
        search.check_samples()?;

        if search.archive.counts.is_empty() {
            search.archive.manifest.move_sum = Some(0);
            // The manifest goes first, so that no file of ours is ever without one.
            search.archive.commit()?;
            let mut log = search.archive.append_to_log()?;
            log.push(&start_keys, &mut || search.meter.poll())?;
            let layer = log.finish(true)?;
            search.archive.add_layer(layer)?;
            search.commit(layer, &start_keys[start_keys.len() - 1..])?;
        } else if !setup.assumes_unchanged && !setup.is_paused {
            drop(start_keys);
            search.recheck_moves()?;
        }
        Ok(search)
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

    /// Makes `step`, and makes it again with larger frames each time that it meets a key too long for them.
    fn widening<T>(&mut self, mut step: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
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

    fn set_frame_size(&mut self, places: usize) -> Result<()> {
        let bytes = buffer_bytes::<S::Stored>(places, self.meter.budget.limit())?;
        self.buffers.add(bytes - self.buffers.bytes())?;
        (self.archive.layout.places, self.archive.manifest.frame_places) = (places, places as u64);
        Ok(())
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

/// What a search on disk looks for: one state, or a witness of each property.
pub(super) trait KeyGoal<S: Portable> {
    /// Whether the search should end at this key. It may be shown an old key again, with too great a depth.
    fn is_met(&mut self, key: &S::Stored, depth: usize, meter: &mut Meter) -> Result<bool>;

    /// Whether it has met a counter-example.
    fn has_failure(&self) -> bool {
        false
    }
}

impl<S: Portable, F: FnMut(&S::Stored) -> Result<bool>> KeyGoal<S> for F {
    #[inline(always)]
    fn is_met(&mut self, key: &S::Stored, _: usize, _: &mut Meter) -> Result<bool> {
        self(key)
    }
}

impl<S: Portable> KeyGoal<S> for Watch<'_, S> {
    fn is_met(&mut self, key: &S::Stored, depth: usize, meter: &mut Meter) -> Result<bool> {
        meter.tick()?;
        self.test(key, depth, meter)
    }

    fn has_failure(&self) -> bool {
        self.tracker.has_failure()
    }
}
