//! The memory ledger behind `Limits::memory_bytes`.
//!
//! All the containers of a question, its visited set's and its threads' included, share one ledger. Each
//! holds a [`Charge`] on it, which changes only when the container grows and ends when it is dropped.

use alloc::collections::{BinaryHeap, TryReserveError};
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::{headroom, system};
use crate::error::{Error, ErrorKind, Result};

/// The memory of one question.
#[derive(Clone, Debug, Default)]
pub(crate) struct Budget(
    /// `None` counts nothing and has no limit.
    Option<Arc<Ledger>>,
);

#[derive(Debug, Default)]
struct Ledger {
    limit: AtomicUsize,
    held: AtomicUsize,
    peak: AtomicUsize,
    /// Whether several threads use it at once. If not, it spares them the cost of atomic updates.
    is_shared: AtomicBool,
}

impl Budget {
    pub(crate) const UNCOUNTED: &Self = &Self(None);

    /// `usize::MAX` is no limit.
    #[inline]
    pub(crate) fn new(limit: usize) -> Self {
        Self(Some(Arc::new(Ledger { limit: limit.into(), ..Ledger::default() })))
    }

    /// A handle for another thread.
    #[cfg(any(feature = "parallel", feature = "cluster"))]
    pub(crate) fn share(&self) -> Self {
        self.0.iter().for_each(|ledger| ledger.is_shared.store(true, Relaxed));
        self.clone()
    }

    #[inline]
    pub(crate) fn limit(&self) -> usize {
        self.0.as_ref().map_or(usize::MAX, |ledger| ledger.limit.load(Relaxed))
    }

    #[inline]
    pub(crate) fn set_limit(&self, limit: usize) {
        self.0.iter().for_each(|ledger| ledger.limit.store(limit, Relaxed));
    }

    #[inline]
    pub(crate) fn held(&self) -> usize {
        self.0.as_ref().map_or(0, |ledger| ledger.held.load(Relaxed))
    }

    #[inline]
    pub(crate) fn room(&self) -> usize {
        self.limit().saturating_sub(self.held())
    }

    /// The most held, leaving out old storage that was held only while it was replaced.
    #[inline]
    pub(crate) fn peak(&self) -> usize {
        self.0.as_ref().map_or(0, |ledger| ledger.peak.load(Relaxed))
    }

    #[inline]
    pub(crate) fn set_peak(&self, bytes: usize) {
        self.0.iter().for_each(|ledger| ledger.peak.store(bytes, Relaxed));
    }

    /// Fails if what is held already is above the limit.
    pub(crate) fn check(&self) -> Result<()> {
        self.claim(0).map(|()| self.note_peak())
    }

    /// Changes the bytes held, and tells whether `change` allowed that.
    fn update(&self, change: impl Fn(usize) -> Option<usize>) -> bool {
        match self.0.as_deref() {
            None => true,
            Some(Ledger { held, is_shared, .. }) if is_shared.load(Relaxed) => {
                held.fetch_update(Relaxed, Relaxed, change).is_ok()
            }
            Some(Ledger { held, .. }) => {
                change(held.load(Relaxed)).map(|new| held.store(new, Relaxed)).is_some()
            }
        }
    }

    #[inline]
    fn claim(&self, bytes: usize) -> Result<()> {
        let fits = self.update(|held| held.checked_add(bytes).filter(|&sum| sum <= self.limit()));
        if fits { Ok(()) } else { Err(self.refusal(bytes)) }
    }

    #[inline]
    fn release(&self, bytes: usize) {
        self.update(|held| held.checked_sub(bytes));
    }

    /// Threads may overwrite one another's figure, which is as good as their own.
    #[inline]
    fn note_peak(&self) {
        self.set_peak(self.peak().max(self.held()));
    }

    /// Copying and first touching memory is much of a short search's time, so what is small beside
    /// both the cache and the limit grows in longer strides.
    pub(super) fn growth_factor(&self, bytes: usize) -> usize {
        if bytes <= (64 << 10).min(self.limit() / 4096) { 4 } else { 2 }
    }

