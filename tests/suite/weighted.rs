//! Costs of every type, and the ways in which they go wrong.

use std::fmt::Debug;
use std::str::FromStr;

use state_space_search::{
    AStar, Cost, Dijkstra, ErrorKind, IdaStar, Limits, Result, Weighted, from_fn, from_weighted_fn,
};

use crate::kind;
use crate::net::parse_edges;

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
        [|_| f64::NAN, |_| -1.0, |_| f64::INFINITY, |&it| if it == 'g' { -1.0 } else { 0.0 }];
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
