//! Solving sliding puzzles with additive pattern databases (Korf and Felner, 2002).

use alloc::vec::Vec;
use core::fmt;

use super::common::foreign_state;
use super::sliding_tiles::{Board, Slide, SlidingTiles};
use super::tile_patterns::{CellSet, MAX_TILES, PatternSpace, filled, members};
use crate::{CostTable, Dijkstra, ErrorKind, IdaStar, Limits, Path, Result};

/// The groups that the tiles are split into. Some may be empty.
const GROUPS: usize = 3;

/// Each group is looked up for the board and for its mirror image.
const LOOKUPS: usize = 2 * GROUPS;

/// Additive pattern databases for one size of [`SlidingTiles`], made by
/// [`tables`](SlidingTiles::tables).
///
/// ```
/// use state_space_search::{IdaStar, Limits, puzzles::SlidingTiles};
///
/// let tiles = SlidingTiles::new(3, 3)?;
/// let tables = tiles.tables(Limits::new(), |_| ())?;
/// let board = tiles.board(&[8, 0, 6, 5, 4, 7, 2, 3, 1])?;
/// assert!(tables.estimate(&board) > tiles.manhattan(&board));
///
/// let mut ida = IdaStar::new(&tiles, |board| tables.estimate(board)).starts([board]);
/// assert_eq!(ida.find(|&board| board == tiles.solved())?.unwrap().len(), 31);
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[derive(Clone)]
pub struct TileTables {
    space: PatternSpace,
    costs: CostTable,
    /// For each pair of cells and each pair of tiles in them, what they add to each lookup's key.
    /// A key holds, from the top, the blank's cell and the occupied cells in 16 bits each, and then
    /// the tiles' cells plus the pattern's offset.
    key_parts: Vec<[[u64; LOOKUPS]; 256]>,
}

impl TileTables {
    /// A lower bound on the moves that solve `board`, never below the
    /// [Manhattan distance](SlidingTiles::manhattan). It is admissible but not consistent.
    #[inline]
    pub fn estimate(&self, board: &Board) -> u32 {
        let mut keys = [0; LOOKUPS];
        for (parts, pair) in self.key_parts[..8].iter().zip(board.0.to_le_bytes()) {
            for (key, part) in keys.iter_mut().zip(&parts[usize::from(pair)]) {
                *key += part;
            }
        }
        let cost = |key: u64| {
            let region = self.space.region((key >> 32) as CellSet, (key >> 48) as u32 % 16);
            u32::from(self.costs.get(self.space.index(key as u32, region)).unwrap_or(0))
        };
        let [a, b, c, mirrored_a, mirrored_b, mirrored_c] = keys;
        (cost(a) + cost(b) + cost(c)).max(cost(mirrored_a) + cost(mirrored_b) + cost(mirrored_c))
    }
}

impl fmt::Debug for TileTables {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TileTables").finish_non_exhaustive()
    }
}

impl SlidingTiles {
    /// A shortest way to solve `board`, found by [`IdaStar`].
    ///
    /// If the Manhattan distance does not find one soon, this builds the [`tables`](Self::tables),
    /// with which any 4x4 board takes seconds at most. Long, narrow boards can take far longer. To
    /// solve many boards or to set limits, build the tables once and use that engine yourself.
    pub fn solve(&self, board: Board) -> Result<Path<Board, Slide, u32>> {
        let board = self.board(&board.tiles())?;
        let search = |estimate: &dyn Fn(&Board) -> u32, limits| {
            let mut search = IdaStar::new(self, estimate).starts([board]).limits(limits);
            search.find(|&board| board == self.solved())?.ok_or_else(foreign_state)
        };
        let manhattan = |board: &Board| self.manhattan(board);
        // One expansion for each placement of a pattern is a fraction of the work of building.
        let placements = (0..self.group_size()).map(|tile| u64::from(self.cells() - tile));
        match search(&manhattan, Limits::new().expansions(placements.product())) {
            Err(error) if error.kind() == ErrorKind::ExpansionLimit => {}
            answer => return answer,
        }
        match self.tables(Limits::new(), |_| ()) {
            Ok(tables) => search(&|board| tables.estimate(board), Limits::new()),
            Err(error) if error.kind() == ErrorKind::OutOfMemory => {
                search(&manhattan, Limits::new())
            }
            Err(error) => Err(error),
        }
    }

