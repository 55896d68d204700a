//! Every best path at once.

use alloc::vec;
use alloc::vec::Vec;
use core::hash::Hash;
use core::iter::FusedIterator;
use core::mem::replace;
use core::ops::Range;

use super::Path;
use crate::error::{Error, Result};
use crate::store::{Account, FREE_BIT, List, Node, Tree, owned_bytes};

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
    exits: Vec<Exits>,
    /// Those that leave one state are side by side.
    moves: Vec<Move<A>>,
    cost: C,
    count: Option<u128>,
}

/// A move that reached its target at the least cost so far.
#[derive(Clone, Debug)]
pub(crate) struct Move<A> {
    from: Node,
    to: Node,
    action: A,
}

/// Set in the `from` of a move that was cheaper than all before it to its target.
const CHEAPER: Node = FREE_BIT;

impl<A> Move<A> {
    #[inline(always)]
    pub(crate) fn new((from, to): (Node, Node), action: A, is_tie: bool) -> Self {
        Self { from: if is_tie { from } else { from | CHEAPER }, to, action }
    }
}

/// The ways on from a state.
#[derive(Clone, Copy, Debug)]
struct Exits {
    first_move: u32,
    is_goal: bool,
}

/// No move, or no node.
const NONE: u32 = u32::MAX;

/// Marks a move that lies on a best path.
const USEFUL: u32 = NONE - 1;

impl<T: Clone + Hash, A, C> AllPaths<T, A, C> {
    /// Keeps the states of `tree` and the `moves` that lead to `goals`, in linear time. The moves
    /// must be in the order in which they were tried.
    pub(crate) fn new(
        tree: &Tree<T, A, C>,
        mut moves: List<Move<A>>,
        (goals, cost): (&[Node], C),
        account: &mut (impl Account + ?Sized),
    ) -> Result<Self> {
        if moves.len() >= USEFUL as usize {
            return Err(Error::too_many_states());
        }
        // The passes below share these words, since a small search would spend its time allocating.
        let len = tree.nodes.len();
        let mut words = List::filled(NONE, 3 * len + moves.len(), account)?;
        let (numbers, spare) = words.split_at_mut(len);
        let (spare, earlier) = spare.split_at_mut(2 * len);
        let useful = mark_ancestors(goals, &moves, [numbers, spare, earlier], account)?;

        let mut states = List::with_capacity(useful, account.budget())?;
        for (step, (number, record)) in numbers.iter_mut().zip(tree.nodes.records()).enumerate() {
            account.pace(step)?;
            if *number != NONE {
                *number = states.len() as Node;
                states.push_owning(record.item.clone(), owned_bytes)?;
            }
        }
        let mut exits = List::filled(Exits { first_move: NONE, is_goal: false }, useful, account)?;
        goals.iter().for_each(|&goal| exits[numbers[goal as usize] as usize].is_goal = true);
        let mut kept = 0;
        for (index, &mark) in earlier.iter().enumerate() {
            account.pace(index)?;
            if mark == USEFUL {
                let it = &mut moves[index];
                (it.from, it.to) =
                    (numbers[(it.from & !CHEAPER) as usize], numbers[it.to as usize]);
                let first = &mut exits[it.from as usize].first_move;
                *first = (*first).min(kept as u32);
                moves.swap(index, kept);
                kept += 1;
            }
        }
        moves.truncate(kept);

        let starts = numbers[..tree.roots].iter().filter(|&&number| number != NONE).count();
        let count = count_paths((&moves, &exits), starts, &mut words, account)?;
        let (states, exits, moves) = (states.into_vec(), exits.into_vec(), moves.into_vec());
        Ok(Self { states, starts, exits, moves, cost, count })
    }
}

