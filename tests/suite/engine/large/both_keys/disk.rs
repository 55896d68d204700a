//! What a search on disk must do with either kind of key.

use std::collections::BTreeMap;
use std::fs;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use proptest::strategy::Strategy;
use state_space_search::puzzles::{Pancakes, SlidingTiles};
use state_space_search::{Bfs, CancelToken, DiskBfs, ErrorKind, Limits, Properties, Verdict};
use tempfile::TempDir;

use super::{
    KILLED_JOBS, Keyed, LARGE_CASES, LEAST_MEMORY, MOST_BYTES_A_LAYER, State, keyed, state,
};
use crate::engine::large::both_keys::claims::verify_cases;
use crate::support::disk::{assert_refused_untouched, contents, restore, scratch_dir};
use crate::support::failing_keys::FailingNet;
use crate::support::graph_space::Net;
use crate::support::process::{assert_refused, example, finish, output};
use crate::support::random::for_all;
use crate::support::{assert_replays, kind};

fn tight() -> Limits {
    Limits::new().memory_bytes(LEAST_MEMORY)
}

/// Moves lead back to any earlier layer, and layers are narrow and wide by turns.
#[test]
fn directed_spaces_larger_than_memory() {
    for_all(LARGE_CASES, (2000..30_000_u32, 1..1000_u32, 0..5_u32).boxed(), &|(
        size,
        salt,
        shape,
    )| {
        let scatter = move |n: u32, k: u32| {
            (n * 4 + k + salt).wrapping_mul(0x9e37_79b1).rotate_left(11).wrapping_mul(0x85eb_ca6b)
                >> 8
        };
        let net = Net::new(size, move |n| match shape {
            0 => vec![scatter(n, 0) % size, scatter(n, 1) % size, (n + 1) % size],
            1 => vec![(n + 1) % size, scatter(n, 0) % (n + 1)],
            2 if n % 4000 == 0 => (n..size.min(n + 3500)).collect(),
            2 => vec![(n + 1) % size, n / 2],
            3 => {
                vec![(n + 3) % size, n.min(1) + 1, scatter(n, 0) % (n + 1), scatter(n, 1) % (n + 1)]
            }
            _ => {
                vec![(n + 1 + scatter(n, 0) % 300) % size, (n + scatter(n, 1) % 300) % size, n / 3]
            }
        });
        let net = keyed(net);
        let (dir, mut bfs) = (scratch_dir(), Bfs::new(&net));
        let goal = *bfs.reachable().unwrap().last().unwrap();
        let mut disk = DiskBfs::new(&net, &dir).limits(tight());
        let path = disk.find(|&n| n == goal).unwrap().unwrap();
        assert_replays(&net, &path);
        let census = bfs.census().unwrap();
        assert_eq!((path.len() + 1, disk.census().unwrap()), (census.layers().len(), census));
    });
}

#[test]
fn moves_far_back_are_searched_across_stops_and_leave_no_working_file() {
    let (net, dir) = (keyed(back_edges(40_000)), scratch_dir());
    let mut disk = DiskBfs::new(&net, &dir).limits(tight().expansions(15_000));
    assert!(
        (0..6).any(|_| disk.find(|&n| n == 39_000).is_ok_and(|it| it.unwrap().len() == 39_000))
    );
    let bytes = |files: BTreeMap<_, Vec<u8>>| files.values().map(Vec::len).sum::<usize>();
    assert!(bytes(contents(&dir)) < 39_000 * MOST_BYTES_A_LAYER);
    for (limit, expected) in [(39_999, Some(ErrorKind::StateLimit)), (40_000, None)] {
        let census = DiskBfs::new(&net, scratch_dir()).limits(tight().states(limit)).census();
        assert_eq!(kind(census), expected);
    }
}

#[test]
fn a_resume_with_much_memory_does_not_raise_what_the_next_needs() {
    let (pancakes, dir) = half_done();
    let roomy = DiskBfs::resume(&pancakes, &dir).limits(Limits::new().expansions(9000)).census();
    assert_eq!(kind(roomy), Some(ErrorKind::ExpansionLimit));
    let census = DiskBfs::resume(&pancakes, &dir).limits(tight()).census();
    assert_eq!(census, Bfs::new(&pancakes).census());
}

