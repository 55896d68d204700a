//! Choosing landmarks and measuring the distances from them: the ALT method of Goldberg and Harrelson.

use crate::answer::{LandmarkColumns, Landmarks, ScalarCost};
use crate::engine::best_first::recorded_graph::{Labels, RecordedGraph};
use crate::engine::question::{CostBounds, Meter, Starts};
use crate::error::Result;
use crate::space::{Rank, Weighted, contract};
use crate::store::{Account, Adjacency, List, Node};
use crate::visited::BitSet;

/// How many of a node's moves are looked through for a way back, which keeps that check linear. A graph
/// with more is measured in both directions, as if it were directed.
const MOST_MOVES_CHECKED: usize = 256;

pub(crate) fn landmarks<S: Rank + Weighted<Cost: ScalarCost>>(
    (space, max_cost): (&S, Option<S::Cost>),
    count: usize,
    starts: &Starts<S::State>,
    meter: &mut Meter,
) -> Result<Landmarks<S::Cost>> {
    let (bounds, rank_count) = (CostBounds::new(max_cost)?, contract::rank_count(space)?);
    let (set, mut ranks) = (&mut BitSet::new(), List::new(&meter.budget));
    let mut graph = RecordedGraph::new(space, set, starts, meter)?;
    while ranks.len() < graph.edges.node_count() {
        let node = ranks.len() as Node;
        ranks.push(contract::rank(space, graph.state(node), rank_count)?)?;
        graph.expand(node, |_| Ok(()), meter)?;
    }
    let regions = Regions::of(&graph.edges, graph.start_count, meter)?;
    measure((&graph.edges, &regions), (&ranks, rank_count), count, bounds, meter)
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
    let mut table = List::filled(C::UNKNOWN, rank_count.saturating_mul(width), meter)?;
    // A landmark has `None`, which ranks below the zero of a node that is a free move from one.
    let mut to_nearest = List::filled(Some(C::UNKNOWN), ranks.len(), meter)?;
    let mut landmarks = List::filled(0, regions.count, meter)?;
    let add = |so_far: C, step| {
        Some(so_far.sum_rounded_down(step)).filter(|&sum| sum < C::UNKNOWN && bounds.allows(sum))
    };
    let mut labels = Labels::new(&meter.budget);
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
            let radius = labels.measure((edges, landmarks.iter().copied()), add, meter)?;
            for (node, (&rank, to_nearest)) in ranks.iter().zip(to_nearest.iter_mut()).enumerate() {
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
    Ok(Landmarks::new(table.into_vec(), columns, ranks.len()))
}

/// Whether every move is seen to have a way back that costs no more, which makes every distance the same
/// both ways.
fn is_symmetric<C: ScalarCost>(edges: &Adjacency<C>, meter: &mut Meter) -> Result<bool> {
    for node in 0..edges.node_count() as Node {
        meter.tick()?;
        for (next, cost) in edges.moves(node) {
            let mut moves = edges.moves(next).take(MOST_MOVES_CHECKED);
            if !moves.any(|(to, back)| to == node && back <= cost) {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// The weakly connected components of a graph.
struct Regions {
    of_node: List<u32>,
    count: usize,
    /// The most nodes in any.
    largest: usize,
}

impl Regions {
    /// By union-find, in which each node points to a lower one or to itself.
    fn of<C: Copy>(edges: &Adjacency<C>, start_count: usize, meter: &mut Meter) -> Result<Self> {
        let nodes = edges.node_count();
        let mut links = List::filled(0, nodes, meter)?;
        if start_count == 1 {
            return Ok(Self { of_node: links, count: 1, largest: nodes });
        }
        for (node, link) in links.iter_mut().enumerate() {
            meter.pace(node)?;
            *link = node as Node;
        }
        for node in 0..nodes as Node {
            meter.tick()?;
            for (next, _) in edges.moves(node) {
                let (a, b) = (find_root(&mut links, node), find_root(&mut links, next));
                links[a.max(b) as usize] = a.min(b);
            }
        }
        // Each link gives way to the number of its region, which all lower nodes have by then.
        let (mut sizes, mut largest) = (List::new(&meter.budget), 0);
        for node in 0..nodes {
            meter.pace(node)?;
            let link = links[node] as usize;
            if link == node {
                links[node] = sizes.len() as u32;
                sizes.push(0)?;
            }
            links[node] = links[link];
            let size = &mut sizes[links[node] as usize];
            *size += 1;
            largest = largest.max(*size);
        }
        Ok(Self { of_node: links, count: sizes.len(), largest })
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
