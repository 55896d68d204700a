//! Choosing landmarks and measuring the distances from them: the ALT method of Goldberg and Harrelson.

use core::mem::replace;

use crate::answer::{LandmarkColumns, Landmarks, ScalarCost};
use crate::engine::best_first::recorded_graph::{Labels, RecordedGraph};
use crate::engine::question::{CostBounds, Meter, Question};
use crate::error::Result;
use crate::space::{Rank, Weighted, contract};
use crate::store::{Account, Adjacency, List, Node};
use crate::visited::BitSet;

/// How many of a node's moves are looked through for a way back, which keeps that check linear. A graph
/// with more is measured in both directions, as if it were directed.
const MOST_MOVES_CHECKED: usize = 256;

pub(crate) fn landmarks<S: Rank + Weighted<Cost: ScalarCost>>(
    mut question: Question<S, BitSet>,
    max_cost: Option<S::Cost>,
    count: usize,
) -> Result<Landmarks<S::Cost>> {
    let (space, bounds) = (question.space, CostBounds::new(max_cost)?);
    let (rank_count, mut ranks) = (contract::rank_count(space)?, List::new(&question.meter.budget));
    let mut graph = RecordedGraph::new(question.reborrow())?;
    while ranks.len() < graph.edges.node_count() {
        let node = ranks.len() as Node;
        ranks.push(contract::rank(space, graph.state(node), rank_count)?)?;
        graph.expand(question.reborrow(), node, |_| Ok(()))?;
    }
    measure(&graph.edges, &ranks, rank_count, count, bounds, question.meter)
}

/// Each round takes the farthest node of every region for a landmark. No move joins two regions, so one
/// search measures from them all, and they share a column of the table.
fn measure<C: ScalarCost>(
    forward: &Adjacency<C>,
    ranks: &[usize],
    rank_count: usize,
    count: usize,
    bounds: CostBounds<C>,
    meter: &mut Meter,
) -> Result<Landmarks<C>> {
    let backward =
        if is_symmetric(forward, meter)? { None } else { Some(forward.reversed(meter)?) };
    let directions = [Some(forward), backward.as_ref()].into_iter().flatten();
    let Regions { of_node: region_of, firsts: mut landmarks, largest } =
        Regions::of(ranks.len(), directions.clone(), meter)?;
    let columns = LandmarkColumns { count: count.min(largest), is_symmetric: backward.is_none() };
    let width = columns.width();
    let mut table = List::filled(C::UNKNOWN, rank_count.saturating_mul(width), meter)?;
    // A landmark has `None`, which ranks below the zero of a node that is a free move from one.
    let mut to_nearest = List::filled(Some(C::UNKNOWN), ranks.len(), meter)?;
    let add = |so_far: C, step| {
        Some(so_far.sum_rounded_down(step)).filter(|&sum| sum < C::UNKNOWN && bounds.allows(sum))
    };
    let mut labels = Labels::new(&meter.budget);
    labels.cover(ranks.len(), meter)?;

    for round in 0..columns.count {
        // Ties go to the node that was found last, so the first landmark is far from the starts.
        for (node, &region) in region_of.iter().enumerate() {
            meter.pace(node)?;
            let farthest = &mut landmarks[region as usize];
            if to_nearest[node] >= to_nearest[*farthest as usize] {
                *farthest = node as Node;
            }
        }
        for (step, &landmark) in landmarks.iter().enumerate() {
            meter.pace(step)?;
            to_nearest[landmark as usize] = None;
        }
        for (edges, column) in directions.clone().zip([round, columns.part() + round]) {
            let radius = labels.measure(edges, landmarks.iter().copied(), add, meter)?;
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
    /// The lowest node of each.
    firsts: List<Node>,
    /// The most nodes in any.
    largest: usize,
}

impl Regions {
    /// Floods each in turn, along the moves of all `directions`.
    fn of<'a, C: Copy + 'a>(
        nodes: usize,
        directions: impl Iterator<Item = &'a Adjacency<C>> + Clone,
        meter: &mut Meter,
    ) -> Result<Self> {
        const DRY: u32 = u32::MAX;
        let mut of_node = List::filled(DRY, nodes, meter)?;
        let (mut firsts, mut flooded) = (List::new(&meter.budget), List::new(&meter.budget));
        let mut largest = 0;
        for first in 0..nodes {
            meter.pace(first)?;
            if of_node[first] != DRY {
                continue;
            }
            let (region, mut size) = (firsts.len() as u32, 0);
            of_node[first] = region;
            firsts.push(first as Node)?;
            flooded.push(first as Node)?;
            while let Some(node) = flooded.pop() {
                meter.tick()?;
                size += 1;
                for (next, _) in directions.clone().flat_map(|edges| edges.moves(node)) {
                    if replace(&mut of_node[next as usize], region) == DRY {
                        flooded.push(next)?;
                    }
                }
            }
            largest = largest.max(size);
        }
        Ok(Self { of_node, firsts, largest })
    }
}
