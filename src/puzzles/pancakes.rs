//! Sorting a stack by flipping its top.

use alloc::vec::Vec;
use core::fmt;

use super::permutation::{self, item, mask};
use super::{foreign_state, require};
use crate::{IdaStar, Pack, Path, Rank, Result, StateSpace, Undirected, Unrank};

/// A stack of pancakes of different sizes, sorted at first. A move turns over the top two or more.
///
/// ```
/// use state_space_search::{Bfs, puzzles::Pancakes};
///
/// let pancakes = Pancakes::new(5)?;
/// assert_eq!(Bfs::new(&pancakes).census()?.layers(), [1, 4, 12, 35, 48, 20]);
/// assert_eq!(pancakes.solve(pancakes.stack(&[3, 1, 2, 5, 4])?)?.len(), 4);
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pancakes {
    count: u32,
}

/// An order of [`Pancakes`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Stack(u64);

/// A move of [`Pancakes`]: how many are turned over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Flip(pub u8);

impl Pancakes {
    /// A stack of `count` pancakes, from 1 to 16.
    pub fn new(count: u32) -> Result<Self> {
        require("the number of pancakes", count, 1..=16)?;
        Ok(Self { count })
    }

    /// The stack with the smallest on top and the largest at the bottom.
    #[inline]
    pub fn sorted(&self) -> Stack {
        Stack(permutation::identity(self.count))
    }

    /// The stack with these sizes, top first. They must be the numbers from 1 up, in any order.
    pub fn stack(&self, sizes: &[u8]) -> Result<Stack> {
        permutation::parse("pancake", sizes, self.count, 1).map(Stack)
    }

    /// The gap heuristic (Helmert, 2010): the neighbours, the plate included, that are not next to
    /// one another in size. A flip closes at most one gap, so it is consistent.
    #[inline]
    pub fn gaps(&self, stack: &Stack) -> u32 {
        let size = |index| if index < self.count { item(stack.0, index) } else { self.count };
        (0..self.count).map(|index| u32::from(size(index).abs_diff(size(index + 1)) != 1)).sum()
    }

    /// A shortest way to sort `stack`.
    #[inline]
    pub fn solve(&self, stack: Stack) -> Result<Path<Stack, Flip, u32>> {
        if stack.sizes().len() != self.count as usize {
            return Err(foreign_state());
        }
        let mut search = IdaStar::new(self, |stack| self.gaps(stack)).starts([stack]);
        search.find(|&stack| stack == self.sorted())?.ok_or_else(foreign_state)
    }
}

impl Stack {
    /// The sizes from 1 up, top first.
    pub fn sizes(self) -> Vec<u8> {
        permutation::values(self.0, 1)
    }
}

impl StateSpace for Pancakes {
    type State = Stack;
    type Action = Flip;

    fn starts(&self) -> impl IntoIterator<Item = Stack> {
        [self.sorted()]
    }

    #[inline]
    fn successors(&self, &Stack(stack): &Stack, mut emit: impl FnMut(Flip, Stack)) {
        // Each flip turns over one more pancake than the last.
        let (mut flipped, mut below, mut top) = (stack & 15, stack >> 4, mask(1));
        for count in 2..self.count + 1 {
            flipped = flipped << 4 | below & 15;
            below >>= 4;
            top = top << 4 | 15;
            emit(Flip(count as u8), Stack(stack & !top | flipped));
        }
    }
}

impl Undirected for Pancakes {}

impl Rank for Pancakes {
    fn rank_count(&self) -> u64 {
        permutation::factorial(self.count)
    }

    #[inline]
    fn rank(&self, stack: &Stack) -> u64 {
        permutation::rank(stack.0, self.count - 1, self.count, 0)
    }
}

impl Unrank for Pancakes {
    #[inline]
    fn unrank(&self, rank: u64) -> Stack {
        Stack(permutation::unrank(rank, self.count - 1, self.count, 0).0)
    }
}

impl Pack for Pancakes {
    type Key = u64;

    #[inline]
    fn pack(&self, stack: &Stack) -> u64 {
        stack.0
    }

    #[inline]
    fn unpack(&self, key: u64) -> Stack {
        Stack(key)
    }

    fn key_bits(&self) -> u32 {
        4 * self.count
    }
}

impl fmt::Display for Stack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.sizes())
    }
}

impl fmt::Debug for Stack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Stack({self})")
    }
}

impl fmt::Display for Flip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "flip {}", self.0)
    }
}
