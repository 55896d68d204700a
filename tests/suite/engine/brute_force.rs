//! Every engine against brute force, on random graphs with free moves, parallel moves, loops and
//! unreachable goals.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use fastrand::Rng;
use proptest::strategy::BoxedStrategy;
use state_space_search::{
    AStar, AllPaths, Bfs, BidirectionalBfs, Dijkstra, ErrorKind, IdaStar, Properties, TwoBitBfs,
    Verdict,
};

use crate::support::engines::{self, Ask, Best, each_of};
use crate::support::graph_space::{Edge, Net};
use crate::support::random::{CHEAP, Case, Shape, for_all, graphs, with_whole_set};
use crate::support::{assert_replays, kind};

fn cases(most_states: u32, edges: usize) -> BoxedStrategy<Case> {
    graphs(1..=most_states, edges, &[Shape::Any, Shape::Undirected], &[CHEAP])
}

/// Every path of the least cost that visits no state twice, as its start and its edges.
fn best_paths(case: &Case) -> BTreeSet<(u32, Vec<u32>)> {
    let mut found = BTreeSet::new();
    let mut pending: Vec<_> = case.starts.iter().map(|&start| (vec![start], vec![], 0)).collect();
    while let Some((states, names, so_far)) = pending.pop() {
        let at = states[states.len() - 1];
        if case.goals.contains(&at) && Some(so_far) == case.best() {
            found.insert((states[0], names.clone()));
        }
        for (name, &(_, to, cost)) in
            (0..).zip(&case.edges).filter(|(_, edge)| edge.0 == at && !states.contains(&edge.1))
        {
            pending.push((
                [&states[..], &[to]].concat(),
                [&names[..], &[name]].concat(),
                so_far + cost,
            ));
        }
    }
    found
}

/// The states on a cheapest walk, and whether a free cycle passes through one.
fn best_states(case: &Case) -> (BTreeSet<u32>, bool) {
    let (costs, remaining) = (case.costs(), case.remaining());
    let is_on = |&n: &u32| {
        costs[n as usize]
            .zip(remaining[n as usize])
            .is_some_and(|(a, b)| Some(a + b) == case.best())
    };
    let states: BTreeSet<u32> = (0..case.size).filter(is_on).collect();
    let closes_cycle = |&(a, b, cost): &(u32, u32, u32)| {
        cost == 0 && states.contains(&a) && case.costs_from(&[b])[a as usize] == Some(0)
    };
    let endless = case.edges.iter().any(closes_cycle);
    (states, endless)
}

/// Asserts that `all` holds the best paths, and no others.
pub fn check_all<C: Copy + TryInto<u32, Error: std::fmt::Debug>>(
    case: &Case,
    net: &Net,
    all: Option<AllPaths<u32, Edge, C>>,
) {
    assert_eq!(all.as_ref().map(|all| all.cost().try_into().unwrap()), case.best());
    let Some(all) = all else { return };
    let names = |path: state_space_search::Path<u32, Edge, C>| {
        assert_replays(net, &path);
        (*path.start(), path.actions().iter().map(|edge| edge.name).collect())
    };
    let mut listed: Vec<_> = all.iter().map(names).collect();
    listed.sort();
    assert!(listed.iter().eq(&best_paths(case)), "{listed:?}");
    let (states, endless) = best_states(case);
    assert_eq!(all.count(), (!endless).then_some(listed.len() as u128));
    assert_eq!(
        (all.states().len(), all.states().iter().copied().collect()),
        (states.len(), states)
    );
}

