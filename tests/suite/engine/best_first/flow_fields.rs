//! Flow fields, and their repair after any changes and any stops.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use proptest::collection::vec;
use proptest::prelude::*;
use state_space_search::{
    CancelToken, Cost, Dijkstra, ErrorKind, FlowField, Limits, Rank, StateSpace, Weighted,
    from_weighted_fn,
};

use crate::support::graph_space::{Edge, Net, grid_neighbours};
use crate::support::kind;
use crate::support::random::for_all;

const SIZE: u32 = 14;

#[derive(Clone, Debug)]
struct History {
    /// Each is `(from, to, cost)`.
    edges: Vec<(u32, u32, u32)>,
    targets: Vec<u32>,
    max_cost: Option<u32>,
    frames: Vec<Frame>,
}

/// Some changes, and the repair after them.
#[derive(Clone, Debug)]
struct Frame {
    /// Each has the place of a move to take away, and a move to add. With both, the new one has the ends of the old.
    changes: Vec<Change>,
    limit: Option<u64>,
}

type Change = (Option<usize>, Option<(u32, u32, u32)>);

fn histories() -> BoxedStrategy<History> {
    use proptest::option::weighted;
    let edge = || (0..SIZE, 0..SIZE, 1..5_u32);
    let changes = vec((weighted(0.7, 0..40_usize), weighted(0.6, edge())), 0..4);
    let frame =
        (changes, weighted(0.4, 0..8_u64)).prop_map(|(changes, limit)| Frame { changes, limit });
    let parts =
        (vec(edge(), 10..40), vec(0..SIZE, 1..3), weighted(0.3, 0..9_u32), vec(frame, 1..12));
    parts
        .prop_map(|(edges, targets, max_cost, frames)| History { edges, targets, max_cost, frames })
        .boxed()
}

/// Changes `edges`, and gives the ends of those that differ.
fn apply(changes: &[Change], edges: &mut Vec<(u32, u32, u32)>) -> Vec<u32> {
    let ends = changes.iter().flat_map(|&(place, new)| {
        let old = place.filter(|_| !edges.is_empty()).map(|it| edges.swap_remove(it % edges.len()));
        let new = new.map(|new| old.map_or(new, |old| (old.0, old.1, new.2)));
        edges.extend(new);
        old.into_iter().chain(new).flat_map(|(from, to, _)| [from, to])
    });
    ends.collect()
}

/// Plays a history with costs that `convert` makes of its own. Its oracle is `distances`, which is another loop.
fn play<C: Cost + std::fmt::Debug>(history: &History, convert: fn(u32) -> C) {
    let price = move |_: &u32, edge: &Edge, _: &u32| convert(edge.cost);
    let (mut edges, mut field) = (history.edges.clone(), None::<FlowField<u32, C>>);
    let first = Frame { changes: Vec::new(), limit: None };
    for frame in [&first].into_iter().chain(&history.frames).chain([&first]) {
        let changed = apply(&frame.changes, &mut edges);
        let net = Net::of_edges(SIZE, &edges);
        let (space, reversed) =
            ((&net).weighted(price), net.reversed.as_deref().unwrap().weighted(price));
        let mut fresh = Dijkstra::new(&reversed).starts(history.targets.clone());
        if let Some(max_cost) = history.max_cost {
            fresh = fresh.max_cost(convert(max_cost));
        }
        let expected = fresh.distances();
        let Some(field) = &mut field else {
            let built = fresh.flow_field();
            assert_eq!(kind(built.clone()), kind(expected));
            field = built.ok();
            continue;
        };

        let limits = Limits::new().expansions(frame.limit.unwrap_or(u64::MAX));
        let outcome = Dijkstra::new(&reversed).limits(limits).repair(field, &space, changed);
        assert_eq!(field.is_complete(), outcome.is_ok());
        if kind(outcome.clone()) != Some(ErrorKind::ExpansionLimit) || frame.limit.is_none() {
            assert_eq!(kind(outcome), kind(expected.clone()));
        }
        for state in 0..SIZE {
            let (cost, step) = (field.cost(&space, &state), field.step(&space, &state));
            if !field.is_complete() {
                assert_eq!((cost, kind(step)), (None, Some(ErrorKind::Inconclusive)));
                continue;
            }
            assert_eq!(cost, expected.as_ref().unwrap().get(&state));
            match step.unwrap() {
                Some((edge, next)) => {
                    assert!(edges.contains(&(state, next, edge.cost)));
                    assert_eq!(
                        field.cost(&space, &next).unwrap().checked_add(convert(edge.cost)),
                        cost
                    );
                }
                None => assert!(cost.is_none() || history.targets.contains(&state)),
            }
        }
    }
}

