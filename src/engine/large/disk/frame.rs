//! Reading and writing ascending keys, a checksummed frame at a time. See docs/disk-format.md.

use alloc::vec::Vec;
use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use super::directory::{attempt, change, damaged};
use super::manifest::SortedRun;
use crate::engine::large::keys::{Format, FrameLayout, Outline, StoredKey, from_le_bytes, set_len};
use crate::engine::question::Meter;
use crate::error::{Error, Result};
use crate::store::Checkpoint;

/// The header's fields other than its outline's two numbers.
const FIXED_BYTES: usize = 16;
const MAX_HEADER_BYTES: usize = FIXED_BYTES + 2 * 16;

/// A shorter payload is stored as it is.
const MIN_COMPRESSED: usize = 64;

/// Ties a checksum to its place, so that a frame which has moved is caught too.
fn checksum(file: u64, offset: u64, bytes: &[u8]) -> u32 {
    let mut sum = crc32fast::Hasher::new();
    sum.update(&(u128::from(offset) << 64 | u128::from(file)).to_le_bytes());
    sum.update(bytes);
    sum.finalize()
}

#[derive(Clone, Copy, Default)]
pub(super) struct FrameHeader {
    pub(super) outline: Outline,
    /// Whether this is the last frame of its run.
    pub(super) ends_run: bool,
    /// The length of the payload, as it is stored and before it was compressed.
    payload_bytes: usize,
    plain_bytes: usize,
    payload_sum: u32,
}

pub(super) struct FrameWriter<K> {
    file: BufWriter<File>,
    path: PathBuf,
    layout: FrameLayout,
    /// What has been written since the last run ended.
    run: SortedRun,
    keys: Vec<K>,
    /// The places that those keys take.
    places: usize,
    plain: Vec<u8>,
    payload: Vec<u8>,
}

impl<K: StoredKey> FrameWriter<K> {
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
            keys: Vec::with_capacity(layout.keys()),
            places: 0,
            plain: Vec::new(),
            payload: Vec::new(),
        })
    }

    /// Adds keys, which must be above all earlier ones of this run. It polls before each frame that they fill.
    pub(super) fn push(&mut self, mut keys: &[K], poll: Checkpoint) -> Result<()> {
        while !keys.is_empty() {
            let (count, places) = self.room_for(keys);
            if count == 0 {
                poll()?;
                self.write_frame(false)?;
            }
            let (now, later) = keys.split_at(count);
            self.keys.extend_from_slice(now);
            self.places += places;
            keys = later;
        }
        Ok(())
    }

    /// How many of `keys` still go into this frame, and their places. An empty frame takes any one.
    fn room_for(&self, keys: &[K]) -> (usize, usize) {
        let most = keys.len().min(self.layout.keys() - self.keys.len());
        if K::IS_WORD {
            return (most, most);
        }
        let mut places = 0;
        for (count, key) in keys[..most].iter().enumerate() {
            let taken = self.places + places;
            if taken > 0 && taken + key.places() > self.layout.places {
                return (count, places);
            }
            places += key.places();
        }
        (most, places)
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

    /// Ends the run, and makes all that has been written readable and, if `durable`, safe from a power cut.
    pub(super) fn finish(mut self, durable: bool) -> Result<SortedRun> {
        let run = self.end_run()?;
        change("write", &self.path, |_| self.file.flush())?;
        if durable {
            change("sync", &self.path, |_| self.file.get_ref().sync_all())?;
        }
        Ok(run)
    }

    fn write_frame(&mut self, ends_run: bool) -> Result<()> {
        let Outline { count, planes, numbers } = K::Format::split(&mut self.keys, &mut self.plain);
        let payload = compress(&self.plain, &mut self.payload);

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
        numbers.into_iter().for_each(|number| put(number, self.layout.number_bytes));
        let sum = checksum(file, end, &header[4..len]);
        header[..4].copy_from_slice(&sum.to_le_bytes());

        change("write", &self.path, |_| {
            self.file.write_all(&header[..len]).and_then(|()| self.file.write_all(payload))
        })?;
        self.run.end += (len + payload.len()) as u64;
        self.run.keys += count as u64;
        self.keys.clear();
        self.places = 0;
        Ok(())
    }
}

