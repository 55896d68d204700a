//! The threads of one process: its workers, timely's network threads and those that send heartbeats.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::panic::AssertUnwindSafe;
use std::panic::{catch_unwind, resume_unwind};
use std::sync::{OnceLock, mpsc};
use std::thread::{self, Builder};

use timely::communication::Hooks;
use timely::communication::allocator::ProcessBuilder;
use timely::communication::allocator::zero_copy::allocator::TcpBuilder;
use timely::communication::allocator::zero_copy::initialize::{
    CommsGuard, initialize_networking_from_sockets,
};

use super::all_to_all::AllToAll;
use super::channel::Channel;
use super::config::Cluster;
use super::link::{PeerLink, StopSignal};
use super::question::{ClusterAnswer, ClusterQuestion};
use super::socket::InfallibleSocket;
use super::worker::BfsWorker;
use crate::engine::large::keys::Portable;
use crate::engine::question::{Meter, Starts};
use crate::error::{Error, ErrorKind, Result};
use crate::store::{Charge, headroom};

/// What timely holds for each pair of a worker here and a worker anywhere. Measured with 256 threads.
const CHANNEL_BYTES: usize = 4400;

/// The channels of a few threads are a fixed cost, like their stacks, and outside the memory limit.
const UNCHARGED_BYTES: usize = 1 << 20;

/// The buffer that timely gives each worker, and the receiving thread, for each other process.
const NETWORK_BUFFER_BYTES: usize = 1 << 20;

/// Runs this process's part of the search, or tells every peer why it has none. Every worker has ended
/// when it returns.
pub(super) fn run<S: Portable + Sync>(
    cluster: &Cluster,
    channels: Vec<Option<Channel>>,
    question: Result<ClusterQuestion<S>>,
    starts: &Starts<S::State>,
    meter: &mut Meter,
) -> Result<ClusterAnswer<S>> {
    let (cluster, stop) = (Arc::new(cluster.clone()), &Arc::new(StopSignal::default()));
    let link =
        |peer, channel| PeerLink { cluster: cluster.clone(), peer, channel, stop: stop.clone() };
    let links: Vec<_> =
        (0..).zip(channels).map(|(peer, channel)| Some(Arc::new(link(peer, channel?)))).collect();
    let answer = thread::scope(|scope| {
        let start = |link: Arc<PeerLink>| {
            let socket = InfallibleSocket::new(link.clone());
            Builder::new().spawn_scoped(scope, move || link.beat()).map_err(no_thread)?;
            Ok(socket)
        };
        guard(stop, || {
            let question = question?;
            let _channels = charge_channels(&cluster, meter)?;
            let sockets = links.iter().map(|link| link.clone().map(start).transpose());
            Ok(run_workers(sockets.collect::<Result<_>>()?, &question, starts, meter, stop))
        })?
    });
    // A link's threads have done both, unless they never started.
    links.iter().flatten().for_each(|link| link.hang_up());
    links.iter().flatten().for_each(|link| link.close());
    // Once the answer is known, a peer that leaves is no failure.
    answer.ok_or_else(|| stop.check().expect_err("whatever ends without an answer says why"))
}

/// timely's channels grow with the square of the threads, and it aborts if it cannot allocate them.
fn charge_channels(cluster: &Cluster, meter: &Meter) -> Result<Charge> {
    let (threads, processes) = (cluster.threads, cluster.addresses.len());
    let channels = (threads * threads).saturating_mul(processes).saturating_mul(CHANNEL_BYTES);
    let buffers = ((threads + 1) * (processes - 1)).saturating_mul(NETWORK_BUFFER_BYTES);
    let refusal = |kind, limit: &str| {
        let message = format_args!(
            "the channels of {threads} threads need {channels} bytes, more than {limit} allows; use fewer threads"
        );
        Error::new(kind, message)
    };
    let mut charge = Charge::new(&meter.budget);
    let charged = charge.add(channels.saturating_sub(UNCHARGED_BYTES));
    charged.map_err(|error| refusal(error.kind(), "the memory limit"))?;
    let taken = headroom::take(channels.saturating_add(buffers));
    taken.map(|()| charge).map_err(|_| refusal(ErrorKind::OutOfMemory, "the system"))
}

