//! Estimating the heap memory that a value owns from what it feeds to a hasher, which is all that every state shows.

use core::hash::{Hash, Hasher};
use core::mem::needs_drop;
use core::ops::Range;

/// What a block costs beside its contents: a `Vec` that points to it, or the allocator's header and rounding.
const BLOCK_BYTES: usize = 24;

/// A short collection has room for more items: four in a `Vec`, and eleven in the leaf of a B-tree.
const LEAST_CAPACITY: usize = 6;

/// Fields that follow a collection look like part of its items, so only this much room is supposed.
const MOST_SPARE_BYTES: usize = 64;

/// What is charged for a value that owns memory and has no `Hash`, such as an action. With the record that holds
/// it, that is within a factor of three of anything up to 500 bytes.
#[inline(always)]
pub(crate) const fn guessed_bytes<T>() -> usize {
    if needs_drop::<T>() { 128 } else { 0 }
}

/// An estimate of the heap memory that `value` owns.
pub(crate) fn owned_bytes<T: Hash>(value: &T) -> usize {
    if const { !needs_drop::<T>() } {
        return 0;
    }
    let address = core::ptr::from_ref(value).addr();
    let mut weigher = Weigher { inline: address..address + size_of::<T>(), ..Weigher::default() };
    value.hash(&mut weigher);
    weigher.end_run();
    // There is at least one block, even if it has no length, as with a `Box`.
    weigher.bytes + size_of::<usize>()
}

/// Adds up what is written. A collection writes its length as a `usize` and then its items, so the writes are
/// read as *runs*: a `usize`, and all that comes before the next.
#[derive(Default)]
struct Weigher {
    bytes: usize,
    /// The addresses of the value itself, whose arrays are paid for with the list that holds it.
    inline: Range<usize>,
    /// The addresses at which a slice would lie in the same block as the latest.
    block: Range<usize>,
    /// The `usize` that began this run, and the number and the bytes of the writes since.
    length: Option<usize>,
    run_writes: usize,
    run_bytes: usize,
}

impl Weigher {
    #[inline]
    fn count(&mut self, bytes: usize) {
        self.run_writes += 1;
        self.run_bytes += bytes;
        // Other fields may lie between two arrays.
        self.block.end = self.block.end.wrapping_add(bytes);
    }

    #[inline]
    fn end_run(&mut self) {
        self.bytes += self.run_bytes;
        self.bytes += match self.length.take() {
            None => 0,
            Some(len @ 1..) if len <= self.run_writes => {
                let spare = LEAST_CAPACITY.saturating_sub(len) * (self.run_bytes / len);
                BLOCK_BYTES + spare.min(MOST_SPARE_BYTES)
            }
            // It is a plain number, or the length of a short collection of `usize`. This is fair to both.
            Some(1..=4) => BLOCK_BYTES,
            Some(_) => size_of::<usize>(),
        };
        (self.run_writes, self.run_bytes) = (0, 0);
    }
}

macro_rules! count_writes {
    ($($write:ident: $int:ty),*) => {$(
        #[inline]
        fn $write(&mut self, _: $int) {
            self.count(size_of::<$int>());
        }
    )*};
}

impl Hasher for Weigher {
    count_writes!(write_u8: u8, write_u16: u16, write_u32: u32, write_u64: u64, write_u128: u128);

    #[inline]
    fn write_usize(&mut self, length: usize) {
        self.end_run();
        self.length = Some(length);
    }

    /// An enum writes its tag as an `isize`, but keeps it in a byte.
    #[inline]
    fn write_isize(&mut self, value: isize) {
        self.count(if u8::try_from(value).is_ok() { 1 } else { size_of::<isize>() });
    }

    /// This is a string, or a slice of integers just after its length. Its address tells whether it has a block of
    /// its own, as a `Vec` does and an array does not.
    #[inline]
    fn write(&mut self, slice: &[u8]) {
        if slice.is_empty() {
            return;
        }
        let is_its_length = |len: usize| {
            [1, 2, 4, 8, 16].into_iter().any(|size| len.checked_mul(size) == Some(slice.len()))
        };
        if self.run_writes == 0 && self.length.is_some_and(is_its_length) {
            self.length = None;
        }
        let start = slice.as_ptr().addr();
        if self.inline.contains(&start) {
            return self.count(0);
        }
        self.bytes += slice.len() + if self.block.contains(&start) { 0 } else { BLOCK_BYTES };
        self.block = start..start + slice.len() + 1;
        self.count(0);
    }

    fn finish(&self) -> u64 {
        self.bytes as u64
    }
}

#[cfg(test)]
mod tests {
    use alloc::collections::{BTreeMap, BTreeSet};
    use alloc::string::ToString;
    use alloc::vec;
    use alloc::vec::Vec;

    use super::*;

    #[derive(Clone, Hash)]
    enum Cell {
        Empty,
        Wall,
    }

    #[track_caller]
    fn assert_near(value: impl Hash, bytes: usize) {
        let estimate = owned_bytes(&value);
        assert!(estimate < 3 * bytes && bytes < 3 * estimate, "{estimate} for {bytes} bytes");
    }

    #[test]
    #[cfg(target_pointer_width = "64")]
    fn common_shapes_are_weighed_within_a_factor_of_three() {
        let leaf = |item_bytes: usize| 24 + 16 + 11 * item_bytes;
        assert_near(vec![0_u8; 1000], 1000);
        assert_near([vec![Cell::Empty; 200], vec![Cell::Wall; 200]].concat(), 400);
        assert_near(vec![vec![Cell::Wall; 8]; 8], 8 * (24 + 8));
        assert_near(vec![vec![0_u8; 3]; 50], 50 * (24 + 3));
        assert_near(vec![[0_u8; 4]; 100], 400);
        assert_near(vec![([0_i32; 2], 0_u32); 100], 1200);
        assert_near(([[0_u8; 8]; 8], vec![0_u8; 40]), 40);
        assert_near(vec!["abc".to_string(); 50], 50 * (24 + 3));
        assert_near(Vec::from_iter((0..100_usize).map(|n| (n / 10, n % 10))), 1600);
        assert_near(Vec::from_iter((0..100_usize).map(|n| (n, 7_u32))), 1600);
        assert_near(vec![(-1_isize, 1000_isize); 100], 1600);
        assert_near(vec![BTreeSet::from([7_u64]); 10], 10 * leaf(8));
        assert_near(vec![BTreeSet::from([2_usize]); 10], 10 * leaf(8));
        assert_near(vec![BTreeSet::from([7_u8]); 10], 10 * leaf(1));
        assert_near(vec![BTreeMap::from([(7_u64, 7_u64)]); 10], 10 * leaf(16));
    }
}
