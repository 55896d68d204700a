//! Depth-first branch and bound.

use core::cmp::Ordering;
use core::convert::identity;

use super::branch::MarkedBranch;
use super::search::DfsSearch;
use crate::answer::Path;
use crate::engine::question::{Control, NoProgress, Question, common_options};
use crate::error::{Error, ErrorKind, Result};
use crate::space::StateSpace;
use crate::stats::Stats;
use crate::store::Budget;
use crate::visited::{Hashed, NoSet, VisitedSet};

/// Depth-first branch and bound: the path to a state of greatest score.
///
/// `upper_bound` must be at least the score of every state that can be reached from the one given, and so
/// of that state itself; one that is seen not to be gives [`BrokenContract`](ErrorKind::BrokenContract).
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
    branch: MarkedBranch<S::State, S::Action>,
    control: Control<S::State, P>,
}

impl<'s, S: StateSpace, U> BranchAndBound<'s, S, U> {
    /// A search of `space` that remembers states in a [`Hashed`] set.
    pub fn new<Score: PartialOrd>(space: &'s S, upper_bound: U) -> Self
    where
        U: FnMut(&S::State) -> Score,
    {
        let (set, branch, control) =
            (Hashed::new(), MarkedBranch::new(Budget::UNCOUNTED), Control::new());
        Self { space, upper_bound, set, branch, control }
    }
}

common_options!(BranchAndBound<'s, S: StateSpace, U, V> { space, upper_bound, set, branch });

impl<'s, S: StateSpace, U, V, P> BranchAndBound<'s, S, U, V, P> {
    /// Remembers states in `set`. See [`visited`](crate::visited) for the choice. States that it
    /// takes for one must have the same score, and one that dominates another at least its score.
    pub fn visited<W: VisitedSet<S>>(self, set: W) -> BranchAndBound<'s, S, U, W, P> {
        let Self { space, upper_bound, branch, control, .. } = self;
        BranchAndBound { space, upper_bound, set, branch, control }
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
        self.branch.marked_path(self.space, &mut Budget::default()).ok()?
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
        let Self { space, upper_bound, set, branch, control } = self;
        *branch = MarkedBranch::new(Budget::UNCOUNTED);
        control.ask_and_release(*space, set, |mut question| {
            *branch = MarkedBranch::new(&question.meter.budget);
            mark_best(question.reborrow(), branch, score, upper_bound)?;
            branch.marked_path(question.space, question.meter)?.ok_or_else(Error::start_refused)
        })
    }
}

/// Searches to the end, and marks each state that beats the best score.
#[inline(never)]
fn mark_best<S: StateSpace, Score: PartialOrd>(
    mut question: Question<S, impl VisitedSet<S>>,
    branch: &mut MarkedBranch<S::State, S::Action>,
    mut score: impl FnMut(&S::State) -> Score,
    mut upper_bound: impl FnMut(&S::State) -> Score,
) -> Result<()> {
    let (mut search, mut best_score) = (DfsSearch::new(question.reborrow())?, None);
    let mut next = None;
    while search.finds_next(question.reborrow(), &mut next)?
        && let Some(latest) = next.take()
    {
        let (score, bound) = (score(&latest.state), upper_bound(&latest.state));
        let is_below_own_score = bound < score;
        let best = match &best_score {
            Some(best) if !exceeds(&score, best)? => best,
            _ => {
                // NaN cannot be compared even with itself.
                exceeds(&score, &score)?;
                branch.mark(latest.clone())?;
                best_score.insert(score)
            }
        };
        if exceeds(&bound, best)? {
            search.expand(question.reborrow(), &latest, identity, &mut next)?;
            branch.enter(latest)?;
        } else if is_below_own_score {
            return Err(too_low());
        }
    }
    Ok(())
}

#[cold]
fn too_low() -> Error {
    Error::broken(
        "an upper bound is below the score of its own state; it must bound the whole score, \
         what has been gained so far included",
    )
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
