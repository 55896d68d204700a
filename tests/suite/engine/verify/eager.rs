//! `eager` and its check, on a ring election and on random programs whose private steps can loop.

#[path = "../../../../examples/models/ring.rs"]
mod ring;

use std::cell::Cell;

use proptest::collection::vec;
use proptest::prelude::*;
use ring::{Ring, Round};
use state_space_search::{
    Bfs, Dfs, ErrorKind, Properties, RandomWalks, StateSpace, Verdict, check, from_fn, from_moves,
};

use crate::support::engines::{self, Ask};
use crate::support::graph_space::{Edge, Net};
use crate::support::random::for_all;
use crate::support::{assert_replays, kind};

#[test]
fn a_ring_of_ten_has_few_states_left() {
    let ring = |nodes, confuses_numbers| Ring { nodes, confuses_numbers }.eager(ring::is_harmless);
    assert_eq!(Bfs::new(&ring(10, false)).census().unwrap().total(), 30);
    assert_eq!(check::eager(&ring(5, false), Round::leaders, 1000), Ok(144));
    assert!(Bfs::new(&ring(10, true)).find(|now| now.leaders() > 1).unwrap().is_some());
}

/// A statement, with the lines that may follow it.
#[derive(Clone, Copy, Debug)]
enum Statement {
    Private(u32),
    Choose(u32, u32),
    Write(u32, u32),
    Await(u32, u32),
    Halt,
}

/// Three processes of four lines, and one shared variable. Each has two bits of a state, the variable last. What is observed
/// is the variable, and who is at line 3.
#[derive(Clone, Debug)]
struct Program(Vec<Statement>);

const STATES: u32 = 256;

fn field(state: u32, nth: u32) -> u32 {
    state >> (2 * nth) & 3
}

fn with_field(state: u32, nth: u32, value: u32) -> u32 {
    state & !(3 << (2 * nth)) | value << (2 * nth)
}

fn observed(&state: &u32) -> u32 {
    (0..3).fold(field(state, 3), |bits, process| 2 * bits + u32::from(field(state, process) == 3))
}

impl Program {
    /// A move costs 0 if it is private.
    fn net(&self) -> Net {
        let mut edges = Vec::new();
        for (state, process) in (0..STATES).flat_map(|state| (0..3).map(move |it| (state, it))) {
            let mut add =
                |from, line, cost| edges.push((state, with_field(from, process, line), cost));
            match self.0[(4 * process + field(state, process)) as usize] {
                Statement::Private(line) => add(state, line, 0),
                Statement::Choose(one, other) => {
                    [one, other].into_iter().for_each(|it| add(state, it, 1))
                }
                Statement::Write(value, line) => add(with_field(state, 3, value), line, 1),
                Statement::Await(value, line) if value == field(state, 3) => add(state, line, 1),
                Statement::Await(..) | Statement::Halt => {}
            }
        }
        Net::of_edges(STATES, &edges)
    }
}

fn is_private(from: &u32, edge: &Edge, to: &u32) -> bool {
    edge.cost == 0 && observed(from) == observed(to)
}

/// Most statements go on to the next line, so that much of a program is reached.
fn programs() -> BoxedStrategy<Program> {
    let statement = (0..16, 0..4_u32, prop_oneof![2 => Just(1), 1 => 0..4_u32]);
    let programs = vec(statement, 12).prop_map(|drawn| {
        let statements = (0..).zip(drawn).map(|(here, (kind, value, jump))| {
            let line = (here + jump) % 4;
            match kind {
                0..9 => Statement::Private(line),
                9 => Statement::Choose(value, line),
                10..14 => Statement::Write(value, line),
                14 => Statement::Await(value, line),
                _ => Statement::Halt,
            }
        });
        Program(statements.collect())
    });
    programs.boxed()
}

/// Whether each observation can be made, and whether there is a deadlock.
fn properties() -> Properties<'static, u32> {
    (0..32).fold(Properties::new().no_deadlock(|_| false), |all, seen| {
        all.sometimes(seen.to_string(), move |state| observed(state) == seen)
    })
}

