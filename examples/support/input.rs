//! Text and numbers, as people type them and editors save them.

use std::io::{self, IsTerminal, Read, Write};

use super::{Args, Outcome, bad_input};

/// The most bytes of input to a program that wants a few words.
pub const SHORT: usize = 1 << 20;

/// Reads UTF-8 or, after a byte-order mark, UTF-16.
pub fn read(source: impl Read, limit: usize) -> Outcome<String> {
    let mut bytes = Vec::new();
    if let Err(error) = source.take(limit as u64 + 1).read_to_end(&mut bytes) {
        return bad_input(format_args!("cannot read the input: {error}"));
    }
    if bytes.len() > limit {
        return bad_input(format_args!("the input is too large: the limit is {limit} bytes"));
    }
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = bytes.as_chunks();
        String::from_utf16(&pairs.iter().copied().map(unit).collect::<Vec<_>>())
            .ok()
            .filter(|_| odd.is_empty())
    };
    let text = match bytes[..] {
        [0xff, 0xfe, ..] => utf16(u16::from_le_bytes),
        [0xfe, 0xff, ..] => utf16(u16::from_be_bytes),
        _ => String::from_utf8(bytes).ok(),
    };
    match text {
        // DOS ends a file with control-Z.
        Some(text) => Ok(text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}').to_owned()),
        None => bad_input("the input is not text: save it as UTF-8"),
    }
}

/// The remaining arguments, or else standard input. A terminal is asked for `count` words of `what`.
pub fn text(args: Args, what: &str, count: usize) -> Outcome<String> {
    if let Some(text) = args.rest()? {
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
    text.split(|c: char| c.is_whitespace() || matches!(c, ',' | '\u{feff}'))
        .filter(|word| !word.is_empty())
}

/// Exactly `N` numbers from the arguments or standard input. `names` says what they are.
pub fn numbers<const N: usize>(args: Args, names: &str) -> Outcome<[u32; N]> {
    exactly(words(&text(args, names, N)?), names)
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
