//! Puzzles and checks in a process whose address space is limited.

use std::ffi::OsStr;
use std::fmt::Debug;
use std::process::{Command, Output};

use state_space_search::{ErrorKind, Rank, Weighted, check, from_fn};

use crate::kind;
use crate::process::example;

fn run_within(kib: u32, program: impl AsRef<OsStr>, args: &[&str]) -> Output {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("ulimit -v {kib} && exec \"$0\" \"$@\"")]).arg(program).args(args);
    shell.envs([("STARVED", "1"), ("MALLOC_ARENA_MAX", "1")]).output().unwrap()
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

/// Runs itself in a child process.
#[test]
fn checks_report_that_their_states_do_not_fit() {
    if std::env::var_os("STARVED").is_none() {
        let args = ["--exact", "starved::checks_report_that_their_states_do_not_fit"];
        let output = run_within(150_000, std::env::current_exe().unwrap(), &args);
        assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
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
