//! What holds alike for cost tables, beam search and branch and bound, and the cases that they share.

mod anytime;
mod beams;
mod branching;
mod cost_tables;

use std::time::Duration;

use proptest::strategy::BoxedStrategy;
use state_space_search::{
    Beam, Bfs, BranchAndBound, CancelToken, CostTable, Dijkstra, ErrorKind, Limits, Path, Result,
    Stats, try_from_fn,
};

use crate::support::graph_space::{Edge, Net};
use crate::support::random::{Case, Costs, Shape, graphs};
use crate::support::{assert_replays, kind};

type NetPath = Path<u32, Edge>;
type Rating<'a> = &'a dyn Fn(&u32) -> f64;

fn cases() -> BoxedStrategy<Case> {
    let costs = [1, 3, 130, 400].map(|dearest| Costs { unit: 1, dearest, bounds: 3 * dearest });
    graphs(1..=24, 60, &[Shape::Any], &costs)
}

/// Each state that can be reached, and its least cost.
fn reached(case: &Case, starts: &[u32]) -> Vec<(u32, u32)> {
    (0..).zip(case.costs_from(starts)).filter_map(|(state, cost)| Some((state, cost?))).collect()
}

fn label(case: &Case, state: u32) -> f64 {
    f64::from(case.labels[state as usize]) - 6.0
}

#[track_caller]
fn assert_valid(case: &Case, path: &NetPath) {
    assert_replays(&case.net(), path);
    assert!(case.starts.contains(path.start()));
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
