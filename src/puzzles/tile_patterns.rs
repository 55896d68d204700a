//! The simplified sliding puzzle from which pattern databases are built.
//!
//! Only the tiles of one pattern are on the board, so only their moves count, and the costs of
//! patterns that share no tile can be added. The blank roams for free among the empty cells, so a
//! state need only say which connected region of them it is in.

use alloc::vec::Vec;

use super::permutation::{ONES, factorial, item};
use crate::{Error, ErrorKind, Rank, Result, StateSpace, Weighted};

/// The most tiles in a pattern.
pub(super) const MAX_TILES: u32 = 6;

/// The region number of a cell that holds a tile or is off the board.
const NO_REGION: u32 = 15;

/// Table entries for each placement: one for the blank in its largest region, and one for the rest.
const PLANES: u32 = 2;

/// A bit for each cell. As a tile's number is its home cell, this is also a set of tiles.
pub(super) type CellSet = u16;

/// The placements of a few patterns. It is one space so that one search, under one set of limits,
/// builds all their tables.
#[derive(Clone)]
pub(super) struct PatternSpace {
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
pub(super) struct Pattern {
    tiles: CellSet,
    /// Where its placements begin among those of all patterns.
    pub(super) offset: u32,
    /// The blank's region when the board is solved.
    home_region: u32,
}

/// From the top: the pattern's number and the blank's region in four bits each, then the cell of
/// each tile in four bits, the least tile lowest.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Placement(u32);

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
    pub(super) fn new(rows: u32, columns: u32) -> Result<Self> {
        let cells = rows * columns;
        let (mut regions, mut most_regions) = (filled(0, 1 << cells)?, 1);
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
    pub(super) fn pattern(&self, tiles: CellSet, blank: u32) -> Option<&Pattern> {
        let home_region = self.region(tiles, blank);
        self.patterns.iter().find(|it| (it.tiles, it.home_region) == (tiles, home_region))
    }

    /// Adds a pattern whose blank belongs in the first cell, and gives its offset.
    pub(super) fn add_pattern(&mut self, tiles: CellSet) -> u32 {
        let (offset, home_region) = (self.stride, self.region(tiles, 0));
        self.patterns.push(Pattern { tiles, offset, home_region });
        self.stride += 1 << (4 * tiles.count_ones());
        offset
    }

    /// At least the number of states, and exactly that unless the tiles block one another for good.
    pub(super) fn state_bound(&self) -> u64 {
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

    pub(super) fn table_len(&self) -> usize {
        PLANES as usize * self.stride as usize
    }

    /// The table's index for a placement whose tiles' cells, with the pattern's offset added, are
    /// `placed`.
    #[inline(always)]
    pub(super) fn index(&self, placed: u32, region: u32) -> usize {
        (region.min(PLANES - 1) * self.stride) as usize + placed as usize
    }

    #[inline(always)]
    pub(super) fn index_of(&self, placement: Placement) -> usize {
        let (pattern, region, cells) = placement.parts();
        self.index(self.patterns[pattern].offset + cells, region)
    }

    #[inline(always)]
    pub(super) fn region(&self, occupied: CellSet, blank: u32) -> u32 {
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

/// `len` copies of `item`, or an error if there is no memory for them.
pub(super) fn filled<T: Clone>(item: T, len: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    items.try_reserve_exact(len).map_err(|error| Error::new(ErrorKind::OutOfMemory, error))?;
    items.resize(len, item);
    Ok(items)
}

/// The members of a set, in ascending order.
pub(super) fn members(set: CellSet) -> impl Iterator<Item = u32> {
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
