//! The command line.

use getopts::{Fail, Matches, Options};

use super::input::{self, quoted};
use super::outcome::{Outcome, bad_input};

/// An option that a program takes, named with its two dashes.
#[derive(Clone, Copy)]
pub enum Flag {
    /// Stands alone.
    Switch(&'static str),
    /// Is followed by a value, after a space or `=`.
    Valued(&'static str),
}

/// `getopts` would take `-3` for an option, so such a word gets this prefix, which no real
/// argument can hold.
const NOT_AN_OPTION: &str = "\0";

pub struct Args(Matches);

impl Args {
    pub fn parse(flags: &[Flag], words: &[String]) -> Outcome<Self> {
        let mut options = Options::new();
        for flag in flags {
            match flag {
                Flag::Switch(name) => options.optflagmulti("", undashed(name), ""),
                Flag::Valued(name) => options.optopt("", undashed(name), "", ""),
            };
        }
        // The `--` of a `cargo run` line is often copied along, and options may follow it.
        let marked = words.iter().filter(|word| *word != "--").map(|word| {
            if is_option(word) { word.clone() } else { format!("{NOT_AN_OPTION}{word}") }
        });
        options.parse(marked).map(Self).or_else(|fail| bad_input(explain(fail, words)))
    }

    pub fn flag(&self, name: &str) -> bool {
        self.0.opt_present(undashed(name))
    }

    pub fn value(&self, name: &str) -> Outcome<Option<String>> {
        match self.0.opt_str(undashed(name)) {
            Some(value) if value.starts_with("--") => {
                bad_input(format_args!("{name} needs a value"))
            }
            value => Ok(value.map(|value| value.replace(NOT_AN_OPTION, ""))),
        }
    }

    pub fn number(&self, name: &str) -> Outcome<Option<u32>> {
        self.value(name)?.map(|value| input::number(&value)).transpose()
    }

    /// Everything but the options, joined by spaces.
    pub fn rest(&self) -> Option<String> {
        (!self.0.free.is_empty()).then(|| self.0.free.join(" ").replace(NOT_AN_OPTION, ""))
    }
}

fn undashed(name: &str) -> &str {
    name.trim_start_matches('-')
}

fn is_option(word: &str) -> bool {
    word.strip_prefix('-')
        .is_some_and(|name| name.starts_with(|c: char| c == '-' || c.is_alphabetic()))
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
            format!("{} is unknown; see --help", quoted(&typed))
        }
        other => other.to_string(),
    }
}
