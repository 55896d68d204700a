//! Dijkstra's algorithm.

use core::fmt;
use core::marker::PhantomData;
use core::task::Poll;

use super::format::NodeFormat;
use super::lookup::{Dense, Lookup, Sparse};
use super::options::memory_options;
use super::policy::Unguided;
use super::setup::Setup;
use crate::answer::{AllPathsOf, Distances, PathOf};
use crate::engine::support::control::{Control, NoProgress, common_options};
use crate::error::Result;
use crate::space::Weighted;
use crate::stats::Stats;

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
#[expect(private_bounds, reason = "`V` is `()` or a `BestFirstSet`")]
pub struct Dijkstra<'s, S: Weighted, I = Sparse, P = NoProgress, V: NodeFormat<S> = ()> {
    pub(super) setup: Setup<'s, S, V>,
    lookup: PhantomData<I>,
    pub(super) control: Control<S::State, P>,
}

impl<'s, S: Weighted, I, P> Dijkstra<'s, S, I, P> {
    memory_options!(Dijkstra, Dijkstra<'s, S, Dense, P>, Dijkstra<'s, S, W::Lookup, P, W>, {});
}

#[expect(private_bounds, reason = "`V` is `()` or a `BestFirstSet`")]
impl<'s, S: Weighted, I, P, V: NodeFormat<S>> Dijkstra<'s, S, I, P, V> {
    common_options!(Dijkstra<'s, S, I, Q, V> { setup, lookup });

    /// Looks only for paths that cost at most this much.
    pub fn max_cost(mut self, cost: S::Cost) -> Self {
        self.setup.max_cost = Some(cost);
        self
    }
}

impl<S: Weighted, I, P, V: NodeFormat<S>> fmt::Debug for Dijkstra<'_, S, I, P, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.control.debug("Dijkstra", f)
    }
}

impl<'s, S: Weighted> Dijkstra<'s, S> {
    /// A search of `space`.
    pub fn new(space: &'s S) -> Self {
        Self { setup: Setup::new(space), lookup: PhantomData, control: Control::new() }
    }
}

#[expect(private_bounds, reason = "`V` is `()` or a `BestFirstSet`")]
impl<S: Weighted, I: Lookup<S>, P: FnMut(&Stats), V: NodeFormat<S>> Dijkstra<'_, S, I, P, V> {
    /// A cheapest path to a state that satisfies `goal`, or `None` if there is none within
    /// `max_cost`.
    #[inline(never)]
    pub fn find(&mut self, goal: impl FnMut(&S::State) -> bool) -> Result<Option<PathOf<S>>> {
        self.setup.abandon();
        self.control.ask(|starts, meter| {
            self.setup.begin::<I, _>(Unguided, starts, meter)?.find(starts, goal)
        })
    }

    /// Begins a search that [`advance`](Self::advance) carries on, in place of any under way. Its
    /// starts and `max_cost` are fixed now.
    pub fn begin(&mut self) -> Result<()> {
        self.setup.abandon();
        self.control.ask(|starts, meter| self.setup.begin_paused::<I, _>(Unguided, starts, meter))
    }

    /// As [`AStar::advance`](crate::AStar::advance).
    pub fn advance(
        &mut self,
        goal: impl FnMut(&S::State) -> bool,
        expansions: u64,
    ) -> Result<Poll<Option<PathOf<S>>>> {
        self.control.ask(|starts, meter| {
            self.setup.advance::<I, _>((Unguided, goal), expansions, starts, meter)
        })
    }
}

impl<S: Weighted, I: Lookup<S>, P: FnMut(&Stats)> Dijkstra<'_, S, I, P> {
    /// The least cost of every state within `max_cost`, and a path to each. The answer takes over
    /// most of a [`scratch`](Self::scratch), which the next query must grow again.
    pub fn distances(&mut self) -> Result<Distances<S::State, S::Action, S::Cost>> {
        self.setup.abandon();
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
        self.setup.abandon();
        self.control
            .ask(|starts, meter| self.setup.begin::<I, _>(Unguided, starts, meter)?.all_paths(goal))
    }
}
