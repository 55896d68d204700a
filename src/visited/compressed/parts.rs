//! Tree compression (Laarman, van de Pol and Weber, 2011): a string of bytes as one integer.
//!
//! The string is cut into words, which are paired up as in a tournament. Each word and each pair is
//! numbered once, however many strings have it, so a string that differs from a known one in a few
//! words adds only a few parts. The last pair is the string's *root*.
//!
//! A word that is as in the first string is left out, and a pair with an empty half is just its other
//! half. So the parts of a state that never change cost nothing.
//!
//! Strings are taken in batches, whose trees are worked out together a level at a time. So the cache
//! misses of a level overlap.

use alloc::vec::Vec;
use core::mem::{replace, take};

use super::part_table::{Id, PAIR, PartTable};
use crate::error::{Error, Result};
use crate::store::{Account, Budget, bytes_of};

/// Changes are worked off early, in the middle of a batch, once there are this many.
const MAX_CHANGES: usize = 1024;

#[derive(Clone, Debug, Default)]
pub(crate) struct Parts {
    table: PartTable,
    /// The words of the first string, and of the last.
    base: Vec<u32>,
    last: Vec<u32>,
    /// The tree of the last string, laid out as a binary heap with a leaf for each word. Most of the
    /// next string's is the same.
    tree: Vec<u64>,
    /// How each waiting string's tree differs from the one before at one level, in order.
    changes: Vec<Change>,
    /// The root of each string of the batch, up to those that wait.
    roots: Vec<u64>,
    waiting: u32,
}

#[derive(Clone, Copy, Debug)]
struct Change {
    /// Which of the waiting strings.
    string: u32,
    node: u32,
    subtree: u64,
}

impl Parts {
    /// The bytes held.
    pub(crate) fn bytes(&self) -> usize {
        let words = bytes_of(&self.base) + bytes_of(&self.last);
        let batch = bytes_of(&self.changes) + bytes_of(&self.roots);
        self.table.bytes() + words + bytes_of(&self.tree) + batch
    }

    pub(crate) fn grow_ahead(&mut self, account: &mut dyn Account) -> Result<()> {
        self.table.grow_ahead(account)
    }

    /// The root of `bytes`. Strings have the same root only if they are equal.
    pub(crate) fn root(&mut self, bytes: &[u8], budget: &mut Budget) -> Result<u64> {
        self.begin_batch();
        self.add(bytes, budget)?;
        Ok(self.roots(budget)?[0])
    }

    /// Drops the last batch, which may have failed half way.
    #[inline]
    pub(super) fn begin_batch(&mut self) {
        self.roots.clear();
        if self.waiting > 0 {
            self.forget_last();
        }
    }

    /// Adds a string to the batch.
    pub(super) fn add(&mut self, bytes: &[u8], budget: &mut Budget) -> Result<()> {
        let is_longest = bytes.len() / 4 + 2 > self.base.len();
        if is_longest || self.changes.len() >= MAX_CHANGES {
            self.roots(budget)?;
        }
        if is_longest {
            self.make_room(bytes, budget)?;
        }
        budget.reserve(&mut self.changes, self.base.len())?;
        self.note_changes(bytes);
        Ok(())
    }

