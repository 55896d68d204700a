//! A contest as two panels of bars, in SVG.

const PANELS: [(&str, &str, usize); 2] =
    [("Speed (longer is better)", "x", 120), ("Peak bytes a state (shorter is better)", "", 450)];

/// Each row is a contender with its speed and its bytes a state. This crate's are in colour.
pub fn draw(title: &str, rows: &[(&str, [f64; 2])]) -> String {
    let height = 75 + 28 * rows.len();
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='780' height='{height}' font-family='sans-serif' font-size='14'>\n\
         <rect width='780' height='{height}' fill='#fff'/>\n\
         <text x='10' y='22' font-weight='bold'>{title}</text>\n"
    );
    for (panel, (heading, unit, x)) in PANELS.into_iter().enumerate() {
        let most = rows.iter().map(|row| row.1[panel]).fold(f64::MIN_POSITIVE, f64::max);
        svg += &format!("<text x='{x}' y='52' fill='#555'>{heading}</text>\n");
        for (n, (name, values)) in rows.iter().enumerate() {
            let (y, value) = (62 + 28 * n, values[panel]);
            let (width, baseline) = ((260.0 * value / most) as usize + 1, y + 15);
            let colour = if name.starts_with(char::is_uppercase) { "#2563eb" } else { "#9ca3af" };
            if panel == 0 {
                svg += &format!("<text x='10' y='{baseline}'>{name}</text>\n");
            }
            svg +=
                &format!("<rect x='{x}' y='{y}' width='{width}' height='20' fill='{colour}'/>\n");
            svg += &format!("<text x='{}' y='{baseline}'>{value:.1}{unit}</text>\n", x + width + 6);
        }
    }
    svg + "</svg>\n"
}
