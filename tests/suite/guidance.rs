//! Cost tables, beam search and branch and bound, and the puzzle and examples that use them.

use std::cell::Cell;
use std::cmp::{Ordering, Reverse};
use std::time::Duration;

use fastrand::Rng;
use state_space_search::puzzles::SlidingTiles;
use state_space_search::visited::{BitSet, Bloom};
use state_space_search::{
    Beam, Bfs, BranchAndBound, CancelToken, CostTable, Dijkstra, ErrorKind, IdaStar, Limits, Path,
    Rank, Result, Stats, Unrank, check, from_fn, from_weighted_fn, try_from_fn,
};

use crate::net::{Edge, Net};
use crate::process::{assert_refused, output, run};
use crate::{assert_replays, kind, list, property};

type NetPath = Path<u32, Edge>;
type Rating<'a> = &'a dyn Fn(&u32) -> f64;

/// A graph with free moves, loops, parallel moves and several starts.
#[derive(Debug)]
struct Case {
    size: u32,
    edges: Vec<(u32, u32, u32)>,
    starts: Vec<u32>,
    /// A small number for each state, to serve as its index, its badness or its score.
    labels: Vec<u32>,
    max_cost: Option<u32>,
}

fn case(rng: &mut Rng) -> Case {
    let (size, dearest) = (rng.u32(1..25), [1, 3, 130, 400][rng.usize(..4)]);
    let cost = |rng: &mut Rng| if rng.u8(..4) == 0 { 0 } else { rng.u32(..=dearest) };
    Case {
        size,
        edges: list(rng, 0..60, |rng| (rng.u32(..size), rng.u32(..size), cost(rng))),
        starts: list(rng, 1..4, |rng| rng.u32(..size)),
        labels: (0..size).map(|_| rng.u32(..12)).collect(),
        max_cost: rng.bool().then(|| rng.u32(..3 * dearest)),
    }
}

impl Case {
    fn net(&self) -> Net {
        Net::of_edges(self.size, &self.edges).from(self.starts.clone())
    }

    /// Each state that can be reached and its least cost, by relaxing every edge again and again.
    fn reached(&self, starts: &[u32], weigh: fn(u32) -> u32) -> Vec<(u32, u32)> {
        let mut costs: Vec<_> = (0..self.size).map(|n| starts.contains(&n).then_some(0)).collect();
        for _ in 0..self.size {
            for &(a, b, cost) in &self.edges {
                let through = costs[a as usize].map(|so_far| so_far + weigh(cost));
                costs[b as usize] = costs[b as usize].into_iter().chain(through).min();
            }
        }
        (0..).zip(costs).filter_map(|(state, cost)| Some((state, cost?))).collect()
    }

    fn label(&self, state: u32) -> f64 {
        f64::from(self.labels[state as usize]) - 6.0
    }

    #[track_caller]
    fn assert_valid(&self, path: &NetPath) {
        assert_replays(&self.net(), path);
        assert!(self.starts.contains(path.start()));
    }
}

/// The answer, the best so far and the work done.
type Report<T> = (Result<T>, Option<NetPath>, Stats);

fn beam(
    net: &Net,
    width: usize,
    badness: Rating,
    goal: Option<u32>,
    limits: Limits,
) -> Report<Option<NetPath>> {
    let mut beam = Beam::new(net, width, badness).limits(limits);
    (beam.find(|&state| Some(state) == goal), beam.best(), beam.stats())
}

fn maximize(net: &Net, bound: Rating, score: Rating, limits: Limits) -> Report<NetPath> {
    let mut search = BranchAndBound::new(net, bound).limits(limits);
    (search.maximize(score), search.best(), search.stats())
}

fn table(
    mut dijkstra: Dijkstra<Net>,
    len: usize,
    index: &dyn Fn(&u32) -> usize,
) -> Result<CostTable> {
    dijkstra.cost_table(len, index)
}

fn chain(len: u32) -> Net {
    Net::new(len, move |n| (n + 1 < len).then_some(n + 1))
}

