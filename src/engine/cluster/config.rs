//! The addresses and options of a cluster.

use alloc::format;
use alloc::vec::Vec;
use core::borrow::Borrow;
use core::fmt::{self, Display};
use std::net::SocketAddr;
use std::time::Duration;

use crate::error::{Error, ErrorKind, Result};

const MAX_THREADS: usize = 1024;
const MIN_SECRET_BYTES: usize = 16;

pub(super) const ANOTHER_PROBLEM: &str =
    "has another problem; give all the same space, starts, label, depth and question";

/// Where the processes of a [`ClusterBfs`](crate::ClusterBfs) are, and which of them this one is.
///
/// Every process must be given the same [`secret`](Self::secret). All traffic is authenticated and
/// encrypted with the Noise protocol. A caller with another secret, list of addresses or problem is
/// turned away, and the search waits on for the right one.
///
/// Needs the `cluster` feature, which is for Unix. On Windows a lost peer may hang the others.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Cluster {
    pub(super) index: usize,
    pub(super) addresses: Vec<SocketAddr>,
    pub(super) secret: Secret,
    pub(super) threads: usize,
    pub(super) timeout: Duration,
    pub(super) connect_timeout: Option<Duration>,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Secret(pub(super) Vec<u8>);

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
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
            secret: Secret(Vec::new()),
            threads: 1,
            timeout: Duration::from_secs(30),
            connect_timeout: None,
        }
    }

    /// What every process must know to join: 16 bytes or more. Without it, a question gives
    /// [`InvalidInput`](ErrorKind::InvalidInput). `Debug` does not show it.
    ///
    /// Make it random, as `openssl rand -hex 32` does: whoever records a handshake can try guesses at
    /// leisure. Whoever has it is trusted as a peer.
    pub fn secret(mut self, bytes: impl AsRef<[u8]>) -> Self {
        self.secret = Secret(bytes.as_ref().into());
        self
    }

    /// The threads that search in each process, from 1 (the default) to 1,024. All processes must
    /// give the same number.
    ///
    /// Each thread has a channel to every thread of the cluster, at about 4 KiB each, so 256 threads
    /// need over 256 MiB. All but the first mebibyte of that counts towards the memory limit.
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

    pub(super) fn validate(&self) -> Result<()> {
        let Self { index, addresses, secret, threads, timeout, .. } = self;
        let count = addresses.len();
        let unusable = |&(n, address): &(usize, &SocketAddr)| {
            addresses[..n].contains(address) || (address.port() == 0 && count > 1)
        };
        let fault = if *index >= count {
            format!("there is no process {index} among {count} addresses; count from 0")
        } else if let Some((_, address)) = addresses.iter().enumerate().find(unusable) {
            format!("{address} is repeated or has no port; each process needs its own")
        } else if !(1..=MAX_THREADS).contains(threads) {
            format!("a process needs from 1 to {MAX_THREADS} threads, not {threads}")
        } else if *timeout < Duration::from_millis(100) {
            format!("a time-out of {timeout:?} is too short; the least is 100ms")
        } else if secret.0.len() < MIN_SECRET_BYTES {
            format!(
                "a cluster needs a secret of {MIN_SECRET_BYTES} bytes or more; give every process the same random one with `Cluster::secret`"
            )
        } else {
            return Ok(());
        };
        Err(Error::invalid(fault))
    }

    /// An error that blames process `peer`.
    pub(super) fn fault(&self, peer: usize, what: impl Display) -> Error {
        Error::new(
            ErrorKind::Cluster,
            format_args!("process {peer} at {} {what}", self.addresses[peer]),
        )
    }
}
