//! A count of states by depth.

use alloc::vec::Vec;
use core::fmt;

/// How many states lie at each distance from the starts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Census {
    layers: Vec<u64>,
    exact: bool,
    truncated: bool,
    pub(crate) skips_dominated: bool,
}

impl Census {
    pub(crate) fn new(layers: Vec<u64>, exact: bool, truncated: bool) -> Self {
        Self { layers, exact, truncated, skips_dominated: false }
    }

    /// The number of states at each depth, from the starts at depth 0. No layer is empty.
    pub fn layers(&self) -> &[u64] {
        &self.layers
    }

    /// The number of states in all layers.
    pub fn total(&self) -> u64 {
        self.layers.iter().sum()
    }

    /// False if a lossy visited set may have hidden states or put them in too deep a layer. The
    /// engine's [`Stats::missed_estimate`](crate::Stats::missed_estimate) says about how many.
    ///
    /// Also false with [`Dominance`](crate::visited::Dominance), which counts only the states that it does not skip.
    pub fn is_exact(&self) -> bool {
        self.exact && !self.skips_dominated
    }

    /// Whether there are states beyond `max_depth`, which were not counted.
    pub fn is_truncated(&self) -> bool {
        self.truncated
    }
}

/// A line for each layer, then the total.
impl fmt::Display for Census {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total = self.total();
        let width = (total.max(1).ilog10() as usize + 1).max("states".len());
        writeln!(f, "depth  {:>width$}", "states")?;
        for (depth, count) in self.layers.iter().enumerate() {
            writeln!(f, "{depth:>5}  {count:>width$}")?;
        }
        write!(f, "total  {total:>width$}")?;
        if !self.exact {
            f.write_str(" (not exact: the visited set is lossy)")?;
        }
        if self.skips_dominated {
            f.write_str(" (not all states: dominated ones were skipped)")?;
        }
        if self.truncated {
            f.write_str(" (cut off by max_depth)")?;
        }
        Ok(())
    }
}
