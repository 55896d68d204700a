//! Sequences of moves.

use alloc::vec::Vec;
use core::fmt;
use core::hash::Hash;
use core::mem::needs_drop;

use crate::error::{Error, Result};
use crate::space::{StateSpace, first_move};
use crate::store::{
    Account, Budget, Charge, List, Node, Record, Scale, Tree, guessed_bytes, owned_bytes,
    push_in_room,
};

/// A way from a start to a goal: `n` actions between `n + 1` states.
///
/// `C` is the type of the cost, which is the number of moves for an engine that ignores weights.
///
/// It displays as its states. To show the moves too, go through [`steps`](Self::steps). With the `serde`
/// feature it is `Serialize` and `Deserialize`, as a struct of `states`, `actions` and `cost`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Path<T, A, C = usize> {
    states: Vec<T>,
    actions: Vec<A>,
    cost: C,
}

impl<T, A, C> Path<T, A, C> {
    pub(crate) fn new(states: Vec<T>, actions: Vec<A>, cost: C) -> Self {
        debug_assert_eq!(states.len(), actions.len() + 1);
        Self { states, actions, cost }
    }

    pub(crate) fn with_cost<D>(self, cost: D) -> Path<T, A, D> {
        Path::new(self.states, self.actions, cost)
    }

    /// The states, both ends included.
    pub fn states(&self) -> &[T] {
        &self.states
    }

    /// The moves. Action `n` leads from state `n` to state `n + 1`.
    pub fn actions(&self) -> &[A] {
        &self.actions
    }

    /// The number of moves.
    pub fn len(&self) -> usize {
        self.actions.len()
    }

    /// Whether there are no moves, because a start is a goal.
    pub fn is_empty(&self) -> bool {
        self.actions.is_empty()
    }

    /// The sum of the moves' costs. An engine that ignores weights, such as [`Bfs`](crate::Bfs),
    /// counts 1 for each.
    pub fn cost(&self) -> C
    where
        C: Copy,
    {
        self.cost
    }

    /// The first state.
    pub fn start(&self) -> &T {
        &self.states[0]
    }

    /// The last state.
    pub fn end(&self) -> &T {
        &self.states[self.len()]
    }

    /// Each move as `(from, action, to)`.
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = (&T, &A, &T)> + ExactSizeIterator {
        let pairs = self.states.windows(2);
        pairs.zip(&self.actions).map(|(pair, action)| (&pair[0], action, &pair[1]))
    }

    /// The states and the actions, owned.
    pub fn into_parts(self) -> (Vec<T>, Vec<A>) {
        (self.states, self.actions)
    }
}

impl<T, A> Path<T, A> {
    /// Keeps this many moves, and goes on by `rest`, which begins where they end and is shorter than what it replaces.
    pub(crate) fn replace_after(&mut self, moves: usize, mut rest: Self) {
        self.states.truncate(moves);
        self.actions.truncate(moves);
        self.states.append(&mut rest.states);
        self.actions.append(&mut rest.actions);
        self.cost = self.actions.len();
    }
}

impl<T: Hash, A: Clone> Path<T, A> {
    /// The way from a root of `tree` to `end`. `state_of` gives the state for an item.
    #[inline(never)]
    pub(crate) fn in_tree<'t, I, C>(
        tree: &'t Tree<I, A, C>,
        end: Node,
        state_of: impl Fn(&'t I) -> Result<T>,
        account: &mut (impl Account + ?Sized),
    ) -> Result<Self> {
        let (records, moves) = (tree.nodes.records(), tree.ancestry(end).count() - 1);
        let mut charge = Charge::new(account.budget());
        let (mut states, mut actions) = (charge.vec(moves + 1)?, charge.vec(moves)?);
        if const { needs_drop::<A>() } {
            charge.add(moves.saturating_mul(guessed_bytes::<A>()))?;
        }
        // Weighing is a fair part of a tiny search, and with no limit a few more states hardly change its figure.
        let is_weighed = moves >= 32 || account.budget().limit() < usize::MAX;
        let (mut node, mut scale) = (end, Scale::default());
        loop {
            let Record { item, data } = &records[node as usize];
            let state = state_of(item)?;
            if is_weighed {
                scale.add(&state, &mut charge)?;
            }
            push_in_room(&mut states, state);
            let Some(parent) = data.parent() else { break };
            push_in_room(&mut actions, tree.actions[node as usize - tree.roots].clone());
            account.pace(states.len())?;
            node = parent;
        }
        states.reverse();
        actions.reverse();
        Ok(Self::new(states, actions, moves))
    }
}

/// The states, joined by arrows.
impl<T: fmt::Display, A, C> fmt::Display for Path<T, A, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.start())?;
        self.steps().try_for_each(|(_, _, to)| write!(f, " -> {to}"))
    }
}

