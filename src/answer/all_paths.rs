//! Every best path at once.

use alloc::vec::Vec;
use core::iter::FusedIterator;
use core::ops::Range;

use super::Path;
use crate::error::Result;
use crate::store::{Budget, Node};

/// All the paths from a start to a goal that have the least cost, kept as a graph, since there can be
/// exponentially many.
///
/// Paths that differ only in which of two parallel moves they take are different paths.
///
/// ```
/// use state_space_search::{Bfs, from_fn};
///
/// let grid = from_fn((0, 0), |&(x, y)| [(x + 1, y), (x, y + 1)]);
/// let all = Bfs::new(&grid).all_paths(|&at| at == (10, 10))?.unwrap();
/// assert_eq!(all.count(), Some(184_756));
/// assert_eq!(all.states().len(), 121);
/// assert!(all.iter().take(3).all(|path| path.len() == all.cost()));
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct AllPaths<T, A, C = usize> {
    /// The starts come first.
    states: Vec<T>,
    starts: usize,
    is_goal: Vec<bool>,
    /// Sorted by the node that they leave.
    moves: Vec<Move<A>>,
    cost: C,
    count: Option<u128>,
}

/// A move that reaches its target at the target's least cost.
#[derive(Clone, Debug)]
pub(crate) struct Move<A> {
    pub(crate) from: Node,
    pub(crate) to: Node,
    pub(crate) action: A,
}

/// The part of `moves`, which is sorted by `end`, that has `node` at that end.
fn moves_at<A>(moves: &[Move<A>], node: Node, end: impl Fn(&Move<A>) -> Node) -> Range<usize> {
    moves.partition_point(|it| end(it) < node)..moves.partition_point(|it| end(it) <= node)
}

impl<T, A, C> AllPaths<T, A, C> {
    /// Keeps the states and moves that lead to `goals`. The first `starts` states are the starts.
    pub(crate) fn new(
        (mut states, starts): (Vec<T>, usize),
        mut moves: Vec<Move<A>>,
        (goals, cost): (&[Node], C),
        budget: &mut Budget,
    ) -> Result<Self> {
        let useful = lead_to(goals, states.len(), &mut moves, budget)?;
        let mut numbers: Vec<Node> = budget.filled(0, states.len())?;
        for n in 1..states.len() {
            numbers[n] = numbers[n - 1] + Node::from(useful[n - 1]);
        }
        let mut keep = useful.iter();
        states.retain(|_| keep.next() == Some(&true));
        moves.retain(|it| useful[it.to as usize]);
        for it in &mut moves {
            (it.from, it.to) = (numbers[it.from as usize], numbers[it.to as usize]);
        }
        moves.sort_unstable_by_key(|it| (it.from, it.to));
        let mut is_goal = budget.filled(false, states.len())?;
        goals.iter().for_each(|&goal| is_goal[numbers[goal as usize] as usize] = true);

        let starts = useful[..starts].iter().filter(|&&useful| useful).count();
        let mut all = Self { states, starts, is_goal, moves, cost, count: None };
        all.count = all.count_paths(budget)?;
        Ok(all)
    }

    fn moves_from(&self, node: Node) -> Range<usize> {
        moves_at(&self.moves, node, |it| it.from)
    }

    /// Adds up the ways into each state in topological order, which a cycle keeps from finishing.
    fn count_paths(&self, budget: &mut Budget) -> Result<Option<u128>> {
        let len = self.states.len();
        let (mut ways, mut unseen) = (budget.filled(0_u128, len)?, budget.filled(0_usize, len)?);
        ways[..self.starts].fill(1);
        self.moves.iter().for_each(|it| unseen[it.to as usize] += 1);
        let mut ready = Vec::new();
        budget.reserve_exact(&mut ready, len)?;
        ready.extend((0..self.starts).filter(|&start| unseen[start] == 0));

        let mut count = || {
            let (mut total, mut finished) = (0_u128, 0);
            while let Some(node) = ready.pop() {
                finished += 1;
                total = total.checked_add(if self.is_goal[node] { ways[node] } else { 0 })?;
                for to in self.moves[self.moves_from(node as Node)].iter().map(|it| it.to as usize)
                {
                    ways[to] = ways[to].checked_add(ways[node])?;
                    unseen[to] -= 1;
                    ready.extend((unseen[to] == 0).then_some(to));
                }
            }
            (finished == len).then_some(total)
        };
        Ok(count())
    }

