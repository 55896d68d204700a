//! Which visited set suits your space? Try them all in one call.
//!
//! Needs the `std` feature.
//!
//! ```
//! use state_space_search::compare::Comparison;
//! use state_space_search::puzzles::Pancakes;
//! use state_space_search::visited::{BitSet, Bloom, Hashed, Packed};
//!
//! let pancakes = Pancakes::new(7)?;
//! let report = Comparison::new(&pancakes)
//!     .set("hashed", Hashed::new())
//!     .set("packed", Packed::new())
//!     .set("bits", BitSet::new())
//!     .set("bloom", Bloom::new(4096))
//!     .run();
//! println!("{report}");
//! assert!(report.exact_sets_agree());
//! # Ok::<(), state_space_search::Error>(())
//! ```

use alloc::boxed::Box;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;
use core::time::Duration;

use crate::stopwatch::Stopwatch;
use crate::{Bfs, Census, Error, ErrorKind, Limits, Result, StateSpace, Stats, VisitedSet};

type OnProgress<'p> = &'p mut dyn FnMut(&Stats);

/// A census with one set, compiled for that set so that it is timed at full speed.
type Trial<'a> = Box<dyn FnMut(&str, Limits, OnProgress) -> Row + 'a>;

/// A set's census is repeated until it has taken this long in all, or has been taken so many times.
const ENOUGH_TIME: Duration = Duration::from_millis(300);
const MOST_TURNS: usize = 101;

/// A set in a comparison that is running.
struct Contender<'a> {
    /// From its first census.
    row: Row,
    times: Vec<Duration>,
    /// `None` once it has had its last turn, which frees the set.
    trial: Option<Trial<'a>>,
}

impl Contender<'_> {
    /// Takes note of a census.
    fn record(&mut self, latest: &Row) {
        let time = latest.time.filter(|_| latest.census.is_ok());
        self.times.extend(time);
        let has_enough =
            self.times.len() == MOST_TURNS || self.times.iter().sum::<Duration>() >= ENOUGH_TIME;
        if time.is_none() || has_enough {
            self.trial = None;
        }
    }

    fn into_row(mut self) -> Row {
        self.times.sort_unstable();
        let median = self.times.get(self.times.len().saturating_sub(1) / 2).copied();
        Row { time: median.or(self.row.time), ..self.row }
    }
}

/// A list of named visited sets, to be timed on a census of one space.
#[must_use = "a comparison does nothing until it is run"]
pub struct Comparison<'a, S> {
    space: &'a S,
    limits: Limits,
    trials: Vec<(String, Trial<'a>)>,
}

impl<'a, S: StateSpace> Comparison<'a, S> {
    /// A comparison on `space`, with no sets yet.
    pub fn new(space: &'a S) -> Self {
        Self { space, limits: Limits::new(), trials: Vec::new() }
    }

    /// Adds a set. One whose census is too long to repeat is dropped before the next is tried.
    pub fn set(mut self, name: impl Into<String>, set: impl VisitedSet<S> + 'a) -> Self {
        let (exact, classes) = (set.is_exact(), set.counts_classes());
        let skips_dominated = set.skips_dominated();
        let silent: fn(&Stats) = |_| {};
        let mut idle = Some(Bfs::new(self.space).visited(set));
        let trial = move |name: &str, limits, progress: OnProgress| {
            let bfs = idle.take().expect("it is put back after each census");
            let mut bfs = bfs.limits(limits).on_progress(progress);
            let start = Stopwatch::start();
            let census = bfs.census();
            let (time, stats) = (start.map(Stopwatch::elapsed), bfs.stats());
            idle = Some(bfs.on_progress(silent));
            let name = name.into();
            Row { name, time, census, stats, exact, classes, skips_dominated, disputed: false }
        };
        self.trials.push((name.into(), Box::new(trial)));
        self
    }

    /// Bounds each set's census. One that hits a limit gets a row saying so, and the rest still run.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Takes a census with each set in turn. Short ones are too noisy to time once, so those sets then go on taking turns,
    /// each for up to 0.3 seconds or 101 censuses, and their rows have the median time.
    pub fn run(self) -> Report {
        self.run_with_progress(|_, _| {})
    }

