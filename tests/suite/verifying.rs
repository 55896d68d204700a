//! Properties and their report. The oracle tests compare verdicts with brute force.

use state_space_search::visited::{Bloom, Hashed};
use state_space_search::{Bfs, ErrorKind, Limits, Properties, Verdict, from_moves};

use crate::net::Net;
use crate::set_list::AnySet;
use crate::{assert_replays, kind};

#[test]
fn five_philosophers_deadlock_after_five_moves() {
    // Each holds no fork, the left one or both.
    let table = from_moves([0_u8; 5], |held, emit| {
        for me in 0..5 {
            let is_blocked = [held[(me + 4) % 5] == 2, held[(me + 1) % 5] > 0, false];
            if !is_blocked[usize::from(held[me])] {
                let mut next = *held;
                next[me] = (held[me] + 1) % 3;
                emit(me, next);
            }
        }
    });
    let properties = Properties::new()
        .always("at most two eat", |held: &[u8; 5]| held.iter().filter(|&&it| it == 2).count() <= 2)
        .sometimes("one eats", |held| held.contains(&2))
        .sometimes("neighbours eat", |held| held[..2] == [2, 2])
        .no_deadlock(|_| false);
    let report = Bfs::new(&table).verify(properties).unwrap();
    let expected = "\
holds    at most two eat
holds    one eats: reached at depth 2
FAILS    neighbours eat: never reached
FAILS    no deadlock: at depth 5
           0. [0, 0, 0, 0, 0]
           1. 0 -> [1, 0, 0, 0, 0]
           2. 1 -> [1, 1, 0, 0, 0]
           3. 2 -> [1, 1, 1, 0, 0]
           4. 3 -> [1, 1, 1, 1, 0]
           5. 4 -> [1, 1, 1, 1, 1]
states searched: 82";
    assert_eq!(report.to_string(), expected);
    assert_eq!((report.holds(), report.verdict("misspelt")), (false, None));
}

fn anything() -> Properties<'static, u32> {
    Properties::new().always("anything", |_| true)
}

fn bfs(net: &Net) -> Bfs<'_, Net, AnySet> {
    Bfs::new(net).visited(Box::new(Hashed::new()) as AnySet)
}

#[test]
fn a_report_says_what_it_may_have_missed() {
    let net = Net::grid(9);
    let shallow = bfs(&net).max_depth(3).verify(anything()).unwrap();
    let lossy = bfs(&net).visited(Box::new(Bloom::new(4096)) as AnySet).verify(anything()).unwrap();
    for (report, note) in [(shallow, "beyond depth 3"), (lossy, "odds of a loss are about")] {
        assert_eq!((report.holds(), report.verdict("anything")), (false, Some(Verdict::Unknown)));
        assert!(report.to_string().contains(note), "{report}");
    }
    assert!(bfs(&net).max_depth(16).verify(anything()).unwrap().holds());
}

#[test]
fn bad_properties_and_limits_are_errors() {
    let net = Net::grid(9);
    for properties in [Properties::new(), anything().sometimes("anything", |_| true)] {
        assert_eq!(kind(bfs(&net).verify(properties)), Some(ErrorKind::InvalidInput));
    }
    let limited = bfs(&net).limits(Limits::new().states(80)).verify(anything());
    assert_eq!(kind(limited), Some(ErrorKind::StateLimit));
}

#[test]
fn an_endless_search_stops_once_all_is_settled_and_needs_little_stack() {
    let search = || {
        let chain = Net::new(u32::MAX, |n| [n + 1]);
        let properties =
            Properties::new().always("small", |&n| n < 500_000).sometimes("odd", |n| n % 2 == 1);
        let report = bfs(&chain).verify(properties).unwrap();
        assert_eq!(["small", "odd"].map(|name| report.trace(name).unwrap().len()), [500_000, 1]);
        assert_replays(&chain, report.trace("small").unwrap());
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(search).unwrap().join().unwrap();
}

#[test]
#[cfg(feature = "parallel")]
fn traces_are_shortest_on_threads_too() {
    let is_stuck = |at: u32| at.count_ones() == 9 && at & 7 == 7;
    let net = Net::new(1 << 16, move |at| {
        (0..16).map(move |bit| at ^ 1 << bit).filter(move |_| !is_stuck(at))
    });
    let properties = anything()
        .always("few", |at| at.count_ones() < 11)
        .sometimes("byte", |&at| at == 0xff00)
        .no_deadlock(|_| false);
    let mut bfs = Bfs::new(&net).parallel().limits(Limits::new().states(1 << 16));
    let report = crate::engines::pooled(|| bfs.verify(properties)).unwrap();
    for (name, moves) in [("few", 11), ("byte", 8), ("no deadlock", 9)] {
        assert_eq!(report.trace(name).unwrap().len(), moves);
        assert_replays(&net, report.trace(name).unwrap());
    }
    assert_eq!(report.verdict("anything"), Some(Verdict::Holds));
}
