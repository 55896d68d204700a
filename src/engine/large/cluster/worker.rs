//! One worker's part of the search.
//!
//! All workers move in rounds: expand a batch, send each successor to its owner, and while those
//! travel take in what came in the last round. Each parcel goes with its sender's
//! [`WorkerStatus`], so after a round all know the same facts and make the same decision, with no leader.
//!
//! An error ends a worker, and through the [`StopSignal`] all the others. But a counter-example must survive
//! a limit, and its trace needs them all. So while verifying, a worker holds its error back and puts it in its
//! status, and all leave the search after the same round.

use alloc::vec::Vec;
use core::mem::{replace, swap, take};

use super::all_to_all::{AllToAll, Parcel, WorkerStatus, owner};
use super::config::ANOTHER_PROBLEM;
use super::link::{SharedError, StopSignal};
use super::question::{ClusterAnswer, ClusterQuestion, KeyTracker, OwnedBy, Purpose};
use crate::answer::Census;
use crate::engine::large::keys::{
    KeyAtDepth, KeyCodec, KeyList, OwnedKeys, Portable, StoredKey, Watch, check_length,
};
use crate::engine::question::{Extent, Meter, Starts};
use crate::engine::verify::{Coverage, Evidence};
use crate::error::{Error, Result};
use crate::store::{Account, BlockPosition, Blocks, Charge, List};

/// The most words that a worker sends in a round, unless one state has more successors. Encodings may take
/// as many bytes as that many 32-bit words, since each takes far longer to make.
const MAX_ROUND: usize = 1 << 17;

/// A round has one word for this many bytes of a worker's share of the memory limit. With the copies
/// below, that is a tenth of the share for 32-bit keys and three eighths for 128-bit ones.
const BYTES_A_ROUND_KEY: usize = 256;

/// The room that a key in flight takes, in keys: two rounds are under way at once, each in vectors
/// that may have doubled and once more in timely's buffers.
const COPIES_IN_FLIGHT: usize = 2 * (2 + 1);

/// The words by which a state's moves overfill a round are charged this many at a time.
const EXCESS_KEYS: usize = 4096;

type Handle<S> = <OwnedBy<S> as OwnedKeys<<S as KeyCodec>::Stored>>::Handle;

pub(super) struct BfsWorker<'a, S: Portable> {
    exchange: &'a mut AllToAll,
    question: &'a ClusterQuestion<'a, S>,
    meter: &'a mut Meter<'a>,
    stop: &'a StopSignal,
    seen: OwnedBy<S>,
    /// For each worker, the parcel to be sent to it, and the one from it that waits to be taken in.
    outgoing: Vec<Parcel>,
    arrived: Vec<Parcel>,
    /// The words that it sends in a round.
    round: usize,
    status: WorkerStatus,
    /// The witnesses that all workers know of, and those together with the ones that it has yet to tell.
    agreed: KeyTracker<'a, S>,
    watch: Watch<'a, S>,
    /// This worker's share of the layers, of which a census keeps only the last, and of the one being found.
    layers: List<Blocks<Handle<S>>>,
    next: Blocks<Handle<S>>,
    /// The depth of that one. Beyond `max_depth`, all that matters is whether it has a state.
    depth: usize,
    holds_errors_back: bool,
}

fn to_parcel(key: &impl StoredKey) -> Parcel {
    Parcel::from(key.to_bytes().as_ref())
}

fn from_parcel<K: StoredKey>(parcel: &Parcel) -> Result<K> {
    check_length(parcel.len()).map(|()| K::from_bytes(parcel))
}

impl<'a, S: Portable> BfsWorker<'a, S> {
    const WORD_BYTES: usize =
        if S::Stored::IS_WORD { size_of::<S::Stored>() } else { size_of::<u32>() };

    pub(super) fn new(
        exchange: &'a mut AllToAll,
        question: &'a ClusterQuestion<'a, S>,
        meter: &'a mut Meter<'a>,
        stop: &'a StopSignal,
    ) -> Self {
        let parcels = alloc::vec![Parcel::new(); exchange.workers()];
        let share = meter.budget.limit() / question.cluster.threads;
        Self {
            seen: OwnedKeys::new(question.keyed.bits, &meter.budget),
            outgoing: parcels.clone(),
            arrived: parcels,
            round: (share / BYTES_A_ROUND_KEY).clamp(1, MAX_ROUND),
            status: WorkerStatus::default(),
            agreed: question.tracker.clone(),
            watch: Watch { space: question.keyed.space, tracker: question.tracker.clone() },
            layers: List::new(&meter.budget),
            next: Blocks::new(&meter.budget),
            depth: 0,
            holds_errors_back: question.purpose == Purpose::Verify,
            exchange,
            question,
            meter,
            stop,
        }
    }

