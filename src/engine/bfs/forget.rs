//! Frontier search: dropping the layers that no move can lead back to.

use super::frontier::CurrentLayer;
use super::iter::LayeredCursor;
use super::layer::Layer;
use super::layered::{self, BfsOptions, OneThread};
use crate::answer::Path;
use crate::engine::question::Question;
use crate::error::{Error, Result};
use crate::space::StateSpace;
use crate::visited::{VisitedSet, is_hashed};

type GoalTest<'a, T> = &'a mut dyn FnMut(&T) -> bool;

/// The layered loop for a hashed set, which `find` and iteration need only in order to forget.
///
/// Forgetting is an option that leaves the engine's type as it is. So a plain call would have every program with the
/// default set compile both loops. These pointers are made only by a program that sets an option.
#[expect(
    clippy::type_complexity,
    reason = "each field is the signature of the function that it holds"
)]
pub(super) struct ForgetfulLoop<S: StateSpace, V> {
    pub(super) find: fn(
        Question<S, V>,
        BfsOptions,
        GoalTest<S::State>,
    ) -> Result<Option<Path<S::State, S::Action>>>,
    pub(super) next:
        fn(&mut LayeredCursor<S::State>, Question<S, V>, BfsOptions) -> Result<Option<S::State>>,
}

impl<S: StateSpace, V: VisitedSet<S>> ForgetfulLoop<S, V> {
    pub(super) fn if_needed(options: BfsOptions) -> Option<Self> {
        if const { !is_hashed::<S, V>() } || !options.forget {
            return None;
        }
        Some(Self {
            find: |question, options, goal| layered::find(question, options, goal, OneThread),
            next: LayeredCursor::next,
        })
    }
}

/// Decides when to empty the set and give it the last two layers again, since a set cannot remove
/// single states.
pub(super) struct Forgetter<T> {
    /// The number of the oldest state in the set.
    oldest: u64,
    /// A state that was found earlier, replaced at depths that are powers of two, as in Brent's cycle
    /// detection. If the space is not undirected after all, the search may go round for ever, and
    /// then meets it again.
    landmark: Option<T>,
}

impl<T: Clone + Eq + core::hash::Hash> Forgetter<T> {
    pub(super) fn new(keeps_all: bool) -> Result<Self> {
        if !keeps_all {
            return Err(Error::invalid(
                "`forget_old_layers` needs a visited set that skips no new state; with a lossy one or \
                 `Dominance` it might never end",
            ));
        }
        Ok(Self { oldest: 1, landmark: None })
    }

    /// To be called when `layer`, at `depth`, has been expanded into `next`. Tells whether to refill
    /// the set, which holds `set_bytes`.
    #[inline(never)]
    pub(super) fn is_due(
        &mut self,
        layer: &CurrentLayer<T>,
        depth: usize,
        next: &Layer<T>,
        set_bytes: usize,
    ) -> Result<bool> {
        if let Some(landmark) = &self.landmark {
            next.each_block(&mut |block| {
                if block.contains(landmark) { Err(found_again()) } else { Ok(()) }
            })?;
        }
        if (depth + 1).is_power_of_two() {
            self.landmark = None;
            layer.states.each_block(&mut |block| {
                self.landmark = self.landmark.take().or(block.first().cloned());
                Ok(())
            })?;
        }
        // A refill takes time in proportion to the set's size, so it waits until the old states may
        // account for all of that. No set spends more on a state than four times its size, in a table
        // that has just grown, and 32 bytes.
        let most_bytes_each = 4 * size_of::<T>() as u64 + 32;
        let old_bytes = (layer.first - self.oldest).saturating_mul(most_bytes_each);
        let is_due = next.len() > 0 && old_bytes > set_bytes as u64;
        if is_due {
            self.oldest = layer.first;
        }
        Ok(is_due)
    }
}

fn found_again() -> Error {
    Error::broken(
        "a forgotten state was found again, so the space is not `Undirected`; \
         drop `forget_old_layers`, or find the one-way move with `check::undirected`",
    )
}
