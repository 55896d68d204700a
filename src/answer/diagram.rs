//! Drawings of a graph, in DOT or Mermaid.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::fmt::{self, Debug, Display, Write};

use super::{Path, StateGraph};

const MARK_COLOUR: &str = "#c2410c";
const MARK_FILL: &str = "#ffedd5";

/// A labelled drawing of a [`StateGraph`], made by [`StateGraph::diagram`].
///
/// Whatever a label contains is shown as text. Starts have a double border.
///
/// ```
/// use state_space_search::{Bfs, puzzles::TwoJugs};
///
/// let jugs = TwoJugs::new(3, 5)?;
/// let path = Bfs::new(&jugs).find(|levels| levels.amounts().contains(&4))?.unwrap();
/// let graph = Bfs::new(&jugs).graph()?;
/// let dot = graph.diagram(|&levels| levels, |&action| action).mark(&path).to_dot();
/// assert!(dot.contains("pour B into A"));
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Diagram<'g, T, A> {
    graph: &'g StateGraph<T, A>,
    state_labels: Vec<String>,
    edge_labels: Vec<String>,
    marked_states: Vec<bool>,
    marked_edges: Vec<bool>,
}

impl<T, A> StateGraph<T, A> {
    /// A drawing with labels of your choice, on which a path can be marked.
    ///
    /// It holds the text of every label, and aborts the process if there is no memory for that.
    pub fn diagram<'g, L: Display, M: Display>(
        &'g self,
        state_label: impl Fn(&'g T) -> L,
        action_label: impl Fn(&'g A) -> M,
    ) -> Diagram<'g, T, A> {
        let states = self.states().iter().map(|state| format!("{}", state_label(state)));
        let actions = self.edges().iter().map(|(_, _, action)| format!("{}", action_label(action)));
        Diagram {
            graph: self,
            state_labels: states.collect(),
            edge_labels: actions.collect(),
            marked_states: vec![false; self.states().len()],
            marked_edges: vec![false; self.edges().len()],
        }
    }
}

impl<T: Debug, A: Debug> StateGraph<T, A> {
    /// The graph in Graphviz's DOT language, labelled by `Debug`.
    ///
    /// Without memory for the text it aborts or panics. [`write_dot`](Self::write_dot) does neither.
    pub fn to_dot(&self) -> String {
        text(|out| self.write_dot(out))
    }

    /// The graph as a Mermaid flowchart, labelled by `Debug`. Mermaid refuses more than 500 edges
    /// unless its `maxEdges` setting is raised.
    ///
    /// Without memory for the text it aborts or panics. [`write_mermaid`](Self::write_mermaid) does
    /// neither.
    pub fn to_mermaid(&self) -> String {
        text(|out| self.write_mermaid(out))
    }

    /// Writes what [`to_dot`](Self::to_dot) returns, holding only one label at a time.
    ///
    /// It fails if `out` does, or if there is no memory for a label.
    ///
    /// ```
    /// use state_space_search::{Bfs, from_fn};
    ///
    /// let graph = Bfs::new(&from_fn(false, |&on| [!on])).graph()?;
    /// let mut dot = String::new();
    /// graph.write_dot(&mut dot)?;
    /// assert!(dot.contains("n1 -> n0"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn write_dot(&self, mut out: impl Write) -> fmt::Result {
        self.draw(Notation::Dot, &mut out)
    }

    /// Writes what [`to_mermaid`](Self::to_mermaid) returns, in the manner of
    /// [`write_dot`](Self::write_dot).
    pub fn write_mermaid(&self, mut out: impl Write) -> fmt::Result {
        self.draw(Notation::Mermaid, &mut out)
    }

    fn draw(&self, notation: Notation, out: &mut dyn Write) -> fmt::Result {
        let (mut buffer, [header, footer]) = (LabelBuffer::default(), notation.frame());
        out.write_str(header)?;
        for (n, state) in self.states().iter().enumerate() {
            notation.state(out, n, n < self.starts().len(), (buffer.set(state)?, false))?;
        }
        for (n, (from, to, action)) in self.edges().iter().enumerate() {
            let label = Some(buffer.set(action)?).filter(|&label| label != "()");
            notation.edge(out, n, [*from, *to], (label.unwrap_or_default(), false))?;
        }
        out.write_str(footer)
    }
}

fn text(write: impl FnOnce(&mut String) -> fmt::Result) -> String {
    let mut text = String::new();
    write(&mut text).expect("no memory for a label, or its `Debug` failed");
    text
}

/// Room for one label. It fails where a `String` would abort.
#[derive(Default)]
struct LabelBuffer(String);

impl LabelBuffer {
    fn set(&mut self, value: &dyn Debug) -> Result<&str, fmt::Error> {
        self.0.clear();
        write!(self, "{value:?}")?;
        Ok(&self.0)
    }
}

impl Write for LabelBuffer {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.try_reserve(text.len()).map_err(|_| fmt::Error)?;
        self.0.write_str(text)
    }
}

