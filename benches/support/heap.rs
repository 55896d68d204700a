//! An allocator that can weigh the heap, for benchmarks and tests.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, AtomicIsize, Ordering::Relaxed};

static WEIGHING: AtomicBool = AtomicBool::new(false);
static HELD: AtomicIsize = AtomicIsize::new(0);
static PEAK: AtomicIsize = AtomicIsize::new(0);

/// Runs `work`, and gives the most heap bytes that it held. A `realloc` counts as growing in place.
pub fn peak_during<A>(work: impl FnOnce() -> A) -> (A, usize) {
    HELD.store(0, Relaxed);
    PEAK.store(0, Relaxed);
    WEIGHING.store(true, Relaxed);
    let answer = work();
    WEIGHING.store(false, Relaxed);
    (answer, PEAK.load(Relaxed).unsigned_abs())
}

/// glibc puts off merging small freed blocks until a large one is asked for. Asking for one now keeps
/// a contender from paying for the blocks that the one before it freed.
#[allow(dead_code, reason = "tests only weigh")]
pub fn settle() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(1 << 16)));
}

fn record(change: isize) {
    if WEIGHING.load(Relaxed) {
        PEAK.fetch_max(HELD.fetch_add(change, Relaxed) + change, Relaxed);
    }
}

struct Scales;

#[global_allocator]
static ALLOCATOR: Scales = Scales;

// SAFETY: every call is passed unchanged to the system's allocator.
unsafe impl GlobalAlloc for Scales {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record(layout.size().cast_signed());
        // SAFETY: the caller's duties are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        record(layout.size().cast_signed());
        // SAFETY: the caller's duties are the same.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        record(size.cast_signed() - layout.size().cast_signed());
        // SAFETY: the caller's duties are the same.
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        record(-layout.size().cast_signed());
        // SAFETY: the caller's duties are the same.
        unsafe { System.dealloc(block, layout) }
    }
}
