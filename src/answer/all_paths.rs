//! Every best path at once.

use alloc::vec;
use alloc::vec::Vec;
use core::hash::Hash;
use core::iter::FusedIterator;
use core::mem::{replace, take};
use core::ops::Range;

use super::Path;
use crate::error::{Error, Result};
use crate::store::{
    Account, Budget, FREE_BIT, List, Node, Scale, Tree, guessed_bytes, lengthen, push_in_room,
};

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

#[derive(Clone, Debug)]
struct Move<A> {
    from: Node,
    to: Node,
    action: A,
}

/// The ways on from a state.
#[derive(Clone, Copy, Debug)]
struct Exits {
    first_move: u32,
    is_goal: bool,
}

/// No move, or no node.
const NONE: u32 = u32::MAX;

/// In a log, it is set in the `from` of a move that was cheaper than all before it to its target.
const CHEAPER: Node = FREE_BIT;

/// Later the same bit marks a move that lies on a best path.
const USEFUL: Node = FREE_BIT;

/// What a search notes, so that an [`AllPaths`] can be made of it.
pub(crate) struct MoveLog<A> {
    /// Those that reached their targets at the least cost so far, in the order in which they were tried. Its charge
    /// pays for all else too.
    moves: List<Move<A>>,
    pub(crate) goals: Vec<Node>,
}

/// What is known of a node while the answer is made.
#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
struct WayCount {
    /// The paths to it from a start that have been counted so far.
    ways: u128,
    /// The next best move into it to count, or [`COUNTED`]. Until a move is counted, its `to` holds the one after that.
    move_in: u32,
    /// [`USELESS`] or [`UNCOUNTED`], or the node to go to after this one. In the end it is the number of its state.
    link: Node,
}

const COUNTED: u32 = NONE - 1;

/// The node lies on no best path, as far as is known.
const USELESS: Node = NONE - 1;

/// The node lies on a best path, and counting has not come to it.
const UNCOUNTED: Node = NONE - 2;

impl<A> MoveLog<A> {
    pub(crate) fn new(budget: &Budget) -> Self {
        Self { moves: List::new(budget), goals: Vec::new() }
    }

    #[inline(always)]
    pub(crate) fn add_move(&mut self, from: Node, to: Node, action: A, is_tie: bool) -> Result<()> {
        let from = if is_tie { from } else { from | CHEAPER };
        self.moves.push_owning(Move { from, to, action }, |_| guessed_bytes::<A>())
    }

    pub(crate) fn add_goal(&mut self, goal: Node) -> Result<()> {
        self.moves.charge().reserve(&mut self.goals, 1).map(|()| self.goals.push(goal))
    }

    /// Keeps the states of `tree` and the moves that lead to the goals, in linear time.
    pub(crate) fn finish<T: Clone + Hash, C>(
        mut self,
        tree: &Tree<T, A, C>,
        cost: C,
        account: &mut (impl Account + ?Sized),
    ) -> Result<AllPaths<T, A, C>> {
        let (mut moves, records) = (take(&mut *self.moves), tree.nodes.records());
        if moves.len() >= COUNTED as usize {
            return Err(Error::too_many_states());
        }
        let charge = self.moves.charge();
        let mut marks = charge.vec(records.len())?;
        let unmarked = WayCount { ways: 0, move_in: NONE, link: USELESS };
        lengthen(&mut marks, records.len(), unmarked, account)?;
        for (index, it) in moves.iter_mut().enumerate() {
            account.pace(index)?;
            let earlier = replace(&mut marks[it.to as usize].move_in, index as u32);
            (it.from, it.to) =
                (it.from & !CHEAPER, if it.from & CHEAPER == 0 { earlier } else { NONE });
        }
        let useful = mark_ancestors(&self.goals, &moves, &mut marks, account)?;
        let is_finite = count_ways(tree.roots, &mut moves, &mut marks, account)?;
        let mut count = is_finite.then_some(0_u128);

        let (mut states, mut exits, mut starts) = (charge.vec(useful)?, charge.vec(useful)?, 0);
        let mut scale = Scale::default();
        for (node, (mark, record)) in marks.iter_mut().zip(records).enumerate() {
            account.pace(node)?;
            if mark.link != USELESS {
                (mark.link, starts) =
                    (states.len() as Node, starts + usize::from(node < tree.roots));
                scale.add(&record.item, charge)?;
                push_in_room(&mut states, record.item.clone());
                push_in_room(&mut exits, Exits { first_move: NONE, is_goal: false });
            }
        }
        let number = |node: Node| marks[node as usize].link;
        for (step, &goal) in self.goals.iter().enumerate() {
            account.pace(step)?;
            // A goal that became cheaper after its expansion is listed twice.
            if !replace(&mut exits[number(goal) as usize].is_goal, true) {
                count = count.and_then(|count| count.checked_add(marks[goal as usize].ways));
            }
        }
        let mut kept = 0;
        for index in 0..moves.len() {
            account.pace(index)?;
            let it = &mut moves[index];
            if it.from & USEFUL != 0 {
                (it.from, it.to) = (number(it.from & !USEFUL), number(it.to));
                let first = &mut exits[it.from as usize].first_move;
                *first = (*first).min(kept as u32);
                moves.swap(index, kept);
                kept += 1;
            }
        }
        moves.truncate(kept);
        Ok(AllPaths { states, starts, exits, moves, cost, count })
    }
}

