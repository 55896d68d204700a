//! A maze drawn in text.
//!
//! Nothing here keeps a list of lines or positions, which could be many times the size of the text.

use std::iter::repeat;

use crate::support::{Failure, Outcome, Span, bad_input, input};

const START_AND_GOAL: [&str; 2] = ["SsAa", "GgEeBbTtFf"];
const TERRAIN: &str = "#X.- 123456789";
const SEPARATORS: [char; 3] = [',', ';', '\t'];

const GAPS: &str = "has spaces that could be cells or gaps; write . for floor, and no spaces";
const MARGIN: &str = "has spaces at the edge of the maze, and the way depends on them; \
                      write . for those that are cells and delete the others";
const SIZE_OR_ROW: &str = "could be the maze's size or a row of costs, and the way depends on \
                           it; write a size as ROWSxCOLUMNS, or delete the row's space";

pub struct Maze {
    /// Row by row.
    pub cells: Vec<u8>,
    pub width: usize,
    pub start: usize,
    pub goal: usize,
}

/// The maze, and others that the text could mean, each with the refusal if its cost is not the same.
pub type Readings = (Maze, Vec<(Maze, Failure)>);

pub fn parse(text: Span) -> Outcome<Readings> {
    let (maze, others) = with_or_without_size(text)?;
    // Beside the usual marks, X may be a treasure and - a wall.
    for (odd, usual) in [('X', '#'), ('-', '.'), ('-', ' ')] {
        let has_both = [odd, usual].iter().all(|&mark| maze.cells.contains(&(mark as u8)));
        if has_both && let Some(row) = text.lines().filter(|it| it.text.contains(odd)).last() {
            return Err(row.fault(format!("has {odd:?} in a maze with {usual:?}; use only one")));
        }
    }
    Ok((maze, others))
}

fn with_or_without_size(text: Span) -> Outcome<Readings> {
    let first = text.lines().find(is_drawn).unwrap_or(text);
    let whole = readings(text.lines(), None);
    let Some(size) = size(first.text) else { return whole };
    match (readings(text.lines().filter(|it| it.line > first.line), Some(size)), whole) {
        (Ok((maze, mut others)), whole) if fits(size, maze.cells.len(), maze.width) => {
            others.extend(whole.map(|(whole, _)| (whole, first.fault(SIZE_OR_ROW))));
            Ok((maze, others))
        }
        // Digits alone are more likely a row of costs than a wrong size.
        (_, whole) if whole.is_ok() || first.number().is_ok() => whole,
        (rest, _) => rest.and_then(|(Maze { cells, width, .. }, _)| {
            Err(first.fault(format_args!("is not the size, {} by {width}", cells.len() / width)))
        }),
    }
}

fn is_drawn(line: &Span) -> bool {
    input::words(line.text).next().is_some()
}

/// The two numbers of a line such as `5 7`, `5,7` or `5x7`. One number stands for a square.
fn size(line: &str) -> Option<[usize; 2]> {
    let words = line.split(['x', 'X', '×']).flat_map(input::words).take(3);
    let sides: Vec<usize> = words.map(|word| word.parse().ok()).collect::<Option<_>>()?;
    matches!(sides.len(), 1 | 2).then(|| [sides[0], sides[sides.len() - 1]])
}

fn fits(size: [usize; 2], cells: usize, width: usize) -> bool {
    size.contains(&width) && size[0].checked_mul(size[1]) == Some(cells)
}

