//! Weak, strong and no fairness. Small models are also tried against brute force in `liveness`.

use std::cell::Cell;

use proptest::collection::vec;
use proptest::prelude::*;
use state_space_search::{
    Bfs, ErrorKind, Fair, Fairness, Limits, Properties, StateSpace, Verdict, from_moves,
};

use crate::support::assert_replays;
use crate::support::graph_space::{Edge, Net};
use crate::support::random::for_all;

type Deed = &'static str;

fn stuck_until_reboot() -> impl StateSpace<State = bool, Action = Deed> {
    from_moves(false, |&is_up, emit| {
        if !is_up {
            emit("retry", false);
            emit("reboot", true);
        }
    })
}

fn comes_up() -> Properties<'static, bool> {
    Properties::new().eventually("up", |&is_up| is_up)
}

#[test]
fn an_optional_process_is_refused() {
    fn assert_refused(properties: Properties<bool, impl Fairness<Deed>>) {
        let error = Bfs::new(&stuck_until_reboot()).verify(properties).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidInput);
        assert!(error.to_string().contains("use `fair`, with `Fair::No`"), "{error}");
    }
    let optional = |&deed: &Deed| (deed != "reboot").then_some(deed);
    assert_refused(comes_up().weakly_fair(optional));
    assert_refused(comes_up().weakly_fair(|_: &Deed| &None::<u8>));
    assert_refused(comes_up().weakly_fair(|_: &Deed| Fair::<u8>::No));
    assert_refused(Properties::new().weakly_fair(optional).always("fine", |_| true));

    // Where `None` is meant as a process, it can still be one.
    let space = stuck_until_reboot();
    assert!(
        Bfs::new(&space).verify(comes_up().fair(|it| Fair::Weak(optional(it)))).unwrap().holds()
    );
    assert!(
        Bfs::new(&space).verify(comes_up().weakly_fair(|it| (optional(it), 0))).unwrap().holds()
    );
}

#[test]
fn an_action_without_fairness_need_not_happen() {
    let fairness = |&deed: &Deed| if deed == "reboot" { Fair::No } else { Fair::Weak(deed) };
    let report = Bfs::new(&stuck_until_reboot()).verify(comes_up().fair(fairness)).unwrap();
    assert_eq!(report.lasso("up").unwrap().lap().actions(), ["retry"]);
}

#[test]
fn a_move_that_changes_nothing_counts_until_it_is_filtered_out() {
    let one_process = || comes_up().weakly_fair(|_: &Deed| ());
    assert!(!Bfs::new(&stuck_until_reboot()).verify(one_process()).unwrap().holds());
    let filtered = stuck_until_reboot().filter_moves(|a, _, b| a != b);
    assert!(Bfs::new(&filtered).verify(one_process()).unwrap().holds());
}

#[test]
fn a_lossy_channel_delivers_only_with_strong_fairness() {
    let channel = from_moves("ready", |&now, emit| match now {
        "ready" => emit("send", "sent"),
        "sent" => {
            emit("lose", "ready");
            emit("deliver", "delivered");
        }
        _ => {}
    });
    let properties = |delivery| {
        Properties::new().eventually("it", |&now| now == "delivered").fair(move |&deed: &Deed| {
            match deed {
                "send" => Fair::Weak(deed),
                "deliver" => delivery,
                _ => Fair::No,
            }
        })
    };
    let report = Bfs::new(&channel).verify(properties(Fair::Weak("deliver"))).unwrap();
    assert_eq!(report.lasso("it").unwrap().lap().actions(), ["send", "lose"]);
    assert!(Bfs::new(&channel).verify(properties(Fair::Strong("deliver"))).unwrap().holds());
    // It is not in the weak group with the same key, or sending would do for it.
    assert!(Bfs::new(&channel).verify(properties(Fair::Strong("send"))).unwrap().holds());
    #[cfg(feature = "parallel")]
    assert!(Bfs::new(&channel).parallel().verify(properties(Fair::Strong(""))).unwrap().holds());
}

#[test]
fn a_lap_round_a_hub_lists_its_moves_only_a_few_times() {
    const SPOKES: u32 = 2000;
    for strength in [Fair::Weak, Fair::Strong] {
        // Each process can always move, and its moves lead to the hub or away from it.
        let emitted = Cell::new(0);
        let hub = from_moves(true, |&is_hub, emit| {
            emitted.set(emitted.get() + SPOKES);
            (0..SPOKES).for_each(|process| emit(process, !is_hub));
        });
        let never = Properties::new().eventually("it", |_| false).fair(|&by| strength(by));
        let report = Bfs::new(&hub).verify(never).unwrap();
        let mut moved = report.lasso("it").unwrap().lap().actions().to_vec();
        assert!(moved.len() <= 2 * SPOKES as usize);
        moved.sort();
        moved.dedup();
        assert!(moved.into_iter().eq(0..SPOKES));
        assert_eq!(emitted.get(), 4 * SPOKES);
    }
}

#[test]
fn a_lap_replays_though_the_moves_come_in_another_order() {
    let calls = Cell::new(0);
    let shifting = from_moves(0, |_, emit| {
        calls.set(calls.get() + 1);
        (0..5).for_each(|n| emit((n + calls.get()) % 5, (n + calls.get()) % 5 % 2));
    });
    let never = Properties::new().eventually("it", |_| false).fair(|&by| Fair::Strong(by));
    let report = Bfs::new(&shifting).verify(never).unwrap();
    let lap = report.lasso("it").unwrap().lap();
    assert_replays(&shifting, lap);
    assert!((0..5).all(|by| lap.actions().contains(&by)));
}

