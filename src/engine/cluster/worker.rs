//! One worker's part of the search.
//!
//! All workers move in rounds: expand a batch, send each successor to its owner, take in what came.
//! Each parcel carries its sender's [`Report`], so after a round all know the same facts and make the
//! same decision, with no leader.

use alloc::vec::Vec;
use core::mem::take;

use super::Cluster;
use super::post::{Parcel, Post};
use super::watch::Fate;
use crate::engine::meter::Meter;
use crate::engine::signature::{Keyed, mix};
use crate::error::{Error, Result};
use crate::space::Pack;
use crate::stats::Stats;
use crate::store::{BATCH, Blocks, Budget, KeyTable, Mixer, Place, Word};

/// The most successors that a worker sends in a round, unless one state has more.
const ROUND: usize = 1 << 17;

pub(super) type Goal<'a, T> = &'a (dyn Fn(&T) -> bool + Sync);

pub(super) struct Problem<'a, S: Pack> {
    pub(super) keyed: Keyed<'a, S>,
    pub(super) starts: Vec<S::Key>,
    pub(super) goal: Option<Goal<'a, S::State>>,
}

impl<S: Pack> Problem<'_, S> {
    #[inline(always)]
    fn is_goal(&self, key: S::Key) -> bool {
        self.goal.is_some_and(|goal| goal(&self.keyed.space.unpack(key)))
    }

    /// Sums up all that this process believes about a state.
    fn digest(&self, key: S::Key) -> Result<u64> {
        Ok(self.keyed.moves_digest(key, drop)? ^ u64::from(self.is_goal(key)))
    }
}

pub(super) enum Ending<K> {
    /// The keys from a goal back to a start.
    Path(Vec<K>),
    Layers(Vec<u64>),
}

/// What a worker tells all in a round. It goes at the end of each parcel.
#[derive(Clone, Copy, Default)]
struct Report<K> {
    /// Whether it has more of this layer to go through.
    busy: bool,
    states: u64,
    expansions: u64,
    /// A goal, or on the way back a parent.
    found: Option<K>,
    /// A state and its digest, for another process to check.
    witness: Option<(K, u64)>,
}

impl<K: Word> Report<K> {
    const WORDS: usize = 10;

    fn to_words(self) -> [u64; 10] {
        let (found, (witness, digest)) =
            (self.found.unwrap_or_default().widen(), self.witness.unwrap_or_default());
        let (witness, flags) = (
            witness.widen(),
            [self.busy, self.found.is_some(), self.witness.is_some()].map(u64::from),
        );
        let [found_high, witness_high] = [found, witness].map(|key| (key >> 64) as u64);
        [
            flags[0],
            flags[1],
            flags[2],
            self.states,
            self.expansions,
            found as u64,
            found_high,
            witness as u64,
            witness_high,
            digest,
        ]
    }

    fn from_words(
        [busy, has_found, has_witness, states, expansions, rest @ ..]: [u64; 10],
    ) -> Self {
        Self {
            busy: busy != 0,
            states,
            expansions,
            found: (has_found != 0).then(|| key_at(&rest[..2])),
            witness: (has_witness != 0).then(|| (key_at(&rest[2..4]), rest[4])),
        }
    }
}

/// The words that a key takes in a parcel.
const fn words<K: Word>() -> usize {
    K::WIDTH.div_ceil(64) as usize
}

#[inline(always)]
fn key_at<K: Word>(words: &[u64]) -> K {
    K::narrow(words.iter().rev().fold(0, |key, &word| key << 64 | u128::from(word)))
}

/// The same in every process, and unrelated to a key's place in its owner's table.
#[inline(always)]
fn owner<K: Word>(key: K, workers: usize) -> usize {
    let hash = mix(key.widen() as u64 ^ mix((key.widen() >> 64) as u64));
    (((hash >> 32) * workers as u64) >> 32) as usize
}

