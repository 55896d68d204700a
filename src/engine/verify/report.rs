//! The verdicts on some properties, with their traces.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use super::changes::changes;
use super::properties::PropertyKind;
use crate::answer::{Cycle, Path};
use crate::engine::question::Meter;
use crate::error::{Error, Odds};
use crate::space::StateSpace;
use crate::visited::VisitedSet;

/// What `verify` found out.
///
/// It displays as a report, with each trace that shows a failure. After the first state of a trace, each step shows only
/// what has changed in the state's `Debug` text, unless that is short and has no named fields. `{:#}` shows every state whole.
///
/// ```
/// use state_space_search::{Bfs, Properties, from_moves};
///
/// #[derive(Clone, Debug, PartialEq, Eq, Hash)]
/// struct Bank {
///     accounts: [i32; 2],
///     log: Vec<&'static str>,
/// }
///
/// let bank = from_moves(Bank { accounts: [5, 0], log: vec!["opened the first account"] }, |now, emit| {
///     let mut next = now.clone();
///     next.accounts[0] -= 3;
///     next.log.push("paid");
///     emit("pay", next);
/// });
/// let report = Bfs::new(&bank).verify(Properties::new().always("solvent", |it: &Bank| it.accounts[0] >= 0))?;
/// assert_eq!(report.to_string(), r#"FAILS    solvent: at depth 2
///            0. Bank { accounts: [5, 0], log: ["opened the first account"] }
///            1. "pay" -> accounts[0] = 2; log gains "paid"
///            2. "pay" -> accounts[0] = -1; log gains "paid"
/// states searched: 3"#);
/// # Ok::<(), state_space_search::Error>(())
/// ```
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
    /// No state that was seen settles it, but random walks, a lossy set, `Dominance`, `max_depth` or an early end
    /// may have hidden one.
    Unknown,
}

#[derive(Clone, Debug)]
pub(super) struct Finding<T, A> {
    pub(crate) name: String,
    pub(crate) kind: PropertyKind,
    pub(crate) evidence: Evidence<T, A>,
}

#[derive(Clone, Debug)]
pub(crate) enum Evidence<T, A> {
    /// There is none in what was searched.
    None,
    /// None was looked for.
    Unchecked,
    /// The way to a state that settles the property.
    Trace(Path<T, A>),
    Lasso(Cycle<T, A>),
}

/// How much of the space was seen.
#[derive(Clone, Debug)]
pub(crate) struct Coverage {
    pub(crate) states: u64,
    /// How many random walks met them, if that is how they were met.
    pub(crate) walks: Option<u64>,
    /// The estimate of a lossy set.
    pub(crate) missed: Option<f64>,
    pub(crate) skips_dominated: bool,
    /// The depth beyond which states were left out.
    pub(crate) max_depth: Option<usize>,
    /// Whether the search ended before it had run out of states, and the error if that was why.
    pub(crate) ended_early: bool,
    pub(crate) stopped_by: Option<Error>,
}

impl Coverage {
    /// Adds what `set` may have hidden, once it has been [released](Meter::release_set).
    pub(crate) fn with_set<S: StateSpace>(self, set: &impl VisitedSet<S>, meter: &Meter) -> Self {
        let missed = (!set.is_exact()).then_some(meter.stats.missed_estimate);
        Self { missed, skips_dominated: set.skips_dominated(), ..self }
    }
}

impl<T, A> Verification<T, A> {
    pub(super) fn new(findings: Vec<Finding<T, A>>, coverage: Coverage) -> Self {
        Self { findings, coverage }
    }

    /// Whether every property is proved.
    #[must_use = "this reports a failure, and does not panic on one"]
    pub fn holds(&self) -> bool {
        self.findings.iter().all(|finding| self.judge(finding) == Verdict::Holds)
    }

    /// Whether some property is disproved. If none is and yet they do not all [hold](Self::holds), some are
    /// [`Unknown`](Verdict::Unknown), as after random walks or with a lossy set.
    #[must_use = "this reports a failure, and does not panic on one"]
    pub fn has_failed(&self) -> bool {
        self.findings.iter().any(|finding| self.judge(finding) == Verdict::Fails)
    }

    /// The verdict on the property with this name, or `None` if there is no such property.
    #[must_use]
    pub fn verdict(&self, name: &str) -> Option<Verdict> {
        self.finding(name).map(|finding| self.judge(finding))
    }

    /// A path to a state or through a move that settles the property with this name, if one was found: a counter-example,
    /// or for `sometimes` and `sometimes_move` an example. From a breadth-first search with an exact set it is a shortest one.
    /// Where there is a [`lasso`](Self::lasso), it is the stem of that.
    pub fn trace(&self, name: &str) -> Option<&Path<T, A>> {
        match &self.finding(name)?.evidence {
            Evidence::Trace(path) => Some(path),
            _ => self.lasso(name).map(Cycle::stem),
        }
    }

    /// A run on which the `eventually`, `leads_to` or `eventually_always` with this name fails, if one was found: a stem, and then
    /// a lap that is repeated for ever, or that has no moves if the run stops. The lap is fair, and has no
    /// awaited state or else one that `eventually_always` rules out. No failing run has a shorter stem, unless the search was cut short, but the lap need not
    /// be the shortest.
    pub fn lasso(&self, name: &str) -> Option<&Cycle<T, A>> {
        match &self.finding(name)?.evidence {
            Evidence::Lasso(run) => Some(run),
            _ => None,
        }
    }

