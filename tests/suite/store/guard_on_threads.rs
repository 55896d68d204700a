//! Threads that allocate states must not outrun the memory guard.

use std::process::Command;

use state_space_search::visited::{ByKey, Fingerprints};
use state_space_search::{Bfs, Dijkstra, ErrorKind, from_fn};

use crate::support::kind;

/// Runs itself in a child process for each search and each size of address space.
#[test]
fn threads_report_that_memory_has_run_out() {
    let Ok(search) = std::env::var("OUTRUN") else {
        // Only in the larger spaces is there room for all threads to begin with.
        for (search, kib) in [
            (0, 215_000),
            (0, 280_000),
            (0, 350_000),
            (0, 672_000),
            (1, 700_000),
            (2, 650_000),
            (3, 275_000),
        ] {
            let kib = super::code_kib() + kib;
            let test = "store::guard_on_threads::threads_report_that_memory_has_run_out";
            let mut shell = Command::new("sh");
            shell.args(["-c", &format!("ulimit -v {kib} && exec \"$0\" --exact {test}")]);
            shell.arg(std::env::current_exe().unwrap());
            shell.env("OUTRUN", search.to_string()).env("RAYON_NUM_THREADS", "4");
            let output = shell.output().unwrap();
            let has_passed = String::from_utf8_lossy(&output.stdout).contains("1 passed");
            assert!(has_passed, "search {search} in {kib} KiB: {output:?}");
        }
        return;
    };
    let tree =
        from_fn(vec![0_u64; 256], |it| [1, 2, 3, 4].map(|child| vec![4 * it[0] + child; 256]));
    let by_number = ByKey::new(|it: &Vec<u64>| it[0]);
    let outcome = match &search[..] {
        "0" => kind(Bfs::new(&tree).parallel().census()),
        "1" => kind(Bfs::new(&tree).visited(Fingerprints::new()).parallel().find(|_| false)),
        "2" => kind(Bfs::new(&tree).visited(by_number).parallel().census()),
        _ => kind(Dijkstra::new(&tree).parallel().find(|_| false)),
    };
    assert_eq!(outcome, Some(ErrorKind::OutOfMemory));
}
