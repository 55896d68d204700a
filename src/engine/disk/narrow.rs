//! Adding a *stretch*: as many small layers as fit in memory, with one commit for all.
//!
//! Without an index the search runs on in memory, knowing only the last two stored layers, and is
//! checked against the disk once at the end. On the way it may take an old state for new. That does
//! no harm: the successors of an old state are all old, so each state that really is new still gets
//! its right depth, and the check removes the rest. With an index there is nothing to check.

use alloc::vec::Vec;
use core::mem::take;
use std::time::{Duration, Instant};

use super::manifest::SortedRun;
use super::method::{KEYS_PASSED_A_UNIT, NarrowState, StretchWork};
use super::search::{FoundGoal, StoredBfs};
use crate::engine::support::{Halt, Meter, found, sort, sort_distinct};
use crate::error::{Error, Result};
use crate::space::Pack;
use crate::store::{Budget, Charge, KeyTable, List, Mixer, Word};

/// The most work that a crash can cost, unless one layer takes longer.
const SAVE_EVERY: Duration = Duration::from_secs(2);

/// How long finished layers may go on being saved after a cancel or the time limit.
const GRACE: Duration = Duration::from_millis(100);

/// A stretch may always take this many states, however little the last one gained.
const MIN_STRETCH: u64 = 1 << 12;

/// Keys handled between two polls.
const STRIDE: usize = 1024;

/// Layers held in memory, the first of which is already stored.
struct MemoryLayers<K> {
    keys: List<K>,
    /// Where each finished layer ends in `keys`.
    ends: List<u32>,
    /// Whether the last finished layer has no new successors.
    is_last: bool,
}

impl<K> MemoryLayers<K> {
    /// Where the unfinished layer begins.
    fn finished_len(&self) -> usize {
        self.ends.last().map_or(0, |&end| end as usize)
    }
}

/// The keys that a stretch without an index knows of.
struct RecentKeys<K> {
    table: KeyTable<K>,
    mixer: Mixer<K>,
}

impl<K: Word> RecentKeys<K> {
    fn insert(&mut self, key: K, meter: &mut Meter) -> Result<bool> {
        let is_new = self.table.insert(self.mixer.mix(key))?;
        if is_new && self.table.len().is_multiple_of(STRIDE) {
            meter.poll()?;
            self.table.grow_ahead(&mut || meter.poll())?;
        }
        Ok(is_new)
    }
}

/// Holds back a cancel or the time limit for [`GRACE`].
#[derive(Default)]
struct GracePeriod(Option<(Instant, Error)>);

impl GracePeriod {
    fn poll(&mut self, meter: &mut Meter) -> Result<()> {
        let Err(error) = meter.poll() else { return Ok(()) };
        let (since, error) = self.0.get_or_insert_with(|| (Instant::now(), error));
        if since.elapsed() > GRACE { Err(error.clone()) } else { Ok(()) }
    }

    fn end(self) -> Result<()> {
        self.0.map_or(Ok(()), |(_, error)| Err(error))
    }
}

