//! Writing a drawing as DOT or Mermaid, without allocating.

use core::fmt::{self, Display, Write};

const MARK_COLOUR: &str = "#c2410c";
const MARK_FILL: &str = "#ffedd5";

/// How a state or an edge looks.
pub(super) struct Element<'a> {
    pub(super) label: &'a str,
    pub(super) is_marked: bool,
}

/// States and edges by their indices, with `None` after the last.
pub(super) trait Drawing {
    /// How many of the first states are starts.
    fn starts(&self) -> usize;
    fn state(&mut self, n: usize) -> Result<Option<Element<'_>>, fmt::Error>;
    fn edge(&mut self, n: usize) -> Result<Option<(usize, usize, Element<'_>)>, fmt::Error>;
}

pub(super) fn write_dot(drawing: &mut dyn Drawing, out: &mut dyn Write) -> fmt::Result {
    let starts = drawing.starts();
    let write_stroke = |out: &mut dyn Write| write!(out, ", color=\"{MARK_COLOUR}\", penwidth=3");
    out.write_str("digraph {\n  node [shape=box, style=rounded];\n")?;
    for n in 0.. {
        let Some(state) = drawing.state(n)? else { break };
        write!(out, "  n{n} [label={}", DotText(state.label))?;
        if n < starts {
            out.write_str(", peripheries=2")?;
        }
        if state.is_marked {
            write_stroke(out)?;
            write!(out, ", style=\"rounded,filled\", fillcolor=\"{MARK_FILL}\"")?;
        }
        out.write_str("];\n")?;
    }
    for n in 0.. {
        let Some((from, to, edge)) = drawing.edge(n)? else { break };
        write!(out, "  n{from} -> n{to} [label={}", DotText(edge.label))?;
        if edge.is_marked {
            write_stroke(out)?;
        }
        out.write_str("];\n")?;
    }
    out.write_str("}\n")
}

pub(super) fn write_mermaid(drawing: &mut dyn Drawing, out: &mut dyn Write) -> fmt::Result {
    let starts = drawing.starts();
    out.write_str("flowchart TD\n")?;
    for n in 0.. {
        let Some(state) = drawing.state(n)? else { break };
        let (open, close) = if n < starts { ("[[", "]]") } else { ("(", ")") };
        writeln!(out, "  n{n}{open}{}{close}", MermaidText(state.label))?;
        if state.is_marked {
            writeln!(out, "  style n{n} fill:{MARK_FILL},stroke:{MARK_COLOUR},color:#000")?;
        }
    }
    for n in 0.. {
        let Some((from, to, edge)) = drawing.edge(n)? else { break };
        match edge.label {
            "" => writeln!(out, "  n{from} --> n{to}")?,
            label => writeln!(out, "  n{from} -->|{}| n{to}", MermaidText(label))?,
        }
        if edge.is_marked {
            writeln!(out, "  linkStyle {n} stroke:{MARK_COLOUR},stroke-width:3px")?;
        }
    }
    Ok(())
}

/// Gives `visit` each character of a label and the text before it, with CRLF as one line break and
/// other control characters spelt out.
fn each_printable(label: &str, mut visit: impl FnMut(&str, char) -> fmt::Result) -> fmt::Result {
    label.char_indices().try_for_each(|(at, c)| match c {
        '\r' if label[at..].starts_with("\r\n") => Ok(()),
        _ if c != '\n' && c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => {
            c.escape_default().try_for_each(|c| visit(&label[..at], c))
        }
        _ => visit(&label[..at], c),
    })
}

/// Graphviz reads backslash escapes and HTML entities in a label, and limits the length of one
/// quoted piece.
struct DotText<'a>(&'a str);

impl Display for DotText<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut count = 0_usize;
        f.write_char('"')?;
        each_printable(self.0, |_, c| {
            count += 1;
            if count.is_multiple_of(2000) {
                f.write_str("\" + \"")?;
            }
            match c {
                '"' | '\\' => write!(f, "\\{c}"),
                '\n' => f.write_str("\\n"),
                '&' => f.write_str("&amp;"),
                _ => f.write_char(c),
            }
        })?;
        f.write_char('"')
    }
}

/// Mermaid finds HTML, Markdown, formulas, icons and even statements inside a label, so all but the
/// plainest characters become entity codes. It also cannot parse an empty label.
struct MermaidText<'a>(&'a str);

impl Display for MermaidText<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A plain space is lost at the start of a line or after another.
        let mut space_is_lost = true;
        f.write_char('"')?;
        each_printable(if self.0.is_empty() { " " } else { self.0 }, |before, c| {
            let is_plain_space = c == ' ' && !space_is_lost && !before.ends_with("direction");
            space_is_lost = is_plain_space || c == '\n';
            match c {
                _ if is_plain_space || c.is_ascii_alphanumeric() || c == ',' => f.write_char(c),
                '\n' => f.write_str("<br>"),
                _ => write!(f, "#{};", u32::from(c)),
            }
        })?;
        f.write_char('"')
    }
}
