//! Iterative-deepening A* (Korf, 1985).

use super::options::{Options, Skip, deepening_options};
use super::search::{self, Objective};
use crate::answer::PathOf;
use crate::engine::question::{Control, NoProgress, common_options};
use crate::error::Result;
use crate::space::Weighted;
use crate::stats::Stats;

/// Iterative-deepening A*: the cheapest path, in almost no memory. As for [`AStar`](crate::AStar),
/// the heuristic must be admissible but need not be consistent.
///
/// By default it remembers only the current path, so it **blows up** where many routes lead to one state, as on
/// a grid: it follows each of them. Use [`transpositions`](Self::transpositions) or `AStar` there. On a finite
/// space with no goal it does end, but without a table only after trying every path that has no cycle.
///
/// Where most paths differ in cost, as with floats, the threshold rises so that each iteration does over twice
/// the work of the last, and the last finishes as branch and bound.
///
/// **Time:** every such path whose cost plus estimate is within the answer's, once an iteration.
/// **Space:** the current path and the untried successors along it.
///
/// ```
/// use state_space_search::{IdaStar, puzzles::SlidingTiles};
///
/// let tiles = SlidingTiles::new(3, 3)?;
/// let board = tiles.board(&[8, 0, 6, 5, 4, 7, 2, 3, 1])?;
/// let mut ida = IdaStar::new(&tiles, |board| tiles.manhattan(board)).starts([board]);
/// assert_eq!(ida.find(|&board| board == tiles.solved())?.unwrap().cost(), 31);
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[must_use = "an engine does nothing until it is asked a question"]
pub struct IdaStar<'s, S: Weighted, H, P = NoProgress, K = (), const PARALLEL: bool = false> {
    space: &'s S,
    heuristic: H,
    options: Options<S::Cost, K>,
    control: Control<S::State, P>,
}

common_options!(IdaStar<'s, S: Weighted, H; K [PARALLEL]> { space, heuristic, options });

impl<'s, S: Weighted, H: FnMut(&S::State) -> S::Cost> IdaStar<'s, S, H> {
    /// A search of `space`, where `heuristic` estimates the cost from a state to the nearest goal.
    pub fn new(space: &'s S, heuristic: H) -> Self {
        Self { space, heuristic, options: Options::NONE, control: Control::new() }
    }
}

impl<'s, S: Weighted, H, P, K, const PARALLEL: bool> IdaStar<'s, S, H, P, K, PARALLEL> {
    /// Looks only for paths that cost at most this much.
    pub fn max_cost(mut self, cost: S::Cost) -> Self {
        self.options.max_cost = Some(cost);
        self
    }

    deepening_options!(IdaStar, IdaStar<'s, S, H, P, L, PARALLEL>, IdaStar<'s, S, H, P, K, true>, {
        space, heuristic, control
    });
}

impl<S, H, P, K> IdaStar<'_, S, H, P, K>
where
    S: Weighted,
    H: FnMut(&S::State) -> S::Cost,
    P: FnMut(&Stats),
    K: Skip<S::Action>,
{
    /// A cheapest path to a state that satisfies `goal`, or `None` if there is none within
    /// `max_cost`.
    pub fn find(&mut self, goal: impl FnMut(&S::State) -> bool) -> Result<Option<PathOf<S>>> {
        let Self { space, heuristic, options, control } = self;
        let objective = Guided { heuristic, goal };
        control.ask(|starts, meter| search::find(*space, objective, options, starts, meter))
    }
}

#[cfg(feature = "parallel")]
impl<S, H, P, K> IdaStar<'_, S, H, P, K, true>
where
    S: Weighted<State: Send, Action: Send, Cost: Send> + Sync,
    H: FnMut(&S::State) -> S::Cost + Clone + Send + Sync,
    P: FnMut(&Stats),
    K: Skip<S::Action> + Sync,
{
    /// As `find` on one thread. Each thread gets a clone of the heuristic, so let that borrow its tables.
    pub fn find(&mut self, goal: impl Fn(&S::State) -> bool + Sync) -> Result<Option<PathOf<S>>> {
        let Self { space, heuristic, options, control } = self;
        let objective = || Guided { heuristic: heuristic.clone(), goal: &goal };
        control
            .ask(|starts, meter| super::parallel::find(*space, objective, options, starts, meter))
    }
}

struct Guided<H, G> {
    heuristic: H,
    goal: G,
}

impl<S: Weighted, H: FnMut(&S::State) -> S::Cost, G: FnMut(&S::State) -> bool> Objective<S>
    for Guided<H, G>
{
    #[inline(always)]
    fn estimate(&mut self, state: &S::State) -> S::Cost {
        (self.heuristic)(state)
    }

    #[inline(always)]
    fn is_goal(&mut self, state: &S::State) -> bool {
        (self.goal)(state)
    }
}
