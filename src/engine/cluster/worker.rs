//! One worker's part of the search.
//!
//! All workers move in rounds: expand a batch, send each successor to its owner, and while those
//! travel take in what came in the last round. Each parcel goes with its sender's
//! [`WorkerStatus`], so after a round all know the same facts and make the same decision, with no leader.

use alloc::vec::Vec;
use core::mem::{replace, swap};

use super::all_to_all::{AllToAll, Parcel, WorkerStatus, get, owner, send_to_owner};
use super::config::{ANOTHER_PROBLEM, Cluster};
use super::link::StopSignal;
use crate::answer::{Census, Path};
use crate::engine::support::{KeyedSpace, Meter};
use crate::error::{Error, Result};
use crate::space::{Pack, StateSpace};
use crate::store::{Account, BATCH, BlockPosition, Blocks, Charge, KeyTable, List, Mixer, Word};

/// The most successors that a worker sends in a round, unless one state has more.
const MAX_ROUND: usize = 1 << 17;

/// A round has one key for this many bytes of a worker's share of the memory limit. With the copies
/// below, that is a tenth of the share for 32-bit keys and three eighths for 128-bit ones.
const BYTES_A_ROUND_KEY: usize = 256;

/// The room that a key in flight takes, in keys: two rounds are under way at once, each in vectors
/// that may have doubled and once more in timely's buffers.
const COPIES_IN_FLIGHT: usize = 2 * (2 + 1);

/// The keys by which a state's moves overfill a round are charged this many at a time.
const EXCESS_KEYS: usize = 4096;

pub(super) type GoalTest<'a, T> = &'a (dyn Fn(&T) -> bool + Sync);

pub(super) struct ClusterQuestion<'a, S: Pack> {
    pub(super) cluster: &'a Cluster,
    pub(super) keyed: KeyedSpace<'a, S>,
    pub(super) starts: List<S::Key>,
    pub(super) goal: Option<GoalTest<'a, S::State>>,
    pub(super) max_depth: usize,
}

impl<S: Pack> ClusterQuestion<'_, S> {
    #[inline(always)]
    fn is_goal(&self, key: S::Key) -> bool {
        self.goal.is_some_and(|goal| goal(&self.keyed.space.unpack(key)))
    }

    /// A digest of a state's moves and of whether it is a goal, on which all processes must agree.
    fn digest(&self, key: S::Key, meter: &mut Meter) -> Result<u64> {
        Ok(self.keyed.moves_digest(key, meter, drop)? ^ u64::from(self.is_goal(key)))
    }
}

/// The layers that were finished, and the path if a goal was met.
pub(super) type ClusterAnswer<S> =
    (Census, Option<Path<<S as StateSpace>::State, <S as StateSpace>::Action>>);

pub(super) struct BfsWorker<'a, S: Pack> {
    exchange: &'a mut AllToAll,
    question: &'a ClusterQuestion<'a, S>,
    meter: &'a mut Meter<'a>,
    stop: &'a StopSignal,
    seen: KeyTable<S::Key>,
    mixer: Mixer<S::Key>,
    /// For each worker, the parcel to be sent to it, and the one from it that waits to be taken in.
    outgoing: Vec<Parcel>,
    arrived: Vec<Parcel>,
    status: WorkerStatus,
    /// This worker's share of the layer being found.
    next: Blocks<S::Key>,
    /// Whether that layer lies beyond `max_depth`. Then all that matters is whether it has a state.
    beyond: bool,
}

