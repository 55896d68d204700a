//! Adding many small layers at once.
//!
//! The search runs on in memory, knowing only the last two stored layers, and is checked against the
//! disk once at the end. On the way it may take an old state for new. That does no harm: the
//! successors of an old state are all old, so each state that really is new still gets its right
//! depth, and the check strikes out the rest.

use alloc::vec::Vec;
use std::time::{Duration, Instant};

use super::search::{Found, Search};
use crate::engine::support::meter::Meter;
use crate::engine::support::signature::Keyed;
use crate::error::{Error, Result};
use crate::space::Pack;
use crate::store::{Budget, KeyTable, Mixer, Word, bytes_of};

/// The most work that a crash can cost, unless one layer takes longer.
const SAVE_EVERY: Duration = Duration::from_secs(2);

/// What earlier stretches have taught about straying among old states.
pub(super) struct Habits<K> {
    /// The first old states met, to be known from the outset next time.
    fence: Vec<K>,
    /// How many states the last stretch found that were really new.
    gain: usize,
}

impl<K> Default for Habits<K> {
    fn default() -> Self {
        Self { fence: Vec::new(), gain: usize::MAX }
    }
}

/// Layers held in memory, the first of which is already stored.
struct Stretch<K> {
    seen: KeyTable<K>,
    mixer: Mixer<K>,
    keys: Vec<K>,
    /// Where each finished layer ends in `keys`.
    ends: Vec<u32>,
}

/// Why a stretch ended before a layer was empty.
enum Stop<K> {
    Full,
    Goal(K),
    Failed(Error),
}

impl<K> From<Error> for Stop<K> {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl<K: Word> Stretch<K> {
    fn mark(&mut self, key: K) -> Result<bool> {
        self.seen.insert(self.mixer.mix(key))
    }

    /// Adds layers until there are `capacity` keys.
    fn grow<S: Pack<Key = K>>(
        &mut self,
        keyed: &Keyed<S>,
        capacity: usize,
        mut goal: impl FnMut(K) -> bool,
        meter: &mut Meter,
    ) -> Result<(), Stop<K>> {
        let (began, mut layer) = (Instant::now(), 0..self.keys.len());
        while !layer.is_empty() {
            meter.budget.push(&mut self.ends, layer.end as u32)?;
            if began.elapsed() > SAVE_EVERY {
                return Err(Stop::Full);
            }
            for parent in layer.clone() {
                meter.count_expansion()?;
                keyed.successors(self.keys[parent], |key| {
                    if !self.mark(key)? {
                        return Ok(());
                    }
                    if self.keys.len() >= capacity {
                        return Err(Stop::Full);
                    }
                    meter.budget.push(&mut self.keys, key)?;
                    if goal(key) { Err(Stop::Goal(key)) } else { Ok(()) }
                })?;
            }
            layer = layer.end..self.keys.len();
        }
        Ok(())
    }
}

impl<S: Pack> Search<'_, S> {
    /// Adds as many layers as fit in memory, which may be none.
    pub(super) fn add_narrow_layers(
        &mut self,
        habits: &mut Habits<S::Key>,
        goal: impl FnMut(S::Key) -> bool,
    ) -> Result<Found<S::Key>> {
        // A table of keys, a list of them that doubles, a sorted copy, and the ends of the layers.
        let fits =
            (self.meter.budget.room() / (9 * size_of::<S::Key>() + 16)).min(u32::MAX as usize / 2);
        let depth = self.archive.counts.len() - 1;
        let (before, last) =
            (self.archive.layer(depth.saturating_sub(1)), self.archive.layer(depth));
        let known = before.keys + last.keys + habits.fence.len() as u64;
        if known > fits as u64 / 3 {
            return Ok(None);
        }

        let mixer = Mixer::new(self.keyed.width.bits());
        let seen = KeyTable::new(mixer.bits(), Budget::default());
        let mut stretch = Stretch { seen, mixer, keys: Vec::new(), ends: Vec::new() };
        habits.fence.iter().try_for_each(|&key| stretch.mark(key).map(drop))?;
        for run in [before, last] {
            let mut reader = self.archive.read(run)?;
            stretch.keys.clear();
            while reader.next_frame()? {
                reader.keys.iter().try_for_each(|&key| stretch.mark(key).map(drop))?;
                self.meter.budget.reserve(&mut stretch.keys, reader.keys.len())?;
                stretch.keys.extend(&reader.keys);
            }
        }

        // If the last stretch was mostly old states, do no more work than checking it will cost.
        let worthwhile =
            habits.gain.saturating_mul(16).max(self.meter.stats.states as usize / 16).max(1 << 12);
        let allowed = usize::try_from(self.meter.limits.states - self.meter.stats.states)
            .unwrap_or(usize::MAX);
        let capacity = stretch.keys.len() + (fits - known as usize).min(worthwhile).min(allowed);
        let stop = stretch.grow(&self.keyed, capacity, goal, self.meter).err();
        let Stretch { seen, mut keys, ends, .. } = stretch;
        self.meter.budget.claim(seen.bytes()).map(|()| self.meter.budget.release(seen.bytes()))?;
        drop(seen);

        // Whatever stopped the stretch, its finished layers are worth keeping.
        self.archive.manifest.finished = stop.is_none();
        let unfinished = keys.len() - ends.last().map_or(0, |&end| end as usize);
        if ends.len() > 1 || stop.is_none() {
            self.store(&mut keys, &ends, habits, fits / 8)?;
        }
        self.meter.budget.release(bytes_of(&keys) + bytes_of(&ends));
        match stop {
            None | Some(Stop::Full) => Ok(None),
            Some(Stop::Failed(error)) => Err(error),
            Some(Stop::Goal(key)) => {
                self.meter.count_states(unfinished as u64)?;
                Ok(Some((key, self.archive.counts.len())))
            }
        }
    }

    /// Strikes the old states from a stretch's finished layers, and commits what is left.
    fn store(
        &mut self,
        keys: &mut [S::Key],
        ends: &[u32],
        habits: &mut Habits<S::Key>,
        max_fence: usize,
    ) -> Result<()> {
        let Self { archive, meter, .. } = self;
        let all = &keys[ends[0] as usize..ends[ends.len() - 1] as usize];
        let mut new = Vec::new();
        meter.budget.reserve_exact(&mut new, all.len())?;
        new.extend(all);
        new.sort_unstable();
        archive.sieve()?(&mut new)?;
        let strayed = new.len() < all.len();
        if habits.fence.len() >= max_fence {
            habits.fence.clear();
        }

        // A key of each of the last two layers: where a space ends says much about it.
        let (mut log, mut last) = (archive.append_to_log()?, [None; 2]);
        let fence_goal = max_fence.min(habits.fence.len() + max_fence / 4 + 1);
        for pair in ends.windows(2) {
            let layer = &mut keys[pair[0] as usize..pair[1] as usize];
            layer.sort_unstable();
            let before = last[1];
            for &key in layer.iter() {
                if !strayed || new.binary_search(&key).is_ok() {
                    log.push(&[key])?;
                    last = [before, Some(key)];
                } else if habits.fence.len() < fence_goal {
                    meter.budget.push(&mut habits.fence, key)?;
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
        let run = archive.write_run(true, |writer| writer.push(&new))?;
        habits.gain = new.len();
        meter.budget.free(new);
        self.commit(run, &last.into_iter().flatten().collect::<Vec<_>>())?;
        self.meter.count_states(run.keys)
    }
}
