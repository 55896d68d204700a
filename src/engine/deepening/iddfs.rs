//! Iterative-deepening depth-first search.

use super::search::{DeepeningSearch, Objective};
use crate::answer::Path;
use crate::engine::support::{Control, NoProgress, common_options};
use crate::error::Result;
use crate::space::StateSpace;
use crate::stats::Stats;

/// Iterative-deepening depth-first search: the path with the fewest moves, in almost no memory.
///
/// It remembers only the current path, so it **blows up** where many routes lead to one state, as on
/// a grid: it follows each of them. Use [`Bfs`](crate::Bfs) there. On a finite space with no goal it
/// does end, but only after trying every path that has no cycle.
///
/// **Time:** every such path no longer than the answer, once for each depth. **Space:** the current
/// path and the untried successors along it.
///
/// ```
/// use state_space_search::{Iddfs, from_fn};
///
/// let numbers = from_fn(1_u32, |&n| [n + 1, 3 * n]);
/// assert_eq!(Iddfs::new(&numbers).find(|&n| n == 28)?.unwrap().states(), [1, 3, 9, 27, 28]);
/// assert_eq!(Iddfs::new(&numbers).max_depth(3).find(|&n| n == 28)?, None);
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[must_use = "an engine does nothing until it is asked a question"]
pub struct Iddfs<'s, S: StateSpace, P = NoProgress> {
    space: &'s S,
    max_depth: Option<usize>,
    control: Control<S::State, P>,
}

common_options!(Iddfs<'s, S: StateSpace> { space, max_depth });

impl<'s, S: StateSpace> Iddfs<'s, S> {
    /// A search of `space`.
    pub fn new(space: &'s S) -> Self {
        Self { space, max_depth: None, control: Control::new() }
    }
}

impl<S: StateSpace, P: FnMut(&Stats)> Iddfs<'_, S, P> {
    /// Looks no further than this many moves from a start.
    pub fn max_depth(mut self, moves: usize) -> Self {
        self.max_depth = Some(moves);
        self
    }

    /// A path with the fewest moves to a state that satisfies `goal`, or `None` if there is none
    /// within `max_depth`.
    pub fn find(
        &mut self,
        goal: impl FnMut(&S::State) -> bool,
    ) -> Result<Option<Path<S::State, S::Action>>> {
        self.control.ask(|starts, meter| {
            DeepeningSearch::new((self.space, Blind(goal)), self.max_depth, starts, meter)?.find()
        })
    }
}

struct Blind<G>(G);

impl<S: StateSpace, G: FnMut(&S::State) -> bool> Objective<S> for Blind<G> {
    type Cost = usize;

    fn cost(&self, _: &S::State, _: &S::Action, _: &S::State) -> usize {
        1
    }

    /// Any other state is at least a move from a goal, which spares expanding the deepest layer.
    #[inline(always)]
    fn estimate(&mut self, state: &S::State) -> usize {
        usize::from(!self.0(state))
    }

    #[inline(always)]
    fn is_goal(&mut self, state: &S::State) -> bool {
        self.0(state)
    }
}
