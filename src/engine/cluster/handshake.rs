//! Connecting every process to every other, and making sure that they belong together.
//!
//! A process dials those with lower indices and answers those with higher ones, twice each: once for
//! timely and once for heartbeats. Both ends of a connection begin by sending a hello.

use alloc::collections::VecDeque;
use alloc::format;
use alloc::sync::Arc;
use alloc::vec::Vec;
use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::{Duration, Instant};

use super::config::Cluster;
use crate::error::{Error, Result};
use crate::store::Poll;

const MAGIC: u64 = u64::from_le_bytes(*b"SSS-NET\n");

/// Changes with anything that is sent, timely's own messages included.
const PROTOCOL: u64 = 1;

/// Stands for the signature of a process that has already failed, and connects only to say so.
pub(super) const NO_SIGNATURE: u64 = 0;

const HELLO_BYTES: usize = 7 * 8;

/// Beyond this many callers that have not said hello, the oldest is dropped.
const MAX_STRANGERS: usize = 256;

/// The connections to one peer.
pub(super) struct PeerSockets {
    pub(super) data: Arc<TcpStream>,
    pub(super) control: TcpStream,
}

/// A connection whose hello has not all arrived.
struct PendingSocket {
    socket: TcpStream,
    /// The peer and the channel, if we dialled.
    dialled: Option<(usize, usize)>,
    hello: Vec<u8>,
}

struct Handshake<'c> {
    cluster: &'c Cluster,
    signature: u64,
    pending: VecDeque<PendingSocket>,
    sockets: Vec<[Option<TcpStream>; 2]>,
    /// Reported once all have connected, so that all learn of it.
    disagreement: Option<Error>,
    /// The latest failure to connect or accept that might have passed by itself.
    last_error: Option<io::Error>,
}

/// The sockets to each process but this one.
pub(super) fn connect(
    cluster: &Cluster,
    signature: u64,
    poll: Poll,
) -> Result<Vec<Option<PeerSockets>>> {
    let (began, timeout) = (Instant::now(), cluster.connect_timeout.unwrap_or(cluster.timeout));
    let listener = TcpListener::bind(cluster.addresses[cluster.index])
        .and_then(|listener| listener.set_nonblocking(true).map(|()| listener))
        .map_err(|error| {
            cluster.fault(
                cluster.index,
                format_args!("cannot listen there: {error}; choose another address"),
            )
        })?;
    let sockets = cluster.addresses.iter().map(|_| [None, None]).collect();
    let mut handshake = Handshake {
        cluster,
        signature,
        pending: VecDeque::new(),
        sockets,
        disagreement: None,
        last_error: None,
    };

    let mut pause = Duration::from_micros(200);
    loop {
        poll()?;
        handshake.accept(&listener)?;
        handshake.dial(|| timeout.saturating_sub(began.elapsed()))?;
        handshake.listen()?;
        let Some((absent, _)) = handshake.missing().next() else { break };
        if began.elapsed() >= timeout {
            let cause = handshake.last_error.map(|error| format!(" ({error})")).unwrap_or_default();
            let silent = format!(
                "did not connect within {timeout:?}{cause}; start it, or raise the time-out"
            );
            return Err(handshake.disagreement.unwrap_or_else(|| cluster.fault(absent, silent)));
        }
        std::thread::sleep(pause);
        pause = (2 * pause).min(Duration::from_millis(20));
    }
    let link = |[data, control]: [Option<TcpStream>; 2]| {
        Some(PeerSockets { data: data?.into(), control: control? })
    };
    handshake
        .disagreement
        .map_or_else(|| Ok(handshake.sockets.into_iter().map(link).collect()), Err)
}

/// Whether an error is one of a peer or a network that is not ready. Any other, such as having no
/// file descriptors left, is this process's own, and waiting will not mend it.
fn may_pass(error: &io::Error) -> bool {
    use io::ErrorKind::*;
    matches!(
        error.kind(),
        ConnectionRefused
            | ConnectionReset
            | ConnectionAborted
            | NotConnected
            | BrokenPipe
            | TimedOut
            | HostUnreachable
            | NetworkUnreachable
            | NetworkDown
            | AddrNotAvailable
            | AddrInUse
            | Interrupted
            | WouldBlock
    )
}