    /// Builds pattern databases with [`Dijkstra::cost_table`], within `limits`. It calls `progress`
    /// now and then with the share that is done, from 0 to 1.
    ///
    /// For a 4x4 board that is 13 million expansions in about 150 MiB, of which the tables keep 35.
    pub fn tables(&self, limits: Limits, mut progress: impl FnMut(f64)) -> Result<TileTables> {
        self.build_tables(limits, &mut progress)
    }

    fn build_tables(&self, limits: Limits, progress: &mut dyn FnMut(f64)) -> Result<TileTables> {
        let mut space = PatternSpace::new(self.rows, self.columns)?;
        let mut key_parts = filled([[0; LOOKUPS]; 256], 8)?;
        let symmetries = self.symmetries();
        for (lookup, group) in self.groups().into_iter().enumerate() {
            // A group that is a reflection of an earlier one is looked up in that one's table.
            let reflection = symmetries.iter().find_map(|symmetry| {
                let pattern = space.pattern(image(group, symmetry), symmetry[0])?;
                Some((symmetry, pattern.offset))
            });
            let (symmetry, offset) =
                reflection.unwrap_or_else(|| (&symmetries[0], space.add_pattern(group)));
            for (pair, parts) in key_parts.iter_mut().enumerate() {
                for (tiles, parts) in parts.iter_mut().enumerate() {
                    parts[lookup] = key_part(group, symmetry, 2 * pair, tiles % 16)
                        + key_part(group, symmetry, 2 * pair + 1, tiles / 16)
                        + if pair == 0 { offset.into() } else { 0 };
                }
            }
        }

        let states = space.state_bound() as f64;
        let costs = Dijkstra::new(&space)
            .limits(limits)
            .on_progress(|stats| progress(stats.expansions as f64 / states))
            .cost_table(space.table_len(), |&placement| space.index_of(placement))?;
        progress(1.0);
        Ok(TileTables { space, costs, key_parts })
    }

    fn group_size(&self) -> u32 {
        MAX_TILES.min(self.cells() / 2)
    }

    /// Compact groups of tiles, as those get in each other's way most. Then their mirror images in
    /// the diagonal, which only a square board has.
    fn groups(&self) -> [CellSet; LOOKUPS] {
        let Self { rows, columns, .. } = *self;
        let across = |cell: u32| cell % rows * columns + cell / rows;
        let mut groups = [0; LOOKUPS];
        for place in 1..self.cells() {
            let (tile, group) = match (rows, columns) {
                // The bottom row, and the left and right halves of the rest.
                (4, 4) => (place, if place >= 12 { 2 } else { place % 4 / 2 }),
                // Blocks along the length of the board, from the end far from the blank.
                _ => (
                    if rows < columns { across(place) } else { place },
                    (self.cells() - 1 - place) / self.group_size(),
                ),
            };
            let mirrored = if rows == columns { across(tile) } else { tile };
            groups[group as usize] |= 1 << tile;
            groups[GROUPS + group as usize] |= 1 << mirrored;
        }
        groups
    }

    /// The ways to turn or flip the board onto itself, the identity first.
    fn symmetries(&self) -> Vec<Symmetry> {
        let Self { rows, columns, .. } = *self;
        let symmetry = |flips: u32| {
            let moved = |cell| {
                let (row, column) = (cell / columns, cell % columns);
                let row = if flips & 1 == 0 { row } else { rows - 1 - row };
                let column = if flips & 2 == 0 { column } else { columns - 1 - column };
                if flips & 4 == 0 { row * columns + column } else { column * columns + row }
            };
            (0..self.cells()).map(moved).collect()
        };
        (0..if rows == columns { 8 } else { 4 }).map(symmetry).collect()
    }
}

/// Where each cell goes.
type Symmetry = Vec<u32>;

fn image(cells: CellSet, symmetry: &Symmetry) -> CellSet {
    members(cells).map(|cell| 1 << symmetry[cell as usize]).sum()
}

/// What `tile` in `cell` adds to the key of `group`, on a board moved by `symmetry`.
fn key_part(group: CellSet, symmetry: &Symmetry, cell: usize, tile: usize) -> u64 {
    let Some(cell) = symmetry.get(cell).copied().map(u64::from) else { return 0 };
    if tile == 0 {
        cell << 48
    } else if group >> tile & 1 == 1 {
        let slot = (image(group, symmetry) & ((1 << symmetry[tile]) - 1)).count_ones();
        1 << (32 + cell) | cell << (4 * slot)
    } else {
        0
    }
}