#[test]
fn a_space_may_fail_at_any_call_and_the_search_be_resumed() {
    for (net, goal) in [(Net::cube(11), 2047), (back_edges(1500), 1499)] {
        let (calls, failing_call) = (AtomicU32::new(0), AtomicU32::new(u32::MAX));
        let fails = |_| calls.fetch_add(1, Relaxed) == failing_call.load(Relaxed);
        let space = keyed(FailingNet(&net, &fails));
        let find = |dir: &TempDir| DiskBfs::new(&space, dir).limits(tight()).find(|&n| n == goal);
        let (len, all) = (find(&scratch_dir()).unwrap().unwrap().len(), calls.load(Relaxed));
        for call in (64..all).step_by(all as usize / 25).chain([all - 1]) {
            calls.store(0, Relaxed);
            failing_call.store(call, Relaxed);
            let dir = scratch_dir();
            assert_eq!(kind(find(&dir)), Some(ErrorKind::Space), "call {call}");
            let path = DiskBfs::resume(&space, &dir).find(|&n| n == goal);
            assert_eq!(path.unwrap().unwrap().len(), len);
        }
    }
}

#[test]
fn a_cancel_is_heard_in_every_phase_and_keeps_finished_layers() {
    let net = Net::new(3000, |n| (n < 2999).then_some(n + 1));
    let keeps_layers = |cancel_at| {
        let (calls, token, dir) = (AtomicU32::new(0), CancelToken::new(), scratch_dir());
        let cancel = |_| {
            (calls.fetch_add(1, Relaxed) == cancel_at).then(|| token.cancel());
            false
        };
        let space = keyed(FailingNet(&net, &cancel));
        let limits = Limits::new().cancel_on(token.clone());
        let path = DiskBfs::new(&space, &dir).limits(limits).find(|&n| n == 2999);
        assert_eq!(kind(path), Some(ErrorKind::Cancelled));
        assert!(calls.load(Relaxed) < cancel_at + 5);
        let mut resumed = DiskBfs::resume(&space, &dir);
        resumed.census().unwrap();
        resumed.stats().expansions < 1200
    };
    // The search, the way back and the building of the path each take a call for each state.
    for cancel_at in [2000, 4500, 7500] {
        // A cancel leaves only a moment for saving, which a busy machine may miss.
        assert!((0..20).any(|_| keeps_layers(cancel_at)), "call {cancel_at}");
    }
}

#[test]
fn a_space_of_exactly_the_state_limit_succeeds() {
    for (limit, expected) in [(8192, None), (8191, Some(ErrorKind::StateLimit))] {
        let census = DiskBfs::new(&keyed(Net::cube(13)), scratch_dir())
            .limits(tight().states(limit))
            .census();
        assert_eq!(kind(census), expected);
    }
}

#[test]
fn a_limit_beyond_the_machine_is_not_taken_at_its_word() {
    // The state limit cuts the layers in memory short, so the last is done as a wide one.
    let limits = Limits::new().memory_bytes(usize::MAX / 2).states(5000);
    let census = DiskBfs::new(&keyed(Net::cube(13)), scratch_dir()).limits(limits).census();
    assert_eq!(kind(census), Some(ErrorKind::StateLimit));
}

