//! The fifteen puzzle and its smaller kin.

use alloc::vec::Vec;
use core::fmt;

use super::permutation::{self, ONES, item};
use super::require;
use crate::{Error, Pack, Rank, Result, StateSpace, Undirected, Unrank};

/// Numbered tiles and one blank on a board of up to 16 cells. A move slides a tile into the blank.
///
/// The space starts from the solved board: the blank in the top left corner, then the tiles in
/// order.
///
/// ```
/// use state_space_search::{Bfs, puzzles::SlidingTiles};
///
/// let tiles = SlidingTiles::new(2, 3)?;
/// assert_eq!(Bfs::new(&tiles).census()?.total(), 360);
/// assert_eq!(tiles.solve(tiles.board(&[1, 2, 5, 3, 4, 0])?)?.len(), 3);
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct SlidingTiles {
    pub(super) rows: u32,
    pub(super) columns: u32,
    blank_moves: [BlankMoves; 16],
    /// The number of solvable boards with the blank in a given cell.
    orders: u64,
    /// For each pair of cells and each pair of tiles in them, their distances from home.
    distances: [[u8; 256]; 8],
}

/// The moves that the blank can make from one cell, each with the cell that it leads to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct BlankMoves {
    count: u8,
    ways: [(Slide, u8); 4],
}

/// A position of [`SlidingTiles`] that can be solved.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Board(pub(super) u64);

/// A move of [`SlidingTiles`]: the way in which the blank goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slide {
    /// The blank changes places with the tile above it.
    Up,
    /// The blank changes places with the tile to its left.
    Left,
    /// The blank changes places with the tile to its right.
    Right,
    /// The blank changes places with the tile below it.
    Down,
}

impl SlidingTiles {
    /// A board of at least 2 rows, at least 2 columns and at most 16 cells.
    pub fn new(rows: u32, columns: u32) -> Result<Self> {
        require("the number of rows", rows, 2..=8)?;
        require("the number of columns", columns, 2..=8)?;
        require("the number of cells", rows * columns, 4..=16)?;
        let mut blank_moves = [BlankMoves { count: 0, ways: [(Slide::Up, 0); 4] }; 16];
        for (cell, blank_moves) in (0..rows * columns).zip(&mut blank_moves) {
            let (row, column) = (cell / columns, cell % columns);
            let ways = [
                (row > 0).then(|| (Slide::Up, cell - columns)),
                (column > 0).then(|| (Slide::Left, cell - 1)),
                (column + 1 < columns).then(|| (Slide::Right, cell + 1)),
                (row + 1 < rows).then(|| (Slide::Down, cell + columns)),
            ];
            for (way, cell) in ways.into_iter().flatten() {
                blank_moves.ways[usize::from(blank_moves.count)] = (way, cell as u8);
                blank_moves.count += 1;
            }
        }
        let distance = |cell: usize, tile: usize| {
            let (cell, home) = (cell as u32, tile as u32);
            let steps = (cell / columns).abs_diff(home / columns)
                + (cell % columns).abs_diff(home % columns);
            if tile == 0 { 0 } else { steps as u8 }
        };
        let distances = core::array::from_fn(|pair| {
            core::array::from_fn(|tiles| {
                distance(2 * pair, tiles % 16) + distance(2 * pair + 1, tiles / 16)
            })
        });
        let orders = permutation::factorial(rows * columns - 1) / 2;
        Ok(Self { rows, columns, blank_moves, orders, distances })
    }

    /// The board with the blank first and the tiles in order.
    #[inline]
    pub fn solved(&self) -> Board {
        Board(permutation::identity(self.cells()))
    }

    /// The board with these tiles, row by row, with 0 for the blank. Half of all orders cannot be
    /// solved, and are refused.
    pub fn board(&self, tiles: &[u8]) -> Result<Board> {
        let board = Board(permutation::parse("tile", tiles, self.cells(), 0)?);
        if self.unrank(self.rank(&board)) != board {
            return Err(Error::invalid(
                "this board cannot be solved: two tiles would have to be swapped",
            ));
        }
        Ok(board)
    }

