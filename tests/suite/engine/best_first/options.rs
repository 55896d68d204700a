//! The best-first engines against brute force, with all their options drawn together. An option that
//! is right by itself may still leak into a question that should ignore it.

use std::task::Poll;

use proptest::bool::weighted;
use proptest::strategy::{BoxedStrategy, Strategy};
use state_space_search::visited::Packed;
use state_space_search::{AStar, Dijkstra, Path, Scratch};

use crate::engine::brute_force::check_all;
use crate::support::assert_replays;
use crate::support::graph_space::{Edge, Net};
use crate::support::random::{CHEAP, Case, Costs, Lent, Set, Shape, for_all, graphs};
use crate::support::sets::{by_heap_key, sip_hashed};

// As trait objects, so that each engine is compiled once for each set.
type Goal<'a> = &'a dyn Fn(&u32) -> bool;
type Estimate<'a> = &'a dyn Fn(&u32) -> u32;

fn cases() -> BoxedStrategy<Case> {
    let varied = Costs { unit: 1, dearest: 20, bounds: 40 };
    let cases = graphs(4..=9, 24, &[Shape::Any, Shape::Undirected], &[CHEAP, varied, varied]);
    // Options hardly matter when a start is a goal, which would be so in many of the cases.
    let apart = (cases, weighted(0.9)).prop_map(|(mut case, keeps_apart)| {
        case.goals.retain(|goal| !keeps_apart || !case.starts.contains(goal));
        case
    });
    apart.boxed()
}

/// If the engine is given the starts, the space has every state as one.
fn net(case: &Case) -> Net {
    if case.options.overrides_starts { case.net().from(0..case.size) } else { case.net() }
}

/// An earlier search, if there was one, had a larger space and other options.
fn scratch(lent: Lent) -> Scratch<u32, Edge, u32> {
    let (grid, mut scratch) = (Net::grid(5), Scratch::new());
    let estimate: Estimate = &|&n| 8 - n % 5 - n / 5;
    let goal: Goal = &|&n| n == 24;
    if let Lent::Finished | Lent::Unfinished = lent {
        let mut earlier =
            AStar::new(&grid, estimate).dense().scratch(&mut scratch).weight(3.0).max_cost(8);
        earlier.begin().unwrap();
        let expansions = if lent == Lent::Finished { u64::MAX } else { 3 };
        assert_eq!(earlier.advance(goal, expansions).unwrap().is_ready(), lent == Lent::Finished);
    }
    scratch
}

/// Gives `$engine` the case's options and evaluates `$ask` with it. Each set makes another type of
/// engine, hence a macro. With `whole_states`, the default stands in for the sets that keep only keys.
macro_rules! ask {
    ($case:ident, any_set, $engine:ident => $ask:expr) => {
        match $case.options.set {
            Set::Packed => ask!(@bounded $case, $engine.visited(Packed::new()), $engine => $ask),
            Set::ByKey => ask!(@bounded $case, $engine.visited(by_heap_key()), $engine => $ask),
            Set::Default | Set::SipHash | Set::Dense => ask!($case, whole_states, $engine => $ask),
        }
    };
    ($case:ident, whole_states, $engine:ident => $ask:expr) => {{
        let mut scratch = scratch($case.options.scratch);
        match ($case.options.set, $case.options.scratch) {
            (Set::Dense, Lent::Nothing) => ask!(@bounded $case, $engine.dense(), $engine => $ask),
            (Set::Dense, _) => {
                ask!(@bounded $case, $engine.dense().scratch(&mut scratch), $engine => $ask)
            }
            (Set::SipHash, Lent::Nothing) => {
                ask!(@bounded $case, $engine.visited(sip_hashed()), $engine => $ask)
            }
            (Set::SipHash, _) => {
                ask!(@bounded $case, $engine.visited(sip_hashed()).scratch(&mut scratch), $engine => $ask)
            }
            (_, Lent::Nothing) => ask!(@bounded $case, $engine, $engine => $ask),
            _ => ask!(@bounded $case, $engine.scratch(&mut scratch), $engine => $ask),
        }
    }};
    (@bounded $case:ident, $with_set:expr, $engine:ident => $ask:expr) => {{
        let mut $engine = $with_set;
        if let Some(bound) = $case.bound {
            $engine = $engine.max_cost(bound);
        }
        if $case.options.overrides_starts {
            $engine = $engine.starts($case.starts.clone());
        }
        $ask
    }};
}

fn within_bound(case: &Case, cost: Option<u32>) -> Option<u32> {
    cost.filter(|&cost| case.bound.is_none_or(|bound| cost <= bound))
}

/// There is a path if one is within the bound, and it costs at most `factor` times the least.
#[track_caller]
fn check_path(case: &Case, path: Option<Path<u32, Edge, u32>>, factor: f64) {
    let best = within_bound(case, case.best());
    assert_eq!(path.is_some(), best.is_some());
    let Some((path, best)) = path.zip(best) else { return };
    assert_replays(&case.net(), &path);
    assert!(case.starts.contains(path.start()) && case.goals.contains(path.end()));
    assert_eq!(path.cost(), path.actions().iter().map(|edge| edge.cost).sum());
    assert!(within_bound(case, Some(path.cost())).is_some());
    assert!(f64::from(path.cost()) <= factor * f64::from(best), "{path:?}, against {best}");
}

