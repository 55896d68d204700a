//! Runs each program as a contest, and prints a line for it.

use std::time::Duration;

use crate::programs::Program;
use crate::support::{Contest, Options, Outcome, median};

/// How long a program is timed, unless its rounds take longer.
const TIME: Duration = Duration::from_millis(1500);

/// A program's name, and how each contender did.
pub type Row = (&'static str, Vec<Outcome>);

/// Each contender brings a name and the same list of programs. The first is the peer.
pub fn print(contenders: &[(&'static str, Vec<Program>)], options: &Options) -> Vec<Row> {
    let mut rows = Vec::new();
    for (n, &Program { name, .. }) in contenders[0].1.iter().enumerate() {
        if !options.wants(name) {
            continue;
        }
        let mut contest = Contest::new(name, 0);
        for (contender, programs) in contenders {
            contest = contest.with(contender, (programs[n].prepare)());
        }
        let outcomes = contest.measure(options, TIME);
        if rows.is_empty() {
            print_heading(&outcomes);
        }
        print_row(name, &outcomes);
        rows.push((name, outcomes));
    }
    rows
}

fn print_heading(outcomes: &[Outcome]) {
    let (peer, others) = (outcomes[0].name, &outcomes[1..]);
    let speeds = cells(others, |it| format!("{:>7}", it.name));
    let work = cells(outcomes, |_| "Expanded".to_owned());
    let peaks = cells(outcomes, |_| "Peak KiB".to_owned());
    let names = Vec::from_iter(outcomes.iter().map(|it| it.name)).join(", ");
    println!("\nSpeeds are over that of \"{peer}\". Repeated columns are in the order: {names}.\n");
    println!("| {:<42} | Peer ms |{speeds}{work}{peaks}", "Program");
    println!("|---|{}", "--:|".repeat(3 * outcomes.len()));
}

fn print_row(name: &str, outcomes: &[Outcome]) {
    let speeds = cells(&outcomes[1..], |it| format!("{:>6.2}x", it.speed));
    let work = cells(outcomes, |it| format!("{:>8}", it.expansions));
    let peaks = cells(outcomes, |it| format!("{:>8.1}", it.peak as f64 / 1024.0));
    println!("| {name:<42} | {:>7.1} |{speeds}{work}{peaks}", 1000.0 * outcomes[0].seconds);
}

fn cells(outcomes: &[Outcome], cell: impl Fn(&Outcome) -> String) -> String {
    outcomes.iter().map(|outcome| format!(" {} |", cell(outcome))).collect()
}

/// Prints the worst row and the median speed of each contender but the peer.
pub fn summarise(rows: &[Row]) {
    let Some((_, first)) = rows.first() else { return };
    println!();
    for (n, contender) in first.iter().enumerate().skip(1) {
        let speeds = rows.iter().map(|(name, outcomes)| (name, outcomes[n].speed));
        let (program, worst) = speeds.clone().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
        let middle = median(speeds.map(|(_, speed)| speed));
        println!("{}: worst {worst:.2}x ({program}), median {middle:.2}x", contender.name);
    }
}
