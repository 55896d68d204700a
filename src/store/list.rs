//! A vector that pays for itself.

use alloc::vec::Vec;
use core::mem::needs_drop;
use core::ops::{Deref, DerefMut};

use super::{Account, Budget, Charge, headroom};
use crate::error::Result;

/// At least one in this many items that own heap memory is weighed.
const WEIGHED_EVERY: usize = 32;

/// A `Vec` whose storage, and an estimate of what its items own, is charged to a budget.
///
/// It dereferences to the `Vec`, through which it must not be made to grow: reserve first.
#[derive(Clone, Debug)]
pub(crate) struct List<T> {
    items: Vec<T>,
    charge: Charge,
    /// For items that own heap memory, how many have been paid for.
    paid: usize,
}

/// A list that is charged to no budget.
impl<T> Default for List<T> {
    fn default() -> Self {
        Self::new(Budget::UNCOUNTED)
    }
}

impl<T> List<T> {
    pub(crate) fn new(budget: &Budget) -> Self {
        let budget = if size_of::<T>() == 0 { Budget::UNCOUNTED } else { budget };
        Self { items: Vec::new(), charge: Charge::new(budget), paid: 0 }
    }

    #[inline]
    pub(crate) fn with_capacity(capacity: usize, budget: &Budget) -> Result<Self> {
        let mut list = Self::new(budget);
        list.items = list.charge.vec(capacity)?;
        Ok(list)
    }

    /// Takes on storage that is there already, even above the limit. See [`Budget::check`].
    pub(crate) fn from_vec(items: Vec<T>, budget: &Budget) -> Self {
        Self { charge: Charge::of(items.capacity() * size_of::<T>(), budget), items, paid: 0 }
    }

    pub(crate) fn budget(&self) -> &Budget {
        self.charge.budget()
    }

    /// For paying for other storage too, which saves joining the budget again. The list must then not be cleared.
    pub(crate) fn charge(&mut self) -> &mut Charge {
        &mut self.charge
    }

    pub(crate) fn bytes(&self) -> usize {
        self.charge.bytes()
    }

    pub(crate) fn charge_to(&mut self, budget: &Budget) {
        self.charge.move_to(budget);
    }

    /// Makes room for `additional` more items, by a good stride if it must grow.
    pub(crate) fn reserve(&mut self, additional: usize) -> Result<()> {
        self.charge.reserve(&mut self.items, additional)
    }

    pub(crate) fn reserve_exact(&mut self, additional: usize) -> Result<()> {
        self.charge.reserve_exact(&mut self.items, additional)
    }

    /// Pushes an item that holds no state.
    #[inline(always)]
    pub(crate) fn push(&mut self, item: T) -> Result<()> {
        self.push_owning(item, |_| 0)
    }

    /// Pushes an item, where `owned` estimates the heap memory that it owns.
    ///
    /// The item stays out of the slow calls. Passed to one, it would be built on the stack field by
    /// field and read back whole, which stalls the processor.
    #[inline(always)]
    pub(crate) fn push_owning(&mut self, item: T, owned: impl FnOnce(&T) -> usize) -> Result<()> {
        if size_of::<T>() > 0 {
            self.reserve(1)?;
        }
        self.push_in_room(item, owned)
    }

    /// As [`push_owning`](Self::push_owning), once there is room.
    #[inline(always)]
    pub(crate) fn push_in_room(&mut self, item: T, owned: impl FnOnce(&T) -> usize) -> Result<()> {
        if const { needs_drop::<T>() } && self.items.len() >= self.paid {
            self.paid = self.items.len() + pay_ahead(&mut self.charge, owned(&item))?;
        }
        self.items.push(item);
        Ok(())
    }

    /// Puts a list that has no storage yet on a budget. One that is seldom used can wait for this, since joining
    /// and leaving a budget takes as long as an expansion.
    #[inline]
    pub(crate) fn enlist(&mut self, budget: &Budget) {
        if self.items.capacity() == 0 {
            self.charge_to(budget);
        }
    }

    /// Empties the list, and keeps its storage.
    pub(crate) fn clear(&mut self) {
        self.items.clear();
        if const { needs_drop::<T>() } {
            self.charge.release(self.bytes() - self.items.capacity() * size_of::<T>());
            self.paid = 0;
        }
    }

    /// Moves the items out, and leaves an empty list on the same budget.
    pub(crate) fn take(&mut self) -> Self {
        let empty = Self::new(self.budget());
        core::mem::replace(self, empty)
    }

    /// The items, which are the caller's from now on and no longer charged.
    pub(crate) fn into_vec(self) -> Vec<T> {
        self.items
    }
}

impl<T: Clone> List<T> {
    /// `len` copies of `item`.
    pub(crate) fn filled(
        item: T,
        len: usize,
        account: &mut (impl Account + ?Sized),
    ) -> Result<Self> {
        let mut list = Self::with_capacity(len, account.budget())?;
        list.lengthen(len, item, account).map(|()| list)
    }

    /// Adds copies of `item` up to `len`, a piece at a time so that it can be stopped.
    pub(crate) fn lengthen(
        &mut self,
        len: usize,
        item: T,
        account: &mut (impl Account + ?Sized),
    ) -> Result<()> {
        self.reserve(len - self.len())?;
        lengthen(&mut self.items, len, item, account)
    }
}

/// As [`List::lengthen`], for a vector that has room.
#[inline]
pub(crate) fn lengthen<T: Clone>(
    vec: &mut Vec<T>,
    len: usize,
    item: T,
    account: &mut (impl Account + ?Sized),
) -> Result<()> {
    const PIECE: usize = 1 << 16;
    while len - vec.len() > PIECE {
        vec.resize(vec.len() + PIECE, item.clone());
        account.poll()?;
    }
    vec.resize(len, item);
    Ok(())
}

/// Pushes onto a vector that has room. Since it is never passed to a call that might grow it, it can stay in registers.
#[inline(always)]
pub(crate) fn push_in_room<T>(vec: &mut Vec<T>, item: T) {
    assert!(vec.len() != vec.capacity(), "room was reserved");
    vec.push(item);
}

/// Pays for a few items that are taken to own this much each, and tells how many.
#[inline(never)]
fn pay_ahead(charge: &mut Charge, owned: usize) -> Result<usize> {
    let at_once = (charge.budget().limit() / 256).min(64 << 10);
    let count = (at_once / owned.max(1)).clamp(1, WEIGHED_EVERY);
    charge.add(count * owned)?;
    headroom::keep(count, owned).map(|()| count)
}

impl<T> Deref for List<T> {
    type Target = Vec<T>;

    #[inline(always)]
    fn deref(&self) -> &Vec<T> {
        &self.items
    }
}

impl<T> DerefMut for List<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.items
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::owned_bytes;

    #[test]
    fn a_list_is_charged_for_its_storage_and_what_it_owns_until_it_is_dropped() {
        let budget = Budget::new(usize::MAX);
        let mut list = List::new(&budget);
        (0..640).for_each(|_| list.push_owning(alloc::vec![0_u8; 1000], owned_bytes).unwrap());
        let storage = list.capacity() * size_of::<Vec<u8>>();
        assert!((640_000..680_000).contains(&(budget.held() - storage)));
        let (peak, copy) = (budget.held(), list.clone());
        list.clear();
        assert_eq!(budget.held(), storage);
        drop((list, copy));
        assert_eq!((budget.held(), budget.peak()), (0, peak));
    }
}
