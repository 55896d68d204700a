//! Liveness properties: small locks, limits, and verdicts against brute force.

use std::collections::{BTreeSet, HashMap};

use proptest::collection::vec;
use proptest::prelude::*;
use state_space_search::visited::{ByKey, Canonical, Dominance, Hashed};
use state_space_search::{
    Bfs, CancelToken, Cycle, ErrorKind, Fair, Fairness, Limits, Properties, StateSpace, Verdict,
    Verification, from_fn, from_moves, try_from_fn,
};

use crate::support::graph_space::{Edge, Net};
use crate::support::random::for_all;
use crate::support::sets::{AnySet, SETS};
use crate::support::{assert_replays, kind};

fn bfs(net: &Net) -> Bfs<'_, Net, AnySet> {
    Bfs::new(net).visited(Box::new(Hashed::new()) as AnySet)
}

fn reach(goal: char) -> Properties<'static, u32> {
    Properties::new().eventually("it", move |&at| at == u32::from(goal))
}

fn letters(states: &[u32]) -> String {
    states.iter().map(|&at| char::from(at as u8)).collect()
}

#[test]
fn a_run_fails_by_going_round_or_by_stopping() {
    for (text, stem, lap) in
        [("a>b b>a a>g", "a", "aba"), ("a>b a>g", "ab", "b"), ("a>a a>g", "a", "aa")]
    {
        let report = bfs(&Net::parse(text)).verify(reach('g')).unwrap();
        let run = report.lasso("it").unwrap();
        assert_eq!([letters(run.stem().states()), letters(run.lap().states())], [stem, lap]);
        assert_eq!(report.trace("it"), Some(run.stem()));
    }
    assert!(bfs(&Net::parse("a>b b>g a>g g>a")).verify(reach('g')).unwrap().holds());
}

/// The step that each of two processes takes next, and whose turn it is.
type World = ([u8; 2], usize);

/// Steps from 1 on have the flag up, and the critical section is step 3.
fn lock(step: fn(World, usize) -> (u8, usize)) -> impl StateSpace<State = World, Action = usize> {
    from_moves(([0, 0], 0), move |&now: &World, emit| {
        for me in 0..2 {
            let mut next = now;
            (next.0[me], next.1) = if now.0[me] == 3 { (0, now.1) } else { step(now, me) };
            emit(me, next);
        }
    })
}

fn no_starving() -> Properties<'static, World> {
    Properties::new().always("exclusion", |now: &World| now.0 != [3, 3]).leads_to(
        "enters",
        |now| now.0[0] == 1,
        |now| now.0[0] == 3,
    )
}

#[test]
fn petersons_lock_starves_nobody_in_a_fair_run() {
    let peterson = lock(|(steps, turn), me| match steps[me] {
        0 => (1, turn),
        1 => (2, 1 - me),
        _ => (if steps[1 - me] == 0 || turn == me { 3 } else { 2 }, turn),
    });
    let report = Bfs::new(&peterson).verify(no_starving()).unwrap();
    assert_eq!(
        report.lasso("enters").unwrap().lap().actions().iter().collect::<BTreeSet<_>>().len(),
        1
    );
    assert!(Bfs::new(&peterson).verify(no_starving().weakly_fair(|&me| me)).unwrap().holds());
}

#[test]
fn a_lock_that_backs_off_starves_even_so() {
    let polite = lock(|(steps, _), me| match steps[me] {
        0 => (1, 0),
        _ => (if steps[1 - me] == 0 { 3 } else { 0 }, 0),
    });
    let report = Bfs::new(&polite).verify(no_starving().weakly_fair(|&me| me)).unwrap();
    let expected = "\
holds    exclusion
FAILS    enters: a run goes round for ever from depth 1
           0. ([0, 0], 0)
           1. 0 -> ([1, 0], 0)
         the lap begins:
           2. 1 -> ([1, 1], 0)
           3. 0 -> ([0, 1], 0)
           4. 0 -> ([1, 1], 0)
           5. 1 -> ([1, 0], 0)
states searched: 8";
    assert_eq!(report.to_string(), expected);
    let expected = "\
holds    exclusion
FAILS    enters: a run goes round for ever from depth 1
           1. 0
         the lap begins:
           2. 1
           3. 0
           4. 0
           5. 1
         ends in ([1, 0], 0)
states searched: 8";
    assert_eq!(report.brief().to_string(), expected);
}