struct Worker<'a, S: Pack, P> {
    post: &'a mut Post,
    cluster: &'a Cluster,
    problem: &'a Problem<'a, S>,
    meter: &'a mut Meter<P>,
    fate: &'a Fate,
    seen: KeyTable<S::Key>,
    mixer: Mixer<S::Key>,
    /// One for each worker: to be sent before a round, and received after it.
    parcels: Vec<Parcel>,
    report: Report<S::Key>,
    /// This worker's share of the layer being found.
    next: Blocks<S::Key>,
}

pub(super) fn search<S: Pack>(
    post: &mut Post,
    cluster: &Cluster,
    problem: &Problem<S>,
    meter: &mut Meter<impl FnMut(&Stats)>,
    fate: &Fate,
) -> Result<Ending<S::Key>> {
    let mixer = Mixer::new(problem.keyed.width.bits());
    let (seen, parcels) = (
        KeyTable::new(mixer.bits(), meter.budget.share()),
        alloc::vec![Vec::new(); post.workers()],
    );
    let (report, next) = Default::default();
    let mut worker =
        Worker { post, cluster, problem, meter, fate, seen, mixer, parcels, report, next };
    let ending = worker.search()?;
    // No process answers until all have found the last round within their limits.
    worker.round().map(|_| ending)
}