#[test]
fn a_cost_table_holds_the_least_cost_of_each_index() {
    property(1500, case, |case| {
        let net = case.net();
        let mut dijkstra = Dijkstra::new(&net);
        if let Some(max) = case.max_cost {
            dijkstra = dijkstra.max_cost(max);
        }
        let index: &dyn Fn(&u32) -> usize = &|&state| case.labels[state as usize] as usize;
        let table = dijkstra.cost_table(12, index).unwrap();
        let mut reached = case.reached(&case.starts, |cost| cost);
        reached.retain(|&(_, cost)| case.max_cost.is_none_or(|max| cost <= max));
        for wanted in 0..14 {
            let costs = reached.iter().filter(|it| index(&it.0) == wanted);
            assert_eq!(table.get(wanted), costs.map(|it| it.1.min(254) as u8).min());
        }
        let (stats, count) = (dijkstra.stats(), reached.len() as u64);
        assert_eq!((stats.states, stats.expansions), (count, count));
    });
}

#[test]
fn a_cost_table_of_the_reversed_space_is_admissible() {
    property(500, case, |case| {
        let (net, goals) = (case.net().from(0..case.size), &case.starts);
        let max_cost = case.max_cost.unwrap_or(u32::MAX);
        let backward = Dijkstra::new(net.reversed.as_deref().unwrap()).starts(goals.clone());
        let index = |&state: &u32| case.labels[state as usize] as usize;
        let table = table(backward.max_cost(max_cost), 12, &index).unwrap();
        let estimate = |state: &u32| table.get(index(state)).map_or(max_cost, u32::from);
        check::admissible(&net, estimate, |state| goals.contains(state), 100).unwrap();
    });
}

#[test]
fn a_cost_table_saturates_where_the_cost_type_would_overflow() {
    let steps = |cost: i8| {
        from_weighted_fn(0_usize, move |&n| (n < 4).then_some((n + 1, cost)))
            .ranked(5, |&n| n as u64)
    };
    let build = |cost, max_cost: Option<i8>| {
        let steps = steps(cost);
        let dijkstra = max_cost.into_iter().fold(Dijkstra::new(&steps), Dijkstra::max_cost);
        { dijkstra }.cost_table(6, |&n| n)
    };
    assert_eq!(build(100, None).unwrap().as_bytes(), [0, 100, 200, 254, 254, 255]);
    assert_eq!(kind(build(-1, None)), Some(ErrorKind::InvalidCost));
    assert_eq!(kind(build(1, Some(-1))), Some(ErrorKind::InvalidInput));
}

#[test]
fn a_cost_table_refuses_what_does_not_fit() {
    let (net, index) = (chain(5), &|&n: &u32| n as usize);
    let built = table(Dijkstra::new(&net), 5, index).unwrap();
    assert_eq!(CostTable::from_bytes(5, built.as_bytes()).as_ref(), Ok(&built));
    for len in [0, 4, 6] {
        assert_eq!(
            kind(CostTable::from_bytes(len, built.as_bytes())),
            Some(ErrorKind::InvalidInput)
        );
    }
    assert_eq!(kind(table(Dijkstra::new(&net), 4, index)), Some(ErrorKind::InvalidInput));
    assert_eq!(kind(table(Dijkstra::new(&net), usize::MAX, index)), Some(ErrorKind::OutOfMemory));
    let stray = Dijkstra::new(&net).starts([5]);
    assert_eq!(kind(table(stray, 9, index)), Some(ErrorKind::BrokenContract));
}

#[test]
fn a_cost_table_takes_at_most_three_bytes_a_rank() {
    let tiles = SlidingTiles::new(3, 3).unwrap();
    let limits = Limits::new().memory_bytes(3 * tiles.rank_count() as usize + 1);
    Dijkstra::new(&tiles).limits(limits).cost_table(1, |_| 0).unwrap();
    let (cube, limits) = (Net::cube(18), Limits::new().memory_bytes((3 << 18) + 1));
    table(Dijkstra::new(&cube).limits(limits), 1, &|_| 0).unwrap();
}

#[test]
fn tile_tables_lie_between_manhattan_and_the_truth() {
    for (rows, columns) in [(2, 2), (2, 3), (3, 2), (2, 4), (4, 2), (3, 3)] {
        let (tiles, mut shares) = (SlidingTiles::new(rows, columns).unwrap(), Vec::new());
        let tables = tiles.tables(Limits::new(), |done| shares.push(done)).unwrap();
        assert!(shares.is_sorted() && shares[0] == 0.0 && shares.last() == Some(&1.0));
        let (len, rank) = (tiles.rank_count(), |board: &_| tiles.rank(board) as usize);
        let truth = Dijkstra::new(&tiles).cost_table(len as usize, rank).unwrap();
        for board in (0..len).map(|rank| tiles.unrank(rank)) {
            let bounds = tiles.manhattan(&board)..=truth.get(rank(&board)).unwrap().into();
            assert!(bounds.contains(&tables.estimate(&board)), "{board}");
        }
        for board in (0..len).step_by(len as usize / 12).map(|rank| tiles.unrank(rank)) {
            let path = tiles.solve(board).unwrap();
            assert_eq!(Some(path.len() as u8), truth.get(rank(&board)), "{board}");
            assert_eq!((*path.start(), *path.end()), (board, tiles.solved()));
        }
    }
}

