//! Exact compression of any state that `serde` can write.

mod encoding;
mod part_table;
mod parts;
mod roots;
#[cfg(feature = "parallel")]
mod shared;
#[cfg(feature = "cluster")]
mod strings;
mod table;

use alloc::borrow::Cow;
use alloc::boxed::Box;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::Result;
use crate::space::StateSpace;
use crate::store::{
    Account, Budget, Checkpoint, Node, Nodes, Place, Record, ShortHash, brief_debug,
};
use crate::visited::Copying;
use crate::visited::built_in::{BuiltIn, BuiltInSet, LayerCodec, Services, Storage};
use crate::visited::keying::{ExactSet, Keying};
use crate::visited::numbering::{Numbering, numbering};
use crate::visited::set::{VisitedSet, batch_size_for};
use encoding::{compress_block, decompress_block};
use table::{TURN, TreeTable, hash, sift};

pub(crate) use encoding::copy_of;
#[cfg(any(feature = "disk", feature = "cluster"))]
pub(crate) use encoding::{Encodings, decode};
#[cfg(feature = "cluster")]
pub(crate) use strings::Strings;

/// About the most that the encodings of a batch may take.
const BATCH_BYTES: usize = 32 << 10;

/// Keeps states that `serde` can write, in far less memory than they take themselves, by sharing the
/// parts that they have in common. It is exact, and suits structs of `Vec`s and sets.
///
/// The layers of a [`Bfs`](crate::Bfs) and the nodes of a best-first search are compressed too.
///
/// States are told apart by their own `Hash` and `Eq`, never by their bytes, so equal states may be
/// written differently, as with a `HashSet` field. Each state that is kept is first read back. If it
/// does not come back equal, the search ends in [`BrokenContract`](crate::ErrorKind::BrokenContract),
/// and [`check::compressed`](crate::check::compressed) names the state.
///
/// The search goes on from the decoded states, so moves, costs, goals and properties must not read a field that
/// serde skips. Before it answers, it compares the real states nearest the starts, and a sample of the rest, with
/// their decoded copies, and a difference is `BrokenContract` too. That calls your closures a few more times.
///
/// **Time:** a hash and a decoding an insertion, an encoding for each new state, and a decoding an
/// expansion. **Space:** 8 to 16 bytes a state, and about 16 for each part that no earlier state had.
/// That is least when a move changes few fields and no field changes its length.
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
/// let lamps = from_moves(Lamps { lit: vec![false; 100] }, |lamps, emit| {
///     for switch in (0..100).step_by(8) {
///         let mut next = lamps.clone();
///         next.lit[switch] ^= true;
///         emit(switch, next);
///     }
/// });
/// let mut bfs = Bfs::new(&lamps).visited(Compressed::new());
/// assert_eq!(bfs.census()?.total(), 8192);
/// assert!(bfs.stats().memory_bytes < 32 * 8192);
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Compressed {
    table: TreeTable,
}

impl Compressed {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }
}

brief_debug!([] Compressed);

impl<S: StateSpace<State: Serialize + DeserializeOwned>> VisitedSet<S> for Compressed {
    fn reset(&mut self, _: &S) -> Result<()> {
        self.table.take();
        Ok(())
    }

    fn insert(&mut self, _: &S, state: &S::State) -> Result<bool> {
        self.table.insert(hash(state), state)
    }

    fn is_exact(&self) -> bool {
        true
    }

    fn memory_bytes(&self) -> usize {
        self.table.bytes()
    }

    /// A long batch saves decoding the states that it repeats, but holds them all whole.
    fn batch_size(&self) -> usize {
        let most = BATCH_BYTES / self.table.forest.parts.longest().max(1);
        batch_size_for::<S::State>(self.table.bytes()).min(most.clamp(1, TURN))
    }

    fn insert_batch(&mut self, _: &S, states: &[S::State], is_new: &mut [bool]) -> Result<()> {
        let table = &mut self.table;
        for (states, is_new) in states.chunks(TURN).zip(is_new.chunks_mut(TURN)) {
            let hashes = &sift(states, is_new)[..states.len()];
            hashes.iter().for_each(|&hash| table.roots.prefetch(hash));
            for ((state, &hash), is_new) in states.iter().zip(hashes).zip(is_new) {
                *is_new = *is_new && table.insert(hash, state)?;
            }
        }
        Ok(())
    }