#[test]
fn a_repair_gives_what_a_new_build_would() {
    for_all(1500, histories(), &|history| play(&history, |cost| cost));
}

#[test]
fn so_it_does_with_costs_that_round_or_overflow_or_have_no_key() {
    for_all(400, histories(), &|history| {
        play(&history, |cost| cost as f32 * 0.1);
        // The second part overflows after a few moves.
        play(&history, |cost| (cost as u8 / 2, cost as u8 * 30));
    });
}

/// The usual closure: a wall cannot be entered, but has moves out.
fn rooms(side: u32, walls: Vec<u32>) -> Net {
    Net::new(side * side, move |at| {
        Vec::from_iter(grid_neighbours(side, at).filter(|to| !walls.contains(to)))
    })
}

fn costs(field: &FlowField<u32, u32>, net: &Net) -> Vec<Option<u32>> {
    (0..net.size).map(|at| field.cost(net, &at)).collect()
}

fn door(side: u32, at: u32) -> impl Iterator<Item = u32> {
    grid_neighbours(side, at).chain([at])
}

#[test]
fn one_grid_serves_both_ways_though_its_walls_have_moves_out() {
    for_all(100, vec(1..25_u32, 1..40).boxed(), &|doors| {
        let (mut walls, mut field) =
            (Vec::new(), Dijkstra::new(&rooms(5, Vec::new())).flow_field().unwrap());
        for at in doors {
            match walls.iter().position(|&wall| wall == at) {
                Some(place) => _ = walls.swap_remove(place),
                None => walls.push(at),
            }
            let map = rooms(5, walls.clone());
            // A state that is off the map is passed over.
            Dijkstra::new(&map).repair(&mut field, &map, door(5, at).chain([999])).unwrap();
            assert_eq!(
                costs(&field, &map),
                costs(&Dijkstra::new(&map).flow_field().unwrap(), &map)
            );
        }
    });
}

#[test]
fn the_work_of_a_repair_does_not_grow_with_the_map() {
    let work = |side: u32| {
        let mut field = Dijkstra::new(&rooms(side, Vec::new())).flow_field().unwrap();
        let map = rooms(side, vec![5 * side + 5]);
        let mut engine = Dijkstra::new(&map);
        engine.repair(&mut field, &map, door(side, 5 * side + 5)).unwrap();
        engine.stats().expansions
    };
    assert_eq!(work(20), work(200));
    assert!(work(20) < 20);
}

#[test]
fn a_hub_is_opened_once_however_many_of_its_neighbours_are_cleared() {
    let star = |cost| {
        let spokes = (1..200).flat_map(|leaf| [(0, leaf, cost), (leaf, 0, cost)]);
        Net::of_edges(200, &Vec::from_iter(spokes))
    };
    let (mut field, dearer) = (Dijkstra::new(&star(1)).flow_field().unwrap(), star(2));
    let mut engine = Dijkstra::new(&dearer);
    engine.repair(&mut field, &dearer, 0..200).unwrap();
    assert_eq!((field.cost(&dearer, &7), engine.stats().expansions), (Some(2), 3 * 199 + 1));
}

#[test]
fn repairs_that_are_each_stopped_get_there_in_the_end() {
    let wall = Vec::from_iter((0..19).map(|y| 20 * y + 3));
    let (open, map) = (rooms(20, Vec::new()), rooms(20, wall.clone()));
    let expected = costs(&Dijkstra::new(&map).flow_field().unwrap(), &map);
    for limits in [Limits::new().expansions(1), Limits::new().states(1)] {
        let mut field = Dijkstra::new(&open).flow_field().unwrap();
        // Even a repair that never begins takes note of the changes.
        let token = CancelToken::new();
        token.cancel();
        let mut engine = Dijkstra::new(&map).limits(Limits::new().cancel_on(token));
        let changed = wall.iter().flat_map(|&at| door(20, at));
        assert_eq!(kind(engine.repair(&mut field, &map, changed)), Some(ErrorKind::Cancelled));
        engine.set_limits(Limits::new().memory_bytes(100));
        assert_eq!(kind(engine.repair(&mut field, &map, [])), Some(ErrorKind::MemoryLimit));

        engine.set_limits(limits);
        let stops = (0..5000).take_while(|_| engine.repair(&mut field, &map, []).is_err()).count();
        assert!((100..5000).contains(&stops), "{stops}");
        assert_eq!(costs(&field, &map), expected);
    }
}

