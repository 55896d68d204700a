//! How much work a search has done.

use core::fmt;
use core::time::Duration;

/// The work done on the latest question, whether it ended in an answer or an error.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// Distinct states found, starts included. An engine that remembers no states counts every one
    /// that it generates.
    pub states: u64,
    /// States expanded, that is, asked for their successors.
    pub expansions: u64,
    /// The most moves between a start and a state found. Engines that order states by cost and
    /// remember them leave it at zero.
    pub depth: usize,
    /// The most bytes held, not counting the old storage of a visited set while it grows. Heap memory
    /// inside states is estimated as for [`Limits::memory_bytes`](crate::Limits::memory_bytes). With no such
    /// limit, only the first two states and a sample of the rest are weighed, so a small search leaves most of that
    /// out. It then also includes what was set aside on the guess that this search is as large as the thread's last,
    /// or meets every rank.
    pub memory_bytes: usize,
    /// An estimate of the states that a lossy visited set mistook for known ones.
    pub missed_estimate: f64,
    /// The time taken. The clock is read only for a time limit or a progress closure, so without
    /// either this is `None`.
    pub elapsed: Option<Duration>,
}

impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} states, {} expanded", self.states, self.expansions)?;
        if self.depth > 0 {
            write!(f, ", depth {}", self.depth)?;
        }
        match self.memory_bytes as f64 / 1024.0 {
            kib @ ..1024.0 => write!(f, ", {kib:.1} KiB")?,
            kib => write!(f, ", {:.1} MiB", kib / 1024.0)?,
        }
        match self.elapsed {
            Some(elapsed) => write!(f, ", {elapsed:.1?}"),
            None => Ok(()),
        }
    }
}
