//! Containers that know nothing of spaces. Each charges its growth to a [`Budget`], gives it back when
//! dropped, and reports a failed allocation instead of aborting.
//!
//! | Job | Files |
//! |---|---|
//! | lists | `list`, a `Vec` that can pay for what its items own; `blocks`, which is freed as it is read; `zeroed` and `bits`, which are lazily zeroed; `adjacency` |
//! | sets | `value_set`, of whole values; `key_table`, of integers, in the cache `line`s that it searches; `slots`, which wraps hashbrown |
//! | numbered states | `nodes`, found by a `hash_index` or a `rank_index`; `tree`, which adds parents and actions |
//! | open nodes | `queue` |
//! | memory | `budget`, the ledger; `weight` and `scale`, for what items own; `quota`, for actions; `headroom`, the guard |
//! | the machine | `hash`, `word`, `pipeline` for batches, `system` for pages and prefetches, and rayon's `pool` |

mod adjacency;
mod bits;
mod blocks;
mod budget;
mod hash;
mod hash_index;
pub(crate) mod headroom;
mod key_table;
mod line;
mod list;
mod nodes;
mod pipeline;
#[cfg(feature = "parallel")]
pub(crate) mod pool;
mod queue;
mod quota;
mod rank_index;
mod scale;
mod slots;
pub(crate) mod system;
mod tree;
mod value_set;
mod weight;
mod word;
mod zeroed;

pub(crate) use adjacency::{Adjacency, EdgeId, edge_id};
pub(crate) use bits::{Bits, Cells};
#[cfg(feature = "cluster")]
pub(crate) use blocks::BlockPosition;
pub(crate) use blocks::Blocks;
pub(crate) use budget::{Account, Budget, Charge, Checkpoint, is_due_to_grow};
pub use hash::{DefaultHashBuilder, DefaultHasher};
pub(crate) use hash::{ShortHash, fixed_hash, strong_hash};
pub(crate) use key_table::KeyTable;
pub(crate) use list::{List, lengthen, push_in_room};
pub(crate) use nodes::{FREE_BIT, Node, Nodes, Place, Record, if_moved};
use nodes::{MAX_NODES, next_base};
pub(crate) use pipeline::{BATCH, CACHED_BYTES, HEAP_BATCH, for_each_set, pipeline};
pub(crate) use queue::{Queue, Ranked};
pub(crate) use quota::ActionQuota;
pub(crate) use scale::Scale;
pub(crate) use slots::Slots;
pub(crate) use tree::{Link, Tree};
pub(crate) use value_set::{ValueSet, is_small_and_plain};
pub(crate) use weight::{guessed_bytes, owned_bytes};
pub(crate) use word::{Mixer, Word};
pub(crate) use zeroed::Zeroed;

/// Marks a branch as seldom taken, so that the compiler saves registers for its calls there, and not on the usual path.
#[cold]
#[inline]
pub(crate) fn seldom() {}

/// Writes a function that has the thread keep its argument, and gives what it kept before. Without `std`, and
/// while a thread is ending, it keeps nothing.
macro_rules! spare {
    ($(#[$doc:meta])* fn $name:ident($type:ty)) => {
        $(#[$doc])*
        #[inline]
        fn $name(_value: Option<$type>) -> Option<$type> {
            #[cfg(feature = "std")]
            {
                use core::cell::Cell;
                std::thread_local!(static SPARE: Cell<Option<$type>> = const { Cell::new(None) });
                SPARE.try_with(|spare| spare.replace(_value)).ok()?
            }
            #[cfg(not(feature = "std"))]
            None
        }
    };
}
pub(crate) use spare;

/// Implements a `Debug` that shows a type's name and at most one field, for a type that holds closures or large
/// tables. The brackets hold the generics.
macro_rules! brief_debug {
    ([$($generics:tt)*] $name:ident $(<$($param:tt),*>)? $(, $label:literal: $($field:tt)+)?) => {
        impl<$($generics)*> core::fmt::Debug for $name $(<$($param),*>)? {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_struct(stringify!($name))$(.field($label, &self.$($field)+))?.finish_non_exhaustive()
            }
        }
    };
}
pub(crate) use brief_debug;
