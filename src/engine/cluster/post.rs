//! The dataflow: in each round, every worker sends one parcel to every worker.
//!
//! A round is an input epoch, and a worker waits on the probe before it starts the next. timely's
//! queues are unbounded, so that wait is what bounds the memory in flight. The operators only carry
//! parcels; the search runs outside them, where it can borrow the space.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::cell::RefCell;
use std::time::Duration;

use timely::communication::Allocator;
use timely::communication::allocator::zero_copy::allocator::TcpBuilder;
use timely::dataflow::channels::pact::Pipeline;
use timely::dataflow::operators::{Exchange, Input, Operator, Probe};
use timely::dataflow::{InputHandleVec, ProbeHandle};
use timely::worker::Worker;

use crate::error::Result;

pub(super) type Parcel = Vec<u64>;

/// The addressee, the sender, the round and the parcel.
type Letter = (u64, u64, u64, Parcel);

pub(super) struct Post {
    worker: Worker,
    input: InputHandleVec<u64, Letter>,
    probe: ProbeHandle<u64>,
    /// It may hold letters for the next round too, from workers that are ahead.
    inbox: Rc<RefCell<Vec<Letter>>>,
}

impl Post {
    pub(super) fn new(builder: TcpBuilder) -> Self {
        let mut worker =
            Worker::new(timely::WorkerConfig::default(), Allocator::Tcp(builder.build()), None);
        let (mut input, probe) = (InputHandleVec::new(), ProbeHandle::new());
        let inbox = Rc::new(RefCell::new(Vec::new()));
        let delivered = inbox.clone();
        worker.dataflow::<u64, _, _>(|scope| {
            let letters = scope.input_from(&mut input).exchange(|letter: &Letter| letter.0);
            let delivery = letters
                .unary::<timely::container::CapacityContainerBuilder<Vec<()>>, _, _, _>(
                    Pipeline,
                    "deliver",
                    |_, _| {
                        move |input, _| {
                            input.for_each(|_, letters| delivered.borrow_mut().append(letters))
                        }
                    },
                );
            delivery.probe_with(&probe);
        });
        Self { worker, input, probe, inbox }
    }

    pub(super) fn index(&self) -> usize {
        self.worker.index()
    }

    pub(super) fn workers(&self) -> usize {
        self.worker.peers()
    }

    /// Sends each worker its parcel, and replaces that with the parcel from that worker. While it
    /// waits it calls `poll`, and gives up if that fails.
    pub(super) fn exchange(
        &mut self,
        parcels: &mut [Parcel],
        mut poll: impl FnMut() -> Result<()>,
    ) -> Result<()> {
        let (me, round) = (self.index() as u64, *self.input.time());
        for (to, parcel) in (0..).zip(parcels.iter_mut()).filter(|&(to, _)| to != me) {
            self.input.send((to, me, round, core::mem::take(parcel)));
        }
        self.input.advance_to(round + 1);
        while self.probe.less_than(&(round + 1)) {
            poll()?;
            self.worker.step_or_park(Some(Duration::from_millis(5)));
        }
        // Tells the others that this worker has its letters, before it gets busy with them.
        self.worker.step();
        for (_, from, _, parcel) in
            self.inbox.borrow_mut().extract_if(.., |letter| letter.2 == round)
        {
            parcels[from as usize] = parcel;
        }
        Ok(())
    }
}

/// The dataflow is not run to its end, since after a failure it never would get there.
impl Drop for Post {
    fn drop(&mut self) {
        for dataflow in self.worker.installed_dataflows() {
            self.worker.drop_dataflow(dataflow);
        }
    }
}
