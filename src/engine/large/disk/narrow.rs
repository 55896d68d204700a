//! Adding a *stretch*: as many small layers as fit in memory, with one commit for all.
//!
//! Without an index the search runs on in memory, knowing only the last two stored layers, and is
//! checked against the disk once at the end. On the way it may take an old state for new, which is then a
//! *stray*. That does no harm: the successors of an old state are all old, so each state that really is new
//! still gets its right depth, and the check removes the rest. With an index there is nothing to check.

use alloc::vec::Vec;
use core::ops::Range;
use std::time::{Duration, Instant};

use super::index::{IndexSize, KeyIndex};
use super::method::{Regret, StretchWork, worthwhile_states};
use super::search::{KeyGoal, StoredBfs};
use crate::engine::large::keys::{
    Format, KeyList, MoveSum, Portable, RecentKeys, StoredKey, sort, sort_distinct,
};
use crate::engine::question::{Halt, Meter, found};
use crate::error::{Error, Result};
use crate::store::{Budget, Charge, Checkpoint, List};

type Recent<K> = <<K as StoredKey>::Format as Format<K>>::Recent;

/// The most work that a crash can cost, unless one layer takes longer.
const SAVE_EVERY: Duration = Duration::from_secs(2);

/// How long finished layers may go on being saved after a cancel or the time limit.
const GRACE: Duration = Duration::from_millis(100);

/// Keys handled between two polls.
const STRIDE: usize = 1024;

/// What one stretch hands on to the next.
#[derive(Default)]
pub(super) struct Handover<K: StoredKey> {
    /// The first strays met, to be known from the outset next time.
    known_strays: KeyList<K>,
    /// The new states of the last stretch, if there was one. It is 0 if that could not stray, since
    /// it then says nothing of how the next will fare.
    last_gain: Option<u64>,
    index: Option<KeyIndex<K>>,
    /// Keys that are in the index but not yet stored: the first of the next layer.
    unstored: KeyList<K>,
    regret: Regret,
}

/// Layers held in memory. The first is the last stored one, and after the finished ones comes part of another.
struct Stretch<K> {
    keys: KeyList<K>,
    /// Where each finished layer ends in `keys`.
    ends: List<u32>,
    /// The [`MoveSum`] of each key that has been expanded. They are kept apart, since a key may be a stray.
    move_sums: List<u64>,
    /// Whether the last finished layer has no new successors.
    is_last: bool,
    room: Room,
    work: StretchWork,
}

/// How much a stretch may hold.
struct Room {
    /// What it may add.
    keys: usize,
    places: usize,
    /// The places of the strays that may be remembered after it.
    strays: usize,
}

