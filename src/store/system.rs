//! What safe Rust cannot ask of the machine: prefetches, huge pages, lazily zeroed memory, and the return of
//! freed memory.
//!
//! A large search waits on memory. On a Xeon, a census of 9 to 11 pancakes took 1.2 to 1.6 times as long without prefetches, 1.1
//! times without those of what a state owns, and 1.3 to 1.5 times without huge pages. Lazy zeroes let a short search use a
//! `BitSet` that would take most of a second to fill.
#![allow(unsafe_code)]

use alloc::alloc::{Layout, alloc_zeroed};
use alloc::vec::Vec;
use core::ptr::NonNull;
use core::sync::atomic::AtomicUsize;

use allocator_api2::alloc::{AllocError, Allocator, Global};

const HUGE_PAGE: usize = 2 << 20;

/// Starts loading the cache line at `address`, which need not be valid.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse"))]
    // SAFETY: the target has SSE, and a prefetch reads nothing and cannot fault.
    unsafe {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(all(target_arch = "aarch64", not(miri)))]
    // SAFETY: a prefetch reads nothing, changes no register and cannot fault.
    unsafe {
        core::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}

/// Starts loading what `value` owns on the heap, by taking each of its first words for an address.
#[inline(always)]
pub(crate) fn prefetch_owned<T>(value: &T) {
    #[cfg(all(
        target_arch = "x86_64",
        target_pointer_width = "64",
        target_feature = "sse",
        not(miri)
    ))]
    if core::mem::needs_drop::<T>() && align_of::<T>() >= 8 {
        for index in 0..(size_of::<T>() / 8).min(16) {
            let place = core::ptr::from_ref(value).cast::<u64>().wrapping_add(index);
            let word: u64;
            // SAFETY: the word lies within `value`. It is read by the processor and not by Rust, so it may
            // be padding or be changing: any bits will do for a prefetch.
            unsafe {
                core::arch::asm!("mov {}, [{}]", lateout(reg) word, in(reg) place, options(pure, nostack, readonly, preserves_flags));
            }
            // Lengths and tags would each cost a walk of the page tables.
            let is_address = word.wrapping_sub(1 << 20) < 1 << 47;
            prefetch(core::hint::select_unpredictable(is_address, word as *const u64, place));
        }
    }
    let _ = value;
}

/// The global allocator, with large blocks placed on huge pages where the system offers them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct HugePages;

impl HugePages {
    #[inline]
    fn aligned(layout: Layout) -> Layout {
        if cfg!(all(feature = "std", target_os = "linux")) && layout.size() >= HUGE_PAGE {
            layout.align_to(HUGE_PAGE).unwrap_or(layout)
        } else {
            layout
        }
    }
}

// SAFETY: every block comes from `Global` and goes back to it under the same layout. `allocate`
// reports exactly the size asked for, so a caller must free with the layout that it asked for, and
// `aligned` depends on nothing else.
unsafe impl Allocator for HugePages {
    #[inline]
    fn allocate(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
        let block = Global.allocate(Self::aligned(layout))?;
        advise_pages(block.as_ptr().cast(), layout.size(), Pages::Huge);
        Ok(NonNull::slice_from_raw_parts(block.cast(), layout.size()))
    }

    #[inline]
    unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller got `block` from `allocate` with this layout.
        unsafe { Global.deallocate(block, Self::aligned(layout)) }
    }
}

/// Types for which all zero bytes is a value.
///
/// # Safety
///
/// The type must be valid when zeroed.
pub(crate) unsafe trait Zeroable {}
// SAFETY: every bit pattern is a `u32`.
unsafe impl Zeroable for u32 {}
// SAFETY: an `AtomicUsize` has the bit validity of a `usize`.
unsafe impl Zeroable for AtomicUsize {}

/// `len` zeros. The system backs a large array only where it is touched.
pub(super) fn zeroed<T: Zeroable>(len: usize) -> Option<Vec<T>> {
    let layout = Layout::array::<T>(len).ok()?;
    if layout.size() == 0 {
        return Some(Vec::new());
    }
    // SAFETY: the layout is not empty.
    let block = NonNull::new(unsafe { alloc_zeroed(layout) })?.as_ptr();
    // SAFETY: the global allocator gave room for exactly `len` items, which are valid when zeroed.
    Some(unsafe { Vec::from_raw_parts(block.cast(), len, len) })
}

/// The size of the pages under a block.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pages {
    Small,
    Huge,
    /// Also where small pages are in use already, which Linux can change from version 6.1 on.
    HugeNow,
}

/// Asks for pages of some size under a large block.
///
/// The advice covers the block's first and last pages too. Leaving them out would split the mapping,
/// and `realloc` could then no longer move it without copying.
#[inline]
pub(super) fn advise_pages(block: *mut u8, len: usize, pages: Pages) {
    #[cfg(all(feature = "std", target_os = "linux", not(miri)))]
    if len >= HUGE_PAGE {
        /// `libc` has it only for some targets.
        const MADV_COLLAPSE: i32 = 25;
        // SAFETY: this advice changes neither the contents of a page nor the right to use it, so it
        // is harmless to whatever shares those two pages. If it is refused, we only lose speed.
        let advise = |advice| unsafe {
            let before = block.addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
            libc::madvise(block.wrapping_sub(before).cast(), before + len, advice);
        };
        advise(if pages == Pages::Small { libc::MADV_NOHUGEPAGE } else { libc::MADV_HUGEPAGE });
        // Collapsing cannot be interrupted, so the kernel is left to do a larger block in its own time.
        if pages == Pages::HugeNow && len <= 128 << 20 {
            advise(MADV_COLLAPSE);
        }
    }
    let _ = (block, len, pages);
}

/// Has glibc's allocator give the system the pages of its free blocks, which it would otherwise keep for good.
#[cfg(all(feature = "std", target_os = "linux", not(miri)))]
pub(super) fn release_freed_memory() {
    #[cfg(target_env = "gnu")]
    // SAFETY: it takes the allocator's own locks, and touches only blocks that are free.
    unsafe {
        libc::malloc_trim(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zeroed_arrays_are_zero_at_every_size() {
        for len in [0, 1, 1000, HUGE_PAGE / 4, HUGE_PAGE + 3] {
            let array = zeroed::<u32>(len).unwrap();
            assert_eq!(array.len(), len);
            assert!(array.iter().all(|&word| word == 0));
        }
        assert!(zeroed::<u32>(usize::MAX).is_none());
    }

    #[test]
    fn a_vector_survives_growing_onto_huge_pages_and_back() {
        let mut vec = allocator_api2::vec::Vec::new_in(HugePages);
        (0..HUGE_PAGE as u32).for_each(|n| vec.push(n));
        prefetch(vec.as_ptr().wrapping_add(1 << 30));
        assert!(vec.iter().copied().eq(0..HUGE_PAGE as u32));
        vec.truncate(3);
        vec.shrink_to_fit();
        assert_eq!(vec[..], [0, 1, 2]);
    }
}