/// Refuses lists whose lengths do not fit together, on which the other methods would panic.
#[cfg(feature = "serde")]
impl<'de, T, A, C> serde::Deserialize<'de> for Path<T, A, C>
where
    T: serde::Deserialize<'de>,
    A: serde::Deserialize<'de>,
    C: serde::Deserialize<'de>,
{
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(serde::Deserialize)]
        #[serde(rename = "Path")]
        struct Unchecked<T, A, C> {
            states: Vec<T>,
            actions: Vec<A>,
            cost: C,
        }

        let Unchecked { states, actions, cost } = Unchecked::deserialize(deserializer)?;
        if states.len().checked_sub(1) != Some(actions.len()) {
            return Err(serde::de::Error::custom("a path must have one more state than actions"));
        }
        Ok(Self { states, actions, cost })
    }
}

/// A cycle and a way to reach it, as found by [`Dfs::find_cycle`](crate::Dfs::find_cycle) and
/// [`negative_cycle`](crate::BellmanFord::negative_cycle), or a run on
/// which a liveness property fails, as given by [`lasso`](crate::Verification::lasso).
///
/// ```
/// use state_space_search::{Dfs, from_fn};
///
/// // The remainders in the long division of 1 by 28, which is 0.03(571428).
/// let division = from_fn(1, |&rest| [10 * rest % 28]);
/// let cycle = Dfs::new(&division).find_cycle()?.unwrap();
/// assert_eq!((cycle.stem().len(), cycle.lap().len()), (2, 6));
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cycle<T, A> {
    stem: Path<T, A>,
    lap: Path<T, A>,
}

impl<T, A> Cycle<T, A> {
    pub(crate) fn new(stem: Path<T, A>, lap: Path<T, A>) -> Self {
        Self { stem, lap }
    }

    /// The path from a start to the first state of the [`lap`](Self::lap). From `find_cycle`, that is
    /// the only state that the two share.
    pub fn stem(&self) -> &Path<T, A> {
        &self.stem
    }

    /// The path once round. It ends where it begins. From `find_cycle` it has at least one move, and repeats no
    /// other state. In a lasso it may repeat states in order to be fair, and has no moves if the run stops.
    pub fn lap(&self) -> &Path<T, A> {
        &self.lap
    }
}

/// A path that is charged to a budget while it is built.
pub(crate) struct PathBuilder<T, A> {
    states: List<T>,
    actions: List<A>,
}

impl<T: Hash, A> PathBuilder<T, A> {
    /// It has room for this many moves.
    pub(crate) fn new(moves: usize, budget: &Budget) -> Result<Self> {
        let states = List::with_capacity(moves + 1, budget)?;
        Ok(Self { states, actions: List::with_capacity(moves, budget)? })
    }

    /// The number of states.
    pub(crate) fn len(&self) -> usize {
        self.states.len()
    }

    pub(crate) fn last(&self) -> Option<&T> {
        self.states.last()
    }

    /// Adds a state, and the action that leads to it unless it is the start.
    #[inline(always)]
    pub(crate) fn push(&mut self, action: Option<A>, state: T) -> Result<()> {
        if let Some(action) = action {
            self.actions.push_owning(action, |_| guessed_bytes::<A>())?;
        }
        self.states.push_owning(state, owned_bytes)
    }

    /// Keeps this many states.
    pub(crate) fn truncate(&mut self, len: usize) {
        self.states.truncate(len);
        self.actions.truncate(len.saturating_sub(1));
    }

    /// Turns round a path that was pushed from its end.
    pub(crate) fn reverse(&mut self) {
        self.states.reverse();
        self.actions.reverse();
    }

    /// The path, whose cost is its number of moves.
    pub(crate) fn finish(self) -> Path<T, A> {
        let moves = self.actions.len();
        Path::new(self.states.into_vec(), self.actions.into_vec(), moves)
    }

    /// The path through these steps, whose number must be known in advance. The search may have dropped actions
    /// that own memory, and those are found again in `space`.
    pub(crate) fn complete(
        space: &impl StateSpace<State = T, Action = A>,
        steps: impl Iterator<Item = (Option<A>, T)>,
        account: &mut (impl Account + ?Sized),
    ) -> Result<Path<T, A>>
    where
        T: Eq,
    {
        let mut path = Self::new(steps.size_hint().0.saturating_sub(1), account.budget())?;
        for (action, state) in steps {
            account.pace(path.len())?;
            if const { !needs_drop::<A>() } || action.is_some() {
                path.push(action, state)?;
            } else if !path.move_to(space, state, account)? {
                return Err(Error::unrepeatable());
            }
        }
        Ok(path.finish())
    }

    /// Takes up a path in order to lengthen it.
    pub(crate) fn resume<C>(path: Path<T, A, C>, budget: &Budget) -> Self {
        Self {
            states: List::from_vec(path.states, budget),
            actions: List::from_vec(path.actions, budget),
        }
    }

    /// Goes on to `next` by a move of `space`, and tells whether there is one. The first state needs none.
    pub(crate) fn move_to(
        &mut self,
        space: &impl StateSpace<State = T, Action = A>,
        next: T,
        account: &mut (impl Account + ?Sized),
    ) -> Result<bool>
    where
        T: Eq,
    {
        let Some(from) = self.last() else { return self.push(None, next).map(|()| true) };
        let found =
            first_move(space, from, account, |action, to| Ok((to == next).then_some(action)))?;
        found.map_or(Ok(false), |action| self.push(Some(action), next).map(|()| true))
    }
}
