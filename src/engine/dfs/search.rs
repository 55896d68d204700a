//! Depth-first search over a visited set, one state at a time.
//!
//! The caller takes a new state with [`next`](DfsSearch::next), and then may [`expand`](DfsSearch::expand)
//! it. The first successor goes straight back to `next`, so a dive never touches the stack.

use core::hash::Hash;

use crate::answer::{Path, PathBuilder};
use crate::engine::support::{Meter, Starts};
use crate::error::{Error, Result};
use crate::space::StateSpace;
use crate::store::{Account, List, owned_bytes};
use crate::visited::{VisitedSet, conclusive};

/// A state, and the action that leads to it unless it is a start.
type Arrival<T, A> = (Option<A>, T);

/// An arrival at some depth.
#[derive(Clone)]
pub(super) struct Step<T, A> {
    pub(super) arrival: Arrival<T, A>,
    pub(super) depth: usize,
}

/// A move that waits to be tried. With no `Option` in it, it is smaller than a step and quicker to copy.
pub(super) struct Successor<T, A> {
    action: A,
    state: T,
    depth: usize,
}

pub(super) struct DfsSearch<T, A> {
    /// The current path, and past its end arrivals that wait to be overwritten.
    path: List<Arrival<T, A>>,
    /// The untried starts and successors, each with the next to try on top.
    starts: List<T>,
    untried: List<Successor<T, A>>,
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
            untried: List::default(),
            shared: 0,
            marked_tail: List::default(),
        }
    }
}

impl<T: Clone + Hash, A: Clone> DfsSearch<T, A> {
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
        Ok(Self { path, starts: given, untried: List::new(&meter.budget), shared: 0, marked_tail })
    }

    /// The next new state in pre-order. `first` is what the latest state's expansion gave, if it had one.
    #[inline(always)]
    pub(super) fn next<S: StateSpace<State = T>>(
        &mut self,
        mut first: Option<Successor<T, A>>,
        (space, set): (&S, &mut impl VisitedSet<S>),
        meter: &mut Meter,
    ) -> Result<Option<Step<T, A>>> {
        let mut known = 0;
        loop {
            let step = match first.take().or_else(|| self.untried.pop()) {
                Some(Successor { action, state, depth }) => {
                    Step { arrival: (Some(action), state), depth }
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
    ) -> Result<Option<Successor<T, A>>> {
        meter.count_expansion()?;
        let (mut first, older, depth) = (None, self.untried.len(), step.depth + 1);
        meter.each_uncounted_move(
            space,
            &step.arrival.1,
            #[inline(always)]
            |_, action, state| {
                let next = Successor { action, state, depth };
                if first.is_some() {
                    return self.untried.push_owning(next, |it| owned_bytes(&it.state));
                }
                first = Some(next);
                Ok(())
            },
        )?;
        if self.untried.len() > older + 1 {
            self.untried[older..].reverse();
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
        self.marked_tail.extend(self.path.drain(len..).rev());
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
        (self.starts, self.untried) = Default::default();
    }

    pub(super) fn marked_path(
        &self,
        account: &mut (impl Account + ?Sized),
    ) -> Result<Option<Path<T, A>>> {
        let arrivals = self.path[..self.shared].iter().chain(self.marked_tail.iter().rev());
        let is_marked = self.shared + self.marked_tail.len() > 0;
        is_marked.then(|| PathBuilder::collect(arrivals.cloned(), account)).transpose()
    }

    /// The path to the latest state.
    pub(super) fn into_path(mut self, last: Step<T, A>, meter: &mut Meter) -> Result<Path<T, A>> {
        self.stop();
        PathBuilder::collect(self.path.drain(..).take(last.depth).chain([last.arrival]), meter)
    }
}
