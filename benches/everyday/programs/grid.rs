//! A rectangle of cells, each a wall or with a cost to enter.

use crate::library::Cell;
use crate::support::{count_expansions, random};

/// East, south, west and north.
pub const HEADINGS: [Cell; 4] = [(1, 0), (0, 1), (-1, 0), (0, -1)];

/// Rows of costs, with 0 for a wall.
pub struct Grid(pub Vec<Vec<u8>>);

impl Grid {
    /// Costs run from 1 to 9, and about `walls` cells in a hundred are walls.
    pub fn random(width: i32, height: i32, walls: u64) -> Self {
        let mut random = random(1);
        let mut cell = || if random(100) < walls { 0 } else { 1 + random(9) as u8 };
        Self((0..height).map(|_| (0..width).map(|_| cell()).collect()).collect())
    }

    /// `None` for a wall, and outside.
    pub fn cost(&self, (x, y): Cell) -> Option<u32> {
        let cost = *self.0.get(y as usize)?.get(x as usize)?;
        (cost > 0).then_some(cost.into())
    }

    /// The open cells next to this one, with their costs.
    pub fn around(&self, &(x, y): &Cell) -> impl Iterator<Item = (Cell, u32)> + use<'_> {
        count_expansions(1);
        HEADINGS.into_iter().filter_map(move |(dx, dy)| {
            let next = (x + dx, y + dy);
            Some((next, self.cost(next)?))
        })
    }

    pub fn steps(&self, cell: &Cell) -> Vec<Cell> {
        self.around(cell).map(|(next, _)| next).collect()
    }

    pub fn priced_steps(&self, cell: &Cell) -> Vec<(Cell, u32)> {
        self.around(cell).collect()
    }

    /// Draws an open cell.
    pub fn place(&self, random: &mut impl FnMut(u64) -> u64) -> Cell {
        let (width, height) = (self.0[0].len() as u64, self.0.len() as u64);
        loop {
            let cell = (random(width) as i32, random(height) as i32);
            if self.cost(cell).is_some() {
                return cell;
            }
        }
    }
}

pub fn manhattan(a: Cell, b: Cell) -> u32 {
    a.0.abs_diff(b.0) + a.1.abs_diff(b.1)
}
