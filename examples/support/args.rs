//! The command line.

use getopts::{Fail, Matches, Options};

use super::input::{Span, quoted};
use super::outcome::{Outcome, bad_input};

/// An option that a program takes, named with its two dashes.
#[derive(Clone, Copy)]
pub enum Flag {
    /// Stands alone.
    Switch(&'static str),
    /// Is followed by a value, after a space or `=`.
    Valued(&'static str),
}

pub struct Args(Matches);

impl Args {
    pub fn parse(flags: &[Flag], words: &[String]) -> Outcome<Self> {
        let mut options = Options::new();
        for flag in flags {
            match flag {
                Flag::Switch(name) => options.optflagmulti("", &name[2..], ""),
                Flag::Valued(name) => options.optopt("", &name[2..], "", ""),
            };
        }
        // The `--` of a `cargo run` line is often copied along, and options may follow it.
        let parsed = options.parse(words.iter().filter(|word| *word != "--"));
        parsed.map(Self).or_else(|fail| bad_input(explain(fail, words)))
    }

    pub fn flag(&self, name: &str) -> bool {
        self.0.opt_present(&name[2..])
    }

    pub fn value(&self, name: &str) -> Outcome<Option<String>> {
        match self.0.opt_str(&name[2..]) {
            Some(next) if next.starts_with("--") => bad_input(format_args!("{name} needs a value")),
            value => Ok(value),
        }
    }

    pub fn number(&self, name: &str) -> Outcome<Option<u32>> {
        self.value(name)?.map(|value| Span::new(&value).number()).transpose()
    }

    /// Everything but the options, joined by spaces.
    pub fn rest(&self) -> Option<String> {
        (!self.0.free.is_empty()).then(|| self.0.free.join(" "))
    }
}

fn explain(fail: Fail, words: &[String]) -> String {
    match fail {
        Fail::ArgumentMissing(name) => format!("--{name} needs a value"),
        Fail::UnexpectedArgument(name) => format!("--{name} takes no value"),
        Fail::OptionDuplicated(name) => format!("\"--{name}\" is repeated; give it once"),
        Fail::UnrecognizedOption(name) => {
            // Of a word with one dash, `getopts` names only the first letter.
            let short = words.iter().find(|word| word.starts_with(&format!("-{name}")));
            let typed = short.cloned().unwrap_or(format!("--{name}"));
            let fault = if typed.parse::<f64>().is_ok() { "negative" } else { "unknown" };
            format!("{} is {fault}; see --help", quoted(&typed))
        }
        other => other.to_string(),
    }
}
