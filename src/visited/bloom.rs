//! A Bloom filter (bit-state hashing).

use core::fmt;
use core::hash::Hash;

use super::built_in::{BuiltIn, BuiltInSet, Services};
use super::set::{TENDED_EVERY, VisitedSet, batch_size_for};
#[cfg(feature = "parallel")]
use super::shared::{Groups, Shards, Share, Shared, SharedBatch, Sharing};
use crate::error::{Error, Result};
use crate::space::StateSpace;
use crate::store::{Bits, Budget, Checkpoint, pipeline, strong_hash};

/// A state sets one bit in each lane of one block.
const LANES: usize = 4;
const LANE_BITS: usize = 128;
const BLOCK_BITS: usize = LANES * LANE_BITS;

/// Keeps four bits for each state in an array of fixed size. **Lossy:** a state whose bits have all
/// been set by others is taken for known.
///
/// It never grows, so it suits a hunt for a counter-example in a space too large to finish. With one
/// byte a state it misses about 0.6% of them, and with four bytes 0.007%. Once the array is nearly
/// full, the estimate of the loss falls short.
///
/// **Time:** one hash and one or two cache misses an insertion. **Space:** as given.
///
/// ```
/// use state_space_search::{Bfs, puzzles::Pancakes, visited::Bloom};
///
/// let pancakes = Pancakes::new(8)?;
/// let mut bfs = Bfs::new(&pancakes).visited(Bloom::new(40_000));
/// let census = bfs.census()?;
/// assert!(!census.is_exact());
/// let estimate = census.total() as f64 + bfs.stats().missed_estimate;
/// assert!((estimate - 40_320.0).abs() < 100.0);
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[derive(Clone)]
pub struct Bloom {
    filter: Filter,
    missed: f64,
    budget: Budget,
}

#[derive(Clone)]
struct Filter {
    /// Empty until the first reset or insertion.
    bits: Bits,
    blocks: usize,
    seed: u64,
}

impl Filter {
    #[inline(always)]
    fn hash(&self, state: &impl Hash) -> u64 {
        strong_hash(state, self.seed)
    }

    /// The hash's top bits choose the block, and its low bits the place in each lane.
    #[inline(always)]
    fn block(&self, hash: u64) -> usize {
        ((u128::from(hash) * self.blocks as u128) >> 64) as usize
    }

    /// No other thread may be using the same block.
    #[inline(always)]
    fn insert(&self, hash: u64, missed: &mut f64) -> bool {
        let lanes: [usize; LANES] =
            core::array::from_fn(|n| self.block(hash) * BLOCK_BITS + n * LANE_BITS);
        let bits: [usize; LANES] =
            core::array::from_fn(|n| lanes[n] + (hash >> (7 * n)) as usize % LANE_BITS);
        if bits.iter().fold(true, |known, &bit| known & self.bits.get(bit)) {
            return false;
        }
        // This block turns away `chance / (1 - chance)` new states for each that it lets in.
        let ones = lanes.map(|lane| self.bits.count_ones(lane..lane + LANE_BITS));
        let chance = f64::from(ones.iter().product::<u32>()) / LANE_BITS.pow(LANES as u32) as f64;
        *missed += chance / (1.0 - chance);
        for bit in bits {
            self.bits.set::<false>(bit);
        }
        true
    }

    #[inline(always)]
    fn insert_all(
        &self,
        len: usize,
        hash: impl Fn(usize) -> u64,
        missed: &mut f64,
        mut report: impl FnMut(usize, bool),
    ) -> Result<()> {
        // The array is not aligned, so a block may span two cache lines.
        let prefetch = |_: &f64, hash| {
            self.bits.prefetch(self.block(hash) * BLOCK_BITS);
            self.bits.prefetch(self.block(hash) * BLOCK_BITS + BLOCK_BITS - 1);
        };
        pipeline(
            missed,
            len,
            |n| Ok(hash(n)),
            prefetch,
            |missed, n, hash| {
                report(n, self.insert(hash, missed));
                Ok(())
            },
        )
    }
}

