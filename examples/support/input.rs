//! The reader of every example's input. Each piece keeps the number of its line, so that a format
//! can tell rows apart and a refusal can say where the fault is.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;

use super::outcome::{Failure, Outcome, bad_input};
use super::plural;

/// The most bytes of input to a program that wants a few words.
pub const SHORT: usize = 1 << 20;

/// The file `name`, or else standard input: UTF-8 or, after a byte-order mark, UTF-16. Other
/// bytes become U+FFFD, which does no harm in a title or a comment and is refused in data.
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
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    Ok(plain(&text))
}

/// `text` with one kind of line break, and ASCII for the characters that only look different.
fn plain(text: &str) -> String {
    let plain = |c: char| match c {
        // DOS ends a file with control-Z, and files that were joined have marks in the middle.
        '\u{1a}' | '\u{feff}' => None,
        '\r' => Some('\n'),
        '\u{a0}' | '\u{3000}' => Some(' '),
        // Chinese and Japanese keyboards type this comma, and a full-width copy of ASCII.
        '、' => Some(','),
        '！'..='～' => char::from_u32(c as u32 - '！' as u32 + '!' as u32),
        _ => Some(c),
    };
    text.replace("\r\n", "\n").chars().filter_map(plain).collect()
}

/// The arguments, or else standard input. A terminal is asked for `count` words of `what`.
pub fn text(arguments: Option<String>, what: &str, count: usize) -> Outcome<String> {
    match arguments.filter(|text| text != "-") {
        Some(text) => Ok(plain(&text)),
        None if !io::stdin().is_terminal() => read(None, SHORT),
        None => {
            let _ = write!(io::stderr(), "{what}: ");
            let mut text = String::new();
            while Span::new(&text).words().count() < count
                && io::stdin().read_line(&mut text).is_ok_and(|len| len > 0)
            {}
            Ok(plain(&text))
        }
    }
}

/// As [`text`], for input that is numbers, so that one word with letters must name a file.
pub fn text_or_file(arguments: Option<String>, what: &str, count: usize) -> Outcome<String> {
    // An x may be a board's blank.
    let has_letters = |text: &str| text.contains(|c: char| c.is_alphabetic() && !"xX".contains(c));
    let is_one_word = |text: &str| words(&plain(text)).count() == 1;
    let is_file = |it: &&str| Path::new(it).exists() || has_letters(it) && is_one_word(it);
    match arguments.as_deref().filter(is_file) {
        Some(name) => read(Some(name), SHORT),
        None => text(arguments, what, count),
    }
}

/// Exactly `N` numbers from the arguments, a file or standard input. `names` says what they are.
///
/// They may be labelled A, B, C and so on, in any order: by a heading, or as in `A=3`.
pub fn numbers<const N: usize>(arguments: Option<String>, names: &str) -> Outcome<[u32; N]> {
    let text = text_or_file(arguments, names, N)?;
    let place = |word: &Span| {
        ('A'..).take(N).position(|letter| word.text.eq_ignore_ascii_case(&letter.to_string()))
    };
    let spaced = text.replace(['=', ':'], " ");
    let (labels, values): (Vec<Span>, Vec<Span>) =
        Span::new(&spaced).words().partition(|word| place(word).is_some());
    if labels.is_empty() {
        return Span::new(&text).exactly(names);
    }
    let values = values.into_iter().map(Span::number).collect::<Outcome<Vec<u32>>>()?;
    let order: Vec<usize> = labels.iter().filter_map(place).collect();
    if order.len() != N || values.len() != N || !(0..N).all(|place| order.contains(&place)) {
        let (labels, values) = (plural(order.len() as u64, "label"), values.len());
        let hint = comma_hint(&text);
        return bad_input(format_args!(
            "expected {N} numbers, each with its own label ({names}), \
             but got {values} and {labels}{hint}"
        ));
    }
    let mut numbers = [0; N];
    order.into_iter().zip(values).for_each(|(place, value)| numbers[place] = value);
    Ok(numbers)
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || matches!(c, ',' | ';')).filter(|it| !it.is_empty())
}

/// The end of a refusal for a wrong count of numbers, which `1,500` or `1,5` may have caused.
fn comma_hint(text: &str) -> &'static str {
    if text.contains(',') { "; each comma ends a number" } else { "" }
}

/// Whether what follows a `#` is no comment but a spreadsheet's error, as in `#N/A` or `#REF!`.
pub fn is_cell_error(note: &str) -> bool {
    let code = note.split([' ', '\t', ',', ';', '"']).next().unwrap_or_default();
    code.starts_with("N/A") || code.ends_with(['!', '?']) && !code.contains(char::is_lowercase)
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
        self.lines().map(|line| {
            let (text, note) = line.text.split_once('#').unwrap_or((line.text, ""));
            let is_note = text.trim().is_empty() || note.contains(char::is_alphabetic);
            if is_note && !is_cell_error(note) { Self { text, ..line } } else { line }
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
        // Programs and spreadsheets print whole numbers as 3.00 or 3e+00, so read a float.
        match self.text.replace('\u{2212}', "-").parse::<f64>() {
            Ok(..0.0) => Err(self.fault("is negative")),
            Ok(number) if number > u32::MAX.into() => {
                Err(self.fault("is too large; --help gives the limit"))
            }
            _ if self.text.ends_with(".000") => {
                Err(self.fault("may group thousands; write it with no point"))
            }
            // `1.` numbers a line.
            Ok(number) if number.fract() == 0.0 && !self.text.ends_with('.') => Ok(number as u32),
            _ => Err(self.fault("is not a whole number")),
        }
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
            let (wanted, count) = (plural(N as u64, "number"), numbers.len());
            let hint = comma_hint(self.text);
            bad_input(format_args!("expected {wanted} ({names}), but got {count}{hint}"))
        })
    }

    /// A refusal that names the line and the value, and goes on with `fault`.
    pub fn fault(self, fault: impl Display) -> Failure {
        let place = if self.line == 0 { String::new() } else { format!("line {}: ", self.line) };
        Failure::BadInput(format!("{place}{} {fault}", quoted(self.text)))
    }
}
