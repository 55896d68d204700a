//! The trait that every space implements.

use core::hash::Hash;

use super::fields::{Fields, Ranges};
use super::within::Itself;
use super::{AsUndirected, Eager, FilterMoves, WithCosts, WithRanks, WithSymmetry, Within};
use crate::cost::Cost;
use crate::error::{Error, Result};
use crate::store::Account;

/// A graph given by its starts and its moves.
///
/// Goals and heuristics are closures handed to an engine, so one space answers many questions. For
/// a quick space with no type of its own, see [`from_fn`](crate::from_fn). A reference,
/// `Box`, `Rc` or `Arc` has all the traits of the space that it points to.
///
/// ```
/// use state_space_search::{Bfs, StateSpace};
///
/// /// Numbers up to a ceiling, reached from 1 by doubling or adding one.
/// struct Numbers {
///     ceiling: u32,
/// }
///
/// impl StateSpace for Numbers {
///     type State = u32;
///     type Action = &'static str;
///
///     fn starts(&self) -> impl IntoIterator<Item = u32> {
///         [1]
///     }
///
///     fn successors(&self, &n: &u32, mut emit: impl FnMut(&'static str, u32)) {
///         for (name, next) in [("double", 2 * n), ("add one", n + 1)] {
///             if next <= self.ceiling {
///                 emit(name, next);
///             }
///         }
///     }
/// }
///
/// let path = Bfs::new(&Numbers { ceiling: 100 }).find(|&n| n == 10)?.unwrap();
/// assert_eq!(path.actions(), ["double", "double", "add one", "double"]);
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a state space",
    note = "implement `StateSpace` (`starts` and `successors`), or make a space with `from_fn`"
)]
pub trait StateSpace {
    /// A position in the graph. Small `Copy` states are the fastest.
    type State: Clone + Eq + Hash;

    /// The name of a move, as it appears in a [`Path`](crate::Path). Use `()` for none.
    type Action: Clone;

    /// The states from which a search sets out, unless the engine is given others. There must be
    /// at least one, and the same ones at each call. Repeats count once.
    fn starts(&self) -> impl IntoIterator<Item = Self::State>;

    /// Calls `emit` with each move out of `state` and the state that it leads to.
    ///
    /// There must be finitely many, and the same ones at each call, though their order may vary.
    fn successors(&self, state: &Self::State, emit: impl FnMut(Self::Action, Self::State));

    /// As [`successors`](Self::successors), for a space that can fail. Its error ends the question.
    ///
    /// Implement it if your space wraps one that can fail, by calling the inner space's.
    #[inline(always)]
    fn try_successors(
        &self,
        state: &Self::State,
        emit: impl FnMut(Self::Action, Self::State),
    ) -> Result<()> {
        self.successors(state, emit);
        Ok(())
    }

    /// As [`try_successors`](Self::try_successors), but no more moves are wanted once `emit` has returned
    /// false. Engines call this one.
    ///
    /// Implement it if a state can have so many moves that a limit should not wait for the last.
    #[inline(always)]
    fn successors_while(
        &self,
        state: &Self::State,
        mut emit: impl FnMut(Self::Action, Self::State) -> bool,
    ) -> Result<()> {
        self.try_successors(
            state,
            #[inline(always)]
            |action, next| _ = emit(action, next),
        )
    }

    /// Whether [`eager`](Self::eager) has left moves out, so that `verify` must refuse some properties.
    ///
    /// Implement it if your space wraps another, by calling the inner space's.
    fn is_reduced(&self) -> bool {
        false
    }

    /// The same space, in which a move costs `cost(from, action, to)`.
    ///
    /// It keeps every trait but [`Symmetric`](crate::Symmetric), since the costs may tell alike
    /// states apart. To keep the original too, adapt a reference: `(&space).weighted(..)`.
    ///
    /// ```
    /// use state_space_search::{Dijkstra, StateSpace, from_fn};
    ///
    /// let numbers = from_fn(1_u32, |&n| [n + 1, 2 * n]).weighted(|from, _, to| (to - from).pow(2));
    /// assert_eq!(Dijkstra::new(&numbers).find(|&n| n == 8)?.unwrap().cost(), 7);
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    fn weighted<C, F>(self, cost: F) -> WithCosts<Self, F>
    where
        Self: Sized,
        C: Cost,
        F: Fn(&Self::State, &Self::Action, &Self::State) -> C,
    {
        WithCosts { space: self, cost }
    }