impl<'a, S: Pack> BfsWorker<'a, S> {
    pub(super) fn new(
        exchange: &'a mut AllToAll,
        question: &'a ClusterQuestion<'a, S>,
        meter: &'a mut Meter<'a>,
        stop: &'a StopSignal,
    ) -> Self {
        let mixer = Mixer::new(question.keyed.width.bits());
        let seen = KeyTable::new(mixer.bits(), &meter.budget);
        let [outgoing, arrived] = [(); 2].map(|()| alloc::vec![Parcel::new(); exchange.workers()]);
        let (status, next, beyond) = (WorkerStatus::default(), Blocks::new(&meter.budget), false);
        Self {
            exchange,
            question,
            meter,
            stop,
            seen,
            mixer,
            outgoing,
            arrived,
            status,
            next,
            beyond,
        }
    }

    /// The part of a process's first worker, which also builds the answer.
    pub(super) fn answer(mut self) -> Result<ClusterAnswer<S>> {
        let (census, keys) = self.search()?;
        let path = keys.map(|keys| self.question.keyed.path_back_through(&keys, self.meter));
        let answer = (census, path.transpose()?);
        // One more round, so that no process answers unless all have their answers within their limits.
        self.round().map(|_| answer)
    }

    /// The part of any other worker.
    pub(super) fn help(mut self) -> Result<()> {
        self.search()?;
        self.round().map(drop)
    }

    /// The layers, and the keys from a goal back to a start. They are the same for every worker.
    fn search(&mut self) -> Result<(Census, Option<List<S::Key>>)> {
        let share = self.meter.budget.limit() / self.question.cluster.threads;
        let round = (share / BYTES_A_ROUND_KEY).clamp(1, MAX_ROUND);
        let mut in_flight = Charge::new(&self.meter.budget);
        in_flight.add(COPIES_IN_FLIGHT * round * size_of::<S::Key>())?;
        let (me, workers) = (self.exchange.index(), self.exchange.workers());
        for (step, &key) in self.question.starts.iter().enumerate() {
            self.meter.pace(step)?;
            if owner(key, workers) == me {
                send_to_owner(&mut self.arrived, key)?;
            }
        }

        let (mut counts, mut kept, mut counted) =
            (List::new(&self.meter.budget), List::new(&self.meter.budget), 0);
        loop {
            self.take_in()?;
            let (layer, mut place) = (
                replace(&mut self.next, Blocks::new(&self.meter.budget)),
                BlockPosition::default(),
            );
            self.beyond = counts.len() >= self.question.max_depth;
            // The first round of a layer tells its size, since nothing has been taken in after it.
            let mut all = self.expand(&layer, &mut place, round)?;
            if all.states == counted {
                return Ok((Census::new(counts.into_vec(), true, all.found.is_some()), None));
            }
            self.meter.stats.depth = counts.len();
            if let Some(goal) = all.found {
                let keys = self.path_to(S::Key::narrow(goal), kept, round)?;
                return Ok((Census::new(counts.into_vec(), true, true), Some(keys)));
            }
            counts.push(all.states - counted)?;
            counted = all.states;
            while all.busy && all.found.is_none() {
                all = self.expand(&layer, &mut place, round)?;
            }
            if self.question.goal.is_some() {
                kept.push(layer)?;
            }
        }
    }

