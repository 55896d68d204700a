//! Sharing out numbered units of work among the threads of rayon's current pool.

use alloc::vec::Vec;
use core::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use super::meter::Meter;
pub(crate) use super::meter::ThreadMeter;
use crate::error::Error;
use crate::store::headroom;
pub(crate) use crate::store::pool::count;
use crate::store::pool::{lock, with_helpers};

/// Waking threads for fewer states than this costs more than it gains.
const WIDE: u64 = 1024;

/// Whether a layer of `len` states should be expanded on threads. One that will run into the
/// expansion limit is not, so that the limit is met exactly.
#[inline]
pub(crate) fn is_worthwhile(len: u64, meter: &Meter) -> bool {
    len >= WIDE && len <= meter.limits.expansions - meter.stats.expansions && count() > 1
}

/// The items in a unit: few enough that threads finish together.
pub(crate) fn unit_len(len: usize) -> usize {
    (len / (16 * count())).max(1)
}

struct Job<E, F> {
    units: usize,
    work: F,
    next_unit: AtomicUsize,
    states: AtomicU64,
    expansions: AtomicU64,
    stopped: AtomicBool,
    /// Whether memory has become too short for any thread but the first.
    is_crowded: AtomicBool,
    failure: OnceLock<E>,
}

/// Stops the other threads when one leaves early, whether by an error or by a panic.
pub(crate) struct StopOnDrop<'a>(pub(crate) &'a AtomicBool);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

impl<E, F> Job<E, F> {
    /// Takes units, in ascending order, until none is left. A helper leaves the rest to the first thread once
    /// memory is short.
    fn serve<W>(
        &self,
        worker: &mut W,
        meter: &mut Meter,
        is_helper: bool,
        mut between_units: impl FnMut() -> Result<(), E>,
    ) where
        F: Fn(&mut W, &mut Meter, usize) -> Result<(), E>,
    {
        let stop = StopOnDrop(&self.stopped);
        while !self.stopped.load(Relaxed) {
            if is_helper && self.is_crowded.load(Relaxed) {
                return core::mem::forget(stop);
            }
            let unit = self.next_unit.fetch_add(1, Relaxed);
            if unit >= self.units {
                return;
            }
            let (states, expansions) = (self.states.load(Relaxed), meter.stats.expansions);
            meter.stats.states = states;
            let outcome = (self.work)(worker, meter, unit);
            self.states.fetch_add(meter.stats.states - states, Relaxed);
            self.expansions.fetch_add(meter.stats.expansions - expansions, Relaxed);
            if let Err(failure) = outcome.and_then(|()| between_units()) {
                self.failure.get_or_init(|| failure);
                return;
            }
        }
    }

    fn count(&self, meter: &mut Meter) {
        meter.stats.states = self.states.load(Relaxed);
        meter.stats.expansions = self.expansions.load(Relaxed);
    }
}

/// Calls `work` for each unit, with one of `workers` and a meter that has the limits of `meter`.
///
/// The calling thread is the first worker, and reports progress between its units. The first
/// failure is returned, and a panic is passed on, once every thread has finished its unit. Threads that are
/// busy with other work are not waited for.
pub(crate) fn run<W: Send, E: From<Error> + Send + Sync>(
    meter: &mut Meter,
    workers: &mut [W],
    units: usize,
    work: impl Fn(&mut W, &mut Meter, usize) -> Result<(), E> + Sync,
) -> Result<(), E> {
    let job = Job {
        units,
        work,
        next_unit: 0.into(),
        states: meter.stats.states.into(),
        expansions: meter.stats.expansions.into(),
        stopped: false.into(),
        is_crowded: false.into(),
        failure: OnceLock::new(),
    };
    if let [first, others @ ..] = workers {
        let helpers = others.len().min(units.saturating_sub(1));
        let idle = others.iter_mut().take(helpers).map(|worker| (worker, meter.for_thread()));
        let idle = Mutex::new(Vec::from_iter(idle));
        let help = |_: &_| {
            let Some((worker, mut meter)) = lock(&idle).pop() else { return };
            job.serve(worker, &mut meter, true, || Ok(()));
        };
        with_helpers(&help, |pool| {
            (0..helpers).for_each(|_| pool.invite());
            job.serve(first, &mut meter.for_thread(), false, || {
                job.is_crowded.store(!headroom::has_room_for_helpers(), Relaxed);
                job.count(meter);
                meter.settle_states()?;
                Ok(meter.poll()?)
            });
        });
    }
    job.count(meter);
    let within_limit = meter.settle_states();
    job.failure.into_inner().map_or_else(|| Ok(within_limit?), Err)
}