#[test]
fn tile_tables_do_not_count_the_blank_and_save_work() {
    let tiles = SlidingTiles::new(3, 3).unwrap();
    let tables = tiles.tables(Limits::new(), |_| ()).unwrap();
    assert_eq!(tables.estimate(&tiles.board(&[1, 0, 2, 3, 4, 5, 6, 7, 8]).unwrap()), 1);
    let expansions = |estimate: &dyn Fn(&_) -> u32| {
        let hardest = tiles.board(&[8, 0, 6, 5, 4, 7, 2, 3, 1]).unwrap();
        let mut ida = IdaStar::new(&tiles, estimate).starts([hardest]);
        assert_eq!(ida.find(|&board| board == tiles.solved()).unwrap().unwrap().len(), 31);
        ida.stats().expansions
    };
    assert!(10 * expansions(&|it| tables.estimate(it)) < expansions(&|it| tiles.manhattan(it)));
    let stopped = tiles.tables(Limits::new().expansions(9), |_| ());
    assert_eq!(kind(stopped), Some(ErrorKind::ExpansionLimit));
}

#[test]
fn a_beam_keeps_the_least_bad_states_of_each_layer() {
    property(1000, case, |case| {
        let (net, goal) = (case.net(), case.size - 1);
        for width in [1, 2, 3, 5, usize::MAX] {
            // The same search by sorting. It ends with the depth of the goal, if it met one.
            let (mut kept, mut layer, mut dropped, mut depth) =
                (vec![], case.starts.clone(), false, 0);
            let mut least = f64::INFINITY;
            while !layer.is_empty() && !layer.contains(&goal) {
                let mut fresh = Vec::new();
                for state in layer {
                    if !kept.contains(&state) && !fresh.contains(&state) {
                        fresh.push(state);
                        least = least.min(case.label(state));
                    }
                }
                let mut best = fresh.clone();
                best.sort_by_key(|&state| case.labels[state as usize]);
                best.truncate(width);
                dropped |= best.len() < fresh.len();
                fresh.retain(|state| best.contains(state));
                let moves = |&from| case.edges.iter().filter(move |it| it.0 == from).map(|it| it.1);
                layer = fresh.iter().flat_map(moves).collect();
                kept.extend(fresh);
                depth += 1;
            }

            let (answer, best, _) =
                beam(&net, width, &|&n| case.label(n), Some(goal), Limits::new());
            let best = best.unwrap();
            case.assert_valid(&best);
            if layer.is_empty() {
                let expected = if dropped { Err(ErrorKind::Inconclusive) } else { Ok(None) };
                assert_eq!(
                    answer.as_ref().map_err(|it| it.kind()),
                    expected.as_ref().map_err(|it| *it)
                );
                assert_eq!(case.label(*best.end()), least);
            }
            let path = answer.ok().flatten();
            path.iter().for_each(|path| case.assert_valid(path));
            let found = path.map(|path| (*path.end(), path.len() as u32));
            assert_eq!(found, layer.contains(&goal).then_some((goal, depth)));
            if !dropped {
                assert_eq!(
                    found,
                    case.reached(&case.starts, |_| 1).into_iter().find(|it| it.0 == goal)
                );
            }
        }
    });
}

#[test]
fn a_state_takes_one_place_in_a_beam() {
    let net = Net::parse("s>a s>b a>c b>c b>d d>g");
    let (answer, ..) = beam(&net, 2, &|&n| n.into(), Some('g'.into()), Limits::new());
    assert_eq!(answer.unwrap().unwrap().len(), 3);
    let (answer, ..) = beam(&net, 0, &|&n| n.into(), Some('s'.into()), Limits::new());
    assert_eq!(kind(answer), Some(ErrorKind::InvalidInput));
}

