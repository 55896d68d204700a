//! How property tests are run, and the random graphs that they are run on.

use std::fmt::Debug;
use std::ops::RangeInclusive;

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::support::graph_space::Net;

/// Runs `test` on this many inputs, the same on every run, and shrinks one on which it panics.
#[track_caller]
pub fn for_all<T: Debug>(cases: u32, inputs: BoxedStrategy<T>, test: &dyn Fn(T)) {
    // The default allows four steps of shrinking a case, which is too few for the slow tests.
    let (max_shrink_iters, max_shrink_time) = (100_000, 20_000);
    let config = Config { cases, max_shrink_iters, max_shrink_time, ..Config::default() };
    let config = Config { failure_persistence: None, ..config };
    // The default is a cipher, which is very slow unoptimised.
    let rng = TestRng::deterministic_rng(RngAlgorithm::XorShift);
    let outcome = TestRunner::new_with_rng(config, rng).run(&inputs, |input| {
        test(input);
        Ok(())
    });
    if let Err(failure) = outcome {
        panic!("{failure}");
    }
}

/// A graph with free moves, loops, parallel moves and repeated starts, and how to search it.
#[derive(Clone, Debug)]
pub struct Case {
    pub size: u32,
    /// Each is `(from, to, cost)`.
    pub edges: Vec<(u32, u32, u32)>,
    pub starts: Vec<u32>,
    /// Now and then there are none.
    pub goals: Vec<u32>,
    /// For the questions that take a single goal.
    pub target: u32,
    /// A number below 12 for each state, to serve as its index or score, or to shape an estimate.
    pub labels: Vec<u32>,
    /// The greatest cost or depth.
    pub bound: Option<u32>,
    pub options: Options,
}

/// The options of the best-first engines, apart from the bound. Other engines take only the set.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Whether the starts are given to the engine, in place of other ones that the space has.
    pub overrides_starts: bool,
    pub weight: f64,
    pub set: Set,
    pub scratch: Lent,
}

#[derive(Clone, Copy, Debug)]
pub enum Set {
    Default,
    /// With the standard library's hasher.
    SipHash,
    Dense,
    Packed,
    ByKey,
}

/// What an earlier search has left in the scratch that the engine is lent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lent {
    Nothing,
    Fresh,
    Finished,
    Unfinished,
}

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Any,
    /// Half of the moves are kept, and each gets a reverse of the same cost.
    Undirected,
    Acyclic,
    /// Only a tenth of the moves that lead back are kept.
    FewCycles,
}

/// Moves cost up to `dearest` units, and a bound is below `bounds` units.
#[derive(Clone, Copy, Debug)]
pub struct Costs {
    pub unit: u32,
    pub dearest: u32,
    pub bounds: u32,
}

/// So few that ties are common.
pub const CHEAP: Costs = Costs { unit: 1, dearest: 3, bounds: 6 };

/// Graphs of fewer than about `edges` moves, each with one of these shapes and kinds of cost.
///
/// Every part is drawn by itself and then fitted to the others, so that any one of them can shrink
/// while the rest stay as they are.
pub fn graphs(
    states: RangeInclusive<u32>,
    edges: usize,
    shapes: &[Shape],
    costs: &[Costs],
) -> BoxedStrategy<Case> {
    const WHOLE: u32 = 1000;
    let most = *states.end();
    let share = prop_oneof![1 => Just(0), 9 => 0..WHOLE];
    let parts = (
        vec((0..most, 0..most, share, 0..10_u8), 0..edges),
        (vec(0..most, 1..4), prop_oneof![1 => Just(vec![]), 9 => vec(0..most, 1..4)], 0..most),
        (vec(0..12_u32, most as usize), option::of(0..WHOLE), options()),
        (select(shapes.to_vec()), select(costs.to_vec()), states),
    );
    let cases = parts.prop_map(|(drawn, ends, (mut labels, bound, options), kind)| {
        let ((starts, goals, target), (shape, costs, size)) = (ends, kind);
        let scaled = |share: u32, below: u32| costs.unit * (share * below / WHOLE);
        let mut edges = Vec::new();
        for (from, to, share, lot) in drawn {
            let (from, to, cost) = (from % size, to % size, scaled(share, costs.dearest + 1));
            match shape {
                Shape::Any => edges.push((from, to, cost)),
                Shape::Undirected if lot < 5 => {
                    edges.extend([(from, to, cost), (to, from, cost)]);
                }
                Shape::Acyclic if from < to => edges.push((from, to, cost)),
                Shape::FewCycles if from < to || lot == 0 => edges.push((from, to, cost)),
                _ => {}
            }
        }
        let [starts, goals] = [starts, goals].map(|all| all.iter().map(|n| n % size).collect());
        labels.truncate(size as usize);
        let bound = bound.map(|share| scaled(share, costs.bounds));
        Case { size, edges, starts, goals, target: target % size, labels, bound, options }
    });
    cases.boxed()
}

