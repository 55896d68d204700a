//! For a census of each space, each set's speed beside its bytes a state, as bars in SVG.

use crate::{Row, SetResult};

/// Where the two columns of bars begin, and the length of the longest bar in each.
const SPEED_LEFT: f64 = 130.0;
const BYTES_LEFT: f64 = 440.0;
const LONGEST: f64 = 240.0;

pub fn draw(rows: &[Row]) -> String {
    let (mut shapes, mut top) = (String::new(), 30);
    for Row { space, results, .. } in rows.iter().filter(|row| row.question == "census") {
        shapes += &format!("<text x='10' y='{}' font-weight='bold'>{space}</text>\n", top + 16);
        top += 22;
        let speed = |result: &SetResult| 1000.0 / result.nanoseconds;
        let fastest = results.iter().map(speed).fold(0.0, f64::max);
        let largest = results.iter().map(|result| result.bytes).fold(0.0, f64::max);
        // A census keeps no nodes, so the engine's own `Hashed` and a borrowed one are the same.
        for result in results.iter().filter(|result| !result.name.starts_with('&')) {
            let colour = if result.speed.is_some() { "#2563eb" } else { "#9ca3af" };
            shapes += &format!("<text x='20' y='{}'>{}</text>\n", top + 11, result.name);
            shapes += &bar(SPEED_LEFT, top, speed(result), fastest, colour);
            shapes += &bar(BYTES_LEFT, top, result.bytes, largest, colour);
            top += 17;
        }
    }
    let height = top + 8;
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='740' height='{height}' font-family='sans-serif' font-size='13'>\n\
         <rect width='740' height='{height}' fill='#fff'/>\n{shapes}\
         <text x='10' y='20' font-weight='bold'>A census</text>\n\
         <text x='{SPEED_LEFT}' y='20' font-weight='bold'>Million states a second</text>\n\
         <text x='{BYTES_LEFT}' y='20' font-weight='bold'>Peak bytes a state</text>\n</svg>\n"
    )
}

/// A bar with its value after it.
fn bar(left: f64, top: i32, value: f64, most: f64, colour: &str) -> String {
    let width = (LONGEST * value / most).round().max(1.0);
    format!(
        "<rect x='{left}' y='{top}' width='{width}' height='13' fill='{colour}'/>\n\
         <text x='{}' y='{}'>{value:.1}</text>\n",
        left + width + 6.0,
        top + 11
    )
}