    fn grow_ahead(&mut self, poll: Checkpoint) -> Result<()> {
        self.table.forest.parts.grow_ahead(poll)
    }

    fn built_in(&mut self) -> impl BuiltIn<S, Self> {
        BuiltInSet(self)
    }
}

impl<S: StateSpace<State: Serialize + DeserializeOwned>> Services<S, Compressed>
    for BuiltInSet<'_, Compressed>
{
    const STORAGE: Storage = Storage::MaybeCompressed;

    fn charge_to(self, budget: &Budget) -> bool {
        self.0.table.charge_to(budget);
        true
    }

    fn layer_codec(self) -> Option<LayerCodec<S::State>> {
        Some(LayerCodec { compress: compress_block, decompress: decompress_block, copy_of })
    }

    fn numbering<'a>(self, space: &'a S) -> Option<Box<dyn Numbering<S::State> + 'a>>
    where
        Self: 'a,
    {
        Some(numbering(space, self.0))
    }
}

impl<S: StateSpace<State: Serialize + DeserializeOwned>> ExactSet<S> for Compressed {}

/// A node holds a root, in halves so that it has no padding.
impl<S: StateSpace<State: Serialize + DeserializeOwned>> Keying<S> for Compressed {
    type Key = ShortHash;
    type Item = [u32; 2];
    const COPYING: Option<Copying> = Some(Copying::Serde);

    fn prepare(&mut self, _: &S, budget: &Budget) -> Result<Option<usize>> {
        self.table = TreeTable::new(budget);
        Ok(None)
    }

    fn shared_key(&self, _: &S, state: &mut S::State) -> Result<ShortHash> {
        Ok(ShortHash(hash(state)))
    }

    fn place(&self, &hash: &ShortHash) -> Place {
        Place::Hash(hash)
    }

    fn shared_find<D>(
        &self,
        nodes: &Nodes<[u32; 2], D>,
        &hash: &ShortHash,
        state: &S::State,
        _: Option<&S::State>,
    ) -> Result<Option<Node>> {
        find_root(nodes, hash, |root| Ok(self.table.forest.load::<S::State>(root)? == *state))
    }

    /// This reuses a buffer.
    fn find<D>(
        &mut self,
        nodes: &Nodes<[u32; 2], D>,
        &hash: &ShortHash,
        state: &S::State,
        _: Option<&S::State>,
    ) -> Result<Option<Node>> {
        find_root(nodes, hash, |root| self.table.forest.is(root, state))
    }

    fn add<D>(
        &mut self,
        nodes: &mut Nodes<Self::Item, D>,
        hash: Self::Key,
        state: S::State,
        data: D,
        account: &mut (impl Account + ?Sized),
    ) -> Result<Node> {
        self.table.forest.parts.grow_ahead(&mut || account.poll())?;
        let item =
            self.table.forest.store(&state).map(|root| [root as u32, (root >> 32) as u32])?;
        nodes.add(Place::Hash(hash), Record { item, data }, |_| 0, account)
    }

    fn load<'a>(&self, _: &S, &halves: &'a [u32; 2]) -> Result<Cow<'a, S::State>> {
        self.table.forest.load(root(halves)).map(Cow::Owned)
    }

    fn copy_of(_: &S, state: &S::State) -> Result<S::State> {
        copy_of(state)
    }
}

/// The node with this hash whose root passes `test`.
fn find_root<D>(
    nodes: &Nodes<[u32; 2], D>,
    hash: ShortHash,
    mut test: impl FnMut(u64) -> Result<bool>,
) -> Result<Option<Node>> {
    let mut is_it = Ok(false);
    let node = nodes.find_by_hash(hash, |node| {
        is_it = test(root(nodes[node].item));
        is_it != Ok(false)
    });
    is_it.map(|_| node)
}

fn root([low, high]: [u32; 2]) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}
