//! The iterator of the anytime searches.

use alloc::boxed::Box;
use core::fmt;
use core::iter::FusedIterator;

use super::control::{Control, Starts};
use super::meter::Meter;
use crate::answer::Path;
use crate::cost::Cost;
use crate::error::Result;
use crate::stats::Stats;
use crate::store::Budget;

/// Ever cheaper paths, from [`AStar::improving`](crate::AStar::improving) or
/// [`AnytimeBeam::improving`](crate::AnytimeBeam::improving).
///
/// It ends when the last path that it gave is proved the cheapest, or at once if there is no path.
/// After an error it ends with no such proof.
#[must_use = "iterators do nothing unless consumed"]
pub struct Improving<'e, T, A, C> {
    /// `None` once it has ended.
    next_path: Option<Box<NextPath<'e, T, A, C>>>,
    best: Option<Path<T, A, C>>,
    lower_bound: C,
}

/// Gives the next path and a copy of it, and raises the lower bound.
type NextPath<'e, T, A, C> = dyn FnMut(&mut C) -> Result<Option<[Path<T, A, C>; 2]>> + 'e;

impl<'e, T, A, C: Cost> Improving<'e, T, A, C> {
    /// Asks `next_path` again and again as one question, on the `budget` of an earlier one if it is given.
    pub(crate) fn new(
        control: &'e mut Control<T, impl FnMut(&Stats)>,
        budget: Option<Budget>,
        mut next_path: impl FnMut(&Starts<T>, &mut C, &mut Meter) -> Result<Option<[Path<T, A, C>; 2]>>
        + 'e,
    ) -> Self {
        let mut unbegun = Some(budget);
        let next_path = move |lower_bound: &mut C| {
            let (starts, meter) = control.parts();
            let _switch = meter.switch_guard();
            let begun = unbegun.take().map_or(Ok(()), |budget| meter.begin(budget));
            let outcome = begun.and_then(|()| next_path(starts, lower_bound, meter));
            meter.end();
            outcome
        };
        Self { next_path: Some(Box::new(next_path)), best: None, lower_bound: C::ZERO }
    }

    /// A cost that no path is below, as of the latest path or later. When the iterator has ended without an
    /// error, it is the cost of the [`best`](Self::best).
    pub fn lower_bound(&self) -> C {
        self.lower_bound
    }

    /// The latest path that it gave.
    pub fn best(&self) -> Option<&Path<T, A, C>> {
        self.best.as_ref()
    }
}

impl<T: Clone, A: Clone, C: Cost> Iterator for Improving<'_, T, A, C> {
    type Item = Result<Path<T, A, C>>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut next_path = self.next_path.take()?;
        let outcome = next_path(&mut self.lower_bound).transpose();
        if outcome.is_none() {
            self.lower_bound = self.best.as_ref().map_or(self.lower_bound, Path::cost);
        }
        Some(outcome?.map(|[path, copy]| {
            (self.next_path, self.best) = (Some(next_path), Some(copy));
            path
        }))
    }
}

impl<T: Clone, A: Clone, C: Cost> FusedIterator for Improving<'_, T, A, C> {}

impl<T, A, C: fmt::Debug> fmt::Debug for Improving<'_, T, A, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Improving").field("lower_bound", &self.lower_bound).finish_non_exhaustive()
    }
}
