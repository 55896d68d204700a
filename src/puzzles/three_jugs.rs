//! Three jugs and no tap (Baekjoon 2251, USACO "Mother's Milk").

use alloc::vec::Vec;
use core::fmt;

use super::{letter, require};
use crate::visited::BitSet;
use crate::{Bfs, Error, Rank, Result, StateSpace, Unrank};

/// Jugs A, B and C, of which only C is full at first. A move pours one into another until the source
/// is empty or the target full.
///
/// ```
/// use state_space_search::puzzles::ThreeJugs;
///
/// assert_eq!(ThreeJugs::new(8, 9, 10)?.amounts_with_a_empty()?, [1, 2, 8, 9, 10]);
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ThreeJugs {
    capacities: [u32; 3],
}

/// The water in three jugs. At least one is empty or full.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ThreeLevels([u32; 3]);

/// A move of [`ThreeJugs`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pour {
    /// The source: 0 for A, 1 for B and 2 for C.
    pub from: u8,
    /// The target.
    pub to: u8,
}

impl ThreeJugs {
    /// The largest capacity.
    pub const MAX_CAPACITY: u32 = 10_000_000;

    /// Jugs that hold `a`, `b` and `c`, each from 1 to [`MAX_CAPACITY`](Self::MAX_CAPACITY).
    pub fn new(a: u32, b: u32, c: u32) -> Result<Self> {
        require("the capacity of jug A", a, 1..=Self::MAX_CAPACITY)?;
        require("the capacity of jug B", b, 1..=Self::MAX_CAPACITY)?;
        require("the capacity of jug C", c, 1..=Self::MAX_CAPACITY)?;
        Ok(Self { capacities: [a, b, c] })
    }

    /// What the jugs hold when full.
    pub fn capacities(&self) -> [u32; 3] {
        self.capacities
    }

    /// Every amount that C can hold while A is empty, ascending.
    #[inline]
    pub fn amounts_with_a_empty(&self) -> Result<Vec<u32>> {
        let mut amounts = Vec::new();
        for visit in Bfs::new(self).visited(BitSet::new()) {
            if let [0, _, c] = visit?.state.0 {
                amounts.try_reserve(1).map_err(|_| Error::out_of_memory())?;
                amounts.push(c);
            }
        }
        amounts.sort_unstable();
        Ok(amounts)
    }

    /// All the water.
    #[inline]
    fn total(&self) -> u32 {
        self.capacities[2]
    }
}

impl ThreeLevels {
    /// The water in jugs A, B and C.
    #[inline]
    pub fn amounts(self) -> [u32; 3] {
        self.0
    }
}

impl StateSpace for ThreeJugs {
    type State = ThreeLevels;
    type Action = Pour;

    fn starts(&self) -> impl IntoIterator<Item = ThreeLevels> {
        [ThreeLevels([0, 0, self.total()])]
    }

    /// Moves that would change nothing are left out.
    #[inline]
    fn successors(&self, levels: &ThreeLevels, mut emit: impl FnMut(Pour, ThreeLevels)) {
        self.pour::<0, 1>(levels.0, &mut emit);
        self.pour::<0, 2>(levels.0, &mut emit);
        self.pour::<1, 0>(levels.0, &mut emit);
        self.pour::<1, 2>(levels.0, &mut emit);
        self.pour::<2, 0>(levels.0, &mut emit);
        self.pour::<2, 1>(levels.0, &mut emit);
    }
}

impl ThreeJugs {
    /// The jugs are constants, so that the levels stay in registers however much `emit` does.
    #[inline(always)]
    fn pour<const FROM: usize, const TO: usize>(
        &self,
        mut levels: [u32; 3],
        emit: &mut impl FnMut(Pour, ThreeLevels),
    ) {
        let poured = levels[FROM].min(self.capacities[TO].saturating_sub(levels[TO]));
        if poured > 0 {
            levels[FROM] -= poured;
            levels[TO] += poured;
            emit(Pour { from: FROM as u8, to: TO as u8 }, ThreeLevels(levels));
        }
    }
}

/// A state is fixed by the first jug that is empty or full, which of the two it is, and the water in
/// the jug after it.
impl Rank for ThreeJugs {
    #[inline]
    fn rank_count(&self) -> u64 {
        6 * (u64::from(self.total()) + 1)
    }

    #[inline]
    fn rank(&self, &ThreeLevels(levels): &ThreeLevels) -> u64 {
        let at_end = |jug: usize| levels[jug] == 0 || levels[jug] == self.capacities[jug];
        let jug = (0..2).find(|&jug| at_end(jug)).unwrap_or(2);
        6 * u64::from(levels[(jug + 1) % 3]) + 2 * jug as u64 + u64::from(levels[jug] != 0)
    }
}

impl Unrank for ThreeJugs {
    #[inline]
    fn unrank(&self, rank: u64) -> ThreeLevels {
        let (jug, full) = ((rank % 6 / 2) as usize, rank % 2 == 1);
        let (own, next) = (if full { self.capacities[jug] } else { 0 }, (rank / 6) as u32);
        let mut levels = [own, next, self.total().saturating_sub(own).saturating_sub(next)];
        levels.rotate_right(jug);
        ThreeLevels(levels)
    }
}

impl fmt::Display for ThreeLevels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [a, b, c] = self.0;
        write!(f, "({a}, {b}, {c})")
    }
}

impl fmt::Display for Pour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "pour {} into {}", letter(self.from), letter(self.to))
    }
}
