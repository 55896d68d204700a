//! Depth-first search over a visited set, one state at a time.
//!
//! The caller takes a new state with [`next`](DfsSearch::next), and then may [`expand`](DfsSearch::expand)
//! it. The first successor goes straight back to `next`, so a dive never touches the stack.

use core::hash::Hash;
use core::mem::needs_drop;

use super::untried::{UntriedMove, UntriedMoves};
use crate::answer::{Path, PathBuilder};
use crate::engine::question::{Meter, Starts};
use crate::error::{Error, Result};
use crate::space::StateSpace;
use crate::store::{Account, Budget, List, owned_bytes};
use crate::visited::{VisitedSet, conclusive};

/// A state, and the action that leads to it unless it is a start or the action was dropped.
type Arrival<T, A> = (Option<A>, T);

/// An arrival at some depth.
#[derive(Clone)]
pub(super) struct Step<T, A> {
    pub(super) arrival: Arrival<T, A>,
    pub(super) depth: usize,
}

pub(super) struct DfsSearch<T, A> {
    /// The current path, and past its end arrivals that wait to be overwritten.
    path: List<Arrival<T, A>>,
    /// The untried starts and successors, each with the next to try on top.
    starts: List<T>,
    untried: UntriedMoves<T, A, usize>,
    /// A path that was [marked](Self::mark) is this many arrivals of the current one and then its tail, which
    /// is kept last first. What they share is held once, so marking copies no path.
    shared: usize,
    marked_tail: List<Arrival<T, A>>,
}

impl<T, A> Default for DfsSearch<T, A> {
    fn default() -> Self {
        Self {
            path: List::default(),
            starts: List::default(),
            untried: UntriedMoves::new(Budget::UNCOUNTED),
            shared: 0,
            marked_tail: List::default(),
        }
    }
}

impl<T: Clone + Eq + Hash, A: Clone> DfsSearch<T, A> {
    /// Empties `set`, and makes the starts the states to try.
    pub(super) fn new<S: StateSpace<State = T>>(
        (space, set, starts): (&S, &mut impl VisitedSet<S>, &Starts<T>),
        meter: &mut Meter,
    ) -> Result<Self> {
        meter.reset_set(space, set)?;
        let mut given = List::new(&meter.budget);
        starts.each(space, |start| {
            meter.tick()?;
            given.push_owning(start, owned_bytes)
        })?;
        given.reverse();
        let [path, marked_tail] = [(); 2].map(|()| List::new(&meter.budget));
        let untried = UntriedMoves::new(&meter.budget);
        Ok(Self { path, starts: given, untried, shared: 0, marked_tail })
    }

    /// The next new state in pre-order. `first` is what the latest state's expansion gave, if it had one.
    #[inline(always)]
    pub(super) fn next<S: StateSpace<State = T>>(
        &mut self,
        mut first: Option<UntriedMove<T, A, usize>>,
        (space, set): (&S, &mut impl VisitedSet<S>),
        meter: &mut Meter,
    ) -> Result<Option<Step<T, A>>> {
        let mut known = 0;
        loop {
            let next = match first.take() {
                Some(first) => Some(first.map_action(|action| self.untried.quota.keep(action))),
                None => self.untried.pop(),
            };
            let step = match next {
                Some(UntriedMove { action, state, depth }) => {
                    Step { arrival: (action, state), depth }
                }
                None => {
                    let Some(start) = self.starts.pop() else { break };
                    Step { arrival: (None, start), depth: 0 }
                }
            };
            if set.insert(space, &step.arrival.1)? {
                meter.count_state_in(set)?;
                if step.depth > meter.stats.depth {
                    meter.stats.depth = step.depth;
                }
                return Ok(Some(step));
            }
            meter.pace(known)?;
            known += 1;
        }
        if meter.stats.states == 0 {
            return Err(Error::start_refused());
        }
        conclusive(set).map(|()| None)
    }

    /// Gives the first successor of the latest state, and stacks the others.
    #[inline(always)]
    pub(super) fn expand<S: StateSpace<State = T, Action = A>>(
        &mut self,
        space: &S,
        step: Step<T, A>,
        meter: &mut Meter,
    ) -> Result<Option<UntriedMove<T, A, usize>>> {
        meter.count_expansion()?;
        let (mut first, older, depth) = (None, self.untried.len(), step.depth + 1);
        meter.each_uncounted_move(
            space,
            &step.arrival.1,
            #[inline(always)]
            |_, action, state| {
                let next = UntriedMove { action, state, depth };
                if first.is_some() {
                    return self.untried.push(next, owned_bytes);
                }
                first = Some(next);
                Ok(())
            },
        )?;
        if self.untried.len() > older + 1 {
            self.untried.reverse_above(older);
        }
        if first.is_some() {
            self.enter(step)?;
        }
        Ok(first)
    }

    /// Makes `step` the end of the current path.
    #[inline(always)]
    fn enter(&mut self, Step { arrival, depth }: Step<T, A>) -> Result<()> {
        if depth < self.shared {
            self.save_marked(depth)?;
        }
        // A state that took another's place would not be weighed.
        if const { needs_drop::<T>() } {
            self.path.truncate(depth);
        }
        match self.path.get_mut(depth) {
            Some(old) => *old = arrival,
            None => self.path.push_owning(arrival, |it| owned_bytes(&it.1))?,
        }
        Ok(())
    }

    /// Cuts the current path back to this many arrivals, and saves those of the marked one.
    #[cold]
    fn save_marked(&mut self, len: usize) -> Result<()> {
        self.marked_tail.reserve(self.shared - len)?;
        self.path.truncate(self.shared);
        for arrival in self.path.drain(len..).rev() {
            self.marked_tail.push_in_room(arrival, |it| owned_bytes(&it.1))?;
        }
        self.shared = len;
        Ok(())
    }

    /// Remembers the path to the latest state, in place of any other.
    #[cold]
    pub(super) fn mark(&mut self, step: Step<T, A>) -> Result<()> {
        let len = step.depth + 1;
        self.enter(step)?;
        self.marked_tail.clear();
        self.shared = len;
        Ok(())
    }

    /// Frees what only a search that goes on needs.
    pub(super) fn stop(&mut self) {
        (self.starts, self.untried) = (List::default(), UntriedMoves::new(Budget::UNCOUNTED));
    }

    pub(super) fn marked_path(
        &self,
        space: &impl StateSpace<State = T, Action = A>,
        account: &mut (impl Account + ?Sized),
    ) -> Result<Option<Path<T, A>>> {
        let arrivals = self.path[..self.shared].iter().chain(self.marked_tail.iter().rev());
        let is_marked = self.shared + self.marked_tail.len() > 0;
        is_marked.then(|| PathBuilder::complete(space, arrivals.cloned(), account)).transpose()
    }

    /// The path to the latest state.
    pub(super) fn into_path(
        mut self,
        space: &impl StateSpace<State = T, Action = A>,
        last: Step<T, A>,
        meter: &mut Meter,
    ) -> Result<Path<T, A>> {
        self.stop();
        let arrivals = self.path.pass_on().take(last.depth).chain([last.arrival]);
        PathBuilder::complete(space, arrivals, meter)
    }
}