impl Bloom {
    /// An empty filter of this many bytes, rounded down to a multiple of 64 but to no less than 64.
    /// It takes its memory when a search begins. Zero bytes gives
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput).
    pub fn new(bytes: usize) -> Self {
        let blocks = (bytes / (BLOCK_BITS / 8)).max(bytes.min(1));
        let filter = Filter { bits: Bits::default(), blocks, seed: 0 };
        Self { filter, missed: 0.0, budget: Budget::default() }
    }

    /// Uses another hash function. A second search with another seed misses other states.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.filter.seed = seed;
        self
    }

    #[inline(always)]
    fn allocate(&mut self) -> Result<()> {
        if self.filter.bits.bytes() == 0 {
            if self.filter.blocks == 0 {
                return Err(Error::invalid("a Bloom filter needs at least one byte"));
            }
            let len =
                self.filter.blocks.checked_mul(BLOCK_BITS).ok_or_else(Error::out_of_memory)?;
            self.filter.bits = Bits::new(len, &self.budget)?;
        }
        Ok(())
    }
}

impl fmt::Debug for Bloom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes = self.filter.blocks * (BLOCK_BITS / 8);
        f.debug_struct("Bloom").field("bytes", &bytes).finish_non_exhaustive()
    }
}

impl<S: StateSpace> VisitedSet<S> for Bloom {
    fn reset(&mut self, _: &S) -> Result<()> {
        (self.filter.bits, self.missed) = (Bits::default(), 0.0);
        self.allocate()
    }

    #[inline(always)]
    fn insert(&mut self, _: &S, state: &S::State) -> Result<bool> {
        self.allocate()?;
        Ok(self.filter.insert(self.filter.hash(state), &mut self.missed))
    }

    fn is_exact(&self) -> bool {
        false
    }

    fn memory_bytes(&self) -> usize {
        self.filter.bits.bytes()
    }

    fn batch_size(&self) -> usize {
        batch_size_for::<S::State>(self.filter.bits.bytes())
    }

    fn insert_batch(&mut self, _: &S, states: &[S::State], is_new: &mut [bool]) -> Result<()> {
        self.allocate()?;
        let hash = |n: usize| self.filter.hash(&states[n]);
        self.filter.insert_all(states.len(), hash, &mut self.missed, |n, new| is_new[n] = new)
    }

    fn grow_ahead(&mut self, _: Checkpoint) -> Result<()> {
        self.filter.bits.0.note_writes(TENDED_EVERY as usize)
    }

    fn missed_estimate(&self) -> f64 {
        self.missed
    }

    fn built_in(&mut self) -> impl BuiltIn<S, Self> {
        BuiltInSet(self)
    }
}

impl<S: StateSpace> Services<S, Bloom> for BuiltInSet<'_, Bloom> {
    fn charge_to(self, budget: &Budget) -> bool {
        self.0.filter.bits.0.charge_to(budget);
        self.0.budget = budget.clone();
        true
    }
}

/// A lock for each stripe of blocks, with the states missed there. Atomic bits would not do: two
/// threads could each be first to one of a state's bits, and both call it new.
#[cfg(feature = "parallel")]
pub(crate) struct Stripes(Shards<f64>);

#[cfg(feature = "parallel")]
impl Shared for Stripes {
    fn bytes(&self) -> usize {
        0
    }
}

#[cfg(feature = "parallel")]
impl<S: StateSpace> Share<S> for Bloom {
    type Shared = Stripes;
    type Buffers = Groups<u64>;

    fn share(&mut self, _: &S, team: Sharing) -> Result<Stripes> {
        Ok(Stripes(Shards::new(team.shard_bits, || 0.0)))
    }

    fn insert_shared(
        &self,
        Stripes(stripes): &Stripes,
        groups: &mut Groups<u64>,
        batch: SharedBatch<S>,
    ) -> Result<()> {
        let SharedBatch { states, is_new, budget, .. } = batch;
        let route = |n: usize| {
            let hash = self.filter.hash(&states[n]);
            Ok((self.filter.block(hash) % (1 << stripes.bits()), hash))
        };
        stripes.insert_grouped(groups, states.len(), budget, route, |missed, group| {
            let report = |n: usize, new| is_new[group[n].1 as usize] = new;
            self.filter.insert_all(group.len(), |n| group[n].0, missed, report)
        })
    }

    fn grow_shared(&self, _: &Stripes, _: Checkpoint) -> Result<()> {
        self.filter.bits.0.note_writes(TENDED_EVERY as usize)
    }

    fn missed_shared(&self, Stripes(stripes): &Stripes) -> f64 {
        stripes.sum(|&missed| missed)
    }
}
