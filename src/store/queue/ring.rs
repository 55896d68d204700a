//! A priority queue for a few thousand nodes whose keys are close together and rise, as in a search by small
//! integer costs.
//!
//! Each key has a linked list in a ring of lists, so an entry never moves (R. Dial, 1969).

use alloc::vec::Vec;
use core::mem::replace;

use crate::error::Result;
use crate::store::{Charge, Node};

/// All the keys must be less than this far above the floor.
const SPAN: usize = 64 * u16::BITS as usize;

/// With more entries than this, following a link would miss the cache.
const MOST_LINKS: usize = 16 << 10;

/// The end of a list. No link has this index.
const END: u16 = u16::MAX;

/// The floor rises from zero by less than the span at a time, so no key comes near this.
const NO_KEY: u64 = u64::MAX;

#[derive(Clone, Copy)]
struct RingLink {
    node: Node,
    next: u16,
}

pub(super) struct Ring {
    /// No key is less.
    floor: u64,
    /// [`SPAN`], or zero while it is closed.
    span: u64,
    /// The list that is being emptied, whose key is the floor.
    top: u16,
    /// The list of unused links.
    free: u16,
    links: Vec<RingLink>,
    /// The other lists, and a bit for each that holds anything.
    heads: [u16; SPAN],
    occupied: [u64; SPAN / 64],
    /// A bit for each of those words that is not zero.
    words: u16,
    /// The least key of those lists. It is found ahead, since a narrow search would wait for it.
    least: u64,
}

impl Ring {
    /// It is closed, and so refuses every key.
    pub(super) fn new() -> Self {
        Self {
            floor: 0,
            span: 0,
            top: END,
            free: END,
            links: Vec::new(),
            heads: [END; SPAN],
            occupied: [0; SPAN / 64],
            words: 0,
            least: NO_KEY,
        }
    }

    /// It must be empty.
    pub(super) fn open(&mut self) {
        (self.floor, self.span) = (0, SPAN as u64);
    }

    #[inline(always)]
    pub(super) fn is_open(&self) -> bool {
        self.span > 0
    }

    /// Empties it in order of keys, and keeps its links.
    pub(super) fn close(&mut self, mut take: impl FnMut(u64, Node) -> Result<()>) -> Result<()> {
        self.span = 0;
        while let Some((node, key)) = self.peek(u64::MAX) {
            self.pop();
            take(key, node)?;
        }
        Ok(())
    }

    /// Adds a node if its key is within the span and a link is free, and tells whether it did.
    #[inline(always)]
    pub(super) fn push(&mut self, key: u64, node: Node) -> bool {
        let link = self.links.get_mut(usize::from(self.free));
        let Some(link) = link.filter(|_| key.wrapping_sub(self.floor) < self.span) else {
            return false;
        };
        let list = key as usize % SPAN;
        let next = replace(&mut self.heads[list], self.free);
        self.free = replace(link, RingLink { node, next }).next;
        self.occupied[list / 64] |= 1 << (list % 64);
        self.words |= 1 << (list / 64);
        self.least = self.least.min(key);
        true
    }

    /// Makes sure that a link is free, unless there are too many.
    pub(super) fn add_link(&mut self, charge: &mut Charge) -> Result<()> {
        if self.free == END && self.links.len() < MOST_LINKS {
            charge.reserve(&mut self.links, 1)?;
            self.free = self.links.len() as u16;
            self.links.push(RingLink { node: 0, next: END });
        }
        Ok(())
    }

    /// A node with the least key, and that key, unless it is above `last_key`.
    #[inline(always)]
    pub(super) fn peek(&mut self, last_key: u64) -> Option<(Node, u64)> {
        if usize::from(self.top) >= self.links.len() {
            if self.least > last_key.min(NO_KEY - 1) {
                return None;
            }
            let list = self.least as usize % SPAN;
            (self.floor, self.top) = (self.least, replace(&mut self.heads[list], END));
            self.occupied[list / 64] &= !(1 << (list % 64));
            self.words &= !(u16::from(self.occupied[list / 64] == 0) << (list / 64));
            self.least = match self.words {
                0 => NO_KEY,
                _ => self.least_in_word(self.floor).unwrap_or_else(|| self.least_in_later_word()),
            };
        }
        let top = self.links.get(usize::from(self.top))?;
        (self.floor <= last_key).then_some((top.node, self.floor))
    }

    /// The least key from this one on that has its bit in the same word.
    #[inline(always)]
    fn least_in_word(&self, from: u64) -> Option<u64> {
        let bits = self.occupied[from as usize % SPAN / 64] >> (from % 64);
        (bits != 0).then(|| from + u64::from(bits.trailing_zeros()))
    }

    /// The ring may come round to the floor's own word again.
    #[cold]
    fn least_in_later_word(&self) -> u64 {
        let next = self.floor / 64 + 1;
        let skipped = self.words.rotate_right(next as u32).trailing_zeros();
        self.least_in_word(64 * (next + u64::from(skipped))).unwrap_or(NO_KEY)
    }

    /// Removes the node that was just seen, and tells whether there was one.
    #[inline(always)]
    pub(super) fn pop(&mut self) -> bool {
        let Some(link) = self.links.get_mut(usize::from(self.top)) else { return false };
        self.free = replace(&mut self.top, replace(&mut link.next, self.free));
        true
    }
}
