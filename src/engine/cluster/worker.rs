//! One worker's part of the search.
//!
//! All workers move in rounds: expand a batch, send each successor to its owner, and while those
//! travel take in what came in the last round. Each parcel carries its sender's
//! [`WorkerStatus`], so after a round all know the same facts and make the same decision, with no leader.

use alloc::vec::Vec;
use core::mem::{swap, take};

use super::all_to_all::AllToAll;
use super::config::Cluster;
use super::parcel::{Parcel, WorkerStatus, get, owner, send_to_owner, words};
use super::watch::StopSignal;
use crate::answer::Path;
use crate::engine::support::keyed::KeyedSpace;
use crate::engine::support::meter::Meter;
use crate::error::{Error, Result};
use crate::space::Pack;
use crate::store::{Account, BATCH, BlockPosition, Blocks, KeyTable, Mixer};

/// The most successors that a worker sends in a round, unless one state has more.
const MAX_ROUND: usize = 1 << 17;

/// A round has one key for this many bytes of a worker's share of the memory limit. With the copies
/// below, that is a tenth of the share for 32-bit keys and three eighths for 128-bit ones.
const BYTES_A_ROUND_KEY: usize = 256;

/// The room that a key in flight takes, in keys: two rounds are under way at once, each in vectors
/// that may have doubled and once more in timely's buffers.
const COPIES_IN_FLIGHT: usize = 2 * (2 + 1);

pub(super) type GoalTest<'a, T> = &'a (dyn Fn(&T) -> bool + Sync);

pub(super) struct ClusterQuestion<'a, S: Pack> {
    pub(super) keyed: KeyedSpace<'a, S>,
    pub(super) starts: Vec<S::Key>,
    pub(super) goal: Option<GoalTest<'a, S::State>>,
}

impl<S: Pack> ClusterQuestion<'_, S> {
    #[inline(always)]
    fn is_goal(&self, key: S::Key) -> bool {
        self.goal.is_some_and(|goal| goal(&self.keyed.space.unpack(key)))
    }

    /// A digest of a state's moves and of whether it is a goal, on which all processes must agree.
    fn digest(&self, key: S::Key) -> Result<u64> {
        Ok(self.keyed.moves_digest(key, drop)? ^ u64::from(self.is_goal(key)))
    }
}

pub(super) enum ClusterAnswer<S: Pack> {
    Path(Path<S::State, S::Action>),
    /// The size of each layer of a search that met no goal.
    Layers(Vec<u64>),
}

/// How the rounds ended, which is the same for every worker.
enum RoundsOutcome<K> {
    /// The keys from a goal back to a start.
    Path(Vec<K>),
    Layers(Vec<u64>),
}

struct BfsWorker<'a, S: Pack> {
    exchange: &'a mut AllToAll,
    cluster: &'a Cluster,
    question: &'a ClusterQuestion<'a, S>,
    meter: &'a mut Meter<'a>,
    stop: &'a StopSignal,
    seen: KeyTable<S::Key>,
    mixer: Mixer<S::Key>,
    /// For each worker, the parcel to be sent to it, and the one from it that waits to be taken in.
    outgoing: Vec<Parcel>,
    arrived: Vec<Parcel>,
    status: WorkerStatus<S::Key>,
    /// This worker's share of the layer being found.
    next: Blocks<S::Key>,
}

/// The part of a process's first worker, which also builds the answer.
pub(super) fn search<S: Pack>(
    exchange: &mut AllToAll,
    cluster: &Cluster,
    question: &ClusterQuestion<S>,
    meter: &mut Meter,
    stop: &StopSignal,
) -> Result<ClusterAnswer<S>> {
    let mut worker = BfsWorker::new(exchange, cluster, question, meter, stop);
    let answer = match worker.search()? {
        RoundsOutcome::Path(keys) => {
            ClusterAnswer::Path(question.keyed.path_back_through(&keys, &mut worker.meter)?)
        }
        RoundsOutcome::Layers(layers) => ClusterAnswer::Layers(layers),
    };
    // One more round, so that no process answers unless all have their answers within their limits.
    worker.round().map(|_| answer)
}

/// The part of any other worker.
pub(super) fn help<S: Pack>(
    exchange: &mut AllToAll,
    cluster: &Cluster,
    question: &ClusterQuestion<S>,
    meter: &mut Meter,
    stop: &StopSignal,
) -> Result<()> {
    let mut worker = BfsWorker::new(exchange, cluster, question, meter, stop);
    worker.search()?;
    worker.round().map(drop)
}

impl<'a, S: Pack> BfsWorker<'a, S> {
    fn new(
        exchange: &'a mut AllToAll,
        cluster: &'a Cluster,
        question: &'a ClusterQuestion<'a, S>,
        meter: &'a mut Meter<'a>,
        stop: &'a StopSignal,
    ) -> Self {
        let mixer = Mixer::new(question.keyed.width.bits());
        let seen = KeyTable::new(mixer.bits(), meter.budget.share());
        let [outgoing, arrived] = [(); 2].map(|()| alloc::vec![Vec::new(); exchange.workers()]);
        let (status, next) = Default::default();
        Self {
            exchange,
            cluster,
            question,
            meter,
            stop,
            seen,
            mixer,
            outgoing,
            arrived,
            status,
            next,
        }
    }