/// Changes from [`NONE`] the mark of each node from which the best `moves` lead to a goal, and counts them.
/// `spare` holds [`NONE`] twice for each node. `earlier` has a word for each move, which may become [`USEFUL`].
fn mark_ancestors<A>(
    goals: &[Node],
    moves: &[Move<A>],
    [marks, spare, earlier]: [&mut [u32]; 3],
    account: &mut (impl Account + ?Sized),
) -> Result<usize> {
    // The best moves into each node, as a linked list.
    let (queue, last_in) = spare.split_at_mut(marks.len());
    for (index, (it, earlier)) in moves.iter().zip(&mut *earlier).enumerate() {
        account.pace(index)?;
        let last = replace(&mut last_in[it.to as usize], index as u32);
        *earlier = if it.from & CHEAPER == 0 { last } else { NONE };
    }
    // Breadth first, which keeps to the order of the lists and so to the cache.
    let (mut marked, mut done) = (0, 0);
    let mut mark = |node: Node, queue: &mut [Node]| {
        if replace(&mut marks[node as usize], 0) == NONE {
            queue[marked] = node;
            marked += 1;
        }
    };
    goals.iter().for_each(|&goal| mark(goal, queue));
    while let Some(&node) = queue.get(done).filter(|&&node| node != NONE) {
        account.pace(done)?;
        let mut index = last_in[node as usize] as usize;
        while let Some(it) = moves.get(index) {
            mark(it.from & !CHEAPER, queue);
            index = replace(&mut earlier[index], USEFUL) as usize;
        }
        done += 1;
    }
    Ok(done)
}

/// Adds up the ways into each state in topological order (Kahn's algorithm), which a cycle keeps from
/// finishing. `spare` has two words for each state.
fn count_paths<A>(
    (moves, exits): (&[Move<A>], &[Exits]),
    starts: usize,
    spare: &mut [u32],
    account: &mut (impl Account + ?Sized),
) -> Result<Option<u128>> {
    let (unseen, ready) = spare.split_at_mut(exits.len());
    unseen.fill(0);
    for (step, it) in moves.iter().enumerate() {
        account.pace(step)?;
        unseen[it.to as usize] += 1;
    }
    let mut ways = List::with_capacity(exits.len(), account.budget())?;
    ways.resize(starts, 1_u128);
    let (mut total, mut done, mut readied) = (0_u128, 0, 0);
    for start in (0..starts).filter(|&start| unseen[start] == 0) {
        (ready[readied], readied) = (start as Node, readied + 1);
    }
    while let Some(&node) = ready[..readied].get(done) {
        account.pace(done)?;
        let (here, Exits { first_move, is_goal }) = (ways[node as usize], exits[node as usize]);
        let Some(sum) = total.checked_add(if is_goal { here } else { 0 }) else { return Ok(None) };
        (total, done) = (sum, done + 1);
        for it in moves.iter().skip(first_move as usize).take_while(|it| it.from == node) {
            let (to, len) = (it.to as usize, ways.len());
            // Filled only as far as needed, since in a large graph the count soon overflows.
            ways.resize(len.max(to + 1), 0);
            let Some(sum) = ways[to].checked_add(here) else { return Ok(None) };
            (ways[to], unseen[to]) = (sum, unseen[to] - 1);
            if unseen[to] == 0 {
                (ready[readied], readied) = (it.to, readied + 1);
            }
        }
    }
    Ok((done == exits.len()).then_some(total))
}

impl<T, A, C> AllPaths<T, A, C> {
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
        let (path, dead_ends) = (Vec::with_capacity(16), Vec::new());
        let blocked =
            if self.count.is_some() { Vec::new() } else { vec![false; self.states.len()] };
        Paths { all: self, starts: 0..self.starts, path, blocked, dead_ends }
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
    /// Whether each node is on the path or a dead end. It is empty if the paths have a count, and so no cycle.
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
            if let Some(it) = self.all.moves.get(fork.untried).filter(|it| it.from == fork.node) {
                fork.untried += 1;
                return Some(it.to);
            }
            if !self.blocked.is_empty() {
                self.dead_ends.push(fork.node);
                if fork.succeeded {
                    let freed = self.dead_ends.drain(fork.dead_ends..);
                    freed.for_each(|node| self.blocked[node as usize] = false);
                }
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
            if self.blocked.get_mut(node as usize).is_some_and(|blocked| replace(blocked, true)) {
                continue;
            }
            let (untried, dead_ends) =
                (all.exits[node as usize].first_move as usize, self.dead_ends.len());
            self.path.push(Fork { node, untried, succeeded: false, dead_ends });
            if all.exits[node as usize].is_goal {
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
