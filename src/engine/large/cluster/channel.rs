//! An authenticated and encrypted connection, by the Noise protocol.
//!
//! A frame is two Noise messages: a header with a kind and a length, and then a body if that length
//! is not zero. So even a length is checked before it is believed. Messages are numbered, so one that
//! is dropped, repeated or moved fails like one that is altered.

use alloc::string::ToString;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::io::{self, Write};
use std::net::TcpStream;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use snow::resolvers::{CryptoResolver, DefaultResolver};
use snow::{Builder, HandshakeState, StatelessTransportState};

use super::config::Cluster;

/// Both ends prove that they have the secret, and agree on keys that serve this connection alone.
const NOISE: &str = "Noise_NNpsk0_25519_AESGCM_SHA256";

/// Begins a handshake. Its digit changes with anything that is sent, timely's own messages included.
pub(super) const MAGIC: &[u8] = b"SSS-NET3";

/// What Noise adds to each message, and besides that to each message of a handshake.
pub(super) const TAG_BYTES: usize = 16;
pub(super) const PUBLIC_KEY_BYTES: usize = 32;

pub(super) const HEADER_BYTES: usize = 3 + TAG_BYTES;
pub(super) const MAX_BODY_BYTES: usize = u16::MAX as usize - TAG_BYTES;

/// The kind of a frame that says only that its sender is alive.
pub(super) const HEARTBEAT: u8 = u8::MAX;

/// The time between heartbeats: a few to the shortest time-out that a peer may have.
pub(super) const BEAT: Duration = Duration::from_millis(20);

/// This process's end of a handshake in which process `callee` answers. It succeeds only if the other
/// end has the same secret, addresses and callee.
pub(super) fn begin(cluster: &Cluster, callee: usize) -> Result<HandshakeState, snow::Error> {
    let params: snow::params::NoiseParams = NOISE.parse()?;
    // Noise takes a key of exactly 32 bytes.
    let mut hash = DefaultResolver.resolve_hash(&params.hash).ok_or(snow::Error::Input)?;
    let mut key = [0; 32];
    hash.input(&cluster.secret.0);
    hash.result(&mut key);

    // An IPv6 scope is left out, since each machine numbers its own.
    let mut prologue = [MAGIC, callee.to_string().as_bytes()].concat();
    for address in &cluster.addresses {
        prologue.extend(alloc::format!(" {} {}", address.ip(), address.port()).bytes());
    }
    let builder = Builder::new(params).psk(0, &key)?.prologue(&prologue)?;
    if callee == cluster.index { builder.build_responder() } else { builder.build_initiator() }
}

/// Any number of threads may send, while one receives.
pub(super) struct Channel {
    pub(super) socket: TcpStream,
    keys: StatelessTransportState,
    /// The messages so far. The lock is held while writing, so they travel in the order of their numbers.
    sent: Mutex<u64>,
    received: AtomicU64,
}

impl Channel {
    /// Once the socket is made blocking, a read waits for a beat at most.
    pub(super) fn new(socket: TcpStream, finished: HandshakeState) -> io::Result<Self> {
        let keys = finished.into_stateless_transport_mode().map_err(io::Error::other)?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(BEAT))?;
        Ok(Self { socket, keys, sent: Mutex::new(0), received: AtomicU64::new(0) })
    }

    /// Sends as much of `body` as fits in a frame.
    pub(super) fn send(&self, kind: u8, body: &[u8]) -> io::Result<()> {
        let body = &body[..body.len().min(MAX_BODY_BYTES)];
        let [low, high] = (body.len() as u16).to_le_bytes();
        let (mut frame, mut len) = (alloc::vec![0; HEADER_BYTES + body.len() + TAG_BYTES], 0);
        let mut sent = self.sent.lock().unwrap_or_else(PoisonError::into_inner);
        for part in [&[kind, low, high], body].into_iter().filter(|part| !part.is_empty()) {
            len += self
                .keys
                .write_message(*sent, part, &mut frame[len..])
                .map_err(io::Error::other)?;
            *sent += 1;
        }
        (&self.socket).write_all(&frame[..len])
    }

    /// The kind and the body of the next frame, whose bytes `fill` supplies. A frame that the peer
    /// did not send as the next is [`io::ErrorKind::InvalidData`].
    pub(super) fn receive(
        &self,
        mut fill: impl FnMut(&mut [u8]) -> io::Result<()>,
    ) -> io::Result<(u8, Vec<u8>)> {
        let mut open = |len: usize| {
            let (mut sealed, mut plain) = (alloc::vec![0; len + TAG_BYTES], alloc::vec![0; len]);
            fill(&mut sealed)?;
            let opened =
                self.keys.read_message(self.received.fetch_add(1, Relaxed), &sealed, &mut plain);
            opened.map(|_| plain).map_err(|_| io::Error::from(io::ErrorKind::InvalidData))
        };
        let header = open(HEADER_BYTES - TAG_BYTES)?;
        let len = u16::from_le_bytes([header[1], header[2]]);
        Ok((header[0], if len == 0 { Vec::new() } else { open(len.into())? }))
    }
}
