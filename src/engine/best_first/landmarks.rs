//! Choosing landmarks and measuring the distances from them: the ALT method of Goldberg and Harrelson.

use alloc::vec::Vec;

use super::dijkstra::Dijkstra;
use super::explicit_graph::{Adjacency, ExplicitGraph, extend_with};
use super::labels::Labels;
use super::lookup::Dense;
use crate::answer::{LandmarkColumns, Landmarks, ScalarCost};
use crate::engine::support::cost_bounds::CostBounds;
use crate::engine::support::meter::Meter;
use crate::error::Result;
use crate::space::{Rank, Weighted, contract};
use crate::stats::Stats;
use crate::store::{Account, Node};

/// How many of a node's moves are looked through for a way back, which keeps that check linear. A graph
/// with more is measured in both directions, as if it were directed.
const MOST_MOVES_CHECKED: usize = 256;

impl<S: Weighted, I, P: FnMut(&Stats)> Dijkstra<'_, S, I, P> {
    /// Measures the distances between every state and `count` landmarks, from which
    /// [`Landmarks::towards`] makes a heuristic for any goal. It pays when one map serves many queries.
    ///
    /// It covers the states that can be reached from the starts, so give a start in each region of the
    /// map. Each region gets `count` landmarks of its own, each as far as can be from the earlier ones.
    /// Distances beyond `max_cost` are not measured, which only makes estimates lower.
    ///
    /// **Time:** each state is expanded once, and then a record of the moves is searched once for each
    /// landmark. **Space:** `count` costs for each rank, rounded up to a multiple of four. Both double
    /// unless every move turns out to have a way back at the same cost.
    ///
    /// ```
    /// use state_space_search::{AStar, Dijkstra, StateSpace, from_fn};
    ///
    /// let ring = from_fn(0_u32, |&n| [(n + 1) % 100, (n + 99) % 100]).within(0..100);
    /// let landmarks = Dijkstra::new(&ring).landmarks(4)?;
    /// let mut search = AStar::new(&ring, landmarks.towards(&ring, &30)).starts([10]);
    /// assert_eq!(search.find(|&n| n == 30)?.unwrap().cost(), 20);
    /// assert_eq!(search.stats().expansions, 20);
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    pub fn landmarks(&mut self, count: usize) -> Result<Landmarks<S::Cost>>
    where
        S: Rank,
        S::Cost: ScalarCost,
    {
        self.setup.abandon();
        let (space, max_cost) = (self.setup.space, self.setup.max_cost);
        self.control.ask(|starts, meter| {
            let (bounds, rank_count) = (CostBounds::new(max_cost)?, contract::rank_count(space)?);
            let mut graph = ExplicitGraph::<S, Dense>::new(space, starts, meter)?;
            let mut ranks = Vec::new();
            while ranks.len() < graph.edges.node_count() {
                let node = ranks.len() as Node;
                let rank = contract::rank(space, graph.state(node), rank_count)?;
                meter.budget.push(&mut ranks, rank)?;
                graph.expand(node, |_, _| Ok(()), meter)?;
            }
            let regions = Regions::of(&graph.edges, graph.start_count, meter)?;
            measure((&graph.edges, &regions), (&ranks, rank_count), count, bounds, meter)
        })
    }
}