fn options() -> impl Strategy<Value = Options> {
    let weights = select(&[1.0, 1.2, 2.0, 7.5, 1e300][..]);
    let sets = select(&[Set::Default, Set::SipHash, Set::Dense, Set::Packed, Set::ByKey][..]);
    let scratches = select(&[Lent::Nothing, Lent::Fresh, Lent::Finished, Lent::Unfinished][..]);
    (any::<bool>(), weights, sets, scratches).prop_map(
        |(overrides_starts, weight, set, scratch)| Options {
            overrides_starts,
            weight,
            set,
            scratch,
        },
    )
}

impl Case {
    pub fn net(&self) -> Net {
        Net::of_edges(self.size, &self.edges).from(self.starts.clone())
    }

    pub fn unweighted(&self) -> Self {
        Self { edges: self.edges.iter().map(|&(a, b, _)| (a, b, 1)).collect(), ..self.clone() }
    }

    /// The least cost of each state, by relaxing every edge again and again.
    pub fn costs_from(&self, starts: &[u32]) -> Vec<Option<u32>> {
        let mut costs: Vec<_> = (0..self.size).map(|n| starts.contains(&n).then_some(0)).collect();
        for _ in 0..self.size {
            for &(a, b, cost) in &self.edges {
                let through = costs[a as usize].map(|so_far| so_far + cost);
                costs[b as usize] = costs[b as usize].into_iter().chain(through).min();
            }
        }
        costs
    }

    pub fn costs(&self) -> Vec<Option<u32>> {
        self.costs_from(&self.starts)
    }

    /// The least cost from each state to a goal.
    pub fn remaining(&self) -> Vec<Option<u32>> {
        let edges = self.edges.iter().map(|&(a, b, cost)| (b, a, cost)).collect();
        Self { edges, ..self.clone() }.costs_from(&self.goals)
    }

    /// The least cost of a goal, whatever the bound.
    pub fn best(&self) -> Option<u32> {
        let costs = self.costs();
        self.goals.iter().filter_map(|&goal| costs[goal as usize]).min()
    }

    /// An admissible estimate that is seldom consistent: from `least` to four quarters of the truth.
    pub fn estimate(&self, least: u32) -> impl Fn(&u32) -> u32 {
        let remaining = self.remaining();
        move |&n| {
            let quarters = 4 - self.labels[n as usize] % (5 - least);
            remaining[n as usize].unwrap_or(40) * quarters / 4
        }
    }
}

/// Gives `$engine` the set that a case has drawn, and evaluates `$ask` with it. The default stands in for
/// the sets that do not keep whole states.
macro_rules! with_whole_set {
    ($case:ident, $engine:expr, |$name:ident| $ask:expr) => {
        match $case.options.set {
            $crate::support::random::Set::Dense => {
                let $name = &mut $engine.visited(state_space_search::visited::BitSet::new());
                $ask
            }
            $crate::support::random::Set::SipHash => {
                let $name = &mut $engine.visited($crate::support::sets::sip_hashed());
                $ask
            }
            _ => {
                let $name = &mut $engine;
                $ask
            }
        }
    };
}
pub(crate) use with_whole_set;
