//! A hash in place of each state (hash compaction).

use core::fmt;
use core::hash::Hash;

use super::built_in::{BuiltIn, BuiltInSet, Services};
use super::set::{VisitedSet, batch_size_for};
#[cfg(feature = "parallel")]
use super::shared::{Groups, Share, SharedBatch, SharedKeys, Sharing};
use crate::error::{Error, Result};
use crate::space::StateSpace;
use crate::store::{Budget, Checkpoint, KeyTable, strong_hash};

/// Keeps a 64-bit hash of each state, however large the state. **Lossy:** a state whose hash has
/// been seen is taken for known.
///
/// With `n` states about `n² / 2⁶⁵` are missed: one chance in 37 million for a million states, and
/// one in 37 for a billion. That supposes that `Hash` reads all that `Eq` compares, which
/// [`check::hash`](crate::check::hash) tests.
///
/// **Time:** one hash and one cache miss an insertion. **Space:** 9 to 18 bytes a state.
///
/// ```
/// use state_space_search::{Bfs, from_fn, visited::Fingerprints};
///
/// let words = from_fn(String::new(), |word| ["a", "b"].map(|letter| format!("{word}{letter}")));
/// let mut bfs = Bfs::new(&words).visited(Fingerprints::new()).max_depth(9);
/// assert_eq!(bfs.census()?.total(), 1023);
/// assert!(bfs.stats().missed_estimate < 1e-12);
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[derive(Clone)]
pub struct Fingerprints {
    printer: Printer,
    prints: KeyTable<u64>,
}

#[derive(Clone, Copy, Debug)]
struct Printer {
    bits: u32,
    seed: u64,
}

impl Printer {
    #[inline]
    fn checked(self) -> Result<Self> {
        let bits = self.bits;
        if (16..=64).contains(&bits) {
            return Ok(self);
        }
        Err(Error::invalid(format_args!("a fingerprint must have from 16 to 64 bits, not {bits}")))
    }

    #[inline(always)]
    fn print(self, state: &impl Hash) -> u64 {
        strong_hash(state, self.seed) >> (64 - self.bits)
    }

    /// While a share `x` of all prints is taken, `x / (1 - x)` states are missed for each one kept.
    /// The integral of that, up to the share taken now, is `-ln(1 - x) - x` for each possible print.
    fn missed(self, kept: usize) -> f64 {
        let prints = (1_u128 << self.bits.min(64)) as f64;
        let share = (kept as f64).min(prints - 0.5) / prints;
        // `core` has no logarithm. Each doubling of `1 - x` takes ln 2 off it, until its series is short.
        let (mut x, mut halvings) = (share, 0.0);
        while x > 0.5 {
            (x, halvings) = (2.0 * x - 1.0, halvings + 1.0);
        }
        let powers = core::iter::successors(Some(x * x), |power| Some(power * x));
        let terms = powers.zip(2..).map(|(power, n)| power / f64::from(n));
        let series =
            terms.take_while(|&term| term > x * x * 1e-7).fold(0.0, |sum, term| sum + term);
        prints * (halvings * core::f64::consts::LN_2 + (x - share) + series)
    }
}

impl Fingerprints {
    /// An empty set of 64-bit fingerprints.
    pub fn new() -> Self {
        Self::with_bits(64)
    }

    /// An empty set of fingerprints of 16 to 64 bits. Outside that range, questions give
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput).
    ///
    /// Each bit less doubles the loss. At 48 bits a search of over fifteen million states takes half
    /// the memory.
    pub fn with_bits(bits: u32) -> Self {
        Self { printer: Printer { bits, seed: 0 }, prints: KeyTable::new(bits, Budget::UNCOUNTED) }
    }

    /// Uses another hash function. A second search with another seed misses other states.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.printer.seed = seed;
        self
    }
}

impl Default for Fingerprints {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Fingerprints {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fingerprints").field("bits", &self.printer.bits).finish_non_exhaustive()
    }
}

impl<S: StateSpace> VisitedSet<S> for Fingerprints {
    fn reset(&mut self, _: &S) -> Result<()> {
        self.prints.reset(self.printer.checked()?.bits);
        Ok(())
    }

    #[inline(always)]
    fn insert(&mut self, _: &S, state: &S::State) -> Result<bool> {
        self.prints.insert(self.printer.checked()?.print(state))
    }

    fn is_exact(&self) -> bool {
        false
    }

    fn memory_bytes(&self) -> usize {
        self.prints.bytes()
    }

    fn batch_size(&self) -> usize {
        batch_size_for::<S::State>(self.prints.bytes())
    }

    fn insert_batch(&mut self, _: &S, states: &[S::State], is_new: &mut [bool]) -> Result<()> {
        let printer = self.printer.checked()?;
        is_new.fill(false);
        self.prints.insert_batch(
            states.len(),
            |n| Ok(printer.print(&states[n])),
            |n| is_new[n] = true,
        )
    }

    fn grow_ahead(&mut self, poll: Checkpoint) -> Result<()> {
        self.prints.grow_ahead(poll)
    }

    fn missed_estimate(&self) -> f64 {
        self.printer.missed(self.prints.len())
    }

    fn built_in(&mut self) -> impl BuiltIn<S, Self> {
        BuiltInSet(self)
    }
}

impl<S: StateSpace> Services<S, Fingerprints> for BuiltInSet<'_, Fingerprints> {
    fn charge_to(self, budget: &Budget) -> bool {
        self.0.prints.charge_to(budget);
        true
    }
}

#[cfg(feature = "parallel")]
impl<S: StateSpace> Share<S> for Fingerprints {
    type Shared = SharedKeys<u64>;
    type Buffers = Groups<u64>;

    fn share(&mut self, _: &S, team: Sharing) -> Result<Self::Shared> {
        SharedKeys::new(&mut self.prints, team)
    }

    fn insert_shared(
        &self,
        shared: &Self::Shared,
        groups: &mut Groups<u64>,
        batch: SharedBatch<S>,
    ) -> Result<()> {
        let states = batch.states;
        shared.insert(groups, batch, |n| Ok(self.printer.print(&states[n])))
    }

    fn missed_shared(&self, shared: &Self::Shared) -> f64 {
        self.printer.missed(shared.len())
    }

    fn grow_shared(&self, shared: &Self::Shared, poll: Checkpoint) -> Result<()> {
        shared.grow_ahead(poll)
    }
}
