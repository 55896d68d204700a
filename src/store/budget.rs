//! The memory account behind `Limits::memory_bytes`.

use alloc::collections::BinaryHeap;
#[cfg(any(feature = "parallel", feature = "cluster"))]
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::mem::needs_drop;
#[cfg(any(feature = "parallel", feature = "cluster"))]
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::system;
use crate::error::{Error, ErrorKind, Result};

/// A table of up to this many bytes keeps its storage when it is cleared.
pub(super) const KEPT_BYTES: usize = 4 << 10;

/// The most heap memory that one state or action is supposed to own, with its copies.
const HEAP_BYTES_A_VALUE: usize = 2 << 20;

/// The amounts of free memory that are looked for in turn. With less than the last, a search stops.
const HEADROOMS: [usize; 4] = [1 << 30, 256 << 20, 64 << 20, 16 << 20];

/// What is left of a limit beside these bytes. No limit stays no limit.
#[inline]
pub(crate) fn left_of(limit: usize, bytes: usize) -> usize {
    if limit == usize::MAX { limit } else { limit.saturating_sub(bytes) }
}

/// Bytes held against a limit. Containers claim before they allocate.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "parallel"), expect(unreachable_pub, reason = "`Share` names it"))]
pub struct Budget {
    pub(crate) limit: usize,
    held: usize,
    peak: usize,
    /// How many more values that own heap memory may be kept before looking for headroom again.
    safe_values: usize,
    /// Takes the place of `held` once threads share the account.
    #[cfg(any(feature = "parallel", feature = "cluster"))]
    shared: Option<Arc<AtomicUsize>>,
}

impl Default for Budget {
    #[inline]
    fn default() -> Self {
        Self::new(usize::MAX)
    }
}

impl Budget {
    #[inline]
    pub(crate) const fn new(limit: usize) -> Self {
        Self {
            limit,
            held: 0,
            peak: 0,
            safe_values: 32,
            #[cfg(any(feature = "parallel", feature = "cluster"))]
            shared: None,
        }
    }

    /// Another handle on this account, for another thread.
    #[cfg(any(feature = "parallel", feature = "cluster"))]
    pub(crate) fn share(&mut self) -> Self {
        self.shared.get_or_insert_with(|| Arc::new(self.held.into()));
        self.clone()
    }

    #[inline]
    pub(crate) fn held(&self) -> usize {
        #[cfg(any(feature = "parallel", feature = "cluster"))]
        if let Some(shared) = &self.shared {
            return shared.load(Relaxed);
        }
        self.held
    }

    #[inline]
    pub(crate) fn room(&self) -> usize {
        self.limit.saturating_sub(self.held())
    }

    /// The most that this handle has seen held.
    #[inline]
    pub(crate) fn peak(&self) -> usize {
        self.peak.max(self.held())
    }

    #[inline]
    pub(crate) fn claim(&mut self, bytes: usize) -> Result<()> {
        self.safe_values = self.safe_values.saturating_sub(bytes / HEAP_BYTES_A_VALUE);
        let limit = self.limit;
        let add = |held: usize| held.checked_add(bytes).filter(|&sum| sum <= limit);
        #[cfg(any(feature = "parallel", feature = "cluster"))]
        if let Some(shared) = &self.shared {
            let claimed = shared.fetch_update(Relaxed, Relaxed, add);
            return claimed.map(drop).map_err(|_| self.refusal(bytes));
        }
        self.held = add(self.held).ok_or_else(|| self.refusal(bytes))?;
        Ok(())
    }

    #[inline]
    pub(crate) fn release(&mut self, bytes: usize) {
        self.peak = self.peak();
        #[cfg(any(feature = "parallel", feature = "cluster"))]
        if let Some(shared) = &self.shared {
            shared.fetch_sub(bytes, Relaxed);
            return;
        }
        self.held -= bytes;
    }

    /// Releases storage that was held only while it was replaced, which the peak leaves out.
    pub(crate) fn retire(&mut self, bytes: usize) {
        let peak = self.peak;
        self.release(bytes);
        self.peak = peak;
    }

    /// Replaces `old` bytes with `new` ones, which must fit side by side while `allocate` runs.
    #[inline]
    pub(crate) fn replace<T>(
        &mut self,
        old: usize,
        new: usize,
        allocate: impl FnOnce() -> Option<T>,
    ) -> Result<T> {
        self.claim(new)?;
        let allocated = allocate();
        self.retire(if allocated.is_some() { old } else { new });
        allocated.ok_or_else(Error::out_of_memory)
    }

    /// Makes room in `vec` for `additional` more items, by a good stride if it must grow.
    #[inline]
    pub(crate) fn reserve<T>(&mut self, vec: &mut Vec<T>, additional: usize) -> Result<()> {
        if vec.capacity() - vec.len() >= additional {
            return Ok(());
        }
        self.grow(vec, additional)
    }

