//! Arithmetic common to the three key types.

use core::fmt::Debug;
use core::hash::Hash;
use core::ops::{BitAnd, BitOr, BitXor, Shl, Shr};

/// An unsigned integer. It seals `Key`.
pub(crate) trait Word:
    Copy
    + Default
    + Ord
    + Hash
    + Debug
    + Send
    + Sync
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    const WIDTH: u32;
    fn widen(self) -> u128;
    /// Keeps the low bits.
    fn narrow(wide: u128) -> Self;

    /// The number whose low `bits` bits are set.
    fn ones(bits: u32) -> Self {
        Self::narrow(u128::MAX.checked_shr(128 - bits).unwrap_or(0))
    }
}

macro_rules! words {
    ($($int:ty)*) => {$(
        impl Word for $int {
            const WIDTH: u32 = <$int>::BITS;

            #[inline(always)]
            fn widen(self) -> u128 {
                self as u128
            }

            #[inline(always)]
            fn narrow(wide: u128) -> Self {
                wide as $int
            }
        }
    )*};
}
words!(u32 u64 u128);

/// A one-to-one scramble of the numbers below `2^bits`, with well mixed top bits.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mixer<K> {
    bits: u32,
    mask: K,
}

impl<K: Word> Mixer<K> {
    /// Leaves top bits to choose a shard and a bucket with, however narrow the keys.
    const MIN_BITS: u32 = 16;

    pub(crate) fn new(key_bits: u32) -> Self {
        let bits = key_bits.max(Self::MIN_BITS);
        Self { bits, mask: K::ones(bits) }
    }

    /// The width of what [`mix`](Self::mix) returns.
    pub(crate) fn bits(self) -> u32 {
        self.bits
    }

    /// Each step can be undone: a product with an odd number, and an xor with the top half.
    #[inline(always)]
    pub(crate) fn mix(self, key: K) -> K {
        if K::WIDTH > 64 && self.bits <= 64 {
            let narrow = Mixer { bits: self.bits, mask: self.mask.widen() as u64 };
            return K::narrow(narrow.mix(key.widen() as u64).into());
        }
        let times = |x: K, odd: u128| K::narrow(x.widen().wrapping_mul(odd)) & self.mask;
        let x = times(key, 0x2360_ed05_1fc6_5da4_9e37_79b9_7f4a_7c15);
        times(x ^ (x >> (self.bits / 2)), 0xda94_2042_e4dd_58b5_d6e8_feb8_6659_fd93)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use alloc::vec::Vec;

    #[test]
    fn mixing_permutes_the_keys() {
        for bits in [16, 17, 19] {
            let mixer = Mixer::<u64>::new(bits);
            let mut mixed: Vec<u64> = (0..1 << bits).map(|key| mixer.mix(key)).collect();
            mixed.sort_unstable();
            assert!(mixed.into_iter().eq(0..1 << bits));
        }
    }

    #[test]
    fn mixing_spreads_keys_that_differ_in_few_bits() {
        for shift in [0, 20, 52] {
            let mut counts = [0; 16];
            (0..4096_u64)
                .for_each(|n| counts[(Mixer::new(64).mix(n << shift) >> 60) as usize] += 1);
            assert!(counts.iter().all(|count| (192..320).contains(count)), "{counts:?}");
        }
    }
}
