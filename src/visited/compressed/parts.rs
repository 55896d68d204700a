//! Tree compression (Laarman, van de Pol and Weber, 2011): a string of bytes as one integer.
//!
//! The string is cut into words, which are paired up as in a tournament. Each word and each pair is
//! numbered once, however many strings have it, so a string that differs from a known one in a few
//! words adds only a few parts. The last pair is the string's *root*.
//!
//! A word that is as in the first string is left out, and a pair with an empty half is just its other
//! half. So the parts of a state that never change cost nothing.

use alloc::vec::Vec;
use core::mem::swap;

use super::encoding::Encodings;
use super::part_table::{Id, PAIR, PartTable};
use crate::error::{Error, Result};
use crate::store::{Budget, Charge, Checkpoint};

/// The words of a string are its length, and then its bytes four at a time. Each is kept as its
/// exclusive or with the first string's.
#[derive(Clone, Debug, Default)]
pub(super) struct Parts {
    table: PartTable,
    /// The first string.
    base: Option<Vec<u8>>,
    /// The words of the string at hand and of the last, padded with zeros to a power of two.
    words: Vec<u32>,
    last: Vec<u32>,
    /// The tree of the last string, laid out as a binary heap with a leaf for each word. Most of the
    /// next string's is the same.
    tree: Vec<u64>,
    /// Pays for those four.
    charge: Charge,
}

impl Parts {
    /// The bytes held.
    pub(super) fn bytes(&self) -> usize {
        self.table.bytes() + self.charge.bytes()
    }

    pub(super) fn budget(&self) -> &Budget {
        self.charge.budget()
    }

    pub(super) fn charge_to(&mut self, budget: &Budget) {
        self.table.charge_to(budget);
        self.charge.move_to(budget);
    }

    /// A bound on the length of the strings so far.
    pub(super) fn longest(&self) -> usize {
        4 * self.last.capacity()
    }

    #[inline]
    pub(super) fn grow_ahead(&mut self, poll: Checkpoint) -> Result<()> {
        self.table.grow_ahead(poll)
    }

    /// Keeps `bytes`, and gives their root.
    pub(super) fn add(&mut self, bytes: &[u8]) -> Result<u64> {
        if u32::try_from(bytes.len()).is_err() {
            return Err(Error::invalid("`Compressed` takes states of less than 4 GiB"));
        }
        if self.base.is_none() {
            self.table.prepare()?;
            let mut base = Vec::new();
            zero(&mut base, bytes.len(), &mut self.charge)?;
            self.base.insert(base).copy_from_slice(bytes);
        }
        let leaves = (1 + bytes.len().div_ceil(4)).next_power_of_two();
        zero(&mut self.words, leaves, &mut self.charge)?;
        if self.last.len() != leaves {
            self.last.clear();
            zero(&mut self.tree, 2 * leaves, &mut self.charge)?;
            zero(&mut self.last, leaves, &mut self.charge)?;
        }
        let base = self.base.as_deref().unwrap_or_default();
        self.words[0] = (bytes.len() ^ base.len()) as u32;
        mix_in(&mut self.words[1..], bytes);
        mix_in(&mut self.words[1..], &base[..base.len().min(bytes.len())]);
        // A tree that was left half done is of no use to the next string.
        self.update(1, 0, leaves).inspect_err(|_| self.last.clear())?;
        swap(&mut self.words, &mut self.last);
        Ok(self.tree[1])
    }

    /// Works out the subtree at `node`, which covers `len` words from `first`.
    fn update(&mut self, node: usize, first: usize, len: usize) -> Result<()> {
        let (words, last) = (&self.words[first..][..len], &self.last[first..][..len]);
        self.tree[node] = match *words {
            _ if words.iter().eq(last) => return Ok(()),
            [0] => 0,
            [word] => self.table.number((first as u64) << 32 | u64::from(word))?.into(),
            _ => {
                self.update(2 * node, first, len / 2)?;
                self.update(2 * node + 1, first + len / 2, len / 2)?;
                self.table.join(&mut self.tree.as_chunks_mut().0[node])?
            }
        };
        Ok(())
    }

