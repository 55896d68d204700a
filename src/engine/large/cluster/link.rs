//! Noticing that a peer is gone, and telling peers why this process stops.
//!
//! One channel to each peer carries timely's data, heartbeats and at most one farewell. A thread of
//! its own sends the heartbeats, so a busy process is never a silent one. Errors in writing are
//! never reported, since reading will tell what is wrong.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::sync::Arc;
use alloc::vec::Vec;
use std::io::ErrorKind::{Interrupted, InvalidData, TimedOut, WouldBlock};
use std::io::{self, Read};
use std::net::Shutdown;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::channel::{BEAT, Channel, HEARTBEAT, MAX_BODY_BYTES};
use super::config::Cluster;
use crate::error::{Error, ErrorKind, Result};

/// How long a peer has to read the last frames and hang up in its turn.
const LINGER: Duration = Duration::from_millis(500);

/// The kind of a frame for timely. Any but this and a heartbeat is a farewell: its kind is an index
/// into [`SHARED_KINDS`], and its body the message.
const DATA: u8 = HEARTBEAT - 1;

const ALTERED: &str = "had its traffic altered on the way; check the network";

/// The errors that mean the same to a peer. Any other reaches it as the first of these.
const SHARED_KINDS: [ErrorKind; 9] = [
    ErrorKind::Cluster,
    ErrorKind::StateLimit,
    ErrorKind::ExpansionLimit,
    ErrorKind::TimeLimit,
    ErrorKind::MemoryLimit,
    ErrorKind::Cancelled,
    ErrorKind::BrokenContract,
    ErrorKind::Space,
    ErrorKind::InvalidInput,
];

/// An error as it is sent: an index into [`SHARED_KINDS`], and the message.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct SharedError(u8, String);

impl SharedError {
    fn new(kind: ErrorKind, message: impl ToString) -> Self {
        Self(SHARED_KINDS.iter().position(|&it| it == kind).unwrap_or(0) as u8, message.to_string())
    }

    /// An error that began in this process, which it names.
    pub(super) fn signed(cluster: &Cluster, error: &Error) -> Self {
        Self::new(error.kind(), cluster.fault(cluster.index, format_args!("stopped: {error}")))
    }

    pub(super) fn into_error(self) -> Error {
        Error::new(*SHARED_KINDS.get(usize::from(self.0)).unwrap_or(&ErrorKind::Cluster), self.1)
    }
}

/// Tells every thread of this process that the search has failed.
#[derive(Default)]
pub(super) struct StopSignal {
    /// The first failure, and whether it began here.
    failure: OnceLock<(Error, bool)>,
    /// The first error here that ended the search but left the workers running, to build traces.
    pub(super) held_back: OnceLock<Error>,
}

impl StopSignal {
    pub(super) fn fail(&self, error: Error) {
        self.failure.get_or_init(|| (error, true));
    }

    #[inline]
    pub(super) fn check(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |(error, _)| Err(error.clone()))
    }
}

/// The connection to one peer during a search.
pub(super) struct PeerLink {
    pub(super) cluster: Arc<Cluster>,
    pub(super) peer: usize,
    pub(super) channel: Channel,
    pub(super) stop: Arc<StopSignal>,
}

impl PeerLink {
    /// Sends heartbeats until the search fails, or timely has written all and hung up.
    pub(super) fn beat(&self) {
        while self.stop.check().is_ok() && self.channel.send(HEARTBEAT, &[]).is_ok() {
            std::thread::sleep(BEAT);
        }
        self.hang_up();
    }

    /// After a failure it sends nothing, or the peer would take timely's signing off for success.
    pub(super) fn send(&self, data: &[u8]) {
        for body in data.chunks(MAX_BODY_BYTES).take_while(|_| self.stop.check().is_ok()) {
            let _ = self.channel.send(DATA, body);
        }
    }

    /// The next data. Where there is none, the search has failed and the signal says why. The first
    /// frame may take as long as `patience`, which then becomes the time-out.
    pub(super) fn receive(&self, patience: &mut Duration) -> Option<Vec<u8>> {
        let blame = |what: &str| self.cluster.fault(self.peer, what);
        let error = loop {
            let began = Instant::now();
            let frame = self.channel.receive(|buffer| self.fill(buffer, began, *patience));
            *patience = self.cluster.timeout;
            match frame {
                Ok((HEARTBEAT, _)) => {}
                Ok((DATA, data)) => return Some(data),
                Ok((kind, message)) => {
                    break SharedError(kind, String::from_utf8_lossy(&message).into()).into_error();
                }
                Err(error) if error.kind() == InvalidData => break blame(ALTERED),
                Err(error) => break blame(&format!("is gone ({error}); start all again")),
            }
        };
        self.stop.failure.get_or_init(|| (error, false));
        self.close();
        None
    }

    fn fill(&self, mut buffer: &mut [u8], began: Instant, patience: Duration) -> io::Result<()> {
        while !buffer.is_empty() {
            self.stop.check().map_err(io::Error::other)?;
            buffer = self.read(buffer)?;
            if !buffer.is_empty() && began.elapsed() > patience {
                return Err(io::Error::other(format!("it has been silent for {patience:?}")));
            }
        }
        Ok(())
    }

    /// Waits a beat at most, and returns the part of `buffer` that is still empty.
    fn read<'b>(&self, buffer: &'b mut [u8]) -> io::Result<&'b mut [u8]> {
        match (&self.channel.socket).read(buffer) {
            Ok(0) => Err(io::Error::other("its connection closed")),
            Err(error) if matches!(error.kind(), WouldBlock | TimedOut | Interrupted) => Ok(buffer),
            read => Ok(&mut buffer[read?..]),
        }
    }

    /// Ends what this process sends, with a farewell if it has failed.
    pub(super) fn hang_up(&self) {
        if let Some((error, ours)) = self.stop.failure.get() {
            let SharedError(kind, message) = match ours {
                true => SharedError::signed(&self.cluster, error),
                false => SharedError::new(error.kind(), error),
            };
            let _ = self.channel.send(kind, message.as_bytes());
        }
        let _ = self.channel.socket.shutdown(Shutdown::Write);
    }

    /// Waits for the peer to hang up, and then frees any thread that is blocked on the socket. Closing
    /// with bytes unread would reset the connection, and might lose what was sent last.
    pub(super) fn close(&self) {
        let began = Instant::now();
        while began.elapsed() < LINGER && self.read(&mut [0; 4096]).is_ok() {}
        let _ = self.channel.socket.shutdown(Shutdown::Both);
    }
}
