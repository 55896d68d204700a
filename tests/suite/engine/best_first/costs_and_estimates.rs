//! Costs of every type, and the ways in which they go wrong.

use std::cell::Cell;
use std::collections::HashMap;
use std::fmt::Debug;
use std::str::FromStr;

use proptest::option;
use proptest::prelude::{BoxedStrategy, Strategy, any};
use state_space_search::{
    AStar, Cost, Dijkstra, ErrorKind, IdaStar, Limits, Result, Weighted, from_fn, from_weighted_fn,
};

use crate::support::graph_space::{Net, grid_neighbours, parse_edges};
use crate::support::kind;
use crate::support::random::{Costs, Shape, for_all, graphs};

fn space<C: Cost>(
    edges: Vec<(char, char, C)>,
) -> impl Weighted<State = char, Cost = C> + state_space_search::Rank {
    let moves = move |&from: &char| {
        edges.iter().filter(|edge| edge.0 == from).map(|edge| (edge.1, edge.2)).collect::<Vec<_>>()
    };
    from_weighted_fn('s', moves).ranked(128, |&state| state.into())
}

/// Asserts that every weighted engine gives `expected` for the cost from `s` to `g`.
#[track_caller]
fn assert_all<C: Cost + Debug>(
    edges: Vec<(char, char, C)>,
    estimate: fn(&char) -> C,
    expected: Result<Option<C>, ErrorKind>,
) {
    let (space, goal) = (space(edges), |&state: &char| state == 'g');
    let mut answers = vec![
        AStar::new(&space, estimate).find(goal),
        AStar::new(&space, estimate).dense().find(goal),
        IdaStar::new(&space, estimate).find(goal),
    ];
    if "sabcg".chars().all(|state| estimate(&state).is_valid()) {
        answers
            .extend([Dijkstra::new(&space).find(goal), Dijkstra::new(&space).dense().find(goal)]);
    }
    for (n, answer) in answers.into_iter().enumerate() {
        assert_eq!(
            answer.map(|path| path.map(|it| it.cost())).map_err(|it| it.kind()),
            expected,
            "engine {n}"
        );
    }
}

#[track_caller]
fn assert_cost<C: Cost + Debug + FromStr<Err: Debug>>(
    text: &str,
    expected: Result<Option<C>, ErrorKind>,
) {
    assert_all(parse_edges(text), |_| C::ZERO, expected);
}

#[test]
fn an_inconsistent_heuristic_still_gives_the_cheapest_path() {
    let estimate =
        |state: &char| [('s', 9), ('b', 6)].iter().find(|it| it.0 == *state).map_or(0, |it| it.1);
    assert_all(parse_edges("s>b:3 b>c:3 c>g:3 s>c:8 s>g:10"), estimate, Ok(Some(9)));
}

#[test]
fn an_overflow_matters_only_on_the_way_to_the_answer() {
    assert_cost::<u8>("s>a:200 a>g:100 s>g:250", Ok(Some(250)));
    assert_cost::<u8>("s>a:200 a>g:55", Ok(Some(255)));
    assert_cost::<u8>("s>a:200 a>g:100", Err(ErrorKind::CostOverflow));
    assert_cost::<u8>("s>a:200 a>b:100 b>g:0", Err(ErrorKind::CostOverflow));
    assert_cost::<u8>("s-a:200", Ok(None));
    assert_cost::<i8>("s>a:100 a>g:100", Err(ErrorKind::CostOverflow));
    assert_cost::<f32>("s>a:3e38 a>g:3e38", Err(ErrorKind::CostOverflow));
    assert_all::<u8>(
        parse_edges("s>a:9 s>g:20"),
        |&state| if state == 'a' { 255 } else { 0 },
        Ok(Some(20)),
    );
    assert_all::<u8>(parse_edges("s>a:9"), |&state| if state == 'a' { 255 } else { 0 }, Ok(None));

    let reached_later = space::<u8>(parse_edges("s>a:200 a>b:100 s>c:210 c>b:1"));
    assert_eq!(Dijkstra::new(&reached_later).distances().unwrap().get(&'b'), Some(211));
    let beyond = space::<u8>(parse_edges("s>a:200 a>g:100"));
    assert_eq!(kind(Dijkstra::new(&beyond).distances()), Some(ErrorKind::CostOverflow));
    assert_eq!(
        kind(Dijkstra::new(&beyond).into_iter().last().unwrap()),
        Some(ErrorKind::CostOverflow)
    );
    assert_eq!(Dijkstra::new(&beyond).max_cost(255).distances().unwrap().len(), 2);
    assert!(IdaStar::new(&beyond, |_| 0).max_cost(255).find(|&it| it == 'g').unwrap().is_none());
    assert_eq!(
        Dijkstra::new(&beyond).all_paths(|&it| it == 'a').unwrap().unwrap().count(),
        Some(1)
    );
}

