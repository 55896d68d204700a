//! Containers that know nothing of spaces. Each charges its growth to a [`Budget`] and reports a
//! failed allocation instead of aborting.

mod account;
mod bits;
mod blocks;
mod budget;
mod cells;
mod hash;
mod hash_index;
mod interner;
mod key_table;
mod line;
mod pipeline;
mod slots;
pub(crate) mod system;
mod tree;
mod value_set;
mod word;

pub(crate) use account::{Account, Poll, is_due_to_grow};
pub(crate) use bits::Bits;
#[cfg(feature = "cluster")]
pub(crate) use blocks::BlockPosition;
pub(crate) use blocks::Blocks;
pub(crate) use budget::{Budget, bytes_of, left_of};
pub(crate) use cells::Cells;
pub use hash::{DefaultHashBuilder, DefaultHasher};
pub(crate) use hash::{fixed_hash, strong_hash};
pub(crate) use hash_index::{ShortHash, Vacancy};
pub(crate) use interner::Interner;
pub(crate) use key_table::KeyTable;
pub(crate) use pipeline::{BATCH, CACHED_BYTES, for_each_set, pipeline};
pub(crate) use slots::Slots;
pub(crate) use tree::{Node, Record, Tree};
pub(crate) use value_set::ValueSet;
pub(crate) use word::{Mixer, Word};
