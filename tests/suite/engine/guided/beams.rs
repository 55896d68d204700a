//! Beam search.

use std::cell::Cell;
use std::cmp::Ordering;

use state_space_search::{Beam, ErrorKind, Limits};

use super::{assert_valid, beam, cases, label, reached};
use crate::support::graph_space::Net;
use crate::support::random::for_all;
use crate::support::{assert_replays, kind};

#[test]
fn a_beam_keeps_the_least_bad_states_of_each_layer() {
    for_all(1000, cases(), &|case| {
        let (net, goal) = (case.net(), case.size - 1);
        for width in [1, 2, 3, 5, usize::MAX] {
            // The same search by sorting. It ends with the depth of the goal, if it met one.
            let (mut kept, mut layer, mut dropped, mut depth) =
                (vec![], case.starts.clone(), false, 0);
            let mut least = f64::INFINITY;
            while !layer.is_empty() && !layer.contains(&goal) {
                let mut fresh = Vec::new();
                for state in layer {
                    if !kept.contains(&state) && !fresh.contains(&state) {
                        fresh.push(state);
                        least = least.min(label(&case, state));
                    }
                }
                let mut best = fresh.clone();
                best.sort_by_key(|&state| case.labels[state as usize]);
                best.truncate(width);
                dropped |= best.len() < fresh.len();
                fresh.retain(|state| best.contains(state));
                let moves = |&from| case.edges.iter().filter(move |it| it.0 == from).map(|it| it.1);
                layer = fresh.iter().flat_map(moves).collect();
                kept.extend(fresh);
                depth += 1;
            }

            let (answer, best, _) =
                beam(&net, width, &|&n| label(&case, n), Some(goal), Limits::new());
            let best = best.unwrap();
            assert_valid(&case, &best);
            if layer.is_empty() {
                let expected = if dropped { Err(ErrorKind::Inconclusive) } else { Ok(None) };
                assert_eq!(
                    answer.as_ref().map_err(|it| it.kind()),
                    expected.as_ref().map_err(|it| *it)
                );
                assert_eq!(label(&case, *best.end()), least);
            }
            let path = answer.ok().flatten();
            path.iter().for_each(|path| assert_valid(&case, path));
            let found = path.map(|path| (*path.end(), path.len() as u32));
            assert_eq!(found, layer.contains(&goal).then_some((goal, depth)));
            if !dropped {
                assert_eq!(
                    found,
                    reached(&case.unweighted(), &case.starts).into_iter().find(|it| it.0 == goal)
                );
            }
        }
    });
}

#[test]
fn a_state_takes_one_place_in_a_beam() {
    let net = Net::parse("s>a s>b a>c b>c b>d d>g");
    let (answer, ..) = beam(&net, 2, &|&n| n.into(), Some('g'.into()), Limits::new());
    assert_eq!(answer.unwrap().unwrap().len(), 3);
    let (answer, ..) = beam(&net, 0, &|&n| n.into(), Some('s'.into()), Limits::new());
    assert_eq!(kind(answer), Some(ErrorKind::InvalidInput));
}

#[test]
fn a_beam_ends_on_cycles_even_after_forgetting() {
    // Rings of these lengths return to their starts all together only after 10¹⁴ moves.
    let lens = [2999, 3001, 3011, 3019];
    let rings =
        Net::new(1 << 14, move |n| [n - n % 4096 + (n % 4096 + 1) % lens[n as usize / 4096]]);
    let rings = rings.from([0, 4096, 8192, 12288]);
    assert_eq!(beam(&rings, 4, &|_| 0.0, None, Limits::new()).0, Ok(None));

    let (grid, scattered) = (Net::grid(100), &|&n: &u32| f64::from(n * 7919 % 101));
    let (answer, _, stats) = beam(&grid, 100, scattered, None, Limits::new());
    assert_eq!((answer, stats.states, stats.depth), (Ok(None), 10_000, 198));
    assert_eq!(
        kind(beam(&grid, 30, scattered, None, Limits::new()).0),
        Some(ErrorKind::Inconclusive)
    );
}

