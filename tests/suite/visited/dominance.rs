//! Each engine with and without `Dominance`, on problems with two resources.

use std::cell::RefCell;
use std::task::Poll;
use std::time::Duration;

use state_space_search::visited::{Canonical, Dominance};
use state_space_search::{
    AStar, AnytimeBeam, Beam, Bfs, BranchAndBound, CancelToken, Dfs, Dijkstra, ErrorKind,
    Improving, Limits, Path, Properties, StateSpace, Verdict, VisitedSet, Weighted, check, from_fn,
    from_weighted_fn,
};

use crate::support::random::{CHEAP, Case, Shape, for_all, graphs};
use crate::support::{assert_replays, kind};

/// A place, and what is left of two resources.
type At = (u32, u32, u32);

type Richer = Dominance<At, u32, fn(&At) -> u32, fn(&At, &At) -> bool>;

fn richer() -> Richer {
    Dominance::new(|at| at.0, |a, b| a.1 >= b.1 && a.2 >= b.2)
}

/// A graph in which each move needs some of each resource, and each place gives some back.
struct Trip<'a>(&'a Case);

impl StateSpace for Trip<'_> {
    type State = At;
    type Action = usize;

    fn starts(&self) -> impl IntoIterator<Item = At> {
        (0..)
            .zip(&self.0.starts)
            .map(|(n, &start)| (start, 2 + n, 4 - self.0.labels[start as usize] % 3))
    }

    fn successors(&self, &(at, fuel, cash): &At, mut emit: impl FnMut(usize, At)) {
        for (name, &(_, to, _)) in self.0.edges.iter().enumerate().filter(|it| it.1.0 == at) {
            let (needs, gift) = (name as u32, self.0.labels[to as usize]);
            if let Some((fuel, cash)) =
                fuel.checked_sub(needs % 3).zip(cash.checked_sub(needs / 3 % 3))
            {
                emit(name, (to, 5.min(fuel + gift % 3), 5.min(cash + gift / 4)));
            }
        }
    }
}

impl Weighted for Trip<'_> {
    type Cost = u32;

    fn cost(&self, _: &At, &name: &usize, _: &At) -> u32 {
        self.0.edges[name].2
    }
}

impl Trip<'_> {
    fn is_goal(&self) -> impl Fn(&At) -> bool + Copy {
        |at| self.0.goals.contains(&at.0) && at.1 + at.2 >= 2
    }

    #[track_caller]
    fn checked<C>(&self, path: Path<At, usize, C>) -> Path<At, usize, C> {
        assert_replays(self, &path);
        assert!(
            self.starts().into_iter().any(|start| start == *path.start())
                && self.is_goal()(path.end())
        );
        path
    }

    #[track_caller]
    fn cost_of(&self, path: Option<Path<At, usize, u32>>) -> Option<u32> {
        let path = self.checked(path?);
        assert_eq!(path.cost(), path.actions().iter().map(|&name| self.0.edges[name].2).sum());
        Some(path.cost())
    }

    /// Asserts that the paths get cheaper down to `best`, and that the bound never passes it.
    #[track_caller]
    fn improves_to(&self, mut paths: Improving<At, usize, u32>, best: Option<u32>) {
        let (mut last, mut bound) = (None, 0);
        while let Some(path) = paths.next() {
            let cost = self.cost_of(Some(path.unwrap()));
            assert!(last.is_none() || cost < last);
            assert!(bound <= paths.lower_bound() && Some(paths.lower_bound()) <= best);
            (last, bound) = (cost, paths.lower_bound());
        }
        assert_eq!((last, last.map(|_| paths.lower_bound())), (best, best));
    }
}

fn for_all_trips(test: &dyn Fn(&Case, &Trip)) {
    let cases = graphs(1..=9, 40, &[Shape::Any, Shape::Undirected, Shape::Acyclic], &[CHEAP]);
    for_all(1500, cases, &|case| test(&case, &Trip(&case)));
}

