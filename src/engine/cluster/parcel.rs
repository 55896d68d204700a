//! What one worker sends another in a round: a parcel of keys, and a status.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::engine::support::digest::mix;
use crate::error::{Error, Result};
use crate::store::Word;

/// A key takes one or more words, the lowest first.
pub(super) type Parcel = Vec<u32>;

/// The words that a key takes.
pub(super) const fn words<K: Word>() -> usize {
    K::WIDTH as usize / 32
}

/// The key at `index` in a parcel, or in a part of one.
#[inline(always)]
pub(super) fn get<K: Word>(list: &[u32], index: usize) -> K {
    let words = &list[index * words::<K>()..][..words::<K>()];
    K::narrow(words.iter().rev().fold(0, |number, &word| number << 32 | u128::from(word)))
}

/// The same in every process, and unrelated to a key's place in its owner's table.
#[inline(always)]
pub(super) fn owner<K: Word>(key: K, workers: usize) -> usize {
    let hash = mix(key.widen() as u64 ^ mix((key.widen() >> 64) as u64));
    // The top half as a fraction of 2³², times the workers: a remainder without the division.
    (((hash >> 32) * workers as u64) >> 32) as usize
}

/// Puts a key in the parcel for its owner.
#[inline(always)]
pub(super) fn send_to_owner<K: Word>(parcels: &mut [Parcel], key: K) -> Result<()> {
    let parcel = &mut parcels[owner(key, parcels.len())];
    if parcel.capacity() - parcel.len() < words::<K>() {
        parcel.try_reserve(64).map_err(|_| Error::out_of_memory())?;
    }
    (0..words::<K>()).for_each(|word| parcel.push((key.widen() >> (32 * word)) as u32));
    Ok(())
}

/// What a worker tells all in a round. Its keys are widened.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct WorkerStatus {
    /// Whether it has more of this layer to go through.
    pub(super) busy: bool,
    pub(super) states: u64,
    pub(super) expansions: u64,
    /// A goal, a state beyond `max_depth`, or on the way back a parent.
    pub(super) found: Option<u128>,
    /// A state and its digest, for another process to check.
    pub(super) witness: Option<(u128, u64)>,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn survives<K: Word>() {
        let keys = [0, 1, u128::MAX, 0x0123_4567_89ab_cdef_0f1e_2d3c_4b5a_6978].map(K::narrow);
        let mut parcels = [Parcel::new()];
        keys.iter().for_each(|&key| send_to_owner(&mut parcels, key).unwrap());
        assert_eq!(size_of_val(&parcels[0][..]), size_of_val(&keys));
        assert_eq!(core::array::from_fn(|index| get::<K>(&parcels[0], index)), keys);
    }

    #[test]
    fn keys_of_every_width_survive_a_parcel() {
        survives::<u32>();
        survives::<u64>();
        survives::<u128>();
    }
}
