//! A best-first search that is spread over several calls.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::task::Poll;

use state_space_search::visited::{BitSet, Canonical, Hashed, Packed};
use state_space_search::{AStar, CancelToken, Dijkstra, ErrorKind, Limits, Path, Scratch, from_fn};

use crate::support::graph_space::{Edge, Net};
use crate::support::sets::{by_heap_key, sip_hashed};
use crate::support::{assert_replays, kind};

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

const ROADS: &str = "s>a a>b b>c c>g s>x:3 x>g:3";

/// What becomes of [`ROADS`] once `s`, `a` and `b` have been expanded, and the least cost then.
const CHANGES: [(&str, Option<u32>); 5] = [
    ("s>a b>c c>g s>x:3 x>g:3", Some(6)),
    ("s>a a>b:9 b>c c>g s>x:3 x>g:3", Some(6)),
    ("s>a a>b:2 b>c c>g s>x:3 x>g:3", Some(5)),
    ("s>a a>b b>c c>g", Some(4)),
    ("s>a b>c c>g", None),
];

#[track_caller]
fn assert_costs(net: &Net, answer: Poll<Option<Path<u32, Edge, u32>>>, cost: Option<u32>) {
    let Poll::Ready(path) = answer else { panic!("the search is not over") };
    path.iter().for_each(|path| assert_replays(net, path));
    assert_eq!(path.map(|path| path.cost()), cost);
}

#[test]
fn a_path_is_never_stale() {
    for (later, cost) in CHANGES {
        let ((net, change), goal) =
            (Net::parse(ROADS).changing_to(Net::parse(later)), is('g'.into()));
        macro_rules! check {
            ($engine:expr) => {
                let mut engine = $engine;
                change(false);
                engine.begin().unwrap();
                assert_eq!(engine.advance(goal, 3), Ok(Poll::Pending));
                change(true);
                assert_costs(&net, engine.advance(goal, u64::MAX).unwrap(), cost);
            };
        }
        check!(Dijkstra::new(&net));
        check!(Dijkstra::new(&net).dense());
        check!(Dijkstra::new(&net).visited(Packed::new()));
        check!(Dijkstra::new(&net).visited(by_heap_key()));
        check!(Dijkstra::new(&net).visited(Canonical::new(BitSet::new())));
        #[cfg(feature = "serde")]
        check!(Dijkstra::new(&net).visited(state_space_search::visited::Compressed::new()));
    }
}

#[test]
fn a_path_is_never_stale_when_a_scratch_is_lent_to_a_search_of_a_new_space() {
    let (roads, goal, scratch) = (Net::parse(ROADS), is('g'.into()), &mut Scratch::new());
    for (later, cost) in CHANGES {
        let mut first = Dijkstra::new(&roads).scratch(scratch);
        first.begin().unwrap();
        assert_eq!(first.advance(goal, 3), Ok(Poll::Pending));
        let later = Net::parse(later);
        let answer = Dijkstra::new(&later).scratch(scratch).advance(goal, u64::MAX);
        assert_costs(&later, answer.unwrap(), cost);
    }
}

/// A corridor from 0 to 20, in which no move leads to the cell that is `shut`.
fn corridor(shut: Arc<AtomicU32>) -> Net {
    Net::new(21, move |n| (n < 20 && n + 1 != shut.load(Relaxed)).then_some(n + 1))
}

#[test]
fn a_door_that_was_shut_for_one_frame_hides_no_path() {
    let shut = Arc::new(AtomicU32::new(0));
    let net = corridor(shut.clone());
    macro_rules! check {
        ($engine:expr) => {
            let mut engine = $engine;
            for (slice, door) in (1..=8).flat_map(|slice| (1..=20).map(move |door| (slice, door))) {
                // The frame in which the search comes to the door. In the first, "no path" is true.
                let shut_in = 1 + (u64::from(door) - 1) / slice;
                engine.begin().unwrap();
                let answer = (1..200).find_map(|frame| {
                    shut.store(if frame == shut_in && frame > 1 { door } else { 0 }, Relaxed);
                    let answer = engine.advance(is(20), slice).unwrap();
                    assert!(engine.stats().expansions <= frame * slice);
                    answer.is_ready().then_some(answer)
                });
                shut.store(0, Relaxed);
                assert_costs(&net, answer.unwrap(), Some(20));
            }
        };
    }
    check!(Dijkstra::new(&net));
    check!(Dijkstra::new(&net).dense());
    check!(Dijkstra::new(&net).visited(Packed::new()));
    check!(AStar::new(&net, |&n| 20 - n));
}

#[test]
fn a_door_that_stays_shut_is_no_path_after_a_second_look_in_slices() {
    let net = corridor(Arc::new(AtomicU32::new(10)));
    let mut dijkstra = Dijkstra::new(&net);
    dijkstra.begin().unwrap();
    let answers = [(); 4].map(|()| dijkstra.advance(is(20), 8).unwrap());
    assert_eq!(answers, [Poll::Pending, Poll::Pending, Poll::Pending, Poll::Ready(None)]);

    // A search that never paused has seen one space, and looks once.
    dijkstra.begin().unwrap();
    assert_eq!(dijkstra.advance(is(20), 11), Ok(Poll::Ready(None)));
    assert_eq!(dijkstra.stats().expansions, 10);
}

