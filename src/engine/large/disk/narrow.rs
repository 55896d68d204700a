//! Adding a *stretch*: as many small layers as fit in memory, with one commit for all.
//!
//! Without an index the search runs on in memory, knowing only the last two stored layers, and is
//! checked against the disk once at the end. On the way it may take an old state for new. That does
//! no harm: the successors of an old state are all old, so each state that really is new still gets
//! its right depth, and the check removes the rest. With an index there is nothing to check.

use alloc::vec::Vec;
use core::mem::take;
use std::time::{Duration, Instant};

use super::goal::KeyGoal;
use super::manifest::SortedRun;
use super::method::{KEYS_PASSED_A_UNIT, NarrowState, StretchWork};
use super::search::StoredBfs;
use crate::engine::large::keys::{
    Format, KeyAtDepth, KeyList, MoveSum, Portable, RecentKeys, StoredKey, sort, sort_distinct,
};
use crate::engine::question::{Halt, Meter, found};
use crate::error::{Error, Result};
use crate::store::{Charge, List};

type Recent<K> = <<K as StoredKey>::Format as Format<K>>::Recent;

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
    keys: KeyList<K>,
    /// Where each finished layer ends in `keys`.
    ends: List<u32>,
    /// The [`MoveSum`] of each key that has been expanded. They are kept apart, since a key may turn out to be old.
    move_sums: List<u64>,
    /// Whether the last finished layer has no new successors.
    is_last: bool,
}

impl<K> MemoryLayers<K> {
    /// Where the unfinished layer begins.
    fn finished_len(&self) -> usize {
        self.ends.last().map_or(0, |&end| end as usize)
    }

    /// Where the layers end whose successors are all in finished layers.
    fn expanded_len(&self) -> usize {
        let layers = self.ends.len() - usize::from(!self.is_last);
        self.ends[..layers].last().map_or(0, |&end| end as usize)
    }
}

/// How much a stretch may add.
struct Room {
    keys: usize,
    places: usize,
}

/// Holds back a cancel or the time limit for a while.
struct GracePeriod {
    length: Duration,
    stop: Option<(Instant, Error)>,
}

impl GracePeriod {
    fn poll(&mut self, meter: &mut Meter) -> Result<()> {
        let Err(error) = meter.poll() else { return Ok(()) };
        let (since, error) = self.stop.get_or_insert_with(|| (Instant::now(), error));
        if since.elapsed() > self.length { Err(error.clone()) } else { Ok(()) }
    }

    fn end(self) -> Result<()> {
        self.stop.map_or(Ok(()), |(_, error)| Err(error))
    }
}

