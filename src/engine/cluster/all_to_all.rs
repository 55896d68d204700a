//! The dataflow: in each round, every worker sends one parcel to every worker.
//!
//! A round is an input epoch, and a worker has every parcel of one before it sends any of the next.
//! timely's queues are unbounded, so that is what bounds the memory in flight. Counting the parcels
//! takes one trip over the network, where a probe would take two. The operators only carry parcels;
//! the search runs outside them, where it can borrow the space.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::cell::RefCell;
use std::time::{Duration, Instant};

use timely::communication::Allocator;
use timely::communication::allocator::zero_copy::allocator::TcpBuilder;
use timely::dataflow::InputHandleVec;
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::{Input, Operator};
use timely::worker::Worker;

use super::parcel::{Parcel, WorkerStatus};
use crate::error::Result;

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
    pub(super) fn send(&mut self, parcels: &mut [Parcel], status: WorkerStatus) {
        let (me, round) = (self.index(), *self.input.time() + 1);
        for (to, parcel) in (0..).zip(parcels).filter(|&(to, _)| to != me) {
            self.input.send((to as u64, me, round, core::mem::take(parcel), status));
        }
        self.input.advance_to(round);
        self.worker.step();
    }

    /// Ends the round by putting each other worker's parcel in its place, and returns their indices and
    /// statuses. While it waits it calls `poll`, and gives up if that fails.
    pub(super) fn receive(
        &mut self,
        parcels: &mut [Parcel],
        mut poll: impl FnMut() -> Result<()>,
    ) -> Result<Vec<(usize, WorkerStatus)>> {
        let (round, mut statuses) = (*self.input.time(), Vec::new());
        loop {
            poll()?;
            let is_due = |envelope: &mut Envelope| envelope.2 == round;
            for (_, from, _, parcel, status) in self.inbox.borrow_mut().extract_if(.., is_due) {
                parcels[from] = parcel;
                statuses.push((from, status));
            }
            if statuses.len() == self.workers() - 1 {
                return Ok(statuses);
            }
            self.worker.step_or_park(Some(Duration::from_millis(5)));
        }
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