    /// Makes `bytes` the last string, and lists the leaves at which that differs from the one before.
    /// The words of a string are its length, its bytes four at a time, and then those of the base.
    fn note_changes(&mut self, bytes: &[u8]) {
        let Self { base, last, changes, waiting, .. } = self;
        let (whole, rest) = bytes.as_chunks::<4>();
        let (string, end) = (*waiting, whole.len() + 2);
        let old_end = last[0] as usize / 4 + 2;
        let mut note = |position: usize, word: u32| {
            if replace(&mut last[position], word) != word {
                let (node, subtree) = (base.len() + position, word ^ base[position]);
                changes.push(Change { string, node: node as u32, subtree: subtree.into() });
            }
        };
        note(0, bytes.len() as u32);
        (1..).zip(whole).for_each(|(position, &word)| note(position, u32::from_le_bytes(word)));
        note(end - 1, rest.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte)));
        (end..old_end).for_each(|position| note(position, base[position]));
        *waiting += 1;
    }

    /// The root of each string of the batch.
    pub(super) fn roots(&mut self, budget: &mut Budget) -> Result<&[u64]> {
        budget.reserve(&mut self.roots, self.waiting as usize)?;
        self.raise_changes(budget)?;
        let mut changes = self.changes.drain(..).peekable();
        for string in 0..take(&mut self.waiting) {
            if let Some(change) = changes.next_if(|change| change.string == string) {
                self.tree[1] = change.subtree;
            }
            // A root is a pair that is not numbered, even if it was as part of another string.
            self.roots.push(match self.tree[1] {
                id if id >> 31 == 1 => self.table.part(id as Id),
                root => root,
            });
        }
        Ok(&self.roots)
    }

    /// Turns changes of words into changes of their parents, and so on up to the top of the tree.
    fn raise_changes(&mut self, budget: &mut Budget) -> Result<()> {
        let Self { table, base, tree, changes, .. } = self;
        for change in changes.iter_mut().filter(|change| change.subtree != 0) {
            let position = change.node as usize - base.len();
            change.subtree = table.number((position as u64) << 32 | change.subtree, budget)?.into();
        }
        while changes.first().is_some_and(|change| change.node > 1) {
            let mut kept = 0;
            for index in 0..changes.len() {
                let Change { string, node, subtree } = changes[index];
                tree[node as usize] = subtree;
                let is_sibling = |next: &Change| (next.string, next.node) == (string, node ^ 1);
                if !changes.get(index + 1).is_some_and(is_sibling) {
                    let halves = &mut tree.as_chunks_mut().0[node as usize / 2];
                    let subtree = table.join(halves, budget)?;
                    if node / 2 > 1 {
                        table.prefetch(subtree);
                    }
                    changes[kept] = Change { string, node: node / 2, subtree };
                    kept += 1;
                }
            }
            changes.truncate(kept);
        }
        Ok(())
    }

    /// Makes the base the last string. Its tree is empty.
    fn forget_last(&mut self) {
        self.last.clone_from(&self.base);
        self.tree.fill(0);
        self.changes.clear();
        self.waiting = 0;
    }

    #[cold]
    fn make_room(&mut self, bytes: &[u8], budget: &mut Budget) -> Result<()> {
        if u32::try_from(bytes.len()).is_err() {
            return Err(Error::invalid("`Compressed` takes states of less than 4 GiB"));
        }
        let (is_first, leaves) = (self.base.is_empty(), (bytes.len() / 4 + 2).next_power_of_two());
        let more = leaves - self.base.len();
        self.table.prepare(budget)?;
        budget.reserve(&mut self.changes, leaves)?;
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
            let part = self.table.part(id);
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

    #[test]
    fn batches_give_the_same_roots_even_after_one_has_failed() {
        let (mut parts, mut rng) = (Parts::default(), fastrand::Rng::with_seed(2));
        let (budget, mut failures, mut back) = (&mut Budget::default(), 0, Vec::new());
        for round in 0..300 {
            let mut string = || Vec::from_iter((0..rng.usize(..=round)).map(|_| rng.u8(..3)));
            let mut batch = Vec::from_iter((0..round % 50).map(|_| string()));
            batch.extend(batch.last().cloned());
            let mut roots_within = |limit| {
                budget.limit = limit;
                parts.begin_batch();
                batch.iter().try_for_each(|string| parts.add(string, budget))?;
                parts.roots(budget).map(<[u64]>::to_vec)
            };
            failures += usize::from(roots_within(0).is_err());
            for (root, string) in roots_within(usize::MAX).unwrap().into_iter().zip(&batch) {
                assert_eq!(parts.root(string, budget), Ok(root));
                parts.restore(root, &mut back);
                assert_eq!(back, *string);
            }
        }
        assert!(failures > 10);
    }
}
