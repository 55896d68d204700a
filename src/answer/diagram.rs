//! Drawings of a graph: their labels and marks.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::fmt::{self, Debug, Display, Write};

use super::notation::{Drawing, Element, write_dot, write_mermaid};
use super::{Path, StateGraph};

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
        Diagram::new(self, states.collect(), actions.collect())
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
        write_dot(&mut DebugDrawing { graph: self, label: LabelBuffer::default() }, &mut out)
    }

    /// Writes what [`to_mermaid`](Self::to_mermaid) returns, in the manner of
    /// [`write_dot`](Self::write_dot).
    pub fn write_mermaid(&self, mut out: impl Write) -> fmt::Result {
        write_mermaid(&mut DebugDrawing { graph: self, label: LabelBuffer::default() }, &mut out)
    }
}

fn text(write: impl FnOnce(&mut String) -> fmt::Result) -> String {
    let mut text = String::new();
    write(&mut text).expect("no memory for a label, or its `Debug` failed");
    text
}

/// A graph labelled by `Debug`, with nothing marked.
struct DebugDrawing<'g, T, A> {
    graph: &'g StateGraph<T, A>,
    label: LabelBuffer,
}

impl<T: Debug, A: Debug> Drawing for DebugDrawing<'_, T, A> {
    fn starts(&self) -> usize {
        self.graph.starts().len()
    }

    fn state(&mut self, n: usize) -> Result<Option<Element<'_>>, fmt::Error> {
        let Some(state) = self.graph.states().get(n) else { return Ok(None) };
        Ok(Some(Element { label: self.label.set(state)?, is_marked: false }))
    }

    fn edge(&mut self, n: usize) -> Result<Option<(usize, usize, Element<'_>)>, fmt::Error> {
        let Some((from, to, action)) = self.graph.edges().get(n) else { return Ok(None) };
        let label = match self.label.set(action)? {
            "()" => "",
            label => label,
        };
        Ok(Some((*from, *to, Element { label, is_marked: false })))
    }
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
        write_dot(&mut &*self, &mut out)
    }

    /// Writes what [`to_mermaid`](Self::to_mermaid) returns. It allocates nothing, and fails only if
    /// `out` does.
    pub fn write_mermaid(&self, mut out: impl Write) -> fmt::Result {
        write_mermaid(&mut &*self, &mut out)
    }
}

impl<T, A> Drawing for &Diagram<'_, T, A> {
    fn starts(&self) -> usize {
        self.graph.starts().len()
    }

    fn state(&mut self, n: usize) -> Result<Option<Element<'_>>, fmt::Error> {
        Ok(self
            .state_labels
            .get(n)
            .map(|label| Element { label, is_marked: self.marked_states[n] }))
    }

    fn edge(&mut self, n: usize) -> Result<Option<(usize, usize, Element<'_>)>, fmt::Error> {
        let Some(&(from, to, _)) = self.graph.edges().get(n) else { return Ok(None) };
        Ok(Some((
            from,
            to,
            Element { label: &self.edge_labels[n], is_marked: self.marked_edges[n] },
        )))
    }
}
