//! Every best path at once.

use alloc::vec::Vec;
use core::iter::FusedIterator;
use core::mem::replace;
use core::ops::Range;

use super::Path;
use crate::error::{Error, Result};
use crate::store::{Account, Node, Tree};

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
    /// Those that leave one state are side by side, from its entry in `first_move` on.
    moves: Vec<Move<A>>,
    first_move: Vec<u32>,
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

/// No move, or no node.
const NONE: u32 = u32::MAX;

impl<T: Clone, A, C> AllPaths<T, A, C> {
    /// Keeps the states of `tree` and the `moves` that lead to `goals`, in linear time. The moves
    /// that leave one state must be side by side.
    pub(crate) fn new<B>(
        tree: &Tree<T, B, C>,
        mut moves: Vec<Move<A>>,
        (goals, cost): (&[Node], C),
        account: &mut (impl Account + ?Sized),
    ) -> Result<Self> {
        let mut numbers = mark_ancestors(goals, tree.len(), &moves, account)?;
        let mut states = Vec::new();
        let useful = numbers.iter().filter(|&&mark| mark != NONE).count();
        account.budget().reserve_exact(&mut states, useful)?;
        for (step, (number, record)) in numbers.iter_mut().zip(tree.records()).enumerate() {
            account.pace(step)?;
            if *number != NONE {
                *number = states.len() as Node;
                account.budget().note_kept::<T>()?;
                states.push(record.state.clone());
            }
        }

        let (mut first_move, mut kept) = (account.budget().filled(NONE, useful)?, 0);
        for index in 0..moves.len() {
            account.pace(index)?;
            let it = &mut moves[index];
            (it.from, it.to) = (numbers[it.from as usize], numbers[it.to as usize]);
            if it.to != NONE {
                let first = &mut first_move[it.from as usize];
                *first = (*first).min(kept as u32);
                moves.swap(index, kept);
                kept += 1;
            }
        }
        moves.truncate(kept);

        let mut is_goal = account.budget().filled(false, useful)?;
        goals.iter().for_each(|&goal| is_goal[numbers[goal as usize] as usize] = true);
        let starts = numbers[..tree.roots()].iter().filter(|&&number| number != NONE).count();
        account.budget().free(numbers);
        let mut all = Self { states, starts, is_goal, moves, first_move, cost, count: None };
        all.count = all.count_paths(account)?;
        Ok(all)
    }
}

/// For each of `len` nodes, [`NONE`] unless `moves` lead from it to a goal.
fn mark_ancestors<A>(
    goals: &[Node],
    len: usize,
    moves: &[Move<A>],
    account: &mut (impl Account + ?Sized),
) -> Result<Vec<u32>> {
    if moves.len() >= NONE as usize {
        return Err(Error::too_many_states());
    }
    // The moves into each node, as a linked list.
    let (mut last_in, mut earlier) = (account.budget().filled(NONE, len)?, Vec::new());
    account.budget().reserve_exact(&mut earlier, moves.len())?;
    for (index, it) in moves.iter().enumerate() {
        account.pace(index)?;
        earlier.push(replace(&mut last_in[it.to as usize], index as u32));
    }
    // Breadth first, which keeps to the order of the lists and so to the cache.
    let (mut marks, mut queue) = (account.budget().filled(NONE, len)?, Vec::new());
    account.budget().reserve_exact(&mut queue, len)?;
    let mut mark = |node: Node, queue: &mut Vec<Node>| {
        if replace(&mut marks[node as usize], 0) == NONE {
            queue.push(node);
        }
    };
    goals.iter().for_each(|&goal| mark(goal, &mut queue));
    let mut done = 0;
    while let Some(&node) = queue.get(done) {
        account.pace(done)?;
        let mut index = last_in[node as usize] as usize;
        while let Some(it) = moves.get(index) {
            mark(it.from, &mut queue);
            index = earlier[index] as usize;
        }
        done += 1;
    }
    [last_in, earlier, queue].into_iter().for_each(|list| account.budget().free(list));
    Ok(marks)
}

impl<T, A, C> AllPaths<T, A, C> {
    /// The move at `index`, if it leaves `node`.
    #[inline]
    fn move_from(&self, node: Node, index: usize) -> Option<&Move<A>> {
        self.moves.get(index).filter(|it| it.from == node)
    }

