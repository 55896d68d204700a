//! A hash table of every stored key, which tells an old state from a new one in a single read.
//!
//! It uses linear probing, without wrapping round. Its first slots are in memory and the rest in a
//! working file that no manifest names. A slot holds a mixed key, or 0 if it is empty. Home slots
//! ascend with the mixed keys, so sorting those lets the file be written from front to back.

use alloc::vec::Vec;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use super::archive::Archive;
use super::directory::{attempt, change};
use super::manifest::SortedRun;
use super::merge::union;
use crate::engine::support::Meter;
use crate::error::Result;
use crate::store::{Account, List, Mixer, Word};

/// The slots read from the file at once. A probe seldom goes further.
const WINDOW: usize = 32;

/// How large a table is, and how much of it is in memory.
#[derive(Clone, Copy)]
pub(super) struct IndexSize {
    slots: u64,
    in_memory: usize,
}

impl IndexSize {
    /// The size for `keys` keys when `room` bytes are free.
    pub(super) fn new<K>(keys: u64, room: usize) -> Self {
        // A quarter of the room is left for the layers being found.
        let fit = ((room - room / 4) / size_of::<K>()) as u64;
        // A table is full at two thirds, so this lets the keys double, or grow eightfold in memory.
        let slots = fit.clamp(3 * keys, 12 * keys);
        // Memory that would spare few reads does more good holding layers.
        let in_memory = if slots <= 2 * fit { slots.min(fit) } else { 0 };
        Self { slots, in_memory: in_memory as usize }
    }

    /// How many of this many lookups will read the file.
    pub(super) fn file_reads(self, lookups: u64) -> u64 {
        let in_file = self.slots - self.in_memory as u64;
        (u128::from(lookups) * u128::from(in_file) / u128::from(self.slots)) as u64
    }
}

pub(super) struct KeyIndex<K> {
    pub(super) size: IndexSize,
    mixer: Mixer<K>,
    len: u64,
    /// Whether it holds the one key that would read as an empty slot.
    has_zero: bool,
    memory: List<K>,
    file: File,
    path: PathBuf,
    /// No slot from this one on is taken or is a home. The file goes on for a window past it.
    end: u64,
}

impl<K: Word> KeyIndex<K> {
    /// Mixed keys take at least two bytes, and are sorted in frames made for the space's own. With
    /// this many states those take two bytes as well.
    pub(super) const MIN_KEYS: u64 = 257;

    /// A table of the keys in `archive`, of which there are `meter.stats.states`.
    pub(super) fn build(
        archive: &mut Archive<K>,
        key_bits: u32,
        meter: &mut Meter,
    ) -> Result<Self> {
        let size = IndexSize::new::<K>(meter.stats.states, meter.budget.room());
        let (mixer, path) = (Mixer::new(key_bits), archive.new_scratch_file());
        let spills = sort_mixed_keys(archive, mixer, meter)?;
        let file = change("create", &path, |path| {
            File::options().read(true).write(true).create(true).truncate(true).open(path)
        })?;
        let mut memory = List::with_capacity(size.in_memory, &meter.budget)?;

        let mut writer = BufWriter::with_capacity(archive.layout.buffer_bytes(), &file);
        let (mut end, mut len, mut has_zero) = (0, 0, false);
        // Appends empty slots up to `home`, if that is still ahead, and then `key`.
        let mut append = |home: u64, key: K| -> Result<()> {
            let slot = home.max(end);
            while end <= slot {
                meter.pace(end as usize)?;
                let value = if end == slot { key } else { K::default() };
                if memory.len() < size.in_memory {
                    memory.push(value)?;
                } else {
                    let bytes = &value.widen().to_le_bytes()[..size_of::<K>()];
                    attempt("write", &path, |_| writer.write_all(bytes))?;
                }
                end += 1;
            }
            Ok(())
        };
        union(&mut archive.streams(&spills)?, (&[], archive.layout.keys), |keys| {
            len += keys.len() as u64;
            for &key in keys.iter() {
                if key == K::default() {
                    has_zero = true;
                } else {
                    append(home(key, mixer, size), key)?;
                }
            }
            Ok(true)
        })?;
        append(size.slots, K::default())?;
        change("write", &path, |_| writer.flush())?;
        drop(writer);
        archive.tidy(&[])?;

        let mut index = Self { size, mixer, len, has_zero, memory, file, path, end };
        index.extend_file(end).map(|()| index)
    }

