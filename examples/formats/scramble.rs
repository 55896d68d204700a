//! Singmaster's notation for the turns of a cube.

use std::fmt;

use crate::support::{Outcome, bad_input, input};

/// The faces on the positive ends of the x, y and z axes, and then their opposites.
const FACES: [char; 6] = ['R', 'U', 'F', 'L', 'D', 'B'];
const AXES: [char; 3] = ['x', 'y', 'z'];
/// The apostrophe, and what keyboards and word processors put in its place.
const PRIMES: [char; 6] = ['\'', '’', '‘', '′', '`', '´'];

/// Repeats multiply, so these bound the memory and the time that a short text can ask for.
const MAX_TURNS: usize = input::SHORT;
const MAX_NESTING: usize = 32;

/// Clockwise quarter turns of a face, from 1 to 3.
#[derive(Clone, Copy)]
pub struct Turn {
    pub face: usize,
    pub quarters: usize,
}

impl fmt::Display for Turn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", FACES[self.face], ["", "2", "'"][self.quarters - 1])
    }
}

/// The turns read so far, with every closed group written out.
#[derive(Default)]
struct Scramble {
    turns: Vec<Turn>,
    /// For each open group, its closing bracket and where in `turns` it begins.
    open: Vec<(char, usize)>,
}

pub fn parse(text: &str) -> Outcome<Vec<Turn>> {
    let mut scramble = Scramble::default();
    for line in text.split(['\n', '\r']) {
        let moves = line.split_once("//").map_or(line, |(moves, _comment)| moves);
        for word in moves.split(|c: char| c.is_whitespace() || c == '\u{feff}') {
            scramble.push_word(word)?;
        }
    }
    match scramble.open.last() {
        Some((closer, _)) => bad_input(format_args!("a group lacks its closing {closer}")),
        None if scramble.turns.is_empty() => bad_input("the scramble has no moves"),
        None => Ok(scramble.turns),
    }
}

impl Scramble {
    fn push_word(&mut self, word: &str) -> Outcome {
        let refuse = |fault: &str| bad_input(format_args!("{} {fault}", input::quoted(word)));
        let mut rest = word;
        while let Some(symbol) = rest.chars().next() {
            rest = &rest[symbol.len_utf8()..];
            if let Some(face) = FACES.iter().position(|&face| face == symbol) {
                self.turns.push(Turn { face, quarters: take_quarters(&mut rest) });
                continue;
            }
            if let Some(face) = AXES.iter().position(|&axis| axis == symbol) {
                // With no middle layer, turning both faces of an axis turns the whole cube.
                let quarters = take_quarters(&mut rest);
                self.turns.push(Turn { face, quarters });
                self.turns.push(Turn { face: face + 3, quarters: 4 - quarters });
                continue;
            }
            match symbol {
                ',' | ':' if self.open.last().is_some_and(|&(closer, _)| closer == ']') => {
                    return refuse(
                        "could be part of a list or of a commutator: write the moves out",
                    );
                }
                ',' | ';' => {}
                '(' | '[' if self.open.len() == MAX_NESTING => {
                    return refuse(&format!("is nested more than {MAX_NESTING} groups deep"));
                }
                '(' => self.open.push((')', self.turns.len())),
                '[' => self.open.push((']', self.turns.len())),
                ')' | ']' if rest.strip_prefix('x').is_some_and(starts_with_digit) => {
                    return refuse(
                        "could repeat the group or turn the cube: \
                         drop the x, or put a space before it",
                    );
                }
                ')' | ']' => match self.open.pop() {
                    Some((closer, start)) if closer == symbol => self.close(start, &mut rest)?,
                    _ => return refuse("closes a group that was not opened"),
                },
                _ if FACES.contains(&symbol.to_ascii_uppercase()) => {
                    return refuse(
                        "is not a move: a small letter could mean a face or a wide turn, \
                         so write faces as capitals",
                    );
                }
                _ => return refuse("is not a move: use R U F L D B or x y z, perhaps with ' or 2"),
            }
        }
        Ok(())
    }

    /// Applies the count and the prime at the front of `rest` to the turns from `start` on.
    fn close(&mut self, start: usize, rest: &mut &str) -> Outcome {
        let undone_first = take(rest, &PRIMES);
        *rest =
            rest.strip_prefix(['*', '×', '^']).filter(|it| starts_with_digit(it)).unwrap_or(rest);
        let digits;
        (digits, *rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        let count = if digits.is_empty() { 1 } else { digits.parse().unwrap_or(usize::MAX) };
        if count == 0 {
            return bad_input("a group is repeated 0 times: leave it out");
        }
        let mut group = self.turns.split_off(start);
        if group.len().saturating_mul(count) > MAX_TURNS.saturating_sub(start) {
            return bad_input(format_args!("the repeats make more than {MAX_TURNS} turns"));
        }
        if undone_first || take(rest, &PRIMES) {
            group.reverse();
            group.iter_mut().for_each(|turn| turn.quarters = 4 - turn.quarters);
        }
        self.turns.extend(group.iter().cycle().take(group.len() * count));
        Ok(())
    }
}

/// Takes what may follow a letter: `'`, `2`, `2'`, `'2` or `3`.
fn take_quarters(rest: &mut &str) -> usize {
    let back = take(rest, &PRIMES);
    let quarters = if take(rest, &['2']) {
        2
    } else if take(rest, &['3']) {
        3
    } else {
        1
    };
    if back || take(rest, &PRIMES) { 4 - quarters } else { quarters }
}

/// Takes the first character of `rest` if it is one of `symbols`.
fn take(rest: &mut &str, symbols: &[char]) -> bool {
    rest.strip_prefix(symbols).map(|after| *rest = after).is_some()
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}
