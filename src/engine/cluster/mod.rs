//! Breadth-first search across processes, on timely dataflow.
//!
//! From the bottom up: [`handshake`] makes the connections, [`watch`] notices when a peer is gone,
//! and [`wire`] hides that from timely, which would panic. [`post`] is the dataflow, an exchange
//! between all workers, on which [`worker`] runs the search. [`process`] starts and ends the threads.

mod handshake;
mod post;
mod process;
mod watch;
mod wire;
mod worker;

use alloc::string::String;
use alloc::vec::Vec;
use core::borrow::Borrow;
use core::fmt::Display;
use std::net::SocketAddr;
use std::time::Duration;

use super::control::{Control, NoProgress, common_options};
use super::signature::{Keyed, absorb};
use crate::answer::{Census, Path};
use crate::error::{Error, ErrorKind, Result};
use crate::space::Pack;
use crate::stats::Stats;
use worker::{Ending, Goal, Problem};

const MAX_THREADS: usize = 1024;

/// Where the processes of a [`ClusterBfs`] are, and which of them this one is.
///
/// **Use it only on a network that you trust.** There is no authentication and no encryption:
/// whoever can reach an address can pose as a peer, read the states, and corrupt or stop the search.
///
/// Needs the `cluster` feature.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Cluster {
    index: usize,
    addresses: Vec<SocketAddr>,
    threads: usize,
    timeout: Duration,
    connect_timeout: Option<Duration>,
}

impl Cluster {
    /// Process number `my_index` of as many as there are `addresses`. Every process gives the same
    /// list. This one listens on its own address and on no other, and only until all have connected.
    pub fn new(
        my_index: usize,
        addresses: impl IntoIterator<Item = impl Borrow<SocketAddr>>,
    ) -> Self {
        let addresses = addresses.into_iter().map(|address| *address.borrow()).collect();
        Self {
            index: my_index,
            addresses,
            threads: 1,
            timeout: Duration::from_secs(30),
            connect_timeout: None,
        }
    }

    /// The threads that search in each process, from 1 (the default) to 1,024. All processes must
    /// give the same number.
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = threads;
        self
    }

    /// How long a peer may take to start, or stay silent, before the search fails: 30 seconds by
    /// default, and at least 100 milliseconds. A peer that is merely busy is not silent.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// How long a peer may take to start, if that should differ from [`timeout`](Self::timeout).
    pub fn connect_timeout(mut self, timeout: Duration) -> Self {
        self.connect_timeout = Some(timeout);
        self
    }

    fn validate(&self) -> Result<()> {
        let Self { index, addresses, threads, timeout, .. } = self;
        let count = addresses.len();
        let unusable = |&(n, address): &(usize, &SocketAddr)| {
            addresses[..n].contains(address) || (address.port() == 0 && count > 1)
        };
        if *index >= count {
            Err(Error::invalid(format_args!(
                "there is no process {index} among {count} addresses; count from 0"
            )))
        } else if let Some((_, address)) = addresses.iter().enumerate().find(unusable) {
            Err(Error::invalid(format_args!(
                "{address} is repeated or has no port; each process needs its own"
            )))
        } else if !(1..=MAX_THREADS).contains(threads) {
            Err(Error::invalid(format_args!(
                "a process needs from 1 to {MAX_THREADS} threads, not {threads}"
            )))
        } else if *timeout < Duration::from_millis(100) {
            Err(Error::invalid(format_args!(
                "a time-out of {timeout:?} is too short; the least is 100ms"
            )))
        } else {
            Ok(())
        }
    }

    fn another_problem(&self, peer: usize) -> Error {
        self.fault(peer, "has another problem; give all the same space, starts, label and question")
    }

    /// An error that blames process `peer`.
    fn fault(&self, peer: usize, what: impl Display) -> Error {
        Error::new(
            ErrorKind::Cluster,
            format_args!("process {peer} at {} {what}", self.addresses[peer]),
        )
    }
}

