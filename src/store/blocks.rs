//! A list that grows without copying and can be freed as it is read.

use core::mem::take;

use super::{Budget, List};
use crate::error::Result;

const BLOCK_BYTES: usize = 32 << 10;

/// A list kept in blocks, so that it never holds much more than its items.
#[derive(Debug)]
pub(crate) struct Blocks<T> {
    sealed: List<List<T>>,
    sealed_len: usize,
    tail: List<T>,
}

/// A position in a [`Blocks`]. The default is its beginning.
#[cfg(feature = "cluster")]
#[derive(Clone, Copy, Default)]
pub(crate) struct BlockPosition {
    block: usize,
    offset: usize,
}

impl<T> Blocks<T> {
    pub(crate) fn new(budget: &Budget) -> Self {
        Self { sealed: List::default(), sealed_len: 0, tail: List::new(budget) }
    }

    pub(crate) fn budget(&self) -> &Budget {
        self.tail.budget()
    }

    /// The items that were pushed, even if their blocks have been freed since.
    pub(crate) fn len(&self) -> usize {
        self.sealed_len + self.tail.len()
    }

    /// Whether the next push must allocate.
    #[inline(always)]
    pub(crate) fn is_full(&self) -> bool {
        self.tail.len() == self.tail.capacity()
    }

    /// How many more items fit without allocating.
    #[inline(always)]
    pub(crate) fn room(&self) -> usize {
        self.tail.capacity() - self.tail.len()
    }

    /// Whether the last block [is heavy](List::is_heavy).
    pub(crate) fn is_heavy(&self) -> bool {
        self.tail.is_heavy()
    }

    /// Pushes an item that holds no state.
    #[inline(always)]
    pub(crate) fn push(&mut self, item: T) -> Result<()> {
        self.push_owning(item, |_| 0)
    }

    /// See [`List::push_owning`].
    #[inline(always)]
    pub(crate) fn push_owning(&mut self, item: T, owned: impl Fn(&T) -> usize) -> Result<()> {
        if self.is_full() {
            self.make_room()?;
        }
        self.push_in_room(item, owned)
    }

    /// See [`List::push_in_room`].
    #[inline(always)]
    pub(crate) fn push_in_room(&mut self, item: T, owned: impl Fn(&T) -> usize) -> Result<()> {
        self.tail.push_in_room(item, owned)
    }

    /// For adding many items that own no memory, as far as there is [`room`](Self::room).
    #[inline(always)]
    pub(crate) fn last_block(&mut self) -> &mut List<T> {
        &mut self.tail
    }

    #[inline(never)]
    pub(crate) fn make_room(&mut self) -> Result<()> {
        if !self.is_full() {
            return Ok(());
        }
        let len = self.tail.len();
        if len * size_of::<T>() >= BLOCK_BYTES {
            self.seal()?;
        }
        self.tail.reserve_exact(len.max(256 / size_of::<T>().max(1)).max(2))
    }

    fn seal(&mut self) -> Result<()> {
        // Most searches never get here, and are spared another handle on the budget.
        self.sealed.charge_to(self.tail.budget());
        self.sealed.reserve(1)?;
        self.sealed_len += self.tail.len();
        self.sealed.push(self.tail.take())
    }

    /// Moves the blocks of `other` to the end, touching no item.
    #[cfg(feature = "parallel")]
    pub(crate) fn append(&mut self, other: &mut Self) -> Result<()> {
        self.seal()?;
        self.sealed.reserve(other.sealed.len())?;
        self.sealed.append(&mut other.sealed);
        self.sealed_len += take(&mut other.sealed_len);
        self.tail = other.tail.take();
        Ok(())
    }

    pub(crate) fn block_count(&self) -> usize {
        self.sealed.len() + 1
    }

    /// A block, which may be empty.
    pub(crate) fn block(&self, index: usize) -> &[T] {
        self.sealed.get(index).unwrap_or(&self.tail)
    }

    /// Lets `empty` move the items out of each block. They still count in [`len`](Self::len).
    pub(crate) fn drain_blocks(
        &mut self,
        mut empty: impl FnMut(&mut List<T>) -> Result<()>,
    ) -> Result<()> {
        self.sealed_len = self.len();
        self.sealed.iter_mut().try_for_each(|block| empty(&mut take(block)))?;
        empty(&mut self.tail)
    }

    /// All blocks but the last. Items taken from them still count in [`len`](Self::len).
    #[cfg(feature = "parallel")]
    pub(crate) fn sealed_blocks(&mut self) -> &mut [List<T>] {
        &mut self.sealed
    }

    /// The item at `place`, which moves on. Items pushed after a `None` will still be read.
    #[cfg(feature = "cluster")]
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

    /// Frees a block that will not be read again. The last is kept for reuse.
    pub(crate) fn discard(&mut self, index: usize) {
        self.sealed.get_mut(index).map(take);
    }

    pub(crate) fn clear(&mut self) {
        if !self.sealed.is_empty() {
            self.sealed = List::default();
        }
        self.tail.clear();
        self.sealed_len = 0;
    }
}
