//! Tree compression (Laarman, van de Pol and Weber, 2011): a string of bytes as one integer.
//!
//! The string is cut into words, which are paired up as in a tournament. Each word and each pair is
//! numbered once, however many strings have it, so a string that differs from a known one in a few
//! words adds only a few parts. The last pair is the string's *root*.
//!
//! A word that is as in the first string is left out, and a pair with an empty half is just its other
//! half. So the parts of a state that never change cost nothing.

use alloc::vec::Vec;
use core::mem::replace;

use crate::error::{Error, Result};
use crate::store::{Account, Budget, Interner, ShortHash, bytes_of, is_due_to_grow};

/// A part's number plus one, with this bit if it is a pair. Zero is no part.
type Id = u32;
const PAIR: Id = 1 << 31;

const RECENT_BITS: u32 = 11;

/// 2⁶⁴ over the golden ratio, for Fibonacci hashing.
const SCRAMBLE: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Clone, Debug, Default)]
pub(crate) struct Parts {
    /// A word below its position, or the ids of the two halves of a pair.
    table: Interner<u64>,
    /// The parts last looked up and their ids, by hash. Most lookups are for a few parts, which in the
    /// table would each be in a cache line of its own.
    recent: Vec<(u64, Id)>,
    /// The words of the first string, and of the last.
    base: Vec<u32>,
    last: Vec<u32>,
    /// The tree of the last string, laid out as a binary heap with a leaf for each word. Most of the
    /// next string's is the same. A subtree is an id, or a pair that has not been numbered.
    tree: Vec<u64>,
    /// The nodes of one level that have changed, ascending.
    changed: Vec<usize>,
}

fn hash(part: &u64) -> ShortHash {
    ShortHash::new(part.wrapping_mul(SCRAMBLE))
}

#[inline(never)]
fn intern(table: &mut Interner<u64>, part: u64, budget: &mut Budget) -> Result<Id> {
    table.reserve(1, budget, hash)?;
    let found = table.find(hash(&part), |&known| known == part);
    Ok(found.or_else(|vacancy| table.add(vacancy, part, budget))? + 1)
}

impl Parts {
    /// The bytes held.
    pub(crate) fn bytes(&self) -> usize {
        let words = bytes_of(&self.base) + bytes_of(&self.last) + bytes_of(&self.recent);
        self.table.bytes() + words + bytes_of(&self.tree) + bytes_of(&self.changed)
    }

    pub(crate) fn grow_ahead(&mut self, account: &mut dyn Account) -> Result<()> {
        let room = self.table.room();
        let wanted = if is_due_to_grow(self.table.items().len(), room) { room + 1 } else { 0 };
        self.table.reserve(wanted, account, hash)
    }

    /// The root of `bytes`. Strings have the same root only if they are equal.
    pub(crate) fn root(&mut self, bytes: &[u8], budget: &mut Budget) -> Result<u64> {
        if bytes.len() / 4 + 2 > self.base.len() {
            self.make_room(bytes, budget)?;
        }
        self.note_changes(bytes);
        let root = self.renew_tree(budget);
        if root.is_err() {
            self.forget_last();
        }
        root
    }