impl<T, A> Diagram<'_, T, A> {
    /// Picks out the states and moves of `path` that are in the graph.
    pub fn mark<C>(mut self, path: &Path<T, A, C>) -> Self
    where
        T: PartialEq,
        A: PartialEq,
    {
        let (states, edges) = (self.graph.states(), self.graph.edges());
        let index_of = |state: &T| states.iter().position(|other| other == state);
        let mut at = index_of(path.start());
        at.inspect(|&start| self.marked_states[start] = true);
        for (_, action, next) in path.steps() {
            let is_taken = |&n: &usize| states[edges[n].1] == *next && edges[n].2 == *action;
            let edge = at.and_then(|from| self.graph.edges_from(from).find(is_taken));
            edge.inspect(|&edge| self.marked_edges[edge] = true);
            at = edge.map(|edge| edges[edge].1).or_else(|| index_of(next));
            at.inspect(|&state| self.marked_states[state] = true);
        }
        self
    }

    /// The drawing in Graphviz's DOT language.
    ///
    /// Without memory for the text it aborts or panics. [`write_dot`](Self::write_dot) does neither.
    pub fn to_dot(&self) -> String {
        text(|out| self.write_dot(out))
    }

    /// The drawing as a Mermaid flowchart. Mermaid refuses more than 500 edges unless its `maxEdges`
    /// setting is raised.
    ///
    /// Without memory for the text it aborts or panics. [`write_mermaid`](Self::write_mermaid) does
    /// neither.
    pub fn to_mermaid(&self) -> String {
        text(|out| self.write_mermaid(out))
    }

    /// Writes what [`to_dot`](Self::to_dot) returns. It allocates nothing, and fails only if `out`
    /// does.
    pub fn write_dot(&self, mut out: impl Write) -> fmt::Result {
        self.draw(Notation::Dot, &mut out)
    }

    /// Writes what [`to_mermaid`](Self::to_mermaid) returns. It allocates nothing, and fails only if
    /// `out` does.
    pub fn write_mermaid(&self, mut out: impl Write) -> fmt::Result {
        self.draw(Notation::Mermaid, &mut out)
    }

    fn draw(&self, notation: Notation, out: &mut dyn Write) -> fmt::Result {
        let (starts, [header, footer]) = (self.graph.starts().len(), notation.frame());
        out.write_str(header)?;
        for (n, label) in self.state_labels.iter().enumerate() {
            notation.state(out, n, n < starts, (label, self.marked_states[n]))?;
        }
        for (n, &(from, to, _)) in self.graph.edges().iter().enumerate() {
            notation.edge(out, n, [from, to], (&self.edge_labels[n], self.marked_edges[n]))?;
        }
        out.write_str(footer)
    }
}

/// The label of a state or an edge, and whether it is marked.
type Look<'a> = (&'a str, bool);

/// A language for drawings. Writing one allocates nothing.
#[derive(Clone, Copy)]
enum Notation {
    Dot,
    Mermaid,
}

impl Notation {
    /// What comes before the states, and after the edges.
    fn frame(self) -> [&'static str; 2] {
        match self {
            Self::Dot => ["digraph {\n  node [shape=box, style=rounded];\n", "}\n"],
            Self::Mermaid => ["flowchart TD\n", ""],
        }
    }

    fn state(self, out: &mut dyn Write, n: usize, is_start: bool, look: Look) -> fmt::Result {
        let (label, is_marked) = look;
        match self {
            Self::Dot => {
                let border = if is_start { ", peripheries=2" } else { "" };
                write!(out, "  n{n} [label={}{border}", DotText(label))?;
                if is_marked {
                    write!(out, ", color=\"{MARK_COLOUR}\", penwidth=3")?;
                    write!(out, ", style=\"rounded,filled\", fillcolor=\"{MARK_FILL}\"")?;
                }
                writeln!(out, "];")
            }
            Self::Mermaid => {
                let (open, close) = if is_start { ("[[", "]]") } else { ("(", ")") };
                write!(out, "  n{n}{open}{}{close}", MermaidText(label))?;
                if is_marked {
                    write!(out, "\n  style n{n} fill:{MARK_FILL},stroke:{MARK_COLOUR},color:#000")?;
                }
                writeln!(out)
            }
        }
    }

    fn edge(self, out: &mut dyn Write, n: usize, ends: [usize; 2], look: Look) -> fmt::Result {
        let ([from, to], (label, is_marked)) = (ends, look);
        match self {
            Self::Dot => write!(out, "  n{from} -> n{to} [label={}", DotText(label))?,
            Self::Mermaid if label.is_empty() => writeln!(out, "  n{from} --> n{to}")?,
            Self::Mermaid => writeln!(out, "  n{from} -->|{}| n{to}", MermaidText(label))?,
        }
        match self {
            Self::Dot if is_marked => writeln!(out, ", color=\"{MARK_COLOUR}\", penwidth=3];"),
            Self::Dot => writeln!(out, "];"),
            Self::Mermaid if is_marked => {
                writeln!(out, "  linkStyle {n} stroke:{MARK_COLOUR},stroke-width:3px")
            }
            Self::Mermaid => Ok(()),
        }
    }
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
