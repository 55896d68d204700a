//! One worker's part of the search.
//!
//! All workers move in rounds: expand a batch, send each successor to its owner, and while those
//! travel take in what came in the last round. Each parcel carries its sender's [`Report`], so after a
//! round all know the same facts and make the same decision, with no leader.

use alloc::vec::Vec;
use core::mem::{swap, take};

use super::config::Cluster;
use super::parcel::{Parcel, Report, address, get, owner, words};
use super::post::Post;
use super::watch::Fate;
use crate::engine::support::meter::Meter;
use crate::engine::support::signature::Keyed;
use crate::error::{Error, Result};
use crate::space::Pack;
use crate::store::{BATCH, Blocks, Budget, KeyTable, Mixer, Place};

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

    /// CostBounds up all that this process believes about a state.
    fn digest(&self, key: S::Key) -> Result<u64> {
        Ok(self.keyed.moves_digest(key, drop)? ^ u64::from(self.is_goal(key)))
    }
}

pub(super) enum Ending<K> {
    /// The keys from a goal back to a start.
    Path(Vec<K>),
    Layers(Vec<u64>),
}

struct Worker<'a, S: Pack> {
    post: &'a mut Post,
    cluster: &'a Cluster,
    problem: &'a Problem<'a, S>,
    meter: &'a mut Meter<'a>,
    fate: &'a Fate,
    seen: KeyTable<S::Key>,
    mixer: Mixer<S::Key>,
    /// For each worker, the parcel to be sent to it, and the one from it that waits to be taken in.
    outgoing: Vec<Parcel>,
    arrived: Vec<Parcel>,
    report: Report<S::Key>,
    /// This worker's share of the layer being found.
    next: Blocks<S::Key>,
}

pub(super) fn search<S: Pack>(
    post: &mut Post,
    cluster: &Cluster,
    problem: &Problem<S>,
    meter: &mut Meter,
    fate: &Fate,
) -> Result<Ending<S::Key>> {
    let mixer = Mixer::new(problem.keyed.width.bits());
    let seen = KeyTable::new(mixer.bits(), meter.budget.share());
    let [outgoing, arrived] = [(); 2].map(|()| alloc::vec![Vec::new(); post.workers()]);
    let (report, next) = Default::default();
    let mut worker = Worker {
        post,
        cluster,
        problem,
        meter,
        fate,
        seen,
        mixer,
        outgoing,
        arrived,
        report,
        next,
    };
    let ending = worker.search()?;
    // No process answers until all have found the last round within their limits.
    worker.round().map(|_| ending)
}

impl<S: Pack> Worker<'_, S> {
    fn search(&mut self) -> Result<Ending<S::Key>> {
        // Two rounds are under way at once, in vectors that may have doubled, and in timely's buffers.
        let round = (self.meter.budget.limit / self.cluster.threads / 256).clamp(1, ROUND);
        self.meter.budget.claim(6 * round * size_of::<S::Key>())?;
        let (me, workers) = (self.post.index(), self.post.workers());
        let mut mine = self.problem.starts.iter().filter(|&&key| owner(key, workers) == me);
        mine.try_for_each(|&key| address(&mut self.arrived, key))?;

        let (mut counts, mut kept, mut counted) = (Vec::new(), Vec::new(), 0);
        loop {
            self.take_in()?;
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
            while all.busy && all.found.is_none() {
                all = self.expand(&layer, &mut place, round)?;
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
            let parcels = &mut self.outgoing[..];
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
        let report = Report { witness: self.report.witness.take(), ..self.report };
        self.outgoing.iter_mut().for_each(|parcel| report.append_to(parcel));
        self.post.send(&mut self.outgoing);
        self.take_in()?;
        let Self { post, cluster, problem, meter, fate, outgoing, arrived, .. } = self;
        swap(outgoing, arrived);
        post.receive(arrived, || fate.check().and_then(|()| meter.poll()))?;

        let mut all = Report::default();
        for (from, parcel) in arrived.iter_mut().enumerate() {
            let peer = from / cluster.threads;
            let theirs = Report::take_from(parcel)
                .ok_or_else(|| cluster.fault(peer, "sent a parcel that makes no sense"))?;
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

    /// Puts the new keys that have arrived in the next layer, and empties their parcels.
    fn take_in(&mut self) -> Result<()> {
        let Self { problem, meter, seen, mixer, arrived, report, next, .. } = self;
        let width = words::<S::Key>();
        for batch in arrived.iter().flat_map(|parcel| parcel.chunks(BATCH * width)) {
            let key = |n: usize| get::<S::Key>(batch, n);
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
        arrived.iter_mut().for_each(Vec::clear);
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
        self.arrived.iter_mut().for_each(Vec::clear);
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
