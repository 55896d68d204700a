//! Writing a graph as DOT or Mermaid.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};
use core::fmt::{Debug, Display};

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
    pub fn diagram<'g, L: Display, M: Display>(
        &'g self,
        state_label: impl Fn(&'g T) -> L,
        action_label: impl Fn(&'g A) -> M,
    ) -> Diagram<'g, T, A> {
        let states = self.states().iter().map(|state| format!("{}", state_label(state)));
        let actions = self.edges().iter().map(|(_, _, action)| format!("{}", action_label(action)));
        Diagram::new(self, states.collect(), actions.collect())
    }
}

impl<T: Debug, A: Debug> StateGraph<T, A> {
    /// The graph in Graphviz's DOT language, labelled by `Debug`.
    pub fn to_dot(&self) -> String {
        self.debug_diagram().to_dot()
    }

    /// The graph as a Mermaid flowchart, labelled by `Debug`.
    pub fn to_mermaid(&self) -> String {
        self.debug_diagram().to_mermaid()
    }

    fn debug_diagram(&self) -> Diagram<'_, T, A> {
        let unless_unit = |label: String| if label == "()" { String::new() } else { label };
        self.diagram(|state| format!("{state:?}"), |action| unless_unit(format!("{action:?}")))
    }
}

impl<'g, T, A> Diagram<'g, T, A> {
    fn new(
        graph: &'g StateGraph<T, A>,
        state_labels: Vec<String>,
        edge_labels: Vec<String>,
    ) -> Self {
        let (marked_states, marked_edges) =
            (vec![false; state_labels.len()], vec![false; edge_labels.len()]);
        Self { graph, state_labels, edge_labels, marked_states, marked_edges }
    }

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
            let edge = at.and_then(|from| {
                let mut out = (edges.partition_point(|edge| edge.0 < from)..edges.len())
                    .take_while(|&n| edges[n].0 == from);
                out.find(|&n| states[edges[n].1] == *next && edges[n].2 == *action)
            });
            edge.inspect(|&edge| self.marked_edges[edge] = true);
            at = edge.map(|edge| edges[edge].1).or_else(|| index_of(next));
            at.inspect(|&state| self.marked_states[state] = true);
        }
        self
    }

    /// The drawing in Graphviz's DOT language.
    pub fn to_dot(&self) -> String {
        let mut dot = String::from("digraph {\n  node [shape=box, style=rounded];\n");
        let stroke = format!(", color=\"{MARK_COLOUR}\", penwidth=3");
        for (n, label) in self.state_labels.iter().enumerate() {
            dot += &format!("  n{n} [label={}", dot_text(label));
            if n < self.graph.starts().len() {
                dot += ", peripheries=2";
            }
            if self.marked_states[n] {
                dot += &format!("{stroke}, style=\"rounded,filled\", fillcolor=\"{MARK_FILL}\"");
            }
            dot += "];\n";
        }
        for (n, (from, to, _)) in self.graph.edges().iter().enumerate() {
            let stroke = if self.marked_edges[n] { &stroke[..] } else { "" };
            dot += &format!(
                "  n{from} -> n{to} [label={}{stroke}];\n",
                dot_text(&self.edge_labels[n])
            );
        }
        dot + "}\n"
    }

    /// The drawing as a Mermaid flowchart.
    pub fn to_mermaid(&self) -> String {
        let mut chart = String::from("flowchart TD\n");
        for (n, label) in self.state_labels.iter().enumerate() {
            let (open, close) =
                if n < self.graph.starts().len() { ("[[", "]]") } else { ("(", ")") };
            chart += &format!("  n{n}{open}{}{close}\n", mermaid_text(label));
            if self.marked_states[n] {
                chart +=
                    &format!("  style n{n} fill:{MARK_FILL},stroke:{MARK_COLOUR},color:#000\n");
            }
        }
        for (n, (from, to, _)) in self.graph.edges().iter().enumerate() {
            chart += &match &self.edge_labels[n][..] {
                "" => format!("  n{from} --> n{to}\n"),
                label => format!("  n{from} -->|{}| n{to}\n", mermaid_text(label)),
            };
            if self.marked_edges[n] {
                chart += &format!("  linkStyle {n} stroke:{MARK_COLOUR},stroke-width:3px\n");
            }
        }
        chart
    }
}

/// The characters of a label, with CRLF as one line break and other control characters spelt out.
fn printable(label: &str) -> Vec<char> {
    let spell = |c: char| match c {
        '\n' => c.to_string(),
        _ if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => {
            c.escape_default().to_string()
        }
        _ => c.to_string(),
    };
    label.replace("\r\n", "\n").chars().map(spell).collect::<String>().chars().collect()
}

/// Graphviz reads backslash escapes and HTML entities in a label, and limits the length of one
/// quoted piece.
fn dot_text(label: &str) -> String {
    let mut text = String::from('"');
    for (n, c) in printable(label).into_iter().enumerate() {
        if n % 2000 == 1999 {
            text += "\" + \"";
        }
        match c {
            '"' | '\\' => text.extend(['\\', c]),
            '\n' => text += "\\n",
            '&' => text += "&amp;",
            _ => text.push(c),
        }
    }
    text + "\""
}

/// Mermaid finds HTML, Markdown, formulas, icons and even statements inside a label, so all but the
/// plainest characters become entity codes. It also cannot parse an empty label.
fn mermaid_text(label: &str) -> String {
    let mut text = String::from('"');
    for c in printable(if label.is_empty() { " " } else { label }) {
        match c {
            ' ' if !text.ends_with(['"', ' ', '>']) && !text.ends_with("direction") => text.push(c),
            'a'..='z' | 'A'..='Z' | '0'..='9' | ',' => text.push(c),
            '\n' => text += "<br>",
            _ => text += &format!("#{};", u32::from(c)),
        }
    }
    text + "\""
}
