//! Choosing the states of the next layer.

use core::cmp::Ordering;
use core::hash::Hash;
use core::mem::swap;

use super::kept_paths::{Step, Steps, append, pace_copying};
use crate::engine::support::Meter;
use crate::error::{Error, ErrorKind, Result};
use crate::store::{Account, Budget, List, Nodes, fixed_hash};

/// The best candidates for the next layer, in the order found. Up to twice the width are gathered
/// before the worse half is dropped, so selection takes constant time for each.
pub(super) struct Shortlist<T, A, B> {
    width: usize,
    pub(super) steps: Steps<T, A>,
    /// The badness of each step.
    badness: List<B>,
    /// A full width of candidates is at most this bad.
    cutoff: Option<B>,
    /// Whether a state was dropped from this layer or an earlier one.
    pub(super) has_dropped: bool,
    /// Storage for `narrow`.
    spare: Steps<T, A>,
    order: List<u32>,
}

impl<T: Clone + Hash, A: Clone, B: PartialOrd + Clone> Shortlist<T, A, B> {
    pub(super) fn new(width: usize, budget: &Budget) -> Self {
        let [steps, spare] = [(); 2].map(|()| Nodes::new(budget));
        let (badness, order) = (List::new(budget), List::new(budget));
        Self { width, steps, badness, cutoff: None, has_dropped: false, spare, order }
    }

    pub(super) fn add(&mut self, step: Step<T, A>, badness: B, meter: &mut Meter) -> Result<()> {
        if let Some(cutoff) = &self.cutoff
            && compare(&badness, cutoff)?.is_ge()
        {
            return Ok(());
        }
        append(&mut self.steps, step, meter)?;
        self.badness.push(badness)?;
        if self.badness.len() / 2 >= self.width { self.narrow(meter) } else { Ok(()) }
    }

    /// Drops all but the best `width`.
    pub(super) fn narrow(&mut self, meter: &mut Meter) -> Result<()> {
        let Self { width, steps, badness, spare, order, .. } = self;
        let len = badness.len();
        if len <= *width {
            return Ok(());
        }
        order.clear();
        order.reserve(len)?;
        order.extend(0..len as u32);
        let last = quickselect(order, *width - 1, meter, |a, b| {
            Ok(compare(&badness[a as usize], &badness[b as usize])?.then(a.cmp(&b)).is_lt())
        })? as usize;

        let cutoff = badness[last].clone();
        for (number, step) in steps.records().iter().enumerate() {
            pace_copying(steps, number, spare, meter)?;
            if compare(&badness[number], &cutoff)?.then(number.cmp(&last)).is_le() {
                badness.swap(spare.len(), number);
                append(spare, step.clone(), meter)?;
            }
        }
        swap(steps, spare);
        spare.clear();
        badness.truncate(steps.len());
        (self.cutoff, self.has_dropped) = (Some(cutoff), true);
        Ok(())
    }

    pub(super) fn clear(&mut self) {
        self.steps.clear();
        self.badness.clear();
        self.cutoff = None;
    }
}

/// The item that sorting would put at position `nth`, by Hoare's selection with scattered pivots.
/// Unlike the standard library's, it can be stopped by a limit or by a comparison that fails.
fn quickselect(
    mut items: &mut [u32],
    mut nth: usize,
    meter: &mut Meter,
    is_less: impl Fn(u32, u32) -> Result<bool>,
) -> Result<u32> {
    loop {
        let last = items.len() - 1;
        items.swap(fixed_hash(&last) as usize % items.len(), last);
        let (pivot, mut below) = (items[last], 0);
        for index in 0..last {
            meter.pace(index)?;
            let is_below = is_less(items[index], pivot)?;
            items.swap(below, index);
            below += usize::from(is_below);
        }
        items.swap(below, last);
        match nth.cmp(&below) {
            Ordering::Less => items = &mut items[..below],
            Ordering::Equal => return Ok(pivot),
            Ordering::Greater => (items, nth) = (&mut items[below + 1..], nth - below - 1),
        }
    }
}

#[inline(always)]
pub(super) fn compare<B: PartialOrd>(a: &B, b: &B) -> Result<Ordering> {
    a.partial_cmp(b).ok_or_else(incomparable)
}

#[cold]
fn incomparable() -> Error {
    Error::new(ErrorKind::InvalidCost, "a badness is NaN, or cannot be compared with another")
}