impl<S: Portable> StoredBfs<'_, S> {
    /// Adds as many layers as fit in memory, which may be none.
    ///
    /// However it ends, the layers that it finished are committed, unless saving them is what fails. A goal lies
    /// in the layer after those. An index, if there is one, holds just the stored keys and the `unstored` ones,
    /// both before and after.
    pub(super) fn add_stretch(
        &mut self,
        handover: &mut Handover<S::Stored>,
        goal: &mut impl KeyGoal<S>,
    ) -> Result<StretchWork, Halt<S::Stored>> {
        let Some(mut stretch) = self.begin_stretch(handover)? else {
            return Ok(Default::default());
        };
        let grown = found(match &mut handover.index {
            Some(index) => self.grow(&mut stretch, |key, _| index.insert(key), goal),
            None => {
                let mut recent = self.recent_keys(&handover.known_strays)?;
                let is_new = |key: &_, meter: &mut Meter| recent.insert(key, &mut || meter.poll());
                let outcome = self.grow(&mut stretch, is_new, goal);
                // Room was left for the table. This puts it in the peak that the stats report.
                Charge::new(&self.meter.budget).add(recent.bytes())?;
                outcome
            }
        });

        // Whatever stopped the stretch, its finished layers are worth keeping. The trace of a counter-example
        // needs them, and no limit may lose that.
        let grace = if goal.has_failure() { Duration::MAX } else { GRACE };
        if let Err(error) = self.save(&mut stretch, handover, grace) {
            // The layers may be half saved, so the step cannot be made again with larger frames.
            let was_refused = self.archive.refused.take().is_some();
            return Err(grown.err().filter(|_| !was_refused).unwrap_or(error).into());
        }

        let (goal_key, unfinished) = (grown?, &stretch.keys[stretch.finished_len()..]);
        if let Some(key) = goal_key {
            self.meter.count_states(unfinished.len() as u64)?;
            return Err(Halt::Found(key));
        }
        if handover.index.is_some() {
            handover.unstored = KeyList::new(&self.meter.budget);
            handover.unstored.extend(unfinished)?;
        }
        Ok(stretch.work())
    }

    /// Breadth-first search in memory, until the stretch has filled its room or it is time to save.
    ///
    /// Every key that `is_new` accepts is kept. A state has a move sum only once all its successors are.
    fn grow(
        &mut self,
        stretch: &mut Stretch<S::Stored>,
        mut is_new: impl FnMut(&S::Stored, &mut Meter) -> Result<bool>,
        goal: &mut impl KeyGoal<S>,
    ) -> Result<(), Halt<S::Stored>> {
        let Self { keyed, archive, meter, max_depth, .. } = self;
        let Stretch { keys, ends, move_sums, is_last, room, work } = stretch;
        let (most_keys, most_places) = (keys.len() + room.keys, keys.places() + room.places);
        let (began, mut layer) = (Instant::now(), 0..ends[0] as usize);
        for depth in archive.depth() + 1..=*max_depth {
            if began.elapsed() >= SAVE_EVERY {
                break;
            }
            for parent in layer.clone() {
                meter.count_expansion()?;
                work.expansions += 1;
                let parent = keys[parent].clone();
                let (mut moves, mut is_full) = (MoveSum::out_of(&parent), false);
                keyed.successors(&parent, meter, |key, _, meter| {
                    work.moves += 1;
                    moves.add(&key);
                    archive.admit(&key)?;
                    // Room is checked first, since a key that is marked as known must be kept.
                    is_full |= keys.len() == most_keys
                        || !S::Stored::IS_WORD && keys.places() + key.places() > most_places;
                    if is_full || !is_new(&key, meter)? {
                        return Ok(());
                    }
                    keys.push(key.clone())?;
                    if goal.is_met(&key, depth, meter)? { Err(Halt::Found(key)) } else { Ok(()) }
                })?;
                if is_full {
                    return Ok(());
                }
                move_sums.push(moves.sum())?;
            }
            layer = layer.end..keys.len();
            if layer.is_empty() {
                *is_last = true;
                break;
            }
            ends.push(layer.end as u32)?;
        }
        Ok(())
    }

    /// Commits the finished layers, if there is anything to commit, less their strays. A cancel or the time limit
    /// is held back for as long as `grace`.
    ///
    /// A layer of nothing but strays shows that the search is finished. The unfinished layer is left as it was.
    fn save(
        &mut self,
        stretch: &mut Stretch<S::Stored>,
        handover: &mut Handover<S::Stored>,
        grace: Duration,
    ) -> Result<()> {
        let Self { archive, meter, .. } = self;
        let candidates = &stretch.keys[stretch.ends[0] as usize..stretch.finished_len()];
        if candidates.is_empty() && !stretch.is_last {
            return Ok(());
        }
        let recent_keys: u64 = archive.last_two_layers().iter().map(|layer| layer.keys).sum();
        let could_stray = handover.index.is_none() && recent_keys < meter.stats.states;
        let mut new = List::with_capacity(candidates.len(), &meter.budget)?;
        new.extend_from_slice(candidates);
        let mut grace = GracePeriod { length: grace, stop: None };
        let poll = &mut || grace.poll(meter);
        sort_distinct(&mut new, poll)?;
        if handover.index.is_none() {
            archive.duplicate_remover()?(&mut new, poll)?;
        }
        let has_strays = new.len() < candidates.len();
        let mut note_stray = has_strays.then(|| handover.stray_keeper(stretch.room.strays));
        let mut is_new = |key: &S::Stored| match &mut note_stray {
            Some(note) if new.binary_search(key).is_err() => note(key).map(|()| false),
            _ => Ok(true),
        };

        stretch.forget_unfinished_moves();
        let of_stored_layer = stretch.move_sums.iter().take(stretch.ends[0] as usize);
        of_stored_layer.for_each(|&sum| archive.manifest.add_moves(sum));
        archive.manifest.finished = stretch.is_last;
        // The samples are the last key of each of the last two layers, which notice a change of depth.
        let (mut log, mut samples) = (archive.append_to_log()?, [None, None]);
        for number in 1..stretch.ends.len() {
            let layer = stretch.ends[number - 1] as usize..stretch.ends[number] as usize;
            let (layer, move_sum) = stretch.sift(layer, &mut is_new, poll)?;
            let Some(last) = layer.last() else {
                archive.manifest.finished = true;
                break;
            };
            samples = [samples[1].take(), Some(last.clone())];
            log.push(layer, poll)?;
            archive.manifest.add_moves(move_sum);
            archive.add_layer(log.end_run()?)?;
        }
        log.finish(true)?;
        let run = archive.write_sorted(&new, true, poll)?;
        drop((new, note_stray));
        handover.last_gain = Some(if could_stray { run.keys } else { 0 });
        self.commit(run, &samples.into_iter().flatten().collect::<Vec<_>>())?;
        self.meter.count_states(run.keys).and(grace.end())
    }

    /// `None` if what a stretch must know from the outset would take over a third of the memory.
    fn room_for_stretch(&mut self, handover: &Handover<S::Stored>) -> Result<Option<Room>> {
        let Self { archive, meter, .. } = self;
        let Handover { index, unstored, known_strays, last_gain, .. } = handover;
        // A key takes up to three places in a list that doubles, one in a sorted copy and, without an
        // index, five in a table that doubles. It has a sum and may end a layer, in two more such lists.
        let copies = if index.is_some() { 4 } else { 9 };
        let key_bytes =
            copies * size_of::<S::Stored>() + 2 * size_of::<u64>() + 4 * size_of::<u32>();
        let fits = (meter.budget.room() / key_bytes).min(u32::MAX as usize / 2) as u64;
        let [before, last] = archive.last_two_layers();
        let mut places = |layer| archive.places(layer, fits / 3, &mut || meter.poll());
        let known = match index {
            Some(_) => places(last)? + unstored.places() as u64,
            None => places(before)? + places(last)? + known_strays.places() as u64,
        };
        if known > fits / 3 {
            return Ok(None);
        }
        let (places, stored) = (fits - known, meter.stats.states);
        let worthwhile = match index {
            Some(index) => index.room(),
            None => last_gain.map_or(u64::MAX, |gain| worthwhile_states(gain, stored)),
        };
        let allowed = (meter.limits.states - stored).saturating_sub(unstored.len() as u64);
        let keys = places.min(worthwhile).min(allowed) as usize;
        Ok(Some(Room { keys, places: places as usize, strays: fits as usize / 8 }))
    }

    /// The last stored layer and the `unstored` part of the next, if there is room for a stretch.
    fn begin_stretch(
        &mut self,
        handover: &mut Handover<S::Stored>,
    ) -> Result<Option<Stretch<S::Stored>>> {
        let Some(room) = self.room_for_stretch(handover)? else { return Ok(None) };
        let begun = core::mem::take(&mut handover.unstored);
        let (last, mut keys) = (self.archive.last_layer(), KeyList::new(&self.meter.budget));
        keys.reserve_exact(last.keys as usize + begun.len())?;
        self.archive.read(last)?.each_key(self.meter, |key, _| keys.push(key.clone()))?;
        let (mut ends, move_sums) = (List::new(&self.meter.budget), List::new(&self.meter.budget));
        ends.push(keys.len() as u32)?;
        keys.extend(&begun)?;
        Ok(Some(Stretch { keys, ends, move_sums, is_last: false, room, work: Default::default() }))
    }

    /// What a stretch without an index knows to be old: the last two layers, and the `strays` of earlier ones.
    fn recent_keys(&mut self, strays: &[S::Stored]) -> Result<Recent<S::Stored>> {
        let mut recent = Recent::<S::Stored>::new(self.keyed.bits);
        let mut add =
            |key: &_, meter: &mut Meter| recent.insert(key, &mut || meter.poll()).map(drop);
        strays.iter().try_for_each(|key| add(key, self.meter))?;
        for layer in self.archive.last_two_layers() {
            self.archive.read(layer)?.each_key(self.meter, &mut add)?;
        }
        Ok(recent)
    }

    /// Builds, updates or drops the index, after a step that did `work` and began with `before` stored states.
    pub(super) fn choose_method(
        &mut self,
        Handover { index, unstored, regret, .. }: &mut Handover<S::Stored>,
        work: StretchWork,
        before: u64,
    ) -> Result<()> {
        let Self { keyed, archive, meter, .. } = self;
        let stored = meter.stats.states;
        let work = StretchWork { gain: stored - before, stored, ..work };
        match index {
            None => {
                let size = IndexSize::new::<S::Stored>(stored, meter.budget.room());
                if regret.builds(size, work) {
                    *index = Some(KeyIndex::build(size, archive, keyed.bits, meter)?);
                }
            }
            Some(old) if regret.drops(old.size, old.room(), work) => {
                (*index, *unstored) = Default::default();
                archive.remove_scratch_files()?;
            }
            // A wide layer was found without the index. It includes the keys that were unstored.
            Some(index) if work.layers == 0 => {
                *unstored = KeyList::default();
                let mut layer = archive.read(archive.last_layer())?;
                layer.each_key(meter, |key, _| index.insert(key).map(drop))?;
            }
            Some(_) => {}
        }
        Ok(())
    }
}