    /// The same space with only the moves for which `keep(from, action, to)` is true. Starts stay.
    ///
    /// It keeps every trait but [`Symmetric`](crate::Symmetric) and
    /// [`Undirected`](crate::Undirected). If every move that is left can be undone, say so with
    /// [`undirected`](Self::undirected).
    ///
    /// ```
    /// use state_space_search::{Bfs, StateSpace, from_fn};
    ///
    /// let numbers = from_fn(1_u32, |&n| [n + 1, 2 * n]).filter_moves(|_, _, &to| to != 3);
    /// assert_eq!(Bfs::new(&numbers).find(|&n| n == 6)?.unwrap().states(), [1, 2, 4, 5, 6]);
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    fn filter_moves<F>(self, keep: F) -> FilterMoves<Self, F>
    where
        Self: Sized,
        F: Fn(&Self::State, &Self::Action, &Self::State) -> bool,
    {
        FilterMoves { space: self, keep }
    }

    /// The same space with far fewer orders of its moves (partial-order reduction). A state that has a move for which
    /// `is_harmless(from, action, to)` is true makes one such move, and no other.
    ///
    /// You promise three things of a harmless move, which [`check::eager`](crate::check::eager) tests:
    ///
    /// - It stays possible whatever else happens first. So neither side of a choice is harmless.
    /// - It and any other move lead to the same state in either order.
    /// - It changes nothing that the goal or a property looks at.
    ///
    /// Goals, `always`, `sometimes`, `no_deadlock` and `no_failure` then keep their answers, even where harmless moves go
    /// round in a loop. Paths are real, but not the shortest or cheapest, so a bound such as `max_depth` may hide a goal.
    /// `verify` refuses liveness and properties of moves.
    ///
    /// It keeps every trait but [`Symmetric`](crate::Symmetric) and [`Undirected`](crate::Undirected). It can see only a loop
    /// that comes back to an equal state. So declare a symmetry after it, or use `ByKey` or `Dominance`, only if
    /// harmless moves cannot go on for ever.
    ///
    /// **Time:** each expansion follows the harmless moves a little way ahead, about ln n of a chain of n.
    ///
    /// ```
    /// use state_space_search::{Bfs, StateSpace, check, from_moves};
    ///
    /// // Each of six workers takes three private steps, and then one that reports.
    /// let workers = from_moves([0_u8; 6], |steps, emit| {
    ///     for worker in (0..6).filter(|&worker| steps[worker] < 4) {
    ///         let mut next = *steps;
    ///         next[worker] += 1;
    ///         emit(worker, next);
    ///     }
    /// });
    /// let reduced = (&workers).eager(|_, &worker, to| to[worker] < 4);
    /// check::eager(&reduced, |steps| steps.map(|step| step == 4), 1000)?;
    ///
    /// assert_eq!(Bfs::new(&workers).census()?.total(), 15_625);
    /// assert_eq!(Bfs::new(&reduced).census()?.total(), 82);
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    fn eager<F>(self, is_harmless: F) -> Eager<Self, F>
    where
        Self: Sized,
        F: Fn(&Self::State, &Self::Action, &Self::State) -> bool,
    {
        Eager { space: self, is_harmless }
    }

    /// Gives each state a distinct number below `count`, which gives the space [`Rank`](crate::Rank).
    ///
    /// It keeps every other trait but [`Unrank`](crate::Unrank), which would undo the old ranks.
    /// [`within`](Self::within) is safer where it fits, since it cannot give two states one rank.
    ///
    /// ```
    /// use state_space_search::{Bfs, from_fn, visited::BitSet};
    ///
    /// let evens = from_fn(0_u64, |&n| [(n + 6) % 100]).ranked(50, |&n| n / 2);
    /// assert_eq!(Bfs::new(&evens).visited(BitSet::new()).census()?.total(), 50);
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    ///
    /// ```compile_fail,E0277
    /// use state_space_search::{StateSpace, TwoBitBfs, puzzles::Hanoi};
    ///
    /// let renumbered = Hanoi::new(1).unwrap().ranked(4, |towers| 3 - u64::from(towers.peg_of(0)));
    /// TwoBitBfs::new(&renumbered); // It needs `Unrank`.
    /// ```
    fn ranked<F>(self, count: u64, rank: F) -> WithRanks<Self, F>
    where
        Self: Sized,
        F: Fn(&Self::State) -> u64,
    {
        WithRanks { space: self, count, rank }
    }

