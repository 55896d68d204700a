//! Dijkstra's algorithm.

use alloc::boxed::Box;
use core::hash::BuildHasher;
use core::iter::FusedIterator;
use core::ops::Deref;
use core::task::Poll;

use super::guide::Unguided;
use super::search::to_goal;
use super::setup::{Setup, best_first_options};
use super::{estimates, flow_field, k_paths, paused};
use crate::answer::{
    AllPathsOf, CostTable, Distances, DistancesOf, FlowField, Landmarks, PathOf, ScalarCost,
};
use crate::engine::question::{
    Control, NoProgress, Visit, Walk, common_options, into_visits, metered,
};
use crate::error::Result;
use crate::space::{Rank, StateSpace, Weighted};
use crate::stats::Stats;
use crate::store::{ActionQuota, List};
use crate::visited::{BitSet, ExactSet, Hashed, WholeSet};

/// Dijkstra's algorithm: the cheapest path, or every state in order of cost.
///
/// **Time:** each state is expanded once. The queue takes nearly constant time for integer and float
/// costs, and logarithmic time for others. **Space:** for each of at most 2.1 billion states: the
/// state, its cost, its action and 13 to 23 bytes, in lists that grow by a quarter once they are large.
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
pub struct Dijkstra<
    's,
    S: Weighted + 's,
    V: ExactSet<S> = Hashed<<S as StateSpace>::State>,
    P = NoProgress,
    D = &'s S,
    const PARALLEL: bool = false,
> {
    setup: Setup<'s, S, V, D>,
    control: Control<S::State, P>,
}

common_options!(Dijkstra<'s, S: Weighted, V: ExactSet<S>; D [PARALLEL]> { setup });

impl<'s, S: Weighted, V: ExactSet<S>, P, D: Deref<Target = S>, const PARALLEL: bool>
    Dijkstra<'s, S, V, P, D, PARALLEL>
{
    best_first_options!(
        Dijkstra,
        Dijkstra<'s, S, W, P, D, PARALLEL>,
        Dijkstra<'s, S, BitSet, P, D, PARALLEL>,
        Dijkstra<'s, S, V, P, D, true>,
        { control }
    );
}

#[cfg(feature = "parallel")]
impl<S, V, P, D: Deref<Target = S>> Dijkstra<'_, S, V, P, D, true>
where
    S: Weighted<State: Send, Action: Send, Cost: Send + Sync> + Sync,
    V: crate::visited::ParallelExactSet<S>,
    P: FnMut(&Stats),
{
    /// As `find` on one thread.
    pub fn find(&mut self, goal: impl Fn(&S::State) -> bool + Sync) -> Result<Option<PathOf<S>>> {
        self.setup.find(&mut self.control, &mut Unguided, goal, super::parallel::to_goal)
    }
}

impl<'s, S: Weighted> Dijkstra<'s, S> {
    /// A search of `space`.
    pub fn new(space: &'s S) -> Self {
        Self { setup: Setup::new(space, Hashed::new()), control: Control::new() }
    }
}

impl<S: Weighted> Dijkstra<'_, S, Hashed<S::State>, NoProgress, Box<S>> {
    /// As [`new`](Self::new), but the engine owns the space. See [`Bfs::owning`](crate::Bfs::owning).
    pub fn owning(space: S) -> Self {
        Self { setup: Setup::new(Box::new(space), Hashed::new()), control: Control::new() }
    }
}

impl<S: Weighted, V: ExactSet<S>, P: FnMut(&Stats), D: Deref<Target = S>> Dijkstra<'_, S, V, P, D> {
    /// A cheapest path to a state that satisfies `goal`, or `None` if there is none within
    /// `max_cost`.
    #[inline(never)]
    pub fn find(&mut self, goal: impl FnMut(&S::State) -> bool) -> Result<Option<PathOf<S>>> {
        self.setup.find(&mut self.control, &mut Unguided, goal, to_goal)
    }

    /// Begins a search that [`advance`](Self::advance) carries on, in place of any under way. Its
    /// starts and `max_cost` are fixed now.
    pub fn begin(&mut self) -> Result<()> {
        self.setup.begin_paused(&mut self.control, &mut Unguided)
    }

    /// As [`AStar::advance`](crate::AStar::advance).
    pub fn advance(
        &mut self,
        goal: impl FnMut(&S::State) -> bool,
        expansions: u64,
    ) -> Result<Poll<Option<PathOf<S>>>> {
        self.setup.advance(&mut self.control, &mut Unguided, goal, &mut paused::once(expansions))
    }

    /// As [`AStar::advance_for`](crate::AStar::advance_for).
    ///
    /// Needs the `std` feature.
    #[cfg(feature = "std")]
    pub fn advance_for(
        &mut self,
        goal: impl FnMut(&S::State) -> bool,
        time: core::time::Duration,
    ) -> Result<Poll<Option<PathOf<S>>>> {
        self.setup.advance(&mut self.control, &mut Unguided, goal, &mut paused::during(time)?)
    }
}

