//! The entries of the priority queue, and the ways to put them in order, with the least last.

use alloc::vec::Vec;
use core::cmp::Reverse;

use crate::error::Result;
use crate::store::{Budget, Node, bytes_of};

/// A longer list is sorted in place, so that no large copy is needed.
const MAX_COPIED: usize = 2048;

/// Entries leave in the order of their fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Entry {
    pub(crate) key: u64,
    pub(crate) tie: u32,
    pub(crate) node: Node,
}

impl Entry {
    #[inline(always)]
    pub(super) fn rank(self) -> u128 {
        u128::from(self.key) << 64 | u128::from(self.tie)
    }
}

/// Puts `entry` among the sorted entries before the last, whose place it takes, and tells how many it
/// passed. It goes ahead of its equals, which makes a search dive along a plateau.
#[inline(always)]
pub(super) fn insert_in_order(entries: &mut [Entry], entry: Entry) -> usize {
    let mut place = entries.len() - 1;
    while let Some(&before) = entries.get(place.wrapping_sub(1))
        && before.rank() < entry.rank()
    {
        entries[place] = before;
        place -= 1;
    }
    entries[place] = entry;
    entries.len() - 1 - place
}

/// A distribution sort. The entries of a bucket are spread fairly evenly, so dealing them into as many
/// cells as there are entries leaves little to compare.
#[derive(Default)]
pub(super) struct Sorter {
    copy: Vec<Entry>,
    /// For each cell, where its next entry goes.
    places: Vec<u32>,
}

impl Sorter {
    pub(super) fn bytes(&self) -> usize {
        bytes_of(&self.copy) + bytes_of(&self.places)
    }

    /// There must be at least one entry.
    pub(super) fn sort(&mut self, entries: &mut [Entry], budget: &mut Budget) -> Result<()> {
        let first = entries[0];
        let (keys, ties) = entries.iter().fold((0, 0), |(keys, ties), entry| {
            (keys | entry.key ^ first.key, ties | entry.tie ^ first.tie)
        });
        match (keys, ties) {
            (0, 0) => return Ok(()),
            _ if entries.len() > MAX_COPIED => {}
            (0, _) => self.deal(entries, |entry| entry.tie.into(), budget)?,
            _ => self.deal(entries, |entry| entry.key, budget)?,
        }
        let mut passed = 0;
        for last in 1..entries.len() {
            let entry = entries[last];
            if entries[last - 1].rank() < entry.rank() {
                passed += insert_in_order(&mut entries[..=last], entry);
                if passed > 4 * entries.len().min(MAX_COPIED) {
                    entries.sort_unstable_by_key(|entry| Reverse(entry.rank()));
                    break;
                }
            }
        }
        Ok(())
    }

    /// Orders entries by the leading bits of a field in which they differ.
    #[inline(always)]
    fn deal(
        &mut self,
        entries: &mut [Entry],
        field: impl Fn(&Entry) -> u64,
        budget: &mut Budget,
    ) -> Result<()> {
        let widen = |(least, most): (u64, u64), it| (least.min(it), most.max(it));
        let (least, most) = entries.iter().map(&field).fold((u64::MAX, 0), widen);
        let shift = (most - least).ilog2().saturating_sub(entries.len().ilog2() + 1);
        let cell = |entry: &Entry| ((most - field(entry)) >> shift) as usize;
        let (Self { copy, places }, cells) = (self, ((most - least) >> shift) as usize + 1);
        copy.clear();
        places.clear();
        budget.reserve(copy, entries.len())?;
        budget.reserve(places, cells)?;
        copy.extend_from_slice(entries);
        places.resize(cells, 0);

        let places = &mut places[..];
        copy.iter().for_each(|entry| places[cell(entry)] += 1);
        places.iter_mut().fold(0, |before, place| before + core::mem::replace(place, before));
        for entry in copy.iter() {
            let place = &mut places[cell(entry)];
            entries[*place as usize] = *entry;
            *place += 1;
        }
        Ok(())
    }
}
