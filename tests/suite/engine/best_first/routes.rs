//! The k cheapest paths, search from both ends, and landmarks.

use std::cell::Cell;
use std::time::Duration;

use proptest::strategy::BoxedStrategy;
use state_space_search::ErrorKind::*;
use state_space_search::{
    AStar, BidirectionalDijkstra, CancelToken, Cost, Dijkstra, ErrorKind, Limits, Rank, Result,
    ScalarCost, StateSpace, Stats, Weighted, check, from_weighted_fn, try_from_fn,
};

use crate::support::graph_space::{Edge, Net, grid_neighbours};
use crate::support::random::{Case, Costs, Shape, for_all, graphs, with_whole_set};
use crate::support::{assert_replays, kind};

/// In one of three, costs are so large that many sums overflow.
fn cases() -> BoxedStrategy<Case> {
    let costs = [1, 1, u32::MAX / 9].map(|unit| Costs { unit, dearest: 5, bounds: 9 });
    graphs(5..=8, 22, &[Shape::Any, Shape::Any, Shape::Undirected], &costs)
}

/// The true cost, the start and the names of the moves of each loop-free path to its first goal.
fn every_path(case: &Case, starts: &[u32], goals: &[u32]) -> Vec<(u64, u32, Vec<u32>)> {
    let mut found = Vec::new();
    let starts = (0..case.size).filter(|start| starts.contains(start));
    let mut stack: Vec<_> = starts.map(|start| (0, vec![start], vec![])).collect();
    while let Some((cost, states, names)) = stack.pop() {
        let end = states[states.len() - 1];
        if goals.contains(&end) {
            found.push((cost, states[0], names));
            continue;
        }
        for (name, &(from, to, step)) in (0..).zip(&case.edges) {
            if from == end && !states.contains(&to) {
                let (states, names) = ([&states[..], &[to]], [&names[..], &[name]]);
                stack.push((cost + u64::from(step), states.concat(), names.concat()));
            }
        }
    }
    found.sort();
    found
}

fn allows(case: &Case, cost: u64) -> bool {
    cost <= case.bound.unwrap_or(u32::MAX).into()
}

fn may_overflow(case: &Case) -> bool {
    case.bound.is_none() && case.edges.iter().any(|edge| edge.2 > 5)
}

fn dijkstra<'s>(case: &Case, net: &'s Net) -> Dijkstra<'s, Net> {
    case.bound.into_iter().fold(Dijkstra::new(net), Dijkstra::max_cost)
}

/// A [`Net`] whose costs are worked out from those of its moves.
struct Repriced<'n, C>(&'n Net, fn(u32) -> C);

impl<C> StateSpace for Repriced<'_, C> {
    type State = u32;
    type Action = Edge;

    fn starts(&self) -> impl IntoIterator<Item = u32> {
        self.0.starts()
    }

    fn successors(&self, state: &u32, emit: impl FnMut(Edge, u32)) {
        self.0.successors(state, emit);
    }
}

impl<C: Cost> Weighted for Repriced<'_, C> {
    type Cost = C;

    fn cost(&self, _: &u32, edge: &Edge, _: &u32) -> C {
        self.1(edge.cost)
    }
}

impl<C> Rank for Repriced<'_, C> {
    fn rank_count(&self) -> u64 {
        self.0.rank_count()
    }

    fn rank(&self, state: &u32) -> u64 {
        self.0.rank(state)
    }
}

fn reverse(net: &Net) -> &Net {
    net.reversed.as_deref().unwrap_or(net)
}

fn path_costs(net: &Net, goal: u32, most: usize) -> Result<Vec<u32>> {
    let mut search = Dijkstra::new(net);
    search.paths(|&state| state == goal).take(most).map(|path| Ok(path?.cost())).collect()
}

fn meet(net: &Net, reversed: &Net, target: char) -> Result<Option<u32>> {
    Ok(BidirectionalDijkstra::new(net, reversed).find(&target.into())?.map(|path| path.cost()))
}

#[test]
fn paths_come_cheapest_first_and_then_end() {
    for (text, goal, costs) in [
        ("a>b:5 a>c:6 b>c:7 b>d:8 c>d:9", 'd', &[13, 15, 21][..]),
        ("1-2 1-5 2-3 2-4 3-4 4-5", '2', &[1, 3, 4]),
        ("s>a s>b a>c b>c:5 c>d c>d:9", 'd', &[3, 7, 11, 15]),
        ("s-a", 's', &[0]),
        ("s-a", 'g', &[]),
    ] {
        assert_eq!(path_costs(&Net::parse(text), goal.into(), 9).unwrap(), costs, "{text}");
    }
}

