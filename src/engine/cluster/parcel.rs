//! What one worker sends another in a round: keys, and then a status.

use alloc::vec::Vec;

use crate::engine::support::digest::mix;
use crate::error::{Error, Result};
use crate::store::Word;

/// A number takes one or more words, the lowest first.
pub(super) type Parcel = Vec<u32>;

/// The words that a key takes.
pub(super) const fn words<K: Word>() -> usize {
    K::WIDTH as usize / 32
}

#[inline(always)]
fn put<K: Word>(parcel: &mut Parcel, number: K) {
    (0..words::<K>()).for_each(|word| parcel.push((number.widen() >> (32 * word)) as u32));
}

/// The number at `index` in a list of them.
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
    put(parcel, key);
    Ok(())
}

/// What a worker tells all in a round.
#[derive(Clone, Copy, Default)]
pub(super) struct WorkerStatus<K> {
    /// Whether it has more of this layer to go through.
    pub(super) busy: bool,
    pub(super) states: u64,
    pub(super) expansions: u64,
    /// A goal, or on the way back a parent.
    pub(super) found: Option<K>,
    /// A state and its digest, for another process to check.
    pub(super) witness: Option<(K, u64)>,
}

/// A status is this many 128-bit numbers.
const FIELDS: usize = 8;

impl<K: Word> WorkerStatus<K> {
    pub(super) fn append_to(self, parcel: &mut Parcel) {
        let (witness, digest) = self.witness.unwrap_or_default();
        let fields: [u128; FIELDS] = [
            self.busy.into(),
            self.states.into(),
            self.expansions.into(),
            self.found.is_some().into(),
            self.found.unwrap_or_default().widen(),
            self.witness.is_some().into(),
            witness.widen(),
            digest.into(),
        ];
        fields.into_iter().for_each(|field| put(parcel, field));
    }

    /// Leaves only the keys in `parcel`. It is `None` if that is too short to be one.
    pub(super) fn take_from(parcel: &mut Parcel) -> Option<Self> {
        let start = parcel.len().checked_sub(FIELDS * words::<u128>())?;
        let [busy, states, expansions, has_found, found, has_witness, witness, digest] =
            core::array::from_fn::<u128, FIELDS, _>(|field| get(&parcel[start..], field));
        parcel.truncate(start);
        Some(Self {
            busy: busy != 0,
            states: states as u64,
            expansions: expansions as u64,
            found: (has_found != 0).then_some(K::narrow(found)),
            witness: (has_witness != 0).then_some((K::narrow(witness), digest as u64)),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn survives<K: Word>() {
        let keys = [0, 1, u128::MAX, 0x0123_4567_89ab_cdef_0f1e_2d3c_4b5a_6978].map(K::narrow);
        let (found, witness) = (Some(keys[2]), Some((keys[3], u64::MAX - 1)));
        let mut parcels = [Parcel::new()];
        keys.iter().for_each(|&key| send_to_owner(&mut parcels, key).unwrap());
        let [mut parcel] = parcels;
        WorkerStatus { busy: true, states: 1 << 40, expansions: 7, found, witness }
            .append_to(&mut parcel);

        let status = WorkerStatus::<K>::take_from(&mut parcel).unwrap();
        assert_eq!((status.busy, status.states, status.expansions), (true, 1 << 40, 7));
        assert_eq!((status.found, status.witness), (found, witness));
        assert_eq!(size_of_val(&parcel[..]), size_of_val(&keys));
        assert_eq!(core::array::from_fn(|index| get::<K>(&parcel, index)), keys);
        assert!(WorkerStatus::<K>::take_from(&mut parcel).is_none());
    }

    #[test]
    fn keys_and_statuses_of_every_width_survive_a_parcel() {
        survives::<u32>();
        survives::<u64>();
        survives::<u128>();
    }
}