    /// As [`run`](Self::run), calling `progress` with the name of the set at work, during its first census.
    pub fn run_with_progress(self, mut progress: impl FnMut(&str, &Stats)) -> Report {
        let mut contenders = Vec::new();
        for (name, mut trial) in self.trials {
            let row = trial(&name, self.limits.clone(), &mut |stats| progress(&name, stats));
            let mut contender =
                Contender { row: row.clone(), times: Vec::new(), trial: Some(trial) };
            contender.record(&row);
            contenders.push(contender);
        }
        while contenders.iter().any(|it| it.trial.is_some()) {
            for contender in &mut contenders {
                let Some(trial) = &mut contender.trial else { continue };
                let latest = trial("", self.limits.clone(), &mut |_| {});
                contender.record(&latest);
            }
        }
        let mut rows: Vec<Row> = contenders.into_iter().map(Contender::into_row).collect();
        for n in 0..rows.len() {
            rows[n].disputed = rows.iter().any(|other| rows[n].contradicts(other));
        }
        Report { rows }
    }
}

impl<S> fmt::Debug for Comparison<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.trials.iter().map(|(name, _)| name).collect();
        f.debug_struct("Comparison").field("sets", &names).finish_non_exhaustive()
    }
}

/// How one set did.
#[derive(Clone, Debug)]
pub struct Row {
    name: String,
    census: Result<Census>,
    stats: Stats,
    /// `None` on a target with no clock.
    time: Option<Duration>,
    exact: bool,
    classes: bool,
    skips_dominated: bool,
    disputed: bool,
}

impl Row {
    /// The name given to the set.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its census, or why it has none.
    pub fn census(&self) -> Result<&Census, &Error> {
        self.census.as_ref()
    }

    /// The work that it did, up to the end or to its error.
    pub fn stats(&self) -> Stats {
        self.stats
    }

    /// The time that a census took. On a target with no clock, such as WebAssembly in a browser, this is zero,
    /// and the tables leave it blank.
    pub fn time(&self) -> Duration {
        self.time.unwrap_or_default()
    }

    /// States found a second, or NaN on a target with no clock.
    pub fn states_per_second(&self) -> f64 {
        self.time.map_or(f64::NAN, |time| self.stats.states as f64 / time.as_secs_f64().max(1e-9))
    }

    /// [`Stats::memory_bytes`], which includes the frontier, for each state found.
    pub fn bytes_per_state(&self) -> f64 {
        self.stats.memory_bytes as f64 / self.stats.states.max(1) as f64
    }

    /// Whether the set is exact.
    pub fn is_exact(&self) -> bool {
        self.exact
    }

    /// Whether the set is exact and another exact set has a different census. Sets that count
    /// symmetry classes are compared only with one another, and those that skip dominated states with none.
    pub fn is_disputed(&self) -> bool {
        self.disputed
    }

    fn contradicts(&self, other: &Self) -> bool {
        let counts_all = |row: &Self| row.exact && !row.skips_dominated;
        let comparable = counts_all(self) && counts_all(other) && self.classes == other.classes;
        let differ = match (&self.census, &other.census) {
            (Ok(ours), Ok(theirs)) => ours != theirs,
            // A set that was stopped may already have found more than one that finished.
            (Ok(ours), Err(_)) => ours.total() < other.stats.states,
            (Err(_), Ok(theirs)) => theirs.total() < self.stats.states,
            (Err(_), Err(_)) => false,
        };
        comparable && (differ || self.is_broken() != other.is_broken())
    }

    /// Whether the set itself noticed a bad rank or key.
    fn is_broken(&self) -> bool {
        self.census.as_ref().is_err_and(|error| error.kind() == ErrorKind::BrokenContract)
    }