fn check_engines(engines: &[engines::Engine], case: &Case, deepening: bool) {
    let (net, costs, moves) = (case.net(), case.costs(), case.unweighted().costs());
    let ask = Ask { bound: case.bound, ..Ask::new(&net, case.target) };
    each_of(engines, &ask, |engine| {
        let all = if engine.best == Best::Cost { &costs } else { &moves };
        let within: Vec<_> = all
            .iter()
            .map(|cost| cost.filter(|&cost| cost <= case.bound.unwrap_or(cost)))
            .collect();
        if let Some(find) = engine.find.as_ref().filter(|_| deepening || engine.remembers) {
            match (find(&ask), within[ask.goal as usize]) {
                (Ok(Some(found)), Some(best)) => {
                    assert!(found.cost == best || engine.best == Best::Any)
                }
                (Ok(None), None) => assert!(engine.exact),
                (Err(error), None) => {
                    assert!(error.kind() == ErrorKind::Inconclusive && !engine.exact, "{error}")
                }
                (found, best) => {
                    panic!("{:?} is not {best:?}", found.map(|found| found.map(|it| it.states)))
                }
            }
        }
        if let Some(census) = &engine.census {
            let counts =
                (0..).map(|depth| within.iter().filter(|&&it| it == Some(depth)).count() as u64);
            let census = census(&ask).unwrap();
            assert_eq!(census.layers(), counts.take_while(|&count| count > 0).collect::<Vec<_>>());
            assert_eq!((census.is_truncated(), census.is_exact()), (within != *all, engine.exact));
            let stats = ask.last_report();
            assert_eq!((stats.states, stats.depth + 1), (census.total(), census.layers().len()));
        }
        for reachable in &engine.reachable {
            if !engine.exact {
                assert_eq!(kind(reachable(&ask)), Some(ErrorKind::Inconclusive));
                continue;
            }
            let mut states = reachable(&ask).unwrap();
            assert!(
                engine.best != Best::Moves
                    || states.is_sorted_by_key(|&state| moves[state as usize])
            );
            states.sort_unstable();
            assert!(
                states
                    .into_iter()
                    .eq((0..case.size).filter(|&state| within[state as usize].is_some()))
            );
        }
    });
}

#[test]
fn small_graphs() {
    let engines = engines::all();
    for_all(200, cases(8, 16), &|case| check_engines(&engines, &case, true));
}

#[test]
fn larger_graphs() {
    let engines = engines::all();
    for_all(40, cases(150, 500), &|case| check_engines(&engines, &case, false));
}

#[test]
fn any_admissible_heuristic_gives_the_cheapest_path() {
    for_all(1000, cases(9, 22), &|case| {
        let (net, estimate) = (case.net(), &case.estimate(0));
        let goal = |state: &u32| case.goals.contains(state);
        let paths = [
            AStar::new(&net, estimate).find(goal),
            AStar::new(&net, estimate).dense().find(goal),
            IdaStar::new(&net, estimate).find(goal),
        ];
        for path in paths.map(Result::unwrap) {
            path.iter().for_each(|path| assert_replays(&net, path));
            assert_eq!(path.map(|path| path.cost()), case.best());
        }
        check_all(&case, &net, AStar::new(&net, estimate).all_paths(goal).unwrap());
    });
}

#[test]
fn all_paths_are_the_best_ones() {
    for_all(1000, cases(7, 16), &|case| {
        let (net, goal) = (case.net(), |state: &u32| case.goals.contains(state));
        check_all(&case, &net, Dijkstra::new(&net).all_paths(goal).unwrap());
        let all = with_whole_set!(case, Bfs::new(&net), |bfs| bfs.all_paths(goal));
        check_all(&case.unweighted(), &net, all.unwrap());
    });
}

#[test]
fn distances_have_paths_that_match() {
    for_all(300, cases(30, 80), &|case| {
        let (net, costs, moves) = (case.net(), case.costs(), case.unweighted().costs());
        let (cheapest, shortest) =
            (Dijkstra::new(&net).distances().unwrap(), Bfs::new(&net).distances().unwrap());
        let table = net.undirected.then(|| TwoBitBfs::new(&net).table().unwrap());
        for (state, (cost, moves)) in (0..).zip(costs.iter().zip(moves)) {
            let moves = moves.map(|moves| moves as usize);
            assert_eq!((cheapest.get(&state), shortest.get(&state)), (*cost, moves));
            let path = cheapest.path_to(&state).inspect(|path| assert_replays(&net, path));
            assert_eq!(path.map(|path| path.actions().iter().map(|edge| edge.cost).sum()), *cost);
            assert_eq!(
                shortest
                    .path_to(&state)
                    .inspect(|path| assert_replays(&net, path))
                    .map(|it| it.len()),
                moves
            );
            if let Some(table) = &table {
                assert_eq!(table.distance(&net, &state), Ok(moves));
                let path = table
                    .path_from(&net, &state)
                    .unwrap()
                    .inspect(|path| assert_replays(&net, path));
                assert!(path.is_none_or(|path| case.starts.contains(path.end())));
            }
        }
        let visits: Vec<_> = Dijkstra::new(&net).into_iter().map(Result::unwrap).collect();
        assert!(visits.is_sorted_by_key(|visit| visit.cost));
        for visit in visits {
            assert_eq!(Some(visit.cost), costs[visit.state as usize]);
            assert_eq!(visit.depth, cheapest.path_to(&visit.state).unwrap().len());
        }
    });
}

