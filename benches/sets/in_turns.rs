//! The cases of the `sets` benchmark, with the contenders taking turns, as a table of speeds over the plain loop's.
//!
//! `cargo bench --bench sets_in_turns -- [WORD]... [--rounds N] [--chart FILE]`

mod cases;
mod chart;
mod plain;
#[allow(dead_code, reason = "this benchmark prints a table of its own")]
#[path = "../support/mod.rs"]
mod support;

use std::time::Duration;

use cases::Case;
use support::{Contest, Options, Outcome};

/// How long a case is timed, unless its rounds take longer.
const TIME: Duration = Duration::from_millis(600);

/// A small space is searched again and again in each turn, until this many states have been found.
const STATES_A_TURN: u64 = 100_000;

/// How each set and each plain loop did at one question on one space.
struct Row {
    space: &'static str,
    question: &'static str,
    results: Vec<SetResult>,
}

struct SetResult {
    name: &'static str,
    /// Over that of its plain loop, or `None` for such a loop.
    speed: Option<f64>,
    nanoseconds: f64,
    bytes: f64,
}

fn main() {
    let options = Options::from_args();
    let mut rows = Vec::<Row>::new();
    for case @ Case { space, question, .. } in cases::all() {
        if !options.wants(&format!("{space}/{question}/{}", case.contenders[0].0)) {
            continue;
        }
        let results = measure(case, &options);
        match rows.last_mut().filter(|row| (row.space, row.question) == (space, question)) {
            Some(row) => row.results.extend(results),
            None => rows.push(Row { space, question, results }),
        }
    }
    print_table(&rows);
    if let Some(file) = &options.chart {
        std::fs::write(file, chart::draw(&rows)).expect("the chart can be written");
    }
}

fn measure(case: Case, options: &Options) -> Vec<SetResult> {
    let repeats = STATES_A_TURN.div_ceil(case.states);
    let mut contest = Contest::new(case.question, case.states);
    for (name, mut search) in case.contenders {
        contest = contest.with(name, move || (0..repeats).map(|_| search()).sum::<u64>());
    }
    let outcomes = contest.measure(options, TIME).into_iter().enumerate();
    let results = outcomes.map(|(place, Outcome { name, speed, seconds, peak, .. })| SetResult {
        name,
        speed: (place > 0).then_some(speed),
        nanoseconds: 1e9 * seconds / (repeats * case.states) as f64,
        bytes: peak as f64 / case.states as f64,
    });
    results.collect()
}

/// A plain loop's cell has its nanoseconds a state, and a set's has its speed over the plain loop to its left.
fn print_table(rows: &[Row]) {
    let Some(widest) = rows.iter().max_by_key(|row| row.results.len()) else { return };
    let names = Vec::from_iter(widest.results.iter().map(|result| result.name));
    println!(
        "| Space | Question | {} |\n|---|---|{}",
        names.join(" | "),
        "--:|".repeat(names.len())
    );
    for Row { space, question, results } in rows {
        let cell = |name: &&str| match results.iter().find(|result| result.name == *name) {
            Some(SetResult { speed: Some(speed), .. }) => format!("{speed:.2}"),
            Some(SetResult { nanoseconds, .. }) => format!("{nanoseconds:.1} ns"),
            None => String::new(),
        };
        println!(
            "| {space} | {question} | {} |",
            Vec::from_iter(names.iter().map(cell)).join(" | ")
        );
    }
}
