//! Ways to remember which states have been seen.
//!
//! | Set | Needs | Keeps | Exact |
//! |---|---|---|---|
//! | [`Hashed`], the default | nothing | each state | yes |
//! | [`ByKey`] | nothing | the part of a state that identifies it | yes |
//! | [`Packed`] | [`Pack`](crate::Pack) | part of an integer key | yes |
//! | [`BitSet`] | [`Rank`](crate::Rank) | one bit a rank | yes |
//! | `Compressed` | the `serde` feature | the parts of a state that are new | yes |
//! | [`Dominance`] | a key, and which of two states is better | the states that no other beats | yes |
//! | [`Fingerprints`] | nothing | a 64-bit hash a state | no |
//! | [`Bloom`] | nothing | a few bits a state, in a fixed size | no |
//! | [`NoSet`] | no cycles | nothing | yes |
//! | [`Canonical`] | [`Symmetric`](crate::Symmetric) | one state of each symmetry class | as the set inside |
//!
//! Pass one to an engine's `visited` option, such as [`Bfs::visited`](crate::Bfs::visited).
//! [`Dijkstra`](crate::Dijkstra) and [`AStar`](crate::AStar) take any [`ExactSet`], and a question whose
//! answer holds every state takes a [`WholeSet`]. To see which suits your space, use [`compare`](crate::compare).

mod bit_set;
mod bloom;
mod built_in;
mod by_key;
mod canonical;
#[cfg(feature = "serde")]
pub(crate) mod compressed;
mod copying;
mod dominance;
mod fingerprints;
mod hashed;
mod keying;
mod no_set;
mod numbering;
mod packed;
mod sample;
mod set;
#[cfg(feature = "parallel")]
pub(crate) mod shared;

pub use crate::store::{DefaultHashBuilder, DefaultHasher};
pub use bit_set::BitSet;
pub use bloom::Bloom;
pub use built_in::BuiltIn;
pub(crate) use built_in::{LayerCodec, Services, Storage, is_hashed, storage};
pub use by_key::ByKey;
pub use canonical::Canonical;
#[cfg(feature = "serde")]
pub use compressed::Compressed;
pub(crate) use copying::Copying;
pub use dominance::Dominance;
pub use fingerprints::Fingerprints;
pub use hashed::Hashed;
#[cfg(feature = "parallel")]
pub use keying::ParallelExactSet;
pub use keying::{ExactSet, WholeSet};
pub(crate) use keying::{Keying, OfNodes, Turned, WholeKeying};
pub use no_set::NoSet;
pub(crate) use numbering::Numbering;
pub use packed::Packed;
pub use set::VisitedSet;
pub(crate) use set::{TENDED_EVERY, conclusive, lists_all};
#[cfg(feature = "parallel")]
pub use shared::ParallelSet;
