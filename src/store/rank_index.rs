//! Finding the number of an item in an array of ranks.

use super::{Budget, MAX_NODES, Node, Zeroed, next_base};
use crate::error::{Error, Result};

/// It holds a *base* plus each number. Anything smaller is left from an earlier search and means none, so
/// raising the base empties it at once.
#[derive(Debug, Default)]
pub(super) struct RankIndex {
    pub(super) nodes: Zeroed<u32>,
    base: u32,
    len: usize,
}

impl RankIndex {
    /// The array is told of its new entries this many at a time.
    const NOTED: usize = 1024;

    /// Empties the array, and makes sure that it has `count` ranks.
    pub(super) fn reset(&mut self, count: usize, budget: &Budget) -> Result<()> {
        let base = next_base(self.base, self.len, count).filter(|_| count <= self.nodes.len());
        if base.is_none() {
            *self = Self::default();
            self.nodes = Zeroed::new(count, budget)?;
        }
        (self.base, self.len) = (base.unwrap_or(1), 0);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn get(&self, rank: usize) -> Option<Node> {
        self.nodes[rank].checked_sub(self.base)
    }

    /// Must come before each [`add`](Self::add).
    #[inline(always)]
    pub(super) fn make_room(&self) -> Result<()> {
        match self.len {
            len if len % Self::NOTED != Self::NOTED - 1 => Ok(()),
            MAX_NODES => Err(Error::too_many_states()),
            _ => self.nodes.note_writes(Self::NOTED),
        }
    }

    /// Gives the next number to a rank.
    #[inline(always)]
    pub(super) fn add(&mut self, rank: usize) {
        self.nodes[rank] = self.base + self.len as u32;
        self.len += 1;
    }
}

impl Clone for RankIndex {
    fn clone(&self) -> Self {
        Self { nodes: self.nodes.clone_by(u32::clone), ..*self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_base_starts_again_before_it_wraps() {
        let mut ranks = RankIndex::default();
        for search in 0..8 {
            ranks.reset(10, Budget::UNCOUNTED).unwrap();
            if search == 1 {
                ranks.base = u32::MAX - 35;
            }
            for (node, rank) in (0..10).zip((0..10).rev()) {
                assert_eq!(ranks.get(rank), None);
                ranks.add(rank);
                assert_eq!(ranks.get(rank), Some(node));
            }
        }
        assert!(ranks.base < 100);
    }
}