/// Marks each node from which the best moves lead to a goal as [`UNCOUNTED`], and counts them. It goes breadth first,
/// which keeps to the order of the lists and so to the cache.
fn mark_ancestors<A>(
    goals: &[Node],
    moves: &[Move<A>],
    marks: &mut [WayCount],
    account: &mut (impl Account + ?Sized),
) -> Result<usize> {
    let queue = |node: Node, marks: &mut [WayCount], layer: &mut Node| {
        if marks[node as usize].link == USELESS {
            marks[node as usize].link = replace(layer, node);
        }
    };
    let (mut next_layer, mut marked) = (NONE, 0);
    goals.iter().for_each(|&goal| queue(goal, marks, &mut next_layer));
    let mut node = replace(&mut next_layer, NONE);
    while let Some(mark) = marks.get_mut(node as usize) {
        account.pace(marked)?;
        let (mut index, after) = (mark.move_in, replace(&mut mark.link, UNCOUNTED));
        while let Some(it) = moves.get(index as usize) {
            queue(it.from, marks, &mut next_layer);
            index = it.to;
        }
        node = if after == NONE { replace(&mut next_layer, NONE) } else { after };
        marked += 1;
    }
    Ok(marked)
}

/// Adds up the ways to each marked node, and marks the moves into it as [`USEFUL`]. It goes depth first to any parent
/// that has no count yet, which few lack. It tells whether it met no cycle and no overflow.
fn count_ways<A>(
    roots: usize,
    moves: &mut [Move<A>],
    marks: &mut [WayCount],
    account: &mut (impl Account + ?Sized),
) -> Result<bool> {
    let (mut is_finite, mut steps) = (true, 0);
    for first in 0..marks.len() as Node {
        // The count is at `node`, and has just followed a move from `parent` or come back from it.
        let (mut node, mut parent) = (NONE, first);
        loop {
            steps += 1;
            account.pace(steps)?;
            let WayCount { ways, move_in, link } = marks[parent as usize];
            let mark = if link == UNCOUNTED {
                let mark = &mut marks[parent as usize];
                (mark.ways, mark.link, node) = (((parent as usize) < roots).into(), node, parent);
                mark
            } else {
                let Some(mark) = marks.get_mut(node as usize) else { break };
                let (sum, overflows) = ways.overflowing_add(mark.ways);
                (mark.ways, is_finite) = (sum, is_finite && !overflows && move_in == COUNTED);
                mark
            };
            if let Some(it) = moves.get_mut(mark.move_in as usize) {
                (parent, mark.move_in) = (it.from, replace(&mut it.to, node));
                it.from |= USEFUL;
            } else {
                (parent, node, mark.move_in) = (node, mark.link, COUNTED);
            }
        }
    }
    Ok(is_finite)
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
    /// Like any clone, a path aborts the process if there is no memory for it. To return the paths from a function, use
    /// `into_iter`, which owns them.
    pub fn iter(&self) -> Paths<'_, T, A, C> {
        Paths { all: self, cursor: self.cursor() }
    }

    fn cursor(&self) -> PathCursor {
        let (path, dead_ends) = (Vec::with_capacity(16), Vec::new());
        let blocked =
            if self.count.is_some() { Vec::new() } else { vec![false; self.states.len()] };
        PathCursor { starts: 0..self.starts, path, blocked, dead_ends }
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
    cursor: PathCursor,
}

impl<T: Clone, A: Clone, C: Copy> IntoIterator for AllPaths<T, A, C> {
    type Item = Path<T, A, C>;
    type IntoIter = IntoPaths<T, A, C>;

    fn into_iter(self) -> Self::IntoIter {
        IntoPaths { cursor: self.cursor(), all: self }
    }
}

/// As [`Paths`], but it owns its [`AllPaths`].
///
/// ```
/// use state_space_search::{Bfs, Path, Result, from_fn};
///
/// fn climbs(top: u32) -> Result<impl Iterator<Item = Path<u32, ()>>> {
///     let stairs = from_fn(0, |&n| [n + 1, n + 2]);
///     Ok(Bfs::new(&stairs).all_paths(|&n| n == top)?.into_iter().flatten())
/// }
///
/// assert_eq!(climbs(5)?.count(), 3);
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "iterators do nothing unless consumed"]
pub struct IntoPaths<T, A, C = usize> {
    all: AllPaths<T, A, C>,
    cursor: PathCursor,
}

/// How far an iterator has got.
#[derive(Clone, Debug)]
struct PathCursor {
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

impl PathCursor {
    /// The next node to try, after backing out of those that have no more moves.
    fn candidate<A>(&mut self, moves: &[Move<A>]) -> Option<Node> {
        while let Some(fork) = self.path.last_mut() {
            if let Some(it) = moves.get(fork.untried).filter(|it| it.from == fork.node) {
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

    fn next<T: Clone, A: Clone, C: Copy>(
        &mut self,
        all: &AllPaths<T, A, C>,
    ) -> Option<Path<T, A, C>> {
        loop {
            let node = self.candidate(&all.moves)?;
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

impl<T: Clone, A: Clone, C: Copy> Iterator for Paths<'_, T, A, C> {
    type Item = Path<T, A, C>;

    fn next(&mut self) -> Option<Self::Item> {
        self.cursor.next(self.all)
    }
}

impl<T: Clone, A: Clone, C: Copy> Iterator for IntoPaths<T, A, C> {
    type Item = Path<T, A, C>;

    fn next(&mut self) -> Option<Self::Item> {
        self.cursor.next(&self.all)
    }
}

impl<T: Clone, A: Clone, C: Copy> FusedIterator for Paths<'_, T, A, C> {}
impl<T: Clone, A: Clone, C: Copy> FusedIterator for IntoPaths<T, A, C> {}
