//! The current path of a deepening search.

use alloc::vec::Vec;
use core::hash::Hash;
use core::mem::replace;

use crate::answer::Path;
use crate::engine::support::meter::Meter;
use crate::error::Result;
use crate::store::{Budget, fixed_hash};

/// The end of a chain.
const NONE: usize = usize::MAX;

pub(super) struct Step<T, A, C> {
    pub(super) state: T,
    /// How it was reached, unless it is a start.
    pub(super) action: Option<A>,
    pub(super) cost: C,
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
    ancestors: Vec<Ancestor<T, A>>,
    /// The first ancestor in each bucket.
    buckets: Vec<usize>,
}

#[inline(always)]
pub(super) fn hash(state: &impl Hash) -> usize {
    fixed_hash(state) as usize
}

impl<T: Eq, A> CurrentPath<T, A> {
    pub(super) fn new(budget: &mut Budget) -> Result<Self> {
        Ok(Self { ancestors: Vec::new(), buckets: budget.filled(NONE, 1)? })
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
    pub(super) fn enter<C>(
        &mut self,
        Step { state, action, depth, .. }: Step<T, A, C>,
        hash: usize,
        budget: &mut Budget,
    ) -> Result<()> {
        budget.note_kept::<(T, A)>()?;
        if depth < self.ancestors.len() {
            self.unlink(depth);
            let next = replace(self.bucket(hash), depth);
            self.ancestors[depth] = Ancestor { state, action, hash, next };
        } else {
            self.make_room(budget)?;
            let next = replace(self.bucket(hash), depth);
            self.ancestors.push(Ancestor { state, action, hash, next });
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
    fn make_room(&mut self, budget: &mut Budget) -> Result<()> {
        if self.ancestors.len() < self.ancestors.capacity() {
            return Ok(());
        }
        budget.reserve(&mut self.ancestors, 1)?;
        let ancestors = self.ancestors.capacity();
        // 32 buckets for each ancestor while that fits in 16 KiB, and beyond that one each.
        let larger =
            budget.filled(NONE, (32 * ancestors).min(2048).max(ancestors).next_power_of_two())?;
        budget.free(replace(&mut self.buckets, larger));
        for index in 0..self.ancestors.len() {
            self.ancestors[index].next = replace(self.bucket(self.ancestors[index].hash), index);
        }
        Ok(())
    }

    /// Takes out the ancestors of `last`, and then `last`.
    pub(super) fn take_path<C>(
        &mut self,
        last: Step<T, A, C>,
        meter: &mut Meter,
    ) -> Result<Path<T, A, C>> {
        self.buckets.fill(NONE);
        let ancestors = self.ancestors.drain(..).take(last.depth).map(|it| (it.action, it.state));
        Ok(Path::collect(ancestors.chain([(last.action, last.state)]), meter)?.with_cost(last.cost))
    }
}
