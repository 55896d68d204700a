//! The verdicts on some properties, with their traces.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use super::Path;
use crate::error::{Error, Odds};

/// What [`Bfs::verify`](crate::Bfs::verify) found out. It displays as a report, with each trace that
/// shows a failure.
#[derive(Clone, Debug)]
#[must_use = "a property may have failed"]
pub struct Verification<T, A> {
    findings: Vec<Finding<T, A>>,
    coverage: Coverage,
}

/// What is known of one property.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verdict {
    /// It is proved.
    Holds,
    /// It is disproved.
    Fails,
    /// No state that was seen settles it, but a lossy set, `Dominance`, `max_depth` or an early end may
    /// have hidden one.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PropertyKind {
    Always,
    Sometimes,
    NoDeadlock,
}

#[derive(Clone, Debug)]
pub(crate) struct Finding<T, A> {
    pub(crate) name: String,
    pub(crate) kind: PropertyKind,
    /// The way to a state that settles the property.
    pub(crate) trace: Option<Path<T, A>>,
}

/// How much of the space was seen.
#[derive(Clone, Debug)]
pub(crate) struct Coverage {
    pub(crate) states: u64,
    /// The estimate of a lossy set.
    pub(crate) missed: Option<f64>,
    pub(crate) skips_dominated: bool,
    /// The depth beyond which states were left out.
    pub(crate) max_depth: Option<usize>,
    /// Whether the search ended before it had run out of states, and the error if that was why.
    pub(crate) ended_early: bool,
    pub(crate) stopped_by: Option<Error>,
}

impl<T, A> Verification<T, A> {
    pub(crate) fn new(findings: Vec<Finding<T, A>>, coverage: Coverage) -> Self {
        Self { findings, coverage }
    }

    /// Whether every property is proved.
    #[must_use = "this reports a failure, and does not panic on one"]
    pub fn holds(&self) -> bool {
        self.findings.iter().all(|finding| self.judge(finding) == Verdict::Holds)
    }

    /// The verdict on the property with this name, or `None` if there is no such property.
    #[must_use]
    pub fn verdict(&self, name: &str) -> Option<Verdict> {
        self.finding(name).map(|finding| self.judge(finding))
    }

    /// A shortest path to a state that settles the property with this name, if one was found: a
    /// counter-example, or for `sometimes` an example. With a lossy set it may not be the shortest.
    pub fn trace(&self, name: &str) -> Option<&Path<T, A>> {
        self.finding(name)?.trace.as_ref()
    }

    /// The error, such as a limit, that ended the search after a property had failed. Those that were not
    /// settled by then are [`Unknown`](Verdict::Unknown).
    pub fn stopped_by(&self) -> Option<&Error> {
        self.coverage.stopped_by.as_ref()
    }

    fn finding(&self, name: &str) -> Option<&Finding<T, A>> {
        self.findings.iter().find(|finding| finding.name == name)
    }

    fn judge(&self, finding: &Finding<T, A>) -> Verdict {
        let Coverage { missed, skips_dominated, max_depth, ended_early, .. } = self.coverage;
        let saw_all = missed.is_none() && !skips_dominated && max_depth.is_none() && !ended_early;
        match (finding.kind == PropertyKind::Sometimes, finding.trace.is_some()) {
            (_, false) if !saw_all => Verdict::Unknown,
            (true, true) | (false, false) => Verdict::Holds,
            (true, false) | (false, true) => Verdict::Fails,
        }
    }
}

/// A line for each property, the moves to each counter-example, and how much was searched.
impl<T: fmt::Debug, A: fmt::Debug> fmt::Display for Verification<T, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for finding @ Finding { name, trace, .. } in &self.findings {
            match (self.judge(finding), trace) {
                (Verdict::Holds, None) => writeln!(f, "holds    {name}")?,
                (Verdict::Holds, Some(path)) => {
                    writeln!(f, "holds    {name}: reached at depth {}", path.len())?;
                }
                (Verdict::Fails, None) => writeln!(f, "FAILS    {name}: never reached")?,
                (Verdict::Fails, Some(path)) => {
                    writeln!(f, "FAILS    {name}: at depth {}", path.len())?;
                    writeln!(f, "           0. {:?}", path.start())?;
                    for (step, (_, action, state)) in (1..).zip(path.steps()) {
                        match size_of::<A>() {
                            0 => writeln!(f, "{step:>12}. {state:?}")?,
                            _ => writeln!(f, "{step:>12}. {action:?} -> {state:?}")?,
                        }
                    }
                }
                (Verdict::Unknown, _) => writeln!(f, "unknown  {name}")?,
            }
        }
        write!(f, "{}", self.coverage)
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "states searched: {}", self.states)?;
        if let Some(depth) = self.max_depth {
            write!(f, "; more lie beyond depth {depth}")?;
        }
        if let Some(missed) = self.missed {
            write!(f, "; the visited set is lossy, and {}", Odds(missed))?;
        }
        if self.skips_dominated {
            f.write_str("; dominated states were skipped")?;
        }
        self.stopped_by.iter().try_for_each(|error| write!(f, "; stopped because {error}"))
    }
}
