//! A socket that never shows timely an error.
//!
//! timely's network threads panic when a connection fails. This passes on only whole messages, and
//! when the link fails it makes up the message with which a peer signs off.

use alloc::sync::Arc;
use alloc::vec::Vec;
use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::time::Duration;

use timely::communication::allocator::zero_copy::stream::Stream;

use super::link::PeerLink;

/// A timely message begins with six big-endian words, of which the fifth is the length of the rest.
/// A length of zero signs off.
const HEADER_BYTES: usize = 48;
const LENGTH_WORD: usize = 4;

#[derive(Clone)]
pub(super) struct InfallibleSocket {
    link: Arc<PeerLink>,
    patience: Duration,
    /// What has arrived. The whole messages end at `whole`, and have been passed on up to `passed`.
    data: Vec<u8>,
    whole: usize,
    passed: usize,
    signed_off: bool,
}

impl InfallibleSocket {
    pub(super) fn new(link: Arc<PeerLink>) -> Self {
        // A peer sends nothing until it has connected to all the others.
        let patience = link.cluster.timeout.max(link.cluster.connect_timeout.unwrap_or_default());
        Self { link, patience, data: Vec::new(), whole: 0, passed: 0, signed_off: false }
    }

    /// Receives one more frame, and finds the messages that it completes.
    fn receive(&mut self) {
        self.data.drain(..self.whole);
        (self.whole, self.passed) = (0, 0);
        match self.link.receive(&mut self.patience) {
            Some(data) => self.data.extend(data),
            None => self.data = alloc::vec![0; HEADER_BYTES],
        }
        while let Some((header, rest)) = self.data[self.whole..].split_at_checked(HEADER_BYTES)
            && let length = u64::from_be_bytes(header.as_chunks().0[LENGTH_WORD])
            && length <= rest.len() as u64
        {
            self.whole += HEADER_BYTES + length as usize;
            self.signed_off = length == 0;
        }
    }
}

impl Read for InfallibleSocket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.passed == self.whole && !self.signed_off {
            self.receive();
        }
        let len = (&self.data[self.passed..self.whole]).read(buffer)?;
        self.passed += len;
        Ok(len)
    }
}

impl Write for InfallibleSocket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.link.send(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for InfallibleSocket {
    fn try_clone(&self) -> io::Result<Self> {
        Ok(self.clone())
    }

    /// The link blocks, which is what timely asks for.
    fn set_nonblocking(&self, _: bool) -> io::Result<()> {
        Ok(())
    }

    /// timely calls this when it has written all.
    fn shutdown(&self, _: Shutdown) -> io::Result<()> {
        self.link.hang_up();
        Ok(())
    }
}
