//! A stored search is resumed after its space, or its properties, have been edited.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use proptest::strategy::Strategy;
use state_space_search::{Bfs, CancelToken, DiskBfs, ErrorKind, Limits, Properties, Verdict};
use tempfile::TempDir;

use super::{Keyed, LEAST_MEMORY, State, keyed};
use crate::support::disk::{assert_refused_untouched, scratch_dir};
use crate::support::failing_keys::FailingNet;
use crate::support::graph_space::Net;
use crate::support::kind;
use crate::support::random::for_all;

const FORBIDDEN: u32 = 4000;

fn tight() -> Limits {
    Limits::new().memory_bytes(LEAST_MEMORY)
}

fn safety() -> Properties<'static, State> {
    Properties::new().always("allowed", |&n: &State| n != FORBIDDEN)
}

/// Two counters below 20, whose moves are then changed by `edit`.
fn counters(edit: impl Fn(u32, &mut Vec<u32>) + Send + Sync + 'static) -> Net {
    Net::new(FORBIDDEN + 1, move |n| {
        let steps = [(n % 20 < 19).then_some(n + 1), (n < 380).then_some(n + 20)];
        let mut next = steps.into_iter().flatten().filter(|_| n < 400).collect();
        edit(n, &mut next);
        next
    })
}

fn unedited() -> Keyed<Net> {
    keyed(counters(|_, _| {}))
}

fn with_fault_at(state: u32) -> Net {
    counters(move |n, next| next.extend((n == state).then_some(FORBIDDEN)))
}

fn verified() -> TempDir {
    let dir = scratch_dir();
    assert!(DiskBfs::new(&unedited(), &dir).verify(safety()).unwrap().holds());
    dir
}

#[track_caller]
fn assert_every_question_is_refused(edited: &Keyed<Net>, dir: &TempDir) {
    let resumed = || DiskBfs::resume(edited, dir);
    let (invalid, cause) = (ErrorKind::InvalidInput, "another problem");
    assert_refused_untouched(dir, || resumed().verify(safety()), invalid, cause);
    assert_refused_untouched(dir, || resumed().find(|&n| n == FORBIDDEN), invalid, cause);
    assert_refused_untouched(dir, || resumed().max_depth(3).census(), invalid, cause);
}

#[test]
fn a_new_move_out_of_any_state_is_refused() {
    let dir = verified();
    for state in 0..400 {
        let report = DiskBfs::resume(&keyed(with_fault_at(state)), &dir).verify(safety());
        assert_eq!(kind(report), Some(ErrorKind::InvalidInput), "state {state}");
    }
    assert!(DiskBfs::resume(&unedited(), &dir).verify(safety()).unwrap().holds());
}

#[test]
fn moves_that_are_gone_turned_or_swapped_are_refused_but_their_order_is_free() {
    let dir = verified();
    // Each is given the state to edit, and a state with its successors.
    let edits: [fn(u32, u32, &mut Vec<u32>); 5] = [
        |at, n, next| next.retain(|&to| (n, to) != (at, at + 1)),
        |at, n, next| next.extend((n == at).then_some(0)),
        |at, n, next| next.extend((n == at).then_some(398)),
        // The successors have the same sum as before.
        |at, n, next| *next = if n == at { vec![at + 2, at + 19] } else { next.clone() },
        // So have those of all states together.
        |at, n, next| match at.wrapping_sub(n) {
            0 => next[0] = at - 18,
            19 => next[0] = at + 1,
            _ => {}
        },
    ];
    // They lie far apart, since the sample by which a search is recognised has some states in any case.
    for at in [36, 135, 242, 363] {
        for edit in edits {
            assert_every_question_is_refused(
                &keyed(counters(move |n, next| edit(at, n, next))),
                &dir,
            );
        }
    }
    let reordered = keyed(counters(|_, next| next.reverse()));
    assert_eq!(DiskBfs::resume(&reordered, &dir).census().unwrap().total(), 400);
}

#[test]
fn another_start_is_refused_and_other_properties_are_judged_afresh() {
    let dir = verified();
    assert_every_question_is_refused(&keyed(counters(|_, _| {}).from([0, FORBIDDEN])), &dir);
    let stricter =
        Properties::new().always("allowed", |&n: &State| n != 310).no_deadlock(|_| false);
    let report = DiskBfs::resume(&unedited(), &dir).verify(stricter).unwrap();
    assert_eq!(["allowed", "no deadlock"].map(|it| report.trace(it).unwrap().len()), [25, 38]);
}

