//! How each kind of key travels in a parcel, and how a worker of a cluster keeps its share of them.

use alloc::vec::Vec;
use core::hash::Hash;

use super::{digest::mix, from_le_bytes};
use crate::error::{Error, Result};
use crate::store::{BATCH, Budget, Checkpoint, KeyTable, Mixer, Word};
#[cfg(feature = "serde")]
use {
    super::{StoredKey, bytes::Bytes, check_length},
    crate::error::ErrorKind,
    crate::store::fixed_hash,
    crate::visited::compressed::Strings,
};

pub(crate) trait OwnedKeys<K> {
    /// What a layer holds for a key.
    type Handle: Copy;

    fn new(key_bits: u32, budget: &Budget) -> Self;

    /// A hash whose top half chooses the owner of a state. It is the same in every process, and that half is
    /// unrelated to the key's place in its owner's table.
    fn hash(key: &K, state: &impl Hash) -> u64;

    /// Adds a key with that hash to a parcel, and tells how many bytes it took.
    fn put(key: &K, hash: u64, parcel: &mut Vec<u8>) -> Result<usize>;

    /// Takes in up to a [`BATCH`] of keys from the front of `parcel`, and adds those that are `new`.
    /// Two keys that differ, but may stand for equal states, are shown to `compare`.
    fn take_batch(
        &mut self,
        parcel: &mut &[u8],
        new: &mut Vec<Self::Handle>,
        compare: impl Fn(&K, &K) -> Result<()>,
        poll: Checkpoint,
    ) -> Result<()>;

    fn key(&mut self, handle: Self::Handle) -> Result<K>;

    /// Frees all that [`key`](Self::key) does not need.
    fn close(&mut self);
}

#[inline(always)]
fn append(parcel: &mut Vec<u8>, bytes: &[u8]) -> Result<usize> {
    parcel.try_reserve(bytes.len()).map_err(|_| Error::out_of_memory())?;
    parcel.extend_from_slice(bytes);
    Ok(bytes.len())
}

/// Words travel with their lowest byte first, and are kept as in a `Packed` set.
pub(crate) struct OwnedWords<K> {
    table: KeyTable<K>,
    mixer: Mixer<K>,
}

impl<K: Word> OwnedKeys<K> for OwnedWords<K> {
    type Handle = K;

    fn new(key_bits: u32, budget: &Budget) -> Self {
        let mixer = Mixer::new(key_bits);
        Self { table: KeyTable::new(mixer.bits(), budget), mixer }
    }

    #[inline(always)]
    fn hash(key: &K, _: &impl Hash) -> u64 {
        mix(key.widen() as u64 ^ mix((key.widen() >> 64) as u64))
    }

    #[inline(always)]
    fn put(key: &K, _: u64, parcel: &mut Vec<u8>) -> Result<usize> {
        append(parcel, &key.widen().to_le_bytes()[..size_of::<K>()])
    }

    #[inline]
    fn take_batch(
        &mut self,
        parcel: &mut &[u8],
        new: &mut Vec<K>,
        _: impl Fn(&K, &K) -> Result<()>,
        poll: Checkpoint,
    ) -> Result<()> {
        let batch;
        (batch, *parcel) = parcel.split_at(parcel.len().min(BATCH * size_of::<K>()));
        let key = |index: usize| from_le_bytes(&batch[index * size_of::<K>()..][..size_of::<K>()]);
        self.table.grow_ahead(poll)?;
        let mixed = |index| Ok(self.mixer.mix(key(index)));
        self.table.insert_batch(batch.len() / size_of::<K>(), mixed, |index| new.push(key(index)))
    }

    #[inline(always)]
    fn key(&mut self, key: K) -> Result<K> {
        Ok(key)
    }

    fn close(&mut self) {
        self.table = KeyTable::default();
    }
}

