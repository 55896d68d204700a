//! Sokoban levels in the usual text form, alone or in a collection.

use crate::support::{Failure, Outcome, Span};

/// With a border, a level's cells are numbered in 16 bits.
pub const MAX_SIDE: usize = 250;
pub const MAX_BOXES: usize = 100;

/// The length of the largest level on one line, with a `|` after each row.
const MAX_LINE: usize = (MAX_SIDE + 1) * MAX_SIDE;

const CELLS: &str = "#@+$*.pPbB-_ ";
const PLAYERS: &str = "@+pP";
const BOXES: &str = "$*bB";
const GOALS: &str = ".+*PB";

pub struct Level {
    pub width: usize,
    /// For each cell, row by row, whether the player could reach it if there were no boxes.
    pub is_floor: Vec<bool>,
    pub player: u16,
    /// Both are in order, and leave out any box that stands on a goal beyond the walls.
    pub boxes: Vec<u16>,
    pub goals: Vec<u16>,
}

/// The lines of each level. All other lines are titles and comments.
pub fn split(text: Span) -> Vec<Vec<Span>> {
    // The lines between `Comment:` and `Comment-End:` may be anything, even a board.
    let starts_with =
        |line: &Span, word: &str| line.text.trim_start().to_lowercase().starts_with(word);
    let marks = Vec::from_iter(text.lines().filter(|line| starts_with(line, "comment")));
    let is_end = |line: &Span| starts_with(line, "comment-end") || starts_with(line, "comment_end");
    let comments = marks.windows(2).filter(|pair| !is_end(&pair[0]) && is_end(&pair[1]));
    let mut comments = comments.map(|pair| pair[0].line..=pair[1].line).peekable();

    let (mut levels, mut block) = (Vec::new(), Vec::new());
    for line in text.lines().chain([Span::new("")]) {
        let row = line.text.split(';').next().unwrap_or_default().trim_end();
        comments.next_if(|lines| *lines.end() < line.line);
        let is_comment = comments.peek().is_some_and(|lines| lines.contains(&line.line));
        if !is_comment && (is_row(row) || is_rule(row) && !block.is_empty()) {
            block.push(Span { text: row, ..line });
        } else {
            levels.extend(levels_in(&block).map(<[Span]>::to_vec));
            block.clear();
        }
    }
    levels
}

/// The levels in a block of rows and rules.
fn levels_in<'a, 'b>(block: &'b [Span<'a>]) -> impl Iterator<Item = &'b [Span<'a>]> {
    let has = |row: &Span, marks: &str| row.text.contains(|c| marks.contains(c));
    let end = block.iter().rposition(|row| !is_rule(row.text)).map_or(0, |last| last + 1);
    // A rule is a row of the level, unless there are players enough for it to part two levels.
    let is_several = block.iter().filter(|row| has(row, PLAYERS)).count() > 1;
    let parts = block[..end].split(move |row| is_several && is_rule(row.text));
    // Walls alone are an ornament.
    let has_piece = move |row: &Span| has(row, PLAYERS) || has(row, BOXES) || has(row, GOALS);
    parts.filter(move |rows| rows.iter().any(|row| has_piece(row) && !is_rule(row.text)))
}

/// A rule, such as `-` or `*****`, is either a row with no wall or a line between levels.
fn is_rule(line: &str) -> bool {
    let is_mark = |c: char| "-_*".contains(c);
    line.ends_with(is_mark)
        && line.chars().all(|c| is_mark(c) || c.is_ascii_digit() || c.is_whitespace())
}

/// Whether a line is meant as part of a level. A faulty one counts too, so that it is reported.
fn is_row(line: &str) -> bool {
    let is_plain = line.contains(['#', '@', '$']) && line.trim().chars().all(|c| CELLS.contains(c));

    // `# A title #` has a word, and `#1` ends with a number, which no run does.
    let is_letter = |c: char| (c.is_alphabetic() || c == '\u{fffd}') && !CELLS.contains(c);
    let has_word = line.split(|c| !is_letter(c)).any(|word| word.chars().count() > 1);
    let is_title = has_word || line.trim_end_matches(')').ends_with(|c: char| c.is_ascii_digit());
    let inner = line.trim_matches(|c: char| c.is_whitespace() || "-_|()0123456789".contains(c));
    let is_walled = inner.starts_with('#') && inner.ends_with('#') && !is_title;

    // Such as a row in quotes, or a level on the same line as its title.
    let is_mixed = "#@$".chars().filter(|&mark| line.contains(mark)).count() > 1;
    let marks = line.matches(['#', '@', '+', '$', '*', '.']).count();
    let is_drawn = is_mixed && marks > line.matches(is_letter).count();
    let has_several_rows = line.matches("#|").count() > 1;

    is_plain || is_walled || is_drawn || has_several_rows
}

