//! Comparing badness and selecting by it, where a comparison may fail.

use core::cmp::Ordering;

use crate::engine::support::meter::Meter;
use crate::error::{Error, ErrorKind, Result};
use crate::store::{Account, fixed_hash};

/// The item that sorting would put at position `nth`, by Hoare's selection with scattered pivots.
/// Unlike the standard library's, it can be stopped by a limit or by a comparison that fails.
pub(super) fn quickselect(
    mut items: &mut [u32],
    mut nth: usize,
    meter: &mut Meter,
    is_less: impl Fn(u32, u32) -> Result<bool>,
) -> Result<u32> {
    loop {
        let last = items.len() - 1;
        items.swap(fixed_hash(&last) as usize % items.len(), last);
        let (pivot, mut below) = (items[last], 0);
        for index in 0..last {
            meter.pace(index)?;
            let is_below = is_less(items[index], pivot)?;
            items.swap(below, index);
            below += usize::from(is_below);
        }
        items.swap(below, last);
        match nth.cmp(&below) {
            Ordering::Less => items = &mut items[..below],
            Ordering::Equal => return Ok(pivot),
            Ordering::Greater => (items, nth) = (&mut items[below + 1..], nth - below - 1),
        }
    }
}

#[inline(always)]
pub(super) fn compare<B: PartialOrd>(a: &B, b: &B) -> Result<Ordering> {
    a.partial_cmp(b).ok_or_else(incomparable)
}

#[cold]
fn incomparable() -> Error {
    Error::new(ErrorKind::InvalidCost, "a badness is NaN, or cannot be compared with another")
}
