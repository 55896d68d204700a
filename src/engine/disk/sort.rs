//! Sorting a memory-load of keys.

use alloc::vec::Vec;

use super::archive::Poll;
use crate::error::Result;
use crate::store::Word;

/// Sorts in place and removes repeats.
pub(super) fn sort_distinct<K: Word>(keys: &mut Vec<K>, poll: Poll) -> Result<()> {
    poll()?;
    keys.sort_unstable();
    keys.dedup();
    Ok(())
}
