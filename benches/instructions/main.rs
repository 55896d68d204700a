//! Counts the instructions of the everyday programs and the three puzzles under callgrind, and fails
//! if one has risen by more than 3% over `baseline.tsv`. With `--save`, the counts become the baseline.
//!
//! `cargo bench --bench instructions [--profile fat-lto] -- [WORD]... [--save]`

mod baseline;
#[path = "../everyday/library.rs"]
mod library;
#[path = "../everyday/ours.rs"]
mod ours;
#[path = "../everyday/programs/mod.rs"]
mod programs;
mod puzzles;
#[allow(dead_code, reason = "callgrind does the measuring")]
#[path = "../support/mod.rs"]
mod support;

use std::env;
use std::hint::black_box;
use std::process::{Command, ExitCode};

use rayon::prelude::*;

use baseline::Baseline;
use ours::Ours;
use programs::{Program, Work};

/// Set for the copy of this process that runs under callgrind, to the name of its program.
const PROGRAM: &str = "COUNTED_PROGRAM";

const MOST_RISE: f64 = 0.03;

/// A program with fewer instructions is counted several times.
const SHORT: u64 = 10_000_000;

fn main() -> ExitCode {
    let mut programs = programs::everyday::<Ours>();
    programs.extend(programs::over_ranks::<Ours>().into_iter().chain(puzzles::all()));
    if let Ok(name) = env::var(PROGRAM) {
        let program = programs.iter().find(|it| it.name == name).expect("it is in the list");
        counted(&mut (program.prepare)());
        return ExitCode::SUCCESS;
    }

    let options = support::Options::from_args();
    programs.retain(|program| options.wants(program.name));
    assert!(!programs.is_empty(), "no program's name contains one of those words");
    let counts: Vec<u64> = programs.par_iter().with_max_len(1).map(count_instructions).collect();

    let (mut baseline, mut risen) = (Baseline::load(&profile()), 0);
    println!("| {:<46} | Instructions | Baseline | Change |\n|---|--:|--:|--:|", "Program");
    for (Program { name, .. }, count) in programs.iter().zip(counts) {
        let Some(before) = baseline.replace(name, count) else {
            println!("| {name:<46} | {count:>12} | none | |");
            continue;
        };
        let rise = count as f64 / before as f64 - 1.0;
        risen += usize::from(rise > MOST_RISE);
        println!("| {name:<46} | {count:>12} | {before:>12} | {:>+6.1}% |", 100.0 * rise);
    }
    if options.save {
        baseline.save();
    } else if risen > 0 {
        eprintln!("{risen} of the counts rose by more than {}%", 100.0 * MOST_RISE);
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

/// Callgrind counts only within this function, which it knows by name.
#[inline(never)]
fn counted(work: &mut Work) {
    black_box(work());
}

/// The hasher's seed moves a short program's count by a few percent, so that is the median of several.
fn count_instructions(program: &Program) -> u64 {
    match count_once(program) {
        ..SHORT => support::median((0..9).map(|_| count_once(program) as f64)) as u64,
        count => count,
    }
}

fn count_once(program: &Program) -> u64 {
    let output = Command::new("valgrind")
        .args(["--tool=callgrind", "--callgrind-out-file=/dev/null"])
        .arg("--toggle-collect=instructions::counted")
        .arg(env::current_exe().unwrap())
        .env(PROGRAM, program.name)
        .output()
        .expect("this benchmark needs valgrind");
    let log = String::from_utf8_lossy(&output.stderr);
    let count = log.lines().find_map(|line| line.split_once("Collected : ")?.1.parse().ok());
    match count {
        Some(count @ 1..) if output.status.success() => count,
        _ => panic!("callgrind could not count \"{}\":\n{log}", program.name),
    }
}

/// Cargo builds a benchmark in `target/PROFILE/deps`.
fn profile() -> String {
    let this = env::current_exe().unwrap();
    let folder = this.ancestors().nth(2).and_then(|folder| folder.file_name());
    folder.expect("cargo built this").to_string_lossy().into_owned()
}
