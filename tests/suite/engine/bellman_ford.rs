//! Negative costs: against brute force, with sums that overflow, and with sums that round.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use state_space_search::visited::BitSet;
use state_space_search::{
    BellmanFord, CancelToken, Cost, Dijkstra, ErrorKind, Limits, StateSpace, Weighted, check,
};

use crate::support::graph_space::{Edge, Net, parse_edges};
use crate::support::random::for_all;
use crate::support::{assert_replays, kind};

/// A net in which each move's cost is looked up by its name, so that it can be of any type.
struct Priced<C> {
    net: Net,
    costs: Vec<C>,
}

impl<C: Cost> Priced<C> {
    fn new(size: u32, edges: &[(u32, u32, C)], starts: &[u32]) -> Self {
        let bare = Vec::from_iter(edges.iter().map(|edge| (edge.0, edge.1, 0)));
        let net = Net::of_edges(size, &bare).from(starts.to_vec());
        Self { net, costs: edges.iter().map(|edge| edge.2).collect() }
    }

    fn parse(text: &str) -> Self
    where
        C: std::str::FromStr<Err: std::fmt::Debug>,
    {
        let edges = Vec::from_iter(
            parse_edges(text).into_iter().map(|(a, b, cost)| (a.into(), b.into(), cost)),
        );
        Self::new(128, &edges, &[edges[0].0])
    }

    fn cost_to_g(&self) -> Result<Option<C>, ErrorKind> {
        let path = BellmanFord::new(self).find(|&at| at == u32::from('g'));
        path.map(|path| path.map(|path| path.cost())).map_err(|error| error.kind())
    }
}

impl<C> StateSpace for Priced<C> {
    type State = u32;
    type Action = Edge;

    fn starts(&self) -> impl IntoIterator<Item = u32> {
        self.net.starts()
    }

    fn successors(&self, state: &u32, emit: impl FnMut(Edge, u32)) {
        self.net.successors(state, emit);
    }
}

impl<C: Cost> Weighted for Priced<C> {
    type Cost = C;

    fn cost(&self, _: &u32, edge: &Edge, _: &u32) -> C {
        self.costs[edge.name as usize]
    }
}

const SIZE: u32 = 8;

/// In place of the cost of a state that lies beyond a negative cycle.
const BOTTOMLESS: i32 = -1_000_000;

#[derive(Debug)]
struct Market {
    edges: Vec<(u32, u32, i32)>,
    starts: Vec<u32>,
    goals: Vec<u32>,
}

fn markets() -> BoxedStrategy<Market> {
    let parts = (vec((0..SIZE, 0..SIZE, -4..10), 0..20), vec(0..SIZE, 1..3), vec(0..SIZE, 0..3));
    parts.prop_map(|(edges, starts, goals)| Market { edges, starts, goals }).boxed()
}

impl Market {
    /// What still falls after as many rounds as there are states has no least cost.
    fn costs(&self) -> Vec<Option<i32>> {
        let mut costs = Vec::from_iter((0..SIZE).map(|at| self.starts.contains(&at).then_some(0)));
        for round in 0..3 * SIZE {
            for &(from, to, step) in &self.edges {
                let Some(so_far) = costs[from as usize] else { continue };
                if so_far == BOTTOMLESS
                    || costs[to as usize].is_none_or(|known| so_far + step < known)
                {
                    costs[to as usize] =
                        Some(if round < SIZE { so_far + step } else { BOTTOMLESS });
                }
            }
        }
        costs
    }

