//! Searches, puzzles and checks in a process whose address space is limited.

use std::ffi::OsStr;
use std::fmt::Debug;
use std::hint::black_box;
use std::process::{Command, Output};

use state_space_search::{
    AStar, Bfs, Dfs, Dijkstra, ErrorKind, Limits, Rank, Result, Weighted, check, from_fn,
};

use crate::support::kind;
use crate::support::process::example;

fn run_within(kib: u32, program: impl AsRef<OsStr>, args: &[&str]) -> Output {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("ulimit -v {kib} && exec \"$0\" \"$@\"")]).arg(program).args(args);
    shell.envs([("STARVED", "1"), ("MALLOC_ARENA_MAX", "1")]).output().unwrap()
}

/// Runs a test of this module in a process with so much address space. In that process it is `false`.
fn passes_in_a_child(kib: u32, test: &str) -> bool {
    if std::env::var_os("STARVED").is_some() {
        return false;
    }
    let args = ["--exact", &format!("{}::{test}", module_path!().split_once("::").unwrap().1)];
    let output = run_within(kib, std::env::current_exe().unwrap(), &args);
    assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
    true
}

#[test]
fn three_jugs_reports_that_its_answer_does_not_fit() {
    let sizes = ["4999999", "5000001", "10000000"];
    let output = run_within(40_000, example("three_jugs").get_program(), &sizes);
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && errors.contains("no more memory"), "{errors}");
}

fn assert_checks_run_out<S: Rank<State: Debug> + Weighted<Cost = usize>>(space: &S) {
    let outcomes = [
        check::successors(space, usize::MAX),
        check::rank(space, usize::MAX),
        check::by_key(space, S::State::clone, |_| false, usize::MAX),
        check::admissible(space, |_| 0, |_| true, usize::MAX),
        check::consistent(space, |_| 0, |_| true, usize::MAX),
    ];
    assert_eq!(outcomes.map(kind), [Some(ErrorKind::OutOfMemory); 5]);
}

#[test]
fn checks_report_that_their_states_do_not_fit() {
    if passes_in_a_child(super::code_kib() + 130_000, "checks_report_that_their_states_do_not_fit")
    {
        return;
    }
    assert_checks_run_out(
        &from_fn([0_u64; 16], |it| [[it[0] + 1; 16]]).ranked(1 << 40, |it| it[0]),
    );
    let large = from_fn(vec![0_u64; 1250], |it| [1, 2, 3].map(|step| vec![it[0] + step; 1250]));
    assert_checks_run_out(&large.ranked(1 << 40, |it| it[0]));

    let endless = from_fn([0_u64; 16], |_| (0..).map(|n| [n; 16]));
    assert_eq!(kind(check::successors(&endless, 1)), Some(ErrorKind::OutOfMemory));
    let endless = from_fn(vec![0_u64; 1250], |_| (0..).map(|n| vec![n; 1250]));
    assert_eq!(kind(check::successors(&endless, 1)), Some(ErrorKind::OutOfMemory));
}

/// The address space of the tests that follow, in KiB. The guard keeps back 9.4 MiB of it.
const SPACE: u32 = 307_200;

/// Takes all of the address space but so many bytes, without touching it.
fn leave_only(bytes: usize) -> Vec<u8> {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let size = status.lines().find_map(|line| line.strip_prefix("VmSize:")).unwrap();
    let kib: usize = size.trim_end_matches("kB").trim().parse().unwrap();
    black_box(Vec::with_capacity((SPACE as usize - kib) * 1024 - bytes))
}

#[test]
fn what_the_allocator_keeps_from_a_search_that_ran_out_serves_the_next() {
    if passes_in_a_child(
        SPACE,
        "what_the_allocator_keeps_from_a_search_that_ran_out_serves_the_next",
    ) {
        return;
    }
    let _rest = leave_only(100 << 20);
    let endless = from_fn(vec![1_u64; 2000], |it| [vec![it[0] + 1; 2000]]);
    // A state that outlives the search lies above all the others, so their memory stays mapped.
    let mut copies = Vec::new();
    let outcome = Bfs::new(&endless).find(|it| {
        copies.extend((it[0] % 16 == 0).then(|| it.clone()));
        false
    });
    assert_eq!(kind(outcome), Some(ErrorKind::OutOfMemory));
    let _highest = copies.into_iter().max_by_key(|it| it.as_ptr());

    let tree = from_fn(0_u32, |&n| [2 * n + 1, 2 * n + 2].into_iter().filter(|&n| n < 600_000));
    assert_eq!(Bfs::new(&tree).find(|_| false), Ok(None));
}