/// These keep every state whole.
// Each names its own bound, since only then does the compiler explain a set that does not fit.
impl<S: Weighted, V: ExactSet<S>, P: FnMut(&Stats), D: Deref<Target = S>> Dijkstra<'_, S, V, P, D> {
    /// The least cost of every state within `max_cost`, and a path to each. The answer takes over
    /// most of a [`scratch`](Self::scratch), which the next query must grow again.
    pub fn distances<H: BuildHasher>(&mut self) -> Result<DistancesOf<S, S::Cost, H>>
    where
        V: WholeSet<S, Hasher = H>,
    {
        self.control.ask_on(self.setup.abandon(), |starts, meter| {
            let guide = &mut Unguided;
            let mut search = self.setup.begin(guide, starts, meter)?;
            search.work.tree.quota = ActionQuota::ALL;
            search.reborrow().run(u64::MAX, &mut |_, _| false, &mut ())?;
            Distances::new(&mut search.work.tree, search.set.hasher(), V::IS_RANKED, search.meter)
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
        V: WholeSet<S>,
    {
        self.control.ask_on(self.setup.abandon(), |starts, meter| {
            self.setup.all_paths(&mut Unguided, goal, starts, meter)
        })
    }

    /// Every path within `max_cost` that repeats no state and ends at its first goal, cheapest first.
    /// Paths that take different ones of two parallel moves are different paths.
    ///
    /// The iterator is lazy, so `take(k)` gives the k cheapest. It ends after an error. Limits apply to
    /// all of its paths together, and a time limit runs from the first call of `next`.
    ///
    /// **Time:** typically a few searches, and then for each path a look at the moves out of its states, from where
    /// it leaves the earlier paths; at worst one search for each state of each path, as where many float costs tie.
    /// They run on a record of the moves, so no state is expanded twice. **Space:** the states and moves seen, and
    /// about 60 bytes for each state of each path, apart from a beginning that it shares with an earlier path. A
    /// [`scratch`](Self::scratch) is not used.
    ///
    /// ```
    /// use state_space_search::{Dijkstra, Result, from_weighted_fn};
    ///
    /// let roads = from_weighted_fn('s', |town| match town {
    ///     's' => vec![('g', 10), ('a', 1)],
    ///     'a' => vec![('g', 1), ('s', 1)],
    ///     _ => vec![],
    /// });
    /// let paths: Vec<_> = Dijkstra::new(&roads).paths(|&town| town == 'g').collect::<Result<_>>()?;
    /// let found: Vec<_> = paths.iter().map(|path| format!("{path}: {}", path.cost())).collect();
    /// assert_eq!(found, ["s -> a -> g: 2", "s -> g: 10"]);
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    pub fn paths(
        &mut self,
        goal: impl FnMut(&S::State) -> bool,
    ) -> impl FusedIterator<Item = Result<PathOf<S>>>
    where
        V: WholeSet<S>,
    {
        self.setup.abandon();
        let Setup { space, set, steering, .. } = &mut self.setup;
        k_paths::cheapest_paths(&**space, set, steering.max_cost, goal, &mut self.control)
    }

    /// Measures the distances between every state and `count` landmarks, from which
    /// [`Landmarks::towards`] makes a heuristic for any goal. It pays when one map serves many queries.
    ///
    /// It covers the states that can be reached from the starts, so give a start in each region of the
    /// map. Each region gets `count` landmarks of its own, each as far as can be from the earlier ones.
    /// Distances beyond `max_cost` are not measured, which only makes estimates lower.
    ///
    /// **Time:** each state is expanded once, and then a record of the moves is searched once for each
    /// landmark. **Space:** `count` costs for each rank, rounded up to a multiple of four. Both double
    /// unless every move turns out to have a way back at the same cost. It goes by ranks, whichever the set.
    ///
    /// ```
    /// use state_space_search::{AStar, Dijkstra, StateSpace, from_fn};
    ///
    /// let ring = from_fn(0_u32, |&n| [(n + 1) % 100, (n + 99) % 100]).within(0..100);
    /// let landmarks = Dijkstra::new(&ring).landmarks(4)?;
    /// let mut search = AStar::new(&ring, landmarks.towards(&ring, &30)).starts([10]);
    /// assert_eq!(search.find(|&n| n == 30)?.unwrap().cost(), 20);
    /// assert_eq!(search.stats().expansions, 20);
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    pub fn landmarks(&mut self, count: usize) -> Result<Landmarks<S::Cost>>
    where
        S: Rank,
        S::Cost: ScalarCost,
        V: WholeSet<S>,
    {
        self.setup.abandon();
        let (space, max_cost) = (&*self.setup.space, self.setup.steering.max_cost);
        self.control
            .ask_of(space, &mut BitSet::new(), |it| estimates::landmarks(it, max_cost, count))
    }

    /// A pattern database: for each index below `len`, the least cost from a start to a state that
    /// `index` maps to it. Costs must be integers, and are kept as 254 if they are greater.
    ///
    /// To estimate the cost *to* a goal, search a simplified space from that goal, with its moves
    /// turned round if they are one-way or cost more in one direction. Estimates from several
    /// tables can be added if each move costs zero in all their spaces but one.
    ///
    /// **Space:** beside the table, a byte for each rank, and the states that are found but not yet
    /// expanded. It goes by ranks, whichever the set. An index that is not below `len` is
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput).
    ///
    /// ```
    /// use state_space_search::{Dijkstra, from_fn};
    ///
    /// // A king on a chessboard, and the fewest moves to each file.
    /// let king = from_fn((2_usize, 0_usize), |&(x, y)| {
    ///     let near = |n: usize| n.saturating_sub(1)..8.min(n + 2);
    ///     near(x).flat_map(move |x| near(y).map(move |y| (x, y)))
    /// });
    /// let king = king.ranked(64, |&(x, y)| (8 * y + x) as u64);
    /// let files = Dijkstra::new(&king).max_cost(4).cost_table(8, |&(x, _)| x)?;
    /// assert_eq!([0, 2, 6, 7].map(|x| files.get(x)), [Some(2), Some(0), Some(4), None]);
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    pub fn cost_table(
        &mut self,
        len: usize,
        index: impl FnMut(&S::State) -> usize,
    ) -> Result<CostTable>
    where
        S: Rank,
        S::Cost: TryInto<u128>,
        V: WholeSet<S>,
    {
        self.setup.abandon();
        let (space, max_cost) = (&*self.setup.space, self.setup.steering.max_cost);
        self.control.ask_of(space, &mut (), |it| estimates::cost_table(it, max_cost, len, index))
    }
}

/// These go by ranks, whichever the set. The engine's space has the moves of a map turned round, and its starts are the targets.
/// Each move keeps its cost, so if a unit pays for the cell that it enters, a turned move pays for the cell that it leaves. For a
/// map that is the same both ways, give the map itself.
impl<S: Weighted, V: ExactSet<S>, P: FnMut(&Stats), D: Deref<Target = S>> Dijkstra<'_, S, V, P, D> {
    /// The least cost from every state to the nearest target, if that is within `max_cost`. It is far quicker and smaller than
    /// [`distances`](Self::distances), and can be [repaired](Self::repair).
    ///
    /// A move that adds nothing to the cost is [`InvalidCost`](crate::ErrorKind::InvalidCost). Two states with one rank are taken
    /// for one.
    ///
    /// **Time:** each state is expanded once. **Space:** a cost and a bit for each rank, and the states that are found but not yet
    /// expanded.
    ///
    /// ```
    /// use state_space_search::{Dijkstra, StateSpace, from_fn};
    ///
    /// // A ring of ten rooms, in which one may be locked.
    /// let ring = |locked: Option<u8>| {
    ///     from_fn(0, |&room: &u8| [(room + 1) % 10, (room + 9) % 10])
    ///         .filter_moves(move |_, _, &to| Some(to) != locked)
    ///         .within(0..10)
    /// };
    /// let map = ring(None);
    /// let mut field = Dijkstra::new(&map).starts([0]).flow_field()?;
    /// assert_eq!((field.cost(&map, &3), field.step(&map, &3)?), (Some(3), Some(((), 2))));
    ///
    /// let map = ring(Some(1));
    /// Dijkstra::new(&map).repair(&mut field, &map, [0, 1, 2])?;
    /// assert_eq!((field.cost(&map, &3), field.step(&map, &3)?), (Some(7), Some(((), 4))));
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    pub fn flow_field(&mut self) -> Result<FlowField<S::State, S::Cost>>
    where
        S: Rank,
    {
        self.setup.abandon();
        let (reversed, max_cost) = (&*self.setup.space, self.setup.steering.max_cost);
        self.control.ask_of(reversed, &mut (), |question| flow_field::build(question, max_cost))
    }

    /// Makes `field` what [`flow_field`](Self::flow_field) would give now. `space` is the map with its moves the right way round,
    /// so units must be able to step onto a target. `changed` must list both ends of each move that has come, gone or changed its
    /// cost: for a door, its cell and the neighbours.
    ///
    /// More states of the map do no harm, and those outside the ranges of [`within`](StateSpace::within) are passed over. With ranks
    /// of your own, leave out any that lie off the map, since they may have the rank of another.
    ///
    /// The field keeps its own targets and `max_cost`, whatever this engine has. A space with another number of ranks gives
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput), and leaves the field as it was. After any other error, such as a
    /// limit, the field gives no costs until a later repair completes it. That goes on from where this one stopped, and need be
    /// told only of later changes.
    ///
    /// **Time** and **space:** a few expansions for each state that is listed or whose cost changes, and for each of their
    /// neighbours. So a new build is quicker if most of the map changes, or if those states lie next to one with thousands of moves.
    pub fn repair(
        &mut self,
        field: &mut FlowField<S::State, S::Cost>,
        space: &(impl Weighted<State = S::State, Cost = S::Cost> + Rank),
        changed: impl IntoIterator<Item = S::State>,
    ) -> Result<()>
    where
        S: Rank,
    {
        self.setup.abandon();
        flow_field::repair(&*self.setup.space, &mut self.control, field, space, changed)
    }
}