#[test]
fn a_graph_has_every_move_between_its_states() {
    for_all(200, cases(12, 30), &|case| {
        let net = case.net();
        let depth = case.bound.unwrap_or(99) as usize;
        let graph =
            with_whole_set!(case, Bfs::new(&net).max_depth(depth), |bfs| bfs.graph().unwrap());
        let states = graph.states();
        let found = graph.edges().iter().map(|&(a, b, edge)| (edge.name, states[a], states[b]));
        let mut found: Vec<_> = found.collect();
        found.sort_unstable();
        let expected = (0..).zip(&case.edges).map(|(name, &(a, b, _))| (name, a, b));
        assert!(expected.filter(|(_, a, b)| states.contains(a) && states.contains(b)).eq(found));
        assert_eq!(graph.starts().iter().collect::<BTreeSet<_>>(), case.starts.iter().collect());
    });
}

#[test]
fn a_weighted_path_is_within_its_factor_and_improving_closes_in_on_the_cheapest() {
    for_all(2000, cases(20, 70), &|case| {
        let (net, estimate, weight) = (case.net(), case.estimate(2), case.options.weight);
        let (goal, max) =
            (|state: &u32| case.goals.contains(state), case.bound.unwrap_or(u32::MAX));
        let best = case.best().filter(|&best| best <= max);
        let mut astar = AStar::new(&net, estimate).weight(weight).max_cost(max);
        let cost = astar.find(goal).unwrap().map(|path| path.cost());
        assert_eq!(cost.is_some(), best.is_some());
        assert!(
            cost.zip(best)
                .is_none_or(|(cost, best)| cost <= max.min((weight * f64::from(best)) as u32))
        );

        let (mut paths, mut last) = (astar.improving(goal), None);
        while let Some(path) = paths.next().map(Result::unwrap) {
            assert_replays(&net, &path);
            assert_eq!(path.cost(), path.actions().iter().map(|edge| edge.cost).sum());
            assert!(Some(paths.lower_bound()) <= best);
            assert!(last.replace(path.cost()).is_none_or(|last| path.cost() < last));
        }
        assert_eq!(last, best);
    });
}

/// Large enough for batches, with few enough costs that they are full.
#[test]
fn large_graphs_have_the_costs_that_a_binary_heap_finds() {
    let (engines, size) = (engines::all(), 120_000);
    let edges = |rng: &mut Rng| {
        Vec::from_iter((0..4 * size).map(|n| (n / 4, rng.u32(..size), rng.u32(..4))))
    };
    let edges = edges(&mut Rng::with_seed(1));
    let (mut costs, mut heap) = (vec![None; size as usize], BinaryHeap::from([Reverse((0, 0))]));
    while let Some(Reverse((cost, at))) = heap.pop() {
        if costs[at as usize].is_none() {
            costs[at as usize] = Some(cost);
            let moves = &edges[4 * at as usize..][..4];
            heap.extend(moves.iter().map(|&(_, to, step)| Reverse((cost + step, to))));
        }
    }
    let (net, farthest) =
        (Net::of_edges(size, &edges), (0..size).max_by_key(|&n| costs[n as usize]).unwrap());
    let ask = Ask::new(&net, farthest);
    each_of(&engines, &ask, |engine| {
        if let Some(find) =
            engine.find.as_ref().filter(|_| engine.best == Best::Cost && engine.remembers)
        {
            assert_eq!(find(&ask).unwrap().map(|found| found.cost), costs[farthest as usize]);
        }
    });
    let distances = Dijkstra::new(&net).distances().unwrap();
    assert!((0..size).all(|state| distances.get(&state) == costs[state as usize]));

    // An estimate that is admissible but far from consistent, so that batches reopen nodes.
    let left =
        Dijkstra::new(net.reversed.as_deref().unwrap()).starts([farthest]).distances().unwrap();
    let estimate = |&n: &u32| left.get(&n).filter(|_| n % 16 == 0).unwrap_or(0);
    let mut astar = AStar::new(&net, estimate);
    let path = astar.find(|&n| n == farthest).unwrap().unwrap();
    assert_replays(&net, &path);
    assert!(Some(path.cost()) == costs[farthest as usize] && astar.stats().states > 70_000);
}