#[test]
fn a_panic_leaves_no_wrong_cost() {
    let (open, map) = (rooms(6, Vec::new()), rooms(6, vec![1]));
    let expected = costs(&Dijkstra::new(&map).flow_field().unwrap(), &map);
    for calls in 0..60 {
        let left = Cell::new(calls);
        let fragile = (&map).filter_moves(|_, _, _| {
            left.replace(left.get() - 1) != 0 || resume_unwind(Box::new(()))
        });
        let mut field = Dijkstra::new(&open).flow_field().unwrap();
        let repair = || Dijkstra::new(&fragile).repair(&mut field, &fragile, door(6, 1));
        assert!(catch_unwind(AssertUnwindSafe(repair)).is_err());
        assert_eq!(field.cost(&map, &2), None);
        Dijkstra::new(&map).repair(&mut field, &map, []).unwrap();
        assert_eq!(costs(&field, &map), expected);
    }

    let mut field = Dijkstra::new(&open).flow_field().unwrap();
    let changed = std::iter::from_fn(|| resume_unwind(Box::new(())));
    assert!(
        catch_unwind(AssertUnwindSafe(|| Dijkstra::new(&map).repair(&mut field, &map, changed)))
            .is_err()
    );
    assert_eq!(
        kind(Dijkstra::new(&map).repair(&mut field, &map, [])),
        Some(ErrorKind::InvalidInput)
    );
}

#[test]
fn a_build_honours_limits_and_reports_progress() {
    let (map, mut reports) = (rooms(100, Vec::new()), 0);
    let mut engine = Dijkstra::new(&map).on_progress(|_| reports += 1);
    engine.flow_field().unwrap();
    let stats = engine.stats();
    assert_eq!((stats.states, stats.expansions), (10_000, 10_000));
    assert!(stats.memory_bytes > 41_250);
    for (limits, cause) in [
        (Limits::new().states(9999), ErrorKind::StateLimit),
        (Limits::new().expansions(9999), ErrorKind::ExpansionLimit),
        (Limits::new().memory_bytes(41_000), ErrorKind::MemoryLimit),
    ] {
        engine.set_limits(limits);
        assert_eq!(kind(engine.flow_field()), Some(cause));
    }
    drop(engine);
    assert!(reports >= 5);
}

#[test]
fn misuse_is_an_error() {
    let (map, other) = (rooms(4, Vec::new()), rooms(5, Vec::new()));
    let mut field = Dijkstra::new(&map).flow_field().unwrap();
    assert_eq!([field.cost(&other, &3), field.cost(&map, &16)], [None, None]);
    assert_eq!(kind(field.step(&other, &3)), Some(ErrorKind::InvalidInput));
    assert_eq!(kind(field.step(&map, &16)), Some(ErrorKind::BrokenContract));
    for (reversed, space) in [(&map, &other), (&other, &map)] {
        assert_eq!(
            kind(Dijkstra::new(reversed).repair(&mut field, space, [1])),
            Some(ErrorKind::InvalidInput)
        );
    }
    assert_eq!(field.cost(&map, &3), Some(3));
    // A change that was not repaired.
    assert_eq!(kind(field.step(&rooms(4, vec![1]), &2)), Some(ErrorKind::BrokenContract));

    fn line(second: f32) -> impl Weighted<State = u8, Cost = f32> + Rank {
        from_weighted_fn(0, move |&n| (n < 2).then_some((n + 1, if n == 0 { 1e9 } else { second })))
            .within(0..3)
    }
    for second in [0.0, 1.0, -1.0, f32::NAN] {
        assert_eq!(kind(Dijkstra::new(&line(second)).flow_field()), Some(ErrorKind::InvalidCost));
    }
}