/// `plain` as an LZ4 block if that is shorter, or else as it is.
fn compress<'a>(plain: &'a [u8], buffer: &'a mut Vec<u8>) -> &'a [u8] {
    if plain.len() < MIN_COMPRESSED {
        return plain;
    }
    set_len(buffer, lz4_flex::block::get_maximum_output_size(plain.len()));
    match lz4_flex::block::compress_into(plain, buffer) {
        Ok(len) if len < plain.len() => &buffer[..len],
        _ => plain,
    }
}

pub(super) struct FrameReader<K> {
    file: BufReader<File>,
    path: PathBuf,
    layout: FrameLayout,
    /// What is left to read.
    run: SortedRun,
    /// The frame whose payload is next in the file, if any.
    pending: Option<FrameHeader>,
    payload: Vec<u8>,
    plain: Vec<u8>,
    /// The keys of the frame that was decoded last.
    pub(super) keys: Vec<K>,
}

impl<K: StoredKey> FrameReader<K> {
    pub(super) fn new(path: PathBuf, run: SortedRun, layout: FrameLayout) -> Result<Self> {
        let file = attempt("open", &path, |path| File::open(path))?;
        let file = BufReader::with_capacity(layout.buffer_bytes(), file);
        let (payload, plain, keys) = Default::default();
        let start = SortedRun { start: 0, ..run };
        let mut reader =
            Self { file, path, layout, run: start, pending: None, payload, plain, keys };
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
    pub(super) fn next_header(&mut self) -> Result<Option<FrameHeader>> {
        if self.pending.is_some() {
            self.jump_to(self.run)?;
        }
        if self.run.start >= self.run.end {
            return Ok(None);
        }
        let bytes = &mut [0; MAX_HEADER_BYTES][..FIXED_BYTES + 2 * self.layout.number_bytes];
        attempt("read", &self.path, |_| self.file.read_exact(bytes))?;
        let mut rest = &bytes[..];
        let mut take = |len| from_le_bytes::<u128>(rest.split_off(..len).unwrap_or_default());
        let (sum, count, planes) = (take(4) as u32, take(2) as usize, take(1) as usize);
        let (ends_run, payload_bytes, payload_sum) =
            (take(1) != 0, take(4) as usize, take(4) as u32);
        let outline = Outline { count, planes, numbers: [self.layout.number_bytes; 2].map(take) };
        let is_valid = sum == checksum(self.run.file, self.run.start, &bytes[4..])
            && (1..=self.layout.keys()).contains(&count);
        let plain_bytes = is_valid.then(|| K::Format::plain_len(&outline, self.layout)).flatten();
        let plain_bytes =
            plain_bytes.filter(|&it| payload_bytes <= it).ok_or_else(|| self.damaged())?;
        let header = FrameHeader { outline, ends_run, payload_bytes, plain_bytes, payload_sum };
        self.run.start += (bytes.len() + header.payload_bytes) as u64;
        self.pending = Some(header);
        #[cfg(test)]
        super::probes::count(&super::probes::KEYS_PASSED, count as u64);
        Ok(self.pending)
    }

    /// Reads the payload of the frame whose header was read last, and checks it.
    pub(super) fn load(&mut self) -> Result<FrameHeader> {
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
        let FrameHeader { outline, plain_bytes, .. } = self.load()?;
        let mut plain = &self.payload;
        if plain.len() < plain_bytes {
            set_len(&mut self.plain, plain_bytes);
            if lz4_flex::block::decompress_into(plain, &mut self.plain).ok() != Some(plain_bytes) {
                return Err(self.damaged());
            }
            plain = &self.plain;
        }
        K::Format::join(&outline, plain, self.layout, &mut self.keys).ok_or_else(|| self.damaged())
    }

    /// Decodes the next frame, and tells whether there was one.
    pub(super) fn next_frame(&mut self) -> Result<bool> {
        Ok(self.next_header()?.map(|_| self.decode()).transpose()?.is_some())
    }

    /// Shows `visit` the rest of the run, and polls for each frame.
    pub(super) fn each_key<E: From<Error>>(
        &mut self,
        meter: &mut Meter,
        mut visit: impl FnMut(&K, &mut Meter) -> Result<(), E>,
    ) -> Result<(), E> {
        while self.next_frame()? {
            meter.poll()?;
            self.keys.iter().try_for_each(|key| visit(key, meter))?;
        }
        Ok(())
    }

    fn damaged(&self) -> Error {
        damaged(&self.path, format_args!("the frame near byte {} fails its check", self.run.start))
    }
}