    /// The Manhattan distance: the rows and columns that the tiles are from home, summed. It is a
    /// consistent heuristic for reaching the [solved](Self::solved) board.
    #[inline]
    pub fn manhattan(&self, board: &Board) -> u32 {
        let pairs = board.0.to_le_bytes();
        (0..8).map(|n| u32::from(self.distances[n][usize::from(pairs[n])])).sum()
    }

    #[inline]
    pub(super) fn cells(&self) -> u32 {
        self.rows * self.columns
    }
}

impl Board {
    /// The tiles row by row, with 0 for the blank.
    pub fn tiles(self) -> Vec<u8> {
        permutation::values(self.0, 0)
    }

    /// The first cell that holds zero.
    #[inline]
    fn blank(self) -> u32 {
        (self.0.wrapping_sub(ONES) & !self.0 & ONES << 3).trailing_zeros() / 4 % 16
    }
}

impl StateSpace for SlidingTiles {
    type State = Board;
    type Action = Slide;

    fn starts(&self) -> impl IntoIterator<Item = Board> {
        [self.solved()]
    }

    #[inline]
    fn successors(&self, board: &Board, mut emit: impl FnMut(Slide, Board)) {
        let blank = board.blank();
        let BlankMoves { count, ways } = &self.blank_moves[blank as usize];
        for &(way, cell) in ways.iter().take(usize::from(*count)) {
            let tile = u64::from(item(board.0, cell.into()));
            emit(way, Board(board.0 ^ tile << (4 * cell) ^ tile << (4 * blank)));
        }
    }
}

impl Undirected for SlidingTiles {}

/// The blank's cell, and the order of all tiles but the last two, which solvability decides.
impl Rank for SlidingTiles {
    fn rank_count(&self) -> u64 {
        self.orders * u64::from(self.cells())
    }

    #[inline]
    fn rank(&self, board: &Board) -> u64 {
        let (blank, tiles) = (board.blank(), self.cells() - 1);
        let order = permutation::rank(permutation::remove(board.0, blank), tiles - 2, tiles, 1);
        order * u64::from(self.cells()) + u64::from(blank)
    }
}

impl Unrank for SlidingTiles {
    #[inline]
    fn unrank(&self, rank: u64) -> Board {
        let ((order, blank), tiles) = (permutation::divide(rank, self.cells()), self.cells() - 1);
        let (mut order, odd) = permutation::unrank(order, tiles - 2, tiles, 1);
        let (row, _) = permutation::divide(blank.into(), self.columns);
        // A slide up or down carries a tile past `columns - 1` others, and one sideways past none.
        let must_swap = odd != (row * u64::from(self.columns - 1) % 2 == 1);
        let difference = u64::from(item(order, tiles - 2) ^ item(order, tiles - 1));
        order ^= (difference * 0x11 * u64::from(must_swap)) << (4 * (tiles - 2));
        Board(permutation::insert_zero(order, blank))
    }
}

impl Pack for SlidingTiles {
    type Key = u64;

    /// The last cell is left out, since it holds whatever the others do not.
    #[inline]
    fn pack(&self, board: &Board) -> u64 {
        board.0 & permutation::mask(self.cells() - 1)
    }

    #[inline]
    fn unpack(&self, key: u64) -> Board {
        let xor_of_all = |items: u64| [32, 16, 8, 4].iter().fold(items, |x, shift| x ^ x >> shift);
        let last = xor_of_all(key ^ self.solved().0) & 15;
        Board(key | last << self.key_bits())
    }

    #[inline]
    fn key_bits(&self) -> u32 {
        4 * (self.cells() - 1)
    }
}

/// The tiles row by row, with `_` for the blank.
impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.tiles().into_iter().enumerate().try_for_each(|(cell, tile)| {
            let space = if cell == 0 { "" } else { " " };
            if tile == 0 { write!(f, "{space}_") } else { write!(f, "{space}{tile}") }
        })
    }
}

impl fmt::Debug for SlidingTiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SlidingTiles({}x{})", self.rows, self.columns)
    }
}

impl fmt::Debug for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Board({self})")
    }
}

impl fmt::Display for Slide {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["up", "left", "right", "down"][*self as usize])
    }
}
