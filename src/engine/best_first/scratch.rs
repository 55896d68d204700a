//! The memory of a best-first search, and the two ways to find a state in it.

use alloc::vec::Vec;
use core::fmt;
use core::hash::Hash;
use core::mem::take;

use super::queue::Queue;
use crate::cost::Cost;
use crate::error::{Error, Result};
use crate::space::{Rank, StateSpace, contract};
use crate::store::Node;
use crate::store::Tree;
use crate::store::{Budget, bytes_of, system};

/// Memory that [`Dijkstra`](crate::Dijkstra) and [`AStar`](crate::AStar) can reuse from one query to
/// the next, even on another space with the same types.
///
/// Once it is warm a query allocates nothing but its path (with up to four starts, and states that
/// own no heap memory), and getting it ready costs only what the last query touched. Under a
/// memory limit, a query starts from nothing if the scratch holds more than a quarter of that limit
/// beside its array of ranks, so that what others left cannot make it fail.
///
/// ```
/// use state_space_search::{AStar, Scratch, from_fn};
///
/// let ring = from_fn(0_u64, |&n| [(n + 1) % 100, (n + 99) % 100]).ranked(100, |&n| n);
/// let mut scratch = Scratch::new();
/// for (from, to) in [(3, 10), (95, 2), (50, 43)] {
///     let estimate = |&n: &u64| n.abs_diff(to).min(100 - n.abs_diff(to)) as usize;
///     let mut astar = AStar::new(&ring, estimate).dense().scratch(&mut scratch).starts([from]);
///     assert_eq!(astar.find(|&n| n == to)?.unwrap().cost(), 7);
/// }
/// # Ok::<(), state_space_search::Error>(())
/// ```
pub struct Scratch<T, A, C> {
    pub(super) tree: Tree<T, A, C>,
    pub(super) queue: Queue<C>,
    /// States whose cost overflowed, perhaps to be reached another way.
    pub(super) lost: Vec<T>,
    /// The lowest estimate so far, with the cost and the node that have it.
    pub(super) closest: Option<(C, C, Node)>,
    /// For each rank, `base` plus its node. Raising `base` clears them all at once.
    nodes: Vec<u32>,
    base: u32,
}

impl<T, A, C: Cost> Scratch<T, A, C> {
    /// Empty memory, which grows as queries need.
    #[inline]
    pub fn new() -> Self {
        Self {
            tree: Tree::default(),
            queue: Queue::default(),
            lost: Vec::new(),
            closest: None,
            nodes: Vec::new(),
            base: 1,
        }
    }

    /// The bytes held, not counting heap memory inside states.
    pub fn memory_bytes(&self) -> usize {
        let lists = bytes_of(&self.lost) + bytes_of(&self.nodes);
        self.tree.bytes() + self.queue.bytes() + lists
    }
}

impl<T: Clone + Eq + Hash, A: Clone, C: Cost> Scratch<T, A, C> {
    /// Gets ready for a query that needs an array of `ranks` entries.
    #[inline]
    pub(super) fn reset(&mut self, ranks: usize, budget: &mut Budget) -> Result<()> {
        // Under a limit, what earlier queries left must not make this one fail.
        if self.memory_bytes()
            > budget.room() / 4 + ranks.saturating_mul(4).min(budget.room() / 4 * 3)
        {
            *self = Self::new();
        }
        budget.claim(self.memory_bytes())?;
        self.retire_nodes();
        self.tree.clear();
        self.queue.clear();
        self.lost.clear();
        self.closest = None;
        if ranks > self.nodes.len()
            || (self.base as usize).saturating_add(ranks) > u32::MAX as usize
        {
            budget.free(take(&mut self.nodes));
            self.nodes = budget.replace(0, ranks.saturating_mul(4), || system::zeroed(ranks))?;
            self.base = 1;
        }
        Ok(())
    }

    fn retire_nodes(&mut self) {
        self.base = self.base.saturating_add(self.tree.len() as u32);
    }

