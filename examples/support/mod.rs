//! What the examples share: reading input, and ending with the right message and exit code.
#![allow(dead_code, reason = "each example uses a part")]

pub mod input;
pub mod puzzle;

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressStyle};
use state_space_search::{Error, ErrorKind};

pub enum Failure {
    /// Exit code 2.
    BadInput(String),
    /// Exit code 1.
    Search(Error),
    Output(io::Error),
}

pub type Outcome<T = ()> = Result<T, Failure>;

pub fn bad_input<T>(message: impl Display) -> Outcome<T> {
    Err(Failure::BadInput(message.to_string()))
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error.kind() {
            ErrorKind::InvalidInput => Self::BadInput(error.to_string()),
            _ => Self::Search(error),
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

/// Prints `help` if it is asked for, and otherwise runs `program` on the arguments.
pub fn run(help: &str, program: impl FnOnce(Args, &mut dyn Write) -> Outcome) -> ExitCode {
    let mut args =
        Args(std::env::args_os().skip(1).map(|arg| arg.to_string_lossy().into()).collect());
    let mut out = BufWriter::new(io::stdout().lock());
    let outcome = if args.flag("--help") || args.flag("-h") {
        writeln!(out, "{help}").map_err(Failure::from)
    } else {
        program(args, &mut out)
    };
    let (message, code) = match outcome.and_then(|()| Ok(out.flush()?)) {
        Ok(()) => return ExitCode::SUCCESS,
        // Whoever was reading has seen enough.
        Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => {
            return ExitCode::SUCCESS;
        }
        Err(Failure::Output(error)) => (format!("cannot write the output: {error}"), 1),
        Err(Failure::Search(error)) => (error.to_string(), 1),
        Err(Failure::BadInput(message)) => (message, 2),
    };
    let _ = writeln!(io::stderr(), "error: {}", message.replace(char::is_control, " "));
    ExitCode::from(code)
}

/// The arguments that have not been taken yet.
pub struct Args(Vec<String>);

impl Args {
    pub fn flag(&mut self, name: &str) -> bool {
        self.0.extract_if(.., |arg| arg == name).count() > 0
    }

    /// Takes `name VALUE` or `name=VALUE`.
    pub fn value(&mut self, name: &str) -> Outcome<Option<String>> {
        let Some(at) = self.0.iter().position(|arg| arg.split('=').next() == Some(name)) else {
            return Ok(None);
        };
        match self.0.remove(at).split_once('=') {
            Some((_, value)) => Ok(Some(value.to_owned())),
            None if self.0.get(at).is_some_and(|next| !next.starts_with("--")) => {
                Ok(Some(self.0.remove(at)))
            }
            None => bad_input(format_args!("{name} needs a value")),
        }
    }

    pub fn number(&mut self, name: &str) -> Outcome<Option<u32>> {
        self.value(name)?.map(|value| input::number(&value)).transpose()
    }

    /// Everything else, joined by spaces. It must hold no option.
    pub fn rest(mut self) -> Outcome<Option<String>> {
        self.flag("--");
        let is_option = |arg: &&String| {
            arg.strip_prefix('-')
                .is_some_and(|name| name.starts_with(|c: char| c == '-' || c.is_alphabetic()))
        };
        match self.0.iter().find(is_option) {
            Some(option) => bad_input(format_args!(
                "{} is unknown or repeated; see --help",
                input::quoted(option)
            )),
            None => Ok((!self.0.is_empty()).then(|| self.0.join(" "))),
        }
    }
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

pub fn plural(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