    /// The cost of each of the paths.
    pub fn cost(&self) -> C
    where
        C: Copy,
    {
        self.cost
    }

    /// The number of paths, or `None` if it exceeds `u128::MAX` or a cycle of free moves makes it
    /// infinite.
    pub fn count(&self) -> Option<u128> {
        self.count
    }

    /// The states that lie on any of the paths, or on a cycle of free moves through one.
    pub fn states(&self) -> &[T] {
        &self.states
    }

    /// The paths that visit no state twice, made one at a time.
    pub fn iter(&self) -> Paths<'_, T, A, C> {
        let on_path = alloc::vec![false; self.states.len()];
        Paths { all: self, starts: 0..self.starts, path: Vec::new(), on_path }
    }
}

/// For each of `len` nodes, whether `moves` lead from it to a goal.
fn lead_to<A>(
    goals: &[Node],
    len: usize,
    moves: &mut [Move<A>],
    budget: &mut Budget,
) -> Result<Vec<bool>> {
    moves.sort_unstable_by_key(|it| it.to);
    let (mut leads, mut pending) = (budget.filled(false, len)?, Vec::new());
    goals.iter().try_for_each(|&goal| budget.push(&mut pending, goal))?;
    while let Some(node) = pending.pop() {
        if !core::mem::replace(&mut leads[node as usize], true) {
            let into = &moves[moves_at(moves, node, |it| it.to)];
            into.iter().try_for_each(|it| budget.push(&mut pending, it.from))?;
        }
    }
    Ok(leads)
}

impl<'a, T: Clone, A: Clone, C: Copy> IntoIterator for &'a AllPaths<T, A, C> {
    type Item = Path<T, A, C>;
    type IntoIter = Paths<'a, T, A, C>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// The lazy iterator over an [`AllPaths`].
#[derive(Clone, Debug)]
#[must_use = "iterators do nothing unless consumed"]
pub struct Paths<'a, T, A, C = usize> {
    all: &'a AllPaths<T, A, C>,
    starts: Range<usize>,
    /// Each node on the current path, with its untried moves. The one before those is being tried.
    path: Vec<(Node, Range<usize>)>,
    on_path: Vec<bool>,
}

impl<T: Clone, A: Clone, C: Copy> Iterator for Paths<'_, T, A, C> {
    type Item = Path<T, A, C>;

    fn next(&mut self) -> Option<Self::Item> {
        let Self { all, starts, path, on_path } = self;
        loop {
            let node = match path.last_mut().map(|(node, untried)| (*node, untried.next())) {
                None => starts.next()? as Node,
                Some((_, Some(index))) => all.moves[index].to,
                Some((node, None)) => {
                    on_path[node as usize] = false;
                    path.pop();
                    continue;
                }
            };
            if core::mem::replace(&mut on_path[node as usize], true) {
                continue;
            }
            path.push((node, all.moves_from(node)));
            if all.is_goal[node as usize] {
                let states = path.iter().map(|(node, _)| all.states[*node as usize].clone());
                let taken = path[..path.len() - 1].iter().map(|(_, untried)| untried.start - 1);
                let actions = taken.map(|index| all.moves[index].action.clone());
                return Some(Path::new(states.collect(), actions.collect(), all.cost));
            }
        }
    }
}

impl<T: Clone, A: Clone, C: Copy> FusedIterator for Paths<'_, T, A, C> {}
