//! Judging fair runs takes work in proportion to the graph. No user's code runs then, so the looks at recorded
//! moves are counted here.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;
use core::cell::Cell;

use super::runs::{Group, MoveGraph, Role};
use crate::engine::question::{Control, Meter};
use crate::engine::verify::Fair;
use crate::error::Result;
use crate::store::Node;

std::thread_local!(static LOOKS: Cell<usize> = const { Cell::new(0) });

pub(super) fn count_look() {
    LOOKS.set(LOOKS.get() + 1);
}

/// The target and the group of each move out of each node, for a size. Node 0 is the start, a node with no moves is
/// awaited, and group 0 has no fairness.
type Shape = fn(u32) -> Vec<Vec<(Node, Group)>>;

fn record(
    nodes: &[Vec<(Node, Group)>],
    strength: Fair<()>,
    meter: &mut Meter,
) -> Result<MoveGraph> {
    let mut graph = MoveGraph::new(&meter.budget);
    for group in 0..=nodes.iter().flatten().map(|&(_, group)| group).max().unwrap() {
        graph.add_group(if group == 0 { Fair::No } else { strength })?;
    }
    for moves in [&[(0, 0)][..]].into_iter().chain(nodes.iter().map(Vec::as_slice)) {
        for &(to, group) in moves {
            graph.add_move(Some(group), meter)?;
            graph.targets.push(to)?;
        }
        graph.end_moves()?;
    }
    Ok(graph)
}

/// Asserts that the looks for each move hardly grow with the size, and that every group moves in the lap, if one
/// is expected.
#[track_caller]
fn assert_linear(shape: Shape, strength: Fair<()>, has_lap: bool) {
    let [small, large] = [200, 2000].map(|size| {
        let nodes = shape(size);
        let role = |moves: &Vec<_>| if moves.is_empty() { Role::Awaited } else { Role::BeginsWait };
        let roles = Vec::from_iter(nodes.iter().map(role));
        let looks = Control::<(), _>::new().ask(|_, meter| {
            let graph = record(&nodes, strength, meter)?;
            LOOKS.set(0);
            let run = graph.endless_wait(&roles, super::runs::Wait::Lasts, meter)?;
            let looks = LOOKS.get();
            assert_eq!(run.is_some(), has_lap);
            if let Some(run) = run {
                let moved = BTreeSet::from_iter(run.lap.iter().map(|&edge| graph.group(edge)));
                assert!(nodes.iter().flatten().all(|(_, by)| *by == 0 || moved.contains(by)));
                assert!(run.lap.len() <= 4 * graph.targets.len(), "a lap of {}", run.lap.len());
            }
            Ok(looks / graph.targets.len())
        });
        looks.unwrap()
    });
    assert!(large < 2 * small, "{small} looks a move, then {large}");
}

const WEAK: Fair<()> = Fair::Weak(());
const STRONG: Fair<()> = Fair::Strong(());

#[test]
fn a_lap_round_a_hub() {
    let one_state: Shape = |size| [(1..=size).map(|by| (0, by)).collect()].into();
    assert_linear(one_state, WEAK, true);
    assert_linear(one_state, STRONG, true);

    let spokes: Shape = |size| {
        let hub = (1..=size).map(|n| (n, n)).collect();
        [hub].into_iter().chain((1..=size).map(|n| [(0, n)].into())).collect()
    };
    assert_linear(spokes, STRONG, true);

    // A process stays inside only once the hub has picked it.
    let scheduler: Shape = |size| {
        let hub = (1..=size).flat_map(|n| [(n, 0), (size + 1, n)]).collect();
        let spokes = (1..=size).map(|n| [(0, n)].into());
        [hub].into_iter().chain(spokes).chain([Vec::new()]).collect()
    };
    assert_linear(scheduler, STRONG, true);
}

#[test]
fn a_lap_round_a_hub_that_is_far_from_its_entry() {
    let shape: Shape = |size| {
        let road = (0..size).map(|n| [(n + 1, 0)].into());
        let hub = (1..=size).flat_map(|n| [(size + n, 0), (2 * size + 1, n)]);
        let spokes = (1..=size).map(|n| [(size, n)].into());
        road.chain([hub.chain([(0, 0)]).collect()]).chain(spokes).chain([Vec::new()]).collect()
    };
    assert_linear(shape, STRONG, true);
}

#[test]
fn a_lap_round_a_ring_with_a_choice_at_each_state() {
    let parallel_moves: Shape =
        |size| (0..size).map(|n| [1, 2].map(|way| ((n + 1) % size, 2 * n + way)).into()).collect();
    assert_linear(parallel_moves, STRONG, true);

    let side_trips: Shape = |size| {
        let ring = (0..size)
            .map(|n| [((n + 1) % size, size + n + 1), (size + n, 0), (2 * size, n + 1)].into());
        ring.chain((0..size).map(|n| [(n, n + 1)].into())).chain([Vec::new()]).collect()
    };
    assert_linear(side_trips, STRONG, true);
}

#[test]
fn a_chain_in_which_each_starving_group_starves_the_next() {
    let plain: Shape = |size| {
        let links = (0..size).map(|n| [(n + 1, n + 1), (n.saturating_sub(1), 0)].into());
        links.chain([Vec::new()]).collect()
    };
    assert_linear(plain, STRONG, false);

    // Each step up goes through a lossy channel, whose loop is left as a pocket.
    let pockets: Shape = |size| {
        let link = |n: u32| {
            let (at, up, deliver) = (3 * n, 2 * n + 1, 2 * n + 2);
            [
                [(at + 1, up), (at.saturating_sub(3), 0)].into(),
                [(at + 2, 0)].into(),
                [(at + 1, 0), (at + 3, deliver)].into(),
            ]
        };
        (0..size).flat_map(link).chain([Vec::new()]).collect()
    };
    assert_linear(pockets, STRONG, false);
}