#[test]
fn paths_are_those_that_brute_force_finds() {
    for_all(1500, cases(), &|case| {
        let (net, goal) = (case.net(), |state: &u32| case.goals.contains(state));
        let mut outcomes: Vec<_> = dijkstra(&case, &net).paths(goal).collect();
        let with_set =
            with_whole_set!(case, dijkstra(&case, &net), |it| Vec::from_iter(it.paths(goal)));
        assert_eq!(outcomes, with_set);
        let error = outcomes.pop_if(|last| last.is_err()).and_then(kind);
        let mut found = Vec::new();
        for path in outcomes.into_iter().map(Result::unwrap) {
            assert_replays(&net, &path);
            let names: Vec<_> = path.actions().iter().map(|edge| edge.name).collect();
            found.push((u64::from(path.cost()), *path.start(), names));
        }
        assert!(found.is_sorted_by_key(|path| path.0));
        found.sort();
        let (wanted, rest): (Vec<_>, Vec<_>) = (every_path(&case, &case.starts, &case.goals))
            .into_iter()
            .partition(|path| allows(&case, path.0));
        assert_eq!(found, wanted);
        match error {
            Some(error) => assert!(error == CostOverflow && may_overflow(&case)),
            None => assert!(rest.is_empty() || case.bound.is_some()),
        }
    });
}

#[test]
fn paths_through_states_with_many_moves_are_each_given_once() {
    let moves = proptest::collection::vec((0..2_u32, 0..4_u32, 0..6_u32), 60..160);
    for_all(30, proptest::strategy::Strategy::boxed(moves), &|edges| {
        let between = |from, to| edges.iter().filter(move |it| (it.0, it.1) == (from, to));
        let by_way_of_1 = between(0, 1).flat_map(|a| between(1, 2).map(move |b| a.2 + b.2));
        let mut expected: Vec<_> = between(0, 2).map(|it| it.2).chain(by_way_of_1).collect();
        expected.sort();

        let net = Net::of_edges(4, &edges);
        let paths: Vec<_> = Dijkstra::new(&net).paths(|&n| n == 2).map(Result::unwrap).collect();
        assert_eq!(Vec::from_iter(paths.iter().map(|path| path.cost())), expected);
        let names =
            paths.iter().map(|path| Vec::from_iter(path.actions().iter().map(|it| it.name)));
        assert_eq!(std::collections::BTreeSet::from_iter(names).len(), paths.len());
    });
}

/// Sums of tenths that are equal on paper differ in their last bits.
#[test]
fn paths_with_float_costs_come_in_the_order_of_their_rounded_sums() {
    let price = |n: u32| (n % 7) as f32 / 10.0;
    let costs = |net: &Net, goals: &[u32], most| {
        let space = Repriced(net, price);
        let mut search = Dijkstra::new(&space);
        Vec::from_iter(search.paths(|n| goals.contains(n)).take(most).map(|it| it.unwrap().cost()))
    };
    let check = |case: Case| {
        let sum =
            |names: &[u32]| names.iter().fold(0.0, |sum, &n| sum + price(case.edges[n as usize].2));
        let mut expected = Vec::from_iter(
            every_path(&case, &case.starts, &case.goals).iter().map(|it| sum(&it.2)),
        );
        expected.sort_by(f32::total_cmp);
        assert_eq!(costs(&case.net(), &case.goals, usize::MAX), expected);
    };
    for_all(1500, cases(), &check);

    let moves = |at| grid_neighbours(12, at).map(move |next| (at, next, 1 + (at * 7 + next) % 3));
    let grid = Net::of_edges(144, &Vec::from_iter((0..144).flat_map(moves)));
    let found = costs(&grid, &[143], 500);
    assert!(found.len() == 500 && found.is_sorted(), "{found:?}");
}

#[test]
fn a_hopeless_search_of_an_endless_space_hides_no_path() {
    // The goal is 0. From 1 it is one move away, or a thousand; from 2 and up there is no way back.
    let net = Net::new(u32::MAX, |n| match n {
        1 => vec![0, 2],
        2 => vec![3, 2000],
        1001 => vec![0],
        _ => vec![n + 1],
    });
    assert_eq!(path_costs(&net.from([1]), 0, 2).unwrap(), [1, 1001]);

    // An endless run of free moves costs as much as the second path.
    let plateau = from_weighted_fn(1_u32, |&n| match n {
        1 => vec![(2, 1), (3, 0)],
        2 => vec![(0, 0)],
        3 => vec![(0, 0), (4, 1)],
        _ => vec![(n + 1, 0)],
    });
    let mut search = Dijkstra::new(&plateau).limits(Limits::new().states(5000));
    let costs = search.paths(|&n| n == 0).map(|it| it.map(|it| it.cost()).map_err(|it| it.kind()));
    assert_eq!(costs.collect::<Vec<_>>(), [Ok(0), Ok(1), Err(StateLimit)]);
}

