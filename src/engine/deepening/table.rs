//! A transposition table: the least cost at which each of some states has been entered.
//!
//! A state that was reached more cheaply before, in any iteration, is on no cheapest path at this cost. One that
//! was reached at the same cost in this iteration has had its moves tried. Whatever the table forgets is only
//! searched again.
//!
//! With `skip_after` the second rule would be wrong, since the first visit may have skipped the very move that
//! the second needs (Burch and Holte, 2011). So an entry keeps the move that led to it, and a tie tries just the
//! moves that were skipped after that one.

use core::hash::Hash;
use core::mem::needs_drop;

use super::current_path::PricedStep;
use crate::cost::Cost;
use crate::engine::question::Meter;
use crate::error::Result;
use crate::store::{
    Account, Budget, Charge, List, ShortHash, guessed_bytes, headroom, owned_bytes,
};

/// The table grows to its full size in steps of this factor, so that a small search touches little memory.
const GROWTH: usize = 8;

/// Which moves of a state are still to be tried.
pub(super) enum Untried<A> {
    All,
    None,
    /// Those that are skipped after this one.
    SkippedAfter(A),
}

/// How a step arrives, for a search that skips moves.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Skipping {
    No,
    Yes,
    /// By a free move. The cycle check may then refuse a move that another visit of equal cost needs, so this
    /// visit cannot stand for that one.
    AfterFreeMove,
}

/// A step that the search is about to enter.
pub(super) struct Entrance<'a, T, A, C> {
    pub(super) step: &'a PricedStep<T, A, C>,
    pub(super) cost: C,
    pub(super) hash: usize,
    pub(super) iteration: u64,
    pub(super) skipping: Skipping,
}

#[derive(Clone)]
struct Transposition<T, A, C> {
    state: T,
    hash: u32,
    cost: C,
    /// The iteration in which its moves were tried at that cost, or 0.
    iteration: u64,
    /// The move after which they were, if some were skipped.
    action: Option<A>,
}

/// The heap memory that an entry with this state and action owns.
fn owned_by<T: Hash, A>(state: &T, action: Option<&A>) -> usize {
    owned_bytes(state) + action.map_or(0, |_| guessed_bytes::<A>())
}

/// The cheaper entry, which has the larger tree below it, stays when a third state comes.
type Bucket<T, A, C> = [Option<Transposition<T, A, C>>; 2];

pub(super) struct TranspositionTable<T, A, C> {
    buckets: List<Bucket<T, A, C>>,
    len: usize,
    /// What the states own, which shares `bytes` with the buckets.
    owned: Charge,
    bytes: usize,
    most_buckets: usize,
}

/// A way into a table, which threads may share.
pub(super) trait Recall<T, A, C> {
    /// Notes that a step is entered, and tells which of its moves must be tried.
    fn enter(&mut self, entrance: Entrance<T, A, C>, meter: &mut Meter) -> Result<Untried<A>>;
}

impl<T: Clone + Eq + Hash, A: Clone, C: Cost> TranspositionTable<T, A, C> {
    /// An empty table that will hold at most about `bytes`.
    pub(super) fn new(bytes: usize, budget: &Budget) -> Self {
        let (buckets, owned) = (List::new(budget), Charge::new(budget));
        Self { buckets, len: 0, owned, bytes, most_buckets: 1 }
    }

    /// The index rises with the hash, so that entries only move up when the table grows.
    #[inline(always)]
    fn index(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.buckets.len() as u64) >> 32) as usize
    }

    /// The place that a new entry takes.
    #[inline(always)]
    fn place(&mut self, hash: u32) -> &mut Option<Transposition<T, A, C>> {
        let index = self.index(hash);
        match &mut self.buckets[index] {
            [Some(kept), other] if other.as_ref().is_none_or(|other| kept.cost <= other.cost) => {
                other
            }
            [first, _] => first,
        }
    }

    /// The number of buckets is what would fill the table if all states owned as much as `state`.
    #[cold]
    fn grow(&mut self, state: &T, meter: &mut Meter) -> Result<()> {
        let (old, size) = (self.buckets.len(), size_of::<Bucket<T, A, C>>());
        let each = owned_bytes(state).max(self.owned.bytes() / self.len.max(1));
        self.most_buckets = (self.bytes / (size + 2 * each)).clamp(old.max(1), u32::MAX as usize);
        let mut new = self.most_buckets;
        while new / GROWTH > (2 * old).max(4) {
            new /= GROWTH;
        }
        self.buckets.reserve_exact(new - old)?;
        self.buckets.lengthen(new, [None, None], meter)?;
        for index in (0..old).rev() {
            meter.pace(index)?;
            for entry in core::mem::take(&mut self.buckets[index]).into_iter().flatten() {
                let hash = entry.hash;
                let lost = self.place(hash).replace(entry);
                self.forget(lost);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn forget(&mut self, entry: Option<Transposition<T, A, C>>) {
        if let Some(entry) = entry {
            self.len -= 1;
            if const { needs_drop::<(T, A)>() } {
                let owned = owned_by(&entry.state, entry.action.as_ref());
                self.owned.release(owned.min(self.owned.bytes()));
            }
        }
    }
}

impl<T: Clone + Eq + Hash, A: Clone, C: Cost> Recall<T, A, C> for TranspositionTable<T, A, C> {
    #[inline(never)]
    fn enter(&mut self, entrance: Entrance<T, A, C>, meter: &mut Meter) -> Result<Untried<A>> {
        let Entrance { step: PricedStep { action, state, .. }, cost, hash, iteration, skipping } =
            entrance;
        if 2 * self.len >= self.buckets.len() && self.buckets.len() < self.most_buckets {
            self.grow(state, meter)?;
        }
        let hash = ShortHash::new(hash as u64).0;
        let action = action.as_ref().filter(|_| skipping == Skipping::Yes);
        let stamp = if skipping == Skipping::AfterFreeMove { 0 } else { iteration };
        let index = self.index(hash);
        let mut entries = self.buckets[index].iter_mut().flatten();
        if let Some(entry) = entries.find(|it| it.hash == hash && it.state == *state) {
            // A path that skips no move may be dearer than another by rounding alone.
            let is_dearer = if skipping == Skipping::No {
                cost > entry.cost
            } else {
                cost.clearly_exceeds(entry.cost)
            };
            let is_tie = cost >= entry.cost && entry.iteration == iteration;
            if is_dearer || is_tie && entry.action.is_none() {
                return Ok(Untried::None);
            }
            let earlier = core::mem::replace(&mut entry.action, action.cloned());
            (entry.cost, entry.iteration) = (cost, stamp);
            return Ok(earlier.filter(|_| is_tie).map_or(Untried::All, Untried::SkippedAfter));
        }

        let lost = self.place(hash).take();
        self.forget(lost);
        if const { needs_drop::<(T, A)>() } {
            let owned = owned_by(state, action);
            if self.buckets.bytes() + self.owned.bytes() + owned > self.bytes {
                return Ok(Untried::All);
            }
            self.owned.add(owned)?;
            headroom::keep(1, owned)?;
        }
        let (state, action) = (state.clone(), action.cloned());
        *self.place(hash) = Some(Transposition { state, hash, cost, iteration: stamp, action });
        self.len += 1;
        Ok(Untried::All)
    }
}
