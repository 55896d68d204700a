//! A state with the way to it, and hash tables of those.

use crate::engine::support::meter::Meter;
use crate::error::Result;
use crate::store::{Account, Interner, ShortHash};

/// This many steps fit in the cache, so it does not pay to prefetch them or to remove dead ones.
pub(super) const FEW_STEPS: usize = 1024;

/// Lookups that are prefetched together, so that their cache misses overlap.
pub(super) const BATCH: usize = 32;

/// A state, and the way to it.
#[derive(Clone)]
pub(super) struct BeamStep<T, A> {
    pub(super) state: T,
    pub(super) hash: ShortHash,
    /// The number of the kept step before it, and the move from there.
    pub(super) parent: Option<(u32, A)>,
}

#[inline(always)]
pub(super) fn holds<T: Eq, A>(
    steps: &mut Interner<BeamStep<T, A>>,
    step: &BeamStep<T, A>,
    meter: &mut Meter,
) -> Result<bool> {
    steps.reserve(1, meter, |step| step.hash)?;
    Ok(steps.find(step.hash, |it| it.state == step.state).is_ok())
}

/// To be called for each step that may be copied `to` a table. It polls, and prefetches ahead.
#[inline(always)]
pub(super) fn pace_copying<T, A>(
    from: &[BeamStep<T, A>],
    number: usize,
    to: &Interner<BeamStep<T, A>>,
    meter: &mut Meter,
) -> Result<()> {
    if let Some(ahead) = from.get(number + BATCH) {
        to.prefetch(ahead.hash);
    }
    meter.pace(number)
}

/// Adds a step whose state is not among `steps`.
pub(super) fn append<T, A>(
    steps: &mut Interner<BeamStep<T, A>>,
    step: BeamStep<T, A>,
    meter: &mut Meter,
) -> Result<()> {
    steps.reserve(1, meter, |step| step.hash)?;
    let vacancy = steps.find(step.hash, |_| false).expect_err("nothing matches");
    steps.add(vacancy, step, &mut meter.budget).map(drop)
}