    /// Asks every question with costs that `convert` makes, and that `back` must undo for any sum.
    fn check<C: Cost>(&self, convert: fn(i32) -> C, back: fn(C) -> i32, may_overflow: bool) {
        let edges = Vec::from_iter(self.edges.iter().map(|&(a, b, cost)| (a, b, convert(cost))));
        let (space, expected) = (Priced::new(SIZE, &edges, &self.starts), self.costs());
        let sum =
            |actions: &[Edge]| actions.iter().map(|it| self.edges[it.name as usize].2).sum::<i32>();
        let assert_fails = |error: state_space_search::Error, has_cycle: bool| {
            let is_overflow = may_overflow && error.kind() == ErrorKind::CostOverflow;
            assert!(
                is_overflow || has_cycle && error.kind() == ErrorKind::NegativeCycle,
                "{error}"
            );
        };
        let (mut search, has_cycle) =
            (BellmanFord::new(&space), expected.contains(&Some(BOTTOMLESS)));

        let best = self.goals.iter().filter_map(|&goal| expected[goal as usize]).min();
        match search.find(|at| self.goals.contains(at)) {
            Err(error) => assert_fails(error, best == Some(BOTTOMLESS)),
            Ok(None) => assert_eq!(best, None),
            Ok(Some(path)) => {
                assert_replays(&space, &path);
                assert!(self.starts.contains(path.start()) && self.goals.contains(path.end()));
                assert_eq!([Some(back(path.cost())), Some(sum(path.actions()))], [best; 2]);
            }
        }
        match search.distances() {
            Err(error) => assert_fails(error, has_cycle),
            Ok(distances) => {
                for (at, &cost) in (0..).zip(&expected) {
                    let path = distances.path_to(&at);
                    assert_eq!(
                        [distances.get(&at).map(back), path.as_ref().map(|it| sum(it.actions()))],
                        [cost; 2]
                    );
                    path.iter().for_each(|path| assert_replays(&space, path));
                    assert!(path.is_none_or(|path| self.starts.contains(path.start())));
                }
            }
        }
        match search.negative_cycle() {
            Err(error) => assert_fails(error, false),
            Ok(None) => assert!(!has_cycle),
            Ok(Some(cycle)) => {
                let (stem, lap) = (cycle.stem(), cycle.lap());
                [stem, lap].iter().for_each(|path| assert_replays(&space, path));
                assert!(self.starts.contains(stem.start()) && sum(lap.actions()) < 0);
                assert_eq!([lap.start(), lap.end()], [stem.end(); 2]);
                let states = BTreeSet::from_iter(stem.states().iter().chain(lap.states()));
                assert_eq!(states.len(), stem.len() + lap.len());
            }
        }
    }
}

#[test]
fn answers_agree_with_brute_force() {
    for_all(3000, markets(), &|market| market.check(|cost| cost, |cost| cost, false));
}

#[test]
fn an_overflow_is_an_error_or_does_no_harm() {
    for_all(3000, markets(), &|market| {
        market.check(|cost| 14 * cost as i8, |cost| i32::from(cost) / 14, true)
    });
}

/// Tenths are not exact, so many cycles that are free on paper are a hair below zero.
#[test]
fn rounding_makes_no_cycle_negative() {
    for_all(3000, markets(), &|market| {
        market.check(|cost| f64::from(cost) / 10.0, |cost| (10.0 * cost).round() as i32, false);
    });
    // Every cycle here is free, since a cost is a difference of heights.
    let heights =
        vec(-1000..1000, 30).prop_flat_map(|it| (Just(it), vec((0..30_u32, 0..30_u32), 200)));
    for_all(50, heights.boxed(), &|(heights, pairs)| {
        let height = |at: u32| f64::from(heights[at as usize]) / 7.0;
        let edges = Vec::from_iter(pairs.iter().map(|&(a, b)| (a, b, height(b) - height(a))));
        let space = Priced::new(30, &edges, &[0]);
        assert_eq!(BellmanFord::new(&space).negative_cycle(), Ok(None));
        let distances = BellmanFord::new(&space).distances().unwrap();
        assert!(distances.iter().all(|(&at, cost)| (cost - (height(at) - height(0))).abs() < 1e-9));
    });
}

