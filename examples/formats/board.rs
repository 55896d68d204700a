//! A board of sliding tiles, as textbooks and judges write it.

use std::path::Path;

use crate::support::{Outcome, bad_input, input};

const BLANKS: [char; 6] = ['_', 'x', 'X', '.', '*', '-'];

/// The 9 or 16 tiles, row by row and with 0 for the blank, from the arguments, from the file that
/// they name or from standard input.
pub fn read(arguments: Option<String>) -> Outcome<Vec<u8>> {
    parse(&match arguments {
        Some(name) if is_file_name(&name) => input::read_file(&name, input::SHORT)?,
        arguments => input::text(arguments, "16 tiles", 16)?,
    })
}

/// One word with letters is no board, so it is better reported as a missing file.
fn is_file_name(text: &str) -> bool {
    let has_letters = text.contains(|c: char| c.is_alphabetic() && !BLANKS.contains(&c));
    Path::new(text).exists() || has_letters && input::words(text).count() == 1
}

fn parse(text: &str) -> Outcome<Vec<u8>> {
    let lines = text.split(['\n', '\r']).filter(|line| !line.trim_start().starts_with("# "));
    let parts = lines.flat_map(|line| line.split(is_punctuation));
    let words: Vec<&str> = parts.flat_map(input::words).collect();
    let words = one_for_each_tile(without_size(&words)?);
    let number = |word: &&str| match word.trim_matches(BLANKS) {
        "" => Ok(0),
        // A program that holds the tiles as floats prints them as 1.0.
        _ => input::number(word.strip_suffix(".0").unwrap_or(word)),
    };
    let mut numbers = words.iter().map(number).collect::<Outcome<Vec<_>>>()?;
    let cells = numbers.len() as u32;
    if cells != 9 && cells != 16 {
        return bad_input(format_args!(
            "expected 16 numbers, or 9 for a 3x3 board, but got {cells}"
        ));
    }
    // Some count the blank as the last tile.
    if !numbers.contains(&0) {
        numbers.iter_mut().filter(|number| **number == cells).for_each(|number| *number = 0);
    }
    let largest = cells - 1;
    if let Some(tile) = numbers.iter().find(|&&tile| tile > largest) {
        return bad_input(format_args!("there is no tile {tile}: the largest is {largest}"));
    }
    match (0..cells).find(|tile| !numbers.contains(tile)) {
        Some(tile) => bad_input(format_args!(
            "tile {tile} is missing: each of 0 to {largest} must appear once"
        )),
        None => Ok(numbers.into_iter().map(|tile| tile as u8).collect()),
    }
}

fn is_punctuation(c: char) -> bool {
    input::BRACKETS.contains(&c) || matches!(c, '/' | '|' | '"' | '\'')
}

/// Drops a leading `3`, `3 3` or `3x3` that is followed by just that many tiles.
fn without_size<'a>(words: &'a [&'a str]) -> Outcome<&'a [&'a str]> {
    let (Some(first), false) = (words.first(), matches!(words.len(), 9 | 16)) else {
        return Ok(words);
    };
    let (rows, columns) = first.split_once(['x', 'X', '×']).unwrap_or((first, first));
    let second = words.get(1).copied().unwrap_or_default();
    for (rows, columns, size_words) in [(rows, columns, 1), (first, second, 2)] {
        let (Ok(rows @ 2..), Ok(columns @ 2..)) = (rows.parse::<u8>(), columns.parse::<u8>())
        else {
            continue;
        };
        let tiles = &words[size_words..];
        if one_for_each_tile(tiles).len() == usize::from(rows) * usize::from(columns) {
            return match (rows, columns) {
                (3, 3) | (4, 4) => Ok(tiles),
                _ => bad_input(format_args!(
                    "expected 16 numbers, or 9 for a 3x3 board, but got {}; \
                     if they begin with the size, {rows}x{columns} is not supported",
                    words.len()
                )),
            };
        }
    }
    Ok(words)
}

/// A 3x3 board has one character a tile, so it may be written `123456780` or `123 456 780`.
fn one_for_each_tile<'a>(words: &[&'a str]) -> Vec<&'a str> {
    if words.iter().all(|word| word.len() * words.len() == 9) {
        words.iter().flat_map(|word| word.split_inclusive(|_| true)).collect()
    } else {
        words.to_vec()
    }
}
