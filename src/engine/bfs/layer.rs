//! The states at one depth, kept whole or, if the visited set has a codec, compressed by the block.

use alloc::boxed::Box;
use core::hash::Hash;
use core::mem::take;

use crate::engine::question::Meter;
use crate::error::Result;
use crate::store::{Blocks, Budget, List, owned_bytes};
use crate::visited::LayerCodec;

/// Enough states for a block to compress well, and few enough to hold whole unless they own much.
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
    blocks: List<(List<u8>, usize)>,
    len: usize,
}

impl<T> Layer<T> {
    #[inline(always)]
    pub(super) fn new(codec: Option<LayerCodec<T>>, budget: &Budget) -> Self {
        let boxed = |codec| Box::new(CompressedBlocks { codec, blocks: List::new(budget), len: 0 });
        Self { compressed: codec.map(boxed), whole: Blocks::new(budget) }
    }

    /// The states that were pushed, even if their blocks have been freed since.
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.compressed.as_ref().map_or(0, |it| it.len) + self.whole.len()
    }

    #[inline(always)]
    pub(super) fn push(&mut self, state: T) -> Result<()>
    where
        T: Hash,
    {
        if self.whole.is_full() {
            self.make_room()?;
        }
        self.whole.push_in_room(state, owned_bytes)
    }

    /// Pushes what `state_of` makes of each item. The states must own no memory.
    #[inline(always)]
    pub(super) fn extend<I>(&mut self, mut items: &[I], state_of: impl Fn(&I) -> T) -> Result<()> {
        while !items.is_empty() {
            if self.whole.is_full() {
                self.make_room()?;
            }
            let (fitting, rest) = items.split_at(items.len().min(self.whole.room()));
            self.whole.last_block().extend(fitting.iter().map(&state_of));
            items = rest;
        }
        Ok(())
    }

    #[cold]
    #[inline(never)]
    fn make_room(&mut self) -> Result<()> {
        if self.whole.len() >= COMPRESSED_LEN || self.whole.is_heavy() {
            self.compress()?;
        }
        self.whole.make_room()
    }

    /// Compresses the whole blocks, if there is a codec.
    #[inline(never)]
    fn compress(&mut self) -> Result<()> {
        let Some(compressed) = &mut self.compressed else { return Ok(()) };
        for states in (0..self.whole.block_count()).map(|index| self.whole.block(index)) {
            let bytes = (compressed.codec.compress)(states, self.whole.budget())?;
            compressed.blocks.push((bytes, states.len()))?;
        }
        compressed.len += self.whole.len();
        self.whole.clear();
        Ok(())
    }

    #[inline(always)]
    fn compressed_blocks(&self) -> &[(List<u8>, usize)] {
        self.compressed.as_ref().map_or(&[], |it| &it.blocks)
    }

    #[inline(always)]
    pub(super) fn block_count(&self) -> usize {
        self.compressed_blocks().len() + self.whole.block_count()
    }

    /// The states of a block, which may be none. They are decompressed into `buffer` if need be.
    #[inline(always)]
    pub(super) fn read<'a>(&'a self, index: usize, buffer: &'a mut List<T>) -> Result<&'a [T]> {
        let Some(compressed) = &self.compressed else { return Ok(self.whole.block(index)) };
        if let Some((bytes, len)) = compressed.blocks.get(index) {
            buffer.enlist(self.whole.budget());
            (compressed.codec.decompress)(bytes, *len, buffer)?;
        }
        Ok(self.read_again(index, buffer))
    }

    /// The block that was last [`read`](Self::read) with this buffer.
    pub(super) fn read_again<'a>(&'a self, index: usize, buffer: &'a [T]) -> &'a [T] {
        let whole = index.checked_sub(self.compressed_blocks().len());
        whole.map_or(buffer, |index| self.whole.block(index))
    }

    /// Frees a block that will not be read again.
    #[inline(never)]
    pub(super) fn discard(&mut self, index: usize) {
        match self.compressed.as_mut().and_then(|it| it.blocks.get_mut(index)) {
            Some((bytes, _)) => drop(take(bytes)),
            None => self.whole.discard(index - self.compressed_blocks().len()),
        }
    }

    #[inline(always)]
    pub(super) fn clear(&mut self) {
        if let Some(compressed) = &mut self.compressed {
            compressed.len = 0;
            compressed.blocks.clear();
        }
        self.whole.clear();
    }

    /// Calls `visit` with the states of each block.
    pub(super) fn each_block(&self, visit: &mut dyn FnMut(&[T]) -> Result<()>) -> Result<()> {
        let mut buffer = List::default();
        (0..self.block_count()).try_for_each(|index| visit(self.read(index, &mut buffer)?))
    }

    /// Moves the states to the end of `all`. They still count in [`len`](Self::len).
    pub(super) fn move_into(&mut self, all: &mut List<T>, meter: &mut Meter) -> Result<()>
    where
        T: Hash,
    {
        let mut buffer = List::default();
        let mut move_block = |block: &mut List<T>| {
            meter.tick()?;
            block.pass_on().try_for_each(|state| all.push_owning(state, owned_bytes))
        };
        for index in 0..self.compressed_blocks().len() {
            self.read(index, &mut buffer)?;
            move_block(&mut buffer)?;
        }
        self.whole.drain_blocks(move_block)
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
    pub(super) fn append(&mut self, other: &mut Self) -> Result<()> {
        self.compress()?;
        if let (Some(ours), Some(theirs)) = (&mut self.compressed, &mut other.compressed) {
            ours.blocks.reserve(theirs.blocks.len())?;
            ours.blocks.append(&mut theirs.blocks);
            ours.len += take(&mut theirs.len);
        }
        self.whole.append(&mut other.whole)
    }

    /// Divides the layer into units of at most `most` states, or of one compressed block.
    pub(super) fn units(&self, most: usize) -> Result<List<Unit>> {
        let (mut units, mut offset) = (List::default(), 0);
        let compressed = self.compressed_blocks().iter().map(|&(_, len)| (len, usize::MAX));
        let whole = (0..self.whole.block_count()).map(|n| (self.whole.block(n).len(), most));
        for (block, (len, step)) in compressed.chain(whole).enumerate() {
            for start in (0..len).step_by(step) {
                let range = start..len.min(start.saturating_add(step));
                units.push(Unit { block, range, offset: offset + start as u64 })?;
            }
            offset += len as u64;
        }
        Ok(units)
    }

    /// The blocks that one thread would free as it went.
    pub(super) fn sealed_blocks(&mut self) -> &mut [List<T>] {
        self.whole.sealed_blocks()
    }
}