/// An encoding travels after 32 bits of hash and 32 of length, and is kept as in a `Compressed` set.
///
/// The hash is the state's own, so equal states meet at one owner even if they are written differently.
#[cfg(feature = "serde")]
pub(crate) struct OwnedEncodings(Strings);

#[cfg(feature = "serde")]
impl OwnedKeys<Bytes> for OwnedEncodings {
    type Handle = u64;

    fn new(_: u32, budget: &Budget) -> Self {
        Self(Strings::new(budget))
    }

    fn hash(_: &Bytes, state: &impl Hash) -> u64 {
        mix(fixed_hash(state))
    }

    fn put(key: &Bytes, hash: u64, parcel: &mut Vec<u8>) -> Result<usize> {
        let header = [hash as u32, key.len() as u32].map(u32::to_le_bytes);
        Ok(append(parcel, header.as_flattened())? + append(parcel, key)?)
    }

    fn take_batch(
        &mut self,
        parcel: &mut &[u8],
        new: &mut Vec<u64>,
        compare: impl Fn(&Bytes, &Bytes) -> Result<()>,
        poll: Checkpoint,
    ) -> Result<()> {
        let cut_short = || Error::new(ErrorKind::Cluster, "a peer sent a state that is cut short");
        let mut batch = Vec::new();
        while batch.len() < BATCH && !parcel.is_empty() {
            let header = parcel.split_off(..8).ok_or_else(cut_short)?.as_chunks().0;
            let [hash, len] = [header[0], header[1]].map(u32::from_le_bytes);
            check_length(len as usize)?;
            self.0.prefetch(hash);
            batch.push((hash, parcel.split_off(..len as usize).ok_or_else(cut_short)?));
        }
        for (hash, bytes) in batch {
            let compare =
                |kept: &[u8]| compare(&Bytes::from_bytes(kept), &Bytes::from_bytes(bytes));
            new.extend(self.0.insert(hash, bytes, compare, poll)?);
        }
        Ok(())
    }

    fn key(&mut self, root: u64) -> Result<Bytes> {
        self.0.get(root).map(Bytes::from_bytes)
    }

    fn close(&mut self) {
        self.0.close();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::large::keys::StoredKey;

    fn take_in<K: StoredKey>(mut parcel: &[u8]) -> Result<Vec<K>> {
        let (mut share, mut new) =
            (K::Owned::new(8 * size_of::<K>() as u32, Budget::UNCOUNTED), Vec::new());
        share.take_batch(&mut parcel, &mut new, |_, _| Ok(()), &mut || Ok(()))?;
        new.into_iter().map(|handle| share.key(handle)).collect()
    }

    fn survive<K: StoredKey>(keys: &[K]) {
        let mut parcel = Vec::new();
        keys.iter().chain(keys).for_each(|key| _ = K::Owned::put(key, 7, &mut parcel).unwrap());
        assert!(take_in::<K>(&parcel).unwrap() == keys);
    }

    #[test]
    fn words_of_every_width_survive_a_parcel() {
        let keys = [0, 1, u128::MAX, 0x0123_4567_89ab_cdef_0f1e_2d3c_4b5a_6978];
        survive(&keys.map(u32::narrow));
        survive(&keys.map(u64::narrow));
        survive(&keys);
    }

    #[test]
    #[cfg(feature = "serde")]
    fn encodings_survive_a_parcel_and_false_lengths_are_refused() {
        survive(&[0, 1, 46, 47, 5000].map(|len| Bytes::from_bytes(&std::vec![0; len])));
        for (parcel, cause) in [
            (&[0, 0, 0, 0, 1, 0, 0, 1][..], "allows at most"),
            (&[0, 0, 0, 0, 2, 0, 0, 0, 9], "cut short"),
            (&[0, 0, 0], "cut short"),
        ] {
            let error = take_in::<Bytes>(parcel).err().unwrap();
            assert!(std::format!("{error}").contains(cause), "{error}");
        }
    }
}
