//! Depth-first branch and bound.

use alloc::vec::Vec;
use core::cmp::Ordering;
use core::fmt;

use crate::answer::Path;
use crate::engine::support::control::{Control, NoProgress, Starts, common_options};
use crate::engine::support::meter::Meter;
use crate::error::{Error, ErrorKind, Result};
use crate::space::{StateSpace, each_move};
use crate::stats::Stats;
use crate::store::{Account, Budget};
use crate::visited::{Hashed, VisitedSet, conclusive};

/// Depth-first branch and bound: the path to a state of greatest score.
///
/// `upper_bound` must be at least the score of every state that can be reached from the one given.
/// A state whose bound is no better than the best score so far is not expanded. Successors are tried
/// in the order given, so put the promising ones first.
///
/// A score is any `PartialOrd` value. To minimise, wrap it in [`Reverse`](core::cmp::Reverse). If
/// only some states are solutions, use an `Option` and score the others `None`.
///
/// **Time:** each state is expanded at most once. **Space:** the visited set, the best path, and the
/// current path with the untried successors along it.
///
/// ```
/// use state_space_search::{BranchAndBound, from_fn};
///
/// // Take or leave each load in turn, for the greatest sum up to 20.
/// let loads = [12, 9, 7, 4];
/// let choices = from_fn((0, 0), |&(next, sum)| {
///     let sums = loads.get(next).into_iter().flat_map(move |load| [sum + load, sum]);
///     sums.filter(|&sum| sum <= 20).map(move |sum| (next + 1, sum))
/// });
/// let mut search =
///     BranchAndBound::new(&choices, |&(next, sum)| sum + loads[next..].iter().sum::<i32>());
/// assert_eq!(search.maximize(|&(_, sum)| sum)?.end().1, 9 + 7 + 4);
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[must_use = "an engine does nothing until it is asked a question"]
pub struct BranchAndBound<
    's,
    S: StateSpace,
    U,
    V = Hashed<<S as StateSpace>::State>,
    P = NoProgress,
> {
    space: &'s S,
    upper_bound: U,
    set: V,
    branches: Branches<S::State, S::Action>,
    control: Control<S::State, P>,
}

impl<S: StateSpace, U, V, P> fmt::Debug for BranchAndBound<'_, S, U, V, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.control.debug("BranchAndBound", f)
    }
}

impl<'s, S: StateSpace, U> BranchAndBound<'s, S, U> {
    /// A search of `space` that remembers states in a [`Hashed`] set.
    pub fn new<Score: PartialOrd>(space: &'s S, upper_bound: U) -> Self
    where
        U: FnMut(&S::State) -> Score,
    {
        let (set, branches, control) = (Hashed::new(), Branches::new(), Control::new());
        Self { space, upper_bound, set, branches, control }
    }
}

impl<'s, S: StateSpace, U, V, P> BranchAndBound<'s, S, U, V, P> {
    common_options!(BranchAndBound<'s, S, U, V, Q> { space, upper_bound, set, branches });

    /// Remembers states in `set`. See [`visited`](crate::visited) for the choice. States that it
    /// takes for one must have the same score.
    pub fn visited<W: VisitedSet<S>>(self, set: W) -> BranchAndBound<'s, S, U, W, P> {
        let Self { space, upper_bound, branches, control, .. } = self;
        BranchAndBound { space, upper_bound, set, branches, control }
    }

    /// Remembers no states, which is fastest where only one path leads to each. A state is searched
    /// again for every other path to it, and a cycle that the bound does not cut is followed until
    /// a limit is reached or memory runs out.
    pub fn as_tree(self) -> BranchAndBound<'s, S, U, NoSet, P> {
        self.visited(NoSet)
    }

    /// The path to the state of greatest score that the latest question met, however it ended.
    /// After an error, a better state may exist.
    ///
    /// ```
    /// use state_space_search::{BranchAndBound, Limits, from_fn};
    ///
    /// let numbers = from_fn(0_u32, |&n| [n + 1]);
    /// let limits = Limits::new().expansions(10);
    /// let mut search = BranchAndBound::new(&numbers, |_| u32::MAX).limits(limits);
    /// assert!(search.maximize(|&n| n).is_err());
    /// assert_eq!(*search.best().unwrap().end(), 10);
    /// ```
    pub fn best(&self) -> Option<Path<S::State, S::Action>> {
        self.branches.best_path(&mut Budget::default()).ok()
    }
}

impl<S: StateSpace, U, V: VisitedSet<S>, P: FnMut(&Stats)> BranchAndBound<'_, S, U, V, P> {
    /// The path to a state of greatest score, starts included. Of several it gives the first met.
    ///
    /// Scores or bounds that cannot be compared, such as NaN, are
    /// [`InvalidCost`](ErrorKind::InvalidCost). With a lossy set the answer is
    /// [`Inconclusive`](ErrorKind::Inconclusive). After any error, see [`best`](Self::best).
    pub fn maximize<Score: PartialOrd>(
        &mut self,
        score: impl FnMut(&S::State) -> Score,
    ) -> Result<Path<S::State, S::Action>>
    where
        U: FnMut(&S::State) -> Score,
    {
        let Self { space, upper_bound, set, branches, control } = self;
        *branches = Branches::new();
        control.ask(|starts, meter| {
            let searched = search(*space, score, upper_bound, set, branches, starts, meter);
            let fits = meter.release_set(set);
            searched.and(fits)?;
            conclusive(set)?;
            branches.best_path(meter)
        })
    }
}