#[test]
fn bad_numbers_are_refused() {
    for bad in ["-1", "NaN", "inf", "-inf"] {
        assert_cost::<f64>(&format!("s>a:1 a>g:{bad}"), Err(ErrorKind::InvalidCost));
        assert_cost::<f64>(&format!("s>a:1 a>s:{bad} a>g:1"), Err(ErrorKind::InvalidCost));
    }
    assert_cost::<i32>("s>g:-1", Err(ErrorKind::InvalidCost));
    let estimates: [fn(&char) -> f64; 4] =
        [|_| f64::NAN, |_| -1.0, |_| f64::NEG_INFINITY, |&it| if it == 'g' { -1.0 } else { 0.0 }];
    estimates.into_iter().for_each(|estimate| {
        assert_all(parse_edges("s>g:1"), estimate, Err(ErrorKind::InvalidCost))
    });
    assert_all(vec![('s', 'g', (1, -1))], |_| (0, 0), Err(ErrorKind::InvalidCost));
    let space = space::<f64>(parse_edges("s>g:1"));
    assert_eq!(
        kind(Dijkstra::new(&space).max_cost(f64::NAN).distances()),
        Some(ErrorKind::InvalidInput)
    );
    assert_eq!(Dijkstra::new(&space).max_cost(f64::INFINITY).distances().unwrap().len(), 2);
}

#[test]
fn floats_and_wide_integers_need_no_wrapper() {
    assert_cost::<f64>("s>a:-0 a>g:0.25 s>g:0.5", Ok(Some(0.25)));
    assert_cost::<f32>("s>a:1e-40 a>g:1e30 s>g:2e30", Ok(Some(1e30)));
    assert_all(
        vec![('s', 'g', 1 << 70), ('s', 'a', 5), ('a', 'g', 1 << 69)],
        |_| 0,
        Ok(Some((1_u128 << 69) + 5)),
    );
}

#[test]
fn pairs_break_ties_with_their_second_part() {
    let edges =
        vec![('s', 'g', (2, 9)), ('s', 'a', (1, 3)), ('a', 'g', (1, 4)), ('s', 'g', (3, 0))];
    assert_all::<(u8, u8)>(edges, |_| (0, 0), Ok(Some((2, 7))));
    // The cheapest path costs (2, 300), which is no reason to call (3, 0) the cheapest.
    let detour = |direct| vec![('s', 'a', (1, 200)), ('a', 'g', (1, 100)), ('s', 'g', direct)];
    assert_all::<(u8, u8)>(detour((3, 0)), |_| (0, 0), Err(ErrorKind::CostOverflow));
    assert_all::<(u8, u8)>(detour((2, 250)), |_| (0, 0), Ok(Some((2, 250))));
}

