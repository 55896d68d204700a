//! Two jugs, a tap and a drain (Baekjoon 14867).

use core::fmt;

use super::require;
use crate::visited::BitSet;
use crate::{Bfs, Path, Rank, Result, StateSpace, Unrank};

/// Two jugs, both empty at first. A move fills one, empties one, or pours one into the other until
/// the source is empty or the target full.
///
/// ```
/// use state_space_search::puzzles::TwoJugs;
///
/// assert_eq!(TwoJugs::new(3, 7)?.fewest_moves(3, 2)?, Some(9));
/// assert_eq!(TwoJugs::new(3, 5)?.fewest_moves(2, 4)?, None);
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TwoJugs {
    a: u32,
    b: u32,
}

/// The water in two jugs. At least one is empty or full.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TwoLevels {
    a: u32,
    b: u32,
}

/// A move of [`TwoJugs`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum JugMove {
    /// Fill jug A from the tap.
    FillA,
    /// Fill jug B from the tap.
    FillB,
    /// Empty jug A down the drain.
    EmptyA,
    /// Empty jug B down the drain.
    EmptyB,
    /// Pour jug A into jug B.
    PourAB,
    /// Pour jug B into jug A.
    PourBA,
}

impl TwoJugs {
    /// The largest capacity.
    pub const MAX_CAPACITY: u32 = 10_000_000;

    /// Jugs that hold `a` and `b`, each from 1 to [`MAX_CAPACITY`](Self::MAX_CAPACITY).
    pub fn new(a: u32, b: u32) -> Result<Self> {
        require("the capacity of jug A", a, 1..=Self::MAX_CAPACITY)?;
        require("the capacity of jug B", b, 1..=Self::MAX_CAPACITY)?;
        Ok(Self { a, b })
    }

    /// What the jugs hold when full.
    pub fn capacities(&self) -> [u32; 2] {
        [self.a, self.b]
    }

    /// A shortest way to have exactly `a` in jug A and `b` in jug B, if there is one. A target above
    /// its jug's capacity is an error.
    #[inline]
    pub fn solve(&self, a: u32, b: u32) -> Result<Option<Path<TwoLevels, JugMove>>> {
        require("the target for jug A", a, 0..=self.a)?;
        require("the target for jug B", b, 0..=self.b)?;
        Bfs::new(self).visited(BitSet::new()).find(|&levels| levels == TwoLevels { a, b })
    }

    /// The length of what [`solve`](Self::solve) finds.
    #[inline]
    pub fn fewest_moves(&self, a: u32, b: u32) -> Result<Option<usize>> {
        Ok(self.solve(a, b)?.map(|path| path.len()))
    }

    /// A shortest way to have exactly `amount` in either jug, whatever the other holds. There is
    /// none for an amount that fits neither jug.
    ///
    /// ```
    /// use state_space_search::puzzles::TwoJugs;
    ///
    /// let path = TwoJugs::new(3, 5)?.measure(4)?.expect("4 litres can be measured");
    /// assert_eq!(path.len(), 6);
    /// assert!(TwoJugs::new(2, 8)?.measure(5)?.is_none());
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    #[inline]
    pub fn measure(&self, amount: u32) -> Result<Option<Path<TwoLevels, JugMove>>> {
        Bfs::new(self).visited(BitSet::new()).find(|levels| levels.amounts().contains(&amount))
    }
}

impl TwoLevels {
    /// The water in jugs A and B.
    #[inline]
    pub fn amounts(self) -> [u32; 2] {
        [self.a, self.b]
    }
}

impl StateSpace for TwoJugs {
    type State = TwoLevels;
    type Action = JugMove;

    fn starts(&self) -> impl IntoIterator<Item = TwoLevels> {
        [TwoLevels { a: 0, b: 0 }]
    }

    /// Moves that would change nothing are left out.
    #[inline]
    fn successors(
        &self,
        &TwoLevels { a, b }: &TwoLevels,
        mut emit: impl FnMut(JugMove, TwoLevels),
    ) {
        if a < self.a {
            emit(JugMove::FillA, TwoLevels { a: self.a, b });
        }
        if b < self.b {
            emit(JugMove::FillB, TwoLevels { a, b: self.b });
        }
        if a > 0 {
            emit(JugMove::EmptyA, TwoLevels { a: 0, b });
        }
        if b > 0 {
            emit(JugMove::EmptyB, TwoLevels { a, b: 0 });
        }
        if a > 0 && b < self.b {
            let poured = a.min(self.b - b);
            emit(JugMove::PourAB, TwoLevels { a: a - poured, b: b + poured });
        }
        if b > 0 && a < self.a {
            let poured = b.min(self.a - a);
            emit(JugMove::PourBA, TwoLevels { a: a + poured, b: b - poured });
        }
    }
}

/// One jug is always empty or full, so the states lie on the rim of an a-by-b rectangle. A rank is
/// the distance round that rim.
impl Rank for TwoJugs {
    #[inline]
    fn rank_count(&self) -> u64 {
        2 * u64::from(self.a + self.b)
    }

    #[inline]
    fn rank(&self, &TwoLevels { a, b }: &TwoLevels) -> u64 {
        let along = u64::from(a + b);
        if b == 0 || a == self.a { along } else { self.rank_count().wrapping_sub(along) }
    }
}

impl Unrank for TwoJugs {
    #[inline]
    fn unrank(&self, rank: u64) -> TwoLevels {
        if rank <= self.rank_count() / 2 {
            let a = self.a.min(rank as u32);
            TwoLevels { a, b: rank as u32 - a }
        } else {
            let along = self.rank_count().saturating_sub(rank) as u32;
            let b = self.b.min(along);
            TwoLevels { a: along - b, b }
        }
    }
}

impl fmt::Display for TwoLevels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.a, self.b)
    }
}

impl fmt::Display for JugMove {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::FillA => "fill A",
            Self::FillB => "fill B",
            Self::EmptyA => "empty A",
            Self::EmptyB => "empty B",
            Self::PourAB => "pour A into B",
            Self::PourBA => "pour B into A",
        })
    }
}