    #[cold]
    fn refusal(&self, bytes: usize) -> Error {
        if self.limit() == usize::MAX {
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

/// Bytes that are held against a budget until this is dropped.
#[derive(Debug, Default)]
pub(crate) struct Charge {
    budget: Budget,
    bytes: usize,
}

impl Charge {
    #[inline]
    pub(crate) fn new(budget: &Budget) -> Self {
        Self { budget: budget.clone(), bytes: 0 }
    }

    #[inline]
    pub(crate) fn budget(&self) -> &Budget {
        &self.budget
    }

    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(crate) fn add(&mut self, bytes: usize) -> Result<()> {
        self.replace(0, bytes, || Ok(()))
    }

    #[inline]
    pub(crate) fn release(&mut self, bytes: usize) {
        self.budget.release(bytes);
        self.bytes -= bytes;
    }

    /// Replaces `old` bytes with `new` ones, which must fit side by side while `build` runs.
    pub(crate) fn replace<T>(
        &mut self,
        old: usize,
        new: usize,
        build: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        self.budget.claim(new)?;
        self.bytes += new;
        let built = build();
        match if built.is_ok() { old } else { new } {
            0 => {}
            freed => self.release(freed),
        }
        self.budget.note_peak();
        built
    }

    /// Hands the bytes to another budget, even above its limit. See [`Budget::check`].
    pub(crate) fn move_to(&mut self, budget: &Budget) {
        *self = Self::of(self.bytes, budget);
    }

    /// A charge for bytes that are there already, even above the limit.
    #[inline]
    pub(super) fn of(bytes: usize, budget: &Budget) -> Self {
        budget.update(|held| Some(held + bytes));
        Self { budget: budget.clone(), bytes }
    }

    /// An empty vector that this pays for, with room for just so many items.
    #[inline]
    pub(crate) fn vec<T>(&mut self, capacity: usize) -> Result<Vec<T>> {
        let (mut vec, bytes) = (Vec::<T>::new(), capacity.saturating_mul(size_of::<T>()));
        if bytes > 0 {
            self.add_block(bytes)?;
            vec.try_reserve_exact(capacity).map_err(|_| Error::out_of_memory())?;
            system::advise_pages(vec.as_mut_ptr().cast(), bytes, system::Pages::Huge);
        }
        Ok(vec)
    }

    fn add_block(&mut self, bytes: usize) -> Result<()> {
        self.replace(0, bytes, || headroom::take(bytes))
    }

    /// Makes room in `vec`, which this pays for, for `additional` more items.
    #[inline(always)]
    pub(crate) fn reserve<T>(&mut self, vec: &mut Vec<T>, additional: usize) -> Result<()> {
        if vec.capacity() - vec.len() >= additional {
            return Ok(());
        }
        self.grow(vec, additional, true)
    }

    /// As [`reserve`](Self::reserve), for just that many.
    pub(crate) fn reserve_exact<T>(&mut self, vec: &mut Vec<T>, additional: usize) -> Result<()> {
        if vec.capacity() - vec.len() >= additional {
            return Ok(());
        }
        self.grow(vec, additional, false)
    }

    /// With `ahead` it takes a good stride, and otherwise just what is asked for.
    #[cold]
    #[inline(never)]
    fn grow<T>(&mut self, vec: &mut Vec<T>, additional: usize, ahead: bool) -> Result<()> {
        let wanted = vec.len().saturating_add(additional);
        self.reallocate(size_of::<T>(), vec.capacity(), wanted, ahead, &mut |capacity| {
            vec.try_reserve_exact(capacity - vec.len()).map(|()| vec.as_mut_ptr().cast())
        })
    }

    /// Pushes onto a heap that this pays for.
    #[inline(never)]
    pub(crate) fn push_on_heap<T: Ord>(&mut self, heap: &mut BinaryHeap<T>, item: T) -> Result<()> {
        let len = heap.len();
        if len == heap.capacity() {
            self.reallocate(size_of::<T>(), len, len + 1, true, &mut |capacity| {
                heap.try_reserve_exact(capacity - len)?;
                Ok(heap.as_slice().as_ptr().cast_mut().cast())
            })?;
        }
        heap.push(item);
        Ok(())
    }

    /// The part of growing that is the same for every type of item. `reserve` is told the new capacity, which is at
    /// least the `wanted` one.
    ///
    /// A list starts with about 1 KiB, if that is little beside the limit. A large one grows by a
    /// half or a quarter, since the system moves its pages without copying, and unused room counts towards the limit.
    fn reallocate(
        &mut self,
        size: usize,
        capacity: usize,
        wanted: usize,
        ahead: bool,
        reserve: &mut dyn FnMut(usize) -> Result<*mut u8, TryReserveError>,
    ) -> Result<()> {
        let old = capacity * size;
        let stride = match old {
            _ if !ahead => 0,
            0 => (self.budget.limit() / 256).min(1024) / size.max(1),
            1..0x4_0000 => capacity * self.budget.growth_factor(old),
            0x4_0000..0x80_0000 => capacity + capacity / 2,
            _ => capacity + capacity / 4,
        };
        let capacity = wanted.max(stride);
        let new = capacity.saturating_mul(size);
        self.replace(old, new, || {
            headroom::take(new - old)?;
            let block = reserve(capacity).map_err(|_| Error::out_of_memory())?;
            system::advise_pages(block, new, system::Pages::Huge);
            Ok(())
        })
    }
}

/// The clone of a container belongs to no question.
impl Clone for Charge {
    fn clone(&self) -> Self {
        Self { budget: Budget::default(), bytes: self.bytes }
    }
}

impl Drop for Charge {
    #[inline]
    fn drop(&mut self) {
        #[inline(never)]
        fn leave(ledger: Arc<Ledger>, bytes: usize) {
            Budget(Some(ledger)).release(bytes);
        }

        if let Some(ledger) = self.budget.0.take() {
            leave(ledger, self.bytes);
        }
    }
}

/// Enforces the time limit and the cancel token, and reports progress.
pub(crate) type Checkpoint<'a> = &'a mut dyn FnMut() -> Result<()>;

/// What long work needs from the question that it serves: memory to charge, and a way to be stopped. An
/// engine's meter is one. A bare [`Budget`] is one that never stops.
pub(crate) trait Account {
    fn budget(&self) -> &Budget;

    fn poll(&mut self) -> Result<()>;

    /// To be called with the number of each step of a loop whose steps take nanoseconds.
    #[inline(always)]
    fn pace(&mut self, step: usize) -> Result<()> {
        if step % 1024 == 1023 { self.poll() } else { Ok(()) }
    }
}

impl Account for Budget {
    #[inline]
    fn budget(&self) -> &Budget {
        self
    }

    #[inline]
    fn poll(&mut self) -> Result<()> {
        Ok(())
    }
}

impl Account for (&Budget, Checkpoint<'_>) {
    fn budget(&self) -> &Budget {
        self.0
    }

    fn poll(&mut self) -> Result<()> {
        self.1()
    }
}

/// Whether a visited set's table of `len` items, with `room` for more, should grow now, while it can be
/// polled. Growing within an insertion cannot be, which is harmless only for a small table. The margin
/// exceeds what a search adds between two chances to grow.
#[inline]
pub(crate) fn is_due_to_grow(len: usize, room: usize) -> bool {
    len >= 1 << 15 && room < 4096
}
