//! A hash table of every stored key, which tells an old state from a new one in a single read.
//!
//! It uses linear probing, without wrapping round. Its first slots are in memory and the rest in a
//! working file that no manifest names. A slot holds a mixed key, or 0 if it is empty. Home slots
//! ascend with the mixed keys, so sorting those lets the file be written from front to back.
//!
//! An encoding does not fit in a slot. It goes in a second working file, and its slot holds a hash above its
//! offset there. So a hash that matches takes one more read to be sure.

use alloc::vec::Vec;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::archive::Archive;
use super::directory::{attempt, change};
use super::sorter::Sorter;
use crate::engine::large::keys::{Format, StoredKey, from_le_bytes};
use crate::engine::question::Meter;
use crate::error::{Error, Result};
use crate::store::{Account, List, Mixer, Word, fixed_hash};

/// The slots read from the file at once. A probe seldom goes further.
const WINDOW: usize = 32;

/// Mixed keys take at least two bytes, and are sorted in frames made for the space's own. With
/// this many states those take two bytes as well.
pub(super) const MIN_INDEXED_KEYS: u64 = 257;

type Slot<K> = <<K as StoredKey>::Format as Format<K>>::Slot;

/// How large a table is, and how much of it is in memory.
#[derive(Clone, Copy)]
pub(super) struct IndexSize {
    slots: u64,
    in_memory: usize,
}