#[test]
fn searches_with_costs_find_the_same_cost() {
    for_all_trips(&|case, trip| {
        let (goal, max, weight) =
            (trip.is_goal(), case.bound.unwrap_or(u32::MAX), case.options.weight);
        let by_place = case.estimate(0);
        // It is inconsistent, and may be higher for the better of two states.
        let estimate = |at: &At| by_place(&at.0).saturating_sub((at.1 + at.2) % 2);
        let best = trip.cost_of(Dijkstra::new(trip).max_cost(max).find(goal).unwrap());

        let mut dijkstra = Dijkstra::new(trip).visited(richer()).max_cost(max);
        assert_eq!(trip.cost_of(dijkstra.find(goal).unwrap()), best);
        let mut astar = AStar::new(trip, estimate).visited(richer()).max_cost(max);
        assert_eq!(trip.cost_of(astar.find(goal).unwrap()), best);
        astar.begin().unwrap();
        let sliced = loop {
            if let Poll::Ready(path) = astar.advance(goal, 2).unwrap() {
                break path;
            }
        };
        assert_eq!(trip.cost_of(sliced), best);

        let mut astar = astar.weight(weight);
        let good = trip.cost_of(astar.find(goal).unwrap());
        assert!(good >= best && good.map(f64::from) <= best.map(|best| f64::from(best) * weight));
        trip.improves_to(astar.improving(goal), best);

        let mut beam = AnytimeBeam::new(trip, estimate).max_cost(max);
        trip.improves_to(beam.improving(goal), best);
        let mut beam = beam.visited(richer());
        trip.improves_to(beam.improving(goal), best);
        assert_eq!(trip.cost_of(beam.find(goal).unwrap()), best);

        let plain = Trip(case).symmetric(|&at| at);
        let mut inside = Dijkstra::new(&plain).visited(Canonical::new(richer())).max_cost(max);
        assert_eq!(trip.cost_of(inside.find(goal).unwrap()), best);
    });
}

#[test]
fn searches_without_costs_find_the_same_length_and_score() {
    for_all_trips(&|case, trip| {
        let (goal, max) = (trip.is_goal(), case.bound.map_or(usize::MAX, |moves| moves as usize));
        let len = |path: Option<Path<At, usize>>| path.map(|path| trip.checked(path).len());
        let fewest = len(Bfs::new(trip).max_depth(max).find(goal).unwrap());
        let mut bfs = Bfs::new(trip).visited(richer()).max_depth(max);
        assert_eq!(len(bfs.find(goal).unwrap()), fewest);
        let first_goal = bfs.into_iter().map(Result::unwrap).find(|visit| goal(&visit.state));
        assert_eq!(first_goal.map(|visit| visit.depth), fewest);

        let beam =
            |width| Beam::new(trip, width, |at| at.0).visited(richer()).max_depth(max).find(goal);
        assert_eq!(len(beam(usize::MAX).unwrap()), fewest);
        match beam(2) {
            Ok(path) => assert!(path.is_some() == fewest.is_some() && len(path) >= fewest),
            Err(error) => assert_eq!(error.kind(), ErrorKind::Inconclusive),
        }

        let any = len(Dfs::new(trip).visited(richer()).find(goal).unwrap());
        assert_eq!(any.is_some(), Dfs::new(trip).find(goal).unwrap().is_some());
        let score = |at: &At| case.labels[at.0 as usize] + at.1 * at.2;
        let mut plain = BranchAndBound::new(trip, |_| 36);
        let greatest = score(plain.maximize(score).unwrap().end());
        let path = plain.visited(richer()).maximize(score).unwrap();
        assert_replays(trip, &path);
        assert_eq!(score(path.end()), greatest);
    });
}

#[test]
fn the_check_accepts_a_true_promise_and_no_false_one_that_changes_a_cost() {
    for_all_trips(&|_, trip| {
        let goal = trip.is_goal();
        check::dominance(trip, &richer(), goal, 1000).unwrap();
        let cashless: Richer = Dominance::new(|at| at.0, |a, b| a.1 >= b.1);
        let verdict = kind(check::dominance(trip, &cashless, goal, 1000));
        let cost = |set| trip.cost_of(Dijkstra::new(trip).visited(set).find(goal).unwrap());
        assert!(
            verdict == Some(ErrorKind::BrokenContract)
                || verdict.is_none() && cost(cashless) == cost(richer())
        );
    });
}

#[test]
fn the_check_shows_both_states() {
    let fork = from_weighted_fn((0, 0, 0), |at: &At| match *at {
        (0, ..) => vec![((1, 1, 1), 1_u32), ((1, 2, 2), 1)],
        (1, fuel, _) => vec![((2, 0, 0), fuel)],
        _ => vec![],
    });
    let fault = |set: Richer, goal: fn(&At) -> bool| {
        check::dominance(&fork, &set, goal, 9).unwrap_err().to_string()
    };
    let claim = "(1, 2, 2) is said to be at least as good as (1, 1, 1), but";
    assert_eq!(fault(richer(), |at| at.1 == 1), format!("{claim} is not as good a goal"));
    assert_eq!(
        fault(richer(), |_| false),
        format!("{claim} cannot answer its move to (2, 0, 0), which costs 1")
    );
    let strict: Richer = Dominance::new(|at| at.0, |a, b| a.1 > b.1);
    assert_eq!(fault(strict.clone(), |_| false), "(0, 0, 0) is not at least as good as itself");
    assert_eq!(
        kind(Dijkstra::new(&fork).visited(strict.clone()).find(|_| false)),
        Some(ErrorKind::BrokenContract)
    );
    assert_eq!(kind(Bfs::new(&fork).visited(strict).census()), Some(ErrorKind::BrokenContract));
}