    /// Makes `bytes` the last string, and lists the leaves at which that differs from the one before.
    /// The words of a string are its length, its bytes four at a time, and then those of the base.
    fn note_changes(&mut self, bytes: &[u8]) {
        let Self { base, last, changed, .. } = self;
        let (whole, rest) = bytes.as_chunks::<4>();
        let (leaves, end) = (base.len(), whole.len() + 2);
        let old_end = last[0] as usize / 4 + 2;
        changed.clear();
        let mut note = |position: usize, word: u32| {
            if replace(&mut last[position], word) != word {
                changed.push(leaves + position);
            }
        };
        note(0, bytes.len() as u32);
        (1..).zip(whole).for_each(|(position, &word)| note(position, u32::from_le_bytes(word)));
        note(end - 1, rest.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte)));
        (end..old_end).for_each(|position| note(position, base[position]));
    }

    /// Works out again the subtrees above the leaves that have changed.
    fn renew_tree(&mut self, budget: &mut Budget) -> Result<u64> {
        let Self { table, recent, base, last, tree, changed } = self;
        let mut number = |part: u64| -> Result<Id> {
            let cached = &mut recent[(part.wrapping_mul(SCRAMBLE) >> (64 - RECENT_BITS)) as usize];
            if cached.0 != part {
                *cached = (part, intern(table, part, budget)?);
            }
            Ok(cached.1)
        };
        for &leaf in &*changed {
            let position = leaf - base.len();
            tree[leaf] = match last[position] ^ base[position] {
                0 => 0,
                change => number((position as u64) << 32 | u64::from(change))?.into(),
            };
        }
        while changed.first().is_some_and(|&node| node > 1) {
            changed.iter_mut().for_each(|node| *node /= 2);
            changed.dedup();
            for &node in &*changed {
                let halves = &mut tree[2 * node..][..2];
                tree[node] = if halves[0] == 0 || halves[1] == 0 {
                    halves[0] | halves[1]
                } else {
                    for half in halves.iter_mut().filter(|half| **half >> 32 != 0) {
                        *half = (number(*half)? | PAIR).into();
                    }
                    halves[0] << 32 | halves[1]
                };
            }
        }
        // The root is a pair that is not numbered, even if it was numbered as part of another string.
        Ok(match tree[1] {
            id if id >> 31 == 1 => table.items()[(id as Id & !PAIR) as usize - 1],
            root => root,
        })
    }

    /// Makes the base the last string. Its tree is empty.
    fn forget_last(&mut self) {
        self.last.clone_from(&self.base);
        self.tree.fill(0);
    }

    #[cold]
    fn make_room(&mut self, bytes: &[u8], budget: &mut Budget) -> Result<()> {
        if u32::try_from(bytes.len()).is_err() {
            return Err(Error::invalid("`Compressed` takes states of less than 4 GiB"));
        }
        let (is_first, leaves) = (self.base.is_empty(), (bytes.len() / 4 + 2).next_power_of_two());
        let more = leaves - self.base.len();
        if self.recent.is_empty() {
            self.recent = budget.filled((0, 0), 1 << RECENT_BITS)?;
        }
        self.changed.clear();
        budget.reserve_exact(&mut self.changed, leaves)?;
        budget.reserve_exact(&mut self.tree, 2 * more)?;
        budget.reserve_exact(&mut self.last, more)?;
        budget.reserve_exact(&mut self.base, more)?;
        self.tree.resize(2 * leaves, 0);
        self.last.resize(leaves, 0);
        self.base.resize(leaves, 0);
        if is_first {
            self.note_changes(bytes);
            self.base.clone_from(&self.last);
        }
        self.forget_last();
        Ok(())
    }

    /// Replaces the contents of `bytes` with the string that has this root.
    pub(crate) fn restore(&self, root: u64, bytes: &mut Vec<u8>) {
        bytes.clear();
        bytes.extend(self.base.iter().flat_map(|word| word.to_le_bytes()));
        self.apply(root, bytes.as_chunks_mut().0);
        let len = u32::from_le_bytes(bytes.as_chunks().0[0]);
        bytes.truncate(4 + len as usize);
        bytes.drain(..4);
    }

    /// Makes the changes under a pair of ids. It recurses at most 32 deep.
    fn apply(&self, pair: u64, words: &mut [[u8; 4]]) {
        for id in [(pair >> 32) as Id, pair as Id].into_iter().filter(|&id| id != 0) {
            let part = self.table.items()[(id & !PAIR) as usize - 1];
            if id & PAIR != 0 {
                self.apply(part, words);
            } else {
                let word = &mut words[(part >> 32) as usize];
                *word = (u32::from_le_bytes(*word) ^ part as u32).to_le_bytes();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn a_root_stands_for_exactly_one_string() {
        let (mut parts, mut rng) = (Parts::default(), fastrand::Rng::with_seed(1));
        let budget = &mut Budget::default();
        let (mut roots, mut string, mut back) = (HashMap::new(), std::vec![7; 9], Vec::new());
        for _ in 0..20_000 {
            let root = parts.root(&string, budget).unwrap();
            assert_eq!(*roots.entry(string.clone()).or_insert(root), root);
            match rng.u8(..8) {
                0 => string.resize(rng.usize(..70), 0),
                _ => drop(string.get_mut(rng.usize(..70)).map(|byte| *byte = rng.u8(..2))),
            }
        }
        for (string, root) in roots {
            parts.restore(root, &mut back);
            assert_eq!(back, string);
        }
        assert_eq!(parts.bytes(), budget.held());
    }
}