#[test]
fn paths_expand_each_state_once_and_keep_no_copies_of_prefixes() {
    let grid = Net::grid(30);
    let mut search = Dijkstra::new(&grid).limits(Limits::new().memory_bytes(2 << 20));
    assert_eq!(search.paths(|&n| n == 899).take(200).filter(|path| path.is_ok()).count(), 200);
    assert_eq!(search.stats().expansions, 899);
}

#[test]
fn the_first_meeting_need_not_be_the_best() {
    let net = Net::parse("s-v:6 v-t:6 s-t:10");
    assert_eq!(meet(&net, &net, 't').unwrap(), Some(10));
    let path = BidirectionalDijkstra::new(&net, &net).find(&'s'.into()).unwrap().unwrap();
    assert_eq!((path.states(), path.cost()), (&['s'.into()][..], 0));
}

#[test]
fn both_ends_find_what_brute_force_does() {
    for_all(3000, cases(), &|case| {
        let (net, target) = (case.net(), case.target);
        let search = BidirectionalDijkstra::new(&net, reverse(&net));
        let mut search = case.bound.into_iter().fold(search, |it, max| it.max_cost(max));
        let outcome = with_whole_set!(case, search, |search| search.find(&target));
        let least = every_path(&case, &case.starts, &[target]).first().map(|path| path.0);
        match outcome {
            Ok(Some(path)) => {
                assert_replays(&net, &path);
                assert!(case.starts.contains(path.start()) && *path.end() == target);
                assert_eq!(path.actions().iter().map(|it| it.cost).sum::<u32>(), path.cost());
                assert_eq!(Some(path.cost().into()), least.filter(|&cost| allows(&case, cost)));
            }
            Ok(None) => {
                assert!(least.is_none_or(|cost| case.bound.is_some() && !allows(&case, cost)));
            }
            Err(error) => {
                assert!(error.kind() == CostOverflow && may_overflow(&case));
                assert!(least.is_none_or(|cost| !allows(&case, cost)));
            }
        }
    });
}

#[test]
fn both_ends_answer_whenever_dijkstra_does_with_costs_in_two_parts() {
    for_all(3000, cases(), &|case| {
        let (net, target) = (case.net(), case.target);
        let price = |n: u32| ((n % 3) as u8, (n % 7 * 40) as u8);
        let (space, reversed) = (Repriced(&net, price), Repriced(reverse(&net), price));
        if let Ok(plain) = Dijkstra::new(&space).find(|&n| n == target) {
            let path = BidirectionalDijkstra::new(&space, &reversed).find(&target).unwrap();
            assert_eq!(path.map(|it| it.cost()), plain.map(|it| it.cost()));
        }
    });
}

#[test]
fn rounding_from_the_other_end_does_not_move_max_cost() {
    for_all(1500, cases(), &|case| {
        let (net, target) = (case.net(), case.target);
        let price = |n: u32| (n % 7) as f32 / 10.0;
        let (space, reversed) = (Repriced(&net, price), Repriced(reverse(&net), price));
        let Some(plain) = Dijkstra::new(&space).find(|&n| n == target).unwrap() else { return };
        let within = |max| {
            let mut search = BidirectionalDijkstra::new(&space, &reversed).max_cost(max);
            search.find(&target).unwrap().map(|path| path.cost())
        };
        assert_eq!(within(plain.cost()), Some(plain.cost()));
        assert!(plain.cost() == 0.0 || within(plain.cost().next_down()).is_none());
    });
}

#[test]
fn spaces_that_disagree_break_the_contract() {
    for (space, reversed) in [
        ("s>t:1", "t>s:5"),
        ("s>t:5", "t>s:1"),
        ("s>a a>b b>t:2", "t>b:3 b>a a>s"),
        ("s>a s>b", "t>a a>s"),
    ] {
        let outcome = meet(&Net::parse(space), &Net::parse(reversed), 't');
        assert_eq!(kind(outcome), Some(BrokenContract), "{space}");
    }
}