    /// How many more keys it should take.
    pub(super) fn room(&self) -> u64 {
        (self.size.slots / 3 * 2).saturating_sub(self.len)
    }

    /// Adds `key`, and tells whether it is new.
    pub(super) fn insert(&mut self, key: K) -> Result<bool> {
        let is_new = self.insert_mixed(self.mixer.mix(key))?;
        self.len += u64::from(is_new);
        Ok(is_new)
    }

    fn insert_mixed(&mut self, key: K) -> Result<bool> {
        if key == K::default() {
            return Ok(!core::mem::replace(&mut self.has_zero, true));
        }
        let (home, in_memory) = (home(key, self.mixer, self.size), self.memory.len() as u64);
        let ends_probe = |other: K| other == key || other == K::default();
        let mut memory = self.memory[home.min(in_memory) as usize..].iter_mut();
        if let Some(slot) = memory.find(|other| ends_probe(**other)) {
            return Ok(core::mem::replace(slot, key) != key);
        }

        let window = &mut [0; WINDOW * size_of::<u128>()][..WINDOW * size_of::<K>()];
        let mut slot = home.max(in_memory);
        loop {
            attempt("read", &self.path, |_| read_at(&self.file, window, self.offset(slot)))?;
            for other in window.chunks_exact(size_of::<K>()).map(from_bytes::<K>) {
                if other == key {
                    return Ok(false);
                } else if other == K::default() {
                    return self.write_slot(slot, key).map(|()| true);
                }
                slot += 1;
            }
        }
    }

    fn write_slot(&mut self, slot: u64, key: K) -> Result<()> {
        let bytes = &key.widen().to_le_bytes()[..size_of::<K>()];
        attempt("write", &self.path, |_| write_at(&self.file, bytes, self.offset(slot)))?;
        if slot >= self.end { self.extend_file(slot + 1) } else { Ok(()) }
    }

    fn extend_file(&mut self, end: u64) -> Result<()> {
        self.end = end;
        change("extend", &self.path, |_| self.file.set_len(self.offset(end + WINDOW as u64)))
    }

    fn offset(&self, slot: u64) -> u64 {
        (slot - self.memory.len() as u64) * size_of::<K>() as u64
    }
}

/// Where the probe for a mixed key begins: the key as a fraction of its range, times the slots.
fn home<K: Word>(key: K, mixer: Mixer<K>, size: IndexSize) -> u64 {
    let fraction = key.widen() << (128 - mixer.bits()) >> 64;
    ((fraction * u128::from(size.slots)) >> 64) as u64
}

/// Temporary runs that hold every stored key, mixed.
fn sort_mixed_keys<K: Word>(
    archive: &mut Archive<K>,
    mixer: Mixer<K>,
    meter: &mut Meter,
) -> Result<Vec<SortedRun>> {
    let capacity = meter.stats.states.min((meter.budget.room() / size_of::<K>()) as u64);
    let (mut buffer, mut spills) =
        (List::with_capacity(capacity.max(1) as usize, &meter.budget)?, Vec::new());
    for run in archive.manifest.runs.clone() {
        let mut reader = archive.read(run)?;
        while reader.next_frame()? {
            meter.poll()?;
            for &key in &reader.keys {
                if buffer.len() == buffer.capacity() {
                    archive.spill(&mut spills, &mut buffer, &mut || meter.poll())?;
                }
                buffer.push(mixer.mix(key))?;
            }
        }
    }
    archive.spill(&mut spills, &mut buffer, &mut || meter.poll())?;
    Ok(spills)
}

fn from_bytes<K: Word>(bytes: &[u8]) -> K {
    let mut wide = [0; size_of::<u128>()];
    wide[..size_of::<K>()].copy_from_slice(bytes);
    K::narrow(u128::from_le_bytes(wide))
}

#[cfg(unix)]
fn read_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, offset)
}

#[cfg(unix)]
fn write_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::write_all_at(file, bytes, offset)
}

#[cfg(not(unix))]
fn read_at(mut file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    io::Seek::seek(&mut file, io::SeekFrom::Start(offset))?;
    io::Read::read_exact(&mut file, bytes)
}

#[cfg(not(unix))]
fn write_at(mut file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    io::Seek::seek(&mut file, io::SeekFrom::Start(offset))?;
    file.write_all(bytes)
}
