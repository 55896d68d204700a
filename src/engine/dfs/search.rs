//! Depth-first search over a visited set, one state at a time.

use alloc::vec::Vec;

use crate::answer::Path;
use crate::engine::support::control::Starts;
use crate::engine::support::meter::Meter;
use crate::error::{Error, Result};
use crate::space::{StateSpace, each_move};
use crate::store::Account;
use crate::visited::{VisitedSet, conclusive};

#[expect(missing_debug_implementations, reason = "users cannot name it")]
pub struct DfsSearch<T, A> {
    /// The current path, whose last state has not been expanded.
    path: Vec<PathStep<T, A>>,
    /// The untried starts and then each step's untried successors, the next to try on top.
    untried: Vec<(Option<A>, T)>,
}

struct PathStep<T, A> {
    state: T,
    /// How it was reached, unless it is a start.
    action: Option<A>,
    /// Where its successors begin in `untried`.
    base: usize,
}

impl<T: Clone, A> DfsSearch<T, A> {
    /// Moves to the next new state in pre-order.
    #[inline]
    pub(super) fn step<S: StateSpace<State = T, Action = A>>(
        &mut self,
        space: &S,
        set: &mut impl VisitedSet<S>,
        meter: &mut Meter,
    ) -> Result<Option<&T>> {
        let Self { path, untried } = self;
        if let Some(last) = path.last() {
            meter.count_expansion_with_set(set)?;
            each_move(space, &last.state, |action, next| {
                meter.push_with_set(set, untried, (Some(action), next))
            })?;
            untried[last.base..].reverse();
        }
        let mut known = 0;
        while let Some((action, state)) = untried.pop() {
            if set.insert(space, &state)? {
                meter.count_state_with_set(set)?;
                // Backtrack to the state whose successor this is.
                let base = untried.len();
                while path.pop_if(|step| step.base > base).is_some() {}
                meter.stats.depth = meter.stats.depth.max(path.len());
                meter.push_with_set(set, path, PathStep { state, action, base })?;
                return Ok(path.last().map(|step| &step.state));
            }
            meter.pace(known)?;
            known += 1;
        }
        if path.is_empty() {
            return Err(Error::start_refused());
        }
        conclusive(set).map(|()| None)
    }

    /// Empties `set`, and makes the starts the states to try.
    pub(super) fn begin<S: StateSpace<State = T, Action = A>>(
        &mut self,
        space: &S,
        starts: &Starts<T>,
        set: &mut impl VisitedSet<S>,
        meter: &mut Meter,
    ) -> Result<()> {
        meter.reset_set(space, set)?;
        starts.each(space, |start| {
            meter.pace(self.untried.len())?;
            meter.push_with_set(set, &mut self.untried, (None, start))
        })?;
        self.untried.reverse();
        Ok(())
    }

    /// The moves from a start to the latest state.
    pub(super) fn depth(&self) -> usize {
        self.path.len() - 1
    }

    pub(super) fn into_path(self, meter: &mut Meter) -> Result<Path<T, A>> {
        meter.budget.free(self.untried);
        Path::collect(self.path.into_iter().map(|step| (step.action, step.state)), meter)
    }
}

impl<T, A> Default for DfsSearch<T, A> {
    fn default() -> Self {
        Self { path: Vec::new(), untried: Vec::new() }
    }
}
