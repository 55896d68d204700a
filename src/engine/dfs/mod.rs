//! Depth-first search, by two loops.
//!
//! [`search`] works over any visited set, for [`Dfs`] and [`BranchAndBound`], which keep the path in a [`branch`],
//! and for [`verify`].
//! [`walk`] numbers the states and reports events, for the questions about a graph's [`shape`].

mod branch;
mod branch_and_bound;
mod search;
mod shape;
mod untried;
mod verify;
mod walk;

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::marker::PhantomData;
use core::ops::Deref;

use crate::answer::{Cycle, Path};
use crate::engine::question::{
    Control, NoProgress, Question, Visit, Walk, common_options, into_visits, metered,
};
use crate::engine::verify::{MoveProperties, Properties, Verification};
use crate::error::Result;
use crate::space::StateSpace;
use crate::stats::Stats;
use crate::store::is_small_and_plain;
use crate::visited::{Hashed, VisitedSet, WholeSet, is_hashed};
use search::{Arrival, DfsSearch};

pub use branch_and_bound::BranchAndBound;

/// Depth-first search: some path, not the shortest, or every state in pre-order with successors
/// taken in the order given. It also finds strong components and cycles, and counts paths.
///
/// It has no `max_depth`, because with a visited set it would miss states inside the bound. Use
/// [`Iddfs`](crate::Iddfs) for that.
///
/// **Time:** each state is expanded once. **Space:** the visited set, and the current path with the
/// untried successors of each state on it. These are on the heap, so depth is no danger up to 4.2 billion
/// moves. With [`Hashed`] and states that own memory or exceed 16 bytes, [`find`](Self::find) keeps those
/// successors in the set, so they count as found.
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
pub struct Dfs<'s, S: StateSpace, V = Hashed<<S as StateSpace>::State>, P = NoProgress, D = &'s S> {
    space: D,
    lifetime: PhantomData<&'s S>,
    set: V,
    control: Control<S::State, P>,
}

common_options!(Dfs<'s, S: StateSpace, V; D> { space, lifetime, set });

into_visits! {
    impl<'s, S, V, P, D> for Dfs<'s, S, V, P, D>
    where { S: StateSpace, V: VisitedSet<S>, P: FnMut(&Stats), D: Deref<Target = S> }
    yields Visit<S::State>
}

impl<'s, S: StateSpace> Dfs<'s, S> {
    /// A search of `space` that remembers states in a [`Hashed`] set.
    pub fn new(space: &'s S) -> Self {
        Self { space, lifetime: PhantomData, set: Hashed::new(), control: Control::new() }
    }
}

impl<S: StateSpace> Dfs<'_, S, Hashed<S::State>, NoProgress, Box<S>> {
    /// As [`new`](Self::new), but the engine owns the space. See [`Bfs::owning`](crate::Bfs::owning).
    pub fn owning(space: S) -> Self {
        let space = Box::new(space);
        Self { space, lifetime: PhantomData, set: Hashed::new(), control: Control::new() }
    }
}

impl<'s, S: StateSpace, V, P, D> Dfs<'s, S, V, P, D> {
    /// Remembers states in `set`. See [`visited`](crate::visited) for the choice.
    pub fn visited<W: VisitedSet<S>>(self, set: W) -> Dfs<'s, S, W, P, D> {
        Dfs { space: self.space, lifetime: PhantomData, set, control: self.control }
    }
}

impl<S: StateSpace, V: VisitedSet<S>, P: FnMut(&Stats), D: Deref<Target = S>> Dfs<'_, S, V, P, D> {
    /// A path to the first state met that satisfies `goal`, or `None` if there is none.
    ///
    /// With a lossy set, finding none is [`Inconclusive`](crate::ErrorKind::Inconclusive).
    #[inline(never)]
    pub fn find(
        &mut self,
        goal: impl FnMut(&S::State) -> bool,
    ) -> Result<Option<Path<S::State, S::Action>>> {
        let Self { space, set, control, .. } = self;
        if const { is_hashed::<S, V>() && !is_small_and_plain::<S::State>() } {
            control.ask_of(&**space, set, |question| shape::find(question.hashed(), goal))
        } else {
            control.ask_and_release(&**space, set, |Question { space, set, starts, meter }| {
                search::find(space, set, starts, meter, goal)
            })
        }
    }

    /// Every state, starts included, in pre-order.
    ///
    /// With a lossy set this is [`Inconclusive`](crate::ErrorKind::Inconclusive), and with `Dominance`
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput).
    pub fn reachable(&mut self) -> Result<Vec<S::State>> {
        self.control.ask_and_release(
            &*self.space,
            &mut self.set,
            |Question { space, set, starts, meter }| search::reachable(space, set, starts, meter),
        )
    }

    /// Checks properties as [`Bfs::verify`](crate::Bfs::verify) does, with any set. It holds a path where that holds two
    /// layers, so with [`Fingerprints`](crate::visited::Fingerprints) large states cost little more than their prints.
    ///
    /// Traces are not the shortest, and can be very long. Liveness gives [`InvalidInput`](crate::ErrorKind::InvalidInput).
    ///
    /// ```
    /// use state_space_search::{Dfs, Properties, Verdict, from_fn, visited::Fingerprints};
    ///
    /// let counters = from_fn((0, 0), |&(a, b)| [((a + 1) % 50, b), (a, (b + 1) % 50)]);
    /// let in_range = || Properties::new().always("in range", |&(a, b): &(u8, u8)| a.max(b) < 50);
    /// assert!(Dfs::new(&counters).verify(in_range())?.holds());
    ///
    /// // A lossy set proves nothing, and the report gives its odds.
    /// let report = Dfs::new(&counters).visited(Fingerprints::new()).verify(in_range())?;
    /// assert!(!report.has_failed());
    /// assert_eq!(report.verdict("in range"), Some(Verdict::Unknown));
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    pub fn verify<'p, F>(
        &mut self,
        properties: Properties<'p, S::State, F, impl MoveProperties<'p, S::State, S::Action>>,
    ) -> Result<Verification<S::State, S::Action>> {
        self.control
            .ask_of(&*self.space, &mut self.set, |question| verify::verify(question, &properties))
    }
}