    /// Declares that states with the same `canonical` form are alike, which gives the space
    /// [`Symmetric`](crate::Symmetric). It keeps its other traits.
    ///
    /// Call it after [`weighted`](Self::weighted) and [`filter_moves`](Self::filter_moves), which drop
    /// the claim.
    ///
    /// ```
    /// use state_space_search::visited::{Canonical, Hashed};
    /// use state_space_search::{Bfs, from_fn};
    ///
    /// let dice = from_fn((1, 1), |&(a, b)| [(a % 6 + 1, b), (a, b % 6 + 1)])
    ///     .symmetric(|&(a, b): &(u8, u8)| (a.min(b), a.max(b)));
    /// assert_eq!(Bfs::new(&dice).visited(Canonical::new(Hashed::new())).census()?.total(), 21);
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    fn symmetric<F>(self, canonical: F) -> WithSymmetry<Self, F>
    where
        Self: Sized,
        F: Fn(&Self::State) -> Self::State,
    {
        WithSymmetry { space: self, canonical }
    }

    /// Declares that every move can be undone by one move, which gives the space
    /// [`Undirected`](crate::Undirected). It adds no moves, and keeps the other traits.
    ///
    /// ```
    /// use state_space_search::{BidirectionalBfs, from_fn};
    ///
    /// let line = from_fn(0, |&n| [n - 1, n + 1]).undirected();
    /// assert_eq!(BidirectionalBfs::new(&line).find(&-7)?.unwrap().len(), 7);
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    fn undirected(self) -> AsUndirected<Self>
    where
        Self: Sized,
    {
        AsUndirected { space: self }
    }

    /// The same space, whose states `DiskBfs` and `ClusterBfs` store and send as `serde` writes them. Call it
    /// after any other adaptor. It keeps every trait but [`Pack`](crate::Pack).
    ///
    /// Needs the `serde` feature.
    ///
    /// ```
    /// # #[cfg(feature = "disk")] {
    /// use state_space_search::{DiskBfs, from_fn};
    ///
    /// let longer = |word: &String| ["a", "b"].map(|letter| word.clone() + letter);
    /// let words = from_fn(String::new(), longer).serialized();
    /// let path = DiskBfs::new(&words, tempfile::tempdir()?).find(|word| word == "abba")?;
    /// assert_eq!(path.unwrap().states(), ["", "a", "ab", "abb", "abba"]);
    /// # }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those engines tell states apart by their bytes. So a state that does not come back equal is
    /// [`BrokenContract`](crate::ErrorKind::BrokenContract), and so are equal states that are written
    /// differently, as with a `HashSet` field or a -0.0. A state of more than 16 MiB is
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput).
    ///
    /// They go on from decoded states, so moves, goals and properties must not read a field that serde skips.
    /// That is `BrokenContract` too, if it shows in the states nearest the starts or in a sample of the rest.
    /// [`check::compressed`](crate::check::compressed) looks at them all.
    #[cfg(feature = "serde")]
    fn serialized(self) -> super::Serialized<Self>
    where
        Self: Sized,
        Self::State: serde::Serialize + serde::de::DeserializeOwned,
    {
        super::Serialized { space: self }
    }

    /// Declares the range of each field of a state, which gives the space [`Rank`](crate::Rank),
    /// [`Unrank`](crate::Unrank) and [`Pack`](crate::Pack). It keeps its other traits.
    ///
    /// A state is an integer, a `bool`, a `char`, or tuples and arrays of them, nested. `ranges` has
    /// the same shape, with `a..b`, `a..=b` or `..` for each field. One range can also stand for a
    /// whole array. Ranks follow the order of the states, and have no gaps.
    ///
    /// ```
    /// use state_space_search::visited::{BitSet, Packed};
    /// use state_space_search::{Bfs, StateSpace, from_fn};
    ///
    /// let side = 5;
    /// let walk = from_fn((0, -2, false), |&(x, y, lit)| [(x + 1, y, lit), (x, y + 1, !lit)])
    ///     .filter_moves(|_, _, &(x, y, _)| x < side && y <= 2)
    ///     .within((0..side, -2..=2, ..));
    /// assert_eq!(Bfs::new(&walk).visited(BitSet::new()).census()?.total(), 25);
    /// assert_eq!(Bfs::new(&walk).visited(Packed::new()).census()?.total(), 25);
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The ranges drop no moves. A search that needs the rank or the key of a state outside them
    /// ends in [`BrokenContract`](crate::ErrorKind::BrokenContract). More than about 2^64
    /// combinations for a rank, or 2^127 for a key, are
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput). Called directly, the traits' methods give a
    /// number near the maximum of its type in these cases.
    fn within<R>(self, ranges: R) -> Within<Self, Self::State>
    where
        Self: Sized,
        Self::State: Fields,
        R: Ranges<Self::State>,
    {
        Within::new(self, ranges.layout(), Itself)
    }

    /// As [`within`](Self::within), for a state of another type, such as a struct. `to_fields` takes
    /// it apart and `from_fields` puts it together.
    ///
    /// A state that does not come back equal is
    /// [`BrokenContract`](crate::ErrorKind::BrokenContract), so a forgotten field cannot merge two
    /// states. That is tested for each rank and key, at no cost for a struct of plain fields.
    ///
    /// ```
    /// use state_space_search::{Bfs, StateSpace, from_fn, visited::BitSet};
    ///
    /// #[derive(Clone, PartialEq, Eq, Hash)]
    /// struct Time {
    ///     hour: u8,
    ///     pm: bool,
    /// }
    ///
    /// let later = |t: &Time| [Time { hour: t.hour % 12 + 1, pm: t.pm ^ (t.hour == 11) }];
    /// let day = from_fn(Time { hour: 12, pm: false }, later)
    ///     .within_by((1..=12, ..), |t| (t.hour, t.pm), |(hour, pm)| Time { hour, pm });
    /// assert_eq!(Bfs::new(&day).visited(BitSet::new()).census()?.total(), 24);
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    fn within_by<R, F, To, From>(
        self,
        ranges: R,
        to_fields: To,
        from_fields: From,
    ) -> Within<Self, F, (To, From)>
    where
        Self: Sized,
        R: Ranges<F>,
        F: Fields,
        To: Fn(&Self::State) -> F,
        From: Fn(F) -> Self::State,
    {
        Within::new(self, ranges.layout(), (to_fields, from_fields))
    }
}

