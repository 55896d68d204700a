//! Limits, cancelling and progress, on every engine.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use state_space_search::{
    Bfs, CancelToken, Dfs, Dijkstra, ErrorKind, IdaStar, Limits, TwoBitBfs, from_fn,
};

use crate::support::engines::{Ask, NOWHERE, each};
use crate::support::graph_space::Net;
use crate::support::kind;

const SIZE: u32 = 1 << 24;

/// As good as endless. It calls `on_expand` before each expansion.
fn vast(on_expand: impl Fn() + Send + Sync + 'static) -> Net {
    Net::new(SIZE, move |n| {
        on_expand();
        [(n + 1) % SIZE, 2 * n % SIZE]
    })
}

fn assert_all_end_in(ask: &Ask, expected: ErrorKind) {
    each(ask, |engine| {
        engine.outcomes(ask).into_iter().for_each(|it| assert_eq!(it, Some(expected)))
    });
}

#[test]
fn a_state_limit_stops_an_endless_search() {
    let net = vast(|| ());
    for limit in [0, 1, 10_000] {
        let ask = Ask::new(&net, NOWHERE).limits(Limits::new().states(limit));
        assert_all_end_in(&ask, ErrorKind::StateLimit);
        assert!(ask.reports.lock().unwrap().iter().all(|stats| stats.states <= limit));
    }
}

#[test]
fn an_expansion_limit_is_met_exactly() {
    let count = Arc::new(AtomicU64::new(0));
    let net = vast({
        let count = count.clone();
        move || _ = count.fetch_add(1, Relaxed)
    });
    for limit in [0, 7, 10_000] {
        let ask = Ask::new(&net, NOWHERE).limits(Limits::new().expansions(limit));
        each(&ask, |engine| {
            let outcomes = engine.outcomes(&ask);
            assert!(outcomes.iter().all(|&it| it == Some(ErrorKind::ExpansionLimit)));
            let made = count.swap(0, Relaxed);
            assert!(
                engine.external
                    || (made, ask.last_report().expansions)
                        == (limit * outcomes.len() as u64, limit)
            );
        });
    }
}

#[test]
fn a_space_that_just_fits_its_limits_succeeds() {
    let net = Net::cube(13);
    for (states, expansions, expected) in [
        (8192, 8192, None),
        (8191, 8192, Some(ErrorKind::StateLimit)),
        (8192, 8191, Some(ErrorKind::ExpansionLimit)),
    ] {
        let ask =
            Ask::new(&net, NOWHERE).limits(Limits::new().states(states).expansions(expansions));
        each(&ask, |engine| {
            // It expands again a layer that outgrew its memory. Its own tests meet a state limit.
            if engine.spills {
                return;
            }
            engine.census.iter().for_each(|census| assert_eq!(kind(census(&ask)), expected));
            engine
                .reachable
                .iter()
                .filter(|_| engine.exact)
                .for_each(|all| assert_eq!(kind(all(&ask)), expected));
        });
    }
}

#[test]
fn a_goal_within_the_expansion_limit_is_found_even_in_a_batch() {
    let net = Net::new(2000, |n| if n == 0 { 1..100 } else { n + 1000..n + 1001 });
    let ask = Ask::new(&net, 1020_u32).limits(Limits::new().expansions(21));
    each(&ask, |engine| {
        if engine.tests_goal_early {
            assert_eq!(engine.find.as_ref().unwrap()(&ask).unwrap().unwrap().cost, 2);
        }
    });
}

#[test]
fn a_limit_met_while_looking_past_max_depth_is_still_an_error() {
    let chain = Net::new(4, |n| (n < 3).then_some(n + 1));
    let census = Bfs::new(&chain).max_depth(3).limits(Limits::new().expansions(3)).census();
    assert_eq!(kind(census), Some(ErrorKind::ExpansionLimit));
}