    /// The part of a process's first worker, which also builds the answer.
    pub(super) fn answer(mut self, starts: &Starts<S::State>) -> Result<ClusterAnswer<S>> {
        let (census, coverage) = self.search()?;
        if coverage.stopped_by.is_none() {
            self.compare_copies(starts)?;
        }
        let mut ways = self.ways_back(&coverage)?.into_iter();
        let traces = self.agreed.clone().traces(|_, _| {
            let keys = ways.next().expect("each witness has a way back");
            self.question.keyed.path_back_through(&keys, self.meter).map(Evidence::Trace)
        })?;
        let report = traces.report(self.question.keyed.space, coverage, self.meter)?;
        // One more round, so that no process answers unless all have their answers within their limits.
        self.round().map(|_| ClusterAnswer { census, report })
    }

    /// Makes sure that decoded states behave as the real ones do. The other workers wait meanwhile, so the sample
    /// is sized for this one's share.
    fn compare_copies(&mut self, starts: &Starts<S::State>) -> Result<()> {
        let Self { question, meter, watch, .. } = self;
        let (states, depth) =
            (meter.stats.states / self.exchange.workers() as u64, meter.stats.depth);
        let is_last_expanded = depth < question.max_depth || question.purpose != Purpose::Find;
        let extent = watch.extent(Extent { states, depth, is_last_expanded });
        let same_verdicts = &mut |one: &_, other: &_| watch.tracker.judge.judges_alike(one, other);
        question.keyed.compare_copies(starts, extent, same_verdicts, meter)
    }

    /// The part of any other worker.
    pub(super) fn help(mut self) -> Result<()> {
        let (_, coverage) = self.search()?;
        self.ways_back(&coverage)?;
        self.round().map(drop)
    }

    /// The layers, and how the search ended. They are the same for every worker.
    fn search(&mut self) -> Result<(Census, Coverage)> {
        let mut in_flight = Charge::new(&self.meter.budget);
        in_flight.add(COPIES_IN_FLIGHT * self.round * Self::WORD_BYTES)?;
        let (me, workers) = (self.exchange.index(), self.exchange.workers());
        for (step, key) in self.question.starts.iter().enumerate() {
            self.meter.pace(step)?;
            let hash = OwnedBy::<S>::hash(key, &self.question.keyed.space.decode(key)?);
            if owner(hash, workers) == me {
                OwnedBy::<S>::put(key, hash, &mut self.arrived[me])?;
            }
        }
        let mut counts = List::new(&self.meter.budget);
        let mut all = self.add_layers(&mut counts)?;

        self.arrived.iter_mut().for_each(|parcel| parcel.clear());
        if self.holds_errors_back {
            // An error or a witness may have come up since the last statuses were sent. One that comes up
            // during this round is too late to have spoilt anything.
            all = self.round()?;
            self.arrived.iter_mut().for_each(|parcel| parcel.clear());
            self.holds_errors_back = false;
        }
        let outcome = match all.stopped_by {
            None => Ok(all.is_cut_off.then_some(self.question.max_depth)),
            Some(theirs) => Err(self.stop.held_back.get().cloned().unwrap_or(theirs.into_error())),
        };
        self.watch.tracker = self.agreed.clone();
        let coverage = self.agreed.coverage(outcome, self.meter);
        self.agreed.begin_report(&coverage, self.meter)?;
        Ok((Census::new(counts.into_vec(), true, all.is_cut_off), coverage))
    }

    /// Adds layers until there is no more, or no need for more, and gives the last round's statuses.
    fn add_layers(&mut self, counts: &mut List<u64>) -> Result<WorkerStatus> {
        let mut counted = 0;
        loop {
            if self.question.purpose == Purpose::Census {
                self.layers.clear();
            }
            self.attempt(|worker| {
                worker.take_in()?;
                counts.reserve(1).and_then(|()| worker.layers.reserve(1))
            })?;
            self.layers.push(replace(&mut self.next, Blocks::new(&self.meter.budget)))?;
            self.depth += 1;
            let mut place = BlockPosition::default();
            let mut all = self.expand_and_exchange(&mut place)?;
            // The first round of a layer tells its size, since nothing has been taken in after it.
            if all.states == counted {
                return Ok(all);
            }
            self.meter.stats.depth = counts.len();
            counts.push(all.states - counted)?;
            counted = all.states;
            loop {
                if all.stopped_by.is_some() || self.agreed.is_done() {
                    return Ok(all);
                } else if !all.busy || all.is_cut_off {
                    break;
                }
                all = self.expand_and_exchange(&mut place)?;
            }
        }
    }

