//! The current path of a deepening search, with the siblings still to be tried.

use alloc::vec::Vec;
use core::hash::Hash;
use core::mem::replace;

use crate::answer::Path;
use crate::error::Result;
use crate::store::{Budget, fixed_hash};

pub(super) struct Step<T, A, C> {
    pub(super) state: T,
    /// How it was reached, unless it is a start.
    pub(super) action: Option<A>,
    pub(super) cost: C,
}

/// A step that has been entered.
struct Frame {
    step: usize,
    /// Where its siblings end and its successors begin.
    siblings_end: usize,
    hash: usize,
    /// The frame before it in its bucket.
    shadowed: usize,
}

/// Steps stay where they were pushed: the starts, then the successors of each frame in turn. A
/// chained hash table over the frames finds cycles. Frames leave in the reverse of the order in
/// which they came, so removing one only restores its bucket's earlier head.
pub(super) struct Line<T, A, C> {
    pub(super) steps: Vec<Step<T, A, C>>,
    frames: Vec<Frame>,
    /// The last frame in each bucket, or an index past any frame.
    buckets: Vec<usize>,
}

impl<T: Eq + Hash, A, C> Line<T, A, C> {
    pub(super) fn new(budget: &mut Budget) -> Result<Self> {
        Ok(Self { steps: Vec::new(), frames: Vec::new(), buckets: budget.filled(usize::MAX, 1)? })
    }

    /// The number of steps entered.
    #[inline(always)]
    pub(super) fn depth(&self) -> usize {
        self.frames.len()
    }

    /// The last step entered.
    #[inline(always)]
    pub(super) fn last(&self) -> Option<&Step<T, A, C>> {
        self.frames.last().map(|frame| &self.steps[frame.step])
    }

    #[inline(always)]
    pub(super) fn hash(state: &T) -> usize {
        fixed_hash(state) as usize
    }

    /// Whether a step with this state has been entered.
    #[inline(always)]
    pub(super) fn holds(&self, hash: usize, state: &T) -> bool {
        let mut index = self.buckets[hash & (self.buckets.len() - 1)];
        while let Some(frame) = self.frames.get(index) {
            if frame.hash == hash && self.steps[frame.step].state == *state {
                return true;
            }
            index = frame.shadowed;
        }
        false
    }

    #[inline(always)]
    fn bucket(&mut self, hash: usize) -> &mut usize {
        let mask = self.buckets.len() - 1;
        &mut self.buckets[hash & mask]
    }

    /// Enters a step whose successors have been pushed from `siblings_end` on.
    #[inline(always)]
    pub(super) fn enter(
        &mut self,
        step: usize,
        siblings_end: usize,
        hash: usize,
        budget: &mut Budget,
    ) -> Result<()> {
        let index = self.frames.len();
        if index == self.frames.capacity() {
            self.grow(budget)?;
        }
        let shadowed = replace(self.bucket(hash), index);
        self.frames.push(Frame { step, siblings_end, hash, shadowed });
        Ok(())
    }

    /// Leaves the last step entered and drops its successors. Gives the step after it.
    #[inline(always)]
    pub(super) fn leave(&mut self) -> Option<usize> {
        let frame = self.frames.pop()?;
        *self.bucket(frame.hash) = frame.shadowed;
        self.steps.truncate(frame.siblings_end);
        Some(frame.step + 1)
    }

    /// Keeps the table so sparse that a bucket is nearly always empty, and the branch predictable.
    #[cold]
    fn grow(&mut self, budget: &mut Budget) -> Result<()> {
        budget.reserve(&mut self.frames, 1)?;
        let frames = self.frames.capacity();
        let larger =
            budget.filled(usize::MAX, (32 * frames).min(2048).max(frames).next_power_of_two())?;
        budget.free(replace(&mut self.buckets, larger));
        for index in 0..self.frames.len() {
            self.frames[index].shadowed = replace(self.bucket(self.frames[index].hash), index);
        }
        Ok(())
    }

    /// The steps entered, and then `last`.
    pub(super) fn path_to(&self, last: usize) -> Result<Path<T, A, C>>
    where
        T: Clone,
        A: Clone,
        C: Copy,
    {
        let step =
            |depth| &self.steps[self.frames.get(depth).map_or(last, |frame: &Frame| frame.step)];
        let steps =
            (0..self.depth() + 1).map(step).map(|step| (step.action.clone(), step.state.clone()));
        Ok(Path::collect(steps)?.with_cost(self.steps[last].cost))
    }
}
