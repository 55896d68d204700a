//! Dijkstra's algorithm.

use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use super::options::best_first_options;
use super::scratch::{Lookup, Sparse};
use super::search::{Setup, Unguided};
use crate::answer::{AllPathsOf, Distances, PathOf, Visit};
use crate::engine::support::control::{Control, NoProgress, common_options};
use crate::engine::support::cost_bounds::CostBounds;
use crate::engine::support::visits::{Walk, into_visits};
use crate::error::Result;
use crate::space::Weighted;
use crate::stats::Stats;
use crate::store::Node;

/// Dijkstra's algorithm: the cheapest path, or every state in order of cost.
///
/// **Time:** each state is expanded once. The queue takes nearly constant time for integer and float
/// costs, and logarithmic time for others. **Space:** for each of at most 2.1 billion states: the
/// state, its cost, its action, padding and 10 to 16 bytes, in lists that grow by doubling.
///
/// ```
/// use state_space_search::{Dijkstra, from_weighted_fn};
///
/// let roads = from_weighted_fn('s', |town| match town {
///     's' => vec![('g', 10), ('a', 1)],
///     'a' => vec![('g', 1)],
///     _ => vec![],
/// });
/// let path = Dijkstra::new(&roads).find(|&town| town == 'g')?.unwrap();
/// assert_eq!((path.states(), path.cost()), (&['s', 'a', 'g'][..], 2));
/// assert_eq!(Dijkstra::new(&roads).distances()?.get(&'a'), Some(1));
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[must_use = "an engine does nothing until it is asked a question"]
pub struct Dijkstra<'s, S: Weighted, I = Sparse, P = NoProgress> {
    pub(super) setup: Setup<'s, S>,
    lookup: PhantomData<I>,
    pub(super) control: Control<S::State, P>,
}

impl<'s, S: Weighted, I, P> Dijkstra<'s, S, I, P> {
    common_options!(Dijkstra<'s, S, I, Q> { setup, lookup });
}

impl<S: Weighted, I, P> fmt::Debug for Dijkstra<'_, S, I, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.control.debug("Dijkstra", f)
    }
}
best_first_options!(Dijkstra[] {});
into_visits!(Dijkstra[I] -> Visit<S::State, S::Cost> where S: Weighted, I: Lookup<S>);

impl<'s, S: Weighted> Dijkstra<'s, S> {
    /// A search of `space`.
    pub fn new(space: &'s S) -> Self {
        Self { setup: Setup::new(space), lookup: PhantomData, control: Control::new() }
    }
}

impl<S: Weighted, I: Lookup<S>, P: FnMut(&Stats)> Dijkstra<'_, S, I, P> {
    /// A cheapest path to a state that satisfies `goal`, or `None` if there is none within
    /// `max_cost`.
    pub fn find(&mut self, goal: impl FnMut(&S::State) -> bool) -> Result<Option<PathOf<S>>> {
        self.control
            .ask(|starts, meter| self.setup.begin::<I, _>(Unguided, starts, meter)?.find(goal))
    }

    /// The least cost of every state within `max_cost`, and a path to each. The answer takes over
    /// most of a [`scratch`](Self::scratch), which the next query must grow again.
    pub fn distances(&mut self) -> Result<Distances<S::State, S::Action, S::Cost>> {
        self.control
            .ask(|starts, meter| self.setup.begin::<I, _>(Unguided, starts, meter)?.distances())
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
        self.control
            .ask(|starts, meter| self.setup.begin::<I, _>(Unguided, starts, meter)?.all_paths(goal))
    }
}

#[expect(missing_debug_implementations, reason = "users cannot name it")]
pub struct Cursor<C> {
    progress: Option<(CostBounds<C>, usize)>,
    /// Yielded, and not yet expanded.
    last: Option<Node>,
    /// The depth of each node that has been yielded.
    depths: Vec<u32>,
}

impl<C> Default for Cursor<C> {
    fn default() -> Self {
        Self { progress: None, last: None, depths: Vec::new() }
    }
}

impl<S: Weighted, I: Lookup<S>, P: FnMut(&Stats)> Walk for Dijkstra<'_, S, I, P> {
    type Item = Visit<S::State, S::Cost>;
    type Cursor = Cursor<S::Cost>;

    fn begin(&mut self, cursor: &mut Self::Cursor) -> Result<()> {
        let (starts, meter) = self.control.parts();
        meter.begin()?;
        cursor.progress = Some(self.setup.begin::<I, _>(Unguided, starts, meter)?.progress());
        Ok(())
    }

    #[inline]
    fn advance(
        &mut self,
        Cursor { progress, last, depths }: &mut Self::Cursor,
    ) -> Result<Option<Self::Item>> {
        let Some(progress) = progress else { return Ok(None) };
        let mut search = self.setup.resume::<I, _>(Unguided, &mut self.control.meter, *progress);
        last.map_or(Ok(()), |last| search.expand(last, &mut ()))?;
        (*last, *progress) = (search.pop()?, search.progress());
        let Some(node) = *last else { return Ok(None) };

        let (state, cost, tree) =
            (search.state(node).clone(), search.cost(node), &search.scratch.tree);
        let depth = tree.parent(node).map_or(0, |parent| depths[parent as usize] + 1);
        let len = tree.len();
        self.control.meter.budget.reserve(depths, len - depths.len())?;
        depths.resize(len, 0);
        depths[node as usize] = depth;
        Ok(Some(Visit { state, depth: depth as usize, cost }))
    }

    fn end(&mut self) -> Result<()> {
        self.control.parts().1.end();
        Ok(())
    }

    fn work(&self) -> Stats {
        self.stats()
    }
}
