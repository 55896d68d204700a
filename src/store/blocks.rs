//! A list that grows without copying and can be freed as it is read.

use alloc::vec::Vec;
use core::mem;

use super::Budget;
use crate::error::Result;

const BLOCK_BYTES: usize = 32 << 10;

/// A list kept in blocks, so that it never holds much more than its items.
#[derive(Debug)]
pub(crate) struct Blocks<T> {
    sealed: Vec<Vec<T>>,
    sealed_len: usize,
    tail: Vec<T>,
}

/// A position in a [`Blocks`]. The default is its beginning.
#[cfg(feature = "cluster")]
#[derive(Clone, Copy, Default)]
pub(crate) struct BlockPosition {
    block: usize,
    offset: usize,
}

impl<T> Default for Blocks<T> {
    #[inline]
    fn default() -> Self {
        Self { sealed: Vec::new(), sealed_len: 0, tail: Vec::new() }
    }
}

impl<T> Blocks<T> {
    const FIRST: usize = if size_of::<T>() <= 16 { 16 } else { 2 };

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.sealed_len + self.tail.len()
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether [`make_room`](Self::make_room) must come before the next push.
    #[inline]
    pub(crate) fn is_full(&self) -> bool {
        self.tail.len() == self.tail.capacity()
    }

    #[inline(never)]
    pub(crate) fn make_room(&mut self, budget: &mut Budget) -> Result<()> {
        let len = self.tail.len();
        if !self.is_full() {
            return Ok(());
        }
        if len * size_of::<T>() >= BLOCK_BYTES {
            self.seal(budget)?;
        }
        budget.reserve_exact(&mut self.tail, len.max(Self::FIRST))
    }

    fn seal(&mut self, budget: &mut Budget) -> Result<()> {
        budget.reserve(&mut self.sealed, 1)?;
        self.sealed_len += self.tail.len();
        self.sealed.push(mem::take(&mut self.tail));
        Ok(())
    }

    #[inline]
    pub(crate) fn push(&mut self, item: T) {
        debug_assert!(!self.is_full());
        self.tail.push(item);
    }

    /// Moves the blocks of `other` to the end, touching no item.
    #[cfg(feature = "parallel")]
    pub(crate) fn append(&mut self, mut other: Self, budget: &mut Budget) -> Result<()> {
        self.seal(budget)?;
        budget.reserve(&mut self.sealed, other.sealed.len())?;
        self.sealed.append(&mut other.sealed);
        budget.free(other.sealed);
        self.sealed_len += other.sealed_len;
        self.tail = other.tail;
        Ok(())
    }

    #[inline]
    pub(crate) fn block_count(&self) -> usize {
        self.sealed.len() + 1
    }

    /// A block, which may be empty.
    #[inline]
    pub(crate) fn block(&self, index: usize) -> &[T] {
        self.sealed.get(index).unwrap_or(&self.tail)
    }

    /// The item at `place`, which moves on. Items pushed after a `None` will still be read.
    #[cfg(feature = "cluster")]
    #[inline]
    pub(crate) fn read(&self, place: &mut BlockPosition) -> Option<&T> {
        while place.offset == self.block(place.block).len() {
            if place.block == self.sealed.len() {
                return None;
            }
            *place = BlockPosition { block: place.block + 1, offset: 0 };
        }
        place.offset += 1;
        self.block(place.block).get(place.offset - 1)
    }

    /// Moves the items to the end of `all`. They still count in [`len`](Self::len).
    pub(crate) fn move_into(&mut self, all: &mut Vec<T>) {
        self.sealed_len = self.len();
        self.sealed.iter_mut().chain([&mut self.tail]).for_each(|block| all.append(block));
    }

    /// All blocks but the last. Items taken from them still count in [`len`](Self::len).
    #[cfg(feature = "parallel")]
    pub(crate) fn sealed_blocks(&mut self) -> &mut [Vec<T>] {
        &mut self.sealed
    }

    /// Frees a block that will not be read again. The last is kept for reuse.
    #[inline]
    pub(crate) fn discard(&mut self, index: usize, budget: &mut Budget) {
        if let Some(block) = self.sealed.get_mut(index) {
            budget.free(mem::take(block));
        }
    }

    #[inline]
    pub(crate) fn clear(&mut self, budget: &mut Budget) {
        if !self.sealed.is_empty() {
            self.free_sealed(budget);
        }
        self.tail.clear();
        self.sealed_len = 0;
    }

    pub(crate) fn free(mut self, budget: &mut Budget) {
        self.free_sealed(budget);
        budget.free(self.sealed);
        budget.free(self.tail);
    }

    #[inline(never)]
    fn free_sealed(&mut self, budget: &mut Budget) {
        self.sealed.drain(..).for_each(|block| budget.free(block));
    }
}