#[test]
fn processes_that_spin_for_ever_are_cut_off_but_not_deadlocked() {
    let stubborn =
        lock(|(steps, _), me| (if steps[me] == 1 && steps[1 - me] == 0 { 3 } else { 1 }, 0));
    let properties = Properties::new()
        .always_can_reach("entry", |now: &World| now.0.contains(&3))
        .no_deadlock(|_| false);
    let report = Bfs::new(&stubborn).verify(properties).unwrap();
    assert_eq!(report.verdict("no deadlock"), Some(Verdict::Holds));
    let trace = report.trace("entry").unwrap();
    assert_eq!((trace.len(), trace.end().0, report.lasso("entry")), (2, [1, 1], None));
}

#[test]
fn each_state_is_expanded_once_however_many_properties_hold() {
    let net = Net::grid(40);
    let properties = (0..5).fold(Properties::new().no_deadlock(|_| false), |all, n| {
        all.always_can_reach(format!("reach {n}"), move |&at: &u32| at == n).leads_to(
            format!("stay {n}"),
            move |&at| at == n,
            move |&at| at <= n,
        )
    });
    let mut search = bfs(&net);
    assert!(search.verify(properties).unwrap().holds());
    assert_eq!((search.stats().expansions, search.stats().depth), (1600, 78));
}

#[test]
fn a_set_that_merges_states_is_refused_and_a_lossy_one_proves_nothing() {
    let net = Net::parse("a-b b-g");
    let properties = || Properties::new().always_can_reach("it", |&at| at == u32::from('g'));
    let merging: [AnySet; 3] = [
        Box::new(Canonical::new(Hashed::new())),
        Box::new(ByKey::new(|&at: &u32| at)),
        Box::new(Dominance::new(|&at: &u32| at, |_: &u32, _: &u32| true)),
    ];
    for set in merging {
        assert_eq!(
            kind(bfs(&net).visited(set).verify(properties())),
            Some(ErrorKind::InvalidInput)
        );
    }
    let forgetful = bfs(&net).forget_old_layers().verify(properties());
    assert_eq!(kind(forgetful), Some(ErrorKind::InvalidInput));
    for (_, set) in SETS.iter().filter(|(_, set)| !set(&net).is_exact()) {
        let report = bfs(&net).visited(set(&net)).verify(properties()).unwrap();
        assert_eq!(report.verdict("it"), Some(Verdict::Unknown));
    }
    #[cfg(feature = "parallel")]
    assert!(Bfs::new(&net).parallel().verify(properties()).unwrap().holds());
}

#[test]
fn a_failing_run_outlasts_a_limit_or_a_failing_space() {
    let next = |&n: &u32| [n + 1, if n == 5 { 3 } else { n + 1 }];
    let never = || Properties::new().eventually("it", |_: &u32| false);
    let endless = from_fn(0, next);
    for (limits, cause) in [
        (Limits::new().states(50), ErrorKind::StateLimit),
        (Limits::new().expansions(50), ErrorKind::ExpansionLimit),
    ] {
        let mut search = Bfs::new(&endless).limits(limits);
        let report = search.verify(never()).unwrap();
        assert_eq!(report.lasso("it").unwrap().lap().states(), [3, 4, 5, 3]);
        assert_eq!(report.stopped_by().map(|error| error.kind()), Some(cause));
        assert_eq!(
            kind(search.verify(Properties::new().eventually("it", |&n| n == 4))),
            Some(cause)
        );
    }
    let failing = try_from_fn(0, |n| if *n == 9 { Err("no") } else { Ok(next(n)) });
    assert_eq!(Bfs::new(&failing).verify(never()).unwrap().verdict("it"), Some(Verdict::Fails));

    let mut search = Bfs::new(&endless).limits(Limits::new().memory_bytes(100_000));
    let report = search.verify(never().always("small", |&n| n < 2)).unwrap();
    assert_eq!(report.trace("small").unwrap().states(), [0, 1, 2]);
    assert_ne!(report.verdict("it"), Some(Verdict::Holds));
}

