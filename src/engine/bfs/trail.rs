//! The record from which a path is rebuilt: two bytes a state, whatever the visited set.
//!
//! States are numbered in the order of their discovery, so the numbers of their parents never
//! decrease. An entry holds how far the parent has advanced, in 3 bits, and a 13-bit tag from the
//! state's hash. A longer advance takes extra entries. Reading backwards gives the tags along a
//! path, and replaying from the start picks the successor with each tag.

use alloc::vec::Vec;
use core::hash::Hash;

use smallvec::SmallVec;

use crate::engine::support::meter::Meter;
use crate::error::{Error, Result};
use crate::store::{Blocks, Budget, fixed_hash};

const TAG_BITS: u32 = 13;
const TAG_MASK: u16 = (1 << TAG_BITS) - 1;

/// In place of an advance: this entry is no state, and its tag bits hold the advance.
const SKIP: u16 = 7;

pub(super) type Tags = SmallVec<[u16; 32]>;

#[inline(always)]
pub(super) fn tag<T: Hash>(state: &T) -> u16 {
    (fixed_hash(state) >> (64 - TAG_BITS)) as u16
}

#[derive(Default)]
pub(super) struct Trail {
    /// Each thread writes a segment of its own for each layer.
    earlier: Vec<Segment>,
    last: Segment,
}

#[derive(Default)]
struct Segment {
    entries: Blocks<u16>,
    skips: usize,
    /// The parent of the last entry.
    parent: u64,
}

impl Trail {
    /// Whether a child of `parent` can be pushed as things are.
    #[inline(always)]
    pub(super) fn is_ready_for(&self, parent: u64) -> bool {
        parent - self.last.parent < u64::from(SKIP) && !self.last.entries.is_full()
    }

    /// Gets ready for a child of `parent` if that needs no memory.
    #[inline]
    pub(super) fn try_skip_to(&mut self, parent: u64) -> bool {
        let last = &mut self.last;
        while parent - last.parent >= u64::from(SKIP) && !last.entries.is_full() {
            let advance = (parent - last.parent).min(TAG_MASK.into());
            last.entries.push(SKIP << TAG_BITS | advance as u16);
            last.skips += 1;
            last.parent += advance;
        }
        !last.entries.is_full()
    }

    pub(super) fn prepare_for(&mut self, parent: u64, budget: &mut Budget) -> Result<()> {
        while !self.try_skip_to(parent) {
            self.last.entries.make_room(budget)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn push<T: Hash>(&mut self, parent: u64, state: &T) {
        let advance = (parent - self.last.parent) as u16;
        self.last.entries.push(advance << TAG_BITS | tag(state));
        self.last.parent = parent;
    }

    /// A trail for another thread, whose parents are numbered `parent` and up.
    #[cfg(feature = "parallel")]
    pub(super) fn starting_at(parent: u64) -> Self {
        Self { earlier: Vec::new(), last: Segment { parent, ..Segment::default() } }
    }

    /// Continues with a trail made by [`starting_at`](Self::starting_at).
    #[cfg(feature = "parallel")]
    pub(super) fn append(&mut self, other: Self, budget: &mut Budget) -> Result<()> {
        budget.push(&mut self.earlier, core::mem::replace(&mut self.last, other.last))
    }

    /// The tags of state number `wanted` and its ancestors, the start last.
    pub(super) fn tags_back_from(&self, mut wanted: u64, meter: &mut Meter) -> Result<Tags> {
        let states_in = |segment: &Segment| (segment.entries.len() - segment.skips) as u64;
        let mut number = states_in(&self.last) + self.earlier.iter().map(states_in).sum::<u64>();
        let mut tags = Tags::new();
        for segment in [&self.last].into_iter().chain(self.earlier.iter().rev()) {
            let mut parent = segment.parent;
            for block in (0..segment.entries.block_count()).rev() {
                meter.poll()?;
                for &entry in segment.entries.block(block).iter().rev() {
                    let (advance, tag) = (entry >> TAG_BITS, entry & TAG_MASK);
                    if advance == SKIP {
                        parent -= u64::from(tag);
                        continue;
                    }
                    if number == wanted {
                        if tags.len() == tags.capacity() {
                            tags.try_reserve(1).map_err(|_| Error::out_of_memory())?;
                        }
                        tags.push(tag);
                        wanted = parent;
                    }
                    parent -= u64::from(advance);
                    number -= 1;
                }
            }
        }
        Ok(tags)
    }
}