impl<S: Pack> StoredBfs<'_, S> {
    /// Adds as many layers as fit in memory, which may be none.
    pub(super) fn add_narrow_layers(
        &mut self,
        narrow: &mut NarrowState<S::Key>,
        work: &mut StretchWork,
        goal: impl FnMut(S::Key) -> bool,
    ) -> Result<Option<FoundGoal<S::Key>>> {
        // A key takes up to three places in a list that doubles, one in a sorted copy and, without an
        // index, five in a table that doubles. It may also end a layer, in another such list.
        let places = if narrow.index.is_some() { 4 } else { 9 };
        let key_bytes = places * size_of::<S::Key>() + 4 * size_of::<u32>();
        let fits = (self.meter.budget.room() / key_bytes).min(u32::MAX as usize / 2) as u64;
        let depth = self.archive.counts.len() - 1;
        let last = self.archive.layer(depth);
        let before = depth.checked_sub(1).map(|it| self.archive.layer(it)).unwrap_or_default();
        let known = match narrow.index {
            Some(_) => last.keys + narrow.unstored.len() as u64,
            None => before.keys + last.keys + narrow.known_strays.len() as u64,
        };
        if known > fits / 3 {
            return Ok(None);
        }

        let stored = self.meter.stats.states;
        let can_stray = narrow.index.is_none() && before.keys + last.keys < stored;
        let worthwhile = match (&narrow.index, narrow.last_gain) {
            (Some(index), _) => index.room(),
            // Grow by steps while stretches are fruitful. Otherwise risk no more than the check costs.
            (None, Some(gain)) => (16 * gain).max(stored / KEYS_PASSED_A_UNIT).max(MIN_STRETCH),
            (None, None) => u64::MAX,
        };
        let allowed =
            (self.meter.limits.states - stored).saturating_sub(narrow.unstored.len() as u64);
        let room = (fits - known).min(worthwhile).min(allowed) as usize;

        let mut layers = self.load_last_layer(last, take(&mut narrow.unstored))?;
        let outcome = match &mut narrow.index {
            Some(index) => self.grow(&mut layers, room, |key, _| index.insert(key), goal, work),
            None => {
                let mut recent = self.recent_keys([before, last], &narrow.known_strays)?;
                let is_new = |key, meter: &mut Meter| recent.insert(key, meter);
                let outcome = self.grow(&mut layers, room, is_new, goal, work);
                // `fits` left room for the table. This puts it in the peak that the stats report.
                Charge::new(&self.meter.budget).add(recent.table.bytes())?;
                outcome
            }
        };
        let unfinished = layers.keys.len() - layers.finished_len();
        work.layers = layers.ends.len() as u64 - 1;
        work.candidates = match work.layers {
            0 => unfinished as u64,
            _ => layers.finished_len() as u64 - last.keys,
        };

        // Whatever stopped the stretch, its finished layers are worth keeping.
        let mut saved = Ok(());
        if work.layers > 0 || layers.is_last {
            saved = self.save(&mut layers, narrow, fits as usize / 8);
            narrow.last_gain = Some(if can_stray { self.meter.stats.states - stored } else { 0 });
        }
        let goal = found(outcome)?;
        saved?;
        if narrow.index.is_some() {
            narrow.unstored = List::with_capacity(unfinished, &self.meter.budget)?;
            narrow.unstored.extend(&layers.keys[layers.finished_len()..]);
        }
        let Some(key) = goal else { return Ok(None) };
        self.meter.count_states(unfinished as u64)?;
        Ok(Some(FoundGoal { key, depth: self.archive.counts.len() }))
    }

    /// Layers that begin with the last stored one, and the part of the next that is already known.
    fn load_last_layer(
        &mut self,
        last: SortedRun,
        begun: List<S::Key>,
    ) -> Result<MemoryLayers<S::Key>> {
        let keys = List::with_capacity(last.keys as usize + begun.len(), &self.meter.budget)?;
        let mut layers = MemoryLayers { keys, ends: List::new(&self.meter.budget), is_last: false };
        let mut reader = self.archive.read(last)?;
        while reader.next_frame()? {
            self.meter.poll()?;
            layers.keys.extend(&reader.keys);
        }
        layers.ends.push(layers.keys.len() as u32)?;
        layers.keys.extend_from_slice(&begun);
        Ok(layers)
    }

    fn recent_keys(
        &mut self,
        layers: [SortedRun; 2],
        strays: &[S::Key],
    ) -> Result<RecentKeys<S::Key>> {
        let mixer = Mixer::new(self.keyed.width.bits());
        let mut recent =
            RecentKeys { table: KeyTable::new(mixer.bits(), Budget::UNCOUNTED), mixer };
        let mut insert_all = |keys: &[S::Key]| {
            keys.iter().try_for_each(|&key| recent.insert(key, self.meter).map(drop))
        };
        insert_all(strays)?;
        for layer in layers {
            let mut reader = self.archive.read(layer)?;
            while reader.next_frame()? {
                insert_all(&reader.keys)?;
            }
        }
        Ok(recent)
    }

    /// Breadth-first search in memory, until it has added `room` keys or it is time to save.
    fn grow(
        &mut self,
        layers: &mut MemoryLayers<S::Key>,
        room: usize,
        mut is_new: impl FnMut(S::Key, &mut Meter) -> Result<bool>,
        mut goal: impl FnMut(S::Key) -> bool,
        work: &mut StretchWork,
    ) -> Result<(), Halt<S::Key>> {
        let Self { keyed, archive, meter, max_depth, .. } = self;
        let (began, capacity) = (Instant::now(), layers.keys.len() + room);
        let mut layer = 0..layers.finished_len();
        while began.elapsed() < SAVE_EVERY
            && archive.counts.len() + layers.ends.len() - 2 < *max_depth
        {
            for parent in layer.clone() {
                meter.count_expansion()?;
                work.expansions += 1;
                let mut is_full = false;
                keyed.successors(layers.keys[parent], meter, |key, meter| {
                    work.moves += 1;
                    // Room is checked first, since a key that is marked as known must be kept.
                    is_full = layers.keys.len() == capacity;
                    if is_full || !is_new(key, meter)? {
                        return Ok(());
                    }
                    layers.keys.push(key)?;
                    if goal(key) { Err(Halt::Found(key)) } else { Ok(()) }
                })?;
                if is_full {
                    return Ok(());
                }
            }
            layer = layer.end..layers.keys.len();
            if layer.is_empty() {
                layers.is_last = true;
                break;
            }
            layers.ends.push(layer.end as u32)?;
        }
        Ok(())
    }

    /// Removes the old states from the finished layers, and commits what is left.
    fn save(
        &mut self,
        layers: &mut MemoryLayers<S::Key>,
        narrow: &mut NarrowState<S::Key>,
        max_strays: usize,
    ) -> Result<()> {
        let Self { archive, meter, .. } = self;
        let mut grace = GracePeriod::default();
        let candidates = &layers.keys[layers.ends[0] as usize..layers.finished_len()];
        let mut new = List::with_capacity(candidates.len(), &meter.budget)?;
        new.extend(candidates);
        sort_distinct(&mut new, &mut || grace.poll(meter))?;
        if narrow.index.is_none() {
            archive.duplicate_remover()?(&mut new, &mut || grace.poll(meter))?;
        }
        let has_strays = new.len() < candidates.len();

        // A stretch adds only a quarter of the strays that are kept, so those of several add up.
        let strays = &mut narrow.known_strays;
        if has_strays && strays.len() >= max_strays {
            strays.clear();
        }
        let strays_wanted = max_strays.min(strays.len() + max_strays / 4 + 1);

        // The witnesses are a key of each of the last two layers, which notice a change of depth.
        let (mut log, mut witnesses) = (archive.append_to_log()?, [None; 2]);
        archive.manifest.finished = layers.is_last;
        for pair in layers.ends.windows(2) {
            let layer = &mut layers.keys[pair[0] as usize..pair[1] as usize];
            sort(layer, &mut || grace.poll(meter))?;
            let previous = witnesses[1];
            for (position, &key) in (pair[0] as usize..).zip(layer.iter()) {
                if position.is_multiple_of(STRIDE) {
                    grace.poll(meter)?;
                }
                if !has_strays || new.binary_search(&key).is_ok() {
                    log.push(&[key])?;
                    witnesses = [previous, Some(key)];
                } else if strays.len() < strays_wanted {
                    strays.push(key)?;
                }
            }
            let layer = log.end_run()?;
            if layer.keys == 0 {
                archive.manifest.finished = true;
                break;
            }
            archive.add_layer(layer)?;
        }
        log.close(true)?;
        let run = archive.write_sorted(&new, true, &mut || grace.poll(meter))?;
        drop(new);
        self.commit(run, &witnesses.into_iter().flatten().collect::<Vec<_>>())?;
        self.meter.count_states(run.keys).and(grace.end())
    }
}
