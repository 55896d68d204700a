//! The trait that every space implements.

use core::hash::Hash;

use crate::error::{Error, Result};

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

    /// As [`successors`](Self::successors), for a space that can fail. Engines call this one, and
    /// its error ends the question.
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
}

/// Calls `visit` with each move out of `state` until it or the space fails.
#[inline(always)]
pub(crate) fn each_move<S: StateSpace, E: From<Error>>(
    space: &S,
    state: &S::State,
    mut visit: impl FnMut(S::Action, S::State) -> Result<(), E>,
) -> Result<(), E> {
    let mut outcome = Ok(());
    space.try_successors(
        state,
        #[inline(always)]
        |action, next| {
            if outcome.is_ok()
                && let Err(stop) = visit(action, next)
            {
                outcome = Err(stop);
            }
        },
    )?;
    outcome
}