#[test]
fn strong_fairness_gives_its_verdict_or_runs_out_of_memory() {
    const LEN: u32 = 300;
    let walk = Net::new(LEN, |n| [n.saturating_sub(1), (n + 1).min(LEN - 1)]);
    let each_move = |edge: &Edge| Fair::Strong(edge.name);
    for target in [LEN - 1, LEN] {
        let properties =
            || Properties::new().eventually("it", move |&n| n == target).fair(each_move);
        let mut search = Bfs::new(&walk);
        let verdict = search.verify(properties()).unwrap().verdict("it");
        assert_eq!(verdict, Some(if target < LEN { Verdict::Holds } else { Verdict::Fails }));

        let enough = search.stats().memory_bytes;
        let refusals = (1..=40).filter(|part| {
            search.set_limits(Limits::new().memory_bytes(enough * part / 20));
            let outcome = search.verify(properties());
            match outcome {
                Ok(ref report) => assert_eq!(report.verdict("it"), verdict),
                Err(ref error) => assert_eq!(error.kind(), ErrorKind::MemoryLimit),
            }
            outcome.is_err()
        });
        let refusals = refusals.count();
        assert!((1..40).contains(&refusals), "{refusals}");
    }
}

/// Up to 64 states, of which a set is a bit mask. The last is awaited, and the cost of a move is its group.
#[derive(Debug)]
struct Chain {
    len: u32,
    edges: Vec<(u32, u32, u32)>,
}

fn has(set: u64, state: u32) -> bool {
    set >> state & 1 == 1
}

fn fairness(group: u32) -> Fair<u32> {
    match group {
        0 => Fair::No,
        1 | 2 => Fair::Weak(group),
        _ => Fair::Strong(group),
    }
}

impl Chain {
    fn enables(&self, state: u32, group: u32) -> bool {
        self.edges.iter().any(|edge| edge.0 == state && edge.2 == group)
    }

    /// What one or more moves within `part` reach from `state`, or else what reaches it.
    fn closure(&self, state: u32, part: u64, is_backward: bool) -> u64 {
        let (mut set, mut before) = (0, !0);
        while set != before {
            before = set;
            for &(from, to, _) in &self.edges {
                let (from, to) = if is_backward { (to, from) } else { (from, to) };
                if from == state || has(set, from) {
                    set |= 1 << to & part;
                }
            }
        }
        set
    }

    /// The states that a lap with these states and groups is unfair in.
    fn unfair_states(&self, states: u64, has_moved: impl Fn(u32) -> bool) -> u64 {
        let is_unfair = |group| match fairness(group) {
            Fair::Weak(_) => (0..self.len).all(|it| !has(states, it) || self.enables(it, group)),
            strong_or_no => strong_or_no != Fair::No,
        };
        let idle = self.edges.iter().filter(|edge| has(states, edge.0) && !has_moved(edge.2));
        idle.filter(|edge| is_unfair(edge.2)).fold(0, |set, edge| set | 1 << edge.0)
    }

    /// The states of `part` that lie on a fair lap within it, by the textbook's recursion.
    fn on_fair_laps(&self, mut part: u64) -> u64 {
        let mut found = 0;
        while part != 0 {
            let first = part.trailing_zeros();
            let component = self.closure(first, part, false) & self.closure(first, part, true);
            let inside =
                self.edges.iter().filter(|it| has(component, it.0) && has(component, it.1));
            let moved = inside.fold(0_u128, |set, edge| set | 1 << edge.2);
            found |= match self.unfair_states(component, |group| moved >> group & 1 == 1) {
                0 => component,
                unfair => self.on_fair_laps(component & !unfair),
            };
            part &= !component & !(1 << first);
        }
        found
    }
}

/// Moves between near neighbours, most in a group of their own, take many rounds to judge.
#[test]
fn long_chains_agree_with_the_textbook() {
    let group = || prop_oneof![1 => 0..5_u32, 4 => 5..128_u32];
    let link = (group(), group(), proptest::option::weighted(0.3, (0..5_u32, group())));
    for_all(300, vec(link, 8..30).boxed(), &|links| {
        let len = links.len() as u32 + 1;
        let moves = (0_u32..).zip(links).flat_map(|(at, (up, down, extra))| {
            let extra =
                extra.map(|(step, by)| (at, (at + step).saturating_sub(2).min(len - 1), by));
            [(at, at + 1, up), (at, at.saturating_sub(1), down)].into_iter().chain(extra)
        });
        let chain = Chain { len, edges: moves.collect() };
        let (net, last) = (Net::of_edges(len, &chain.edges), len - 1);
        for awaited in [1 << last, 0] {
            let traps = chain.on_fair_laps(((1 << len) - 1) & !awaited) | 1 << last & !awaited;
            for start in [0, len / 2, last - 1] {
                let properties = Properties::new()
                    .eventually("it", move |&at| has(awaited, at))
                    .fair(|edge: &Edge| fairness(edge.cost));
                let report = Bfs::new(&net).starts([start]).verify(properties).unwrap();
                let nearest = Bfs::new(&net).starts([start]).find(|&at| has(traps, at)).unwrap();
                assert_eq!(report.holds(), nearest.is_none());
                let Some(run) = report.lasso("it") else { continue };
                assert_eq!(run.stem().len(), nearest.unwrap().len());

                let lap = run.lap();
                assert_replays(&net, lap);
                assert_eq!([lap.start(), lap.end()], [run.stem().end(); 2]);
                let states = lap.states().iter().fold(0, |set, at| set | 1 << at);
                let has_moved = |group| lap.actions().iter().any(|edge| edge.cost == group);
                assert_eq!(chain.unfair_states(states, has_moved) | states & awaited, 0);
            }
        }
    });
}