    /// Expands a batch of `layer` and exchanges the successors.
    fn expand(
        &mut self,
        layer: &Blocks<S::Key>,
        place: &mut BlockPosition,
        round: usize,
    ) -> Result<WorkerStatus> {
        let (question, mut sent, mut last) = (self.question, 0, None);
        let (mut excess, mut charge_at) = (Charge::new(&self.meter.budget), round + EXCESS_KEYS);
        // Only a census looks past the last layer, to tell whether it is cut off.
        while sent < round
            && !(self.beyond && question.goal.is_some())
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
                self.meter,
                #[inline(always)]
                |next, _| {
                    sent += 1;
                    if sent == charge_at {
                        excess.add(COPIES_IN_FLIGHT * EXCESS_KEYS * size_of::<S::Key>())?;
                        charge_at += EXCESS_KEYS;
                    }
                    send_to_owner(parcels, next)
                },
            )?;
        }
        self.status.busy = sent >= round;
        let goal = self.status.found.filter(|_| !self.beyond).map(S::Key::narrow);
        if let Some(key) = goal.or(last).filter(|_| question.cluster.addresses.len() > 1) {
            self.status.witness = Some((key.widen(), question.digest(key, self.meter)?));
        }
        self.round()
    }

    /// Exchanges the parcels, and sums up everyone's statuses.
    fn round(&mut self) -> Result<WorkerStatus> {
        let mut all = WorkerStatus { witness: self.status.witness.take(), ..self.status };
        self.exchange.send(&mut self.outgoing, all);
        self.take_in()?;
        let Self { exchange, question, meter, stop, outgoing, arrived, .. } = self;
        swap(outgoing, arrived);
        let cluster = question.cluster;
        for (from, theirs) in
            exchange.receive(arrived, || stop.check().and_then(|()| meter.poll()))?
        {
            // Workers are numbered process by process, so each checks its like in the next process.
            if let Some((key, digest)) = theirs.witness
                && from == (exchange.index() + cluster.threads) % exchange.workers()
                && question.digest(S::Key::narrow(key), meter)? != digest
            {
                return Err(cluster.fault(from / cluster.threads, ANOTHER_PROBLEM));
            }
            all.busy |= theirs.busy;
            all.states += theirs.states;
            all.expansions += theirs.expansions;
            // Statuses come in any order, and all must choose alike.
            all.found = all.found.max(theirs.found);
        }
        meter.adopt_counts(all.states, all.expansions).map(|()| all)
    }

    /// Puts the new keys that have arrived in the next layer, and empties their parcels.
    fn take_in(&mut self) -> Result<()> {
        let Self { question, meter, stop, seen, mixer, arrived, status, next, beyond, .. } = self;
        let width = size_of::<S::Key>();
        for batch in arrived.iter().flat_map(|parcel| parcel.chunks(BATCH * width)) {
            if *beyond && status.found.is_some() {
                break;
            }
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
            if *beyond {
                status.found = new[..count].first().map(|&n| key(n).widen());
                continue;
            }
            status.states += count as u64;
            for key in new[..count].iter().map(|&n| key(n)) {
                next.push(key)?;
                if question.goal.is_some() && status.found.is_none() {
                    stop.check().and_then(|()| meter.tick())?;
                    status.found = question.is_goal(key).then_some(key.widen());
                }
            }
        }
        arrived.iter_mut().for_each(|parcel| parcel.clear());
        Ok(())
    }

    /// Each worker looks through its share of each earlier layer for a parent of the last state.
    fn path_to(
        &mut self,
        mut key: S::Key,
        mut layers: List<Blocks<S::Key>>,
        round: usize,
    ) -> Result<List<S::Key>> {
        // What the search no longer needs makes room for the path.
        (self.seen, self.next) = (KeyTable::default(), Blocks::new(&self.meter.budget));
        let mut keys = List::with_capacity(layers.len() + 1, &self.meter.budget)?;
        keys.push(key)?;
        self.arrived.iter_mut().for_each(|parcel| parcel.clear());
        while let Some(layer) = layers.pop() {
            let mut place = BlockPosition::default();
            key = loop {
                (self.status.found, self.status.busy) = (None, false);
                for (count, &parent) in
                    (1..=round).zip(core::iter::from_fn(|| layer.read(&mut place)))
                {
                    self.stop.check().and_then(|()| self.meter.tick())?;
                    self.status.busy = count == round;
                    if self.question.keyed.has_move(parent, key, self.meter)? {
                        self.status.found = Some(parent.widen());
                        break;
                    }
                }
                match self.round()? {
                    WorkerStatus { found: Some(parent), .. } => break S::Key::narrow(parent),
                    WorkerStatus { busy: false, .. } => return Err(Error::unrepeatable()),
                    _ => {}
                }
            };
            keys.push(key)?;
        }
        Ok(keys)
    }
}
