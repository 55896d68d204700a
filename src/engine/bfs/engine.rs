//! The engine, its options and its questions on one thread.

use alloc::vec::Vec;
use core::fmt;

use super::frontier::Frontier;
use super::goal::{FirstMatch, NoGoal};
use super::search::{BfsOptions, BfsSearch};
use super::verify::{Properties, Verifier};
use super::workers::OneThread;
use crate::answer::{Census, Path, Verification};
use crate::engine::support::control::{Control, NoProgress, common_options};
use crate::error::Result;
use crate::space::{StateSpace, Undirected};
use crate::stats::Stats;
use crate::visited::{Hashed, VisitedSet};

/// Breadth-first search: the path with the fewest moves, or every state in order of distance.
///
/// **Time:** each state is expanded once. **Space:** the visited set and up to two layers of
/// states; [`find`](Self::find) adds a little over two bytes a state, from which it replays
/// the path. If a poor `Hash` or thousands of moves a state make those ambiguous, it searches a
/// second time and keeps every state.
///
/// ```
/// use state_space_search::{Bfs, from_fn};
///
/// const JUMPS: [(i32, i32); 8] =
///     [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)];
/// let knight = from_fn((0, 0), |&(x, y)| JUMPS.map(|(dx, dy)| (x + dx, y + dy)));
///
/// let path = Bfs::new(&knight).find(|&at| at == (4, 6))?.unwrap();
/// assert_eq!(path.len(), 4);
/// assert_eq!(Bfs::new(&knight).max_depth(2).census()?.layers(), [1, 8, 32]);
///
/// // Iteration is lazy, so an endless space is fine.
/// for visit in Bfs::new(&knight).into_iter().take(9) {
///     assert!(visit?.depth <= 1);
/// }
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[must_use = "an engine does nothing until it is asked a question"]
pub struct Bfs<'s, S: StateSpace, V = Hashed<<S as StateSpace>::State>, P = NoProgress> {
    pub(super) space: &'s S,
    pub(super) set: V,
    pub(super) options: BfsOptions,
    pub(super) control: Control<S::State, P>,
}

impl<'s, S: StateSpace, V, P> Bfs<'s, S, V, P> {
    common_options!(Bfs<'s, S, V, Q> { space, set, options });
}

impl<S: StateSpace, V, P> fmt::Debug for Bfs<'_, S, V, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.control.debug("Bfs", f)
    }
}

impl<'s, S: StateSpace> Bfs<'s, S> {
    /// A search of `space` that remembers states in a [`Hashed`] set.
    #[inline]
    pub fn new(space: &'s S) -> Self {
        let options = BfsOptions { max_depth: usize::MAX, forget: false };
        Self { space, set: Hashed::new(), options, control: Control::new() }
    }
}

impl<'s, S: StateSpace, V, P> Bfs<'s, S, V, P> {
    /// Remembers states in `set`. See [`visited`](crate::visited) for the choice.
    pub fn visited<W: VisitedSet<S>>(self, set: W) -> Bfs<'s, S, W, P> {
        Bfs { space: self.space, set, options: self.options, control: self.control }
    }

    /// Looks no further than this many moves from a start.
    pub fn max_depth(mut self, moves: usize) -> Self {
        self.options.max_depth = moves;
        self
    }

    /// Keeps only about three layers in the visited set (frontier search), since in an undirected
    /// space a move can lead back no further. Paths are still found.
    ///
    /// This saves most when there are many layers, and costs up to two more insertions a state. It
    /// saves nothing with a set of fixed size. With a lossy set, or a question whose answer holds
    /// the set, it gives [`InvalidInput`](crate::ErrorKind::InvalidInput).
    ///
    /// ```
    /// use state_space_search::{Bfs, puzzles::Hanoi};
    ///
    /// let hanoi = Hanoi::new(8)?;
    /// let (mut plain, mut lean) = (Bfs::new(&hanoi), Bfs::new(&hanoi).forget_old_layers());
    /// assert_eq!(plain.census()?, lean.census()?);
    /// assert!(lean.stats().memory_bytes < plain.stats().memory_bytes);
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    pub fn forget_old_layers(mut self) -> Self
    where
        S: Undirected,
    {
        self.options.forget = true;
        self
    }
}

impl<S: StateSpace, V: VisitedSet<S>, P: FnMut(&Stats)> Bfs<'_, S, V, P> {
    /// A path with the fewest moves to a state that satisfies `goal`, or `None` if there is none
    /// within `max_depth`.
    ///
    /// With a lossy set the path may be longer than the shortest, and finding none is
    /// [`Inconclusive`](crate::ErrorKind::Inconclusive).
    #[inline(never)]
    pub fn find(
        &mut self,
        goal: impl FnMut(&S::State) -> bool,
    ) -> Result<Option<Path<S::State, S::Action>>> {
        self.ask(
            FirstMatch { test: goal, found: None },
            OneThread,
            #[inline(always)]
            |search| search.find(),
        )
    }

    /// Every state within `max_depth`, starts included, nearest first.
    ///
    /// With a lossy set this is [`Inconclusive`](crate::ErrorKind::Inconclusive).
    pub fn reachable(&mut self) -> Result<Vec<S::State>> {
        self.ask(NoGoal, OneThread, |search| search.reachable())
    }

    /// The number of states at each depth up to `max_depth`.
    #[inline(never)]
    pub fn census(&mut self) -> Result<Census> {
        self.ask(NoGoal, OneThread, |search| search.census())
    }

    /// Checks several properties in one pass, and gives a shortest trace for each that a state
    /// settles. It stops as soon as all are settled.
    ///
    /// If a lossy set or `max_depth` may have hidden states, a property that none settled is
    /// [`Unknown`](crate::Verdict::Unknown). No property, or two with one name, gives
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput).
    ///
    /// ```
    /// use state_space_search::{Bfs, Properties, Verdict, from_fn};
    ///
    /// // A counter that goes up by two or three until it has passed 9.
    /// let counter = from_fn(0, |&n| [n + 2, n + 3].into_iter().filter(move |_| n < 10));
    /// let properties = Properties::new()
    ///     .always("below 13", |&n: &u32| n < 13)
    ///     .sometimes("seven", |&n| n == 7)
    ///     .no_deadlock(|&n| n == 10);
    /// let report = Bfs::new(&counter).verify(properties)?;
    /// println!("{report}");
    ///
    /// assert!(!report.holds());
    /// assert_eq!(report.verdict("below 13"), Some(Verdict::Holds));
    /// assert_eq!(report.trace("no deadlock").unwrap().len(), 4);
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    pub fn verify(
        &mut self,
        properties: Properties<S::State>,
    ) -> Result<Verification<S::State, S::Action>> {
        self.ask(Verifier::new(&properties), OneThread, |search| search.verify())
    }

    /// Puts a question to a fresh search.
    #[inline(always)]
    pub(super) fn ask<G, W, R>(
        &mut self,
        goal: G,
        workers: W,
        question: impl FnOnce(&mut BfsSearch<S, V, G, W>) -> Result<R>,
    ) -> Result<R> {
        let (space, set, options) = (self.space, &mut self.set, self.options);
        self.control.ask(
            #[inline(always)]
            |starts, meter| {
                let frontier = &mut Frontier::new(set.layer_codec());
                question(&mut BfsSearch {
                    space,
                    starts,
                    set,
                    meter,
                    options,
                    frontier,
                    goal,
                    workers,
                })
            },
        )
    }
}
