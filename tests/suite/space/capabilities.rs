//! `ranked`, `symmetric` and `undirected`, and closures that return a `Result`.

use std::cell::Cell;

use state_space_search::puzzles::{Hanoi, Pancakes};
use state_space_search::visited::{BitSet, Canonical, Hashed, Packed};
// `StateSpace` is left out, since closure spaces must do without it.
use state_space_search::{
    Bfs, BidirectionalBfs, Dijkstra, ErrorKind, Result, TwoBitBfs, check, from_fn, from_fn_mut,
    from_weighted_fn, from_weighted_fn_mut, try_from_fn,
};

#[test]
fn a_closure_space_takes_its_declarations_in_any_order_with_no_import() {
    let ring = from_fn(0_u64, |&n| [(n + 1) % 10, (n + 9) % 10]);
    let mirror = |&n: &u64| n.min((10 - n) % 10);
    macro_rules! assert_has_all_three {
        ($($space:expr),*) => {$(
            let classes = Bfs::new(&$space).visited(Canonical::new(BitSet::new())).census();
            assert_eq!(classes.unwrap().layers(), [1; 6]);
            assert_eq!(BidirectionalBfs::new(&$space).find(&7).unwrap().unwrap().len(), 3);
        )*};
    }
    assert_has_all_three!(
        ring.ranked(10, |&n| n).symmetric(mirror).undirected(),
        ring.symmetric(mirror).undirected().ranked(10, |&n| n),
        ring.undirected().ranked(10, |&n| n).symmetric(mirror)
    );
}

#[test]
fn any_space_takes_them_and_keeps_its_other_traits() {
    use state_space_search::{Rank, StateSpace};

    let hanoi = Hanoi::new(4).unwrap();
    let spread = hanoi.ranked(512, |towers| 2 * hanoi.rank(towers));
    assert_eq!((spread.rank_count(), spread.rank(&hanoi.finished())), (512, 510));
    assert_eq!(Bfs::new(&spread).visited(Packed::new()).census().unwrap().total(), 256);
    assert_eq!(check::symmetric(&spread, 999).and(check::undirected(&spread, 999)), Ok(256));

    let pancakes = Pancakes::new(4).unwrap().symmetric(|&stack| stack).undirected();
    assert_eq!(TwoBitBfs::new(&pancakes).census().unwrap().total(), 24);

    let line = from_fn(0_i32, |&n| [n - 1, n + 1]).weighted(|_, _, to| to.abs());
    let line = line.symmetric(|n| n.abs());
    let mut dijkstra = Dijkstra::new(&line).visited(Canonical::new(Hashed::new()));
    assert_eq!(dijkstra.find(|n| n.abs() == 4).unwrap().unwrap().cost(), 10);
    assert_eq!(dijkstra.stats().expansions, 4);
}

#[test]
fn adaptors_pass_on_a_request_to_stop() {
    use state_space_search::StateSpace;

    let made = Cell::new(0);
    let fan = from_fn(0_u64, |_| (1..1000).inspect(|&n| made.set(n)));
    let fan = fan.ranked(1000, |&n| n).symmetric(|&n| n).undirected();
    assert_eq!(fan.successors_while(&0, |(), n| n < 3), Ok(()));
    assert_eq!(made.get(), 3);
}

fn up_to_three(&n: &u8) -> Result<u8, &'static str> {
    if n == 3 { Err("no further") } else { Ok(n + 1) }
}

#[test]
fn a_closure_that_returns_a_result_is_refused() {
    let (priced, goal) = (|n: &u8| up_to_three(n).map(|next| (next, 2_u32)), |&n: &u8| n == 5);
    let nested = try_from_fn(0, |n| Ok::<_, &str>(up_to_three(n)));
    for outcome in [
        Bfs::new(&from_fn(0, up_to_three)).find(goal).map(drop),
        Bfs::new(&from_fn_mut(0, up_to_three)).find(goal).map(drop),
        Bfs::new(&nested).find(goal).map(drop),
        Dijkstra::new(&from_weighted_fn(0, priced)).find(goal).map(drop),
        Dijkstra::new(&from_weighted_fn_mut(0, priced)).find(goal).map(drop),
    ] {
        let error = outcome.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidInput);
        assert!(["`try_from_fn`", "`.ok()`"].iter().all(|it| error.to_string().contains(it)));
    }
}

#[test]
fn ok_makes_an_error_mean_no_move() {
    let plain = from_fn(0, |n| up_to_three(n).ok());
    assert_eq!(Bfs::new(&plain).census().unwrap().total(), 4);
    let priced = from_weighted_fn_mut(0, |n| up_to_three(n).map(|next| (next, 2_u32)).ok());
    assert_eq!(Dijkstra::new(&priced).find(|&n| n == 3).unwrap().unwrap().cost(), 6);
}
