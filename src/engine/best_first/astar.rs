//! A* search.

use core::task::Poll;

use super::improving::improving;
use super::paused;
use super::search::to_goal;
use super::setup::{Setup, best_first_options};
use crate::answer::{AllPathsOf, PathOf};
use crate::engine::question::{Control, Improving, NoProgress, common_options};
use crate::error::Result;
use crate::space::{StateSpace, Weighted};
use crate::stats::Stats;
use crate::store::Budget;
use crate::visited::{BitSet, ExactSet, Hashed, WholeSet};

/// A* search: the cheapest path, found sooner with an estimate of the cost that remains.
///
/// The heuristic must be *admissible*, never above the true remaining cost, or the path may not be
/// the cheapest; [`check::admissible`](crate::check::admissible) tests that. It need not be
/// consistent, since a state is reopened when a cheaper way to it turns up. Of states with the same
/// cost plus estimate, the one with the lowest estimate goes first. An infinite estimate marks a dead end,
/// which is not searched.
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
pub struct AStar<
    's,
    S: Weighted,
    H,
    V: ExactSet<S> = Hashed<<S as StateSpace>::State>,
    P = NoProgress,
    const PARALLEL: bool = false,
> {
    setup: Setup<'s, S, V>,
    heuristic: H,
    control: Control<S::State, P>,
}

common_options!(AStar<'s, S: Weighted, H, V: ExactSet<S>; [PARALLEL]> { setup, heuristic });

impl<'s, S: Weighted, H, V: ExactSet<S>, P, const PARALLEL: bool> AStar<'s, S, H, V, P, PARALLEL> {
    best_first_options!(
        AStar,
        AStar<'s, S, H, W, P, PARALLEL>,
        AStar<'s, S, H, BitSet, P, PARALLEL>,
        AStar<'s, S, H, V, P, true>,
        { heuristic, control }
    );

    /// Multiplies estimates by `factor`, which usually finds a path far sooner. That path costs at
    /// most `factor` times the cheapest. `max_cost` and `Ok(None)` stay exact, and
    /// [`all_paths`](Self::all_paths), which gives only the cheapest, does not use the weight.
    ///
    /// A factor that is below 1 or not finite gives [`InvalidInput`](crate::ErrorKind::InvalidInput).
    /// For a [`Cost`](crate::Cost) of your own, see [`Cost::times`](crate::Cost::times).
    pub fn weight(mut self, factor: f64) -> Self {
        self.setup.steering.weight = factor;
        self
    }

    /// Goes by the estimate alone (greedy best-first search), which often finds a path soonest of all. The heuristic need not be
    /// admissible, and no state is expanded twice.
    ///
    /// The path has its true cost, but may be far from the cheapest. `Ok(None)` is still a proof. [`weight`](Self::weight),
    /// [`max_cost`](Self::max_cost), [`improving`](Self::improving) and [`all_paths`](Self::all_paths) are about costs, and give
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput).
    ///
    /// ```
    /// use state_space_search::{AStar, puzzles::SlidingTiles};
    ///
    /// let tiles = SlidingTiles::new(3, 3)?;
    /// let board = tiles.board(&[8, 0, 6, 5, 4, 7, 2, 3, 1])?;
    /// let mut greedy = AStar::new(&tiles, |board| tiles.manhattan(board)).starts([board]).greedy();
    /// let path = greedy.find(|&board| board == tiles.solved())?.unwrap();
    /// assert!(path.cost() > 31 && greedy.stats().expansions < 1000);
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    pub fn greedy(mut self) -> Self {
        self.setup.steering.is_greedy = true;
        self
    }
}

impl<'s, S: Weighted, H: FnMut(&S::State) -> S::Cost> AStar<'s, S, H> {
    /// A search of `space`, where `heuristic` estimates the cost from a state to the nearest goal.
    pub fn new(space: &'s S, heuristic: H) -> Self {
        Self { setup: Setup::new(space, Hashed::new()), heuristic, control: Control::new() }
    }
}

#[cfg(feature = "parallel")]
impl<S, H, V, P> AStar<'_, S, H, V, P, true>
where
    S: Weighted<State: Send, Action: Send, Cost: Send + Sync> + Sync,
    H: FnMut(&S::State) -> S::Cost + Clone + Send,
    V: crate::visited::ParallelExactSet<S>,
    P: FnMut(&Stats),
{
    /// As `find` on one thread. Each thread gets a clone of the heuristic, so let that borrow its tables.
    pub fn find(&mut self, goal: impl Fn(&S::State) -> bool + Sync) -> Result<Option<PathOf<S>>> {
        self.setup.find(&mut self.control, &mut self.heuristic, goal, super::parallel::to_goal)
    }
}

