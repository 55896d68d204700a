//! The engine, its options and its questions on one thread.
//!
//! Each question here only chooses between the two loops, [`layered`] and [`numbered`]. The choice is made at compile
//! time, so a program compiles only the loop that it runs.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::hash::BuildHasher;
use core::marker::PhantomData;
use core::mem::needs_drop;
use core::ops::Deref;

use super::forget::ForgetfulLoop;
use super::layered::{self, BfsOptions, OneThread};
use super::{numbered, verify};
use crate::answer::{AllPaths, Census, DistancesOf, Path, StateGraph};
use crate::engine::question::{Control, NoProgress, Question, common_options};
use crate::engine::verify::{Fairness, MoveProperties, Properties, Verification};
use crate::error::{Error, Result};
use crate::space::{StateSpace, Undirected};
use crate::stats::Stats;
use crate::visited::{Hashed, VisitedSet, WholeSet, is_hashed};

/// Breadth-first search: the path with the fewest moves, or every state in order of distance.
///
/// **Time:** each state is expanded once. **Space:** the visited set and up to two layers of states. With
/// [`Hashed`], [`find`](Self::find) and iteration keep a parent for each state in place of the layers.
/// With another set, with threads or when layers are forgotten, `find` adds a little over two bytes a state,
/// from which it replays the path. If a poor `Hash` or thousands of moves a state make those ambiguous, it
/// searches a second time and keeps every state.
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
pub struct Bfs<'s, S: StateSpace, V = Hashed<<S as StateSpace>::State>, P = NoProgress, D = &'s S> {
    pub(super) space: D,
    lifetime: PhantomData<&'s S>,
    pub(super) set: V,
    pub(super) options: BfsOptions,
    /// It is there if `options` say to forget and the set [is hashed](is_hashed).
    pub(super) forgetful: Option<ForgetfulLoop<S, V>>,
    pub(super) control: Control<S::State, P>,
}

common_options!(Bfs<'s, S: StateSpace, V; D> { space, lifetime, set, options, forgetful });

impl<'s, S: StateSpace> Bfs<'s, S> {
    /// A search of `space` that remembers states in a [`Hashed`] set.
    pub fn new(space: &'s S) -> Self {
        Self::holding(space)
    }
}

impl<S: StateSpace> Bfs<'_, S, Hashed<S::State>, NoProgress, Box<S>> {
    /// As [`new`](Self::new), but the engine owns the space, so a function can return it or its iterator.
    ///
    /// A generic function must name a lifetime that the space outlives, as `walk` does here. Without one the
    /// compiler asks for `'static` (E0310).
    ///
    /// ```
    /// use state_space_search::{Bfs, Result, StateSpace, from_fn};
    ///
    /// fn walk<'a, S: StateSpace + 'a>(space: S) -> impl Iterator<Item = Result<S::State>> + 'a {
    ///     Bfs::owning(space).into_iter().map(|visit| Ok(visit?.state))
    /// }
    ///
    /// fn rooms(doors: &[Vec<usize>]) -> impl Iterator<Item = Result<usize>> {
    ///     walk(from_fn(0, |&room: &usize| doors[room].clone()))
    /// }
    ///
    /// assert_eq!(rooms(&[vec![2], vec![], vec![0, 1]]).collect::<Result<Vec<_>>>()?, [0, 2, 1]);
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    pub fn owning(space: S) -> Self {
        Self::holding(Box::new(space))
    }
}

impl<S: StateSpace, D> Bfs<'_, S, Hashed<S::State>, NoProgress, D> {
    fn holding(space: D) -> Self {
        let options = BfsOptions { max_depth: usize::MAX, forget: false };
        let (set, control) = (Hashed::new(), Control::new());
        Self { space, lifetime: PhantomData, set, options, forgetful: None, control }
    }
}

impl<'s, S: StateSpace, V, P, D> Bfs<'s, S, V, P, D> {
    /// Remembers states in `set`. See [`visited`](crate::visited) for the choice.
    pub fn visited<W: VisitedSet<S>>(self, set: W) -> Bfs<'s, S, W, P, D> {
        let Self { space, lifetime, options, control, .. } = self;
        let forgetful = ForgetfulLoop::if_needed(options);
        Bfs { space, lifetime, set, options, forgetful, control }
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
    /// saves nothing with a set of fixed size. With a lossy set, `Dominance` or a question whose answer
    /// holds the set, it gives [`InvalidInput`](crate::ErrorKind::InvalidInput).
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
        V: VisitedSet<S>,
    {
        self.options.forget = true;
        self.forgetful = ForgetfulLoop::if_needed(self.options);
        self
    }
}