/// Calls `visit` with each move out of `state` until it or the space fails.
#[inline(always)]
pub(crate) fn each_move<S: StateSpace, E: From<Error>>(
    space: &S,
    state: &S::State,
    mut visit: impl FnMut(S::Action, S::State) -> Result<(), E>,
) -> Result<(), E> {
    let mut outcome = Ok(());
    space.successors_while(
        state,
        #[inline(always)]
        |action, next| {
            // A space need not stop when it is told to.
            if outcome.is_ok()
                && let Err(stop) = visit(action, next)
            {
                outcome = Err(stop);
            }
            outcome.is_ok()
        },
    )?;
    outcome
}

/// What `pick` makes of the first move out of `state` that it wants.
pub(crate) fn first_move<S: StateSpace, T>(
    space: &S,
    state: &S::State,
    account: &mut (impl Account + ?Sized),
    mut pick: impl FnMut(S::Action, S::State) -> Result<Option<T>>,
) -> Result<Option<T>> {
    let (mut picked, mut moves) = (None, 0);
    account.poll()?;
    // `None` ends the list of moves early, and is no failure.
    let outcome = each_move(space, state, |action, next| {
        moves += 1;
        account.pace(moves)?;
        picked = pick(action, next)?;
        if picked.is_some() { Err(None::<Error>) } else { Ok(()) }
    });
    outcome.or_else(|error| error.map_or(Ok(()), Err)).map(|()| picked)
}

/// Whether `state` has no moves.
pub(crate) fn is_dead_end<S: StateSpace>(
    space: &S,
    state: &S::State,
    account: &mut (impl Account + ?Sized),
) -> Result<bool> {
    first_move(space, state, account, |_, _| Ok(Some(()))).map(|first| first.is_none())
}

/// An `emit` that never asks to stop.
#[inline(always)]
pub(super) fn to_the_end<A, T>(mut emit: impl FnMut(A, T)) -> impl FnMut(A, T) -> bool {
    move |action, next| {
        emit(action, next);
        true
    }
}