/// Runs the workers, the first on this thread. `None` means that the signal has the error.
fn run_workers<S: Portable + Sync>(
    sockets: Vec<Option<InfallibleSocket>>,
    question: &ClusterQuestion<S>,
    starts: &Starts<S::State>,
    meter: &mut Meter,
    stop: &StopSignal,
) -> Option<ClusterAnswer<S>> {
    // Dropping this waits until every peer has signed off, or its link has failed.
    let mut _network_threads = None;
    thread::scope(|scope| {
        // timely panics if one of its workers is missing, so it starts only once all have a thread.
        let mut helpers = Vec::new();
        for _ in 1..question.cluster.threads {
            let (mut meter, (sender, receiver)) = (meter.for_thread(), mpsc::channel());
            let helper = move || {
                let _switch = meter.switch_guard();
                let builder = receiver.recv().ok()?;
                serve(builder, stop, |exchange| {
                    BfsWorker::new(exchange, question, &mut meter, stop).help()
                })
            };
            guard(stop, || Builder::new().spawn_scoped(scope, helper).map_err(no_thread))?;
            helpers.push(sender);
        }
        let (builders, network_threads) = guard(stop, || start_network(question.cluster, sockets))?;
        _network_threads = Some(network_threads);
        let mut builders = builders.into_iter();
        let first = builders.next()?;
        for (helper, builder) in helpers.into_iter().zip(builders) {
            helper.send(builder).ok()?;
        }
        serve(first, stop, |exchange| {
            BfsWorker::new(exchange, question, meter, stop).answer(starts)
        })
    })
}

/// Starts timely's two threads for each peer.
///
/// If one cannot start, those before it would panic. Each asks for a logger before anything else, so
/// that hook holds it until the outcome is known, and then lets it go on or ends it quietly.
fn start_network(
    cluster: &Cluster,
    sockets: Vec<Option<InfallibleSocket>>,
) -> Result<(Vec<TcpBuilder>, CommsGuard)> {
    let all_started = Arc::new(OnceLock::<bool>::new());
    let gate = all_started.clone();
    let log_fn = Arc::new(move |_| {
        if !gate.wait() {
            // Where unwinding would abort the process, the thread can only be left asleep.
            while cfg!(panic = "abort") {
                thread::park();
            }
            resume_unwind(Box::new(()));
        }
        None
    });
    let hooks = Hooks { log_fn, ..Hooks::default() };
    let local = ProcessBuilder::new_typed_vector(cluster.threads, hooks.refill.clone(), None);
    let network =
        initialize_networking_from_sockets(local, sockets, cluster.index, cluster.threads, hooks);
    all_started.get_or_init(|| network.is_ok());
    network.map_err(no_thread)
}

fn serve<T>(
    builder: TcpBuilder,
    stop: &StopSignal,
    work: impl FnOnce(&mut AllToAll) -> Result<T>,
) -> Option<T> {
    // The exchange outlives a panic in the search: dropped by one, it would poison timely's queues.
    let mut exchange = guard(stop, || Ok(AllToAll::new(builder)))?;
    guard(stop, || work(&mut exchange))
}

/// Runs `work`, and stops the search with its error or its panic.
fn guard<T>(stop: &StopSignal, work: impl FnOnce() -> Result<T>) -> Option<T> {
    let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Err(Error::new(
            ErrorKind::Cluster,
            format_args!("a worker panicked: {}", text.unwrap_or("no message")),
        ))
    });
    outcome.map_err(|error| stop.fail(error)).ok()
}

fn no_thread(error: std::io::Error) -> Error {
    Error::new(ErrorKind::Cluster, format_args!("cannot start a thread: {error}; use fewer"))
}
