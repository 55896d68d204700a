//! Sokoban levels in the usual text form, alone or in a collection.

use crate::support::{Outcome, Span};

/// With a border, a level's cells are numbered in 16 bits.
pub const MAX_SIDE: usize = 250;
pub const MAX_BOXES: usize = 100;

const CELLS: &str = "#@+$*.-_ \u{a0}";

pub struct Level {
    pub width: usize,
    /// For each cell, row by row, whether the player could reach it if there were no boxes.
    pub is_floor: Vec<bool>,
    pub player: u16,
    /// Both are in order, and leave out any box that stands on a goal beyond the walls.
    pub boxes: Vec<u16>,
    pub goals: Vec<u16>,
}

/// The rows of each level. All other lines are titles and comments.
pub fn split(text: Span) -> Vec<Vec<Span>> {
    // The lines between `Comment:` and `Comment-End:` may be anything, even a board.
    let starts_with =
        |line: &Span, word: &str| line.text.trim_start().to_lowercase().starts_with(word);
    let marks = Vec::from_iter(text.lines().filter(|line| starts_with(line, "comment")));
    let is_end = |line: &Span| starts_with(line, "comment-end") || starts_with(line, "comment_end");
    let comments = marks.windows(2).filter(|pair| !is_end(&pair[0]) && is_end(&pair[1]));
    let mut comments = comments.map(|pair| pair[0].line..=pair[1].line).peekable();

    let (mut levels, mut rows) = (Vec::new(), Vec::new());
    for line in text.lines().chain([Span::new("")]) {
        let row = line.text.split(';').next().unwrap_or_default().trim_end();
        comments.next_if(|lines| *lines.end() < line.line);
        let is_comment = comments.peek().is_some_and(|lines| lines.contains(&line.line));
        if !is_comment && is_row(row) {
            rows.push(Span { text: row, ..line });
        } else if rows.iter().any(|row| row.text.contains(['@', '+', '$', '*', '.'])) {
            levels.push(std::mem::take(&mut rows));
        } else {
            // Walls alone are an ornament.
            rows.clear();
        }
    }
    levels
}

/// A row with a stray letter counts too, so that the letter is reported. A title has whole words.
fn is_row(line: &str) -> bool {
    let line = line.trim_matches(|c: char| c.is_whitespace() || "-_".contains(c));
    let has_word = line.split(|c: char| !c.is_alphabetic()).any(|word| word.chars().count() > 1);
    let is_walled = line.starts_with('#') && line.ends_with('#') && !has_word;
    is_walled || line.contains(['#', '@', '$']) && line.chars().all(|c| CELLS.contains(c))
}

pub fn parse(rows: &[Span]) -> Outcome<Level> {
    let refusal = |fault: String| Err(rows[0].fault(format_args!("begins a level that {fault}")));
    // Tabs have no agreed width, so they can only be an indent that all rows share.
    let indent = rows.iter().map(|row| row.text.chars().take_while(|&c| c == '\t').count()).min();
    let rows = Vec::from_iter(
        rows.iter().map(|&row| Span { text: &row.text[indent.unwrap_or(0)..], ..row }),
    );
    let width = rows.iter().map(|row| row.text.chars().count()).max().unwrap_or(0) + 2;
    if width.max(rows.len() + 2) > MAX_SIDE + 2 {
        return refusal(format!("is over {MAX_SIDE} cells wide or high"));
    }
    // `None` is beyond the ends of the rows.
    let mut cells = vec![None; width * (rows.len() + 2)];
    for (y, row) in (1..).zip(&rows) {
        for (x, text) in (1..).zip(row.text.split_inclusive(|_| true)) {
            if !CELLS.contains(text) {
                return Err(Span { text, ..*row }.fault("is no cell; use # @ + $ * . and a space"));
            }
            cells[y * width + x] = text.chars().next();
        }
    }
    let all = |marks: &str| {
        let marked =
            (0..).zip(&cells).filter(|(_, cell)| cell.is_some_and(|it| marks.contains(it)));
        Vec::<u16>::from_iter(marked.map(|(at, _)| at))
    };
    let (players, mut boxes, mut goals) = (all("@+"), all("$*"), all(".*+"));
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
    for places in [&mut boxes, &mut goals] {
        places.retain(|&at| is_floor[usize::from(at)] || cells[usize::from(at)] != Some('*'));
    }
    if boxes.len() > MAX_BOXES {
        return refusal(format!("has over {MAX_BOXES} boxes"));
    }
    Ok(Level { width, is_floor, player, boxes, goals })
}
