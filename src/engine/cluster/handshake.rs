//! Connecting every process to every other, and making sure that they belong together.
//!
//! A process dials those with lower indices and answers those with higher ones, twice each: once for
//! timely and once for heartbeats. Both ends of a connection begin by sending a hello.

use alloc::collections::VecDeque;
use alloc::sync::Arc;
use alloc::vec::Vec;
use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::{Duration, Instant};

use super::config::Cluster;
use crate::error::{Error, Result};

const MAGIC: u64 = u64::from_le_bytes(*b"SSS-NET\n");

/// Changes with anything that is sent, timely's own messages included.
const PROTOCOL: u64 = 1;

const HELLO_BYTES: usize = 7 * 8;

/// Beyond this many callers that have not said hello, the oldest is dropped.
const MAX_STRANGERS: usize = 256;

/// The connections to one peer.
pub(super) struct Link {
    pub(super) data: Arc<TcpStream>,
    pub(super) control: TcpStream,
}

/// A connection whose hello has not all arrived.
struct Pending {
    socket: TcpStream,
    /// The peer and the channel, if we dialled.
    dialled: Option<(usize, usize)>,
    hello: Vec<u8>,
}

struct Handshake<'c> {
    cluster: &'c Cluster,
    signature: u64,
    pending: VecDeque<Pending>,
    sockets: Vec<[Option<TcpStream>; 2]>,
    /// Reported once all have connected, so that all learn of it.
    disagreement: Option<Error>,
}

/// A link for each process but this one.
pub(super) fn connect(
    cluster: &Cluster,
    signature: u64,
    poll: &mut dyn FnMut() -> Result<()>,
) -> Result<Vec<Option<Link>>> {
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
    let mut handshake =
        Handshake { cluster, signature, pending: VecDeque::new(), sockets, disagreement: None };

    let mut pause = Duration::from_micros(200);
    loop {
        poll()?;
        for (socket, _) in core::iter::from_fn(|| listener.accept().ok()).take(MAX_STRANGERS / 2) {
            handshake.add(socket, None);
        }
        handshake.dial(|| timeout.saturating_sub(began.elapsed()));
        handshake.listen()?;
        let Some((absent, _)) = handshake.missing().next() else { break };
        if began.elapsed() >= timeout {
            let silent =
                format_args!("did not connect within {timeout:?}; start it, or raise the time-out");
            return Err(handshake.disagreement.unwrap_or_else(|| cluster.fault(absent, silent)));
        }
        std::thread::sleep(pause);
        pause = (2 * pause).min(Duration::from_millis(20));
    }
    let link = |[data, control]: [Option<TcpStream>; 2]| {
        Some(Link { data: data?.into(), control: control? })
    };
    handshake
        .disagreement
        .map_or_else(|| Ok(handshake.sockets.into_iter().map(link).collect()), Err)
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
            self.pending.push_back(Pending { socket, dialled, hello: Vec::new() });
        }
        if self.pending.len() > MAX_STRANGERS + 2 * self.sockets.len() {
            self.pending.pop_front();
        }
    }

    fn dial(&mut self, time_left: impl Fn() -> Duration) {
        let is_idle = |&slot: &(usize, usize)| {
            slot.0 < self.cluster.index && !self.pending.iter().any(|it| it.dialled == Some(slot))
        };
        for (peer, channel) in self.missing().filter(is_idle).collect::<Vec<_>>() {
            let patience = time_left().min(Duration::from_secs(1));
            match TcpStream::connect_timeout(&self.cluster.addresses[peer], patience) {
                Ok(socket) if self.say_hello(&socket, channel).is_ok() => {
                    self.add(socket, Some((peer, channel)))
                }
                // It has not started yet, and nothing can begin until it has.
                _ => return,
            }
        }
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

    fn greet(&mut self, Pending { socket, dialled, hello }: Pending) -> Result<()> {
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
        } else if signature != self.signature {
            self.disagreement = Some(cluster.another_problem(peer));
        }
        if socket.set_nonblocking(false).is_ok() {
            self.sockets[peer][channel].get_or_insert(socket);
        }
        Ok(())
    }
}