    pub(super) fn take_tree(&mut self) -> Tree<T, A, C> {
        self.retire_nodes();
        take(&mut self.tree)
    }
}

/// A scratch holds no answers, so its clone starts empty.
impl<T, A, C: Cost> Clone for Scratch<T, A, C> {
    fn clone(&self) -> Self {
        Self::new()
    }
}

impl<T, A, C: Cost> Default for Scratch<T, A, C> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T, A, C: Cost> fmt::Debug for Scratch<T, A, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scratch")
            .field("memory_bytes", &self.memory_bytes())
            .finish_non_exhaustive()
    }
}

/// Marks a best-first engine that finds its states by hashing, as it does by default.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Sparse;

/// Marks a best-first engine that finds its states by rank, after `dense()`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Dense;

/// How a best-first engine finds its states: [`Sparse`], or [`Dense`] for a [`Rank`] space. The
/// trait is sealed.
pub trait Lookup<S: StateSpace>: Index<S> {}

impl<S: StateSpace> Lookup<S> for Sparse {}
impl<S: Rank> Lookup<S> for Dense {}

pub trait Index<S: StateSpace> {
    const HASHES: bool;

    fn ranks(space: &S) -> Result<usize>;

    /// The node of `state`, or else its hash or rank.
    fn find<C: Cost>(
        scratch: &Scratch<S::State, S::Action, C>,
        space: &S,
        ranks: usize,
        state: &S::State,
    ) -> Result<Result<Node, u64>>;

    /// Notes the node of a state that has just been added.
    fn note<C>(_scratch: &mut Scratch<S::State, S::Action, C>, _place: u64, _node: Node) {}
}

impl<S: StateSpace> Index<S> for Sparse {
    const HASHES: bool = true;

    fn ranks(_: &S) -> Result<usize> {
        Ok(0)
    }

    #[inline(always)]
    fn find<C: Cost>(
        scratch: &Scratch<S::State, S::Action, C>,
        _: &S,
        _: usize,
        state: &S::State,
    ) -> Result<Result<Node, u64>> {
        Ok(scratch.tree.find(state).map_err(|_| 0))
    }
}

impl<S: Rank> Index<S> for Dense {
    const HASHES: bool = false;

    fn ranks(space: &S) -> Result<usize> {
        contract::rank_count(space)
    }

    #[inline(always)]
    fn find<C: Cost>(
        scratch: &Scratch<S::State, S::Action, C>,
        space: &S,
        ranks: usize,
        state: &S::State,
    ) -> Result<Result<Node, u64>> {
        let rank = contract::rank(space, state, ranks)?;
        match scratch.nodes[rank].checked_sub(scratch.base) {
            None => Ok(Err(rank as u64)),
            Some(node) if scratch.tree.at(node).state == *state => Ok(Ok(node)),
            Some(_) => Err(shared_rank(rank)),
        }
    }

    #[inline(always)]
    fn note<C>(scratch: &mut Scratch<S::State, S::Action, C>, rank: u64, node: Node) {
        scratch.nodes[rank as usize] = scratch.base + node;
    }
}

#[cold]
fn shared_rank(rank: usize) -> Error {
    Error::broken(format_args!("two states have rank {rank}; `check::rank` names them"))
}

#[cfg(test)]
mod tests {
    use crate::{Dijkstra, Scratch, from_fn};

    #[test]
    fn the_base_starts_again_before_it_wraps() {
        let ring = from_fn(0_u64, |&n| [(n + 1) % 10]).ranked(10, |&n| n);
        let mut scratch = Scratch::new();
        for query in 0..8 {
            let path = Dijkstra::new(&ring).dense().scratch(&mut scratch).find(|&n| n == 9);
            assert_eq!(path.unwrap().unwrap().cost(), 9);
            if query == 0 {
                scratch.base = u32::MAX - 35;
            }
        }
        assert!(scratch.base < 100);
    }
}