#[test]
fn a_search_stopped_again_and_again_gets_there() {
    let (tiles, dir) = (SlidingTiles::new(2, 4).unwrap(), scratch_dir());
    let board = state(tiles.board(&[1, 2, 3, 0, 4, 5, 6, 7]).unwrap(), &tiles);
    let tiles = keyed(tiles);
    let token = CancelToken::new();
    let cancel = |stats: &state_space_search::Stats| {
        _ = (stats.elapsed > Some(Duration::ZERO)).then(|| token.cancel())
    };
    let limits = tight().expansions(2500);
    assert_eq!(
        kind(DiskBfs::new(&tiles, &dir).limits(tight().states(700)).census()),
        Some(ErrorKind::StateLimit)
    );
    let cancelled = DiskBfs::resume(&tiles, &dir)
        .limits(tight().cancel_on(token.clone()))
        .on_progress(cancel)
        .census();
    assert_eq!(kind(cancelled), Some(ErrorKind::Cancelled));
    let attempts = (0..20).map(|_| DiskBfs::resume(&tiles, &dir).limits(limits.clone()).census());
    assert!(
        attempts
            .take_while(|census| kind(census.clone()) == Some(ErrorKind::ExpansionLimit))
            .count()
            > 6
    );

    let mut finished = DiskBfs::resume(&tiles, &dir);
    assert_eq!((finished.census(), finished.stats().expansions), (Bfs::new(&tiles).census(), 0));
    assert_eq!(finished.find(|&it| it == board).unwrap().unwrap().len(), 3);
    assert_eq!(finished.find(|_| false), Ok(None));
}

#[test]
fn a_process_may_be_killed_at_any_moment() {
    for job in KILLED_JOBS {
        let (dir, expected) = (scratch_dir(), output(job, ""));
        for attempt in 0.. {
            let mut command = example(job.split(' ').next().unwrap());
            command.args(job.split(' ').skip(1)).args(["--memory", "1", "--disk"]).arg(dir.path());
            let begun = fs::read_dir(&dir).unwrap().next().is_some();
            let mut child = command.args(begun.then_some("--resume")).spawn().unwrap();
            std::thread::sleep(Duration::from_micros(300 + 250 * attempt * attempt));
            child.kill().unwrap();
            if let (Some(code), out, errors) = finish(child) {
                assert_eq!((code, errors, out), (0, String::new(), expected));
                assert!(attempt > 3);
                break;
            }
        }
    }
}

/// The system refuses to let a file grow past a size, which can cut a write short anywhere.
#[test]
#[cfg(unix)]
fn a_write_may_fail_half_way() {
    let (job, dir) = (KILLED_JOBS[0], scratch_dir());
    let (name, arguments) = job.split_once(' ').unwrap();
    let program = example(name);
    for (blocks, resume) in [(0, ""), (3, "--resume"), (41, "--resume"), (233, "--resume")] {
        let script = format!(
            "trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {arguments} --memory 1 --disk \"$1\" {resume}"
        );
        let mut shell = std::process::Command::new("sh");
        let output = shell
            .args(["-c", &script])
            .arg(program.get_program())
            .arg(dir.path())
            .output()
            .unwrap();
        assert!(output.status.code() == Some(1) && output.stdout.is_empty(), "{output:?}");
    }
    let resumed = output(&format!("{job} --resume --disk {}", dir.path().display()), "");
    assert_eq!(resumed, output(job, ""));
}

fn half_done() -> (Keyed<Pancakes>, TempDir) {
    let (pancakes, dir) = (keyed(Pancakes::new(8).unwrap()), scratch_dir());
    assert_eq!(
        kind(DiskBfs::new(&pancakes, &dir).limits(tight().expansions(2000)).census()),
        Some(ErrorKind::ExpansionLimit)
    );
    (pancakes, dir)
}

#[test]
fn damage_is_found_before_anything_is_changed() {
    let (pancakes, dir) = half_done();
    let files = contents(&dir);
    assert!(files.len() >= 4);
    for (name, bytes) in &files {
        let flips = (0..bytes.len()).step_by(bytes.len() / 40 + 1).map(|at| {
            let mut bytes = bytes.clone();
            bytes[at] ^= 0x10;
            Some(bytes)
        });
        let cuts = [0, bytes.len() / 2, bytes.len().saturating_sub(1)]
            .map(|len| Some(bytes[..len].to_vec()));
        for damaged in flips.chain(cuts).chain([None]).filter(|it| it.as_ref() != Some(bytes)) {
            let mut files = files.clone();
            files.remove(name);
            files.extend(damaged.map(|bytes| (name.clone(), bytes)));
            let dir = restore(&files);
            assert_refused_untouched(
                &dir,
                || DiskBfs::resume(&pancakes, &dir).census(),
                ErrorKind::Io,
                name,
            );
        }
    }
}

