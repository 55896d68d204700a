//! Any packed space as one whose states are written with many different lengths.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use state_space_search::{Key, Pack, Result, Serialized, StateSpace};

const PADDING: &str = "paddingpaddingpaddingpaddingpaddingpaddingpaddingpaddingpaddingpadding";

/// A key that is written before up to 70 bytes of padding, so that some fit in place and some do not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Padded<K>(pub K);

impl PartialEq<u32> for Padded<u32> {
    fn eq(&self, other: &u32) -> bool {
        self.0 == *other
    }
}

impl From<Padded<u32>> for u32 {
    fn from(state: Padded<u32>) -> u32 {
        state.0
    }
}

impl<K: Key + Serialize> Serialize for Padded<K> {
    fn serialize<W: Serializer>(&self, writer: W) -> Result<W::Ok, W::Error> {
        let padding = (self.0.into() % 71) as usize;
        (self.0, &PADDING[..padding]).serialize(writer)
    }
}

impl<'de, K: Deserialize<'de>> Deserialize<'de> for Padded<K> {
    fn deserialize<R: Deserializer<'de>>(reader: R) -> Result<Self, R::Error> {
        <(K, &str)>::deserialize(reader).map(|(key, _)| Self(key))
    }
}

pub struct PaddedSpace<S>(S);

pub fn keyed<S: Pack<Key: Serialize + DeserializeOwned>>(space: S) -> Serialized<PaddedSpace<S>> {
    PaddedSpace(space).serialized()
}

impl<S: Pack> StateSpace for PaddedSpace<S> {
    type State = Padded<S::Key>;
    type Action = S::Action;

    fn starts(&self) -> impl IntoIterator<Item = Self::State> {
        self.0.starts().into_iter().map(|start| Padded(self.0.pack(&start)))
    }

    fn successors(&self, state: &Self::State, mut emit: impl FnMut(S::Action, Self::State)) {
        let emit = |action, next| {
            emit(action, next);
            true
        };
        self.successors_while(state, emit).unwrap();
    }

    fn successors_while(
        &self,
        state: &Self::State,
        mut emit: impl FnMut(S::Action, Self::State) -> bool,
    ) -> Result<()> {
        let emit = |action, next| emit(action, Padded(self.0.pack(&next)));
        self.0.successors_while(&self.0.unpack(state.0), emit)
    }
}
