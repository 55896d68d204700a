//! Text and numbers, as people type them and editors save them.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};

use super::outcome::{Outcome, bad_input};

/// The most bytes of input to a program that wants a few words.
pub const SHORT: usize = 1 << 20;

/// What a list copied from a program may be wrapped in.
pub const BRACKETS: [char; 6] = ['[', ']', '(', ')', '{', '}'];

/// Reads UTF-8 or, after a byte-order mark, UTF-16.
pub fn read(source: impl Read, limit: usize) -> Outcome<String> {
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
    // DOS ends a file with control-Z.
    Ok(text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}').to_owned())
}

pub fn read_file(name: &str, limit: usize) -> Outcome<String> {
    match File::open(name) {
        Ok(file) => read(file, limit),
        Err(error) => bad_input(format_args!("cannot open {name}: {error}")),
    }
}

/// The arguments, or else standard input. A terminal is asked for `count` words of `what`.
pub fn text(arguments: Option<String>, what: &str, count: usize) -> Outcome<String> {
    if let Some(text) = arguments.filter(|text| text != "-") {
        return Ok(text);
    }
    if !io::stdin().is_terminal() {
        return read(io::stdin(), SHORT);
    }
    let _ = write!(io::stderr(), "{what}: ");
    let mut text = String::new();
    while words(&text).count() < count && io::stdin().read_line(&mut text).is_ok_and(|len| len > 0)
    {
    }
    Ok(text)
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || matches!(c, ',' | ';' | '\u{feff}'))
        .filter(|word| !word.is_empty())
}

/// Exactly `N` numbers from the arguments or standard input. `names` says what they are.
pub fn numbers<const N: usize>(arguments: Option<String>, names: &str) -> Outcome<[u32; N]> {
    let text = text(arguments, names, N)?;
    exactly(text.split(BRACKETS).flat_map(words), names)
}

pub fn exactly<'a, const N: usize>(
    words: impl Iterator<Item = &'a str>,
    names: &str,
) -> Outcome<[u32; N]> {
    let numbers = words.map(number).collect::<Outcome<Vec<_>>>()?;
    let (count, plural) = (numbers.len(), if N == 1 { "" } else { "s" });
    numbers.try_into().or_else(|_| {
        bad_input(format_args!("expected {N} number{plural} ({names}), but got {count}"))
    })
}

pub fn number(word: &str) -> Outcome<u32> {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    word.parse().or_else(|_| {
        let fault = match word.strip_prefix(['-', '\u{2212}']) {
            Some(rest) if is_digits(rest) => "is negative",
            None if is_digits(word.strip_prefix('+').unwrap_or(word)) => {
                "is too large; --help gives the limit"
            }
            _ => "is not a whole number",
        };
        bad_input(format_args!("{} {fault}", quoted(word)))
    })
}

/// The start of `word`, safe to print on one line.
pub fn quoted(word: &str) -> String {
    let start: String = word.chars().take(24).collect();
    format!("{start:?}{}", if start.len() < word.len() { "..." } else { "" })
}
