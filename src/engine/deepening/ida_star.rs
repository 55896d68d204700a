//! Iterative-deepening A* (Korf, 1985).

use super::search::{DeepeningSearch, Objective};
use crate::answer::PathOf;
use crate::engine::support::{Control, NoProgress, common_options};
use crate::error::Result;
use crate::space::Weighted;
use crate::stats::Stats;

/// Iterative-deepening A*: the cheapest path, in almost no memory. As for [`AStar`](crate::AStar),
/// the heuristic must be admissible but need not be consistent.
///
/// It remembers only the current path, so it **blows up** in two cases. Where many routes lead to one
/// state, as on a grid, it follows each of them. Where most paths differ in cost, as with floats,
/// each iteration adds only a state or two. Use `AStar` for those. On a finite space with no goal it
/// does end, but only after trying every path that has no cycle.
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
pub struct IdaStar<'s, S: Weighted, H, P = NoProgress> {
    space: &'s S,
    heuristic: H,
    max_cost: Option<S::Cost>,
    control: Control<S::State, P>,
}

common_options!(IdaStar<'s, S: Weighted, H> { space, heuristic, max_cost });

impl<'s, S: Weighted, H: FnMut(&S::State) -> S::Cost> IdaStar<'s, S, H> {
    /// A search of `space`, where `heuristic` estimates the cost from a state to the nearest goal.
    pub fn new(space: &'s S, heuristic: H) -> Self {
        Self { space, heuristic, max_cost: None, control: Control::new() }
    }
}

impl<S: Weighted, H: FnMut(&S::State) -> S::Cost, P: FnMut(&Stats)> IdaStar<'_, S, H, P> {
    /// Looks only for paths that cost at most this much.
    pub fn max_cost(mut self, cost: S::Cost) -> Self {
        self.max_cost = Some(cost);
        self
    }

    /// A cheapest path to a state that satisfies `goal`, or `None` if there is none within
    /// `max_cost`.
    pub fn find(&mut self, goal: impl FnMut(&S::State) -> bool) -> Result<Option<PathOf<S>>> {
        let objective = Guided { space: self.space, heuristic: &mut self.heuristic, goal };
        self.control.ask(|starts, meter| {
            DeepeningSearch::new((self.space, objective), self.max_cost, starts, meter)?.find()
        })
    }
}

struct Guided<'s, S, H, G> {
    space: &'s S,
    heuristic: H,
    goal: G,
}

impl<S: Weighted, H: FnMut(&S::State) -> S::Cost, G: FnMut(&S::State) -> bool> Objective<S>
    for Guided<'_, S, H, G>
{
    type Cost = S::Cost;

    #[inline(always)]
    fn cost(&self, from: &S::State, action: &S::Action, to: &S::State) -> S::Cost {
        self.space.cost(from, action, to)
    }

    #[inline(always)]
    fn estimate(&mut self, state: &S::State) -> S::Cost {
        (self.heuristic)(state)
    }

    #[inline(always)]
    fn is_goal(&mut self, state: &S::State) -> bool {
        (self.goal)(state)
    }
}