#[test]
fn a_cancel_after_the_last_expansion_is_honoured() {
    let token = CancelToken::new();
    let inside = token.clone();
    let ring = Net::new(5000, move |n| {
        (n == 4999).then(|| inside.cancel());
        [(n + 1) % 5000]
    });
    let mut search = bfs(&ring).limits(Limits::new().cancel_on(token));
    assert_eq!(kind(search.verify(reach('g'))), Some(ErrorKind::Cancelled));
    assert_eq!(search.stats().expansions, 5000);
}

#[test]
fn the_first_failure_can_end_the_checks() {
    let properties = reach('g').eventually("other", |_| false).always("fine", |_| true);
    let report = bfs(&Net::parse("a-b")).verify(properties.stop_at_first_failure()).unwrap();
    let verdicts = ["it", "other", "fine"].map(|name| report.verdict(name).unwrap());
    assert_eq!(verdicts, [Verdict::Fails, Verdict::Unknown, Verdict::Holds]);
}

#[test]
fn a_long_lap_with_a_process_for_each_move_needs_little_stack() {
    const LEN: u32 = 200_000;
    let search = || {
        let ring = Net::new(LEN, |n| [(n + 1) % LEN]);
        let never = Properties::new().eventually("it", |_| false);
        let report = bfs(&ring).verify(never.weakly_fair(|edge: &Edge| edge.name)).unwrap();
        assert_eq!(report.lasso("it").unwrap().lap().len(), LEN as usize);

        // The last state can stay or leave, by processes whose numbers differ only in their high halves.
        let last = 1 << 16;
        let chain = from_moves(0_u32, move |&n, emit| match n {
            _ if n < last => emit(n, n + 1),
            _ if n == last => [(0, n), (last, n + 1)].into_iter().for_each(|(by, to)| emit(by, to)),
            _ => {}
        });
        let leaves = Properties::new().eventually("it", move |&n| n > last);
        assert!(Bfs::new(&chain).verify(leaves.weakly_fair(|&by| by)).unwrap().holds());
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(search).unwrap().join().unwrap();
}

/// Up to seven states, of which a set is a bit mask. The cost of a move is its group.
#[derive(Debug)]
struct Model {
    edges: Vec<(u32, u32, u32)>,
    starts: Vec<u32>,
    causes: u32,
    awaited: u32,
    /// The sets of the weak and the strong groups. No group is in both.
    weak: u32,
    strong: u32,
    max_depth: Option<usize>,
}

fn has(set: u32, member: u32) -> bool {
    set >> member & 1 == 1
}

/// The fewest moves to each place.
fn depths<T: Copy + Eq + std::hash::Hash>(
    starts: impl IntoIterator<Item = T>,
    next: impl Fn(T) -> Vec<T>,
) -> HashMap<T, usize> {
    let (mut depths, mut layer) = (HashMap::new(), Vec::from_iter(starts));
    for depth in 0.. {
        layer.retain(|&at| !depths.contains_key(&at) && depths.insert(at, depth).is_none());
        if layer.is_empty() {
            break;
        }
        layer = layer.into_iter().flat_map(&next).collect();
    }
    depths
}

impl Model {
    /// The target and the group of each move.
    fn moves(&self, from: u32) -> impl Iterator<Item = (u32, u32)> {
        self.edges.iter().filter(move |edge| edge.0 == from).map(|&(_, to, by)| (to, by))
    }

    fn next(&self, from: u32) -> Vec<u32> {
        self.moves(from).map(|(to, _)| to).collect()
    }

    /// The groups that have a move.
    fn enabled(&self, at: u32) -> u32 {
        self.moves(at).fold(0, |set, (_, by)| set | 1 << by)
    }

    fn fairness(&self, group: u32) -> Fair<u32> {
        match (has(self.weak, group), has(self.strong, group)) {
            (true, _) => Fair::Weak(group),
            (_, true) => Fair::Strong(group),
            _ => Fair::No,
        }
    }

    /// Whether a run can stop at `entry` or make a fair lap from there, that avoids one set of states and meets another.
    ///
    /// It tries every walk, with the groups that are still owed a move and the strong ones that have made one.
    fn has_fair_lap(&self, entry: u32, avoided: u32, due: u32) -> bool {
        let steps = |(at, owed, paid, has_met): (u32, u32, u32, bool)| {
            let moves = self.moves(at).filter(|&(to, _)| !has(avoided, to));
            let step = |(to, by): (u32, u32)| {
                let paid = paid | 1 << by & self.strong;
                let weak = owed & self.enabled(to) & self.weak & !(1 << by);
                let strong = (owed | self.enabled(to)) & self.strong & !paid;
                (to, weak | strong, paid, has_met || has(due, to))
            };
            moves.map(step).collect::<Vec<_>>()
        };
        let laps = depths(steps((entry, self.enabled(entry), 0, false)), steps);
        self.next(entry).is_empty() && has(due, entry)
            || laps.keys().any(|&(at, owed, _, has_met)| at == entry && owed == 0 && has_met)
    }

    /// The fewest moves before the lap of a run that fails, where no `causes` means `eventually`.
    fn shortest_stem(&self, causes: Option<u32>) -> Option<usize> {
        let arrive = |at, was_waiting: bool| {
            (at, !has(self.awaited, at) && (was_waiting || has(causes.unwrap_or(0), at)))
        };
        let starts = self.starts.iter().map(|&at| arrive(at, causes.is_none()));
        let next = |(at, waits)| self.next(at).into_iter().map(|to| arrive(to, waits)).collect();
        let failing = |&((at, waits), _): &_| waits && self.has_fair_lap(at, self.awaited, !0);
        depths(starts, next).into_iter().filter(failing).map(|(_, depth)| depth).min()
    }

    fn is_cut_off(&self, at: u32) -> bool {
        depths([at], |at| self.next(at)).keys().all(|&at| !has(self.awaited, at))
    }

    fn assert_waits(&self, run: &Cycle<u32, Edge>, causes: Option<u32>) {
        let (stem, lap) = (run.stem(), run.lap());
        assert!(lap.states().iter().all(|&at| !has(self.awaited, at)));
        let mut waiting = stem.states().iter().rev().take_while(|&&at| !has(self.awaited, at));
        match causes {
            Some(causes) => assert!(waiting.any(|&at| has(causes, at))),
            None => assert_eq!(waiting.count(), stem.states().len()),
        }
    }

    fn assert_is_fair_run(&self, net: &Net, run: &Cycle<u32, Edge>) {
        let (stem, lap) = (run.stem(), run.lap());
        assert_replays(net, stem);
        assert_replays(net, lap);
        assert!(self.starts.contains(stem.start()));
        assert_eq!([lap.start(), lap.end()], [stem.end(); 2]);
        assert_eq!(lap.is_empty(), self.next(*lap.start()).is_empty());
        let always_enabled = lap.states().iter().fold(!0, |set, &at| set & self.enabled(at));
        let ever_enabled = lap.states().iter().fold(0, |set, &at| set | self.enabled(at));
        let owed = always_enabled & self.weak | ever_enabled & self.strong;
        let moved = lap.actions().iter().fold(0, |set, edge| set | 1 << edge.cost);
        assert_eq!(owed & !moved, 0, "the lap is unfair");
    }

    fn verify<'m, F: Fairness<Edge>>(
        &'m self,
        search: Bfs<Net, AnySet>,
        with_fairness: impl Fn(Properties<'m, u32>) -> Properties<'m, u32, F>,
    ) -> Verification<u32, Edge> {
        let is_awaited = |&at: &u32| has(self.awaited, at);
        let properties = Properties::new()
            .eventually("eventually", is_awaited)
            .leads_to("leads to", |&at| has(self.causes, at), is_awaited)
            .eventually_always("stays away", move |at| !is_awaited(at))
            .always("never", move |at| !is_awaited(at))
            .always_can_reach("can reach", is_awaited)
            .no_deadlock(|_| false);
        let mut search = search.max_depth(self.max_depth.unwrap_or(usize::MAX));
        search.verify(with_fairness(properties)).unwrap()
    }

    fn check(&self, net: &Net, report: &Verification<u32, Edge>) {
        let reached = depths(self.starts.clone(), |at| self.next(at));
        let saw_all =
            reached.values().all(|&depth| self.max_depth.is_none_or(|most| depth <= most));
        let compare = |name, least: Option<usize>| {
            let expected = if least.is_some() { Verdict::Fails } else { Verdict::Holds };
            match report.verdict(name).unwrap() {
                _ if saw_all => assert_eq!(report.verdict(name), Some(expected), "{name}"),
                Verdict::Unknown => return,
                verdict => return assert_eq!([verdict, expected], [Verdict::Fails; 2], "{name}"),
            }
            assert_eq!(report.trace(name).map(|path| path.len()), least, "{name}");
        };
        for (name, causes) in [("eventually", None), ("leads to", Some(self.causes))] {
            compare(name, self.shortest_stem(causes));
            if let Some(run) = report.lasso(name) {
                self.assert_is_fair_run(net, run);
                self.assert_waits(run, causes);
            }
        }
        let entries = reached.iter().filter(|it| self.has_fair_lap(*it.0, 0, self.awaited));
        compare("stays away", entries.map(|it| *it.1).min());
        if let Some(run) = report.lasso("stays away") {
            self.assert_is_fair_run(net, run);
            assert!(run.lap().states().iter().any(|&at| has(self.awaited, at)));
        }
        let bad_states: [(_, &dyn Fn(u32) -> bool); 3] = [
            ("can reach", &|at| self.is_cut_off(at)),
            ("never", &|at| has(self.awaited, at)),
            ("no deadlock", &|at| self.next(at).is_empty()),
        ];
        for (name, is_bad) in bad_states {
            compare(name, reached.iter().filter(|it| is_bad(*it.0)).map(|it| *it.1).min());
            if let Some(trace) = report.trace(name) {
                assert_replays(net, trace);
                assert!(self.starts.contains(trace.start()) && is_bad(*trace.end()));
            }
        }
    }
}

#[test]
fn verdicts_and_runs_agree_with_brute_force() {
    let graph = (2..=7_u32, 2..=4_u32).prop_flat_map(|(size, groups)| {
        (vec((0..size, 0..size, 0..groups), 0..22), vec(0..size, 1..3))
    });
    let sets = (0..128_u32, 0..128_u32, 0..128_u32);
    // The weak and the strong groups: none, all of one kind, or a mixture.
    let fairness = prop_oneof![
        1 => Just((0, 0)),
        1 => Just((15, 0)),
        1 => Just((0, 15)),
        2 => (0..16_u32, 0..16_u32).prop_map(|(weak, strong)| (weak & !strong, strong)),
    ];
    let max_depth = proptest::option::weighted(0.2, 0..3_usize);
    let models = (graph, sets, fairness, max_depth).prop_map(
        |((edges, starts), sets, (weak, strong), max_depth)| Model {
            edges,
            starts,
            causes: sets.0,
            awaited: sets.1 & sets.2,
            weak,
            strong,
            max_depth,
        },
    );
    let point = Net::parse("a>a");
    let can_prove = |set| {
        let properties = Properties::new().eventually("any", |_: &u32| true);
        bfs(&point).visited(set).verify(properties).is_ok_and(|report| report.holds())
    };
    let numbering = Vec::from_iter(SETS.iter().filter(|(_, set)| can_prove(set(&point))));
    assert_eq!(numbering.len(), if cfg!(feature = "serde") { 6 } else { 5 });
    for_all(4000, models.boxed(), &|model| {
        let net = Net::of_edges(7, &model.edges).from(model.starts.clone());
        let report = model.verify(bfs(&net), |it| it.fair(|edge: &Edge| model.fairness(edge.cost)));
        model.check(&net, &report);
        // Each set agrees, and so do the shorter ways to say the same.
        for (_, set) in &numbering {
            let search = bfs(&net).visited(set(&net));
            let other = match (model.weak, model.strong) {
                (0, 0) => model.verify(search, |it| it),
                (15, 0) => model.verify(search, |it| it.weakly_fair(|edge: &Edge| edge.cost)),
                _ => model.verify(search, |it| it.fair(|edge: &Edge| model.fairness(edge.cost))),
            };
            assert_eq!(other.to_string(), report.to_string());
        }
    });
}
