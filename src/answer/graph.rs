//! A space made explicit.

use alloc::vec::Vec;

/// The states of a space and every move between them, for drawing or for another graph library.
///
/// This crate does not repeat what [petgraph](https://docs.rs/petgraph) does well. Hand it the edges:
///
/// ```
/// use petgraph::algo::{bellman_ford, kosaraju_scc, toposort};
/// use petgraph::graph::DiGraph;
/// use state_space_search::{Bfs, from_moves};
///
/// // Stock levels. Selling two earns money, so that move has a negative cost.
/// let shop = from_moves(4_u32, |&stock, emit| {
///     stock.checked_sub(1).map(|left| emit(1.0, left));
///     stock.checked_sub(2).map(|left| emit(-3.0, left));
/// });
/// let graph = Bfs::new(&shop).graph()?;
///
/// let mut other = DiGraph::<u32, f64, usize>::default();
/// let nodes: Vec<_> = graph.states().iter().map(|&state| other.add_node(state)).collect();
/// other.extend_with_edges(graph.edges());
///
/// assert_eq!(kosaraju_scc(&other).len(), 5);
/// assert_eq!(other[toposort(&other, None).unwrap()[0]], 4);
/// let sold_out = graph.states().iter().position(|&stock| stock == 0).unwrap();
/// assert_eq!(bellman_ford(&other, nodes[0]).unwrap().distances[sold_out], -6.0);
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StateGraph<T, A> {
    states: Vec<T>,
    starts: usize,
    edges: Vec<(usize, usize, A)>,
}

impl<T, A> StateGraph<T, A> {
    pub(crate) fn new(states: Vec<T>, starts: usize, edges: Vec<(usize, usize, A)>) -> Self {
        Self { states, starts, edges }
    }

    /// The states, nearest to the starts first.
    pub fn states(&self) -> &[T] {
        &self.states
    }

    /// The starts, which begin [`states`](Self::states).
    pub fn starts(&self) -> &[T] {
        &self.states[..self.starts]
    }

    /// Each move as `(from, to, action)`, with indices into [`states`](Self::states), sorted by
    /// `from`. Loops and parallel moves are included.
    pub fn edges(&self) -> &[(usize, usize, A)] {
        &self.edges
    }
}
