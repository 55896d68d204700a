//! What a search on disk looks for: one state, or a witness of each property.

use crate::engine::large::keys::{Portable, Watch};
use crate::engine::question::Meter;
use crate::error::Result;

pub(super) trait KeyGoal<S: Portable> {
    /// Whether the search should end at this key. It may be shown an old key again, with too great a depth.
    fn is_met(&mut self, key: &S::Stored, depth: usize, meter: &mut Meter) -> Result<bool>;

    /// Whether it has met a counter-example.
    fn has_failure(&self) -> bool {
        false
    }
}

impl<S: Portable, F: FnMut(&S::Stored) -> Result<bool>> KeyGoal<S> for F {
    #[inline(always)]
    fn is_met(&mut self, key: &S::Stored, _: usize, _: &mut Meter) -> Result<bool> {
        self(key)
    }
}

impl<S: Portable> KeyGoal<S> for Watch<'_, S> {
    fn is_met(&mut self, key: &S::Stored, depth: usize, meter: &mut Meter) -> Result<bool> {
        meter.tick()?;
        self.test(key, depth, meter)
    }

    fn has_failure(&self) -> bool {
        self.tracker.has_failure()
    }
}
