//! When to look at the time limit and to report progress.

use core::time::Duration;

use crate::error::{Error, ErrorKind, Result};
use crate::stats::Stats;
use crate::stopwatch::Stopwatch;

/// The most steps of work between two polls.
pub(super) const MAX_STRIDE: u64 = 1024;

const REPORT_EVERY: Duration = Duration::from_millis(100);

/// With no stopwatch, progress is due once in this many polls.
const POLLS_A_REPORT: u64 = 64;

/// Exists only for a time limit or progress.
#[derive(Clone)]
pub(super) struct Clock {
    stopwatch: Option<Stopwatch>,
    pub(super) limit: Option<Duration>,
    last_read: Duration,
    report_at: Duration,
    polls: u64,
    /// Steps between readings, which shrinks to one while they are slow.
    pub(super) stride: u64,
}

impl Clock {
    pub(super) fn new(stopwatch: Option<Stopwatch>, limit: Option<Duration>) -> Result<Self> {
        if limit.is_some() && stopwatch.is_none() {
            return Err(Error::invalid(
                "this target has no clock for `Limits::time`; limit expansions, or use a `CancelToken`",
            ));
        }
        let stride = if stopwatch.is_some() { 1 } else { MAX_STRIDE };
        let (last_read, report_at, polls) = Default::default();
        Ok(Self { stopwatch, limit, last_read, report_at, polls, stride })
    }

    pub(super) fn elapsed(&self) -> Option<Duration> {
        self.stopwatch.map(Stopwatch::elapsed)
    }

    /// Enforces the time limit, and tells whether progress is due.
    pub(super) fn read(&mut self, stats: &mut Stats) -> Result<bool> {
        self.polls += 1;
        let Some(now) = self.elapsed() else { return Ok(self.polls % POLLS_A_REPORT == 1) };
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
            self.report_at = now + REPORT_EVERY;
        }
        Ok(due)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_no_stopwatch_progress_goes_by_work_and_a_time_limit_is_refused() {
        let (mut clock, mut stats) = (Clock::new(None, None).unwrap(), Stats::default());
        let due = (0..130).filter(|_| clock.read(&mut stats).unwrap());
        assert!(due.eq([0, 64, 128]));
        assert_eq!((stats.elapsed, clock.stride), (None, MAX_STRIDE));
        let refusal = Clock::new(None, Some(Duration::from_secs(1))).err().unwrap();
        assert_eq!(refusal.kind(), ErrorKind::InvalidInput);
    }
}
