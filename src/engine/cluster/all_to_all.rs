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

use crate::engine::support::mix;
use crate::error::{Error, Result};
use crate::store::Word;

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

/// Keys, each with its lowest byte first. serde copies these bytes in one go, where it would go through
/// a vector one item at a time.
pub(super) type Parcel = serde_bytes::ByteBuf;

/// The key at `index` in a parcel, or in a part of one.
#[inline(always)]
pub(super) fn get<K: Word>(keys: &[u8], index: usize) -> K {
    let mut bytes = [0; 16];
    bytes[..size_of::<K>()].copy_from_slice(&keys[index * size_of::<K>()..][..size_of::<K>()]);
    K::narrow(u128::from_le_bytes(bytes))
}

/// The same in every process, and unrelated to a key's place in its owner's table.
#[inline(always)]
pub(super) fn owner<K: Word>(key: K, workers: usize) -> usize {
    let hash = mix(key.widen() as u64 ^ mix((key.widen() >> 64) as u64));
    // The top half as a fraction of 2³², times the workers: a remainder without the division.
    (((hash >> 32) * workers as u64) >> 32) as usize
}

/// Puts a key in the parcel for its owner.
#[inline(always)]
pub(super) fn send_to_owner<K: Word>(parcels: &mut [Parcel], key: K) -> Result<()> {
    let parcel = &mut parcels[owner(key, parcels.len())];
    parcel.try_reserve(size_of::<K>()).map_err(|_| Error::out_of_memory())?;
    parcel.extend_from_slice(&key.widen().to_le_bytes()[..size_of::<K>()]);
    Ok(())
}

/// What a worker tells all in a round. Its keys are widened.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct WorkerStatus {
    /// Whether it has more of this layer to go through.
    pub(super) busy: bool,
    pub(super) states: u64,
    pub(super) expansions: u64,
    /// A goal, a state beyond `max_depth`, or on the way back a parent.
    pub(super) found: Option<u128>,
    /// A state and its digest, for another process to check.
    pub(super) witness: Option<(u128, u64)>,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn survives<K: Word>() {
        let keys = [0, 1, u128::MAX, 0x0123_4567_89ab_cdef_0f1e_2d3c_4b5a_6978].map(K::narrow);
        let mut parcels = [Parcel::new()];
        keys.iter().for_each(|&key| send_to_owner(&mut parcels, key).unwrap());
        assert_eq!(size_of_val(&parcels[0][..]), size_of_val(&keys));
        assert_eq!(core::array::from_fn(|index| get::<K>(&parcels[0], index)), keys);
    }

    #[test]
    fn keys_of_every_width_survive_a_parcel() {
        survives::<u32>();
        survives::<u64>();
        survives::<u128>();
    }
}
