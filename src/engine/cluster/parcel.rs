//! What one worker sends another in a round: a parcel of keys, and a status.

use serde::{Deserialize, Serialize};

use crate::engine::support::digest::mix;
use crate::error::{Error, Result};
use crate::store::Word;

/// Keys, each with its lowest byte first. serde copies these bytes in one go, where it would go through
/// a vector one item at a time.
pub(super) type Parcel = serde_bytes::ByteBuf;

/// The key at `index` in a parcel, or in a part of one.
#[inline(always)]
pub(super) fn get<K: Word>(keys: &[u8], index: usize) -> K {
    let mut bytes = [0; 16];
    bytes[..size_of::<K>()].copy_from_slice(&keys[index * size_of::<K>()..][..size_of::<K>()]);
    K::narrow(u128::from_le_bytes(bytes))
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
    parcel.try_reserve(size_of::<K>()).map_err(|_| Error::out_of_memory())?;
    parcel.extend_from_slice(&key.widen().to_le_bytes()[..size_of::<K>()]);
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
