//! Every property but liveness, on every engine that checks them all, against brute force.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use state_space_search::visited::Hashed;
use state_space_search::{
    Bfs, Dfs, Error, ErrorKind, Limits, OnMoves, Properties, RandomWalks, Result, StateSpace,
    Verdict, Verification, from_moves,
};

use crate::support::graph_space::{Edge, Net};
use crate::support::random::{CHEAP, Case, Shape, for_all, graphs};
use crate::support::sets::{AnySet, SETS};
use crate::support::{assert_replays, kind};

type Claims<'p> = Properties<'p, u32, (), OnMoves<'p, u32, Edge>>;
type Report = Result<Verification<u32, Edge>>;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Checker {
    Bfs,
    /// A liveness property that holds sends it through its other loop.
    RecordingBfs,
    #[cfg(feature = "parallel")]
    ParallelBfs,
    Dfs,
    Walks,
}

const CHECKERS: &[Checker] = &[
    Checker::Bfs,
    Checker::RecordingBfs,
    #[cfg(feature = "parallel")]
    Checker::ParallelBfs,
    Checker::Dfs,
    Checker::Walks,
];

impl Checker {
    fn verify(self, net: &Net, claims: Claims) -> Report {
        self.verify_with(net, Box::new(Hashed::new()), claims, Limits::new())
    }

    fn verify_with(self, net: &Net, set: AnySet, claims: Claims, limits: Limits) -> Report {
        match self {
            Self::Bfs => Bfs::new(net).visited(set).limits(limits).verify(claims),
            Self::RecordingBfs => {
                Self::Bfs.verify_with(net, set, claims.eventually("live", |_| true), limits)
            }
            #[cfg(feature = "parallel")]
            Self::ParallelBfs => Bfs::new(net).parallel().limits(limits).verify(claims),
            Self::Dfs => Dfs::new(net).visited(set).limits(limits).verify(claims),
            Self::Walks => {
                RandomWalks::new(net).walks(60).max_depth(40).limits(limits).verify(claims)
            }
        }
    }

    fn is_breadth_first(self) -> bool {
        !matches!(self, Self::Dfs | Self::Walks)
    }
}

fn anything() -> Claims<'static> {
    Properties::new().always_move("anything", |_, _, _| true)
}

fn claims(case: &Case) -> Claims<'_> {
    Properties::new()
        .always("no goal", |at| !case.goals.contains(at))
        .sometimes("the target", |&at| at == case.target)
        .no_deadlock(|&at| case.labels[at as usize] < 6)
        .always_move("cheap", |_, edge: &Edge, _| edge.cost < 3)
        .sometimes_move("down to the target", |from, _, &to| to == case.target && *from > to)
        .no_failure()
}

/// Compares a report with brute force. A search that `saw_all` must settle every property.
fn check(case: &Case, report: &Verification<u32, Edge>, saw_all: bool, is_shortest: bool) {
    let (net, depths) = (case.net(), case.unweighted().costs());
    let is_stuck = |at| case.labels[at as usize] >= 6 && case.edges.iter().all(|it| it.0 != at);
    let judge = |name, is_example: bool, least: Option<u32>| {
        let verdict = if least.is_some() == is_example { Verdict::Holds } else { Verdict::Fails };
        match report.trace(name) {
            None if !saw_all => assert_eq!(report.verdict(name), Some(Verdict::Unknown), "{name}"),
            _ => assert_eq!(report.verdict(name), Some(verdict), "{name}"),
        }
        let trace = report.trace(name)?;
        assert_replays(&net, trace);
        assert!(case.starts.contains(trace.start()));
        assert!(!is_shortest || Some(trace.len() as u32) == least, "{name}");
        Some(trace)
    };
    let of_states: [(_, _, &dyn Fn(u32) -> bool); 4] = [
        ("no goal", false, &|at| case.goals.contains(&at)),
        ("the target", true, &|at| at == case.target),
        ("no deadlock", false, &is_stuck),
        ("no failure", false, &|_| false),
    ];
    for (name, is_example, is_witness) in of_states {
        let least =
            (0..case.size).filter(|&at| is_witness(at)).filter_map(|at| depths[at as usize]);
        assert!(judge(name, is_example, least.min()).is_none_or(|trace| is_witness(*trace.end())));
    }
    type IsWitness<'a> = &'a dyn Fn((u32, u32, u32)) -> bool;
    let of_moves: [(_, _, IsWitness); 2] = [
        ("cheap", false, &|(_, _, cost)| cost == 3),
        ("down to the target", true, &|(from, to, _)| to == case.target && from > to),
    ];
    for (name, is_example, is_witness) in of_moves {
        let witnesses = case.edges.iter().filter(|&&edge| is_witness(edge));
        let least = witnesses.filter_map(|edge| Some(depths[edge.0 as usize]? + 1)).min();
        if let Some(trace) = judge(name, is_example, least) {
            let (&from, edge, &to) = trace.steps().last().unwrap();
            assert!(is_witness((from, to, edge.cost)));
        }
    }
}

