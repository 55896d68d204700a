//! The current path of a deepening search.

use core::hash::Hash;
use core::mem::replace;

use crate::engine::support::Meter;
use crate::error::Result;
use crate::store::{List, fixed_hash, owned_bytes};

/// The end of a chain.
const NONE: usize = usize::MAX;

pub(super) struct Step<T, A, C> {
    pub(super) state: T,
    /// How it was reached, unless it is a start.
    pub(super) action: Option<A>,
    pub(super) cost: C,
    /// Whether that move added nothing to the cost.
    pub(super) is_free: bool,
    pub(super) depth: usize,
}

struct Ancestor<T, A> {
    state: T,
    action: Option<A>,
    hash: usize,
    /// The next ancestor in its bucket.
    next: usize,
}

/// The latest step entered at each depth, with a chained hash table over them that finds cycles.
///
/// Those below a step's depth are its ancestors. Deeper ones are left until they are
/// overwritten, so backing up takes no loop, whose length the processor could not predict.
pub(super) struct CurrentPath<T, A> {
    ancestors: List<Ancestor<T, A>>,
    /// The first ancestor in each bucket.
    buckets: List<usize>,
}

#[inline(always)]
pub(super) fn hash(state: &impl Hash) -> usize {
    fixed_hash(state) as usize
}

impl<T: Eq + Hash, A> CurrentPath<T, A> {
    pub(super) fn new(meter: &mut Meter) -> Result<Self> {
        Ok(Self { ancestors: List::new(&meter.budget), buckets: List::filled(NONE, 1, meter)? })
    }

    /// The parent of a step at `depth`.
    #[inline(always)]
    pub(super) fn parent(&self, depth: usize) -> Option<&T> {
        self.ancestors.get(depth.wrapping_sub(1)).map(|ancestor| &ancestor.state)
    }

    /// Whether `state` is an ancestor of a step at `depth`.
    #[inline(always)]
    pub(super) fn holds(&self, depth: usize, hash: usize, state: &T) -> bool {
        let mut index = self.buckets[hash & (self.buckets.len() - 1)];
        while let Some(ancestor) = self.ancestors.get(index) {
            if ancestor.hash == hash && index < depth && ancestor.state == *state {
                return true;
            }
            index = ancestor.next;
        }
        false
    }

    #[inline(always)]
    fn bucket(&mut self, hash: usize) -> &mut usize {
        let mask = self.buckets.len() - 1;
        &mut self.buckets[hash & mask]
    }

    #[inline(always)]
    pub(super) fn enter(
        &mut self,
        (action, state): (Option<A>, T),
        (depth, hash): (usize, usize),
        meter: &mut Meter,
    ) -> Result<()> {
        if depth < self.ancestors.len() {
            self.unlink(depth);
            let next = replace(self.bucket(hash), depth);
            self.ancestors[depth] = Ancestor { state, action, hash, next };
        } else {
            self.make_room(meter)?;
            let next = replace(self.bucket(hash), depth);
            self.ancestors
                .push_owning(Ancestor { state, action, hash, next }, |it| owned_bytes(&it.state))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn unlink(&mut self, index: usize) {
        let Ancestor { hash, next, .. } = self.ancestors[index];
        let mut before = *self.bucket(hash);
        if before == index {
            *self.bucket(hash) = next;
            return;
        }
        while self.ancestors[before].next != index {
            before = self.ancestors[before].next;
        }
        self.ancestors[before].next = next;
    }

    /// Keeps the table so sparse that a bucket is nearly always empty, and the branch predictable.
    #[cold]
    fn make_room(&mut self, meter: &mut Meter) -> Result<()> {
        if self.ancestors.len() < self.ancestors.capacity() {
            return Ok(());
        }
        self.ancestors.reserve(1)?;
        let ancestors = self.ancestors.capacity();
        // 32 buckets for each ancestor while that fits in 16 KiB, and beyond that one each.
        let buckets = (32 * ancestors).min(2048).max(ancestors).next_power_of_two();
        self.buckets = List::filled(NONE, buckets, meter)?;
        for index in 0..self.ancestors.len() {
            self.ancestors[index].next = replace(self.bucket(self.ancestors[index].hash), index);
        }
        Ok(())
    }

    /// The ancestors of a step at `depth`, each with the move into it.
    pub(super) fn ancestors(&self, depth: usize) -> impl Iterator<Item = (Option<A>, T)>
    where
        T: Clone,
        A: Clone,
    {
        self.ancestors[..depth].iter().map(|it| (it.action.clone(), it.state.clone()))
    }
}