#[test]
fn a_cost_may_be_a_users_own() {
    #[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
    struct Coins(u8);
    impl Cost for Coins {
        const ZERO: Self = Coins(0);
        fn checked_add(self, other: Self) -> Option<Self> {
            self.0.checked_add(other.0).map(Coins)
        }
    }
    let coins =
        |text| parse_edges(text).into_iter().map(|(a, b, cost)| (a, b, Coins(cost))).collect();
    assert_all(coins("s>a:9 a>g:255 s>g:250"), |_| Coins(0), Ok(Some(Coins(250))));
    // Without `overflow_floor`, all that is known of the lost path is that it costs over 200.
    assert_all(coins("s>a:200 a>g:100 s>g:250"), |_| Coins(0), Err(ErrorKind::CostOverflow));
    assert_all(coins("s>a:200 a>g:100"), |_| Coins(0), Err(ErrorKind::CostOverflow));
}

#[test]
fn the_closest_state_is_known_after_a_limit_or_a_failure() {
    let line = from_fn(0_usize, |&n| (n < 50).then_some(n + 1));
    let mut astar = AStar::new(&line, |&n| n.abs_diff(80));
    assert_eq!(astar.closest(), None);
    assert_eq!(astar.find(|&n| n == 80), Ok(None));
    assert_eq!(astar.closest().map(|path| (*path.end(), path.cost())), Some((50, 50)));

    let mut astar = astar.limits(Limits::new().expansions(10));
    assert_eq!(kind(astar.find(|&n| n == 80)), Some(ErrorKind::ExpansionLimit));
    assert_eq!(astar.closest().unwrap().states(), Vec::from_iter(0..=10));

    let mut astar = astar.starts([]);
    assert_eq!(kind(astar.find(|&n| n == 80)), Some(ErrorKind::InvalidInput));
    assert_eq!(astar.closest(), None);
}

#[test]
fn a_cost_with_several_parts_does_not_hide_a_cheap_path_that_overflows() {
    #[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
    struct Fare([u8; 2]);
    impl Cost for Fare {
        const ZERO: Self = Self([0; 2]);
        fn checked_add(self, Self([money, time]): Self) -> Option<Self> {
            Some(Self([self.0[0].checked_add(money)?, self.0[1].checked_add(time)?]))
        }
    }
    let (slow, dear) = (Fare([1, 200]), Fare([9, 1]));
    let edges = vec![('s', 'a', slow), ('a', 'g', slow), ('s', 'g', dear)];
    assert_all(edges, |_| Fare::ZERO, Err(ErrorKind::CostOverflow));
}

/// The cost from `s` to `g` within `max_cost` by each engine that takes a heuristic.
fn guided<C: Cost>(
    edges: Vec<(char, char, C)>,
    estimate: &dyn Fn(&char) -> C,
    max_cost: Option<C>,
) -> [Result<Option<C>, ErrorKind>; 3] {
    let (space, goal) = (space(edges), |&state: &char| state == 'g');
    let (mut astar, mut ida) = (AStar::new(&space, estimate), IdaStar::new(&space, estimate));
    if let Some(max) = max_cost {
        (astar, ida) = (astar.max_cost(max), ida.max_cost(max));
    }
    [astar.find(goal), astar.dense().find(goal), ida.find(goal)]
        .map(|answer| answer.map(|path| path.map(|it| it.cost())).map_err(|it| it.kind()))
}

#[test]
fn rounding_of_cost_plus_estimate_does_not_move_a_bound() {
    #[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
    struct Metres(f64);
    impl Cost for Metres {
        const ZERO: Self = Self(0.0);
        fn checked_add(self, other: Self) -> Option<Self> {
            Some(Self(self.0 + other.0))
        }
    }
    fn check<C: Cost + Debug>(cost: fn(f64) -> C) {
        let edges = [('s', 'a', 0.3), ('a', 'b', 0.2), ('b', 'g', 0.1)];
        let left = |&at: &char| edges.iter().skip_while(move |it| it.0 != at).map(|it| it.2);
        let estimate =
            |at: &char| cost(left(at).collect::<Vec<_>>().iter().rfold(0.0, |a, b| a + b));
        let edges = || edges.map(|(a, b, step)| (a, b, cost(step))).to_vec();
        assert_eq!(guided(edges(), &estimate, Some(cost(0.6))), [Ok(Some(cost(0.6))); 3]);
        assert_eq!(guided(edges(), &estimate, Some(cost(0.6_f64.next_down()))), [Ok(None); 3]);
    }
    check(|cost| cost);
    check(|cost| (0_u8, cost));
    check(Metres);
}

