//! The addresses and options of a cluster.

use alloc::format;
use alloc::vec::Vec;
use core::borrow::Borrow;
use core::fmt::{self, Display};
use std::net::SocketAddr;
use std::time::Duration;

use crate::error::{Error, ErrorKind, Result};

const MAX_THREADS: usize = 1024;

/// Noise asks for a key of 256 random bits. Half of that is still beyond guessing, and a quarter is not.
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
    listen_on: Option<SocketAddr>,
    pub(super) secret: Secret,
    pub(super) threads: usize,
    pub(super) timeout: Duration,
    pub(super) connect_timeout: Option<Duration>,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Secret(pub(super) Vec<u8>);

impl Secret {
    /// The number of digits, if it is only a number in hex or decimal, as a program might print one.
    fn hex_digits(&self) -> Option<usize> {
        let text = self.0.trim_ascii();
        let text = text.strip_prefix(b"0x").unwrap_or(text);
        let is_separator = |byte: &u8| byte.is_ascii_whitespace() || b"-:".contains(byte);
        let mut digits = text.iter().filter(|byte| !is_separator(byte));
        digits.try_fold(0, |count, byte| byte.is_ascii_hexdigit().then_some(count + 1))
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

impl Cluster {
    /// Process number `my_index` of as many as there are `addresses`. Every process gives the same
    /// list. This one listens only on its own address, or that of [`listen_on`](Self::listen_on), and only
    /// until all have connected.
    pub fn new(
        my_index: usize,
        addresses: impl IntoIterator<Item = impl Borrow<SocketAddr>>,
    ) -> Self {
        let addresses = addresses.into_iter().map(|address| *address.borrow()).collect();
        Self {
            index: my_index,
            addresses,
            listen_on: None,
            secret: Secret(Vec::new()),
            threads: 1,
            timeout: Duration::from_secs(30),
            connect_timeout: None,
        }
    }

    /// Listens on this address, while the others still call the one in the list. It is for a process behind NAT
    /// or a container's published port, whose address in the list is not one of its machine's own.
    ///
    /// ```
    /// use std::net::SocketAddr;
    /// use state_space_search::Cluster;
    ///
    /// // The first machine forwards its port 7000 to port 80 of this container.
    /// let addresses: [SocketAddr; 2] = ["192.0.2.1:7000".parse()?, "192.0.2.2:7000".parse()?];
    /// let cluster = Cluster::new(0, addresses).listen_on("0.0.0.0:80".parse()?);
    /// # Ok::<(), std::net::AddrParseError>(())
    /// ```
    pub fn listen_on(mut self, address: SocketAddr) -> Self {
        self.listen_on = Some(address);
        self
    }

    /// What every process must know to join. Give it the 256 random bits that Noise asks for, as
    /// `openssl rand -hex 32` does: whoever records a handshake can try guesses at leisure. Whoever has it is
    /// trusted as a peer. `Debug` does not show it.
    ///
    /// With less than 16 bytes, a question gives [`InvalidInput`](ErrorKind::InvalidInput). A secret that is
    /// written in hex needs 32 digits, since each holds half a byte.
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
        } else if let Some(address) = self.listen_on.filter(|it| it.port() == 0 && count > 1) {
            format!("{address} has no port; listen on the one that calls are forwarded to")
        } else if !(1..=MAX_THREADS).contains(threads) {
            format!("a process needs from 1 to {MAX_THREADS} threads, not {threads}")
        } else if *timeout < Duration::from_millis(100) {
            format!("a time-out of {timeout:?} is too short; the least is 100ms")
        } else if secret.0.len() < MIN_SECRET_BYTES {
            format!(
                "a cluster needs a secret of {MIN_SECRET_BYTES} bytes or more; give every process the same random one with `Cluster::secret`"
            )
        } else if secret.hex_digits().is_some_and(|digits| digits < 2 * MIN_SECRET_BYTES) {
            format!(
                "a secret of fewer than {} hex digits can be guessed; make one with `openssl rand -hex 32`",
                2 * MIN_SECRET_BYTES
            )
        } else {
            return Ok(());
        };
        Err(Error::invalid(fault))
    }

    /// Where this process listens.
    pub(super) fn local_address(&self) -> SocketAddr {
        self.listen_on.unwrap_or(self.addresses[self.index])
    }

    /// An error that blames process `peer`.
    pub(super) fn fault(&self, peer: usize, what: impl Display) -> Error {
        Error::new(
            ErrorKind::Cluster,
            format_args!("process {peer} at {} {what}", self.addresses[peer]),
        )
    }
}
