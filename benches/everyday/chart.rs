//! The speed of each program as a bar, in SVG.

use crate::table::Row;

/// Where the bars begin, and the length of one that stands for the peer's speed.
const LEFT: f64 = 290.0;
const UNIT: f64 = 140.0;

/// A bar that falls short of the peer has another colour.
pub fn draw(rows: &[Row]) -> String {
    let (mut shapes, mut top) = (String::new(), 34);
    for (name, outcomes) in rows {
        let speed = outcomes[1].speed;
        let (baseline, width) = (top + 11, (UNIT * speed).round());
        let colour = if speed < 1.0 { "#d97706" } else { "#2563eb" };
        shapes += &format!(
            "<text x='10' y='{baseline}'>{name}</text>\n\
             <rect x='{LEFT}' y='{top}' width='{width}' height='13' fill='{colour}'/>\n\
             <text x='{}' y='{baseline}'>{speed:.2}x</text>\n",
            LEFT + width.max(UNIT) + 6.0
        );
        top += 17;
    }
    let (peer, height) = (LEFT + UNIT, top + 8);
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='790' height='{height}' font-family='sans-serif' font-size='13'>\n\
         <rect width='790' height='{height}' fill='#fff'/>\n{shapes}\
         <text x='10' y='20' font-weight='bold'>Speed with the defaults (longer is better)</text>\n\
         <text x='{peer}' y='20' text-anchor='middle'>pathfinding</text>\n\
         <path d='M{peer} 26V{top}' stroke='#000'/>\n</svg>\n"
    )
}