#[test]
fn verdicts_and_traces_agree_with_brute_force() {
    for_all(300, graphs(1..=12, 24, &[Shape::Any, Shape::FewCycles], &[CHEAP]), &|case| {
        let net = case.net();
        for &checker in CHECKERS {
            let report = checker.verify(&net, claims(&case)).unwrap();
            check(&case, &report, checker != Checker::Walks, checker.is_breadth_first());
        }
        for (facts, set) in SETS {
            for checker in [Checker::Bfs, Checker::Dfs] {
                let report = checker.verify_with(&net, set(&net), claims(&case), Limits::new());
                check(&case, &report.unwrap(), facts.exact, checker == Checker::Bfs);
            }
        }
    });
}

#[test]
fn no_trace_goes_beyond_max_depth() {
    // The last move leads back, so no state lies beyond the bound.
    let ring = Net::parse("a>b b>c c>a");
    for is_recorded in [false, true] {
        let verdict = |max_depth| {
            let mut claims = anything().always_move("up", |from, _, to| from < to);
            if is_recorded {
                claims = claims.eventually("live", |_| true);
            }
            let mut bfs =
                Bfs::new(&ring).visited(Box::new(Hashed::new()) as AnySet).max_depth(max_depth);
            bfs.verify(claims).unwrap().verdict("up").unwrap()
        };
        assert_eq!([1, 2, 3].map(verdict), [Verdict::Unknown, Verdict::Unknown, Verdict::Fails]);
    }
}

/// A chain whose state 3 panics after its first move. This kind of panic prints nothing.
fn panicking() -> Net {
    Net::new(100, |n| {
        let moves = (0..2).inspect(move |&nth| {
            if (n, nth) == (3, 1) {
                resume_unwind(Box::new("three is too many"));
            }
        });
        moves.map(move |_| n + 1)
    })
}

#[test]
#[cfg(feature = "std")]
fn a_panic_of_the_space_keeps_its_trace_and_its_message() {
    for &checker in CHECKERS {
        let claims = anything()
            .no_failure()
            .always("below four", |&n| n < 4)
            .always_move("not to four", |_, _, &to| to != 4);
        let report = checker.verify(&panicking(), claims).unwrap();
        assert_eq!(report.trace("no failure").unwrap().states(), [0, 1, 2, 3], "{checker:?}");
        assert_eq!(report.trace("not to four").unwrap().states(), [0, 1, 2, 3, 4]);
        assert!(report.trace("below four").is_none_or(|trace| trace.len() == 4));
        assert_eq!(report.verdict("anything"), Some(Verdict::Unknown));
        assert_eq!(report.stopped_by().unwrap().kind(), ErrorKind::Space);
        assert!(report.has_failed() && report.to_string().contains("panicked: three is too many"));
    }
}

#[test]
fn other_panics_are_not_caught() {
    for &checker in CHECKERS {
        let panics = |net: Net, claims| {
            catch_unwind(AssertUnwindSafe(|| checker.verify(&net, claims))).is_err()
        };
        assert!(panics(panicking(), anything()));
        let careless = |&n: &u32| n < 2 || resume_unwind(Box::new(()));
        assert!(panics(Net::grid(3), anything().no_failure().always("careless", careless)));
        let careless = move |_: &u32, _: &Edge, to: &u32| careless(to);
        assert!(panics(Net::grid(3), anything().no_failure().always_move("careless", careless)));
    }
}

#[test]
#[cfg(all(feature = "std", feature = "parallel"))]
fn a_panic_on_another_thread_has_a_shortest_trace() {
    let tree = Net::new(1 << 16, |n| {
        (n == 6000).then(|| resume_unwind(Box::new(String::from("deep down"))));
        [2 * n + 1, 2 * n + 2]
    });
    let claims = anything().no_failure().sometimes_move("it", |_, _, &to| to == 5000);
    let report =
        crate::support::engines::pooled(|| Checker::ParallelBfs.verify(&tree, claims)).unwrap();
    for (name, end) in [("no failure", 6000), ("it", 5000)] {
        let trace = report.trace(name).unwrap();
        assert_eq!((trace.len(), *trace.end()), (12, end));
    }
    assert!(report.to_string().contains("deep down"));
}

