//! A best-first search that is spread over several calls.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::task::Poll;

use state_space_search::{AStar, CancelToken, Dijkstra, ErrorKind, Limits, Scratch};

use crate::kind;
use crate::net::Net;

const INVALID: Option<ErrorKind> = Some(ErrorKind::InvalidInput);

fn is(end: u32) -> impl Fn(&u32) -> bool + Copy {
    move |&at| at == end
}

#[test]
fn only_the_scratch_is_kept_between_frames() {
    let (net, mut scratch) = (Net::grid(30), Scratch::new());
    let estimate = |&at: &u32| (58 - at % 30 - at / 30) / 2;
    let mut whole = AStar::new(&net, estimate);
    let (expected, stats) = (whole.find(is(899)).unwrap(), whole.stats());

    AStar::new(&net, estimate).scratch(&mut scratch).begin().unwrap();
    for frame in 1.. {
        let mut astar = AStar::new(&net, estimate).scratch(&mut scratch);
        let before = estimate(astar.closest().unwrap().end());
        if let Poll::Ready(path) = astar.advance(is(899), 10).unwrap() {
            assert_eq!((path, astar.stats().expansions), (expected, stats.expansions));
            assert_eq!(kind(astar.advance(is(899), 10)), INVALID);
            break;
        }
        assert_eq!(astar.stats().expansions, 10 * frame);
        assert!(estimate(astar.closest().unwrap().end()) <= before);
    }
}

#[test]
fn a_search_goes_on_after_a_limit_or_a_cancel() {
    let (net, token) = (Net::grid(300), CancelToken::new());
    token.cancel();
    let mut dijkstra = Dijkstra::new(&net);
    dijkstra.begin().unwrap();
    for (limits, error) in [
        (Limits::new().expansions(30_000), ErrorKind::ExpansionLimit),
        (Limits::new().cancel_on(token), ErrorKind::Cancelled),
        (Limits::new().states(50_000), ErrorKind::StateLimit),
    ] {
        dijkstra.set_limits(limits);
        assert_eq!(kind(dijkstra.advance(is(89_999), u64::MAX)), Some(error));
    }
    dijkstra.set_limits(Limits::new());
    let cost = dijkstra.advance(is(89_999), u64::MAX).unwrap().map(|path| path.unwrap().cost());
    assert_eq!((cost, dijkstra.stats().expansions), (Poll::Ready(598), 89_999));
}

#[test]
fn there_must_be_a_search_of_the_same_kind_under_way() {
    let (net, scratch) = (Net::grid(5), &mut Scratch::new());
    assert_eq!(kind(Dijkstra::new(&net).advance(is(24), 1)), INVALID);
    Dijkstra::new(&net).scratch(scratch).begin().unwrap();
    assert_eq!(kind(Dijkstra::new(&net).dense().scratch(scratch).advance(is(24), 1)), INVALID);
    assert_eq!(kind(AStar::new(&net, |_| 0).scratch(scratch).advance(is(24), 1)), INVALID);

    let mut dijkstra = Dijkstra::new(&net).scratch(scratch);
    assert_eq!(dijkstra.advance(is(24), 1), Ok(Poll::Pending));
    dijkstra.find(is(3)).unwrap();
    assert_eq!(kind(dijkstra.advance(is(24), 1)), INVALID);

    dijkstra.begin().unwrap();
    assert!(catch_unwind(AssertUnwindSafe(|| dijkstra.advance(|_| panic!(), 1))).is_err());
    assert_eq!(kind(dijkstra.advance(is(24), 1)), INVALID);
}
