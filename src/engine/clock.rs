//! When to look at the time limit and to report progress.

#[cfg(feature = "std")]
use std::time::{Duration, Instant};

use crate::error::Result;
#[cfg(feature = "std")]
use crate::error::{Error, ErrorKind};
use crate::limits::Limits;
use crate::stats::Stats;

/// The most expansions between two checks.
pub(super) const MAX_STRIDE: u64 = 1024;

/// Exists only for a time limit or progress.
#[cfg(feature = "std")]
#[derive(Clone)]
pub(super) struct Clock {
    started: Instant,
    pub(super) limit: Option<Duration>,
    last_read: Duration,
    report_at: Duration,
    /// Expansions between readings, which shrinks to one while they are slow.
    pub(super) stride: u64,
}

#[cfg(feature = "std")]
impl Clock {
    #[inline]
    pub(super) fn start(limits: &Limits, for_progress: bool) -> Option<Self> {
        (for_progress || limits.time.is_some()).then(|| Self {
            started: Instant::now(),
            limit: limits.time,
            last_read: Duration::ZERO,
            report_at: Duration::ZERO,
            stride: 1,
        })
    }

    pub(super) fn elapsed(&self) -> Option<Duration> {
        Some(self.started.elapsed())
    }

    /// Tells whether progress is due.
    pub(super) fn tick(&mut self, stats: &mut Stats) -> Result<bool> {
        let now = self.started.elapsed();
        stats.elapsed = Some(now);
        if let Some(limit) = self.limit.filter(|&limit| now >= limit) {
            let message = format_args!("{limit:?} was too little time; raise `Limits::time`");
            return Err(Error::new(ErrorKind::TimeLimit, message));
        }
        let longest = if self.limit.is_some() { 16 } else { 256 };
        let fast = now.saturating_sub(self.last_read) < Duration::from_micros(500);
        self.stride = if fast && stats.expansions > 0 { longest.min(2 * self.stride) } else { 1 };
        self.last_read = now;
        let due = now >= self.report_at;
        if due {
            self.report_at = now + Duration::from_millis(100);
        }
        Ok(due)
    }
}

/// With no clock to read, expansions stand in for time.
#[cfg(not(feature = "std"))]
#[derive(Clone)]
pub(super) struct Clock {
    pub(super) stride: u64,
}

#[cfg(not(feature = "std"))]
impl Clock {
    pub(super) fn start(_: &Limits, for_progress: bool) -> Option<Self> {
        for_progress.then_some(Self { stride: MAX_STRIDE })
    }

    pub(super) fn elapsed(&self) -> Option<core::time::Duration> {
        None
    }

    pub(super) fn tick(&mut self, stats: &mut Stats) -> Result<bool> {
        Ok(stats.expansions.is_multiple_of(65_536))
    }
}
