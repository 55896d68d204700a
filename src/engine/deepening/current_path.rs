//! The current path of a deepening search, with the moves beside it.
//!
//! A state stays where its parent's expansion put it. Copying one that has just been written stalls the
//! processor, and on cheap moves that would be most of the time.

use alloc::vec::Vec;
use core::hash::Hash;
use core::mem::{needs_drop, replace};

use crate::cost::Cost;
use crate::engine::question::Meter;
use crate::error::Result;
use crate::store::{Account, Charge, List, fixed_hash, guessed_bytes, headroom, owned_bytes};

/// The end of a chain.
const NONE: usize = usize::MAX;

/// A state, and the move to it unless it is a start.
#[derive(Clone)]
pub(super) struct PricedStep<T, A, C> {
    pub(super) action: Option<A>,
    pub(super) state: T,
    /// The cost of that move, and the state's estimate. Neither has been checked.
    pub(super) price: C,
    pub(super) estimate: C,
}

impl<T: Hash, A, C> PricedStep<T, A, C> {
    pub(super) fn owned_bytes(&self) -> usize {
        owned_bytes(&self.state) + guessed_bytes::<A>()
    }
}

/// The steps at one depth: the starts, or some successors of the path's state at the depth before.
pub(super) struct Frame<T, A, C> {
    pub(super) steps: Vec<PricedStep<T, A, C>>,
    /// How many have been tried. The last of those is on the path, if that goes deeper.
    pub(super) tried: usize,
    /// For that one: its cost, its hash, and the depth of the next state of the path in its bucket.
    pub(super) cost: C,
    hash: usize,
    next: usize,
    /// What has been paid for the heap memory that the steps own.
    owned: usize,
}

impl<T: Hash, A, C> Frame<T, A, C> {
    #[inline(always)]
    pub(super) fn current(&self) -> &PricedStep<T, A, C> {
        &self.steps[self.tried - 1]
    }

    pub(super) fn clear(&mut self) {
        self.steps.clear();
        self.tried = 0;
    }

    /// Makes room for a step, and pays for any new places as for those that are filled, or if none is, as for a
    /// state `like` this one. A list starts small, since a path may be millions of frames long.
    pub(super) fn make_room(&mut self, like: &T, charge: &mut Charge) -> Result<()> {
        let len = self.steps.len();
        if len < self.steps.capacity() {
            return Ok(());
        }
        charge.reserve_exact(&mut self.steps, len.max(1))?;
        let owned = if len == 0 { owned_bytes(like) } else { 2 * self.owned_bytes() };
        self.pay(owned, charge)
    }

    /// Under a memory limit, pays for just what the steps own, now that all are listed.
    #[inline(always)]
    pub(super) fn weigh(&mut self, charge: &mut Charge) -> Result<()> {
        if const { needs_drop::<PricedStep<T, A, C>>() } && charge.budget().limit() < usize::MAX {
            return self.pay(self.owned_bytes(), charge);
        }
        Ok(())
    }

    fn owned_bytes(&self) -> usize {
        self.steps.iter().map(PricedStep::owned_bytes).sum()
    }

    fn pay(&mut self, owned: usize, charge: &mut Charge) -> Result<()> {
        let more = owned.saturating_sub(self.owned);
        if more > 0 {
            headroom::take(more).and_then(|()| charge.add(more))?;
        } else if owned < self.owned {
            charge.release(self.owned - owned);
        }
        self.owned = owned;
        Ok(())
    }
}

pub(super) struct CurrentPath<T, A, C> {
    /// Those beyond `depth` are kept for their memory.
    pub(super) frames: List<Frame<T, A, C>>,
    /// The number of states on the path.
    pub(super) depth: usize,
    /// A chained hash table of them, which finds cycles. A bucket holds the depth of its last.
    pub(super) buckets: List<usize>,
    /// Pays for the steps.
    pub(super) charge: Charge,
}

#[inline(always)]
pub(super) fn hash(state: &impl Hash) -> usize {
    fixed_hash(state) as usize
}

/// Whether `state` is on the path, of which these are the frames and the buckets. Given only its first frames,
/// it may overlook one.
#[inline(always)]
pub(super) fn holds<T: Eq + Hash, A, C>(
    frames: &[Frame<T, A, C>],
    buckets: &[usize],
    hash: usize,
    state: &T,
) -> bool {
    let mut depth = buckets[hash & (buckets.len() - 1)];
    while let Some(frame) = frames.get(depth) {
        if frame.hash == hash && frame.current().state == *state {
            return true;
        }
        depth = frame.next;
    }
    false
}

impl<T: Clone + Hash, A: Clone, C: Cost> CurrentPath<T, A, C> {
    pub(super) fn new(meter: &mut Meter) -> Result<Self> {
        let (frames, charge) = (List::new(&meter.budget), Charge::new(&meter.budget));
        let mut path = Self { frames, depth: 0, buckets: List::default(), charge };
        path.lengthen(meter).map(|()| path)
    }

    /// Puts the step that was tried last on the path. Its successors must be in the next frame.
    #[inline(always)]
    pub(super) fn enter(&mut self, cost: C, hash: usize) {
        let mask = self.buckets.len() - 1;
        let frame = &mut self.frames[self.depth];
        (frame.cost, frame.hash) = (cost, hash);
        frame.next = replace(&mut self.buckets[hash & mask], self.depth);
        self.depth += 1;
    }

    /// Takes the last state off the path, and tells whether there was one.
    #[inline(always)]
    pub(super) fn leave(&mut self) -> bool {
        let Some(frame) = self.frames.get(self.depth.wrapping_sub(1)) else { return false };
        let mask = self.buckets.len() - 1;
        (self.buckets[frame.hash & mask], self.depth) = (frame.next, self.depth - 1);
        true
    }

    pub(super) fn clear(&mut self) {
        while self.leave() {}
        self.frames[0].clear();
    }

    /// Adds a step to try after the path's last state.
    pub(super) fn push(&mut self, step: PricedStep<T, A, C>) -> Result<()> {
        let frame = &mut self.frames[self.depth];
        frame.make_room(&step.state, &mut self.charge).map(|()| frame.steps.push(step))
    }

    /// The first states of the path, each with the move into it.
    pub(super) fn steps(&self, count: usize) -> impl Iterator<Item = PricedStep<T, A, C>> {
        self.frames[..count].iter().map(|frame| frame.current().clone())
    }

    /// Makes sure of a frame for the successors of the next state to be entered. The table is kept so sparse that
    /// a bucket is nearly always empty, and the branch predictable.
    #[cold]
    pub(super) fn lengthen(&mut self, meter: &mut Meter) -> Result<()> {
        while self.frames.len() < self.depth + 2 {
            self.frames.push(Frame {
                steps: Vec::new(),
                tried: 0,
                cost: C::ZERO,
                hash: 0,
                next: NONE,
                owned: 0,
            })?;
        }
        // 32 buckets for each frame while that fits in 16 KiB, and beyond that one each.
        let frames = self.frames.capacity();
        let buckets = (32 * frames).min(2048).max(frames).next_power_of_two();
        if buckets > self.buckets.len() {
            self.buckets = List::filled(NONE, buckets, meter)?;
            for depth in 0..replace(&mut self.depth, 0) {
                meter.pace(depth)?;
                self.enter(self.frames[depth].cost, self.frames[depth].hash);
            }
        }
        Ok(())
    }
}
