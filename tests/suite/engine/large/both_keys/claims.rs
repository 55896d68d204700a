//! Random spaces with properties, and what `Bfs` says of them.

use proptest::prelude::*;
use state_space_search::{Bfs, Properties, StateSpace, Verdict, Verification};

use crate::support::assert_replays;
use crate::support::graph_space::{Edge, Net};

#[derive(Clone, Debug)]
pub struct VerifyCase {
    size: u32,
    /// How far ahead a move may lead, which sets the width of the layers.
    pub reach: u32,
    /// The states that are stuck, bad and wanted come one before each multiple of these.
    periods: [u32; 3],
    stops_at_first_failure: bool,
    pub max_depth: usize,
}

pub fn verify_cases() -> BoxedStrategy<VerifyCase> {
    let (reach, depth) =
        (prop_oneof![1..5_u32, 500..5000_u32], prop_oneof![Just(usize::MAX), 0..15_usize]);
    (1..6000_u32, reach, [1..9000_u32, 1..9000_u32, 1..9000_u32], prop::bool::weighted(0.2), depth)
        .prop_map(|(size, reach, periods, stops_at_first_failure, max_depth)| VerifyCase {
            size,
            reach,
            periods,
            stops_at_first_failure,
            max_depth,
        })
        .boxed()
}

fn is_picked(n: u32, period: u32) -> bool {
    (n + 1).is_multiple_of(period)
}

impl VerifyCase {
    pub fn net(&self) -> Net {
        let Self { size, reach, periods: [stuck, ..], .. } = *self;
        Net::new(size, move |n| {
            let step = |odd: u32| (n + 1 + ((n + 1).wrapping_mul(odd) >> 9) % reach) % size;
            let moves = [step(0x9e37_79b1), step(0x85eb_ca6b), step(0xc2b2_ae35), n / 2];
            moves.into_iter().filter(move |_| !is_picked(n, stuck))
        })
    }

    fn all_properties<T: Copy + Into<u32>>(&self) -> Properties<'static, T> {
        let [_, bad, wanted] = self.periods;
        Properties::new()
            .always("good", move |&n: &T| !is_picked(n.into(), bad))
            .sometimes("wanted", move |&n| is_picked(n.into(), wanted))
            .no_deadlock(|&n| n.into().is_multiple_of(3))
    }

    pub fn properties<T: Copy + Into<u32>>(&self) -> Properties<'static, T> {
        let properties = self.all_properties();
        if self.stops_at_first_failure { properties.stop_at_first_failure() } else { properties }
    }

    pub fn assert_agrees<S>(&self, space: &S, report: &Verification<S::State, Edge>)
    where
        S: StateSpace<State: Copy + Into<u32>, Action = Edge>,
    {
        let net = self.net();
        let expected =
            Bfs::new(&net).max_depth(self.max_depth).verify(self.all_properties()).unwrap();
        let [stuck, bad, wanted] = self.periods;
        let names = [("good", bad), ("wanted", wanted), ("no deadlock", stuck)];
        let has_failed =
            names.iter().any(|(name, _)| *name != "wanted" && report.trace(name).is_some());
        for (name, period) in names {
            let is_unknown = report.verdict(name) == Some(Verdict::Unknown);
            if self.stops_at_first_failure && has_failed && is_unknown {
                continue;
            }
            assert_eq!(report.verdict(name), expected.verdict(name), "{name}");
            let trace = report.trace(name);
            assert_eq!(trace.map(|it| it.len()), expected.trace(name).map(|it| it.len()), "{name}");
            if let Some(trace) = trace {
                assert_replays(space, trace);
                assert!((*trace.start()).into() == 0 && is_picked((*trace.end()).into(), period));
            }
        }
    }
}
