//! Reading and writing ascending keys, a checksummed frame at a time. See docs/disk-format.md.
//!
//! A frame holds the differences between neighbouring keys, split into planes (all their lowest
//! bytes, then all their next bytes, and so on) so that LZ4 meets long runs of zeros.

use alloc::vec::Vec;
use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use super::directory::{attempt, change, damaged};
use super::manifest::SortedRun;
use crate::error::{Error, Result};
use crate::store::Word;

/// The header's fields other than its two keys.
const FIXED_BYTES: usize = 16;
const MAX_HEADER_BYTES: usize = FIXED_BYTES + 2 * 16;

/// Shorter planes are stored as they are.
const MIN_COMPRESSED: usize = 64;

/// What every frame of one search has in common.
#[derive(Clone, Copy)]
pub(super) struct FrameLayout {
    pub(super) key_bytes: usize,
    /// The most keys in a frame.
    pub(super) keys: usize,
}

impl FrameLayout {
    fn header_bytes(self) -> usize {
        FIXED_BYTES + 2 * self.key_bytes
    }

    /// The size of a file's buffer.
    pub(super) fn buffer_bytes(self) -> usize {
        self.keys * self.key_bytes
    }
}

/// Ties a checksum to its place, so that a frame which has moved is caught too.
fn checksum(file: u64, offset: u64, bytes: &[u8]) -> u32 {
    let mut sum = crc32fast::Hasher::new();
    sum.update(&(u128::from(offset) << 64 | u128::from(file)).to_le_bytes());
    sum.update(bytes);
    sum.finalize()
}

#[derive(Clone, Copy, Default)]
pub(super) struct FrameHeader<K> {
    pub(super) count: usize,
    planes: usize,
    /// Whether this is the last frame of its run.
    pub(super) ends_run: bool,
    payload_bytes: usize,
    payload_sum: u32,
    pub(super) first: K,
    pub(super) last: K,
}

pub(super) struct FrameWriter<K> {
    file: BufWriter<File>,
    path: PathBuf,
    layout: FrameLayout,
    /// What has been written since the last run ended.
    run: SortedRun,
    keys: Vec<K>,
    planes: Vec<u8>,
    payload: Vec<u8>,
}

impl<K: Word> FrameWriter<K> {
    /// Writes to file number `file` from `offset` on, dropping whatever lay beyond.
    pub(super) fn new(path: PathBuf, file: u64, offset: u64, layout: FrameLayout) -> Result<Self> {
        let handle = change("open", &path, |path| {
            let mut handle = File::options().write(true).create(true).truncate(false).open(path)?;
            handle.set_len(offset)?;
            handle.seek(SeekFrom::Start(offset)).map(|_| handle)
        })?;
        Ok(Self {
            file: BufWriter::with_capacity(layout.buffer_bytes(), handle),
            path,
            layout,
            run: SortedRun { file, start: offset, end: offset, keys: 0 },
            keys: Vec::with_capacity(layout.keys),
            planes: Vec::new(),
            payload: Vec::new(),
        })
    }

    /// Adds keys, which must be above all earlier ones of this run.
    pub(super) fn push(&mut self, mut keys: &[K]) -> Result<()> {
        while !keys.is_empty() {
            if self.keys.len() == self.layout.keys {
                self.write_frame(false)?;
            }
            let (now, later) = keys.split_at(keys.len().min(self.layout.keys - self.keys.len()));
            self.keys.extend_from_slice(now);
            keys = later;
        }
        Ok(())
    }

    /// Ends the run, which takes no bytes if it is empty, and starts another.
    pub(super) fn end_run(&mut self) -> Result<SortedRun> {
        if !self.keys.is_empty() {
            self.write_frame(true)?;
        }
        let run = self.run;
        self.run = SortedRun { start: run.end, keys: 0, ..run };
        Ok(run)
    }

    /// Makes what has been written readable and, if `durable`, safe from a power cut.
    pub(super) fn close(mut self, durable: bool) -> Result<()> {
        change("write", &self.path, |_| self.file.flush())?;
        if durable {
            change("sync", &self.path, |_| self.file.get_ref().sync_all())
        } else {
            Ok(())
        }
    }