impl Handshake<'_> {
    /// The peers and channels that are not connected yet.
    fn missing(&self) -> impl Iterator<Item = (usize, usize)> {
        let all = (0..self.sockets.len()).flat_map(|peer| [(peer, 0), (peer, 1)]);
        all.filter(|&(peer, channel)| {
            peer != self.cluster.index && self.sockets[peer][channel].is_none()
        })
    }

    fn say_hello(&self, mut socket: &TcpStream, channel: usize) -> io::Result<()> {
        let Cluster { index, addresses, threads, .. } = self.cluster;
        let words = [
            MAGIC,
            PROTOCOL,
            *index as u64,
            channel as u64,
            addresses.len() as u64,
            *threads as u64,
            self.signature,
        ];
        socket.write_all(words.map(u64::to_le_bytes).as_flattened())
    }

    fn add(&mut self, socket: TcpStream, dialled: Option<(usize, usize)>) {
        if socket.set_nonblocking(true).and_then(|()| socket.set_nodelay(true)).is_ok() {
            self.pending.push_back(PendingSocket { socket, dialled, hello: Vec::new() });
        }
        if self.pending.len() > MAX_STRANGERS + 2 * self.sockets.len() {
            self.pending.pop_front();
        }
    }

    fn accept(&mut self, listener: &TcpListener) -> Result<()> {
        for _ in 0..MAX_STRANGERS / 2 {
            let error = match listener.accept() {
                Ok((socket, _)) => {
                    self.add(socket, None);
                    continue;
                }
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                Err(error) => error,
            };
            // A lack of descriptors is reported even with no caller waiting, so it matters only if
            // the callers already accepted cannot be all that are missing.
            let index = self.cluster.index;
            let accepted = self.pending.iter().filter(|it| it.dialled.is_none()).count();
            if !may_pass(&error) && self.missing().filter(|slot| slot.0 > index).count() > accepted
            {
                let what = format_args!("cannot accept a connection: {error}");
                return Err(self.cluster.fault(index, what));
            }
            self.last_error = Some(error);
            break;
        }
        Ok(())
    }

    fn dial(&mut self, time_left: impl Fn() -> Duration) -> Result<()> {
        let is_idle = |&slot: &(usize, usize)| {
            slot.0 < self.cluster.index && !self.pending.iter().any(|it| it.dialled == Some(slot))
        };
        for (peer, channel) in self.missing().filter(is_idle).collect::<Vec<_>>() {
            let patience = time_left().clamp(Duration::from_millis(1), Duration::from_secs(1));
            let address = self.cluster.addresses[peer];
            let socket = TcpStream::connect_timeout(&address, patience)
                .and_then(|socket| self.say_hello(&socket, channel).map(|()| socket));
            match socket {
                Ok(socket) => self.add(socket, Some((peer, channel))),
                // It has not started yet, and nothing can begin until it has.
                Err(error) if may_pass(&error) => {
                    self.last_error = Some(error);
                    break;
                }
                Err(error) => {
                    let what = format_args!("cannot connect to {address}: {error}");
                    return Err(self.cluster.fault(self.cluster.index, what));
                }
            }
        }
        Ok(())
    }

    /// Reads what has arrived. Whoever does not speak our protocol is dropped.
    fn listen(&mut self) -> Result<()> {
        for mut pending in core::mem::take(&mut self.pending) {
            let wanted = (HELLO_BYTES - pending.hello.len()) as u64;
            let read = (&pending.socket).take(wanted).read_to_end(&mut pending.hello);
            if !pending.hello.iter().zip(MAGIC.to_le_bytes()).all(|(&byte, magic)| byte == magic) {
                continue;
            }
            match read {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    self.pending.push_back(pending)
                }
                Ok(_) if pending.hello.len() == HELLO_BYTES => self.greet(pending)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn greet(&mut self, PendingSocket { socket, dialled, hello }: PendingSocket) -> Result<()> {
        let cluster = self.cluster;
        let words: [u64; 7] = core::array::from_fn(|n| u64::from_le_bytes(hello.as_chunks().0[n]));
        let [_, protocol, peer, channel, processes, threads, signature] = words;
        let (peer, channel) = (peer as usize, channel as usize % 2);
        // Dialling a port on this machine that nobody listens on can reach the dialler itself.
        if socket.local_addr().ok() == socket.peer_addr().ok()
            || (dialled.is_none() && self.say_hello(&socket, channel).is_err())
        {
            return Ok(());
        }
        let expected = dialled.map_or(peer > cluster.index, |slot| slot == (peer, channel));
        let fault =
            |what| Err(cluster.fault(cluster.index, format_args!("met a process with {what}")));
        if protocol != PROTOCOL {
            return fault("another version of this library; give all the same one");
        } else if processes != cluster.addresses.len() as u64 {
            return fault("another number of addresses; give all the same list");
        } else if !expected || peer >= self.sockets.len() {
            return fault(
                "an index that does not fit; give each its own, and all the same addresses",
            );
        }
        if threads != cluster.threads as u64 {
            self.disagreement =
                Some(cluster.fault(peer, "has another number of threads; give all the same"));
        } else if signature != self.signature
            && ![signature, self.signature].contains(&NO_SIGNATURE)
        {
            self.disagreement = Some(cluster.another_problem(peer));
        }
        if socket.set_nonblocking(false).is_ok() {
            self.sockets[peer][channel].get_or_insert(socket);
        }
        Ok(())
    }
}
