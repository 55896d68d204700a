//! Choosing the items of a container to weigh, and paying for what they own.
//!
//! Under a memory limit each is weighed, since any one may be far heavier than the rest. Without one the figure
//! serves only the stats and the guard, so a sample will do. Its next item is chosen before that is seen, and pays
//! for all that were passed over, which keeps the estimate unbiased.

use core::hash::Hash;
use core::mem::needs_drop;

use super::{Charge, headroom, owned_bytes};
use crate::error::Result;

/// At least one in this many items is weighed.
const LONGEST_GAP: usize = 128;

/// Items are passed over only while they should own less than this together.
const GAP_BYTES: usize = 256 << 10;

/// The most that is paid in advance under a limit, which spares threads a shared write for each item.
const CREDIT_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Scale {
    /// The items to pass over between two that are weighed, and how many of those are still to come.
    gap: u8,
    left: u8,
    credit: u16,
    /// The items that have been paid for. Some may have left the container.
    counted: u32,
}

impl Scale {
    /// Notes a new item, and tells whether it must be weighed and [paid](Self::pay) for.
    #[inline(always)]
    pub(super) fn is_due(&mut self) -> bool {
        let is_due = self.left == 0;
        self.left = self.left.wrapping_sub(1);
        is_due
    }

    #[inline]
    pub(super) fn counted(&self) -> usize {
        self.counted as usize
    }

    /// Pays for what a new item owns, in a container that none leaves.
    #[inline(always)]
    pub(crate) fn add<T: Hash>(&mut self, item: &T, charge: &mut Charge) -> Result<()> {
        if const { needs_drop::<T>() } && self.is_due() {
            return self.pay(owned_bytes(item), usize::MAX, charge);
        }
        Ok(())
    }

    /// Pays for the item that was due, which is the last of `len` in its container, and for those passed over.
    #[inline(never)]
    pub(super) fn pay(&mut self, weight: usize, len: usize, charge: &mut Charge) -> Result<()> {
        let (arrived, limit) = (usize::from(self.gap) + 1, charge.budget().limit());
        let count = arrived.min(len);
        self.counted = self.counted.saturating_add(count as u32);
        // A start is often unlike all other states, so the second item is weighed too.
        self.gap = if limit < usize::MAX || self.counted == 1 { 0 } else { self.next_gap(weight) };
        self.left = self.gap;

        let bytes = weight.saturating_mul(count);
        if let Some(credit) = usize::from(self.credit).checked_sub(bytes) {
            self.credit = credit as u16;
        } else {
            let ahead = if limit < usize::MAX { (limit / 4096).min(CREDIT_BYTES) } else { 0 };
            charge.add((bytes - usize::from(self.credit)).saturating_add(ahead))?;
            self.credit = ahead as u16;
        }
        headroom::keep(arrived, weight)
    }

    /// Gaps vary, so that they do not fall in step with the moves of a state.
    fn next_gap(&self, weight: usize) -> u8 {
        let longest = (GAP_BYTES / weight.max(1)).clamp(1, LONGEST_GAP);
        let random = self.counted.wrapping_add(self.gap.into()).wrapping_mul(0x9e37_79b9) >> 24;
        (longest - 1 - random as usize * longest / 512) as u8
    }

    /// Whether a third of the items that were paid for have left a container, which holds `len` with the one that is due.
    #[inline(always)]
    pub(super) fn is_stale(&self, len: usize) -> bool {
        self.counted() > self.remaining(len) + self.remaining(len) / 2
    }

    /// How many of those items came before the latest gap.
    #[inline(always)]
    fn remaining(&self, len: usize) -> usize {
        len.saturating_sub(usize::from(self.gap) + 1)
    }

    /// Pays afresh, in place of what was `paid`, for the items that remain in a [stale](Self::is_stale) container.
    /// That takes constant time for each that left. `weigh_earlier` gives the weight of all but the one that is due.
    #[inline(never)]
    pub(super) fn settle(
        &mut self,
        paid: usize,
        len: usize,
        weigh_earlier: &dyn Fn() -> usize,
        charge: &mut Charge,
    ) -> Result<()> {
        let remaining = self.remaining(len);
        let is_exact = charge.budget().limit() < usize::MAX && self.gap == 0;
        let owned = if is_exact { weigh_earlier() } else { paid / self.counted() * remaining };
        (self.counted, self.credit, self.left) = (remaining as u32, 0, 0);
        charge.release(paid.saturating_sub(owned));
        if owned > paid { charge.add(owned - paid) } else { Ok(()) }
    }
}
