//! Frontier search: dropping the layers that no move can lead back to.

use super::sweep::{Layer, Sweep};
use super::workers::Workers;
use crate::error::{Error, Result};
use crate::space::StateSpace;
use crate::visited::VisitedSet;

/// A set cannot remove states, so it is emptied and given the last two layers again.
pub(super) struct Forgetter<T> {
    /// The number of the oldest state in the set.
    oldest: u64,
    /// A state that was found earlier, replaced at depths that are powers of two. If the space is
    /// not undirected after all, the search may go round for ever, and then meets it again.
    witness: Option<T>,
}

impl<T: Clone + Eq> Forgetter<T> {
    #[inline]
    pub(super) fn new<S: StateSpace>(
        forget: bool,
        set: &impl VisitedSet<S>,
    ) -> Result<Option<Self>> {
        if forget && !set.is_exact() {
            return Err(Error::invalid(
                "`forget_old_layers` needs an exact visited set; with a lossy one it might never end",
            ));
        }
        Ok(forget.then_some(Self { oldest: 1, witness: None }))
    }

    /// To be called when `layer` has been expanded into the sweep's harvest.
    #[inline(never)]
    pub(super) fn after_layer<S: StateSpace<State = T>, V, G>(
        &mut self,
        sweep: &mut Sweep<S, V, G>,
        workers: &mut impl Workers<S, V, G>,
        layer: &Layer<T>,
    ) -> Result<()> {
        let next = &sweep.harvest.next;
        if self.witness.as_ref().is_some_and(|witness| workers.contains(next, witness)) {
            return Err(Error::broken(
                "a forgotten state was found again, so the space is not `Undirected`; \
                 drop `forget_old_layers`, or find the one-way move with `check::undirected`",
            ));
        }
        if (sweep.meter.stats.depth + 1).is_power_of_two() {
            self.witness = layer.states.blocks().flatten().next().cloned();
        }
        // Refilling takes time in proportion to the set, so wait until enough of it can go.
        let bytes_to_gain =
            (layer.first - self.oldest).saturating_mul(32 + 4 * size_of::<T>() as u64);
        if !next.is_empty() && bytes_to_gain > workers.set_bytes(sweep.set) as u64 {
            self.oldest = layer.first;
            workers.refill(sweep, layer)?;
        }
        Ok(())
    }
}