    /// Appends the string that has this root to `strings`, and gives it. The time depends on that
    /// string's length alone.
    pub(super) fn restore<'a>(&self, root: u64, strings: &'a mut Encodings) -> Result<&'a [u8]> {
        let base = self.base.as_deref().unwrap_or_default();
        let len = base.len() ^ self.length_word(root) as usize;
        let bytes = strings.extend(len)?;
        let (shared, beyond) = bytes.split_at_mut(len.min(base.len()));
        shared.copy_from_slice(&base[..shared.len()]);
        beyond.fill(0);
        self.apply(root, bytes);
        Ok(bytes)
    }

    /// The first word, which is the leftmost leaf unless it was left out.
    fn length_word(&self, root: u64) -> u32 {
        let mut id = if root >> 32 == 0 { root } else { root >> 32 } as Id;
        while id & PAIR != 0 {
            id = (self.table.part(id) >> 32) as Id;
        }
        if id == 0 { 0 } else { self.table.part(id).try_into().unwrap_or(0) }
    }

    /// Makes the changes under a pair of ids. It recurses at most 32 deep.
    fn apply(&self, pair: u64, bytes: &mut [u8]) {
        for id in [(pair >> 32) as Id, pair as Id] {
            if id & PAIR != 0 {
                self.apply(self.table.part(id), bytes);
            } else if id != 0 {
                let part = self.table.part(id);
                if let Some(index) = ((part >> 32) as usize).checked_sub(1) {
                    flip(&mut bytes[4 * index..], part as u32);
                }
            }
        }
    }
}

/// Makes `list` this many zeros.
fn zero<T: Clone + Default>(list: &mut Vec<T>, len: usize, charge: &mut Charge) -> Result<()> {
    list.clear();
    charge.reserve_exact(list, len)?;
    list.resize(len, T::default());
    Ok(())
}

/// An exclusive or of `bytes` into `words`.
fn mix_in(words: &mut [u32], bytes: &[u8]) {
    let (whole, rest) = bytes.as_chunks();
    words.iter_mut().zip(whole).for_each(|(word, &bytes)| *word ^= u32::from_le_bytes(bytes));
    for (index, &byte) in rest.iter().enumerate() {
        words[whole.len()] ^= u32::from(byte) << (8 * index);
    }
}

/// An exclusive or of `word` into the start of `bytes`, which may be fewer than four.
#[inline]
fn flip(bytes: &mut [u8], word: u32) {
    match bytes.first_chunk_mut() {
        Some(bytes) => *bytes = (u32::from_le_bytes(*bytes) ^ word).to_le_bytes(),
        None => bytes.iter_mut().zip(word.to_le_bytes()).for_each(|(byte, bits)| *byte ^= bits),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_string_comes_back_from_its_root_even_after_failures() {
        let (mut parts, mut rng) = (Parts::default(), fastrand::Rng::with_seed(1));
        let (budget, mut failures) = (Budget::new(0), 0);
        parts.charge_to(&budget);
        let (mut kept, mut string) = (Vec::new(), std::vec![7; 9]);
        for _ in 0..20_000 {
            budget.set_limit(0);
            failures += usize::from(parts.add(&string).is_err());
            budget.set_limit(usize::MAX);
            kept.push((parts.add(&string).unwrap(), string.clone()));
            match rng.u8(..8) {
                0 => string.resize(rng.usize(..70), 0),
                _ => drop(string.get_mut(rng.usize(..70)).map(|byte| *byte = rng.u8(..3))),
            }
        }
        let back = &mut Encodings::default();
        for (root, string) in kept {
            back.clear();
            assert_eq!(parts.restore(root, back).unwrap(), string);
        }
        assert!(failures > 5);
        assert_eq!(parts.bytes(), budget.held());
    }

    #[test]
    fn a_short_string_costs_its_own_length_beside_a_long_one() {
        let (short, long) = (&[1, 2, 3][..], &std::vec![9; 1 << 20][..]);
        for order in [[short, long], [long, short]] {
            let mut parts = Parts::default();
            for string in order {
                parts.add(string).unwrap();
            }
            let (root, back) = (parts.add(&[4; 5]).unwrap(), &mut Encodings::default());
            parts.restore(root, back).unwrap();
            assert_eq!((back.bytes(), parts.tree.len()), (&[4; 5][..], 8));
        }
    }
}
