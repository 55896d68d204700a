//! Overlapping the cache misses of a batch.

use crate::error::Result;

/// How many states a large table likes to be given at once.
pub(crate) const BATCH: usize = 1024;

/// The most states in a batch if they own memory. An allocator is quick only while it can reuse the last few blocks that
/// were freed.
pub(crate) const HEAP_BATCH: usize = 16;

/// A table of up to this many bytes stays in cache, where batching costs more than it saves.
pub(crate) const CACHED_BYTES: usize = 512 << 10;

/// How far prefetches run ahead: enough to keep the processor's miss queue full.
pub(super) const AHEAD: usize = 32;

/// Calls `visit` with the index of each true flag, in order. It reads them 64 at a time, because a
/// branch on each could not be predicted.
#[inline(always)]
pub(crate) fn for_each_set<E>(
    flags: &[bool],
    mut visit: impl FnMut(usize) -> Result<(), E>,
) -> Result<(), E> {
    let gather = |eight: &[bool; 8]| {
        u64::from_le_bytes(eight.map(u8::from)).wrapping_mul(0x0102_0408_1020_4080) >> 56
    };
    for (chunk, start) in flags.chunks(64).zip((0..).step_by(64)) {
        let (eights, rest) = chunk.as_chunks();
        let rest = rest.iter().rev().fold(0, |bits, &flag| bits << 1 | u64::from(flag));
        let mut bits = eights.iter().rev().fold(rest, |bits, eight| bits << 8 | gather(eight));
        while bits != 0 {
            visit(start + bits.trailing_zeros() as usize)?;
            bits &= bits - 1;
        }
    }
    Ok(())
}

/// For each index below `len`, works out a place, prefetches it, and finishes with it once it has
/// had time to arrive.
#[inline(always)]
pub(crate) fn pipeline<T, P: Copy + Default>(
    table: &mut T,
    len: usize,
    mut locate: impl FnMut(usize) -> Result<P>,
    prefetch: impl Fn(&T, P),
    mut finish: impl FnMut(&mut T, usize, P) -> Result<()>,
) -> Result<()> {
    let mut ring = [P::default(); AHEAD];
    for (index, place) in ring.iter_mut().enumerate().take(len) {
        *place = locate(index)?;
        prefetch(table, *place);
    }
    for index in 0..len {
        let place = ring[index % AHEAD];
        if index + AHEAD < len {
            ring[index % AHEAD] = locate(index + AHEAD)?;
            prefetch(table, ring[index % AHEAD]);
        }
        finish(table, index, place)?;
    }
    Ok(())
}
