//! A maze drawn in text.
//!
//! Nothing here keeps a list of lines or positions, which could be many times the size of the text.

use crate::support::{Outcome, bad_input, input};

const STARTS: &str = "SsAa";
const GOALS: &str = "GgEeBbTtFf";
const TERRAIN: &str = "#. 123456789";

pub struct Maze {
    /// Row by row.
    pub cells: Vec<u8>,
    pub width: usize,
    pub start: usize,
    pub goal: usize,
}

/// The maze with cells that its author may not have meant.
pub struct Reading {
    pub maze: Maze,
    /// Why the text does not settle whether they count. `None` if they do.
    pub doubt: Option<&'static str>,
}

const UNEVEN_MARGIN: &str = "the way depends on spaces at the edge of the maze, but its lines are \
     not equally long; write . for the spaces that are cells and delete the others";
const SIZE_OR_ROW: &str = "the way depends on whether the first line is the maze's size or a row \
     of costs; write a size as ROWSxCOLUMNS, or a row with . for its space";

/// The cells that are surely part of the maze, and each wider reading of the text.
pub fn parse(text: &str) -> Outcome<(Maze, Vec<Reading>)> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let whole = Drawing::find(&text, 1)?;
    let (first_line, after) = text[whole.offset..].split_once('\n').unwrap_or_default();
    let (Some(size), Ok(rest)) = (size(first_line), Drawing::find(after, whole.first_line + 1))
    else {
        return whole.readings();
    };
    let fits = |[rows, columns]: [usize; 2]| size == [rows, columns] || size == [columns, rows];
    if !fits([rest.height, rest.width]) && !fits(rest.size_with_margin()) {
        // Digits alone are more likely a row of costs than a wrong size.
        if whole.check().is_ok() || first_line.trim().parse::<usize>().is_ok() {
            return whole.readings();
        }
        rest.check()?;
        return bad_input(format_args!(
            "line {} gives the size as {} by {}, but the maze is {} by {}",
            whole.first_line, size[0], size[1], rest.height, rest.width
        ));
    }
    let (maze, mut readings) = rest.readings()?;
    if fits([rest.height, rest.width]) {
        // The size says that any margin is padding.
        readings.clear();
    }
    if whole.check().is_ok() {
        let maze = whole.maze(whole.has_margin() && !readings.is_empty())?;
        readings.push(Reading { maze, doubt: Some(SIZE_OR_ROW) });
    }
    Ok((maze, readings))
}

/// The two numbers of a line such as `5 7`, `5,7` or `5x7`. One number stands for a square.
fn size(line: &str) -> Option<[usize; 2]> {
    let words = line.split(['x', 'X', '×']).flat_map(input::words).take(3);
    match words.map(|word| word.parse().ok()).collect::<Option<Vec<_>>>()?[..] {
        [side] => Some([side, side]),
        [rows, columns] => Some([rows, columns]),
        _ => None,
    }
}

/// The smallest rectangle that holds all of a text but its white space. The spaces above it, below
/// it and to its right are its margin.
struct Drawing<'a> {
    text: &'a str,
    /// The lines that the rectangle crosses, which begin at `offset` in `text`.
    rows: &'a str,
    offset: usize,
    first_line: usize,
    height: usize,
    width: usize,
}

impl<'a> Drawing<'a> {
    /// `text` begins at line `line_number` of the input.
    fn find(text: &'a str, line_number: usize) -> Outcome<Self> {
        let Some(first) = text.find(|c: char| !c.is_whitespace()) else {
            return bad_input("the maze is empty");
        };
        let offset = text[..first].rfind('\n').map_or(0, |at| at + 1);
        let last = text.trim_end().len();
        let end = text[last..].find('\n').map_or(text.len(), |at| last + at);
        let rows = &text[offset..end];
        let (height, width) = rows
            .lines()
            .fold((0, 0), |(height, width), row| (height + 1, row.trim_end().len().max(width)));
        let first_line = line_number + text[..offset].matches('\n').count();
        Ok(Self { text, rows, offset, first_line, height, width })
    }