fn when_ready<T>(mut poll: impl FnMut() -> Poll<T>) -> T {
    loop {
        if let Poll::Ready(answer) = poll() {
            return answer;
        }
    }
}

#[test]
fn dijkstra_finds_the_cheapest_path_under_any_options() {
    for_all(5000, cases(), &|case| {
        let net = net(&case);
        let (engine, goal): (_, Goal) = (Dijkstra::new(&net), &|n| case.goals.contains(n));
        ask!(case, any_set, engine => {
            check_path(&case, engine.find(goal).unwrap(), 1.0);
            engine.begin().unwrap();
            check_path(&case, when_ready(|| engine.advance(goal, 2).unwrap()), 1.0);
        });
    });
}

#[test]
fn astar_keeps_within_its_weight_under_any_options() {
    for_all(10_000, cases(), &|case| {
        let (net, weight) = (net(&case), case.options.weight);
        let (estimate, goal): (Estimate, Goal) = (&case.estimate(0), &|n| case.goals.contains(n));
        let engine = AStar::new(&net, estimate).weight(weight);
        ask!(case, any_set, engine => {
            check_path(&case, engine.find(goal).unwrap(), weight);
            check_path(&case, engine.improving(goal).last().map(Result::unwrap), 1.0);
            engine.begin().unwrap();
            check_path(&case, when_ready(|| engine.advance(goal, 2).unwrap()), weight);
        });
    });
}

/// The case without its goals, if they all lie beyond the bound.
fn bounded(case: &Case) -> Case {
    let is_within = within_bound(case, case.best()).is_some();
    Case { goals: if is_within { case.goals.clone() } else { vec![] }, ..case.clone() }
}

#[test]
fn dijkstra_lists_distances_and_best_paths_under_any_options() {
    for_all(5000, cases(), &|case| {
        let net = net(&case);
        let (engine, goal): (_, Goal) = (Dijkstra::new(&net), &|n| case.goals.contains(n));
        ask!(case, whole_states, engine => {
            let distances = engine.distances().unwrap();
            for (state, cost) in (0..).zip(case.costs()) {
                assert_eq!(distances.get(&state), within_bound(&case, cost), "to {state}");
            }
            check_all(&bounded(&case), &net, engine.all_paths(goal).unwrap());
            check_path(&case, engine.paths(goal).next().map(Result::unwrap), 1.0);
        });
    });
}

#[test]
fn all_paths_of_astar_ignore_the_weight_under_any_options() {
    for_all(10_000, cases(), &|case| {
        let net = net(&case);
        let (estimate, goal): (Estimate, Goal) = (&case.estimate(0), &|n| case.goals.contains(n));
        let engine = AStar::new(&net, estimate).weight(case.options.weight);
        let all = ask!(case, whole_states, engine => engine.all_paths(goal).unwrap());
        check_all(&bounded(&case), &net, all);
    });
}

#[test]
fn dijkstra_yields_states_in_order_of_cost_under_any_options() {
    for_all(3000, cases(), &|case| {
        let net = net(&case);
        let engine = Dijkstra::new(&net);
        let visits = ask!(case, any_set, engine => Vec::from_iter((&mut engine).into_iter().map(Result::unwrap)));
        assert!(visits.is_sorted_by_key(|visit| visit.cost));
        assert!(visits.iter().all(|it| (it.depth == 0) == case.starts.contains(&it.state)));
        let mut found = Vec::from_iter(visits.iter().map(|visit| (visit.state, visit.cost)));
        found.sort_unstable();
        let expected = (0..)
            .zip(case.costs())
            .filter_map(|(state, cost)| Some((state, within_bound(&case, cost)?)));
        assert_eq!(found, Vec::from_iter(expected));
    });
}

/// The case with about a quarter of its moves gone, and another quarter dearer.
fn worsened(case: &Case) -> Case {
    let edges = (0..).zip(&case.edges).filter_map(|(n, &(from, to, cost))| {
        let lot = (n + case.labels[from as usize]) % 4;
        (lot > 0).then_some((from, to, if lot == 1 { cost + 3 } else { cost }))
    });
    Case { edges: edges.collect(), ..case.clone() }
}

#[test]
fn advance_answers_for_a_space_that_has_become_worse_under_any_options() {
    for_all(10_000, cases(), &|case| {
        let (later, weight) = (worsened(&case), case.options.weight);
        let (net, change) = net(&case).changing_to(later.net());
        let (estimate, goal): (Estimate, Goal) = (&case.estimate(0), &|n| case.goals.contains(n));
        let engine = AStar::new(&net, estimate).weight(weight);
        ask!(case, any_set, engine => {
            engine.begin().unwrap();
            if engine.advance(goal, 1 + u64::from(case.target % 3)).unwrap().is_pending() {
                change(true);
                check_path(&later, when_ready(|| engine.advance(goal, 2).unwrap()), weight);
            }
        });
    });
}