#[test]
fn a_bound_on_an_octile_grid_is_exact_to_the_last_bit() {
    let grid = from_weighted_fn((0_i32, 0_i32), |&(x, y)| {
        let steps = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)];
        steps.map(|(dx, dy)| ((x + dx, y + dy), f64::from(dx * dx + dy * dy).sqrt()))
    });
    for end in [(3, 2), (5, 3), (7, 6)] {
        let octile = |&(x, y): &(i32, i32)| {
            let (dx, dy) = (f64::from(x.abs_diff(end.0)), f64::from(y.abs_diff(end.1)));
            dx.max(dy) + (2_f64.sqrt() - 1.0) * dx.min(dy)
        };
        let goal = |&at: &(i32, i32)| at == end;
        let least = Dijkstra::new(&grid).find(goal).unwrap().unwrap().cost();
        for (max, expected) in [(least, Some(least)), (least.next_down(), None)] {
            let astar = AStar::new(&grid, octile).max_cost(max).find(goal).unwrap();
            let ida = IdaStar::new(&grid, octile).max_cost(max).find(goal).unwrap();
            assert_eq!([astar, ida].map(|path| path.map(|it| it.cost())), [expected; 2]);
        }
    }
}

#[test]
fn an_overflow_behind_a_bound_is_an_error_and_one_that_is_made_up_for_is_not() {
    let overflowing = [('s', 'a', (1_u8, 200_u8)), ('a', 'b', (1, 100))];
    let with = |more: &[_]| [&overflowing, more].concat();
    let estimate = |&state: &char| (if state == 'b' { 2 } else { 0 }, 0);
    let behind = with(&[('s', 'b', (4, 0)), ('b', 'g', (2, 0))]);
    assert_eq!(guided(behind, &estimate, Some((5, 0))), [Err(ErrorKind::CostOverflow); 3]);

    let made_up = with(&[('s', 'c', (1, 250)), ('c', 'b', (0, 1)), ('b', 'g', (2, 0))]);
    assert_all(made_up, |_| (0, 0), Ok(Some((3, 251))));

    let beside = space(with(&[('s', 'g', (2, 250)), ('s', 'c', (3, 0))]));
    let all = Dijkstra::new(&beside).all_paths(|&state| state == 'g').unwrap().unwrap();
    assert_eq!((all.count(), all.cost()), (Some(1), (2, 250)));
}

const LETTERS: [char; 7] = ['s', 'g', 'a', 'b', 'c', 'd', 'e'];

/// Moves between letters, each with one of these costs.
fn random_edges<C: Copy + Debug + 'static>(costs: Vec<C>) -> BoxedStrategy<Vec<(char, char, C)>> {
    let indices = Costs { unit: 1, dearest: costs.len() as u32 - 1, bounds: 1 };
    let edge = move |&(a, b, n): &(u32, u32, u32)| {
        (LETTERS[a as usize], LETTERS[b as usize], costs[n as usize])
    };
    let cases = graphs(7..=7, 16, &[Shape::Any], &[indices]);
    cases.prop_map(move |case| case.edges.iter().map(&edge).collect()).boxed()
}