#[test]
fn verdicts_and_traces_match_the_graph() {
    for_all(300, cases(12, 20), &|case| {
        let (net, moves) = (case.net(), case.unweighted().costs());
        let depth = case.bound.unwrap_or(99);
        let nearest = |test: &dyn Fn(u32) -> bool| {
            (0..case.size)
                .filter(|&n| test(n))
                .flat_map(|n| moves[n as usize])
                .min()
                .filter(|&it| it <= depth)
        };
        let is_stuck = |n: u32| !n.is_multiple_of(3) && case.edges.iter().all(|edge| edge.0 != n);
        let is_goal = |n: u32| case.goals.contains(&n);
        let claims: [(_, &dyn Fn(u32) -> bool, _); 3] = [
            ("safe", &is_goal, Verdict::Fails),
            ("last", &|n| n == case.size - 1, Verdict::Holds),
            ("no deadlock", &is_stuck, Verdict::Fails),
        ];
        for (_, set) in crate::support::sets::SETS {
            let properties = Properties::new()
                .always("safe", |&n| !is_goal(n))
                .sometimes("last", |&n| n == case.size - 1)
                .no_deadlock(|n| n.is_multiple_of(3));
            let saw_all = set(&net).is_exact() && moves.iter().flatten().all(|&it| it <= depth);
            let mut bfs = Bfs::new(&net).visited(set(&net)).max_depth(depth as usize);
            let report = bfs.verify(properties).unwrap();
            let verdicts = claims.map(|(name, is_witness, if_found)| {
                let trace = report.trace(name).inspect(|path| assert_replays(&net, path));
                assert!(trace.is_none_or(|path| is_witness(*path.end())));
                assert_eq!(trace.map(|path| path.len() as u32), nearest(is_witness), "{name}");
                let if_not =
                    if if_found == Verdict::Holds { Verdict::Fails } else { Verdict::Holds };
                let expected =
                    trace.map_or(if saw_all { if_not } else { Verdict::Unknown }, |_| if_found);
                assert_eq!(report.verdict(name), Some(expected), "{name}");
                expected
            });
            assert_eq!(report.holds(), verdicts == [Verdict::Holds; 3]);
        }
    });
}

#[test]
fn both_ends_find_the_fewest_moves_with_each_set() {
    for_all(1000, cases(12, 30), &|case| {
        let (net, depth) = (case.net(), case.bound.unwrap_or(99));
        let mut engine = BidirectionalBfs::directed(&net, net.reversed.as_deref().unwrap())
            .max_depth(depth as usize);
        let path = with_whole_set!(case, engine, |engine| engine.find(&case.target).unwrap());
        if let Some(path) = &path {
            assert_replays(&net, path);
            assert!(case.starts.contains(path.start()) && *path.end() == case.target);
        }
        let fewest = case.unweighted().costs()[case.target as usize];
        assert_eq!(path.map(|path| path.len() as u32), fewest.filter(|&moves| moves <= depth));
    });
}

#[test]
fn a_two_bit_table_knows_only_the_states_within_max_depth() {
    for_all(500, graphs(1..=30, 90, &[Shape::Undirected], &[CHEAP]), &|case| {
        let (net, depth) = (case.net(), case.bound.unwrap_or(99));
        let table = TwoBitBfs::new(&net).max_depth(depth as usize).table().unwrap();
        for (state, moves) in (0..).zip(case.unweighted().costs()) {
            let moves = moves.filter(|&moves| moves <= depth).map(|moves| moves as usize);
            assert_eq!(table.distance(&net, &state), Ok(moves), "from {state}");
        }
    });
}

/// Layers are wide enough for scans, threads and spills to disk.
#[test]
fn max_depth_cuts_off_wide_layers() {
    let (engines, cube) = (engines::all(), Net::cube(14));
    let layers = [1, 14, 91, 364, 1001, 2002, 3003, 3432, 3003, 2002, 1001, 364, 91, 14, 1];
    for depth in [0, 6, 13, 14] {
        let ask = Ask::new(&cube, engines::NOWHERE).within(depth);
        each_of(&engines, &ask, |engine| {
            if let Some(census) = engine.census.as_ref().filter(|_| engine.exact) {
                let census = census(&ask).unwrap();
                assert_eq!(
                    (census.layers(), census.is_truncated()),
                    (&layers[..=depth as usize], depth < 14)
                );
            }
        });
    }
}