    /// Does a part of the search, unless this worker has stopped.
    fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if self.status.stopped_by.is_some() {
            return Ok(());
        }
        work(self).or_else(|error| self.hold_back(error))
    }

    /// Fails with `error`, or stops this worker's part in the search but not in the rounds.
    #[cold]
    fn hold_back(&mut self, error: Error) -> Result<()> {
        if !self.holds_errors_back {
            return Err(error);
        }
        self.stop.check()?;
        self.status.stopped_by.get_or_insert(SharedError::signed(self.question.cluster, &error));
        self.stop.held_back.get_or_init(|| error);
        // No limit may lose a counter-example that another worker has found.
        self.meter.stop_counting_memory();
        self.meter.lift_limits();
        Ok(())
    }

    fn expand_and_exchange(&mut self, place: &mut BlockPosition) -> Result<WorkerStatus> {
        let mut excess = Charge::new(&self.meter.budget);
        self.attempt(|worker| worker.expand(place, &mut excess))?;
        self.round()
    }

    /// Puts the successors of a batch of the last layer in their owners' parcels.
    fn expand(&mut self, place: &mut BlockPosition, excess: &mut Charge) -> Result<()> {
        let Self { question, meter, stop, seen, outgoing, status, watch, agreed, .. } = self;
        let (round, step) = (self.round * Self::WORD_BYTES, EXCESS_KEYS * Self::WORD_BYTES);
        let (layer, parcels) = (&self.layers[self.layers.len() - 1], &mut outgoing[..]);
        let (mut sent, mut charge_at, mut last) = (0, round + step, None);
        // Past the last layer, the search only tells whether it is cut off, which `find` does not ask.
        let is_needless = self.depth > question.max_depth && question.purpose == Purpose::Find;
        let is_wanted = !is_needless && !status.is_cut_off && !watch.tracker.is_done();
        while is_wanted
            && sent < round
            && let Some(&handle) = layer.read(place)
        {
            stop.check()?;
            meter.count_expansion()?;
            status.expansions += 1;
            question.keyed.successors(
                last.insert(seen.key(handle)?),
                meter,
                #[inline(always)]
                |key, state, _| {
                    let hash = OwnedBy::<S>::hash(&key, state);
                    sent +=
                        OwnedBy::<S>::put(&key, hash, &mut parcels[owner(hash, parcels.len())])?;
                    while sent >= charge_at {
                        excess.add(COPIES_IN_FLIGHT * step)?;
                        charge_at += step;
                    }
                    Ok::<_, Error>(())
                },
            )?;
        }
        status.busy = sent >= round;
        let witness = untold(watch, agreed).next().map(|(_, witness)| &witness.key);
        if let Some(key) =
            witness.or(last.as_ref()).filter(|_| question.cluster.addresses.len() > 1)
        {
            status.sample = Some((to_parcel(key), question.digest(key, meter)?));
        }
        Ok(())
    }

    /// Exchanges the parcels, and sums up everyone's statuses.
    fn round(&mut self) -> Result<WorkerStatus> {
        let (me, cluster) = (self.exchange.index(), self.question.cluster);
        let witnesses = untold(&self.watch, &self.agreed);
        let mut all = WorkerStatus {
            witnesses: witnesses.map(|(index, it)| (index, it.depth, to_parcel(&it.key))).collect(),
            sample: self.status.sample.take(),
            ..self.status.clone()
        };
        self.exchange.send(&mut self.outgoing, &all);
        self.attempt(Self::take_in)?;
        self.arrived.iter_mut().for_each(|parcel| parcel.clear());
        swap(&mut self.outgoing, &mut self.arrived);
        loop {
            self.stop.check()?;
            self.meter.poll().or_else(|error| self.hold_back(error))?;
            if self.exchange.wait() {
                break;
            }
        }
        for (from, theirs) in self.exchange.receive(&mut self.arrived) {
            // Workers are numbered process by process, so each checks its like in the next process.
            if let Some((key, digest)) = &theirs.sample
                && from == (me + cluster.threads) % self.exchange.workers()
            {
                match from_parcel(key).and_then(|key| self.question.digest(&key, self.meter)) {
                    Ok(ours) if ours == *digest => {}
                    Ok(_) => return Err(cluster.fault(from / cluster.threads, ANOTHER_PROBLEM)),
                    Err(error) => self.hold_back(error)?,
                }
            }
            all.add(theirs);
        }
        for (index, depth, key) in take(&mut all.witnesses) {
            let witness = KeyAtDepth { depth, key: from_parcel(&key)? };
            let least = self.agreed.witnesses()[index].iter().fold(&witness, Ord::min).clone();
            self.agreed.settle(index, Some(least.clone()));
            self.watch.tracker.settle(index, Some(least));
        }
        let counted = self.meter.adopt_counts(all.states, all.expansions);
        counted.or_else(|error| self.hold_back(error)).map(|()| all)
    }

    /// Puts the new keys that have arrived in the next layer, and empties their parcels.
    fn take_in(&mut self) -> Result<()> {
        let Self { question, meter, stop, seen, arrived, status, watch, next, depth, .. } = self;
        let compare = |one: &_, other: &_| question.keyed.check_distinct(one, other);
        let (mut new, mut is_testing) =
            (Vec::new(), !watch.tracker.properties().is_empty() && !watch.tracker.is_done());
        for mut parcel in arrived.iter().map(|parcel| &parcel[..]) {
            while !parcel.is_empty() && !status.is_cut_off {
                let mut poll = || stop.check().and_then(|()| meter.poll());
                new.clear();
                seen.take_batch(&mut parcel, &mut new, compare, &mut poll)?;
                if !parcel.is_empty() {
                    poll()?;
                }
                if *depth > question.max_depth {
                    status.is_cut_off = !new.is_empty();
                    continue;
                }
                status.states += new.len() as u64;
                for &handle in &new {
                    next.push(handle)?;
                    if is_testing {
                        stop.check().and_then(|()| meter.tick())?;
                        is_testing = !watch.test(&seen.key(handle)?, *depth, meter)?;
                    }
                }
            }
        }
        arrived.iter_mut().for_each(|parcel| parcel.clear());
        Ok(())
    }

    /// For each property that has a witness, the keys from that back to a start.
    fn ways_back(&mut self, coverage: &Coverage) -> Result<Vec<KeyList<S::Stored>>> {
        // What the search no longer needs makes room for the paths.
        self.seen.close();
        self.next = Blocks::new(&self.meter.budget);
        let (witnesses, stopped_by) =
            (self.agreed.witnesses().to_vec(), coverage.stopped_by.as_ref());
        witnesses.into_iter().flatten().map(|witness| self.way_back(witness, stopped_by)).collect()
    }

    /// Each worker looks through its share of each earlier layer for a parent of the last state. If the search
    /// was `stopped_by` an error, that may have left no way back, and is then the answer.
    fn way_back(
        &mut self,
        end: KeyAtDepth<S::Stored>,
        stopped_by: Option<&Error>,
    ) -> Result<KeyList<S::Stored>> {
        self.meter.stats.depth = self.meter.stats.depth.max(end.depth);
        let mut keys = KeyList::new(&self.meter.budget);
        keys.reserve_exact(end.depth + 1)?;
        keys.push(end.key)?;
        for depth in (0..end.depth).rev() {
            let (child, mut place) = (&keys[keys.len() - 1], BlockPosition::default());
            let parent = loop {
                (self.status.parent, self.status.busy) = (None, false);
                let handles = core::iter::from_fn(|| self.layers[depth].read(&mut place));
                for (count, &handle) in (1..=self.round).zip(handles) {
                    self.stop.check().and_then(|()| self.meter.tick())?;
                    self.status.busy = count == self.round;
                    let (keyed, parent) = (&self.question.keyed, self.seen.key(handle)?);
                    if keyed.has_move(&parent, child, stopped_by.is_some(), self.meter)? {
                        self.status.parent = Some(to_parcel(&parent));
                        break;
                    }
                }
                match self.round()? {
                    WorkerStatus { parent: Some(parent), .. } => break from_parcel(&parent)?,
                    WorkerStatus { busy: true, .. } => {}
                    _ => return Err(stopped_by.cloned().unwrap_or_else(Error::unrepeatable)),
                }
            };
            keys.push(parent)?;
        }
        Ok(keys)
    }
}

/// The witnesses in `watch` of properties that are not settled in `agreed`, with their indices.
fn untold<'w, S: Portable>(
    watch: &'w Watch<S>,
    agreed: &'w KeyTracker<S>,
) -> impl Iterator<Item = (usize, &'w KeyAtDepth<S::Stored>)> {
    let pairs = watch.tracker.witnesses().iter().zip(agreed.witnesses()).enumerate();
    pairs.filter_map(|(index, (ours, all))| Some((index, ours.as_ref().filter(|_| all.is_none())?)))
}