#[test]
fn an_endless_side_does_not_starve_the_other() {
    let (endless, short) = (Net::new(u32::MAX, |n| [n + 1]).from([200]), Net::parse("s>a a>b"));
    assert_eq!(meet(&endless, &short, 's').unwrap(), None);
    assert_eq!(meet(&short, &endless, 't').unwrap(), None);
}

#[test]
fn landmarks_never_overestimate_and_are_exact_when_every_state_is_one() {
    for_all(600, cases(), &|case| {
        let (net, goal) = (case.net(), case.target);
        let is_covered = |state| !every_path(&case, &case.starts, &[state]).is_empty();
        for count in [0, 1, 2, 5, usize::MAX] {
            let landmarks = dijkstra(&case, &net).landmarks(count).unwrap();
            let estimate = landmarks.towards(&net, &goal);
            for state in 0..case.size {
                let Some(&(cost, ..)) = every_path(&case, &[state], &[goal]).first() else {
                    continue;
                };
                assert!(u64::from(estimate(&state)) <= cost, "{count} landmarks, from {state}");
                if count == usize::MAX && is_covered(state) && allows(&case, cost) {
                    assert_eq!(u64::from(estimate(&state)), cost, "from {state}");
                }
            }
            assert_eq!([estimate(&case.size), landmarks.towards(&net, &u32::MAX)(&goal)], [0, 0]);
            check::consistent(&net, estimate, |&n| n == goal, 100).unwrap();
        }
    });
}

#[test]
fn landmarks_never_overestimate_with_floats() {
    for_all(600, cases(), &|case| {
        let net = case.net();
        let space = Repriced(&net, |n| [0.0, 0.1, 0.7, 3e-5, 1e7, f32::MAX / 2.5][n as usize % 6]);
        let (landmarks, goal) = (Dijkstra::new(&space).landmarks(3).unwrap(), case.target);
        let estimate = landmarks.towards(&space, &goal);
        for state in 0..case.size {
            if let Ok(Some(path)) = Dijkstra::new(&space).starts([state]).find(|&n| n == goal) {
                assert!(estimate(&state) <= path.cost(), "from {state}");
            }
        }
    });

    // Long sums drift, and the small costs that follow a large one vanish.
    let edges: Vec<_> = (0..20_000).map(|n| (n, n + 1, u32::from(n % 9999 == 0))).collect();
    let chain = Net::of_edges(20_001, &edges);
    for price in [|_| 0.1, |n| if n == 1 { 3e7 } else { 0.9 }] as [fn(u32) -> f32; 2] {
        let space = Repriced(&chain, price);
        let landmarks = Dijkstra::new(&space).landmarks(2).unwrap();
        for goal in [3, 9999, 10_000, 20_000] {
            let estimate = landmarks.towards(&space, &goal);
            check::admissible(&space, &estimate, |&n| n == goal, 30_000).unwrap();
            assert!(estimate(&0) > 0.99 * price(1));
        }
    }
}

#[test]
fn each_region_has_landmarks_of_its_own() {
    let net = Net::parse("a-b:2 b-c:3 x-y:4 y-z:5").from("aqxrb".chars().map(u32::from));
    let landmarks = Dijkstra::new(&net).landmarks(1).unwrap();
    let estimate = |from: char, to: char| landmarks.towards(&net, &to.into())(&from.into());
    assert_eq!([estimate('a', 'c'), estimate('c', 'a'), estimate('z', 'x')], [5, 5, 9]);
}

#[test]
fn landmarks_lead_straight_across_a_grid() {
    let grid = Net::grid(40);
    let landmarks = Dijkstra::new(&grid).landmarks(4).unwrap();
    let mut search = AStar::new(&grid, landmarks.towards(&grid, &1230)).starts([45]);
    assert_eq!(search.find(|&n| n == 1230).unwrap().unwrap().cost(), 54);
    assert_eq!(search.stats().expansions, 54);
}

#[test]
fn wrong_ranks_break_the_contract() {
    assert_eq!(kind(Dijkstra::new(&Net::new(5, |n| [n + 1])).landmarks(1)), Some(BrokenContract));
    let shared = from_weighted_fn(0_u32, |&n| [((n + 1) % 10, 1)]).ranked(5, |&n| (n % 5).into());
    assert_eq!(kind(Dijkstra::new(&shared).landmarks(1)), Some(BrokenContract));
}

