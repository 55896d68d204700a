//! Choosing the states of the next layer.

use core::cmp::Ordering;
use core::hash::Hash;

use super::kept_paths::{Label, Step, Steps};
use crate::engine::question::Meter;
use crate::error::{Error, ErrorKind, Result};
use crate::store::{Account, Budget, List, Nodes, fixed_hash, owned_bytes};

/// The best candidates for the next layer, in the order found. Up to twice the width are gathered
/// before the worse half is dropped, so selection takes constant time for each.
pub(super) struct Shortlist<T, A, L, B> {
    pub(super) width: usize,
    pub(super) steps: Steps<T, A, L>,
    /// The badness of each step.
    pub(super) badness: List<B>,
    /// Once a state has been dropped from this layer, a full width of candidates was at most this bad.
    pub(super) cutoff: Option<B>,
    /// Whether a state was dropped from this layer or an earlier one.
    pub(super) has_dropped: bool,
}

impl<T: Clone + Hash, A: Clone, L: Label, B: PartialOrd + Clone> Shortlist<T, A, L, B> {
    pub(super) fn new(width: usize, budget: &Budget) -> Self {
        let (steps, badness) = (Nodes::new(budget), List::new(budget));
        Self { width, steps, badness, cutoff: None, has_dropped: false }
    }

    #[inline(always)]
    pub(super) fn has_room_for(&self, badness: &B) -> Result<bool> {
        self.cutoff
            .as_ref()
            .map_or(Ok(true), |cutoff| compare(badness, cutoff).map(Ordering::is_lt))
    }

    /// Adds a step for which there is room, and tells whether it is time to [`narrow`](Self::narrow).
    pub(super) fn add(
        &mut self,
        step: Step<T, A, L>,
        badness: B,
        meter: &mut Meter,
    ) -> Result<bool> {
        self.steps.add(step.data.label.place(), step, owned_bytes, meter)?;
        self.badness.push(badness).map(|()| self.badness.len() / 2 >= self.width)
    }

    /// Drops all but the best `width` of the steps that are still wanted.
    pub(super) fn narrow(
        &mut self,
        is_wanted: impl Fn(L, &B) -> bool,
        meter: &mut Meter,
    ) -> Result<()> {
        let Self { width, steps, badness, .. } = self;
        let mut order = List::with_capacity(steps.len(), &meter.budget)?;
        for (number, (step, badness)) in steps.records().iter().zip(badness.iter()).enumerate() {
            meter.pace(number)?;
            order.extend(is_wanted(step.data.label, badness).then_some(number as u32));
        }
        if order.len() > *width {
            let last = quickselect(&mut order, *width - 1, meter, |a, b| {
                Ok(compare(&badness[a as usize], &badness[b as usize])?.then(a.cmp(&b)).is_lt())
            })?;
            (self.cutoff, self.has_dropped) = (Some(badness[last as usize].clone()), true);
            order.truncate(*width);
        }
        if order.len() == steps.len() {
            return Ok(());
        }

        let mut stays = List::filled(false, steps.len(), meter)?;
        order.iter().for_each(|&number| stays[number as usize] = true);
        let (mut step_stays, mut badness_stays) = (stays.iter(), stays.iter());
        steps.records_mut().retain(|_| step_stays.next() == Some(&true));
        badness.retain(|_| badness_stays.next() == Some(&true));
        steps.reindex(0, |step| step.data.label.place(), meter)
    }

    pub(super) fn clear(&mut self) {
        self.steps.clear();
        self.badness.clear();
        self.cutoff = None;
    }
}

/// The item that sorting would put at position `nth`, by Hoare's selection with scattered pivots. The lesser
/// ones end up before it.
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