#[test]
fn the_wrong_directory_is_refused() {
    let (pancakes, dir) = half_done();
    let invalid = ErrorKind::InvalidInput;
    assert_refused_untouched(&dir, || DiskBfs::new(&pancakes, &dir).census(), invalid, "not empty");
    assert_refused_untouched(
        &dir,
        || DiskBfs::resume(&keyed(Pancakes::new(9)?), &dir).census(),
        invalid,
        "another problem",
    );
    assert_refused_untouched(
        &dir,
        || DiskBfs::resume(&pancakes, &dir).label("v2").census(),
        invalid,
        "another problem",
    );
    let plain = Pancakes::new(8).unwrap();
    let start = state(plain.stack(&[2, 1, 3, 4, 5, 6, 7, 8]).unwrap(), &plain);
    assert_refused_untouched(
        &dir,
        || DiskBfs::resume(&pancakes, &dir).starts([start]).census(),
        invalid,
        "another problem",
    );

    let mut files = contents(&dir);
    files.get_mut("search.manifest").unwrap()[8] = 4;
    let newer = restore(&files);
    assert_refused_untouched(
        &newer,
        || DiskBfs::resume(&pancakes, &newer).census(),
        ErrorKind::Io,
        "newer",
    );

    let empty = scratch_dir();
    assert_refused_untouched(
        &empty,
        || DiskBfs::resume(&pancakes, &empty).census(),
        invalid,
        "no search",
    );
    let starved =
        || DiskBfs::new(&pancakes, &empty).limits(Limits::new().memory_bytes(1000)).census();
    assert_refused_untouched(&empty, starved, ErrorKind::MemoryLimit, "at least");
    assert_refused("census --resume", "", "needs --disk");
}

#[test]
fn a_space_that_differs_only_far_from_its_start_is_another_problem() {
    let (chain, dir) =
        (|len| keyed(Net::new(4096, move |n| (n < len).then_some(n + 1))), scratch_dir());
    DiskBfs::new(&chain(3000), &dir).census().unwrap();
    for other in [chain(2000), chain(4000)] {
        assert_refused_untouched(
            &dir,
            || DiskBfs::resume(&other, &dir).census(),
            ErrorKind::InvalidInput,
            "another problem",
        );
    }
}

#[test]
fn a_directory_in_use_is_refused() {
    let (pancakes, dir) = half_done();
    let mut tried = false;
    let found = DiskBfs::resume(&pancakes, &dir).find(|_| {
        assert_refused_untouched(
            &dir,
            || DiskBfs::resume(&pancakes, &dir).census(),
            ErrorKind::Io,
            "in use",
        );
        let (code, _, errors) = finish(
            example("census")
                .args(["pancakes", "8", "--resume", "--disk"])
                .arg(dir.path())
                .spawn()
                .unwrap(),
        );
        tried = code == Some(1) && errors.contains("in use");
        true
    });
    assert!(found.is_ok() && tried);
}

#[test]
fn other_files_are_left_alone() {
    let (pancakes, dir) = half_done();
    let log = contents(&dir).into_keys().find(|name| name.ends_with("-0.keys")).unwrap();
    let names =
        ["notes.txt".into(), "1-1.keys".into(), format!("{log}.bak"), log.replace("-0.", "-007.")];
    names.iter().for_each(|name| fs::write(dir.path().join(name), "mine").unwrap());
    DiskBfs::resume(&pancakes, &dir).limits(tight()).census().unwrap();
    assert!(names.iter().all(|name| contents(&dir)[name] == b"mine"));
}

/// The cube has wide layers and the chain narrow ones, which are stored in different ways.
#[test]
fn a_stored_search_can_be_resumed_with_another_depth() {
    let (cube, chain) = (Net::cube(14), Net::new(15, |n| (n < 14).then_some(n + 1)));
    for (net, at_depth_8) in [(keyed(cube), 0xff), (keyed(chain), 8)] {
        let dir = scratch_dir();
        assert_eq!(
            DiskBfs::new(&net, &dir).limits(tight()).max_depth(0).census().unwrap().layers(),
            [1]
        );
        for depth in [3, 7, 2, 8, 7, 13, 14, 0, usize::MAX, 13, 14] {
            let resumed = || DiskBfs::resume(&net, &dir).limits(tight()).max_depth(depth);
            let path = resumed().find(|&n| n == at_depth_8).unwrap();
            path.iter().for_each(|path| assert_replays(&net, path));
            assert_eq!(path.map(|path| path.len()), (depth >= 8).then_some(8), "depth {depth}");
            let census = resumed().census().unwrap();
            assert_eq!(census.is_truncated(), depth < 14, "depth {depth}");
            assert_eq!(census, Bfs::new(&net).max_depth(depth).census().unwrap());
        }
    }
}