/// Asks all three questions of a space that is its own reverse, and counts the calls of `on_progress`.
fn ask_each<S>(space: &S, goal: u32, limits: &Limits) -> [(Option<ErrorKind>, u32); 3]
where
    S: Rank<State = u32> + Weighted<Cost: ScalarCost>,
{
    let calls = Cell::new(0);
    let progress = |_: &Stats| calls.set(calls.get() + 1);
    let mut search = Dijkstra::new(space).limits(limits.clone()).on_progress(progress);
    let mut both_ends =
        BidirectionalDijkstra::new(space, space).limits(limits.clone()).on_progress(progress);
    let paths: Vec<_> = search.paths(|&n| n == goal).take(3).collect();
    assert!(paths.iter().rev().skip(1).all(Result::is_ok), "an error must be the last item");
    [
        (paths.into_iter().find_map(kind), calls.take()),
        (kind(both_ends.find(&goal)), calls.take()),
        (kind(search.landmarks(2)), calls.take()),
    ]
}

#[test]
fn limits_end_each_question() {
    let (grid, token) = (Net::grid(100), CancelToken::new());
    token.cancel();
    for (limits, error) in [
        (Limits::new().states(500), StateLimit),
        (Limits::new().expansions(500), ExpansionLimit),
        (Limits::new().memory_bytes(50_000), MemoryLimit),
        (Limits::new().time(Duration::ZERO), TimeLimit),
        (Limits::new().cancel_on(token), Cancelled),
    ] {
        for (outcome, calls) in ask_each(&grid, 9999, &limits) {
            assert!(outcome == Some(error) && calls > 0, "{error:?}: {outcome:?}");
        }
    }
    let vast = Net::new(u32::MAX, |_| None);
    let outcome = Dijkstra::new(&vast).limits(Limits::new().memory_bytes(1 << 20)).landmarks(1);
    assert_eq!(kind(outcome), Some(MemoryLimit));
}

#[test]
fn a_cancel_is_heard_after_the_last_expansion() {
    let token = CancelToken::new();
    let inside = token.clone();
    let net = Net::new(2, move |n| {
        if n == 1 {
            inside.cancel();
        }
        [1 - n]
    });
    let mut search = Dijkstra::new(&net).limits(Limits::new().cancel_on(token));
    assert_eq!((kind(search.landmarks(1)), search.stats().expansions), (Some(Cancelled), 2));

    let (net, token) = (Net::parse("s>g s>g"), CancelToken::new());
    let mut search = Dijkstra::new(&net).limits(Limits::new().cancel_on(token.clone()));
    let outcomes = search.paths(|&n| n == 'g'.into()).inspect(|_| token.cancel()).map(kind);
    assert_eq!(outcomes.collect::<Vec<_>>(), [None, Some(Cancelled)]);
}

#[test]
fn a_failing_space_ends_each_question() {
    let chain = try_from_fn(0_u32, |&n| match n {
        5 => Err("no such room"),
        _ => Ok([n.saturating_sub(1), 10.min(n + 1)]),
    });
    let outcomes = ask_each(&chain.within(0..=10), 10, &Limits::new());
    assert_eq!(outcomes.map(|it| it.0), [Some(Space); 3]);
}

#[test]
fn invalid_costs_are_refused() {
    let net = Net::parse("s-g");
    let (space, goal) = (Repriced(&net, |_| f32::NAN), 'g'.into());
    let mut search = Dijkstra::new(&space);
    assert_eq!(search.paths(|&n| n == goal).find_map(kind), Some(InvalidCost));
    assert_eq!(kind(search.landmarks(1)), Some(InvalidCost));
    assert_eq!(kind(BidirectionalDijkstra::new(&space, &space).find(&goal)), Some(InvalidCost));
    assert_eq!(kind(search.max_cost(-1.0).landmarks(1)), Some(InvalidInput));
}

#[test]
fn a_deep_chain_needs_little_stack() {
    const LAST: u32 = 200_000;
    let test = || {
        let chain = Net::new(LAST + 1, |n| [n.saturating_sub(1), LAST.min(n + 1)]);
        assert_eq!(path_costs(&chain, LAST, 2).unwrap(), [LAST]);
        let path = BidirectionalDijkstra::new(&chain, &chain).find(&LAST).unwrap().unwrap();
        assert_eq!(path.cost(), LAST);
        let landmarks = Dijkstra::new(&chain).starts([0, 7]).landmarks(2).unwrap();
        assert_eq!(landmarks.towards(&chain, &LAST)(&0), LAST);
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(test).unwrap().join().unwrap();
}