impl<S: StateSpace, V: VisitedSet<S>, P: FnMut(&Stats), D: Deref<Target = S>> Bfs<'_, S, V, P, D> {
    /// A path with the fewest moves to a state that satisfies `goal`, or `None` if there is none
    /// within `max_depth`.
    ///
    /// With a lossy set the path may be longer than the shortest, and finding none is
    /// [`Inconclusive`](crate::ErrorKind::Inconclusive).
    #[inline(never)]
    pub fn find(
        &mut self,
        mut goal: impl FnMut(&S::State) -> bool,
    ) -> Result<Option<Path<S::State, S::Action>>> {
        let Self { space, set, options, forgetful, control, .. } = self;
        control.ask_of(
            &**space,
            set,
            #[inline(always)]
            |question| {
                if const { !is_hashed::<S, V>() } {
                    layered::find(question, *options, goal, OneThread)
                } else if let Some(forgetful) = forgetful {
                    (forgetful.find)(question, *options, &mut goal)
                } else {
                    numbered::find(question.hashed(), options.max_depth, goal)
                }
            },
        )
    }

    /// Every state within `max_depth`, starts included, nearest first.
    ///
    /// With a lossy set this is [`Inconclusive`](crate::ErrorKind::Inconclusive), and with `Dominance`
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput).
    pub fn reachable(&mut self) -> Result<Vec<S::State>> {
        self.ask(|question, options| {
            if const { keeps_one_copy::<S, V>() } && !options.forget {
                numbered::reachable(question.hashed(), options.max_depth)
            } else {
                layered::reachable(question, options, OneThread)
            }
        })
    }

    /// The number of states at each depth up to `max_depth`.
    #[inline(never)]
    pub fn census(&mut self) -> Result<Census> {
        self.ask(|question, options| {
            if const { keeps_one_copy::<S, V>() } && !options.forget {
                numbered::census(question.hashed(), options.max_depth)
            } else {
                layered::census(question, options, OneThread)
            }
        })
    }

    /// Checks several properties in one pass, and gives a shortest trace for each that a state
    /// settles. It stops as soon as all are settled.
    ///
    /// If a lossy set, `Dominance` or `max_depth` may have hidden states, a property that none settled is
    /// [`Unknown`](crate::Verdict::Unknown). No property, or two with one name, gives
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput).
    ///
    /// With a liveness property it also keeps each move, in four bytes or with fairness in six, and can hold
    /// 2.1 billion states and twice as many moves. The set must then be [`Hashed`], `Packed`, `BitSet` or
    /// `Compressed`, used as an [`ExactSet`](crate::visited::ExactSet) is. A lossy one leaves liveness `Unknown`,
    /// and any other, or `forget_old_layers`, gives `InvalidInput`.
    ///
    /// Once a property has failed there is a report, even if a limit or another error then ends the search;
    /// see [`stopped_by`](Verification::stopped_by). The traces of safety properties are built whatever the limits.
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
    pub fn verify<'p>(
        &mut self,
        properties: Properties<
            'p,
            S::State,
            impl Fairness<S::Action>,
            impl MoveProperties<'p, S::State, S::Action>,
        >,
    ) -> Result<Verification<S::State, S::Action>> {
        self.ask(|question, options| verify::verify(question, options, &properties, OneThread))
    }
}

/// These keep every state whole, and can hold at most 2.1 billion.
// Each names its own bound, since only then does the compiler explain a set that does not fit.
impl<S: StateSpace, V, P: FnMut(&Stats), D: Deref<Target = S>> Bfs<'_, S, V, P, D> {
    /// The fewest moves to every state within `max_depth`, and a path to each.
    pub fn distances<H: BuildHasher>(&mut self) -> Result<DistancesOf<S, usize, H>>
    where
        V: WholeSet<S, Hasher = H>,
    {
        self.ask(|question, options| numbered::distances(question, options.whole_depth()?))
    }

    /// Every path with the fewest moves to a state that satisfies `goal`, or `None` if there is none
    /// within `max_depth`.
    pub fn all_paths(
        &mut self,
        goal: impl FnMut(&S::State) -> bool,
    ) -> Result<Option<AllPaths<S::State, S::Action>>>
    where
        V: WholeSet<S>,
    {
        self.ask(|question, options| numbered::all_paths(question, options.whole_depth()?, goal))
    }

    /// Every state within `max_depth`, and every move between them.
    pub fn graph(&mut self) -> Result<StateGraph<S::State, S::Action>>
    where
        V: WholeSet<S>,
    {
        self.ask(|question, options| numbered::graph(question, options.whole_depth()?))
    }
}

impl<S: StateSpace, V, P: FnMut(&Stats), D: Deref<Target = S>> Bfs<'_, S, V, P, D> {
    #[inline(always)]
    pub(super) fn ask<R>(
        &mut self,
        search: impl FnOnce(Question<S, V>, BfsOptions) -> Result<R>,
    ) -> Result<R> {
        let Self { space, set, options, control, .. } = self;
        control.ask_of(
            &**space,
            set,
            #[inline(always)]
            |question| search(question, *options),
        )
    }
}

impl BfsOptions {
    /// The greatest depth, for an answer that holds every state.
    fn whole_depth(self) -> Result<usize> {
        if self.forget {
            return Err(Error::invalid("this answer holds every state; drop `forget_old_layers`"));
        }
        Ok(self.max_depth)
    }
}

/// Whether a question that needs no path takes the numbered loop all the same. The layered one keeps no parents, but
/// it copies each state from the set to a layer, which for a state that owns memory is an allocation.
pub(super) const fn keeps_one_copy<S: StateSpace, V: VisitedSet<S>>() -> bool {
    is_hashed::<S, V>() && needs_drop::<S::State>()
}