/// Breadth-first search shared among processes, on one machine or many. Each runs the same program
/// with its own index, asks the same question, and gets the same answer.
///
/// A state belongs to one thread of one process, chosen by a hash of its key. The space may be
/// directed. If a process never starts, dies, freezes or panics, or has another problem, every other
/// gets [`ErrorKind::Cluster`] within the [time-out](Cluster::timeout).
///
/// A limit or a cancel in one process stops all with that error. State and expansion counts are those
/// of the whole cluster, and may pass their limits by one round before that is noticed; memory is that
/// of this process, less timely's buffers.
///
/// **Time:** each state is expanded once, and each successor is sent to its owner. A layer takes at
/// least one round trip, so deep and narrow spaces are slow. A path takes one more pass of expansions.
/// **Space:** each process has its share of a [`Packed`](crate::visited::Packed) set and of two
/// layers; [`find`](Self::find) keeps all layers.
///
/// Needs the `cluster` feature. See [`Cluster`] on security.
///
/// ```
/// use state_space_search::{Cluster, ClusterBfs, puzzles::Hanoi};
///
/// // With more addresses, run this once for each, with its index in place of the 0.
/// let addresses: Vec<std::net::SocketAddr> = vec!["127.0.0.1:0".parse()?];
/// let cluster = Cluster::new(0, addresses).threads(2);
/// assert_eq!(ClusterBfs::new(&Hanoi::new(6)?, cluster).census()?.total(), 4096);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "an engine does nothing until it is asked a question"]
pub struct ClusterBfs<'s, S: Pack, P = NoProgress> {
    space: &'s S,
    cluster: Cluster,
    label: String,
    control: Control<S::State, P>,
}

common_options!(ClusterBfs[] where S: Pack { space, cluster, label });

impl<'s, S: Pack> ClusterBfs<'s, S> {
    /// This process's part in a search of `space`.
    pub fn new(space: &'s S, cluster: Cluster) -> Self {
        Self { space, cluster, label: String::new(), control: Control::new() }
    }
}

impl<S: Pack, P> ClusterBfs<'_, S, P> {
    /// Names the problem. Processes compare their starts, and their moves and goals on a sample of
    /// states throughout the search, which cannot notice every difference. Put a version or your
    /// parameters here to be sure.
    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.label = label.into();
        self
    }
}

impl<S: Pack + Sync, P: FnMut(&Stats)> ClusterBfs<'_, S, P> {
    /// A path with the fewest moves to a state that satisfies `goal`, or `None` if there is none.
    pub fn find(
        &mut self,
        goal: impl Fn(&S::State) -> bool + Sync,
    ) -> Result<Option<Path<S::State, S::Action>>> {
        match self.ask(Some(&goal))? {
            Ending::Path(keys) => Keyed::new(self.space)?.path_back_through(&keys).map(Some),
            Ending::Layers(_) => Ok(None),
        }
    }

    /// The number of states at each depth.
    pub fn census(&mut self) -> Result<Census> {
        match self.ask(None)? {
            Ending::Layers(layers) => Ok(Census::new(layers, true, false)),
            Ending::Path(_) => unreachable!("there is no goal"),
        }
    }

    fn ask(&mut self, goal: Option<Goal<S::State>>) -> Result<Ending<S::Key>> {
        self.control.ask(|starts, meter| {
            self.cluster.validate()?;
            let keyed = Keyed::new(self.space)?;
            let starts = keyed.starts(starts, meter)?;
            let question = 2 * size_of::<S::Key>() as u128 + u128::from(goal.is_some());
            let signature = absorb(keyed.signature(&self.label, &starts, meter)?, question);
            let links = handshake::connect(&self.cluster, signature, &mut || meter.poll())?;
            process::run(&self.cluster, links, &Problem { keyed, starts, goal }, meter)
        })
    }
}
