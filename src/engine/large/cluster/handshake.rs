//! Connecting every process to every other, and turning away whoever does not belong.
//!
//! A process dials those with lower indices and answers those with higher ones. The caller sends a
//! hello and gets one back, each in a message of the Noise handshake. If they agree, the caller sends
//! a heartbeat. Only that admits it, since a hello could be a recording.
//!
//! No read blocks, so a silent caller holds up nobody. A caller that does not belong is told so and
//! fails, while the process that it called waits on for the right one.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::{Duration, Instant};

use snow::HandshakeState;

use super::channel::{self, Channel, HEADER_BYTES, HEARTBEAT, MAGIC, PUBLIC_KEY_BYTES, TAG_BYTES};
use super::config::{ANOTHER_PROBLEM, Cluster};
use crate::error::{Error, Result};
use crate::store::Checkpoint;

/// Stands for the signature of a process that has already failed, and connects only to say so.
pub(super) const NO_SIGNATURE: u64 = 0;

/// A process's index, its number of threads and its signature.
type Hello = [u64; 3];

const HELLO_BYTES: usize = MAGIC.len() + PUBLIC_KEY_BYTES + size_of::<Hello>() + TAG_BYTES;

/// Beyond this many callers that have not said hello, the oldest is dropped.
const MAX_STRANGERS: usize = 256;

const ANOTHER_JOB: &str = "has another secret or list of addresses; give all the same";

/// A connection, by what it waits for.
enum Awaiting {
    Hello(TcpStream),
    /// From the peer that we dialled.
    Answer(TcpStream, usize, Box<HandshakeState>),
    /// From the peer that the caller claims to be.
    Heartbeat(Channel, usize),
}

struct Handshake<'c> {
    cluster: &'c Cluster,
    signature: u64,
    /// Oldest first, each with the bytes that have arrived.
    pending: Vec<(Awaiting, Vec<u8>)>,
    channels: Vec<Option<Channel>>,
    /// The latest mishap, which may explain why a peer is missing.
    hint: String,
}

/// The channel to each process but this one.
pub(super) fn connect(
    cluster: &Cluster,
    signature: u64,
    poll: Checkpoint,
) -> Result<Vec<Option<Channel>>> {
    let (began, timeout) = (Instant::now(), cluster.connect_timeout.unwrap_or(cluster.timeout));
    let address = cluster.local_address();
    let listener = TcpListener::bind(address)
        .and_then(|listener| listener.set_nonblocking(true).map(|()| listener))
        .map_err(|error| {
            let advice = match error.kind() {
                io::ErrorKind::AddrNotAvailable => {
                    "behind NAT or in a container, give an address of this machine to `Cluster::listen_on`"
                }
                _ => "choose another address",
            };
            cluster.fault(cluster.index, format_args!("cannot listen on {address}: {error}; {advice}"))
        })?;
    let channels = cluster.addresses.iter().map(|_| None).collect();
    let mut handshake =
        Handshake { cluster, signature, pending: Vec::new(), channels, hint: String::new() };

    let mut pause = Duration::from_micros(200);
    loop {
        poll()?;
        // Until the first process has admitted it, this one may be the stranger, and must not turn
        // a real peer away.
        if handshake.missing().next() != Some(0) {
            handshake.accept(&listener)?;
        }
        handshake.dial(|| timeout.saturating_sub(began.elapsed()))?;
        handshake.listen()?;
        let Some(absent) = handshake.missing().next() else { return Ok(handshake.channels) };
        if began.elapsed() >= timeout {
            let (hint, advice) = (handshake.hint, "start it, or raise the time-out");
            let what = format!("did not connect within {timeout:?}{hint}; {advice}");
            return Err(cluster.fault(absent, what));
        }
        std::thread::sleep(pause);
        pause = (2 * pause).min(Duration::from_millis(20));
    }
}

/// Whether an error may be one of a peer or a network that is not ready. Systems have many of those, and some,
/// such as `EHOSTDOWN`, have no `io::ErrorKind`. So this lists the others: those that are this process's own, which
/// waiting will not mend.
fn may_pass(error: &io::Error) -> bool {
    use io::ErrorKind::{InvalidInput, OutOfMemory, PermissionDenied};
    /// `ENFILE` and `EMFILE`, which have no kind either, but the same numbers on every Unix.
    const NO_FILE_DESCRIPTORS: [i32; 2] = [23, 24];
    !matches!(error.kind(), InvalidInput | OutOfMemory | PermissionDenied)
        && !error.raw_os_error().is_some_and(|code| NO_FILE_DESCRIPTORS.contains(&code))
}

