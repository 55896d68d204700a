//! The threads of one process: its workers, timely's network threads and the watchers.

use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::panic::AssertUnwindSafe;
use core::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::panic::catch_unwind;
use std::thread::{self, Builder};

use timely::communication::Hooks;
use timely::communication::allocator::ProcessBuilder;
use timely::communication::allocator::zero_copy::allocator::TcpBuilder;
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;

use super::config::Cluster;
use super::handshake::Link;
use super::post::Post;
use super::watch::{Fate, watch};
use super::wire::Wire;
use super::worker::{Ending, Problem, search};
use crate::engine::support::meter::Meter;
use crate::error::{Error, ErrorKind, Result};
use crate::space::Pack;

/// Runs this process's part of the search. Every thread has ended when it returns.
pub(super) fn run<S: Pack + Sync>(
    cluster: &Cluster,
    links: Vec<Option<Link>>,
    problem: &Problem<S>,
    meter: &mut Meter,
) -> Result<Ending<S::Key>> {
    let fate = &Fate::default();
    let ending = thread::scope(|scope| {
        let ending = guard(fate, || {
            let mut wires = Vec::new();
            for (peer, link) in links.into_iter().enumerate() {
                let Some(link) = link else {
                    wires.push(None);
                    continue;
                };
                let broken = Arc::new(AtomicBool::new(false));
                wires.push(Some(Wire::new(link.data.clone(), broken.clone())));
                let watcher = move || watch(cluster, peer, &link, &broken, fate);
                Builder::new().spawn_scoped(scope, watcher).map_err(no_thread)?;
            }
            Ok(work(cluster, wires, problem, meter, fate))
        });
        fate.over.store(true, SeqCst);
        ending.flatten()
    });
    // Once the answer is known, a peer that leaves is no failure.
    ending.ok_or_else(|| fate.check().expect_err("whatever ends without an answer says why"))
}

/// Runs the workers, the first on this thread. `None` means that `fate` has the error.
fn work<S: Pack + Sync>(
    cluster: &Cluster,
    wires: Vec<Option<Wire>>,
    problem: &Problem<S>,
    meter: &mut Meter,
    fate: &Fate,
) -> Option<Ending<S::Key>> {
    let hooks = Hooks::default();
    let local = ProcessBuilder::new_typed_vector(cluster.threads, hooks.refill.clone(), None);
    let network =
        || initialize_networking_from_sockets(local, wires, cluster.index, cluster.threads, hooks);
    // Dropping the second waits until every peer has signed off, or has been cut off by its watcher.
    let (builders, _network_threads) = guard(fate, || network().map_err(no_thread))?;

    let mut builders = builders.into_iter();
    let first = builders.next()?;
    thread::scope(|scope| {
        for builder in builders {
            let mut meter = meter.for_thread();
            let worker = move || serve(builder, cluster, problem, &mut meter, fate);
            guard(fate, || Builder::new().spawn_scoped(scope, worker).map_err(no_thread))?;
        }
        serve(first, cluster, problem, meter, fate)
    })
}

fn serve<S: Pack>(
    builder: TcpBuilder,
    cluster: &Cluster,
    problem: &Problem<S>,
    meter: &mut Meter,
    fate: &Fate,
) -> Option<Ending<S::Key>> {
    // The post outlives a panic in the search: dropped by one, it would poison timely's queues.
    let mut post = guard(fate, || Ok(Post::new(builder)))?;
    guard(fate, || search(&mut post, cluster, problem, meter, fate))
}

/// Runs `work`, and makes its error or its panic the fate of the search.
fn guard<T>(fate: &Fate, work: impl FnOnce() -> Result<T>) -> Option<T> {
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
    outcome.map_err(|error| fate.fail(error)).ok()
}

fn no_thread(error: std::io::Error) -> Error {
    Error::new(ErrorKind::Cluster, format_args!("cannot start a thread: {error}; use fewer"))
}
