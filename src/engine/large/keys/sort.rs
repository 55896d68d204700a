//! Sorting a memory-load of keys, in steps between which a search can stop.

use alloc::vec::Vec;
use core::cell::Cell;

use super::StoredKey;
use crate::error::Result;
use crate::store::{Checkpoint, strong_hash};

/// The most keys handled between two polls: some milliseconds of work.
const STEP: usize = if cfg!(test) { 64 } else { 1 << 19 };

/// Encodings take longer to compare than words.
const fn step<K: StoredKey>() -> usize {
    if K::IS_WORD { STEP } else { STEP / 16 }
}

/// Sorts in place and removes repeats.
pub(crate) fn sort_distinct<K: StoredKey>(keys: &mut Vec<K>, poll: Checkpoint) -> Result<()> {
    sort(keys, poll)?;
    let Some(mut previous) = keys.first().cloned() else { return Ok(()) };
    let (all, mut kept) = (Cell::from_mut(&mut keys[..]).as_slice_of_cells(), 1);
    for step in all[1..].chunks(step::<K>()) {
        poll()?;
        for key in step.iter().map(Cell::take) {
            all[kept].set(key.clone());
            kept += usize::from(key != previous);
            previous = key;
        }
    }
    keys.truncate(kept);
    Ok(())
}

/// A quicksort down to parts of one step. The pivot is the median of 31 scattered keys.
pub(crate) fn sort<K: StoredKey>(keys: &mut [K], poll: Checkpoint) -> Result<()> {
    if keys.len() <= step::<K>() {
        keys.sort_unstable();
        return Ok(());
    }
    let mut parts = alloc::vec![keys];
    while let Some(part) = parts.pop() {
        poll()?;
        if part.len() <= step::<K>() {
            part.sort_unstable();
            continue;
        }
        let mut sample: [K; 31] = core::array::from_fn(|n| {
            part[strong_hash(&n, part.len() as u64) as usize % part.len()].clone()
        });
        let pivot = &*sample.select_nth_unstable(15).1;
        match partition(part, |key| key < pivot, poll)? {
            // The pivot is the least key, and its copies are in place once they are in front.
            ([], all) => parts.push(partition(all, |key| key == pivot, poll)?.1),
            (low, high) => parts.extend([high, low]),
        }
    }
    Ok(())
}

/// The keys that are `low`, and the others. No branch depends on a key.
fn partition<'k, K: StoredKey>(
    keys: &'k mut [K],
    low: impl Fn(&K) -> bool,
    poll: Checkpoint,
) -> Result<(&'k mut [K], &'k mut [K])> {
    let mut lows = 0;
    for start in (0..keys.len()).step_by(step::<K>()) {
        poll()?;
        for index in start..keys.len().min(start + step::<K>()) {
            let is_low = low(&keys[index]);
            keys.swap(index, lows);
            lows += usize::from(is_low);
        }
    }
    Ok(keys.split_at_mut(lows))
}

#[cfg(test)]
mod tests {
    use alloc::collections::BTreeSet;

    use super::*;

    #[test]
    fn keys_with_few_or_many_repeats_are_sorted_in_steps() {
        for values in [1, 2, 50, u64::MAX] {
            let mut keys: Vec<u64> = (0..5000).map(|n| strong_hash(&n, 0) % values).collect();
            let (expected, mut polls) = (BTreeSet::from_iter(keys.clone()), 0);
            let mut poll = || {
                polls += 1;
                Ok(())
            };
            sort_distinct(&mut keys, &mut poll).unwrap();
            assert_eq!(keys, Vec::from_iter(expected));
            assert!(polls > 5000 / STEP);
        }
    }
}
