//! A space made explicit.

use alloc::vec::Vec;

use crate::error::Result;
use crate::store::{Adjacency, Budget, List, Node};

/// The states of a space and every move between them, for drawing or for another graph library.
///
/// This crate does not repeat what [petgraph](https://docs.rs/petgraph) does well, such as flows and
/// matchings. Its `extend_with_edges` takes [`edges`](Self::edges) as they are.
///
/// ```
/// use state_space_search::{Bfs, from_moves};
///
/// let lamp = from_moves(false, |&is_on, emit| emit("switch", !is_on));
/// let graph = Bfs::new(&lamp).graph()?;
/// assert_eq!(graph.states(), [false, true]);
/// assert_eq!(graph.edges(), [(0, 1, "switch"), (1, 0, "switch")]);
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

    /// For each of the [`states`](Self::states), the fewest moves to one that satisfies `goal`.
    ///
    /// `None` marks a dead end, and the greatest distance marks the hardest start. Only this graph's
    /// moves count, so after a `max_depth` a dead end may have a way out beyond it. Time and memory are
    /// linear in the graph, which may have up to 2³² moves. It can end in
    /// [`OutOfMemory`](crate::ErrorKind::OutOfMemory).
    ///
    /// ```
    /// use state_space_search::{Bfs, from_fn};
    ///
    /// let coins = from_fn(7_u32, |&owed| [2, 5].into_iter().filter_map(move |c| owed.checked_sub(c)));
    /// let graph = Bfs::new(&coins).graph()?;
    /// assert_eq!(graph.states(), [7, 5, 2, 3, 0, 1]);
    /// let distances = graph.distances_to(|&owed| owed == 0)?;
    /// assert_eq!(distances, [Some(2), Some(1), Some(1), None, Some(0), None]);
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    pub fn distances_to(&self, mut goal: impl FnMut(&T) -> bool) -> Result<Vec<Option<usize>>> {
        let budget = &mut Budget::default();
        let turned = || self.edges.iter().map(|&(from, to, _)| (to as Node, from as Node, ()));
        let predecessors = Adjacency::of(self.states.len(), turned, budget)?;
        let mut distances = List::filled(None, self.states.len(), budget)?.into_vec();
        let mut queue = List::with_capacity(self.states.len(), budget)?.into_vec();
        for (index, state) in self.states.iter().enumerate() {
            if goal(state) {
                distances[index] = Some(0);
                queue.push(index);
            }
        }
        let mut head = 0;
        while let Some(&to) = queue.get(head) {
            head += 1;
            for from in predecessors.moves(to as Node).map(|(from, ())| from as usize) {
                if distances[from].is_none() {
                    distances[from] = distances[to].map(|distance| distance + 1);
                    queue.push(from);
                }
            }
        }
        Ok(distances)
    }

    /// The states in groups such that every move leads to a later group, each state in the earliest
    /// that it can be in. It is `None` if the graph has a cycle.
    ///
    /// The only error is [`OutOfMemory`](crate::ErrorKind::OutOfMemory).
    ///
    /// ```
    /// use state_space_search::{Bfs, from_fn};
    ///
    /// let factors = from_fn(6_u32, |&n| (1..n).filter(move |d| n % d == 0));
    /// let graph = Bfs::new(&factors).graph()?;
    /// assert_eq!(graph.topological_groups()?, Some(vec![vec![&6], vec![&2, &3], vec![&1]]));
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    pub fn topological_groups(&self) -> Result<Option<Vec<Vec<&T>>>> {
        // Kahn's algorithm, a group at a time.
        let budget = &mut Budget::default();
        let mut moves_in = List::filled(0_usize, self.states.len(), budget)?;
        self.edges.iter().for_each(|&(_, to, _)| moves_in[to] += 1);
        let (mut groups, mut grouped) = (List::default(), 0);
        let mut order = List::with_capacity(self.states.len(), budget)?;
        order.extend((0..self.states.len()).filter(|&state| moves_in[state] == 0));
        while grouped < order.len() {
            let mut group = List::with_capacity(order.len() - grouped, budget)?;
            for position in grouped..order.len() {
                group.push(&self.states[order[position]])?;
                for to in self.edges_from(order[position]).map(|edge| self.edges[edge].1) {
                    moves_in[to] -= 1;
                    order.extend((moves_in[to] == 0).then_some(to));
                }
            }
            grouped += group.len();
            groups.push(group.into_vec())?;
        }
        Ok((grouped == self.states.len()).then(|| groups.into_vec()))
    }

    /// The indices of the edges that leave a state.
    pub(super) fn edges_from(&self, state: usize) -> impl Iterator<Item = usize> {
        let first = self.edges.partition_point(|edge| edge.0 < state);
        (first..self.edges.len()).take_while(move |&edge| self.edges[edge].0 == state)
    }
}
