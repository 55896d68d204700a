//! Contests as bars, in SVG: for each, a panel of speed and one of memory.

const COLUMNS: [(&str, &str, usize); 2] =
    [("Speed (longer is better)", "x", 130), ("Peak bytes a state (shorter is better)", "", 460)];

/// A contest's name, and each contender with its speed and its bytes a state.
pub type Panel = (String, Vec<(&'static str, [f64; 2])>);

/// This crate's contenders, whose names begin with a capital, are in colour.
pub fn draw(panels: &[Panel]) -> String {
    let (mut shapes, mut top) = (String::new(), 32);
    for (heading, _, x) in COLUMNS {
        shapes += &format!("<text x='{x}' y='22' fill='#555'>{heading}</text>\n");
    }
    for (title, rows) in panels {
        shapes += &format!("<text x='10' y='{}' font-weight='bold'>{title}</text>\n", top + 18);
        for (name, values) in rows {
            top += 26;
            let baseline = top + 15;
            let colour = if name.starts_with(char::is_uppercase) { "#2563eb" } else { "#9ca3af" };
            shapes += &format!("<text x='10' y='{baseline}'>{name}</text>\n");
            for (column, (_, unit, x)) in COLUMNS.into_iter().enumerate() {
                let most = rows.iter().map(|row| row.1[column]).fold(f64::MIN_POSITIVE, f64::max);
                let (value, width) = (values[column], (260.0 * values[column] / most) as usize + 1);
                shapes += &format!(
                    "<rect x='{x}' y='{top}' width='{width}' height='20' fill='{colour}'/>\n\
                     <text x='{}' y='{baseline}'>{value:.1}{unit}</text>\n",
                    x + width + 6
                );
            }
        }
        top += 32;
    }
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='790' height='{top}' font-family='sans-serif' font-size='14'>\n\
         <rect width='790' height='{top}' fill='#fff'/>\n{shapes}</svg>\n"
    )
}