#[test]
fn verdicts_are_the_same_with_and_without_it() {
    let (whole_states, reduced_states) = (Cell::new(0), Cell::new(0));
    for_all(400, programs(), &|program| {
        let net = program.net();
        let reduced = (&net).eager(is_private);
        check::eager(&reduced, observed, 1000).unwrap();
        let (mut whole, mut bfs) = (Dfs::new(&net), Bfs::new(&reduced));
        let expected = whole.verify(properties()).unwrap();
        let exact =
            [bfs.verify(properties()), Dfs::new(&reduced).verify(properties())].map(Result::unwrap);
        let walked =
            RandomWalks::new(&reduced).walks(2).max_depth(20).verify(properties()).unwrap();
        for name in (0..32).map(|seen| seen.to_string()).chain(["no deadlock".into()]) {
            for report in &exact {
                assert_eq!(report.verdict(&name), expected.verdict(&name), "{name}");
                report.trace(&name).iter().for_each(|trace| assert_replays(&net, trace));
            }
            assert!(
                [expected.verdict(&name), Some(Verdict::Unknown)].contains(&walked.verdict(&name))
            );
        }
        whole_states.set(whole_states.get() + whole.stats().states);
        reduced_states.set(reduced_states.get() + bfs.stats().states);
    });
    assert!(
        5 * reduced_states.get() < 4 * whole_states.get(),
        "{reduced_states:?} of {whole_states:?}"
    );
}

#[test]
fn every_engine_and_set_finds_what_can_be_observed() {
    let all = engines::all();
    for_all(6, programs(), &|program| {
        let net = program.net();
        let is_goal = |state: &u32| field(*state, 3) == 2;
        let is_reachable = Dfs::new(&net).reachable().unwrap().iter().any(is_goal);
        // The table takes a `Net` and one goal, to which every goal now leads.
        let reduced = net.eager(is_private);
        let net = Net::new(STATES + 1, move |state| {
            let mut next = Vec::from_iter((state < STATES && is_goal(&state)).then_some(STATES));
            if state < STATES {
                reduced.successors(&state, |_, to| next.push(to));
            }
            next
        });
        let ask = Ask::new(&net, STATES);
        engines::each_of(&all, &ask, |engine| {
            if let Some(find) = engine.find.as_ref().filter(|_| engine.remembers && engine.exact) {
                assert_eq!(find(&ask).unwrap().is_some(), is_reachable);
            }
        });
    });
}

#[test]
fn a_long_loop_hides_no_move_and_takes_few_looks_ahead() {
    const LEN: u32 = 3000;
    let calls = Cell::new(0);
    let spinning = from_moves((0, false), |&(at, is_done), emit| {
        calls.set(calls.get() + 1);
        // The loop is entered by a tail.
        emit(true, (if at == LEN { LEN / 2 } else { at + 1 }, is_done));
        emit(false, (at, true));
    });
    let reduced = spinning.eager(|_, &is_spin, _| is_spin);
    assert!(Dfs::new(&reduced).find(|state| state.1).unwrap().is_some());
    assert!(calls.get() < 20 * LEN, "{calls:?}");
}

#[test]
fn a_hash_that_tells_nothing_apart_only_costs_the_reduction() {
    #[derive(Clone, PartialEq, Eq)]
    struct Blurred(u32, bool);

    impl std::hash::Hash for Blurred {
        fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
    }

    let spinning =
        from_fn(Blurred(0, false), |it| [Blurred((it.0 + 1) % 5, it.1), Blurred(it.0, true)]);
    let reduced = spinning.eager(|from, _, to| from.0 != to.0);
    assert_eq!(Dfs::new(&reduced).reachable().unwrap().len(), 10);
}