#[test]
fn a_beam_ends_on_cycles_even_after_forgetting() {
    // Rings of these lengths return to their starts all together only after 10¹⁴ moves.
    let lens = [2999, 3001, 3011, 3019];
    let rings =
        Net::new(1 << 14, move |n| [n - n % 4096 + (n % 4096 + 1) % lens[n as usize / 4096]]);
    let rings = rings.from([0, 4096, 8192, 12288]);
    assert_eq!(beam(&rings, 4, &|_| 0.0, None, Limits::new()).0, Ok(None));

    let (grid, scattered) = (Net::grid(100), &|&n: &u32| f64::from(n * 7919 % 101));
    let (answer, _, stats) = beam(&grid, 100, scattered, None, Limits::new());
    assert_eq!((answer, stats.states, stats.depth), (Ok(None), 10_000, 198));
    assert_eq!(
        kind(beam(&grid, 30, scattered, None, Limits::new()).0),
        Some(ErrorKind::Inconclusive)
    );
}

#[test]
fn a_wide_beam_is_breadth_first_search() {
    let cube = Net::cube(14);
    let (answer, _, stats) = beam(&cube, 3432, &|&n| n.into(), None, Limits::new());
    assert_eq!((answer, stats.states, stats.expansions), (Ok(None), 1 << 14, 1 << 14));
    let (answer, ..) = beam(&cube, 3431, &|&n| n.into(), None, Limits::new());
    assert_eq!(kind(answer), Some(ErrorKind::Inconclusive));
}

#[test]
fn a_beam_forgets_dead_branches_but_not_the_best() {
    // Each of 2000 layers has 100 states, and only the first of them leads on.
    let comb = Net::new(u32::MAX, |n| n + 100..if n % 100 == 0 { n + 200 } else { 0 });
    let badness = |&n: &u32| if n == 1234 { 0.0 } else { 1.0 };
    let (answer, best, stats) = beam(&comb, 100, &badness, Some(200_050), Limits::new());
    let (path, best) = (answer.unwrap().unwrap(), best.unwrap());
    assert_eq!((path.len(), best.len(), *best.end()), (2000, 12, 1234));
    assert_replays(&comb, &path);
    assert_replays(&comb, &best);
    assert!(stats.states > 199_000 && stats.memory_bytes < 600_000, "{stats}");
}

#[test]
fn a_beam_selects_in_linear_time() {
    #[derive(Clone, PartialEq)]
    struct Counted<'a>(u32, &'a Cell<u64>);

    impl PartialOrd for Counted<'_> {
        fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
            self.1.set(self.1.get() + 1);
            self.0.partial_cmp(&other.0)
        }
    }

    let orders: [fn(u32) -> u32; 4] = [|n| n, |n| !n, |_| 0, |n| n.wrapping_mul(0x9e37_79b9)];
    let star = Net::new(u32::MAX, |n| 1..if n == 0 { 200_000 } else { 0 });
    for order in orders {
        let comparisons = Cell::new(0);
        let mut beam = Beam::new(&star, 40_000, |&n| Counted(order(n), &comparisons));
        assert_eq!(kind(beam.find(|_| false)), Some(ErrorKind::Inconclusive));
        assert_eq!(beam.stats().expansions, 40_001);
        assert!(comparisons.get() < 15 * 200_000, "{comparisons:?}");
    }
}

#[test]
fn branch_and_bound_finds_the_greatest_score() {
    property(1000, case, |mut case| {
        for is_acyclic in [false, true] {
            case.edges.retain(|&(a, b, _)| !is_acyclic || a < b);
            let greatest = |starts: &[u32]| {
                let scores = case.reached(starts, |_| 0).into_iter().map(|it| case.label(it.0));
                scores.fold(f64::MIN, f64::max)
            };
            let slack = |state: u32| f64::from(case.labels[state as usize] % 3);
            let bounds: Vec<_> = (0..case.size).map(|n| greatest(&[n]) + slack(n)).collect();
            let (bound, score): (Rating, Rating) = (&|&n| bounds[n as usize], &|&n| case.label(n));

            let net = case.net();
            let (answer, best, _) = maximize(&net, bound, score, Limits::new());
            let path = answer.unwrap();
            case.assert_valid(&path);
            assert_eq!((score(path.end()), best.as_ref()), (greatest(&case.starts), Some(&path)));
            let search = || BranchAndBound::new(&net, bound);
            assert_eq!(search().visited(BitSet::new()).maximize(score).as_ref(), Ok(&path));
            if is_acyclic {
                assert_eq!(search().as_tree().maximize(score), Ok(path));
            }
        }
    });
}