    /// Refuses a character that is no cell, and a row that does not fill the rectangle.
    fn check(&self) -> Outcome {
        let rows = || self.rows.lines().zip(self.first_line..);
        let is_cell = |c: char| TERRAIN.contains(c) || STARTS.contains(c) || GOALS.contains(c);
        for (row, number) in rows() {
            if let Some((odd, column)) = row.trim_end().chars().zip(1..).find(|it| !is_cell(it.0)) {
                return bad_input(format_args!(
                    "line {number}, column {column}: {odd:?} is none of # . S G 1-9"
                ));
            }
        }
        let cells = |row: &str| row.chars().take(self.width).take_while(|&c| is_cell(c)).count();
        let first = self.rows.lines().next().map_or(0, cells);
        match rows().find(|(row, _)| cells(row) != first) {
            Some((row, number)) => bad_input(format_args!(
                "line {number} has {} cells, but the first has {first}; \
                 fill short lines with . or #, and delete empty ones",
                cells(row)
            )),
            None => Ok(()),
        }
    }

    fn readings(&self) -> Outcome<(Maze, Vec<Reading>)> {
        self.check()?;
        let mut readings = Vec::new();
        if self.has_margin() {
            let first = self.rows.lines().next().map_or(0, str::len);
            let is_even = self.rows_with_margin().all(|row| row.len() == first);
            let doubt = (!is_even).then_some(UNEVEN_MARGIN);
            readings.push(Reading { maze: self.maze(true)?, doubt });
        }
        Ok((self.maze(false)?, readings))
    }

    fn size_with_margin(&self) -> [usize; 2] {
        let lines = self.text.lines().filter(|line| !line.is_empty());
        lines.fold([0, 0], |[rows, columns], line| [rows + 1, line.len().max(columns)])
    }

    fn has_margin(&self) -> bool {
        self.size_with_margin() != [self.height, self.width]
    }

    /// A way gains nothing by going more than one cell into the margin, so the rest is left out.
    fn rows_with_margin(&self) -> impl Iterator<Item = &'a str> {
        let above = self.text[..self.offset].lines().next_back();
        let below = self.text[self.offset + self.rows.len()..].lines().nth(1);
        above.into_iter().chain(self.rows.lines()).chain(below).filter(|row| !row.is_empty())
    }

    /// The drawing must have passed [`check`](Self::check).
    fn maze(&self, with_margin: bool) -> Outcome<Maze> {
        let (mut cells, mut width) = (Vec::new(), self.width);
        if with_margin {
            width += usize::from(self.rows_with_margin().any(|row| row.len() > self.width));
            for row in self.rows_with_margin() {
                // Where the margin has a tab or nothing at all, there is no cell.
                let drawn = row.bytes().take_while(|&byte| byte == b' ' || byte.is_ascii_graphic());
                cells.extend(drawn.chain(std::iter::repeat(b'#')).take(width));
            }
        } else {
            self.rows.lines().for_each(|row| cells.extend(row.bytes().take(width)));
        }
        let (start, goal) = (only(&cells, STARTS, "start")?, only(&cells, GOALS, "goal")?);
        Ok(Maze { cells, width, start, goal })
    }
}

/// The one cell that holds any of `marks`, of which the first is the usual one.
fn only(cells: &[u8], marks: &str, role: &str) -> Outcome<usize> {
    let found = || (0..cells.len()).filter(|&at| marks.as_bytes().contains(&cells[at]));
    let Some(first) = found().next() else {
        return bad_input(format_args!("the maze needs one {}, but has 0", &marks[..1]));
    };
    let mark = char::from(cells[first]);
    match (found().map(|at| char::from(cells[at])).find(|&other| other != mark), found().count()) {
        (None, 1) => Ok(first),
        (None, count) => bad_input(format_args!("the maze needs one {mark}, but has {count}")),
        (Some(other), _) => {
            bad_input(format_args!("both {mark} and {other} could mark the {role}; keep one"))
        }
    }
}