fn back_edges(len: u32) -> Net {
    let back = |n: u32, odd: u32| (n.wrapping_mul(odd) >> 7) % (n + 1);
    Net::new(len, move |n| [(n + 1) % len, back(n, 0x9e37_79b1), back(n, 0x85eb_ca6b)])
}

#[test]
fn verdicts_and_traces_are_those_of_bfs() {
    for_all(40, verify_cases(), &|case| {
        let (net, dir) = (keyed(case.net()), scratch_dir());
        let mut disk = DiskBfs::new(&net, &dir).limits(tight()).max_depth(case.max_depth);
        // The second time, it goes over what the first has stored.
        for _ in 0..2 {
            case.assert_agrees(&net, &disk.verify(case.properties()).unwrap());
        }
    });
}

/// The chain's layers are still in memory when it fails, and the cube's are on disk.
#[test]
fn a_failure_survives_a_limit_and_is_found_again_after_a_resume() {
    for (net, bad, depth) in [(back_edges(9000), 700, 700), (Net::cube(14), 0x3f, 6)] {
        let net = keyed(net);
        let token = CancelToken::new();
        let properties = || {
            let is_good = |&n: &State| n != bad || (token.cancel(), false).1;
            Properties::new().always("good", is_good).always("anything", |_| true)
        };
        for (limits, cause) in [
            (tight().cancel_on(token.clone()), ErrorKind::Cancelled),
            (tight().states(8000), ErrorKind::StateLimit),
            (tight().expansions(7000), ErrorKind::ExpansionLimit),
        ] {
            let dir = scratch_dir();
            let stopped = DiskBfs::new(&net, &dir).limits(limits).verify(properties()).unwrap();
            assert_eq!(stopped.stopped_by().map(|error| error.kind()), Some(cause));
            let resumed = DiskBfs::resume(&net, &dir).limits(tight()).verify(properties()).unwrap();
            for (report, verdict) in [(stopped, Verdict::Unknown), (resumed, Verdict::Holds)] {
                let trace = report.trace("good").unwrap();
                assert_replays(&net, trace);
                assert!(*trace.end() == bad && trace.len() == depth);
                assert_eq!(report.verdict("anything"), Some(verdict));
            }
        }
    }
}

#[test]
fn a_failure_survives_an_error_of_the_space() {
    let (net, fails) = (Net::new(4000, |n| [n + 1, n + 2]), |n| n == 3000);
    let space = keyed(FailingNet(&net, &fails));
    let properties =
        Properties::new().always("good", |&n: &State| n != 2999).always("anything", |_| true);
    let report = DiskBfs::new(&space, scratch_dir()).verify(properties).unwrap();
    assert_eq!(report.stopped_by().unwrap().kind(), ErrorKind::Space);
    assert_eq!(report.trace("good").unwrap().len(), 1500);
}

#[test]
fn liveness_is_refused_and_a_limit_without_a_failure_is_an_error() {
    let (net, dir) = (keyed(Net::cube(10)), scratch_dir());
    let mut disk = DiskBfs::new(&net, &dir).limits(tight().states(500));
    let properties = || Properties::new().sometimes("one", |&n: &State| n == 1);
    let lively = || disk.verify(properties().eventually("two", |&n| n == 2));
    assert_refused_untouched(&dir, lively, ErrorKind::InvalidInput, "liveness");
    assert_eq!(kind(disk.verify(properties().no_deadlock(|_| false))), Some(ErrorKind::StateLimit));
    assert!(disk.verify(properties()).unwrap().holds());
}
