//! A socket that never shows timely an error.
//!
//! timely's network threads panic when a connection fails. This passes on only whole messages, and
//! when the connection fails it makes up the message with which a peer signs off.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::io::{self, BufReader, Read, Write};
use std::net::{Shutdown, TcpStream};

use timely::communication::allocator::zero_copy::stream::Stream;

/// A timely message begins with six big-endian words, of which the fifth is the length of the rest.
/// A length of zero signs off.
const HEADER_BYTES: usize = 48;
const LENGTH_WORD: usize = 4;

pub(super) struct InfallibleSocket {
    socket: Arc<TcpStream>,
    input: BufReader<SharedSocket>,
    broken: Arc<AtomicBool>,
    /// The message being passed on, and how much of it has been.
    message: Vec<u8>,
    passed: usize,
    signed_off: bool,
}

/// Lets clones share a socket without duplicating its descriptor, which could fail.
struct SharedSocket(Arc<TcpStream>);

impl Read for SharedSocket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&*self.0).read(buffer)
    }
}

impl InfallibleSocket {
    pub(super) fn new(socket: Arc<TcpStream>, broken: Arc<AtomicBool>) -> Self {
        let input = BufReader::new(SharedSocket(socket.clone()));
        Self { socket, input, broken, message: Vec::new(), passed: 0, signed_off: false }
    }

    fn receive(&mut self) -> io::Result<()> {
        self.message.resize(HEADER_BYTES, 0);
        self.input.read_exact(&mut self.message)?;
        let length = u64::from_be_bytes(self.message.as_chunks().0[LENGTH_WORD]);
        self.signed_off = length == 0;
        match (&mut self.input).take(length).read_to_end(&mut self.message)? {
            read if read as u64 == length => Ok(()),
            _ => Err(io::ErrorKind::UnexpectedEof.into()),
        }
    }
}

impl Read for InfallibleSocket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.passed == self.message.len() && !self.signed_off {
            self.passed = 0;
            if self.receive().is_err() {
                self.broken.store(true, SeqCst);
                (self.message, self.signed_off) = (alloc::vec![0; HEADER_BYTES], true);
            }
        }
        let len = (&self.message[self.passed..]).read(buffer)?;
        self.passed += len;
        Ok(len)
    }
}

impl Write for InfallibleSocket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.broken.load(SeqCst) && (&*self.socket).write_all(bytes).is_err() {
            self.broken.store(true, SeqCst);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for InfallibleSocket {
    fn try_clone(&self) -> io::Result<Self> {
        Ok(Self::new(self.socket.clone(), self.broken.clone()))
    }

    /// The handshake has left the socket blocking, which is what timely asks for.
    fn set_nonblocking(&self, _: bool) -> io::Result<()> {
        Ok(())
    }

    fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        self.socket.shutdown(how).or(Ok(()))
    }
}