fn too_large(line: Span) -> Failure {
    line.fault(format_args!("makes its level over {MAX_SIDE} cells wide or high"))
}

/// `line` with its runs written out: `3#` is `###`, and `2(#-)` is `#-#-`.
fn expand(line: Span) -> Outcome<String> {
    if line.text.len() > MAX_LINE {
        return Err(too_large(line));
    }
    // For each open group: where in `cells` it begins, and its count.
    let (mut open, mut cells, mut digits) = (Vec::new(), String::new(), String::new());
    for text in line.text.split_inclusive(|_| true) {
        if text.starts_with(|c: char| c.is_ascii_digit()) {
            digits += text;
            continue;
        }
        let count = if digits.is_empty() { 1 } else { digits.parse().unwrap_or(usize::MAX) };
        let (start, count) = match text {
            _ if count == 0 => return Err(line.fault("has a run of length 0")),
            "(" => {
                open.push((cells.len(), count));
                (cells.len(), 1)
            }
            ")" if digits.is_empty() && !open.is_empty() => open.remove(open.len() - 1),
            _ if text == "|" || CELLS.contains(text) => {
                cells += text;
                (cells.len() - 1, count)
            }
            _ => return Err(Span { text, ..line }.fault("is no cell; use # @ + $ * . and a space")),
        };
        if (cells.len() - start).saturating_mul(count) > MAX_LINE - start {
            return Err(too_large(line));
        }
        cells += &cells[start..].repeat(count - 1);
        digits.clear();
    }
    if !digits.is_empty() || !open.is_empty() {
        return Err(line.fault("ends in the middle of a run"));
    }
    Ok(cells)
}

/// The rows that `lines` stand for, with a byte for each cell.
fn rows(lines: &[Span]) -> Outcome<Vec<String>> {
    // Tabs have no agreed width, so they can only be an indent that all lines share.
    let tabs = |line: &Span| line.text.chars().take_while(|&c| c == '\t').count();
    let indent = lines.iter().map(tabs).min().unwrap_or(0);
    let mut rows = Vec::new();
    for &line in lines {
        for row in expand(Span { text: &line.text[indent..], ..line })?.split_terminator('|') {
            if row.len() > MAX_SIDE || rows.len() == MAX_SIDE {
                return Err(too_large(line));
            }
            rows.push(row.to_owned());
        }
    }
    Ok(rows)
}

pub fn parse(lines: &[Span]) -> Outcome<Level> {
    let refusal = |fault: String| Err(lines[0].fault(format_args!("begins a level that {fault}")));
    let rows = rows(lines)?;
    let width = rows.iter().map(String::len).max().unwrap_or(0) + 2;
    // `None` is beyond the ends of the rows.
    let mut cells = vec![None; width * (rows.len() + 2)];
    for (y, row) in (1..).zip(&rows) {
        for (x, cell) in (1..).zip(row.chars()) {
            cells[y * width + x] = Some(cell);
        }
    }
    let all = |marks: &str| {
        let marked =
            (0..).zip(&cells).filter(|(_, cell)| cell.is_some_and(|it| marks.contains(it)));
        Vec::<u16>::from_iter(marked.map(|(at, _)| at))
    };
    let (players, mut boxes, mut goals) = (all(PLAYERS), all(BOXES), all(GOALS));
    let [player] = players[..] else {
        return refusal(format!("has {} players, not 1", players.len()));
    };
    if boxes.len() != goals.len() {
        return refusal(format!("has boxes: {}, but goals: {}", boxes.len(), goals.len()));
    }

    let (mut is_floor, mut pending) = (vec![false; cells.len()], vec![usize::from(player)]);
    while let Some(at) = pending.pop() {
        match cells[at] {
            None => return refusal("has a gap in its outer wall".into()),
            Some(cell) if cell == '#' || is_floor[at] => {}
            Some(_) => {
                is_floor[at] = true;
                pending.extend([at - 1, at + 1, at - width, at + width]);
            }
        }
    }
    let is_ornament = |at: usize| !is_floor[at] && matches!(cells[at], Some('*' | 'B'));
    for places in [&mut boxes, &mut goals] {
        places.retain(|&at| !is_ornament(at.into()));
    }
    if boxes.len() > MAX_BOXES {
        return refusal(format!("has over {MAX_BOXES} boxes"));
    }
    Ok(Level { width, is_floor, player, boxes, goals })
}
