//! What the examples share: reading input, and ending with the right message and exit code.
#![allow(dead_code, unused_imports, reason = "each example uses a part")]

mod args;
pub mod input;
mod outcome;
pub mod place;
pub mod puzzle;

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressStyle};

pub use args::{Args, Flag};
pub use input::Span;
pub use outcome::{Failure, Outcome, bad_input};

/// Prints `help` if it is asked for, and otherwise runs `program` on the arguments.
pub fn run(
    help: &str,
    flags: &[Flag],
    program: impl FnOnce(Args, &mut dyn Write) -> Outcome,
) -> ExitCode {
    let words: Vec<String> =
        std::env::args_os().skip(1).map(|word| word.to_string_lossy().into()).collect();
    let mut out = BufWriter::new(io::stdout().lock());
    // Help comes first, so that it is given even for a line that cannot be parsed.
    let outcome = if words.iter().any(|word| word == "--help" || word == "-h") {
        writeln!(out, "{help}").map_err(Failure::from)
    } else {
        Args::parse(flags, &words).and_then(|args| program(args, &mut out))
    };
    let (message, code) = match outcome.and_then(|()| Ok(out.flush()?)) {
        Ok(()) => return ExitCode::SUCCESS,
        // Whoever was reading has seen enough.
        Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => {
            return ExitCode::SUCCESS;
        }
        Err(Failure::Output(error)) => (format!("cannot write the output: {error}"), 1),
        Err(Failure::Search(error)) => (outcome::in_terms_of_flags(&error), 1),
        Err(Failure::BadInput(message)) => (message, 2),
    };
    let _ = writeln!(io::stderr(), "error: {}", message.replace(char::is_control, " "));
    ExitCode::from(code)
}

/// `part` out of `whole` as a bar of `width` cells. Only nothing looks empty and only all looks full.
pub fn gauge(part: u32, whole: u32, width: u32) -> String {
    let cells = match part {
        0 => 0,
        _ if part >= whole => width,
        _ => ((u64::from(part) * u64::from(width) / u64::from(whole)) as u32).max(1),
    };
    format!("[{}{}]", "#".repeat(cells as usize), ".".repeat((width - cells) as usize))
}

/// A line with `label` and a gauge for each amount.
pub fn picture(
    out: &mut dyn Write,
    label: impl Display,
    amounts: &[u32],
    sizes: &[u32],
) -> Outcome {
    write!(out, "{:<16}", label.to_string())?;
    for ((&amount, &size), name) in amounts.iter().zip(sizes).zip('A'..) {
        let digits = size.to_string().len();
        write!(out, "  {name} {} {amount:>digits$}", gauge(amount, size, size.min(12)))?;
    }
    Ok(writeln!(out)?)
}

/// A bar on standard error, shown only on a terminal.
pub fn progress_bar(states: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {wide_msg}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(states).with_style(style).with_finish(indicatif::ProgressFinish::AndClear)
}

/// The greatest common divisor, by Euclid's algorithm.
pub fn gcd(mut a: u32, mut b: u32) -> u32 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

pub fn plural(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