    /// The report in short, for large states: each counter-example has only its actions and its last state.
    pub fn brief(&self) -> impl fmt::Display
    where
        T: fmt::Debug,
        A: fmt::Debug,
    {
        ReportText { verification: self, is_brief: true }
    }

    /// The error, such as a limit, that ended the search after a property had failed. Those that were not
    /// settled by then are [`Unknown`](Verdict::Unknown).
    pub fn stopped_by(&self) -> Option<&Error> {
        self.coverage.stopped_by.as_ref()
    }

    /// The [`trace`](Self::trace) of the first property.
    #[cfg(feature = "cluster")]
    pub(crate) fn into_first_trace(self) -> Option<Path<T, A>> {
        let Evidence::Trace(path) = self.findings.into_iter().next()?.evidence else { return None };
        Some(path)
    }

    fn finding(&self, name: &str) -> Option<&Finding<T, A>> {
        self.findings.iter().find(|finding| finding.name == name)
    }

    fn judge(&self, finding: &Finding<T, A>) -> Verdict {
        let Coverage { walks, missed, skips_dominated, max_depth, ended_early, .. } = self.coverage;
        let saw_all = walks.is_none()
            && missed.is_none()
            && !skips_dominated
            && max_depth.is_none()
            && !ended_early;
        let is_found = match finding.evidence {
            Evidence::None if saw_all => false,
            Evidence::None | Evidence::Unchecked => return Verdict::Unknown,
            Evidence::Trace(_) | Evidence::Lasso(_) => true,
        };
        if is_found == finding.kind.wants_example() { Verdict::Holds } else { Verdict::Fails }
    }
}

/// A line for each property, the moves to each counter-example, and how much was searched.
impl<T: fmt::Debug, A: fmt::Debug> fmt::Display for Verification<T, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        ReportText { verification: self, is_brief: false }.fmt(f)
    }
}

struct ReportText<'a, T, A> {
    verification: &'a Verification<T, A>,
    is_brief: bool,
}

impl<T: fmt::Debug, A: fmt::Debug> ReportText<'_, T, A> {
    /// Writes the moves of `path`, which come after `before` others.
    fn moves(&self, f: &mut fmt::Formatter<'_>, before: usize, path: &Path<T, A>) -> fmt::Result {
        for (step, (from, action, to)) in (before + 1..).zip(path.steps()) {
            match (self.is_brief, size_of::<A>()) {
                (true, 0) => break,
                (true, _) => writeln!(f, "{step:>12}. {action:?}")?,
                (false, 0) => writeln!(f, "{step:>12}. {}", Self::outcome(f, from, to))?,
                (false, _) => {
                    writeln!(f, "{step:>12}. {action:?} -> {}", Self::outcome(f, from, to))?
                }
            }
        }
        Ok(())
    }

    /// What to show of the state that a move leads to.
    fn outcome(f: &fmt::Formatter<'_>, from: &T, to: &T) -> String {
        let whole = format!("{to:?}");
        if f.alternate() { whole } else { changes(&format!("{from:?}"), &whole) }
    }

    fn run(
        &self,
        f: &mut fmt::Formatter<'_>,
        stem: &Path<T, A>,
        lap: Option<&Path<T, A>>,
    ) -> fmt::Result {
        if !self.is_brief {
            writeln!(f, "           0. {:?}", stem.start())?;
        }
        self.moves(f, 0, stem)?;
        if let Some(lap) = lap.filter(|lap| !lap.is_empty()) {
            writeln!(f, "         the lap begins:")?;
            self.moves(f, stem.len(), lap)?;
        }
        if self.is_brief { writeln!(f, "         ends in {:?}", stem.end()) } else { Ok(()) }
    }
}

impl<T: fmt::Debug, A: fmt::Debug> fmt::Display for ReportText<'_, T, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for finding @ Finding { name, evidence, .. } in &self.verification.findings {
            match (self.verification.judge(finding), evidence) {
                (Verdict::Unknown, _) => writeln!(f, "unknown  {name}")?,
                (Verdict::Holds, Evidence::Trace(path)) => {
                    writeln!(f, "holds    {name}: reached at depth {}", path.len())?;
                }
                (Verdict::Holds, _) => writeln!(f, "holds    {name}")?,
                (Verdict::Fails, Evidence::Trace(path)) => {
                    writeln!(f, "FAILS    {name}: at depth {}", path.len())?;
                    self.run(f, path, None)?;
                }
                (Verdict::Fails, Evidence::Lasso(run)) => {
                    let how =
                        if run.lap().is_empty() { "stops at" } else { "goes round for ever from" };
                    writeln!(f, "FAILS    {name}: a run {how} depth {}", run.stem().len())?;
                    self.run(f, run.stem(), Some(run.lap()))?;
                }
                (Verdict::Fails, _) => writeln!(f, "FAILS    {name}: never reached")?,
            }
        }
        write!(f, "{}", self.verification.coverage)
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "states searched: {}", self.states)?;
        if let Some(walks) = self.walks {
            write!(
                f,
                ", with repeats, on {walks} random walk{}",
                if walks == 1 { "" } else { "s" }
            )?;
        }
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
