//! Solving sliding puzzles with additive pattern databases (Korf and Felner, 2002).
//!
//! The databases are built by searching a simplified puzzle, [`PatternSpace`].
//! Only the tiles of one pattern are on the board, so only their moves count, and the costs of
//! patterns that share no tile can be added. The blank roams for free among the empty cells, so a
//! state need only say which connected region of them it is in.

use alloc::vec::Vec;

use super::foreign_state;
use super::permutation::{ONES, factorial, item};
use super::sliding_tiles::{Board, Slide, SlidingTiles};
use crate::store::{Budget, List, brief_debug};
use crate::{
    CostTable, Dijkstra, ErrorKind, IdaStar, Limits, Path, Rank, Result, StateSpace, Weighted,
};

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

brief_debug!([] TileTables);

impl SlidingTiles {
    /// A shortest way to solve `board`, found by [`IdaStar`].
    ///
    /// If the Manhattan distance does not find one soon, this builds the [`tables`](Self::tables),
    /// with which any 4x4 board takes seconds at most. Long, narrow boards can take far longer. To
    /// solve many boards or to set limits, build the tables once and use that engine yourself.
    #[inline]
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

    #[inline]
    fn build_tables(&self, limits: Limits, progress: &mut dyn FnMut(f64)) -> Result<TileTables> {
        let mut space = PatternSpace::new(self.rows, self.columns)?;
        let mut key_parts =
            List::filled([[0; LOOKUPS]; 256], 8, &mut Budget::default())?.into_vec();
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

/// The most tiles in a pattern.
const MAX_TILES: u32 = 6;

/// The region number of a cell that holds a tile or is off the board.
const NO_REGION: u32 = 15;

/// Table entries for each placement: one for the blank in its largest region, and one for the rest.
const PLANES: u32 = 2;

/// A bit for each cell. As a tile's number is its home cell, this is also a set of tiles.
type CellSet = u16;

/// The placements of a few patterns. It is one space so that one search, under one set of limits,
/// builds all their tables.
#[derive(Clone)]
struct PatternSpace {
    columns: u32,
    cells: u32,
    /// For each set of occupied cells, the region number of each cell in four bits. The largest
    /// region is number 0.
    regions: Vec<u64>,
    most_regions: u32,
    /// The cells with a neighbour to the left, as the lowest of four bits for each.
    past_first_column: u64,
    patterns: Vec<Pattern>,
    /// How many numbers the placements of all patterns take up, for one region.
    stride: u32,
}

#[derive(Clone)]
struct Pattern {
    tiles: CellSet,
    /// Where its placements begin among those of all patterns.
    offset: u32,
    /// The blank's region when the board is solved.
    home_region: u32,
}

/// From the top: the pattern's number and the blank's region in four bits each, then the cell of
/// each tile in four bits, the least tile lowest.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Placement(u32);

impl Placement {
    fn new(pattern: usize, region: u32, cells: u32) -> Self {
        Self((pattern as u32) << 28 | region << 24 | cells)
    }

    fn parts(self) -> (usize, u32, u32) {
        ((self.0 >> 28) as usize, self.0 >> 24 & 15, self.0 & 0xff_ffff)
    }
}

impl PatternSpace {
    /// A board with no patterns yet.
    fn new(rows: u32, columns: u32) -> Result<Self> {
        let cells = rows * columns;
        let mut regions = List::filled(0, 1 << cells, &mut Budget::default())?.into_vec();
        let mut most_regions = 1;
        for (occupied, numbers) in (0_u32..).zip(&mut regions) {
            if occupied.count_ones() <= MAX_TILES {
                let found = connected_regions(!occupied & ((1 << cells) - 1), columns);
                most_regions = most_regions.max(found.len() as u32);
                *numbers = (0..16).fold(0, |numbers, cell| {
                    let number = found.iter().position(|region| region >> cell & 1 == 1);
                    numbers | number.map_or(NO_REGION.into(), |it| it as u64) << (4 * cell)
                });
            }
        }
        let past_first_column =
            (0..cells).filter(|cell| cell % columns > 0).map(|cell| 1 << (4 * cell)).sum();
        let patterns = Vec::new();
        Ok(Self { columns, cells, regions, most_regions, past_first_column, patterns, stride: 0 })
    }

    /// The pattern of these tiles whose solved state lets the blank be at `blank`, if there is one.
    fn pattern(&self, tiles: CellSet, blank: u32) -> Option<&Pattern> {
        let home_region = self.region(tiles, blank);
        self.patterns.iter().find(|it| (it.tiles, it.home_region) == (tiles, home_region))
    }

    /// Adds a pattern whose blank belongs in the first cell, and gives its offset.
    fn add_pattern(&mut self, tiles: CellSet) -> u32 {
        let (offset, home_region) = (self.stride, self.region(tiles, 0));
        self.patterns.push(Pattern { tiles, offset, home_region });
        self.stride += 1 << (4 * tiles.count_ones());
        offset
    }

    /// At least the number of states, and exactly that unless the tiles block one another for good.
    fn state_bound(&self) -> u64 {
        let states = |pattern: &Pattern| {
            let tiles = pattern.tiles.count_ones();
            let sets = (0_u32..).zip(&self.regions).filter(|(set, _)| set.count_ones() == tiles);
            let regions = sets.map(|(_, &numbers)| {
                let numbers = (0..self.cells).map(|cell| item(numbers, cell));
                numbers.filter(|&number| number != NO_REGION).fold(0, u32::max) + 1
            });
            u64::from(regions.sum::<u32>()) * factorial(tiles)
        };
        self.patterns.iter().map(states).sum()
    }

    fn table_len(&self) -> usize {
        PLANES as usize * self.stride as usize
    }

    /// The table's index for a placement whose tiles' cells, with the pattern's offset added, are
    /// `placed`.
    #[inline(always)]
    fn index(&self, placed: u32, region: u32) -> usize {
        (region.min(PLANES - 1) * self.stride) as usize + placed as usize
    }

    #[inline(always)]
    fn index_of(&self, placement: Placement) -> usize {
        let (pattern, region, cells) = placement.parts();
        self.index(self.patterns[pattern].offset + cells, region)
    }

    #[inline(always)]
    fn region(&self, occupied: CellSet, blank: u32) -> u32 {
        item(self.regions[usize::from(occupied)], blank)
    }
}

/// The connected parts of a set of cells, the largest first.
fn connected_regions(mut empty: u32, columns: u32) -> Vec<u32> {
    let first_column: u32 = (0..16).step_by(columns as usize).map(|cell| 1 << cell).sum();
    let mut regions = Vec::new();
    while empty != 0 {
        let (mut region, mut grown) = (0, 1 << empty.trailing_zeros());
        while grown != region {
            region = grown;
            let sideways = region << 1 & !first_column | (region & !first_column) >> 1;
            grown |= (sideways | region << columns | region >> columns) & empty;
        }
        regions.push(region);
        empty &= !region;
    }
    regions.sort_by_key(|region| region.count_zeros());
    regions
}

/// The members of a set, in ascending order.
fn members(set: CellSet) -> impl Iterator<Item = u32> {
    (0..16).filter(move |cell| set >> cell & 1 == 1)
}

impl StateSpace for PatternSpace {
    type State = Placement;
    type Action = ();

    fn starts(&self) -> impl IntoIterator<Item = Placement> {
        self.patterns.iter().enumerate().map(|(number, pattern)| {
            let cells = members(pattern.tiles).zip(0..).map(|(home, slot)| home << (4 * slot));
            Placement::new(number, pattern.home_region, cells.sum())
        })
    }

    /// Finds all moves at once, with four bits for each cell: one for each way that its tile can go.
    #[inline(always)]
    fn successors(&self, placement: &Placement, mut emit: impl FnMut((), Placement)) {
        let (pattern, region, cells) = placement.parts();
        let (mut occupied, mut has_tile, mut slots) = (0, 0, 0);
        for slot in 0..self.patterns[pattern].tiles.count_ones() {
            let cell = item(cells.into(), slot);
            occupied |= 1 << cell;
            has_tile |= 15 << (4 * cell);
            slots |= u64::from(slot) << (4 * cell);
        }
        // `open` gets the lowest bit of each cell in the blank's region.
        let differs = self.regions[usize::from(occupied)] ^ (u64::from(region) * ONES);
        let open = !(differs | differs >> 1 | differs >> 2 | differs >> 3) & ONES;
        let (row, inner) = (4 * self.columns, self.past_first_column);
        // Up, left, right and down, from the lowest bit.
        let ways = open << row | (open << 4 & inner) << 1 | (open & inner) >> 2 | open >> row << 3;
        let steps = [-(self.columns as i32), -1, 1, self.columns as i32];

        let mut moves: u64 = ways & has_tile;
        while moves != 0 {
            let (from, way) = (moves.trailing_zeros() / 4, moves.trailing_zeros() % 4);
            moves &= moves - 1;
            let to = from.wrapping_add_signed(steps[way as usize]);
            let region = self.region(occupied ^ 1 << from ^ 1 << to, from);
            let cells = cells ^ (from ^ to) << (4 * item(slots, from));
            emit((), Placement::new(pattern, region, cells));
        }
    }
}

impl Rank for PatternSpace {
    fn rank_count(&self) -> u64 {
        u64::from(self.most_regions * self.stride)
    }

    #[inline(always)]
    fn rank(&self, placement: &Placement) -> u64 {
        let (pattern, region, cells) = placement.parts();
        u64::from(region * self.stride + self.patterns[pattern].offset + cells)
    }
}

impl Weighted for PatternSpace {
    type Cost = u8;

    #[inline(always)]
    fn cost(&self, _: &Placement, _: &(), _: &Placement) -> u8 {
        1
    }
}