    fn search(&mut self) -> Result<RoundsOutcome<S::Key>> {
        let share = self.meter.budget.limit / self.cluster.threads;
        let round = (share / BYTES_A_ROUND_KEY).clamp(1, MAX_ROUND);
        self.meter.budget.claim(COPIES_IN_FLIGHT * round * size_of::<S::Key>())?;
        let (me, workers) = (self.exchange.index(), self.exchange.workers());
        for (step, &key) in self.question.starts.iter().enumerate() {
            self.meter.pace(step)?;
            if owner(key, workers) == me {
                send_to_owner(&mut self.arrived, key)?;
            }
        }

        let (mut counts, mut kept, mut counted) = (Vec::new(), Vec::new(), 0);
        loop {
            self.take_in()?;
            let (layer, mut place) = (take(&mut self.next), BlockPosition::default());
            // The first round of a layer tells its size, since nothing has been taken in after it.
            let mut all = self.expand(&layer, &mut place, round)?;
            if all.states == counted {
                return Ok(RoundsOutcome::Layers(counts));
            }
            self.meter.stats.depth = counts.len();
            if let Some(goal) = all.found {
                return self.path_to(goal, kept, round).map(RoundsOutcome::Path);
            }
            self.meter.budget.push(&mut counts, all.states - counted)?;
            counted = all.states;
            while all.busy && all.found.is_none() {
                all = self.expand(&layer, &mut place, round)?;
            }
            if self.question.goal.is_some() {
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
        place: &mut BlockPosition,
        round: usize,
    ) -> Result<WorkerStatus<S::Key>> {
        let (question, mut sent, mut last) = (self.question, 0, None);
        while sent < round
            && self.status.found.is_none()
            && let Some(&key) = layer.read(place)
        {
            self.stop.check()?;
            self.meter.count_expansion()?;
            self.status.expansions += 1;
            last = Some(key);
            let parcels = &mut self.outgoing[..];
            question.keyed.successors(
                key,
                #[inline(always)]
                |next| {
                    sent += 1;
                    send_to_owner(parcels, next)
                },
            )?;
        }
        self.status.busy = sent >= round;
        let sample = self.status.found.or(last).filter(|_| self.cluster.addresses.len() > 1);
        self.status.witness =
            sample.map(|key| question.digest(key).map(|digest| (key, digest))).transpose()?;
        self.round()
    }

    /// Exchanges the parcels, and sums up everyone's statuses.
    fn round(&mut self) -> Result<WorkerStatus<S::Key>> {
        let status = WorkerStatus { witness: self.status.witness.take(), ..self.status };
        self.outgoing.iter_mut().for_each(|parcel| status.append_to(parcel));
        self.exchange.send(&mut self.outgoing);
        self.take_in()?;
        let Self { exchange, cluster, question, meter, stop, outgoing, arrived, .. } = self;
        swap(outgoing, arrived);
        exchange.receive(arrived, || stop.check().and_then(|()| meter.poll()))?;

        let mut all = WorkerStatus::default();
        for (from, parcel) in arrived.iter_mut().enumerate() {
            let peer = from / cluster.threads;
            let theirs = WorkerStatus::take_from(parcel)
                .ok_or_else(|| cluster.fault(peer, "sent a parcel that makes no sense"))?;
            // Workers are numbered process by process, so each checks its like in the next process.
            if let Some((key, digest)) = theirs.witness
                && from == (exchange.index() + cluster.threads) % exchange.workers()
                && question.digest(key)? != digest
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
        let Self { question, meter, stop, seen, mixer, arrived, status, next, .. } = self;
        let width = words::<S::Key>();
        for batch in arrived.iter().flat_map(|parcel| parcel.chunks(BATCH * width)) {
            let key = |n: usize| get::<S::Key>(batch, n);
            let (mut new, mut count) = ([0; BATCH], 0);
            let mut poll = || stop.check().and_then(|()| meter.poll());
            if batch.len() == BATCH * width {
                poll()?;
            }
            seen.grow_ahead(&mut poll)?;
            seen.insert_batch(
                batch.len() / width,
                |n| Ok(mixer.mix(key(n))),
                |n| {
                    new[count] = n;
                    count += 1;
                },
            )?;
            status.states += count as u64;
            for key in new[..count].iter().map(|&n| key(n)) {
                if next.is_full() {
                    next.make_room(&mut meter.budget)?;
                }
                next.push(key);
                if question.goal.is_some() && status.found.is_none() {
                    stop.check().and_then(|()| meter.tick())?;
                    status.found = question.is_goal(key).then_some(key);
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
        layers: Vec<Blocks<S::Key>>,
        round: usize,
    ) -> Result<Vec<S::Key>> {
        // What the search no longer needs makes room for the path.
        self.meter.budget.release(take(&mut self.seen).bytes());
        take(&mut self.next).free(&mut self.meter.budget);
        let mut keys = Vec::new();
        self.meter.budget.reserve_exact(&mut keys, layers.len() + 1)?;
        keys.push(key);
        self.arrived.iter_mut().for_each(Vec::clear);
        for layer in layers.into_iter().rev() {
            let mut place = BlockPosition::default();
            key = loop {
                (self.status.found, self.status.busy) = (None, false);
                for (count, &parent) in
                    (1..=round).zip(core::iter::from_fn(|| layer.read(&mut place)))
                {
                    self.stop.check().and_then(|()| self.meter.tick())?;
                    self.status.busy = count == round;
                    if self.question.keyed.has_move(parent, key)? {
                        self.status.found = Some(parent);
                        break;
                    }
                }
                match self.round()? {
                    WorkerStatus { found: Some(parent), .. } => break parent,
                    WorkerStatus { busy: false, .. } => return Err(Error::unrepeatable()),
                    _ => {}
                }
            };
            keys.push(key);
            layer.free(&mut self.meter.budget);
        }
        Ok(keys)
    }
}