    /// Adds up the ways into each state in topological order (Kahn's algorithm), which a cycle keeps
    /// from finishing.
    fn count_paths(&self, account: &mut (impl Account + ?Sized)) -> Result<Option<u128>> {
        let len = self.states.len();
        let mut unseen = account.budget().filled(0_u32, len)?;
        for (step, it) in self.moves.iter().enumerate() {
            account.pace(step)?;
            unseen[it.to as usize] += 1;
        }
        let (mut ways, mut ready) = (Vec::new(), Vec::new());
        account.budget().reserve_exact(&mut ways, len)?;
        account.budget().reserve_exact(&mut ready, len)?;
        ways.resize(self.starts, 1_u128);
        ready.extend((0..self.starts as Node).filter(|&start| unseen[start as usize] == 0));

        let (mut total, mut done) = (0_u128, 0);
        while let Some(&node) = ready.get(done) {
            account.pace(done)?;
            let (here, mut index) = (ways[node as usize], self.first_move[node as usize] as usize);
            let ending = if self.is_goal[node as usize] { here } else { 0 };
            let Some(sum) = total.checked_add(ending) else { return Ok(None) };
            (total, done) = (sum, done + 1);
            while let Some(it) = self.move_from(node, index) {
                let to = it.to as usize;
                // Filled only as far as needed, since in a large graph the count soon overflows.
                ways.resize(ways.len().max(to + 1), 0);
                let Some(sum) = ways[to].checked_add(here) else { return Ok(None) };
                (ways[to], index) = (sum, index + 1);
                unseen[to] -= 1;
                ready.extend((unseen[to] == 0).then_some(it.to));
            }
        }
        Ok((done == len).then_some(total))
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

    /// The paths that visit no state twice, made one at a time. Each takes time in proportion to its
    /// length, or where free moves form cycles, at most its length times the number of moves.
    ///
    /// Like any clone, a path aborts the process if there is no memory for it.
    pub fn iter(&self) -> Paths<'_, T, A, C> {
        let blocked = alloc::vec![false; self.states.len()];
        Paths {
            all: self,
            starts: 0..self.starts,
            path: Vec::new(),
            blocked,
            dead_ends: Vec::new(),
        }
    }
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
    path: Vec<Fork>,
    /// Whether each node is on the path or a dead end.
    blocked: Vec<bool>,
    /// Nodes from which every way to a goal crosses the path. They stay blocked until the part of the
    /// path that was there when they failed is shortened, as in Johnson's algorithm for cycles.
    dead_ends: Vec<Node>,
}

/// A node on the current path.
#[derive(Clone, Debug)]
struct Fork {
    node: Node,
    /// The move to try next. The one before it is being tried.
    untried: usize,
    /// Whether a path through it has been found.
    succeeded: bool,
    /// How many dead ends were known before it was entered.
    dead_ends: usize,
}

impl<T, A, C> Paths<'_, T, A, C> {
    /// The next node to try, after backing out of those that have no more moves.
    fn candidate(&mut self) -> Option<Node> {
        while let Some(fork) = self.path.last_mut() {
            if let Some(it) = self.all.move_from(fork.node, fork.untried) {
                fork.untried += 1;
                return Some(it.to);
            }
            self.dead_ends.push(fork.node);
            if fork.succeeded {
                let freed = self.dead_ends.drain(fork.dead_ends..);
                freed.for_each(|node| self.blocked[node as usize] = false);
            }
            self.path.pop();
        }
        self.starts.next().map(|start| start as Node)
    }
}

impl<T: Clone, A: Clone, C: Copy> Iterator for Paths<'_, T, A, C> {
    type Item = Path<T, A, C>;

    fn next(&mut self) -> Option<Self::Item> {
        let all = self.all;
        loop {
            let node = self.candidate()?;
            if replace(&mut self.blocked[node as usize], true) {
                continue;
            }
            let (untried, dead_ends) =
                (all.first_move[node as usize] as usize, self.dead_ends.len());
            self.path.push(Fork { node, untried, succeeded: false, dead_ends });
            if all.is_goal[node as usize] {
                self.path.iter_mut().for_each(|fork| fork.succeeded = true);
                let states = self.path.iter().map(|fork| all.states[fork.node as usize].clone());
                let taken = self.path[..self.path.len() - 1].iter().map(|fork| fork.untried - 1);
                let actions = taken.map(|index| all.moves[index].action.clone());
                return Some(Path::new(states.collect(), actions.collect(), all.cost));
            }
        }
    }
}

impl<T: Clone, A: Clone, C: Copy> FusedIterator for Paths<'_, T, A, C> {}