    fn cells(&self, show_time: fn(Duration) -> String) -> [String; COLUMN_COUNT] {
        let mut notes = Vec::new();
        notes.extend(self.disputed.then(|| "DISAGREES".to_string()));
        notes.extend(self.classes.then(|| "symmetry classes".to_string()));
        notes.extend(self.skips_dominated.then(|| "not all states: skips dominated".to_string()));
        notes.extend(self.time.is_none().then(|| "no clock".to_string()));
        match (&self.census, self.stats.missed_estimate) {
            (Err(error), _) => notes.push(format!("stopped: {:?}", error.kind())),
            (Ok(_), _) if self.exact => {}
            (Ok(_), missed) if missed >= 1.0 => notes.push(format!("about {missed:.0} missed")),
            (Ok(_), missed) => notes.push(format!("about {missed:.0e} missed")),
        }
        [
            self.name.clone(),
            self.stats.states.to_string(),
            self.time.map(show_time).unwrap_or_default(),
            self.time.map(|_| format!("{:.0}", self.states_per_second())).unwrap_or_default(),
            format!("{:.2}", self.bytes_per_state()),
            if self.exact { "yes" } else { "no" }.to_string(),
            notes.join("; "),
        ]
    }
}

const COLUMN_COUNT: usize = 7;

/// The outcome of a [`Comparison`]. It prints as a table.
#[derive(Clone, Debug)]
pub struct Report {
    rows: Vec<Row>,
}

impl Report {
    /// A row for each set, in the order in which they were added.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// False if two exact sets disagree, which means that a `rank`, a `pack` or a key does not tell
    /// all states apart.
    pub fn exact_sets_agree(&self) -> bool {
        !self.rows.iter().any(Row::is_disputed)
    }

    /// The table as CSV, with a header. A name that a spreadsheet would run as a formula gets a
    /// leading apostrophe.
    pub fn to_csv(&self) -> String {
        let field = |cell: String| {
            let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@'])
                || cell.starts_with(['\t', '\r']);
            let cell = if is_formula { format!("'{cell}") } else { cell };
            if cell.contains([',', ';', '"', '\t', '\n', '\r']) {
                format!("\"{}\"", cell.replace('"', "\"\""))
            } else {
                cell
            }
        };
        let lines = self.lines("seconds", |time| format!("{:.4}", time.as_secs_f64()));
        lines.map(|cells| cells.map(field).join(",") + "\n").collect()
    }

    /// The header, and then each row.
    fn lines(
        &self,
        time_heading: &str,
        show_time: fn(Duration) -> String,
    ) -> impl Iterator<Item = [String; COLUMN_COUNT]> {
        let header = ["set", "states", time_heading, "states/s", "bytes/state", "exact", "note"];
        let rows = self.rows.iter().map(move |row| row.cells(show_time));
        [header.map(String::from)].into_iter().chain(rows)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let one_line = |cell: String| cell.replace(char::is_control, " ");
        let lines = self.lines("time", |time| format!("{time:.2?}"));
        let lines: Vec<_> = lines.map(|cells| cells.map(one_line)).collect();
        let width =
            |n: usize| lines.iter().map(|cells| cells[n].chars().count()).fold(0, usize::max);
        for (n, [name, figures @ .., note]) in lines.iter().enumerate() {
            let mut line = format!("{name:<0$}", width(0));
            for (column, figure) in figures.iter().enumerate() {
                line += &format!("  {figure:>0$}", width(column + 1));
            }
            let line_break = if n == 0 { "" } else { "\n" };
            write!(f, "{line_break}{}", format!("{line}  {note}").trim_end())?;
        }
        if !self.exact_sets_agree() {
            f.write_str(
                "\nExact sets disagree, so a rank or a key takes different states for one. \
                 `check::rank` and `check::pack` name them.",
            )?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{from_fn, visited::Hashed};

    #[test]
    fn without_a_clock_no_time_or_speed_is_made_up() {
        let point = from_fn(0, |_| None);
        let mut report = Comparison::new(&point).set("hashed", Hashed::new()).run();
        report.rows[0].time = None;
        assert!(report.rows()[0].states_per_second().is_nan());
        let (csv, table) = (report.to_csv(), report.to_string());
        assert!(csv.contains("\nhashed,1,,,") && csv.ends_with(",yes,no clock\n"), "{csv}");
        assert!(!table.contains("ns") && table.ends_with("no clock"), "{table}");
    }
}
