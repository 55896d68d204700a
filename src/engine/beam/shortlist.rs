//! Choosing the states of the next layer.

use alloc::vec::Vec;
use core::mem::swap;

use super::select::{compare, quickselect};
use super::step::{BeamStep, append, pace_copying};
use crate::engine::support::meter::Meter;
use crate::error::Result;
use crate::store::Interner;

/// The best candidates for the next layer, in the order found. Up to twice the width are gathered
/// before the worse half is dropped, so selection takes constant time for each.
pub(super) struct Shortlist<T, A, B> {
    pub(super) width: usize,
    pub(super) steps: Interner<BeamStep<T, A>>,
    /// The badness of each step.
    badness: Vec<B>,
    /// A full width of candidates is at most this bad.
    cutoff: Option<B>,
    /// Whether a state was dropped from this layer or an earlier one.
    pub(super) has_dropped: bool,
    /// Storage for `narrow`.
    spare: Interner<BeamStep<T, A>>,
    order: Vec<u32>,
}

impl<T: Clone, A: Clone, B: PartialOrd + Clone> Shortlist<T, A, B> {
    pub(super) fn new(width: usize) -> Self {
        let (steps, badness, spare, order) = Default::default();
        Self { width, steps, badness, cutoff: None, has_dropped: false, spare, order }
    }

    pub(super) fn add(
        &mut self,
        step: BeamStep<T, A>,
        badness: B,
        meter: &mut Meter,
    ) -> Result<()> {
        if let Some(cutoff) = &self.cutoff
            && compare(&badness, cutoff)?.is_ge()
        {
            return Ok(());
        }
        append(&mut self.steps, step, meter)?;
        meter.budget.push(&mut self.badness, badness)?;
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
        meter.budget.reserve(order, len)?;
        order.extend(0..len as u32);
        let last = quickselect(order, *width - 1, meter, |a, b| {
            Ok(compare(&badness[a as usize], &badness[b as usize])?.then(a.cmp(&b)).is_lt())
        })? as usize;

        let cutoff = badness[last].clone();
        for (number, step) in steps.items().iter().enumerate() {
            pace_copying(steps.items(), number, spare, meter)?;
            if compare(&badness[number], &cutoff)?.then(number.cmp(&last)).is_le() {
                badness.swap(spare.items().len(), number);
                append(spare, step.clone(), meter)?;
            }
        }
        swap(steps, spare);
        spare.clear();
        badness.truncate(steps.items().len());
        (self.cutoff, self.has_dropped) = (Some(cutoff), true);
        Ok(())
    }

    pub(super) fn clear(&mut self) {
        self.steps.clear();
        self.badness.clear();
        self.cutoff = None;
    }
}