    fn write_frame(&mut self, ends_run: bool) -> Result<()> {
        let (count, first, last) = (self.keys.len(), self.keys[0], self.keys[self.keys.len() - 1]);
        let planes = self.split_into_planes();
        let payload = compress(&self.planes, &mut self.payload);

        let SortedRun { file, end, .. } = self.run;
        let (mut header, mut len) = ([0; MAX_HEADER_BYTES], 4);
        let mut put = |value: u128, bytes: usize| {
            header[len..][..bytes].copy_from_slice(&value.to_le_bytes()[..bytes]);
            len += bytes;
        };
        put(count as u128, 2);
        put(planes as u128, 1);
        put(ends_run.into(), 1);
        put(payload.len() as u128, 4);
        put(crc32fast::hash(payload).into(), 4);
        put(first.widen(), self.layout.key_bytes);
        put(last.widen(), self.layout.key_bytes);
        let sum = checksum(file, end, &header[4..len]);
        header[..4].copy_from_slice(&sum.to_le_bytes());

        change("write", &self.path, |_| {
            self.file.write_all(&header[..len]).and_then(|()| self.file.write_all(payload))
        })?;
        self.run.end += (len + payload.len()) as u64;
        self.run.keys += count as u64;
        self.keys.clear();
        Ok(())
    }

    /// Turns the keys into differences, and those into as many planes as the largest needs.
    fn split_into_planes(&mut self) -> usize {
        let (mut before, mut all_bits) = (self.keys[0], K::default());
        for key in &mut self.keys[1..] {
            (*key, before) = (K::narrow(key.widen() - before.widen()), *key);
            all_bits = all_bits | *key;
        }
        let planes = (u128::BITS - all_bits.widen().leading_zeros()).div_ceil(8);
        self.planes.clear();
        self.planes.reserve_exact(planes as usize * (self.keys.len() - 1));
        for plane in 0..planes {
            self.planes
                .extend(self.keys[1..].iter().map(|&gap| (gap >> (8 * plane)).widen() as u8));
        }
        planes as usize
    }
}

/// `planes` as an LZ4 block if that is shorter, or else as they are.
fn compress<'a>(planes: &'a [u8], buffer: &'a mut Vec<u8>) -> &'a [u8] {
    if planes.len() < MIN_COMPRESSED {
        return planes;
    }
    set_len(buffer, lz4_flex::block::get_maximum_output_size(planes.len()));
    match lz4_flex::block::compress_into(planes, buffer) {
        Ok(len) if len < planes.len() => &buffer[..len],
        _ => planes,
    }
}

/// Resizes without the slack that would overrun the memory set aside for streams.
fn set_len<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) {
    buffer.reserve_exact(len.saturating_sub(buffer.len()));
    buffer.resize(len, T::default());
}

pub(super) struct FrameReader<K> {
    file: BufReader<File>,
    path: PathBuf,
    layout: FrameLayout,
    /// What is left to read.
    run: SortedRun,
    /// The frame whose payload is next in the file, if any.
    pending: Option<FrameHeader<K>>,
    payload: Vec<u8>,
    planes: Vec<u8>,
    /// The keys of the frame that was decoded last.
    pub(super) keys: Vec<K>,
}

impl<K: Word> FrameReader<K> {
    pub(super) fn new(path: PathBuf, run: SortedRun, layout: FrameLayout) -> Result<Self> {
        let file = BufReader::with_capacity(
            layout.buffer_bytes(),
            attempt("open", &path, |path| File::open(path))?,
        );
        let (payload, planes, keys) = Default::default();
        let start = SortedRun { start: 0, ..run };
        let mut reader =
            Self { file, path, layout, run: start, pending: None, payload, planes, keys };
        reader.jump_to(run).map(|()| reader)
    }

    /// Goes on with another run of the same file.
    pub(super) fn jump_to(&mut self, run: SortedRun) -> Result<()> {
        let unread = self.pending.take().map_or(0, |header| header.payload_bytes as u64);
        let distance = run.start.wrapping_sub(self.run.start - unread).cast_signed();
        self.run = run;
        attempt("seek in", &self.path, |_| self.file.seek_relative(distance))
    }

