//! The states at one depth, kept whole or, if the visited set has a codec, compressed by the block.

use alloc::vec::Vec;

use crate::engine::support::meter::Meter;
use crate::error::Result;
use crate::store::{Blocks, Budget};
use crate::visited::LayerCodec;

/// Enough states for a block to compress well, and few enough to hold whole.
const COMPRESSED_LEN: usize = 256;

/// A list of blocks: the compressed ones, and then the whole ones.
pub(super) struct Layer<T> {
    compressed: Vec<CompressedBlock>,
    whole: Blocks<T>,
    codec: Option<LayerCodec<T>>,
    compressed_len: usize,
}

struct CompressedBlock {
    bytes: Vec<u8>,
    len: usize,
}

impl<T> Layer<T> {
    #[inline]
    pub(super) fn new(codec: Option<LayerCodec<T>>) -> Self {
        Self { compressed: Vec::new(), whole: Blocks::default(), codec, compressed_len: 0 }
    }

    /// The states that were pushed, even if their blocks have been freed since.
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.compressed_len + self.whole.len()
    }

    /// Whether [`make_room`](Self::make_room) must come before the next push.
    #[inline(always)]
    pub(super) fn is_full(&self) -> bool {
        self.whole.is_full()
    }

    pub(super) fn make_room(&mut self, budget: &mut Budget) -> Result<()> {
        if self.whole.len() >= COMPRESSED_LEN {
            self.compress(budget)?;
        }
        self.whole.make_room(budget)
    }

    #[inline(always)]
    pub(super) fn push(&mut self, state: T) {
        self.whole.push(state);
    }

    /// Compresses the whole blocks, if there is a codec.
    fn compress(&mut self, budget: &mut Budget) -> Result<()> {
        let Some(codec) = self.codec else { return Ok(()) };
        for index in 0..self.whole.block_count() {
            let states = self.whole.block(index);
            let bytes = (codec.compress)(states, budget)?;
            budget.push(&mut self.compressed, CompressedBlock { bytes, len: states.len() })?;
        }
        self.compressed_len += self.whole.len();
        self.whole.clear(budget);
        Ok(())
    }

    #[inline]
    pub(super) fn block_count(&self) -> usize {
        self.compressed.len() + self.whole.block_count()
    }

    /// The states of a block, which may be none. They are decompressed into `buffer` if need be.
    #[inline(always)]
    pub(super) fn read<'a>(&'a self, index: usize, buffer: &'a mut Vec<T>) -> Result<&'a [T]> {
        if let (Some(block), Some(codec)) = (self.compressed.get(index), self.codec) {
            (codec.decompress)(&block.bytes, block.len, buffer)?;
        }
        Ok(self.read_again(index, buffer))
    }

    /// The block that was last [`read`](Self::read) with this buffer.
    #[inline(always)]
    pub(super) fn read_again<'a>(&'a self, index: usize, buffer: &'a [T]) -> &'a [T] {
        index.checked_sub(self.compressed.len()).map_or(buffer, |index| self.whole.block(index))
    }

    /// Frees a block that will not be read again.
    #[inline]
    pub(super) fn discard(&mut self, index: usize, budget: &mut Budget) {
        match index.checked_sub(self.compressed.len()) {
            Some(index) => self.whole.discard(index, budget),
            None => budget.free(core::mem::take(&mut self.compressed[index].bytes)),
        }
    }

    #[inline]
    pub(super) fn clear(&mut self, budget: &mut Budget) {
        while let Some(block) = self.compressed.pop() {
            budget.free(block.bytes);
        }
        self.whole.clear(budget);
        self.compressed_len = 0;
    }

    /// Calls `visit` with the states of each block.
    pub(super) fn each_block(&self, visit: &mut dyn FnMut(&[T]) -> Result<()>) -> Result<()> {
        let mut buffer = Vec::new();
        (0..self.block_count()).try_for_each(|index| visit(self.read(index, &mut buffer)?))
    }

    /// Moves the states to the end of `all`, which must have room.
    pub(super) fn move_into(&mut self, all: &mut Vec<T>, meter: &mut Meter) -> Result<()> {
        let mut buffer = Vec::new();
        for index in 0..self.compressed.len() {
            meter.poll()?;
            self.read(index, &mut buffer)?;
            buffer.drain(..).try_for_each(|state| meter.budget.push(all, state))?;
        }
        self.whole.move_into(all);
        Ok(())
    }
}

/// Some states of one block, for one thread to work on.
#[cfg(feature = "parallel")]
pub(super) struct Unit {
    pub(super) block: usize,
    pub(super) range: core::ops::Range<usize>,
    /// The number of states in the layer before these.
    pub(super) offset: u64,
}

#[cfg(feature = "parallel")]
impl<T> Layer<T> {
    /// Moves the blocks of `other` to the end, touching at most one block of states.
    pub(super) fn append(&mut self, other: &mut Self, budget: &mut Budget) -> Result<()> {
        self.compress(budget)?;
        budget.reserve(&mut self.compressed, other.compressed.len())?;
        self.compressed.append(&mut other.compressed);
        self.compressed_len += core::mem::take(&mut other.compressed_len);
        self.whole.append(core::mem::take(&mut other.whole), budget)
    }

    /// Divides the layer into units of at most `most` states, or of one compressed block.
    pub(super) fn units(&self, most: usize) -> Result<Vec<Unit>> {
        let (mut units, mut offset, budget) = (Vec::new(), 0, &mut Budget::default());
        let compressed = self.compressed.iter().map(|block| (block.len, usize::MAX));
        let whole = (0..self.whole.block_count()).map(|n| (self.whole.block(n).len(), most));
        for (block, (len, step)) in compressed.chain(whole).enumerate() {
            for start in (0..len).step_by(step) {
                let range = start..len.min(start.saturating_add(step));
                budget.push(&mut units, Unit { block, range, offset: offset + start as u64 })?;
            }
            offset += len as u64;
        }
        Ok(units)
    }

    /// The blocks that one thread would free as it went.
    pub(super) fn sealed_blocks(&mut self) -> &mut [Vec<T>] {
        self.whole.sealed_blocks()
    }
}