/// Each round takes the farthest node of every region for a landmark. No move joins two regions, so one
/// search measures from them all, and they share a column of the table.
fn measure<C: ScalarCost>(
    (forward, regions): (&Adjacency<C>, &Regions),
    (ranks, rank_count): (&[usize], usize),
    count: usize,
    bounds: CostBounds<C>,
    meter: &mut Meter,
) -> Result<Landmarks<C>> {
    let backward =
        if is_symmetric(forward, meter)? { None } else { Some(forward.reversed(meter)?) };
    let columns =
        LandmarkColumns { count: count.min(regions.largest), is_symmetric: backward.is_none() };
    let width = columns.width();
    let (mut table, mut to_nearest, mut landmarks) = (Vec::new(), Vec::new(), Vec::new());
    extend_with(&mut table, rank_count.saturating_mul(width), C::UNKNOWN, meter)?;
    // A landmark has `None`, which ranks below the zero of a node that is a free move from one.
    extend_with(&mut to_nearest, ranks.len(), Some(C::UNKNOWN), meter)?;
    extend_with(&mut landmarks, regions.count, 0, meter)?;
    let mut labels = Labels::new();
    labels.cover(ranks.len(), meter)?;

    for round in 0..columns.count {
        // Ties go to the node that was found last, so the first landmark is far from the starts.
        for (node, &region) in regions.of_node.iter().enumerate() {
            meter.pace(node)?;
            let farthest = &mut landmarks[region as usize];
            let is_first = regions.of_node[*farthest as usize] != region;
            if is_first || to_nearest[node] >= to_nearest[*farthest as usize] {
                *farthest = node as Node;
            }
        }
        for (step, &landmark) in landmarks.iter().enumerate() {
            meter.pace(step)?;
            to_nearest[landmark as usize] = None;
        }
        let directions = [Some(forward), backward.as_ref()].into_iter().flatten();
        for (edges, column) in directions.zip([round, columns.part() + round]) {
            let radius = search(edges, &landmarks, bounds, &mut labels, meter)?;
            for (node, (&rank, to_nearest)) in ranks.iter().zip(&mut to_nearest).enumerate() {
                meter.pace(node)?;
                let distance = labels.cost(node as Node);
                // Capping distances at any one value keeps the triangle inequality. So a node that is
                // cut off, or too far to measure, can take the greatest.
                table[rank * width + column] = distance.unwrap_or(radius);
                if distance.is_some() && distance < *to_nearest {
                    *to_nearest = distance;
                }
            }
        }
    }
    Ok(Landmarks::new(table, columns, ranks.len()))
}

/// Labels each node with its distance from `sources`, and gives the greatest.
fn search<C: ScalarCost>(
    edges: &Adjacency<C>,
    sources: &[Node],
    bounds: CostBounds<C>,
    labels: &mut Labels<C>,
    meter: &mut Meter,
) -> Result<C> {
    labels.clear();
    for (step, &source) in sources.iter().enumerate() {
        meter.pace(step)?;
        labels.offer(source, C::ZERO, &mut meter.budget)?;
    }
    let mut radius = C::ZERO;
    while let Some((node, so_far)) = labels.settle_next(meter)? {
        radius = so_far;
        for (_, to, step) in edges.moves(node) {
            let cost = so_far.sum_rounded_down(step);
            if cost < C::UNKNOWN && bounds.allows(cost) {
                labels.offer(to, cost, &mut meter.budget)?;
            }
        }
    }
    Ok(radius)
}

/// Whether every move is seen to have a way back that costs no more, which makes every distance the same
/// both ways.
fn is_symmetric<C: ScalarCost>(edges: &Adjacency<C>, meter: &mut Meter) -> Result<bool> {
    for node in 0..edges.node_count() as Node {
        meter.tick()?;
        for (_, next, cost) in edges.moves(node) {
            let mut moves = edges.moves(next).take(MOST_MOVES_CHECKED);
            if !moves.any(|(_, to, back)| to == node && back <= cost) {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// The weakly connected components of a graph.
struct Regions {
    of_node: Vec<u32>,
    count: usize,
    /// The most nodes in any.
    largest: usize,
}

impl Regions {
    /// By union-find, in which each node points to a lower one or to itself.
    fn of<C: Copy>(edges: &Adjacency<C>, start_count: usize, meter: &mut Meter) -> Result<Self> {
        let (nodes, mut links) = (edges.node_count(), Vec::new());
        extend_with(&mut links, nodes, 0, meter)?;
        if start_count == 1 {
            return Ok(Self { of_node: links, count: 1, largest: nodes });
        }
        for (node, link) in links.iter_mut().enumerate() {
            meter.pace(node)?;
            *link = node as Node;
        }
        for node in 0..nodes as Node {
            meter.tick()?;
            for (_, next, _) in edges.moves(node) {
                let (a, b) = (find_root(&mut links, node), find_root(&mut links, next));
                links[a.max(b) as usize] = a.min(b);
            }
        }
        // Each link gives way to the number of its region, which all lower nodes have by then.
        let (mut sizes, mut largest) = (Vec::new(), 0);
        for node in 0..nodes {
            meter.pace(node)?;
            let link = links[node] as usize;
            if link == node {
                links[node] = sizes.len() as u32;
                meter.budget.push(&mut sizes, 0)?;
            }
            links[node] = links[link];
            let size = &mut sizes[links[node] as usize];
            *size += 1;
            largest = largest.max(*size);
        }
        let count = sizes.len();
        meter.budget.free(sizes);
        Ok(Self { of_node: links, count, largest })
    }
}

/// It halves the path as it goes.
fn find_root(links: &mut [Node], mut node: Node) -> Node {
    while links[node as usize] != node {
        links[node as usize] = links[links[node as usize] as usize];
        node = links[node as usize];
    }
    node
}