    /// Fills the file's buffer with the bytes up to the end of `run`, and tells where they begin.
    /// Short runs can then be visited from last to first without a system call for each.
    pub(super) fn buffer_up_to(&mut self, run: SortedRun) -> Result<u64> {
        let start = run.start.min(run.end.saturating_sub(self.layout.buffer_bytes() as u64));
        self.jump_to(SortedRun { start, ..run })?;
        attempt("read", &self.path, |_| self.file.fill_buf().map(|_| start))
    }

    /// Where the next frame begins.
    pub(super) fn offset(&self) -> u64 {
        self.run.start
    }

    /// Moves to the next frame, passing over the last one's payload if it was not decoded.
    pub(super) fn next_header(&mut self) -> Result<Option<FrameHeader<K>>> {
        if self.pending.is_some() {
            self.jump_to(self.run)?;
        }
        if self.run.start >= self.run.end {
            return Ok(None);
        }
        let bytes = &mut [0; MAX_HEADER_BYTES][..self.layout.header_bytes()];
        attempt("read", &self.path, |_| self.file.read_exact(bytes))?;
        let mut rest = &bytes[..];
        let mut take = |len: usize| {
            let field = rest.split_off(..len).unwrap_or_default();
            field.iter().rev().fold(0, |value, &byte| value << 8 | u128::from(byte))
        };
        let sum = take(4) as u32;
        let header = FrameHeader {
            count: take(2) as usize,
            planes: take(1) as usize,
            ends_run: take(1) != 0,
            payload_bytes: take(4) as usize,
            payload_sum: take(4) as u32,
            first: K::narrow(take(self.layout.key_bytes)),
            last: K::narrow(take(self.layout.key_bytes)),
        };
        let is_valid = sum == checksum(self.run.file, self.run.start, &bytes[4..])
            && (1..=self.layout.keys).contains(&header.count)
            && header.planes <= self.layout.key_bytes
            && header.payload_bytes <= header.planes * (header.count - 1);
        if !is_valid {
            return Err(self.damaged());
        }
        self.run.start += (bytes.len() + header.payload_bytes) as u64;
        self.pending = Some(header);
        #[cfg(test)]
        super::probes::count(&super::probes::KEYS_PASSED, header.count as u64);
        Ok(self.pending)
    }

    /// Reads the payload of the frame whose header was read last, and checks it.
    pub(super) fn load(&mut self) -> Result<FrameHeader<K>> {
        let header = self.pending.take().unwrap_or_default();
        set_len(&mut self.payload, header.payload_bytes);
        attempt("read", &self.path, |_| self.file.read_exact(&mut self.payload))?;
        if crc32fast::hash(&self.payload) == header.payload_sum {
            Ok(header)
        } else {
            Err(self.damaged())
        }
    }

    /// Loads that frame and puts its keys in `keys`.
    pub(super) fn decode(&mut self) -> Result<()> {
        let FrameHeader { count, planes, first, last, .. } = self.load()?;
        let (gaps, mut bytes) = (count - 1, &self.payload);
        if bytes.len() < planes * gaps {
            set_len(&mut self.planes, planes * gaps);
            if lz4_flex::block::decompress_into(bytes, &mut self.planes).ok() != Some(planes * gaps)
            {
                return Err(self.damaged());
            }
            bytes = &self.planes;
        }
        self.keys.clear();
        set_len(&mut self.keys, count);
        for (shift, plane) in (0..).step_by(8).zip(bytes.chunks(gaps.max(1))) {
            for (gap, &byte) in self.keys[1..].iter_mut().zip(plane) {
                *gap = *gap | K::narrow(byte.into()) << shift;
            }
        }
        let mut key = first;
        for gap in &mut self.keys {
            key = K::narrow(key.widen().wrapping_add(gap.widen()));
            *gap = key;
        }
        if key == last { Ok(()) } else { Err(self.damaged()) }
    }

    /// Decodes the next frame, and tells whether there was one.
    pub(super) fn next_frame(&mut self) -> Result<bool> {
        Ok(self.next_header()?.map(|_| self.decode()).transpose()?.is_some())
    }

    fn damaged(&self) -> Error {
        damaged(&self.path, format_args!("the frame near byte {} fails its check", self.run.start))
    }
}
