//! States as bytes, and blocks of them as fewer bytes.

use alloc::vec::Vec;
use core::hash::Hash;

use lz4_flex::block::{compress_into, decompress_into, get_maximum_output_size};
use postcard::ser_flavors::Size;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::store::{Budget, List, owned_bytes};

/// A state that can be written, read back and compared.
pub(crate) trait Encodable: Eq + Serialize + DeserializeOwned {}

impl<T: Eq + Serialize + DeserializeOwned> Encodable for T {}

/// Encodings, one after another.
#[derive(Clone, Debug, Default)]
pub(crate) struct Encodings {
    /// Writing to a slice is about twice as fast as pushing each byte, so this is kept longer than needed.
    storage: Vec<u8>,
    len: usize,
}

impl Encodings {
    #[inline]
    pub(super) fn bytes(&self) -> &[u8] {
        &self.storage[..self.len]
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.len = 0;
    }

    /// Appends the postcard encoding of `state`, and gives it.
    pub(crate) fn push<T: Serialize>(&mut self, state: &T) -> Result<&[u8]> {
        let len = loop {
            match postcard::to_slice(state, &mut self.storage[self.len..]) {
                Ok(written) => break written.len(),
                Err(error) => self.recover(state, error)?,
            }
        };
        self.extend(len).map(|bytes| &*bytes)
    }

    /// Makes room for `state`, if that is what it lacked. The error cannot tell, since `collect_str`
    /// or a user's `Serialize` may turn a full buffer into any other.
    #[cold]
    fn recover<T: Serialize>(&mut self, state: &T, error: postcard::Error) -> Result<()> {
        let len = postcard::serialize_with_flavor(state, Size::default()).map_err(unfit)?;
        if len <= self.storage.len() - self.len { Err(unfit(error)) } else { self.grow(len) }
    }

    /// Appends `len` bytes for the caller to fill.
    #[inline]
    pub(super) fn extend(&mut self, len: usize) -> Result<&mut [u8]> {
        if len > self.storage.len() - self.len {
            self.grow(len)?;
        }
        self.len += len;
        Ok(&mut self.storage[self.len - len..self.len])
    }

    fn grow(&mut self, least: usize) -> Result<()> {
        let more = least.max(self.storage.len());
        self.storage.try_reserve_exact(more).map_err(|_| Error::out_of_memory())?;
        self.storage.resize(self.storage.len() + more, 0);
        Ok(())
    }

    /// Appends the encodings of `states`, and gives them once it has seen each come back equal.
    pub(super) fn push_checked<T: Encodable>(&mut self, states: &[T]) -> Result<&[u8]> {
        let start = self.len;
        states.iter().try_for_each(|state| self.push(state).map(drop))?;
        let bytes = &self.bytes()[start..];
        let mut rest = bytes;
        for state in states {
            if decode::<T>(&mut rest)? != *state {
                return Err(changed());
            }
        }
        if rest.is_empty() { Ok(bytes) } else { Err(changed()) }
    }

    /// Holds only the encoding of `state`, and gives it once it has seen that come back equal and be written
    /// alike again. That catches most sets and maps whose order is left to chance.
    #[cfg(any(feature = "disk", feature = "cluster"))]
    pub(crate) fn replace_checked<T: Encodable>(&mut self, state: &T) -> Result<&[u8]> {
        self.clear();
        let mut rest = self.push(state)?;
        let back: T = decode(&mut rest)?;
        if back != *state || !rest.is_empty() {
            return Err(changed());
        }
        let len = self.len;
        self.push(&back)?;
        let (bytes, again) = self.bytes().split_at(len);
        if bytes == again { Ok(bytes) } else { Err(Error::written_differently()) }
    }
}

/// The state with which `bytes` begins, which it moves past.
pub(crate) fn decode<T: DeserializeOwned>(bytes: &mut &[u8]) -> Result<T> {
    let state;
    (state, *bytes) = postcard::take_from_bytes(bytes).map_err(unfit)?;
    Ok(state)
}

/// `state` as it comes back from its encoding.
pub(crate) fn copy_of<T: Encodable>(state: &T) -> Result<T> {
    decode(&mut Encodings::default().push(state)?)
}

#[cold]
fn unfit(error: postcard::Error) -> Error {
    let cause = match error {
        postcard::Error::WontImplement => {
            "its `Deserialize` needs a format that describes itself, as with an enum marked \
             `#[serde(tag = \"...\")]` or `#[serde(untagged)]`"
        }
        postcard::Error::SerializeSeqLengthUnknown => {
            "it has a list or map of unknown length, as with `#[serde(flatten)]`"
        }
        postcard::Error::SerdeSerCustom | postcard::Error::CollectStrError => {
            "its `Serialize` failed, as with a variant marked `#[serde(skip)]`"
        }
        _ => {
            "its `Deserialize` does not read what its `Serialize` wrote, as with \
             `#[serde(skip_serializing_if)]` or a skipped variant"
        }
    };
    Error::broken(format_args!("a state cannot be kept as bytes: {cause} (postcard: {error})"))
}

#[cold]
fn changed() -> Error {
    Error::broken(
        "a state is not equal to itself after `Serialize` and `Deserialize`, as happens with \
         `#[serde(skip)]`; `check::compressed` names it",
    )
}

/// Neighbours in a layer are much alike, which LZ4 makes use of. They are checked again because
/// under `Canonical` the set has seen only their canonical forms.
pub(super) fn compress_block<T: Encodable>(states: &[T], budget: &Budget) -> Result<List<u8>> {
    lz4(Encodings::default().push_checked(states)?, budget)
}

/// A block is the length of `bytes` and then their compressed form. The buffers are made here because
/// LZ4's own would abort if memory ran out.
fn lz4(bytes: &[u8], budget: &Budget) -> Result<List<u8>> {
    let mut buffer = List::filled(0, get_maximum_output_size(bytes.len()), &mut Budget::default())?;
    let len = compress_into(bytes, &mut buffer).map_err(Error::broken)?;
    let mut block = List::with_capacity(size_of::<usize>() + len, budget)?;
    block.extend(bytes.len().to_ne_bytes());
    block.extend(&buffer[..len]);
    Ok(block)
}

fn undo_lz4(block: &[u8]) -> Result<List<u8>> {
    let (len, compressed) = block.split_first_chunk().expect("a block begins with its length");
    let mut bytes = List::filled(0, usize::from_ne_bytes(*len), &mut Budget::default())?;
    decompress_into(compressed, &mut bytes).map_err(Error::broken)?;
    Ok(bytes)
}

/// Replaces `states` with the `len` that [`compress_block`] was given.
pub(super) fn decompress_block<T: DeserializeOwned + Hash>(
    block: &[u8],
    len: usize,
    states: &mut List<T>,
) -> Result<()> {
    let bytes = undo_lz4(block)?;
    let mut rest = &bytes[..];
    states.clear();
    states.reserve_exact(len)?;
    (0..len).try_for_each(|_| states.push_owning(decode(&mut rest)?, owned_bytes))
}