#[test]
fn branch_and_bound_expands_only_what_may_be_better() {
    let net = Net::parse("s>a s>b a>z b>c c>d");
    let bound = |&n: &u32| f64::from(if n == 'b'.into() { b'd' } else { b'z' });
    let (answer, _, stats) = maximize(&net, &bound, &|&n| n.into(), Limits::new());
    assert_eq!((answer.unwrap().len(), stats.states, stats.expansions, stats.depth), (2, 4, 2, 2));

    let mut least = BranchAndBound::new(&net, |_| Reverse(0));
    assert_eq!(*least.maximize(|&n| Reverse(n)).unwrap().end(), 'a'.into());
}

#[test]
fn a_lossy_set_proves_no_score_the_greatest() {
    let net = chain(10);
    let mut search = BranchAndBound::new(&net, |_| 99).visited(Bloom::new(1 << 16));
    assert_eq!(kind(search.maximize(|&n| n)), Some(ErrorKind::Inconclusive));
    assert_eq!(search.best().unwrap().len(), 9);
}

#[test]
fn rising_scores_copy_no_path() {
    thread_local!(static CLONES: Cell<u32> = const { Cell::new(0) });

    #[derive(PartialEq, Eq, Hash)]
    struct Counted(u32);

    impl Clone for Counted {
        fn clone(&self) -> Self {
            CLONES.set(CLONES.get() + 1);
            Self(self.0)
        }
    }

    // Each even state has a better leaf, and then leads on.
    let comb = from_fn(Counted(0), |&Counted(n)| {
        [n + 1, n + 2].into_iter().filter(move |_| n % 2 == 0 && n < 4000).map(Counted)
    });
    let path = BranchAndBound::new(&comb, |_| u32::MAX).as_tree().maximize(|it| it.0).unwrap();
    assert_eq!(path.len(), 2000);
    assert!(CLONES.get() < 2 * 4000);
}

#[test]
fn nan_is_an_error_wherever_it_is_met() {
    let (net, invalid) = (chain(3), Some(ErrorKind::InvalidCost));
    for at in 0..3 {
        let rating = |rest: f64| move |&n: &u32| if n == at { f64::NAN } else { rest };
        assert_eq!(kind(beam(&net, 5, &rating(0.0), None, Limits::new()).0), invalid);
        assert_eq!(kind(maximize(&net, &|_| 1.0, &rating(0.0), Limits::new()).0), invalid);
        assert_eq!(kind(maximize(&net, &rating(1.0), &|_| 0.0, Limits::new()).0), invalid);
    }
}

#[test]
fn limits_end_in_an_error_and_leave_the_best_so_far() {
    let (net, cancelled) = (Net::grid(300), CancelToken::new());
    cancelled.cancel();
    for (limits, expected, has_begun) in [
        (Limits::new().states(5000), ErrorKind::StateLimit, true),
        (Limits::new().expansions(5000), ErrorKind::ExpansionLimit, true),
        (Limits::new().memory_bytes(20_000), ErrorKind::MemoryLimit, true),
        (Limits::new().time(Duration::ZERO), ErrorKind::TimeLimit, false),
        (Limits::new().cancel_on(cancelled), ErrorKind::Cancelled, false),
    ] {
        assert_eq!(
            kind(table(Dijkstra::new(&net).limits(limits.clone()), 1, &|_| 0)),
            Some(expected)
        );
        let (found, least_bad, _) = beam(&net, 50, &|&n| -f64::from(n), None, limits.clone());
        let (greatest, best, _) = maximize(&net, &|_| 1e9, &|&n| n.into(), limits);
        assert_eq!((kind(found), kind(greatest)), (Some(expected), Some(expected)));
        for best in [least_bad, best].into_iter().filter(|_| has_begun).map(Option::unwrap) {
            assert_replays(&net, &best);
            assert!(*best.start() == 0 && best.len() > 3);
        }
    }
}

