//! A sequence of moves.

use alloc::vec::Vec;
use core::fmt;

use crate::error::Result;
use crate::space::StateSpace;
use crate::store::{Account, Node, Tree};

/// A way from a start to a goal: `n` actions between `n + 1` states.
///
/// `C` is the type of the cost, which is the number of moves for an engine that ignores weights.
///
/// It displays as its states. To show the moves too, go through [`steps`](Self::steps).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Path<T, A, C = usize> {
    states: Vec<T>,
    actions: Vec<A>,
    cost: C,
}

impl<T, A> Path<T, A> {
    pub(crate) fn unweighted(states: Vec<T>, actions: Vec<A>) -> Self {
        let moves = actions.len();
        Self::new(states, actions, moves)
    }

    /// The path through these states, each but the first with the action that leads to it.
    /// Their number must be known in advance.
    pub(crate) fn collect(
        steps: impl Iterator<Item = (Option<A>, T)>,
        account: &mut (impl Account + ?Sized),
    ) -> Result<Self> {
        let (mut states, mut actions) =
            Self::room_for(steps.size_hint().0.saturating_sub(1), account)?;
        for (action, state) in steps {
            account.pace(states.len())?;
            account.budget().note_kept::<(T, A)>()?;
            actions.extend(action);
            states.push(state);
        }
        Ok(Self::unweighted(states, actions))
    }

    /// Empty lists with room for the states and the actions of this many moves.
    #[inline]
    pub(crate) fn room_for(
        moves: usize,
        account: &mut (impl Account + ?Sized),
    ) -> Result<(Vec<T>, Vec<A>)> {
        let (mut states, mut actions, budget) = (Vec::new(), Vec::new(), account.budget());
        budget.reserve_exact(&mut states, moves + 1)?;
        budget.reserve_exact(&mut actions, moves)?;
        Ok((states, actions))
    }

    /// The path through `states`, or `None` if `space` has no move from one of them to the next.
    pub(crate) fn through(
        space: &impl StateSpace<State = T, Action = A>,
        states: Vec<T>,
        account: &mut (impl Account + ?Sized),
    ) -> Result<Option<Self>>
    where
        T: Eq,
    {
        let mut actions = Vec::new();
        account.budget().reserve_exact(&mut actions, states.len() - 1)?;
        for pair in states.windows(2) {
            account.poll()?;
            let mut found = None;
            space.try_successors(&pair[0], |action, next| {
                if found.is_none() && next == pair[1] {
                    found = Some(action);
                }
            })?;
            let Some(action) = found else { return Ok(None) };
            account.budget().push(&mut actions, action)?;
        }
        Ok(Some(Self::unweighted(states, actions)))
    }
}

impl<T: Clone, A: Clone, C: Copy> Path<T, A, C> {
    /// The path from a root of `tree` to `end`.
    #[inline(never)]
    pub(crate) fn in_tree(
        tree: &Tree<T, A, C>,
        end: Node,
        account: &mut (impl Account + ?Sized),
    ) -> Result<Self> {
        let (mut states, mut actions) = Path::room_for(tree.ancestry(end).count() - 1, account)?;
        for node in tree.ancestry(end) {
            account.pace(states.len())?;
            account.budget().note_kept::<(T, A)>()?;
            states.push(tree.at(node).state.clone());
            if let Some(action) = tree.action(node) {
                actions.push(action.clone());
            }
        }
        states.reverse();
        actions.reverse();
        Ok(Self::new(states, actions, tree.at(end).cost))
    }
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

/// The states, joined by arrows.
impl<T: fmt::Display, A, C> fmt::Display for Path<T, A, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.start())?;
        self.steps().try_for_each(|(_, _, to)| write!(f, " -> {to}"))
    }
}