#[test]
fn an_edit_between_two_resumes_or_two_questions_is_refused() {
    let dir = scratch_dir();
    DiskBfs::new(&unedited(), &dir).max_depth(10).census().unwrap();
    // This edit lies beyond the stored layers, so the search goes on with it. Undoing it is then an edit too.
    let (edited, undo) = with_fault_at(119).changing_to(counters(|_, _| {}));
    let edited = keyed(edited);
    let mut disk = DiskBfs::resume(&edited, &dir);
    assert_eq!(disk.verify(safety()).unwrap().trace("allowed").unwrap().len(), 25);
    assert_eq!(disk.census().unwrap().total(), 401);
    assert_every_question_is_refused(&unedited(), &dir);
    undo(true);
    assert_eq!(kind(disk.census()), Some(ErrorKind::InvalidInput));
}

/// The shapes have wide layers, narrow ones with old states taken for new, and an index.
#[test]
fn a_search_that_was_stopped_anywhere_is_refused_or_right() {
    let cases = (0..3_u32, 1..2500_u64, 0..3000_u32, 0..3000_u32);
    for_all(8, cases.boxed(), &|(shape, expansions, from, to)| {
        let net = |is_edited: bool| {
            keyed(Net::new(3000, move |n| {
                let scattered = n.wrapping_mul(0x9e37_79b1) >> 7;
                let next = match shape {
                    0 => [2 * n + 1, 2 * n + 2],
                    1 => [n + 1, scattered % (n + 1)],
                    _ => [n + 1 + scattered % 30, n + 7],
                };
                next.into_iter().chain((is_edited && n == from).then_some(to)).map(|n| n % 3000)
            }))
        };
        let (before, after, dir) = (net(false), net(true), scratch_dir());
        _ = DiskBfs::new(&before, &dir).limits(tight().expansions(expansions)).census();
        _ = DiskBfs::resume(&before, &dir).limits(tight().expansions(expansions / 2)).census();
        let fitting = match DiskBfs::resume(&after, &dir).limits(tight()).census() {
            Ok(_) => &after,
            Err(error) if error.kind() == ErrorKind::InvalidInput => &before,
            Err(error) => panic!("{error}"),
        };
        for _ in 0..2 {
            let census = DiskBfs::resume(fitting, &dir).limits(tight()).census();
            assert_eq!(census, Bfs::new(fitting).census());
        }
    });
}

#[test]
fn the_check_asks_each_state_once_and_a_promise_skips_it() {
    let (net, calls, dir) = (Net::cube(11), AtomicU32::new(0), scratch_dir());
    let count = |_| calls.fetch_add(1, Relaxed) == u32::MAX;
    let space = keyed(FailingNet(&net, &count));
    // A search that goes on under the promise still keeps its sum.
    DiskBfs::new(&space, &dir).max_depth(4).census().unwrap();
    DiskBfs::resume(&space, &dir).assume_unchanged().census().unwrap();

    calls.store(0, Relaxed);
    let report = DiskBfs::resume(&space, &dir).assume_unchanged().verify(safety()).unwrap();
    assert_eq!(report.verdict("allowed"), Some(Verdict::Holds));
    let for_samples = calls.swap(0, Relaxed);
    assert!(for_samples < 100);
    let mut checked = DiskBfs::resume(&space, &dir).limits(Limits::new().expansions(1));
    assert_eq!(checked.census().unwrap().total(), 2048);
    assert_eq!(calls.load(Relaxed), for_samples + 2048);
}

#[test]
fn the_check_can_be_cancelled() {
    let (dir, calls, token) = (scratch_dir(), AtomicU32::new(0), CancelToken::new());
    let cancel = |_| {
        (calls.fetch_add(1, Relaxed) == 1000).then(|| token.cancel());
        false
    };
    let net = counters(|_, _| {});
    let (space, limits) =
        (keyed(FailingNet(&net, &cancel)), Limits::new().cancel_on(token.clone()));
    DiskBfs::new(&space, &dir).census().unwrap();
    calls.store(800, Relaxed);
    let cancelled = || DiskBfs::resume(&space, &dir).limits(limits).census();
    assert_refused_untouched(&dir, cancelled, ErrorKind::Cancelled, "cancelled");
    assert_eq!(calls.load(Relaxed), 1001);
}
