//! A vector that pays for itself.

use alloc::vec::{Drain, Vec};
use core::mem::needs_drop;
use core::ops::{Deref, DerefMut};

use super::{Account, Budget, Charge, Scale};
use crate::error::Result;

/// A batch whose items own this much is full, however few they are.
const HEAVY_BYTES: usize = 256 << 10;

/// A `Vec` whose storage, and an estimate of what its items own, is charged to a budget.
///
/// It dereferences to the `Vec`, through which it must not be made to grow: reserve first.
#[derive(Clone, Debug)]
pub(crate) struct List<T> {
    items: Vec<T>,
    charge: Charge,
    /// For items that own heap memory.
    scale: Scale,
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
        Self { items: Vec::new(), charge: Charge::new(budget), scale: Scale::default() }
    }

    #[inline]
    pub(crate) fn with_capacity(capacity: usize, budget: &Budget) -> Result<Self> {
        let mut list = Self::new(budget);
        list.items = list.charge.vec(capacity)?;
        Ok(list)
    }

    /// Takes on storage that is there already, even above the limit. See [`Budget::check`].
    pub(crate) fn from_vec(items: Vec<T>, budget: &Budget) -> Self {
        let charge = Charge::of(items.capacity() * size_of::<T>(), budget);
        Self { items, charge, scale: Scale::default() }
    }

    pub(crate) fn budget(&self) -> &Budget {
        self.charge.budget()
    }

    /// For paying for other storage too, which saves joining the budget again. No item may then leave the list.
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
    pub(crate) fn push_owning(&mut self, item: T, owned: impl Fn(&T) -> usize) -> Result<()> {
        if size_of::<T>() > 0 {
            self.reserve(1)?;
        }
        self.push_in_room(item, owned)
    }

    /// As [`push_owning`](Self::push_owning), once there is room.
    #[inline(always)]
    pub(crate) fn push_in_room(&mut self, item: T, owned: impl Fn(&T) -> usize) -> Result<()> {
        self.items.push(item);
        if const { needs_drop::<T>() } && self.scale.is_due() {
            return self.weigh_last(owned);
        }
        Ok(())
    }

    /// Pays for what the last item owns, or else drops it.
    #[inline(never)]
    fn weigh_last(&mut self, owned: impl Fn(&T) -> usize) -> Result<()> {
        let (paid, len) = (self.owned_bytes(), self.items.len());
        let Self { items, charge, scale } = self;
        let Some((last, earlier)) = items.split_last() else { return Ok(()) };
        let settled = match scale.is_stale(len) {
            true => scale.settle(paid, len, &|| earlier.iter().map(&owned).sum(), charge),
            false => Ok(()),
        };
        settled
            .and_then(|()| scale.pay(owned(last), len, charge))
            .inspect_err(|_| items.truncate(len - 1))
    }

    /// What has been paid for the heap memory that the items own.
    #[inline(always)]
    fn owned_bytes(&self) -> usize {
        self.bytes().saturating_sub(self.items.capacity() * size_of::<T>())
    }

    /// For a batch, which is filled and then emptied whole: whether its items own so much that it should take no more.
    #[inline(always)]
    pub(crate) fn is_heavy(&self) -> bool {
        // Until the next item is weighed, it still pays for those of the batch before.
        needs_drop::<T>() && self.owned_bytes() >= HEAVY_BYTES && self.len() >= self.scale.counted()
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
        self.release_owned();
    }

    /// Empties the list into another container, which will pay for what the items own.
    pub(crate) fn pass_on(&mut self) -> Drain<'_, T> {
        self.release_owned();
        self.items.drain(..)
    }

    fn release_owned(&mut self) {
        if const { needs_drop::<T>() } {
            self.charge.release(self.owned_bytes());
            self.scale = Scale::default();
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
    use alloc::boxed::Box;

    use super::*;
    use crate::store::owned_bytes;

    #[test]
    fn a_list_is_charged_for_its_storage_and_what_it_owns_until_it_is_dropped() {
        let budget = Budget::new(1 << 30);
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

    #[test]
    fn a_sample_is_not_biased_against_rare_heavy_items() {
        let budget = Budget::new(usize::MAX);
        let mut list = List::new(&budget);
        let weight = |n: usize| if n.is_multiple_of(16) { 64_000 } else { 16 };
        (1..=160_000).for_each(|n| list.push_owning(Box::new(n), |it| weight(**it)).unwrap());
        assert!((450_000_000..900_000_000).contains(&budget.held()), "{}", budget.held());
    }

    #[test]
    fn a_stack_is_charged_for_the_items_that_it_holds_now() {
        for limit in [1 << 30, usize::MAX] {
            let budget = Budget::new(limit);
            let mut stack = List::new(&budget);
            for weight in [100, 100_000, 1000] {
                stack.truncate(0);
                (0..2000).for_each(|_| stack.push_owning(Box::new(weight), |it| **it).unwrap());
                assert!((1800 * weight..2400 * weight).contains(&budget.held()));
            }
        }
    }
}