impl<S: Weighted, H: FnMut(&S::State) -> S::Cost, V: ExactSet<S>, P: FnMut(&Stats)>
    AStar<'_, S, H, V, P>
{
    /// A cheapest path to a state that satisfies `goal`, or `None` if there is none within
    /// `max_cost`.
    #[inline(never)]
    pub fn find(&mut self, goal: impl FnMut(&S::State) -> bool) -> Result<Option<PathOf<S>>> {
        self.setup.find(&mut self.control, &mut self.heuristic, goal, to_goal)
    }

    /// Begins a search that [`advance`](Self::advance) carries on, in place of any under way. Its
    /// starts, `max_cost`, `weight` and `greedy` are fixed now.
    pub fn begin(&mut self) -> Result<()> {
        self.setup.begin_paused(&mut self.control, &mut self.heuristic)
    }

    /// Carries on the search under way for at most this many expansions. It is `Ready` with what
    /// [`find`](Self::find) would give, or else `Pending`.
    ///
    /// The search lives in the [`scratch`](Self::scratch) if there is one, so a game can keep only that
    /// between frames and lend it to a new engine. The heuristic and the goal must stay the same; if they
    /// change, `begin` again.
    ///
    /// The space may change between calls. A path is tried on the space as it is before it is given, and if a
    /// move has gone or become dearer the search starts again. Before it says that there is no path, a search
    /// that has paused expands its states once more, in slices too, and goes on if it finds a new move. So a door that
    /// was shut for one call hides nothing. A path may miss a short cut that opened behind the search; `begin` again
    /// to be sure that it is used.
    ///
    /// Stats, and the limits on states, expansions and memory, count the whole search. A time limit is
    /// for this call. After a limit on time or on a count, or a cancel, the search can still go on. Any
    /// other error ends it, as `Ready` does, and with no search under way this gives
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput).
    ///
    /// ```
    /// use std::task::Poll;
    /// use state_space_search::{AStar, Scratch, from_fn};
    ///
    /// let road = from_fn(0_usize, |&n| [n + 1, n + 2]);
    /// let to_go = |&n: &usize| 100_usize.saturating_sub(n) / 2;
    /// let mut scratch = Scratch::new();
    /// AStar::new(&road, to_go).scratch(&mut scratch).begin()?;
    ///
    /// let path = loop {
    ///     // One frame.
    ///     let mut astar = AStar::new(&road, to_go).scratch(&mut scratch);
    ///     match astar.advance(|&n| n == 100, 10)? {
    ///         Poll::Ready(path) => break path,
    ///         Poll::Pending => println!("heading for {}", astar.closest().unwrap().end()),
    ///     }
    /// };
    /// assert_eq!(path.unwrap().cost(), 50);
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    pub fn advance(
        &mut self,
        goal: impl FnMut(&S::State) -> bool,
        expansions: u64,
    ) -> Result<Poll<Option<PathOf<S>>>> {
        self.setup.advance(
            &mut self.control,
            &mut self.heuristic,
            goal,
            &mut paused::once(expansions),
        )
    }

    /// As [`advance`](Self::advance), for about this long, after which it is `Pending`. It makes at least
    /// one expansion and cuts none short, nor the growth of a table or the building of the path.
    ///
    /// Needs the `std` feature. On `wasm32-unknown-unknown`, which has no clock, it gives
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput).
    #[cfg(feature = "std")]
    pub fn advance_for(
        &mut self,
        goal: impl FnMut(&S::State) -> bool,
        time: core::time::Duration,
    ) -> Result<Poll<Option<PathOf<S>>>> {
        self.setup.advance(&mut self.control, &mut self.heuristic, goal, &mut paused::during(time)?)
    }

    /// Ever cheaper paths to a state that satisfies `goal`, found one at a time, until the last is
    /// proved the cheapest. Give a [`weight`](Self::weight): without one the first is the cheapest.
    ///
    /// Limits count the whole iteration, from the first call of `next`.
    ///
    /// ```
    /// use state_space_search::{AStar, puzzles::SlidingTiles};
    ///
    /// let tiles = SlidingTiles::new(3, 3)?;
    /// let board = tiles.board(&[8, 0, 6, 5, 4, 7, 2, 3, 1])?;
    /// let mut astar = AStar::new(&tiles, |board| tiles.manhattan(board)).starts([board]).weight(3.0);
    /// let mut paths = astar.improving(|&board| board == tiles.solved());
    /// while let Some(path) = paths.next() {
    ///     println!("{} moves, and at least {} are needed", path?.cost(), paths.lower_bound());
    /// }
    /// assert_eq!((paths.best().unwrap().cost(), paths.lower_bound()), (31, 31));
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    pub fn improving<'e>(
        &'e mut self,
        goal: impl FnMut(&S::State) -> bool + 'e,
    ) -> Improving<'e, S::State, S::Action, S::Cost> {
        improving(&mut self.setup, &mut self.heuristic, goal, &mut self.control)
    }

    /// The best known path to the state with the lowest estimate that the latest search has met, the
    /// cheapest such state if there are several. Use it after a limit or `Ok(None)`, or between
    /// calls of `advance`, to get as near as can be. If the space has changed between such calls, the path
    /// stops short of the first move that has gone or become dearer.
    ///
    /// It is `None` if no state but a dead end has been met yet, or there is no memory for the path.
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
        let work = self.setup.workspace().filter(|work| !work.tree.nodes.is_lending())?;
        let starts = work.paused.as_ref().map_or(&self.control.starts, |paused| &paused.starts);
        let ((_, _, end), budget) = (work.closest?, &mut Budget::default());
        match work.may_be_stale {
            true => self.setup.replay(starts, end, budget).ok().map(|(path, _)| path),
            false => self.setup.path_to(starts, end, budget).ok(),
        }
    }

    /// Every cheapest path to a state that satisfies `goal`, or `None` if there is none within
    /// `max_cost`. Costs must be `Ord`, because rounding makes ties between floats meaningless.
    pub fn all_paths(
        &mut self,
        goal: impl FnMut(&S::State) -> bool,
    ) -> Result<Option<AllPathsOf<S>>>
    where
        S::Cost: Ord,
        V: WholeSet<S>,
    {
        self.control.ask_on(self.setup.abandon(), |starts, meter| {
            self.setup.all_paths(&mut self.heuristic, goal, starts, meter)
        })
    }
}
