//! The states at one depth, kept whole or, if the visited set has a codec, compressed by the block.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::mem::take;

use crate::engine::support::meter::Meter;
use crate::error::Result;
use crate::store::{Blocks, Budget};
use crate::visited::LayerCodec;

/// Enough states for a block to compress well, and few enough to hold whole.
const COMPRESSED_LEN: usize = 256;

/// A list of blocks: the compressed ones, and then the whole ones.
pub(super) struct Layer<T> {
    /// Boxed, since a narrow search spends much of its time swapping layers.
    compressed: Option<Box<CompressedBlocks<T>>>,
    whole: Blocks<T>,
}

struct CompressedBlocks<T> {
    codec: LayerCodec<T>,
    /// The bytes of each, and its number of states.
    blocks: Vec<(Vec<u8>, usize)>,
    len: usize,
}

impl<T> Layer<T> {
    #[inline(always)]
    pub(super) fn new(codec: Option<LayerCodec<T>>) -> Self {
        let boxed = |codec| Box::new(CompressedBlocks { codec, blocks: Vec::new(), len: 0 });
        Self { compressed: codec.map(boxed), whole: Blocks::default() }
    }

    /// The states that were pushed, even if their blocks have been freed since.
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.compressed.as_ref().map_or(0, |it| it.len) + self.whole.len()
    }

    /// Whether [`make_room`](Self::make_room) must come before the next push.
    #[inline(always)]
    pub(super) fn is_full(&self) -> bool {
        self.whole.is_full()
    }

    #[inline]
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
        let Some(compressed) = &mut self.compressed else { return Ok(()) };
        for index in 0..self.whole.block_count() {
            let states = self.whole.block(index);
            let bytes = (compressed.codec.compress)(states, budget)?;
            budget.push(&mut compressed.blocks, (bytes, states.len()))?;
        }
        compressed.len += self.whole.len();
        self.whole.clear(budget);
        Ok(())
    }

    #[inline(always)]
    fn compressed_blocks(&self) -> &[(Vec<u8>, usize)] {
        self.compressed.as_ref().map_or(&[], |it| &it.blocks)
    }

    #[inline(always)]
    pub(super) fn block_count(&self) -> usize {
        self.compressed_blocks().len() + self.whole.block_count()
    }

    /// The states of a block, which may be none. They are decompressed into `buffer` if need be.
    #[inline(always)]
    pub(super) fn read<'a>(&'a self, index: usize, buffer: &'a mut Vec<T>) -> Result<&'a [T]> {
        let Some(compressed) = &self.compressed else { return Ok(self.whole.block(index)) };
        if let Some((bytes, len)) = compressed.blocks.get(index) {
            (compressed.codec.decompress)(bytes, *len, buffer)?;
        }
        Ok(self.read_again(index, buffer))
    }

    /// The block that was last [`read`](Self::read) with this buffer.
    #[inline]
    pub(super) fn read_again<'a>(&'a self, index: usize, buffer: &'a [T]) -> &'a [T] {
        let whole = index.checked_sub(self.compressed_blocks().len());
        whole.map_or(buffer, |index| self.whole.block(index))
    }

    /// Frees a block that will not be read again.
    #[inline(never)]
    pub(super) fn discard(&mut self, index: usize, budget: &mut Budget) {
        match self.compressed.as_mut().and_then(|it| it.blocks.get_mut(index)) {
            Some((bytes, _)) => budget.free(take(bytes)),
            None => self.whole.discard(index - self.compressed_blocks().len(), budget),
        }
    }

    #[inline(always)]
    pub(super) fn clear(&mut self, budget: &mut Budget) {
        if let Some(compressed) = &mut self.compressed {
            compressed.len = 0;
            free_blocks(&mut compressed.blocks, budget);
        }
        self.whole.clear(budget);
    }

    /// Calls `visit` with the states of each block.
    pub(super) fn each_block(&self, visit: &mut dyn FnMut(&[T]) -> Result<()>) -> Result<()> {
        let mut buffer = Vec::new();
        (0..self.block_count()).try_for_each(|index| visit(self.read(index, &mut buffer)?))
    }

    /// Moves the states to the end of `all`, which must have room.
    pub(super) fn move_into(&mut self, all: &mut Vec<T>, meter: &mut Meter) -> Result<()> {
        let mut buffer = Vec::new();
        for index in 0..self.compressed_blocks().len() {
            meter.poll()?;
            self.read(index, &mut buffer)?;
            buffer.drain(..).try_for_each(|state| meter.budget.push(all, state))?;
        }
        self.whole.move_into(all);
        Ok(())
    }
}

fn free_blocks(blocks: &mut Vec<(Vec<u8>, usize)>, budget: &mut Budget) {
    blocks.drain(..).for_each(|(bytes, _)| budget.free(bytes));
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
        if let (Some(ours), Some(theirs)) = (&mut self.compressed, &mut other.compressed) {
            budget.reserve(&mut ours.blocks, theirs.blocks.len())?;
            ours.blocks.append(&mut theirs.blocks);
            ours.len += take(&mut theirs.len);
        }
        self.whole.append(take(&mut other.whole), budget)
    }

    /// Divides the layer into units of at most `most` states, or of one compressed block.
    pub(super) fn units(&self, most: usize) -> Result<Vec<Unit>> {
        let (mut units, mut offset, budget) = (Vec::new(), 0, &mut Budget::default());
        let compressed = self.compressed_blocks().iter().map(|&(_, len)| (len, usize::MAX));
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
