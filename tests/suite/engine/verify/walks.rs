//! Random walks: how they pick, and how short their traces are.

#[path = "../../../../examples/models/election.rs"]
mod election;

use std::cell::RefCell;

use election::{Election, Electorate};
use state_space_search::{
    CancelToken, ErrorKind, Limits, Properties, RandomWalks, StateSpace, Verdict, from_fn,
    from_moves,
};

use crate::support::graph_space::Net;
use crate::support::random::{CHEAP, Shape, for_all, graphs};
use crate::support::{assert_replays, kind};

/// Whether `actions` come to a goal if those that are not possible are passed over.
fn reaches<'a, S: StateSpace<Action: PartialEq + 'a>>(
    space: &S,
    start: &S::State,
    mut actions: impl Iterator<Item = &'a S::Action>,
    is_goal: impl Fn(&S::State) -> bool,
) -> bool {
    let mut at = start.clone();
    is_goal(&at)
        || actions.any(|wanted| {
            space.successors(&at.clone(), |action, next| {
                if action == *wanted {
                    at = next;
                }
            });
            is_goal(&at)
        })
}

fn all_but<T>(items: &[T], left_out: usize) -> impl Iterator<Item = &T> {
    items[..left_out].iter().chain(&items[left_out + 1..])
}

#[test]
fn walks_find_the_fault_in_an_election_of_seven_and_no_move_of_the_trace_can_go() {
    let election = Election { nodes: 7, last_term: 2, forgets_votes: true };
    let properties = || Properties::new().always("safe", Electorate::has_one_leader_a_term);
    for seed in [0, 2, 3] {
        let report = RandomWalks::new(&election).seed(seed).verify(properties()).unwrap();
        let (trace, is_bad) =
            (report.trace("safe").unwrap(), |it: &Electorate| !it.has_one_leader_a_term());
        assert_replays(&election, trace);
        assert!(is_bad(trace.end()) && trace.end().has_leader());
        for left_out in 0..trace.len() {
            assert!(!reaches(&election, trace.start(), all_but(trace.actions(), left_out), is_bad));
        }
    }
    let sound = Election { forgets_votes: false, ..election };
    let report = RandomWalks::new(&sound).walks(20).verify(properties()).unwrap();
    assert_eq!(report.verdict("safe"), Some(Verdict::Unknown));
    assert!(!report.holds() && !report.has_failed());
    assert!(report.to_string().ends_with("on 20 random walks"), "{report}");
}

#[test]
fn a_path_replays_and_has_no_loop_and_no_needless_move() {
    for_all(300, graphs(1..=16, 48, &[Shape::Any, Shape::Undirected], &[CHEAP]), &|case| {
        let (net, is_goal) = (case.net(), |at: &u32| case.goals.contains(at));
        match RandomWalks::new(&net).seed(case.target.into()).walks(50).max_depth(50).find(is_goal)
        {
            Err(error) => assert_eq!(error.kind(), ErrorKind::Inconclusive),
            Ok(path) => {
                let path = path.unwrap();
                assert_replays(&net, &path);
                assert!(case.starts.contains(path.start()) && is_goal(path.end()));
                assert_eq!(path.cost(), path.len());
                let distinct = std::collections::BTreeSet::from_iter(path.states());
                assert_eq!(distinct.len(), path.states().len());
                for left_out in 0..path.len() {
                    assert!(!reaches(
                        &net,
                        path.start(),
                        all_but(path.actions(), left_out),
                        is_goal
                    ));
                }
            }
        }
    });
}

#[test]
fn a_path_is_shortened_even_if_its_moves_have_no_names() {
    let line = from_fn(0_i32, |&n| [n - 1, n + 1]);
    for seed in 0..10 {
        let path = RandomWalks::new(&line).seed(seed).find(|&n| n == 15).unwrap().unwrap();
        assert!(path.states().iter().copied().eq(0..=15));
    }
}