impl<S: Portable> StoredBfs<'_, S> {
    /// Adds as many layers as fit in memory, which may be none.
    pub(super) fn add_narrow_layers(
        &mut self,
        narrow: &mut NarrowState<S::Stored>,
        work: &mut StretchWork,
        goal: &mut impl KeyGoal<S>,
    ) -> Result<Option<KeyAtDepth<S::Stored>>> {
        // A key takes up to three places in a list that doubles, one in a sorted copy and, without an
        // index, five in a table that doubles. It has a sum and may end a layer, in two more such lists.
        let places = if narrow.index.is_some() { 4 } else { 9 };
        let key_bytes =
            places * size_of::<S::Stored>() + 2 * size_of::<u64>() + 4 * size_of::<u32>();
        let fits = (self.meter.budget.room() / key_bytes).min(u32::MAX as usize / 2) as u64;
        let depth = self.archive.counts.len() - 1;
        let last = self.archive.layer(depth);
        let before = depth.checked_sub(1).map(|it| self.archive.layer(it)).unwrap_or_default();
        let mut places = |run| self.archive.places(run, fits / 3, &mut || self.meter.poll());
        let known = match narrow.index {
            Some(_) => places(last)? + narrow.unstored.places() as u64,
            None => places(before)? + places(last)? + narrow.known_strays.places() as u64,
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
        let places = fits - known;
        let room =
            Room { keys: places.min(worthwhile).min(allowed) as usize, places: places as usize };

        let mut layers = self.load_last_layer(last, take(&mut narrow.unstored))?;
        let outcome = match &mut narrow.index {
            Some(index) => self.grow(&mut layers, room, |key, _| index.insert(key), goal, work),
            None => {
                let mut recent = self.recent_keys([before, last], &narrow.known_strays)?;
                let is_new = |key: &_, meter: &mut Meter| recent.insert(key, &mut || meter.poll());
                let outcome = self.grow(&mut layers, room, is_new, goal, work);
                // `fits` left room for the table. This puts it in the peak that the stats report.
                Charge::new(&self.meter.budget).add(recent.bytes())?;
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
            // The trace of a counter-example needs these layers, and no limit may lose it.
            let length = if goal.has_failure() { Duration::MAX } else { GRACE };
            let grace = GracePeriod { length, stop: None };
            saved = self.save(&mut layers, narrow, fits as usize / 8, grace);
            narrow.last_gain = Some(if can_stray { self.meter.stats.states - stored } else { 0 });
        }
        if saved.is_err() && self.archive.refused.take().is_some() {
            // The layers may be half saved, so the step cannot be made again with larger frames.
            return saved.map(|()| None);
        }
        let goal = found(outcome)?;
        saved?;
        if narrow.index.is_some() {
            narrow.unstored = KeyList::new(&self.meter.budget);
            narrow.unstored.extend(&layers.keys[layers.finished_len()..])?;
        }
        let Some(key) = goal else { return Ok(None) };
        self.meter.count_states(unfinished as u64)?;
        Ok(Some(KeyAtDepth { key, depth: self.archive.counts.len() }))
    }

    /// Layers that begin with the last stored one, and the part of the next that is already known.
    fn load_last_layer(
        &mut self,
        last: SortedRun,
        begun: KeyList<S::Stored>,
    ) -> Result<MemoryLayers<S::Stored>> {
        let mut keys = KeyList::new(&self.meter.budget);
        keys.reserve_exact(last.keys as usize + begun.len())?;
        let (ends, move_sums) = (List::new(&self.meter.budget), List::new(&self.meter.budget));
        let mut layers = MemoryLayers { keys, ends, move_sums, is_last: false };
        let mut reader = self.archive.read(last)?;
        while reader.next_frame()? {
            self.meter.poll()?;
            layers.keys.extend(&reader.keys)?;
        }
        layers.ends.push(layers.keys.len() as u32)?;
        layers.keys.extend(&begun)?;
        Ok(layers)
    }

    fn recent_keys(
        &mut self,
        layers: [SortedRun; 2],
        strays: &[S::Stored],
    ) -> Result<Recent<S::Stored>> {
        let mut recent = Recent::<S::Stored>::new(self.keyed.bits);
        let mut insert_all = |keys: &[S::Stored]| {
            keys.iter().try_for_each(|key| recent.insert(key, &mut || self.meter.poll()).map(drop))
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

    /// Breadth-first search in memory, until it has filled its `room` or it is time to save.
    fn grow(
        &mut self,
        layers: &mut MemoryLayers<S::Stored>,
        room: Room,
        mut is_new: impl FnMut(&S::Stored, &mut Meter) -> Result<bool>,
        goal: &mut impl KeyGoal<S>,
        work: &mut StretchWork,
    ) -> Result<(), Halt<S::Stored>> {
        let Self { keyed, archive, meter, max_depth, .. } = self;
        let (began, capacity) = (Instant::now(), layers.keys.len() + room.keys);
        let most_places = layers.keys.places() + room.places;
        let mut layer = 0..layers.finished_len();
        for depth in archive.counts.len()..=*max_depth {
            if began.elapsed() >= SAVE_EVERY {
                break;
            }
            for parent in layer.clone() {
                meter.count_expansion()?;
                work.expansions += 1;
                let parent = layers.keys[parent].clone();
                let (mut moves, mut is_full) = (MoveSum::out_of(&parent), false);
                keyed.successors(&parent, meter, |key, _, meter| {
                    work.moves += 1;
                    moves.add(&key);
                    archive.admit(&key)?;
                    // Room is checked first, since a key that is marked as known must be kept.
                    is_full |= layers.keys.len() == capacity
                        || !S::Stored::IS_WORD && layers.keys.places() + key.places() > most_places;
                    if is_full || !is_new(&key, meter)? {
                        return Ok(());
                    }
                    layers.keys.push(key.clone())?;
                    if goal.is_met(&key, depth, meter)? { Err(Halt::Found(key)) } else { Ok(()) }
                })?;
                if is_full {
                    return Ok(());
                }
                layers.move_sums.push(moves.sum())?;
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
        layers: &mut MemoryLayers<S::Stored>,
        narrow: &mut NarrowState<S::Stored>,
        max_strays: usize,
        mut grace: GracePeriod,
    ) -> Result<()> {
        let Self { archive, meter, .. } = self;
        let candidates = &layers.keys[layers.ends[0] as usize..layers.finished_len()];
        let mut new = List::with_capacity(candidates.len(), &meter.budget)?;
        new.extend_from_slice(candidates);
        sort_distinct(&mut new, &mut || grace.poll(meter))?;
        if narrow.index.is_none() {
            archive.duplicate_remover()?(&mut new, &mut || grace.poll(meter))?;
        }
        let has_strays = new.len() < candidates.len();

        // A stretch adds only a quarter of the strays that are kept, so those of several add up.
        let strays = &mut narrow.known_strays;
        if has_strays && strays.places() >= max_strays {
            strays.clear();
        }
        let strays_wanted = max_strays.min(strays.places() + max_strays / 4 + 1);

        // The samples are the last key of each of the last two layers, which notice a change of depth.
        let (mut log, mut samples) = (archive.append_to_log()?, [None, None]);
        archive.manifest.finished = layers.is_last;
        let move_sums = &layers.move_sums[..layers.expanded_len()];
        let of_stored_layer = &move_sums[..layers.ends[0] as usize];
        of_stored_layer.iter().for_each(|&sum| archive.manifest.add_moves(sum));
        for pair in layers.ends.windows(2) {
            // The new keys go to the front of the layer. Their sums are found by position, so this comes first.
            let (start, mut kept) = (pair[0] as usize, pair[0] as usize);
            for position in start..pair[1] as usize {
                if position.is_multiple_of(STRIDE) {
                    grace.poll(meter)?;
                }
                let key = &layers.keys[position];
                if !has_strays || new.binary_search(key).is_ok() {
                    archive.manifest.add_moves(move_sums.get(position).copied().unwrap_or(0));
                    layers.keys.swap(kept, position);
                    kept += 1;
                } else if strays.places() < strays_wanted {
                    strays.push(key.clone())?;
                }
            }
            let layer = &mut layers.keys[start..kept];
            sort(layer, &mut || grace.poll(meter))?;
            let Some(last) = layer.last() else {
                archive.manifest.finished = true;
                break;
            };
            samples = [samples[1].take(), Some(last.clone())];
            for (step, keys) in layer.chunks(STRIDE).enumerate() {
                if step > 0 {
                    grace.poll(meter)?;
                }
                log.push(keys)?;
            }
            archive.add_layer(log.end_run()?)?;
        }
        log.close(true)?;
        let run = archive.write_sorted(&new, true, &mut || grace.poll(meter))?;
        drop(new);
        self.commit(run, &samples.into_iter().flatten().collect::<Vec<_>>())?;
        self.meter.count_states(run.keys).and(grace.end())
    }
}
