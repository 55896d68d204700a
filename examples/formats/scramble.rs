//! Singmaster's notation for the turns of a cube.

use std::fmt;

use crate::support::{Outcome, Span, bad_input, input};

/// The faces on the positive ends of the x, y and z axes, and then their opposites.
const FACES: [char; 6] = ['R', 'U', 'F', 'L', 'D', 'B'];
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

/// The turns, with every group written out.
pub fn parse(text: Span) -> Outcome<Vec<Turn>> {
    let words = text.uncommented().flat_map(|line| {
        let moves = line.text.split("//").take(1);
        moves.flat_map(str::split_whitespace).map(move |text| Span { text, ..line })
    });
    // For each open group: its closing bracket, where in `turns` it begins, and its first word.
    let (mut open, mut turns) = (Vec::<(char, usize, Span)>::new(), Vec::new());
    for word in words {
        let refuse = |fault: &str| Err(word.fault(fault));
        let mut rest = word.text;
        while let Some(symbol) = rest.chars().next() {
            rest = &rest[symbol.len_utf8()..];
            match symbol {
                // With no middle layer, turning both faces of an axis turns the whole cube.
                'x'..='z' => {
                    let (face, quarters) = (symbol as usize - 'x' as usize, quarters(&mut rest));
                    turns.push(Turn { face, quarters });
                    turns.push(Turn { face: face + 3, quarters: 4 - quarters });
                }
                ',' | ':' if open.last().is_some_and(|group| group.0 == ']') => {
                    return refuse("could be in a list or a commutator: write the moves out");
                }
                ',' | ';' => {}
                '(' | '[' if open.len() == MAX_NESTING => {
                    return refuse(&format!("is nested more than {MAX_NESTING} groups deep"));
                }
                '(' | '[' => open.push((if symbol == '(' { ')' } else { ']' }, turns.len(), word)),
                ')' | ']' if rest.strip_prefix('x').is_some_and(starts_with_digit) => {
                    return refuse("could repeat the group or turn the cube: write )2 or ) x2");
                }
                ')' | ']' => match open.pop().filter(|group| group.0 == symbol) {
                    Some((_, start, _)) => close(&mut turns, start, word, &mut rest)?,
                    None => return refuse("closes a group that was not opened"),
                },
                'r' | 'u' | 'f' | 'l' | 'd' | 'b' => {
                    return refuse("could be a face or a wide turn: write faces as capitals");
                }
                _ => match FACES.iter().position(|&face| face == symbol) {
                    Some(face) => turns.push(Turn { face, quarters: quarters(&mut rest) }),
                    None => return refuse("is not a move: use R U F L D B or x y z, and ' or 2"),
                },
            }
        }
    }
    match open.last() {
        Some((closer, _, word)) => Err(word.fault(format_args!("lacks its closing {closer}"))),
        None if turns.is_empty() => bad_input("the scramble has no moves"),
        None => Ok(turns),
    }
}

/// Applies the count and the prime at the front of `rest` to the turns from `start` on.
fn close(turns: &mut Vec<Turn>, start: usize, word: Span, rest: &mut &str) -> Outcome {
    let undone_first = take(rest, &PRIMES);
    *rest = rest.strip_prefix(['*', '×', '^']).filter(|it| starts_with_digit(it)).unwrap_or(rest);
    let digits;
    (digits, *rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    let count = if digits.is_empty() { 1 } else { digits.parse().unwrap_or(usize::MAX) };
    let mut group = turns.split_off(start);
    if count == 0 {
        return Err(word.fault("repeats a group 0 times: leave it out"));
    } else if group.len().saturating_mul(count) > MAX_TURNS.saturating_sub(start) {
        return Err(word.fault(format_args!("makes more than {MAX_TURNS} turns")));
    }
    if undone_first || take(rest, &PRIMES) {
        group.reverse();
        group.iter_mut().for_each(|turn| turn.quarters = 4 - turn.quarters);
    }
    turns.extend(group.iter().cycle().take(group.len() * count));
    Ok(())
}

/// Takes what may follow a letter: `'`, `2`, `2'`, `'2` or `3`.
fn quarters(rest: &mut &str) -> usize {
    let back = take(rest, &PRIMES);
    let quarters = [('2', 2), ('3', 3)].iter().find(|it| take(rest, &[it.0])).map_or(1, |it| it.1);
    if back || take(rest, &PRIMES) { 4 - quarters } else { quarters }
}

/// Takes the first character of `rest` if it is one of `symbols`.
fn take(rest: &mut &str, symbols: &[char]) -> bool {
    rest.strip_prefix(symbols).map(|after| *rest = after).is_some()
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}
