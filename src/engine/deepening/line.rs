//! The current path of a deepening search.

use alloc::vec::Vec;
use core::hash::Hash;
use core::mem::replace;

use crate::answer::Path;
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

struct Frame<T, A> {
    state: T,
    action: Option<A>,
    hash: usize,
    /// The next frame in its bucket.
    next: usize,
}

/// The latest step entered at each depth, with a chained hash table over them that finds cycles.
///
/// The frames below a step's depth are its ancestors. Deeper ones are left until they are
/// overwritten, so backing up takes no loop, whose length the processor could not predict.
pub(super) struct Line<T, A> {
    frames: Vec<Frame<T, A>>,
    /// The first frame in each bucket.
    buckets: Vec<usize>,
}

#[inline(always)]
pub(super) fn hash(state: &impl Hash) -> usize {
    fixed_hash(state) as usize
}

impl<T: Eq, A> Line<T, A> {
    pub(super) fn new(budget: &mut Budget) -> Result<Self> {
        Ok(Self { frames: Vec::new(), buckets: budget.filled(NONE, 1)? })
    }

    /// The parent of a step at `depth`.
    #[inline(always)]
    pub(super) fn parent(&self, depth: usize) -> Option<&T> {
        self.frames.get(depth.wrapping_sub(1)).map(|frame| &frame.state)
    }

    /// Whether `state` is an ancestor of a step at `depth`.
    #[inline(always)]
    pub(super) fn holds(&self, depth: usize, hash: usize, state: &T) -> bool {
        let mut index = self.buckets[hash & (self.buckets.len() - 1)];
        while let Some(frame) = self.frames.get(index) {
            if frame.hash == hash && index < depth && frame.state == *state {
                return true;
            }
            index = frame.next;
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
        if depth < self.frames.len() {
            self.unlink(depth);
            let next = replace(self.bucket(hash), depth);
            self.frames[depth] = Frame { state, action, hash, next };
        } else {
            self.make_room(budget)?;
            let next = replace(self.bucket(hash), depth);
            self.frames.push(Frame { state, action, hash, next });
        }
        Ok(())
    }

    #[inline(always)]
    fn unlink(&mut self, index: usize) {
        let Frame { hash, next, .. } = self.frames[index];
        let mut before = *self.bucket(hash);
        if before == index {
            *self.bucket(hash) = next;
            return;
        }
        while self.frames[before].next != index {
            before = self.frames[before].next;
        }
        self.frames[before].next = next;
    }

    /// Keeps the table so sparse that a bucket is nearly always empty, and the branch predictable.
    #[cold]
    fn make_room(&mut self, budget: &mut Budget) -> Result<()> {
        if self.frames.len() < self.frames.capacity() {
            return Ok(());
        }
        budget.reserve(&mut self.frames, 1)?;
        let frames = self.frames.capacity();
        let larger =
            budget.filled(NONE, (32 * frames).min(2048).max(frames).next_power_of_two())?;
        budget.free(replace(&mut self.buckets, larger));
        for index in 0..self.frames.len() {
            self.frames[index].next = replace(self.bucket(self.frames[index].hash), index);
        }
        Ok(())
    }

    /// The ancestors of `last`, and then `last`.
    pub(super) fn into_path<C>(self, last: Step<T, A, C>) -> Result<Path<T, A, C>> {
        let ancestors = self.frames.into_iter().take(last.depth).map(|it| (it.action, it.state));
        Ok(Path::collect(ancestors.chain([(last.action, last.state)]), &mut Budget::default())?
            .with_cost(last.cost))
    }
}
