//! A space seen through its keys, for the engines that store or send nothing else.
//!
//! A [`key`] is a packed word or a state's serde encoding. All that differs between the two lies in this
//! folder: how they are laid out in a file is a [`format`](mod@format), and a cluster's worker sends and
//! keeps them as [`owned`] keys. [`digest`] recognises a problem, and [`watch`] checks properties.

#[cfg(feature = "serde")]
mod bytes;
mod digest;
#[cfg(feature = "disk")]
mod format;
mod key;
#[cfg(feature = "cluster")]
mod owned;
#[cfg(all(feature = "disk", feature = "serde"))]
mod prefixes;
mod sort;
mod watch;

use crate::answer::{Path, PathBuilder};
use crate::engine::question::{Extent, Meter, Originals, SearchedLayers, Starts};
use crate::error::{Error, Result};
use crate::space::contract::KeyWidth;
use crate::space::{Pack, StateSpace};
use crate::visited::Copying;
#[cfg(feature = "serde")]
use crate::{
    space::Serialized,
    visited::compressed::{Encodings, decode},
};

#[cfg(any(feature = "serde", feature = "cluster"))]
pub(crate) use key::check_length;
pub(crate) use key::{KeyList, StoredKey, from_le_bytes};
pub(crate) use sort::sort_distinct;
pub(crate) use watch::{KeyAtDepth, Watch};
#[cfg(feature = "disk")]
pub(crate) use {
    digest::MoveSum,
    format::{Format, FrameLayout, MAX_FRAME_KEYS, Outline, RecentKeys, set_len},
    sort::sort,
};
#[cfg(feature = "cluster")]
pub(crate) use {digest::absorb, owned::OwnedKeys};

/// A space whose states can be written to a file or sent to another process, which is what the disk and
/// cluster engines need. That is any space with [`Pack`], and with the `serde` feature any that `serialized`
/// returns. The trait is sealed.
///
/// Needs the `disk` or the `cluster` feature.
#[diagnostic::on_unimplemented(
    message = "the states of `{Self}` cannot be stored or sent",
    note = "if they have `Serialize` and `Deserialize`, enable the `serde` feature and call `.serialized()`, after any other adaptor",
    note = "or give the range of each field with `.within(..)` or `.within_by(..)`, or implement `Pack`"
)]
#[expect(private_bounds, reason = "the private trait is the seal")]
#[doc(alias = "KeyCodec")]
pub trait Portable: KeyCodec {}

impl<S: Pack> Portable for S {}

#[cfg(feature = "serde")]
impl<S: StateSpace<State: serde::Serialize + serde::de::DeserializeOwned>> Portable
    for Serialized<S>
{
}

/// How states become keys, and keys states.
pub(crate) trait KeyCodec: StateSpace {
    type Stored: StoredKey;
    /// What encoding needs besides the space.
    type Encoder: Clone + Sync;
    const COPYING: Copying;

    /// An encoder, and the width of a key's [`number`](StoredKey::number).
    fn encoder(&self) -> Result<(Self::Encoder, u32)>;
    fn encode(&self, encoder: &mut Self::Encoder, state: &Self::State) -> Result<Self::Stored>;
    fn decode(&self, key: &Self::Stored) -> Result<Self::State>;

    /// As [`encode`](Self::encode), for a key that is only compared with one that was made before.
    #[cfg(feature = "disk")]
    #[inline(always)]
    fn encode_unchecked(
        &self,
        encoder: &mut Self::Encoder,
        state: &Self::State,
    ) -> Result<Self::Stored> {
        self.encode(encoder, state)
    }
}

impl<S: Pack> KeyCodec for S {
    type Stored = S::Key;
    type Encoder = KeyWidth<S::Key>;
    const COPYING: Copying = Copying::Pack;

    fn encoder(&self) -> Result<(Self::Encoder, u32)> {
        KeyWidth::of(self).map(|width| (width, width.bits()))
    }

    #[inline(always)]
    fn encode(&self, width: &mut Self::Encoder, state: &S::State) -> Result<S::Key> {
        width.pack(self, state)
    }

    #[inline(always)]
    fn decode(&self, &key: &S::Key) -> Result<S::State> {
        Ok(self.unpack(key))
    }
}

#[cfg(feature = "serde")]
impl<S: StateSpace<State: serde::Serialize + serde::de::DeserializeOwned>> KeyCodec
    for Serialized<S>
{
    type Stored = bytes::Bytes;
    type Encoder = Encodings;
    const COPYING: Copying = Copying::Serde;

    fn encoder(&self) -> Result<(Encodings, u32)> {
        Ok((Encodings::default(), u128::BITS))
    }

    /// Every state is read back, new or not, since one that loses a field looks like an old one.
    fn encode(&self, buffer: &mut Encodings, state: &S::State) -> Result<bytes::Bytes> {
        let bytes = buffer.replace_checked(state)?;
        check_length(bytes.len()).map(|()| bytes::Bytes::from_bytes(bytes))
    }

    fn decode(&self, key: &bytes::Bytes) -> Result<S::State> {
        decode(&mut &**key)
    }

    #[cfg(feature = "disk")]
    fn encode_unchecked(&self, buffer: &mut Encodings, state: &S::State) -> Result<bytes::Bytes> {
        buffer.clear();
        buffer.push(state).map(bytes::Bytes::from_bytes)
    }
}