#[test]
fn a_second_look_finds_the_cheapest_of_the_moves_that_were_missing() {
    for (before, after, cost) in [
        ("s>a a>b", "s>a a>b s>g:9 b>g", Some(3)),
        ("s>a:5 a>g:5", "s>a a>g:5", Some(6)),
        ("s>a:5 a>g:5", "s>a:4 a>g:5", None),
        ("s>s", "s>g", Some(1)),
    ] {
        let (net, change) = Net::parse(before).changing_to(Net::parse(after));
        let mut dijkstra = Dijkstra::new(&net).max_cost(8);
        let states = Dijkstra::new(&net).max_cost(8).into_iter().count() as u64;
        dijkstra.begin().unwrap();
        assert_eq!(dijkstra.advance(is('g'.into()), states), Ok(Poll::Pending));
        change(true);
        assert_costs(&net, dijkstra.advance(is('g'.into()), u64::MAX).unwrap(), cost);
    }
}

#[test]
fn a_scratch_can_be_taken_up_with_another_hasher_in_every_frame() {
    let (net, scratch) = (Net::grid(30), &mut Scratch::new());
    Dijkstra::new(&net).scratch(scratch).begin().unwrap();
    for frame in 1..=899 {
        let answer = match frame % 3 {
            0 => Dijkstra::new(&net).scratch(scratch).advance(is(899), 1),
            _ => Dijkstra::new(&net).visited(sip_hashed()).scratch(scratch).advance(is(899), 1),
        };
        assert_eq!(answer, Ok(Poll::Pending));
    }
    let mut last = Dijkstra::new(&net).visited(sip_hashed()).scratch(scratch);
    assert_costs(&net, last.advance(is(899), 1).unwrap(), Some(58));
    assert_eq!((last.stats().states, last.stats().expansions), (900, 899));
}

#[test]
#[cfg(feature = "std")]
fn a_slice_of_time_makes_at_least_one_expansion_and_gives_no_stale_path() {
    use std::time::Duration;

    for (later, cost) in CHANGES {
        let ((net, change), goal) =
            (Net::parse(ROADS).changing_to(Net::parse(later)), is('g'.into()));
        macro_rules! check {
            ($engine:expr) => {
                let mut engine = $engine;
                assert_eq!(kind(engine.advance_for(goal, Duration::MAX)), INVALID);
                change(false);
                engine.begin().unwrap();
                for frame in 1..=3 {
                    assert_eq!(engine.advance_for(goal, Duration::ZERO), Ok(Poll::Pending));
                    assert_eq!(engine.stats().expansions, frame);
                }
                change(true);
                assert_costs(&net, engine.advance_for(goal, Duration::MAX).unwrap(), cost);
            };
        }
        check!(Dijkstra::new(&net));
        check!(AStar::new(&net, |_| 0));
    }
}

#[test]
#[cfg(feature = "std")]
fn a_slice_of_time_ends_with_the_expansion_that_used_it_up() {
    let slice = std::time::Duration::from_millis(2);
    let slow = Net::new(100, move |n| {
        std::thread::sleep(slice);
        [n + 1]
    });
    let mut dijkstra = Dijkstra::new(&slow);
    dijkstra.begin().unwrap();
    for frame in 1..=5 {
        assert_eq!(dijkstra.advance_for(is(50), slice), Ok(Poll::Pending));
        assert_eq!(dijkstra.stats().expansions, frame);
    }
}

#[test]
fn the_closest_path_stops_short_of_a_new_wall() {
    let wall = std::cell::Cell::new(usize::MAX);
    let road = from_fn(0_usize, |&n| (n + 1 != wall.get()).then_some(n + 1));
    let mut astar = AStar::new(&road, |&n| 100 - n);
    astar.begin().unwrap();
    assert_eq!(astar.advance(|&n| n == 100, 5), Ok(Poll::Pending));
    assert_eq!(astar.closest().unwrap().states(), [0, 1, 2, 3, 4, 5]);
    wall.set(3);
    let path = astar.closest().unwrap();
    assert_eq!((path.states(), path.cost()), (&[0, 1, 2][..], 2));
}

#[test]
fn a_set_that_merges_unlike_states_does_not_restart_a_search_for_ever() {
    // 1 is taken for 2, which is expanded in its place, but only 2 leads on.
    let moves = |&n: &u32| match n {
        0 => vec![1, 2],
        2 | 3 => vec![n + 1],
        _ => vec![],
    };
    let space = from_fn(0, moves).symmetric(|&n| if n == 1 { 2 } else { n });
    let mut search = Dijkstra::new(&space).visited(Canonical::new(Hashed::new()));
    search.begin().unwrap();
    let mut answers = (0..100).map(|_| search.advance(|&n| n == 4, 1));
    let answer = answers.find(|answer| *answer != Ok(Poll::Pending)).unwrap();
    assert_eq!(answer.unwrap_err().kind(), ErrorKind::BrokenContract);
}
