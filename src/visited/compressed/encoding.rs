//! States as bytes, and blocks of them as fewer bytes.

use alloc::vec::Vec;

use lz4_flex::block::{compress_into, decompress_into, get_maximum_output_size};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::store::Budget;
use crate::visited::sample::RoundTrips;

/// Encodings, one after another.
#[derive(Clone, Debug, Default)]
pub(crate) struct Encodings {
    /// Writing to a slice is about twice as fast as pushing each byte, so this is kept longer than needed.
    storage: Vec<u8>,
    len: usize,
}

impl Encodings {
    #[inline]
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.storage[..self.len]
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.len = 0;
    }

    /// Appends the postcard encoding of `state`, and gives it.
    #[inline]
    pub(crate) fn push<T: Serialize>(&mut self, state: &T) -> Result<&[u8]> {
        let start = self.len;
        self.len += loop {
            match postcard::to_slice(state, &mut self.storage[start..]) {
                Ok(written) => break written.len(),
                Err(error) => self.recover(error)?,
            }
        };
        Ok(&self.storage[start..self.len])
    }

    #[cold]
    fn recover(&mut self, error: postcard::Error) -> Result<()> {
        if error != postcard::Error::SerializeBufferFull {
            return Err(unfit("written", error));
        }
        let more = self.storage.len().max(1024);
        self.storage.try_reserve_exact(more).map_err(|_| Error::out_of_memory())?;
        self.storage.resize(self.storage.len() + more, 0);
        Ok(())
    }
}

/// The state with which `bytes` begins, which it moves past.
#[inline]
pub(crate) fn decode<T: DeserializeOwned>(bytes: &mut &[u8]) -> Result<T> {
    let state;
    (state, *bytes) =
        postcard::take_from_bytes(bytes).map_err(|error| unfit("read back", error))?;
    Ok(state)
}

#[cold]
fn unfit(what: &str, error: postcard::Error) -> Error {
    Error::broken(format_args!(
        "a state could not be {what} by postcard ({error}); \
         `Compressed` cannot use `flatten`, `skip_serializing_if` or untagged enums"
    ))
}

/// Encodes states, and makes sure on a sample of them that they come back equal.
#[derive(Clone, Debug, Default)]
#[cfg_attr(not(feature = "parallel"), expect(unreachable_pub, reason = "`Share` names it"))]
pub struct Encoder {
    round_trips: RoundTrips,
    pub(super) encodings: Encodings,
}

impl Encoder {
    #[inline]
    pub(crate) fn encode<T: Eq + Serialize + DeserializeOwned>(
        &mut self,
        state: &T,
    ) -> Result<&[u8]> {
        self.encodings.clear();
        self.push(state)
    }

    /// Appends to the encodings.
    #[inline]
    pub(super) fn push<T: Eq + Serialize + DeserializeOwned>(
        &mut self,
        state: &T,
    ) -> Result<&[u8]> {
        let bytes = self.encodings.push(state)?;
        if self.round_trips.is_due() {
            let mut rest = bytes;
            if decode::<T>(&mut rest)? != *state || !rest.is_empty() {
                return Err(changed());
            }
        }
        Ok(bytes)
    }
}

#[cold]
fn changed() -> Error {
    Error::broken(
        "a state is not equal to itself after `Serialize` and `Deserialize`, as happens with \
         `#[serde(skip)]`; `check::compressed` names it",
    )
}

/// Neighbours in a layer are much alike, which LZ4 makes use of.
pub(super) fn compress_block<T: Serialize>(states: &[T], budget: &mut Budget) -> Result<Vec<u8>> {
    let mut encodings = Encodings::default();
    states.iter().try_for_each(|state| encodings.push(state).map(drop))?;
    lz4(encodings.bytes(), budget)
}

/// A block is the length of `bytes` and then their compressed form. The buffers are made here because
/// LZ4's own would abort if memory ran out.
fn lz4(bytes: &[u8], budget: &mut Budget) -> Result<Vec<u8>> {
    let mut buffer = Budget::default().filled(0, get_maximum_output_size(bytes.len()))?;
    let len = compress_into(bytes, &mut buffer).map_err(Error::broken)?;
    let mut block = Vec::new();
    budget.reserve_exact(&mut block, size_of::<usize>() + len)?;
    block.extend(bytes.len().to_ne_bytes());
    block.extend(&buffer[..len]);
    Ok(block)
}

fn undo_lz4(block: &[u8]) -> Result<Vec<u8>> {
    let (len, compressed) = block.split_first_chunk().expect("a block begins with its length");
    let mut bytes = Budget::default().filled(0, usize::from_ne_bytes(*len))?;
    decompress_into(compressed, &mut bytes).map_err(Error::broken)?;
    Ok(bytes)
}

/// Replaces `states` with the `len` that [`compress_block`] was given.
pub(super) fn decompress_block<T: DeserializeOwned>(
    block: &[u8],
    len: usize,
    states: &mut Vec<T>,
) -> Result<()> {
    let bytes = undo_lz4(block)?;
    let (mut rest, budget) = (&bytes[..], &mut Budget::default());
    states.clear();
    states.try_reserve_exact(len).map_err(|_| Error::out_of_memory())?;
    (0..len).try_for_each(|_| budget.push(states, decode(&mut rest)?))
}