type Question<'a> = dyn Fn(Limits) -> Result<()> + Sync + 'a;

/// Asks a `question` with no room but the reserve, on a thread that has not yet looked at the memory.
fn outcome_of(question: &Question, limits: Limits) -> Option<ErrorKind> {
    std::thread::scope(|scope| {
        let ask = || {
            let _rest = leave_only(9 << 20);
            kind(question(limits))
        };
        scope.spawn(ask).join().unwrap()
    })
}

#[test]
fn an_unguarded_search_may_use_what_the_guard_keeps_back() {
    if passes_in_a_child(SPACE, "an_unguarded_search_may_use_what_the_guard_keeps_back") {
        return;
    }
    const LAST: u32 = 10_000;
    let chain = &from_fn(0_u32, |&n| (n < LAST).then_some(n + 1));
    let is_last = |&n: &u32| n == LAST;
    let questions: [&Question; _] = [
        &|limits| Bfs::new(chain).limits(limits).find(is_last).map(drop),
        &|limits| Dfs::new(chain).limits(limits).into_iter().try_for_each(|it| it.map(drop)),
        &|limits| {
            Dijkstra::new(chain).limits(limits).paths(is_last).try_for_each(|it| it.map(drop))
        },
        &|limits| {
            let mut search = AStar::new(chain, |_| 0).limits(limits);
            search.improving(is_last).try_for_each(|it| it.map(drop))
        },
    ];
    for (index, question) in questions.into_iter().enumerate() {
        assert_eq!(outcome_of(question, Limits::new().unguarded()), None, "{index}");
        assert_eq!(outcome_of(question, Limits::new()), Some(ErrorKind::OutOfMemory), "{index}");
        let small = Limits::new().unguarded().memory_bytes(20_000);
        assert_eq!(outcome_of(question, small), Some(ErrorKind::MemoryLimit), "{index}");
    }

    // Other searches on the thread stay guarded: within a closure, between steps, and afterwards.
    let is_guarded = || kind(Bfs::new(chain).census()) == Some(ErrorKind::OutOfMemory);
    let point = from_fn(0_u32, |_| None);
    let others: [&(dyn Fn(Limits) -> bool + Sync); _] = [
        &|limits| Bfs::new(&point).limits(limits).find(|_| is_guarded()).unwrap().is_some(),
        &|limits| Dfs::new(&point).limits(limits).into_iter().all(|_| is_guarded()),
        &|limits| Bfs::new(&point).limits(limits).census().is_ok() && is_guarded(),
    ];
    for (index, other) in others.into_iter().enumerate() {
        let question = |limits| {
            assert!(other(limits), "{index}");
            Ok(())
        };
        outcome_of(&question, Limits::new().unguarded());
    }
}

#[test]
#[cfg(all(feature = "parallel", feature = "cluster", feature = "serde"))]
fn a_search_is_unguarded_on_all_its_threads() {
    use state_space_search::ClusterBfs;

    use crate::support::cluster::{addresses, member};

    if passes_in_a_child(SPACE, "a_search_is_unguarded_on_all_its_threads") {
        return;
    }
    let halves = |it: &Vec<u16>| [0, 1].map(|last| vec![2 * it[0] + last]);
    let tree = from_fn(vec![1], |it| halves(it).into_iter().filter(|it| it[0] < 1 << 14));
    let on_pool = |limits| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(2).stack_size(1 << 19).build();
        pool.unwrap().install(|| Bfs::new(&tree).parallel().limits(limits).census().map(drop))
    };
    let long = |n: u16| (n, "x".repeat(4000));
    let chain = from_fn(long(0), |it| (it.0 < 600).then(|| long(it.0 + 1))).serialized();
    let on_cluster = |limits| {
        let cluster = member(0, &addresses(1)).threads(2);
        ClusterBfs::new(&chain, cluster).limits(limits).census().map(drop)
    };
    let questions: [&Question; _] = [&on_pool, &on_cluster];
    // The guard comes first, since it rightly lets a search live on what an earlier one has freed.
    let guarded = questions.map(|question| outcome_of(question, Limits::new()));
    assert_eq!(guarded, [Some(ErrorKind::OutOfMemory); 2]);
    assert_eq!(
        questions.map(|question| outcome_of(question, Limits::new().unguarded())),
        [None; 2]
    );
}
