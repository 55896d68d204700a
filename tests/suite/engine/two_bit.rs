//! Cost tables by rank, and looking backwards.

use std::sync::Mutex;

use state_space_search::puzzles::Pancakes;
use state_space_search::{
    Bfs, Dijkstra, ErrorKind, Limits, Rank, StateSpace, TwoBitBfs, Undirected, Unrank, from_fn,
    try_from_fn,
};

use crate::support::graph_space::Net;
use crate::support::kind;
use crate::support::random::{CHEAP, Shape, for_all, graphs};

#[test]
fn a_cost_table_is_the_one_that_dijkstra_builds() {
    let check = |net: &Net, depth: u32| {
        let by_cost =
            Dijkstra::new(net).max_cost(depth).cost_table(net.size as usize, |&n| n as usize);
        let engine = || TwoBitBfs::new(net).max_depth(depth as usize);
        assert_eq!(engine().cost_table(), by_cost);
        if net.undirected {
            assert_eq!(engine().look_backwards().cost_table(), by_cost);
        }
        #[cfg(feature = "parallel")]
        assert_eq!(engine().parallel().cost_table(), by_cost);
    };
    for_all(300, graphs(1..=40, 90, &[Shape::Any, Shape::Undirected], &[CHEAP]), &|case| {
        check(&case.unweighted().net(), case.bound.unwrap_or(u32::MAX));
    });
    check(&Net::new(300, |n| (n < 290).then_some(n + 1)), u32::MAX);
    let net = scattered().undirected();
    [5, 6, 7, u32::MAX].into_iter().for_each(|depth| check(&net, depth));
}

const SIZE: u32 = 1 << 16;

/// An undirected net in which a single layer has most of the states.
fn scattered() -> Net {
    let steps = [1, 7, 50, 333, 2411, 17_000, 29_123];
    Net::new(SIZE, move |n| {
        steps.into_iter().flat_map(move |by| [n + by, n + SIZE - by]).map(|to| to % SIZE)
    })
}

/// The census and the expansions of a search that looks backwards.
fn count(space: &(impl Unrank + Undirected + Sync)) -> (Vec<u64>, u64) {
    let mut engine = TwoBitBfs::new(space).look_backwards();
    let census = engine.census().unwrap();
    #[cfg(feature = "parallel")]
    assert_eq!(TwoBitBfs::new(space).look_backwards().parallel().census().unwrap(), census);
    assert_eq!(engine.stats().states, census.total());
    (census.layers().to_vec(), engine.stats().expansions)
}

#[test]
fn looking_backwards_saves_expansions() {
    let pancakes = Pancakes::new(8).unwrap();
    let (layers, expansions) = count(&pancakes);
    assert_eq!(layers, Bfs::new(&pancakes).census().unwrap().layers());
    assert!(expansions < 30_000);

    let mut engine = TwoBitBfs::new(&pancakes).look_backwards();
    let table = engine.table().unwrap();
    assert_eq!((table.census().layers(), engine.stats().expansions), (&layers[..], expansions));
    for visit in Bfs::new(&pancakes).into_iter().step_by(97).map(Result::unwrap) {
        assert_eq!(table.distance(&pancakes, &visit.state), Ok(Some(visit.depth)));
    }

    let mut forwards = TwoBitBfs::new(&pancakes);
    assert_eq!(forwards.census().unwrap().layers(), layers);
    assert_eq!(forwards.stats().expansions, pancakes.rank_count());
}

/// Sixteen lamps that are never all on. It counts its expansions under a lock, which a panic would poison.
fn lamps(calls: &Mutex<u64>) -> impl Unrank + Undirected + Sync {
    let switch = move |&on: &u16| {
        let mut calls = calls.lock().unwrap();
        *calls += 1;
        assert!(on != u16::MAX, "all the lamps are on");
        (0..16).map(move |lamp| on ^ 1 << lamp).filter(|&next| next != u16::MAX)
    };
    from_fn(0, switch).within(0..=u16::MAX).undirected()
}

#[test]
fn only_states_that_are_reached_are_expanded() {
    let calls = Mutex::new(0);
    let lamps = lamps(&calls);
    let take_calls = || std::mem::take(&mut *calls.lock().unwrap());
    assert_eq!(TwoBitBfs::new(&lamps).census().unwrap().total(), 65_535);
    assert_eq!(take_calls(), 65_535);
    assert_eq!(TwoBitBfs::new(&lamps).table().unwrap().census().total(), 65_535);
    assert_eq!(take_calls(), 65_535);
    let costs = TwoBitBfs::new(&lamps);
    #[cfg(feature = "parallel")]
    let costs = costs.parallel();
    assert_eq!({ costs }.cost_table().unwrap().get(65_534), Some(15));
    assert_eq!(take_calls(), 65_535);
}

#[test]
#[should_panic = "all the lamps are on"]
fn looking_backwards_catches_no_panic() {
    _ = TwoBitBfs::new(&lamps(&Mutex::new(0))).look_backwards().census();
}

#[test]
fn ranks_that_are_no_states_do_not_change_the_answer() {
    let (net, is_wall) = (scattered(), |n: u32| n % 1009 == 5);
    let open = |&n: &u32| {
        let mut all = Vec::new();
        net.successors(&n, |_, to| all.extend((!is_wall(to)).then_some(to)));
        all
    };
    let layers = Bfs::new(&from_fn(0, open)).census().unwrap().layers().to_vec();
    // A wall has moves out but none in, or its moves fail or leave the range.
    let (found, expansions) = count(&from_fn(0, open).within(0..SIZE).undirected());
    assert!(found == layers && expansions < layers.iter().sum());
    let failing = try_from_fn(0, |n| if is_wall(*n) { Err("a wall") } else { Ok(open(n)) });
    assert_eq!(count(&failing.within(0..SIZE).undirected()).0, layers);
    let leaving = from_fn(0, |n| if is_wall(*n) { vec![SIZE] } else { open(n) });
    assert_eq!(count(&leaving.within(0..SIZE).undirected()).0, layers);
}

#[test]
fn a_space_that_is_plainly_not_undirected_is_searched_forwards() {
    let one_way = Net::new(SIZE, |n| (0..6).map(move |k| (6 * n + k) % SIZE));
    let layers = Bfs::new(&one_way).census().unwrap().layers().to_vec();
    assert_eq!(count(&one_way), (layers, SIZE.into()));
}

#[test]
fn a_cost_table_that_cannot_fit_is_refused_at_once() {
    let net = scattered();
    let mut engine = TwoBitBfs::new(&net).limits(Limits::new().memory_bytes(60_000));
    assert_eq!(kind(engine.cost_table()), Some(ErrorKind::MemoryLimit));
    assert_eq!(engine.stats().expansions, 0);
}
