//! Every phase of a question can be stopped. The gaps between polls are measured in calls of the
//! user's code, by cancelling at one of those calls and counting the rest.

use state_space_search::visited::BitSet;
use state_space_search::{Bfs, ErrorKind, Limits};
use tables::counted_line::{Line, QUESTIONS, cancelled_at, is_end};

use crate::support::kind;

/// Only a table too small to be grown ahead of need takes this many calls.
const LONGEST_GAP: u64 = 30_000;

#[test]
fn a_cancel_is_noticed_soon_in_every_phase() {
    for (n, &question) in QUESTIONS.iter().enumerate() {
        let (outcome, total) = cancelled_at(0, question);
        assert_eq!(outcome, None, "question {n}");
        // A phase with a call for each state, or a large table's growth, spans several of these.
        for call in (1..total - LONGEST_GAP).step_by(100_000) {
            let (outcome, calls) = cancelled_at(call, question);
            assert_eq!(outcome, Some(ErrorKind::Cancelled), "question {n} at call {call}");
            assert!(calls < call + LONGEST_GAP, "question {n} went from call {call} to {calls}");
        }
    }
}

#[test]
fn a_path_counts_towards_the_memory_limit() {
    let search =
        |limit| Bfs::new(&Line).visited(BitSet::new()).limits(Limits::new().memory_bytes(limit));
    assert_eq!(search(800_000).find(|_| false).map(|path| path.is_none()), Ok(true));
    assert_eq!(kind(search(800_000).find(is_end)), Some(ErrorKind::MemoryLimit));
    assert_eq!(kind(search(2_000_000).find(is_end)), None);
}
