//! Union and difference of sorted streams of keys.

use alloc::vec::Vec;

use super::frame::FrameReader;
use crate::engine::large::keys::{Format, FrameLayout, StoredKey};
use crate::error::{Error, Result};
use crate::store::Checkpoint;

/// A run, read from the front.
pub(super) struct RunCursor<K> {
    reader: FrameReader<K>,
    /// The keys of the decoded frame that have been used.
    used: usize,
    /// The least and greatest key of a frame that has been reached but not decoded.
    waiting: Option<(K, K)>,
}

impl<K: StoredKey> RunCursor<K> {
    pub(super) fn new(reader: FrameReader<K>) -> Self {
        Self { reader, used: 0, waiting: None }
    }

    /// The unused keys of the current frame, or else of the next. None means that the run has ended.
    fn front(&mut self) -> Result<&[K]> {
        if self.used == self.reader.keys.len() && self.reader.next_frame()? {
            self.used = 0;
        }
        Ok(&self.reader.keys[self.used..])
    }

    fn decode(&mut self) -> Result<()> {
        self.used = 0;
        self.reader.decode()
    }

    /// Removes from `keys` those that are in this run. They must be above those of earlier calls.
    /// A frame with no key in its range is not decoded, if its header gives that range.
    pub(super) fn remove_known(&mut self, keys: &mut Vec<K>, poll: Checkpoint) -> Result<()> {
        let (mut read, mut kept) = (0, 0);
        while let Some(key) = keys.get(read) {
            if let Some((first, last)) = &self.waiting {
                if key < first {
                    keys[kept] = key.clone();
                    (read, kept) = (read + 1, kept + 1);
                    continue;
                }
                if key <= last {
                    self.decode()?;
                }
                self.waiting = None;
            }
            let known = &self.reader.keys[..];
            let Some(last) = known.last().filter(|&last| key <= last).cloned() else {
                poll()?;
                let Some(header) = self.reader.next_header()? else { break };
                self.waiting = K::Format::range(&header.outline);
                if self.waiting.is_none() {
                    self.decode()?;
                }
                continue;
            };
            let mut at = self.used;
            while let Some(key) = keys.get(read).filter(|&key| *key <= last).cloned() {
                at = first_not_below(known, at, &key);
                let is_new = known[at] != key;
                keys[kept] = key;
                (read, kept) = (read + 1, kept + usize::from(is_new));
            }
            self.used = at;
        }
        keys.drain(kept..read);
        Ok(())
    }
}

/// The first index from `at` on whose key is not below `key`. There must be one.
#[inline(always)]
fn first_not_below<K: StoredKey>(known: &[K], mut at: usize, key: &K) -> usize {
    // The answer is mostly near, and counting finds it without a branch for each key.
    while let Some(window) = known[at..].first_chunk::<8>() {
        if window[7] >= *key {
            return at + window[..7].iter().filter(|&other| other < key).count();
        }
        at += 8;
    }
    at + known[at..].partition_point(|other| other < key)
}

/// Calls `visit` with the union of `streams` and `sorted`, in ascending chunks. No more than a frame
/// goes into a chunk from each.
pub(super) fn union<K: StoredKey, E: From<Error>>(
    mut streams: Vec<RunCursor<K>>,
    mut sorted: &[K],
    layout: FrameLayout,
    mut visit: impl FnMut(&mut Vec<K>) -> Result<(), E>,
) -> Result<(), E> {
    let mut chunk = Vec::with_capacity((streams.len() + 1) * layout.keys());
    loop {
        // Every key up to the least of the fronts' last keys is at hand.
        let front = &sorted[..sorted.len().min(layout.keys())];
        let mut bound = front.last().cloned();
        for stream in streams.iter_mut() {
            bound = bound.into_iter().chain(stream.front()?.last().cloned()).min();
        }
        let Some(bound) = bound else { return Ok(()) };

        chunk.clear();
        let mut take_from = |front: &[K]| {
            let count = front.partition_point(|key| *key <= bound);
            chunk.extend_from_slice(&front[..count]);
            count
        };
        sorted = &sorted[take_from(front)..];
        for stream in streams.iter_mut() {
            stream.used += take_from(stream.front()?);
        }
        // The stable sort notices the runs, and merges them.
        chunk.sort();
        chunk.dedup();
        visit(&mut chunk)?;
    }
}
