//! The set itself.

use alloc::vec::Vec;
use core::fmt;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::encoding::{Encoder, compress_block, decode, decompress_block};
use super::parts::Parts;
use super::roots::{RootKey, Roots};
use crate::error::Result;
use crate::space::StateSpace;
use crate::store::{Budget, Poll, left_of};
use crate::visited::set::{LayerCodec, VisitedSet, batch_size_for};

/// Keeps states that `serde` can write, in far less memory than they take themselves, by sharing the
/// parts that they have in common. It is exact, and suits structs of `Vec`s and sets.
///
/// The layers of a [`Bfs`](crate::Bfs) and the nodes of a best-first search are compressed too.
///
/// A state must come back equal from `Serialize` and `Deserialize`. The set tries that on a sample
/// and gives [`BrokenContract`](crate::ErrorKind::BrokenContract) if not. Equal states must also be
/// written alike, which rules out a `HashSet` in a state. [`check::compressed`](crate::check::compressed)
/// tests both.
///
/// **Time:** one encoding and a few lookups an insertion, and one decoding an expansion.
/// **Space:** 5 to 18 bytes a state, and about 16 for each part that no earlier state had. That is
/// least when a move changes few fields and no field changes its length.
///
/// Needs the `serde` feature.
///
/// ```
/// use serde::{Deserialize, Serialize};
/// use state_space_search::{Bfs, from_moves, visited::Compressed};
///
/// #[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
/// struct Lamps {
///     lit: Vec<bool>,
/// }
///
/// let lamps = from_moves(Lamps { lit: vec![false; 300] }, |lamps, emit| {
///     for switch in (0..300).step_by(20) {
///         let mut next = lamps.clone();
///         next.lit[switch] ^= true;
///         emit(switch, next);
///     }
/// });
/// let mut bfs = Bfs::new(&lamps).visited(Compressed::new());
/// assert_eq!(bfs.census()?.total(), 32_768);
/// assert!(bfs.stats().memory_bytes < 32 * 32_768);
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[derive(Clone)]
pub struct Compressed {
    pub(crate) encoder: Encoder,
    pub(crate) parts: Parts,
    pub(super) roots: Roots,
    /// The roots of a batch.
    batch: Vec<RootKey>,
    /// Pays for all but the roots.
    budget: Budget,
    limit: usize,
}

impl Compressed {
    /// An empty set.
    pub fn new() -> Self {
        let (encoder, parts, batch, budget) = Default::default();
        let roots = Roots::new();
        Self { encoder, parts, roots, batch, budget, limit: usize::MAX }
    }

    /// The state for which `root` stands.
    pub(crate) fn state<T: DeserializeOwned>(&self, root: u64) -> Result<T> {
        let mut bytes = Vec::new();
        self.parts.restore(root, &mut bytes);
        decode(&mut &bytes[..])
    }

    /// Lets each of the two tables have what the other leaves.
    #[inline]
    fn divide_limit(&mut self) {
        self.budget.limit = left_of(self.limit, self.roots.bytes());
        self.roots.limit = left_of(self.limit, self.budget.held());
    }

    fn insert_roots(&mut self, is_new: &mut [bool]) -> Result<()> {
        self.batch.clear();
        for &root in self.parts.roots(&mut self.budget)? {
            let root = RootKey::new(root);
            self.roots.prefetch(root);
            self.budget.push(&mut self.batch, root)?;
        }
        self.divide_limit();
        for (&root, is_new) in self.batch.iter().zip(is_new) {
            *is_new = self.roots.insert(root)?;
        }
        self.divide_limit();
        Ok(())
    }
}

impl Default for Compressed {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Compressed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Compressed").finish_non_exhaustive()
    }
}

impl<S: StateSpace<State: Serialize + DeserializeOwned>> VisitedSet<S> for Compressed {
    fn reset(&mut self, _: &S) -> Result<()> {
        *self = Self { limit: self.limit, ..Self::new() };
        self.divide_limit();
        Ok(())
    }

    #[inline]
    fn insert(&mut self, space: &S, state: &S::State) -> Result<bool> {
        let mut is_new = [false];
        self.insert_batch(space, core::slice::from_ref(state), &mut is_new).map(|()| is_new[0])
    }

    fn is_exact(&self) -> bool {
        true
    }

    fn memory_bytes(&self) -> usize {
        self.budget.held() + self.roots.bytes()
    }

    /// Small batches keep the whole states that wait in them few, and in cache.
    fn batch_size(&self) -> usize {
        batch_size_for(self.roots.bytes()).min(16)
    }

    fn insert_batch(&mut self, _: &S, states: &[S::State], is_new: &mut [bool]) -> Result<()> {
        self.parts.begin_batch();
        for state in states {
            self.parts.add(self.encoder.encode(state)?, &mut self.budget)?;
        }
        self.insert_roots(is_new)
    }

    fn set_memory_budget(&mut self, bytes: usize) {
        self.limit = bytes;
        self.divide_limit();
    }

    fn grow_ahead(&mut self, poll: Poll) -> Result<()> {
        self.parts.grow_ahead(&mut (&mut self.budget, &mut *poll as Poll))?;
        self.divide_limit();
        self.roots.grow_ahead(poll)
    }

    fn layer_codec(&self) -> Option<LayerCodec<S::State>> {
        Some(LayerCodec { compress: compress_block, decompress: decompress_block })
    }
}