#[test]
fn floats_hide_no_real_cycle_and_lose_no_state() {
    let cost = |text| Priced::<f64>::parse(text).cost_to_g();
    assert_eq!(cost("s>a:1 a>s:-1.000000000001 a>g:1"), Err(ErrorKind::NegativeCycle));
    assert_eq!(cost("s>a:1e20 a>b:1 b>a:-2 a>g:1"), Err(ErrorKind::NegativeCycle));
    // When `a` becomes cheaper, `c` leaves the tree before it has made an offer, and the gain vanishes on the way to it.
    assert_eq!(cost("s>b:1 s>a:5 b>d:1 d>a:1 a>e:1 e>c:1e20 c>g:0"), Ok(Some(1e20)));
    for bad in ["s>g:NaN", "s>g:inf", "s>g:-inf"] {
        assert_eq!(cost(bad), Err(ErrorKind::InvalidCost));
    }
}

#[test]
fn an_overflow_matters_only_if_the_answer_may_depend_on_it() {
    let cost = |text| Priced::<i8>::parse(text).cost_to_g();
    assert_eq!(cost("s>a:100 a>g:100 s>g:90"), Ok(Some(90)));
    assert_eq!(cost("s>a:100 a>b:100 b>g:-20 s>g:90"), Ok(Some(90)));
    assert_eq!(cost("s>a:-100 a>b:-100 s>g:5"), Ok(Some(5)));
    assert_eq!(cost("s>a:100 a>b:100"), Ok(None));
    for text in ["s>a:100 a>b:100 b>g:-120 s>g:90", "s>a:100 a>g:100", "s>a:-100 a>g:-100"] {
        assert_eq!(cost(text), Err(ErrorKind::CostOverflow), "{text}");
    }
    assert_eq!(cost("s>g:-100 g>s:-100"), Err(ErrorKind::NegativeCycle));
}

#[test]
fn a_path_may_pass_through_a_goal_and_ignores_a_cycle_that_leads_to_none() {
    let space = Priced::<i32>::parse("s>g:1 g>h:-5 h>x:1 x>x:-1");
    let ranked = (&space).within(0..128);
    let path = BellmanFord::new(&ranked).visited(BitSet::new()).find(|at| (103..=104).contains(at));
    assert_eq!(path.unwrap().unwrap().cost(), -4);
    assert_eq!(kind(BellmanFord::new(&space).distances()), Some(ErrorKind::NegativeCycle));
}

/// Counts its additions.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Counted(i64);

thread_local!(static ADDITIONS: std::cell::Cell<u32> = const { std::cell::Cell::new(0) });

impl Cost for Counted {
    const ZERO: Self = Self(0);

    fn checked_add(self, other: Self) -> Option<Self> {
        ADDITIONS.set(ADDITIONS.get() + 1);
        self.0.checked_add(other.0).map(Self)
    }
}

#[test]
fn a_cycle_is_not_gone_round_once_for_each_state() {
    const LEN: u32 = 5000;
    let ring = Net::new(LEN, |n| [(n + 1) % LEN])
        .weighted(|_, _, &to| Counted(if to == 0 { -i64::from(LEN) } else { 1 }));
    assert_eq!(kind(BellmanFord::new(&ring).find(|&n| n == 9)), Some(ErrorKind::NegativeCycle));
    assert_eq!(
        BellmanFord::new(&ring).negative_cycle().unwrap().unwrap().lap().len(),
        LEN as usize
    );
    assert!(ADDITIONS.get() < 20 * LEN, "{}", ADDITIONS.get());
}

#[test]
fn a_cancel_after_the_last_expansion_is_honoured() {
    let token = CancelToken::new();
    let inside = token.clone();
    let chain = Net::new(50, move |n| {
        (n == 49).then(|| inside.cancel());
        (n < 49).then_some(n + 1)
    });
    let mut search = BellmanFord::new(&chain).limits(Limits::new().cancel_on(token));
    assert_eq!(kind(search.negative_cycle()), Some(ErrorKind::Cancelled));
    assert_eq!(search.stats().expansions, 50);
}

#[test]
fn the_errors_for_a_negative_cost_name_this_engine() {
    let space = Priced::<i32>::parse("s>g:-1");
    let errors =
        [Dijkstra::new(&space).find(|_| false).unwrap_err(), check::costs(&space, 9).unwrap_err()];
    assert!(errors.iter().all(|error| error.to_string().contains("`BellmanFord`")), "{errors:?}");
}