into_visits! {
    impl<'s, S, V, P, D> for Dijkstra<'s, S, V, P, D>
    where { S: Weighted, V: ExactSet<S>, P: FnMut(&Stats), D: Deref<Target = S> }
    yields Visit<S::State, S::Cost>
}

/// The depth of each node that has been yielded. The last of them is still first in the queue.
#[derive(Debug, Default)]
pub struct Depths(List<u32>);

impl<S: Weighted, V: ExactSet<S>, P: FnMut(&Stats), D: Deref<Target = S>> Walk
    for Dijkstra<'_, S, V, P, D>
{
    type Item = Visit<S::State, S::Cost>;
    type Cursor = Depths;

    metered!();

    fn begin(&mut self, depths: &mut Depths) -> Result<()> {
        let (starts, meter) = self.control.parts();
        meter.begin(self.setup.abandon())?;
        depths.0 = List::new(&meter.budget);
        self.setup.begin(&mut Unguided, starts, meter).map(drop)
    }

    fn advance(&mut self, Depths(depths): &mut Depths) -> Result<Option<Self::Item>> {
        let guide = &mut Unguided;
        let (starts, meter) = self.control.parts();
        let mut search = self.setup.search(guide, meter);
        if !depths.is_empty() {
            let until = search.meter.stats.expansions + 1;
            search.reborrow().run(until, &mut |_, _| false, &mut ())?;
        }
        let Some((node, _)) = search.peek()? else {
            search.rule_out_overflow(None)?;
            return search.compare_copies(starts, &mut |_| false).map(|()| None);
        };
        let tree = &search.work.tree;
        let depth = tree.parent(node).map_or(0, |parent| depths[parent as usize] + 1);
        depths.lengthen(tree.nodes.len(), 0, search.meter)?;
        depths[node as usize] = depth;
        let state = search.set.load(search.space, &tree.nodes[node].item)?.into_owned();
        Ok(Some(Visit { state, depth: depth as usize, cost: tree.cost(node) }))
    }
}