#[test]
#[cfg(feature = "std")]
fn a_failure_is_traced_to_its_own_state_and_not_to_one_that_looked_ahead() {
    for last in 1..20 {
        let chain = Net::new(99, move |n| {
            (n == last).then(|| std::panic::resume_unwind(Box::new(())));
            [n + 1]
        });
        let reduced = (&chain).eager((|_, _, _| true) as fn(&u32, &Edge, &u32) -> bool);
        let report = Dfs::new(&reduced).verify(Properties::new().no_failure()).unwrap();
        assert_eq!(*report.trace("no failure").unwrap().end(), last);
    }
}

#[test]
fn liveness_and_properties_of_moves_are_refused_through_any_adaptor() {
    let net = Net::grid(3);
    let reduced = Box::new((&net).eager(is_private).filter_moves(|_, _, _| true).within(0..9));
    let on_moves = Properties::new().sometimes_move("it", |_: &u32, _, _| true);
    let live = Properties::new().eventually_always("it", |_| true);
    for error in [Dfs::new(&reduced).verify(on_moves), Bfs::new(&reduced).verify(live)]
        .map(Result::unwrap_err)
    {
        assert_eq!(error.kind(), ErrorKind::InvalidInput);
        assert!(
            error.to_string().starts_with("\"it\" cannot be checked, since `eager`"),
            "{error}"
        );
    }
}

#[test]
fn the_check_names_the_moves_that_break_the_promise() {
    // Harmless moves cost 0, and only being at `g` is observed.
    let outcome = |text| {
        let net = Net::parse(text);
        check::eager(&net.eager(|_, edge, _| edge.cost == 0), |&at| at == u32::from('g'), 100)
    };
    let message = |text| outcome(text).unwrap_err().to_string();
    assert_eq!(outcome("a>b:0 a>c b>d c>d:0"), Ok(4));
    assert!(
        message("a>g:0").contains("from 97 to 103 changes what is observed, from false to true")
    );
    // Another move disables it; it disables another; the order matters; it is one side of a choice.
    for text in ["a>b:0 a>c b>d", "a>b:0 a>c c>d:0", "a>b:0 a>c b>d c>e:0", "a>b:0 a>c:0"] {
        assert!(message(text).starts_with("from 97, the harmless move Edge { name: "), "{text}");
        assert_eq!(kind(outcome(text)), Some(ErrorKind::BrokenContract));
    }
    // Once it has been put off, the closure no longer calls it harmless. It must still be.
    assert_eq!(outcome("a>b:0 a>c b>d c>d"), Ok(4));
    assert!(message("a>b:0 a>c b>d c>d c>g").starts_with("from 99, the harmless move"));
}

#[test]
fn the_check_follows_up_every_move_of_a_space_that_just_fits() {
    let bits = Net::new(64, |n| (0..6).map(move |bit| n | 1 << bit).filter(move |&to| to != n));
    let reduced = bits.eager(|&from, _, &to| from == 0 && (to == 1 || to >= 8));
    assert_eq!(kind(check::eager(&reduced, |n| n & 3 == 2, 64)), Some(ErrorKind::BrokenContract));
}

#[test]
fn a_promise_that_passes_the_check_changes_no_verdict() {
    let passed = Cell::new(0);
    for_all(3000, vec((0..5_u32, 0..5_u32, 0..3_u32), 2..9).boxed(), &|edges| {
        let net = Net::of_edges(5, &edges);
        let reduced = (&net).eager((|_, edge, _| edge.cost == 0) as fn(&u32, &Edge, &u32) -> bool);
        if check::eager(&reduced, |&at| at == 4, 100).is_ok() {
            let properties =
                || Properties::new().sometimes("four", |&at| at == 4).no_deadlock(|_| false);
            let reports =
                [Dfs::new(&net).verify(properties()), Dfs::new(&reduced).verify(properties())];
            let [whole, part] = reports
                .map(|it| ["four", "no deadlock"].map(|name| it.as_ref().unwrap().verdict(name)));
            assert_eq!(whole, part);
            passed.set(passed.get() + u32::from(edges.iter().any(|it| (it.0, it.2) == (0, 0))));
        }
    });
    assert!(passed.get() > 200, "{passed:?}");
}