/// Settles which spaces are cells: they may also be gaps between cells, or a margin round them.
fn readings<'a>(
    lines: impl Iterator<Item = Span<'a>> + Clone,
    size: Option<[usize; 2]>,
) -> Outcome<Readings> {
    let (top, bottom) = (lines.clone().find(is_drawn), lines.clone().filter(is_drawn).last());
    let (Some(top), Some(bottom)) = (top, bottom) else { return bad_input("the maze is empty") };
    let rows = lines.clone().filter(|row| (top.line..=bottom.line).contains(&row.line));
    // An empty row is refused further on, so there is no need to look past one.
    let drawn = rows.clone().take_while(|row| !row.text.is_empty()).filter(is_drawn);
    let left = drawn.clone().filter_map(|row| row.text.find(|c| c != ' ')).min().unwrap_or(0);
    let right = drawn.clone().map(|row| row.text.trim_end().len()).max().unwrap_or(0);
    let is_size = |width| size.is_some_and(|it| fits(it, rows.clone().count() * width, width));
    let has_floor = drawn.clone().any(|row| row.text.contains(['.', '-']));

    let (count, is_sized) = (top.fields().count(), is_size(right - left));
    let is_apart = |word: Span| word.text.len() == 1 || word.number().is_ok();
    let is_row = |row: Span| row.fields().count() == count && row.fields().all(is_apart);
    let is_table = count > 1 && !is_sized && drawn.clone().all(is_row);
    let is_separated = drawn.clone().any(|row| row.text.trim().contains(SEPARATORS));
    if is_separated || is_table && (has_floor || is_size(count)) {
        let has_hole = |row: &Span| {
            let cells = row.text.trim_end().trim_end_matches(SEPARATORS);
            cells.split(SEPARATORS).any(|cell| cell.trim().is_empty())
        };
        return match drawn.clone().find(has_hole) {
            Some(row) => Err(row.fault("has an empty cell; write . for floor")),
            None => Ok((grid(rows, |row| row.fields().map(|cell| cell.text))?, Vec::new())),
        };
    }
    let skips = |row: Span| row.text.bytes().skip(left + 1).step_by(2).all(|it| it == b' ');
    let has_gap = |row: &Span| row.text.trim().split("  ").any(|part| part.trim().contains(' '));
    let is_spread = is_table || !is_sized && drawn.clone().all(skips);
    if is_spread && let Some(row) = drawn.clone().find(|row| has_gap(row) || count > 2) {
        return Err(row.fault(GAPS));
    }

    let letters = |row: Span<'a>| row.text.split_inclusive(|_| true);
    let maze = grid(rows, |row| letters(row).take(right).skip(left))?;
    let lines = lines.filter(|line| !line.text.is_empty());
    let has_margin = |line: &Span| left > 0 || line.text.len() > right || !is_drawn(line);
    let Some(edge) = lines.clone().find(has_margin).filter(|_| !is_sized) else {
        return Ok((maze, Vec::new()));
    };
    // Whoever draws the floor does not mean an indent as floor, unless the size says so.
    let is_even = lines.clone().all(|line| line.text.len() == top.text.len());
    let is_meant = is_even && (size.is_some() || left == 0 || !has_floor);
    if is_meant && let Ok(maze) = grid(lines.clone(), letters) {
        return Ok((maze, Vec::new()));
    }
    // A way gains nothing by going more than one cell into the margin. A tab there is no cell.
    let near = lines.filter(|it| it.line + 1 >= top.line && it.line <= bottom.line + 1);
    let wider = grid(near, |row| {
        let cells = letters(row).take_while(|&it| it == " " || !it.trim().is_empty());
        cells.chain(repeat("#")).take(right + 1).skip(left.saturating_sub(1))
    });
    Ok((maze, wider.map(|wider| (wider, edge.fault(MARGIN))).into_iter().collect()))
}

/// The maze in which each row has the cells that `split` finds in it.
fn grid<'a, Cells: Iterator<Item = &'a str>>(
    rows: impl Iterator<Item = Span<'a>>,
    split: impl Fn(Span<'a>) -> Cells,
) -> Outcome<Maze> {
    let (mut cells, mut width, mut ends) = (Vec::new(), None, [None; 2]);
    for row in rows {
        let before = cells.len();
        for text in split(row) {
            let end = START_AND_GOAL.iter().position(|marks| marks.contains(text));
            if text.len() != 1 || end.is_none() && !TERRAIN.contains(text) {
                return Err(Span { text, ..row }.fault("is no cell; use # . S G or 1 to 9"));
            } else if end.is_some_and(|end| ends[end].replace(cells.len()).is_some()) {
                return Err(Span { text, ..row }.fault("is a second start or goal; keep one"));
            }
            cells.extend(text.bytes());
        }
        let count = cells.len() - before;
        let first = *width.get_or_insert(count);
        if count != first {
            let fix = "fill short lines with . or #, and delete empty ones";
            return Err(row.fault(format_args!("has {count} cells, not {first}; {fix}")));
        }
    }
    match (width, ends) {
        (Some(width), [Some(start), Some(goal)]) => Ok(Maze { cells, width, start, goal }),
        _ => bad_input("the maze needs a start S and a goal G"),
    }
}