fn read_hello(noise: &mut HandshakeState, message: &[u8]) -> Option<Hello> {
    let mut words = [[0; 8]; 3];
    noise.read_message(&message[MAGIC.len()..], words.as_flattened_mut()).ok()?;
    Some(words.map(u64::from_le_bytes))
}

impl Handshake<'_> {
    /// The peers that are not connected yet.
    fn missing(&self) -> impl Iterator<Item = usize> {
        (0..self.channels.len())
            .filter(|&peer| peer != self.cluster.index && self.channels[peer].is_none())
    }

    fn cannot(&self, verb: &str, error: impl core::fmt::Display) -> Error {
        self.cluster.fault(self.cluster.index, format_args!("cannot {verb}: {error}"))
    }

    fn begin(&self, callee: usize) -> Result<HandshakeState> {
        channel::begin(self.cluster, callee).map_err(|error| self.cannot("encrypt", error))
    }

    fn say_hello(&self, noise: &mut HandshakeState, mut socket: &TcpStream) -> Result<()> {
        let hello: Hello = [self.cluster.index as u64, self.cluster.threads as u64, self.signature];
        let mut sealed = [0; HELLO_BYTES - MAGIC.len()];
        noise
            .write_message(hello.map(u64::to_le_bytes).as_flattened(), &mut sealed)
            .map_err(|error| self.cannot("encrypt", error))?;
        // If this fails, so will the next read.
        let _ = socket.write_all(&[MAGIC, &sealed].concat());
        Ok(())
    }

    /// The index of the sender of a hello, or how it differs from this process.
    fn identify(&self, hello: Option<Hello>) -> Result<usize, &'static str> {
        let [index, threads, signature] = hello.ok_or(ANOTHER_JOB)?;
        if threads != self.cluster.threads as u64 {
            Err("has another number of threads; give all the same")
        } else if signature != self.signature
            && ![signature, self.signature].contains(&NO_SIGNATURE)
        {
            Err(ANOTHER_PROBLEM)
        } else {
            Some(index as usize).filter(|&index| index < self.channels.len()).ok_or(ANOTHER_JOB)
        }
    }

    fn accept(&mut self, listener: &TcpListener) -> Result<()> {
        let is_stranger = |it: &(Awaiting, _)| matches!(it.0, Awaiting::Hello(_));
        // So few at a time that each is heard before it can be the oldest.
        for _ in 0..MAX_STRANGERS / 2 {
            let (waiting, missing) = (self.pending.len(), self.missing().count());
            let room = match listener.accept() {
                Ok((socket, _)) => {
                    self.pending.push((Awaiting::Hello(socket), Vec::new()));
                    missing + MAX_STRANGERS
                }
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                Err(error) if may_pass(&error) => {
                    self.hint = format!(" ({error})");
                    break;
                }
                // A lack of descriptors is reported even with no caller waiting, so it matters only
                // if the connections in hand cannot be all that are missing.
                Err(error) if waiting < missing => {
                    return Err(self.cannot("accept a connection", error));
                }
                Err(_) => missing,
            };
            if waiting > room {
                self.pending.remove(self.pending.iter().position(is_stranger).unwrap_or(0));
            }
        }
        Ok(())
    }

    fn dial(&mut self, time_left: impl Fn() -> Duration) -> Result<()> {
        let is_idle = |&peer: &usize| {
            let is_call = |it: &(_, _)| matches!(it.0, Awaiting::Answer(_, to, _) if to == peer);
            peer < self.cluster.index && !self.pending.iter().any(is_call)
        };
        for peer in self.missing().filter(is_idle).collect::<Vec<_>>() {
            let patience = time_left().clamp(Duration::from_millis(1), Duration::from_secs(1));
            let address = self.cluster.addresses[peer];
            match TcpStream::connect_timeout(&address, patience) {
                // Dialling a port on this machine that nobody listens on can reach the dialler itself.
                Ok(socket) if socket.local_addr().ok() == Some(address) => {}
                Ok(socket) => {
                    let mut noise = self.begin(peer)?;
                    self.say_hello(&mut noise, &socket)?;
                    self.pending.push((Awaiting::Answer(socket, peer, noise.into()), Vec::new()));
                }
                // It has not started yet, and nothing can begin until it has.
                Err(error) if may_pass(&error) => {
                    self.hint = format!(" ({error})");
                    break;
                }
                Err(error) => return Err(self.cannot(&format!("connect to {address}"), error)),
            }
        }
        Ok(())
    }

    /// Reads what has arrived. Whoever hangs up or does not speak our protocol is dropped.
    fn listen(&mut self) -> Result<()> {
        for (awaiting, mut bytes) in core::mem::take(&mut self.pending) {
            let (socket, len, magic) = match &awaiting {
                Awaiting::Hello(socket) | Awaiting::Answer(socket, ..) => {
                    (socket, HELLO_BYTES, MAGIC)
                }
                Awaiting::Heartbeat(channel, _) => (&channel.socket, HEADER_BYTES, &[][..]),
            };
            let mut rest = socket.take((len - bytes.len()) as u64);
            let read = socket.set_nonblocking(true).and_then(|()| rest.read_to_end(&mut bytes));
            if bytes.iter().zip(magic).any(|(byte, magic)| byte != magic) {
                self.hint = " (met another program, or another version of this library)".into();
            } else if bytes.len() == len {
                self.advance(awaiting, &bytes)?;
            } else if read.is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock) {
                self.pending.push((awaiting, bytes));
            }
        }
        Ok(())
    }

    /// Takes a connection one step on, now that what it waited for has come.
    fn advance(&mut self, awaiting: Awaiting, mut message: &[u8]) -> Result<()> {
        let (peer, channel) = match awaiting {
            Awaiting::Hello(socket) => return self.answer(socket, message),
            Awaiting::Answer(socket, peer, mut noise) => {
                if let Err(reason) = self.identify(read_hello(&mut noise, message)) {
                    let what = format_args!("turned this process away, as it {reason}");
                    return Err(self.cluster.fault(peer, what));
                }
                let channel = Channel::new(socket, *noise).ok();
                (peer, channel.filter(|it| it.send(HEARTBEAT, &[]).is_ok()))
            }
            Awaiting::Heartbeat(channel, peer) => {
                let heard = channel.receive(|buffer| message.read_exact(buffer));
                (peer, heard.ok().map(|_| channel))
            }
        };
        if let Some(channel) = channel.filter(|it| it.socket.set_nonblocking(false).is_ok()) {
            self.channels[peer].get_or_insert(channel);
        }
        Ok(())
    }

    /// Answers a caller's hello, from which the caller can tell whether it is turned away.
    fn answer(&mut self, mut socket: TcpStream, message: &[u8]) -> Result<()> {
        let mut noise = self.begin(self.cluster.index)?;
        let hello = read_hello(&mut noise, message);
        match hello {
            Some(_) => self.say_hello(&mut noise, &socket)?,
            // An answer that cannot be read tells the caller to give up, and tells it nothing else.
            None => _ = socket.write_all(&[MAGIC, &[0; HELLO_BYTES - MAGIC.len()]].concat()),
        }
        match self.identify(hello) {
            Ok(peer) => {
                let awaiting = Channel::new(socket, noise).map(|it| Awaiting::Heartbeat(it, peer));
                self.pending.extend(awaiting.map(|it| (it, Vec::new())));
            }
            Err(reason) => self.hint = format!(" (turned away a caller that {reason})"),
        }
        Ok(())
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use libc::*;

    #[test]
    fn a_peer_that_is_not_ready_is_waited_for_and_a_fault_of_this_process_is_not() {
        let may_pass = |code| super::may_pass(&std::io::Error::from_raw_os_error(code));
        let of_peer = [EHOSTDOWN, EHOSTUNREACH, ECONNREFUSED, ECONNRESET, ECONNABORTED, ETIMEDOUT];
        let of_network = [ENETDOWN, ENETUNREACH, ENETRESET, ENONET, EADDRNOTAVAIL, ENOBUFS];
        let of_accept = [EPROTO, ENOPROTOOPT, EOPNOTSUPP, EAGAIN, EINTR];
        for code in of_peer.into_iter().chain(of_network).chain(of_accept) {
            assert!(may_pass(code), "{code}");
        }
        assert_eq!([EMFILE, ENFILE, ENOMEM, EACCES, EPERM, EINVAL].map(may_pass), [false; 6]);
    }
}
