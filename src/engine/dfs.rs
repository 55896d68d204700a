//! Depth-first search.

use alloc::vec::Vec;
use core::fmt;

use crate::answer::{Path, Visit};
use crate::engine::support::control::{Control, NoProgress, common_options};
use crate::engine::support::meter::Meter;
use crate::engine::support::visits::{Walk, into_visits};
use crate::error::{Error, Result};
use crate::space::{StateSpace, each_move};
use crate::stats::Stats;
use crate::visited::{Hashed, VisitedSet, conclusive};

/// Depth-first search: some path, not the shortest, or every state in pre-order with successors
/// taken in the order given.
///
/// It has no `max_depth`, because with a visited set it would miss states inside the bound. Use
/// [`Iddfs`](crate::Iddfs) for that.
///
/// **Time:** each state is expanded once. **Space:** the visited set, and the current path with the
/// untried successors of each state on it. These are on the heap, so depth is no danger.
///
/// ```
/// use state_space_search::{Dfs, from_fn};
///
/// let steps = from_fn(0, |&n| [n + 1, n + 5].into_iter().filter(|&next| next <= 10));
/// assert_eq!(Dfs::new(&steps).reachable()?, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
/// assert_eq!(Dfs::new(&steps).find(|&n| n == 10)?.unwrap().len(), 10);
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[must_use = "an engine does nothing until it is asked a question"]
pub struct Dfs<'s, S: StateSpace, V = Hashed<<S as StateSpace>::State>, P = NoProgress> {
    space: &'s S,
    set: V,
    control: Control<S::State, P>,
}

impl<'s, S: StateSpace, V, P> Dfs<'s, S, V, P> {
    common_options!(Dfs<'s, S, V, Q> { space, set });
}

impl<S: StateSpace, V, P> fmt::Debug for Dfs<'_, S, V, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.control.debug("Dfs", f)
    }
}
into_visits!(Dfs[V] -> Visit<S::State> where S: StateSpace, V: VisitedSet<S>);

impl<'s, S: StateSpace> Dfs<'s, S> {
    /// A search of `space` that remembers states in a [`Hashed`] set.
    pub fn new(space: &'s S) -> Self {
        Self { space, set: Hashed::new(), control: Control::new() }
    }
}

impl<'s, S: StateSpace, V, P> Dfs<'s, S, V, P> {
    /// Remembers states in `set`. See [`visited`](crate::visited) for the choice.
    pub fn visited<W: VisitedSet<S>>(self, set: W) -> Dfs<'s, S, W, P> {
        Dfs { space: self.space, set, control: self.control }
    }
}

impl<S: StateSpace, V: VisitedSet<S>, P: FnMut(&Stats)> Dfs<'_, S, V, P> {
    /// A path to the first state met that satisfies `goal`, or `None` if there is none.
    ///
    /// With a lossy set, finding none is [`Inconclusive`](crate::ErrorKind::Inconclusive).
    pub fn find(
        &mut self,
        mut goal: impl FnMut(&S::State) -> bool,
    ) -> Result<Option<Path<S::State, S::Action>>> {
        self.walk_until(|state, _, _| Ok(goal(state)))?.map(|stack| stack.into_path()).transpose()
    }

    /// Every state, starts included, in pre-order.
    ///
    /// With a lossy set this is [`Inconclusive`](crate::ErrorKind::Inconclusive).
    pub fn reachable(&mut self) -> Result<Vec<S::State>> {
        let mut states = Vec::new();
        self.walk_until(|state, meter, set| {
            meter.push_with_set(set, &mut states, state.clone()).map(|()| false)
        })?;
        Ok(states)
    }

    fn walk_until(
        &mut self,
        mut stop: impl FnMut(&S::State, &mut Meter, &mut V) -> Result<bool>,
    ) -> Result<Option<Stack<S::State, S::Action>>> {
        let mut stack = Stack::default();
        let mut walk = || -> Result<bool> {
            self.begin(&mut stack)?;
            while let Some(state) = stack.step(self.space, &mut self.set, self.control.parts().1)? {
                if stop(state, &mut self.control.meter, &mut self.set)? {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        let (stopped, fits) = (walk(), self.end());
        if stopped? { Ok(Some(stack)) } else { fits.map(|()| None) }
    }
}

#[expect(missing_debug_implementations, reason = "users cannot name it")]
pub struct Stack<T, A> {
    /// The current path, whose last state has not been expanded.
    path: Vec<Frame<T, A>>,
    /// The untried starts and then each frame's untried successors, the next to try on top.
    untried: Vec<(Option<A>, T)>,
}

struct Frame<T, A> {
    state: T,
    /// How it was reached, unless it is a start.
    action: Option<A>,
    /// Where its successors begin in `untried`.
    base: usize,
}

impl<T, A> Default for Stack<T, A> {
    fn default() -> Self {
        Self { path: Vec::new(), untried: Vec::new() }
    }
}

impl<T, A> Stack<T, A> {
    /// Moves to the next new state.
    #[inline]
    fn step<S: StateSpace<State = T, Action = A>>(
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
        while let Some((action, state)) = untried.pop() {
            if set.insert(space, &state)? {
                meter.count_state()?;
                let base = untried.len();
                while path.pop_if(|frame| frame.base > base).is_some() {}
                meter.stats.depth = meter.stats.depth.max(path.len());
                meter.push_with_set(set, path, Frame { state, action, base })?;
                return Ok(path.last().map(|frame| &frame.state));
            }
        }
        if path.is_empty() {
            return Err(Error::start_refused());
        }
        conclusive(set).map(|()| None)
    }

    fn into_path(self) -> Result<Path<T, A>> {
        Path::collect(
            self.path.into_iter().map(|frame| (frame.action, frame.state)),
            &mut crate::store::Budget::default(),
        )
    }
}

impl<S: StateSpace, V: VisitedSet<S>, P: FnMut(&Stats)> Walk for Dfs<'_, S, V, P> {
    type Item = Visit<S::State>;
    type Cursor = Stack<S::State, S::Action>;

    fn begin(&mut self, stack: &mut Self::Cursor) -> Result<()> {
        let (set, (starts, meter)) = (&mut self.set, self.control.parts());
        meter.begin()?;
        meter.reset_set(self.space, set)?;
        starts.each(self.space, |start| {
            meter.push_with_set(set, &mut stack.untried, (None, start))
        })?;
        stack.untried.reverse();
        Ok(())
    }

    #[inline]
    fn advance(&mut self, stack: &mut Self::Cursor) -> Result<Option<Self::Item>> {
        let state = stack.step(self.space, &mut self.set, self.control.parts().1)?.cloned();
        Ok(state.map(|state| Visit::unweighted(state, stack.path.len() - 1)))
    }

    fn end(&mut self) -> Result<()> {
        let meter = self.control.parts().1;
        let fits = meter.release_set(&mut self.set);
        meter.end();
        fits
    }

    fn work(&self) -> Stats {
        self.stats()
    }
}
