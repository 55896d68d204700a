//! Iterative-deepening depth-first search.

use super::options::{Options, Skip, deepening_options};
use super::search::{self, Objective};
use crate::answer::Path;
use crate::engine::question::{Control, NoProgress, common_options};
use crate::error::Result;
use crate::space::{StateSpace, Weighted};
use crate::stats::Stats;

/// Iterative-deepening depth-first search: the path with the fewest moves, in almost no memory.
///
/// By default it remembers only the current path, so it **blows up** where many routes lead to one state, as on
/// a grid: it follows each of them. Use [`transpositions`](Self::transpositions) or [`Bfs`](crate::Bfs) there. On
/// a finite space with no goal it does end, but without a table only after trying every path that has no cycle.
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
///
/// // There are 10^17 shortest ways across this grid.
/// let grid = from_fn((0, 0), |&(x, y)| [(x + 1, y), (x, y + 1)]);
/// let mut iddfs = Iddfs::new(&grid).transpositions(1 << 20);
/// assert_eq!(iddfs.find(|&at| at == (30, 30))?.unwrap().len(), 60);
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[must_use = "an engine does nothing until it is asked a question"]
pub struct Iddfs<'s, S: StateSpace, P = NoProgress, K = (), const PARALLEL: bool = false> {
    space: &'s S,
    options: Options<usize, K>,
    control: Control<S::State, P>,
}

common_options!(Iddfs<'s, S: StateSpace; K [PARALLEL]> { space, options });

impl<'s, S: StateSpace> Iddfs<'s, S> {
    /// A search of `space`.
    pub fn new(space: &'s S) -> Self {
        Self { space, options: Options::NONE, control: Control::new() }
    }
}

impl<'s, S: StateSpace, P, K, const PARALLEL: bool> Iddfs<'s, S, P, K, PARALLEL> {
    /// Looks no further than this many moves from a start.
    pub fn max_depth(mut self, moves: usize) -> Self {
        self.options.max_cost = Some(moves);
        self
    }

    deepening_options!(Iddfs, Iddfs<'s, S, P, L, PARALLEL>, Iddfs<'s, S, P, K, true>, { space, control });
}

impl<S: StateSpace, P: FnMut(&Stats), K: Skip<S::Action>> Iddfs<'_, S, P, K> {
    /// A path with the fewest moves to a state that satisfies `goal`, or `None` if there is none
    /// within `max_depth`.
    pub fn find(
        &mut self,
        goal: impl FnMut(&S::State) -> bool,
    ) -> Result<Option<Path<S::State, S::Action>>> {
        let (space, options) = (&self.space.weighted(|_, _, _| 1), &self.options);
        self.control.ask(|starts, meter| search::find(space, Blind(goal), options, starts, meter))
    }
}

#[cfg(feature = "parallel")]
impl<S, P, K> Iddfs<'_, S, P, K, true>
where
    S: StateSpace<State: Send, Action: Send> + Sync,
    P: FnMut(&Stats),
    K: Skip<S::Action> + Sync,
{
    /// As `find` on one thread.
    pub fn find(
        &mut self,
        goal: impl Fn(&S::State) -> bool + Sync,
    ) -> Result<Option<Path<S::State, S::Action>>> {
        let (space, options) = (&self.space.weighted(|_, _, _| 1), &self.options);
        self.control.ask(|starts, meter| {
            super::parallel::find(space, || Blind(&goal), options, starts, meter)
        })
    }
}

struct Blind<G>(G);

impl<S: Weighted<Cost = usize>, G: FnMut(&S::State) -> bool> Objective<S> for Blind<G> {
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