/// The least cost of each state from `start`, by relaxing every edge again and again.
fn least_costs<C: Cost>(
    edges: impl Iterator<Item = (char, char, C)> + Clone,
    start: char,
) -> HashMap<char, C> {
    let mut costs = HashMap::from([(start, C::ZERO)]);
    for (from, to, step) in LETTERS.iter().flat_map(|_| edges.clone()) {
        if let Some(cost) = costs.get(&from).and_then(|so_far| so_far.checked_add(step))
            && costs.get(&to).is_none_or(|&known| cost < known)
        {
            costs.insert(to, cost);
        }
    }
    costs
}

#[test]
fn float_bounds_are_exact_on_random_graphs() {
    let costs = vec![0.0, 0.1, 0.2, 0.3, 0.7, 1.0, 2_f64.sqrt(), 1e16];
    for_all(1000, random_edges(costs), &|edges| {
        let left = least_costs(edges.iter().map(|&(a, b, cost)| (b, a, cost)), 'g');
        let estimate = |state: &char| left.get(state).copied().unwrap_or(5.0);
        let Some(&best) = least_costs(edges.iter().copied(), 's').get(&'g') else { return };
        assert_eq!(guided(edges.clone(), &estimate, Some(best)), [Ok(Some(best)); 3]);
        if best > 0.0 {
            assert_eq!(guided(edges, &estimate, Some(best.next_down())), [Ok(None); 3]);
        }
    });
}

/// The oracle adds in a wider type.
#[test]
fn pairs_overflow_when_and_only_when_the_answer_may_depend_on_it() {
    let pairs =
        (0..3_u8).flat_map(|first| [0, 1, 100, 150, 200, 255].map(|second| (first, second)));
    let inputs = (random_edges(pairs.collect()), option::of((0..7_u8, any::<u8>())), 0..3_u8);
    let (wide, errors) = (|(a, b): (u8, u8)| (u32::from(a), u32::from(b)), Cell::new(0));
    for_all(4000, inputs.boxed(), &|(edges, max, cap)| {
        let costs = least_costs(edges.iter().map(|&(a, b, cost)| (a, b, wide(cost))), 's');
        let left = least_costs(edges.iter().map(|&(a, b, cost)| (b, a, cost.0)), 'g');
        let estimate = |state: &char| (left.get(state).map_or(cap, |&left| left.min(cap)), 0);
        let best = costs.get(&'g').copied().filter(|&best| max.is_none_or(|max| best <= wide(max)));
        let may_matter = costs.iter().any(|(state, &(first, second))| {
            let through = (first + u32::from(estimate(state).0), 255);
            second > 255 && best.into_iter().chain(max.map(wide)).all(|cost| through < cost)
        });
        for answer in guided(edges, &estimate, max) {
            match answer {
                Ok(cost) => assert_eq!(cost.map(wide), best),
                Err(kind) => assert!(kind == ErrorKind::CostOverflow && may_matter),
            }
            errors.set(errors.get() + u32::from(answer.is_err()));
        }
    });
    assert!(errors.get() > 300);
}

#[test]
fn a_weight_keeps_its_bound_and_improving_ends_at_the_cheapest() {
    let space = space::<u32>(parse_edges("s>l:110 l>g:315 s>n:330 n>g:200"));
    let estimate = |state: &char| {
        [('l', 276), ('n', 157)].iter().find(|it| it.0 == *state).map_or(0, |it| it.1)
    };
    let goal = |&state: &char| state == 'g';
    let mut astar = AStar::new(&space, estimate).weight(2.0);
    assert_eq!(astar.find(goal).unwrap().unwrap().cost(), 530);
    assert_eq!(astar.all_paths(goal).unwrap().unwrap().cost(), 425);

    let mut paths = astar.improving(goal);
    assert_eq!((paths.next().unwrap().unwrap().cost(), paths.lower_bound()), (530, 386));
    assert_eq!((paths.next().unwrap().unwrap().cost(), paths.next().is_none()), (425, true));
    assert_eq!((paths.best().unwrap().cost(), paths.lower_bound()), (425, 425));
    drop(paths);

    astar.set_limits(Limits::new().expansions(2));
    let mut paths = astar.improving(goal);
    assert!(paths.by_ref().map(kind).eq([None, Some(ErrorKind::ExpansionLimit)]));
    assert_eq!((paths.best().unwrap().cost(), paths.lower_bound()), (530, 386));
    drop(paths);

    let mut astar = astar.limits(Limits::new()).max_cost(425);
    assert_eq!(astar.find(goal).unwrap().unwrap().cost(), 425);
    for bad in [0.5, -1.0, f64::NAN, f64::INFINITY] {
        astar = astar.weight(bad);
        assert_eq!(kind(astar.find(goal)), Some(ErrorKind::InvalidInput));
    }
}