impl IndexSize {
    /// The size for `keys` keys when `room` bytes are free.
    pub(super) fn new<K: StoredKey>(keys: u64, room: usize) -> Self {
        // A quarter of the room is left for the layers being found.
        let fit = ((room - room / 4) / size_of::<Slot<K>>()) as u64;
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

pub(super) struct KeyIndex<K: StoredKey> {
    pub(super) size: IndexSize,
    mixer: Mixer<Slot<K>>,
    /// `None` for words.
    encodings: Option<KeyFile>,
    len: u64,
    /// Whether it holds the one key that would read as an empty slot.
    has_zero: bool,
    memory: List<Slot<K>>,
    file: File,
    path: PathBuf,
    /// No slot from this one on is taken or is a home. The file goes on for a window past it.
    end: u64,
}

impl<K: StoredKey> KeyIndex<K> {
    /// A table of the keys in `archive`.
    pub(super) fn build(
        size: IndexSize,
        archive: &mut Archive<K>,
        key_bits: u32,
        meter: &mut Meter,
    ) -> Result<Self> {
        let (mixer, path) = (Mixer::new(key_bits), archive.new_scratch_file());
        let mut encodings = (!K::IS_WORD).then(|| KeyFile::create(archive)).transpose()?;
        let mut slots = Sorter::of_stored(archive, meter, |key| {
            let slot = slot_of(key, mixer, encodings.as_ref());
            encodings.iter_mut().try_for_each(|file| file.append(key))?;
            Ok(K::from_bytes(&slot.widen().to_be_bytes()))
        })?;
        let file = create(&path)?;
        let mut memory = List::with_capacity(size.in_memory, &meter.budget)?;

        let mut writer = BufWriter::with_capacity(archive.layout.buffer_bytes(), &file);
        let (mut end, mut len, mut has_zero) = (0, 0, false);
        // Appends empty slots up to `home`, if that is still ahead, and then `key`.
        let mut append = |home: u64, key: Slot<K>, meter: &mut Meter| -> Result<()> {
            let slot = home.max(end);
            while end <= slot {
                meter.pace(end as usize)?;
                let value = if end == slot { key } else { Slot::<K>::default() };
                if memory.len() < size.in_memory {
                    memory.push(value)?;
                } else {
                    let bytes = &value.widen().to_le_bytes()[..size_of::<Slot<K>>()];
                    attempt("write", &path, |_| writer.write_all(bytes))?;
                }
                end += 1;
            }
            Ok(())
        };
        slots.each_chunk(archive, meter, |keys, meter| {
            len += keys.len() as u64;
            for key in keys.iter() {
                let key = Slot::<K>::from_bytes(key.to_bytes().as_ref());
                if key == Slot::<K>::default() {
                    has_zero = true;
                } else {
                    append(home(key, mixer, size), key, meter)?;
                }
            }
            Ok::<_, Error>(())
        })?;
        append(size.slots, Slot::<K>::default(), meter)?;
        change("write", &path, |_| writer.flush())?;
        drop(writer);
        archive.tidy(&[])?;

        let mut index = Self { size, mixer, encodings, len, has_zero, memory, file, path, end };
        index.extend_file(end).map(|()| index)
    }

    /// How many more keys it should take.
    pub(super) fn room(&self) -> u64 {
        (self.size.slots / 3 * 2).saturating_sub(self.len)
    }

    /// Adds `key`, and tells whether it is new.
    pub(super) fn insert(&mut self, key: &K) -> Result<bool> {
        let is_new = self.insert_slot(slot_of(key, self.mixer, self.encodings.as_ref()), key)?;
        if is_new {
            self.len += 1;
            self.encodings.iter_mut().try_for_each(|file| file.append(key))?;
        }
        Ok(is_new)
    }

    /// Puts `value` in the first empty slot of its probe, unless one before that stands for `key`.
    fn insert_slot(&mut self, value: Slot<K>, key: &K) -> Result<bool> {
        let empty = Slot::<K>::default();
        if value == empty {
            return Ok(!core::mem::replace(&mut self.has_zero, true));
        }
        let is_it = |other: Slot<K>| match &self.encodings {
            Some(file) if !K::IS_WORD && other >> 64 == value >> 64 => {
                file.has_at(other.widen() as u64, key)
            }
            _ => Ok(other == value),
        };
        let (home, in_memory) = (home(value, self.mixer, self.size), self.memory.len() as u64);
        for other in &mut self.memory[home.min(in_memory) as usize..] {
            if *other == empty {
                *other = value;
                return Ok(true);
            } else if is_it(*other)? {
                return Ok(false);
            }
        }

        let window = &mut [0; WINDOW * size_of::<u128>()][..WINDOW * size_of::<Slot<K>>()];
        let mut slot = home.max(in_memory);
        loop {
            attempt("read", &self.path, |_| read_at(&self.file, window, self.offset(slot)))?;
            for other in window.chunks_exact(size_of::<Slot<K>>()).map(from_le_bytes::<Slot<K>>) {
                if other == empty {
                    return self.write_slot(slot, value).map(|()| true);
                } else if is_it(other)? {
                    return Ok(false);
                }
                slot += 1;
            }
        }
    }

    fn write_slot(&mut self, slot: u64, key: Slot<K>) -> Result<()> {
        let bytes = &key.widen().to_le_bytes()[..size_of::<Slot<K>>()];
        attempt("write", &self.path, |_| write_at(&self.file, bytes, self.offset(slot)))?;
        if slot >= self.end { self.extend_file(slot + 1) } else { Ok(()) }
    }

    fn extend_file(&mut self, end: u64) -> Result<()> {
        self.end = end;
        change("extend", &self.path, |_| self.file.set_len(self.offset(end + WINDOW as u64)))
    }

    fn offset(&self, slot: u64) -> u64 {
        (slot - self.memory.len() as u64) * size_of::<Slot<K>>() as u64
    }
}

/// Where the probe for a mixed key begins: the key as a fraction of its range, times the slots.
fn home<K: Word>(key: K, mixer: Mixer<K>, size: IndexSize) -> u64 {
    let fraction = key.widen() << (128 - mixer.bits()) >> 64;
    ((fraction * u128::from(size.slots)) >> 64) as u64
}

/// What a slot would hold for `key`, if it were added next.
fn slot_of<K: StoredKey>(key: &K, mixer: Mixer<Slot<K>>, file: Option<&KeyFile>) -> Slot<K> {
    match file {
        Some(file) if !K::IS_WORD => {
            let hash = fixed_hash(&key.to_bytes().as_ref()).max(1);
            Slot::<K>::narrow(u128::from(hash) << 64 | u128::from(file.len))
        }
        _ => mixer.mix(Slot::<K>::narrow(key.number())),
    }
}

/// Keys in the order in which they came, each after 32 bits of length.
struct KeyFile {
    file: File,
    path: PathBuf,
    len: u64,
}

impl KeyFile {
    fn create(archive: &mut Archive<impl StoredKey>) -> Result<Self> {
        let path = archive.new_scratch_file();
        Ok(Self { file: create(&path)?, path, len: 0 })
    }

    fn record(key: &impl StoredKey) -> Vec<u8> {
        let bytes = key.to_bytes();
        [&(bytes.as_ref().len() as u32).to_le_bytes(), bytes.as_ref()].concat()
    }

    fn append(&mut self, key: &impl StoredKey) -> Result<()> {
        let record = Self::record(key);
        attempt("write", &self.path, |_| write_at(&self.file, &record, self.len))?;
        self.len += record.len() as u64;
        Ok(())
    }

    fn has_at(&self, offset: u64, key: &impl StoredKey) -> Result<bool> {
        let record = Self::record(key);
        let mut stored =
            alloc::vec![0; self.len.saturating_sub(offset).min(record.len() as u64) as usize];
        attempt("read", &self.path, |_| read_at(&self.file, &mut stored, offset))?;
        Ok(stored == record)
    }
}

fn create(path: &Path) -> Result<File> {
    change("create", path, |path| {
        File::options().read(true).write(true).create(true).truncate(true).open(path)
    })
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