/// Its state 2 gives an error of this kind.
struct Failing(ErrorKind);

impl StateSpace for Failing {
    type State = u32;
    type Action = ();

    fn starts(&self) -> impl IntoIterator<Item = u32> {
        [0]
    }

    fn successors(&self, &n: &u32, mut emit: impl FnMut((), u32)) {
        emit((), n + 1);
    }

    fn try_successors(&self, n: &u32, emit: impl FnMut((), u32)) -> Result<()> {
        self.successors(n, emit);
        if *n == 2 { Err(Error::new(self.0, "the disk is gone")) } else { Ok(()) }
    }
}

#[test]
fn an_error_of_the_space_is_a_failure_whatever_its_kind() {
    for cause in [ErrorKind::Space, ErrorKind::Io] {
        let report = Dfs::new(&Failing(cause)).verify(Properties::new().no_failure()).unwrap();
        assert_eq!(report.trace("no failure").unwrap().states(), [0, 1, 2]);
        assert!(report.to_string().contains("the disk is gone"));
        let outcome = Dfs::new(&Failing(cause)).verify(Properties::new().always("any", |_| true));
        assert_eq!(kind(outcome), Some(cause));
    }
}

#[test]
fn a_failure_outlasts_a_limit() {
    let chain = Net::new(1 << 20, |n| [n + 1]);
    for &checker in CHECKERS {
        for (limits, cause) in [
            (Limits::new().states(20), ErrorKind::StateLimit),
            (Limits::new().expansions(20), ErrorKind::ExpansionLimit),
        ] {
            let verify = |claims| {
                checker.verify_with(&chain, Box::new(Hashed::new()), claims, limits.clone())
            };
            assert_eq!(kind(verify(anything().no_failure())), Some(cause));
            let report = verify(anything().always_move("small", |_, _, &to| to < 3)).unwrap();
            assert_eq!(report.trace("small").unwrap().states(), [0, 1, 2, 3]);
            assert_eq!(report.stopped_by().unwrap().kind(), cause);
        }
    }
}

#[track_caller]
fn assert_refused(report: Report, name: &str) {
    let error = report.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidInput);
    assert!(error.to_string().starts_with(&format!("{name:?} cannot be checked")), "{error}");
}

#[test]
fn an_engine_refuses_by_name_what_it_cannot_check() {
    let net = Net::grid(3);
    let liveness: [fn(Claims<'static>) -> Claims<'static>; 4] = [
        |claims| claims.eventually("it", |_| true),
        |claims| claims.leads_to("it", |_| true, |_| true),
        |claims| claims.eventually_always("it", |_| true),
        |claims| claims.always_can_reach("it", |_| true),
    ];
    for add in liveness {
        assert_refused(Checker::Dfs.verify(&net, add(anything())), "it");
        assert_refused(Checker::Walks.verify(&net, add(anything())), "it");
    }
    #[cfg(feature = "disk")]
    {
        let mut disk = state_space_search::DiskBfs::new(&net, tables::scratch_dir());
        assert_refused(disk.verify(anything()), "anything");
        assert_refused(disk.verify(Properties::new().no_failure()), "no failure");
    }
    #[cfg(feature = "cluster")]
    {
        use state_space_search::{Cluster, ClusterBfs};
        let cluster =
            Cluster::new(0, [std::net::SocketAddr::from(([127, 0, 0, 1], 0))]).secret([0; 16]);
        assert_refused(ClusterBfs::new(&net, cluster).verify(anything()), "anything");
    }
}

#[test]
fn a_report_shows_only_what_changes_unless_it_is_asked_for_more() {
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    struct Door {
        name: &'static str,
        knocks: u8,
    }

    let door = from_moves(Door { name: "front", knocks: 0 }, |door, emit| {
        emit('k', Door { knocks: door.knocks + 1, ..*door });
    });
    // The types of this closure come from the space.
    let quiet = Properties::new()
        .always("named", |_: &Door| true)
        .always_move("quiet", |_, _, to| to.knocks < 2);
    let report = Dfs::new(&door).verify(quiet.stop_at_first_failure()).unwrap();
    assert!(report.to_string().contains("1. 'k' -> knocks = 1\n           2. 'k' -> knocks = 2\n"));
    assert_eq!(
        [report.to_string(), format!("{report:#}")].map(|it| it.matches("front").count()),
        [1, 3]
    );
}
