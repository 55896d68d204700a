//! Tree compression (Laarman, van de Pol and Weber, 2011): a string of bytes as one integer.
//!
//! The string is cut into words, which are paired up as in a tournament. Each word and each pair is
//! numbered once, however many strings have it, so a string that differs from a known one in a few
//! words adds only a few parts. The last pair is the string's *root*.
//!
//! A word that is as in the first string is left out, and a pair with an empty half is just its other
//! half. So the parts of a state that never change cost nothing.

use alloc::vec::Vec;

use crate::error::Result;
use crate::store::{Account, Budget, Interner, ShortHash, bytes_of, is_due_to_grow};

/// A part's number plus one, with this bit if it is a pair. Zero is no part.
type Id = u32;
const PAIR: Id = 1 << 31;

#[derive(Clone, Debug, Default)]
pub(crate) struct Parts {
    /// A word below its position, or the ids of the two halves of a pair.
    table: Interner<u64>,
    /// The words of the first string.
    base: Vec<u32>,
    /// The part last seen at each place in the tree, and its id. Most of a string is as in the last.
    recent: Vec<(u64, Id)>,
    /// One level of the tree, each subtree as an id or a pair that has not been numbered yet.
    level: Vec<u64>,
}

fn hash(part: &u64) -> ShortHash {
    ShortHash::new(part.wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

/// The length of a string and then its bytes, four at a time.
fn words(bytes: &[u8]) -> impl Iterator<Item = u32> {
    let (whole, rest) = bytes.as_chunks();
    let last = rest.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
    [bytes.len() as u32]
        .into_iter()
        .chain(whole.iter().map(|&it| u32::from_le_bytes(it)))
        .chain([last])
}

impl Parts {
    /// The bytes held.
    pub(crate) fn bytes(&self) -> usize {
        self.table.bytes() + bytes_of(&self.base) + bytes_of(&self.recent) + bytes_of(&self.level)
    }

    pub(crate) fn grow_ahead(&mut self, account: &mut dyn Account) -> Result<()> {
        let room = self.table.room();
        let wanted = if is_due_to_grow(self.table.items().len(), room) { room + 1 } else { 0 };
        self.table.reserve(wanted, account, hash)
    }

    /// The root of `bytes`. Strings have the same root only if they are equal.
    pub(crate) fn root(&mut self, bytes: &[u8], budget: &mut Budget) -> Result<u64> {
        let mut len = bytes.len() / 4 + 2;
        if len > self.level.len() {
            self.make_room(bytes, len, budget)?;
        }
        self.table.reserve(2 * len, budget, hash)?;
        let Self { table, base, recent, level } = self;
        let mut number = |place: usize, part: u64| -> Result<Id> {
            if recent[place].0 != part {
                let found = table.find(hash(&part), |&known| known == part);
                let number = found.or_else(|vacancy| table.add(vacancy, part, budget))?;
                recent[place] = (part, number + 1);
            }
            Ok(recent[place].1)
        };

        words(bytes).enumerate().try_for_each(|(position, word)| {
            level[position] = match word ^ base[position] {
                0 => 0,
                change => number(position, (position as u64) << 32 | u64::from(change))?.into(),
            };
            Ok(())
        })?;
        let mut first_place = 0;
        while len > 1 {
            for n in 0..len / 2 {
                let mut id_of = |n: usize| match Id::try_from(level[n]) {
                    Ok(id) => Ok(id),
                    Err(_) => number(first_place + n, level[n]).map(|id| id | PAIR),
                };
                level[n] = match (level[2 * n], level[2 * n + 1]) {
                    (0, only) | (only, 0) => only,
                    _ => u64::from(id_of(2 * n)?) << 32 | u64::from(id_of(2 * n + 1)?),
                };
            }
            level[len / 2] = level[len - 1];
            (first_place, len) = (first_place + len, len.div_ceil(2));
        }
        Ok(level[0])
    }

    #[cold]
    fn make_room(&mut self, bytes: &[u8], len: usize, budget: &mut Budget) -> Result<()> {
        if u32::try_from(bytes.len()).is_err() {
            return Err(crate::Error::invalid("`Compressed` takes states of less than 4 GiB"));
        }
        // Halving a level rounds up, which adds at most one place for each of 32 levels.
        let (more, places) = (len - self.level.len(), 2 * len + 32);
        budget.reserve(&mut self.base, more)?;
        budget.reserve(&mut self.level, more)?;
        let more_places = places - self.recent.len();
        budget.reserve(&mut self.recent, more_places)?;
        if self.base.is_empty() {
            self.base.extend(words(bytes));
        }
        self.base.resize(len, 0);
        self.level.resize(len, 0);
        self.recent.resize(places, (0, 0));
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