    /// Copying and first touching memory is much of a short search's time, so what is small beside
    /// both the cache and the limit grows in longer strides.
    pub(crate) fn growth_factor(&self, bytes: usize) -> usize {
        if bytes <= (256 << 10).min(self.limit / 1024) { 4 } else { 2 }
    }

    #[cold]
    #[inline(never)]
    fn grow<T>(&mut self, vec: &mut Vec<T>, additional: usize) -> Result<()> {
        let capacity = self.next_capacity(vec.capacity(), size_of::<T>());
        self.reserve_exact(vec, additional.max(capacity - vec.len()))
    }

    /// A list starts with about 256 bytes. A large one grows by a half, since the system moves its pages
    /// without copying, and unused room counts towards the limit.
    fn next_capacity(&self, capacity: usize, item_bytes: usize) -> usize {
        let (bytes, least) = (capacity * item_bytes, (256 / item_bytes.max(1)).clamp(1, 32));
        let grown = if bytes >= 8 << 20 {
            capacity + capacity / 2
        } else {
            capacity * self.growth_factor(bytes)
        };
        grown.max(least)
    }

    #[inline(never)]
    pub(crate) fn reserve_exact<T>(&mut self, vec: &mut Vec<T>, additional: usize) -> Result<()> {
        let (old, capacity) = (bytes_of(vec), vec.len().saturating_add(additional));
        if capacity <= vec.capacity() {
            return Ok(());
        }
        let new = capacity.saturating_mul(size_of::<T>());
        self.claim(new)?;
        let block = vec.try_reserve_exact(additional).ok().map(|()| vec.as_mut_ptr().cast());
        self.settle(old, new, block)
    }

    /// Ends a reallocation from `old` bytes to `new` ones, which gave this block.
    fn settle(&mut self, old: usize, new: usize, block: Option<*mut u8>) -> Result<()> {
        self.retire(if block.is_some() { old } else { new });
        system::advise_huge_pages(block.ok_or_else(Error::out_of_memory)?, new);
        Ok(())
    }

    /// The item stays out of the slow call. Passed to it, it would be built on the stack field by
    /// field and read back whole, which stalls the processor.
    #[inline(always)]
    pub(crate) fn push<T>(&mut self, vec: &mut Vec<T>, item: T) -> Result<()> {
        if vec.len() == vec.capacity() {
            self.grow(vec, 1)?;
        }
        self.note_kept::<T>()?;
        vec.push(item);
        Ok(())
    }

    #[inline(never)]
    pub(crate) fn push_on_heap<T: Ord>(&mut self, heap: &mut BinaryHeap<T>, item: T) -> Result<()> {
        let (len, size) = (heap.len(), size_of::<T>());
        if len == heap.capacity() {
            let more = len.max(32);
            self.replace(len * size, (len + more) * size, || heap.try_reserve_exact(more).ok())?;
        }
        self.note_kept::<T>()?;
        heap.push(item);
        Ok(())
    }

    /// To be called for each value that a search keeps. A user's code aborts if it allocates when no
    /// memory is left, so values that own heap memory are kept only while plenty is.
    #[inline(always)]
    pub(crate) fn note_kept<T>(&mut self) -> Result<()> {
        if needs_drop::<T>() {
            if self.safe_values == 0 {
                self.find_headroom()?;
            }
            self.safe_values -= 1;
        }
        Ok(())
    }

    /// How many values a buffer can take without a call of [`note_kept`](Self::note_kept) for each.
    pub(crate) fn safe_to_keep<T>(&mut self) -> Result<usize> {
        if needs_drop::<T>() {
            self.find_headroom().map(|()| self.safe_values)
        } else {
            Ok(usize::MAX)
        }
    }

    #[cold]
    fn find_headroom(&mut self) -> Result<()> {
        let headroom = HEADROOMS.into_iter().find(|&bytes| system::has_headroom(bytes));
        self.safe_values = headroom.ok_or_else(Error::out_of_memory)? / HEAP_BYTES_A_VALUE;
        Ok(())
    }

    /// `len` copies of `item`.
    pub(crate) fn filled<T: Clone>(&mut self, item: T, len: usize) -> Result<Vec<T>> {
        let mut vec = Vec::new();
        self.reserve_exact(&mut vec, len)?;
        vec.resize(len, item);
        Ok(vec)
    }

    /// Drops a vector that was charged to this account.
    #[inline]
    pub(crate) fn free<T>(&mut self, vec: Vec<T>) {
        self.release(bytes_of(&vec));
    }

    #[cold]
    fn refusal(&self, bytes: usize) -> Error {
        if self.limit == usize::MAX {
            return Error::out_of_memory();
        }
        Error::new(
            ErrorKind::MemoryLimit,
            format_args!(
                "the search needs {bytes} more bytes for its next step alone, but its memory limit leaves {}; \
                 raise `Limits::memory_bytes` or choose a smaller visited set",
                self.room()
            ),
        )
    }
}

#[inline]
pub(crate) fn bytes_of<T>(vec: &Vec<T>) -> usize {
    vec.capacity() * size_of::<T>()
}