pub(crate) struct KeyedSpace<'s, S: Portable> {
    pub(crate) space: &'s S,
    /// The width of a key's [`number`](StoredKey::number).
    pub(crate) bits: u32,
    encoder: S::Encoder,
}

impl<'s, S: Portable> KeyedSpace<'s, S> {
    pub(crate) fn new(space: &'s S) -> Result<Self> {
        space.encoder().map(|(encoder, bits)| Self { space, bits, encoder })
    }

    #[cfg(feature = "disk")]
    pub(crate) fn encoder(&self) -> S::Encoder {
        self.encoder.clone()
    }

    /// The keys of the starts, ascending and distinct.
    pub(crate) fn starts(
        &self,
        starts: &Starts<S::State>,
        meter: &mut Meter,
    ) -> Result<KeyList<S::Stored>> {
        let (mut keys, mut encoder) = (KeyList::new(&meter.budget), self.encoder.clone());
        starts.each(self.space, |start| {
            meter.tick()?;
            keys.push(self.checked_key(&mut encoder, &start)?)
        })?;
        sort_distinct(&mut keys, &mut || meter.poll())?;
        Ok(keys)
    }

    /// Calls `visit` with each successor and its key until it fails.
    #[inline(always)]
    pub(crate) fn successors<E: From<Error>>(
        &self,
        key: &S::Stored,
        meter: &mut Meter,
        mut visit: impl FnMut(S::Stored, &S::State, &mut Meter) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut encoder = self.encoder.clone();
        meter.each_uncounted_move(
            self.space,
            &self.space.decode(key)?,
            #[inline(always)]
            |meter, _, next| visit(self.space.encode(&mut encoder, &next)?, &next, meter),
        )
    }

    /// Whether a move leads from one key to the other. Once a search `has_failed`, a state that it had not
    /// expanded may well fail too, and is passed over.
    pub(crate) fn has_move(
        &self,
        from: &S::Stored,
        to: &S::Stored,
        has_failed: bool,
        meter: &mut Meter,
    ) -> Result<bool> {
        let mut found = false;
        let outcome = self.successors(from, meter, |next, _, _| {
            found |= next == *to;
            Ok(())
        });
        if has_failed { Ok(found) } else { outcome.map(|()| found) }
    }

    /// Makes sure, before an answer is given, that decoded states behave as the real ones do.
    pub(crate) fn compare_copies(
        &self,
        starts: &Starts<S::State>,
        extent: Extent,
        same_verdicts: &mut dyn FnMut(&S::State, &S::State) -> bool,
        meter: &mut Meter,
    ) -> Result<()> {
        let (space, mut encoder) = (self.space, self.encoder.clone());
        let copy_of = &mut |state: &_| space.decode(&space.encode(&mut encoder, state)?);
        let searched = &mut SearchedLayers { copy_of, same_verdicts };
        Originals { space, starts, copying: S::COPYING }.compare(extent, searched, meter)
    }

    /// Fails if two keys, which differ, stand for equal states.
    pub(crate) fn check_distinct(&self, one: &S::Stored, other: &S::Stored) -> Result<()> {
        if self.space.decode(one)? == self.space.decode(other)? {
            return Err(Error::written_differently());
        }
        Ok(())
    }

    /// The key of a state, which is made sure to give it back. An encoding always is.
    fn checked_key(&self, encoder: &mut S::Encoder, state: &S::State) -> Result<S::Stored> {
        let key = self.space.encode(encoder, state)?;
        if S::Stored::IS_WORD && self.space.decode(&key)? != *state {
            return Err(Error::broken(format_args!(
                "`unpack` does not give back the state with the key {}; `check::pack` names it",
                key.number()
            )));
        }
        Ok(key)
    }

    /// The path whose states have these keys, given from its end back to its start.
    pub(crate) fn path_back_through(
        &self,
        keys: &[S::Stored],
        meter: &mut Meter,
    ) -> Result<Path<S::State, S::Action>> {
        let mut path = PathBuilder::new(keys.len() - 1, &meter.budget)?;
        for key in keys.iter().rev() {
            if !path.move_to(self.space, self.space.decode(key)?, meter)? {
                return Err(Error::unrepeatable());
            }
        }
        Ok(path.finish())
    }
}
