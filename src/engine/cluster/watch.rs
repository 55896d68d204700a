//! Noticing that a peer is gone, and telling peers why this process stops.
//!
//! A thread for each peer exchanges heartbeats with it, so a busy process is never a silent one.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use super::config::Cluster;
use super::handshake::PeerSockets;
use crate::error::{Error, ErrorKind, Result};

/// The time between heartbeats: a few to the shortest time-out that a peer may have.
const BEAT: Duration = Duration::from_millis(20);

/// Any other byte is one more than an index into [`SHARED_KINDS`], and a message follows it to the end.
const HEARTBEAT: u8 = 0;

/// The errors that mean the same to a peer. Any other reaches it as the first of these.
const SHARED_KINDS: [ErrorKind; 8] = [
    ErrorKind::Cluster,
    ErrorKind::StateLimit,
    ErrorKind::ExpansionLimit,
    ErrorKind::TimeLimit,
    ErrorKind::MemoryLimit,
    ErrorKind::Cancelled,
    ErrorKind::BrokenContract,
    ErrorKind::Space,
];

const MAX_MESSAGE_BYTES: usize = 4096;

/// Tells every thread of this process that the search has failed or is over.
#[derive(Default)]
pub(super) struct StopSignal {
    /// The first failure, and whether it began here.
    failure: OnceLock<(Error, bool)>,
    /// Set once nothing more will be sent or received.
    pub(super) over: AtomicBool,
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

/// Watches one peer until the search is over or has failed. In the second case it cuts the link,
/// which frees any thread that is blocked on it.
pub(super) fn watch(
    cluster: &Cluster,
    peer: usize,
    link: &PeerSockets,
    data_broken: &AtomicBool,
    stop: &StopSignal,
) {
    if let Err(error) = listen(cluster, peer, link, data_broken, stop) {
        stop.failure.get_or_init(|| (error, false));
    }
    if let Some((error, ours)) = stop.failure.get() {
        let kind = SHARED_KINDS.iter().position(|&kind| kind == error.kind()).unwrap_or(0) as u8;
        let message = if *ours {
            cluster.fault(cluster.index, format_args!("stopped: {error}"))
        } else {
            error.clone()
        };
        let _ = (&link.control).write_all(&[&[kind + 1], message.to_string().as_bytes()].concat());
        let _ = link.control.shutdown(Shutdown::Write);
        let _ = link.data.shutdown(Shutdown::Both);
        // Closing with heartbeats unread would reset the connection, and might lose the message.
        let _ = (&link.control).take(16).read_to_end(&mut Vec::new());
    }
}

fn listen(
    cluster: &Cluster,
    peer: usize,
    link: &PeerSockets,
    data_broken: &AtomicBool,
    stop: &StopSignal,
) -> Result<()> {
    let lost = |what: &dyn core::fmt::Display| {
        cluster.fault(peer, format_args!("is gone ({what}); start all the processes again"))
    };
    let mut control = &link.control;
    control
        .set_read_timeout(Some(BEAT))
        .and(control.set_write_timeout(Some(BEAT)))
        .map_err(|error| lost(&error))?;

    // A peer sends nothing until it has connected to all the others.
    let mut patience = cluster.timeout.max(cluster.connect_timeout.unwrap_or_default());
    let (mut heard, mut sent, mut broken_since) = (Instant::now(), None::<Instant>, None);
    let (mut farewell, mut buffer) = (Vec::new(), [0; 512]);
    while !stop.over.load(SeqCst) && stop.failure.get().is_none() {
        if sent.is_none_or(|sent| sent.elapsed() >= BEAT) {
            // If this fails, reading will tell why.
            let _ = control.write(&[HEARTBEAT]);
            sent = Some(Instant::now());
        }
        match control.read(&mut buffer) {
            Ok(len @ 1..) if farewell.len() < MAX_MESSAGE_BYTES => {
                (heard, patience) = (Instant::now(), cluster.timeout);
                farewell.extend(buffer[..len].iter().filter(|&&byte| byte != HEARTBEAT));
            }
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::WouldBlock
                        | io::ErrorKind::TimedOut
                        | io::ErrorKind::Interrupted
                ) => {}
            _ => {
                let Some((&kind, message)) = farewell.split_first() else {
                    return Err(lost(&"its connection closed"));
                };
                let kind = SHARED_KINDS.get(usize::from(kind) - 1).unwrap_or(&ErrorKind::Cluster);
                return Err(Error::new(*kind, String::from_utf8_lossy(message)));
            }
        }
        if heard.elapsed() > patience {
            return Err(lost(&format_args!("it has been silent for {patience:?}")));
        }
        // A peer that stops on purpose cuts its data link too, so give its message time to arrive.
        if data_broken.load(SeqCst)
            && broken_since.get_or_insert_with(Instant::now).elapsed() > 5 * BEAT
        {
            return Err(lost(&"its data connection broke"));
        }
    }
    Ok(())
}
