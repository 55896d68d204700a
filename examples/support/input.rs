//! The reader of every example's input. Each piece keeps the number of its line, so that a format
//! can tell rows apart and a refusal can say where the fault is.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;

use super::outcome::{Failure, Outcome, bad_input};

/// The most bytes of input to a program that wants a few words.
pub const SHORT: usize = 1 << 20;

/// The file `name`, or else standard input: UTF-8 or, after a byte-order mark, UTF-16.
pub fn read(name: Option<&str>, limit: usize) -> Outcome<String> {
    let source: Box<dyn Read> = match name.map(|name| (name, File::open(name))) {
        Some((_, Ok(file))) => Box::new(file),
        Some((name, Err(error))) => return bad_input(format_args!("cannot open {name}: {error}")),
        None => Box::new(io::stdin()),
    };
    let mut bytes = Vec::new();
    if let Err(error) = source.take(limit as u64 + 1).read_to_end(&mut bytes) {
        return bad_input(format_args!("cannot read the input: {error}"));
    }
    if bytes.len() > limit {
        return bad_input(format_args!("the input is too large: the limit is {limit} bytes"));
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        return bad_input("the input is not text: save it as UTF-8");
    }
    // DOS ends a file with control-Z, and files that were joined have marks in the middle.
    Ok(text.replace("\r\n", "\n").replace('\r', "\n").replace(['\u{feff}', '\u{1a}'], ""))
}

/// The arguments, or else standard input. A terminal is asked for `count` words of `what`.
pub fn text(arguments: Option<String>, what: &str, count: usize) -> Outcome<String> {
    match arguments.filter(|text| text != "-") {
        Some(text) => Ok(text.replace('\u{feff}', "")),
        None if !io::stdin().is_terminal() => read(None, SHORT),
        None => {
            let _ = write!(io::stderr(), "{what}: ");
            let mut text = String::new();
            while Span::new(&text).words().count() < count
                && io::stdin().read_line(&mut text).is_ok_and(|len| len > 0)
            {}
            Ok(text)
        }
    }
}

/// As [`text`], for input that is numbers, so that one word with letters must name a file.
pub fn text_or_file(arguments: Option<String>, what: &str, count: usize) -> Outcome<String> {
    // An x may be a board's blank.
    let has_letters = |text: &str| text.contains(|c: char| c.is_alphabetic() && !"xX".contains(c));
    let is_file = |it: &&str| Path::new(it).exists() || has_letters(it) && words(it).count() == 1;
    match arguments.as_deref().filter(is_file) {
        Some(name) => read(Some(name), SHORT),
        None => text(arguments, what, count),
    }
}

/// Exactly `N` numbers from the arguments, a file or standard input. `names` says what they are.
pub fn numbers<const N: usize>(arguments: Option<String>, names: &str) -> Outcome<[u32; N]> {
    Span::new(&text_or_file(arguments, names, N)?).exactly(names)
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || matches!(c, ',' | ';')).filter(|it| !it.is_empty())
}

/// The start of `word`, safe to print on one line.
pub fn quoted(word: &str) -> String {
    let start: String = word.chars().take(24).collect();
    format!("{start:?}{}", if start.len() < word.len() { "..." } else { "" })
}

/// Some lines, a line or a word of the input.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    pub text: &'a str,
    /// Where it begins, from 1. It is 0 if the input has no line breaks, as arguments have none.
    pub line: usize,
}

impl<'a> Span<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, line: text.contains('\n').into() }
    }

    pub fn lines(self) -> impl Iterator<Item = Self> + Clone {
        self.text.lines().zip(self.line..).map(|(text, line)| Self { text, line })
    }

    /// The lines without their comments. A `#` among numbers alone may be a value, so it stays, as
    /// does that of a spreadsheet's error.
    pub fn uncommented(self) -> impl Iterator<Item = Self> {
        const ERRORS: [&str; 7] = ["N/A", "DIV/0!", "NAME?", "NULL!", "NUM!", "REF!", "VALUE!"];
        self.lines().map(|line| {
            let (text, note) = line.text.split_once('#').unwrap_or((line.text, ""));
            let is_note = text.trim().is_empty() || note.contains(char::is_alphabetic);
            let is_error = ERRORS.iter().any(|error| note.starts_with(error));
            if is_note && !is_error { Self { text, ..line } } else { line }
        })
    }

    /// The words of a line, without the brackets and quotes that programs put round them.
    pub fn fields(self) -> impl Iterator<Item = Self> {
        let words = self.text.split(['[', ']', '(', ')', '{', '}']).flat_map(words);
        let bare = words.map(|word| word.trim_matches(['"', '\''])).filter(|it| !it.is_empty());
        bare.map(move |text| Self { text, ..self })
    }

    pub fn words(self) -> impl Iterator<Item = Self> {
        self.uncommented().flat_map(Self::fields)
    }

    pub fn number(self) -> Outcome<u32> {
        let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
        // A program that holds whole numbers as floats prints them as 1.0.
        let word = self.text.strip_suffix(".0").unwrap_or(self.text);
        word.parse().map_err(|_| match word.strip_prefix(['-', '\u{2212}']) {
            Some(rest) if is_digits(rest) => self.fault("is negative"),
            None if is_digits(word) => self.fault("is too large; --help gives the limit"),
            _ => self.fault("is not a whole number"),
        })
    }

    pub fn numbers(self) -> Outcome<Vec<u32>> {
        let is_group = |word: Self| word.text.len() == 3 && word.text.starts_with('0');
        let is_grouped = |line: &Self| line.fields().skip_while(|&it| is_group(it)).any(is_group);
        let numbers = self.words().map(Self::number).collect::<Outcome<_>>()?;
        self.uncommented().find(is_grouped).map_or(Ok(numbers), |line| {
            Err(line.fault("seems to group thousands; write numbers with no commas or spaces"))
        })
    }

    pub fn exactly<const N: usize>(self, names: &str) -> Outcome<[u32; N]> {
        self.numbers()?.try_into().or_else(|numbers: Vec<u32>| {
            let (wanted, count) = (super::plural(N as u64, "number"), numbers.len());
            let hint = if self.text.contains(',') { "; each comma ends a number" } else { "" };
            bad_input(format_args!("expected {wanted} ({names}), but got {count}{hint}"))
        })
    }

    /// A refusal that names the line and the value, and goes on with `fault`.
    pub fn fault(self, fault: impl Display) -> Failure {
        let place = if self.line == 0 { String::new() } else { format!("line {}: ", self.line) };
        Failure::BadInput(format!("{place}{} {fault}", quoted(self.text)))
    }
}
