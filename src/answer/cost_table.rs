//! The least cost for each index, in a byte.

use alloc::vec::Vec;

use crate::error::{Error, Result};
use crate::store::brief_debug;

/// A pattern database: the least cost for each index, made by
/// [`Dijkstra::cost_table`](crate::Dijkstra::cost_table) or
/// [`TwoBitBfs::cost_table`](crate::TwoBitBfs::cost_table).
///
/// No entry is above the true cost, so each is an admissible estimate. To build a table only once,
/// save its bytes:
///
/// ```
/// use state_space_search::{CostTable, Dijkstra, from_fn};
///
/// let clock = from_fn(0_usize, |hour| [(hour + 5) % 12]).ranked(12, |&hour| hour as u64);
/// let table = Dijkstra::new(&clock).cost_table(12, |&hour| hour)?;
/// let saved = table.as_bytes().to_vec();
/// assert_eq!(CostTable::from_bytes(12, saved)?.get(3), Some(3));
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct CostTable {
    costs: Vec<u8>,
}

impl CostTable {
    /// Stands for this cost and every greater one.
    pub(crate) const SATURATED: u8 = 254;
    pub(crate) const UNREACHED: u8 = 255;

    /// The table that gave these [bytes](Self::as_bytes). `len` is the length that it was built
    /// with, and any other number of bytes is [`InvalidInput`](crate::ErrorKind::InvalidInput).
    /// Nothing else about them can be checked.
    pub fn from_bytes(len: usize, bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let costs = bytes.into();
        if costs.len() != len {
            return Err(Error::invalid(format_args!(
                "a cost table of length {len} has {len} bytes, not {}; build it again",
                costs.len()
            )));
        }
        Ok(Self { costs })
    }

    /// One byte for each index: its cost, or 255 for none.
    pub fn as_bytes(&self) -> &[u8] {
        &self.costs
    }

    /// The least cost of a state with this index, where 254 means that much or more.
    ///
    /// `None` means that no such state was reached, or that `index` is past the end. In an
    /// estimate, `unwrap_or(0)` is always safe. If the table was built with a `max_cost` and from
    /// every goal, such a state costs more than that, so `max_cost` is safe too.
    #[inline]
    pub fn get(&self, index: usize) -> Option<u8> {
        self.costs.get(index).copied().filter(|&cost| cost != Self::UNREACHED)
    }
}

brief_debug!([] CostTable, "len": costs.len());