#[test]
fn a_wide_beam_is_breadth_first_search() {
    let cube = Net::cube(14);
    let (answer, _, stats) = beam(&cube, 3432, &|&n| n.into(), None, Limits::new());
    assert_eq!((answer, stats.states, stats.expansions), (Ok(None), 1 << 14, 1 << 14));
    let (answer, ..) = beam(&cube, 3431, &|&n| n.into(), None, Limits::new());
    assert_eq!(kind(answer), Some(ErrorKind::Inconclusive));
}

#[test]
fn a_beam_forgets_dead_branches_but_not_the_best() {
    // Each of 2000 layers has 100 states, and only the first of them leads on.
    let comb = Net::new(u32::MAX, |n| n + 100..if n % 100 == 0 { n + 200 } else { 0 });
    let badness = |&n: &u32| if n == 1234 { 0.0 } else { 1.0 };
    let (answer, best, stats) = beam(&comb, 100, &badness, Some(200_050), Limits::new());
    let (path, best) = (answer.unwrap().unwrap(), best.unwrap());
    assert_eq!((path.len(), best.len(), *best.end()), (2000, 12, 1234));
    assert_replays(&comb, &path);
    assert_replays(&comb, &best);
    assert!(stats.states > 199_000 && stats.memory_bytes < 1_000_000, "{stats}");
}

#[test]
fn a_beam_selects_in_linear_time() {
    #[derive(Clone, PartialEq)]
    struct Counted<'a>(u32, &'a Cell<u64>);

    impl PartialOrd for Counted<'_> {
        fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
            self.1.set(self.1.get() + 1);
            self.0.partial_cmp(&other.0)
        }
    }

    let orders: [fn(u32) -> u32; 4] = [|n| n, |n| !n, |_| 0, |n| n.wrapping_mul(0x9e37_79b9)];
    let star = Net::new(u32::MAX, |n| 1..if n == 0 { 200_000 } else { 0 });
    for order in orders {
        let comparisons = Cell::new(0);
        let mut beam = Beam::new(&star, 40_000, |&n| Counted(order(n), &comparisons));
        assert_eq!(kind(beam.find(|_| false)), Some(ErrorKind::Inconclusive));
        assert_eq!(beam.stats().expansions, 40_001);
        assert!(comparisons.get() < 15 * 200_000, "{comparisons:?}");
    }
}

#[test]
fn a_beam_takes_the_least_bad_goal_of_a_layer() {
    for goals in [[900, 5, 70], [5, 900, 70], [70, 900, 5]] {
        // Each goal has its own parent, and 0 would be a better one a layer later.
        let net = Net::new(1000, move |n| match n {
            10 => vec![1, 2, 3],
            1..=3 => vec![goals[n as usize - 1]],
            _ => vec![0],
        });
        let (net, goal) = (net.from([10]), |n: &u32| *n == 0 || goals.contains(n));
        let mut beam = Beam::new(&net, 3, |&n| n);
        let path = beam.find(goal).unwrap().unwrap();
        assert_replays(&net, &path);
        assert_eq!((*path.end(), path.len()), (5, 2));
        assert_eq!(beam.starts(goals).find(goal).unwrap().unwrap().states(), [5]);
    }
}

#[test]
fn a_beam_stops_at_max_depth_and_has_dropped_nothing_there() {
    let tree = Net::new(u32::MAX, |n| [2 * n + 1, 2 * n + 2]);
    let find = |depth, goal| {
        let answer = Beam::new(&tree, 4, |&n| n).max_depth(depth).find(|&n| n == goal);
        answer.map(|path| path.map(|it| it.len())).map_err(|it| it.kind())
    };
    assert_eq!([find(0, 0), find(0, 1)], [Ok(Some(0)), Ok(None)]);
    // The layer at depth 3 has eight states.
    assert_eq!([find(3, 14), find(3, 15)], [Ok(Some(3)), Ok(None)]);
    assert_eq!([find(4, 15), find(4, 30)], [Ok(Some(4)), Err(ErrorKind::Inconclusive)]);
}