#[test]
fn a_question_that_fails_at_once_leaves_no_earlier_best() {
    let net = chain(3);
    let (mut beam, mut search) = (Beam::new(&net, 1, |&n| n), BranchAndBound::new(&net, |_| 9));
    assert!(beam.find(|_| false).is_ok() && search.maximize(|&n| n).is_ok());
    beam.set_starts([]);
    search.set_starts([]);
    assert_eq!(kind(beam.find(|_| false)), Some(ErrorKind::InvalidInput));
    assert_eq!(kind(search.maximize(|&n| n)), Some(ErrorKind::InvalidInput));
    assert_eq!((beam.best(), search.best()), (None, None));
}

#[test]
fn a_failure_in_the_last_expansion_is_the_answer() {
    let failing = try_from_fn(0_u8, |&n| if n < 3 { Ok([n + 1]) } else { Err("no more") });
    let (failing, failed) = (failing.ranked(4, |&n| n.into()), Some(ErrorKind::Space));
    assert_eq!(kind(Dijkstra::new(&failing).cost_table(1, |_| 0)), failed);
    assert_eq!(kind(Beam::new(&failing, 1, |&n| n).find(|_| false)), failed);
    assert_eq!(kind(BranchAndBound::new(&failing, |_| 9).maximize(|&n| n)), failed);
}

#[test]
fn a_deep_chain_needs_no_stack() {
    let deep = || {
        let (net, last) = (chain(200_000), 199_999);
        let table = table(Dijkstra::new(&net), 200_000, &|&n| n as usize).unwrap();
        assert_eq!((table.get(253), table.get(last as usize)), (Some(253), Some(254)));
        let path = Bfs::new(&net).find(|&n| n == last).unwrap();
        assert!(beam(&net, 3, &|&n| -f64::from(n), Some(last), Limits::new()).0.unwrap() == path);
        assert!(maximize(&net, &|_| 1e9, &|&n| n.into(), Limits::new()).0.ok() == path);
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(deep).unwrap().join().unwrap();
}

#[test]
fn the_knapsack_example_matches_trying_every_subset() {
    assert_eq!(output("knapsack 50 10 60 20 100 30 120", ""), "220\n2 3\n");
    assert_eq!(output("knapsack 0", ""), "0\n\n");
    let items =
        |rng: &mut Rng| (rng.u32(..40), list(rng, 1..10, |rng| [rng.u32(..15), rng.u32(..15)]));
    property(20, items, |(capacity, items)| {
        let total = |subset: u32, part: usize| -> u32 {
            (0..items.len()).filter(|n| subset >> n & 1 == 1).map(|n| items[n][part]).sum()
        };
        let fitting = (0..1 << items.len()).filter(|&subset| total(subset, 0) <= capacity);
        let greatest = fitting.map(|subset| total(subset, 1)).max().unwrap();
        let lines: String =
            items.iter().map(|[weight, value]| format!("\n{weight} {value}")).collect();
        let printed = output("knapsack", format!("{capacity}{lines}"));
        let numbers: Vec<u32> = printed.split_whitespace().map(|it| it.parse().unwrap()).collect();
        let taken = numbers[1..].iter().map(|number| 1 << (number - 1)).sum();
        assert_eq!((numbers[0], total(taken, 1)), (greatest, greatest));
        assert!(total(taken, 0) <= capacity);
    });
    assert_refused("knapsack 5 1", "", "a weight and a value for each");
    let (code, out, errors) = run("knapsack --seconds 0 5 1 1", "");
    assert_eq!((code, &out[..], errors.contains("raise --seconds")), (Some(1), "", true));
}

#[test]
fn the_twenty_four_example_prints_moves_that_solve_the_board() {
    let line = |board: &[u8]| board.iter().map(|tile| format!("{tile} ")).collect::<String>();
    let mut board: Vec<u8> = (0..25).rev().collect();
    let printed = output("twenty_four --width 300", line(&board));
    let (count, ways) = printed.split_once(" moves\n").unwrap();
    assert_eq!(count.parse(), Ok(ways.split(' ').count()));
    let (mut row, mut column) = (4, 4);
    for way in ways.split_whitespace() {
        let blank = 5 * row + column;
        match way {
            "up" => row -= 1,
            "down" => row += 1,
            "left" => column -= 1,
            _ => column += 1,
        }
        assert!(column < 5);
        board.swap(blank, 5 * row + column);
    }
    assert!(board.is_sorted());

    assert_refused("twenty_four --width 0", line(&board), "at least 1");
    board.swap(1, 2);
    assert_refused("twenty_four", line(&board), "cannot be solved");
    board[1] = 25;
    assert_refused("twenty_four", line(&board), "tile 2 is missing");
}
