//! The one small file that says what a stored search consists of. See docs/disk-format.md.

use alloc::vec::Vec;
use std::path::Path;

use super::directory::damaged;
use crate::error::{Error, ErrorKind, Result};

const MAGIC: &[u8; 8] = b"SSS-BFS\n";
const NEWEST_VERSION: u32 = 3;

/// The file that holds every layer in turn.
pub(super) const LOG: u64 = 0;

/// A part of a key file whose keys ascend.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct SortedRun {
    pub(super) file: u64,
    pub(super) start: u64,
    pub(super) end: u64,
    pub(super) keys: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Manifest {
    /// How keys are laid out: 1 for packed keys, and 2 for serialized states.
    pub(super) key_format: u32,
    pub(super) id: u64,
    pub(super) signature: u64,
    /// The most that the keys of any frame take.
    pub(super) frame_places: u64,
    /// The bytes of the log that count. Any more are from a layer that was never finished.
    pub(super) log_bytes: u64,
    /// Whether the last layer is known to have no new successors.
    pub(super) finished: bool,
    /// Between them they hold every key in the log once, the oldest first.
    pub(super) runs: Vec<SortedRun>,
    /// Keys from all depths, each with the digest of its moves. For serialized states it is the depth of a
    /// layer in place of its last key.
    pub(super) samples: Vec<(u128, u64)>,
    /// How many serialized keys there were when they were last shown to stand for different states.
    pub(super) audited: u64,
    /// The [sum](crate::engine::large::keys::MoveSum) of the moves of every layer but an unexpanded last one.
    /// Versions 1 and 2 have none.
    pub(super) move_sum: Option<u64>,
}

impl Manifest {
    /// Takes note of the moves of states that have been expanded.
    pub(super) fn add_moves(&mut self, sum: u64) {
        self.move_sum = self.move_sum.map(|total| total.wrapping_add(sum));
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let (runs, samples) = (self.runs.len() as u64, self.samples.len() as u64);
        let head = [
            self.id,
            self.signature,
            self.frame_places,
            self.log_bytes,
            self.finished.into(),
            runs,
            samples,
        ];
        let runs = self.runs.iter().flat_map(|run| [run.file, run.start, run.end, run.keys]);
        let samples =
            self.samples.iter().flat_map(|&(key, moves)| [key as u64, (key >> 64) as u64, moves]);

        let (version, tail): (u32, &[u64]) = match self.move_sum {
            Some(sum) => (3, &[self.audited, self.key_format.into(), sum]),
            None if self.key_format == 2 => (2, &[self.audited]),
            None => (1, &[]),
        };
        let mut bytes = [&MAGIC[..], &version.to_le_bytes()].concat();
        let words = head.into_iter().chain(runs).chain(samples).chain(tail.iter().copied());
        bytes.extend(words.flat_map(u64::to_le_bytes));
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    pub(super) fn parse(bytes: &[u8], path: &Path) -> Result<Self> {
        let (version, _) = bytes
            .strip_prefix(MAGIC)
            .and_then(<[u8]>::split_first_chunk)
            .ok_or_else(|| damaged(path, "it does not begin as a manifest does"))?;
        let version = u32::from_le_bytes(*version);
        if version > NEWEST_VERSION {
            return Err(Error::new(
                ErrorKind::Io,
                format_args!(
                    "{} has format version {version}, which is newer than this library's {NEWEST_VERSION}; upgrade state-space-search",
                    path.display()
                ),
            ));
        }
        let body = bytes
            .split_last_chunk()
            .filter(|(body, sum)| crc32fast::hash(body).to_le_bytes() == **sum);
        let body = body.ok_or_else(|| damaged(path, "its checksum is wrong"))?.0;
        let words = body.get(MAGIC.len() + 4..).filter(|_| version > 0);
        words
            .and_then(|words| Self::from_words(version, words))
            .ok_or_else(|| damaged(path, "its fields make no sense"))
    }

    fn from_words(version: u32, bytes: &[u8]) -> Option<Self> {
        let mut words: Vec<u64> =
            bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
        let move_sum = if version >= 3 { Some(words.pop()?) } else { None };
        let key_format = if version >= 3 { words.pop()?.try_into().ok()? } else { version };
        let audited = if version >= 2 { words.pop()? } else { 0 };
        let (&[id, signature, frame_places, log_bytes, finished, runs, sample_count], rest) =
            words.split_first_chunk()?;
        let (runs, samples) = rest.split_at_checked(usize::try_from(runs).ok()?.checked_mul(4)?)?;
        let runs = runs.as_chunks().0.iter().map(|&[file, start, end, keys]| SortedRun {
            file,
            start,
            end,
            keys,
        });
        let samples = samples.as_chunks().0.iter();
        let samples =
            samples.map(|&[low, high, moves]| (u128::from(high) << 64 | u128::from(low), moves));
        let (runs, samples): (Vec<_>, Vec<_>) = (runs.collect(), samples.collect());
        (samples.len() as u64 == sample_count).then_some(Self {
            key_format,
            id,
            signature,
            frame_places,
            log_bytes,
            finished: finished != 0,
            runs,
            samples,
            audited,
            move_sum,
        })
    }
}