impl<K: StoredKey> Handover<K> {
    pub(super) fn new(budget: &Budget) -> Self {
        Self { known_strays: KeyList::new(budget), ..Self::default() }
    }

    /// A function that remembers the first strays of a stretch. They take only a quarter of the `most` places
    /// for strays, so that those of several stretches add up. Once all are taken, it begins afresh.
    fn stray_keeper(&mut self, most: usize) -> impl FnMut(&K) -> Result<()> {
        let strays = &mut self.known_strays;
        if strays.places() >= most {
            strays.clear();
        }
        let wanted = most.min(strays.places() + most / 4 + 1);
        move |key| if strays.places() < wanted { strays.push(key.clone()) } else { Ok(()) }
    }
}

impl<K: StoredKey> Stretch<K> {
    /// Where the unfinished layer begins.
    fn finished_len(&self) -> usize {
        self.ends[self.ends.len() - 1] as usize
    }

    fn work(&self) -> StretchWork {
        let layers = self.ends.len() as u64 - 1;
        let end = if layers == 0 { self.keys.len() } else { self.finished_len() };
        StretchWork { layers, candidates: end as u64 - u64::from(self.ends[0]), ..self.work }
    }

    /// Drops the move sums of a layer whose successors are unfinished, since it will be expanded again.
    fn forget_unfinished_moves(&mut self) {
        let expanded = &self.ends[..self.ends.len() - usize::from(!self.is_last)];
        self.move_sums.truncate(expanded.last().map_or(0, |&end| end as usize));
    }

    /// The new keys of a finished layer, sorted, and the sum of their moves. It spoils the rest of that layer.
    fn sift(
        &mut self,
        layer: Range<usize>,
        mut is_new: impl FnMut(&K) -> Result<bool>,
        poll: Checkpoint,
    ) -> Result<(&[K], u64)> {
        let (mut kept, mut sum) = (layer.start..layer.start, 0_u64);
        for position in layer {
            if position.is_multiple_of(STRIDE) {
                poll()?;
            }
            if is_new(&self.keys[position])? {
                // A key's sum is found by its position, so this comes before it moves.
                sum = sum.wrapping_add(self.move_sums.get(position).copied().unwrap_or(0));
                self.keys.swap(kept.end, position);
                kept.end += 1;
            }
        }
        let new = &mut self.keys[kept];
        sort(new, poll).map(|()| (&*new, sum))
    }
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
