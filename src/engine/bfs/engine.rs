//! The engine, its options and its questions on one thread.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::hash::BuildHasher;
use core::marker::PhantomData;
use core::mem::needs_drop;
use core::ops::Deref;

use super::goal::{FirstMatch, NoGoal};
use super::iter::Iterate;
use super::layered::{BfsOptions, Frontier, LayeredBfs, OneThread, Workers};
use super::liveness::Recording;
use super::numbered::Question;
use super::verify::Verifier;
use crate::answer::{AllPaths, Census, DistancesOf, Path, StateGraph, Verification};
use crate::engine::properties::{Fairness, Properties};
use crate::engine::support::{Control, Meter, NoProgress, Starts, common_options};
use crate::error::{Error, Result};
use crate::space::{StateSpace, Undirected};
use crate::stats::Stats;
use crate::visited::{Hashed, Layout, VisitedSet, WholeSet};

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
    /// See [`Forgetful`]. It is used only if `options` say to forget.
    pub(super) forgetful: Option<Forgetful<S, V>>,
    pub(super) control: Control<S::State, P>,
}

type PathIn<S> = Path<<S as StateSpace>::State, <S as StateSpace>::Action>;

/// The space, the set, the options and the starts.
pub(super) type Parts<'a, S, V> =
    (&'a S, &'a mut V, BfsOptions, &'a Starts<<S as StateSpace>::State>);

type GoalTest<'a, S> = &'a mut dyn FnMut(&<S as StateSpace>::State) -> bool;

type Find<S, V> = fn(Parts<S, V>, GoalTest<S>, &mut Meter) -> Result<Option<PathIn<S>>>;

/// The layered loop for a [`Hashed`] set, which `find` and iteration need only in order to forget. These are
/// pointers so that a program that never forgets compiles only the numbered loop.
pub(super) struct Forgetful<S: StateSpace, V> {
    find: Find<S, V>,
    pub(super) iterate: Iterate<S, V>,
}

impl<S: StateSpace, V: VisitedSet<S>> Forgetful<S, V> {
    fn new<L: Layout<S, V>>(_: L) -> Option<Self> {
        if const { !L::IS_HASHED } {
            return None;
        }
        Some(Self {
            find: |parts, test, meter| {
                layered(parts, (FirstMatch { test, found: None }, OneThread), meter, |it| it.find())
            },
            iterate: super::iter::find_more,
        })
    }
}

/// Puts a question to a fresh layered search.
#[inline(always)]
fn layered<S: StateSpace, V: VisitedSet<S>, G, W, R>(
    (space, set, options, starts): Parts<S, V>,
    (goal, workers): (G, W),
    meter: &mut Meter,
    question: impl FnOnce(&mut LayeredBfs<S, V, G, W>) -> Result<R>,
) -> Result<R> {
    let frontier = &mut Frontier::new(set.layer_codec(), &meter.budget);
    question(&mut LayeredBfs { space, starts, set, meter, options, frontier, goal, workers })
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
        Bfs { space, lifetime, set, options, forgetful: Forgetful::new(W::layout()), control }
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
        (self.options.forget, self.forgetful) = (true, Forgetful::new(V::layout()));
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
        goal: impl FnMut(&S::State) -> bool,
    ) -> Result<Option<Path<S::State, S::Action>>> {
        self.find_by(V::layout(), goal)
    }

    #[inline(always)]
    fn find_by<L: Layout<S, V>>(
        &mut self,
        _: L,
        mut test: impl FnMut(&S::State) -> bool,
    ) -> Result<Option<PathIn<S>>> {
        if const { !L::IS_HASHED } {
            return self.ask(
                FirstMatch { test, found: None },
                OneThread,
                #[inline(always)]
                |search| search.find(),
            );
        }
        let Self { space, set, options, forgetful, control, .. } = self;
        control.ask(
            #[inline(always)]
            |starts, meter| match forgetful.as_ref().filter(|_| options.forget) {
                Some(it) => (it.find)((&**space, set, *options, starts), &mut test, meter),
                None => {
                    let set = L::hashed(set).expect("the layout says so");
                    Question { space: &**space, set, starts, max_depth: options.max_depth, meter }
                        .find(test)
                }
            },
        )
    }

    /// Every state within `max_depth`, starts included, nearest first.
    ///
    /// With a lossy set this is [`Inconclusive`](crate::ErrorKind::Inconclusive), and with `Dominance`
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput).
    pub fn reachable(&mut self) -> Result<Vec<S::State>> {
        if const { is_dear_to_copy::<S::State>() }
            && let Some(set) = numbering(V::layout(), &mut self.set, self.options)
        {
            return ask_numbered((&*self.space, set, self.options), &mut self.control, |it| {
                it.reachable()
            });
        }
        self.ask(NoGoal, OneThread, |search| search.reachable())
    }

    /// The number of states at each depth up to `max_depth`.
    #[inline(never)]
    pub fn census(&mut self) -> Result<Census> {
        if const { is_dear_to_copy::<S::State>() }
            && let Some(set) = numbering(V::layout(), &mut self.set, self.options)
        {
            return ask_numbered((&*self.space, set, self.options), &mut self.control, |it| {
                it.census()
            });
        }
        self.ask(NoGoal, OneThread, |search| search.census())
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
    pub fn verify(
        &mut self,
        properties: Properties<S::State, impl Fairness<S::Action>>,
    ) -> Result<Verification<S::State, S::Action>> {
        self.verify_with(&properties, OneThread)
    }

    pub(super) fn verify_with<'p>(
        &mut self,
        properties: &'p Properties<'p, S::State, impl Fairness<S::Action>>,
        workers: impl Workers<S, V, Verifier<'p, S::State>>,
    ) -> Result<Verification<S::State, S::Action>> {
        // A lossy set cannot record the moves, but it leaves `Unknown` whatever it does not settle.
        let is_lossy = !self.set.is_exact() && !self.set.counts_classes();
        if !properties.has_liveness() || is_lossy {
            return self.ask(Verifier::new(properties), workers, |search| {
                properties.validate().and_then(|()| search.verify())
            });
        }
        let Self { space, set, options, control, .. } = self;
        control.ask(|starts, meter| {
            properties.validate()?;
            if options.forget {
                return Err(Error::invalid("liveness needs every state; drop `forget_old_layers`"));
            }
            let message = "liveness needs every state as itself, so the visited set must be `Hashed`, \
                           `Packed`, `BitSet` or `Compressed`";
            let states = set.numbering(&**space).ok_or_else(|| Error::invalid(message))?;
            Recording::new(&**space, states, properties, meter)?.verify((starts, options.max_depth), meter)
        })
    }

    #[inline(always)]
    pub(super) fn ask<G, W, R>(
        &mut self,
        goal: G,
        workers: W,
        question: impl FnOnce(&mut LayeredBfs<S, V, G, W>) -> Result<R>,
    ) -> Result<R> {
        let (space, set, options) = (&*self.space, &mut self.set, self.options);
        self.control.ask(
            #[inline(always)]
            |starts, meter| {
                layered((space, set, options, starts), (goal, workers), meter, question)
            },
        )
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
        ask_numbered((&*self.space, &mut self.set, self.options), &mut self.control, |it| {
            it.distances()
        })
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
        ask_numbered((&*self.space, &mut self.set, self.options), &mut self.control, |it| {
            it.all_paths(goal)
        })
    }

    /// Every state within `max_depth`, and every move between them.
    pub fn graph(&mut self) -> Result<StateGraph<S::State, S::Action>>
    where
        V: WholeSet<S>,
    {
        ask_numbered((&*self.space, &mut self.set, self.options), &mut self.control, |it| {
            it.graph()
        })
    }
}

/// `census` and `reachable` take the layered loop, which keeps no parents, unless the second copy
/// that it makes of each state would cost much.
pub(super) const fn is_dear_to_copy<T>() -> bool {
    needs_drop::<T>() || size_of::<T>() > 64
}

/// The set, if the numbered loop can stand in for the layered one.
#[inline(always)]
fn numbering<S: StateSpace, V, L: Layout<S, V>>(
    _: L,
    set: &mut V,
    options: BfsOptions,
) -> Option<&mut Hashed<S::State, L::Hasher>> {
    L::hashed(set).filter(|_| !options.forget)
}

fn ask_numbered<S: StateSpace, V, R>(
    (space, set, BfsOptions { max_depth, forget }): (&S, &mut V, BfsOptions),
    control: &mut Control<S::State, impl FnMut(&Stats)>,
    question: impl FnOnce(Question<S, V>) -> Result<R>,
) -> Result<R> {
    control.ask(|starts, meter| match forget {
        true => Err(Error::invalid("this answer holds every state; drop `forget_old_layers`")),
        false => question(Question { space, set, starts, max_depth, meter }),
    })
}