/// These keep every state whole, with a mark. They expand each at most once, and can hold 2.1 billion.
impl<S: StateSpace, V, P: FnMut(&Stats), D: Deref<Target = S>> Dfs<'_, S, V, P, D> {
    /// The strongly connected components: the largest groups whose states can all reach each other.
    ///
    /// They are in topological order, so no move leads to an earlier one. If every move can be undone,
    /// they are the regions that hold the [`starts`](Self::starts).
    ///
    /// ```
    /// use state_space_search::{Dfs, from_fn};
    ///
    /// let doubles = from_fn(1, |&n| [2 * n % 12]);
    /// assert_eq!(Dfs::new(&doubles).strong_components()?, [vec![1], vec![2], vec![4, 8]]);
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    pub fn strong_components(&mut self) -> Result<Vec<Vec<S::State>>>
    where
        V: WholeSet<S>,
    {
        self.control.ask_of(&*self.space, &mut self.set, shape::strong_components)
    }

    /// Some cycle that can be reached from a start, or `None` if there is none.
    ///
    /// A move from a state to itself is a cycle, and so is a move with the move that undoes it.
    ///
    /// ```
    /// use state_space_search::{Dfs, from_fn};
    ///
    /// let doubles = from_fn(1, |&n| [2 * n % 12]);
    /// let cycle = Dfs::new(&doubles).find_cycle()?.unwrap();
    /// assert_eq!(cycle.stem().states(), [1, 2, 4]);
    /// assert_eq!(cycle.lap().states(), [4, 8, 4]);
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    pub fn find_cycle(&mut self) -> Result<Option<Cycle<S::State, S::Action>>>
    where
        V: WholeSet<S>,
    {
        self.control.ask_of(&*self.space, &mut self.set, shape::find_cycle)
    }

    /// The number of paths from a start that end at their first state to satisfy `goal`. Parallel
    /// moves make different paths.
    ///
    /// It is `None` if they are too many for a `u128`, or endless because a cycle lies on the way to a
    /// goal. A cycle from which no goal can be reached does no harm.
    ///
    /// ```
    /// use state_space_search::{Dfs, from_fn};
    ///
    /// let stairs = from_fn(0, |&n| [n + 1, n + 2].into_iter().filter(|&next| next <= 10));
    /// assert_eq!(Dfs::new(&stairs).count_paths(|&n| n == 10)?, Some(89));
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    pub fn count_paths(&mut self, goal: impl FnMut(&S::State) -> bool) -> Result<Option<u128>>
    where
        V: WholeSet<S>,
    {
        self.control
            .ask_of(&*self.space, &mut self.set, |question| shape::count_paths(question, goal))
    }
}

#[expect(missing_debug_implementations, reason = "users cannot name it")]
pub struct DfsCursor<T> {
    search: DfsSearch<T, ()>,
    /// The state that was yielded last, which has not been expanded.
    latest: Option<Arrival<T, ()>>,
}

impl<T> Default for DfsCursor<T> {
    fn default() -> Self {
        Self { search: DfsSearch::default(), latest: None }
    }
}

impl<S: StateSpace, V: VisitedSet<S>, P: FnMut(&Stats), D: Deref<Target = S>> Walk
    for Dfs<'_, S, V, P, D>
{
    type Item = Visit<S::State>;
    type Cursor = DfsCursor<S::State>;

    metered!();

    fn begin(&mut self, cursor: &mut Self::Cursor) -> Result<()> {
        let (space, (starts, meter)) = (&*self.space, self.control.parts());
        meter.begin(None)?;
        let search = DfsSearch::new(Question { space, set: &mut self.set, starts, meter });
        let fits = meter.release_set(&mut self.set);
        search.map(|search| cursor.search = search).and(fits)
    }

    #[inline]
    fn advance(&mut self, cursor: &mut Self::Cursor) -> Result<Option<Self::Item>> {
        let (space, (starts, meter)) = (&*self.space, self.control.parts());
        let DfsCursor { search, latest } = cursor;
        meter.step_with(
            &mut self.set,
            #[inline(always)]
            |set, meter| {
                let mut question = Question { space, set, starts, meter };
                if let Some(yielded) = latest.take() {
                    search.expand(question.reborrow(), &yielded, drop, latest)?;
                }
                search.finds_next(question, latest).map(drop)
            },
        )?;
        Ok(latest.as_ref().map(|it| Visit::unweighted(it.state.clone(), it.depth)))
    }
}
