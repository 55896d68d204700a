//! The Tower of Hanoi with four pegs.

use core::fmt;

use super::{foreign_state, letter, require};
use crate::{
    BidirectionalBfs, Pack, Path, Rank, Result, StateSpace, Symmetric, Undirected, Unrank,
};

/// The low bit of each disc's pair.
const LOW_BITS: u32 = 0x5555_5555;

/// Discs of different sizes on four pegs, all on peg A at first. A move takes the top disc of a peg
/// to an empty peg or onto a larger disc.
///
/// ```
/// use state_space_search::{Bfs, puzzles::Hanoi};
///
/// let hanoi = Hanoi::new(5)?;
/// assert_eq!(Bfs::new(&hanoi).census()?.total(), 1024);
/// assert_eq!(hanoi.solve()?.len(), 13);
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Hanoi {
    discs: u32,
    /// [`LOW_BITS`], for the discs that there are.
    low_bits: u32,
}

/// A position of [`Hanoi`]: two bits for each disc's peg, the smallest disc lowest.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Towers(u32);

/// A move of [`Hanoi`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DiscMove {
    /// The peg that the disc leaves, from 0 for A to 3 for D.
    pub from: u8,
    /// The peg that it goes to.
    pub to: u8,
}

impl Hanoi {
    /// A tower of `discs` discs, from 1 to 16.
    pub fn new(discs: u32) -> Result<Self> {
        require("the number of discs", discs, 1..=16)?;
        Ok(Self { discs, low_bits: LOW_BITS >> (32 - 2 * discs) })
    }

    /// The position with every disc on peg D.
    pub fn finished(&self) -> Towers {
        Towers(3 * self.low_bits)
    }

    /// A shortest way to move the tower from peg A to peg D. The search keeps up to a few percent of
    /// all positions, which for 16 discs is several gigabytes.
    #[inline]
    pub fn solve(&self) -> Result<Path<Towers, DiscMove>> {
        BidirectionalBfs::new(self).find(&self.finished())?.ok_or_else(foreign_state)
    }

    /// For each peg, the low bits of its discs.
    #[inline]
    fn pegs(&self, Towers(towers): Towers) -> [u32; 4] {
        let (low, high) = (towers, towers >> 1);
        [!low & !high, low & !high, !low & high, low & high].map(|discs| discs & self.low_bits)
    }
}

impl Towers {
    /// The peg of a disc, from 0 for A to 3 for D. The smallest disc is number 0, and a number
    /// past the largest gives 0.
    pub fn peg_of(self, disc: u32) -> u8 {
        self.0.checked_shr(disc.saturating_mul(2)).map_or(0, |pegs| pegs as u8 & 3)
    }
}

impl StateSpace for Hanoi {
    type State = Towers;
    type Action = DiscMove;

    fn starts(&self) -> impl IntoIterator<Item = Towers> {
        [Towers(0)]
    }

    #[inline]
    fn successors(&self, &towers: &Towers, mut emit: impl FnMut(DiscMove, Towers)) {
        let pegs = self.pegs(towers);
        move_between::<0, 1>(towers, pegs, &mut emit);
        move_between::<0, 2>(towers, pegs, &mut emit);
        move_between::<0, 3>(towers, pegs, &mut emit);
        move_between::<1, 2>(towers, pegs, &mut emit);
        move_between::<1, 3>(towers, pegs, &mut emit);
        move_between::<2, 3>(towers, pegs, &mut emit);
    }
}

/// Between two pegs there is one move: that of the smallest disc on either.
#[inline(always)]
fn move_between<const ONE: usize, const OTHER: usize>(
    towers: Towers,
    pegs: [u32; 4],
    emit: &mut impl FnMut(DiscMove, Towers),
) {
    let both = pegs[ONE] | pegs[OTHER];
    if both != 0 {
        let disc = both & both.wrapping_neg();
        let (from, to) = if pegs[ONE] & disc != 0 { (ONE, OTHER) } else { (OTHER, ONE) };
        let next = Towers(towers.0 ^ (disc * (ONE ^ OTHER) as u32));
        emit(DiscMove { from: from as u8, to: to as u8 }, next);
    }
}

impl Undirected for Hanoi {}

impl Rank for Hanoi {
    fn rank_count(&self) -> u64 {
        1 << (2 * self.discs)
    }

    #[inline]
    fn rank(&self, towers: &Towers) -> u64 {
        towers.0.into()
    }
}

impl Unrank for Hanoi {
    #[inline]
    fn unrank(&self, rank: u64) -> Towers {
        Towers(rank as u32)
    }
}

impl Pack for Hanoi {
    type Key = u32;

    #[inline]
    fn pack(&self, towers: &Towers) -> u32 {
        towers.0
    }

    #[inline]
    fn unpack(&self, key: u32) -> Towers {
        Towers(key)
    }

    fn key_bits(&self) -> u32 {
        2 * self.discs
    }
}

/// Pegs B, C and D are alike. The canonical form has the largest of their discs on D, and the
/// largest of the rest on C.
impl Symmetric for Hanoi {
    #[inline]
    fn canonical(&self, &towers: &Towers) -> Towers {
        let [_, b, c, d] = self.pegs(towers);
        let (least, most) = (b.min(c).min(d), b.max(c).max(d));
        Towers(least + 2 * (b ^ c ^ d ^ least ^ most) + 3 * most)
    }
}

/// The discs that have left peg A, largest first and numbered from 1, as in `B[3] C[] D[2 1]`.
impl fmt::Display for Towers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for peg in 1..4 {
            write!(f, "{}{}[", if peg == 1 { "" } else { " " }, letter(peg))?;
            for (n, disc) in (0..16).rev().filter(|&disc| self.peg_of(disc) == peg).enumerate() {
                write!(f, "{}{}", if n == 0 { "" } else { " " }, disc + 1)?;
            }
            f.write_str("]")?;
        }
        Ok(())
    }
}

impl fmt::Debug for Towers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Towers({self})")
    }
}

impl fmt::Display for DiscMove {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} to {}", letter(self.from), letter(self.to))
    }
}