#[test]
fn starts_and_moves_are_picked_evenly() {
    // More moves than are held at once, and a start that is repeated.
    let fan = Net::new(200, |n| if n < 2 { 100..200 } else { 0..0 }).from([0, 0, 0, 1]);
    let counts = RefCell::new([0; 200]);
    let outcome = RandomWalks::new(&fan).walks(10_000).find(|&n| {
        counts.borrow_mut()[n as usize] += 1;
        false
    });
    assert_eq!(kind(outcome), Some(ErrorKind::Inconclusive));
    let counts = counts.into_inner();
    assert!((4800..5200).contains(&counts[0]) && counts[0] + counts[1] == 10_000);
    assert!(counts[100..].iter().all(|count| (60..140).contains(count)), "{counts:?}");
}

/// The digits are the top four bits of SplitMix64's second to fifth numbers for the seed 0. Its first picks the start.
#[test]
fn a_seed_gives_the_same_walks_everywhere() {
    let digits = Net::new(1 << 20, |n| 16 * n..16 * n + 16).from([1]);
    let mut walks = RandomWalks::new(&digits);
    for _ in 0..2 {
        assert_eq!(*walks.find(|&n| n > 0xffff).unwrap().unwrap().end(), 0x1_60f1);
    }
    assert_ne!(*walks.seed(1).find(|&n| n > 0xffff).unwrap().unwrap().end(), 0x1_60f1);
}

#[test]
fn walks_keep_to_their_bounds_and_limits_and_do_not_grow() {
    let chain = Net::new(u32::MAX, |n| [n + 1]);
    let walks = |count| RandomWalks::new(&chain).walks(count).max_depth(9);
    assert_eq!(walks(1).find(|&n| n == 9).unwrap().unwrap().len(), 9);
    assert_eq!(kind(walks(0).find(|_| true)), Some(ErrorKind::InvalidInput));
    let [few, many] = [1, 500].map(|count| {
        let mut walks = walks(count);
        assert_eq!(kind(walks.find(|&n| n == 10)), Some(ErrorKind::Inconclusive));
        walks.stats()
    });
    assert_eq!((many.states, many.expansions, many.depth), (5000, 4500, 9));
    assert_eq!(few.memory_bytes, many.memory_bytes);

    let token = CancelToken::new();
    let limits = Limits::new().cancel_on(token.clone());
    let mut standing = walks(u64::MAX).max_depth(0).limits(limits);
    let outcome = standing.find(|_| {
        token.cancel();
        false
    });
    assert_eq!(kind(outcome), Some(ErrorKind::Cancelled));
    let mut endless = walks(1).max_depth(usize::MAX).limits(Limits::new().memory_bytes(100_000));
    assert_eq!(kind(endless.find(|_| false)), Some(ErrorKind::MemoryLimit));
}

#[test]
fn the_last_state_of_a_walk_may_be_a_deadlock() {
    let (chain, stuck) = (Net::parse("a>b b>c"), Properties::new().no_deadlock(|_| false));
    let report = RandomWalks::new(&chain).max_depth(2).verify(stuck).unwrap();
    assert_eq!(report.trace("no deadlock").unwrap().len(), 2);
}

#[test]
fn a_limit_ends_the_shortening_and_keeps_the_path() {
    let (token, chain) = (CancelToken::new(), Net::new(u32::MAX, |n| [n + 1]));
    let mut walks = RandomWalks::new(&chain).max_depth(usize::MAX);
    walks.set_limits(Limits::new().cancel_on(token.clone()));
    let path = walks.find(|&n| {
        (n == 100_000).then(|| token.cancel());
        n == 100_000
    });
    assert_eq!(path.unwrap().unwrap().len(), 100_000);
}

#[test]
#[cfg(feature = "std")]
fn the_message_of_a_failure_is_that_of_the_shortened_trace() {
    let counters = from_moves((0, 0), |&(a, b): &(u32, u32), emit| {
        if a == 5 {
            std::panic::resume_unwind(Box::new(format!("b is {b}")));
        }
        emit('a', (a + 1, b));
        emit('b', (a, b + 1));
    });
    let report = RandomWalks::new(&counters).verify(Properties::new().no_failure()).unwrap();
    assert_eq!(report.trace("no failure").unwrap().actions(), ['a'; 5]);
    assert!(report.to_string().ends_with("b is 0"), "{report}");
}
