//! A salesman's cities with their time windows, in the layout of the published collections.

use crate::support::{Outcome, Span, bad_input, input, plural};

pub const MOST_CITIES: usize = 256;
const LONGEST_TIME: f64 = 1e10;

const LAYOUT: &str = "the layout is the number of cities, a matrix of travel times, and then each \
                      city's window; TSPLIB files and coordinates are not read";

/// Times are whole ticks, so that 0.1 + 0.2 arrives in time for a window that closes at 0.3.
pub struct Timetable {
    /// From each city to each other.
    pub travel: Vec<Vec<u64>>,
    /// When each city opens and closes.
    pub windows: Vec<[u64; 2]>,
    /// The ticks in a unit of the file's time.
    pub ticks: f64,
}

pub fn parse(text: Span) -> Outcome<Timetable> {
    let bare = text.lines().map(|line| match line.text.split_once('#') {
        Some((text, note)) if !input::is_cell_error(note) => Span { text, ..line },
        _ => line,
    });
    let lines: Vec<Span> = bare.filter(|line| line.fields().next().is_some()).collect();
    let mut words = lines.iter().flat_map(|line| line.fields());
    let Some(first) = words.next() else {
        return bad_input("expected the number of cities, their travel times and their windows");
    };
    let Some(cities) = first.number().ok().filter(|it| (1..=MOST_CITIES as u32).contains(it))
    else {
        let fault = format!("is not a number of cities from 1 to {MOST_CITIES}; {LAYOUT}");
        return Err(first.fault(fault));
    };
    let cities = cities as usize;
    // A table of points may by chance hold just as many numbers as its first one asks for.
    let is_table_of = |width| lines.iter().all(|line| line.fields().count() == width);
    if lines.len() > 1 && (is_table_of(2) || is_table_of(3)) {
        return Err(lines[0].fault(format_args!("seems to begin a table of points; {LAYOUT}")));
    }
    let words: Vec<Span> = words.collect();
    let times = words.iter().map(|&word| time(word)).collect::<Outcome<Vec<f64>>>()?;

    // Rows may be wrapped. But where each has a line of its own, a number in the wrong one is no accident of layout.
    let hint = if lines.iter().any(|line| line.text.contains(',')) {
        "; each comma ends a number"
    } else {
        ""
    };
    let widths = [1].into_iter().chain(vec![cities; cities]).chain(vec![2; cities]);
    let misfit = lines.iter().zip(widths).find(|(line, width)| line.fields().count() != *width);
    if let Some((line, width)) = misfit.filter(|_| lines.len() == 2 * cities + 1) {
        let numbers = plural(width as u64, "number");
        return Err(line.fault(format_args!("should have {numbers}{hint}; {LAYOUT}")));
    }
    let (wanted, count) = (cities * (cities + 2), times.len());
    if count != wanted {
        return bad_input(format_args!(
            "expected {wanted} times for a count of {cities}, but got {count}{hint}; {LAYOUT}"
        ));
    }

    // A float holds the ticks of a whole tour exactly. A closing time may be far greater, but then never matters.
    let (trips, windows) = times.split_at(cities * cities);
    let longest = trips.iter().chain(windows.iter().step_by(2)).copied().fold(1000.0, f64::max);
    let ticks = 10_u64.pow(12 - (longest as u64).ilog10()) as f64;
    let times: Vec<u64> = times.iter().map(|time| (time * ticks).round() as u64).collect();
    let (travel, windows) = times.split_at(cities * cities);
    let windows = windows.as_chunks().0.to_vec();
    if let Some(city) = windows.iter().position(|[opens, closes]| closes < opens) {
        return Err(words[travel.len() + 2 * city + 1].fault("closes a window before it opens"));
    }
    Ok(Timetable { travel: travel.chunks(cities).map(<[u64]>::to_vec).collect(), windows, ticks })
}

fn time(word: Span) -> Outcome<f64> {
    match word.text.parse() {
        Ok(time @ 0.0..=LONGEST_TIME) => Ok(time),
        Ok(..0.0) => Err(word.fault("is negative")),
        Ok(LONGEST_TIME..) => Err(word.fault("is too large; --help gives the limit")),
        _ => Err(word.fault(format_args!("is not a number; {LAYOUT}"))),
    }
}
