//! Three groups of stones (Baekjoon 12886).

use core::fmt;

use super::{letter, require};
use crate::visited::{BitSet, Canonical};
use crate::{Bfs, Path, Rank, Result, StateSpace, Symmetric, Unrank};

/// Three groups of stones. A move takes two unequal groups X < Y to 2X and Y − X.
///
/// ```
/// use state_space_search::puzzles::StoneGroups;
///
/// assert!(StoneGroups::new(10, 15, 35)?.can_equalize()?);
/// assert!(!StoneGroups::new(2, 3, 4)?.can_equalize()?);
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StoneGroups {
    start: Stones,
    total: u32,
}

/// The sizes of three groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Stones([u32; 3]);

/// A move of [`StoneGroups`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StoneMove {
    /// The larger group, which gives: 0 for A, 1 for B and 2 for C.
    pub from: u8,
    /// The smaller group, which doubles.
    pub to: u8,
}

impl StoneGroups {
    /// The most stones in a group at the start. A group may grow past this.
    pub const MAX_STONES: u32 = 10_000;

    /// Groups of `a`, `b` and `c` stones, each from 1 to [`MAX_STONES`](Self::MAX_STONES).
    pub fn new(a: u32, b: u32, c: u32) -> Result<Self> {
        require("the size of group A", a, 1..=Self::MAX_STONES)?;
        require("the size of group B", b, 1..=Self::MAX_STONES)?;
        require("the size of group C", c, 1..=Self::MAX_STONES)?;
        Ok(Self { start: Stones([a, b, c]), total: a + b + c })
    }

    /// A shortest way to make the groups equal, if there is one.
    #[inline]
    pub fn solve(&self) -> Result<Option<Path<Stones, StoneMove>>> {
        if !self.total.is_multiple_of(3) {
            return Ok(None);
        }
        let equal = Stones([self.total / 3; 3]);
        Bfs::new(self).visited(Canonical::new(BitSet::new())).find(|&stones| stones == equal)
    }

    /// Whether [`solve`](Self::solve) finds a way.
    #[inline]
    pub fn can_equalize(&self) -> Result<bool> {
        Ok(self.solve()?.is_some())
    }
}

impl Stones {
    /// The sizes of groups A, B and C.
    #[inline]
    pub fn sizes(self) -> [u32; 3] {
        self.0
    }
}

impl StateSpace for StoneGroups {
    type State = Stones;
    type Action = StoneMove;

    fn starts(&self) -> impl IntoIterator<Item = Stones> {
        [self.start]
    }

    #[inline]
    fn successors(&self, &Stones(sizes): &Stones, mut emit: impl FnMut(StoneMove, Stones)) {
        double_smaller::<0, 1>(sizes, &mut emit);
        double_smaller::<0, 2>(sizes, &mut emit);
        double_smaller::<1, 2>(sizes, &mut emit);
    }
}

/// The groups are constants, so that the sizes stay in registers however much `emit` does.
#[inline(always)]
fn double_smaller<const ONE: usize, const OTHER: usize>(
    mut sizes: [u32; 3],
    emit: &mut impl FnMut(StoneMove, Stones),
) {
    let (x, y) = (sizes[ONE], sizes[OTHER]);
    if x != y {
        (sizes[ONE], sizes[OTHER]) = if x < y { (2 * x, y - x) } else { (x - y, 2 * y) };
        let (from, to) = if x < y { (OTHER, ONE) } else { (ONE, OTHER) };
        emit(StoneMove { from: from as u8, to: to as u8 }, Stones(sizes));
    }
}

impl Rank for StoneGroups {
    #[inline]
    fn rank_count(&self) -> u64 {
        u64::from(self.total).pow(2)
    }

    #[inline]
    fn rank(&self, &Stones([a, b, _]): &Stones) -> u64 {
        u64::from(a) * u64::from(self.total) + u64::from(b)
    }
}

impl Unrank for StoneGroups {
    #[inline]
    fn unrank(&self, rank: u64) -> Stones {
        let (a, b) = (rank as u32 / self.total, rank as u32 % self.total);
        Stones([a, b, self.total.saturating_sub(a + b)])
    }
}

/// The order of the groups does not matter.
impl Symmetric for StoneGroups {
    #[inline]
    fn canonical(&self, &Stones([a, b, c]): &Stones) -> Stones {
        let (least, most) = (a.min(b).min(c), a.max(b).max(c));
        Stones([least, a + b + c - least - most, most])
    }
}

impl fmt::Display for Stones {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [a, b, c] = self.0;
        write!(f, "({a}, {b}, {c})")
    }
}

impl fmt::Display for StoneMove {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "double {} from {}", letter(self.to), letter(self.from))
    }
}