#[test]
fn the_check_refuses_states_that_beat_one_another_in_a_circle() {
    let ring = from_fn((0, 0, 0), |at: &At| [(0, (at.1 + 2) % 3, 0)]);
    let circle: Richer = Dominance::new(|at| at.0, |a, b| a == b || (a.1 + 1) % 3 == b.1);
    let fault = check::dominance(&ring, &circle, |_| false, 9).unwrap_err().to_string();
    assert!(fault.ends_with("but the first is not as good as the last"), "{fault}");
}

#[test]
fn an_overflow_does_not_matter_if_any_rival_covers_it() {
    let roads = from_weighted_fn((0, 0, 0), |at: &At| match at.0 {
        0 => vec![((1, 5, 0), (0_u8, 0_u8)), ((1, 9, 0), (5, 0)), ((2, 0, 0), (0, 200))],
        1 => vec![((3, 0, 0), (3, 0))],
        2 => vec![((1, 5, 0), (0, 200))],
        _ => vec![],
    });
    let path = Dijkstra::new(&roads).visited(richer()).find(|at| at.0 == 3).unwrap();
    assert_eq!(path.unwrap().cost(), (3, 0));
}

#[test]
fn a_state_that_is_beaten_while_it_waits_is_not_expanded() {
    // Three roads lead to place 1, and leave 2, 1 and 5 litres. The road on from there needs 3.
    let expanded = RefCell::new(Vec::new());
    let roads = from_weighted_fn((0, 9, 0), |at: &At| {
        expanded.borrow_mut().push(at.1);
        match *at {
            (0, ..) => vec![((1, 2, 0), 4_u32), ((1, 1, 0), 1), ((1, 5, 0), 3)],
            (1, fuel @ 3.., _) => vec![((2, fuel - 3, 0), 1)],
            _ => vec![],
        }
    });
    let (goal, never) = (|at: &At| at.0 == 2, |_: &At| false);
    assert_eq!(Dijkstra::new(&roads).visited(richer()).find(goal).unwrap().unwrap().cost(), 4);
    assert_eq!(expanded.take(), [9, 1, 5]);
    assert_eq!(Bfs::new(&roads).visited(richer()).find(never), Ok(None));
    assert_eq!(expanded.take(), [9, 5, 2]);
    assert_eq!(Bfs::new(&roads).visited(richer()).into_iter().count(), 4);
    assert_eq!(expanded.take(), [9, 5, 2]);
    assert_eq!(Beam::new(&roads, 9, |at| at.1).visited(richer()).find(never), Ok(None));
    assert_eq!(expanded.take(), [9, 5, 2]);
    // Its runs are one and two wide.
    assert_eq!(AnytimeBeam::new(&roads, |_| 0).visited(richer()).find(never), Ok(None));
    assert_eq!(expanded.take(), [9, 1, 9, 1, 5, 2]);
}

#[test]
fn a_state_that_only_a_deeper_one_beats_still_begins_the_shortest_path() {
    let detour = from_fn((0, 0, 0), |at: &At| match at.0 {
        0 => vec![(3, 0, 0), (1, 1, 0)],
        3 => vec![(1, 5, 0)],
        1 => vec![(2, 0, 0)],
        _ => vec![],
    });
    assert_eq!(Bfs::new(&detour).visited(richer()).find(|at| at.0 == 2).unwrap().unwrap().len(), 2);
}

#[test]
fn no_answer_passes_for_one_about_all_states() {
    let ring = from_fn((0, 9, 0), |&(at, fuel, _): &At| {
        fuel.checked_sub(1).map(|fuel| ((at + 1) % 3, fuel, 0))
    });
    let ring = ring.undirected();
    let boxed = || Box::new(richer()) as Box<dyn VisitedSet<_>>;
    let census = Bfs::new(&ring).visited(boxed()).census().unwrap();
    assert_eq!((census.total(), census.is_exact()), (3, false));
    assert!(census.to_string().ends_with("(not all states: dominated ones were skipped)"));

    let properties =
        Properties::new().always("has fuel", |at: &At| at.1 > 0).always("is full", |at| at.1 == 9);
    let report = Bfs::new(&ring).visited(boxed()).verify(properties).unwrap();
    assert_eq!(
        ["has fuel", "is full"].map(|name| report.verdict(name).unwrap()),
        [Verdict::Unknown, Verdict::Fails]
    );

    let refusals = [
        kind(Bfs::new(&ring).visited(boxed()).reachable()),
        kind(Dfs::new(&ring).visited(boxed()).reachable()),
        kind(Bfs::new(&ring).visited(boxed()).forget_old_layers().census()),
    ];
    assert_eq!(refusals, [Some(ErrorKind::InvalidInput); 3]);

    #[cfg(feature = "std")]
    {
        let comparison = state_space_search::compare::Comparison::new(&ring);
        let report = comparison
            .set("all", state_space_search::visited::Hashed::new())
            .set("richer", richer())
            .run();
        assert!(
            report.exact_sets_agree() && report.to_string().contains("not all states"),
            "{report}"
        );
    }
}

