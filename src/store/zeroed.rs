//! A large array of which a search may touch only a little.

use alloc::vec::Vec;
use core::ops::{Deref, DerefMut};
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::system::{self, Pages, Zeroable};
use super::{Budget, Charge, headroom};
use crate::error::{Error, Result};

const PAGE: usize = 4096;

/// Up to this size an array is on huge pages from the outset, since they can waste no more than that.
const ALWAYS_HUGE: usize = 4 << 20;

/// Zeros, which the system backs with memory only where they are written to.
///
/// One write backs a whole page, so a large array gets huge pages only once enough of it is in use.
#[derive(Debug, Default)]
pub(crate) struct Zeroed<T> {
    items: Vec<T>,
    charge: Charge,
    /// How many more writes must be [noted](Self::note_writes) before it gets huge pages.
    writes_left: AtomicUsize,
}

impl<T: Zeroable> Zeroed<T> {
    pub(crate) fn new(len: usize, budget: &Budget) -> Result<Self> {
        let (mut charge, bytes) = (Charge::new(budget), len.saturating_mul(size_of::<T>()));
        let mut items = charge
            .replace(0, bytes, || system::zeroed::<T>(len).ok_or_else(Error::out_of_memory))?;
        let (pages, writes_left) =
            if bytes <= ALWAYS_HUGE { (Pages::Huge, 0) } else { (Pages::Small, bytes / PAGE) };
        system::advise_pages(items.as_mut_ptr().cast(), bytes, pages);
        Ok(Self { items, charge, writes_left: writes_left.into() })
    }

    /// To be told now and then how many items have been written for the first time.
    pub(crate) fn note_writes(&self, count: usize) -> Result<()> {
        let count_down = |left: usize| (left > 0).then(|| left.saturating_sub(count));
        let Ok(left) = self.writes_left.fetch_update(Relaxed, Relaxed, count_down) else {
            return Ok(());
        };
        // With no room for all of it, small pages at least let the search go as far as it can.
        if left <= count && headroom::take(self.bytes()).is_ok() {
            system::advise_pages(
                self.items.as_ptr().cast_mut().cast(),
                self.bytes(),
                Pages::HugeNow,
            );
        }
        headroom::suspect(count.saturating_mul(PAGE))
    }
}

impl<T> Zeroed<T> {
    pub(crate) fn bytes(&self) -> usize {
        self.charge.bytes()
    }

    pub(crate) fn charge_to(&mut self, budget: &Budget) {
        self.charge.move_to(budget);
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, index: usize) {
        system::prefetch(self.items.as_ptr().wrapping_add(index));
    }

    /// A clone, for items that have no `Clone` of their own.
    pub(super) fn clone_by(&self, clone: impl Fn(&T) -> T) -> Self {
        Self {
            items: self.iter().map(clone).collect(),
            charge: self.charge.clone(),
            writes_left: 0.into(),
        }
    }
}

impl<T> Deref for Zeroed<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> DerefMut for Zeroed<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}
