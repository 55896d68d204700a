//! The dataflow: in each round, every worker sends every worker a parcel of keys, and its status.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::cell::RefCell;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use timely::communication::Allocator;
use timely::communication::allocator::zero_copy::allocator::TcpBuilder;
use timely::dataflow::InputHandleVec;
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::{Input, Operator};
use timely::worker::Worker;

use super::link::SharedError;

/// The addressee, the sender, the round, and what is sent.
type Envelope = (u64, usize, u64, Parcel, WorkerStatus);

pub(super) struct AllToAll {
    worker: Worker,
    input: InputHandleVec<u64, Envelope>,
    /// It may hold envelopes for the next round too, from workers that are ahead.
    inbox: Rc<RefCell<Vec<Envelope>>>,
}

impl AllToAll {
    pub(super) fn new(builder: TcpBuilder) -> Self {
        // A worker that spun would keep the network threads, for which it waits, off its core.
        // timely parks only a worker that has a timer.
        let config = timely::WorkerConfig::default().idle_spin(Duration::ZERO);
        let mut worker = Worker::new(config, Allocator::Tcp(builder.build()), Some(Instant::now()));
        let (mut input, inbox) = (InputHandleVec::new(), Rc::new(RefCell::new(Vec::new())));
        let delivered = inbox.clone();
        worker.dataflow::<u64, _, _>(|scope| {
            let to_addressee = Exchange::new(|envelope: &Envelope| envelope.0);
            scope.input_from(&mut input).sink(to_addressee, "deliver", move |(input, _)| {
                input.for_each(|_, envelopes| delivered.borrow_mut().append(envelopes));
            });
        });
        Self { worker, input, inbox }
    }

    pub(super) fn index(&self) -> usize {
        self.worker.index()
    }

    pub(super) fn workers(&self) -> usize {
        self.worker.peers()
    }

    /// Begins a round by sending every other worker its parcel and `status`.
    pub(super) fn send(&mut self, parcels: &mut [Parcel], status: &WorkerStatus) {
        let (me, round) = (self.index(), *self.input.time() + 1);
        for (to, parcel) in (0..).zip(parcels).filter(|&(to, _)| to != me) {
            self.input.send((to as u64, me, round, core::mem::take(parcel), status.clone()));
        }
        self.input.advance_to(round);
        self.worker.step();
    }

    /// Whether every other worker's envelope for this round has come. If not, it waits a moment.
    pub(super) fn wait(&mut self) -> bool {
        let round = *self.input.time();
        let due = self.inbox.borrow().iter().filter(|envelope| envelope.2 == round).count();
        if due < self.workers() - 1 {
            self.worker.step_or_park(Some(Duration::from_millis(5)));
        }
        due == self.workers() - 1
    }

    /// Ends the round by putting each other worker's parcel in its place, and returns their indices and
    /// statuses.
    pub(super) fn receive(&mut self, parcels: &mut [Parcel]) -> Vec<(usize, WorkerStatus)> {
        let (round, mut inbox) = (*self.input.time(), self.inbox.borrow_mut());
        let unpack = |(_, from, _, parcel, status): Envelope| {
            parcels[from] = parcel;
            (from, status)
        };
        inbox.extract_if(.., |envelope| envelope.2 == round).map(unpack).collect()
    }
}

/// The dataflow is not run to its end, since after a failure it never would get there.
impl Drop for AllToAll {
    fn drop(&mut self) {
        for dataflow in self.worker.installed_dataflows() {
            self.worker.drop_dataflow(dataflow);
        }
    }
}

/// Keys, or one key. serde copies these bytes in one go, where it would go through a vector one item at a time.
pub(super) type Parcel = serde_bytes::ByteBuf;

/// The worker to whom a state with this hash belongs.
#[inline(always)]
pub(super) fn owner(hash: u64, workers: usize) -> usize {
    // The top half as a fraction of 2³², times the workers: a remainder without the division.
    (((hash >> 32) * workers as u64) >> 32) as usize
}

/// What a worker tells all in a round.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct WorkerStatus {
    /// Whether it has more of this layer to go through.
    pub(super) busy: bool,
    pub(super) states: u64,
    pub(super) expansions: u64,
    /// Whether it has met a state beyond `max_depth`.
    pub(super) is_cut_off: bool,
    /// For each property that it has newly settled, its index, and the depth and key of the witness.
    pub(super) witnesses: Vec<(usize, usize, Parcel)>,
    /// On the way back, a parent.
    pub(super) parent: Option<Parcel>,
    /// A state and its digest, for another process to check.
    pub(super) sample: Option<(Parcel, u64)>,
    /// Why it cannot go on with the search, although it can still help with traces.
    pub(super) stopped_by: Option<SharedError>,
}

impl WorkerStatus {
    /// Adds another's status. Statuses come in any order, and all workers must end with the same sum.
    pub(super) fn add(&mut self, other: Self) {
        self.busy |= other.busy;
        self.states += other.states;
        self.expansions += other.expansions;
        self.is_cut_off |= other.is_cut_off;
        self.witnesses.extend(other.witnesses);
        self.parent = self.parent.take().max(other.parent);
        self.stopped_by = self.stopped_by.take().max(other.stopped_by);
    }
}