#[test]
fn all_paths_count_a_goal_once_though_it_is_reached_again_more_cheaply() {
    let roads = from_weighted_fn('s', |town| match town {
        's' => vec![('g', 10), ('a', 1)],
        'a' => vec![('g', 1)],
        _ => vec![],
    });
    let mut astar = AStar::new(&roads, |&town| if town == 'a' { 9 } else { 0 });
    let all = astar.all_paths(|&town| town == 'g').unwrap().unwrap();
    assert_eq!((all.cost(), all.count(), all.iter().count()), (2, Some(1), 1));
    assert_eq!(astar.stats().expansions, 4);
}

#[test]
fn all_paths_are_the_cheapest_whatever_the_weight() {
    let net = Net::parse("a>g:10 b>g:15 b>x:16").from(['a', 'b'].map(u32::from));
    let (estimate, goal) =
        (|&n: &u32| if n == 'a'.into() { 10 } else { 0 }, |&n: &u32| n == 'g'.into());
    let astar = || AStar::new(&net, estimate).weight(2.0);
    for all in [astar().all_paths(goal), astar().dense().all_paths(goal)] {
        assert_eq!(all.unwrap().map(|all| (all.cost(), all.count())), Some((10, Some(1))));
    }
}

/// With no goal, any estimate is admissible.
#[test]
fn a_hopeless_estimate_expands_each_state_once() {
    fn check<C: Cost + Debug>(step: C, hopeless: C) {
        let (estimate, goal) = (|_: &u32| hopeless, |_: &u32| false);
        let grid = from_weighted_fn(0, |&at| grid_neighbours(200, at).map(|next| (next, step)));
        let grid = grid.ranked(40_000, |&at| at.into());
        let limits = Limits::new().expansions(40_000);
        let mut astar = AStar::new(&grid, estimate).limits(limits);
        assert_eq!(
            (astar.find(goal), astar.stats().expansions),
            (Ok(None), 40_000),
            "{hopeless:?}"
        );
        assert_eq!(astar.dense().find(goal), Ok(None), "{hopeless:?}");

        let tree = from_weighted_fn(1, |&n| (2 * n..1024.min(2 * n + 2)).map(|next| (next, step)));
        let mut ida = IdaStar::new(&tree, estimate);
        assert_eq!((ida.find(goal), ida.stats().expansions), (Ok(None), 1023), "{hopeless:?}");
    }
    check(1, u32::MAX);
    check(1.0, f32::MAX);
    check(1.0, 1e30_f32);
}

#[test]
fn an_infinite_estimate_drops_its_state() {
    let dead_end = |&at: &char| if at == 'a' { f64::INFINITY } else { 0.0 };
    // To expand `a` would be an error.
    assert_all(parse_edges("s>a:1 a>b:NaN s>g:5"), dead_end, Ok(Some(5.0)));
    assert_all(parse_edges("s>a:1 a>b:NaN"), dead_end, Ok(None));
    assert_all(parse_edges("s>a:NaN"), |_| f64::INFINITY, Ok(None));
    assert_eq!(
        guided(parse_edges("s>a:1 a>b:NaN s>g:5"), &dead_end, Some(f64::INFINITY)),
        [Ok(Some(5.0)); 3]
    );
}