/// A state, and the action that leads to it unless it is a start.
type Arrival<T, A> = (Option<A>, T);

#[inline(never)]
fn search<S: StateSpace, Score: PartialOrd>(
    space: &S,
    mut score: impl FnMut(&S::State) -> Score,
    upper_bound: &mut impl FnMut(&S::State) -> Score,
    set: &mut impl VisitedSet<S>,
    branches: &mut Branches<S::State, S::Action>,
    starts: &Starts<S::State>,
    meter: &mut Meter,
) -> Result<()> {
    meter.reset_set(space, set)?;
    // Each step with its depth, the next to try on top.
    let mut untried = Vec::new();
    starts.each(space, |start| {
        meter.tick()?;
        meter.push_with_set(set, &mut untried, ((None, start), 0))
    })?;
    untried.reverse();

    let mut best_score = None;
    while let Some((mut step, mut depth)) = untried.pop() {
        // Dives through first successors, which never go on the stack.
        while set.insert(space, &step.1)? {
            meter.count_state_with_set(set)?;
            if depth > meter.stats.depth {
                meter.stats.depth = depth;
            }
            let score = score(&step.1);
            let best = match &best_score {
                Some(best) if !exceeds(&score, best)? => best,
                _ => {
                    // NaN cannot be compared even with itself.
                    exceeds(&score, &score)?;
                    branches.enter_best(step.clone(), depth, set, meter)?;
                    best_score.insert(score)
                }
            };
            if !exceeds(&upper_bound(&step.1), best)? {
                break;
            }
            meter.count_expansion_with_set(set)?;
            let (mut first, older) = (None, untried.len());
            each_move(
                space,
                &step.1,
                #[inline(always)]
                |action, next| {
                    let next = (Some(action), next);
                    if first.is_some() {
                        return meter.push_with_set(set, &mut untried, (next, depth + 1));
                    }
                    first = Some(next);
                    Ok(())
                },
            )?;
            if untried.len() > older + 1 {
                untried[older..].reverse();
            }
            let Some(first) = first else { break };
            branches.enter(step, depth, set, meter)?;
            (step, depth) = (first, depth + 1);
        }
    }
    Ok(())
}

#[inline(always)]
fn exceeds<Score: PartialOrd>(value: &Score, best: &Score) -> Result<bool> {
    value.partial_cmp(best).map(Ordering::is_gt).ok_or_else(incomparable)
}

#[cold]
fn incomparable() -> Error {
    Error::new(
        ErrorKind::InvalidCost,
        "a score or an upper bound is NaN, or cannot be compared with the best score",
    )
}

/// The current path and the best one. What they share is held once, so a better score copies no path.
struct Branches<T, A> {
    /// The current path, and past its end steps that wait to be overwritten.
    current: Vec<Arrival<T, A>>,
    /// How many steps of `current` begin the best path.
    shared: usize,
    /// The rest of the best path, last step first.
    best_tail: Vec<Arrival<T, A>>,
}

impl<T: Clone, A: Clone> Branches<T, A> {
    fn new() -> Self {
        Self { current: Vec::new(), shared: 0, best_tail: Vec::new() }
    }

    /// Makes `step` the end of the current path, after its first `depth` steps.
    #[inline(always)]
    fn enter<S: StateSpace>(
        &mut self,
        step: Arrival<T, A>,
        depth: usize,
        set: &mut impl VisitedSet<S>,
        meter: &mut Meter,
    ) -> Result<()> {
        if depth >= self.shared && depth < self.current.len() {
            self.current[depth] = step;
            return Ok(());
        }
        meter.grow_with_set(set, &mut |budget| self.cut_back(depth, budget))?;
        self.current.push(step);
        Ok(())
    }

    /// Leaves `depth` steps and room for one more, and saves those of the best path.
    fn cut_back(&mut self, depth: usize, budget: &mut Budget) -> Result<()> {
        if depth < self.shared {
            budget.reserve(&mut self.best_tail, self.shared - depth)?;
            self.best_tail.extend(self.current.drain(depth..self.shared).rev());
            self.shared = depth;
        }
        self.current.truncate(depth);
        budget.note_kept::<Arrival<T, A>>()?;
        budget.reserve(&mut self.current, 1)
    }

    /// As [`enter`](Self::enter), and makes the current path the best.
    #[cold]
    fn enter_best<S: StateSpace>(
        &mut self,
        step: Arrival<T, A>,
        depth: usize,
        set: &mut impl VisitedSet<S>,
        meter: &mut Meter,
    ) -> Result<()> {
        self.enter(step, depth, set, meter)?;
        self.shared = depth + 1;
        self.best_tail.clear();
        Ok(())
    }

    fn best_path(&self, account: &mut (impl Account + ?Sized)) -> Result<Path<T, A>> {
        if self.shared == 0 && self.best_tail.is_empty() {
            return Err(Error::start_refused());
        }
        let steps = self.current[..self.shared].iter().chain(self.best_tail.iter().rev());
        Path::collect(steps.cloned(), account)
    }
}

/// The set of [`BranchAndBound::as_tree`], to which every state is new.
#[derive(Clone, Copy, Debug)]
pub struct NoSet;

impl<S: StateSpace> VisitedSet<S> for NoSet {
    fn reset(&mut self, _: &S) -> Result<()> {
        Ok(())
    }

    #[inline(always)]
    fn insert(&mut self, _: &S, _: &S::State) -> Result<bool> {
        Ok(true)
    }

    fn is_exact(&self) -> bool {
        true
    }

    fn memory_bytes(&self) -> usize {
        0
    }
}