#[test]
fn a_memory_limit_stops_an_endless_search() {
    let net = vast(|| ());
    let ask = Ask::new(&net, NOWHERE).limits(Limits::new().memory_bytes(1 << 20));
    each(&ask, |engine| {
        if engine.remembers && !engine.spills {
            engine
                .outcomes(&ask)
                .into_iter()
                .for_each(|it| assert_eq!(it, Some(ErrorKind::MemoryLimit)));
        }
    });
    assert!(ask.reports.lock().unwrap().iter().all(|stats| stats.memory_bytes <= 1 << 20));
    let mut dive = IdaStar::new(&net, |&n| SIZE - n).limits(Limits::new().memory_bytes(1 << 20));
    assert_eq!(kind(dive.find(|_| false)), Some(ErrorKind::MemoryLimit));
}

#[test]
#[cfg(feature = "std")]
fn a_time_limit_is_noticed_within_a_few_slow_expansions() {
    let net = vast(|| std::thread::sleep(Duration::from_millis(2)));
    let ask = Ask::new(&net, NOWHERE).limits(Limits::new().time(Duration::from_millis(10)));
    assert_all_end_in(&ask, ErrorKind::TimeLimit);
    assert!(ask.reports.lock().unwrap().iter().all(|stats| stats.expansions <= 7));
}

#[test]
fn cancelling_stops_a_search_before_its_next_expansion() {
    let token = Arc::new(std::sync::Mutex::new((CancelToken::new(), 0)));
    let net = vast({
        let token = token.clone();
        move || {
            let (token, count) = &mut *token.lock().unwrap();
            *count += 1;
            (*count >= 5000).then(|| token.cancel());
        }
    });
    each(&Ask::new(&net, NOWHERE), |engine| {
        let fresh = CancelToken::new();
        *token.lock().unwrap() = (fresh.clone(), 0);
        let ask = Ask::new(&net, NOWHERE).limits(Limits::new().cancel_on(fresh));
        assert!(engine.outcomes(&ask).iter().all(|&it| it == Some(ErrorKind::Cancelled)));
        // One that is external may also expand a state or two to recognise the problem.
        let late = engine.threads + 2 * u64::from(engine.external);
        assert!(token.lock().unwrap().1 < 5000 + late);
    });
}

#[test]
fn progress_may_borrow_and_cancel() {
    let (token, mut reports) = (CancelToken::new(), Vec::new());
    let endless = from_fn(0_u64, |&n| [n + 1]);
    let mut bfs =
        Bfs::new(&endless).limits(Limits::new().cancel_on(token.clone())).on_progress(|stats| {
            reports.push(*stats);
            (reports.len() == 2).then(|| token.cancel());
        });
    assert_eq!(kind(bfs.census()), Some(ErrorKind::Cancelled));
    let stats = bfs.stats();
    assert_eq!((reports.len(), reports[0].expansions, reports[2]), (3, 0, stats));
    assert!(stats.expansions > 0 && stats.elapsed.is_some() == cfg!(feature = "std"));
}

#[test]
fn the_clock_is_left_alone_unless_it_is_needed() {
    let net = Net::grid(4);
    let mut bfs = Bfs::new(&net);
    bfs.find(|&at| at == 15).unwrap();
    let stats = bfs.stats();
    assert_eq!((stats.states, stats.depth, stats.elapsed), (16, 6, None::<Duration>));
    assert!(stats.to_string().starts_with("16 states, 14 expanded, depth 6"), "{stats}");
}

#[test]
fn stats_count_a_layer_that_was_cut_short() {
    let net = Net::grid(4);
    for (states, depth) in [(1, 0), (2, 1), (3, 1), (4, 2)] {
        let mut bfs = Bfs::new(&net).limits(Limits::new().states(states));
        assert_eq!(kind(bfs.census()), Some(ErrorKind::StateLimit));
        assert_eq!(bfs.stats().depth, depth);
    }
    let mut bfs = Bfs::new(&net).starts([0, 1]).limits(Limits::new().states(1));
    assert_eq!((kind(bfs.census()), bfs.stats().depth), (Some(ErrorKind::StateLimit), 0));
}

#[test]
fn iteration_yields_what_it_found_and_ends_after_an_error() {
    let (net, limits) = (vast(|| ()), Limits::new().states(5));
    let expected = [None, None, None, None, None, Some(ErrorKind::StateLimit)];
    assert!(Bfs::new(&net).limits(limits.clone()).into_iter().map(kind).eq(expected));
    assert!(Dfs::new(&net).limits(limits).into_iter().map(kind).eq(expected));
}

