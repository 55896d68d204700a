//! Hashing that is the same on every platform and in every release, since stored searches and a
//! cluster's processes depend on it. docs/disk-format.md defines it.

/// The finaliser of SplitMix64 (Steele, Lea and Flood, 2014).
#[inline(always)]
pub(crate) fn mix(word: u64) -> u64 {
    let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}

/// Adds a number to a running digest. The constant is the step of SplitMix64, 2⁶⁴ over the golden
/// ratio, which keeps a digest of zeros from staying zero.
pub(crate) fn absorb(digest: u64, value: u128) -> u64 {
    mix(mix(digest.wrapping_add(0x9e37_79b9_7f4a_7c15) ^ value as u64) ^ (value >> 64) as u64)
}
