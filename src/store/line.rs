//! A cache line of slots, or half of one, and the vector compares that search it.
//!
//! On a Xeon, a `Packed` census of 10 pancakes took 1.2 times as long with the portable compare.
#![allow(unsafe_code)]

/// Sixteen 32-bit lanes. A slot is one, two or four of them, low lane first, and zero is empty.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub(super) struct Line(pub(super) [u32; 16]);

impl Line {
    /// The first lane of the slot that holds `value`, or else of the first empty slot, and whether
    /// it is the former. Slots fill in order, so no match can follow an empty one.
    #[inline(always)]
    pub(super) fn search<const LANES: usize>(&self, value: u128) -> Option<(usize, bool)> {
        let same = self.slots_with::<LANES>(value);
        let either = same | self.slots_with::<LANES>(0);
        (either != 0).then(|| (either.trailing_zeros() as usize, same != 0))
    }

    #[inline(always)]
    pub(super) fn holds<const LANES: usize>(&self, value: u128) -> bool {
        self.slots_with::<LANES>(value) != 0
    }

    #[inline(always)]
    fn slots_with<const LANES: usize>(&self, value: u128) -> u32 {
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
        use x86::equal_lanes;

        let lane = |n: usize| (value >> (32 * (n % LANES))) as u32;
        whole_slots::<LANES>(equal_lanes(self, [lane(0), lane(1), lane(2), lane(3)]))
    }

    #[inline(always)]
    pub(super) fn read<const LANES: usize>(&self, lane: usize) -> u128 {
        (0..LANES).fold(0, |value, n| value | u128::from(self.0[lane + n]) << (32 * n))
    }

    #[inline(always)]
    pub(super) fn write<const LANES: usize>(&mut self, lane: usize, value: u128) {
        let lane = lane & (16 - LANES);
        (0..LANES).for_each(|n| self.0[lane + n] = (value >> (32 * n)) as u32);
    }
}

/// Half a cache line of 32-bit slots, which fill in order. Zero is empty.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
pub(super) struct Bucket(pub(super) [u32; 8]);

impl Bucket {
    pub(super) const SLOTS: usize = 8;

    #[inline(always)]
    pub(super) fn is_full(&self) -> bool {
        self.0[7] != 0
    }

    /// Bit `n` tells whether slot `n` agrees with `value` on the bits of `mask`.
    #[inline(always)]
    pub(super) fn agreeing(&self, value: u32, mask: u32) -> u32 {
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
        return x86::agreeing(self, value, mask);
        #[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
        return (0..8).fold(0, |bits, n| bits | u32::from((self.0[n] ^ value) & mask == 0) << n);
    }
}

/// Keeps the first bit of each slot whose lanes are all set.
#[inline(always)]
fn whole_slots<const LANES: usize>(lanes: u32) -> u32 {
    let pairs = lanes & (lanes >> 1);
    match LANES {
        1 => lanes,
        2 => pairs & 0x5555,
        _ => pairs & (pairs >> 2) & 0x1111,
    }
}

/// Bit `n` tells whether lane `n` equals `pattern[n % 4]`.
#[cfg(any(test, not(all(target_arch = "x86_64", target_feature = "sse2"))))]
#[inline(always)]
fn equal_lanes(line: &Line, pattern: [u32; 4]) -> u32 {
    (0..16).fold(0, |bits, n| bits | u32::from(line.0[n] == pattern[n % 4]) << n)
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod x86 {
    use core::arch::x86_64::*;
    use core::mem::transmute;

    use super::{Bucket, Line};

    #[inline(always)]
    pub(super) fn agreeing(bucket: &Bucket, value: u32, mask: u32) -> u32 {
        // SAFETY: the target has SSE2. Integers and vectors of one size convert freely.
        unsafe {
            let (value, mask) =
                (_mm_set1_epi32((value & mask) as i32), _mm_set1_epi32(mask as i32));
            let [low, high] = transmute::<[u32; 8], [__m128i; 2]>(bucket.0);
            let agrees = |half| _mm_cmpeq_epi32(_mm_and_si128(half, mask), value);
            let both = _mm_packs_epi32(agrees(low), agrees(high));
            _mm_movemask_epi8(_mm_packs_epi16(both, _mm_setzero_si128())) as u32
        }
    }

    #[inline(always)]
    pub(super) fn equal_lanes(line: &Line, pattern: [u32; 4]) -> u32 {
        // SAFETY: the target has SSE2. Integers and vectors of one size convert freely.
        unsafe {
            let pattern = transmute::<[u32; 4], __m128i>(pattern);
            let [a, b, c, d] = transmute::<[u32; 16], [__m128i; 4]>(line.0);
            let low = _mm_packs_epi32(_mm_cmpeq_epi32(a, pattern), _mm_cmpeq_epi32(b, pattern));
            let high = _mm_packs_epi32(_mm_cmpeq_epi32(c, pattern), _mm_cmpeq_epi32(d, pattern));
            _mm_movemask_epi8(_mm_packs_epi16(low, high)) as u32
        }
    }
}

#[cfg(all(test, target_arch = "x86_64", target_feature = "sse2"))]
mod tests {
    use super::*;

    #[test]
    fn the_vector_compare_agrees_with_the_portable_one() {
        let mut rng = fastrand::Rng::with_seed(0);
        let mut lane = |_| [0, 1, 1 << 16, 1 << 31, u32::MAX][rng.usize(..5)];
        for _ in 0..10_000 {
            let (line, pattern) =
                (Line(core::array::from_fn(&mut lane)), core::array::from_fn(&mut lane));
            assert_eq!(x86::equal_lanes(&line, pattern), equal_lanes(&line, pattern));
        }
    }
}
