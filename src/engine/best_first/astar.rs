//! A* search.

use core::fmt;
use core::marker::PhantomData;

use super::options::best_first_options;
use super::scratch::{Lookup, Sparse};
use super::search::{Setup, path_to};
use crate::answer::{AllPathsOf, PathOf};
use crate::engine::support::control::{Control, NoProgress, common_options};
use crate::error::Result;
use crate::space::Weighted;
use crate::stats::Stats;

/// A* search: the cheapest path, found sooner with an estimate of the cost that remains.
///
/// The heuristic must be *admissible*, never above the true remaining cost, or the path may not be
/// the cheapest; [`check::admissible`](crate::check::admissible) tests that. It need not be
/// consistent, since a state is reopened when a cheaper way to it turns up.
///
/// **Time** and **space:** as [`Dijkstra`](crate::Dijkstra), but only for the states whose cost plus
/// estimate is within the answer's. An inconsistent heuristic can expand a state many times.
///
/// ```
/// use state_space_search::{AStar, from_fn};
///
/// let grid = from_fn((0_i32, 0_i32), |&(x, y)| [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]);
/// let to_go = |&(x, y): &(i32, i32)| (x.abs_diff(30) + y.abs_diff(40)) as usize;
/// let mut astar = AStar::new(&grid, to_go);
/// assert_eq!(astar.find(|&at| at == (30, 40))?.unwrap().cost(), 70);
/// assert_eq!(astar.stats().expansions, 70);
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[must_use = "an engine does nothing until it is asked a question"]
pub struct AStar<'s, S: Weighted, H, I = Sparse, P = NoProgress> {
    setup: Setup<'s, S>,
    heuristic: H,
    lookup: PhantomData<I>,
    control: Control<S::State, P>,
}

impl<'s, S: Weighted, H, I, P> AStar<'s, S, H, I, P> {
    common_options!(AStar<'s, S, H, I, Q> { setup, heuristic, lookup });
}

impl<S: Weighted, H, I, P> fmt::Debug for AStar<'_, S, H, I, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.control.debug("AStar", f)
    }
}
best_first_options!(AStar[H] { heuristic });

impl<'s, S: Weighted, H: FnMut(&S::State) -> S::Cost> AStar<'s, S, H> {
    /// A search of `space`, where `heuristic` estimates the cost from a state to the nearest goal.
    pub fn new(space: &'s S, heuristic: H) -> Self {
        Self { setup: Setup::new(space), heuristic, lookup: PhantomData, control: Control::new() }
    }
}

impl<S: Weighted, H: FnMut(&S::State) -> S::Cost, I: Lookup<S>, P: FnMut(&Stats)>
    AStar<'_, S, H, I, P>
{
    /// A cheapest path to a state that satisfies `goal`, or `None` if there is none within
    /// `max_cost`.
    pub fn find(&mut self, goal: impl FnMut(&S::State) -> bool) -> Result<Option<PathOf<S>>> {
        self.setup.forget_closest();
        self.control.ask(|starts, meter| {
            self.setup.begin::<I, _>(&mut self.heuristic, starts, meter)?.find(goal)
        })
    }

    /// Every cheapest path to a state that satisfies `goal`, or `None` if there is none within
    /// `max_cost`. Costs must be `Ord`, because rounding makes ties between floats meaningless.
    pub fn all_paths(
        &mut self,
        goal: impl FnMut(&S::State) -> bool,
    ) -> Result<Option<AllPathsOf<S>>>
    where
        S::Cost: Ord,
    {
        self.setup.forget_closest();
        self.control.ask(|starts, meter| {
            self.setup.begin::<I, _>(&mut self.heuristic, starts, meter)?.all_paths(goal)
        })
    }

    /// The best known path to the state with the lowest estimate that the latest question met, the
    /// cheapest such state if there are several. Use it after a limit or `Ok(None)`, to get as near
    /// as can be.
    ///
    /// It is `None` if no state has been met yet, or there is no memory for the path.
    ///
    /// ```
    /// use state_space_search::{AStar, from_fn};
    ///
    /// let road_to_6 = from_fn(0_usize, |&n| (n < 6).then_some(n + 1));
    /// let mut astar = AStar::new(&road_to_6, |&n| n.abs_diff(10));
    /// assert_eq!(astar.find(|&n| n == 10)?, None);
    /// assert_eq!(*astar.closest().unwrap().end(), 6);
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    pub fn closest(&self) -> Option<PathOf<S>> {
        let scratch = self.setup.scratch()?;
        path_to(self.setup.space, scratch, scratch.closest?.2).ok()
    }
}