#[test]
fn a_key_with_very_many_rivals_honours_limits() {
    // No state is better than another, and they never end.
    let trades =
        from_fn((0, 0, u32::MAX), |&(_, a, b): &At| (1..50).map(move |n| (0, a + n, b - n)));
    let (never, token) = (|_: &At| false, CancelToken::new());
    token.cancel();
    for (limits, cause) in [
        (Limits::new().time(Duration::from_millis(50)), ErrorKind::TimeLimit),
        (Limits::new().memory_bytes(40_000), ErrorKind::MemoryLimit),
        (Limits::new().states(500), ErrorKind::StateLimit),
        (Limits::new().cancel_on(token), ErrorKind::Cancelled),
    ] {
        let limits = || limits.clone();
        let endings = [
            kind(Bfs::new(&trades).visited(richer()).limits(limits()).find(never)),
            kind(Dfs::new(&trades).visited(richer()).limits(limits()).find(never)),
            kind(Dijkstra::new(&trades).visited(richer()).limits(limits()).find(never)),
            kind(Beam::new(&trades, 99, |_| 0).visited(richer()).limits(limits()).find(never)),
            kind(AnytimeBeam::new(&trades, |_| 0).visited(richer()).limits(limits()).find(never)),
        ];
        assert_eq!(endings, [Some(cause); 5]);
    }
}

#[test]
fn wide_searches_agree_and_expand_far_fewer_states() {
    // Each of 14 errands is run once, in any order. A later start makes none quicker.
    let errands = from_weighted_fn((0, 300, 0), |&(done, time, _): &At| {
        (0..14).filter(move |n| done >> n & 1 == 0).filter_map(move |n| {
            let mixed = (done >> 16) * 7 + n * 13 + done.count_ones();
            Some((
                (done & 0xffff | 1 << n | n << 16, time.checked_sub(mixed % 5)?, 0),
                1 + mixed % 11,
            ))
        })
    });
    let goal = |at: &At| at.0 & 0xffff == (1 << 14) - 1;
    let (mut plain, mut lean) =
        (Dijkstra::new(&errands), Dijkstra::new(&errands).visited(richer()));
    let best = plain.find(goal).unwrap().unwrap().cost();
    assert_eq!(lean.find(goal).unwrap().unwrap().cost(), best);
    let (lean, plain) = (lean.stats(), plain.stats());
    assert!(lean.states > 100_000 && 3 * lean.expansions < 2 * plain.expansions, "{lean}; {plain}");

    let mut beam = AnytimeBeam::new(&errands, |_| 0).visited(richer());
    let path = beam.find(goal).unwrap().unwrap();
    assert_replays(&errands, &path);
    assert_eq!(path.cost(), best);
}

/// Each stage is quick or cheap, by a power of two, so every one of the 2¹⁰ routes is a trade-off.
#[test]
fn a_front_of_trade_offs_takes_few_comparisons_for_each_state() {
    let comparisons = std::cell::Cell::new(0_u64);
    let stages = state_space_search::from_weighted_fn((0_u32, 0_u32), |&(stage, time)| {
        let step = 512 >> stage;
        [((stage + 1, time + step), 0), ((stage + 1, time), step)]
            .into_iter()
            .filter(move |_| step > 0)
    });
    let sooner = Dominance::new(
        |it: &(u32, u32)| it.0,
        |a, b| {
            comparisons.set(comparisons.get() + 1);
            a.1 <= b.1
        },
    );
    let visits = Dijkstra::new(&stages).visited(sooner).into_iter().map(Result::unwrap);
    let front = visits.filter(|visit| visit.state.0 == 10).map(|visit| (visit.cost, visit.state.1));
    assert!(front.eq((0..1024).map(|toll| (toll, 1023 - toll))));
    assert!(comparisons.get() < 10 * 2047, "{comparisons:?}");
}