#[test]
fn a_question_starts_afresh_after_a_panic_or_an_error() {
    let net = Net::grid(9);
    macro_rules! ask_again {
        ($($engine:expr),*) => {$(
            let mut engine = $engine.limits(Limits::new().states(60));
            assert!(catch_unwind(AssertUnwindSafe(|| engine.find(|&at| at == 4 && panic!()))).is_err());
            assert!(engine.stats().states > 0);
            assert_eq!(kind(engine.find(|_| false)), Some(ErrorKind::StateLimit));
            assert_eq!(engine.find(|&at| at == 3).unwrap().unwrap().states(), [0, 1, 2, 3]);
        )*};
    }
    ask_again!(Bfs::new(&net), Dfs::new(&net), Dijkstra::new(&net).dense());
}

#[test]
fn a_table_can_be_built_without_its_third_bit() {
    let net = Net::cube(18);
    let mut lean = TwoBitBfs::new(&net).limits(Limits::new().memory_bytes(80_000));
    let mut quick = TwoBitBfs::new(&net);
    let (lean_table, quick_table) = (lean.table().unwrap(), quick.table().unwrap());
    assert_eq!(lean_table.census(), quick_table.census());
    assert_eq!(lean_table.distance(&net, &0x3fff), Ok(Some(14)));
    assert!(quick.stats().expansions <= 1 << 18 && lean.stats().expansions > 1 << 18);
}

type Deed = Box<dyn Fn() + Send + Sync>;

/// Asserts that every engine ends in `expected` within `most` moves of an endless list. `limit` makes the
/// limits, and something to be done at move 5,000.
fn assert_long_lists_end_in(expected: ErrorKind, most: usize, limit: fn() -> (Limits, Deed)) {
    // Only the limits that count states or their bytes need the moves to lead to new ones.
    let needs_states = matches!(expected, ErrorKind::StateLimit | ErrorKind::MemoryLimit);
    let targets = if needs_states { SIZE - 1 } else { 100 };
    each(&Ask::new(&vast(|| ()).undirected(), NOWHERE), |engine| {
        // These first go through the moves without keeping them, which needs no memory.
        if (engine.external || !engine.remembers) && expected == ErrorKind::MemoryLimit {
            return;
        }
        let (limits, at_5000) = limit();
        let at_5000 = Arc::new(at_5000);
        let net = Net::new(SIZE, move |_| {
            let at_5000 = at_5000.clone();
            (1..targets).cycle().enumerate().map(move |(moves, next)| {
                assert!(moves < most, "the search is still asking for moves");
                (moves == 5000).then(&**at_5000);
                next
            })
        });
        let outcomes = engine.outcomes(&Ask::new(&net, SIZE - 1).limits(limits));
        assert!(outcomes.iter().all(|&it| it == Some(expected)), "{outcomes:?}");
    });
}

#[test]
fn a_state_limit_ends_a_long_list_of_moves() {
    assert_long_lists_end_in(ErrorKind::StateLimit, 140_000, || {
        (Limits::new().states(1000), Box::new(|| ()))
    });
}

#[test]
fn an_expansion_limit_ends_a_long_list_of_moves() {
    assert_long_lists_end_in(ErrorKind::ExpansionLimit, 1_100_000, || {
        (Limits::new().expansions(10), Box::new(|| ()))
    });
}

#[test]
fn a_memory_limit_ends_a_long_list_of_moves() {
    assert_long_lists_end_in(ErrorKind::MemoryLimit, 3 << 20, || {
        (Limits::new().memory_bytes(3 << 20), Box::new(|| ()))
    });
}

#[test]
#[cfg(feature = "std")]
fn a_time_limit_ends_a_long_list_of_moves() {
    const TIME: Duration = Duration::from_millis(5);
    assert_long_lists_end_in(ErrorKind::TimeLimit, 8000, || {
        (Limits::new().time(TIME), Box::new(|| std::thread::sleep(TIME)))
    });
}

#[test]
fn a_cancel_ends_a_long_list_of_moves() {
    assert_long_lists_end_in(ErrorKind::Cancelled, 8000, || {
        let token = CancelToken::new();
        (Limits::new().cancel_on(token.clone()), Box::new(move || token.cancel()))
    });
}