impl<S: Pack, P: FnMut(&Stats)> Worker<'_, S, P> {
    fn search(&mut self) -> Result<Ending<S::Key>> {
        // A parcel is held by its sender, in timely's buffers and by its addressee.
        let round = (self.meter.budget.limit / self.cluster.threads / 256).clamp(1, ROUND);
        self.meter.budget.claim(4 * round * 8 * words::<S::Key>())?;
        let (me, workers) = (self.post.index(), self.post.workers());
        let mut mine = self.problem.starts.iter().filter(|&&key| owner(key, workers) == me);
        mine.try_for_each(|&key| address(&mut self.parcels, key))?;
        self.take_in()?;

        let (mut counts, mut kept, mut counted) = (Vec::new(), Vec::new(), 0);
        loop {
            let (layer, mut place) = (take(&mut self.next), Place::default());
            // The first round of a layer tells its size, since nothing has been taken in after it.
            let mut all = self.expand(&layer, &mut place, round)?;
            if all.states == counted {
                return Ok(Ending::Layers(counts));
            }
            self.meter.stats.depth = counts.len();
            if let Some(goal) = all.found {
                return self.path_to(goal, &kept, round);
            }
            self.meter.budget.push(&mut counts, all.states - counted)?;
            counted = all.states;
            self.take_in()?;
            while all.busy && all.found.is_none() {
                all = self.expand(&layer, &mut place, round)?;
                self.take_in()?;
            }
            if self.problem.goal.is_some() {
                self.meter.budget.push(&mut kept, layer)?;
            } else {
                layer.free(&mut self.meter.budget);
            }
        }
    }

    /// Expands a batch of `layer` and exchanges the successors.
    fn expand(
        &mut self,
        layer: &Blocks<S::Key>,
        place: &mut Place,
        round: usize,
    ) -> Result<Report<S::Key>> {
        let (problem, mut sent, mut last) = (self.problem, 0, None);
        while sent < round
            && self.report.found.is_none()
            && let Some(&key) = layer.read(place)
        {
            self.fate.check()?;
            self.meter.count_expansion()?;
            self.report.expansions += 1;
            last = Some(key);
            let parcels = &mut self.parcels[..];
            problem.keyed.successors(
                key,
                #[inline(always)]
                |next| {
                    sent += 1;
                    address(parcels, next)
                },
            )?;
        }
        self.report.busy = sent >= round;
        let sample = self.report.found.or(last).filter(|_| self.cluster.addresses.len() > 1);
        self.report.witness =
            sample.map(|key| problem.digest(key).map(|digest| (key, digest))).transpose()?;
        self.round()
    }

    /// Exchanges the parcels, and sums up everyone's reports.
    fn round(&mut self) -> Result<Report<S::Key>> {
        let Self { post, cluster, problem, meter, fate, parcels, report, .. } = self;
        let words = Report { witness: report.witness.take(), ..*report }.to_words();
        parcels.iter_mut().for_each(|parcel| parcel.extend(words));
        post.exchange(parcels, || fate.check().and_then(|()| meter.poll()))?;

        let mut all = Report::default();
        for (from, parcel) in parcels.iter_mut().enumerate() {
            let peer = from / cluster.threads;
            let words = parcel
                .last_chunk()
                .ok_or_else(|| cluster.fault(peer, "sent a parcel that makes no sense"))?;
            let theirs = Report::<S::Key>::from_words(*words);
            parcel.truncate(parcel.len() - Report::<S::Key>::WORDS);
            // Each worker checks its counterpart in the next process.
            if let Some((key, digest)) = theirs.witness
                && from == (post.index() + cluster.threads) % post.workers()
                && problem.digest(key)? != digest
            {
                return Err(cluster.another_problem(peer));
            }
            all.busy |= theirs.busy;
            all.states += theirs.states;
            all.expansions += theirs.expansions;
            all.found = all.found.or(theirs.found);
        }
        meter.adopt_counts(all.states, all.expansions).map(|()| all)
    }

    /// Puts the new keys of the parcels in the next layer, and empties the parcels.
    fn take_in(&mut self) -> Result<()> {
        let Self { problem, meter, seen, mixer, parcels, report, next, .. } = self;
        let width = words::<S::Key>();
        for batch in parcels.iter().flat_map(|parcel| parcel.chunks(BATCH * width)) {
            let key = |n: usize| key_at::<S::Key>(&batch[n * width..][..width]);
            let (mut new, mut count) = ([0; BATCH], 0);
            seen.insert_batch(
                batch.len() / width,
                |n| Ok(mixer.mix(key(n))),
                |n| {
                    new[count] = n;
                    count += 1;
                },
            )?;
            report.states += count as u64;
            for key in new[..count].iter().map(|&n| key(n)) {
                if next.is_full() {
                    next.make_room(&mut meter.budget)?;
                }
                next.push(key);
                if report.found.is_none() && problem.is_goal(key) {
                    report.found = Some(key);
                }
            }
        }
        parcels.iter_mut().for_each(Vec::clear);
        Ok(())
    }

    /// Each worker looks through its share of each earlier layer for a parent of the last state.
    fn path_to(
        &mut self,
        mut key: S::Key,
        layers: &[Blocks<S::Key>],
        round: usize,
    ) -> Result<Ending<S::Key>> {
        let mut keys = Vec::new();
        Budget::default().reserve_exact(&mut keys, layers.len() + 1)?;
        keys.push(key);
        self.parcels.iter_mut().for_each(Vec::clear);
        for layer in layers.iter().rev() {
            let mut place = Place::default();
            key = loop {
                (self.report.found, self.report.busy) = (None, false);
                for (count, &parent) in
                    (1..=round).zip(core::iter::from_fn(|| layer.read(&mut place)))
                {
                    if count % 16 == 0 {
                        self.fate.check().and_then(|()| self.meter.poll())?;
                    }
                    self.report.busy = count == round;
                    if self.problem.keyed.leads(parent, key)? {
                        self.report.found = Some(parent);
                        break;
                    }
                }
                match self.round()? {
                    Report { found: Some(parent), .. } => break parent,
                    Report { busy: false, .. } => return Err(Error::unrepeatable()),
                    _ => {}
                }
            };
            keys.push(key);
        }
        Ok(Ending::Path(keys))
    }
}

/// Puts a key in the parcel for its owner.
#[inline(always)]
fn address<K: Word>(parcels: &mut [Parcel], key: K) -> Result<()> {
    let parcel = &mut parcels[owner(key, parcels.len())];
    if parcel.capacity() - parcel.len() < words::<K>() {
        parcel.try_reserve(64).map_err(|_| Error::out_of_memory())?;
    }
    (0..words::<K>()).for_each(|word| parcel.push((key.widen() >> (64 * word)) as u64));
    Ok(())
}
